//! Vectors of `f32`, each read with the four bytes after it.

use bytemuck::{cast, pod_read_unaligned};
use fearless_simd::{f32x4, f32x8, f64x4, prelude::*};
use glam::{Vec3, Vec4};

use super::{Access, Edges, product_of_roots, records::Records, shorter};
use crate::{
    Positions, Vectors,
    cpu::lanes::{Eight, LANES, Lanes, each_lane},
};

#[derive(Clone, Copy)]
pub struct Singles<'a>(Records<'a, 16>);

impl<'a> Singles<'a> {
    #[inline(always)]
    pub fn new(positions: &Positions<'a>) -> Self {
        Self(Records::new(positions.bytes, positions.stride as usize))
    }

    #[inline(always)]
    pub fn of_vectors(vectors: &Vectors<'a, 3>) -> Self {
        Self(Records::new(vectors.bytes, vectors.stride))
    }

    /// The vectors at each corner of the faces.
    #[inline(always)]
    pub fn corners<S: Simd, const N: usize>(self, simd: S, faces: &Eight<[u32; N]>) -> [Lanes<S>; N] {
        #[cold]
        #[inline(never)]
        fn at_the_end<const N: usize>(singles: &Singles<'_>, faces: &Eight<[u32; N]>) -> Eight<[[u8; 16]; N]> {
            let mut copies = [[[0; 16]; N]; LANES];
            for (copy, &vertex) in copies.as_flattened_mut().iter_mut().zip(faces.as_flattened()) {
                *copy = cast(singles.point(vertex));
            }
            copies
        }
        if let Some(corners) = self.0.at_corners(simd, faces) {
            return split_corners(simd, |lane, corner| corners.get(lane, corner));
        }
        let copies = at_the_end(&self, faces);
        split_corners(simd, |lane, corner| &copies[lane][corner])
    }
}

#[inline(always)]
fn split_corners<'a, S: Simd, const N: usize>(simd: S, record: impl Fn(usize, usize) -> &'a [u8; 16]) -> [Lanes<S>; N] {
    let mut corners = [Lanes::zero(simd); N];
    for (corner, lanes) in corners.iter_mut().enumerate() {
        *lanes = Lanes::split(simd, each_lane!(lane => cast(*record(lane, corner)))).0;
    }
    corners
}

impl Access for Singles<'_> {
    type Point = Vec4;

    /// One 16-byte load, except at the very end of the data.
    #[inline(always)]
    fn point(self, vertex: u32) -> Vec4 {
        if let Some(record) = self.0.get(vertex) {
            return cast(*record);
        }
        std::hint::cold_path();
        pod_read_unaligned::<Vec3>(&self.0.onward(vertex)[..12]).extend(0.0)
    }

    #[inline(always)]
    fn prefetch(self, vertex: u32) {
        self.0.prefetch(vertex);
    }

    #[inline(always)]
    fn edge(from: Vec4, to: Vec4) -> Vec4 {
        to - from
    }

    #[inline(always)]
    fn wide_point<S: Simd>(self, simd: S, vertex: u32) -> f64x4<S> {
        let point = f32x4::load_array(simd, self.point(vertex).into());
        point.combine(point).widen().0
    }

    #[inline(always)]
    fn corner_edges<S: Simd, const N: usize>(self, simd: S, faces: &Eight<[u32; N]>) -> [Edges<S>; N] {
        let corners = self.corners(simd, faces);
        Edges::at_each_corner(
            simd,
            #[inline(always)]
            |from, to| corners[to] - corners[from],
        )
    }

    /// Each half is the diagonal crossed with either of its other edges, so one product serves both.
    #[inline(always)]
    fn quad_cross<S: Simd>(self, simd: S, quads: &Eight<[u32; 4]>) -> (Lanes<S>, f32x8<S>) {
        let [a, b, c, d] = self.corners(simd, quads);
        let (right, right_square) = shorter(b - a, b - c);
        let (left, left_square) = shorter(d - a, d - c);
        let diagonal = c - a;
        (diagonal.cross(left - right), product_of_roots(diagonal.dot(diagonal), 2.0 * (left_square + right_square)))
    }
}
