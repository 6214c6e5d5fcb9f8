//! Adds the terms of triangles into the sums of one run of vertices.

use std::ops::Range;

use super::{
    lanes::with_best_instructions,
    quantity::{Quantity, Reducer},
};
use crate::{Faces, recycle::recycled, topology::schedule::Run};

/// A bit for each corner of four triangles.
const ALL_CORNERS: u32 = (1 << 12) - 1;

pub struct Scatter<'a> {
    pub faces: &'a Faces<'a>,
    /// The same faces, with the weld group of each vertex if there are any. The run is of these.
    pub slots: &'a Faces<'a>,
    pub run: Run<'a>,
}

impl Scatter<'_> {
    /// Calls `visit` with the span, the triangles and their slots for each block that `is_wanted`.
    #[inline(always)]
    fn for_each_block(
        &self,
        is_wanted: impl Fn(&Range<u32>) -> bool,
        mut visit: impl FnMut(&Range<u32>, &[[u32; 3]], &[[u32; 3]]),
    ) {
        let (mut decoded, mut welded) = (None, None);
        for (block, span) in self.run.blocks().filter(|(_, span)| is_wanted(span)) {
            let triangles = self.faces.triangles_in(block, &mut decoded);
            let slots = if self.slots.are_welded() { self.slots.triangles_in(block, &mut welded) } else { triangles };
            visit(span, triangles, slots);
        }
    }
}

impl Reducer for Scatter<'_> {
    fn first(&self) -> u32 {
        self.run.vertices.start
    }

    fn reduce<Q: Quantity>(&self, quantity: Q, sums: &mut [Q::Sum]) {
        let first = self.first();
        self.for_each_block(
            |_| true,
            |span, triangles, slots| {
                let both = [triangles, slots].map(<[_]>::as_chunks::<4>);
                let (fours, rests) = (both.map(|(fours, _)| fours), both.map(|(_, rest)| rest));
                if self.run.contains(span) {
                    add_fours::<Q, true>(quantity, fours, ALL_CORNERS, first, sums);
                } else {
                    add_fours::<Q, false>(quantity, fours, ALL_CORNERS, first, sums);
                }
                if let left @ 1.. = rests[0].len() {
                    let [four, slots] = rests.map(|rest| [std::array::from_fn(|lane| rest[lane.min(left - 1)])]);
                    add_fours::<Q, false>(quantity, [&four, &slots], (1 << (3 * left)) - 1, first, sums);
                }
            },
        );
    }

    fn for_each_face_at(&self, places: &[u32], mut visit: impl FnMut(&[u32; 3], [Option<usize>; 3], bool)) {
        let (first, len) = (self.run.vertices.start, self.run.vertices.len());
        // A vertex's position in `places`, from one. The last mark stands for all other runs.
        let mut marks = recycled!(u32);
        marks.resize(len + 1, 0);
        (1..).zip(places).for_each(|(mark, &place)| marks[place as usize] = mark);
        let marks = &marks[..=len];
        let mark = |vertex: u32| marks[(vertex.wrapping_sub(first) as usize).min(len)];
        let holds_a_place = |span: &Range<u32>| {
            let next_place = places.get(places.partition_point(|&place| first + place < span.start));
            next_place.is_some_and(|&place| first + place < span.end)
        };
        self.for_each_block(holds_a_place, |_, triangles, slots| {
            for (triangle, slots @ &[a, b, c]) in triangles.iter().zip(slots) {
                if mark(a) | mark(b) | mark(c) != 0 {
                    visit(triangle, slots.map(|slot| (mark(slot) as usize).checked_sub(1)), mark(a.min(b).min(c)) != 0);
                }
            }
        });
    }
}

/// Adds those of the `wanted` corners whose vertex has a sum. With `INSIDE`, they all have.
#[inline(never)]
fn add_fours<Q: Quantity, const INSIDE: bool>(
    quantity: Q,
    [fours, slots]: [&[[[u32; 3]; 4]]; 2],
    wanted: u32,
    first: u32,
    sums: &mut [Q::Sum],
) {
    with_best_instructions(
        #[inline(always)]
        move || {
            for (four, slots) in fours.iter().zip(slots) {
                let vertices = slots.as_flattened();
                let mut ours =
                    if INSIDE { ALL_CORNERS } else { wanted & corners_within(vertices, first, sums.len() as u32) };
                if ours == 0 {
                    continue;
                }
                let terms = quantity.terms(four);
                let mut add = |vertex: u32, term| {
                    let sum = &mut sums[(vertex - first) as usize];
                    *sum = Q::add(*sum, term);
                };
                if ours == ALL_CORNERS {
                    for (lane, &[a, b, c]) in slots.iter().enumerate() {
                        add(a, terms[0][lane]);
                        add(b, terms[1][lane]);
                        add(c, terms[2][lane]);
                    }
                    continue;
                }
                let terms: [_; 12] = std::array::from_fn(|corner| terms[corner % 3][corner / 3]);
                while ours != 0 {
                    let corner = ours.trailing_zeros() as usize;
                    add(vertices[corner], terms[corner]);
                    ours &= ours - 1;
                }
            }
        },
    );
}

#[inline(always)]
fn corners_within(vertices: &[u32], first: u32, len: u32) -> u32 {
    (0..).zip(vertices).fold(0, |bits, (corner, vertex)| bits | u32::from(vertex.wrapping_sub(first) < len) << corner)
}
