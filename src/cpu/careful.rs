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

/// Calls `add` with each corner's number and term. Returns false if a position is not finite.
#[inline(always)]
fn terms(positions: &Positions<'_>, corners: &[u32], weight: Weight, mut add: impl FnMut(usize, Sum)) -> bool {
    let &[first, second, ref rest @ ..] = corners else {
        return true;
    };
    let point = |vertex: u32| DVec3::from(positions.get(vertex as usize));
    let (apex, mut previous, mut fan) = (point(first), point(second), Sum::default());
    for &vertex in rest {
        let next = point(vertex);
        fan.add(face(apex, std::mem::replace(&mut previous, next), next));
    }
    if !fan.vector.element_sum().is_finite() {
        return false;
    }
    // A face this flat is collinear but for rounding. Other weights would magnify that noise.
    let flattest = 1.0 / f64::from(if weight == Weight::Area { 1 << 20 } else { 1 << 13 });
    if largest(fan.vector) <= fan.scale * flattest {
        return true;
    }
    if weight != Weight::Area {
        fan = fan.times(largest(fan.vector).recip());
        fan = fan.times(fan.vector.length_recip());
    }
    if weight == Weight::Angle {
        corner_angles(corners, point, fan.vector, |corner, angle| add(corner, fan.times(angle)));
        return true;
    }
    // Some files write a triangle as a quad with one corner repeated.
    let mut previous = corners[corners.len() - 1];
    for (corner, &vertex) in corners.iter().enumerate() {
        if std::mem::replace(&mut previous, vertex) != vertex {
            add(corner, fan);
        }
    }
    true
}

/// The interior angle at each corner. Corners that coincide have the angle of the whole group.
fn corner_angles(corners: &[u32], point: impl Fn(u32) -> DVec3, normal: DVec3, mut add: impl FnMut(usize, f64)) {
    let vertex = |corner: usize| corners[corner % corners.len()];
    let edge_after = |corner: usize| point(vertex(corner + 1)) - point(vertex(corner));
    let Some(start) = (0..corners.len()).find(|&corner| edge_after(corner) != DVec3::ZERO) else {
        return;
    };
    let (mut back, mut group) = (-edge_after(start), start + 1);
    for corner in start + 1..=start + corners.len() {
        let ahead = edge_after(corner);
        if ahead == DVec3::ZERO {
            continue;
        }
        let cross = ahead.cross(back);
        // A triangle is convex, and the edges at a needle's tip would round its area away.
        let (sine, is_reflex) = match *corners {
            [a, b, c] => (face(point(a), point(b), point(c)).vector.length(), false),
            _ => (cross.length(), cross.dot(normal) < 0.0),
        };
        let angle = sine.atan2(ahead.dot(back));
        for member in (group..=corner).filter(|&member| vertex(member) != vertex(member - 1)) {
            add(member % corners.len(), if is_reflex { TAU - angle } else { angle });
        }
        (back, group) = (-ahead, corner + 1);
    }
}

/// One face's unit normal, or zero if it has none.
pub fn face_normal(positions: &Positions<'_>, corners: &[u32]) -> Vec3 {
    let mut sum = Sum::default();
    terms(positions, corners, Weight::Area, |_, term| sum = term);
    (sum.vector / sum.scale).normalize_or_zero().as_vec3()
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
        let is_finite = terms(positions, corners, options.weight, |corner, term| {
            if let Some(doubt) = marks[corner].checked_sub(1) {
                sums[doubt as usize].add(term);
            }
        });
        report.non_finite_faces += u64::from(is_counted && !is_finite);
    });
    for (&place, sum) in doubts.iter().zip(sums.iter()) {
        normals[place as usize] = sum.finish(options, reducer.sharers(place as usize), &mut report);
    }
    report
}
