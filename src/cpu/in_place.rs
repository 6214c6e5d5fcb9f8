//! Outputs that are interleaved with their inputs.

use super::{normals_of_run, quantity::Made, scatter::Scatter, tangent::Inputs};
use crate::{
    Element, Error, Faces, Geometry, Layout, Options, Output, Positions, Report, Result, UvOrigin, Vectors, parallel,
    recycle::recycled,
    topology::schedule::{Run, Schedule},
};

/// Vertices in a wave. Each wave wakes the other threads twice.
const LEAST_WAVE: usize = 1 << 20;

const CHECKED: &str = "the layouts were checked";

/// Normals for a vertex buffer that holds both the `f32` positions and the normals.
///
/// `positions` says where the positions are. Each normal starts `normal_offset` bytes into
/// `vertices`, and follows at the same stride.
///
/// # Errors
/// As [`normals_into`](super::normals_into), and if either attribute reaches past the end or overlaps the other.
pub fn normals_in_place(
    vertices: &mut [u8],
    positions: Layout,
    normal_offset: usize,
    faces: Faces<'_>,
    options: &Options,
) -> Result<Report> {
    let layout = Layout { offset: normal_offset, ..positions };
    options.check()?;
    positions.range("positions", 12, vertices.len())?;
    layout.elements("output", 12).check_apart_from(&positions.elements("positions", 12))?;
    let mut room = recycled!(u32);
    let faces = faces.decoded(&mut room);
    in_waves::<[f32; 3]>(vertices, layout, &faces, |vertices, run| {
        let positions = Positions::strided::<f32>(vertices, positions).expect(CHECKED);
        normals_of_run(&Geometry::from_views(positions, faces), None, run, options)
    })
}

/// Tangents for a vertex buffer that holds all four attributes as `f32`. Only they are written.
///
/// `positions` says where the positions are. The normals, the texture coordinates and the tangents
/// start at the three offsets into `vertices`, and follow at the same stride.
///
/// # Errors
/// As [`tangents_into`](super::tangents_into), and if an attribute reaches past the end or the tangents overlap another.
pub fn tangents_in_place(
    vertices: &mut [u8],
    positions: Layout,
    [normal_offset, uv_offset, tangent_offset]: [usize; 3],
    faces: Faces<'_>,
    origin: UvOrigin,
) -> Result<Report> {
    let [normals, uvs, layout] =
        [normal_offset, uv_offset, tangent_offset].map(|offset| Layout { offset, ..positions });
    faces.require_triangles()?;
    for (what, input, size) in [("positions", positions, 12), ("normals", normals, 12), ("texture coordinates", uvs, 8)]
    {
        input.range(what, size, vertices.len())?;
        layout.elements("output", 16).check_apart_from(&input.elements(what, size))?;
    }
    in_waves::<[f32; 4]>(vertices, layout, &faces, |vertices, run| {
        let (normals, uvs) =
            (Vectors::strided(vertices, normals).expect(CHECKED), Vectors::strided(vertices, uvs).expect(CHECKED));
        let positions = Positions::strided::<f32>(vertices, positions).expect(CHECKED);
        Inputs { positions, normals, uvs, origin }.generate(&Scatter::new(
            &Geometry::from_views(positions, faces),
            None,
            run,
        ))
    })
}

/// Threads cannot write into bytes that others read. So with several threads, the output is made apart
/// and copied in, a wave at a time so that it needs little memory.
fn in_waves<T: Element + Sync>(
    vertices: &mut [u8],
    layout: Layout,
    faces: &Faces<'_>,
    make: impl Fn(&[u8], Run<'_>) -> Made + Sync,
) -> Result<Report> {
    Error::check_vertex_count(layout.count)?;
    layout.range("output", size_of::<T>(), vertices.len())?;
    let schedule = Schedule::new(faces, layout.count)?;
    let run_len = schedule.summing_run_len(layout.count);
    if run_len >= layout.count || parallel::threads() == 1 {
        let mut report = Report::default();
        for run in (0..layout.count).step_by(run_len).map(|start| start..layout.count.min(start + run_len)) {
            let made = make(vertices, schedule.run(run.clone()));
            report = report + made.store(Output::strided(vertices, layout, T::FORMAT)?.part(run));
        }
        return Ok(report);
    }
    let wave_len = LEAST_WAVE.next_multiple_of(run_len * parallel::threads());
    let (mut room, mut report) = (recycled!(f32), Report::default());
    room.fill_with_zeros(wave_len.min(layout.count) * size_of::<T>() / 4);
    for start in (0..layout.count).step_by(wave_len) {
        let wave = start..layout.count.min(start + wave_len);
        let made = &mut bytemuck::cast_slice_mut::<_, T>(&mut room)[..wave.len()];
        let fill = |first: usize, output: Output<'_>| {
            make(vertices, schedule.run(start + first..start + first + output.len())).store(output)
        };
        report = report + Output::from(&mut *made).for_runs(run_len, fill);
        Output::strided(vertices, layout, T::FORMAT)?.part(wave).copy_from(made);
    }
    Ok(report)
}
