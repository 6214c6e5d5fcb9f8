//! The conformance suite on wgpu 29.
#![allow(dead_code, reason = "the helpers serve the whole suite")]

extern crate wgpu29 as wgpu;

use wgpu_normals::gpu29 as gpu;

include!("common/older_major.rs");
