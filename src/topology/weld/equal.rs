//! Finds equal keys with one hash table that all threads fill.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Weld;
use crate::parallel;

/// Items in one piece of work for a thread.
const CHUNK: usize = 1 << 15;

/// The cells of this many items are fetched together, so that their cache misses overlap.
const BATCH: usize = 32;

/// Groups the items with equal keys. An item with no key is alone.
pub fn number_equal_keys<const WORDS: usize>(count: usize, key: impl Fn(usize) -> Option<[u32; WORDS]> + Sync) -> Weld {
    // A cell holds an item's number plus one.
    let mut table: Vec<AtomicU32> = bytemuck::zeroed_vec(count + count / 2 + 1);
    let mut labels = vec![0; count];
    parallel::for_chunks(&mut labels, CHUNK, |chunk, labels| {
        for (first, labels) in (chunk * CHUNK..).step_by(BATCH).zip(labels.chunks_mut(BATCH)) {
            let mut cells = [0; BATCH];
            for ((item, cell), label) in (first..).zip(&mut cells).zip(&mut *labels) {
                *cell = ((u128::from(key(item).map_or(0, hash)) * table.len() as u128) >> 64) as usize;
                *label = table[*cell].load(Relaxed);
            }
            for ((item, cell), label) in (first..).zip(cells).zip(labels) {
                *label = match key(item) {
                    Some(ours) => settle(&table, cell, item as u32, |other| key(other as usize) == Some(ours)),
                    None => item as u32,
                };
            }
        }
    });
    // Which item of a group won its cell is up to the race, and the groups' numbers are not.
    table.clear();
    let mut numbers: Vec<u32> = table.into_iter().map(AtomicU32::into_inner).collect();
    numbers.resize(count, 0);
    Weld::from_labels(labels, &mut numbers)
}

/// The item that stands for `item`: the first equal one from `cell` on, or else itself.
#[inline(always)]
fn settle(table: &[AtomicU32], mut cell: usize, item: u32, is_equal: impl Fn(u32) -> bool) -> u32 {
    loop {
        let mut occupant = table[cell].load(Relaxed);
        if occupant == 0 {
            match table[cell].compare_exchange(0, item + 1, Relaxed, Relaxed) {
                Ok(_) => return item,
                Err(winner) => occupant = winner,
            }
        }
        if is_equal(occupant - 1) {
            return occupant - 1;
        }
        cell = if cell + 1 == table.len() { 0 } else { cell + 1 };
    }
}

#[inline(always)]
fn hash<const WORDS: usize>(key: [u32; WORDS]) -> u64 {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let mix = |hash: u64, words: &[u32]| {
        let word = words.iter().fold(0, |word, &half| word << 32 | u64::from(half));
        let product = u128::from(hash ^ word) * u128::from(GOLDEN);
        product as u64 ^ (product >> 64) as u64
    };
    key.chunks(2).fold(GOLDEN, mix).wrapping_mul(GOLDEN)
}
