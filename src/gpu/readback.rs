//! Brings bytes, and the report, back to the host.

use std::panic::{AssertUnwindSafe, catch_unwind};

use futures_intrusive::channel::shared::{OneshotReceiver, oneshot_channel};
use wgpu::BufferUsages;

use super::wgpu;
use super::{
    Generator,
    step::{Space, Step},
};
use crate::{Error, Report, Result};

/// Waits for all submitted work, and lends `take` a copy of `buffer`'s bytes.
pub(super) async fn read<T>(
    generator: &Generator,
    queue: &wgpu::Queue,
    buffer: &wgpu::Buffer,
    take: impl FnOnce(&[u8]) -> T,
) -> Result<T> {
    let size = buffer.size() / 4 * 4;
    let staging = generator.buffer("readback", size, BufferUsages::MAP_READ | BufferUsages::COPY_DST, false);
    let mut encoder = generator.device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size);
    Mapping::start(&staging, wgpu::MapMode::Read, &queue.submit([encoder.finish()])).wait(&generator.device).await?;
    Ok(take(&staging.get_mapped_range(..).or_lost()?[..size as usize]))
}

fn lost(cause: impl ToString) -> Error {
    Error::DeviceLost(cause.to_string())
}

/// Mapped bytes, which wgpu 29 returns bare and later majors in a `Result`.
pub(super) trait Mapped<T> {
    fn or_lost(self) -> Result<T>;
}

impl<T, E: ToString> Mapped<T> for Result<T, E> {
    fn or_lost(self) -> Result<T> {
        self.map_err(lost)
    }
}

impl Mapped<Self> for wgpu::BufferView {
    fn or_lost(self) -> Result<Self> {
        Ok(self)
    }
}

impl Mapped<Self> for wgpu::BufferViewMut {
    fn or_lost(self) -> Result<Self> {
        Ok(self)
    }
}

/// A buffer that will be mapped once a submission is done.
pub(super) struct Mapping {
    receiver: OneshotReceiver<Result<(), wgpu::BufferAsyncError>>,
    submission: Option<wgpu::SubmissionIndex>,
}

impl Mapping {
    pub fn start(
        buffer: &wgpu::Buffer,
        mode: wgpu::MapMode,
        submission: &(impl Clone + Into<Option<wgpu::SubmissionIndex>>),
    ) -> Self {
        let (sender, receiver) = oneshot_channel();
        buffer.map_async(mode, .., move |result| drop(sender.send(result)));
        Self { receiver, submission: submission.clone().into() }
    }

    pub async fn wait(self, device: &wgpu::Device) -> Result<()> {
        let until_done = wgpu::PollType::Wait { submission_index: self.submission, timeout: None };
        // A browser polls by itself, and cannot block.
        if cfg!(not(target_family = "wasm")) {
            // wgpu panics if the device is lost while it waits.
            catch_unwind(AssertUnwindSafe(|| device.poll(until_done)))
                .map_err(|_| lost("it was lost while working"))?
                .map_err(lost)?;
        }
        self.receiver.receive().await.ok_or_else(|| lost("the readback was dropped"))?.map_err(lost)
    }
}

/// The report, as shaders count it. The counts only grow, until they are cleared.
#[derive(Clone, Debug)]
pub(super) struct Counters(wgpu::Buffer);

impl Counters {
    pub fn new(generator: &Generator) -> Self {
        Self(generator.buffer(
            "report",
            16,
            BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            false,
        ))
    }

    /// Gives a shader `report`, and the place of each count in it.
    pub fn part(&self) -> Step {
        Step::default()
            .constant("FALLBACKS", 0)
            .constant("NON_FINITE_FACES", 1)
            .constant("OUT_OF_RANGE_FACES", 2)
            .variable("report", Space::ReadWrite, "array<atomic<u32>, 4>", &self.0)
    }

    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.0, 0, None);
    }

    pub async fn read(&self, generator: &Generator, queue: &wgpu::Queue) -> Result<Report> {
        let counts: [u32; 4] = read(generator, queue, &self.0, bytemuck::pod_read_unaligned).await?;
        let [fallbacks, non_finite_faces, out_of_range_faces, _] = counts.map(u64::from);
        Ok(Report { fallbacks, non_finite_faces, out_of_range_faces, ..Report::default() })
    }
}
