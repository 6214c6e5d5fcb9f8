//! The twin of `shaders/heightfield/normals.wgsl`.

use fearless_simd::{f32x8, prelude::*};
use glam::{Vec3, Vec4};

use super::lanes::{Eight, LANES, Lanes, lanes_without, with_simd};
use crate::{
    Diagonal, Error, Heightfield, Options, Output, Region, Report, Result, Up, heightfield::Window, recycle::recycled,
};

/// Normals in one piece of work.
const PIECE_VERTICES: usize = 1 << 16;

/// Rows are done in bands of about this many normals, which stay in the nearest cache.
const BAND_VERTICES: usize = 1 << 11;
const LEAST_BAND_ROWS: usize = 4;

/// The type of a stored height: `f32` or `u16`.
pub trait Height: Copy + Into<f32> + Sync {}
impl Height for f32 {}
impl Height for u16 {}

/// Overwrites `output`, which holds one element for each vertex of the field.
///
/// # Errors
/// If the field is empty or its spacing is not positive, there are too few heights, `output` has
/// another length, or the weight is not by area.
pub fn heightfield_into<'a>(
    field: &Heightfield,
    heights: &[impl Height],
    output: impl Into<Output<'a>>,
    options: &Options,
) -> Result<Report> {
    generate(field, heights, None, output.into(), options)
}

/// Rewrites only the normals that the heights in `region` affect: those in it, and one more all round.
///
/// # Errors
/// As [`heightfield_into`], and if the region is outside the field.
pub fn heightfield_update<'a>(
    field: &Heightfield,
    heights: &[impl Height],
    region: &Region,
    output: impl Into<Output<'a>>,
    options: &Options,
) -> Result<Report> {
    generate(field, heights, Some(region), output.into(), options)
}

fn generate<H: Height>(
    field: &Heightfield,
    heights: &[H],
    region: Option<&Region>,
    mut output: Output<'_>,
    options: &Options,
) -> Result<Report> {
    field.check(options)?;
    output.check_for_normals(field.vertex_count())?;
    if (heights.len() as u64) < field.sample_count() {
        return Err(Error::LengthMismatch {
            what: "heights",
            expected: field.sample_count() as usize,
            found: heights.len(),
        });
    }
    let Window { columns, rows } = region.map_or(Ok(field.whole()), |region| field.affected_by(region))?;
    if columns.is_empty() || rows.is_empty() {
        return Ok(Report::default());
    }
    let row_len = field.columns as usize;
    let mut output = output.part(rows.start as usize * row_len..rows.end as usize * row_len);
    let (stencil, band_rows) = (Stencil::new(field, options), (BAND_VERTICES / columns.len()).max(LEAST_BAND_ROWS));
    Ok(output.for_runs(PIECE_VERTICES.div_ceil(columns.len()).saturating_mul(row_len), |first, mut output| {
        let (mut samples, mut normals, mut fallbacks) = (recycled!(f32), recycled!(Vec4), 0);
        let (width, first_row) = (columns.len(), rows.start + (first / row_len) as u32);
        normals.resize(width.next_multiple_of(LANES), Vec4::ZERO);
        let mut left = first_row..first_row + (output.len() / row_len) as u32;
        while !left.is_empty() {
            let rows_in_chunk = field.rows - left.start % field.rows;
            let band = left.start..left.start + rows_in_chunk.min(band_rows.min(left.len()) as u32);
            left.start = band.end;
            read_samples(field, heights, &Window { columns: columns.clone(), rows: band.clone() }, &mut samples);
            for (row, above) in band.zip((0..).step_by(width + 2)) {
                fallbacks +=
                    with_simd!(simd => stencil.fill_row(simd, &samples[above..], width, normals.as_chunks_mut().0));
                let start = (row - first_row) as usize * row_len + columns.start as usize;
                output.part(start..start + width).store_slice(&normals[..width]);
            }
        }
        Report { fallbacks, ..Report::default() }
    }))
}

