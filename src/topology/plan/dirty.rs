use std::ops::Range;

use super::{BLOCK_VERTICES, Neighbours, Plan};
use crate::{Error, Result, cpu::lanes::ones, recycle::recycled};

/// The blocks of 128 vertices whose normals some moved vertices change. See [`Plan::affected_by`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dirty {
    /// In increasing order.
    pub(crate) blocks: Vec<u32>,
    /// The vertex and triangle counts of the plan that this came from.
    plan_counts: [usize; 2],
}

impl Plan {
    /// What must be redone after the vertices in `moved` have moved. The time goes with their
    /// number, but for a glance at up to three bits for each vertex of the mesh.
    ///
    /// # Errors
    /// If a vertex does not exist.
    pub fn affected_by(&self, moved: impl IntoIterator<Item = u32>) -> Result<Dirty> {
        let mut vertices = recycled!(u32);
        for vertex in moved {
            Error::check_exists("vertex", vertex as usize, self.vertex_count)?;
            vertices.push(vertex);
        }
        Ok(Dirty { blocks: self.blocks_near(&vertices), plan_counts: [self.vertex_count, self.triangle_count] })
    }

    fn blocks_near(&self, moved: &[u32]) -> Vec<u32> {
        let mut is_dirty = recycled!(bool);
        is_dirty.resize(self.vertex_count.div_ceil(BLOCK_VERTICES), false);
        let flags = &mut is_dirty[..];
        let mut mark = |vertex: u32| flags[vertex as usize / BLOCK_VERTICES] = true;
        if self.is_welded() {
            self.reached_leaders(moved).for_each(|leader| {
                mark(leader);
                self.followers_of(leader).for_each(&mut mark);
            });
        } else {
            moved.iter().for_each(|&vertex| self.for_each_near(vertex, &mut mark));
        }
        (0..).zip(is_dirty.iter()).filter_map(|(block, &is_dirty)| is_dirty.then_some(block)).collect()
    }

    /// The groups of the faces at the groups that moved. Each step reads a vertex once, and in the order of memory.
    fn reached_leaders(&self, moved: &[u32]) -> Set {
        let [mut centres, mut near, mut reached] = [(); 3].map(|()| Set::new(self.vertex_count));
        moved.iter().for_each(|&vertex| centres.insert(self.leader_of(vertex)));
        centres.for_each(|centre| self.for_each_near(centre, |vertex| near.insert(vertex)));
        near.for_each(|vertex| reached.insert(self.leader_of(vertex)));
        reached
    }

    /// Calls `visit` at least once with a vertex, and with each other one of the faces that count toward it.
    #[inline(always)]
    fn for_each_near(&self, vertex: u32, mut visit: impl FnMut(u32)) {
        visit(vertex);
        match self.neighbours(vertex) {
            Neighbours::List(triangles) => {
                for &[_, b, c] in triangles {
                    visit(b);
                    visit(c);
                }
            }
            Neighbours::Ring(ring) => ring.for_each_entry(visit),
        }
    }
}

/// Numbers below a limit, with a bit for each.
struct Set(Vec<u64>);

impl Set {
    fn new(limit: usize) -> Self {
        Self(vec![0; limit.div_ceil(64)])
    }

    #[inline(always)]
    fn insert(&mut self, number: u32) {
        self.0[number as usize / 64] |= 1 << (number % 64);
    }

    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(u32)) {
        for (first, word) in (0usize..).step_by(64).zip(self.0.iter().copied()) {
            for bit in ones(word) {
                visit((first + bit) as u32);
            }
        }
    }
}

impl Dirty {
    /// The vertices that an update writes, as ranges in increasing order: what to upload after it.
    pub fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        let start = |block: u32| (block as usize).saturating_mul(BLOCK_VERTICES).min(self.plan_counts[0]) as u32;
        self.blocks.chunk_by(|a, b| a + 1 == *b).map(move |run| start(run[0])..start(run[run.len() - 1] + 1))
    }

    pub(crate) fn check_plan(&self, vertex_count: usize, triangle_count: usize) -> Result<()> {
        Error::require(self.plan_counts == [vertex_count, triangle_count], "the dirty blocks", "from the same plan")
    }
}
