mod blocks;

use std::ops::Range;

pub(crate) use blocks::{BLOCK, Block, PIECE_BLOCKS, Polygons};

use super::Layout;
use crate::{Error, Result};

/// The type of an index: `u16` or `u32`. An `i32` is read as the `u32` with the same bits.
pub trait Index: bytemuck::Pod + sealed::Sealed {}
impl Index for u16 {}
impl Index for u32 {}
impl Index for i32 {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for u16 {}
    impl Sealed for u32 {}
    impl Sealed for i32 {}
}

/// Triangles or polygons.
#[derive(Clone, Copy, Debug)]
pub struct Faces<'a> {
    kind: Kind<'a>,
    count: usize,
    base_vertex: i32,
    /// Weld groups, which then stand in for the vertices.
    groups: Option<&'a [u32]>,
}

#[derive(Clone, Copy, Debug)]
enum Kind<'a> {
    Unindexed,
    Triangles { bytes: &'a [u8], stride: usize, is_u16: bool },
    Polygons { indices: &'a [u32], starts: &'a [u32] },
}

impl<'a> Faces<'a> {
    /// Three indices for each triangle. A trailing partial triangle is ignored.
    pub fn triangles<I: Index>(indices: &'a [I]) -> Self {
        Self::of::<I>(bytemuck::cast_slice(indices), size_of::<[I; 3]>(), indices.len() / 3)
    }

    /// Triangles among other data, in native byte order. An element is three adjacent indices.
    ///
    /// # Errors
    /// If the layout's elements overlap, or reach past the end of `bytes`.
    pub fn strided<I: Index>(bytes: &'a [u8], layout: Layout) -> Result<Self> {
        let range = layout.range("indices", size_of::<[I; 3]>(), bytes.len())?;
        Ok(Self::of::<I>(&bytes[range], layout.stride, layout.count))
    }

    /// A triangle for every three of the first `vertex_count` vertices.
    pub fn unindexed(vertex_count: usize) -> Self {
        Self { kind: Kind::Unindexed, count: vertex_count / 3, base_vertex: 0, groups: None }
    }

    /// Polygon `i` has the corners `indices[starts[i]..starts[i + 1]]`.
    ///
    /// A polygon counts once at each corner, however it would be triangulated. One with fewer than
    /// three corners is ignored.
    ///
    /// # Errors
    /// If `starts` decreases, or does not run from zero to the length of `indices`.
    pub fn polygons(indices: &'a [u32], starts: &'a [u32]) -> Result<Self> {
        let ends_well = starts.last().map_or(0, |&end| end as usize) == indices.len();
        let requirement = "in increasing order, and end with the number of indices";
        Error::require(starts.is_sorted() && ends_well, "polygon starts", requirement)?;
        Error::require(starts.first().is_none_or(|&first| first == 0), "the first polygon start", "zero")?;
        Ok(Self::listed(indices, starts))
    }

    /// Polygons whose `starts` are known to be good, or triangles if there are no `starts`.
    pub(crate) fn listed(indices: &'a [u32], starts: &'a [u32]) -> Self {
        let Some(count) = starts.len().checked_sub(1) else {
            return Self::triangles(indices);
        };
        Self { kind: Kind::Polygons { indices, starts }, count, base_vertex: 0, groups: None }
    }

    /// Adds `base_vertex` to every index, as a draw call does.
    #[must_use]
    pub fn base_vertex(self, base_vertex: i32) -> Self {
        Self { base_vertex, ..self }
    }

    fn of<I: Index>(bytes: &'a [u8], stride: usize, count: usize) -> Self {
        let kind = Kind::Triangles { bytes, stride, is_u16: size_of::<I>() == 2 };
        Self { kind, count, base_vertex: 0, groups: None }
    }

    /// The faces with each vertex replaced by its weld group.
    pub(crate) fn through(self, groups: &'a [u32]) -> Self {
        Self { groups: Some(groups), ..self }
    }

    pub(crate) fn are_welded(&self) -> bool {
        self.groups.is_some()
    }

    /// What stands in for a vertex.
    #[inline(always)]
    pub(crate) fn slot(&self, vertex: u32) -> u32 {
        self.groups.map_or(vertex, |groups| group(groups, vertex))
    }

