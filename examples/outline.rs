//! A hard-edged model with an inverted hull. On the left the hull follows the shading normals, and
//! tears at every hard edge. On the right it follows the outline normals, and is closed.

#[path = "common/mod.rs"]
mod common;

use anyhow::Result;
use common::Material;
use glam::{Mat4, Vec2, Vec3};
use wgpu_normals::{Creased, Geometry, Options, Weight, cpu, gpu};

fn main() -> Result<()> {
    let path = common::picture_path()?;
    let (positions, indices) = bolt();
    let creased = Creased::new(&Geometry::new(&positions, &indices), 30f32.to_radians())?;
    let normals = cpu::normals(&creased.geometry(), &Options::default().weight(Weight::Angle))?;
    let (positions, indices) = (creased.split().apply(&positions)?, creased.split().indices());

    let gpu = gpu::Gpu::open_blocking()?;
    let device = gpu.device();
    let geometry_size = 0..positions.len() as u32;
    let [positions, normals, outline] = [&positions, &normals, &normals].map(|items| common::buffer(device, items));
    // A skinned mesh would record this in every frame. `cpu::outline_into` bakes a static one.
    let job = gpu.generator().outline(&gpu::Geometry::new(&positions, geometry_size), &normals, &outline)?;
    job.run_blocking(gpu.queue())?;

    let camera = common::camera(Vec3::new(0.0, 5.0, 9.0), Vec3::ZERO);
    common::save(&gpu, &path, |pass| {
        pass.set_index_buffer(common::buffer(device, indices).slice(..), wgpu::IndexFormat::Uint32);
        for (x, hull) in [(-2.3, &normals), (2.3, &outline)] {
            let placed = camera * Mat4::from_translation(x * Vec3::X) * Mat4::from_rotation_z(0.35);
            for (style, normals) in [("lit", &normals), ("hull", hull)] {
                Material::new(device, style, 12, placed, common::PICTURE).apply(
                    pass,
                    positions.slice(..),
                    normals.slice(..),
                );
                pass.draw_indexed(0..indices.len() as u32, 0, 0..1);
            }
        }
    })
}

/// A round shaft on a hexagonal head, as rings of points.
fn bolt() -> (Vec<[f32; 3]>, Vec<u32>) {
    const AROUND: u32 = 36;
    let rings = [
        (0.0, -1.3, false),
        (1.4, -1.3, true),
        (1.4, -0.4, true),
        (0.7, -0.4, false),
        (0.7, 1.6, false),
        (0.0, 1.6, false),
    ];
    let (mut positions, mut indices) = (Vec::new(), Vec::new());
    for (ring, (radius, height, is_hexagon)) in (0..).zip(rings) {
        for step in 0..AROUND {
            let from_side = ((step % 6) as f32 * 10.0 - 30.0).to_radians();
            let reach = if is_hexagon { radius / from_side.cos() } else { radius };
            let point = reach * Vec2::from_angle((step as f32 * 10.0).to_radians());
            positions.push([point.x, height, point.y]);
            let [a, b] = [step, (step + 1) % AROUND].map(|step| ring * AROUND + step);
            if ring > 0 {
                indices.extend([a, b, a - AROUND, b, b - AROUND, a - AROUND]);
            }
        }
    }
    (positions, indices)
}
