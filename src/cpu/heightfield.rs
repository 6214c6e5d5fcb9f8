//! The twin of `shaders/heightfield/normals.wgsl`.

use glam::{Vec2, Vec3, Vec4};

use super::lanes::{Lanes, with_best_instructions};
use crate::{
    Diagonal, Error, Heightfield, Options, Output, Region, Report, Result, Up, heightfield::Window, recycle::recycled,
};

/// Normals in one piece of work.
const PIECE_VERTICES: usize = 1 << 16;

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
    Ok(output.for_runs(PIECE_VERTICES.div_ceil(columns.len()).saturating_mul(row_len), |first, mut output| {
        let (mut samples, mut normals, mut report) = (recycled!(f32), recycled!([Vec4; 4]), Report::default());
        normals.resize(columns.len().div_ceil(4), [Vec4::ZERO; 4]);
        for (row, start) in (rows.start + (first / row_len) as u32..).zip((0..output.len()).step_by(row_len)) {
            read_rows(field, heights, &Window { columns: columns.clone(), rows: row..row + 1 }, &mut samples);
            with_best_instructions(
                #[inline(always)]
                || row_normals(field, options, &samples, columns.len(), &mut normals, &mut report),
            );
            output
                .part(start + columns.start as usize..start + columns.end as usize)
                .store(normals.as_flattened().iter().copied());
        }
        report
    }))
}

/// The samples round one row's normals, as three equal rows padded to whole lanes. Those that the
/// field does not have are NaN.
fn read_rows<H: Height>(field: &Heightfield, heights: &[H], window: &Window, samples: &mut Vec<f32>) {
    let [stored_columns, stored_rows] = field.stored_size().map(|size| size as usize);
    let (chunk, row) = ((window.rows.start / field.rows) as usize, (window.rows.start % field.rows) as usize);
    let (column, row) =
        (window.columns.start as usize + usize::from(field.apron.columns[0]), row + usize::from(field.apron.rows[0]));
    let stored = column.saturating_sub(1)..stored_columns.min(column + window.columns.len() + 1);
    samples.clear();
    for (number, row) in (1..).zip([row.wrapping_sub(1), row, row + 1]) {
        if row < stored_rows {
            let start = (field.origin[1] as usize + chunk * stored_rows + row) * field.map_columns() as usize
                + field.origin[0] as usize;
            samples.extend((column == 0).then_some(f32::NAN));
            samples.extend(heights[start..][stored.clone()].iter().map(|&height| height.into()));
        }
        samples.resize(number * (window.columns.len().next_multiple_of(4) + 2), f32::NAN);
    }
}

#[inline(always)]
fn row_normals(
    field: &Heightfield,
    options: &Options,
    samples: &[f32],
    len: usize,
    normals: &mut [[Vec4; 4]],
    report: &mut Report,
) {
    let pitch = samples.len() / 3;
    // The main diagonal is the mirror image of the other.
    let (east, west, mirror) = if field.diagonal == Diagonal::Anti { (2, 0, 1.0) } else { (0, 2, -1.0) };
    let places = [pitch + 1, pitch + east, east, 1, pitch + west, 2 * pitch + west, 2 * pitch + 1];
    let sign = options.winding.sign();
    let factors = -sign * Vec2::from(field.slope_factors()) * Vec2::new(mirror, 1.0);
    for (first, normals) in (0..len).step_by(4).zip(normals) {
        let at = |neighbour: usize| Vec4::from_slice(&samples[first + places[neighbour]..][..4]);
        let [centre, e, ne, n, w, sw, s] = [at(0), at(1), at(2), at(3), at(4), at(5), at(6)];
        let across = (2.0 * (e - w) + ((ne - n) + (s - sw))) * factors.x;
        let along = (2.0 * (s - n) + ((e - ne) + (sw - w))) * factors.y;
        let [x, y, z] = orient(field.up, across, along, Vec4::splat(6.0 * sign));
        let sum = Lanes { x, y, z };
        let length = sum.length();
        *normals = (sum * length.recip()).map(|c| c + 0.0).join(Vec4::ZERO);
        let is_plain = (length + centre).abs().cmplt(Vec4::INFINITY);
        if is_plain.all() {
            continue;
        }
        for lane in (0..4).filter(|&lane| !is_plain.test(lane) && first + lane < len) {
            let (rise, faces) = sum_present_faces(places.map(|place| samples[first + lane + place]));
            let slope = rise * factors;
            let sum = Vec3::from(orient(field.up, slope.x, slope.y, faces * sign));
            let normal = (sum / sum.abs().max_element()).try_normalize();
            report.fallbacks += u64::from(normal.is_none());
            normals[lane] = normal.map_or(options.fallback.into(), |normal| normal + 0.0).extend(0.0);
        }
    }
}

#[inline(always)]
fn orient<T>(up: Up, across: T, along: T, upward: T) -> [T; 3] {
    if up == Up::Y { [across, upward, along] } else { [across, along, upward] }
}

/// The total rise of the faces whose heights are all finite, and how many they are.
fn sum_present_faces([centre, e, ne, n, w, sw, s]: [f32; 7]) -> (Vec2, f32) {
    let rises = [
        [e - centre, s - centre],
        [e - centre, e - ne],
        [ne - n, centre - n],
        [centre - w, centre - n],
        [centre - w, sw - w],
        [s - sw, s - centre],
    ];
    let present = rises.into_iter().map(Vec2::from).filter(|rise| rise.is_finite());
    present.fold((Vec2::ZERO, 0.0), |(total, faces), rise| (total + rise, faces + 1.0))
}
