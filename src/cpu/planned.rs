//! Normals and tangents on the CPU, through a plan.

use std::ops::Range;

use super::{gather, normal, tangent::Inputs};
use crate::{Dirty, Error, Options, Output, Plan, Positions, Report, Result, UvOrigin, Vectors, recycle::recycled};

impl Plan {
    /// As [`cpu::normals_into`](super::normals_into), for the plan's triangles. A shorter `output` gets the first normals.
    ///
    /// # Errors
    /// If the plan is for another number of vertices, `output` is longer, or the fallback is not finite.
    pub fn normals_into<'a>(
        &self,
        positions: Positions<'_>,
        output: impl Into<Output<'a>>,
        options: &Options,
    ) -> Result<Report> {
        self.gather(positions, &self.meshes, output.into(), options)
    }

    /// Rewrites only the `dirty` normals, with the bits that [`normals_into`](Self::normals_into)
    /// would give them.
    ///
    /// # Errors
    /// As [`normals_into`](Self::normals_into), and if `dirty` is from another plan.
    pub fn update<'a>(
        &self,
        positions: Positions<'_>,
        dirty: &Dirty,
        output: impl Into<Output<'a>>,
        options: &Options,
    ) -> Result<Report> {
        dirty.check_plan(self.vertex_count, self.triangle_count)?;
        let mut wanted = recycled!(Range<u32>);
        wanted.extend(dirty.ranges());
        self.gather(positions, &wanted, output.into(), options)
    }

    fn gather(
        &self,
        positions: Positions<'_>,
        wanted: &[Range<u32>],
        mut output: Output<'_>,
        options: &Options,
    ) -> Result<Report> {
        options.check()?;
        Error::check_length("vertices for the plan", self.vertex_count, positions.len())?;
        output.check_for_normals(output.len().min(self.vertex_count))?;
        let report = gather::for_pieces(self, wanted, &mut output, &|gather, output| {
            normal::generate(&positions, gather, output, options)
        });
        for range in wanted {
            for &[follower, leader] in self.followers_in(range.start..range.end.min(output.len() as u32)) {
                output.copy(leader as usize, follower as usize);
            }
        }
        Ok(report)
    }

    /// As [`cpu::tangents_into`](super::tangents_into), for the plan's triangles.
    ///
    /// # Errors
    /// If an attribute has another length than the plan, `output` is longer, or the plan is welded.
    pub fn tangents_into<'a>(
        &self,
        positions: Positions<'_>,
        normals: impl Into<Vectors<'a, 3>>,
        uvs: impl Into<Vectors<'a, 2>>,
        output: impl Into<Output<'a>>,
        origin: UvOrigin,
    ) -> Result<Report> {
        let (inputs, mut output) =
            (Inputs { positions, normals: normals.into(), uvs: uvs.into(), origin }, output.into());
        Self::check_for_tangents(self.is_welded())?;
        Error::check_length("vertices for the plan", self.vertex_count, positions.len())?;
        inputs.check_with(&output, output.len().min(self.vertex_count))?;
        Ok(gather::for_pieces(self, &self.meshes, &mut output, &|gather, output| inputs.generate(gather, output)))
    }
}
