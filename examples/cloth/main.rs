//! A cloth falls over a ball. Its triangles stay, so they are planned once. Its interleaved
//! vertices go back and forth between two buffers, so one job is rebound for the second.

#[path = "../common/mod.rs"]
mod common;

use anyhow::Result;
use common::{Kernel, Material};
use glam::Vec3;
use wgpu_normals::{Faces, Options, Plan, gpu};

const SIDE: u32 = 64;
const FRAMES: usize = 380;

/// A position, a normal and a velocity.
type Vertex = [Vec3; 3];
const STRIDE: u64 = size_of::<Vertex>() as u64;

fn main() -> Result<()> {
    let path = common::picture_path()?;
    let gpu = gpu::Gpu::open_blocking()?;
    let device = gpu.device();

    let position = |vertex: u32| Vec3::new((vertex % SIDE) as f32 - 31.5, 14.0, (vertex / SIDE) as f32 - 31.5);
    let start: Vec<Vertex> = (0..SIDE * SIDE).map(|vertex| [position(vertex), Vec3::ZERO, Vec3::ZERO]).collect();
    let [ping, pong] = [(); 2].map(|()| common::buffer(device, &start));
    let indices = common::grid_indices(SIDE);

    let plan = gpu.generator().upload_plan(&Plan::new(Faces::triangles(&indices), start.len())?)?;
    let positions = |buffer| gpu::Attribute::new(buffer).stride(STRIDE);
    let normals = |buffer| positions(buffer).offset(12);
    let geometry = gpu::Geometry::new(positions(&pong), 0..SIDE * SIDE).planned(&plan);
    let pong_job = gpu.generator().normals(&geometry, normals(&pong), &Options::default())?;
    let ping_job = pong_job.rebind(positions(&ping), normals(&ping))?;

    let simulate = |from, to| Kernel::new(device, wgpu::include_wgsl!("simulate.wgsl"), &[from, to]);
    let halves = [(simulate(&ping, &pong), pong_job), (simulate(&pong, &ping), ping_job)];
    for (simulation, job) in halves.iter().cycle().take(FRAMES) {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        simulation.record(&mut pass, [SIDE / 8, SIDE / 8, 1]);
        job.record(&mut pass);
        drop(pass);
        gpu.queue().submit([encoder.finish()]);
    }

    let camera = common::camera(Vec3::new(30.0, 32.0, 78.0), Vec3::new(0.0, -4.0, 0.0));
    let material = Material::new(device, "lit", STRIDE, camera, common::PICTURE);
    common::save(&gpu, &path, |pass| {
        material.apply(pass, ping.slice(..), ping.slice(12..));
        pass.set_index_buffer(common::buffer(device, &indices).slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..indices.len() as u32, 0, 0..1);
    })
}
