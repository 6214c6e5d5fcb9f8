#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| wgpu_normals_fuzz::run(bytes, wgpu_normals::formats::Kind::Gltf));
