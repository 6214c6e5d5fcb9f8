//! The normals of faces.

use glam::{Vec3, Vec4};

use super::{
    access::{Access, Doubles, Singles, padded},
    careful,
    lanes::with_best_instructions,
};
use crate::{Geometry, Positions, geometry::BLOCK, parallel};

const CHUNK_BLOCKS: usize = 128;

/// Each face's unit normal, or zero if it has none. The indices must have been checked.
pub(crate) fn face_normals(geometry: &Geometry<'_>) -> Vec<Vec3> {
    let mut normals = bytemuck::cast_vec(vec![[0f32; 3]; geometry.faces.len()]);
    parallel::for_chunks(&mut normals, CHUNK_BLOCKS * BLOCK, |chunk, normals| {
        (chunk * CHUNK_BLOCKS..)
            .zip(normals.chunks_mut(BLOCK))
            .for_each(|(block, normals)| of_block(geometry, block, normals));
    });
    normals
}

fn of_block(Geometry { positions, faces, .. }: &Geometry<'_>, block: usize, normals: &mut [Vec3]) {
    if faces.are_polygons() {
        let mut normals = normals.iter_mut();
        faces.for_each_in(block, |corners| {
            *normals.next().expect("each face has one") = careful::face_normal(positions, corners)
        });
    } else if positions.is_f64 {
        triangles(Doubles(*positions), positions, faces.triangles_in(block, &mut None), normals);
    } else {
        triangles(Singles(*positions), positions, faces.triangles_in(block, &mut None), normals);
    }
}

/// Four at a time in `f32`. Slivers and extreme scales are redone carefully.
fn triangles(access: impl Access, positions: &Positions<'_>, triangles: &[[u32; 3]], normals: &mut [Vec3]) {
    with_best_instructions(
        #[inline(always)]
        || {
            for (triangles, normals) in triangles.chunks(4).zip(normals.chunks_mut(4)) {
                let (u, w) = access.edges(&padded(triangles));
                let cross = u.cross(w);
                let length = cross.length();
                let least = ((u.dot(u) + w.dot(w)) / 128.0).max(Vec4::splat(1e-15));
                let is_plain = length.cmpge(least) & length.cmple(Vec4::splat(1e15));
                let units = cross.map(|component| component / length + 0.0).join(Vec4::ZERO);
                for (lane, (normal, triangle)) in normals.iter_mut().zip(triangles).enumerate() {
                    *normal = if is_plain.test(lane) {
                        units[lane].truncate()
                    } else {
                        careful::face_normal(positions, triangle)
                    };
                }
            }
        },
    );
}
