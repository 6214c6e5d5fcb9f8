//! What only the CPU has: unaligned layouts, polygons, threads and `validate`.

use glam::{DVec3, Vec3};
use wgpu_normals::{
    Element, Faces, Format, Geometry, Heightfield, Layout, Options, Output, Positions, Report, Weight, Weld, cpu,
    normals, validate,
};

use crate::{
    conformance::{BOX_QUADS, box_corners},
    meshes::Mesh,
    oracle::{self, assert_near},
    paths::{WEIGHTS, bits, from_octahedral},
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(
        false,
        crate::named![
            doubles_of_any_size_give_no_nan,
            unaligned_records_are_read_where_they_lie,
            every_format_takes_any_count_and_stride,
            only_the_normals_of_a_vertex_buffer_change,
            a_large_vertex_buffer_gets_the_bits_of_packed_normals,
            index_types_and_base_vertex,
            the_bits_do_not_depend_on_the_threads,
            a_polygon_counts_once_at_each_corner,
            concave_and_repeated_corners,
            polygons_of_any_size_sum_their_fans,
            mixed_polygons_sum_their_fans,
            the_angles_of_awkward_polygons_meet_the_definition,
            triangles_given_as_polygons_meet_the_definition,
            validate_finds_the_worst_vertex,
        ],
    )
}

fn spread<T: bytemuck::Pod>(items: &[T], gap: usize) -> (Vec<u8>, Layout) {
    let bytes = items.iter().flat_map(|item| [&vec![0xFF; gap], bytemuck::bytes_of(item)].concat()).collect();
    (bytes, Layout { offset: gap, stride: gap + size_of::<T>(), count: items.len() })
}

fn unaligned_records_are_read_where_they_lie() {
    let mesh = Mesh::grid(150, 140);
    let doubles: Vec<_> = mesh.positions.iter().map(|point| point.map(f64::from)).collect();
    let ((single_bytes, single_layout), (double_bytes, double_layout)) =
        (spread(&mesh.positions, 3), spread(&doubles, 1));
    let (indices, index_layout) = spread(mesh.triangles(), 1);
    let faces = Faces::strided::<u32>(&indices, index_layout).unwrap();
    for (positions, packed) in [
        (Positions::strided::<f32>(&single_bytes, single_layout), mesh.geometry()),
        (Positions::strided::<f64>(&double_bytes, double_layout), Geometry::new(&doubles, &mesh.indices)),
    ] {
        let (mut bytes, layout) = spread(&mesh.positions, 5);
        let output = Output::strided(&mut bytes, layout, Format::Float32x3).unwrap();
        cpu::normals_into(&Geometry::from_views(positions.unwrap(), faces), output, &Options::default()).unwrap();
        assert!(bytes == spread(&cpu::normals(&packed, &Options::default()).unwrap(), 5).0);
    }
}

fn every_format_takes_any_count_and_stride() {
    fn check<E: Element>(direction: impl Fn(E) -> [f32; 3]) {
        for rows in 2..6 {
            let (mesh, options) = (Mesh::grid(3, rows), Options::default());
            let heights: Vec<_> = mesh.positions.iter().map(|position| position[1]).collect();
            let of_mesh = |output: Output<'_>| cpu::normals_into(&mesh.geometry(), output, &options).unwrap();
            let of_field = |output: Output<'_>| {
                cpu::heightfield_into(&Heightfield::new(3, rows), &heights, output, &options).unwrap()
            };
            for write in [&of_mesh as &dyn Fn(Output<'_>) -> Report, &of_field] {
                let (mut floats, mut packed) = (mesh.positions.clone(), vec![E::zeroed(); heights.len()]);
                let (mut bytes, layout) = spread(&packed, 3);
                write((&mut floats).into());
                write((&mut packed).into());
                write(Output::strided(&mut bytes, layout, E::FORMAT).unwrap());
                assert!(bytes == spread(&packed, 3).0);
                for (expected, found) in floats.into_iter().zip(packed) {
                    assert!(oracle::angle(expected.map(f64::from), direction(found)) < 7e-3);
                }
            }
        }
    }
    check(|[x, y, z, _]: [i16; 4]| [x, y, z].map(f32::from));
    check(|[x, y, z, _]: [i8; 4]| [x, y, z].map(f32::from));
    check(from_octahedral);
}

