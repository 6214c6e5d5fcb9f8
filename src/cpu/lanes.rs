//! Eight vectors at once, one in each SIMD lane.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::{Add, Mul, Sub};
use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::{f32x4, f32x8, mask32x8, prelude::*};
use glam::{Vec3A, Vec4};

pub const LANES: usize = 8;

/// One of something for each lane.
pub type Eight<T> = [T; LANES];

/// The lane that holds each of eight items. Neighbours take the same place in the two halves of a register,
/// so no shuffle between memory and lanes has to cross from one half to the other.
pub const LANE_OF: Eight<usize> = [0, 4, 1, 5, 2, 6, 3, 7];

/// The inverse of `LANE_OF`.
pub const ITEM_IN: Eight<usize> = [0, 2, 4, 6, 1, 3, 5, 7];

/// Evaluates an expression with a token for the best instructions. Only inlined code gains, and the
/// bits stay the same. AVX-512 is left out: it tempts the compiler into gathers, which are slower.
#[cfg(target_arch = "x86_64")]
macro_rules! with_simd {
    ($simd:pat => $work:expr) => {
        match fearless_simd::Level::new().as_avx2() {
            Some(avx2) => fearless_simd::Simd::vectorize(
                avx2,
                #[inline(always)]
                || {
                    let $simd = avx2;
                    $work
                },
            ),
            None => {
                let $simd = fearless_simd::Level::baseline().as_sse2().expect("x86-64 includes SSE2");
                $work
            }
        }
    };
}

#[cfg(not(target_arch = "x86_64"))]
macro_rules! with_simd {
    ($simd:pat => $work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $work)
    };
}
pub(crate) use with_simd;

/// An array of an expression's value for each lane. Unlike `array::from_fn`, it is always inlined.
macro_rules! each_lane {
    ($lane:ident => $item:expr) => {
        each_lane!($lane => $item; 0 1 2 3 4 5 6 7)
    };
    ($lane:ident => $item:expr; $($number:literal)*) => {
        [$({ let $lane: usize = $number; $item }),*]
    };
}
pub(crate) use each_lane;

/// One to eight items, with the last repeated to fill the lanes.
#[inline(always)]
pub fn padded<T: Copy>(items: &[T]) -> Eight<T> {
    each_lane!(lane => items[lane.min(items.len() - 1)])
}

/// Calls `visit` with the start of each eight of at least eight items. The last may overlap those before.
#[inline(always)]
pub fn for_eights(len: usize, mut visit: impl FnMut(usize)) {
    let (last, mut start) = (len.checked_sub(LANES).expect("the items fill the lanes"), 0);
    while start < last {
        visit(start);
        start += LANES;
    }
    visit(last);
}

#[derive(Clone, Copy)]
pub struct Lanes<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub z: f32x8<S>,
}

/// Transposes the low halves and the high halves, each by themselves.
#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ([ac_front, ac_back], [bd_front, bd_back]) = (zip_halves(a, c), zip_halves(b, d));
    let ([x, y], [z, w]) = (zip_halves(ac_front, bd_front), zip_halves(ac_back, bd_back));
    [x, y, z, w]
}

#[inline(always)]
fn zip_halves<S: Simd>(p: f32x8<S>, q: f32x8<S>) -> [f32x8<S>; 2] {
    // The compiler does not find these instructions by itself.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = p.simd.level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(avx2: Avx2, p: __m256, q: __m256) -> (__m256, __m256) {
                (_mm256_unpacklo_ps(p, q), _mm256_unpackhi_ps(p, q))
            }
        );
        let (front, back) = unpack(avx2, p.into(), q.into());
        return [front.simd_into(p.simd), back.simd_into(p.simd)];
    }
    let ((p_low, p_high), (q_low, q_high)) = (p.split(), q.split());
    [p_low.zip_low(q_low).combine(p_high.zip_low(q_high)), p_low.zip_high(q_low).combine(p_high.zip_high(q_high))]
}

