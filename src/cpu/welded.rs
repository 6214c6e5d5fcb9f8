//! Makes one normal for each weld group, and hands it to the group's vertices.

use glam::{Vec3, Vec4};

use super::{normals_of_run, quantity::Made};
use crate::{
    Faces, Geometry, Options, Output, Report, Result, Weld,
    recycle::recycled,
    topology::schedule::{Run, Schedule},
};

/// The fallback of a group, so that each of its vertices can be counted.
pub const NO_NORMAL: [f32; 3] = [f32::NAN; 3];

/// Vertices that get their groups' normals in one piece of work for a thread.
const PIECE_VERTICES: usize = 1 << 17;

pub(super) fn normals(geometry: &Geometry<'_>, weld: &Weld, output: Output<'_>, options: &Options) -> Result<Report> {
    let mut room = recycled!(u32);
    let groups = geometry.faces.through(&weld.groups).decoded(&mut room);
    // An error must name the index, and not its group.
    let schedule = Schedule::new(&groups, weld.group_count)
        .map_err(|error| geometry.faces.check(weld.groups.len()).err().unwrap_or(error))?;
    Ok(scheduled(geometry, weld, &groups, &schedule, output, options))
}

/// `groups` are the faces through the weld, and `schedule` is theirs.
pub(super) fn scheduled(
    geometry: &Geometry<'_>,
    weld: &Weld,
    groups: &Faces<'_>,
    schedule: &Schedule,
    output: Output<'_>,
    options: &Options,
) -> Report {
    let count = weld.group_count;
    let make = |run: Run<'_>| normals_of_run(geometry, Some(groups), run, &options.fallback(NO_NORMAL));
    let Made { mut vectors, report } = if schedule.summing_run_len(count) == count {
        make(schedule.run(0..count))
    } else {
        let mut vectors = recycled!(Vec4);
        vectors.fill_with_zeros(count);
        let report = schedule.for_runs(Output::of_vectors(&mut vectors), &|run, output| make(run).store(output));
        Made { vectors, report }
    };
    share_out(weld, &mut vectors, report, output, options)
}

/// `report` is that of the groups, and the result that of the vertices.
pub fn share_out(
    weld: &Weld,
    shared: &mut [Vec4],
    mut report: Report,
    mut output: Output<'_>,
    options: &Options,
) -> Report {
    let (groups, fallback) = (&weld.groups[..output.len()], Vec3::from(options.fallback).extend(0.0));
    if report.fallbacks > 0 {
        report.fallbacks = groups.iter().filter(|&&group| shared[group as usize].is_nan()).count() as u64;
        shared.iter_mut().filter(|normal| normal.is_nan()).for_each(|normal| *normal = fallback);
    }
    hand_out(weld, shared, &mut output);
    report
}

/// Writes each vertex's group's vector.
pub(super) fn hand_out(weld: &Weld, shared: &[Vec4], output: &mut Output<'_>) {
    output.for_runs(PIECE_VERTICES, |first, mut output| {
        output.store_each(&weld.groups[first..first + output.len()], |&group| shared[group as usize]);
        Report::default()
    });
}