/// The samples of a window within one chunk, and one more all round. Those that the field does not
/// have are NaN, and so are the spare ones at the end.
fn read_samples<H: Height>(field: &Heightfield, heights: &[H], window: &Window, samples: &mut Vec<f32>) {
    let [stored_columns, stored_rows] = field.stored_size();
    let (stored_columns, stored_rows, map_columns) =
        (stored_columns as usize, stored_rows as usize, field.map_columns() as usize);
    let (chunk, row) = ((window.rows.start / field.rows) as usize, (window.rows.start % field.rows) as usize);
    let (column, row) =
        (window.columns.start as usize + usize::from(field.apron.columns[0]), row + usize::from(field.apron.rows[0]));
    let (stored, pitch) =
        (column.saturating_sub(1)..stored_columns.min(column + window.columns.len() + 1), window.columns.len() + 2);
    samples.clear();
    samples.resize(pitch * (window.rows.len() + 2) + LANES, f32::NAN);
    for (row, samples) in
        (row..row + window.rows.len() + 2).map(|below| below.wrapping_sub(1)).zip(samples.chunks_mut(pitch))
    {
        if row < stored_rows {
            let start = (field.origin[1] as usize + chunk * stored_rows + row) * map_columns + field.origin[0] as usize;
            let pairs = samples[usize::from(column == 0)..].iter_mut().zip(&heights[start..][stored.clone()]);
            pairs.for_each(|(sample, &height)| *sample = height.into());
        }
    }
}

struct Stencil {
    /// The main diagonal is the mirror image of the other.
    is_mirrored: bool,
    /// From the rise across and along, and the number of faces, to the sum.
    factors: [f32; 3],
    up: Up,
    fallback: Vec3,
}

impl Stencil {
    fn new(field: &Heightfield, options: &Options) -> Self {
        let (is_mirrored, sign, [across, along]) =
            (field.diagonal != Diagonal::Anti, options.winding.sign(), field.slope_factors());
        let factors = [if is_mirrored { sign } else { -sign } * across, -sign * along, sign];
        Self { is_mirrored, factors, up: field.up, fallback: options.fallback.into() }
    }

    /// The sums of the faces whose heights are all finite.
    #[inline(always)]
    fn sums<S: Simd>(&self, heights @ [centre, e, ne, n, w, sw, s]: [f32x8<S>; 7]) -> Lanes<S> {
        /// The rises across and along, and a count. With `IS_WHOLE`, they are known to be finite.
        #[inline(always)]
        fn face<S: Simd, const IS_WHOLE: bool>(across: f32x8<S>, along: f32x8<S>) -> Lanes<S> {
            let face = Lanes { x: across, y: along, z: f32x8::splat(across.simd, 1.0) };
            if IS_WHOLE { face } else { face.zero_unless((across + along).abs().simd_lt(f32::INFINITY)) }
        }
        #[inline(always)]
        fn faces<S: Simd, const IS_WHOLE: bool>([centre, e, ne, n, w, sw, s]: [f32x8<S>; 7]) -> Lanes<S> {
            let face = face::<S, IS_WHOLE>;
            let eastern = face(e - centre, s - centre) + face(e - centre, e - ne) + face(ne - n, centre - n);
            let western = face(centre - w, centre - n) + face(centre - w, sw - w) + face(s - sw, s - centre);
            eastern + western
        }
        let size = (centre.abs() + e.abs()) + (ne.abs() + n.abs()) + (w.abs() + sw.abs() + s.abs());
        let is_whole = size.simd_lt(f32::MAX / 4.0).all_true();
        let Lanes { x, y, z } = if is_whole { faces::<S, true>(heights) } else { faces::<S, false>(heights) };
        let [across, along, upward] = self.factors;
        let (x, y, z) = (x * across, y * along, z * upward);
        if self.up == Up::Y { Lanes { x, y: z, z: y } } else { Lanes { x, y, z } }
    }

    /// `samples` starts with the row before. Returns how many vertices got the fallback.
    #[inline(always)]
    fn fill_row<S: Simd>(&self, simd: S, samples: &[f32], columns: usize, normals: &mut [Eight<Vec4>]) -> u64 {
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
