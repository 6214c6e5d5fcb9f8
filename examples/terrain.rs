//! A chunked terrain, where a brush digs craters and only the normals under it are redone.
//!
//! With a PNG path the brush moves by itself. With none, a window opens and the mouse sculpts.

mod common;

use std::time::Instant;

use anyhow::Result;
use common::{Material, window::Scene};
use glam::{IVec2, Mat4, Vec2, Vec3, Vec3Swizzles};
use wgpu_normals::{Apron, Heightfield, Options, Region, gpu};

/// Chunks along each side of the map, and cells along each side of a chunk.
const CHUNKS: i32 = 4;
const CELLS: i32 = 64;

/// A chunk stores one more sample all round, from its neighbours, so that they meet with no seam.
const STORED: i32 = CELLS + 3;

struct Chunk {
    corner: IVec2,
    heights: Vec<f32>,
    height_buffer: wgpu::Buffer,
    positions: wgpu::Buffer,
    normals: wgpu::Buffer,
    job: gpu::Job,
}

struct Terrain {
    device: wgpu::Device,
    queue: wgpu::Queue,
    chunks: Vec<Chunk>,
    indices: wgpu::Buffer,
    material: Material,
}

fn camera() -> Mat4 {
    common::camera(Vec3::new(128.0, 230.0, 400.0), Vec3::new(128.0, 0.0, 140.0))
}

/// The points from `low` up to but not including `high`, row by row.
fn points(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| IVec2::new(x, y)))
}

fn sample(point: IVec2) -> usize {
    (point.x + 1 + (point.y + 1) * STORED) as usize
}

impl Chunk {
    fn new(device: &wgpu::Device, generator: &gpu::Generator, corner: IVec2) -> Result<Self> {
        let hills = |Vec2 { x, y }| {
            7.0 * (x / 31.0).sin() * (y / 23.0).cos() + 0.9 * (x / 5.0 + (y / 7.0).sin()).sin() * (y / 6.0).sin()
        };
        let heights: Vec<_> = points(corner - 1, corner - 1 + STORED).map(|point| hills(point.as_vec2())).collect();
        let field = Heightfield::new(CELLS as u32 + 1, CELLS as u32 + 1).apron(Apron::ALL);
        let [positions, normals] = [(); 2].map(|()| common::buffer(device, &vec![Vec3::ZERO; field.vertex_count()]));
        let height_buffer = common::buffer(device, &heights);
        let job = generator.heightfield(&field, &height_buffer, &normals, &Options::default())?;
        Ok(Self { corner, heights, height_buffer, positions, normals, job })
    }

    fn upload(&self, queue: &wgpu::Queue) {
        let position = |point: IVec2| (self.corner + point).as_vec2().extend(self.heights[sample(point)]).xzy();
        let positions: Vec<_> = points(IVec2::ZERO, IVec2::splat(CELLS + 1)).map(position).collect();
        queue.write_buffer(&self.positions, 0, bytemuck::cast_slice(&positions));
        queue.write_buffer(&self.height_buffer, 0, bytemuck::cast_slice(&self.heights));
    }

    /// Returns the heights that changed, if the brush reaches this chunk or its apron.
    fn dig(&mut self, centre: Vec2, radius: f32, depth: f32) -> Option<Region> {
        let low = ((centre - radius).floor().as_ivec2() - self.corner).max(IVec2::NEG_ONE);
        let high = ((centre + radius).ceil().as_ivec2() + 1 - self.corner).min(IVec2::splat(STORED - 1));
        for point in points(low, high) {
            let square = ((self.corner + point).as_vec2().distance_squared(centre) / (radius * radius)).min(1.0);
            self.heights[sample(point)] += depth * (1.0 - square).powi(2) * (3.5 * square - 1.0);
        }
        low.cmplt(high).all().then(|| Region::new(low.x..high.x, low.y..high.y))
    }
}

impl Terrain {
    /// Returns how many chunks were touched.
    fn dig(&mut self, centre: Vec2, radius: f32, depth: f32) -> Result<usize> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let mut touched = 0;
        for chunk in &mut self.chunks {
            if let Some(region) = chunk.dig(centre, radius, depth) {
                chunk.upload(&self.queue);
                chunk.job.record_region(&mut pass, &region)?;
                touched += 1;
            }
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        Ok(touched)
    }
}

impl Scene for Terrain {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Result<Self> {
        let generator = gpu::Generator::new(device);
        let mut chunks = Vec::new();
        for place in points(IVec2::ZERO, IVec2::splat(CHUNKS)) {
            let chunk = Chunk::new(device, &generator, place * CELLS)?;
            chunk.upload(queue);
            chunk.job.run_blocking(queue)?;
            chunks.push(chunk);
        }
        let indices = common::buffer(device, &common::grid_indices(CELLS as u32 + 1));
        let material = Material::new(device, "lit", 12, camera(), format);
        Ok(Self { device: device.clone(), queue: queue.clone(), chunks, indices, material })
    }

    fn press(&mut self, point: Vec2) -> Result<String> {
        let [near, far] = [0.0, 1.0].map(|depth| camera().inverse().project_point3(point.extend(depth)));
        // Waiting is only for the clock: first for the last frame's drawing, and then for the edit.
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let start = Instant::now();
        let touched = self.dig(near.lerp(far, near.y / (near.y - far.y)).xz(), 18.0, 0.6)?;
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(format!("terrain: {touched} chunks edited, uploaded and given normals in {:.2?}", start.elapsed()))
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for chunk in &self.chunks {
            self.material.apply(pass, chunk.positions.slice(..), chunk.normals.slice(..));
            pass.draw_indexed(0..6 * (CELLS * CELLS) as u32, 0, 0..1);
        }
    }
}

fn main() -> Result<()> {
    let Ok(path) = common::picture_path() else {
        return common::window::run::<Terrain>("terrain: hold the mouse button to dig");
    };
    let gpu = gpu::Gpu::open_blocking()?;
    let mut terrain = Terrain::new(gpu.device(), gpu.queue(), common::PICTURE)?;
    for step in (0..12).map(|step| step as f32) {
        terrain.dig(128.0 + Vec2::from_angle(2.4 * step) * 31.0 * step.sqrt(), 32.0 - 1.6 * step, 12.0 - 0.6 * step)?;
    }
    common::save(&gpu, &path, |pass| terrain.draw(pass))
}