/// In each half of the lanes, `p[i]`, `p[i + 2]`, `q[j]` and `q[j + 2]`. Neither `i` nor `j` is over one.
#[inline(always)]
fn alternate<S: Simd>(p: f32x8<S>, i: usize, q: f32x8<S>, j: usize) -> f32x8<S> {
    // The compiler would take twice as many instructions.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = p.simd.level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_shuffle_ps as shuffle};
        fearless_simd::kernel!(
            #[inline(always)]
            fn choices(avx2: Avx2, p: __m256, q: __m256) -> [[__m256; 2]; 2] {
                [[shuffle::<0x88>(p, q), shuffle::<0xd8>(p, q)], [shuffle::<0x8d>(p, q), shuffle::<0xdd>(p, q)]]
            }
        );
        return choices(avx2, p.into(), q.into())[i][j].simd_into(p.simd);
    }
    f32x8::load_array(p.simd, [p[i], p[i + 2], q[j], q[j + 2], p[i + 4], p[i + 6], q[j + 4], q[j + 6]])
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, Vec3A::ZERO)
    }

    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3A) -> Self {
        Self { x: f32x8::splat(simd, vector.x), y: f32x8::splat(simd, vector.y), z: f32x8::splat(simd, vector.z) }
    }

    /// Splits eight vectors into their x, y and z, and their fourth components, by `LANE_OF`.
    #[inline(always)]
    pub fn split(simd: S, vectors: Eight<Vec4>) -> (Self, f32x8<S>) {
        let [a, b, c, d, e, f, g, h] = each_lane!(lane => f32x4::load_array(simd, vectors[lane].into()));
        let [x, y, z, w] = transpose([a.combine(b), c.combine(d), e.combine(f), g.combine(h)]);
        (Self { x, y, z }, w)
    }

    /// The inverse of `split`.
    #[inline(always)]
    pub fn join(self, w: f32x8<S>) -> Eight<Vec4> {
        let [ab, cd, ef, gh] = transpose([self.x, self.y, self.z, w]);
        let ((a, b), (c, d), (e, f), (g, h)) = (ab.split(), cd.split(), ef.split(), gh.split());
        each_lane!(lane => [a, b, c, d, e, f, g, h][lane].to_array().into())
    }

    /// Writes the eight vectors as floats, in the order of the lanes.
    #[inline(always)]
    pub fn pack(self, room: &mut [[u8; 12]]) {
        let Self { x, y, z } = self;
        let (xy, yz, zx) = (alternate(x, 0, y, 0), alternate(y, 1, z, 1), alternate(z, 0, x, 1));
        let ((a, d), (b, e), (c, f)) =
            (alternate(xy, 0, zx, 0).split(), alternate(yz, 0, xy, 1).split(), alternate(zx, 1, yz, 1).split());
        for (room, four) in room.as_flattened_mut().as_chunks_mut::<16>().0.iter_mut().zip([a, b, c, d, e, f]) {
            *room = bytemuck::cast(*four);
            // Otherwise the compiler joins these stores, by shuffles that cost more than they save.
            compiler_fence(Ordering::Release);
        }
    }

    #[inline(always)]
    pub fn select(mask: mask32x8<S>, chosen: Self, other: Self) -> Self {
        Self { x: mask.select(chosen.x, other.x), y: mask.select(chosen.y, other.y), z: mask.select(chosen.z, other.z) }
    }

    #[inline(always)]
    pub fn zero_unless(self, mask: mask32x8<S>) -> Self {
        Self::select(mask, self, Self::zero(self.x.simd))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn length(self) -> f32x8<S> {
        self.dot(self).sqrt()
    }

    /// From one to 1.73 times the length, at any scale.
    #[inline(always)]
    pub fn size(self) -> f32x8<S> {
        self.x.abs() + self.y.abs() + self.z.abs()
    }

    /// Dividing makes a vector along an axis exact, and adding zero turns -0 into +0.
    #[inline(always)]
    pub fn unit(self, length: f32x8<S>) -> Self {
        Self { x: self.x / length + 0.0, y: self.y / length + 0.0, z: self.z / length + 0.0 }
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

impl<S: Simd> Mul<f32x8<S>> for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<S: Simd> Add for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

/// The items in whose lanes `mask` is false, in order.
#[inline(always)]
pub fn items_without<S: Simd>(mask: mask32x8<S>) -> impl Iterator<Item = usize> {
    let (mut bits, spread) = (!(mask.to_bitmask() as u8), |nibble: u8| {
        let pairs = (nibble | nibble << 2) & 0x33;
        (pairs | pairs << 1) & 0x55
    });
    if bits != 0 {
        std::hint::cold_path();
        // The low half of the lanes holds the even items, and the high half the odd ones.
        bits = spread(bits & 0xf) | spread(bits >> 4) << 1;
    }
    ones(bits.into())
}

/// The positions of the bits that are set, in order.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = bits.lowest_one()? as usize;
        bits &= bits - 1;
        Some(position)
    })
}

/// `atan2(y, x)` for `y >= 0`, or zero if both are, by the polynomial of Abramowitz and Stegun 4.4.49.
#[inline(always)]
pub fn angle<S: Simd>(y: f32x8<S>, x: f32x8<S>) -> f32x8<S> {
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
    let t = y.min(run) / y.max(run).max(f32::MIN_POSITIVE);
    let (square, mut series) = (t * t, f32x8::splat(y.simd, 0.0));
    for term in SERIES {
        series = (series + term) * square;
    }
    let shallow = t + t * series;
    let acute = y.simd_gt(run).select(FRAC_PI_2 - shallow, shallow);
    x.simd_lt(0.0).select(PI - acute, acute)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn vectors_are_packed_in_order_by_any_instructions() {
        fn packed<S: Simd>(simd: S) -> [f32; 24] {
            let (part, mut room) = (|part: usize| f32x8::from_fn(simd, |lane| (3 * lane + part) as f32), [[0; 12]; 8]);
            Lanes { x: part(0), y: part(1), z: part(2) }.pack(&mut room);
            bytemuck::cast(room)
        }
        let expected = std::array::from_fn(|number| number as f32);
        assert_eq!(with_simd!(simd => packed(simd)), expected);
        assert_eq!(dispatch!(Level::baseline(), simd => packed(simd)), expected);
    }
}
