//! The loop that people write by hand.
#![allow(dead_code, reason = "each benchmark takes a few")]

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use wgpu_normals::{Weight, Weld};

use crate::meshes::Mesh;

pub fn normals(mesh: &Mesh, weight: Weight) -> Vec<Vec3> {
    let single = |vertex: usize| Vec3::from(mesh.positions[vertex]);
    match weight {
        Weight::Area => sum(mesh, single, |[a, b, c]| [(b - a).cross(c - a); 3]),
        Weight::Equal => sum(mesh, single, |[a, b, c]| [(b - a).cross(c - a).normalize_or_zero(); 3]),
        Weight::Angle => sum(mesh, single, |[a, b, c]| {
            let unit = (b - a).cross(c - a).normalize_or_zero();
            let (ab, bc, ca) = (b - a, c - b, a - c);
            [unit * ab.angle_between(-ca), unit * bc.angle_between(-ab), unit * ca.angle_between(-bc)]
        }),
    }
}

/// Not `array::map`, which can stay a call, and then flatters us.
#[inline(always)]
fn corners<P>(&[a, b, c]: &[u32; 3], point: impl Fn(usize) -> P) -> [P; 3] {
    [point(a as usize), point(b as usize), point(c as usize)]
}

fn sum<P>(mesh: &Mesh, point: impl Fn(usize) -> P, terms: impl Fn([P; 3]) -> [Vec3; 3]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in mesh.triangles() {
        let terms = terms(corners(triangle, &point));
        triangle.iter().zip(terms).for_each(|(&vertex, term)| normals[vertex as usize] += term);
    }
    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    normals
}

pub fn of_doubles(positions: &[[f64; 3]], mesh: &Mesh) -> Vec<Vec3> {
    sum(mesh, |vertex| DVec3::from(positions[vertex]), |[a, b, c]| [(b - a).as_vec3().cross((c - a).as_vec3()); 3])
}

pub fn of_polygons<const BY_ANGLE: bool>(positions: &[[f32; 3]], indices: &[u32], starts: &[u32]) -> Vec<Vec3> {
    let (mut normals, point) =
        (vec![Vec3::ZERO; positions.len()], |vertex: u32| Vec3::from(positions[vertex as usize]));
    for corners in starts.windows(2).map(|ends| &indices[ends[0] as usize..ends[1] as usize]) {
        let edge = |vertex| point(vertex) - point(corners[0]);
        let term: Vec3 = corners[1..].windows(2).map(|pair| edge(pair[0]).cross(edge(pair[1]))).sum();
        if BY_ANGLE {
            let (unit, mut before) = (term.normalize_or_zero(), corners[corners.len() - 1]);
            for (&vertex, &next) in corners.iter().zip(corners[1..].iter().chain(corners)) {
                let angle = (point(next) - point(vertex)).angle_between(point(before) - point(vertex));
                (normals[vertex as usize], before) = (normals[vertex as usize] + unit * angle, vertex);
            }
        } else {
            corners.iter().for_each(|&vertex| normals[vertex as usize] += term);
        }
    }
    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    normals
}

pub fn welded(mesh: &Mesh, weld: &Weld) -> Vec<Vec3> {
    let (mut sums, groups) = (vec![Vec3::ZERO; weld.group_count()], weld.groups());
    for triangle in mesh.triangles() {
        let [a, b, c] = corners(triangle, |vertex| Vec3::from(mesh.positions[vertex]));
        triangle.iter().for_each(|&vertex| sums[groups[vertex as usize] as usize] += (b - a).cross(c - a));
    }
    shared_out(sums, weld).collect()
}

pub fn outline(normals: &[[f32; 3]], weld: &Weld, output: &mut [Vec3]) {
    let mut sums = vec![Vec3::ZERO; weld.group_count()];
    weld.groups().iter().zip(normals).for_each(|(&group, &normal)| sums[group as usize] += Vec3::from(normal));
    output.iter_mut().zip(shared_out(sums, weld)).for_each(|(output, normal)| *output = normal);
}

fn shared_out(mut sums: Vec<Vec3>, weld: &Weld) -> impl Iterator<Item = Vec3> {
    sums.iter_mut().for_each(|sum| *sum = sum.normalize_or_zero());
    weld.groups().iter().map(move |&group| sums[group as usize])
}

/// A vertex is a position, a normal and a texture coordinate.
pub fn in_place(vertices: &mut [(Vec3, Vec3, [f32; 2])], mesh: &Mesh) {
    vertices.iter_mut().for_each(|vertex| vertex.1 = Vec3::ZERO);
    for triangle in mesh.triangles() {
        let [a, b, c] = corners(triangle, |vertex| vertices[vertex].0);
        triangle.iter().for_each(|&vertex| vertices[vertex as usize].1 += (b - a).cross(c - a));
    }
    vertices.iter_mut().for_each(|vertex| vertex.1 = vertex.1.normalize_or_zero());
}

/// Central differences, which ignore the cells' diagonal, with the border's heights repeated.
pub fn of_heights<T>(heights: &[f32], columns: usize, normals: &mut [T], pack: impl Fn(Vec3) -> T) {
    let rows = heights.len() / columns;
    for (row, normals) in normals.chunks_mut(columns).enumerate() {
        let line = |row: usize| &heights[row * columns..][..columns];
        let (north, here, south) = (line(row.saturating_sub(1)), line(row), line((row + 1).min(rows - 1)));
        for (column, normal) in normals.iter_mut().enumerate() {
            let across = here[column.saturating_sub(1)] - here[(column + 1).min(columns - 1)];
            *normal = pack(Vec3::new(across, 2.0, north[column] - south[column]).normalize());
        }
    }
}

pub fn packed<T>(normals: &[Vec3], output: &mut [T], pack: impl Fn(Vec3) -> T) {
    output.iter_mut().zip(normals).for_each(|(output, &normal)| *output = pack(normal));
}

/// Not `round`, which is a call without SSE4.1, and then flatters us.
fn snorm(value: f32, max: f32) -> i32 {
    (value * max + 0.5f32.copysign(value)) as i32
}

pub fn snorm8(normal: Vec3) -> [i8; 4] {
    [snorm(normal.x, 127.0) as i8, snorm(normal.y, 127.0) as i8, snorm(normal.z, 127.0) as i8, 0]
}

pub fn octahedral(normal: Vec3) -> [i16; 2] {
    let point = normal.xy() / normal.abs().element_sum();
    let point = if normal.z < 0.0 { (1.0 - Vec2::new(point.y, point.x).abs()).copysign(point) } else { point };
    [snorm(point.x, 32767.0) as i16, snorm(point.y, 32767.0) as i16]
}
