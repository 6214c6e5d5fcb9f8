//! By the wall clock: the costs that come first, and the size from which each GPU interface beats the CPU.

use std::time::{Duration, Instant};

use anyhow::Result;
use wgpu::util::DeviceExt;
use wgpu_normals::{Options, cpu, gpu};

use crate::meshes::Mesh;

fn timed<T>(work: impl FnOnce() -> wgpu_normals::Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

fn best<T>(mut work: impl FnMut() -> wgpu_normals::Result<T>) -> Result<Duration> {
    (0..4).try_fold(Duration::MAX, |best, _| Ok(best.min(timed(&mut work)?.1)))
}

pub fn run() -> Result<()> {
    let (gpu, opening) = timed(gpu::Gpu::open_blocking)?;
    let info = gpu.adapter_info();
    let kind = if info.device_type == wgpu::DeviceType::Cpu { "a SOFTWARE driver" } else { "a GPU" };
    println!("{}, {kind}, opens in {opening:.1?}", info.name);
    let upload = |contents: &[u8]| {
        gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage: wgpu::BufferUsages::STORAGE,
        })
    };
    println!("  {:>10} {:>10} {:>10} {:>12} {:>12}", "triangles", "CPU", "slices", "build a job", "submit, wait");
    for side in [8, 32, 128, 512, 2048] {
        let (mesh, options) = (Mesh::grid(side, side), Options::default());
        let [positions, output] = [(); 2].map(|()| upload(bytemuck::cast_slice(&mesh.positions)));
        let indices = gpu::Indices::u32(&upload(bytemuck::cast_slice(&mesh.indices)), 0..mesh.indices.len() as u32);
        // The first of these compiles the shaders.
        let (job, building) = timed(|| {
            gpu.generator().normals(&gpu::Geometry::new(&positions, 0..side * side).indexed(indices), &output, &options)
        })?;
        let mut normals = mesh.positions.clone();
        let on_cpu = best(|| cpu::normals_into(&mesh.geometry(), &mut normals, &options))?;
        let slices = best(|| gpu.normals_into_blocking(&mesh.geometry(), &mut normals, &options))?;
        let resident = best(|| job.run_blocking(gpu.queue()))?;
        println!("  {:10} {on_cpu:10.1?} {slices:10.1?} {building:12.1?} {resident:12.1?}", mesh.triangles().len());
    }
    Ok(())
}
