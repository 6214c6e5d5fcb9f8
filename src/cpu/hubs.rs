//! Vertices with many faces in a row, as at the centre of a fan.
//!
//! Adding those one after another would be slow, since each waits for the last, and would grow the
//! sum's bound until it was in doubt. So each stretch of faces adds into two spare sums instead.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::{prelude::*, u32x8};

use super::{
    add::Face,
    lanes::with_simd,
    quantity::{Quantity, SPARE_SUMS},
};
use crate::geometry::BLOCK;

const STRETCH: usize = 16;
const STRETCHES: usize = BLOCK / STRETCH;

/// The spare sums before these take the corners outside the run. It is a power of two.
const FIRST_SPARE: usize = SPARE_SUMS - 2 * STRETCHES;

/// No slot has this number.
const NONE: u32 = u32::MAX;

/// The hub of each stretch of a block.
pub struct Hubs([u32; STRETCHES]);

impl Hubs {
    pub const NONE: Self = Self([NONE; STRETCHES]);

    #[inline(always)]
    pub fn are_in<F: Face>(slots: &[F]) -> bool {
        slots.as_chunks().0.iter().any(|faces| hub(faces).is_some())
    }

    pub fn of<F: Face>(slots: &[F]) -> Self {
        Self(std::array::from_fn(|stretch| slots.as_chunks().0.get(stretch).and_then(hub).unwrap_or(NONE)))
    }

    /// The place of each corner's sum, which is a spare one at a hub or outside the `run`.
    pub fn divert<'a, F: Face>(&self, run: &Range<u32>, slots: &[F], room: &'a mut [F; BLOCK]) -> &'a [F] {
        let room = &mut room[..slots.len()];
        let ((stretches, rest), (rooms, rest_room)) = (slots.as_chunks::<STRETCH>(), room.as_chunks_mut::<STRETCH>());
        with_simd!(simd => {
            let (first, len, turns) = (run.start, run.end - run.start, u32x8::from_fn(simd, |lane| lane as u32));
            // Spare sums take turns, so that no addition waits for the last.
            let (mut outside, mut spare) = (turns, len + FIRST_SPARE as u32 + (turns & 1));
            for ((slots, places), hub) in stretches.iter().zip(rooms).zip(self.0) {
                for (slots, places) in cast_slice(slots).iter().zip(cast_slice_mut(places)) {
                    let slots = u32x8::load_array_ref(simd, slots);
                    let place = (slots - first).min(len + (outside & (FIRST_SPARE as u32 - 1)));
                    slots.simd_eq(hub).select(spare, place).store_array(places);
                    outside += 1;
                }
                spare += 2;
            }
            for (slot, place) in cast_slice::<F, u32>(rest).iter().zip(cast_slice_mut::<F, u32>(rest_room)) {
                *place = slot.wrapping_sub(first).min(len);
            }
        });
        room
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
fn hub<F: Face>(faces: &[F; STRETCH]) -> Option<u32> {
    let has = |face: usize, slot| faces[face].as_ref().iter().fold(false, |has, &corner| has | (corner == slot));
    faces[0].as_ref().iter().copied().find(|&slot| has(STRETCH - 1, slot) && has(STRETCH / 2, slot))
}
