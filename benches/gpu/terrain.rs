//! Heightfields, small edits of a large terrain, and many chunks at once.

use anyhow::Result;
use wgpu_normals::{Apron, Format, Heightfield, Options, Plan, Region, gpu};

use crate::{meshes::Mesh, timer::Timer};

pub fn run(timer: &Timer) -> Result<()> {
    let fits_4096 = timer.device.limits().max_storage_buffer_binding_size >= 16 * 4096 * 4096;
    let side = if fits_4096 { 4096 } else { 2048 };
    let (mesh, options) = (Mesh::grid(side, side), Options::default());
    let heights = timer.upload(&mesh.positions.iter().map(|position| position[1]).collect::<Vec<_>>());
    let output = timer.upload(&mesh.positions);
    let field_job = |field, format| {
        timer.generator.heightfield(&field, &heights, gpu::Attribute::new(&output).format(format), &options)
    };
    let plan_job = |plan: &Plan, mesh: &Mesh| {
        let geometry = gpu::Geometry::new(&timer.upload(&mesh.positions), 0..plan.vertex_count() as u32);
        timer.generator.normals(&geometry.planned(&timer.generator.upload_plan(plan)?), &output, &options)
    };
    let plan_of = |mesh: &Mesh| Plan::new(mesh.geometry().faces(), mesh.positions.len());
    let time = |job: gpu::Job| timer.time_job(&job);
    let time_plan = |mesh: Mesh| time(plan_job(&plan_of(&mesh)?, &mesh)?);
    let compare = |name: &str, time: f64, other: &str, other_time: f64| {
        println!("  {name:32}{time:10.1} us {:6.2}x the time of {other}", time / other_time);
    };

    println!("\nterrain {side}");
    for format in [Format::Float32x3, Format::Octahedral] {
        let floor = timer.floor((4 + format.size()) * mesh.positions.len())?;
        compare(
            &format!("heightfield to {format:?}"),
            time(field_job(Heightfield::new(side, side), format)?)?,
            "a copy",
            floor,
        );
    }

    let (large, region) =
        (field_job(Heightfield::new(side, side), Format::Float32x3)?, Region::new(1000..1064, 1000..1064));
    let edit = timer.time(|pass| large.record_region(pass, &region).expect("the region is inside"))?;
    compare(
        "heightfield, 64 x 64 edit",
        edit,
        "a 64 x 64 terrain",
        time(field_job(Heightfield::new(64, 64), Format::Float32x3)?)?,
    );
    let plan = plan_of(&mesh)?;
    let dirty = plan.affected_by((1000..1064).flat_map(|row| row * side + 1000..row * side + 1064))?;
    compare(
        "plan, 64 x 64 edit",
        time(plan_job(&plan, &mesh)?.only(&dirty)?)?,
        "a 64 x 64 terrain",
        time_plan(Mesh::grid(64, 64))?,
    );

    let chunks = field_job(Heightfield::new(33, 33).apron(Apron::ALL).chunks(1000), Format::Float32x3)?;
    compare(
        "heightfield, 1000 chunks of 33",
        time(chunks)?,
        "one field",
        time(field_job(Heightfield::new(1089, 1000), Format::Float32x3)?)?,
    );
    let chunk = Mesh::grid(33, 33);
    let batch = Plan::batch((0..1000).map(|number| (chunk.geometry().faces(), number * 1089..(number + 1) * 1089)))?;
    compare(
        "plan, 1000 chunks of 33",
        time(plan_job(&batch, &chunk.repeated(1000))?)?,
        "one mesh",
        time_plan(Mesh::grid(1089, 1000))?,
    );
    Ok(())
}
