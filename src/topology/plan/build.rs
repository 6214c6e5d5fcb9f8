//! Puts a plan together from the rings of its runs.

use std::ops::Range;

use super::{BLOCK_VERTICES, GAP, LONGEST_LIST, Ordered, Plan, head_words, rings::Rings, welded::Shared};
use crate::{Error, Faces, Result, Weld, parallel, topology::schedule::Schedule};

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

    let [narrow, wide] = [false, true].map(|is_wide| runs.iter().map(|run| run.words(is_wide)).sum::<usize>());
    let is_wide = wide < narrow;
    let head_words = head_words(is_wide);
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
        let head = vertex as usize * head_words(self.is_wide);
        self.heads[head..head + 4].copy_from_slice(&[Self::list_marker(self.is_wide), start, len, followers]);
    }
}
