//! How far the fast tangents are from MikkTSpace's, on a .gltf with normals, UVs and external buffers.

use std::{path::PathBuf, time::Instant};

use anyhow::{Context, Result};
use glam::Vec4;
use wgpu_normals::{Geometry, UvOrigin, cpu};

fn main() -> Result<()> {
    let Some(path) = std::env::args().skip(1).find(|argument| argument != "--bench").map(PathBuf::from) else {
        return Ok(());
    };
    let model = gltf::Gltf::open(&path)?;
    let read = |buffer: gltf::Buffer<'_>| match buffer.source() {
        gltf::buffer::Source::Uri(name) => std::fs::read(path.with_file_name(name)).ok(),
        gltf::buffer::Source::Bin => model.blob.clone(),
    };
    let buffers: Vec<_> = model.buffers().map(read).collect::<Option<_>>().context("cannot read a buffer")?;
    for primitive in model.meshes().flat_map(|mesh| mesh.primitives()) {
        let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
        let positions: Vec<_> = reader.read_positions().context("no positions")?.collect();
        let normals: Vec<_> = reader.read_normals().context("no normals")?.collect();
        let uvs: Vec<_> = reader.read_tex_coords(0).context("no UVs")?.into_f32().collect();
        let indices: Vec<_> = reader.read_indices().context("no indices")?.into_u32().collect();
        let (geometry, mut fast, start) =
            (Geometry::new(&positions, &indices), vec![[0.0; 4]; positions.len()], Instant::now());
        cpu::tangents_into(&geometry, &normals, &uvs, &mut fast, UvOrigin::TopLeft)?;
        let fast_time = start.elapsed();
        let (split, exact) = cpu::mikktspace(&geometry, &normals, &uvs, UvOrigin::TopLeft)?;
        println!("fast: {fast_time:.1?}; MikkTSpace: {:.1?}", start.elapsed() - fast_time);

        let pairs = indices
            .iter()
            .zip(split.indices())
            .map(|(&old, &new)| (Vec4::from(fast[old as usize]), Vec4::from(exact[new as usize])));
        let mut angles: Vec<_> =
            pairs.clone().map(|(a, b)| a.truncate().angle_between(b.truncate()).to_degrees()).collect();
        angles.sort_by(f32::total_cmp);
        let [median, most, worst] = [50, 99, 100].map(|percent| angles[(angles.len() - 1) * percent / 100]);
        let signs = pairs.filter(|(a, b)| a.w != b.w).count();
        println!(
            "{} corners: median {median:.2}°, 99% within {most:.1}°, worst {worst:.0}°, {signs} other signs",
            angles.len()
        );
    }
    Ok(())
}
