//! The mean slope of the faces at each vertex: the twin of `shaders/heightfield/normals.wgsl`.

use fearless_simd::{f32x8, prelude::*};

use super::band::{Band, MOST_ROWS};
use crate::{
    Diagonal, Heightfield,
    cpu::lanes::{LANES, Lanes, for_eights},
};

#[derive(Clone, Copy)]
pub struct Stencil<'a> {
    /// The main diagonal is the mirror image of the other.
    is_mirrored: bool,
    /// From a rise across and along to a slope, which is positive downhill.
    factors: [f32; 2],
    /// Holes, which stand for a row that the field does not have.
    holes: &'a [f32],
}

impl<'a> Stencil<'a> {
    /// For bands of up to `columns`.
    pub fn new(field: &Heightfield, columns: usize, room: &'a mut Vec<f32>) -> Self {
        let (is_mirrored, [across, along]) = (field.diagonal != Diagonal::Anti, field.slope_factors());
        room.resize(columns.max(LANES) + 2, f32::NAN);
        Self { is_mirrored, factors: [if is_mirrored { across } else { -across }, -along], holes: room }
    }

    /// Writes each vertex's slopes, or NaN if it has no faces. It may also write `LANES` more.
    #[inline(always)]
    pub fn slopes<S: Simd>(self, simd: S, band: Band<'_>, [across, along]: [&mut [f32]; 2]) {
        let inner = band.inner_columns();
        if !inner.is_empty() {
            let len = inner.len().max(LANES);
            let read = |row: usize| &band.row(row).unwrap_or(self.holes)[..len + 2];
            let (mut north, mut here) = (read(0), read(1));
            for row in 0..band.rows {
                let (rows, first) = ([north, here, read(row + 2)], row * band.columns + inner.start);
                self.line(simd, len, |right, down| &rows[down][right..], [&mut across[first..], &mut along[first..]]);
                [_, north, here] = rows;
            }
        }
        // Taken with its row, a vertex on the border would slow down seven others.
        for column in (0..inner.start).chain(inner.end..band.columns) {
            let (mut columns, [mut xs, mut ys]) = ([[f32::NAN; MOST_ROWS + 2]; 3], [[0.0; MOST_ROWS]; 2]);
            for (right, heights) in columns.iter_mut().enumerate() {
                band.read_column(column + right, heights);
            }
            self.line(simd, band.rows.max(LANES), |right, down| &columns[right][down..], [&mut xs, &mut ys]);
            for row in 0..band.rows {
                (across[row * band.columns + column], along[row * band.columns + column]) = (xs[row], ys[row]);
            }
        }
    }

    /// The slopes of `len` vertices. `near` gives their neighbours' heights, by column and row from the north-west.
    #[inline(always)]
    fn line<'h, S: Simd>(
        self,
        simd: S,
        len: usize,
        near: impl Fn(usize, usize) -> &'h [f32],
        [across, along]: [&mut [f32]; 2],
    ) {
        let (near, across, along) = (|right, down| &near(right, down)[..len], &mut across[..len], &mut along[..len]);
        let [e, ne, w, sw] = if self.is_mirrored {
            [near(0, 1), near(0, 0), near(2, 1), near(2, 2)]
        } else {
            [near(2, 1), near(2, 0), near(0, 1), near(0, 2)]
        };
        let (centre, n, s, [x_factor, y_factor]) = (near(1, 1), near(1, 0), near(1, 2), self.factors);
        for_eights(
            len,
            #[inline(always)]
            |start| {
                let at = |heights: &[f32]| f32x8::from_slice(simd, &heights[start..start + LANES]);
                let heights @ [centre, ..] = [at(centre), at(e), at(ne), at(n), at(w), at(sw), at(s)];
                let [x, y] = six_faces(heights);
                // The centre has no part in those sums, but it may be a hole too.
                let is_whole = (y * 0.0).simd_eq(x.mul_add(0.0, centre * 0.0));
                let (mut x, mut y) = (x * (x_factor / 6.0), y * (y_factor / 6.0));
                if !is_whole.all_true() {
                    let rise = finite_faces(heights);
                    let mean = rise * rise.z.recip();
                    (x, y) = (is_whole.select(x, mean.x * x_factor), is_whole.select(y, mean.y * y_factor));
                }
                x.store_slice(&mut across[start..start + LANES]);
                y.store_slice(&mut along[start..start + LANES]);
            },
        );
    }
}

/// The rises across and along of the six faces round a vertex. Doubling is exact, so fusing it changes no bit.
#[inline(always)]
fn six_faces<S: Simd>([_, e, ne, n, w, sw, s]: [f32x8<S>; 7]) -> [f32x8<S>; 2] {
    [(e - w).mul_add(2.0, (ne - n) + (s - sw)), (s - n).mul_add(2.0, (e - ne) + (sw - w))]
}

/// As `six_faces`, without those that are not finite, and with their number in z.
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
