//! Chains each vertex's corners into a ring, and packs the rings.

use std::ops::Range;

use fearless_simd::{prelude::*, u32x8};

use super::{HEAD_ENTRIES, LONGEST_RING, SLICE_VERTICES, head_words, welded::Shared};
use crate::{
    Faces,
    cpu::lanes::with_simd,
    topology::{adjacency, schedule::Run},
};

/// The rings of one run of vertices.
#[derive(Default)]
pub struct Rings {
    first_vertex: u32,
    lengths: Vec<Length>,
    /// The rings end to end, with a head's worth of zeros before and after, so that a whole head can always be read.
    entries: Vec<u32>,
    /// Each vertex that has a list and no ring, with the list's place in `lists`.
    pub listed: Vec<(u32, Range<usize>)>,
    pub lists: Vec<[u32; 3]>,
}

#[derive(Clone, Copy)]
struct Length {
    whole: u8,
    /// How many of the first entries a narrow head can hold.
    near: u8,
}

impl Length {
    fn head(self, is_wide: bool) -> u8 {
        self.whole.min(if is_wide { HEAD_ENTRIES as u8 } else { self.near })
    }
}

impl Rings {
    pub fn new(faces: &Faces<'_>, run: &Run<'_>, shared: Option<&Shared<'_>>) -> Self {
        let edges = adjacency::opposite_edges(faces, run);
        let mut rings = Self { first_vertex: run.vertices.start, ..Self::default() };
        rings.lengths.reserve(run.vertices.len());
        rings.entries.reserve(edges.len() + run.vertices.len() + 2 * HEAD_ENTRIES);
        rings.entries.extend([0; HEAD_ENTRIES]);
        for (place, vertex) in run.vertices.clone().enumerate() {
            let start = rings.entries.len();
            if !shared.is_some_and(|shared| shared.contains(vertex))
                && !chain(vertex, edges.get(place), &mut rings.entries)
            {
                rings.entries.truncate(start);
                let list_start = rings.lists.len();
                rings.lists.extend(edges.get(place).iter().map(|&[b, c]| [vertex, b, c]));
                rings.listed.push((vertex, list_start..rings.lists.len()));
            }
            rings.lengths.push(Length { whole: (rings.entries.len() - start) as u8, near: 0 });
        }
        rings.entries.extend([0; HEAD_ENTRIES]);
        rings.count_near_entries();
        rings
    }

    fn count_near_entries(&mut self) {
        let mut entries = &self.entries[HEAD_ENTRIES..];
        with_simd!(simd => for (vertex, length) in (self.first_vertex..).zip(&mut self.lengths) {
            let head = u32x8::from_slice(simd, &entries[..HEAD_ENTRIES]);
            let is_near = (head.max(vertex) - head.min(vertex)).simd_le(i16::MAX as u32);
            length.near = is_near.to_bitmask().trailing_ones() as u8;
            entries = &entries[length.whole.into()..];
        });
    }

    /// The size of the run's heads and tails.
    pub fn words(&self, is_wide: bool) -> usize {
        let tails = self.lengths.chunks(SLICE_VERTICES).map(|slice| SLICE_VERTICES * tail_len(slice, is_wide));
        self.lengths.len() * head_words(is_wide) + tails.sum::<usize>()
    }

    /// Fills the run's heads. Returns where each slice's tails end, and the tails.
    pub fn pack(&self, is_wide: bool, heads: &mut [u32]) -> (Vec<usize>, Vec<u32>) {
        let (mut ends, mut tails, mut entries) = (Vec::new(), Vec::new(), &self.entries[..]);
        let slices = self.lengths.chunks(SLICE_VERTICES).zip(heads.chunks_mut(SLICE_VERTICES * head_words(is_wide)));
        with_simd!(simd => for (first, (slice, heads)) in (self.first_vertex..).step_by(SLICE_VERTICES).zip(slices) {
            let padding: [u32; SLICE_VERTICES] = std::array::from_fn(|place| first + place as u32);
            let start = tails.len();
            (0..tail_len(slice, is_wide)).for_each(|_| tails.extend_from_slice(&padding));
            for (place, length) in slice.iter().enumerate() {
                let (vertex, head_len, len) = (first + place as u32, length.head(is_wide), usize::from(length.whole));
                let (head, tail) = entries[head_len.into()..HEAD_ENTRIES + len].split_at(HEAD_ENTRIES);
                // Padding goes in front, so that the tail continues the head.
                let from_end = u32x8::from_fn(simd, |entry| (HEAD_ENTRIES - entry) as u32);
                let is_padding = from_end.simd_gt(u32::from(head_len));
                let head = is_padding.select(u32x8::splat(simd, vertex), u32x8::from_slice(simd, head));
                if is_wide {
                    heads.as_chunks_mut().0[place] = *head;
                } else {
                    let steps = head - vertex;
                    heads.as_chunks_mut::<4>().0[place] = bytemuck::cast(*steps.narrow(steps).split().0);
                }
                for (entry, &next) in tail.iter().enumerate() {
                    tails[start + entry * SLICE_VERTICES + place] = next;
                }
                entries = &entries[len..];
            }
            ends.push(tails.len());
        });
        (ends, tails)
    }
}

/// The shader reads tails two entries at a time.
#[inline(always)]
fn tail_len(slice: &[Length], is_wide: bool) -> usize {
    let longest = slice.iter().fold(0, |longest, length| longest.max(length.whole - length.head(is_wide)));
    usize::from(longest).next_multiple_of(2)
}

/// Appends the ring that joins `edges` end to end, with `vertex` between fans. Returns false if
/// that is too long.
#[inline]
fn chain(vertex: u32, edges: &[[u32; 2]], entries: &mut Vec<u32>) -> bool {
    if edges.len() >= LONGEST_RING {
        return false;
    }
    let start = entries.len();
    let mut unused = (1u32 << edges.len()) - 1;
    // The first unused edge whose given end is `neighbour`. A mask spares the search its branches.
    let take = |unused: &mut u32, end: usize, neighbour: u32| {
        let matches = edges.iter().rev().fold(0, |bits, edge| bits << 1 | u32::from(edge[end] == neighbour));
        let found = (matches & *unused).trailing_zeros();
        edges.get(found as usize).inspect(|_| *unused ^= 1 << found)
    };
    while let Some(&[mut first, mut last]) = edges.get(unused.trailing_zeros() as usize) {
        unused &= unused - 1;
        if entries.len() > start {
            entries.push(vertex);
        }
        let fan = entries.len();
        entries.extend([first, last]);
        while unused != 0
            && let Some(&[_, next]) = take(&mut unused, 0, last)
        {
            entries.push(next);
            last = next;
        }
        while unused != 0
            && let Some(&[previous, _]) = take(&mut unused, 1, first)
        {
            entries.insert(fan, previous);
            first = previous;
        }
    }
    entries.len() - start <= LONGEST_RING
}
