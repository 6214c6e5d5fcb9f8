//! The normals of a row of heights: the twin of `shaders/heightfield/normals.wgsl`.

use bytemuck::{bytes_of, cast};
use fearless_simd::{f32x8, prelude::*};
use glam::{Vec3, Vec4};

use super::lanes::{Eight, LANE_OF, LANES, Lanes, each_lane, items_without};
use crate::{
    Diagonal, Heightfield, Options, Output, Up,
    recycle::{Recycled, recycled},
};

/// The x, y and z of eight sums, and the squares of their lengths.
type Sums = [Eight<f32>; 4];

/// Three floats, at any alignment.
type Packed = [u8; 12];

/// Scratch memory for rows of one length.
pub struct Room {
    sums: Recycled<Sums>,
    /// For an output that cannot be written eight at a time.
    normals: Recycled<Packed>,
}

impl Room {
    pub fn new(len: usize) -> Self {
        let mut sums = recycled!(Sums);
        sums.resize(len.div_ceil(LANES), Sums::default());
        Self { sums, normals: recycled!(Packed) }
    }
}

#[derive(Clone, Copy)]
pub struct Stencil {
    /// The main diagonal is the mirror image of the other.
    is_mirrored: bool,
    /// From the rise across and along, and the number of faces, to the sum.
    factors: [f32; 3],
    /// Which of a sum's parts are the normal's x, y and z. The sums have z up.
    axes: [usize; 3],
    /// With z up too, since it takes a sum's place.
    fallback: Vec3,
}

/// Where each eight of a row starts. The last overlap those before, unless the row is shorter than eight.
#[inline(always)]
fn start_of(eight: usize, len: usize) -> usize {
    (eight * LANES).min(len.saturating_sub(LANES))
}

impl Stencil {
    pub fn new(field: &Heightfield, options: &Options) -> Self {
        let (is_mirrored, sign, [across, along]) =
            (field.diagonal != Diagonal::Anti, options.winding.sign(), field.slope_factors());
        let factors = [if is_mirrored { sign } else { -sign } * across, -sign * along, sign];
        let axes = if field.up == Up::Y { [0, 2, 1] } else { [0, 1, 2] };
        Self { is_mirrored, factors, axes, fallback: axes.map(|axis| options.fallback[axis]).into() }
    }

    /// `samples` holds rows of `output.len() + 2`, from the one before, and `LANES` more. Returns how many
    /// vertices got the fallback.
    #[inline(always)]
    pub fn write_row<S: Simd>(self, simd: S, samples: &[f32], room: &mut Room, mut output: Output<'_>) -> u64 {
        let len = output.len();
        // One loop for both steps would be a chain too long for the processor to overlap with the next.
        let fallbacks = self.sum(simd, samples, len, &mut room.sums);
        if let Some(normals) = output.as_packed().filter(|_| len >= LANES) {
            self.normalize(simd, &room.sums, normals);
        } else {
            room.normals.resize(len.max(LANES), Packed::default());
            self.normalize(simd, &room.sums, &mut room.normals);
            output.store(room.normals.iter().map(|&normal| cast::<_, Vec3>(normal).extend(0.0)));
        }
        fallbacks
    }

    #[inline(always)]
    fn sum<S: Simd>(self, simd: S, samples: &[f32], len: usize, sums: &mut [Sums]) -> u64 {
        let ([east, west], mut fallbacks) = (if self.is_mirrored { [0, 2] } else { [2, 0] }, 0);
        let row = |row: usize| &samples[row * (len + 2)..][..len.max(LANES) + 2];
        let rows = [row(0), row(1), row(2)];
        for (number, sums) in sums.iter_mut().enumerate() {
            let start = start_of(number, len);
            let at = |row: usize, column: usize| {
                f32x8::from_slice(simd, &rows[row][start..][..LANES + 2][column..][..LANES])
            };
            let heights @ [centre, ..] =
                [at(1, 1), at(1, east), at(0, east), at(0, 1), at(1, west), at(2, west), at(2, 1)];
            let whole = self.scaled(six_faces(heights));
            let square = whole.dot(whole);
            // The centre has no part in that sum. If it is not finite, this limit is NaN.
            let is_whole = square.simd_lt(centre * 0.0 + f32::INFINITY);
            if is_whole.all_true() {
                *sums = [*whole.x, *whole.y, *whole.z, *square];
                continue;
            }
            let sum = Lanes::select(is_whole, whole, self.scaled(finite_faces(heights)));
            let square = sum.dot(sum);
            *sums = [*sum.x, *sum.y, *sum.z, *square];
            let is_plain = square.simd_gt(0.0) & square.simd_lt(f32::INFINITY);
            for lane in items_without(is_plain).map(|item| LANE_OF[item]).filter(|lane| start + lane < len) {
                let is_fallback = self.rescue(sums, lane);
                fallbacks += u64::from(is_fallback && start + lane >= number * LANES);
            }
        }
        fallbacks
    }

