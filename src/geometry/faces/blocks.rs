//! Reads faces a block at a time, as plain `u32` vertices or weld groups.

use std::ops::Range;

use bytemuck::pod_read_unaligned;

use super::{Faces, Kind, group};
use crate::{cpu::lanes::with_simd, recycle::recycled};

/// Faces are read, scheduled and skipped in blocks of this many.
pub(crate) const BLOCK: usize = 256;

/// Blocks in one piece of work for a thread.
pub(crate) const PIECE_BLOCKS: usize = 128;

/// The indices of this many triangles stay in cache.
const MOST_DECODED: usize = 1 << 17;

/// Room for a block of triangles.
pub(crate) type Block = [[u32; 3]; BLOCK];

/// A block of polygons.
#[derive(Clone, Copy)]
pub(crate) struct Polygons<'a> {
    pub corners: &'a [u32],
    starts: &'a [u32],
}

impl Polygons<'_> {
    /// Where each lies in `corners`.
    #[inline]
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let first = self.starts[0];
        self.starts.windows(2).map(move |ends| (ends[0] - first) as usize..(ends[1] - first) as usize)
    }

    /// How many corners each has, if that is the same for all.
    #[inline]
    pub fn common_len(&self) -> Option<usize> {
        let len = self.starts[1] - self.starts[0];
        let pairs = self.starts.iter().zip(&self.starts[1..]);
        (pairs.fold(0, |odd, (start, end)| odd | ((end - start) ^ len)) == 0).then_some(len as usize)
    }
}

impl<'a> Faces<'a> {
    pub(crate) fn block_count(&self) -> usize {
        self.count.div_ceil(BLOCK)
    }

    fn faces_in(&self, block: usize) -> Range<usize> {
        block * BLOCK..self.count.min((block + 1) * BLOCK)
    }

    /// The triangles of a block: where they lie if they can be, else decoded into `room`.
    #[inline]
    pub(crate) fn triangles_in<'b>(&'b self, block: usize, room: &'b mut Option<Block>) -> &'b [[u32; 3]] {
        let faces = self.faces_in(block);
        self.in_place(faces.clone()).unwrap_or_else(|| {
            let triangles = &mut room.get_or_insert_with(|| [[0; 3]; BLOCK])[..faces.len()];
            self.decode(faces, triangles);
            triangles
        })
    }

    /// The same faces. A few triangles are decoded into `room` now, instead of at each pass.
    #[inline]
    pub(crate) fn decoded(self, room: &'a mut Vec<u32>) -> Self {
        if self.count > MOST_DECODED || self.are_polygons() {
            return self;
        }
        if let Some(triangles) = self.in_place(0..self.count) {
            return Self::triangles(triangles.as_flattened());
        }
        self.decode_all(room);
        Self::triangles(room)
    }

    fn decode_all(&self, room: &mut Vec<u32>) {
        room.resize(3 * self.count, 0);
        self.decode(0..self.count, room.as_chunks_mut().0);
    }

    #[inline(always)]
    fn in_place(&self, faces: Range<usize>) -> Option<&'a [[u32; 3]]> {
        let stored = match self.kind {
            Kind::Triangles { bytes, stride: 12, is_u16: false } if self.base_vertex == 0 => {
                bytemuck::try_cast_slice(&bytes[12 * faces.start..12 * faces.end]).ok()?
            }
            Kind::Unindexed if self.base_vertex == 0 => return self.groups?.as_chunks().0.get(faces),
            _ => return None,
        };
        let Some(groups) = self.groups else { return Some(stored) };
        // The vertices of a soup count up, so their groups already lie in order.
        let (corners, first) = (stored.as_flattened(), stored.first()?[0]);
        let groups = groups.get(first as usize..)?.get(..corners.len())?;
        let counts_up = corners[corners.len() - 1].wrapping_sub(first) as usize == corners.len() - 1
            && with_simd!(_ => corners.iter().zip(&corners[1..]).fold(true, |all, (a, b)| all & (a.wrapping_add(1) == *b)));
        counts_up.then_some(groups.as_chunks().0)
    }

    /// The polygons of a block: where they lie if they can be, else decoded into `room`.
    #[inline]
    pub(crate) fn polygons_in<'b>(&'b self, block: usize, room: &'b mut Vec<u32>) -> Polygons<'b> {
        let Kind::Polygons { indices, starts } = self.kind else {
            unreachable!("triangles are read by `triangles_in`")
        };
        let faces = self.faces_in(block);
        let starts = &starts[faces.start..=faces.end];
        let corners = &indices[starts[0] as usize..starts[faces.len()] as usize];
        if self.is_direct() {
            return Polygons { corners, starts };
        }
        corners.clone_into(room);
        self.resolve(room);
        Polygons { corners: room, starts }
    }

    /// Calls `visit` with the vertices of each face of a block.
    #[inline]
    pub(crate) fn for_each_in(&self, block: usize, mut visit: impl FnMut(&[u32])) {
        if self.are_polygons() {
            let mut room = recycled!(u32);
            let polygons = self.polygons_in(block, &mut room);
            polygons.ranges().for_each(|range| visit(&polygons.corners[range]));
        } else {
            for triangle in self.triangles_in(block, &mut None) {
                visit(triangle);
            }
        }
    }

    #[inline(always)]
    pub(super) fn decode(&self, faces: Range<usize>, triangles: &mut [[u32; 3]]) {
        if let (Some(groups), Some(stored)) = (self.groups, Self { groups: None, ..*self }.in_place(faces.clone())) {
            let pairs = triangles.iter_mut().zip(stored);
            return pairs
                .for_each(|(triangle, &[a, b, c])| *triangle = [group(groups, a), group(groups, b), group(groups, c)]);
        }
        match self.kind {
            Kind::Unindexed => {
                (3 * faces.start as u32..).zip(triangles.as_flattened_mut()).for_each(|(vertex, index)| *index = vertex)
            }
            Kind::Triangles { bytes, stride: 6, is_u16: true } => {
                for (&short, index) in bytes[6 * faces.start..].as_chunks().0.iter().zip(triangles.as_flattened_mut()) {
                    *index = u16::from_ne_bytes(short).into();
                }
            }
            Kind::Triangles { bytes, stride, is_u16 } => {
                for (record, triangle) in bytes[faces.start * stride..].chunks(stride).zip(&mut *triangles) {
                    *triangle = if is_u16 {
                        pod_read_unaligned::<[u16; 3]>(&record[..6]).map(u32::from)
                    } else {
                        pod_read_unaligned(&record[..12])
                    };
                }
            }
            Kind::Polygons { .. } => unreachable!("polygons are read by `polygons_in`"),
        }
        self.resolve(triangles.as_flattened_mut());
    }

    /// Turns stored indices into vertices, or their weld groups.
    #[inline(always)]
    fn resolve(&self, indices: &mut [u32]) {
        if self.base_vertex != 0 {
            let faces = *self;
            with_simd!(_ => indices.iter_mut().for_each(|index| *index = faces.rebased(*index)));
        }
        if let Some(groups) = self.groups {
            indices.iter_mut().for_each(|index| *index = group(groups, *index));
        }
    }

    /// Whether the stored indices are the vertices.
    fn is_direct(&self) -> bool {
        self.base_vertex == 0 && !self.are_welded()
    }
}
