//! Views of meshes in host memory. They borrow, and need no alignment.

mod faces;
mod layout;
mod output;
mod pack;
mod positions;
mod vectors;

pub(crate) use faces::{BLOCK, Block, PIECE_BLOCKS, Polygons};
pub use faces::{Faces, Index};
pub(crate) use layout::Elements;
pub use layout::Layout;
pub use output::{Element, Output};
pub use positions::{Positions, Scalar};
pub use vectors::Vectors;

use crate::{Error, Result, Weld};

/// Positions, and the faces that join them.
#[derive(Clone, Copy, Debug)]
pub struct Geometry<'a> {
    pub(crate) positions: Positions<'a>,
    pub(crate) faces: Faces<'a>,
    pub(crate) written: usize,
    pub(crate) weld: Option<&'a Weld>,
}

impl<'a> Geometry<'a> {
    /// An indexed triangle list. A trailing partial triangle is ignored.
    pub fn new<S: Scalar, I: Index>(positions: &'a [[S; 3]], indices: &'a [I]) -> Self {
        Self::from_views(Positions::new(positions), Faces::triangles(indices))
    }

    /// A triangle for every three positions.
    pub fn unindexed<S: Scalar>(positions: &'a [[S; 3]]) -> Self {
        Self::from_views(Positions::new(positions), Faces::unindexed(positions.len()))
    }

    /// Any positions with any faces: strided, or polygons.
    pub fn from_views(positions: Positions<'a>, faces: Faces<'a>) -> Self {
        Self { positions, faces, written: positions.len(), weld: None }
    }

    /// Makes the vertices of each of `weld`'s groups share one normal.
    #[must_use]
    pub fn welded(self, weld: &'a Weld) -> Self {
        Self { weld: Some(weld), ..self }
    }

    /// Gives normals to only the first `count` vertices, so the output is that long. The others
    /// still shape them: a chunk can carry its neighbours' border triangles.
    #[must_use]
    pub fn write_first(self, count: usize) -> Self {
        Self { written: count, ..self }
    }

    /// The positions.
    pub fn positions(&self) -> Positions<'a> {
        self.positions
    }

    /// The faces.
    pub fn faces(&self) -> Faces<'a> {
        self.faces
    }

    /// The faces with the place of each corner's sum for its vertex, and the number of sums.
    pub(crate) fn slots(&self) -> (Faces<'a>, usize) {
        match self.weld {
            Some(weld) => (self.faces.through(&weld.groups), weld.group_count),
            None => (self.faces, self.positions.len()),
        }
    }

    /// Checks everything but the values of the indices.
    pub(crate) fn check(&self) -> Result<()> {
        Error::check_vertex_count(self.positions.len())?;
        self.weld.map_or(Ok(()), |weld| weld.check_length(self.positions.len()))?;
        Error::require(self.written <= self.positions.len(), "the vertices to write", "no more than the geometry has")
    }
}
