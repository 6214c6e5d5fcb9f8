//! The conformance suite on wgpu 30.
#![allow(dead_code, reason = "the helpers serve the whole suite")]

extern crate wgpu30 as wgpu;

use wgpu_normals::gpu30 as gpu;

include!("common/older_major.rs");
