//! Finds the corners of a block that are at some vertices.

use std::ops::Range;

use fearless_simd::{mask16x16, prelude::*, u32x8};

use super::lanes::{ones, with_simd};
use crate::{
    recycle::{Recycled, recycled},
    topology::schedule::Span,
};

/// Slots are tested this many at a time, which gives a bit for each.
const STRETCH: usize = 48;

/// Up to this many places, comparing every slot with each is quicker than the filter.
const MOST_COMPARED: usize = 24;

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
        !self.within(span.start..span.end).is_empty()
    }

    fn within(&self, slots: Range<u32>) -> &[u32] {
        let rest = &self.places[self.places.partition_point(|&place| self.first + place < slots.start)..];
        &rest[..rest.partition_point(|&place| self.first + place < slots.end)]
    }

    /// Lists, in order, the items with a marked slot, and a few others. All their slots are in `range`.
    #[inline(never)]
    pub fn find<const N: usize>(&self, items: &[[u32; N]], range: Range<u32>, found: &mut Vec<usize>) {
        let places = self.within(range);
        if places.len() <= MOST_COMPARED {
            with_simd!(simd => list(items, found, #[inline(always)] |stretch| self.compared(simd, stretch, places)));
        } else {
            list(items, found, |stretch| self.filtered(stretch));
        }
    }

    /// Only the low halves are compared, which is twice as quick.
    #[inline(always)]
    fn compared<S: Simd>(&self, simd: S, stretch: &[u32; STRETCH], places: &[u32]) -> u64 {
        let eight = |eight: usize| u32x8::load_array_ref(simd, &stretch.as_chunks().0[eight]);
        let halves = [eight(0).narrow(eight(1)), eight(2).narrow(eight(3)), eight(4).narrow(eight(5))];
        let [mut a, mut b, mut c] = [mask16x16::splat(simd, false); 3];
        for half in places.iter().map(|place| (self.first + place) as u16) {
            (a, b, c) = (a | halves[0].simd_eq(half), b | halves[1].simd_eq(half), c | halves[2].simd_eq(half));
        }
        if (a | b | c).any_true() { a.to_bitmask() | b.to_bitmask() << 16 | c.to_bitmask() << 32 } else { 0 }
    }

    #[inline(always)]
    fn filtered(&self, stretch: &[u32; STRETCH]) -> u64 {
        // Once it knows that, the compiler leaves out the bounds checks.
        let Some(low_bits) = self.filter.len().checked_sub(1) else { unreachable!("a power of two is not zero") };
        let (passes, mut bits) = (|slot: u32| self.filter[slot as usize & low_bits], 0);
        for (part, slots) in stretch.as_chunks::<16>().0.iter().enumerate() {
            if slots.iter().fold(false, |any, &slot| any | passes(slot)) {
                // Read again, so that the usual case need not keep sixteen results.
                let slots = std::hint::black_box(slots);
                bits |= slots.iter().rfold(0, |bits, &slot| 2 * bits + u64::from(passes(slot))) << (16 * part);
            }
        }
        bits
    }
}

/// Lists the items of which `test` finds a slot.
#[inline(always)]
fn list<const N: usize>(items: &[[u32; N]], found: &mut Vec<usize>, test: impl Fn(&[u32; STRETCH]) -> u64) {
    let (stretches, rest) = items.as_flattened().as_chunks();
    let last = (!rest.is_empty()).then(|| std::array::from_fn(|slot| *rest.get(slot).unwrap_or(&u32::MAX)));
    found.clear();
    for (number, stretch) in stretches.iter().chain(&last).enumerate() {
        let bits = test(stretch);
        // One bit for each item, that of its first slot.
        let bits = (0..N).fold(0, |any, slot| any | bits >> slot) & (((1 << STRETCH) - 1) / ((1 << N) - 1));
        for slot in ones(bits) {
            found.push(number * (STRETCH / N) + slot / N);
        }
    }
    found.truncate(found.partition_point(|&item| item < items.len()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_triangle_at_a_place_is_found_and_few_others() {
        let (mut random, run, mut found) = (fastrand::Rng::with_seed(1), 70_000..270_000, Vec::new());
        for (count, len) in [1, MOST_COMPARED, MOST_COMPARED + 1, 500]
            .into_iter()
            .flat_map(|count| [1, 16, 37, 256].map(|len| (count, len)))
        {
            let mut places = random.choose_multiple(0..run.len() as u32, count);
            places.sort_unstable();
            let marks = Marks::new(&run, &places);
            let mut slot = |_| {
                if random.u8(..10) == 0 { run.start + places[random.usize(..count)] } else { random.u32(..300_000) }
            };
            let triangles: Vec<[u32; 3]> = (0..len).map(|_| std::array::from_fn(&mut slot)).collect();
            marks.find(&triangles, 0..300_000, &mut found);
            let is_at_a_place = |&triangle: &usize| {
                triangles[triangle].iter().any(|slot| places.contains(&slot.wrapping_sub(run.start)))
            };
            let expected: Vec<_> = (0..len).filter(is_at_a_place).collect();
            assert!(found.len() <= expected.len() + 8);
            assert_eq!(found.iter().copied().filter(is_at_a_place).collect::<Vec<_>>(), expected);
        }
    }
}
