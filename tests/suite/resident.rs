//! Jobs on buffers as engines lay them out.

use wgpu_normals::{Options, Plan};

use crate::{
    device::REAL,
    gpu::{Attribute, Count, Geometry, Indices},
    meshes::Mesh,
    oracle,
    paths::{Path, bits},
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(
        true,
        crate::named![
            a_slab_changes_only_in_the_normals_of_one_mesh,
            nothing_is_written_past_packed_output,
            faces_out_of_range_are_left_out_and_counted,
            frames_leave_no_residue,
            counts_on_the_gpu,
            rebinding_keeps_the_first_job_working,
            more_than_65535_workgroups_count_each_triangle_once,
        ],
    )
}

/// Positions, normals and indices in one buffer, at offsets that are multiples of 4 and no more.
fn a_slab_changes_only_in_the_normals_of_one_mesh() {
    let mesh = Mesh::grid(9, 7).soup();
    let (expected, _) = Path::Scatter.run(&mesh.positions, &mesh.indices, &Options::default());
    let (count, first_vertex, first_index) = (mesh.positions.len() as u32, 3, 5);
    let slab = |normals: &[[f32; 3]], indices: &[u32]| {
        let vertices = mesh
            .positions
            .iter()
            .zip(normals)
            .flat_map(|(&position, &normal)| [&position[..], &normal, &[7.0, 8.0]].concat());
        let words = [7.0; 1 + 8 * 3].into_iter().chain(vertices).chain([7.0]).map(f32::to_bits);
        words.chain(indices.iter().copied()).collect::<Vec<_>>()
    };
    let index_offset = 4 * slab(&expected, &[]).len() as u64;
    let padded = |base: u32| [9999; 5].into_iter().chain(base..base + count).chain([9999]);
    let short: Vec<u16> = padded(0).map(|index| index as u16).collect();
    let range = first_index..first_index + count;

    let check = |stored: &[u32], indices: &dyn Fn(&wgpu::Buffer) -> Option<Indices>| {
        let buffer = REAL.upload(&slab(&vec![[9.0; 3]; mesh.positions.len()], stored));
        let attribute = |offset| Attribute::new(&buffer).offset(offset).stride(32);
        let mut geometry = Geometry::new(attribute(4), first_vertex..first_vertex + count);
        if let Some(indices) = indices(&buffer) {
            geometry = geometry.indexed(indices.offset(index_offset));
        }
        let job = REAL.generator.normals(&geometry, attribute(16), &Options::default()).unwrap();
        REAL.submit(|pass| job.record(pass));
        assert!(REAL.download::<u32>(&buffer) == slab(&expected, stored));
    };
    check(&[], &|_| None);
    check(&padded(3).collect::<Vec<_>>(), &|buffer| Some(Indices::u32(buffer, range.clone())));
    check(&padded(10).collect::<Vec<_>>(), &|buffer| Some(Indices::u32(buffer, range.clone()).base_vertex(-7)));
    let packed: Vec<u32> = short.chunks(2).map(|pair| u32::from(pair[0]) | u32::from(pair[1]) << 16).collect();
    check(&packed, &|buffer| Some(Indices::u16(buffer, range.clone()).base_vertex(3)));
}

fn nothing_is_written_past_packed_output() {
    let mesh = Mesh::grid(2, 2);
    let buffer = REAL.upload(&[&mesh.positions[..], &[[9.0; 3]; 5]].concat());
    let geometry = Geometry::new(&buffer, 0..4).indexed(Indices::u32(&REAL.upload(&mesh.indices), 0..6));
    let job = REAL.generator.normals(&geometry, Attribute::new(&buffer).offset(48), &Options::default()).unwrap();
    REAL.submit(|pass| job.record(pass));
    let found: Vec<[f32; 3]> = REAL.download(&buffer);
    assert_eq!(oracle::check(&mesh.geometry(), &Options::default(), &found[4..8]), 4);
    assert_eq!((&found[..4], found[8]), (&mesh.positions[..], [9.0; 3]));
}

fn faces_out_of_range_are_left_out_and_counted() {
    let positions = REAL.upload(&[[0.0f32, 0.0, 5.0], [0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 5.0]]);
    let indices = Indices::u32(&REAL.upload(&[0, 1, 2, 0, 1, 3, u32::MAX, 1, 2]), 0..9).base_vertex(1);
    let output = REAL.upload(&[[9.0f32; 3]; 5]);
    let job = REAL
        .generator
        .normals(&Geometry::new(&positions, 0..4).indexed(indices), &output, &Options::default())
        .unwrap();
    for _ in 0..2 {
        let report = job.run_blocking(&REAL.queue).unwrap();
        assert_eq!((report.out_of_range_faces, report.fallbacks), (2, 1));
    }
    let up = [0.0, 0.0, 1.0];
    assert_eq!(REAL.download::<[f32; 3]>(&output), [[0.0; 3], up, up, up, [9.0; 3]]);
}

