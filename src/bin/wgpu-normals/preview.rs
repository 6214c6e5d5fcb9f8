//! Draws a mesh lit by its normals, with no GPU.

use anyhow::Result;
use glam::{DMat3, DVec3, Vec2, Vec3, Vec3Swizzles};
use wgpu_normals::files::Staged;

/// The position and the normal of each corner.
pub type Triangle = [(DVec3, Vec3); 3];

const WIDTH: usize = 1024;
const HEIGHT: usize = 640;

/// Samples along each side of a pixel.
const SAMPLES: usize = 2;

const BACKGROUND: Vec3 = Vec3::new(0.010, 0.013, 0.020);

/// The nearest surface at one sample.
#[derive(Clone, Copy)]
struct Sample {
    depth: f32,
    normal: Vec3,
}

/// `triangles` lists them to its argument, and is called several times, so that none need be held.
pub fn draw(mut file: Staged, triangles: impl Fn(&mut dyn FnMut(Triangle)) -> wgpu_normals::Result<()>) -> Result<()> {
    let bounds = |rotation: DMat3| {
        let (mut low, mut high) = (DVec3::MAX, DVec3::MIN);
        triangles(&mut |corners| {
            for point in corners.iter().map(|&(point, _)| rotation * point).filter(|point| point.is_finite()) {
                (low, high) = (low.min(point), high.max(point));
            }
        })?;
        anyhow::Ok((low.midpoint(high), high - low))
    };
    let rotation = toward_the_viewer(bounds(DMat3::IDENTITY)?.1);
    let ((centre, size), screen) = (bounds(rotation)?, Vec2::new(WIDTH as f32, HEIGHT as f32) * SAMPLES as f32);
    let scale = 0.94 * (screen.as_dvec2() / size.xy()).min_element() * DVec3::new(1.0, -1.0, 1.0);
    let project = |(point, normal): (DVec3, Vec3)| {
        (((rotation * point - centre) * scale).as_vec3() + screen.extend(0.0) / 2.0, rotation.as_mat3() * normal)
    };

    let mut samples = vec![Sample { depth: f32::NEG_INFINITY, normal: Vec3::ZERO }; WIDTH * HEIGHT * SAMPLES * SAMPLES];
    triangles(&mut |corners| rasterize(corners.map(project), &mut samples))?;
    let pixels: Vec<u8> =
        (0..WIDTH * HEIGHT).flat_map(|pixel| resolve(&samples, pixel % WIDTH, pixel / WIDTH)).collect();
    file.fill(&|_| (), |out| {
        let mut encoder = png::Encoder::new(out, WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        Ok(writer.write_image_data(&pixels).and_then(|()| writer.finish())?)
    })?;
    Ok(file.commit()?)
}

/// How to turn something of this size. Larger z is then nearer.
fn toward_the_viewer(size: DVec3) -> DMat3 {
    // Something flat is ground, so it is seen from higher, and with z up if that is its thin side.
    let is_flat = |thickness: f64| thickness < 0.35 * size.max_element();
    let is_z_up = is_flat(size.z) && size.z < 0.35 * size.y;
    let upright = DMat3::from_rotation_x(if is_z_up { -90f64.to_radians() } else { 0.0 });
    let pitch = if is_z_up || is_flat(size.y) { 0.62 } else { 0.3 };
    DMat3::from_rotation_x(pitch) * DMat3::from_rotation_y(-0.45) * upright
}

fn rasterize(corners: [(Vec3, Vec3); 3], samples: &mut [Sample]) {
    let [a, b, c] = corners.map(|(point, _)| point.xy());
    let area = (b - a).perp_dot(c - a);
    if !area.is_normal() {
        return;
    }
    let (low, high) = (a.min(b).min(c).ceil().as_usizevec2(), a.max(b).max(c).as_usizevec2());
    for y in low.y..=high.y.min(HEIGHT * SAMPLES - 1) {
        for x in low.x..=high.x.min(WIDTH * SAMPLES - 1) {
            let [a, b, c] = [a, b, c].map(|corner| corner - Vec2::new(x as f32, y as f32));
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
            let depth = weights.dot(corners.map(|(point, _)| point.z).into());
            let sample = &mut samples[y * WIDTH * SAMPLES + x];
            if weights.min_element() >= 0.0 && depth > sample.depth {
                let normal = corners[0].1 * weights.x + corners[1].1 * weights.y + corners[2].1 * weights.z;
                *sample = Sample { depth, normal };
            }
        }
    }
}

fn resolve(samples: &[Sample], x: usize, y: usize) -> [u8; 3] {
    let sample =
        |number: usize| samples[(y * SAMPLES + number / SAMPLES) * WIDTH * SAMPLES + x * SAMPLES + number % SAMPLES];
    let light = (0..SAMPLES * SAMPLES).map(|number| shade(sample(number))).sum::<Vec3>() / (SAMPLES * SAMPLES) as f32;
    light.to_array().map(|linear| (linear.powf(1.0 / 2.2) * 255.0).round() as u8)
}

/// A warm key light and a cool fill. A normal that points well away from the viewer shows red.
fn shade(sample: Sample) -> Vec3 {
    if sample.depth == f32::NEG_INFINITY {
        return BACKGROUND;
    }
    let normal = sample.normal.normalize_or_zero();
    if normal.z < -0.2 {
        return Vec3::new(0.4, 0.02, 0.02) * -normal.z;
    }
    let key = normal.dot(Vec3::new(-0.72, 0.52, 0.46)).max(0.0);
    let fill = 0.5 + 0.5 * normal.dot(Vec3::new(0.6, 0.3, 0.74));
    Vec3::new(0.85, 0.66, 0.42) * key * key.sqrt() + Vec3::new(0.045, 0.075, 0.125) * fill
}
