//! Finds the corners of a block that are at some vertices.

use std::ops::Range;

use crate::{
    recycle::{Recycled, recycled},
    topology::schedule::Span,
};

/// Slots are tested this many at a time.
const STRETCH: usize = 12;

/// The filter stops all but one in this many unmarked slots.
const FILTERED: usize = 256;

/// Some places in a run, in increasing order, and the way back from a slot to them.
pub struct Marks<'a> {
    first: u32,
    places: &'a [u32],
    /// One for each place of the run.
    marks: Recycled<u32>,
    /// Whether any marked slot has these low bits. Unlike `marks`, it stays in a near cache.
    filter: Recycled<bool>,
}

impl<'a> Marks<'a> {
    #[inline]
    pub fn new(run: &Range<u32>, places: &'a [u32]) -> Self {
        let mut new = Self { first: run.start, places, marks: recycled!(u32), filter: recycled!(bool) };
        let filter_len = run.len().min(places.len().saturating_mul(FILTERED)).next_power_of_two();
        new.filter.resize(filter_len, false);
        new.marks.resize(run.len(), 0);
        for (mark, &place) in (1..).zip(places) {
            (new.marks[place as usize], new.filter[(run.start + place) as usize & (filter_len - 1)]) = (mark, true);
        }
        new
    }

    /// A slot's position among the places, from one, or else zero.
    #[inline(always)]
    pub fn get(&self, slot: u32) -> u32 {
        self.marks.get(slot.wrapping_sub(self.first) as usize).copied().unwrap_or(0)
    }

    pub fn are_in(&self, span: &Span) -> bool {
        let next = self.places.partition_point(|&place| self.first + place < span.start);
        self.places.get(next).is_some_and(|&place| self.first + place < span.end)
    }

    /// Lists, in order, the positions of the marked ones among `slots`.
    #[inline(never)]
    pub fn find(&self, slots: &[u32], found: &mut Vec<usize>) {
        // Once it knows that, the compiler leaves out the bounds checks.
        let Some(low_bits) = self.filter.len().checked_sub(1) else { unreachable!("a power of two is not zero") };
        let filter = &self.filter[..];
        let passes = |slot: u32| filter[slot as usize & low_bits];
        let is_marked = |&corner: &usize| passes(slots[corner]) && self.get(slots[corner]) != 0;
        let (stretches, rest) = slots.as_chunks::<STRETCH>();
        found.clear();
        for (number, stretch) in stretches.iter().enumerate() {
            if stretch.iter().fold(false, |any, &slot| any | passes(slot)) {
                found.extend((number * STRETCH..(number + 1) * STRETCH).filter(is_marked));
            }
        }
        found.extend((slots.len() - rest.len()..slots.len()).filter(is_marked));
    }
}
