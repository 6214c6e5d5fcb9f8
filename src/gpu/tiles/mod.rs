//! Scatter for meshes in host memory, of any size, in bounded GPU memory.
//!
//! A **tile** owns a run of vertices, and gets every triangle that touches them. Integer sums at a
//! scale for each vertex depend on nothing else, so the bits are those of the whole mesh. A tile's
//! triangles come in **batches** that fit the buffers. With several, all are scaled and then all
//! are accumulated, so even one vertex's faces need not fit at once.

mod pack;
mod transfer;

use wgpu::BufferUsages;

use self::{
    pack::{Batch, Capacity, Packer},
    transfer::Transfer,
};
use super::wgpu;
use super::{Attribute, Count, Generator, Gpu, Indices, Job, Weld, bindings::binding_limit};
use crate::{Format, Geometry, Options, Output, Report, Result};

/// No normal is this, so it marks the vertices that need the caller's fallback.
const NO_NORMAL: [f32; 3] = [2.0, 0.0, 0.0];

/// The numbers of a counted scatter job's dispatches.
const PREPARE: usize = 0;
const SCALE: usize = 1;
const ACCUMULATE: usize = 2;
const NORMALIZE: usize = 3;

/// The device's side: one job, on buffers that each batch overwrites.
struct Stage {
    job: Job,
    /// As the parts of a `Batch`.
    inputs: [wgpu::Buffer; 4],
    normals: wgpu::Buffer,
}

/// Writes the normals of the first slots: vertices, or weld groups.
pub(super) async fn scatter(
    gpu: &Gpu,
    geometry: &Geometry<'_>,
    mut output: Output<'_>,
    options: &Options,
) -> Result<Report> {
    let (generator, queue) = (gpu.generator(), gpu.queue());
    let capacity = Capacity::new(geometry, output.len(), gpu.budget, binding_limit(&generator.limits))?;
    let (packer, stage) =
        (Packer::new(geometry, capacity, output.len())?, Stage::new(generator, geometry, capacity, options)?);
    let mut transfers = [(); 2].map(|()| Transfer::new(generator, &stage));
    let (mut batch, mut fallbacks) = (Batch::default(), 0);
    let mut deliver = |slots: std::ops::Range<usize>, normals: &[[f32; 3]]| {
        output.part(slots).store_each(normals, |_, &normal| {
            fallbacks += u64::from(normal == NO_NORMAL);
            glam::Vec3::from(if normal == NO_NORMAL { options.fallback } else { normal }).extend(0.0)
        });
    };
    for tile in packer.tiles() {
        let batches = packer.batches(&tile);
        let sweeps: &[&[usize]] = if batches.len() == 1 { &[&[SCALE, ACCUMULATE]] } else { &[&[SCALE], &[ACCUMULATE]] };
        let work = sweeps.iter().flat_map(|passes| batches.iter().map(move |selection| (selection, passes)));
        for (number, (selection, passes)) in work.enumerate() {
            // The host packs this batch while the device still works on the one before.
            packer.pack(&tile, selection, number == 0, &mut batch);
            let finished = (number + 1 == sweeps.len() * batches.len()).then(|| tile.clone());
            transfers.swap(0, 1);
            transfers[0].wait(&generator.device, &mut deliver).await?;
            transfers[0].submit(generator, queue, &stage, &batch, passes, finished)?;
        }
    }
    for transfer in &mut transfers {
        transfer.wait(&generator.device, &mut deliver).await?;
    }
    // Tiles see the faces at their borders twice, so their count only says whether there are any.
    let any_left_out = stage.job.counters.read(generator, queue).await?.non_finite_faces > 0;
    Ok(Report {
        fallbacks,
        non_finite_faces: if any_left_out { packer.non_finite_faces() } else { 0 },
        ..Report::default()
    })
}

impl Stage {
    fn new(generator: &Generator, geometry: &Geometry<'_>, capacity: Capacity, options: &Options) -> Result<Self> {
        let Capacity { own, ghosts, triangles, position_size } = capacity;
        let input = |what, size: usize| generator.scratch(what, size as u64, BufferUsages::COPY_DST);
        let vertices = (own + ghosts) as u32;
        let inputs @ [positions, slots, indices, counts] = &[
            input("positions", (own + ghosts) * position_size)?,
            input("the weld", if geometry.weld.is_some() { 4 * (own + ghosts) } else { 0 })?,
            input("indices", 12 * triangles)?,
            input("counts", 4)?,
        ];
        let format = if geometry.positions.is_f64 { Format::Float32x3Split } else { Format::Float32x3 };
        let mut resident = super::Geometry::new(Attribute::new(positions).format(format), 0..vertices)
            .indexed(Indices::u32(indices, 0..3 * triangles as u32).counted(Count::new(counts, 0)))
            .write_first(own as u32);
        resident.weld = geometry.weld.map(|_| Weld::of_slots(slots, vertices));
        let normals = generator.scratch("output", 12 * own as u64, BufferUsages::COPY_SRC)?;
        Ok(Self {
            job: generator.normals(&resident, &normals, &options.fallback(NO_NORMAL))?,
            inputs: inputs.clone(),
            normals,
        })
    }
}
