//! Reads the corners of eight faces after one check of their indices.

use fearless_simd::{prelude::*, u32x8};

use super::{ahead::prefetch, lanes::Eight};

/// The first `SIZE` bytes at each vertex.
#[derive(Clone, Copy)]
pub struct Records<'a, const SIZE: usize> {
    bytes: &'a [u8],
    stride: usize,
    /// All `SIZE` bytes of each vertex below this lie in `bytes`.
    whole: u32,
}

impl<'a, const SIZE: usize> Records<'a, SIZE> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], stride: usize) -> Self {
        let whole = bytes.len().checked_sub(SIZE).map_or(0, |last_start| last_start / stride.max(1) + 1);
        Self { bytes, stride, whole: whole.try_into().unwrap_or(u32::MAX) }
    }

    #[inline(always)]
    pub fn prefetch(self, vertex: u32) {
        prefetch(self.bytes.as_ptr(), (vertex as usize).wrapping_mul(self.stride));
    }

    /// Shorter than `SIZE` only at the very end of the data.
    #[inline(always)]
    pub fn from(self, vertex: u32) -> &'a [u8] {
        &self.bytes[vertex as usize * self.stride..]
    }

    #[inline(always)]
    pub fn get(self, vertex: u32) -> Option<&'a [u8; SIZE]> {
        // SAFETY: the vertex is below `whole`.
        #[allow(unsafe_code)]
        (vertex < self.whole).then(|| unsafe { self.unchecked(vertex) })
    }

    /// The record at a lane's corner, if all are whole. A check for each would cost an eighth of a sum's time.
    #[inline(always)]
    pub fn at_corners<S: Simd, const N: usize>(
        self,
        simd: S,
        faces: &Eight<[u32; N]>,
    ) -> Option<impl Copy + Fn(usize, usize) -> &'a [u8; SIZE]> {
        let mut greatest = u32x8::splat(simd, 0);
        // Otherwise the compiler takes each index out of these vectors, which is slower than reading it again.
        for vertices in std::hint::black_box(faces).as_flattened().as_chunks().0 {
            greatest = greatest.max(u32x8::load_array_ref(simd, vertices));
        }
        // SAFETY: this is returned only if each vertex of `faces`, which it borrows, is below `whole`.
        #[allow(unsafe_code)]
        greatest.simd_lt(self.whole).all_true().then_some(
            #[inline(always)]
            move |lane: usize, corner: usize| unsafe { self.unchecked(faces[lane][corner]) },
        )
    }

    /// # Safety
    /// `vertex` must be below `whole`.
    #[allow(unsafe_code)]
    #[inline(always)]
    unsafe fn unchecked(self, vertex: u32) -> &'a [u8; SIZE] {
        // SAFETY: `new` chose `whole` so that these bytes lie in the slice, and bytes need no alignment.
        unsafe { &*self.bytes.as_ptr().add(vertex as usize * self.stride).cast() }
    }
}
