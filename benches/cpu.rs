//! The CPU paths beside the loop that people write by hand. `SCAN=dragon.ply` adds a real scan.

#[path = "../tests/common/meshes.rs"]
mod meshes;

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use glam::Vec3;
use meshes::Mesh;
use wgpu_normals::{Creased, Heightfield, Options, Plan, Positions, UvOrigin, Weight, Weld, cpu};

fn plain_glam_loop(mesh: &Mesh) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|vertex| Vec3::from(mesh.positions[vertex as usize]));
        let cross = (b - a).cross(c - a);
        triangle.iter().for_each(|&vertex| normals[vertex as usize] += cross);
    }
    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    normals
}

fn meshes() -> Vec<(&'static str, Mesh)> {
    let mut meshes =
        vec![("grid 1k", Mesh::grid(26, 21)), ("grid 130k", Mesh::grid(256, 256)), ("grid 2M", Mesh::grid(1001, 1001))];
    if let Some(path) = std::env::var_os("SCAN") {
        let scan = Mesh::load(path).expect("SCAN should name a PLY file");
        meshes.extend([("scan shuffled", scan.shuffled(1)), ("scan", scan)]);
    }
    meshes
}

fn normals(criterion: &mut Criterion) {
    for (name, mesh) in meshes() {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(mesh.triangles().len() as u64));
        group.bench_function("plain glam loop", |bencher| bencher.iter(|| plain_glam_loop(&mesh)));
        group.bench_function("normals", |bencher| {
            bencher.iter(|| wgpu_normals::normals(&mesh.positions, &mesh.indices))
        });
        let mut output = vec![[0.0; 3]; mesh.positions.len()];
        for weight in [Weight::Area, Weight::Angle] {
            group.bench_function(format!("normals_into {weight:?}"), |bencher| {
                bencher.iter(|| cpu::normals_into(&mesh.geometry(), &mut output, &Options::default().weight(weight)));
            });
        }
        let build = || Plan::new(mesh.geometry().faces(), mesh.positions.len()).unwrap();
        let plan = build();
        println!(
            "{name}: the plan takes {:.1} bytes a vertex",
            plan.size_in_bytes() as f64 / mesh.positions.len() as f64
        );
        group.bench_function("build a plan", |bencher| bencher.iter(build));
        group.bench_function("through a plan", |bencher| {
            bencher.iter(|| plan.normals_into(Positions::new(&mesh.positions), &mut output, &Options::default()));
        });
    }
}

/// Welds, creases and tangents beside meshoptimizer's.
fn seams(criterion: &mut Criterion) {
    for (name, mesh) in meshes() {
        let mut group = criterion.benchmark_group(name);
        for (kind, mesh) in [("seams", mesh.with_seams(2000)), ("soup", mesh.soup())] {
            let positions = Positions::new(&mesh.positions);
            let adapter = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), 12, 0).unwrap();
            let mut time = |name: &str, work: &dyn Fn()| {
                group.bench_function(format!("{kind} {name}"), |bencher| bencher.iter(work));
            };
            let (weld, angle, options) = (Weld::exact(positions).unwrap(), 30f32.to_radians(), Options::default());
            time("weld", &|| drop(Weld::exact(positions)));
            time("weld by meshopt", &|| drop(meshopt::generate_position_remap(&adapter)));
            time("weld within", &|| drop(Weld::within(positions, 1e-7)));
            time("normals", &|| drop(cpu::normals(&mesh.geometry(), &options)));
            time("normals welded", &|| drop(cpu::normals(&mesh.geometry().welded(&weld), &options)));
            time("crease", &|| {
                let creased = Creased::new(&mesh.geometry().welded(&Weld::exact(positions).unwrap()), angle).unwrap();
                drop(cpu::normals(&creased.geometry(), &options));
            });
            time("crease by meshopt", &|| drop(meshopt::generate_normals(Some(&mesh.indices), &adapter, angle, 0.0)));
        }
        let (normals, uvs) = (wgpu_normals::normals(&mesh.positions, &mesh.indices).unwrap(), mesh.uvs());
        group.bench_function("tangents", |bencher| {
            bencher.iter(|| {
                cpu::tangents_into(&mesh.geometry(), &normals, &uvs, &mut vec![[0.0; 4]; uvs.len()], UvOrigin::TopLeft)
            });
        });
        group.bench_function("tangents by meshopt", |bencher| {
            bencher.iter(|| {
                meshopt::generate_tangents(
                    Some(&mesh.indices),
                    &mesh.positions,
                    &normals,
                    &uvs,
                    meshopt::TangentOptions::empty(),
                )
            });
        });
    }
}

fn heightfield(criterion: &mut Criterion) {
    let heights: Vec<_> = Mesh::grid(1001, 1001).positions.iter().map(|position| position[1]).collect();
    let mut output = vec![[0.0; 3]; heights.len()];
    criterion.bench_function("grid 2M/heightfield", |bencher| {
        bencher
            .iter(|| cpu::heightfield_into(&Heightfield::new(1001, 1001), &heights, &mut output, &Options::default()));
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = normals, seams, heightfield
}
criterion_main!(benches);
