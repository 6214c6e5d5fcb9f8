//! Every way to get normals, behind one signature.

use libtest_mimic::Trial;
use wgpu_normals::{Element, Faces, Format, Geometry, Options, Plan, Positions, Report, Scalar, Weight, Weld, cpu};

use crate::{
    device::{OWN, REAL},
    gpu,
    meshes::Mesh,
    oracle,
};

pub const WEIGHTS: [Weight; 3] = [Weight::Area, Weight::Angle, Weight::Equal];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Path {
    Cpu,
    Scatter,
    GpuSlices,
    CpuPlan,
    /// A plan that the CPU gathers, however small the mesh.
    CpuRings,
    GpuPlan,
}

type PathTest = (&'static str, fn(Path));

/// Each test once for each path.
pub fn on_every_path<const N: usize>(tests: [PathTest; N]) -> Vec<Trial> {
    on_paths(&[Path::Cpu, Path::Scatter, Path::GpuSlices, Path::CpuPlan, Path::CpuRings, Path::GpuPlan], tests)
}

pub fn on_paths<const N: usize>(paths: &[Path], tests: [PathTest; N]) -> Vec<Trial> {
    let trial = |(name, test): PathTest, path: Path| {
        crate::trial(&format!("{name}::{path:?}"), path.needs_adapter(), move || test(path))
    };
    tests.into_iter().flat_map(|test| paths.iter().map(move |&path| trial(test, path))).collect()
}

impl Path {
    fn needs_adapter(self) -> bool {
        !matches!(self, Self::Cpu | Self::CpuPlan | Self::CpuRings)
    }

    pub fn ignores_triangle_order(self) -> bool {
        matches!(self, Self::Scatter | Self::GpuSlices)
    }

    /// Asserts that the same faces gave the same normals from another place in a list. The CPU's
    /// scatter adds a whole mesh in an order that depends on that place, so only it may round differently.
    #[track_caller]
    pub fn assert_alike(self, found: &[[f32; 3]], expected: &[[f32; 3]]) {
        let is_near = |(a, b): (&f32, &f32)| (a - b).abs() < 1e-6;
        let may_differ = matches!(self, Self::Cpu | Self::CpuPlan) && found.len() == expected.len();
        let are_near = || found.as_flattened().iter().zip(expected.as_flattened()).all(is_near);
        assert!(bits(found) == bits(expected) || may_differ && are_near());
    }

    /// The output starts as NaN, so whatever is not overwritten shows.
    pub fn run<S: Scalar>(self, positions: &[[S; 3]], indices: &[u32], options: &Options) -> (Vec<[f32; 3]>, Report) {
        let mut normals = vec![[f32::NAN; 3]; positions.len()];
        let report = self.run_into(positions, indices, &mut normals, options);
        (normals, report)
    }

    /// Writes as many normals as `output` holds, in its format.
    pub fn run_into<S: Scalar, E: Element>(
        self,
        positions: &[[S; 3]],
        indices: &[u32],
        output: &mut Vec<E>,
        options: &Options,
    ) -> Report {
        self.run_welded(positions, indices, None, output, options)
    }

    pub fn run_welded<S: Scalar, E: Element>(
        self,
        positions: &[[S; 3]],
        indices: &[u32],
        weld: Option<&Weld>,
        output: &mut Vec<E>,
        options: &Options,
    ) -> Report {
        let geometry =
            weld.into_iter().fold(Geometry::new(positions, indices).write_first(output.len()), Geometry::welded);
        let plan_of = |faces: Faces<'_>| {
            weld.map_or_else(|| Plan::new(faces, positions.len()), |weld| Plan::welded(faces, weld)).unwrap()
        };
        let plan = || plan_of(geometry.faces());
        let report = match self {
            Self::Cpu => cpu::normals_into(&geometry, output, options),
            Self::CpuPlan => plan().normals_into(geometry.positions(), output, options),
            Self::CpuRings => {
                let indices = padded_for_rings(indices, positions.len());
                plan_of(Faces::triangles(&indices)).normals_into(geometry.positions(), output, options)
            }
            Self::GpuSlices => OWN.normals_into_blocking(&geometry, output, options),
            Self::Scatter | Self::GpuPlan => {
                let mut resident = resident(positions, indices).write_first(output.len() as u32);
                if self == Self::GpuPlan {
                    resident = resident.planned(&REAL.generator.upload_plan(&plan()).unwrap());
                } else if let Some(weld) = weld {
                    resident = resident.welded(&REAL.generator.upload_weld(weld).unwrap());
                }
                let buffer = REAL.upload(output);
                let job = REAL.generator.normals(&resident, gpu::Attribute::new(&buffer).format(E::FORMAT), options);
                let job = job.unwrap();
                // Whatever a run left in the scratch would show in the next.
                REAL.submit(|pass| job.record(pass));
                let report = job.run_blocking(&REAL.queue);
                *output = REAL.download(&buffer);
                report
            }
        };
        report.unwrap()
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

/// Enough faces with no area, at vertices all over the mesh, that the CPU takes it for a shuffled one.
pub fn padded_for_rings(indices: &[u32], vertex_count: usize) -> Vec<u32> {
    let vertices = (0..vertex_count as u32).step_by(64).cycle().take(40 * (vertex_count / 64).max(256));
    indices.as_chunks().0.iter().copied().chain(vertices.map(|vertex| [vertex; 3])).flatten().collect()
}

pub fn bits(normals: &[[f32; 3]]) -> &[u32] {
    bytemuck::cast_slice(normals)
}

pub fn resident<S: Scalar>(positions: &[[S; 3]], indices: &[u32]) -> gpu::Geometry {
    let attribute = match size_of::<S>() {
        4 => gpu::Attribute::new(&REAL.upload(positions)),
        _ => gpu::Attribute::new(&REAL.upload(&gpu::split_positions(Positions::new(positions))))
            .format(Format::Float32x3Split),
    };
    gpu::Geometry::new(attribute, 0..positions.len() as u32)
        .indexed(gpu::Indices::u32(&REAL.upload(indices), 0..indices.len() as u32))
}

pub fn from_octahedral(packed: [i16; 2]) -> [f32; 3] {
    let [x, y] = packed.map(|step| f32::from(step) / 32767.0);
    let z = 1.0 - x.abs() - y.abs();
    let [x, y] = [x, y].map(|c| c - (-z).max(0.0).copysign(c));
    glam::Vec3::new(x, y, z).normalize().into()
}
