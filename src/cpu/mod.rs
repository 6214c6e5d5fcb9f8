//! Normals and tangents for data in host memory: the reference for the GPU, and usually faster than a trip to it.
//!
//! Large meshes use all cores, and the bits do not depend on how many there are.

pub(crate) mod access;
mod add;
pub(crate) mod ahead;
mod backward;
mod careful;
mod finish;
mod flat;
mod gather;
mod heightfield;
pub(crate) mod hubs;
mod in_place;
mod kinds;
pub(crate) mod lanes;
mod marks;
#[cfg(feature = "mikktspace")]
mod mikktspace;
mod normal;
mod outline;
mod partial;
mod planned;
mod polygons;
mod quantity;
mod scatter;
mod sieve;
mod tangent;
mod unit;
pub(crate) mod validate;
pub(crate) mod welded;

pub(crate) use flat::face_normals;
pub use heightfield::{Height, heightfield_into, heightfield_update};
pub use in_place::{normals_in_place, tangents_in_place};
#[cfg(feature = "mikktspace")]
pub use mikktspace::mikktspace;
pub use outline::outline_into;
pub(crate) use {backward::backward_corners, tangent::orthonormal};

use glam::Vec3;

use self::{polygons::PolygonScatter, quantity::Made, scatter::Scatter, tangent::Inputs};
use crate::{
    Faces, Geometry, Options, Output, Report, Result, UvOrigin, Vectors,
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
    normals_to(geometry, output.into(), options)
}

fn normals_to(geometry: &Geometry<'_>, output: Output<'_>, options: &Options) -> Result<Report> {
    options.check()?;
    geometry.check()?;
    output.check_for_normals(geometry.written)?;
    let mut room = recycled!(u32);
    let geometry = &Geometry { faces: geometry.faces.decoded(&mut room), ..*geometry };
    if let Some(weld) = geometry.weld.filter(|weld| weld.joins_any()) {
        return welded::normals(geometry, weld, output, options);
    }
    let schedule = Schedule::new(&geometry.faces, geometry.positions.len())?;
    Ok(schedule.for_runs(output, &|run, output| normals_of_run(geometry, None, run, options).store(output)))
}

/// If there are `groups`, the faces with the weld group of each vertex, then the run is of those.
#[inline]
fn normals_of_run(geometry: &Geometry<'_>, groups: Option<&Faces<'_>>, run: Run<'_>, options: &Options) -> Made {
    let (positions, scatter) = (&geometry.positions, Scatter::new(geometry, groups, run));
    if geometry.faces.are_polygons() {
        let mut made = normal::generate(positions, &PolygonScatter(scatter), options);
        made.report.polygons_on_cpu = true;
        return made;
    }
    normal::generate(positions, &scatter, options)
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
    Ok(schedule.for_runs(output, &|run, output| inputs.generate(&Scatter::new(geometry, None, run)).store(output)))
}

/// A stored normal that is zero or not finite counts as missing.
pub(crate) fn is_usable(normal: &[f32; 3]) -> bool {
    Vec3::from(*normal).is_finite() && *normal != [0.0; 3]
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
