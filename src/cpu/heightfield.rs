//! Reads a heightfield in bands of rows, on all cores.

use super::{
    lanes::{LANES, with_simd},
    stencil::{Room, Stencil},
};
use crate::{Error, Heightfield, Options, Output, Region, Report, Result, heightfield::Window, recycle::recycled};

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
    generate(field, &heights, None, output.into(), options)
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
    generate(field, &heights, Some(region), output.into(), options)
}

/// Heights of either type. What is generic is compiled with the caller, perhaps unoptimized, so little is.
trait Heights: Sync {
    fn count(&self) -> usize;

    fn read(&self, start: usize, samples: &mut [f32]);
}

impl<H: Height> Heights for &[H] {
    fn count(&self) -> usize {
        self.len()
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        let heights = &self[start..start + samples.len()];
        samples.iter_mut().zip(heights).for_each(|(sample, &height)| *sample = height.into());
    }
}

fn generate(
    field: &Heightfield,
    heights: &dyn Heights,
    region: Option<&Region>,
    mut output: Output<'_>,
    options: &Options,
) -> Result<Report> {
    field.check(options)?;
    output.check_for_normals(field.vertex_count())?;
    if (heights.count() as u64) < field.sample_count() {
        return Err(Error::LengthMismatch {
            what: "heights",
            expected: field.sample_count() as usize,
            found: heights.count(),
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
        let (width, first_row) = (columns.len(), rows.start + (first / row_len) as u32);
        let (mut samples, mut room, mut fallbacks) = (recycled!(f32), Room::new(width), 0);
        let mut left = first_row..first_row + (output.len() / row_len) as u32;
        while !left.is_empty() {
            let rows_in_chunk = field.rows - left.start % field.rows;
            let band = left.start..left.start + rows_in_chunk.min(band_rows.min(left.len()) as u32);
            left.start = band.end;
            read_samples(field, heights, &Window { columns: columns.clone(), rows: band.clone() }, &mut samples);
            with_simd!(simd => for (row, above) in band.zip((0..).step_by(width + 2)) {
                let start = (row - first_row) as usize * row_len + columns.start as usize;
                fallbacks += stencil.write_row(simd, &samples[above..], &mut room, output.part(start..start + width));
            });
        }
        Report { fallbacks, ..Report::default() }
    }))
}

/// The samples of a window within one chunk, and one more all round. Those that the field does not
/// have are NaN, and so are the spare ones at the end.
fn read_samples(field: &Heightfield, heights: &dyn Heights, window: &Window, samples: &mut Vec<f32>) {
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
            heights.read(start + stored.start, &mut samples[usize::from(column == 0)..][..stored.len()]);
        }
    }
}
