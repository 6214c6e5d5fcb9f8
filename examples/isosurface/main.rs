//! A compute shader makes a surface whose size changes every frame. The normals and the draw take
//! that size from a buffer, so nothing is read back. The surface is a soup, and is welded on the GPU.

#[path = "../common/mod.rs"]
mod common;

use anyhow::Result;
use common::{Kernel, Material};
use glam::Vec3;
use wgpu_normals::{Options, gpu};

const CELLS: u32 = 48;
const CAPACITY: u32 = 3 * 60_000;

fn main() -> Result<()> {
    let path = common::picture_path()?;
    let gpu = gpu::Gpu::open_blocking()?;
    let device = gpu.device();

    let [positions, normals] = [(); 2].map(|()| common::buffer(device, &vec![Vec3::ZERO; CAPACITY as usize]));
    let (draw, time) = (common::buffer(device, &[0u32, 1, 0, 0]), common::buffer(device, &[0f32]));
    let march = Kernel::new(device, wgpu::include_wgsl!("march.wgsl"), &[&time, &positions, &draw]);

    // The first of the draw's arguments is its number of vertices.
    let geometry = gpu::Geometry::new(&positions, 0..CAPACITY)
        .counted(gpu::Count::new(&draw, 0))
        .welded(&gpu::Weld::by_position());
    let job = gpu.generator().normals(&geometry, &normals, &Options::default())?;

    for frame in 0..20 {
        gpu.queue().write_buffer(&time, 0, bytemuck::bytes_of(&(frame as f32 / 10.0)));
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&draw, 0, Some(4));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        march.record(&mut pass, [CELLS / 4; 3]);
        job.record(&mut pass);
        drop(pass);
        gpu.queue().submit([encoder.finish()]);
    }

    let camera = common::camera(Vec3::new(24.0, 44.0, 96.0), Vec3::splat(24.0));
    let material = Material::new(device, "lit", 12, camera, common::PICTURE);
    common::save(&gpu, &path, |pass| {
        material.apply(pass, positions.slice(..), normals.slice(..));
        pass.draw_indirect(&draw, 0);
    })
}
