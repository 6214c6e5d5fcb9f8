//! A terrain that is deformed and given normals on the GPU, checked on the CPU, and drawn.

use std::{path::Path, time::Instant};

use anyhow::{Result, ensure};
use glam::{Vec2, Vec3};
use wgpu::util::DeviceExt;
use wgpu_normals::{
    Error, Geometry, Options,
    files::Staged,
    gpu::{self, Gpu},
};

use crate::{backend, preview};

const SIDE: u32 = 512;

/// The library's accuracy, for the GPU and for the reference.
const TOLERANCE: f64 = 2.0 * 2e-5;

pub fn run(picture: &Path) -> Result<()> {
    let (mut positions, indices) = terrain();
    println!("terrain: {} vertices, {} triangles", positions.len(), indices.len() / 3);
    let normals = match Gpu::open_blocking() {
        Ok(gpu) => on_gpu(&gpu, &mut positions, &indices)?,
        Err(Error::NoAdapter(_)) => {
            println!("adapter: none was found, so the CPU makes the normals, of the terrain as it is");
            let start = Instant::now();
            let normals = wgpu_normals::normals(&positions, &indices)?;
            println!("time:    {:.2?} on the CPU", start.elapsed());
            normals
        }
        Err(error) => return Err(error.into()),
    };
    let corner = |vertex: u32| (Vec3::from(positions[vertex as usize]).into(), normals[vertex as usize].into());
    preview::draw(Staged::create(picture)?, |visit| {
        indices.as_chunks().0.iter().for_each(|triangle| visit(triangle.map(corner)));
        Ok(())
    })?;
    println!("picture: {}", picture.display());
    Ok(())
}

/// Deforms `positions` and returns their normals.
fn on_gpu(gpu: &Gpu, positions: &mut Vec<[f32; 3]>, indices: &[u32]) -> Result<Vec<[f32; 3]>> {
    println!("adapter: {}", backend::describe(gpu));
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let upload =
        |contents| gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let [position_buffer, normal_buffer] = [(); 2].map(|()| upload(bytemuck::cast_slice(positions)));
    let index_buffer = upload(bytemuck::cast_slice(indices));
    let geometry = gpu::Geometry::new(&position_buffer, 0..SIDE * SIDE)
        .indexed(gpu::Indices::u32(&index_buffer, 0..indices.len() as u32));
    let job = gpu.generator().normals(&geometry, &normal_buffer, &Options::default())?;

    deform(gpu, &position_buffer);
    // Drivers finish compiling on first use.
    job.run_blocking(gpu.queue())?;
    let start = Instant::now();
    job.run_blocking(gpu.queue())?;
    println!("time:    {:.2?} to submit the normals and wait for them", start.elapsed());

    *positions = gpu.read_blocking(&position_buffer)?;
    let normals = gpu.read_blocking(&normal_buffer)?;
    let deviation = wgpu_normals::validate(&Geometry::new(positions, indices), &normals, &Options::default())?;
    println!(
        "error:   worst {:.1e} rad, mean {:.1e} rad, against the CPU",
        deviation.worst_angle, deviation.mean_angle
    );
    ensure!(
        deviation.worst_angle <= TOLERANCE,
        "the GPU's normals differ from the CPU's by more than {TOLERANCE:e} rad"
    );
    Ok(normals)
}

fn deform(gpu: &Gpu, positions: &wgpu::Buffer) {
    let device = gpu.device();
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("craters"),
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("demo.wgsl")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: positions.as_entire_binding() }];
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.dispatch_workgroups((SIDE * SIDE).div_ceil(64), 1, 1);
    drop(pass);
    gpu.queue().submit([encoder.finish()]);
}

/// Ridged hills over the unit square.
fn terrain() -> (Vec<[f32; 3]>, Vec<u32>) {
    let position = |vertex: u32| {
        let ground = Vec2::new((vertex % SIDE) as f32, (vertex / SIDE) as f32) / (SIDE - 1) as f32;
        let (mut point, mut height, mut amplitude) = (4.0 * ground, 0.0, 0.11 * (1.1 - ground.y));
        for _ in 0..7 {
            height += amplitude * (1.0 - ((point.x + point.y.cos()).sin() * (point.y + point.x.sin()).cos()).abs());
            (point, amplitude) = (Vec2::new(1.6, 1.2).rotate(point) + 1.7, 0.43 * amplitude);
        }
        [ground.x, height, ground.y]
    };
    let cells = (0..SIDE * (SIDE - 1)).filter(|vertex| vertex % SIDE < SIDE - 1);
    let indices = cells.flat_map(|v| [v, v + SIDE, v + 1, v + 1, v + SIDE, v + SIDE + 1]).collect();
    ((0..SIDE * SIDE).map(position).collect(), indices)
}
