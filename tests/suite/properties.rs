//! Seeded random meshes, against the oracle.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, TestRunner},
};
use wgpu_normals::{Options, Winding};

use crate::{
    meshes::Mesh,
    paths::{Path, WEIGHTS, bits, on_every_path},
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    on_every_path(crate::named![any_mesh_meets_the_definition, scaling_by_a_power_of_two_keeps_the_directions])
}

pub fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let test = |value| {
        test(value);
        Ok(())
    };
    TestRunner::new(config).run(&strategy, test).unwrap_or_else(|error| panic!("{error}"));
}

/// Small whole coordinates make coincident, collinear and opposed faces common.
pub fn meshes() -> impl Strategy<Value = Mesh> {
    let lattice = (-2..3).prop_map(|step| step as f32);
    let wide = (-1.0..1.0f32, -5..6).prop_map(|(digits, exponent)| digits * 10f32.powi(exponent));
    let spoiled = prop_oneof![30 => -1.0..1.0f32, 1 => select(&[f32::NAN, f32::INFINITY, -0.0][..])];
    let kinds = [lattice.boxed(), (-1.0..1.0f32).boxed(), wide.boxed(), spoiled.boxed()];
    let positions = proptest::strategy::Union::new(kinds.map(|kind| vec(prop::array::uniform3(kind), 1..40)));
    (positions, vec(any::<u32>(), 0..200)).prop_map(|(positions, picks)| {
        let indices = picks.iter().map(|pick| pick % positions.len() as u32).collect();
        Mesh { positions, indices }
    })
}

pub fn options() -> impl Strategy<Value = Options> {
    let windings = select(&[Winding::CounterClockwise, Winding::Clockwise][..]);
    (select(&WEIGHTS[..]), windings)
        .prop_map(|(weight, winding)| Options::default().weight(weight).winding(winding).fallback([2.0, 0.0, 0.0]))
}

fn any_mesh_meets_the_definition(path: Path) {
    for_all(600, (meshes(), options()), |(mesh, options)| {
        let normals = path.checked(&mesh, &options);
        let doubles: Vec<_> = mesh.positions.iter().map(|point| point.map(f64::from)).collect();
        let from_doubles = path.run(&doubles, &mesh.indices, &options).0;
        crate::oracle::check(&wgpu_normals::Geometry::new(&doubles, &mesh.indices), &options, &from_doubles);
        if path.ignores_triangle_order() {
            let shuffled = mesh.with_shuffled_triangles(1);
            assert_eq!(bits(&path.run(&shuffled.positions, &shuffled.indices, &options).0), bits(&normals));
        }
    });
}

fn scaling_by_a_power_of_two_keeps_the_directions(path: Path) {
    for_all(60, (-45..45, options()), |(exponent, options)| {
        let mesh = Mesh::grid(6, 5);
        let scaled = mesh.clone().moved(|point| point.map(|c| c * 2f32.powi(exponent)));
        for (plain, scaled) in path.checked(&mesh, &options).into_iter().zip(path.checked(&scaled, &options)) {
            assert!(crate::oracle::angle(plain.map(f64::from), scaled) < 1e-6);
        }
    });
}
