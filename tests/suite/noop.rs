use std::sync::LazyLock;

use crate::device::Device;

/// Validates everything and computes nothing, so it needs no adapter.
pub static NOOP: LazyLock<Device> = LazyLock::new(|| Device::new(wgpu::Device::noop(&Default::default())));
