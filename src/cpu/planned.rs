//! Normals and tangents on the CPU, through a plan.

use std::ops::Range;

use super::{gather::Gather, normal, partial, quantity::Made, scatter::Scatter, tangent::Inputs, welded};
use crate::{
    Dirty, Error, Faces, Geometry, Options, Output, Plan, Positions, Report, Result, UvOrigin, Vectors, Weight,
    geometry::BLOCK, recycle::recycled, topology::plan::Ordered,
};

/// Vertices whose rings are summed and finished together, while their sums are in the nearest cache.
const PIECE_VERTICES: usize = 1 << 10;

/// Vertices whose rings are one piece of work for a thread.
const RUN_VERTICES: usize = 1 << 14;

/// One of the ways to sum a range of a plan's vertices.
enum Piece<'a> {
    Faces(Scatter<'a>),
    Rings(Gather<'a>),
}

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
        self.normals_of(positions, &self.meshes, output.into(), options)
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
        self.normals_of(positions, &wanted, output.into(), options)
    }

    fn normals_of(
        &self,
        positions: Positions<'_>,
        wanted: &[Range<u32>],
        mut output: Output<'_>,
        options: &Options,
    ) -> Result<Report> {
        options.check()?;
        Error::check_length("vertices for the plan", self.vertex_count, positions.len())?;
        output.check_for_normals(output.len().min(self.vertex_count))?;
        let ordered =
            self.ordered.as_ref().filter(|ordered| !ordered.is_large_and_dense || options.weight != Weight::Area);
        if let Some(ordered) = ordered {
            let geometry =
                Geometry::from_views(positions, Faces::triangles(&ordered.indices)).write_first(output.len());
            let geometry = ordered.weld.iter().fold(geometry, Geometry::welded);
            // Small meshes share their blocks of faces, as the parts of an update do.
            if wanted != self.meshes || (wanted.len() > 1 && self.triangle_count < 2 * BLOCK * wanted.len()) {
                let mut ranges = recycled!(Range<u32>);
                ranges.extend(self.covered(wanted, 0..output.len() as u32));
                return Ok(partial::update(&geometry, ordered, &ranges, output, options));
            }
            if let Some((weld, groups)) = ordered.weld.as_ref().zip(ordered.groups()) {
                return Ok(welded::scheduled(&geometry, weld, &groups, &ordered.schedule, output, options));
            }
        }
        let report = self.for_pieces(ordered, positions, wanted, &mut output, &|piece| match piece {
            Piece::Faces(scatter) => normal::generate(&positions, scatter, options),
            Piece::Rings(gather) => normal::generate(&positions, gather, options),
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
        self.tangents_of(&Inputs { positions, normals: normals.into(), uvs: uvs.into(), origin }, output.into())
    }

    fn tangents_of(&self, inputs @ &Inputs { positions, .. }: &Inputs<'_>, mut output: Output<'_>) -> Result<Report> {
        Self::check_for_tangents(self.is_welded())?;
        Error::check_length("vertices for the plan", self.vertex_count, positions.len())?;
        inputs.check_with(&output, output.len().min(self.vertex_count))?;
        Ok(self.for_pieces(self.ordered.as_ref(), positions, &self.meshes, &mut output, &|piece| match piece {
            Piece::Faces(scatter) => inputs.generate(scatter),
            Piece::Rings(gather) => inputs.generate(gather),
        }))
    }

    /// Calls `work` for each piece of the `wanted` ranges that the plan and the output cover.
    fn for_pieces(
        &self,
        ordered: Option<&Ordered>,
        positions: Positions<'_>,
        wanted: &[Range<u32>],
        output: &mut Output<'_>,
        work: &(dyn Fn(&Piece<'_>) -> Made + Sync),
    ) -> Report {
        let written = output.len();
        let run_len = match ordered {
            _ if wanted.iter().map(Range::len).sum::<usize>() <= RUN_VERTICES => written,
            Some(ordered) => ordered.schedule.summing_run_len(written),
            None => RUN_VERTICES,
        };
        output.for_runs(run_len, |first, mut output| {
            let (run, mut report) = (first as u32..(first + output.len()) as u32, Report::default());
            let mut sum = |piece: Piece<'_>, vertices: Range<u32>| {
                let output = output.part(vertices.start as usize - first..vertices.end as usize - first);
                report = report + work(&piece).store(output);
            };
            for range in self.covered(wanted, run.clone()) {
                let Some(ordered) = ordered else {
                    for start in range.clone().step_by(PIECE_VERTICES) {
                        let vertices = start..range.end.min(start.saturating_add(PIECE_VERTICES as u32));
                        sum(Piece::Rings(Gather { plan: self, vertices: vertices.clone() }), vertices);
                    }
                    continue;
                };
                let geometry = Geometry::from_views(positions, Faces::triangles(&ordered.indices)).write_first(written);
                let (places, mut blocks) = (range.start as usize..range.end as usize, recycled!(u32));
                let part = if range == run { ordered.schedule.run(places) } else { ordered.run(places, &mut blocks) };
                sum(Piece::Faces(Scatter::new(&geometry, None, part)), range);
            }
            report
        })
    }

    /// The parts of the `wanted` ranges that lie in `window` and in one of the plan's meshes.
    fn covered(&self, wanted: &[Range<u32>], window: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        overlaps(wanted, window).flat_map(|range| overlaps(&self.meshes, range))
    }
}

/// The parts of sorted `ranges` that lie in `window`.
pub(super) fn overlaps(ranges: &[Range<u32>], window: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    let ranges = ranges[ranges.partition_point(|range| range.end <= window.start)..].iter();
    ranges
        .take_while(move |range| range.start < window.end)
        .map(move |range| range.start.max(window.start)..range.end.min(window.end))
}
