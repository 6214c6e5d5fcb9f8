//! The normals of a heightfield, in bands of rows, on all cores.

mod band;
mod finish;
mod slopes;

pub use self::band::Height;
use self::{
    band::{Band, Heights},
    finish::Finish,
    slopes::Stencil,
};
use super::lanes::{LANES, with_simd};
use crate::{Error, Heightfield, Options, Output, Region, Report, Result, heightfield::Window, recycle::recycled};

/// Normals in one piece of work.
const PIECE_VERTICES: usize = 1 << 16;

/// A band has about this many vertices, so that it stays in the nearest cache from one loop to the next.
const BAND_VERTICES: usize = 3 << 9;
const LEAST_BAND_ROWS: usize = 4;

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
    Ok(output.for_runs(PIECE_VERTICES.div_ceil(columns.len()).saturating_mul(row_len), |first, output| {
        let start = rows.start + (first / row_len) as u32;
        let piece = Window { columns: columns.clone(), rows: start..start + (output.len() / row_len) as u32 };
        Report { fallbacks: write_piece(field, heights, piece, output, options), ..Report::default() }
    }))
}

/// `output` holds the whole of the piece's rows. Returns how many vertices got the fallback.
fn write_piece(
    field: &Heightfield,
    heights: &dyn Heights,
    piece: Window,
    mut output: Output<'_>,
    options: &Options,
) -> u64 {
    let (width, row_len, mut left) = (piece.columns.len(), field.columns as usize, piece.rows.clone());
    let band_rows = (BAND_VERTICES / width).clamp(LEAST_BAND_ROWS, band::MOST_ROWS).min(left.len());
    let plane_len = (width * band_rows).next_multiple_of(LANES) + LANES;
    let (mut samples, mut holes, mut planes) = (recycled!(f32), recycled!(f32), recycled!(f32; 3 * plane_len));
    let (across, rest) = planes.split_at_mut(plane_len);
    let (along, lengths) = rest.split_at_mut(plane_len);
    let (stencil, finish, mut fallbacks) = (Stencil::new(field, width, &mut holes), Finish::new(field, options), 0);
    while !left.is_empty() {
        let rows_in_chunk = field.rows - left.start % field.rows;
        let rows = left.start..left.start + rows_in_chunk.min(band_rows.min(left.len()) as u32);
        let first = (rows.start - piece.rows.start) as usize * row_len + piece.columns.start as usize;
        left.start = rows.end;
        let band = Band::new(field, heights, &Window { columns: piece.columns.clone(), rows }, &mut samples);
        // Whole rows follow each other in the output too.
        let (runs, run_len) = if width == row_len { (1, width * band.rows) } else { (band.rows, width) };
        with_simd!(simd => {
            stencil.slopes(simd, band, [across, along]);
            finish::lengths(simd, [across, along], &mut lengths[..(width * band.rows).next_multiple_of(LANES)]);
            for (from, to) in (0..runs).map(|run| (run * width, first + run * row_len)) {
                let planes = [&across[from..], &along[from..], &lengths[from..]];
                fallbacks += finish.write(simd, planes, output.part(to..to + run_len));
            }
        });
    }
    fallbacks
}
