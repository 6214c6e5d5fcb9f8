//! Times compute passes with timestamp queries.

use anyhow::{Context, Result};
use wgpu::{BufferUsages, util::DeviceExt};
use wgpu_normals::gpu::{self, Generator};

use crate::meshes::Mesh;

const COPY: &str = "
@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> copy: array<vec4u>;
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
    let item = id.x + id.y * 512 * 256;
    if item < arrayLength(&copy) { copy[item] = source[item]; }
}";

pub struct Timer {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub generator: Generator,
    repeats: u32,
}

impl Timer {
    /// Opens the fastest adapter with its highest limits, and prints what it is.
    pub fn open() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let info = adapter.get_info();
        let is_software = info.device_type == wgpu::DeviceType::Cpu;
        let warning = if is_software { "; a SOFTWARE driver, whose times say nothing of a GPU" } else { "" };
        println!("{} ({}, {}){warning}", info.name, info.backend, info.driver_info);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Self { generator: Generator::new(&device), device, queue, repeats: if is_software { 3 } else { 30 } })
    }

    pub fn upload<T: bytemuck::Pod>(&self, items: &[T]) -> wgpu::Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::QUERY_RESOLVE;
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(items),
            usage,
        })
    }

    pub fn geometry(&self, mesh: &Mesh) -> gpu::Geometry {
        let indices = gpu::Indices::u32(&self.upload(&mesh.indices), 0..mesh.indices.len() as u32);
        gpu::Geometry::new(&self.upload(&mesh.positions), 0..mesh.positions.len() as u32).indexed(indices)
    }

    pub fn download<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(&self.device, &self.queue, &buffer.slice(..), move |bytes| {
            sender.send(bytes.map(|bytes| bytes.to_vec())).ok();
        });
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(receiver.recv()??.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }

    /// The median microseconds of a pass, after the first third have warmed the device.
    pub fn time(&self, record: impl Fn(&mut wgpu::ComputePass<'_>)) -> Result<f64> {
        let count = 2 * self.repeats;
        let query_set = &self.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for start in (0..count).step_by(2) {
            let writes = wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(start),
                end_of_pass_write_index: Some(start + 1),
            };
            record(
                &mut encoder
                    .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) }),
            );
        }
        let resolved = self.upload(&vec![0u64; count as usize]);
        encoder.resolve_query_set(query_set, 0..count, &resolved, 0);
        self.queue.submit([encoder.finish()]);
        let stamps: Vec<[u64; 2]> = self.download(&resolved)?;
        let mut ticks: Vec<_> =
            stamps[stamps.len() / 3..].iter().map(|[start, end]| end.saturating_sub(*start)).collect();
        ticks.sort_unstable();
        let median = ticks.get(ticks.len() / 2).context("no timestamps")?;
        Ok(*median as f64 * f64::from(self.queue.get_timestamp_period()) / 1e3)
    }

    pub fn time_job(&self, job: &gpu::Job) -> Result<f64> {
        self.time(|pass| job.record(pass))
    }

    /// The time of a copy that reads and writes `bytes` in all.
    pub fn floor(&self, bytes: usize) -> Result<f64> {
        // Random words, since some GPUs compress memory.
        let words: Vec<u32> = std::iter::repeat_with(|| fastrand::u32(..)).take(bytes.div_ceil(32) * 4).collect();
        let buffers = [(); 2].map(|()| self.upload(&words));
        let module = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(COPY.into()) };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(module),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let entries = &[0, 1]
            .map(|binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() });
        let bind_group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries,
        });
        let groups = words.len().div_ceil(4 * 256) as u32;
        self.time(|pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bind_group, &[]);
            pass.dispatch_workgroups(groups.min(512), groups.div_ceil(512), 1);
        })
    }
}
