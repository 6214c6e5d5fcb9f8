//! The CPU paths beside the loop that people write by hand. `SCAN=dragon.ply` adds a real scan.

#[path = "../tests/common/meshes.rs"]
mod meshes;
#[path = "common/plain.rs"]
mod plain;

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use meshes::Mesh;
use wgpu_normals::{Heightfield, Options, Plan, Positions, Weight, cpu};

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
        group.bench_function("plain glam loop", |bencher| bencher.iter(|| plain::normals(&mesh, Weight::Area)));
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
    targets = normals, heightfield
}
criterion_main!(benches);
