//! The normals of faces.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::{
    access::{Access, Doubles, Singles},
    ahead::{Ahead, is_scattered},
    careful,
    finish::LEAST_BOUND,
    lanes::{LANES, items_without, padded, with_simd},
};
use crate::{
    Geometry,
    geometry::{BLOCK, PIECE_BLOCKS},
    parallel,
};

/// Each face's unit normal, or zero if it has none. The indices must have been checked.
pub(crate) fn face_normals(geometry: &Geometry<'_>) -> Vec<Vec3> {
    let mut normals = bytemuck::cast_vec(vec![[0f32; 3]; geometry.faces.len()]);
    parallel::for_chunks(&mut normals, PIECE_BLOCKS * BLOCK, |chunk, normals| {
        (chunk * PIECE_BLOCKS..)
            .zip(normals.chunks_mut(BLOCK))
            .for_each(|(block, normals)| of_block(geometry, block, normals));
    });
    normals
}

fn of_block(geometry @ Geometry { positions, faces, .. }: &Geometry<'_>, block: usize, normals: &mut [Vec3]) {
    if faces.are_polygons() {
        let mut normals = normals.iter_mut();
        faces.for_each_in(block, |corners| {
            *normals.next().expect("each face has one") = careful::face_normal(positions, corners)
        });
    } else if positions.is_f64 {
        triangles(Doubles::new(positions), geometry, faces.triangles_in(block, &mut None), normals);
    } else {
        triangles(Singles::new(positions), geometry, faces.triangles_in(block, &mut None), normals);
    }
}

/// In `f32`. Slivers and extreme scales are redone carefully.
fn triangles(access: impl Access, geometry: &Geometry<'_>, triangles: &[[u32; 3]], normals: &mut [Vec3]) {
    let is_scattered = is_scattered(&geometry.faces, triangles.as_flattened());
    let mut ahead = Ahead::new(is_scattered, [triangles; 2], move |vertex, _| access.prefetch(vertex));
    with_simd!(simd => for (triangles, normals) in triangles.chunks(LANES).zip(normals.chunks_mut(LANES)) {
        ahead.advance();
        let (cross, bound) = access.edges(simd, &padded(triangles)).cross();
        let length = cross.length();
        normals.iter_mut().zip(cross.unit(length).join(length)).for_each(|(normal, unit)| *normal = unit.truncate());
        let is_plain = length.simd_ge(bound.max(LEAST_BOUND) / 64.0) & length.simd_lt(f32::INFINITY);
        for item in items_without(is_plain).filter(|&item| item < triangles.len()) {
            normals[item] = careful::face_normal(&geometry.positions, &triangles[item]);
        }
    });
}
