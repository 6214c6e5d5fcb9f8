//! What a format finds in a file, and what it gets back.

use std::ops::Range;

use glam::DAffine3;

use crate::{Geometry, Result, Split, UvOrigin};

#[derive(Clone, Copy)]
pub enum Morphed {
    Positions,
    Normals,
}

/// Gives a stored attribute with a morph target added at full weight.
pub type Target<'a> = Box<dyn Fn(Morphed) -> Result<Vec<[f32; 3]>> + 'a>;

/// Faces whose vertices may share sums. Its indices are in range.
pub struct Surface<'a> {
    /// Its weld joins vertices that the file says are one.
    pub geometry: Geometry<'a>,
    /// The vertices after this many are unlit, and need no normals.
    pub lit_count: usize,
    pub normals: Stored<'a>,
    /// Whether vertices at one position stay smooth with each other if their stored normals agree.
    pub keeps_authored_smoothing: bool,
    /// Each face's smoothing group. Zero is flat.
    pub smoothing_groups: Option<&'a [u32]>,
    /// NaN for a vertex that has none.
    pub uvs: Option<(&'a [[f32; 2]], UvOrigin)>,
    /// Zero for a vertex that has none.
    pub tangents: Option<&'a [[f32; 4]]>,
    pub targets: Vec<Target<'a>>,
    /// Where the faces are drawn.
    pub placements: Vec<Placement>,
}

#[derive(Clone)]
pub struct Placement {
    pub faces: Range<usize>,
    pub transform: DAffine3,
}

/// The normals in a file.
#[derive(Clone, Copy)]
pub enum Stored<'a> {
    Nothing,
    ByVertex(&'a [[f32; 3]]),
    /// With an index into them for each corner, which is out of range where it has none.
    ByCorner(&'a [[f32; 3]], &'a [u32]),
    ByTriangle(&'a [[f32; 3]]),
}

/// Each list has a value for each vertex, after the split.
pub struct Shaded {
    pub split: Option<Split>,
    pub normals: Vec<[f32; 3]>,
    pub tangents: Option<Vec<[f32; 4]>>,
    pub outline: Option<Vec<[f32; 3]>>,
    pub targets: Vec<Deltas>,
}

/// What a morph target adds.
pub struct Deltas {
    pub normals: Vec<[f32; 3]>,
    pub tangents: Option<Vec<[f32; 3]>>,
}

impl<'a> Surface<'a> {
    pub fn new(geometry: Geometry<'a>, normals: Stored<'a>) -> Self {
        Self {
            geometry,
            lit_count: geometry.positions.len(),
            normals,
            keeps_authored_smoothing: false,
            smoothing_groups: None,
            uvs: None,
            tangents: None,
            targets: Vec::new(),
            placements: vec![Placement { faces: 0..geometry.faces.len(), transform: DAffine3::IDENTITY }],
        }
    }
}

impl<'a> Stored<'a> {
    pub fn by_vertex(self) -> Option<&'a [[f32; 3]]> {
        if let Self::ByVertex(normals) = self { Some(normals) } else { None }
    }

    /// The normal at a corner, with its number in the file.
    pub fn at(self, corner: usize, vertex: u32) -> Option<(usize, [f32; 3])> {
        let (normals, number) = match self {
            Self::Nothing => return None,
            Self::ByVertex(normals) => (normals, vertex as usize),
            Self::ByCorner(normals, indices) => (normals, *indices.get(corner)? as usize),
            Self::ByTriangle(normals) => (normals, corner / 3),
        };
        Some((number, *normals.get(number)?))
    }
}

impl Shaded {
    pub fn copies(&self) -> &[u32] {
        self.split.as_ref().map_or(&[], Split::copies)
    }
}
