//! The definition of a normal and its accuracy, in `f64`. It shares no code with the library.

use glam::{DVec3, Vec3};
use wgpu_normals::{Geometry, Options, Weight, Winding};

#[derive(Clone, Default)]
struct Vertex {
    sum: DVec3,
    valence: u32,
    /// The largest product of a face's two shortest edges or, with other weights than area, the
    /// largest inverse sine of a face's widest angle.
    scale: f64,
    /// The total size of the terms of faces so flat that they may be left out.
    optional: f64,
}

fn sums(geometry: &Geometry<'_>, weight: Weight) -> Vec<Vertex> {
    let mut vertices = vec![Vertex::default(); geometry.positions().len()];
    geometry.faces().for_each(|face| {
        let point = |corner: usize| DVec3::from(geometry.positions().get(face[corner % 3] as usize));
        let edges_at = |corner: usize| (point(corner + 1) - point(corner), point(corner + 2) - point(corner));
        let opposite = |corner: usize| point(corner + 1).distance(point(corner + 2));
        let widest = (0..3).max_by(|&a, &b| opposite(a).total_cmp(&opposite(b))).unwrap();
        let (u, w) = edges_at(widest);
        let (cross, product) = (u.cross(w), u.length() * w.length());
        if !cross.is_finite() || cross == DVec3::ZERO {
            return;
        }
        let sine = cross.length() / product;
        for (corner, &vertex) in face.iter().enumerate() {
            let (u, w) = edges_at(corner);
            let (term, scale, flattest) = match weight {
                Weight::Area => (cross, product, 2e-6),
                Weight::Equal => (cross.normalize(), sine.recip(), 2e-4),
                Weight::Angle => (cross.normalize() * cross.length().atan2(u.dot(w)), sine.recip(), 2e-4),
            };
            let vertex = &mut vertices[vertex as usize];
            vertex.sum += term;
            vertex.valence += 1;
            vertex.scale = vertex.scale.max(scale);
            vertex.optional += if sine < flattest { term.length() } else { 0.0 };
        }
    });
    vertices
}

pub fn angle(a: impl Into<DVec3>, b: [f32; 3]) -> f64 {
    let (a, b) = (a.into(), Vec3::from(b).as_dvec3());
    assert!(b != DVec3::ZERO, "expected the direction {a}, found zero");
    a.cross(b).length().atan2(a.dot(b))
}

#[track_caller]
pub fn assert_near(found: [f32; 3], expected: [f64; 3]) {
    assert!(angle(expected, found) < 2e-5, "expected {expected:?}, found {found:?}");
}

/// Asserts all that is promised of a triangle mesh's normals. The fallback must not be a unit
/// vector. Returns the number of vertices whose direction is promised.
#[track_caller]
pub fn check(geometry: &Geometry<'_>, options: &Options, normals: &[[f32; 3]]) -> usize {
    assert_eq!(normals.len(), geometry.positions().len());
    let sign = if options.winding == Winding::Clockwise { -1.0 } else { 1.0 };
    let mut promised = 0;
    for (number, (vertex, &normal)) in sums(geometry, options.weight).iter().zip(normals).enumerate() {
        let size = vertex.sum.length();
        let health = if size == 0.0 { 0.0 } else { size / (f64::from(vertex.valence) * vertex.scale) };
        let context = || format!("vertex {number}: {normal:?}, sum {}, h {health:e}, {options:?}", vertex.sum);
        if normal == options.fallback {
            assert!(health < 1e-5 || vertex.optional > 0.0 && health < 1e-2, "fallback at {}", context());
            continue;
        }
        assert!((Vec3::from(normal).length() - 1.0).abs() < 1e-6, "not unit at {}", context());
        let cancels = health < 1e-14 && vertex.optional == 0.0 && size < 1e-14 * vertex.scale;
        assert!(
            !cancels || vertex.valence > 64 || options.weight != Weight::Area && size > 0.0,
            "noise at {}",
            context()
        );
        if health >= 1e-2 {
            let tolerance = if vertex.valence > 256 { 1e-4 } else { 2e-5 } + vertex.optional / size;
            let error = angle(sign * vertex.sum, normal);
            assert!(error <= tolerance, "off by {error:e} at {}", context());
            promised += 1;
        }
    }
    promised
}
