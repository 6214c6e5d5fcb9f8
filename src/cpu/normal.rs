//! Normals in plain `f32`, each sum with a bound on its rounding error in the fourth lane.
//! The few sums that are small against their bound are redone by `careful`.

use glam::{Vec3A, Vec4};

use super::{
    access::{Access, Doubles, Singles},
    careful,
    lanes::{Lanes, angle, with_best_instructions},
    recycle,
    scatter::{Quantity, scatter},
    schedule::{self, Run},
};
use crate::{Geometry, Options, Output, Report, Result, Weight};

/// A bound grows by an eighth with each addition, which covers that addition's rounding. So it
/// stays a true bound at any valence, with no count beside it: the error is under 2^-22 of it.
const GROWTH: Vec4 = Vec4::new(1.0, 1.0, 1.0, 1.125);

/// A sum of at least this part of its bound is within 2^-16 rad.
const TRUSTED: f32 = 1.0 / 64.0;

/// Below this bound, products may have lost bits to underflow.
const LEAST_BOUND: f32 = 1e-33;

const AREA: u8 = Weight::Area as u8;
const ANGLE: u8 = Weight::Angle as u8;
const EQUAL: u8 = Weight::Equal as u8;

#[derive(Clone, Copy)]
struct Normal<A, const WEIGHT: u8>(A);

impl<A: Access, const WEIGHT: u8> Quantity for Normal<A, WEIGHT> {
    type Sum = Vec4;

    #[inline(always)]
    fn terms(self, triangles: &[[u32; 3]; 4]) -> [[Vec4; 4]; 3] {
        let (u, w) = self.0.edges(triangles);
        let (cross, bound) = (u.cross(w), u.dot(u) + w.dot(w));
        if WEIGHT == AREA {
            return [cross.join(bound); 3];
        }
        // Dividing by the bound first keeps the squares in range at any scale.
        let shrink = bound.recip();
        let sine = (cross * shrink).length();
        let (unit, bound) = (cross * shrink * sine.recip(), sine.recip());
        if WEIGHT == EQUAL {
            return [unit.join(bound); 3];
        }
        let a = angle(sine, u.dot(w) * shrink);
        let b = angle(sine, u.dot(u - w) * shrink);
        let c = angle(sine, w.dot(w - u) * shrink);
        [(unit * a).join(bound * a), (unit * b).join(bound * b), (unit * c).join(bound * c)]
    }

    #[inline(always)]
    fn add(sum: Vec4, term: Vec4) -> Vec4 {
        sum * GROWTH + term
    }
}

pub fn generate(geometry: &Geometry<'_>, output: Output<'_>, options: &Options) -> Result<Report> {
    let work = |run: &Run<'_>, output: Output<'_>| {
        if geometry.faces.are_polygons() {
            return careful::polygons(geometry, run, output, options);
        }
        recycle::with(&recycle::SUMS, |sums| triangles(geometry, run, sums, output, options))
    };
    schedule::for_runs(&geometry.faces, geometry.positions.len(), output, &work)
}

fn triangles(
    geometry: &Geometry<'_>,
    run: &Run<'_>,
    sums: &mut Vec<Vec4>,
    mut output: Output<'_>,
    options: &Options,
) -> Report {
    fn add<A: Access>(access: A, geometry: &Geometry<'_>, run: &Run<'_>, sums: &mut [Vec4], weight: Weight) {
        match weight {
            Weight::Area => scatter(Normal::<A, AREA>(access), &geometry.faces, run, sums),
            Weight::Angle => scatter(Normal::<A, ANGLE>(access), &geometry.faces, run, sums),
            Weight::Equal => scatter(Normal::<A, EQUAL>(access), &geometry.faces, run, sums),
        }
    }
    let len = output.len();
    sums.resize(len.next_multiple_of(4), Vec4::ZERO);
    if geometry.positions.is_f64 {
        add(Doubles(geometry.positions), geometry, run, &mut sums[..len], options.weight);
    } else {
        add(Singles(geometry.positions), geometry, run, &mut sums[..len], options.weight);
    }
    let report = recycle::with(&recycle::DOUBTS, |doubts| {
        let unused = with_best_instructions(
            #[inline(always)]
            || finish(sums, len, doubts, options),
        );
        let redone = careful::redo(geometry, run, doubts, &mut sums[..len], options);
        redone + Report { fallbacks: unused, ..Report::default() }
    });
    output.store(sums.iter().copied());
    report
}

/// Turns the first `len` sums into normals whose fourth lane is zero, and lists the doubtful ones.
/// Returns how many vertices no face touched.
#[inline(always)]
fn finish(sums: &mut [Vec4], len: usize, doubts: &mut Vec<u32>, options: &Options) -> u64 {
    let sign = options.winding.sign();
    let mut unused = 0;
    for (number, four) in sums.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let (sum, bound) = Lanes::split(*four);
        let length = sum.length();
        let is_in_range = length.cmpge(Vec4::splat(1e-15)) & length.cmple(Vec4::splat(1e15));
        let is_plain = is_in_range & length.cmpge(bound * TRUSTED);
        // Adding zero turns -0 into +0.
        let originals = std::mem::replace(four, (sum * (sign / length)).map(|c| c + 0.0).join(Vec4::ZERO));
        if is_plain.all() {
            continue;
        }
        for (lane, place) in (4 * number..len).take(4).enumerate().filter(|&(lane, _)| !is_plain.test(lane)) {
            let (sum, bound) = (Vec3A::from_vec4(originals[lane]), originals[lane].w);
            let length = (sum / bound).length();
            four[lane] = if length >= TRUSTED && bound >= LEAST_BOUND {
                (sum / bound * (sign / length) + 0.0).extend(0.0)
            } else {
                if bound == 0.0 {
                    unused += 1
                } else {
                    doubts.push(place as u32)
                }
                Vec3A::from(options.fallback).extend(0.0)
            };
        }
    }
    unused
}
