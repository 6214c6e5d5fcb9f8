//! Chains each vertex's corners into a ring, and packs the rings.

use std::ops::Range;

use super::{
    BLOCK_VERTICES, GAP, HEAD_ENTRIES, LONGEST_LIST, LONGEST_RING, Ordered, Plan, SLICE_VERTICES, welded::Shared,
};
use crate::{
    Error, Faces, Result, Weld, parallel,
    topology::{
        adjacency,
        schedule::{Run, Schedule},
    },
};

/// The rings of one run of vertices.
#[derive(Default)]
struct Rings {
    first_vertex: u32,
    /// Each ring's length, and how many of its first entries a narrow head can hold.
    lengths: Vec<[u8; 2]>,
    entries: Vec<u32>,
    /// Each vertex that has a list and no ring, with the list's place in `lists`.
    listed: Vec<(u32, Range<usize>)>,
    lists: Vec<[u32; 3]>,
    /// The words that the run would take with narrow heads, and with wide ones.
    words: [usize; 2],
}

pub fn build(faces: &Faces<'_>, meshes: Vec<Range<u32>>, weld: Option<&Weld>) -> Result<Plan> {
    faces.require_triangles()?;
    let vertex_count = meshes.last().map_or(0, |last| last.end as usize);
    let schedule = Schedule::new(faces, vertex_count)?;
    let run_len = schedule.run_len(vertex_count).next_multiple_of(BLOCK_VERTICES);
    let weld = weld.filter(|weld| weld.joins_any());
    let shared = weld.map(Shared::new);
    let rings = |vertices| Rings::new(faces, &schedule.run(vertices), shared.as_ref());
    let make_runs = || parallel::map_ranges(vertex_count, run_len, rings);
    let make_ordered = || Ordered::new(faces, &schedule, weld, vertex_count);
    // A mesh of one run starts no threads.
    let (runs, ordered) = if run_len >= vertex_count {
        (make_runs(), make_ordered())
    } else {
        let mut ordered = Ok(None);
        (parallel::alongside([|| ordered = make_ordered()], make_runs), ordered)
    };

    let [narrow, wide] = [0, 1].map(|width| runs.iter().map(|run| run.words[width]).sum::<usize>());
    let is_wide = wide < narrow;
    let head_words = if is_wide { HEAD_ENTRIES } else { HEAD_ENTRIES / 2 };
    let mut heads = vec![0; head_words * vertex_count];
    let pack = |run: usize, heads: &mut [u32]| vec![(run, runs[run].pack(is_wide, heads))];
    let mut packed = parallel::fold_chunks(&mut heads, head_words * run_len, pack, |mut all, more| {
        all.extend(more);
        all
    });

    packed.sort_unstable_by_key(|&(run, _)| run);

    let mut plan = Plan {
        vertex_count,
        triangle_count: faces.len(),
        meshes: meshes.clone(),
        is_wide,
        heads,
        tail_starts: vec![0],
        tails: Vec::new(),
        lists: Vec::new(),
        hubs: Vec::new(),
        followers: Vec::new(),
        ordered: ordered?,
    };
    for (run, (_, (tail_ends, run_tails))) in runs.into_iter().zip(packed) {
        plan.tail_starts.extend(tail_ends.iter().map(|end| (plan.tails.len() + end) as u32));
        plan.tails.extend(run_tails);
        run.listed.into_iter().for_each(|(vertex, list)| plan.add_list(vertex, &run.lists[list], &[]));
    }
    shared.inspect(|shared| shared.add_to(&mut plan, faces));
    plan.hubs.sort_unstable();
    let mut covered = 0;
    for mesh in meshes {
        (std::mem::replace(&mut covered, mesh.end)..mesh.start).for_each(|vertex| plan.mark(vertex, [vertex, GAP, 0]));
    }
    Error::check_limit("words in a plan", plan.size_in_bytes() as u64 / 4, u32::MAX.into(), "32-bit offsets")?;
    Ok(plan)
}

impl Plan {
    pub(super) fn add_list(&mut self, vertex: u32, triangles: &[[u32; 3]], followers: &[u32]) {
        self.mark(vertex, [self.lists.len(), triangles.len(), followers.len()].map(|count| count as u32));
        self.hubs.extend((triangles.len() + followers.len() > LONGEST_LIST as usize).then_some(vertex));
        self.lists.extend(triangles);
        for &follower in followers {
            self.mark(follower, [vertex, GAP, 0]);
            self.lists.push([follower; 3]);
            self.followers.push([follower, vertex]);
        }
    }

    fn mark(&mut self, vertex: u32, [start, len, followers]: [u32; 3]) {
        let head = vertex as usize * if self.is_wide { HEAD_ENTRIES } else { HEAD_ENTRIES / 2 };
        self.heads[head..head + 4].copy_from_slice(&[Self::list_marker(self.is_wide), start, len, followers]);
    }
}