fn frames_leave_no_residue() {
    let mut mesh = Mesh::grid(256, 256);
    mesh.append(&Mesh::fan(4000, 800.0, || 0.3));
    let [positions, output] = [(); 2].map(|()| REAL.upload(&mesh.positions));
    let indices = Indices::u32(&REAL.upload(&mesh.indices), 0..mesh.indices.len() as u32);
    let geometry = Geometry::new(&positions, 0..mesh.positions.len() as u32).indexed(indices);
    let job = REAL.generator.normals(&geometry, &output, &Options::default()).unwrap();
    for scale in [1e6, 1.0, 1e-6] {
        let frame = mesh.clone().moved(|[x, y, z]| [x * scale, -y * scale.sqrt(), z * scale]);
        REAL.write(&positions, &frame.positions);
        REAL.submit(|pass| (0..2).for_each(|_| job.record(pass)));
        assert!(bits(&REAL.download(&output)) == bits(&Path::Scatter.checked(&frame, &Options::default())));
    }
}

fn more_than_65535_workgroups_count_each_triangle_once() {
    let triangles = 65_536 * 256 + 7;
    let mut indices = vec![9u16; 3 * triangles + 1];
    indices[3 * (triangles - 1)..][..3].copy_from_slice(&[0, 1, 2]);
    let positions = REAL.upload(&[[0.0f32; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let geometry =
        Geometry::new(&positions, 0..3).indexed(Indices::u16(&REAL.upload(&indices), 0..indices.len() as u32));
    let output = REAL.upload(&[[9.0f32; 3]; 3]);
    let report = REAL.generator.normals(&geometry, &output, &Options::default()).unwrap().run_blocking(&REAL.queue);
    assert_eq!(report.unwrap().out_of_range_faces, triangles as u64 - 1);
    assert_eq!(REAL.download::<[f32; 3]>(&output), [[0.0, 0.0, 1.0]; 3]);
}

fn counts_on_the_gpu() {
    const UNTOUCHED: [f32; 3] = [9.0; 3];
    for (mesh, is_indexed) in [(Mesh::grid(300, 250), true), (Mesh::grid(30, 20).soup(), false)] {
        let (vertex_capacity, index_capacity) = (mesh.positions.len() as u32, mesh.indices.len() as u32);
        let blank = vec![UNTOUCHED; mesh.positions.len() + 2];
        let (counts, output) = (REAL.upload(&[0u32; 3]), REAL.upload(&blank));
        let mut geometry =
            Geometry::new(&REAL.upload(&mesh.positions), 0..vertex_capacity).counted(Count::new(&counts, 8));
        if is_indexed {
            geometry = geometry
                .indexed(Indices::u32(&REAL.upload(&mesh.indices), 0..index_capacity).counted(Count::new(&counts, 4)));
        }
        let job = REAL.generator.normals(&geometry, &output, &Options::default()).unwrap();
        for [indices, vertices] in
            [[u32::MAX; 2], [3001, 1000], [0, 0], [0, 2], [index_capacity, 700], [7, vertex_capacity + 1]]
        {
            REAL.write(&counts, &[0, indices, vertices]);
            REAL.write(&output, &blank);
            REAL.submit(|pass| job.record(pass));
            let vertices = vertices.min(vertex_capacity);
            let triangles = mesh.triangles().iter().take(if is_indexed { indices } else { vertices } as usize / 3);
            let indices: Vec<_> = triangles
                .filter(|triangle| triangle.iter().all(|&vertex| vertex < vertices))
                .flatten()
                .copied()
                .collect();
            let (mut expected, _) =
                Path::Scatter.run(&mesh.positions[..vertices as usize], &indices, &Options::default());
            expected.resize(blank.len(), UNTOUCHED);
            assert!(bits(&REAL.download(&output)) == bits(&expected));
        }
    }
}

fn rebinding_keeps_the_first_job_working() {
    let meshes = [1.0, -3.0, 0.5].map(|scale| Mesh::grid(20, 20).moved(|[x, y, z]| [x, y * scale, z]));
    let indices = Indices::u32(&REAL.upload(&meshes[0].indices), 0..meshes[0].indices.len() as u32);
    let plan = REAL.generator.upload_plan(&Plan::new(meshes[0].geometry().faces(), 400).unwrap()).unwrap();
    for path in [Path::Scatter, Path::GpuPlan] {
        let slabs = meshes.each_ref().map(|mesh| REAL.upload(&mesh.positions.repeat(2)));
        let output = |slab| Attribute::new(slab).offset(12 * 400);
        let geometry = Geometry::new(&slabs[0], 0..400);
        let geometry = if path == Path::Scatter { geometry.indexed(indices.clone()) } else { geometry.planned(&plan) };
        let first = REAL.generator.normals(&geometry, output(&slabs[0]), &Options::default()).unwrap();
        let others =
            [first.rebind(&slabs[1], output(&slabs[1])).unwrap(), first.rebind_buffer(&slabs[0], &slabs[2]).unwrap()];
        REAL.submit(|pass| others.iter().chain([&first]).for_each(|job| job.record(pass)));
        for (mesh, slab) in meshes.iter().zip(&slabs) {
            assert!(
                REAL.download::<[f32; 3]>(slab)
                    == [mesh.positions.clone(), path.checked(mesh, &Options::default())].concat()
            );
        }
    }
}
