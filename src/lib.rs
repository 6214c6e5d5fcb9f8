//! Vertex normals, on the GPU with wgpu compute shaders or on the CPU.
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

#![warn(missing_docs)]
#![deny(unsafe_code)]

pub mod cpu;
mod error;
#[cfg(all(feature = "formats", not(target_family = "wasm")))]
pub mod files;
mod format;
#[cfg(feature = "formats")]
pub mod formats;
mod geometry;
#[cfg(feature = "wgpu-31")]
pub mod gpu;
mod heightfield;
mod mesh;
mod options;
mod parallel;
mod recycle;
mod report;
#[cfg(feature = "formats")]
mod shading;
mod topology;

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
