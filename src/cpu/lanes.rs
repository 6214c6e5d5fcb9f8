//! Four vectors at once, one in each SIMD lane.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::{Mul, Neg, Sub};

use glam::{BVec4A, Mat4, Vec4};

#[derive(Clone, Copy)]
pub struct Lanes {
    pub x: Vec4,
    pub y: Vec4,
    pub z: Vec4,
}

#[inline(always)]
fn transpose([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let matrix = Mat4::from_cols(a, b, c, d).transpose();
    [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.w_axis]
}

impl Lanes {
    /// Splits four vectors into their x, y and z, and their fourth components.
    #[inline(always)]
    pub fn split(vectors: [Vec4; 4]) -> (Self, Vec4) {
        let [x, y, z, w] = transpose(vectors);
        (Self { x, y, z }, w)
    }

    /// The inverse of `split`.
    #[inline(always)]
    pub fn join(self, w: Vec4) -> [Vec4; 4] {
        transpose([self.x, self.y, self.z, w])
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(Vec4) -> Vec4) -> Self {
        Self { x: change(self.x), y: change(self.y), z: change(self.z) }
    }

    #[inline(always)]
    pub fn select(mask: BVec4A, chosen: Self, other: Self) -> Self {
        let select = |chosen, other| Vec4::select(mask, chosen, other);
        Self { x: select(chosen.x, other.x), y: select(chosen.y, other.y), z: select(chosen.z, other.z) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Vec4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn length(self) -> Vec4 {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

impl Mul<Vec4> for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Vec4) -> Self {
        self.map(|component| component * factor)
    }
}

impl Sub for Lanes {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Neg for Lanes {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

/// `atan2(y, x)` for `y >= 0`, by the polynomial of Abramowitz and Stegun 4.4.49.
#[inline(always)]
pub fn angle(y: Vec4, x: Vec4) -> Vec4 {
    const SERIES: [f32; 8] = [
        0.002_866_225_7,
        -0.016_165_737,
        0.042_909_615,
        -0.075_289_64,
        0.106_562_64,
        -0.142_089,
        0.199_935_51,
        -0.333_331_47,
    ];
    let run = x.abs();
    let t = y.min(run) / y.max(run);
    let square = t * t;
    let shallow = t + t * SERIES.iter().fold(Vec4::ZERO, |sum, &term| (sum + term) * square);
    let acute = Vec4::select(y.cmpgt(run), FRAC_PI_2 - shallow, shallow);
    Vec4::select(x.cmplt(Vec4::ZERO), PI - acute, acute)
}

/// Runs `work` compiled for AVX2 if the processor has it. Only inlined code gains, and the bits
/// stay the same, since Rust never fuses a multiply with an add.
#[inline(always)]
pub fn with_best_instructions<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = fearless_simd::Level::new().as_avx2() {
        return fearless_simd::Simd::vectorize(avx2, work);
    }
    work()
}
