//! Positions of `f64`, narrowed only once they are edges.

use bytemuck::cast;
use fearless_simd::{f64x4, prelude::*};
use glam::{DVec3, Vec4};

use super::{
    Access,
    records::{Corners, Records, Room},
    sides::{Side, Sides},
};
use crate::{
    Positions,
    cpu::lanes::{Eight, Lanes, each_lane},
};

#[derive(Clone, Copy)]
pub struct Doubles<'a>(Records<'a, 32>);

impl<'a> Doubles<'a> {
    #[inline(always)]
    pub fn new(positions: &Positions<'a>) -> Self {
        Self(Records::new(positions.bytes, positions.stride as usize))
    }
}

#[derive(Clone, Copy)]
struct WideCorners<'a, S, const N: usize>(S, Corners<'a, 32, N>);

impl<S: Simd, const N: usize> Sides<S> for WideCorners<'_, S, N> {
    #[inline(always)]
    fn edge(self, [from, to]: Side) -> Lanes<S> {
        let Self(simd, corners) = self;
        let point = |item, corner| f64x4::load_array(simd, cast(*corners.get(item, corner)));
        let edges = each_lane!(item => {
            let edge = point(item, to) - point(item, from);
            Vec4::from(*edge.narrow(edge).split().0)
        });
        Lanes::split(simd, edges).0
    }
}

impl Access for Doubles<'_> {
    type Point = DVec3;

    #[inline(always)]
    fn point(self, vertex: u32) -> DVec3 {
        DVec3::from_slice(&cast::<_, [f64; 4]>(self.0.get(vertex)))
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
        f64x4::load_array(simd, cast(self.0.get(vertex)))
    }

    #[inline(always)]
    fn sides<'f, S: Simd, const N: usize>(
        self,
        simd: S,
        faces: &'f Eight<[u32; N]>,
        room: &'f mut Room<32, N>,
    ) -> impl Sides<S>
    where
        Self: 'f,
    {
        WideCorners(simd, self.0.at_corners(simd, faces, room))
    }
}