fn only_the_normals_of_a_vertex_buffer_change() {
    let vertex = |x: f32, y: f32, normal: [f32; 3]| [[x, y, 0.0], normal].concat().into_iter().chain([7.0, 8.0]);
    let triangle =
        |normal| [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)].into_iter().flat_map(move |(x, y)| vertex(x, y, normal));
    let mut slab: Vec<f32> = triangle([9.0; 3]).chain(triangle([9.0; 3])).collect();
    let (positions, faces) =
        (Layout { offset: 96, stride: 32, count: 3 }, Faces::triangles(&[3, 4, 5]).base_vertex(-3));
    cpu::normals_in_place(bytemuck::cast_slice_mut(&mut slab), positions, 96 + 12, faces, &Options::default()).unwrap();
    assert_eq!(slab, triangle([9.0; 3]).chain(triangle([0.0, 0.0, 1.0])).collect::<Vec<_>>());
}

fn a_large_vertex_buffer_gets_the_bits_of_packed_normals() {
    let mesh = Mesh::grid(1500, 1500);
    let mut vertices: Vec<_> = mesh.positions.iter().map(|&position| [position, [9.0; 3]]).collect();
    let (layout, faces) = (Layout { offset: 0, stride: 24, count: vertices.len() }, mesh.geometry().faces());
    cpu::normals_in_place(bytemuck::cast_slice_mut(&mut vertices), layout, 12, faces, &Options::default()).unwrap();
    let expected = normals(&mesh.positions, &mesh.indices).unwrap();
    assert!(vertices.into_iter().eq(mesh.positions.iter().zip(expected).map(|(&position, normal)| [position, normal])));
}

fn index_types_and_base_vertex() {
    // Only a small mesh is decoded all at once.
    let mut large = Mesh::grid(250, 250);
    large.indices = large.indices.repeat(2);
    let short: Vec<u16> = large.indices.iter().map(|&index| index as u16).collect();
    assert!(
        cpu::normals(&Geometry::new(&large.positions, &short), &Options::default())
            == normals(&large.positions, &large.indices)
    );

    let mesh = Mesh::grid(20, 20).soup();
    let short: Vec<u16> = mesh.indices.iter().map(|&index| index as u16 + 1000).collect();
    for faces in [Faces::unindexed(mesh.positions.len()), Faces::triangles(&short).base_vertex(-1000)] {
        let found = cpu::normals(&Geometry::from_views(Positions::new(&mesh.positions), faces), &Options::default());
        assert_eq!(found, normals(&mesh.positions, &mesh.indices));
    }
}

fn the_bits_do_not_depend_on_the_threads() {
    let mut mesh = Mesh::grid(401, 397);
    mesh.append(&Mesh::grid(100, 100).shuffled(1));
    mesh.append(&Mesh::fan(5000, 1.0, || 0.1));
    mesh.append(&Mesh::fan(171, 1.0, || 0.3).repeated(1000));
    mesh.positions[80_000][0] = f32::NAN;
    for options in WEIGHTS.map(|weight| Options::default().weight(weight)) {
        oracle::check(&mesh.geometry(), &options, &on_any_threads(&mesh.geometry(), &options).0);
    }
    let soup = mesh.soup();
    let shuffled = mesh.shuffled(2);
    oracle::check(
        &shuffled.geometry(),
        &Options::default(),
        &on_any_threads(&shuffled.geometry(), &Options::default()).0,
    );
    on_any_threads(&soup.geometry().welded(&crate::weld::exact(&soup)), &Options::default());
}

