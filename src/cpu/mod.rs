//! Normals and tangents for data in host memory: the reference for the GPU, and usually faster than a trip to it.
//!
//! Large meshes use all cores, and the bits do not depend on how many there are.

mod access;
mod add;
mod backward;
mod careful;
mod flat;
mod gather;
mod heightfield;
pub(crate) mod hubs;
mod in_place;
pub(crate) mod lanes;
#[cfg(feature = "mikktspace")]
mod mikktspace;
mod normal;
mod outline;
mod planned;
mod quantity;
mod scatter;
mod sieve;
mod stencil;
mod tangent;
pub(crate) mod validate;

pub(crate) use flat::face_normals;
pub use heightfield::{Height, heightfield_into, heightfield_update};
pub use in_place::{normals_in_place, tangents_in_place};
#[cfg(feature = "mikktspace")]
pub use mikktspace::mikktspace;
pub use outline::outline_into;
pub(crate) use {backward::backward_corners, tangent::orthonormal};

use self::{quantity::Made, scatter::Scatter, tangent::Inputs};
use crate::{
    Geometry, Options, Output, Report, Result, UvOrigin, Vectors, Weld,
    recycle::recycled,
    topology::schedule::{Run, Schedule},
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
/// Each thread keeps up to a few megabytes of scratch memory, so a call every frame allocates
/// nothing but, for a large mesh, the few bytes that hand work to other threads.
///
/// # Errors
/// If an index is out of range, the fallback is not finite, or `output` has another length.
pub fn normals_into<'a>(geometry: &Geometry<'_>, output: impl Into<Output<'a>>, options: &Options) -> Result<Report> {
    let output = output.into();
    options.check()?;
    geometry.check()?;
    output.check_for_normals(geometry.written)?;
    let Some(weld) = geometry.weld.filter(|weld| weld.joins_any()) else {
        return normals_by_slot(&Geometry { weld: None, ..*geometry }, output, options);
    };
    let mut shared = recycled!([f32; 3]);
    shared.fill_with_zeros(weld.group_count);
    let report = normals_by_slot(geometry, (&mut *shared).into(), &options.fallback(NO_NORMAL))?;
    Ok(share_out(weld, &shared, report, output, options))
}

fn normals_by_slot(geometry: &Geometry<'_>, output: Output<'_>, options: &Options) -> Result<Report> {
    let (slots, slot_count) = geometry.slots();
    Ok(Schedule::new(&slots, slot_count)?
        .for_runs(output, &|run, output| normals_of_run(geometry, run, options).store(output)))
}

#[inline]
fn normals_of_run(geometry: &Geometry<'_>, run: Run<'_>, options: &Options) -> Made {
    if geometry.faces.are_polygons() {
        return careful::polygons(geometry, &run, options);
    }
    normal::generate(&geometry.positions, &Scatter::new(geometry, run), options)
}

/// The fallback of a weld group, so that each of its vertices can be counted.
pub(crate) const NO_NORMAL: [f32; 3] = [f32::NAN; 3];

/// Hands each group's normal to its vertices.
pub(crate) fn share_out(
    weld: &Weld,
    shared: &[[f32; 3]],
    report: Report,
    mut output: Output<'_>,
    options: &Options,
) -> Report {
    let Report { fallbacks, .. } = output.for_runs(1 << 16, |first, mut output| {
        let mut report = Report::default();
        output.store(weld.groups[first..first + output.len()].iter().map(|&group| {
            let normal = shared[group as usize];
            report.fallbacks += u64::from(normal[0].is_nan());
            glam::Vec3::from(if normal[0].is_nan() { options.fallback } else { normal }).extend(0.0)
        }));
        report
    });
    Report { fallbacks, ..report }
}

/// Overwrites `output` with a unit tangent for each position, perpendicular to its normal, and with
/// the bitangent's sign in w. It is made from the sums of dP/du and dP/dv, so it is fast, and it
/// splits no vertex. A baked normal map needs `mikktspace` instead.
///
/// A weld is ignored, since tangents differ across a UV seam. A vertex whose faces have no area in
/// the texture gets an arbitrary perpendicular, and is counted in the report's fallbacks.
///
/// # Errors
/// If an index is out of range, the faces are polygons, or an attribute has another length.
pub fn tangents_into<'a>(
    geometry: &Geometry<'_>,
    normals: impl Into<Vectors<'a, 3>>,
    uvs: impl Into<Vectors<'a, 2>>,
    output: impl Into<Output<'a>>,
    origin: UvOrigin,
) -> Result<Report> {
    let inputs = Inputs { positions: geometry.positions, normals: normals.into(), uvs: uvs.into(), origin };
    tangents(geometry, &inputs, output.into())
}

fn tangents(geometry: &Geometry<'_>, inputs: &Inputs<'_>, output: Output<'_>) -> Result<Report> {
    geometry.check()?;
    geometry.faces.require_triangles()?;
    inputs.check_with(&output, geometry.written)?;
    let schedule = Schedule::new(&geometry.faces, geometry.positions.len())?;
    let unwelded = Geometry { weld: None, ..*geometry };
    Ok(schedule.for_runs(output, &|run, output| inputs.generate(&Scatter::new(&unwelded, run)).store(output)))
}

/// A stored normal that is zero or not finite counts as missing.
pub(crate) fn is_usable(normal: &[f32; 3]) -> bool {
    glam::Vec3::from(*normal).is_finite() && *normal != [0.0; 3]
}

/// Puts the usable ones of `stored` back among `normals`, and counts them.
pub(crate) fn keep_usable(normals: &mut [[f32; 3]], stored: &[[f32; 3]]) -> usize {
    normals
        .iter_mut()
        .zip(stored)
        .filter(|(_, stored)| is_usable(stored))
        .map(|(normal, stored)| *normal = *stored)
        .count()
}
