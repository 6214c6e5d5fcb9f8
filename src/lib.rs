//! Vertex normals, tangents and outline normals, on the GPU with wgpu compute shaders or on the CPU.
//!
//! ```
//! let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
//! let normals = wgpu_normals::normals(&positions, &[0, 1, 2])?;
//! assert_eq!(normals, [[0.0, 0.0, 1.0]; 3]);
//! # Ok::<(), wgpu_normals::Error>(())
//! ```
//!
//! Every path computes the same function. A face adds `(b - a) × (c - a)` to its three vertices,
//! and each sum is normalized. Shared vertices are therefore smooth, and a soup is flat. A vertex
//! with no usable sum gets [`Options::fallback`], never NaN.
//!
//! | You have | Use |
//! |---|---|
//! | Slices, of any layout | [`normals`], [`cpu`] |
//! | Buffers on your wgpu device | `gpu::Generator` |
//! | Triangles that stay while positions move | [`Plan`] |
//! | A grid of heights | [`Heightfield`] |
//! | Seams to hide, or edges to keep hard | [`Weld`], [`Creased`] |
//! | A mesh that you edit | [`Mesh`], [`Model`] |
//! | Files | `files`, `formats` |

#![warn(missing_docs)]
#![deny(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]
// What the GPU paths and the formats need of the core is not worth a feature gate on each item.
#![cfg_attr(
    not(all(feature = "wgpu-31", feature = "formats", not(target_family = "wasm"))),
    allow(dead_code, unused_imports)
)]

pub mod cpu;
mod error;
#[cfg(all(feature = "formats", not(target_family = "wasm")))]
pub mod files;
mod format;
#[cfg(feature = "formats")]
pub mod formats;
mod geometry;
mod heightfield;
mod mesh;
mod options;
mod parallel;
mod recycle;
mod report;
#[cfg(feature = "formats")]
mod shading;
mod topology;

/// Normals on the GPU, at WebGPU's default limits and with no optional feature.
///
/// For geometry that lives on your device, a [`Generator`](gpu::Generator) builds a [`Job`](gpu::Job) once,
/// and the job is recorded into your compute pass every frame:
///
/// ```
/// use wgpu_normals::{Options, gpu};
/// # let (device, _queue) = wgpu::Device::noop(&Default::default());
/// # let usage = wgpu::BufferUsages::STORAGE;
/// # let buffer = || device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 96, usage, mapped_at_creation: false });
/// # let (vertices, indices, vertex_count, index_count) = (buffer(), buffer(), 3, 3);
/// # let mut encoder = device.create_command_encoder(&Default::default());
/// # let mut pass = encoder.begin_compute_pass(&Default::default());
///
/// let positions = gpu::Attribute::new(&vertices).stride(32);
/// let normals = gpu::Attribute::new(&vertices).stride(32).offset(12);
/// let geometry = gpu::Geometry::new(positions, 0..vertex_count).indexed(gpu::Indices::u32(&indices, 0..index_count));
/// let job = gpu::Generator::new(&device).normals(&geometry, normals, &Options::default())?;
///
/// job.record(&mut pass);
/// # Ok::<(), wgpu_normals::Error>(())
/// ```
///
/// For slices, [`Gpu`](gpu::Gpu) opens a device of its own.
#[cfg(feature = "wgpu-31")]
#[path = "gpu"]
pub mod gpu {
    #[doc(no_inline)]
    pub use ::wgpu;
    #[path = "mod.rs"]
    mod paths;
    pub use paths::*;
    #[cfg(test)]
    mod shader_tests;
}

/// The `gpu` module, for wgpu 30.
#[cfg(feature = "wgpu-30")]
#[path = "gpu"]
#[allow(clippy::duplicate_mod, reason = "one source serves each major")]
pub mod gpu30 {
    #[doc(no_inline)]
    pub use ::wgpu30 as wgpu;
    #[path = "mod.rs"]
    mod paths;
    pub use paths::*;
}

/// The `gpu` module, for wgpu 29.
#[cfg(feature = "wgpu-29")]
#[path = "gpu"]
#[allow(clippy::duplicate_mod, reason = "one source serves each major")]
pub mod gpu29 {
    #[doc(no_inline)]
    pub use ::wgpu29 as wgpu;
    #[path = "mod.rs"]
    mod paths;
    pub use paths::*;
}

pub use cpu::validate::{Deviation, validate};
pub use error::{Error, Result};
pub use format::Format;
pub use geometry::{Element, Faces, Geometry, Index, Layout, Output, Positions, Scalar, Vectors};
pub use heightfield::{Apron, Diagonal, Heightfield, Region, Up};
pub use mesh::{Mesh, Model};
pub use options::{Options, UvOrigin, Weight, Winding};
pub use report::Report;
pub use topology::{
    crease::Creased,
    plan::{Dirty, Plan},
    split::Split,
    weld::Weld,
};

/// One area-weighted unit normal for each position, computed on the CPU.
///
/// `indices` holds three vertices for each counter-clockwise triangle; a trailing partial triangle
/// is ignored. A vertex with no usable face gets zero. [`cpu`] has options and other layouts.
///
/// # Errors
/// [`Error::IndexOutOfRange`] if an index names no position.
pub fn normals(positions: &[[f32; 3]], indices: &[u32]) -> Result<Vec<[f32; 3]>> {
    cpu::normals(&Geometry::new(positions, indices), &Options::default())
}

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
struct TheManual;
