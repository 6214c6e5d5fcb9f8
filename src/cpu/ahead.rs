//! Asks for vertices some faces before they are needed.
//!
//! A scan's faces jump between distant vertices. The processor cannot foresee that, and would wait for a few at a time.

use bytemuck::{Pod, cast_slice};

use super::lanes::{Eight, LANES};
use crate::{Faces, geometry::BLOCK};

/// How many eights of faces to keep ahead.
const LEAD: usize = 6;

/// The vertices of this many faces stay in a core's own cache.
const CACHED_FACES: usize = 1 << 17;

/// A step of more vertices than this is a jump.
const NEAR: u32 = 32;

/// Whether some `corners` of the `faces` jump about in too much memory. Elsewhere, asking ahead is only a cost.
#[inline]
pub fn is_scattered(faces: &Faces<'_>, corners: &[u32]) -> bool {
    let least = |corners: &[u32]| corners.iter().fold(u32::MAX, |least, &corner| least.min(corner));
    let jumps = |sample: &[u32; 96]| least(&sample[..6]).abs_diff(least(&sample[6..12])) > NEAR;
    faces.len() > CACHED_FACES && corners.as_chunks().0.iter().any(jumps)
}

/// The faces of a block that have not been asked for.
pub struct Ahead<'a, F, Fetch> {
    faces: &'a [Eight<F>],
    slots: &'a [Eight<F>],
    /// Takes the vertex and the slot of a corner.
    fetch: Fetch,
}

impl<'a, F: Pod, Fetch: Fn(u32, u32)> Ahead<'a, F, Fetch> {
    /// Asks for the first faces. Unless they are scattered, it never asks for any.
    #[inline(always)]
    pub fn new(is_scattered: bool, [faces, slots]: [&'a [F]; 2], fetch: Fetch) -> Self {
        let mut new =
            Self { faces: if is_scattered { faces.as_chunks().0 } else { &[] }, slots: slots.as_chunks().0, fetch };
        for _ in 0..LEAD.min(new.faces.len()) {
            new.advance();
        }
        new
    }

    /// Asks for eight more.
    #[inline(always)]
    pub fn advance(&mut self) {
        let Some(faces) = self.faces.split_off_first() else { return };
        let Some(slots) = self.slots.split_off_first() else { return };
        for (&vertex, &slot) in cast_slice::<F, u32>(faces).iter().zip(cast_slice(slots)) {
            (self.fetch)(vertex, slot);
        }
        // The next block's indices usually follow these. Eight faces take up to two cache lines.
        prefetch(faces.as_ptr(), BLOCK);
        prefetch(faces.as_ptr(), BLOCK + LANES / 2);
    }
}

/// Starts to bring an item of an array into cache. It may lie past the end. Stable Rust can do this only on x86.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(array: *const T, item: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address)
            }
        );
        fetch(sse2, array.wrapping_add(item).cast());
    }
}
