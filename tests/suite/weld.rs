//! Weld groups: how they are found, and that every path shares their sums.

use glam::{DVec3, Vec3};
use proptest::{collection::vec, prelude::*};
use wgpu_normals::{Faces, Geometry, Options, Plan, Positions, Weld, cpu, gpu};

use crate::{
    device::REAL,
    meshes::Mesh,
    misuse::assert_refused,
    noop::NOOP,
    oracle::{self, assert_near},
    paths::{Path, WEIGHTS, bits, on_every_path, resident},
    properties::{for_all, meshes, options},
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let mut tests = on_every_path(crate::named![
        seams_vanish,
        any_welded_mesh_meets_the_definition,
        authored_edges_stay_as_they_were,
        faces_keep_their_own_positions,
    ]);
    tests.extend(crate::trials(
        false,
        crate::named![
            groups_are_chains_of_short_steps,
            crowds_and_far_places,
            soups_with_a_corner_out_of_turn,
            welded_polygons,
            misuse
        ],
    ));
    tests.extend(crate::trials(true, crate::named![groups_built_on_the_gpu, partial_updates_reach_every_copy]));
    tests
}

pub fn exact(mesh: &Mesh) -> Weld {
    Weld::exact(Positions::new(&mesh.positions)).unwrap()
}

fn welded(path: Path, mesh: &Mesh, weld: &Weld, options: &Options) -> Vec<[f32; 3]> {
    let mut normals = vec![[f32::NAN; 3]; mesh.positions.len()];
    let report = path.run_welded(&mesh.positions, &mesh.indices, Some(weld), &mut normals, options);
    assert_eq!(report.fallbacks, normals.iter().filter(|&&normal| normal == options.fallback).count() as u64);
    normals
}

/// Checks the normals of an exactly welded mesh against the mesh that has one vertex a group.
fn check(mesh: &Mesh, options: &Options, normals: &[[f32; 3]]) {
    let weld = exact(mesh);
    let (mut merged, mut shared) = (Mesh::default(), Vec::new());
    for ((&group, &position), &normal) in weld.groups().iter().zip(&mesh.positions).zip(normals) {
        if group as usize == shared.len() {
            merged.positions.push(position);
            shared.push(normal);
        }
        assert_eq!(bits(&[normal]), bits(&[shared[group as usize]]));
    }
    merged.indices = mesh.indices.iter().map(|&index| weld.groups()[index as usize]).collect();
    oracle::check(&merged.geometry(), options, &shared);
}

fn seams_vanish(path: Path) {
    let mut roof = Mesh::roof().soup();
    roof.positions[3][0] = -0.0;
    let normals = welded(path, &roof, &exact(&roof), &Options::default());
    assert_eq!([1, 2, 3, 5].map(|vertex| normals[vertex]), [[0.0, 0.0, 1.0]; 4]);
    assert_near(path.checked(&roof, &Options::default())[1], [-1.0, 0.0, 1.0]);

    let grid = Mesh::grid(211, 193);
    for mesh in [grid.with_seams(500), grid.soup().shuffled(2), Mesh::fan(150_000, 30_000.0, || 0.25).soup()] {
        for options in WEIGHTS.map(|weight| Options::default().weight(weight)) {
            check(&mesh, &options, &welded(path, &mesh, &exact(&mesh), &options));
        }
    }
}

fn any_welded_mesh_meets_the_definition(path: Path) {
    for_all(200, (meshes(), options(), 1..20usize), |(mesh, options, island)| {
        let mesh = Mesh { indices: mesh.triangles().as_flattened().into(), ..mesh }.with_seams(island);
        check(&mesh, &options, &welded(path, &mesh, &exact(&mesh), &options));
    });
}

fn authored_edges_stay_as_they_were(path: Path) {
    let (roof, options) = (Mesh::roof().soup(), Options::default());
    let (hard, smooth) = (path.checked(&roof, &options), welded(path, &roof, &exact(&roof), &options));
    for authored in [hard, smooth] {
        let weld = exact(&roof).keeping_hard_edges(&authored, 0.01).unwrap();
        for (found, expected) in welded(path, &roof, &weld, &options).into_iter().zip(authored) {
            assert_near(found, expected.map(f64::from));
        }
    }
}

