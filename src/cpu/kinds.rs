//! Sorts a block of polygons into triangles, quads and others.

use std::ops::Range;

use fearless_simd::{mask32x4, prelude::*, u32x4};

use super::lanes::with_simd;
use crate::{
    geometry::{BLOCK, Polygons},
    recycle::{Recycled, recycled},
};

/// The polygons of a block, by their number of corners.
#[derive(Clone, Copy, Default)]
pub struct Kinds<'a> {
    pub triangles: &'a [[u32; 3]],
    pub quads: &'a [[u32; 4]],
    /// Ranges of the block's corners.
    pub others: &'a [Range<usize>],
}

/// For the triangles, the quads and the others. A triangle is written with a fourth corner, which the next replaces.
pub type Room = ([u32; 3 * BLOCK + 1], [[u32; 4]; BLOCK], Recycled<Range<usize>>);

impl<'a> Kinds<'a> {
    /// `corners` are those of the `polygons`, or their slots.
    #[inline(never)]
    pub fn of(polygons: Polygons<'_>, corners: &'a [u32], room: &'a mut Option<Room>) -> Self {
        match polygons.common_len() {
            Some(3) => return Self { triangles: corners.as_chunks().0, ..Self::default() },
            Some(4) => return Self { quads: corners.as_chunks().0, ..Self::default() },
            _ => {}
        }
        let (triangles, quads, others) =
            room.get_or_insert_with(|| ([0; 3 * BLOCK + 1], [[0; 4]; BLOCK], recycled!(Range<usize>)));
        let (mut triangle_count, mut quad_count) = (0, 0);
        others.clear();
        for range in polygons.ranges() {
            // Writing both, and keeping one, leaves no branch to guess.
            match (corners.get(range.start..range.start + 4), range.end - range.start) {
                (Some(four), len @ 3..=4) => {
                    triangles[3 * (triangle_count % BLOCK)..][..4].copy_from_slice(four);
                    quads[quad_count % BLOCK].copy_from_slice(four);
                    (triangle_count, quad_count) = (triangle_count + 4 - len, quad_count + len - 3);
                }
                _ => others.push(range),
            }
        }
        Self { triangles: &triangles.as_chunks().0[..triangle_count], quads: &quads[..quad_count], others }
    }

    /// Whether any quad is a triangle with one corner written twice.
    #[inline(always)]
    pub fn has_false_quads(&self) -> bool {
        with_simd!(simd => {
            let mut repeats = mask32x4::splat(simd, false);
            for quad in self.quads {
                let quad = u32x4::load_array_ref(simd, quad);
                repeats |= quad.simd_eq(quad.slide::<1>(quad));
            }
            repeats.any_true()
        })
    }
}