    /// The corners of all faces.
    pub(crate) fn to_indices(self) -> Vec<u32> {
        let mut indices = Vec::with_capacity(self.starts().last().map_or(3 * self.count, |&end| end as usize));
        if self.are_polygons() {
            self.for_each(|corners| indices.extend(corners));
        } else {
            let mut decoded = None;
            (0..self.block_count())
                .for_each(|block| indices.extend(self.triangles_in(block, &mut decoded).as_flattened()));
        }
        indices
    }

    /// Where each polygon starts, and where the last one ends. Empty for triangles.
    pub(crate) fn starts(&self) -> &'a [u32] {
        if let Kind::Polygons { starts, .. } = self.kind { starts } else { &[] }
    }

    /// The number of faces.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are no faces.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Calls `visit` with the vertices of each face, in order.
    pub fn for_each(&self, mut visit: impl FnMut(&[u32])) {
        (0..self.block_count()).for_each(|block| self.for_each_in(block, &mut visit));
    }

    /// Calls `visit` with the number of the first corner and the vertices of some faces.
    pub(crate) fn for_each_of(&self, faces: Range<usize>, mut visit: impl FnMut(usize, &[u32])) {
        for block in faces.start / BLOCK..faces.end.div_ceil(BLOCK) {
            let mut face = block * BLOCK;
            self.for_each_in(block, |corners| {
                if faces.contains(&face) {
                    visit(self.starts().get(face).map_or(3 * face, |&start| start as usize), corners);
                }
                face += 1;
            });
        }
    }

    pub(crate) fn are_polygons(&self) -> bool {
        matches!(self.kind, Kind::Polygons { .. })
    }

    pub(crate) fn require_triangles(&self) -> Result<()> {
        Error::require(!self.are_polygons(), "the faces", "triangles")
    }

    #[inline]
    pub(crate) fn triangle(&self, face: usize) -> [u32; 3] {
        let mut triangle = [[0; 3]];
        self.decode(face..face + 1, &mut triangle);
        triangle[0]
    }

    /// The vertex at one of the corners of all faces.
    pub(crate) fn vertex_at(&self, corner: usize) -> u32 {
        match self.kind {
            Kind::Polygons { indices, .. } => self.slot(self.rebased(indices[corner])),
            _ => self.triangle(corner / 3)[corner % 3],
        }
    }

    /// No mesh has vertex `u32::MAX`, so an index that overflows stays out of range.
    #[inline(always)]
    fn rebased(&self, index: u32) -> u32 {
        // Unlike `checked_add_signed`, this becomes SIMD.
        let vertex = index.wrapping_add_signed(self.base_vertex);
        if (vertex < index) == (self.base_vertex < 0) { vertex } else { u32::MAX }
    }

    /// The error for the first index that names none of `vertex_count` vertices.
    pub(crate) fn check(&self, vertex_count: usize) -> Result<()> {
        let vertex_count = self.groups.map_or(vertex_count, <[u32]>::len);
        let (faces, mut decoded) = (Self { groups: None, ..*self }, None);
        // A block's largest index is much quicker to find than the face that holds it.
        let is_in_range = |block| {
            let largest = faces.triangles_in(block, &mut decoded).as_flattened().iter().copied().max();
            largest.is_none_or(|index| (index as usize) < vertex_count)
        };
        if !faces.are_polygons() && (0..faces.block_count()).all(is_in_range) {
            return Ok(());
        }
        let (mut face, mut result) = (0, Ok(()));
        faces.for_each(|corners| {
            let stray = corners.iter().find(|&&index| index as usize >= vertex_count);
            if let (Some(&index), Ok(())) = (stray, &result) {
                result = Err(Error::IndexOutOfRange { face, index, vertex_count });
            }
            face += 1;
        });
        result
    }
}

/// A vertex that is out of range stays so.
#[inline(always)]
fn group(groups: &[u32], vertex: u32) -> u32 {
    groups.get(vertex as usize).copied().unwrap_or_else(|| {
        std::hint::cold_path();
        u32::MAX
    })
}
