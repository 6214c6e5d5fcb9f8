//! Finds equal keys with one hash table that all threads fill.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Weld;
use crate::{parallel, recycle::recycled};

/// Up to this many items, threads save less than it costs to share the table.
const MOST_ALONE: usize = 1 << 17;

/// Items in one piece of work for a thread.
const CHUNK: usize = 1 << 15;

/// The cells of this many items are fetched together, so that their cache misses overlap.
const BATCH: usize = 64;

/// Groups the items with equal keys. An item with no key is alone.
pub fn number_equal_keys<const WORDS: usize>(
    count: usize,
    key: impl Fn(usize) -> Option<[u64; WORDS]> + Copy + Sync,
) -> Weld {
    let mut cells = recycled!(u32);
    // A small table waits for mispredicted collisions and not for memory, so it gains from being emptier.
    cells.fill_with_zeros(if count <= MOST_ALONE { 4 } else { 2 } * count + 1);
    let table = Table {
        cells: AtomicU32::from_mut_slice(&mut cells),
        item_bits: u32::MAX >> (count as u32 | 1).leading_zeros(),
    };
    let mut labels = vec![0; count];
    if count <= MOST_ALONE {
        return table.number_alone(labels, key);
    }
    parallel::for_chunks(&mut labels, CHUNK, |chunk, labels| table.label_in_batches(chunk * CHUNK, labels, key));
    // Which item of a group won its cell is up to the race, and the groups' numbers are not.
    let numbers = &mut cells[..count];
    numbers.fill(0);
    Weld::from_labels(labels, numbers)
}

/// A cell holds an item's number plus one. The bits that this leaves free hold a part of its hash.
#[derive(Clone, Copy)]
struct Table<'a> {
    cells: &'a [AtomicU32],
    item_bits: u32,
}

impl Table<'_> {
    /// On one thread the least item of a group comes first, so the group gets its number at once.
    #[inline(never)]
    fn number_alone<const WORDS: usize>(
        self,
        mut groups: Vec<u32>,
        key: impl Fn(usize) -> Option<[u64; WORDS]>,
    ) -> Weld {
        let mut group_count = 0;
        for item in 0..groups.len() as u32 {
            let settle = |ours| self.settle::<false>(item, hash(ours), |other| key(other as usize) == Some(ours));
            let first = key(item as usize).map_or(item, settle);
            groups[item as usize] = if first == item { group_count as u32 } else { groups[first as usize] };
            group_count += usize::from(first == item);
        }
        Weld { groups, group_count }
    }

    /// Gives each item from `first` on the one that stands for it, in a table that other threads fill too.
    #[inline(never)]
    fn label_in_batches<const WORDS: usize>(
        self,
        first: usize,
        labels: &mut [u32],
        key: impl Fn(usize) -> Option<[u64; WORDS]>,
    ) {
        let mut keys = [(None, 0); BATCH];
        for (first, labels) in (first..).step_by(BATCH).zip(labels.chunks_mut(BATCH)) {
            for (item, slot) in (first..first + labels.len()).zip(&mut keys) {
                let key = key(item);
                *slot = (key, key.map_or(0, hash));
            }
            for (label, &(_, hash)) in labels.iter_mut().zip(&keys) {
                *label = self.cells[self.home(hash)].load(Relaxed);
            }
            for ((item, label), &(ours, hash)) in (first as u32..).zip(labels).zip(&keys) {
                let is_equal = |other: u32| key(other as usize) == ours;
                *label = if ours.is_some() { self.settle::<true>(item, hash, is_equal) } else { item };
            }
        }
    }

    #[inline(always)]
    fn home(self, hash: u64) -> usize {
        ((u128::from(hash) * self.cells.len() as u128) >> 64) as usize
    }

    /// The item that stands for `item`: an equal one that came before, or else itself.
    #[inline(always)]
    fn settle<const IS_SHARED: bool>(self, item: u32, hash: u64, is_equal: impl Fn(u32) -> bool) -> u32 {
        let (mut cell, tag) = (self.home(hash), hash as u32 & !self.item_bits);
        loop {
            let mut occupant = self.cells[cell].load(Relaxed);
            if occupant == 0 && IS_SHARED {
                occupant = self.cells[cell]
                    .compare_exchange(0, tag | (item + 1), Relaxed, Relaxed)
                    .unwrap_or_else(|winner| winner);
            } else if occupant == 0 {
                self.cells[cell].store(tag | (item + 1), Relaxed);
            }
            if occupant == 0 {
                return item;
            }
            if occupant & !self.item_bits == tag && is_equal((occupant ^ tag) - 1) {
                return (occupant ^ tag) - 1;
            }
            cell = if cell + 1 == self.cells.len() { 0 } else { cell + 1 };
        }
    }
}

#[inline(always)]
fn hash<const WORDS: usize>(key: [u64; WORDS]) -> u64 {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * u128::from(GOLDEN);
        product as u64 ^ (product >> 64) as u64
    };
    key.into_iter().fold(GOLDEN, mix).wrapping_mul(GOLDEN)
}
