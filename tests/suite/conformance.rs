//! What every path must do.

use glam::{Quat, Vec3};
use wgpu_normals::{Geometry, Options, Weight, Winding};

use crate::{
    meshes::Mesh,
    oracle::{self, assert_near},
    paths::{Path, WEIGHTS, bits, from_octahedral, on_every_path},
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    on_every_path(crate::named![
        grids_in_any_order,
        any_scale_in_one_mesh,
        extreme_scales_give_a_near_normal_or_the_fallback,
        huge_and_tiny_faces_at_one_vertex,
        needles,
        nearly_straight_corners,
        collinear_faces_spoil_no_neighbour,
        two_sided_sheets_get_the_fallback,
        nearly_cancelling_faces_keep_their_direction,
        fans_of_any_valence,
        thin_fans_in_a_row,
        non_finite_faces_are_left_out,
        empty_meshes_and_partial_triangles,
        winding_and_fallback,
        weights_on_a_box,
        doubles_far_from_the_origin,
        the_same_bits_every_time,
        packed_outputs,
        a_chunk_writes_only_its_own_vertices,
        a_chunk_of_a_roof_keeps_the_ridge,
        chunks_of_needles_agree_at_their_border,
        more_workgroups_than_one_dimension_holds,
    ])
}

const UP: [f32; 3] = [0.0, 0.0, 1.0];

fn tilted(mesh: Mesh, turn: f32) -> Mesh {
    let rotation = Quat::from_scaled_axis(Vec3::new(0.3, 0.7, 1.1) * turn);
    mesh.moved(|point| (rotation * Vec3::from(point)).into())
}

fn right_triangle(width: f32, height: f32) -> Mesh {
    Mesh::new(&[[0.0; 3], [width, 0.0, 0.0], [0.0, height, 0.0]], &[0, 1, 2])
}

fn grids_in_any_order(path: Path) {
    let grid = Mesh::grid(211, 193);
    for mesh in [grid.shuffled(1), Mesh::grid(90, 70).subdivided(), Mesh::grid(20, 30).soup(), grid] {
        assert!(path.checked_with_each_weight(&mesh).iter().flatten().all(|normal| normal[1] > 0.0));
    }
}

fn any_scale_in_one_mesh(path: Path) {
    let (mut flat, mut curved) = (Mesh::default(), Mesh::default());
    for scale in (-15..=15).map(|exponent| 10f32.powi(exponent)) {
        flat.append(&right_triangle(scale, scale));
        curved.append(&tilted(Mesh::grid(4, 4), 1.0).moved(|point| point.map(|c| c * scale)));
    }
    assert!(path.checked_with_each_weight(&flat).iter().flatten().all(|&normal| normal == UP));
    assert!(!path.checked_with_each_weight(&curved).concat().contains(&[0.0; 3]));
}

fn extreme_scales_give_a_near_normal_or_the_fallback(path: Path) {
    let (face, mut mesh) = (tilted(right_triangle(1.0, 1.0), 0.8), Mesh::default());
    let expected = Path::Cpu.checked(&face, &Options::default())[0].map(f64::from);
    for (step, valence) in (-120 * 8..127 * 8).flat_map(|step| [1, 6, 40].map(|valence| (step, valence))) {
        let face = Mesh::new(&face.positions, &face.indices.repeat(valence));
        mesh.append(&face.moved(|point| point.map(|c| c * (step as f32 / 8.0).exp2())));
    }
    for options in WEIGHTS.map(|weight| Options::default().weight(weight).fallback(UP)) {
        let (normals, mut folded) =
            (path.run(&mesh.positions, &mesh.indices, &options).0, vec![[0; 2]; mesh.positions.len()]);
        path.run_into(&mesh.positions, &mesh.indices, &mut folded, &options);
        for (normal, folded) in normals.into_iter().zip(folded) {
            // Just above underflow, a sum has only a few quanta.
            assert!(normal == UP || oracle::angle(expected, normal) < 0.1 && Vec3::from(normal).is_normalized());
            assert!(oracle::angle(normal.map(f64::from), from_octahedral(folded)) < 7e-5, "{folded:?} for {normal:?}");
        }
    }
}

