//! Asks for vertices some faces before they are needed.
//!
//! A scan's faces jump between distant vertices. The processor cannot foresee that, and would wait for one at a time.

use fearless_simd::Simd;

use super::{
    add::Face,
    lanes::{Eight, LANES},
    quantity::Quantity,
};
use crate::geometry::BLOCK;

/// How many eights of faces to keep ahead.
const LEAD: usize = 6;

/// The faces whose vertices have not been asked for.
pub struct Ahead<'a, F> {
    faces: &'a [Eight<F>],
    slots: &'a [Eight<F>],
    /// The slot of the first sum.
    first: u32,
}

impl<'a, F: Face> Ahead<'a, F> {
    #[inline(always)]
    pub fn new([faces, slots]: [&'a [F]; 2], first: u32) -> Self {
        Self { faces: faces.as_chunks().0, slots: slots.as_chunks().0, first }
    }

    #[inline(always)]
    pub fn take_lead<S: Simd, Q: Quantity>(&mut self, simd: S, quantity: Q, sums: &[Q::Sum]) {
        for _ in 0..LEAD.min(self.faces.len()) {
            self.advance(simd, quantity, sums);
        }
    }

    /// Asks for the inputs and the sums of the next eight faces.
    #[inline(always)]
    pub fn advance<S: Simd, Q: Quantity>(&mut self, simd: S, quantity: Q, sums: &[Q::Sum]) {
        let Some((faces, slots)) = self.faces.split_off_first().zip(self.slots.split_off_first()) else { return };
        for &vertex in bytemuck::cast_slice::<F, u32>(faces) {
            quantity.prefetch(simd, vertex);
        }
        for &slot in bytemuck::cast_slice::<F, u32>(slots) {
            prefetch(simd, sums, slot.wrapping_sub(self.first) as usize);
        }
        // The next block's indices usually follow these. Eight faces are up to two cache lines.
        for face in [BLOCK, BLOCK + LANES / 2] {
            prefetch(simd, faces, face);
        }
    }
}

/// Starts to bring an item, which may lie past the end, into cache. Stable Rust can do so only on x86.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<S: Simd, T>(simd: S, items: &[T], item: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address)
            }
        );
        fetch(sse2, items.as_ptr().wrapping_add(item).cast());
    }
}