fn faces_keep_their_own_positions(path: Path) {
    let mut roof = Mesh::roof().soup();
    let weld = exact(&roof);
    roof.positions[3..].iter_mut().for_each(|position| position[2] += 5.0);
    assert_eq!(welded(path, &roof, &weld, &Options::default())[3], [0.0, 0.0, 1.0]);

    // All three corners of many large faces in one group.
    let stack = Mesh::new(&[[0.0; 3], [1.9999, 0.0, 0.0], [0.0, 1.0, 0.0]], &[0, 1, 2].repeat(1000));
    assert_eq!(welded(path, &stack, &Weld::by_key(&[7; 3]).unwrap(), &Options::default()), [[0.0, 0.0, 1.0]; 3]);
}

fn soups_with_a_corner_out_of_turn() {
    let options = Options::default();
    for side in [20, 260] {
        let mut soup = Mesh::grid(side, side).soup();
        let weld = exact(&soup);
        let run = |geometry: Geometry<'_>| cpu::normals(&geometry.welded(&weld), &options);
        assert_eq!(run(Geometry::unindexed(&soup.positions)), run(soup.geometry()));
        soup.indices.swap(1000, 1100);
        check(&soup, &options, &run(soup.geometry()).unwrap());
        soup.indices.iter_mut().for_each(|index| *index += 1);
        assert_refused(run(soup.geometry()), &format!("index {}", soup.positions.len()));
    }
}

fn groups_are_chains_of_short_steps() {
    let offsets = prop::sample::select(&[0.0, -5_400_000.0, 1e13][..]);
    let points = vec(prop::array::uniform3(-1.0..1.0f64), 0..150);
    for_all(400, (points, offsets, 0.5..40.0f64, 0.0..70.0f64), |(points, offset, spread, shift)| {
        let points: Vec<_> =
            points.iter().map(|&point| DVec3::from(point) * DVec3::new(spread, 2.0, 1.0) + shift + offset).collect();
        let mut labels: Vec<_> = (0..points.len()).collect();
        for (a, b) in (0..points.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let (from, to) = (labels[a].max(labels[b]), labels[a].min(labels[b]));
            if points[a].distance_squared(points[b]) <= 1.0 {
                labels.iter_mut().filter(|label| **label == from).for_each(|label| *label = to);
            }
        }
        let expected = Weld::by_key(&labels.iter().map(|&label| label as u32).collect::<Vec<_>>());
        assert_eq!(Weld::within(Positions::new::<f64>(bytemuck::cast_slice(&points)), 1.0), expected);
    });
}

/// Comparing all pairs would take minutes on any of these.
fn crowds_and_far_places() {
    let mut random = fastrand::Rng::with_seed(1);
    let cloud: Vec<[f64; 3]> = (0..200_000).map(|_| [(); 3].map(|()| 5e6 + random.f64())).collect();
    let count = |points: &[[f64; 3]], tolerance| Weld::within(Positions::new(points), tolerance).unwrap().group_count();
    assert_eq!([1e-300, 1e-7, 0.1, 1e300].map(|tolerance| count(&cloud, tolerance)), [200_000, 200_000, 1, 1]);
    assert_eq!(count(&vec![[1.0; 3]; 200_000], 1e-3), 1);
    assert_eq!(count(&vec![[f64::NAN; 3]; 200_000], 1e-3), 200_000);
}

fn welded_polygons() {
    let positions = [[-1, 0, 0], [0, 0, 1], [0, 2, 1], [-1, 2, 0], [0, 0, 1], [1, 0, 0], [1, 2, 0], [0, 2, 1]]
        .map(|point| point.map(f64::from));
    let (positions, indices) = (Positions::new(&positions), [0, 1, 2, 3, 4, 5, 6, 7]);
    let weld = Weld::exact(positions).unwrap();
    let geometry = Geometry::from_views(positions, Faces::polygons(&indices, &[0, 4, 8]).unwrap()).welded(&weld);
    assert_eq!(cpu::normals(&geometry, &Options::default()).unwrap()[4], [0.0, 0.0, 1.0]);
}

