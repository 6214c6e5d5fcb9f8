//! The normals of faces.

use glam::{Vec3, Vec4};

use super::{
    access::{Access, Doubles, Singles},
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

/// How many corners have a normal that points behind their face.
pub(crate) fn backward_corners(geometry: &Geometry<'_>, normals: &[[f32; 3]], winding: crate::Winding) -> u64 {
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
    use super::lanes::Lanes;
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
                let (u, w) = access.edges(&std::array::from_fn(|lane| triangles[lane.min(triangles.len() - 1)]));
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
