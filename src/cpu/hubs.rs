//! Vertices with many faces in a row, as at the centre of a fan.
//!
//! Adding those one after another would be slow, since each waits for the last, and would grow the
//! sum's bound until it was in doubt. So each stretch of faces adds into two spare sums instead.

use std::ops::Range;

use fearless_simd::{prelude::*, u32x8};

use super::{
    lanes::{LANES, with_simd},
    quantity::{Quantity, SPARE_SUMS},
};
use crate::geometry::{BLOCK, Block};

const STRETCH: usize = 16;
const STRETCHES: usize = BLOCK / STRETCH;

/// The spare sums before these take the corners outside the run.
const FIRST_SPARE: usize = SPARE_SUMS - 2 * STRETCHES;

/// No slot has this number.
const NONE: u32 = u32::MAX;

/// The hub of each stretch of a block.
pub struct Hubs([u32; STRETCHES]);

impl Hubs {
    pub fn are_in(slots: &[[u32; 3]]) -> bool {
        slots.as_chunks().0.iter().any(|faces| hub(faces).is_some())
    }

    pub fn of(slots: &[[u32; 3]]) -> Self {
        Self(std::array::from_fn(|stretch| slots.as_chunks().0.get(stretch).and_then(hub).unwrap_or(NONE)))
    }

    /// The place of each corner's sum, which is a spare one at a hub or outside the `run`.
    pub fn divert<'a>(&self, run: &Range<u32>, slots: &[[u32; 3]], room: &'a mut Block) -> &'a [[u32; 3]] {
        let len = run.end - run.start;
        room[..slots.len()].copy_from_slice(slots);
        let stretches = room.as_flattened_mut().as_chunks_mut::<{ 3 * STRETCH }>().0;
        with_simd!(simd => {
            let turns = u32x8::from_fn(simd, |lane| lane as u32);
            let (outside, mut spare) = (len + (turns & 3), len + FIRST_SPARE as u32 + (turns & 1));
            for (places, hub) in stretches.iter_mut().zip(self.0) {
                for places in places.as_chunks_mut::<LANES>().0 {
                    let slots = u32x8::load_array_ref(simd, places);
                    slots.simd_eq(hub).select(spare, (slots - run.start).min(outside)).store_array(places);
                }
                spare += 2;
            }
        });
        &room[..slots.len()]
    }

    /// Moves what was diverted into the hubs' own sums, with one addition for each fan.
    pub fn collect<Q: Quantity>(&self, run: &Range<u32>, sums: &mut [Q::Sum]) {
        let (sums, spares) = sums.split_at_mut(run.len());
        let mut pairs = spares[FIRST_SPARE..].as_chunks_mut::<2>().0.iter_mut().map(std::mem::take);
        for fan in self.0.chunk_by(u32::eq) {
            let total = pairs.by_ref().take(fan.len()).map(|[even, odd]| Q::merge(even, odd)).reduce(Q::merge);
            if let (Some(sum), Some(total)) = (sums.get_mut(fan[0].wrapping_sub(run.start) as usize), total) {
                *sum = Q::merge(*sum, total);
            }
        }
    }
}

/// A slot that a stretch's first, middle and last faces share.
#[inline(always)]
fn hub(faces: &[[u32; 3]; STRETCH]) -> Option<u32> {
    let has = |[a, b, c]: [u32; 3], slot| (a == slot) | (b == slot) | (c == slot);
    faces[0].into_iter().find(|&slot| has(faces[STRETCH - 1], slot) && has(faces[STRETCH / 2], slot))
}
