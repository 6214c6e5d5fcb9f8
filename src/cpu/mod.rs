//! Normals for data in host memory: the reference for the GPU, and usually faster than a trip to it.
//!
//! Large meshes use all cores, and the bits do not depend on how many there are.

mod access;
mod careful;
mod lanes;
mod normal;
mod recycle;
mod scatter;
mod schedule;
pub(crate) mod validate;

use crate::{Faces, Geometry, Layout, Options, Output, Positions, Report, Result};

/// One normal for each position. [`normals_into`] also gives the report.
///
/// # Errors
/// If an index is out of range, or the fallback is not finite.
pub fn normals(geometry: &Geometry<'_>, options: &Options) -> Result<Vec<[f32; 3]>> {
    let mut normals = vec![[0.0; 3]; geometry.positions.len()];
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
    geometry.check(output.len())?;
    normal::generate(geometry, output, options)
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
    recycle::with(&recycle::NORMALS, |normals| {
        let geometry = Geometry::from_views(Positions::strided::<f32>(vertices, positions)?, faces);
        layout.elements("output", 12).check_apart_from(&positions.elements("positions", 12))?;
        normals.resize(positions.count, [0.0; 3]);
        let report = normals_into(&geometry, &mut *normals, options)?;
        Output::strided(vertices, layout)?.store_vectors(normals);
        Ok(report)
    })
}
