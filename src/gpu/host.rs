//! Slices in and slices out, on a device of our own.

use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use super::wgpu;
use super::{Generator, readback, tiles};
use crate::{Error, Geometry, Options, Output, Report, Result, cpu};

const DEFAULT_BUDGET: u64 = 256 << 20;

/// A device that this crate opened, for meshes in host memory.
///
/// Starting a device and crossing the bus usually take longer than [`cpu`] takes for the whole
/// job. Running out of memory and losing the device are errors here, not panics; after either,
/// open another.
#[derive(Debug)]
pub struct Gpu {
    pub(crate) generator: Generator,
    queue: wgpu::Queue,
    adapter: wgpu::AdapterInfo,
    pub(super) budget: u64,
    /// The first error that wgpu raised. Later ones are its consequences.
    failure: Arc<OnceLock<Error>>,
}

impl Gpu {
    /// Opens the fastest adapter, a software one included, with its highest limits. wgpu's
    /// environment variables, such as `WGPU_BACKEND`, are honoured.
    ///
    /// # Errors
    /// [`Error::NoAdapter`] if there is none, or if no wgpu backend is compiled in.
    pub async fn open() -> Result<Self> {
        Self::open_within(None).await
    }

    /// As [`open`](Self::open), with the given limits in place of the adapter's.
    ///
    /// # Errors
    /// As [`open`](Self::open), and if the adapter does not reach the limits.
    pub async fn open_with_limits(limits: wgpu::Limits) -> Result<Self> {
        Self::open_within(Some(limits)).await
    }

    async fn open_within(limits: Option<wgpu::Limits>) -> Result<Self> {
        let unavailable = |cause: &dyn ToString| Error::NoAdapter(cause.to_string());
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Err(unavailable(&"no wgpu backend is compiled in; enable the `backends` feature"));
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = instance.request_adapter(&options).await.map_err(|error| unavailable(&error))?;
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: limits.unwrap_or_else(|| adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| unavailable(&error))?;

        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory("the GPU"),
                error => Error::DeviceLost(error.to_string()),
            });
        }));
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| Error::DeviceLost(format!("{reason:?} {message}")));
        });
        Ok(Self {
            generator: Generator::new(&device),
            queue,
            adapter: adapter.get_info(),
            budget: DEFAULT_BUDGET,
            failure,
        })
    }

    /// Sets how many bytes of buffers [`normals_into`](Self::normals_into) may use: 256 MiB, unless changed.
    #[must_use]
    pub fn memory_budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    /// Which adapter was opened.
    pub fn adapter_info(&self) -> &wgpu::AdapterInfo {
        &self.adapter
    }

    /// The device, for buffers of your own.
    pub fn device(&self) -> &wgpu::Device {
        &self.generator.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The device's generator.
    pub fn generator(&self) -> &Generator {
        &self.generator
    }

    /// Waits for all submitted work, and returns the contents of a buffer with the `COPY_SRC` usage.
    ///
    /// # Errors
    /// If the usage is missing, or the device fails.
    pub async fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        if !buffer.usage().contains(BufferUsages::COPY_SRC) {
            return Err(Error::MissingUsage { what: "readback", usage: "COPY_SRC" });
        }
        let whole_items = |bytes: &[u8]| bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect();
        self.or_failure(readback::read(&self.generator, &self.queue, buffer, whole_items).await)
    }

    fn or_failure<T>(&self, result: Result<T>) -> Result<T> {
        self.failure.get().cloned().map_or(result, Err)
    }

    /// As [`cpu::normals_into`], by scatter on the GPU. A mesh past the device's limits or the
    /// [budget](Self::memory_budget) goes through in tiles, with the same bits. Polygons are summed
    /// on the CPU, and the report says so.
    ///
    /// # Errors
    /// As [`cpu::normals_into`], and if the device fails, which may leave `output` partly written.
    pub async fn normals_into<'a>(
        &self,
        geometry: &Geometry<'_>,
        output: impl Into<Output<'a>>,
        options: &Options,
    ) -> Result<Report> {
        let output = output.into();
        if geometry.faces.are_polygons() {
            return cpu::normals_into(geometry, output, options);
        }
        options.check()?;
        geometry.check()?;
        output.check_for_normals(geometry.written)?;
        let Some(weld) = geometry.weld.filter(|weld| weld.joins_any()) else {
            return self.or_failure(tiles::scatter(self, &Geometry { weld: None, ..*geometry }, output, options).await);
        };
        let mut shared = vec![glam::Vec4::ZERO; weld.group_count];
        let report = self.or_failure(
            tiles::scatter(self, geometry, Output::of_vectors(&mut shared), &options.fallback(cpu::welded::NO_NORMAL))
                .await,
        )?;
        Ok(cpu::welded::share_out(weld, &shared, report, output, options))
    }
}

/// The same calls, blocking.
#[cfg(not(target_family = "wasm"))]
impl Gpu {
    /// [`open`](Self::open), blocking.
    pub fn open_blocking() -> Result<Self> {
        pollster::block_on(Self::open())
    }

    /// [`read`](Self::read), blocking.
    pub fn read_blocking<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        pollster::block_on(self.read(buffer))
    }

    /// [`normals_into`](Self::normals_into), blocking.
    pub fn normals_into_blocking<'a>(
        &self,
        geometry: &Geometry<'_>,
        output: impl Into<Output<'a>>,
        options: &Options,
    ) -> Result<Report> {
        pollster::block_on(self.normals_into(geometry, output, options))
    }
}
