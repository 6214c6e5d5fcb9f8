//! Sums each vertex by itself, through a plan.

use std::ops::Range;

use fearless_simd::Simd;

use super::{
    lanes::{LANES, padded, with_simd},
    quantity::{Quantity, Reducer},
};
use crate::{
    Plan,
    topology::plan::{LONGEST_RING, Neighbours, SLICE_VERTICES},
};

pub struct Gather<'a> {
    pub plan: &'a Plan,
    pub vertices: Range<u32>,
}

impl Reducer for Gather<'_> {
    fn vertices(&self) -> Range<u32> {
        self.vertices.clone()
    }

    fn sharers(&self, place: usize) -> u64 {
        self.plan.sharers(self.vertices.start + place as u32).into()
    }

    fn reduce<Q: Quantity>(&self, quantity: Q, sums: &mut [Q::Sum]) {
        with_simd!(simd => self.reduce_with(simd, quantity, sums));
    }

    fn for_each_face_at(&self, places: &[u32], mut visit: impl FnMut(&[u32], &[u32], bool)) {
        for (mark, place) in (1..).zip(places) {
            let vertex = self.vertices.start + place;
            self.plan.for_each_corner(vertex, |triangle| {
                visit(&triangle, &[mark, 0, 0], triangle.iter().all(|&other| triangle[0] <= other));
            });
        }
    }
}

impl Gather<'_> {
    #[inline(always)]
    fn reduce_with<S: Simd, Q: Quantity>(&self, simd: S, quantity: Q, sums: &mut [Q::Sum]) {
        let mut tails = self.plan.slice_tails(self.vertices.start);
        for (vertex, sum) in self.vertices.clone().zip(sums) {
            if (vertex as usize).is_multiple_of(SLICE_VERTICES) {
                tails = self.plan.slice_tails(vertex);
            }
            *sum = match self.plan.neighbours_in(tails, vertex) {
                Neighbours::Ring(ring) if Q::SUMS_RINGS => quantity.ring_sum(ring),
                Neighbours::Ring(_) => self.corner_sum(simd, quantity, vertex),
                Neighbours::List(triangles) => list_sum(simd, quantity, triangles),
            };
        }
    }

    #[inline(never)]
    fn corner_sum<S: Simd, Q: Quantity>(&self, simd: S, quantity: Q, vertex: u32) -> Q::Sum {
        let (mut triangles, mut count) = ([[0; 3]; LONGEST_RING], 0);
        self.plan.for_each_corner(vertex, |triangle| (triangles[count], count) = (triangle, count + 1));
        list_sum(simd, quantity, &triangles[..count])
    }
}

/// The terms of the first corners, summed in a tree so that rounding does not grow with the valence.
fn list_sum<S: Simd, Q: Quantity>(simd: S, quantity: Q, triangles: &[[u32; 3]]) -> Q::Sum {
    if triangles.len() > LANES {
        let (front, back) = triangles.split_at((triangles.len() / 2).next_multiple_of(LANES));
        return Q::merge(list_sum(simd, quantity, front), list_sum(simd, quantity, back));
    }
    let mut sum = Q::Sum::default();
    if !triangles.is_empty() {
        simd.vectorize(
            #[inline(always)]
            || {
                for &term in &quantity.terms(simd, &padded(triangles))[0][..triangles.len()] {
                    sum = Q::add(sum, term);
                }
            },
        );
    }
    sum
}
