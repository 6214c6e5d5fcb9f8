//! Times the GPU paths beside a copy of the same bytes. The binary needs only a graphics driver.

#[path = "../../tests/common/meshes.rs"]
mod meshes;
mod seams;
mod sizes;
mod startup;
mod terrain;
mod timer;

use std::{fs, path::PathBuf, time::Instant};

use anyhow::{Result, anyhow};
use clap::Parser;
use meshes::Mesh;
use timer::Timer;
use wgpu_normals::{Options, Plan, gpu, validate};

#[derive(Parser)]
struct Args {
    /// A PLY file of a real scan
    scan: Option<PathBuf>,
    /// Also write each mesh and its times to this folder, for peers.py
    #[arg(long)]
    export: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let own = startup::timed("opening a device", gpu::Gpu::open_blocking)?;
    let timer = Timer::open()?;
    startup::compile(&timer)?;
    sizes::run(&timer, &own)?;
    let run = |name: &str, mesh: Mesh| time_mesh(&timer, name, &mesh, &args);
    run("grid 4096", Mesh::grid(4096, 4096))?;
    run("grid 1500 x 700", Mesh::grid(1500, 700))?;
    run("CAD soup", Mesh::cylinder(48).soup().repeated(10_000))?;
    run("fans of 300", Mesh::fan(300, 1.0, || 0.1).repeated(5000))?;
    terrain::run(&timer)?;
    seams::run(&timer)?;
    if let Some(path) = &args.scan {
        let scan = Mesh::load(path).map_err(|error| anyhow!("{}: {error}", path.display()))?;
        run("scan x32", scan.repeated(32))?;
        run("scan x2 subdivided twice", scan.repeated(2).subdivided().subdivided())?;
        run("scan x32 shuffled", scan.shuffled(1).repeated(32))?;
        run("scan", scan)?;
    }
    Ok(())
}

fn time_mesh(timer: &Timer, name: &str, mesh: &Mesh, args: &Args) -> Result<()> {
    println!("\n{name}: {} vertices, {} triangles", mesh.positions.len(), mesh.triangles().len());
    let (position_bytes, index_bytes) = (size_of_val(&mesh.positions[..]), size_of_val(&mesh.indices[..]));
    if (position_bytes + index_bytes) as u64 > timer.device.limits().max_storage_buffer_binding_size {
        println!("  skipped: over this adapter's limits");
        return Ok(());
    }
    let floor = timer.floor(2 * position_bytes + index_bytes)?;
    println!("  {:24}{floor:10.1} us", "floor");

    let options = Options::default();
    let geometry = timer.geometry(mesh);
    let mut times = String::new();
    let mut measure = |path: &str, build: &dyn Fn(&wgpu::Buffer) -> wgpu_normals::Result<gpu::Job>| -> Result<()> {
        let output = timer.upload(&mesh.positions);
        let time = timer.time_job(&build(&output)?)?;
        let error = validate(&mesh.geometry(), &timer.download(&output)?, &options)?.mean_angle;
        println!("  {path:24}{time:10.1} us {:6.2}x the floor, mean error {error:.0e} rad", time / floor);
        times += &format!("{path}\t{time}\n");
        Ok(())
    };
    measure("scatter", &|output| timer.generator.normals(&geometry, output, &options))?;
    let start = Instant::now();
    let plan = Plan::new(mesh.geometry().faces(), mesh.positions.len())?;
    let planned = geometry.clone().planned(&timer.generator.upload_plan(&plan)?);
    let (taken, size) = (start.elapsed(), plan.size_in_bytes() as f64 / mesh.positions.len() as f64);
    measure("plan", &|output| timer.generator.normals(&planned, output, &options))?;
    println!("  the plan took {taken:.1?} to build and upload, and has {size:.1} bytes a vertex");

    if let Some(folder) = &args.export {
        fs::write(folder.join(format!("{name}.positions")), bytemuck::cast_slice(&mesh.positions))?;
        fs::write(folder.join(format!("{name}.indices")), bytemuck::cast_slice(&mesh.indices))?;
        fs::write(folder.join(format!("{name}.times")), times)?;
    }
    Ok(())
}
