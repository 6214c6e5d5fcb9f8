//! Reads vertices after one comparison of their indices, and not a check of each range of bytes.
//!
//! That makes normals up to 15% faster.
#![allow(unsafe_code)]

use fearless_simd::{prelude::*, u32x8};

use crate::cpu::{
    ahead::prefetch,
    lanes::{Eight, LANES},
};

/// Room for copies of the records at the corners of eight faces.
pub type Room<const SIZE: usize, const N: usize> = Option<Eight<[[u8; SIZE]; N]>>;

/// The `SIZE` bytes of four numbers at each vertex: a vector, and whatever follows it, so that one load serves.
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

    /// At the very end of the bytes, the fourth number is zero.
    #[inline(always)]
    pub fn get(self, vertex: u32) -> [u8; SIZE] {
        if vertex < self.whole {
            // SAFETY: it is below `whole`.
            return *unsafe { self.unchecked(vertex) };
        }
        std::hint::cold_path();
        let (mut record, len) = ([0; SIZE], SIZE / 4 * 3);
        record[..len].copy_from_slice(&self.bytes[(vertex as usize).saturating_mul(self.stride)..][..len]);
        record
    }

    /// # Safety
    /// `vertex` must be below `whole`.
    #[inline(always)]
    unsafe fn unchecked(self, vertex: u32) -> &'a [u8; SIZE] {
        // SAFETY: `new` chose `whole` so that these bytes lie in the slice, and bytes need no alignment.
        unsafe { &*self.bytes.as_ptr().add(vertex as usize * self.stride).cast() }
    }

    /// The records where they lie or, if a corner's is not whole, copies of them in `room`.
    #[inline(always)]
    pub fn at_corners<S: Simd, const N: usize>(
        self,
        simd: S,
        faces: &'a Eight<[u32; N]>,
        room: &'a mut Room<SIZE, N>,
    ) -> Corners<'a, SIZE, N> {
        let mut greatest = u32x8::splat(simd, 0);
        // Otherwise the compiler takes each index out of these vectors, which is slower than reading it again.
        for vertices in std::hint::black_box(faces).as_flattened().as_chunks().0 {
            greatest = greatest.max(u32x8::load_array_ref(simd, vertices));
        }
        if greatest.simd_lt(self.whole).all_true() {
            return Corners { records: self, faces };
        }
        let copies = Records::new(self.copy(faces, room), SIZE);
        assert!(copies.whole as usize >= LANES * N);
        Corners { records: copies, faces: const { &in_order() } }
    }

    #[cold]
    #[inline(never)]
    fn copy<'r, const N: usize>(&self, faces: &Eight<[u32; N]>, room: &'r mut Room<SIZE, N>) -> &'r [u8] {
        let copies = room.insert([[[0; SIZE]; N]; LANES]).as_flattened_mut();
        copies.iter_mut().zip(faces.as_flattened()).for_each(|(copy, &vertex)| *copy = self.get(vertex));
        copies.as_flattened()
    }
}

/// Faces whose corners count up from zero.
const fn in_order<const N: usize>() -> Eight<[u32; N]> {
    let (mut faces, mut corner) = ([[0; N]; LANES], 0);
    while corner < LANES * N {
        faces[corner / N][corner % N] = corner as u32;
        corner += 1;
    }
    faces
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
        // SAFETY: only `at_corners` makes this type, from borrowed faces that it has checked or numbered itself.
        unsafe { self.records.unchecked(self.faces[lane][corner]) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::lanes::with_simd;

    #[test]
    fn every_vector_in_the_bytes_is_read() {
        let bytes: Vec<u8> = (0..100).collect();
        for (len, stride) in (12..100).flat_map(|len| [12, 13, 16, 32].map(|stride| (len, stride))) {
            let records = Records::<16>::new(&bytes[..len], stride);
            assert_eq!(records.whole as usize, bytes[..len].windows(16).step_by(stride).count());
            for (vertex, expected) in (0..).zip(bytes[..len].windows(12).step_by(stride)) {
                assert_eq!(&records.get(vertex)[..12], expected);
                for place in 0..24 {
                    let (mut faces, mut room) = ([[0; 3]; 8], None);
                    faces.as_flattened_mut()[place] = vertex;
                    let found =
                        with_simd!(simd => *records.at_corners(simd, &faces, &mut room).get(place / 3, place % 3));
                    assert_eq!((&found[..12], room.is_none()), (expected, vertex < records.whole));
                }
            }
        }
    }

    #[test]
    fn a_corner_past_the_end_is_not_read() {
        for (place, vertex) in (0..24).flat_map(|place| [4, 5, 1 << 31, u32::MAX].map(|vertex| (place, vertex))) {
            let (records, mut faces) = (Records::<16>::new(&[0; 48], 12), [[0; 3]; 8]);
            faces.as_flattened_mut()[place] = vertex;
            let read = || with_simd!(simd => _ = records.at_corners(simd, &faces, &mut None));
            let panic = std::panic::catch_unwind(read).expect_err("the corner has no record");
            assert!(panic.downcast_ref::<String>().is_some_and(|message| message.contains("out of range")));
        }
    }
}
