//! Vectors of `f32`.

use bytemuck::cast;
use fearless_simd::{f32x4, f64x4, prelude::*};
use glam::Vec4;

use super::{
    Access,
    records::{Records, Room},
    sides::{Side, Sides},
};
use crate::{
    Positions, Vectors,
    cpu::lanes::{Eight, Lanes, each_lane},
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
        let room = &mut None;
        let (records, mut corners) = (self.0.at_corners(simd, faces, room), [Lanes::zero(simd); N]);
        for (corner, lanes) in corners.iter_mut().enumerate() {
            *lanes = Lanes::split(simd, each_lane!(lane => cast(*records.get(lane, corner)))).0;
        }
        corners
    }
}

impl Access for Singles<'_> {
    type Point = Vec4;

    #[inline(always)]
    fn point(self, vertex: u32) -> Vec4 {
        cast(self.0.get(vertex))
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
    fn sides<'f, S: Simd, const N: usize>(
        self,
        simd: S,
        faces: &'f Eight<[u32; N]>,
        _: &'f mut Room<32, N>,
    ) -> impl Sides<S>
    where
        Self: 'f,
    {
        self.corners(simd, faces)
    }
}

impl<S: Simd, const N: usize> Sides<S> for [Lanes<S>; N] {
    #[inline(always)]
    fn edge(self, [from, to]: Side) -> Lanes<S> {
        self[to] - self[from]
    }
}
