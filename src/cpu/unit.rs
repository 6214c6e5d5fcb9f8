//! The unit normals of faces, which angle and equal weights add.

use std::f32::consts::TAU;

use fearless_simd::{f32x8, prelude::*};
use glam::Vec4;

use super::{
    access::Edges,
    finish::LEAST_BOUND,
    lanes::{Eight, Lanes, angle},
};

/// Rounding changes a cross product by well under this part of its bound.
const NOISE: f32 = 1.0 / (1 << 20) as f32;

/// Eight faces' normals. They and their bounds are zero where the cross product is.
pub struct Unit<S: Simd> {
    pub unit: Lanes<S>,
    pub bound: f32x8<S>,
    /// The cross product's length, times `shrink`.
    pub sine: f32x8<S>,
    pub shrink: f32x8<S>,
}

impl<S: Simd> Unit<S> {
    #[inline(always)]
    pub fn of((cross, bound): (Lanes<S>, f32x8<S>)) -> Self {
        let size = cross.size();
        // Dividing by the bound first keeps the squares in range.
        let shrink = size.simd_eq(0.0).select(size, bound.recip());
        let sine = (cross * shrink).length();
        let bound = size.simd_eq(0.0).select(size, sine.recip());
        Self { unit: cross * shrink * bound, bound, sine, shrink }
    }

    /// Polygons' terms at the corner `a`, which follows `c`. The bound is NaN if the corner may turn either way.
    #[inline(always)]
    pub fn at_corner(&self, edges: Edges<S>) -> Eight<Vec4> {
        let (cross, noise) = edges.cross();
        let (cross, noise, cosine) = (cross * self.shrink, noise * self.shrink, edges.ab.dot(edges.ac) * self.shrink);
        let (sine, turn) = (cross.length(), cross.dot(self.unit));
        let lesser = angle(sine, cosine);
        let inside = turn.simd_lt(0.0).select(TAU - lesser, lesser);
        let is_clear = turn.abs().simd_gt((noise + sine * self.bound) * NOISE + LEAST_BOUND);
        let is_straight = (sine + LEAST_BOUND).simd_lt(cosine * -NOISE);
        let bound = self.bound * inside.max(noise / cosine.abs().max(sine));
        (self.unit * inside).join((is_clear | is_straight).select(bound, f32x8::splat(bound.simd, f32::NAN)))
    }
}
