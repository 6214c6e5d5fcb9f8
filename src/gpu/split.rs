use glam::DVec3;

use crate::Positions;

/// Positions in [`Format::Float32x3Split`](crate::Format::Float32x3Split), which keeps 48 bits of
/// each coordinate.
///
/// They are measured from the point of their bounding box nearest zero, so they serve for normals
/// and not for drawing.
pub fn split_positions(positions: Positions<'_>) -> Vec<[f32; 6]> {
    let origin = positions.origin();
    (0..positions.len()).map(|vertex| split(DVec3::from(positions.get(vertex)) - origin)).collect()
}

pub(super) fn split(point: DVec3) -> [f32; 6] {
    let high = point.as_vec3();
    bytemuck::cast([high, (point - high.as_dvec3()).as_vec3()])
}