fn huge_and_tiny_faces_at_one_vertex(path: Path) {
    let positions = [[0.0; 3], [1e15, 0.0, 0.0], [0.0, 1e15, 0.0], [0.0, 1e-15, 0.0], [0.0, 0.0, 1e-15]];
    let [area, _, equal] = path.checked_with_each_weight(&Mesh::new(&positions, &[0, 1, 2, 0, 3, 4]));
    assert_near(area[0], [0.0, 0.0, 1.0]);
    assert_near(area[4], [1.0, 0.0, 0.0]);
    assert_near(equal[0], [1.0, 0.0, 1.0]);
}

fn needles(path: Path) {
    let mut mesh = Mesh::default();
    for (number, (long, short)) in
        [(1.0, 1e-2), (1.0, 1e-4), (1.0, 1e-7), (1e6, 1e-6), (1e15, 1e-15)].into_iter().enumerate()
    {
        for first in 0..3 {
            let mut needle = tilted(right_triangle(long, short), number as f32 + 0.4);
            needle.indices.rotate_left(first);
            mesh.append(&needle);
        }
    }
    assert!(!path.checked_with_each_weight(&mesh).concat().contains(&[0.0; 3]));
    let doubles: Vec<_> = mesh.positions.iter().map(|point| point.map(f64::from)).collect();
    let (normals, _) = path.run(&doubles, &mesh.indices, &Options::default());
    assert_eq!(oracle::check(&mesh.geometry(), &Options::default(), &normals), doubles.len());
}

/// With angle weights, such a corner is promised a direction at a third of the sine that others need.
fn nearly_straight_corners(path: Path) {
    let (mut random, mut mesh) = (fastrand::Rng::with_seed(1), Mesh::default());
    for _ in 0..20_000 {
        let [centre, along, aside] = [(); 3].map(|()| Vec3::from_array([(); 3].map(|()| random.f32() - 0.5)));
        let back = -along + along.cross(aside).normalize() * along.length() / (100.0 + 220.0 * random.f32());
        let points = [centre, centre + along, centre + back * (0.2 + random.f32())];
        mesh.append(&Mesh::new(&points.map(|point| point.to_array()), &[0, 1, 2]));
    }
    path.checked_with_each_weight(&mesh);
}

fn collinear_faces_spoil_no_neighbour(path: Path) {
    let line = [0.1, 0.7, -0.3];
    let [far, further] = [1024.0, -4096.0].map(|factor| line.map(|c: f32| c * factor));
    let positions = [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [4.0, 0.0, 0.0], far, further];
    let mesh = Mesh::new(&positions, &[0, 1, 2, 0, 1, 3, 0, 4, 5, 1, 1, 2, 2, 2, 2]);
    for normals in path.checked_with_each_weight(&mesh) {
        assert_eq!(normals, [[UP; 3], [[0.0; 3]; 3]].concat());
    }
}

fn two_sided_sheets_get_the_fallback(path: Path) {
    let mut random = fastrand::Rng::with_seed(2);
    let mut mesh = tilted(Mesh::grid(12, 12), 1.0);
    mesh.append(&tilted(Mesh::fan(32, 1.0, || random.f32()), 2.0));
    let backs: Vec<u32> = mesh.triangles().iter().flat_map(|&[a, b, c]| [b, a, c]).collect();
    mesh.indices.extend(backs);
    // A slanted parallelogram whose two sides have different diagonals.
    let quad = [[0.0; 3], [3.0, 1.0, 7.0], [8.0, -10.0, 9.0], [5.0, -11.0, 2.0]];
    let crossed = Mesh::new(&quad, &[0, 1, 2, 0, 2, 3, 3, 2, 1, 3, 1, 0]);
    assert!(path.checked_with_each_weight(&mesh).iter().flatten().all(|&normal| normal == [0.0; 3]));
    assert_eq!(path.checked(&crossed, &Options::default().weight(Weight::Angle)), [[0.0; 3]; 4]);
}

