//! Devices as a caller would bring them, at WebGPU's default limits.

use std::sync::LazyLock;

use wgpu::{BufferUsages, util::DeviceExt};

use crate::gpu::{Generator, Gpu};

pub struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub generator: Generator,
}

static ADAPTER: LazyLock<Option<wgpu::Adapter>> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    pollster::block_on(instance.request_adapter(&Default::default())).ok()
});

pub static REAL: LazyLock<Device> = LazyLock::new(|| {
    let adapter = ADAPTER.as_ref().expect("this test needs a GPU adapter; tests/run says how to get one");
    Device::new(pollster::block_on(adapter.request_device(&Default::default())).unwrap())
});

pub static OWN: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_blocking().unwrap());

pub fn is_available() -> bool {
    ADAPTER.is_some()
}

impl Device {
    pub fn new((device, queue): (wgpu::Device, wgpu::Queue)) -> Self {
        Self { generator: Generator::new(&device), device, queue }
    }

    pub fn upload<T: bytemuck::Pod>(&self, items: &[T]) -> wgpu::Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(items),
            usage,
        })
    }

    pub fn write<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, items: &[T]) {
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(items));
    }

    pub fn blank(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::ComputePass<'_>)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder.begin_compute_pass(&Default::default()));
        self.queue.submit([encoder.finish()]);
    }

    pub fn download<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Vec<T> {
        if buffer.size() == 0 {
            return Vec::new();
        }
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(&self.device, &self.queue, &buffer.slice(..), move |bytes| {
            sender.send(bytes.unwrap().to_vec()).unwrap();
        });
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        receiver.recv().unwrap().chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }
}
