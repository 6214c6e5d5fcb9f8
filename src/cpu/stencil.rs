//! The normals of a row of heights: the twin of `shaders/heightfield/normals.wgsl`.

use fearless_simd::{f32x8, prelude::*};
use glam::{Vec3, Vec4};

use super::lanes::{Eight, LANES, Lanes, lanes_without};
use crate::{Diagonal, Heightfield, Options, Up};

pub struct Stencil {
    /// The main diagonal is the mirror image of the other.
    is_mirrored: bool,
    /// From the rise across and along, and the number of faces, to the sum.
    factors: [f32; 3],
    up: Up,
    fallback: Vec3,
}

impl Stencil {
    pub fn new(field: &Heightfield, options: &Options) -> Self {
        let (is_mirrored, sign, [across, along]) =
            (field.diagonal != Diagonal::Anti, options.winding.sign(), field.slope_factors());
        let factors = [if is_mirrored { sign } else { -sign } * across, -sign * along, sign];
        Self { is_mirrored, factors, up: field.up, fallback: options.fallback.into() }
    }

    /// The sums of the faces whose heights are all finite.
    #[inline(always)]
    fn sums<S: Simd>(&self, heights @ [centre, e, ne, n, w, sw, s]: [f32x8<S>; 7]) -> Lanes<S> {
        let size = (centre.abs() + e.abs()) + (ne.abs() + n.abs()) + (w.abs() + sw.abs() + s.abs());
        let is_whole = size.simd_lt(f32::MAX / 4.0).all_true();
        let Lanes { x, y, z } = if is_whole { faces::<S, true>(heights) } else { faces::<S, false>(heights) };
        let [across, along, upward] = self.factors;
        let (x, y, z) = (x * across, y * along, z * upward);
        if self.up == Up::Y { Lanes { x, y: z, z: y } } else { Lanes { x, y, z } }
    }

    /// `samples` holds rows of `columns + 2`, from the one before, and `LANES` more. Returns how many vertices got the fallback.
    #[inline(always)]
    pub fn fill_row<S: Simd>(&self, simd: S, samples: &[f32], columns: usize, normals: &mut [Eight<Vec4>]) -> u64 {
        let ([east, west], mut fallbacks) = (if self.is_mirrored { [0, 2] } else { [2, 0] }, 0);
        for (first, eight) in (0..).step_by(LANES).zip(normals) {
            let row = |row: usize| &samples[row * (columns + 2) + first..][..LANES + 2];
            let (north, here, south) = (row(0), row(1), row(2));
            let at = |row: &[f32], column: usize| f32x8::from_slice(simd, &row[column..][..LANES]);
            let sum = self.sums([
                at(here, 1),
                at(here, east),
                at(north, east),
                at(north, 1),
                at(here, west),
                at(south, west),
                at(south, 1),
            ]);
            let length = sum.length();
            *eight = sum.unit(length).join(f32x8::splat(simd, 0.0));
            let is_plain = length.simd_gt(0.0) & length.simd_lt(f32::INFINITY);
            for lane in lanes_without(is_plain).take_while(|lane| first + lane < columns) {
                // There are no faces, or the squares of their slopes overflow.
                let sum = Vec3::new(sum.x[lane], sum.y[lane], sum.z[lane]);
                let normal = (sum / sum.abs().max_element()).try_normalize();
                fallbacks += u64::from(normal.is_none());
                eight[lane] = normal.map_or(self.fallback, |normal| normal + 0.0).extend(0.0);
            }
        }
        fallbacks
    }
}

/// The rises across and along of the six faces round a vertex, and their number. Unless `IS_WHOLE`,
/// those that are not finite are left out.
#[inline(always)]
fn faces<S: Simd, const IS_WHOLE: bool>([centre, e, ne, n, w, sw, s]: [f32x8<S>; 7]) -> Lanes<S> {
    let face = face::<S, IS_WHOLE>;
    let eastern = face(e - centre, s - centre) + face(e - centre, e - ne) + face(ne - n, centre - n);
    let western = face(centre - w, centre - n) + face(centre - w, sw - w) + face(s - sw, s - centre);
    eastern + western
}

#[inline(always)]
fn face<S: Simd, const IS_WHOLE: bool>(across: f32x8<S>, along: f32x8<S>) -> Lanes<S> {
    let face = Lanes { x: across, y: along, z: f32x8::splat(across.simd, 1.0) };
    if IS_WHOLE { face } else { face.zero_unless((across + along).abs().simd_lt(f32::INFINITY)) }
}
