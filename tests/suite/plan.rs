//! What plans add to the conformance suite: batches, partial updates and their size.

use wgpu_normals::{Dirty, Faces, Options, Plan, Positions, Weight, gpu};

use crate::{
    device::REAL,
    meshes::Mesh,
    misuse::assert_refused,
    noop::NOOP,
    paths::{Path, WEIGHTS, bits, on_paths, padded_for_rings},
    weld::exact,
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let on_both =
        crate::named![a_partial_update_has_the_bits_of_a_full_one, a_batch_leaves_its_gaps, neighbours_near_and_far];
    let anywhere = crate::trials(
        false,
        crate::named![
            the_wrong_mesh_is_refused,
            a_plan_does_not_depend_on_the_threads,
            the_two_cpu_paths_differ,
            an_update_reports_only_what_it_writes
        ],
    );
    on_paths(&[Path::CpuPlan, Path::GpuPlan], on_both).into_iter().chain(anywhere).collect()
}

const UNTOUCHED: [f32; 3] = [9.0; 3];

pub fn run(path: Path, plan: &Plan, positions: &[[f32; 3]], dirty: Option<&Dirty>, options: &Options) -> Vec<[f32; 3]> {
    let mut normals = vec![UNTOUCHED; positions.len()];
    if path == Path::CpuPlan {
        match dirty {
            Some(dirty) => plan.update(Positions::new(positions), dirty, &mut normals, options).unwrap(),
            None => plan.normals_into(Positions::new(positions), &mut normals, options).unwrap(),
        };
        return normals;
    }
    let geometry = gpu::Geometry::new(&REAL.upload(positions), 0..positions.len() as u32);
    let output = REAL.upload(&normals);
    let whole = REAL
        .generator
        .normals(&geometry.planned(&REAL.generator.upload_plan(plan).unwrap()), &output, options)
        .unwrap();
    let part = dirty.map(|dirty| whole.only(dirty).unwrap());
    REAL.submit(|pass| part.as_ref().unwrap_or(&whole).record(pass));
    REAL.download(&output)
}

/// Moves the vertices, and asserts that an update writes what changed and only the dirty blocks.
/// With a weld, a group goes with its leader's block instead.
fn check_update(path: Path, plan: &Plan, is_welded: bool, mesh: &Mesh, moved: &[u32], options: &Options) -> usize {
    let before = run(path, plan, &mesh.positions, None, options);
    let mut positions = mesh.positions.clone();
    moved.iter().for_each(|&vertex| positions[vertex as usize][1] += 1.0);
    let dirty = plan.affected_by(moved.iter().copied()).unwrap();
    let (after, update) =
        (run(path, plan, &positions, None, options), run(path, plan, &positions, Some(&dirty), options));
    let mut expected = vec![UNTOUCHED; after.len()];
    dirty.ranges().flatten().for_each(|vertex| expected[vertex as usize] = after[vertex as usize]);
    if is_welded {
        expected =
            update.iter().zip(&after).map(|(&found, &after)| if found == UNTOUCHED { found } else { after }).collect();
    }
    assert!(bits(&update) == bits(&expected));
    assert!((0..after.len()).all(|vertex| update[vertex] != UNTOUCHED || before[vertex] == after[vertex]));
    dirty.ranges().flatten().count()
}

fn a_partial_update_has_the_bits_of_a_full_one(path: Path) {
    let mut mesh = Mesh::grid(200, 200);
    mesh.append(&Mesh::fan(500, 1.0, || 0.3));
    let plan = Plan::new(mesh.geometry().faces(), mesh.positions.len()).unwrap();
    for options in WEIGHTS.map(|weight| Options::default().weight(weight)) {
        assert_eq!(check_update(path, &plan, false, &mesh, &[], &options), 0);
        assert_eq!(check_update(path, &plan, false, &mesh, &[20_130], &options), 3 * 128);
        assert!(check_update(path, &plan, false, &mesh, &[0, 127, 39_999, 40_400], &options) <= 10 * 128);
    }
    let with_the_hub: Vec<_> = (0..40_501).step_by(150).chain([40_000]).collect();
    check_update(path, &plan, false, &mesh, &with_the_hub, &Options::default());
    // The CPU scatters a mesh with many seams, gathers a shuffled one, and does both with the other.
    mesh.append(&Mesh::new(&[[-5.0; 3]; 3], &[0, 1, 2]));
    for mesh in [mesh.with_seams(100), mesh.with_seams(30_000), mesh.with_seams(30_000).with_shuffled_triangles(1)] {
        let faces = mesh.geometry().faces();
        for is_welded in [false, true] {
            let plan =
                if is_welded { Plan::welded(faces, &exact(&mesh)) } else { Plan::new(faces, mesh.positions.len()) }
                    .unwrap();
            for (step, weight) in [150, 7001].into_iter().flat_map(|step| [(step, Weight::Area), (step, Weight::Angle)])
            {
                let moved: Vec<_> = (0..mesh.positions.len() as u32).rev().step_by(step).chain([40_000]).collect();
                check_update(
                    path,
                    &plan,
                    is_welded,
                    &mesh,
                    &moved,
                    &Options::default().weight(weight).fallback([0.0, 2.0, 0.0]),
                );
            }
        }
    }
}