fn misuse() {
    let (mut soup, options) = (Mesh::roof().soup(), Options::default());
    let weld = exact(&soup);
    assert_refused(cpu::normals(&Mesh::roof().geometry().welded(&weld), &options), "vertices for the weld");
    assert_refused(Weld::within(soup.geometry().positions(), f64::NAN), "the tolerance");
    assert_refused(weld.keeping_hard_edges(&[[0.0; 3]], 0.1), "normals: expected 6, found 1");
    let [positions, output] = [(); 2].map(|()| NOOP.upload(&soup.positions));
    let short = gpu::Geometry::new(&positions, 0..3).welded(&NOOP.generator.upload_weld(&weld).unwrap());
    assert_refused(NOOP.generator.normals(&short, &output, &options), "vertices for the weld");
    soup.indices[4] = 6;
    assert_refused(cpu::normals(&soup.geometry().welded(&weld), &options), "face 1 has index 6, but there are 6");
}

fn groups_built_on_the_gpu() {
    let (mut mesh, options) = (Mesh::grid(90, 80).soup(), Options::default());
    mesh.positions[0][0] = -0.0;
    mesh.append(&Mesh::fan(3000, 1.0, || 0.5).soup().moved(|[x, y, z]| [x - 9.0, y, z]));
    let keys = REAL.upload(&exact(&mesh).groups().iter().map(|group| group << 16).collect::<Vec<_>>());
    for weld in [gpu::Weld::by_position(), gpu::Weld::by_key(&keys)] {
        let (count, output) = (REAL.upload(&[0u32]), REAL.upload(&mesh.positions));
        let geometry = gpu::Geometry::new(&REAL.upload(&mesh.positions), 0..mesh.positions.len() as u32);
        let job = REAL
            .generator
            .normals(&geometry.counted(gpu::Count::new(&count, 0)).welded(&weld), &output, &options)
            .unwrap();
        for vertices in [mesh.positions.len(), 600, 0, 3, 30_000] {
            REAL.write(&count, &[vertices as u32]);
            job.run_blocking(&REAL.queue).unwrap();
            let part = Mesh::new(&mesh.positions[..vertices], &mesh.indices[..vertices]);
            let expected = welded(Path::Scatter, &part, &exact(&part), &options);
            assert!(bits(&REAL.download(&output)[..vertices]) == bits(&expected));
        }
    }
}

fn partial_updates_reach_every_copy() {
    let (mut mesh, options) = (Mesh::grid(60, 60).with_seams(100), Options::default());
    let hub = mesh.positions.len() as u32;
    mesh.append(&Mesh::fan(200, 1.0, || 0.5).soup().moved(|[x, y, z]| [x - 9.0, y, z]));
    let plan = Plan::welded(mesh.geometry().faces(), &exact(&mesh)).unwrap();
    let mut on_cpu = vec![[0.0; 3]; mesh.positions.len()];
    plan.normals_into(Positions::new(&mesh.positions), &mut on_cpu, &options).unwrap();
    let (positions, partial, whole) = (REAL.upload(&mesh.positions), REAL.upload(&on_cpu), REAL.upload(&on_cpu));
    let geometry = resident(&mesh.positions, &mesh.indices).planned(&REAL.generator.upload_plan(&plan).unwrap());
    let full = REAL.generator.normals(&geometry, &whole, &options).unwrap().rebind(&positions, &whole).unwrap();
    let job = full.rebind(&positions, &partial).unwrap();
    job.run_blocking(&REAL.queue).unwrap();
    for moved in [1, 700, 2345, hub + 1, hub + 300] {
        mesh.positions[moved as usize] = (Vec3::from(mesh.positions[moved as usize]) + 0.4).into();
        let (dirty, mut expected) = (plan.affected_by([moved]).unwrap(), on_cpu.clone());
        plan.update(Positions::new(&mesh.positions), &dirty, &mut on_cpu, &options).unwrap();
        plan.normals_into(Positions::new(&mesh.positions), &mut expected, &options).unwrap();
        assert!(bits(&on_cpu) == bits(&expected) && dirty.ranges().flatten().count() < 1000);
        REAL.write(&positions, &mesh.positions);
        REAL.submit(|pass| [&job.only(&dirty).unwrap(), &full].iter().for_each(|job| job.record(pass)));
        assert!(REAL.download::<u32>(&partial) == REAL.download::<u32>(&whole));
    }
}
