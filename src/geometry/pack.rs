//! Turns four vectors at a time into the elements of an output.

use bytemuck::cast;
use glam::{Mat4, Vec3, Vec4, Vec4Swizzles};

#[inline(always)]
pub fn floats([a, b, c, d]: [Vec4; 4]) -> [Vec3; 4] {
    cast([a.with_w(b.x), Vec4::new(b.y, b.z, c.x, c.y), d.xxyz().with_x(c.z)])
}

#[inline(always)]
pub fn snorm16(vectors: [Vec4; 4]) -> [[i16; 4]; 4] {
    cast(cast::<_, [i32; 16]>(vectors.map(|vector| steps(vector, i16::MAX))).map(|step| step as i16))
}

#[inline(always)]
pub fn snorm8(vectors: [Vec4; 4]) -> [[i8; 4]; 4] {
    cast(cast::<_, [i32; 16]>(vectors.map(|vector| steps(vector, i8::MAX))).map(|step| step as i8))
}

#[inline(always)]
pub fn octahedral([a, b, c, d]: [Vec4; 4]) -> [[i16; 2]; 4] {
    let Mat4 { x_axis: x, y_axis: y, z_axis: z, .. } = Mat4::from_cols(a, b, c, d).transpose();
    let size = (x.abs() + y.abs() + z.abs()).max(Vec4::splat(f32::MIN_POSITIVE));
    let (x, y, is_folded) = (x / size, y / size, z.cmplt(Vec4::ZERO));
    let axis = |own: Vec4, other: Vec4| {
        let folded = Vec4::select(own.cmplt(Vec4::ZERO), other.abs() - 1.0, 1.0 - other.abs());
        steps(Vec4::select(is_folded, folded, own), i16::MAX)
    };
    let (x, y) = (axis(x, y), axis(y, x));
    std::array::from_fn(|item| [x[item] as i16, y[item] as i16])
}

/// The nearest of the steps from `-max` to `max`, in the low 16 bits.
#[inline(always)]
fn steps(value: Vec4, max: impl Into<f32>) -> [i32; 4] {
    // Floats near this number are whole, so adding it rounds, and leaves the step in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    cast(value.clamp(Vec4::NEG_ONE, Vec4::ONE) * max.into() + ROUNDER)
}
