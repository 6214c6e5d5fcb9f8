//! Adds the terms of polygons into the sums of one run of vertices.

use std::ops::Range;

use fearless_simd::Simd;

use super::{
    lanes::with_simd,
    quantity::{Quantity, Reducer},
    sieve::Marks,
};
use crate::{Faces, geometry::Polygons, recycle::recycled, topology::schedule::Run};

pub struct PolygonScatter<'a> {
    pub faces: &'a Faces<'a>,
    /// The same faces, with the weld group of each vertex if there are any. The run is of these.
    pub slots: &'a Faces<'a>,
    pub run: Run<'a>,
}

impl PolygonScatter<'_> {
    /// Calls `visit` with the polygons of a block, and their corners' slots.
    fn with_block(&self, block: usize, visit: impl FnOnce(Polygons<'_>, &[u32])) {
        let (mut decoded, mut welded) = (recycled!(u32), recycled!(u32));
        visit(self.faces.polygons_in(block, &mut decoded), self.slots.polygons_in(block, &mut welded).corners);
    }
}

impl Reducer for PolygonScatter<'_> {
    fn vertices(&self) -> Range<u32> {
        self.run.vertices.clone()
    }

    fn reduce<Q: Quantity>(&self, quantity: Q, sums: &mut [Q::Sum]) {
        for (block, _) in self.run.blocks() {
            self.with_block(block, |polygons, slots| add(quantity, polygons, slots, &self.run.vertices, sums));
        }
    }

    fn for_each_face_at(&self, places: &[u32], mut visit: impl FnMut(&[u32], &[u32], bool)) {
        let (marks, mut marked) = (Marks::new(&self.run.vertices, places), recycled!(u32));
        for (block, _) in self.run.blocks().filter(|(_, span)| !marks.places_in(span).is_empty()) {
            self.with_block(block, |polygons, slots| {
                marked.clear();
                marked.extend(slots.iter().map(|&slot| marks.get(slot)));
                for range in polygons.ranges().filter(|range| marked[range.clone()].iter().any(|&mark| mark != 0)) {
                    let is_counted = slots[range.clone()].iter().min().is_some_and(|&least| marks.get(least) != 0);
                    visit(&polygons.corners[range.clone()], &marked[range], is_counted);
                }
            });
        }
    }
}

/// Adds each polygon's term once to each of its corners.
#[inline(never)]
fn add<Q: Quantity>(quantity: Q, polygons: Polygons<'_>, slots: &[u32], run: &Range<u32>, sums: &mut [Q::Sum]) {
    #[inline(always)]
    fn add_one<S: Simd, Q: Quantity>(
        simd: S,
        quantity: Q,
        corners: &[u32],
        slots: &[u32],
        [first, len]: [u32; 2],
        sums: &mut [Q::Sum],
    ) {
        let &[_, _, .., mut previous] = corners else { return };
        let term = quantity.polygon_term(simd, corners);
        for (&vertex, slot) in corners.iter().zip(&slots[..corners.len()]) {
            // Some files write a triangle as a quad with one corner repeated.
            if std::mem::replace(&mut previous, vertex) != vertex {
                let sum = &mut sums[slot.wrapping_sub(first).min(len) as usize];
                *sum = Q::add(*sum, term);
            }
        }
    }
    let run = [run.start, run.end - run.start];
    with_simd!(simd => {
        // Copies stay in registers, and what a closure borrows does not.
        let (quantity, run, sums) = (quantity, run, &mut *sums);
        for range in polygons.ranges() {
            // With their length known, the loops over the commonest polygons are unrolled.
            match (&polygons.corners[range.clone()], &slots[range]) {
                (corners @ [_, _, _, _], slots) => add_one(simd, quantity, corners, slots, run, sums),
                (corners @ [_, _, _], slots) => add_one(simd, quantity, corners, slots, run, sums),
                (corners, slots) => add_one(simd, quantity, corners, slots, run, sums),
            }
        }
    });
}
