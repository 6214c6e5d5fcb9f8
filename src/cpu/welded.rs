//! Makes one normal for each weld group, and hands it to the group's vertices.

use std::ops::Range;

use glam::{Vec3, Vec4};

use super::{normals_of_run, quantity::Made};
use crate::{
    Faces, Geometry, Options, Output, Report, Result, Weld,
    recycle::recycled,
    topology::{
        plan::{BLOCK_VERTICES, Ordered},
        schedule::{Run, Schedule},
    },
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

/// Writes only the `wanted` vertices, and sums only the blocks of groups that they are in.
pub(super) fn update(
    geometry: &Geometry<'_>,
    weld: &Weld,
    ordered: &Ordered,
    wanted: impl Iterator<Item = Range<u32>> + Clone,
    mut output: Output<'_>,
    options: &Options,
) -> Report {
    let wanted = wanted.map(|range| range.start as usize..range.end as usize);
    let (mut blocks, mut face_blocks, mut shared) = (recycled!(usize), recycled!(u32), recycled!(Vec4));
    blocks.extend(wanted.clone().flat_map(|range| &weld.groups[range]).map(|&group| group as usize / BLOCK_VERTICES));
    // Neighbours mostly share a block, so this leaves little to sort.
    blocks.dedup();
    blocks.sort_unstable();
    blocks.dedup();
    let (groups, mut report) = (geometry.faces.through(&weld.groups), Report::default());
    for blocks in blocks.chunk_by(|a, b| a + 1 == *b) {
        let places = blocks[0] * BLOCK_VERTICES..weld.group_count.min((blocks[0] + blocks.len()) * BLOCK_VERTICES);
        let made = normals_of_run(
            geometry,
            Some(&groups),
            ordered.run(places, &mut face_blocks),
            &options.fallback(NO_NORMAL),
        );
        shared.extend_from_slice(&made.vectors);
        report.non_finite_faces += made.report.non_finite_faces;
    }
    for range in wanted {
        output.part(range.clone()).store(weld.groups[range].iter().map(|&group| {
            let block = blocks.partition_point(|&block| block < group as usize / BLOCK_VERTICES);
            let normal = shared[block * BLOCK_VERTICES + group as usize % BLOCK_VERTICES];
            report.fallbacks += u64::from(normal.is_nan());
            if normal.is_nan() { Vec3::from(options.fallback).extend(0.0) } else { normal }
        }));
    }
    report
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
