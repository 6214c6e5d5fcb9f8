//! Adds the terms of triangles into the sums of one run of vertices.

use std::ops::Range;

use fearless_simd::{mask32x8, prelude::*, u32x8};

use super::{
    hubs::Hubs,
    lanes::{Eight, LANES, each_lane, padded, with_simd},
    quantity::{Quantity, Reducer},
};
use crate::{
    Faces, Geometry,
    geometry::{Block, empty_block},
    recycle::recycled,
    topology::schedule::{Run, Span},
};

/// Terms are found this many at a time, and then added. Apart, each loop keeps the processor busier.
const BATCH_TERMS: usize = 96;

pub struct Scatter<'a> {
    faces: Faces<'a>,
    /// The same faces, with the weld group of each vertex if there are any. The run is of these.
    slots: Faces<'a>,
    run: Run<'a>,
    /// A chunk treats all its blocks alike, so that its border gets the bits that its neighbour's does.
    is_chunk: bool,
}

impl<'a> Scatter<'a> {
    #[inline]
    pub fn new(geometry: &Geometry<'a>, run: Run<'a>) -> Self {
        let is_chunk = geometry.written < geometry.positions.len();
        Self { faces: geometry.faces, slots: geometry.slots().0, run, is_chunk }
    }

    /// Calls `visit` with the span, the triangles and their slots for each block that `is_wanted`.
    #[inline(always)]
    fn for_each_block(
        &self,
        is_wanted: impl Fn(&Span) -> bool,
        mut visit: impl FnMut(&Span, &[[u32; 3]], &[[u32; 3]]),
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
    fn vertices(&self) -> Range<u32> {
        self.run.vertices.clone()
    }

    fn reduce<Q: Quantity>(&self, quantity: Q, sums: &mut [Q::Sum]) {
        let (run, mut room) = (&self.run.vertices, None);
        self.for_each_block(
            |_| true,
            |span, triangles, slots| {
                let hubs = (span.has_hubs && !self.is_chunk).then(|| Hubs::of(slots));
                if hubs.is_none() && self.run.contains(span) {
                    return add(quantity, triangles, slots, run.start, sums);
                }
                let [kept, places] = room.get_or_insert_with(|| [empty_block(); 2]);
                if let Some(hubs) = hubs {
                    add(quantity, triangles, hubs.divert(run, slots, places), 0, sums);
                    hubs.collect::<Q>(run, sums);
                } else {
                    let count = keep_touching(run, [triangles, slots], [kept, places]);
                    add(quantity, &kept[..count], &places[..count], 0, sums);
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
        let places_in = |span: &Span| {
            let rest = &places[places.partition_point(|&place| first + place < span.start)..];
            &rest[..rest.partition_point(|&place| first + place < span.end)]
        };
        self.for_each_block(
            |span| !places_in(span).is_empty(),
            |span, triangles, slots| {
                let mut eights = eights_that_may_hold(slots, first, places_in(span));
                while eights != 0 {
                    let start = LANES * eights.trailing_zeros() as usize;
                    eights &= eights - 1;
                    for (triangle, slots @ &[a, b, c]) in triangles[start..].iter().zip(&slots[start..]).take(LANES) {
                        if mark(a) | mark(b) | mark(c) != 0 {
                            let is_counted = mark(a.min(b).min(c)) != 0;
                            visit(triangle, slots.map(|slot| (mark(slot) as usize).checked_sub(1)), is_counted);
                        }
                    }
                }
            },
        );
    }
}

/// A bit for each eight triangles of a block, which is clear if they have none of the `places`.
#[inline(never)]
fn eights_that_may_hold(slots: &[[u32; 3]], first: u32, places: &[u32]) -> u32 {
    /// Searching for more than these is slower than looking at every corner.
    const MOST_SOUGHT: usize = 24;
    let mut bits = u32::MAX >> (32 - slots.len().div_ceil(LANES));
    if places.len() <= MOST_SOUGHT {
        with_simd!(simd => for (number, eight) in slots.as_chunks::<LANES>().0.iter().enumerate() {
            let [a, b, c] = places_of(simd, eight, first);
            let mut found = mask32x8::splat(simd, false);
            for &place in places {
                found |= a.simd_eq(place) | b.simd_eq(place) | c.simd_eq(place);
            }
            bits ^= u32::from(found.all_false()) << number;
        });
    }
    bits
}

/// Copies the triangles with a slot in `run`, and their corners' places, and counts them. A corner
/// outside the run gets a spare sum, so nothing later branches on it.
#[inline(never)]
fn keep_touching(run: &Range<u32>, [triangles, slots]: [&[[u32; 3]]; 2], [kept, places]: [&mut Block; 2]) -> usize {
    let (first, len, mut count) = (run.start, run.end - run.start, 0);
    with_simd!(simd => for (triangles, slots) in triangles.chunks(LANES).zip(slots.chunks(LANES)) {
        if let (Some(triangles), Some(slots)) = (triangles.first_chunk::<LANES>(), slots.first_chunk()) {
            let [a, b, c] = places_of(simd, slots, first);
            if a.min(b).min(c).simd_ge(len).all_true() {
                continue;
            }
            if a.max(b).max(c).simd_lt(len).all_true() {
                kept[count..count + LANES].copy_from_slice(triangles);
                places[count..count + LANES].copy_from_slice(bytemuck::cast_slice([*a, *b, *c].as_flattened()));
                count += LANES;
                continue;
            }
        }
        for (triangle, slots) in triangles.iter().zip(slots) {
            let [a, b, c] = [slots[0].wrapping_sub(first), slots[1].wrapping_sub(first), slots[2].wrapping_sub(first)];
            (kept[count], places[count]) = (*triangle, [a.min(len), b.min(len + 1), c.min(len + 2)]);
            count += usize::from(a.min(b).min(c) < len);
        }
    });
    count
}

/// The 24 corners of eight triangles, counted from `first`.
#[inline(always)]
fn places_of<S: Simd>(simd: S, slots: &Eight<[u32; 3]>, first: u32) -> [u32x8<S>; 3] {
    let [a, b, c]: [Eight<u32>; 3] = bytemuck::cast(*slots);
    [u32x8::load_array(simd, a) - first, u32x8::load_array(simd, b) - first, u32x8::load_array(simd, c) - first]
}

/// Adds the triangles into sums that start at the slot `first`.
#[inline(never)]
fn add<Q: Quantity>(quantity: Q, triangles: &[[u32; 3]], slots: &[[u32; 3]], first: u32, sums: &mut [Q::Sum]) {
    with_simd!(simd => {
        let mut terms = [[Q::Sum::default(); LANES]; BATCH_TERMS / LANES];
        let batch = BATCH_TERMS / Q::TERMS;
        for (triangles, slots) in triangles.chunks(batch).zip(slots.chunks(batch)) {
            find_terms(simd, quantity, triangles, &mut terms);
            add_terms::<Q>(&terms, slots, first, sums);
        }
    });
}

#[inline(always)]
fn find_terms<S: Simd, Q: Quantity>(simd: S, quantity: Q, triangles: &[[u32; 3]], terms: &mut [Eight<Q::Sum>]) {
    let (eights, rest) = triangles.as_chunks();
    let last = (!rest.is_empty()).then(|| padded(rest));
    for (number, terms) in terms.chunks_exact_mut(Q::TERMS).take(triangles.len().div_ceil(LANES)).enumerate() {
        let Some(eight) = eights.get(number).or(last.as_ref()) else { break };
        terms.copy_from_slice(&quantity.terms(simd, eight)[..Q::TERMS]);
    }
}

#[inline(always)]
fn add_terms<Q: Quantity>(terms: &[Eight<Q::Sum>], slots: &[[u32; 3]], first: u32, sums: &mut [Q::Sum]) {
    let mut add = |terms: &[Eight<Q::Sum>], lane: usize, slots: [u32; 3]| {
        for (corner, slot) in slots.into_iter().enumerate() {
            let sum = &mut sums[slot.wrapping_sub(first) as usize];
            *sum = Q::add(*sum, terms[corner % Q::TERMS][lane]);
        }
    };
    for (slots, terms) in slots.chunks(LANES).zip(terms.chunks_exact(Q::TERMS)) {
        match slots.first_chunk::<LANES>() {
            Some(slots) => _ = each_lane!(lane => add(terms, lane, slots[lane])),
            None => slots.iter().enumerate().for_each(|(lane, &slots)| add(terms, lane, slots)),
        }
    }
}
