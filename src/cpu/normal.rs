//! Normals in plain `f32`, each sum with a bound on its rounding error in the fourth lane.
//! The few sums that are small against their bound are redone by `careful`.

use fearless_simd::{mask32x8, prelude::*};
use glam::{DVec3, Vec3A, Vec4, Vec4Swizzles};

use super::{
    access::{Access, Doubles, Edges, Sides, Singles, WIDE_NOISE, spanning},
    careful,
    finish::finish,
    lanes::{Eight, LANES, Lanes, angle},
    quantity::{Made, Quantity, Reducer, SPARE_SUMS},
    unit::Unit,
};
use crate::{Options, Positions, Report, Weight, recycle::recycled, topology::plan::Ring};

/// A bound grows by a sixteenth with each addition, which covers that addition's rounding. So it
/// stays a true bound at any valence, with no count beside it: the error is under 6e-7 of it.
const GROWTH: Vec4 = Vec4::new(1.0, 1.0, 1.0, 1.0625);

/// A face is a sliver if over this many times its cross product cancelled. It would often leave its corners in doubt.
const THINNEST: f32 = 14.0;

const AREA: u8 = Weight::Area as u8;
const ANGLE: u8 = Weight::Angle as u8;
const EQUAL: u8 = Weight::Equal as u8;

#[derive(Clone, Copy)]
struct Normal<A, const WEIGHT: u8>(A);

impl<A: Access, const WEIGHT: u8> Quantity for Normal<A, WEIGHT> {
    type Sum = Vec4;

    const VARIES_BY_CORNER: bool = WEIGHT == ANGLE;
    const SUMS_RINGS: bool = WEIGHT == AREA;
    const HAS_QUICK_TERMS: bool = WEIGHT == AREA;

    #[inline(always)]
    fn terms<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> [Eight<Vec4>; 3] {
        let edges @ Edges { ab, ac, bc } = self.0.edges(simd, triangles);
        if WEIGHT == AREA {
            let (cross, bound) = edges.cross();
            return [cross.join(bound); 3];
        }
        let Unit { unit, bound, sine, shrink } = Unit::of(edges.cross());
        if WEIGHT == EQUAL {
            return [unit.join(bound); 3];
        }
        let a = angle(sine, ab.dot(ac) * shrink);
        let b = angle(sine, -ab.dot(bc) * shrink);
        let c = angle(sine, ac.dot(bc) * shrink);
        [(unit * a).join(bound * a), (unit * b).join(bound * b), (unit * c).join(bound * c)]
    }

    /// The error is under 6 × 2⁻²⁴ of the bound.
    #[inline(always)]
    fn quick_terms<S: Simd, const N: usize>(self, simd: S, faces: &Eight<[u32; N]>) -> (Eight<Vec4>, mask32x8<S>) {
        let (cross, cancelled) = self.0.sides(simd, faces, &mut None).quick_cross(spanning(N));
        let size = cross.size();
        (cross.join(size + cancelled), (size * THINNEST).simd_lt(cancelled))
    }

    #[inline(always)]
    fn sliver_term<S: Simd>(self, simd: S, corners: &[u32], quick: Vec4) -> Vec4 {
        let point = |corner: usize| DVec3::from_slice(&*self.0.wide_point(simd, corners[corner]));
        let [[a, b], [c, d]] = spanning(corners.len());
        let cross = (point(b) - point(a)).cross(point(d) - point(c)).as_vec3a();
        cross.extend(cross.abs().element_sum() + quick.w * WIDE_NOISE)
    }

    #[inline(always)]
    fn quad_terms<S: Simd>(self, simd: S, quads: &Eight<[u32; 4]>) -> [Eight<Vec4>; 4] {
        let room = &mut None;
        let sides = self.0.sides(simd, quads, room);
        let face = Unit::of(sides.quad_cross());
        if WEIGHT == EQUAL {
            return [face.unit.join(face.bound); 4];
        }
        let (a, b) = (face.at_corner(sides.edges([0, 1, 3])), face.at_corner(sides.edges([1, 2, 0])));
        [a, b, face.at_corner(sides.edges([2, 3, 1])), face.at_corner(sides.edges([3, 0, 2]))]
    }

    #[inline(always)]
    fn prefetch(self, vertex: u32) {
        self.0.prefetch(vertex);
    }

