//! Every way to get normals, behind one signature.

use libtest_mimic::Trial;
use wgpu_normals::{Format, Geometry, Options, Positions, Report, Scalar, Weight, cpu, gpu};

use crate::{
    device::{OWN, REAL},
    meshes::Mesh,
    oracle,
};

pub const WEIGHTS: [Weight; 3] = [Weight::Area, Weight::Angle, Weight::Equal];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Path {
    Cpu,
    Scatter,
    GpuSlices,
}

type PathTest = (&'static str, fn(Path));

/// Each test once for each path.
pub fn on_every_path<const N: usize>(tests: [PathTest; N]) -> Vec<Trial> {
    let paths = [Path::Cpu, Path::Scatter, Path::GpuSlices];
    let trials = |(name, test): PathTest| {
        paths.map(|path| crate::trial(&format!("{name}::{path:?}"), path.needs_adapter(), move || test(path)))
    };
    tests.into_iter().flat_map(trials).collect()
}

impl Path {
    fn needs_adapter(self) -> bool {
        self != Self::Cpu
    }

    pub fn ignores_triangle_order(self) -> bool {
        matches!(self, Self::Scatter | Self::GpuSlices)
    }

    /// The output starts as NaN, so whatever is not overwritten shows.
    pub fn run<S: Scalar>(self, positions: &[[S; 3]], indices: &[u32], options: &Options) -> (Vec<[f32; 3]>, Report) {
        let geometry = Geometry::new(positions, indices);
        let mut normals = vec![[f32::NAN; 3]; positions.len()];
        let report = match self {
            Self::Cpu => cpu::normals_into(&geometry, &mut normals, options),
            Self::GpuSlices => OWN.normals_into_blocking(&geometry, &mut normals, options),
            Self::Scatter => {
                let attribute = match size_of::<S>() {
                    4 => gpu::Attribute::new(&REAL.upload(positions)),
                    _ => gpu::Attribute::new(&REAL.upload(&gpu::split_positions(Positions::new(positions))))
                        .format(Format::Float32x3Split),
                };
                let resident = gpu::Geometry::new(attribute, 0..positions.len() as u32)
                    .indexed(gpu::Indices::u32(&REAL.upload(indices), 0..indices.len() as u32));
                let output = REAL.upload(&normals);
                let report = REAL.generator.normals(&resident, &output, options).unwrap().run_blocking(&REAL.queue);
                normals = REAL.download(&output);
                report
            }
        };
        (normals, report.unwrap())
    }

    /// The normals, after checking them and the count of fallbacks against the oracle.
    #[track_caller]
    pub fn checked(self, mesh: &Mesh, options: &Options) -> Vec<[f32; 3]> {
        let (normals, report) = self.run(&mesh.positions, &mesh.indices, options);
        oracle::check(&mesh.geometry(), options, &normals);
        assert_eq!(report.fallbacks, normals.iter().filter(|&&normal| normal == options.fallback).count() as u64);
        normals
    }

    /// Checks the mesh with each weighting.
    #[track_caller]
    pub fn checked_with_each_weight(self, mesh: &Mesh) -> [Vec<[f32; 3]>; 3] {
        WEIGHTS.map(|weight| self.checked(mesh, &Options::default().weight(weight)))
    }
}

pub fn bits(normals: &[[f32; 3]]) -> &[u32] {
    bytemuck::cast_slice(normals)
}
