//! Sums over any triangles with fixed-point atomics, at a scale for each vertex.

use wgpu::BufferUsages;

use super::{
    Generator, Geometry,
    normal::Quantity,
    readback::Counters,
    step::{Space, Step, Workgroups, shader},
};
use crate::Result;

const LANES: u32 = 256;

/// Scratch memory. All but the counts is zero between runs.
pub(super) struct Scatter {
    /// The counts and, when the GPU knows them, the workgroups of each pass. See `prepare.wgsl`.
    counts: wgpu::Buffer,
    exponents: wgpu::Buffer,
    sums: wgpu::Buffer,
    carries: wgpu::Buffer,
}

impl Scatter {
    pub fn new(generator: &Generator, geometry: &Geometry) -> Result<Self> {
        let vertices = u64::from(geometry.vertex_count());
        let scratch = |size| generator.scratch("scratch for the vertices", size, BufferUsages::empty());
        let mut counts = [0; 16];
        counts[..2].copy_from_slice(&[geometry.vertex_count(), geometry.triangle_count()]);
        Ok(Self {
            carries: scratch(4 + 12 * vertices)?,
            sums: scratch(12 * vertices)?,
            exponents: scratch(4 * vertices)?,
            counts: generator.filled(
                "counts",
                &counts,
                BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::INDIRECT,
            )?,
        })
    }

    pub fn steps(&self, geometry: &Geometry, quantity: &Quantity, counters: &Counters) -> Result<Vec<Step>> {
        let step = |label| {
            Step::new(label, LANES).file(shader!("scatter/counts")).variable(
                "counts",
                Space::Uniform,
                "Counts",
                &self.counts,
            )
        };
        let faces = geometry.triangles_part()?.with(&quantity.terms).file(shader!("scatter/seats"));
        let scale = step("scatter scale")
            .with(&faces)
            .file(shader!("scatter/scale"))
            .variable("exponents", Space::ReadWrite, "array<atomic<u32>>", &self.exponents)
            .groups(geometry.triangle_count().div_ceil(2 * LANES));
        let accumulate = step("scatter accumulate")
            .with(&faces)
            .with(&counters.part())
            .file(shader!("scatter/accumulate"))
            .variable("exponents", Space::Read, "array<u32>", &self.exponents)
            .variable("sums", Space::ReadWrite, "array<atomic<i32>>", &self.sums)
            .variable("carries", Space::ReadWrite, "array<atomic<i32>>", &self.carries)
            .groups(geometry.triangle_count().div_ceil(LANES));
        let normalize = step("scatter normalize")
            .with(&quantity.finish)
            .with(&counters.part())
            .file(shader!("scatter/normalize"))
            .variable("exponents", Space::ReadWrite, "array<u32>", &self.exponents)
            .variable("sums", Space::ReadWrite, "array<i32>", &self.sums)
            .variable("carries", Space::ReadWrite, "array<i32>", &self.carries)
            .param("written", geometry.written()?.len() as u32)
            .groups(geometry.vertex_count().div_ceil(LANES));
        let mut steps = vec![scale, accumulate, normalize];
        if let Some(part) = geometry.counts_part()? {
            for (step, offset) in steps.iter_mut().zip([16, 32, 48]) {
                step.workgroups = Workgroups::Indirect(self.counts.clone(), offset);
            }
            let prepare = Step::new("scatter prepare", 1)
                .with(&part)
                .file(shader!("scatter/prepare"))
                .constant("SCATTER_LANES", LANES)
                .variable("counts", Space::ReadWrite, "array<vec4u, 4>", &self.counts);
            steps.insert(0, prepare.groups(1));
        }
        Ok(steps)
    }
}
