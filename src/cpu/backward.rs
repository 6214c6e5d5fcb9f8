//! Finds corners whose normal points behind their face.

use glam::Vec4;

use super::{
    access::{Access, Doubles, Singles},
    careful,
    lanes::{Lanes, with_best_instructions},
};
use crate::{Geometry, Positions, Winding, parallel};

const CHUNK_BLOCKS: usize = 128;

/// How many corners have a normal that points behind their face.
pub(crate) fn backward_corners(geometry: &Geometry<'_>, normals: &[[f32; 3]], winding: Winding) -> u64 {
    let Geometry { positions, faces, .. } = geometry;
    let in_face = |corners: &[u32]| {
        let outward = careful::face_normal(positions, corners) * winding.sign();
        corners.iter().filter(|&&vertex| outward.dot(normals[vertex as usize].into()) < -1e-3).count() as u64
    };
    let counts = parallel::map_ranges(faces.block_count(), CHUNK_BLOCKS, |blocks| {
        let (mut count, mut decoded) = (0, None);
        for block in blocks {
            if faces.are_polygons() {
                faces.for_each_in(block, |corners| count += in_face(corners));
                continue;
            }
            let (triangles, normals) = (faces.triangles_in(block, &mut decoded), Singles(Positions::new(normals)));
            count += if positions.is_f64 {
                sum_over_suspects(Doubles(*positions), normals, winding.sign(), triangles, in_face)
            } else {
                sum_over_suspects(Singles(*positions), normals, winding.sign(), triangles, in_face)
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
    count: impl Fn(&[u32]) -> u64,
) -> u64 {
    let (fours, rest) = triangles.as_chunks::<4>();
    let mut sum = rest.iter().map(|triangle| count(triangle)).sum();
    with_best_instructions(
        #[inline(always)]
        || {
            for four @ [a, b, c, d] in fours {
                let (u, w) = access.edges(four);
                let (outward, mut is_clear) = (u.cross(w) * Vec4::splat(sign), glam::BVec4A::TRUE);
                for corner in 0..3 {
                    let normals = [
                        normals.point(a[corner]),
                        normals.point(b[corner]),
                        normals.point(c[corner]),
                        normals.point(d[corner]),
                    ];
                    is_clear &= outward.dot(Lanes::split(normals).0).cmpgt(Vec4::ZERO);
                }
                if !is_clear.all() {
                    sum += (0..4).filter(|&lane| !is_clear.test(lane)).map(|lane| count(&four[lane])).sum::<u64>();
                }
            }
        },
    );
    sum
}
