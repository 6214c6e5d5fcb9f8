//! Meshes that are too large for the device, and surfaces that come in several files.

use std::collections::HashMap;

use wgpu_normals::{Geometry, Options, Weld, formats::Kind, gpu::Gpu};

use crate::{
    cli::Folder,
    formats::corners_of,
    meshes::Mesh,
    misuse::assert_refused,
    oracle,
    paths::{Path, WEIGHTS, bits},
    ply::{added_normals, encoded},
    weld::exact,
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let mut tests = crate::trials(
        true,
        crate::named![tiles_give_the_bits_of_the_whole, past_the_default_limits, far_doubles_keep_their_digits],
    );
    tests.extend(crate::trials(false, crate::named![sixteen_files_weld_into_one_surface, creases_hold_across_borders]));
    tests
}

fn with_limits(limits: wgpu::Limits) -> Gpu {
    pollster::block_on(Gpu::open_with_limits(limits)).unwrap()
}

fn tiles_give_the_bits_of_the_whole() {
    let small = wgpu::Limits { max_storage_buffer_binding_size: 9000, max_buffer_size: 9000, ..Default::default() };
    let mut mesh = Mesh::grid(50, 40);
    mesh.append(&Mesh::fan(3000, 600.0, || 0.25));
    mesh.positions[777][1] = f32::NAN;
    mesh.positions.push([0.0; 3]);
    for gpu in [with_limits(small), Gpu::open_blocking().unwrap().memory_budget(100_000)] {
        for (mesh, weight) in [mesh.clone(), mesh.shuffled(1), mesh.with_seams(50)].iter().zip(WEIGHTS) {
            let doubles: Vec<_> = mesh.positions.iter().map(|point| point.map(|c| 5e6 + 1e-3 * f64::from(c))).collect();
            let options = Options::default().weight(weight).fallback([0.0, 1.0, 0.0]);
            for weld in [None, Some(&exact(mesh))] {
                compare(&gpu, &mesh.positions, &mesh.indices, weld, mesh.positions.len(), &options);
                compare(&gpu, &doubles, &mesh.indices, weld, 1234, &options);
            }
        }
        assert_refused(
            gpu.memory_budget(100).normals_into_blocking(
                &mesh.geometry(),
                &mut mesh.positions.clone(),
                &Options::default(),
            ),
            "the memory budget",
        );
    }
}

fn compare<S: wgpu_normals::Scalar>(
    gpu: &Gpu,
    positions: &[[S; 3]],
    indices: &[u32],
    weld: Option<&Weld>,
    written: usize,
    options: &Options,
) {
    let [mut tiled, mut whole] = [(); 2].map(|()| vec![[f32::NAN; 3]; written]);
    let geometry = weld.into_iter().fold(Geometry::new(positions, indices).write_first(written), Geometry::welded);
    let report = gpu.normals_into_blocking(&geometry, &mut tiled, options).unwrap();
    let expected = Path::Scatter.run_welded(positions, indices, weld, &mut whole, options);
    assert!(bits(&tiled) == bits(&whole) && report.fallbacks == expected.fallbacks);
    assert!(report == expected || written < positions.len());
}

/// The indices alone are over the 128 MiB of a binding.
fn past_the_default_limits() {
    let (mesh, options) = (Mesh::grid(2501, 2501), Options::default());
    let mut normals = vec![[0.0; 3]; mesh.positions.len()];
    let gpu = with_limits(wgpu::Limits::default()).memory_budget(u64::MAX);
    gpu.normals_into_blocking(&mesh.geometry(), &mut normals, &options).unwrap();
    assert!(wgpu_normals::validate(&mesh.geometry(), &normals, &options).unwrap().worst_angle < 2e-5);
}

fn far_doubles_keep_their_digits() {
    let mesh = Mesh::grid(30, 30);
    let positions: Vec<_> = mesh
        .positions
        .iter()
        .map(|&[x, y, z]| [(500_000.0, x), (5_400_000.0, z), (100.0, -y)].map(|(base, c)| base + 1e-3 * f64::from(c)))
        .collect();
    let vertices: String = positions.iter().map(|[x, y, z]| format!("{x} {y} {z}\n")).collect();
    let faces: String = mesh.triangles().iter().map(|[a, b, c]| format!("3 {a} {b} {c}\n")).collect();
    let properties = "property double x\nproperty double y\nproperty double z\nelement face 1682\nproperty list uchar int vertex_indices";
    let file = format!("ply\nformat ascii 1.0\nelement vertex 900\n{properties}\nend_header\n{vertices}{faces}");
    let folder = Folder::with(&[("in.ply", file.as_bytes())]);
    for backend in ["cpu", "gpu"] {
        folder.run(&format!("in.ply -o out.ply --backend {backend}")).unwrap();
        let normals = added_normals(file.as_bytes(), &folder.read("out.ply"));
        assert_eq!(oracle::check(&Geometry::new(&positions, &mesh.indices), &Options::default(), &normals), 900);
    }
}

fn obj(mesh: &Mesh) -> Vec<u8> {
    let vertices = mesh.positions.iter().map(|point| point.map(f64::from)).map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    vertices
        .chain(mesh.triangles().iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1)))
        .collect::<String>()
        .into_bytes()
}

fn sixteen_files_weld_into_one_surface() {
    let (mesh, folder) = (Mesh::grid(41, 41), Folder::with(&[("tiles/bad.ply", b"")]));
    let mut files = Vec::new();
    for tile in 0..16 {
        let is_inside = |triangle: &&[u32; 3]| triangle[0] % 41 / 11 + triangle[1] / 41 / 11 * 4 == tile;
        let part = Mesh::new(
            &mesh.positions,
            &mesh.triangles().iter().filter(is_inside).flatten().copied().collect::<Vec<_>>(),
        )
        .with_seams(150);
        let (kind, bytes) = if tile % 2 == 0 {
            (Kind::Obj, obj(&part))
        } else {
            (Kind::Ply, encoded(&part, "binary_little_endian", ["float", "uchar", "int"]))
        };
        std::fs::write(folder.path(&format!("tiles/{tile}{kind}")), bytes).unwrap();
        files.push((format!("tiles/{tile}{kind}"), kind));
    }
    assert_refused(folder.run("tiles --in-place --weld-across"), "16 of 17 files written");
    let mut found = HashMap::new();
    for corner in files.iter().flat_map(|(name, kind)| corners_of(&folder.read(name), *kind)) {
        let vertex = corner.position[0] as usize + 41 * corner.position[2] as usize;
        assert_eq!(*found.entry(vertex).or_insert(corner.normal), corner.normal);
    }
    let normals: Vec<_> = (0..41 * 41).map(|vertex| found[&vertex]).collect();
    assert_eq!(oracle::check(&mesh.geometry(), &Options::default(), &normals), 41 * 41);
}

fn creases_hold_across_borders() {
    let roof = Mesh::roof();
    let [left, right] = [0, 3].map(|first| obj(&Mesh::new(&roof.positions, &roof.indices[first..first + 3])));
    let folder = Folder::with(&[("left.obj", &left), ("right.obj", &right)]);
    for (degrees, x) in [(60, 1.0), (100, 0.0)] {
        folder.run(&format!("left.obj right.obj -o out --weld-across --crease {degrees}")).unwrap();
        oracle::assert_near(corners_of(&folder.read("out/right.obj"), Kind::Obj)[0].normal, [x, 0.0, 1.0]);
    }
}
