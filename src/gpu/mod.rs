//! The GPU paths. `lib.rs` mounts this source once for each wgpu major, and supplies its `wgpu`.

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
mod weld;

use super::wgpu;
pub use attribute::Attribute;
pub use generator::Generator;
pub use geometry::{Count, Geometry, Indices};
pub use heightfield::Grid;
pub use host::Gpu;
pub use job::Job;
pub use plan::Plan;
pub use split::split_positions;
pub use weld::Weld;
