//! Redoes some of the normals of a plan that scatters its triangles.

use std::ops::Range;

use glam::Vec4;

use super::{
    normals_of_run,
    planned::overlaps,
    welded::{NO_NORMAL, fallback_for, store_or},
};
use crate::{
    Geometry, Options, Output, Report, parallel,
    recycle::{Recycled, recycled},
    topology::plan::{BLOCK_VERTICES, Ordered},
};

/// Fewer vertices than this are not worth a thread.
const LEAST_PIECE: usize = 1 << 15;

/// Writes only the `wanted` vertices, whose ranges are in order.
pub(super) fn update(
    geometry: &Geometry<'_>,
    ordered: &Ordered,
    wanted: &[Range<u32>],
    mut output: Output<'_>,
    options: &Options,
) -> Report {
    let blocks = Blocks::new(geometry, ordered, wanted);
    let (normals, report) = blocks.sum(geometry, ordered, &options.fallback(NO_NORMAL));
    let (normals, fallback) = (&normals[..], fallback_for(&report, options));
    let pieces = (wanted.iter().map(Range::len).sum::<usize>() / (2 * LEAST_PIECE)).max(1);
    let stored = output.for_runs(output.len().div_ceil(pieces), |first, mut output| {
        let mut stored = Report::default();
        for range in overlaps(wanted, first as u32..(first + output.len()) as u32) {
            let (start, end) = (range.start as usize, range.end as usize);
            let output = output.part(start - first..end - first);
            let part = if let Some(weld) = geometry.weld {
                store_or(&weld.groups[start..end], |&group| normals[blocks.place(group)], fallback, start, output)
            } else {
                let normals = &normals[blocks.place(range.start)..][..range.len()];
                store_or(normals, |&normal| normal, fallback, start, output)
            };
            stored = stored + part;
        }
        stored
    });
    Report { fallbacks: 0, ..report } + stored
}

/// The blocks of slots that are summed. Their normals lie end to end.
struct Blocks {
    numbers: Recycled<u32>,
    /// For every block of the mesh, its position among `numbers`.
    positions: Recycled<u32>,
    slot_count: usize,
}

impl Blocks {
    /// Those of the `wanted` vertices, or all if that is quicker.
    fn new(geometry: &Geometry<'_>, ordered: &Ordered, wanted: &[Range<u32>]) -> Self {
        const UNWANTED: u32 = u32::MAX;
        let (mut numbers, mut positions, slot_count) = (recycled!(u32), recycled!(u32), geometry.slots().1);
        positions.resize(slot_count.div_ceil(BLOCK_VERTICES), UNWANTED);
        let mut want = |slot: u32| {
            let number = slot / BLOCK_VERTICES as u32;
            if positions[number as usize] == UNWANTED {
                positions[number as usize] = 0;
                numbers.push(number);
            }
        };
        for range in wanted {
            match geometry.weld {
                Some(weld) => weld.groups[range.start as usize..range.end as usize].iter().copied().for_each(&mut want),
                None => range.clone().step_by(BLOCK_VERTICES).chain([range.end - 1]).for_each(&mut want),
            }
        }
        numbers.sort_unstable();
        if ordered.is_whole_quicker(runs(&numbers, slot_count)) {
            numbers.clear();
            numbers.extend(0..positions.len() as u32);
        }
        (0..).zip(numbers.iter()).for_each(|(position, &number)| positions[number as usize] = position);
        Self { numbers, positions, slot_count }
    }

    /// Where a slot's normal is.
    #[inline]
    fn place(&self, slot: u32) -> usize {
        self.positions[slot as usize / BLOCK_VERTICES] as usize * BLOCK_VERTICES + slot as usize % BLOCK_VERTICES
    }

    fn sum(&self, geometry: &Geometry<'_>, ordered: &Ordered, options: &Options) -> (Recycled<Vec4>, Report) {
        let (groups, mut normals) = (ordered.groups(), recycled!(Vec4));
        normals.fill_with_zeros(self.numbers.len() * BLOCK_VERTICES);
        let is_whole = self.numbers.len() == self.positions.len();
        let piece_len = match normals.len() {
            len if is_whole => ordered.schedule.summing_run_len(len),
            len if len > LEAST_PIECE => len.div_ceil(parallel::threads()).clamp(LEAST_PIECE, 4 * LEAST_PIECE),
            len => len,
        };
        let report = Output::of_vectors(&mut normals).for_runs(
            piece_len.next_multiple_of(BLOCK_VERTICES),
            |first, mut output| {
                let numbers = &self.numbers[first / BLOCK_VERTICES..][..output.len() / BLOCK_VERTICES];
                let mut face_blocks = recycled!(u32);
                runs(numbers, self.slot_count).fold(Report::default(), |report, run| {
                    let start = self.place(run.start as u32) - first;
                    let output = output.part(start..start + run.len());
                    let run = if is_whole { ordered.schedule.run(run) } else { ordered.run(run, &mut face_blocks) };
                    report + normals_of_run(geometry, groups.as_ref(), run, options).store(output)
                })
            },
        );
        (normals, report)
    }
}

/// The slots of each stretch of consecutive blocks.
fn runs(numbers: &[u32], slot_count: usize) -> impl Iterator<Item = Range<usize>> {
    let start = move |number: u32| slot_count.min(number as usize * BLOCK_VERTICES);
    numbers.chunk_by(|a, b| a + 1 == *b).map(move |run| start(run[0])..start(run[run.len() - 1] + 1))
}
