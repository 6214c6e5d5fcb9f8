//! Staging buffers that carry one batch to the device, and one tile's normals back.

use std::ops::Range;

use wgpu::{BufferUsages, MapMode};

use super::super::wgpu;
use super::{
    super::{
        Generator,
        readback::{Mapped, Mapping},
    },
    Batch, NORMALIZE, PREPARE, Stage,
};
use crate::Result;

pub struct Transfer {
    /// One for each of the stage's inputs. They are mapped, except while a batch is in flight.
    uploads: [wgpu::Buffer; 4],
    download: wgpu::Buffer,
    in_flight: Vec<Mapping>,
    /// The slots whose normals are on their way.
    arriving: Option<(Range<usize>, Mapping)>,
}

impl Transfer {
    pub(super) fn new(generator: &Generator, stage: &Stage) -> Self {
        let upload = |input: &wgpu::Buffer| {
            generator.buffer("upload", input.size(), BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC, true)
        };
        let download =
            generator.buffer("download", stage.normals.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST, false);
        Self { uploads: stage.inputs.each_ref().map(upload), download, in_flight: Vec::new(), arriving: None }
    }

    /// Waits until the buffers are free again, and hands over any normals that came.
    pub async fn wait(
        &mut self,
        device: &wgpu::Device,
        deliver: &mut impl FnMut(Range<usize>, &[[f32; 3]]),
    ) -> Result<()> {
        for mapping in self.in_flight.drain(..) {
            mapping.wait(device).await?;
        }
        if let Some((slots, mapping)) = self.arriving.take() {
            mapping.wait(device).await?;
            let len = 12 * slots.len();
            deliver(slots, bytemuck::cast_slice(&self.download.get_mapped_range(..).or_lost()?[..len]));
            self.download.unmap();
        }
        Ok(())
    }

    /// Runs `passes` on a batch. If that finishes a tile, its normals are fetched.
    pub(super) fn submit(
        &mut self,
        generator: &Generator,
        queue: &wgpu::Queue,
        stage: &Stage,
        batch: &Batch,
        passes: &[usize],
        finished: Option<Range<usize>>,
    ) -> Result<()> {
        let mut encoder = generator.device.create_command_encoder(&Default::default());
        for ((upload, input), (offset, bytes)) in self.uploads.iter().zip(&stage.inputs).zip(batch.parts()) {
            upload.get_mapped_range_mut(..).or_lost()?.slice(..bytes.len()).copy_from_slice(bytes);
            upload.unmap();
            if !bytes.is_empty() {
                encoder.copy_buffer_to_buffer(upload, 0, input, offset as u64, bytes.len() as u64);
            }
        }
        let passes = [PREPARE].into_iter().chain(passes.iter().copied()).chain(finished.is_some().then_some(NORMALIZE));
        stage.job.record_some(&mut encoder.begin_compute_pass(&Default::default()), passes);
        if let Some(slots) = &finished {
            encoder.copy_buffer_to_buffer(&stage.normals, 0, &self.download, 0, 12 * slots.len() as u64);
        }
        let submission = queue.submit([encoder.finish()]);
        self.in_flight.extend(self.uploads.iter().map(|upload| Mapping::start(upload, MapMode::Write, &submission)));
        self.arriving = finished.map(|slots| (slots, Mapping::start(&self.download, MapMode::Read, &submission)));
        Ok(())
    }
}
