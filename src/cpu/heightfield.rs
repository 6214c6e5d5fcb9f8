//! The twin of `shaders/heightfield/normals.wgsl`.

use glam::Vec3;

use super::lanes::with_simd;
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
    let (pitch, band_rows) = (columns.len() + 2, (BAND_VERTICES / columns.len()).max(LEAST_BAND_ROWS) as u32);
    Ok(output.for_runs(PIECE_VERTICES.div_ceil(columns.len()).saturating_mul(row_len), |first, mut output| {
        let (mut samples, mut normals, mut fallbacks) = (recycled!(f32), recycled!(f32), 0);
        let first_row = rows.start + (first / row_len) as u32;
        let mut left = first_row..first_row + (output.len() / row_len) as u32;
        while !left.is_empty() {
            let rows_in_chunk = field.rows - left.start % field.rows;
            let band = left.start..left.start + band_rows.min(rows_in_chunk).min(left.len() as u32);
            left.start = band.end;
            read_samples(field, heights, &Window { columns: columns.clone(), rows: band.clone() }, &mut samples);
            let stencil = Stencil::new(field, options, &samples, pitch);
            let [xs, ys, zs] = stencil.normals(&mut normals);
            for (row, place) in band.zip((0..).step_by(pitch)) {
                let start = (row - first_row) as usize * row_len + columns.start as usize;
                let places = place..place + columns.len();
                let found = xs[places.clone()].iter().zip(&ys[places.clone()]).zip(&zs[places.clone()]).zip(places);
                output.part(start..start + columns.len()).store(found.map(|(((&x, &y), &z), place)| {
                    if !x.is_nan() {
                        return glam::Vec4::new(x, y, z, 0.0);
                    }
                    let normal = stencil.careful_normal(place);
                    fallbacks += u64::from(normal.is_none());
                    normal.unwrap_or(options.fallback.into()).extend(0.0)
                }));
            }
        }
        Report { fallbacks, ..Report::default() }
    }))
}

/// The samples of a window within one chunk, and one more all round. Those that the field does not
/// have are NaN.
fn read_samples<H: Height>(field: &Heightfield, heights: &[H], window: &Window, samples: &mut Vec<f32>) {
    let [stored_columns, stored_rows] = field.stored_size().map(|size| size as usize);
    let (chunk, row) = ((window.rows.start / field.rows) as usize, (window.rows.start % field.rows) as usize);
    let (column, row) =
        (window.columns.start as usize + usize::from(field.apron.columns[0]), row + usize::from(field.apron.rows[0]));
    let (stored, pitch) =
        (column.saturating_sub(1)..stored_columns.min(column + window.columns.len() + 1), window.columns.len() + 2);
    samples.clear();
    samples.resize(pitch * (window.rows.len() + 2), f32::NAN);
    for (row, samples) in (row..).map(|below| below.wrapping_sub(1)).zip(samples.chunks_exact_mut(pitch)) {
        if row < stored_rows {
            let start = (field.origin[1] as usize + chunk * stored_rows + row) * field.map_columns() as usize
                + field.origin[0] as usize;
            let pairs = samples[usize::from(column == 0)..].iter_mut().zip(&heights[start..][stored.clone()]);
            pairs.for_each(|(sample, &height)| *sample = height.into());
        }
    }
}

/// The samples as seen from each vertex's place: itself, and its six neighbours.
struct Stencil<'a> {
    views: [&'a [f32]; 7],
    /// From the rise across and along, and the number of faces, to the sum.
    factors: [f32; 3],
    up: Up,
}

impl<'a> Stencil<'a> {
    fn new(field: &Heightfield, options: &Options, samples: &'a [f32], pitch: usize) -> Self {
        // The main diagonal is the mirror image of the other.
        let (east, west, mirror) = if field.diagonal == Diagonal::Anti { (2, 0, 1.0) } else { (0, 2, -1.0) };
        let starts = [pitch + 1, pitch + east, east, 1, pitch + west, 2 * pitch + west, 2 * pitch + 1];
        let (sign, [across, along]) = (options.winding.sign(), field.slope_factors());
        let views = starts.map(|start| &samples[start..][..samples.len() - 2 * pitch - 2]);
        Self { views, factors: [-sign * mirror * across, -sign * along, sign], up: field.up }
    }

    /// The sum of the faces whose heights are all finite: across, along and upward.
    #[inline(always)]
    fn sum(&self, [centre, e, ne, n, w, sw, s]: [f32; 7]) -> Vec3 {
        let face = |across: f32, along: f32| {
            if (across + along).abs() < f32::INFINITY { Vec3::new(across, along, 1.0) } else { Vec3::ZERO }
        };
        let eastern = face(e - centre, s - centre) + face(e - centre, e - ne) + face(ne - n, centre - n);
        let western = face(centre - w, centre - n) + face(centre - w, sw - w) + face(s - sw, s - centre);
        (eastern + western) * Vec3::from(self.factors)
    }

    /// The x, y and z of each place's normal. The x is NaN where it needs `careful_normal`.
    fn normals<'r>(&self, room: &'r mut Vec<f32>) -> [&'r [f32]; 3] {
        let len = self.views[0].len();
        room.resize(3 * len, 0.0);
        let (across, rest) = room.split_at_mut(len);
        let (along, upward) = rest.split_at_mut(len);
        with_simd!(_ => self.fill(across, along, upward));
        orient(self.up, across, along, upward)
    }

    /// Written so that the compiler vectorizes it.
    #[inline(always)]
    fn fill(&self, across: &mut [f32], along: &mut [f32], upward: &mut [f32]) {
        let len = across.len();
        let [a, b, c, d, e, f, g] = self.views;
        let (a, b, c, d, e, f, g) = (&a[..len], &b[..len], &c[..len], &d[..len], &e[..len], &f[..len], &g[..len]);
        let (along, upward) = (&mut along[..len], &mut upward[..len]);
        for i in 0..len {
            let sum = self.sum([a[i], b[i], c[i], d[i], e[i], f[i], g[i]]);
            let length = sum.length();
            let normal = sum * if length < f32::INFINITY { length.recip() } else { f32::NAN };
            [across[i], along[i], upward[i]] = (normal + 0.0).to_array();
        }
    }

    /// For slopes whose squares overflow. `None` where there are no faces.
    #[cold]
    fn careful_normal(&self, place: usize) -> Option<Vec3> {
        let sum = self.sum(self.views.map(|view| view[place]));
        let sum = Vec3::from(orient(self.up, sum.x, sum.y, sum.z));
        Some((sum / sum.abs().max_element()).try_normalize()? + 0.0)
    }
}

fn orient<T>(up: Up, across: T, along: T, upward: T) -> [T; 3] {
    if up == Up::Y { [across, upward, along] } else { [across, along, upward] }
}
