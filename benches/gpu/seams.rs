//! Welds, tangents and outlines, beside plain normals on the same mesh.

use anyhow::Result;
use wgpu_normals::{Options, Plan, UvOrigin, Weight, Weld, gpu};

use crate::{meshes::Mesh, timer::Timer};

pub fn run(timer: &Timer) -> Result<()> {
    let (mesh, options, generator) = (Mesh::grid(2048, 1024).with_seams(80_000), Options::default(), &timer.generator);
    let (faces, count) = (mesh.geometry().faces(), mesh.positions.len());
    let (weld, scattered) = (Weld::exact(mesh.geometry().positions())?, timer.geometry(&mesh));
    let (normals, uvs, output) =
        (timer.upload(&mesh.positions), timer.upload(&mesh.uvs()), timer.upload(&vec![[0f32; 4]; count]));
    let planned = |plan| anyhow::Ok(scattered.clone().planned(&generator.upload_plan(&plan)?));
    let time = |job: gpu::Job| timer.time_job(&job);

    println!("\na grid with seams: {count} vertices in {} groups", weld.group_count());
    for (path, plain, welded) in [
        ("scatter", scattered.clone(), scattered.clone().welded(&generator.upload_weld(&weld)?)),
        ("plan", planned(Plan::new(faces, count)?)?, planned(Plan::welded(faces, &weld)?)?),
    ] {
        let base = time(generator.normals(&plain, &normals, &options)?)?;
        println!("  {path:32}{base:10.1} us");
        let mut jobs = vec![
            ("angle weights", generator.normals(&plain, &normals, &options.weight(Weight::Angle))?),
            ("welded", generator.normals(&welded, &normals, &options)?),
            ("tangents", generator.tangents(&plain, &normals, &uvs, &output, UvOrigin::TopLeft)?),
        ];
        if path == "scatter" {
            jobs.push((
                "welded on the GPU",
                generator.normals(&plain.welded(&gpu::Weld::by_position()), &normals, &options)?,
            ));
            jobs.push(("outline", generator.outline(&welded, &normals, &output)?));
        }
        for (name, job) in jobs {
            let time = time(job)?;
            println!("  {:32}{time:10.1} us {:6.2}x the time of plain normals", format!("{path}, {name}"), time / base);
        }
    }
    Ok(())
}
