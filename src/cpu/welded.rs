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

/// What a vertex gets where its sum has `NO_NORMAL`.
pub(super) trait StandIn: Copy + Sync {
    fn at(self, vertex: usize) -> Vec4;
}

impl StandIn for Vec4 {
    #[inline(always)]
    fn at(self, _: usize) -> Vec4 {
        self
    }
}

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
    let Made { vectors, report } = if schedule.summing_run_len(count) == count {
        make(schedule.run(0..count))
    } else {
        let mut vectors = recycled!(Vec4);
        vectors.fill_with_zeros(count);
        let report = schedule.for_runs(Output::of_vectors(&mut vectors), &|run, output| make(run).store(output));
        Made { vectors, report }
    };
    share_out(weld, &vectors, report, output, options)
}

/// `report` is that of the groups, and the result that of the vertices.
pub fn share_out(weld: &Weld, shared: &[Vec4], report: Report, output: Output<'_>, options: &Options) -> Report {
    Report { fallbacks: 0, ..report } + hand_out(weld, shared, fallback_for(&report, options), output)
}

/// Writes each vertex's group's vector, as `store_or`.
#[inline]
pub(super) fn hand_out(weld: &Weld, shared: &[Vec4], stand_in: Option<impl StandIn>, mut output: Output<'_>) -> Report {
    output.for_runs(PIECE_VERTICES, |first, output| {
        store_or(&weld.groups[first..first + output.len()], |&group| shared[group as usize], stand_in, first, output)
    })
}

/// Writes the `vector` of an item for each vertex from the `first`. If any may be `NO_NORMAL`, there must be a
/// `stand_in`, whose uses count as fallbacks.
#[inline(always)]
pub(super) fn store_or<T>(
    items: &[T],
    vector: impl Fn(&T) -> Vec4,
    stand_in: Option<impl StandIn>,
    first: usize,
    mut output: Output<'_>,
) -> Report {
    let mut fallbacks = 0;
    match stand_in {
        None => output.store_each(items, |_, item| vector(item)),
        Some(stand_in) => output.store_each(
            items,
            #[inline(always)]
            |place, item| {
                let vector = vector(item);
                if !vector.x.is_nan() {
                    return vector;
                }
                fallbacks += 1;
                stand_in.at(first + place)
            },
        ),
    }
    Report { fallbacks, ..Report::default() }
}

/// The fallback, if any sum in the `report` needs it.
pub(super) fn fallback_for(report: &Report, options: &Options) -> Option<Vec4> {
    (report.fallbacks > 0).then(|| Vec3::from(options.fallback).extend(0.0))
}
