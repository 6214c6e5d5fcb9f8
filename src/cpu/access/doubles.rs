//! Positions of `f64`, narrowed only once they are edges or cross products.

use bytemuck::{cast, pod_read_unaligned};
use fearless_simd::{f32x8, f64x2, f64x4, prelude::*};
use glam::{DVec3, Vec4};

use super::{
    Access, Edges, WIDE_NOISE,
    records::{Corners, Records},
};
use crate::{
    Positions,
    cpu::lanes::{Eight, Lanes},
};

#[derive(Clone, Copy)]
pub struct Doubles<'a>(Records<'a, 24>);

/// The x, y and z of four vectors.
type Wide<S> = [f64x4<S>; 3];

const CHECKED: &str = "the indices were checked";

impl<'a> Doubles<'a> {
    #[inline(always)]
    pub fn new(positions: &Positions<'a>) -> Self {
        Self(Records::new(positions.bytes, positions.stride as usize))
    }

    #[inline(always)]
    fn halves<S: Simd, const N: usize>(self, simd: S, faces: &'a Eight<[u32; N]>) -> [Four<'a, S, N>; 2] {
        let corners = self.0.at_corners(simd, faces).expect(CHECKED);
        [Four { simd, corners, first: 0 }, Four { simd, corners, first: 1 }]
    }
}

/// Every other one of eight faces, from the `first`: those in one half of the lanes.
#[derive(Clone, Copy)]
struct Four<'a, S, const N: usize> {
    simd: S,
    corners: Corners<'a, 24, N>,
    first: usize,
}

impl<S: Simd, const N: usize> Four<'_, S, N> {
    #[inline(always)]
    fn corner(self, corner: usize) -> Wide<S> {
        let bytes = |lane: usize| self.corners.get(self.first + 2 * lane, corner);
        let (a, b, c, d) = (bytes(0), bytes(1), bytes(2), bytes(3));
        let two = |bytes: &[u8; 24], at: usize| f64x2::load_array(self.simd, pod_read_unaligned(&bytes[at..at + 16]));
        let (x, y) = two(a, 0).combine(two(b, 0)).deinterleave(two(c, 0).combine(two(d, 0)));
        [x, y, two(a, 8).combine(two(b, 8)).unzip_high(two(c, 8).combine(two(d, 8)))]
    }

    #[inline(always)]
    fn edge(self, from: usize, to: usize) -> Wide<S> {
        let (from, to) = (self.corner(from), self.corner(to));
        [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
    }

    /// The cross products of two edges, and the size of what cancelled in them.
    #[inline(always)]
    fn cross(self, [a, b]: [usize; 2], [c, d]: [usize; 2]) -> (Wide<S>, f64x4<S>) {
        let ([ux, uy, uz], [wx, wy, wz]) = (self.edge(a, b), self.edge(c, d));
        let (x, y, z) = (uy * wz, uz * wx, ux * wy);
        ([x - uz * wy, y - ux * wz, z - uy * wx], x.abs() + y.abs() + z.abs())
    }
}

/// Narrowing a product is quicker than narrowing its edges.
#[inline(always)]
fn narrow_cross<S: Simd>(low: (Wide<S>, f64x4<S>), high: (Wide<S>, f64x4<S>)) -> (Lanes<S>, f32x8<S>) {
    let cross = narrow(low.0, high.0);
    (cross, cross.size() + low.1.narrow(high.1) * WIDE_NOISE)
}

#[inline(always)]
fn narrow<S: Simd>(low: Wide<S>, high: Wide<S>) -> Lanes<S> {
    Lanes { x: low[0].narrow(high[0]), y: low[1].narrow(high[1]), z: low[2].narrow(high[2]) }
}

impl Access for Doubles<'_> {
    type Point = DVec3;

    #[inline(always)]
    fn point(self, vertex: u32) -> DVec3 {
        cast(*self.0.get(vertex).expect(CHECKED))
    }

    #[inline(always)]
    fn prefetch(self, vertex: u32) {
        self.0.prefetch(vertex);
    }

    #[inline(always)]
    fn edge(from: DVec3, to: DVec3) -> Vec4 {
        (to - from).as_vec3().extend(0.0)
    }

    #[inline(always)]
    fn wide_point<S: Simd>(self, simd: S, vertex: u32) -> f64x4<S> {
        let DVec3 { x, y, z } = self.point(vertex);
        f64x2::load_array(simd, [x, y]).combine(f64x2::splat(simd, z))
    }

    #[inline(always)]
    fn corner_edges<S: Simd, const N: usize>(self, simd: S, faces: &Eight<[u32; N]>) -> [Edges<S>; N] {
        let [low, high] = self.halves(simd, faces);
        Edges::at_each_corner(
            simd,
            #[inline(always)]
            |from, to| narrow(low.edge(from, to), high.edge(from, to)),
        )
    }

    #[inline(always)]
    fn cross<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> (Lanes<S>, f32x8<S>) {
        let [low, high] = self.halves(simd, triangles);
        narrow_cross(low.cross([0, 1], [0, 2]), high.cross([0, 1], [0, 2]))
    }

    /// That of the diagonals is the same.
    #[inline(always)]
    fn quad_cross<S: Simd>(self, simd: S, quads: &Eight<[u32; 4]>) -> (Lanes<S>, f32x8<S>) {
        let [low, high] = self.halves(simd, quads);
        narrow_cross(low.cross([0, 2], [1, 3]), high.cross([0, 2], [1, 3]))
    }
}
