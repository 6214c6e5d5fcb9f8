//! Normals on the GPU, at WebGPU's default limits and with no optional feature.
//!
//! For geometry that lives on your device, a [`Generator`] builds a [`Job`] once, and the job is
//! recorded into your compute pass every frame:
//!
//! ```
//! use wgpu_normals::{Options, gpu};
//! # let (device, _queue) = wgpu::Device::noop(&Default::default());
//! # let usage = wgpu::BufferUsages::STORAGE;
//! # let buffer = || device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 96, usage, mapped_at_creation: false });
//! # let (vertices, indices, vertex_count, index_count) = (buffer(), buffer(), 3, 3);
//! # let mut encoder = device.create_command_encoder(&Default::default());
//! # let mut pass = encoder.begin_compute_pass(&Default::default());
//!
//! let positions = gpu::Attribute::new(&vertices).stride(32);
//! let normals = gpu::Attribute::new(&vertices).stride(32).offset(12);
//! let geometry = gpu::Geometry::new(positions, 0..vertex_count).indexed(gpu::Indices::u32(&indices, 0..index_count));
//! let job = gpu::Generator::new(&device).normals(&geometry, normals, &Options::default())?;
//!
//! job.record(&mut pass);
//! # Ok::<(), wgpu_normals::Error>(())
//! ```
//!
//! For slices, [`Gpu`] opens a device of its own.

mod attribute;
mod bindings;
mod generator;
mod geometry;
mod heightfield;
mod host;
mod job;
mod plan;
mod quantity;
mod readback;
mod scatter;
mod split;
mod step;
mod store;
mod tiles;
#[cfg(test)]
mod variants;
mod weld;

pub use attribute::Attribute;
pub use generator::Generator;
pub use geometry::{Count, Geometry, Indices};
pub use heightfield::Grid;
pub use host::Gpu;
pub use job::Job;
pub use plan::Plan;
pub use split::split_positions;
pub use weld::Weld;