fn nearly_cancelling_faces_keep_their_direction(path: Path) {
    let mut mesh = Mesh::default();
    for step in 0..600 {
        let gap = 10f32.powf(-5.0 + step as f32 / 150.0);
        let fold = Mesh::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 1.0, gap]], &[0, 1, 2, 1, 0, 3]);
        mesh.append(&tilted(fold, step as f32));
        mesh.append(&tilted(Mesh::new(&[[0.0; 3], [1.0, 0.0, 0.0], [-1.0, gap, 0.0]], &[0, 1, 2]), step as f32));
    }
    path.checked_with_each_weight(&mesh);
}

fn fans_of_any_valence(path: Path) {
    for faces in [9, 23, 24, 32, 33, 257, 3000, 150_000] {
        for normals in path.checked_with_each_weight(&Mesh::fan(faces, 1.0, || 0.0)) {
            assert!(normals.iter().all(|&normal| normal == UP));
        }
        // Wide faces, whose terms are all as large as they can be, and of both signs.
        let spiral = tilted(Mesh::fan(faces, f64::from(faces / 5), || 0.25), 1.7);
        path.checked_with_each_weight(&spiral.with_shuffled_triangles(3));
    }
    let mut stack = tilted(right_triangle(1.9999, 1.0), 0.01);
    stack.indices = [stack.indices.repeat(70_000), [0, 2, 1].repeat(50_000)].concat();
    assert!(!path.checked_with_each_weight(&stack).concat().contains(&[0.0; 3]));
}

/// As in the caps and cones of a CAD part, where whole blocks of faces are needles.
fn thin_fans_in_a_row(path: Path) {
    let (mut mesh, mut random) = (Mesh::default(), fastrand::Rng::with_seed(4));
    for (number, faces) in (20..700).step_by(13).chain([4000]).enumerate() {
        let (scale, height) = (10f32.powi(random.i32(-10..10)), random.f32());
        let mut fan = tilted(Mesh::fan(faces, 1.0, || height), number as f32).moved(|point| point.map(|c| c * scale));
        fan.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|face| face.rotate_left(number % 3));
        mesh.append(&fan);
    }
    assert!(!path.checked_with_each_weight(&mesh).concat().contains(&[0.0; 3]));
}

fn non_finite_faces_are_left_out(path: Path) {
    let mut mesh = Mesh::grid(200, 200);
    let spoiled = [(1005, f32::NAN), (19_999 + 100, f32::INFINITY), (30_050, f32::NEG_INFINITY)];
    for (axis, (vertex, value)) in spoiled.into_iter().enumerate() {
        mesh.positions[vertex][axis] = value;
    }
    let doubles: Vec<_> = mesh.positions.iter().map(|point| point.map(f64::from)).collect();
    for options in WEIGHTS.map(|weight| Options::default().weight(weight)) {
        for (normals, report) in
            [path.run(&mesh.positions, &mesh.indices, &options), path.run(&doubles, &mesh.indices, &options)]
        {
            assert_eq!(oracle::check(&mesh.geometry(), &options, &normals), normals.len() - 3);
            assert_eq!((report.non_finite_faces, report.fallbacks, report.out_of_range_faces), (18, 3, 0));
        }
    }
}

fn empty_meshes_and_partial_triangles(path: Path) {
    let options = Options::default();
    assert!(path.checked(&Mesh::default(), &options).is_empty());
    let positions = right_triangle(1.0, 1.0).positions;
    assert_eq!(path.checked(&Mesh::new(&positions, &[]), &options), [[0.0; 3]; 3]);
    assert_eq!(path.checked(&Mesh::new(&positions, &[0, 1]), &options), [[0.0; 3]; 3]);
    assert_eq!(path.checked(&Mesh::new(&positions, &[0, 1, 2, 2, 99]), &options), [UP; 3]);
}

