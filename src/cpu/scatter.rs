//! Adds the terms of triangles into the sums of one run of vertices.

use std::ops::Range;

use super::{
    access::padded,
    lanes::with_best_instructions,
    quantity::{Quantity, Reducer, STRETCH},
};
use crate::{Faces, Geometry, geometry::BLOCK, recycle::recycled, topology::schedule::Run};

/// A bit for each corner of four triangles.
const ALL_CORNERS: u32 = (1 << 12) - 1;

pub struct Scatter<'a> {
    faces: Faces<'a>,
    /// The same faces, with the weld group of each vertex if there are any. The run is of these.
    slots: Faces<'a>,
    run: Run<'a>,
    /// A chunk treats all its blocks alike, so that its border gets the bits that its neighbour's does.
    is_chunk: bool,
    /// Vertices with one or two faces are left in doubt by any needle among them.
    is_soup: bool,
}

impl<'a> Scatter<'a> {
    #[inline]
    pub fn new(geometry: &Geometry<'a>, run: Run<'a>) -> Self {
        let is_chunk = geometry.written < geometry.positions.len();
        let (slots, slot_count) = geometry.slots();
        Self { faces: geometry.faces, slots, run, is_chunk, is_soup: slot_count > geometry.faces.len() }
    }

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
        self.for_each_block(
            |_| true,
            |span, triangles, slots| {
                // The first four are the sample, since looking further ahead would wait for memory.
                let is_careful = !self.is_chunk && (self.is_soup || quantity.has_needles(&padded(triangles)));
                let is_inside = self.run.contains(span);
                let adder = Adder { quantity, first: self.first(), is_inside, is_careful };
                if is_careful && has_hubs(slots) {
                    adder.add_round_hubs(triangles, slots, sums)
                } else {
                    adder.add(triangles, slots, sums)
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

/// Whether a sample of a block shows a vertex with many faces in a row, as in a fan.
fn has_hubs(slots: &[[u32; 3]]) -> bool {
    let has = |[a, b, c]: [u32; 3], slot| (a == slot) | (b == slot) | (c == slot);
    let stretches = slots.as_chunks::<{ 3 * STRETCH }>().0;
    stretches
        .iter()
        .any(|faces| faces[0].iter().any(|&slot| has(faces[STRETCH], slot) && has(faces[STRETCH / 2], slot)))
}

/// Adds the triangles of one block into sums that start at the slot `first`.
#[derive(Clone, Copy)]
struct Adder<Q> {
    quantity: Q,
    first: u32,
    /// Whether every corner has a sum.
    is_inside: bool,
    is_careful: bool,
}

impl<Q: Quantity> Adder<Q> {
    /// Sums in short stretches, so that rounding does not grow with the valence.
    #[inline(never)]
    fn add_round_hubs(self, triangles: &[[u32; 3]], slots: &[[u32; 3]], sums: &mut [Q::Sum]) {
        let place = |slot: u32| slot.wrapping_sub(self.first) as usize;
        let mut set_aside = [[Q::Sum::default(); 3]; BLOCK / STRETCH];
        for ((triangles, slots), aside) in triangles.chunks(STRETCH).zip(slots.chunks(STRETCH)).zip(&mut set_aside) {
            for (&slot, aside) in slots[0].iter().zip(aside) {
                sums.get_mut(place(slot)).into_iter().for_each(|sum| std::mem::swap(sum, aside));
            }
            self.add(triangles, slots, sums);
        }
        // The first may hold the sums of earlier blocks, so it goes through the fewest additions.
        for (slots, aside) in slots.chunks(STRETCH).zip(&set_aside).rev() {
            for (&slot, &aside) in slots[0].iter().zip(aside) {
                sums.get_mut(place(slot)).into_iter().for_each(|sum| *sum = Q::merge(*sum, aside));
            }
        }
    }

    #[inline(always)]
    fn add(self, triangles: &[[u32; 3]], slots: &[[u32; 3]], sums: &mut [Q::Sum]) {
        let ((fours, rest), (slots, rest_slots)) = (triangles.as_chunks(), slots.as_chunks());
        let add_some = if self.is_careful { Self::add_fours::<false, true> } else { Self::add_fours::<false, false> };
        let add_all = if self.is_careful { Self::add_fours::<true, true> } else { Self::add_fours::<true, false> };
        (if self.is_inside { add_all } else { add_some })(self, [fours, slots], ALL_CORNERS, sums);
        if !rest.is_empty() {
            add_some(self, [&[padded(rest)], &[padded(rest_slots)]], (1 << (3 * rest.len())) - 1, sums);
        }
    }

    /// Adds those of the `wanted` corners whose vertex has a sum. With `INSIDE`, they all have.
    #[inline(never)]
    fn add_fours<const INSIDE: bool, const CAREFUL: bool>(
        self,
        [fours, slots]: [&[[[u32; 3]; 4]]; 2],
        wanted: u32,
        sums: &mut [Q::Sum],
    ) {
        let Self { quantity, first, .. } = self;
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
                    let terms = quantity.terms::<CAREFUL>(four);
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
}

#[inline(always)]
fn corners_within(vertices: &[u32], first: u32, len: u32) -> u32 {
    (0..).zip(vertices).fold(0, |bits, (corner, vertex)| bits | u32::from(vertex.wrapping_sub(first) < len) << corner)
}
