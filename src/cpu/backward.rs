//! Finds corners whose normal points behind their face.

use fearless_simd::prelude::*;

use super::{
    access::{Access, Doubles, Singles},
    ahead::{Ahead, is_scattered},
    careful,
    lanes::{items_without, with_simd},
};
use crate::{Geometry, Winding, geometry::PIECE_BLOCKS, parallel};

/// How many corners have a normal that points behind their face.
pub(crate) fn backward_corners(geometry: &Geometry<'_>, normals: &[[f32; 3]], winding: Winding) -> u64 {
    let Geometry { positions, faces, .. } = geometry;
    let in_face = |corners: &[u32]| {
        let outward = careful::face_normal(positions, corners) * winding.sign();
        corners.iter().filter(|&&vertex| outward.dot(normals[vertex as usize].into()) < -1e-3).count() as u64
    };
    let counts = parallel::map_ranges(faces.block_count(), PIECE_BLOCKS, |blocks| {
        let (mut count, mut decoded) = (0, None);
        for block in blocks {
            if faces.are_polygons() {
                faces.for_each_in(block, |corners| count += in_face(corners));
                continue;
            }
            let (triangles, normals) = (faces.triangles_in(block, &mut decoded), Singles::of_vectors(&normals.into()));
            let is_scattered = is_scattered(faces, triangles.as_flattened());
            count += if positions.is_f64 {
                sum_over_suspects(Doubles::new(positions), normals, winding.sign(), triangles, is_scattered, in_face)
            } else {
                sum_over_suspects(Singles::new(positions), normals, winding.sign(), triangles, is_scattered, in_face)
            };
        }
        count
    });
    counts.iter().sum()
}

/// Sums `count` over the triangles that plain `f32` does not show to be behind all their normals.
fn sum_over_suspects(
    access: impl Access,
    normals: Singles<'_>,
    sign: f32,
    triangles: &[[u32; 3]],
    is_scattered: bool,
    count: impl Fn(&[u32]) -> u64,
) -> u64 {
    let (eights, rest) = triangles.as_chunks();
    let mut sum = rest.iter().map(|triangle| count(triangle)).sum();
    let mut ahead = Ahead::new(is_scattered, [triangles; 2], move |vertex, _| {
        access.prefetch(vertex);
        normals.prefetch(vertex);
    });
    with_simd!(simd => for eight in eights {
        ahead.advance();
        let edges = access.edges(simd, eight);
        let outward = edges.ab.cross(edges.ac) * sign.simd_into(simd);
        let [a, b, c] = normals.corners(simd, eight);
        let is_clear = outward.dot(a).simd_gt(0.0) & outward.dot(b).simd_gt(0.0) & outward.dot(c).simd_gt(0.0);
        sum += items_without(is_clear).map(|item| count(&eight[item])).sum::<u64>();
    });
    sum
}