/// Asserts that the number of threads changes nothing.
#[track_caller]
fn on_any_threads(geometry: &Geometry<'_>, options: &Options) -> (Vec<[f32; 3]>, Report) {
    let [first, others @ ..] = [1, 2, 3, 16].map(|threads| {
        let mut normals = vec![[0.0; 3]; geometry.positions().len()];
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let report = pool.install(|| cpu::normals_into(geometry, &mut normals, options)).unwrap();
        (normals, report)
    });
    assert!(others.iter().all(|(normals, report)| bits(normals) == bits(&first.0) && *report == first.1));
    first
}

fn starts_of(polygons: &[impl AsRef<[u32]>]) -> Vec<u32> {
    let mut starts = vec![0];
    polygons.iter().for_each(|polygon| starts.push(starts[starts.len() - 1] + polygon.as_ref().len() as u32));
    starts
}

fn polygon_normals(positions: &[[f32; 3]], polygons: &[&[u32]], weight: Weight) -> Vec<[f32; 3]> {
    let (indices, starts) = (polygons.concat(), starts_of(polygons));
    let geometry = Geometry::from_views(Positions::new(positions), Faces::polygons(&indices, &starts).unwrap());
    let mut normals = vec![[0.0; 3]; positions.len()];
    assert!(cpu::normals_into(&geometry, &mut normals, &Options::default().weight(weight)).unwrap().polygons_on_cpu);
    normals
}

fn a_polygon_counts_once_at_each_corner() {
    let quads = BOX_QUADS.each_ref().map(|quad| &quad[..]);
    assert_near(polygon_normals(&box_corners(), &quads, Weight::Area)[7], [4.0, 2.0, 1.0]);
    assert_near(polygon_normals(&box_corners(), &quads, Weight::Angle)[7], [1.0; 3]);
    assert_near(polygon_normals(&box_corners(), &quads, Weight::Equal)[7], [1.0; 3]);
}

fn concave_and_repeated_corners() {
    // An L of area 3, whose corner 3 has 270 degrees, and a wall with 90 degrees there.
    let floor = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]].map(|[x, y]| [x, y, 0.0]);
    let positions = [&floor[..], &[[1.0, 1.0, 1.0]]].concat();
    for (weight, expected) in
        [(Weight::Area, [1.0, 0.0, 6.0]), (Weight::Angle, [1.0, 0.0, 3.0]), (Weight::Equal, [1.0, 0.0, 1.0])]
    {
        for wall in [&[3, 4, 6][..], &[3, 3, 4, 6], &[3, 4, 6, 3]] {
            assert_near(polygon_normals(&positions, &[&[2, 3, 4, 5, 0, 1], wall, &[1, 2], &[]], weight)[3], expected);
        }
    }
}

fn polygons_of_any_size_sum_their_fans() {
    let mut mesh = Mesh::grid(401, 397);
    let (mut indices, mut starts) = mesh.with_quads();
    for corners in [5, 33, 3000] {
        let first = mesh.positions.len() as u32;
        mesh.append(&Mesh::fan(corners, 1.0, || 0.0).moved(|[x, y, _]| [x, y, 1e-3 * x * y + x]));
        indices.extend(first + 1..=first + corners);
        starts.push(indices.len() as u32);
    }
    mesh.positions[80_000][0] = f32::NAN;
    let report = check_polygons(&mesh.positions, Faces::polygons(&indices, &starts).unwrap(), None);
    assert_eq!((report.non_finite_faces, report.fallbacks), (4, 4));
}

