//! Normals for data in host memory: the reference for the GPU, and usually faster than a trip to it.
//!
//! Large meshes use all cores, and the bits do not depend on how many there are.

mod access;
mod careful;
mod gather;
mod heightfield;
pub(crate) mod lanes;
mod normal;
mod quantity;
mod scatter;
pub(crate) mod validate;

use std::ops::Range;

pub use heightfield::{Height, heightfield_into, heightfield_update};

use self::scatter::Scatter;
use crate::{
    Dirty, Error, Faces, Format, Geometry, Layout, Options, Output, Plan, Positions, Report, Result, recycle::recycled,
    topology::schedule::Schedule,
};

/// One normal for each position. [`normals_into`] also gives the report.
///
/// # Errors
/// If an index is out of range, or the fallback is not finite.
pub fn normals(geometry: &Geometry<'_>, options: &Options) -> Result<Vec<[f32; 3]>> {
    geometry.check()?;
    let mut normals = vec![[0.0; 3]; geometry.written];
    normals_into(geometry, &mut normals, options)?;
    Ok(normals)
}

/// Overwrites `output`, which holds one element for each position.
///
/// Each thread keeps up to a few megabytes of scratch memory, so a call every frame does not
/// allocate.
///
/// # Errors
/// If an index is out of range, the fallback is not finite, or `output` has another length.
pub fn normals_into<'a>(geometry: &Geometry<'_>, output: impl Into<Output<'a>>, options: &Options) -> Result<Report> {
    let output = output.into();
    options.check()?;
    geometry.check()?;
    output.check_for_normals(geometry.written)?;
    let Geometry { positions, faces, .. } = geometry;
    Ok(Schedule::new(faces, positions.len())?.for_runs(output, &|run, output| {
        if faces.are_polygons() {
            return careful::polygons(geometry, &run, output, options);
        }
        normal::generate(positions, &Scatter { faces, run }, output, options)
    }))
}

/// Normals for a vertex buffer that holds both the `f32` positions and the normals.
///
/// `positions` says where the positions are. Each normal starts `normal_offset` bytes into
/// `vertices`, and follows at the same stride.
///
/// # Errors
/// As [`normals_into`], and if either attribute reaches past the end or overlaps the other.
pub fn normals_in_place(
    vertices: &mut [u8],
    positions: Layout,
    normal_offset: usize,
    faces: Faces<'_>,
    options: &Options,
) -> Result<Report> {
    let layout = Layout { offset: normal_offset, ..positions };
    let geometry = Geometry::from_views(Positions::strided::<f32>(vertices, positions)?, faces);
    layout.elements("output", 12).check_apart_from(&positions.elements("positions", 12))?;
    let mut normals = recycled!([f32; 3]);
    normals.resize(positions.count, [0.0; 3]);
    let report = normals_into(&geometry, &mut *normals, options)?;
    Output::strided(vertices, layout, Format::Float32x3)?.store_vectors(&normals);
    Ok(report)
}

/// Normals on the CPU, through a plan.
impl Plan {
    /// As [`normals_into`], for the plan's triangles. A shorter `output` gets the first normals.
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
        output: Output<'_>,
        options: &Options,
    ) -> Result<Report> {
        options.check()?;
        Error::check_length("vertices for the plan", self.vertex_count, positions.len())?;
        output.check_for_normals(output.len().min(self.vertex_count))?;
        Ok(gather::for_pieces(self, wanted, output, &|gather, output| {
            normal::generate(&positions, gather, output, options)
        }))
    }
}
