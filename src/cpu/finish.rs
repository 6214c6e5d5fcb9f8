//! Turns sums into normals, and finds those that are too small against their bounds.

use bytemuck::{cast, cast_ref};
use fearless_simd::{f32x8, prelude::*};
use glam::{Vec3A, Vec4};

use super::{
    lanes::{Eight, LANE_OF, LANES, Lanes, items_without, with_simd},
    quantity::Reducer,
};
use crate::{
    Options,
    recycle::{Recycled, recycled},
};

/// A sum of at least this part of its bound is within 2e-5 rad.
const TRUSTED: f32 = 1.0 / 32.0;

/// No bound counts as less, so that a sum whose squares underflow is in doubt.
pub const LEAST_BOUND: f32 = 1e-15;

/// Lengths are found for this many eights, which are then scaled. In one loop, each would wait for its division.
const BATCH: usize = 32;

/// `sums` are those of the reducer's run, and spare ones. The normals' fourth lanes are zero.
/// Returns the places of the doubtful ones, and how many vertices got the fallback.
#[inline]
pub fn finish(sums: &mut [Vec4], reducer: &impl Reducer, options: &Options) -> (Recycled<u32>, u64) {
    let (len, sign) = (reducer.vertices().len(), options.winding.sign());
    let (mut doubts, mut unused) = (recycled!(u32), recycled!(u32));
    // The last lanes then raise no doubt.
    sums[len..][..LANES].fill(Vec4::X);
    let batches = sums.as_chunks_mut().0[..len.div_ceil(LANES)].chunks_mut(BATCH);
    with_simd!(simd => for (batch, first) in batches.zip((0..).step_by(BATCH * LANES)) {
        for (number, eight) in batch.iter_mut().enumerate() {
            let (sum, bound) = Lanes::split(simd, *eight);
            let length = sum.length();
            *eight = cast([*sum.x, *sum.y, *sum.z, *(sign / length)]);
            let is_trusted = length.simd_ge((bound + LEAST_BOUND) * TRUSTED) & length.simd_lt(f32::INFINITY);
            if !is_trusted.all_true() {
                std::hint::cold_path();
                let is_unused = (bound.simd_eq(0.0) & length.simd_eq(0.0)).to_bitmask();
                for item in items_without(is_trusted) {
                    let list = if is_unused >> LANE_OF[item] & 1 == 1 { &mut unused } else { &mut doubts };
                    list.push((first + number * LANES + item) as u32);
                }
            }
        }
        for eight in batch {
            let part = |part: usize| f32x8::load_array_ref(simd, &cast_ref::<_, [Eight<f32>; 4]>(eight)[part]);
            let scaled = |axis: usize| scaled(part(axis), part(3));
            *eight = Lanes { x: scaled(0), y: scaled(1), z: scaled(2) }.join(f32x8::splat(simd, 0.0));
        }
    });
    let mut fallbacks = 0;
    for &place in unused.iter() {
        sums[place as usize] = Vec3A::from(options.fallback).extend(0.0);
        fallbacks += reducer.sharers(place as usize);
    }
    (doubts, fallbacks)
}

/// A number times its inverse may fall one step short of 1, so half a step more makes a normal along an axis exact.
/// Adding zero turns -0 into +0.
#[inline(always)]
fn scaled<S: Simd>(part: f32x8<S>, inverse_length: f32x8<S>) -> f32x8<S> {
    let scaled = part.mul_add(inverse_length, 0.0);
    scaled.mul_add(f32::EPSILON / 2.0, scaled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_of_any_length_along_an_axis_becomes_exactly_one() {
        with_simd!(simd => for first in (1f32.to_bits()..2f32.to_bits()).step_by(LANES) {
            let sum = f32x8::from_fn(simd, |lane| f32::from_bits(first + lane as u32));
            assert_eq!(*scaled(-sum, 1.0 / (sum * sum).sqrt()), [-1.0; LANES]);
        });
    }
}
