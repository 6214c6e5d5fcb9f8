//! Turns slopes into normals.

use bytemuck::cast;
use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::{Vec3, Vec3Swizzles};

use crate::{
    Heightfield, Options, Output, Up,
    cpu::lanes::{LANES, Lanes, for_eights},
    recycle::recycled,
};

#[derive(Clone, Copy)]
pub struct Finish {
    is_y_up: bool,
    sign: f32,
    fallback: Vec3,
}

/// The length of each vector of two slopes and one. In the loop that divides by them, the roots would hold it up.
#[inline(always)]
pub fn lengths<S: Simd>(simd: S, [across, along]: [&[f32]; 2], lengths: &mut [f32]) {
    for ((x, y), length) in across.as_chunks().0.iter().zip(along.as_chunks().0).zip(lengths.as_chunks_mut().0) {
        let (x, y) = (f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y));
        *length = *(x * x + y * y + 1.0).sqrt();
    }
}

impl Finish {
    pub fn new(field: &Heightfield, options: &Options) -> Self {
        Self { is_y_up: field.up == Up::Y, sign: options.winding.sign(), fallback: options.fallback.into() }
    }

    /// Takes at least eight slopes across, slopes along and lengths. Returns how many vertices got the fallback.
    #[inline(always)]
    pub fn write<S: Simd>(self, simd: S, planes: [&[f32]; 3], mut output: Output<'_>) -> u64 {
        let len = output.len();
        if let Some(normals) = output.as_packed().filter(|_| len >= LANES) {
            return self.normalize(simd, planes, len, normals);
        }
        let mut normals = recycled!([u8; 12]; len.max(LANES));
        let fallbacks = self.normalize(simd, planes, len, &mut normals);
        output.store_each(&normals[..len], |_, &normal| cast::<_, Vec3>(normal).extend(0.0));
        fallbacks
    }

    /// There are at least eight `normals`, of which the first `count` matter.
    #[inline(always)]
    fn normalize<S: Simd>(
        self,
        simd: S,
        [across, along, lengths]: [&[f32]; 3],
        count: usize,
        normals: &mut [[u8; 12]],
    ) -> u64 {
        let (len, mut finite) = (normals.len(), mask32x8::splat(simd, true));
        let (across, along, lengths) = (&across[..len], &along[..len], &lengths[..len]);
        for_eights(
            len,
            #[inline(always)]
            |start| {
                let at = |plane: &[f32]| f32x8::from_slice(simd, &plane[start..start + LANES]);
                let up = self.sign / at(lengths);
                // Adding zero turns -0 into +0.
                let (x, y) = (at(across).mul_add(up, 0.0), at(along).mul_add(up, 0.0));
                let unit = if self.is_y_up { Lanes { x, y: up, z: y } } else { Lanes { x, y, z: up } };
                unit.pack(&mut normals[start..start + LANES]);
                finite &= at(lengths).simd_lt(f32::INFINITY);
            },
        );
        if finite.all_true() { 0 } else { self.rescue([across, along, lengths], &mut normals[..count]) }
    }

    /// Redoes the vertices that have no faces, or whose length overflowed.
    #[inline(never)]
    fn rescue(self, [across, along, lengths]: [&[f32]; 3], normals: &mut [[u8; 12]]) -> u64 {
        let mut fallbacks = 0;
        for (vertex, normal) in normals.iter_mut().enumerate().filter(|&(vertex, _)| !lengths[vertex].is_finite()) {
            let sum = Vec3::new(across[vertex], along[vertex], 1.0);
            if sum.is_finite() {
                let unit = (sum / sum.abs().max_element()).normalize() * self.sign + 0.0;
                *normal = cast(if self.is_y_up { unit.xzy() } else { unit });
            } else {
                (*normal, fallbacks) = (cast(self.fallback), fallbacks + 1);
            }
        }
        fallbacks
    }
}