fn a_batch_leaves_its_gaps(path: Path) {
    let (mut positions, mut expected, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    let meshes: Vec<_> =
        (2..40).map(|side| Mesh::grid(side, 42 - side)).chain([Mesh::default(), Mesh::fan(99, 1.0, || 0.2)]).collect();
    for (number, mesh) in meshes.iter().enumerate() {
        positions.extend(vec![[f32::NAN; 3]; (number + 1) % 3]);
        expected.resize(positions.len(), UNTOUCHED);
        parts.push((mesh.geometry().faces(), positions.len() as u32..(positions.len() + mesh.positions.len()) as u32));
        positions.extend(&mesh.positions);
        expected.extend(path.checked(mesh, &Options::default()));
    }
    let plan = Plan::batch(parts.into_iter().rev()).unwrap();
    path.assert_alike(&run(path, &plan, &positions, None, &Options::default()), &expected);

    for step in [1, 40, 5000] {
        let dirty = plan.affected_by((0..positions.len() as u32).step_by(step)).unwrap();
        let mut part = vec![UNTOUCHED; positions.len()];
        dirty.ranges().flatten().for_each(|vertex| part[vertex as usize] = expected[vertex as usize]);
        path.assert_alike(&run(path, &plan, &positions, Some(&dirty), &Options::default()), &part);
    }
}

/// In a small shuffled mesh the dirty blocks share most of their faces, and the CPU sums it all.
fn an_update_reports_only_what_it_writes() {
    let mut mesh = Mesh::grid(40, 40).with_shuffled_triangles(1);
    // Vertices with no face, in blocks of their own and among the dirty ones.
    mesh.positions.extend([[0.0; 3]; 500]);
    let plan = Plan::new(mesh.geometry().faces(), mesh.positions.len()).unwrap();
    let (dirty, mut normals) = (plan.affected_by([0, 800, 1599]).unwrap(), vec![UNTOUCHED; mesh.positions.len()]);
    let report = plan.update(Positions::new(&mesh.positions), &dirty, &mut normals, &Options::default()).unwrap();
    assert_eq!(report.fallbacks, 13 * 128 - 1600);
    assert_eq!(normals.iter().filter(|&&normal| normal != UNTOUCHED).count(), dirty.ranges().flatten().count());
}

fn neighbours_near_and_far(path: Path) {
    let bytes_a_vertex = |mesh: &Mesh| {
        Plan::new(mesh.geometry().faces(), mesh.positions.len()).unwrap().size_in_bytes() / mesh.positions.len()
    };
    let mut near = Mesh::grid(400, 300);
    assert_eq!(bytes_a_vertex(&near), 16);
    let far = near.shuffled(1);
    assert_eq!(bytes_a_vertex(&far), 32);
    near.indices.extend([0, 32_767, 32_768, 100_000, 100_000 - 32_768, 100_000 - 32_767, 5, 119_999, 60_000]);
    path.checked_with_each_weight(&near);
    path.checked_with_each_weight(&far);
}

fn the_wrong_mesh_is_refused() {
    let (mesh, options) = (Mesh::grid(3, 3), Options::default());
    let plan = Plan::new(mesh.geometry().faces(), 9).unwrap();
    let foreign = Plan::new(Faces::unindexed(9), 9).unwrap().affected_by([0]).unwrap();
    assert_refused(Plan::new(mesh.geometry().faces(), 8), "has index 8");
    assert_refused(Plan::new(Faces::polygons(&[0, 1, 2], &[0, 3]).unwrap(), 3), "must be triangles");
    assert_refused(Plan::batch([(Faces::unindexed(3), 0..3), (Faces::unindexed(3), 2..5)]), "disjoint");
    assert_refused(Plan::batch([(Faces::unindexed(3), 0..2), (Faces::unindexed(3), 2..5)]), "has index 2");
    assert_refused(plan.affected_by([9]), "vertex 9 does not exist");
    assert_refused(
        plan.normals_into(Positions::new(&mesh.positions[1..]), &mut [[0.0; 3]; 8], &options),
        "expected 9, found 8",
    );
    assert_refused(
        plan.update(Positions::new(&mesh.positions), &foreign, &mut [[0.0; 3]; 9], &options),
        "from the same plan",
    );

    let [positions, output] = [(); 2].map(|()| NOOP.upload(&mesh.positions));
    let uploaded = NOOP.generator.upload_plan(&plan).unwrap();
    let job = |geometry: gpu::Geometry| NOOP.generator.normals(&geometry.planned(&uploaded), &output, &options);
    let geometry = gpu::Geometry::new(&positions, 0..9);
    assert_refused(job(gpu::Geometry::new(&positions, 0..8)), "vertices for the plan: expected 9, found 8");
    assert_refused(job(geometry.clone().indexed(gpu::Indices::u32(&positions, 0..6))), "triangles for the plan");
    assert_refused(job(geometry.clone().counted(gpu::Count::new(&positions, 0))), "must be fixed");
    assert_refused(job(geometry.clone().write_first(10)), "no more than");
    let job = job(geometry).unwrap();
    assert_refused(job.only(&foreign), "from the same plan");
    assert_refused(job.rebind(&positions, &positions), "overlaps");
    assert_refused(job.rebind_buffer(&output, &NOOP.upload(&[0u32; 26])), "past the end");
}

fn a_plan_does_not_depend_on_the_threads() {
    let mesh = Mesh::grid(150, 150).subdivided();
    let [one, many] = [1, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Plan::new(mesh.geometry().faces(), mesh.positions.len()).unwrap())
    });
    assert!(one == many);
}

/// Keeps `Path::CpuPlan` and `Path::CpuRings` from testing the same code.
fn the_two_cpu_paths_differ() {
    let is_gathered =
        |indices: &[u32]| format!("{:?}", Plan::new(Faces::triangles(indices), 3)).contains("ordered: None");
    assert!(!is_gathered(&[0, 1, 2]) && is_gathered(&padded_for_rings(&[0, 1, 2], 3)));
}
