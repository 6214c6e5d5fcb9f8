//! Normals in plain `f32`, each sum with a bound on its rounding error in the fourth lane.
//! The few sums that are small against their bound are redone by `careful`.

use glam::{Vec3A, Vec4, Vec4Swizzles};

use super::{
    access::{Access, Doubles, Singles},
    careful,
    lanes::{Lanes, angle, with_best_instructions},
    quantity::{Quantity, Reducer},
};
use crate::{Options, Output, Positions, Report, Weight, recycle::recycled, topology::plan::Ring};

/// A bound grows by an eighth with each addition, which covers that addition's rounding. So it
/// stays a true bound at any valence, with no count beside it: the error is under 2^-22 of it.
const GROWTH: Vec4 = Vec4::new(1.0, 1.0, 1.0, 1.125);

/// A sum of at least this part of its bound is within 2^-16 rad.
const TRUSTED: f32 = 1.0 / 64.0;

/// A face whose plain bound is this many times its size may leave its vertices in doubt.
const NEEDLE: f32 = 8.0;

/// Below this bound, products may have lost bits to underflow.
const LEAST_BOUND: f32 = 1e-33;

const AREA: u8 = Weight::Area as u8;
const ANGLE: u8 = Weight::Angle as u8;
const EQUAL: u8 = Weight::Equal as u8;

#[derive(Clone, Copy)]
struct Normal<A, const WEIGHT: u8>(A);

impl<A: Access, const WEIGHT: u8> Quantity for Normal<A, WEIGHT> {
    type Sum = Vec4;

    const SUMS_RINGS: bool = WEIGHT == AREA;

    #[inline(always)]
    fn has_needles(self, triangles: &[[u32; 3]; 4]) -> bool {
        let (u, w) = self.0.edges(triangles);
        (u.cross(w).length() * NEEDLE).cmplt(u.dot(u) + w.dot(w)).bitmask().count_ones() > 2
    }

    #[inline(always)]
    fn terms<const CAREFUL: bool>(self, triangles: &[[u32; 3]; 4]) -> [[Vec4; 4]; 3] {
        let (u, w) = self.0.edges(triangles);
        let far = if CAREFUL { self.0.far_edges(triangles) } else { w - u };
        let (cross, bound) = if CAREFUL {
            // This pair includes the shortest edge. The bound must not underflow to that of no face.
            let other = Lanes::select(far.dot(far).cmplt(w.dot(w)), far, w);
            (u.cross(other), 2.0 * u.length() * far.dot(far).min(w.dot(w)).sqrt() + f32::MIN_POSITIVE)
        } else {
            (u.cross(w), u.dot(u) + w.dot(w))
        };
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
        let b = angle(sine, -u.dot(far) * shrink);
        let c = angle(sine, w.dot(far) * shrink);
        [(unit * a).join(bound * a), (unit * b).join(bound * b), (unit * c).join(bound * c)]
    }

    #[inline(always)]
    fn add(sum: Vec4, term: Vec4) -> Vec4 {
        sum * GROWTH + term
    }

    /// A ring is too short for its bound to need growth.
    #[inline(always)]
    fn ring_sum(self, ring: Ring<'_>) -> Vec4 {
        let centre = self.0.point(ring.centre);
        // The cross products are summed as z, x, y, which saves a shuffle for each.
        let [mut turned, mut squares, mut previous] = [Vec4::ZERO; 3];
        // Two faces take one cross product, since they share an edge.
        let mut advance = |[shared, next]: [u32; 2]| {
            let (shared, next) = (A::edge(centre, self.0.point(shared)), A::edge(centre, self.0.point(next)));
            let across = next - std::mem::replace(&mut previous, next);
            turned += shared * across.yzxw() - shared.yzxw() * across;
            squares += shared * shared + next * next;
        };
        let [a, b, c, d, e, f, g, h] = ring.head;
        // Padding goes in front, and most of a soup's or a seam's head is padding.
        if f != ring.centre || e != ring.centre {
            advance([a, b]);
            advance([c, d]);
            advance([e, f]);
        }
        advance([g, h]);
        (0..ring.tail_len() / 2).for_each(|pair| advance([ring.tail(2 * pair), ring.tail(2 * pair + 1)]));
        turned.yzxw().with_w(2.0 * Vec3A::from_vec4(squares).element_sum())
    }
}

/// The normals of the reducer's run of vertices.
pub fn generate(
    positions: &Positions<'_>,
    reducer: &impl Reducer,
    mut output: Output<'_>,
    options: &Options,
) -> Report {
    fn reduce<A: Access>(access: A, reducer: &impl Reducer, sums: &mut [Vec4], weight: Weight) {
        match weight {
            Weight::Area => reducer.reduce(Normal::<A, AREA>(access), sums),
            Weight::Angle => reducer.reduce(Normal::<A, ANGLE>(access), sums),
            Weight::Equal => reducer.reduce(Normal::<A, EQUAL>(access), sums),
        }
    }
    let (mut sums, mut doubts, len) = (recycled!(Vec4), recycled!(u32), output.len());
    sums.resize(len.next_multiple_of(4), Vec4::ZERO);
    // The padding then raises no doubt.
    sums[len..].fill(Vec4::X);
    if positions.is_f64 {
        reduce(Doubles(*positions), reducer, &mut sums[..len], options.weight);
    } else {
        reduce(Singles(*positions), reducer, &mut sums[..len], options.weight);
    }
    let fallbacks = with_best_instructions(
        #[inline(always)]
        || finish(&mut sums, &mut doubts, reducer, options),
    );
    let mut report = Report { fallbacks, ..Report::default() };
    if !doubts.is_empty() {
        report = report + careful::redo(positions, reducer, &doubts, &mut sums, options);
    }
    output.store(sums.iter().copied());
    report
}

/// Turns the sums into normals whose fourth lane is zero, and lists the doubtful ones.
/// Returns how many vertices no face touched.
#[inline(always)]
fn finish(sums: &mut [Vec4], doubts: &mut Vec<u32>, reducer: &impl Reducer, options: &Options) -> u64 {
    let sign = options.winding.sign();
    let mut unused = 0;
    for (number, four) in sums.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let (sum, bound) = Lanes::split(*four);
        let length = sum.length();
        let is_in_range = length.cmpge(Vec4::splat(1e-15)) & length.cmple(Vec4::splat(1e15));
        let is_plain = is_in_range & length.cmpge(bound * TRUSTED);
        // Dividing makes a normal along an axis exact, and adding zero turns -0 into +0.
        let normals = sum.map(|c| c / (sign * length) + 0.0).join(Vec4::ZERO);
        if is_plain.all() {
            *four = normals;
            continue;
        }
        let originals = std::mem::replace(four, normals);
        for (lane, place) in (4 * number..).take(4).enumerate().filter(|&(lane, _)| !is_plain.test(lane)) {
            let (sum, bound) = (Vec3A::from_vec4(originals[lane]), originals[lane].w);
            let length = if is_in_range.test(lane) { 0.0 } else { (sum / bound).length() };
            four[lane] = if length >= TRUSTED && bound >= LEAST_BOUND {
                (sum / bound / (sign * length) + 0.0).extend(0.0)
            } else {
                if bound == 0.0 {
                    unused += reducer.sharers(place)
                } else {
                    doubts.push(place as u32)
                }
                Vec3A::from(options.fallback).extend(0.0)
            };
        }
    }
    unused
}
