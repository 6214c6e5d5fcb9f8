//! Finds the faces of a block that touch some vertices.

use std::ops::Range;

use fearless_simd::{mask32x8, prelude::*, u32x8};

use super::lanes::{Eight, LANES, with_simd};
use crate::{
    geometry::Block,
    recycle::{Recycled, recycled},
    topology::schedule::Span,
};

/// Some places in a run, in increasing order, and the way back from a slot to them.
pub struct Marks<'a> {
    first: u32,
    places: &'a [u32],
    /// One for each place of the run. The last stands for all other runs.
    marks: Recycled<u32>,
}

impl<'a> Marks<'a> {
    pub fn new(run: &Range<u32>, places: &'a [u32]) -> Self {
        let mut marks = recycled!(u32);
        marks.resize(run.len() + 1, 0);
        (1..).zip(places).for_each(|(mark, &place)| marks[place as usize] = mark);
        Self { first: run.start, places, marks }
    }

    /// A slot's position among the places, from one, or else zero.
    #[inline(always)]
    pub fn get(&self, slot: u32) -> u32 {
        self.marks[(slot.wrapping_sub(self.first) as usize).min(self.marks.len() - 1)]
    }

    pub fn places_in(&self, span: &Span) -> &'a [u32] {
        let rest = &self.places[self.places.partition_point(|&place| self.first + place < span.start)..];
        &rest[..rest.partition_point(|&place| self.first + place < span.end)]
    }
}

/// A bit for each eight triangles of a block, which is clear if they have none of the `places`.
#[inline(never)]
pub fn eights_that_may_hold(slots: &[[u32; 3]], first: u32, places: &[u32]) -> u32 {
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
pub fn keep_touching(run: &Range<u32>, [triangles, slots]: [&[[u32; 3]]; 2], [kept, places]: [&mut Block; 2]) -> usize {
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
