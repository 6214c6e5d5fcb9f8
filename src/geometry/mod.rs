//! Views of meshes in host memory. They borrow, and need no alignment.

mod faces;
mod layout;
mod output;
mod positions;

pub(crate) use faces::BLOCK;
pub use faces::{Faces, Index};
#[cfg(feature = "wgpu-31")]
pub(crate) use layout::Elements;
pub use layout::Layout;
pub use output::{Element, Output};
pub use positions::{Positions, Scalar};

use crate::{Error, Result};

/// Positions, and the faces that join them.
#[derive(Clone, Copy, Debug)]
pub struct Geometry<'a> {
    pub(crate) positions: Positions<'a>,
    pub(crate) faces: Faces<'a>,
    pub(crate) written: usize,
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
        Self { positions, faces, written: positions.len() }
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

    /// Checks everything but the values of the indices.
    pub(crate) fn check(&self) -> Result<()> {
        Error::check_vertex_count(self.positions.len())?;
        Error::require(self.written <= self.positions.len(), "the vertices to write", "no more than the geometry has")
    }
}
