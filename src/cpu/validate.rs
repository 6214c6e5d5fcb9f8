//! Compares normals from anywhere with the reference.

use std::f64::consts::PI;

use glam::Vec3;

use crate::{Error, Geometry, Options, Result};

/// How far normals are from the reference, in radians.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Deviation {
    /// The largest angle.
    pub worst_angle: f64,
    /// The mean angle over all vertices.
    pub mean_angle: f64,
    /// The first vertex with the largest angle, or `None` for an empty mesh.
    pub worst_vertex: Option<usize>,
}

/// Compares the directions of `normals`, one for each position, with the CPU's.
///
/// A normal that is not finite counts as π off, and so does a zero where the reference has a
/// direction, or the reverse. Where a vertex's faces nearly cancel, two correct paths can differ
/// by more than usual.
///
/// # Errors
/// If an index is out of range, the fallback is not finite, or `normals` has another length.
pub fn validate(geometry: &Geometry<'_>, normals: &[[f32; 3]], options: &Options) -> Result<Deviation> {
    let reference = super::normals(geometry, options)?;
    Error::check_length("normals", reference.len(), normals.len())?;
    let mut deviation = Deviation::default();
    for (vertex, (&expected, &found)) in reference.iter().zip(normals).enumerate() {
        let angle = angle_between(expected.into(), found.into());
        deviation.mean_angle += angle / reference.len() as f64;
        if deviation.worst_vertex.is_none() || angle > deviation.worst_angle {
            (deviation.worst_angle, deviation.worst_vertex) = (angle, Some(vertex));
        }
    }
    Ok(deviation)
}

fn angle_between(expected: Vec3, found: Vec3) -> f64 {
    if !found.is_finite() || (expected == Vec3::ZERO) != (found == Vec3::ZERO) {
        return PI;
    }
    let (expected, found) = (expected.as_dvec3(), found.as_dvec3());
    // Adding zero keeps two zero vectors at atan2(0, +0), which is 0.
    expected.cross(found).length().atan2(expected.dot(found) + 0.0)
}
