//! Adds the terms of polygons into the sums of one run of vertices.

use std::ops::Range;

use fearless_simd::Simd;

use super::{
    add::{Adder, Order},
    kinds::Kinds,
    lanes::{Eight, LANES, with_simd},
    marks::Marks,
    quantity::{Quantity, Reducer},
    scatter::Scatter,
};
use crate::{geometry::Polygons, recycle::recycled, topology::schedule::Span};

pub struct PolygonScatter<'a>(pub Scatter<'a>);

impl PolygonScatter<'_> {
    /// Calls `visit` with the span, the polygons and their corners' slots for each block that `is_wanted`.
    #[inline(always)]
    fn for_each_block(&self, is_wanted: impl Fn(&Span) -> bool, mut visit: impl FnMut(&Span, Polygons<'_>, &[u32])) {
        let (Scatter { faces, groups, run, .. }, mut decoded, mut welded) = (&self.0, recycled!(u32), recycled!(u32));
        for (block, span) in run.blocks().filter(|(_, span)| is_wanted(span)) {
            let polygons = faces.polygons_in(block, &mut decoded);
            visit(span, polygons, groups.map_or(polygons, |groups| groups.polygons_in(block, &mut welded)).corners);
        }
    }
}

impl Reducer for PolygonScatter<'_> {
    fn vertices(&self) -> Range<u32> {
        self.0.vertices()
    }

    /// Triangles and quads go eight at a time, each kind by itself.
    fn reduce<Q: Quantity>(&self, quantity: Q, sums: &mut [Q::Sum]) {
        let Scatter { run, groups, order, .. } = &self.0;
        let (mut triangles, mut quads) = (Adder::new(run, *order), Adder::new(run, *order));
        let (mut room, mut slot_room) = (None, None);
        self.for_each_block(
            |_| true,
            |span, polygons, slots| {
                // Sorting by kind would change the order.
                if *order == Order::Given {
                    return add_each(quantity, polygons.ranges(), polygons.corners, slots, &run.vertices, sums);
                }
                let faces = Kinds::of(polygons, polygons.corners, &mut room);
                let sorted = groups.map_or(faces, |_| Kinds::of(polygons, slots, &mut slot_room));
                triangles.add(quantity, faces.triangles, sorted.triangles, span, sums);
                if faces.has_false_quads() {
                    let (corners, slots) = (faces.quads.as_flattened(), sorted.quads.as_flattened());
                    let ranges = (0..faces.quads.len()).map(|quad| 4 * quad..4 * quad + 4);
                    add_each(quantity, ranges, corners, slots, &run.vertices, sums);
                } else {
                    quads.add(quantity, faces.quads, sorted.quads, span, sums);
                }
                add_each(quantity, faces.others.iter().cloned(), polygons.corners, slots, &run.vertices, sums);
            },
        );
    }

    fn for_each_face_at(&self, places: &[u32], mut visit: impl FnMut(&[u32], &[u32], bool)) {
        let (marks, mut found, mut marked) =
            (Marks::new(&self.0.run.vertices, places), recycled!(usize), recycled!(u32));
        self.for_each_block(
            |span| marks.are_in(span),
            |span, polygons, slots| {
                marks.find::<1>(slots.as_chunks().0, span.start..span.end, &mut found);
                let (mut ranges, mut end) = (polygons.ranges(), 0);
                for &corner in found.iter() {
                    if corner < end || marks.get(slots[corner]) == 0 {
                        continue;
                    }
                    let range = ranges.find(|range| corner < range.end).expect("each corner is in a polygon");
                    let slots = &slots[range.clone()];
                    marked.clear();
                    marked.extend(slots.iter().map(|&slot| marks.get(slot)));
                    let is_counted = slots.iter().min().is_some_and(|&least| marks.get(least) != 0);
                    end = range.end;
                    visit(&polygons.corners[range], &marked, is_counted);
                }
            },
        );
    }
}

/// Adds the terms of the polygon in each range of `corners`.
#[inline(never)]
fn add_each<Q: Quantity>(
    quantity: Q,
    ranges: impl Iterator<Item = Range<usize>>,
    corners: &[u32],
    slots: &[u32],
    run: &Range<u32>,
    sums: &mut [Q::Sum],
) {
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
        let (polygon, mut terms) = (quantity.polygon_term(simd, corners), [Q::Sum::default(); LANES]);
        for (corner, (&vertex, slot)) in corners.iter().zip(&slots[..corners.len()]).enumerate() {
            if Q::VARIES_BY_CORNER && corner % LANES == 0 {
                terms = quantity.corner_terms(simd, polygon, &with_neighbours(corners, corner));
            }
            // Some files write a triangle as a quad with one corner repeated.
            if std::mem::replace(&mut previous, vertex) != vertex {
                let sum = &mut sums[slot.wrapping_sub(first).min(len) as usize];
                *sum = Q::add(*sum, if Q::VARIES_BY_CORNER { terms[corner % LANES] } else { polygon });
            }
        }
    }
    let run = [run.start, run.end - run.start];
    with_simd!(simd => {
        // Copies stay in registers, and what a closure borrows does not.
        let (quantity, run, sums) = (quantity, run, &mut *sums);
        for range in ranges {
            // With their length known, the loops over the commonest polygons are unrolled.
            match (&corners[range.clone()], &slots[range]) {
                (corners @ [_, _, _, _], slots) => add_one(simd, quantity, corners, slots, run, sums),
                (corners @ [_, _, _], slots) => add_one(simd, quantity, corners, slots, run, sums),
                (corners, slots) => add_one(simd, quantity, corners, slots, run, sums),
            }
        }
    });
}

/// Up to eight corners from the `first`, each with the next vertex and the one before. The next skips one repeat.
#[inline(always)]
fn with_neighbours(corners: &[u32], first: usize) -> Eight<[u32; 3]> {
    let at = |corner: usize| corners[if corner < corners.len() { corner } else { corner - corners.len() }];
    let mut eight = [[corners[0]; 3]; LANES];
    for (corner, three) in (first..corners.len()).zip(&mut eight) {
        let next = if at(corner + 1) == at(corner) { at(corner + 2) } else { at(corner + 1) };
        *three = [at(corner), next, at(corner + corners.len() - 1)];
    }
    eight
}