fn winding_and_fallback(path: Path) {
    let mut mesh = right_triangle(1.0, 1.0);
    mesh.positions.push([5.0; 3]);
    let options = Options::default().winding(Winding::Clockwise).fallback([0.0, -2.0, 0.5]);
    let down = [0.0, 0.0, -1.0];
    assert_eq!(bits(&path.checked(&mesh, &options)), bits(&[down, down, down, options.fallback]));
}

pub const BOX_QUADS: [[u32; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

/// A box of 1 x 2 x 4, whose vertex 7 is its top corner.
pub fn box_corners() -> Vec<[f32; 3]> {
    (0..8).map(|corner| [corner & 1, corner & 2, corner & 4].map(|c| c as f32)).collect()
}

fn weights_on_a_box(path: Path) {
    for halves in [[0, 1, 2, 0, 2, 3], [0, 1, 3, 1, 2, 3]] {
        let indices: Vec<_> = BOX_QUADS.iter().flat_map(|quad| halves.map(|corner| quad[corner])).collect();
        let [area, angle, _] = path.checked_with_each_weight(&Mesh::new(&box_corners(), &indices));
        assert_near(angle[7], [1.0; 3]);
        assert!(oracle::angle([1.0; 3], area[7]) > 0.1);
    }
}

fn doubles_far_from_the_origin(path: Path) {
    let triangle = [[500_000.0, 5_400_000.0, 100.0], [500_000.1, 5_400_000.0, 100.0], [500_000.0, 5_400_000.1, 100.1]];
    assert_near(path.run(&triangle, &[0, 1, 2], &Options::default()).0[0], [0.0, -1.0, 1.0]);

    // Patches with millimetre edges, kilometres apart: no one origin makes them fit in f32.
    let mesh = Mesh::grid(9, 9).repeated(4);
    let place = |(vertex, point): (usize, &[f32; 3])| {
        let [x, y, z] = point.map(|c| 1e-3 * f64::from(c) + 3e3 * (vertex / 81) as f64);
        [x + 500_000.0, y - 5_400_000.0, z]
    };
    let positions: Vec<_> = mesh.positions.iter().enumerate().map(place).collect();
    for options in WEIGHTS.map(|weight| Options::default().weight(weight)) {
        let (normals, _) = path.run(&positions, &mesh.indices, &options);
        assert_eq!(oracle::check(&Geometry::new(&positions, &mesh.indices), &options, &normals), positions.len());
    }
}

fn the_same_bits_every_time(path: Path) {
    let mut random = fastrand::Rng::with_seed(4);
    let mut mesh = Mesh::fan(100, 1.0, || random.f32());
    mesh.append(&Mesh::fan(2000, 400.0, || random.f32()));
    mesh.append(&Mesh::grid(30, 30));
    let first = path.checked_with_each_weight(&mesh);
    for run in 0..50 {
        if path.ignores_triangle_order() {
            mesh = mesh.with_shuffled_triangles(run as u64);
        }
        let (again, _) = path.run(&mesh.positions, &mesh.indices, &Options::default().weight(WEIGHTS[run % 3]));
        assert!(bits(&again) == bits(&first[run % 3]));
    }
}

fn more_workgroups_than_one_dimension_holds(path: Path) {
    let normals = path.checked(&Mesh::grid(1451, 1451), &Options::default());
    assert!(!normals.contains(&[0.0; 3]));
}

fn packed_outputs(path: Path) {
    let mut mesh = Mesh::new(&[[0.0; 3]], &[]);
    (0..100).for_each(|turn| {
        let size = 10f32.powi(turn % 31 - 15);
        let turned = tilted(Mesh::grid(2, 2), turn as f32).moved(|[x, y, z]| [y * size, z * size, x * size]);
        mesh.append(&tilted(turned, 0.37 * turn as f32));
    });
    let options = Options::default();
    let expected = path.checked(&mesh, &options);
    let (mut wide, mut narrow, mut folded) = (vec![[9i16; 4]; 401], vec![[9i8; 4]; 401], vec![[9i16; 2]; 401]);
    path.run_into(&mesh.positions, &mesh.indices, &mut wide, &options);
    path.run_into(&mesh.positions, &mesh.indices, &mut narrow, &options);
    path.run_into(&mesh.positions, &mesh.indices, &mut folded, &options);
    for (vertex, &[x, y, z]) in expected.iter().enumerate() {
        for (found, max) in [(wide[vertex].map(f32::from), 32767.0), (narrow[vertex].map(f32::from), 127.0)] {
            assert!((glam::Vec4::new(x, y, z, 0.0) * max).abs_diff_eq(found.into(), 0.51), "{found:?} for {x} {y} {z}");
        }
        let direction = if vertex == 0 { UP } else { [x, y, z] };
        assert!(oracle::angle(direction.map(f64::from), from_octahedral(folded[vertex])) < 7e-5);
    }
}

/// A chunk lists its own vertices first, and keeps the triangles of the whole mesh that touch them.
fn a_chunk_writes_only_its_own_vertices(path: Path) {
    let mesh = Mesh::grid(21, 14);
    let (whole, mut one_chunk) = (path.checked(&mesh, &Options::default()), mesh.positions.clone());
    path.run_into(&[&mesh.positions[..], &[UP]].concat(), &mesh.indices, &mut one_chunk, &Options::default());
    path.assert_alike(&one_chunk, &whole);
    for (vertex, normal) in chunk_normals(path, &mesh) {
        assert_eq!(bits(&[normal]), bits(&[one_chunk[vertex]]));
    }
}

fn a_chunk_of_a_roof_keeps_the_ridge(path: Path) {
    let roof = Mesh::roof();
    let mut ridge = vec![[f32::NAN; 3]; 2];
    path.run_into(&roof.positions, &roof.indices, &mut ridge, &Options::default());
    assert_eq!(bits(&ridge), bits(&path.checked(&roof, &Options::default())[..2]));
    assert_eq!(ridge, [UP; 2]);
}

fn chunks_of_needles_agree_at_their_border(path: Path) {
    let stretched = |[x, y, z]: [f32; 3]| [if x < 8.0 { x } else { 30.0 * x }, y, z];
    let normals = chunk_normals(path, &tilted(Mesh::grid(21, 90).moved(stretched), 1.0));
    let border: Vec<_> = normals.iter().filter(|(vertex, _)| vertex % 21 == 10).map(|&(_, normal)| normal).collect();
    assert_eq!(bits(&border[..90]), bits(&border[90..]));
}

/// The vertices and normals of a grid of 21 columns, from two chunks that share the middle one.
fn chunk_normals(path: Path, mesh: &Mesh) -> Vec<(usize, [f32; 3])> {
    let mut all = Vec::new();
    for columns in [0..=10, 10..=20] {
        let is_own = |vertex: &u32| columns.contains(&(vertex % 21));
        let (own, border): (Vec<u32>, Vec<u32>) = (0..mesh.positions.len() as u32).partition(is_own);
        let order = [&own[..], &border].concat();
        let positions: Vec<_> = order.iter().map(|&vertex| mesh.positions[vertex as usize]).collect();
        let corners = mesh.triangles().iter().filter(|triangle| triangle.iter().any(is_own)).flatten();
        let indices: Vec<_> =
            corners.map(|vertex| order.iter().position(|other| other == vertex).unwrap() as u32).collect();
        let mut normals = vec![[f32::NAN; 3]; own.len()];
        assert_eq!(path.run_into(&positions, &indices, &mut normals, &Options::default()).fallbacks, 0);
        all.extend(own.iter().map(|&vertex| vertex as usize).zip(normals));
    }
    all
}