    #[inline(always)]
    fn scaled<S: Simd>(self, rise: Lanes<S>) -> Lanes<S> {
        let [across, along, upward] = self.factors;
        Lanes { x: rise.x * across, y: rise.y * along, z: rise.z * upward }
    }

    /// Finishes a sum that has no faces, or whose square overflows. Returns whether it got the fallback.
    #[inline(always)]
    fn rescue(self, [x, y, z, square]: &mut Sums, lane: usize) -> bool {
        let sum = Vec3::new(x[lane], y[lane], z[lane]);
        let normal = (sum / sum.abs().max_element()).try_normalize();
        [x[lane], y[lane], z[lane], square[lane]] = normal.unwrap_or(self.fallback).extend(1.0).into();
        normal.is_none()
    }

    /// There are at least eight `normals`.
    #[inline(always)]
    fn normalize<S: Simd>(self, simd: S, sums: &[Sums], normals: &mut [Packed]) {
        let root = |number: usize| f32x8::load_array(simd, sums[number.min(sums.len() - 1)][3]).sqrt();
        let mut next = root(0);
        for (number, sums) in sums.iter().enumerate() {
            // Starting on the next root now keeps the divider busy.
            let inverse = 1.0 / std::mem::replace(&mut next, root(number + 1));
            let (part, [x, y, z]) = (|part: usize| f32x8::load_array(simd, sums[part]), self.axes);
            // Level ground stays exact: up to six faces, times the inverse of their number, make one.
            let unit = Lanes { x: part(x), y: part(y), z: part(z) } * inverse + Lanes::zero(simd);
            let start = start_of(number, normals.len());
            // Heights lie in the lanes in their own order.
            let (items, mut vectors) = (unit.join(unit.z), [Vec4::ZERO; LANES]);
            _ = each_lane!(item => vectors[LANE_OF[item]] = items[item]);
            let (room, [vectors @ .., last]) = (&mut normals[start..][..LANES], vectors);
            // Each store spills into the next normal, which is written after it.
            for (lane, vector) in vectors.iter().enumerate() {
                room.as_flattened_mut()[12 * lane..][..16].copy_from_slice(bytes_of(vector));
            }
            room[LANES - 1] = cast(last.truncate());
        }
    }
}

/// The rises across and along of the six faces round a vertex, and their number.
#[inline(always)]
fn six_faces<S: Simd>([centre, e, ne, n, w, sw, s]: [f32x8<S>; 7]) -> Lanes<S> {
    let (x, y) = ((e - w) * 2.0 + ((ne - n) + (s - sw)), (s - n) * 2.0 + ((e - ne) + (sw - w)));
    Lanes { x, y, z: f32x8::splat(centre.simd, 6.0) }
}

/// As `six_faces`, without those that are not finite.
#[inline(always)]
fn finite_faces<S: Simd>([centre, e, ne, n, w, sw, s]: [f32x8<S>; 7]) -> Lanes<S> {
    let eastern = face(e - centre, s - centre) + face(e - centre, e - ne) + face(ne - n, centre - n);
    let western = face(centre - w, centre - n) + face(centre - w, sw - w) + face(s - sw, s - centre);
    eastern + western
}

/// Zero unless both rises are finite: zero times any other number is NaN.
#[inline(always)]
fn face<S: Simd>(across: f32x8<S>, along: f32x8<S>) -> Lanes<S> {
    Lanes { x: across, y: along, z: f32x8::splat(across.simd, 1.0) }.zero_unless((across * 0.0).simd_eq(along * 0.0))
}
