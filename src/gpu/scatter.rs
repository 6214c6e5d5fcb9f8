//! Sums over any triangles with fixed-point atomics, at a scale for each vertex.

use wgpu::BufferUsages;

use super::wgpu;
use super::{
    Generator, Geometry,
    quantity::Quantity,
    readback::Counters,
    step::{Space, Step, Workgroups, shader},
    weld,
};
use crate::Result;

const LANES: u32 = 256;

/// What a pass has a thread for. The value is where `prepare.wgsl` puts its workgroups.
#[derive(Clone, Copy)]
enum Items {
    TrianglePairs = 16,
    Triangles = 32,
    Vertices = 48,
}

/// The scratch memory that these steps get is zero between runs.
pub(super) fn steps(
    generator: &Generator,
    geometry: &Geometry,
    quantity: &Quantity,
    counters: &Counters,
) -> Result<Vec<Step>> {
    let (vertices, triangles) = (geometry.vertex_count(), geometry.triangle_count());
    let slots = u64::from(vertices) * u64::from(quantity.channels);
    let scratch = |size| generator.scratch("scratch for the vertices", size, BufferUsages::empty());
    let (carries, sums, exponents) = (scratch(4 + 12 * slots)?, scratch(12 * slots)?, scratch(4 * slots)?);
    let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::INDIRECT;
    let counts = generator.filled("counts", &[[vertices, triangles, 0, 0], [0; 4], [0; 4], [0; 4]], usage)?;
    let (counts_part, weld) = (geometry.counts_part()?, weld::Parts::new(generator, geometry)?);

    let step = |label, items: Items| {
        let step = Step::new(label, LANES)
            .file(shader!("scatter/counts"))
            .variable("counts", Space::Uniform, "Counts", &counts)
            .param("channel_stride", vertices);
        match items {
            _ if counts_part.is_some() => {
                Step { workgroups: Workgroups::Indirect(counts.clone(), items as u64), ..step }
            }
            Items::TrianglePairs => step.groups(triangles.div_ceil(2 * LANES)),
            Items::Triangles => step.groups(triangles.div_ceil(LANES)),
            Items::Vertices => step.groups(vertices.div_ceil(LANES)),
        }
    };
    let mut steps = Vec::new();
    steps.extend(counts_part.as_ref().map(|part| {
        let prepare = Step::new("scatter prepare", 1)
            .with(part)
            .file(shader!("scatter/prepare"))
            .constant("SCATTER_LANES", LANES);
        prepare.variable("counts", Space::ReadWrite, "array<vec4u, 4>", &counts).groups(1)
    }));
    steps.extend(weld.group.map(|part| step("weld", Items::Vertices).with(&part)));
    for channel in 0..quantity.channels {
        let faces = geometry
            .triangles_part()?
            .with(&quantity.terms)
            .with(&weld.slots)
            .file(shader!("scatter/channel"))
            .file(shader!("scatter/seats"))
            .constant("CHANNEL", channel);
        let scale = step("scatter scale", Items::TrianglePairs).with(&faces).file(shader!("scatter/scale")).variable(
            "exponents",
            Space::ReadWrite,
            "array<atomic<u32>>",
            &exponents,
        );
        let accumulate = step("scatter accumulate", Items::Triangles)
            .with(&faces)
            .with(&counters.part())
            .file(shader!("scatter/accumulate"))
            .variable("exponents", Space::Read, "array<u32>", &exponents)
            .variable("sums", Space::ReadWrite, "array<atomic<i32>>", &sums)
            .variable("carries", Space::ReadWrite, "array<atomic<i32>>", &carries);
        steps.extend([scale, accumulate]);
    }
    let finished = Step::default()
        .file(shader!("scatter/sums"))
        .variable("exponents", Space::ReadWrite, "array<u32>", &exponents)
        .variable("sums", Space::ReadWrite, "array<i32>", &sums)
        .variable("carries", Space::ReadWrite, "array<i32>", &carries);
    let normalize = step("scatter normalize", Items::Vertices)
        .with(&finished)
        .with(&quantity.finish)
        .with(&weld.slots)
        .with(&counters.part())
        .file(shader!("scatter/normalize"))
        .constant("CHANNELS", quantity.channels)
        .param("written", geometry.written()?.len() as u32);
    steps.push(normalize);
    if let Some((part, items)) = weld.release {
        let release = step("weld release", Items::Vertices).with(&finished).with(&part);
        steps.push(items.into_iter().fold(release, |release, items| release.groups(items.div_ceil(LANES))));
    }
    Ok(steps)
}
