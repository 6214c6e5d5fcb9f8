//! Reads vertices after one comparison of their indices, and not a check of each range of bytes.
//!
//! That makes normals up to 15% faster.
#![allow(unsafe_code)]

use fearless_simd::{prelude::*, u32x8};

use crate::cpu::{ahead::prefetch, lanes::Eight};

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

    /// The bytes from a vertex to the end.
    #[inline(always)]
    pub fn onward(self, vertex: u32) -> &'a [u8] {
        &self.bytes[vertex as usize * self.stride..]
    }

    #[inline(always)]
    pub fn get(self, vertex: u32) -> Option<&'a [u8; SIZE]> {
        // SAFETY: it is below `whole`.
        (vertex < self.whole).then(|| unsafe { self.unchecked(vertex) })
    }

    /// # Safety
    /// `vertex` must be below `whole`.
    #[inline(always)]
    unsafe fn unchecked(self, vertex: u32) -> &'a [u8; SIZE] {
        // SAFETY: `new` chose `whole` so that these bytes lie in the slice, and bytes need no alignment.
        unsafe { &*self.bytes.as_ptr().add(vertex as usize * self.stride).cast() }
    }

    /// `None` unless every corner has a whole record.
    #[inline(always)]
    pub fn at_corners<S: Simd, const N: usize>(
        self,
        simd: S,
        faces: &'a Eight<[u32; N]>,
    ) -> Option<Corners<'a, SIZE, N>> {
        let mut greatest = u32x8::splat(simd, 0);
        // Otherwise the compiler takes each index out of these vectors, which is slower than reading it again.
        for vertices in std::hint::black_box(faces).as_flattened().as_chunks().0 {
            greatest = greatest.max(u32x8::load_array_ref(simd, vertices));
        }
        greatest.simd_lt(self.whole).all_true().then_some(Corners { records: self, faces })
    }
}

/// Eight faces whose vertices are all below the `whole` of their records.
#[derive(Clone, Copy)]
pub struct Corners<'a, const SIZE: usize, const N: usize> {
    records: Records<'a, SIZE>,
    faces: &'a Eight<[u32; N]>,
}

impl<'a, const SIZE: usize, const N: usize> Corners<'a, SIZE, N> {
    #[inline(always)]
    pub fn get(self, lane: usize, corner: usize) -> &'a [u8; SIZE] {
        // SAFETY: only `at_corners` makes this type, from borrowed faces that it has checked.
        unsafe { self.records.unchecked(self.faces[lane][corner]) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::lanes::with_simd;

    #[test]
    fn corners_are_read_exactly_when_all_lie_in_the_bytes() {
        let bytes: Vec<u8> = (0..100).collect();
        for (len, stride) in (0..100).flat_map(|len| [12, 13, 16, 32].map(|stride| (len, stride))) {
            let records = Records::<16>::new(&bytes[..len], stride);
            for (place, vertex) in (0..24).flat_map(|place| (0..9).chain([1 << 31, u32::MAX]).map(move |v| (place, v)))
            {
                let mut faces = [[0; 3]; 8];
                faces.as_flattened_mut()[place] = vertex;
                let found = with_simd!(simd => records.at_corners(simd, &faces));
                let expected = bytes[..len].windows(16).step_by(stride).nth(vertex as usize);
                assert_eq!(records.get(vertex).map(|record| &record[..]), expected);
                assert_eq!(found.map(|corners| &corners.get(place / 3, place % 3)[..]), expected);
            }
        }
    }
}
