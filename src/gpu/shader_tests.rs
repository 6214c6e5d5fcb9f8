//! Tests of the shaders as text.

use naga::{back, valid};

use super::*;
use crate as wgpu_normals;
use crate::{Options, Weight};

include!("../../tests/common/variants.rs");

const WEIGHTS: [Weight; 3] = [Weight::Area, Weight::Angle, Weight::Equal];

/// wgpu's no-op backend also checks each shader against its layout and the default limits.
#[test]
fn every_variant_validates_and_translates() -> Result<(), Box<dyn std::error::Error>> {
    let (device, _queue) = wgpu::Device::noop(&Default::default());
    let generator = Generator::new(&device);
    build_every_variant(&device, &generator)?;
    let pipelines = generator.pipelines.lock().unwrap();
    assert!(pipelines.len() > 200, "only {} variants", pipelines.len());
    for source in pipelines.keys() {
        let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
        let info =
            valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::empty()).validate(&module)?;
        back::spv::write_vec(&module, &info, &Default::default(), None)?;
        back::msl::write_string(
            &module,
            &info,
            &back::msl::Options { lang_version: (2, 0), ..Default::default() },
            &Default::default(),
        )?;
        back::hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default())
            .write(&module, &info, None)?;
    }
    Ok(())
}

/// The rounding error of `a * b`, from halves whose products are exact.
const PRODUCT_ERROR: &str = "
fn high_half(a: vec3f) -> vec3f { return bitcast<vec3f>(bitcast<vec3u>(a) & vec3u(0xfffff000)); }
fn product_error(a: vec3f, b: vec3f) -> vec3f {
    let rounded = a * b;
    let head = high_half(a) * high_half(b) - rounded;
    let middle = (head + high_half(a) * (b - high_half(b))) + (a - high_half(a)) * high_half(b);
    return middle + (a - high_half(a)) * (b - high_half(b));
}";

fn with_cross(source: String, fused: &str) -> String {
    assert_eq!(source.contains("left - right"), source.contains("fn face("));
    source.replace("left - right", fused) + PRODUCT_ERROR
}

/// Real drivers fuse one product of `a * b - c * d` into the subtraction, and lavapipe does not.
#[test]
#[ignore = "needs a GPU adapter"]
fn the_rules_hold_when_multiply_adds_are_fused() -> crate::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut positions, mut indices, mut cancels) = (Vec::new(), Vec::new(), Vec::new());
    for case in 0..3000 {
        let mut point = || glam::Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
        let (edge, first) = (point(), 3 * case);
        let is_collinear = case % 3 == 0;
        let corners = if is_collinear { [edge, 2.0 * edge, -4.0 * edge] } else { [edge, point(), point()] };
        positions.extend(corners.map(|corner| corner.to_array()));
        let two_sided = [first, first + 1, first + 2, first + 1, first, first + 2];
        indices.extend(if case % 3 == 1 { two_sided.repeat(32) } else { two_sided[..3].to_vec() });
        cancels.extend([case % 3 < 2; 3]);
    }
    let geometry = crate::Geometry::new(&positions, &indices);
    let drivers: [fn(String) -> String; 3] = [
        |source| source,
        |source| with_cross(source, "(left - right) + product_error(u.yzx, w.zxy)"),
        |source| with_cross(source, "(left - right) - product_error(u.zxy, w.yzx)"),
    ];
    let mut gpu = Gpu::open_blocking()?;
    let mut results = Vec::new();
    for rewrite in drivers {
        gpu.generator = Generator::new(gpu.device());
        gpu.generator.rewrite = rewrite;
        for options in WEIGHTS.map(|weight| Options::default().weight(weight)) {
            let mut normals = vec![[0.0; 3]; positions.len()];
            gpu.normals_into_blocking(&geometry, &mut normals, &options)?;
            assert!(normals.iter().map(|&normal| normal == [0.0; 3]).eq(cancels.iter().copied()));
            assert!(crate::validate(&geometry, &normals, &options)?.worst_angle < 2e-5);
            results.push(normals);
        }
    }
    assert!(results[3] != results[6], "the two ways of fusing should round differently");
    Ok(())
}