impl Rings {
    fn new(faces: &Faces<'_>, run: &Run<'_>, shared: Option<&Shared<'_>>) -> Self {
        let edges = adjacency::opposite_edges(faces, run);
        let mut rings = Self { first_vertex: run.vertices.start, ..Self::default() };
        rings.entries.reserve(8 * run.vertices.len());
        for (place, vertex) in run.vertices.clone().enumerate() {
            let start = rings.entries.len();
            if !shared.is_some_and(|shared| shared.contains(vertex))
                && !chain(vertex, edges.get(place), &mut rings.entries)
            {
                rings.entries.truncate(start);
                let list_start = rings.lists.len();
                rings.lists.extend(edges.get(place).iter().map(|&[b, c]| [vertex, b, c]));
                rings.listed.push((vertex, list_start..rings.lists.len()));
            }
            let (ring, is_near) = (&rings.entries[start..], |entry: &&u32| entry.abs_diff(vertex) <= i16::MAX as u32);
            rings.lengths.push([ring.len() as u8, ring.iter().take_while(is_near).count() as u8]);
        }
        rings.words = [false, true].map(|is_wide| {
            let mut words = rings.lengths.len() * if is_wide { HEAD_ENTRIES } else { HEAD_ENTRIES / 2 };
            rings.for_each_slice(is_wide, |_, slice| words += SLICE_VERTICES * tail_len(slice));
            words
        });
        rings
    }

    /// Calls `visit` with each slice's first vertex, and with the head and the tail of its rings.
    fn for_each_slice(&self, is_wide: bool, mut visit: impl FnMut(u32, &[(&[u32], &[u32])])) {
        let mut entries = &self.entries[..];
        let mut slice = Vec::with_capacity(SLICE_VERTICES);
        for (first, lengths) in (self.first_vertex..).step_by(SLICE_VERTICES).zip(self.lengths.chunks(SLICE_VERTICES)) {
            slice.clear();
            for &[len, near] in lengths {
                let ring;
                (ring, entries) = entries.split_at(len.into());
                slice.push(ring.split_at(HEAD_ENTRIES.min(if is_wide { len } else { near }.into())));
            }
            visit(first, &slice);
        }
    }

    /// Fills the run's heads. Returns where each slice's tails end, and the tails.
    fn pack(&self, is_wide: bool, heads: &mut [u32]) -> (Vec<usize>, Vec<u32>) {
        let (mut ends, mut tails) = (Vec::new(), Vec::new());
        self.for_each_slice(is_wide, |first, slice| {
            let start = tails.len();
            tails.resize(start + SLICE_VERTICES * tail_len(slice), 0);
            for (vertex, &(head, tail)) in (first..).zip(slice) {
                // Padding goes in front, so that the tail continues the head.
                let entries: [u32; HEAD_ENTRIES] = std::array::from_fn(|entry| {
                    *head.get((entry + head.len()).wrapping_sub(HEAD_ENTRIES)).unwrap_or(&vertex)
                });
                let place = (vertex - self.first_vertex) as usize;
                if is_wide {
                    heads[8 * place..][..8].copy_from_slice(&entries);
                } else {
                    let steps: [u32; 4] = bytemuck::cast(entries.map(|entry| entry.wrapping_sub(vertex) as u16));
                    heads[4 * place..][..4].copy_from_slice(&steps);
                }
                let column = tails[start..].iter_mut().skip((vertex - first) as usize).step_by(SLICE_VERTICES);
                column.enumerate().for_each(|(entry, word)| *word = *tail.get(entry).unwrap_or(&vertex));
            }
            ends.push(tails.len());
        });
        (ends, tails)
    }
}

/// The shader reads tails two entries at a time.
fn tail_len(slice: &[(&[u32], &[u32])]) -> usize {
    slice.iter().map(|(_, tail)| tail.len()).max().unwrap_or(0).next_multiple_of(2)
}

/// Appends the ring that joins `edges` end to end, with `vertex` between fans. Returns false if
/// that is too long.
#[inline]
fn chain(vertex: u32, edges: &[[u32; 2]], entries: &mut Vec<u32>) -> bool {
    if edges.len() >= LONGEST_RING {
        return false;
    }
    let start = entries.len();
    let mut unused = (1u32 << edges.len()) - 1;
    // The first unused edge whose given end is `neighbour`. A mask spares the search its branches.
    let take = |unused: &mut u32, end: usize, neighbour: u32| {
        let matches = edges.iter().rev().fold(0, |bits, edge| bits << 1 | u32::from(edge[end] == neighbour));
        let found = (matches & *unused).trailing_zeros();
        edges.get(found as usize).inspect(|_| *unused ^= 1 << found)
    };
    while let Some(&[mut first, mut last]) = edges.get(unused.trailing_zeros() as usize) {
        unused &= unused - 1;
        if entries.len() > start {
            entries.push(vertex);
        }
        let fan = entries.len();
        entries.extend([first, last]);
        while unused != 0
            && let Some(&[_, next]) = take(&mut unused, 0, last)
        {
            entries.push(next);
            last = next;
        }
        while unused != 0
            && let Some(&[previous, _]) = take(&mut unused, 1, first)
        {
            entries.insert(fan, previous);
            first = previous;
        }
    }
    entries.len() - start <= LONGEST_RING
}