/// Stretches of one kind, and of all kinds: triangles, quads, quads that repeat a corner, and fans of quads.
fn mixed_polygons_sum_their_fans() {
    let (mut random, mut polygons) = (fastrand::Rng::with_seed(1), Vec::new());
    let mut mesh = Mesh::grid(381, 380);
    let (quads, _) = mesh.with_quads();
    for (number, &[a, b, c, d]) in quads.as_chunks().0.iter().enumerate() {
        match random.usize(..=number / 1000 % 5) {
            0 => polygons.push(vec![a, b, c, d]),
            1 => polygons.extend([vec![a, b, c], vec![a, c, d]]),
            2 => polygons.extend([vec![a, b, c, d], vec![a, a, a], vec![a, b]]),
            3 => polygons.push(vec![a, b, c, c, d]),
            _ => polygons.extend([vec![a, b, b, c], vec![a, c, d, a]]),
        }
    }
    for faces in [30, 200, 5000] {
        let hub = mesh.positions.len() as u32;
        mesh.append(&Mesh::fan(faces, 1.0, || 0.2).moved(|[x, y, z]| [x - 9.0, y + faces as f32 / 100.0, z]));
        polygons.extend((hub + 1..hub + faces - 1).step_by(2).map(|rim| vec![hub, rim, rim + 1, rim + 2]));
    }
    let (indices, starts) = (polygons.concat(), starts_of(&polygons));
    check_polygons(&mesh.positions, Faces::polygons(&indices, &starts).unwrap(), None);

    // Every other polygon takes its corners from a copy of the vertices.
    let copy = |(number, polygon): (u32, Vec<u32>)| {
        let first = number % 2 * mesh.positions.len() as u32;
        polygon.into_iter().map(move |vertex| first + vertex)
    };
    let (positions, indices): (_, Vec<_>) = (mesh.positions.repeat(2), (0..).zip(polygons).flat_map(copy).collect());
    let weld = Weld::exact(Positions::new(&positions)).unwrap();
    check_polygons(&positions, Faces::polygons(&indices, &starts).unwrap(), Some(&weld));
}

/// The definition: each distinct vertex of a polygon, and its term.
fn polygon_terms(positions: &[[f64; 3]], corners: &[u32], weight: Weight) -> impl Iterator<Item = (usize, DVec3)> {
    let mut ring: Vec<_> = corners.iter().map(|&vertex| vertex as usize).collect();
    ring.dedup();
    ring.truncate(ring.len() - usize::from(ring.first() == ring.last() && !ring.is_empty()));
    let points: Vec<_> = ring.iter().map(|&vertex| DVec3::from(positions[vertex])).collect();
    let fan: DVec3 = points.windows(2).map(|pair| (pair[0] - points[0]).cross(pair[1] - points[0])).sum();
    let term = move |corner: usize| {
        let [ahead, back] = [1, points.len() - 1].map(|step| points[(corner + step) % points.len()] - points[corner]);
        let sine = ahead.cross(back).length().copysign(ahead.cross(back).dot(fan) + 0.0);
        match weight {
            Weight::Area => fan,
            Weight::Equal => fan.normalize(),
            Weight::Angle => fan.normalize() * sine.atan2(ahead.dot(back)).rem_euclid(std::f64::consts::TAU),
        }
    };
    (0..ring.len()).map(move |corner| (ring[corner], term(corner))).filter(|(_, term)| term.is_finite())
}

/// Polygons that are concave, twisted or nearly spikes share a corner with a triangle, at any scale.
fn the_angles_of_awkward_polygons_meet_the_definition() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut positions, mut polygons) = (Vec::new(), Vec::new());
    for number in 0..20_000 {
        let (first, count) = (positions.len() as u32, if number < 10_000 { 4 } else { random.u32(4..12) });
        let mut points: Vec<_> = (0..count + 2).map(|_| Vec3::new(random.f32(), random.f32(), random.f32())).collect();
        // The corner before lies almost on the line to the next: beyond the shared corner, or on that side of it.
        let (along, off) = (2.0 * random.f32() - 1.0, 0.1f32.powi(random.i32(0..9)));
        points[count as usize - 1] = points[0].lerp(points[1], along) + off * points[count as usize - 1];
        let scale = 2f32.powi(random.i32(-40..40));
        positions.extend(points.iter().map(|&point| (point * scale).to_array()));
        polygons.push((first..first + count).collect::<Vec<_>>());
        polygons.push(vec![first, first + count, first + count + 1]);
    }
    let doubles: Vec<_> = positions.iter().map(|point| point.map(f64::from)).collect();
    let polygons: Vec<_> = polygons.iter().map(Vec::as_slice).collect();
    let normals = polygon_normals(&positions, &polygons, Weight::Angle);
    for pair in polygons.chunks(2) {
        let shared = |polygon: &&[u32]| polygon_terms(&doubles, polygon, Weight::Angle).next().unwrap().1;
        assert_near(normals[pair[0][0] as usize], pair.iter().map(shared).sum::<DVec3>().to_array());
    }
}