    /// Not `mul_add`, whose separate load makes some processors guess wrong about earlier stores.
    #[inline(always)]
    fn add(sum: Vec4, term: Vec4) -> Vec4 {
        sum * GROWTH + term
    }

    #[inline(always)]
    fn merge(first: Vec4, second: Vec4) -> Vec4 {
        (first + second) * GROWTH
    }

    #[inline(always)]
    fn polygon_term<S: Simd>(self, simd: S, corners: &[u32]) -> Vec4 {
        let term = self.0.fan(simd, corners);
        if WEIGHT != EQUAL {
            return term;
        }
        let term = term / term.w;
        term / Vec3A::from_vec4(term).length()
    }

    #[inline(always)]
    fn corner_terms<S: Simd>(self, simd: S, polygon: Vec4, corners: &Eight<[u32; 3]>) -> Eight<Vec4> {
        Unit::of(Lanes::split(simd, [polygon; LANES])).at_corner(self.0.edges(simd, corners))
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
        // Padding goes in front.
        if f != ring.centre || e != ring.centre {
            advance([a, b]);
            advance([c, d]);
            advance([e, f]);
        }
        advance([g, h]);
        // Not `for_each`, which is not inlined, and so keeps the sums out of registers.
        for pair in 0..ring.tail_len() / 2 {
            advance([ring.tail(2 * pair), ring.tail(2 * pair + 1)]);
        }
        turned.yzxw().with_w(Vec3A::from_vec4(squares).element_sum())
    }
}

/// The normals of the reducer's run of vertices.
pub fn generate(positions: &Positions<'_>, reducer: &impl Reducer, options: &Options) -> Made {
    fn reduce<A: Access>(access: A, reducer: &impl Reducer, sums: &mut [Vec4], weight: Weight) {
        match weight {
            Weight::Area => reducer.reduce(Normal::<A, AREA>(access), sums),
            Weight::Angle => reducer.reduce(Normal::<A, ANGLE>(access), sums),
            Weight::Equal => reducer.reduce(Normal::<A, EQUAL>(access), sums),
        }
    }
    let (mut sums, len) = (recycled!(Vec4), reducer.vertices().len());
    sums.resize(len + SPARE_SUMS, Vec4::ZERO);
    if positions.is_f64 {
        reduce(Doubles::new(positions), reducer, &mut sums, options.weight);
    } else {
        reduce(Singles::new(positions), reducer, &mut sums, options.weight);
    }
    let (doubts, fallbacks) = finish(&mut sums, reducer, options);
    let mut report = Report { fallbacks, ..Report::default() };
    if !doubts.is_empty() {
        report = report + careful::redo(positions, reducer, &doubts, &mut sums, options);
    }
    sums.truncate(len);
    Made { vectors: sums, report }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::cpu::lanes::{each_lane, with_simd};

    #[test]
    fn the_baseline_instructions_give_the_same_bits() {
        fn all<S: Simd>(simd: S, quantity: impl Quantity<Sum = Vec4>) -> ([Eight<Vec4>; 3], Eight<Vec4>, u64) {
            let triangles = each_lane!(lane => [0, 1, 2].map(|corner| (3 * lane + corner) as u32));
            let (quick, is_sliver) = quantity.quick_terms(simd, &triangles);
            (quantity.terms(simd, &triangles), quick, is_sliver.to_bitmask())
        }
        fn compare(quantity: impl Quantity<Sum = Vec4>) {
            assert_eq!(
                dispatch!(Level::baseline(), simd => all(simd, quantity)),
                with_simd!(simd => all(simd, quantity))
            );
        }
        let mut random = fastrand::Rng::with_seed(1);
        let singles = [(); 3 * LANES].map(|()| [random.f32(), random.f32(), random.f32()]);
        let doubles = singles.map(|point| point.map(f64::from));
        compare(Normal::<_, AREA>(Singles::new(&Positions::new(&singles))));
        compare(Normal::<_, ANGLE>(Singles::new(&Positions::new(&singles))));
        compare(Normal::<_, AREA>(Doubles::new(&Positions::new(&doubles))));
        compare(Normal::<_, EQUAL>(Doubles::new(&Positions::new(&doubles))));
    }
}
