//! The loop that people write by hand.

use glam::Vec3;
use wgpu_normals::Weight;

use crate::meshes::Mesh;

pub fn normals(mesh: &Mesh, weight: Weight) -> Vec<Vec3> {
    match weight {
        Weight::Area => sum(mesh, |[a, b, c]| [(b - a).cross(c - a); 3]),
        Weight::Equal => sum(mesh, |[a, b, c]| [(b - a).cross(c - a).normalize_or_zero(); 3]),
        Weight::Angle => sum(mesh, |[a, b, c]| {
            let unit = (b - a).cross(c - a).normalize_or_zero();
            [(a, b, c), (b, c, a), (c, a, b)]
                .map(|(corner, next, last)| unit * (next - corner).angle_between(last - corner))
        }),
    }
}

fn sum(mesh: &Mesh, terms: impl Fn([Vec3; 3]) -> [Vec3; 3]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in mesh.triangles() {
        let terms = terms(triangle.map(|vertex| Vec3::from(mesh.positions[vertex as usize])));
        triangle.iter().zip(terms).for_each(|(&vertex, term)| normals[vertex as usize] += term);
    }
    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    normals
}
