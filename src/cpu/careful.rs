//! The rules of `shaders/normal.wgsl` in `f64`, for the sums that `f32` left in doubt.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3, Vec3Swizzles, Vec4};

use super::quantity::Reducer;
use crate::{Options, Positions, Report, Weight, recycle::recycled};

/// A vector, and the size of the numbers that it was rounded from.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    vector: DVec3,
    scale: f64,
}

impl Sum {
    #[inline(always)]
    fn add(&mut self, term: Self) {
        self.vector += term.vector;
        self.scale = greater(self.scale, term.scale);
    }

    fn times(self, factor: f64) -> Self {
        Self { vector: self.vector * factor, scale: self.scale * factor }
    }

    /// Dividing first keeps the squares in range.
    fn unit(self) -> Self {
        let scaled = self.times(largest(self.vector).recip());
        scaled.times(scaled.vector.length_recip())
    }

    /// Whether a face is collinear but for rounding. Weights other than area would magnify that noise.
    #[inline(always)]
    fn is_flat(self, weight: Weight) -> bool {
        largest(self.vector) <= self.scale / f64::from(if weight == Weight::Area { 1 << 20 } else { 1 << 13 })
    }

    /// The normal, or the fallback if the faces cancel.
    #[inline(always)]
    fn finish(self, options: &Options, sharers: u64, report: &mut Report) -> Vec4 {
        const CANCELLED: f64 = 1.0 / (1 << 18) as f64;
        let scaled = self.vector / self.scale;
        let length = scaled.length();
        if length > CANCELLED {
            return (scaled * length.recip()).as_vec3().extend(0.0) * options.winding.sign() + 0.0;
        }
        report.fallbacks += sharers;
        Vec3::from(options.fallback).extend(0.0)
    }
}

/// One instruction, unlike `f64::max`, whose care for NaN is not needed here.
#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn largest(vector: DVec3) -> f64 {
    greater(greater(vector.x.abs(), vector.y.abs()), vector.z.abs())
}

/// The cross product of a triangle's two shortest edges, which keeps needles accurate.
#[inline(always)]
fn face(a: DVec3, b: DVec3, c: DVec3) -> Sum {
    let (ab, bc, ca) = (b - a, c - b, a - c);
    let (u, w) = match (ab.length_squared(), bc.length_squared(), ca.length_squared()) {
        (first, second, third) if third >= greater(first, second) => (ab, bc),
        (first, second, _) if second > first => (ca, ab),
        _ => (bc, ca),
    };
    let (left, right) = (u.yzx() * w.zxy(), u.zxy() * w.yzx());
    Sum { vector: left - right, scale: greater(greater(largest(left), largest(right)), largest(left - right)) }
}

/// The sum of a polygon's fan.
#[inline(always)]
fn fan(positions: &Positions<'_>, corners: &[u32]) -> Sum {
    let &[first, second, third, ref rest @ ..] = corners else {
        return Sum::default();
    };
    let point = |vertex: u32| DVec3::from(positions.get(vertex as usize));
    let (apex, mut previous) = (point(first), point(third));
    let mut fan = face(apex, point(second), previous);
    for &vertex in rest {
        let next = point(vertex);
        fan.add(face(apex, std::mem::replace(&mut previous, next), next));
    }
    fan
}

/// Adds a face into the `sums` that its corners' `marks` name. Returns false if a position is not finite.
#[inline(always)]
fn add_face(positions: &Positions<'_>, corners: &[u32], marks: &[u32], weight: Weight, sums: &mut [Sum]) -> bool {
    let fan = fan(positions, corners);
    if !fan.vector.element_sum().is_finite() {
        return false;
    }
    if fan.is_flat(weight) {
        return true;
    }
    let term = if weight == Weight::Area { fan } else { fan.unit() };
    let (mut previous, mut group) = (corners[corners.len() - 1], None);
    for (corner, (&vertex, &mark)) in corners.iter().zip(marks).enumerate() {
        // Some files write a triangle as a quad with one corner repeated.
        if std::mem::replace(&mut previous, vertex) == vertex || mark == 0 {
            continue;
        }
        if weight != Weight::Angle {
            sums[mark as usize - 1].add(term);
            continue;
        }
        group.take_if(|&mut (end, _)| end <= corner);
        let (_, angle) = *group.get_or_insert_with(|| angle_at(positions, corners, corner, fan.vector));
        sums[mark as usize - 1].add(term.times(angle));
    }
    true
}

/// The next corner that lies elsewhere, and the interior angle that the corners before it share.
fn angle_at(positions: &Positions<'_>, corners: &[u32], corner: usize, fan: DVec3) -> (usize, f64) {
    let point = |corner: usize| DVec3::from(positions.get(corners[corner % corners.len()] as usize));
    let edges = (corner + 1..corner + corners.len()).map(|other| (other, point(other) - point(corner)));
    let mut edges = edges.filter(|&(_, edge)| edge != DVec3::ZERO);
    let ((end, ahead), (_, back)) = edges.next().zip(edges.next_back()).expect("the face is not flat");
    // A triangle is convex, and the edges at a needle's tip would round its area away.
    let turn = if corners.len() == 3 { fan } else { ahead.cross(back) };
    let angle = turn.length().atan2(ahead.dot(back));
    (end, if turn.dot(fan) < 0.0 { TAU - angle } else { angle })
}

/// One face's unit normal, or zero if it has none.
pub fn face_normal(positions: &Positions<'_>, corners: &[u32]) -> Vec3 {
    let fan = fan(positions, corners);
    if fan.is_flat(Weight::Area) { Vec3::ZERO } else { (fan.vector / fan.scale).normalize_or_zero().as_vec3() }
}

/// Recomputes the `normals` of a run at the places in `doubts`, which are in increasing order.
pub fn redo(
    positions: &Positions<'_>,
    reducer: &impl Reducer,
    doubts: &[u32],
    normals: &mut [Vec4],
    options: &Options,
) -> Report {
    let mut report = Report::default();
    let mut sums = recycled!(Sum);
    sums.resize(doubts.len(), Sum::default());
    reducer.for_each_face_at(doubts, |corners, marks, is_counted| {
        if !add_face(positions, corners, marks, options.weight, &mut sums) && is_counted {
            report.non_finite_faces += 1;
        }
    });
    for (&place, sum) in doubts.iter().zip(sums.iter()) {
        normals[place as usize] = sum.finish(options, reducer.sharers(place as usize), &mut report);
    }
    report
}
