//! Each GPU interface beside the CPU, from tiny meshes up, to show the size from which it wins.

use std::time::Instant;

use anyhow::Result;
use wgpu_normals::{Heightfield, Options, Plan, cpu, gpu};

use crate::{meshes::Mesh, timer::Timer};

/// The microseconds of the best of several calls, by the wall clock.
fn best<T>(mut work: impl FnMut() -> wgpu_normals::Result<T>) -> Result<f64> {
    (0..7).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        work()?;
        Ok(best.min(1e6 * start.elapsed().as_secs_f64()))
    })
}

pub fn run(timer: &Timer, own: &gpu::Gpu) -> Result<()> {
    let (generator, options) = (&timer.generator, Options::default());
    let columns = ["CPU", "scatter", "plan", "Job::run", "slices", "CPU heights", "heightfield", "new job"];
    println!("\nmicroseconds on grids\n  {:>10}{}", "triangles", columns.map(|name| format!("{name:>12}")).concat());
    for side in [8, 16, 32, 64, 128, 256, 1024, 2048] {
        let (mesh, field) = (Mesh::grid(side, side), Heightfield::new(side, side));
        let heights: Vec<_> = mesh.positions.iter().map(|position| position[1]).collect();
        let (geometry, output, mut normals) =
            (timer.geometry(&mesh), timer.upload(&mesh.positions), mesh.positions.clone());
        let plan = generator.upload_plan(&Plan::new(mesh.geometry().faces(), normals.len())?)?;
        let scatter = generator.normals(&geometry, &output, &options)?;
        let times = [
            best(|| cpu::normals_into(&mesh.geometry(), &mut normals, &options))?,
            timer.time_job(&scatter)?,
            timer.time_job(&generator.normals(&geometry.clone().planned(&plan), &output, &options)?)?,
            best(|| scatter.run_blocking(&timer.queue))?,
            best(|| own.normals_into_blocking(&mesh.geometry(), &mut normals, &options))?,
            best(|| cpu::heightfield_into(&field, &heights, &mut normals, &options))?,
            timer.time_job(&generator.heightfield(&field, &timer.upload(&heights), &output, &options)?)?,
            best(|| generator.normals(&geometry, &output, &options))?,
        ];
        println!("  {:10}{}", mesh.triangles().len(), times.map(|time| format!("{time:12.1}")).concat());
    }
    Ok(())
}