/// Compares each weight, in `f32` and `f64`, with the sums of the polygons' fans. Returns their one report.
#[track_caller]
fn check_polygons(singles: &[[f32; 3]], faces: Faces<'_>, weld: Option<&Weld>) -> Report {
    let doubles: Vec<_> = singles.iter().map(|point| point.map(f64::from)).collect();
    let slot = |vertex: usize| weld.map_or(vertex, |weld| weld.groups()[vertex] as usize);
    let mut reports = Vec::new();
    for weight in WEIGHTS {
        let mut sums = vec![DVec3::ZERO; doubles.len()];
        faces.for_each(|corners| {
            polygon_terms(&doubles, corners, weight).for_each(|(vertex, term)| sums[slot(vertex)] += term);
        });
        for positions in [Positions::new(singles), Positions::new(&doubles)] {
            let geometry = weld.into_iter().fold(Geometry::from_views(positions, faces), Geometry::welded);
            let (normals, report) = on_any_threads(&geometry, &Options::default().weight(weight));
            for (vertex, normal) in normals.into_iter().enumerate() {
                match sums[slot(vertex)] {
                    DVec3::ZERO => assert_eq!(normal, [0.0; 3]),
                    sum => assert_near(normal, sum.to_array()),
                }
            }
            reports.push(report);
        }
    }
    assert!(reports.iter().all(|report| *report == reports[0]));
    reports[0]
}

fn triangles_given_as_polygons_meet_the_definition() {
    let check = |(mesh, options): (Mesh, Options)| {
        let starts: Vec<_> = (0..=mesh.triangles().len() as u32).map(|face| 3 * face).collect();
        let faces = Faces::polygons(mesh.triangles().as_flattened(), &starts).unwrap();
        let normals = cpu::normals(&Geometry::from_views(Positions::new(&mesh.positions), faces), &options).unwrap();
        oracle::check(&mesh.geometry(), &options, &normals);
    };
    check((Mesh::grid(200, 200).shuffled(1), Options::default()));
    crate::properties::for_all(500, (crate::properties::meshes(), crate::properties::options()), check);
}

fn validate_finds_the_worst_vertex() {
    let mesh = Mesh::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]], &[0, 1, 2]);
    let deviation = |normals: [[f32; 3]; 4]| validate(&mesh.geometry(), &normals, &Options::default()).unwrap();
    let found = deviation([[0.0, 0.0, 2.0], [0.0, 1.0, 1.0], [0.0, 0.0, 1.0], [-0.0; 3]]);
    assert_eq!(found.worst_vertex, Some(1));
    assert!(
        (found.worst_angle.to_degrees() - 45.0).abs() < 1e-9 && (found.mean_angle.to_degrees() - 11.25).abs() < 1e-9
    );
    for bad in [[0.0; 3], [f32::NAN; 3]] {
        assert_eq!(deviation([[0.0, 0.0, 1.0], [0.0, 1.0, 1.0], bad, [0.0; 3]]).worst_vertex, Some(2));
    }
}

fn doubles_of_any_size_give_no_nan() {
    for exponent in -323..=308 {
        let quad = [[0.0; 3], [1.0, 0.0, 0.5], [1.0, 1.0, 0.5], [0.0, 1.0, 0.0]]
            .map(|point| point.map(|c| c * 10f64.powf(exponent.into())));
        for faces in [Faces::polygons(&[0, 1, 2, 3], &[0, 4]).unwrap(), Faces::triangles(&[0u32, 1, 2])] {
            for weight in WEIGHTS {
                let normals = cpu::normals(
                    &Geometry::from_views(Positions::new(&quad), faces),
                    &Options::default().weight(weight),
                )
                .unwrap();
                assert!(
                    normals.iter().all(|&normal| normal == [0.0; 3] || glam::Vec3::from(normal).is_normalized()),
                    "1e{exponent}"
                );
            }
        }
    }
}
