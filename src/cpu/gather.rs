//! Sums each vertex by itself, through a plan.

use std::ops::Range;

use super::{
    access::padded,
    lanes::with_best_instructions,
    quantity::{Quantity, Reducer, STRETCH},
};
use crate::{
    Output, Plan, Report,
    topology::plan::{LONGEST_RING, Neighbours, SLICE_VERTICES},
};

/// Vertices that are summed and finished together, while their sums are in the nearest cache.
const PIECE_VERTICES: usize = 1 << 10;

/// Vertices in one piece of work for a thread.
const RUN_VERTICES: usize = 1 << 14;

pub struct Gather<'a> {
    pub plan: &'a Plan,
    pub vertices: Range<u32>,
}

impl Reducer for Gather<'_> {
    fn first(&self) -> u32 {
        self.vertices.start
    }

    fn sharers(&self, place: usize) -> u64 {
        self.plan.sharers(self.vertices.start + place as u32).into()
    }

    fn reduce<Q: Quantity>(&self, quantity: Q, sums: &mut [Q::Sum]) {
        with_best_instructions(
            #[inline(always)]
            || {
                let mut tails = self.plan.slice_tails(self.first());
                for (vertex, sum) in self.vertices.clone().zip(sums) {
                    if (vertex as usize).is_multiple_of(SLICE_VERTICES) {
                        tails = self.plan.slice_tails(vertex);
                    }
                    *sum = match self.plan.neighbours_in(tails, vertex) {
                        Neighbours::Ring(ring) if Q::SUMS_RINGS => quantity.ring_sum(ring),
                        Neighbours::Ring(_) => self.corner_sum(quantity, vertex),
                        Neighbours::List(triangles) => list_sum(quantity, triangles),
                    };
                }
            },
        );
    }

    fn for_each_face_at(&self, places: &[u32], mut visit: impl FnMut(&[u32; 3], [Option<usize>; 3], bool)) {
        for (slot, place) in places.iter().enumerate() {
            let vertex = self.vertices.start + place;
            self.plan.for_each_corner(vertex, |triangle| {
                visit(&triangle, [Some(slot), None, None], triangle.iter().all(|&other| triangle[0] <= other));
            });
        }
    }
}

impl Gather<'_> {
    #[inline(never)]
    fn corner_sum<Q: Quantity>(&self, quantity: Q, vertex: u32) -> Q::Sum {
        let (mut triangles, mut count) = ([[0; 3]; LONGEST_RING], 0);
        self.plan.for_each_corner(vertex, |triangle| (triangles[count], count) = (triangle, count + 1));
        list_sum(quantity, &triangles[..count])
    }
}

/// The terms of the first corners, summed in a tree so that rounding does not grow with the valence.
fn list_sum<Q: Quantity>(quantity: Q, triangles: &[[u32; 3]]) -> Q::Sum {
    if triangles.len() > STRETCH {
        let (front, back) = triangles.split_at((triangles.len() / 2).next_multiple_of(4));
        return Q::merge(list_sum(quantity, front), list_sum(quantity, back));
    }
    triangles.chunks(4).fold(Q::Sum::default(), |sum, triangles| {
        quantity.terms::<true>(&padded(triangles))[0].into_iter().take(triangles.len()).fold(sum, Q::add)
    })
}

/// Calls `work` for each piece of the `wanted` ranges that the plan and the output cover.
pub fn for_pieces(
    plan: &Plan,
    wanted: &[Range<u32>],
    output: &mut Output<'_>,
    work: &(dyn Fn(&Gather<'_>, Output<'_>) -> Report + Sync),
) -> Report {
    let is_small = wanted.iter().map(Range::len).sum::<usize>() <= RUN_VERTICES;
    output.for_runs(if is_small { output.len() } else { RUN_VERTICES }, |first, mut output| {
        let mut report = Report::default();
        for range in overlaps(wanted, first as u32..(first + output.len()) as u32)
            .flat_map(|range| overlaps(&plan.meshes, range))
        {
            for start in range.clone().step_by(PIECE_VERTICES) {
                let vertices = start..range.end.min(start.saturating_add(PIECE_VERTICES as u32));
                let part = output.part(vertices.start as usize - first..vertices.end as usize - first);
                report = report + work(&Gather { plan, vertices }, part);
            }
        }
        report
    })
}

/// The parts of sorted `ranges` that lie in `window`.
fn overlaps(ranges: &[Range<u32>], window: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    let ranges = ranges[ranges.partition_point(|range| range.end <= window.start)..].iter();
    ranges
        .take_while(move |range| range.start < window.end)
        .map(move |range| range.start.max(window.start)..range.end.min(window.end))
}
