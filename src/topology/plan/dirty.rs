use std::ops::Range;

use super::{BLOCK_VERTICES, Plan};
use crate::{Error, Result};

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
    /// number, but for clearing up to two bits for each vertex of the mesh.
    ///
    /// # Errors
    /// If a vertex does not exist.
    pub fn affected_by(&self, moved: impl IntoIterator<Item = u32>) -> Result<Dirty> {
        let mut blocks = Set::new(self.vertex_count.div_ceil(BLOCK_VERTICES));
        let mut mark = |vertex: u32| _ = blocks.insert(vertex / BLOCK_VERTICES as u32);
        // Each weld group is visited once, however many of its vertices moved or were reached.
        let [mut centres, mut reached] =
            [(); 2].map(|()| Set::new(if self.is_welded() { self.vertex_count } else { 0 }));
        for vertex in moved {
            Error::check_exists("vertex", vertex as usize, self.vertex_count)?;
            if !self.is_welded() {
                self.for_each_corner(vertex, |triangle| triangle.into_iter().for_each(&mut mark));
                continue;
            }
            let mut reach = |leader: u32| {
                if reached.insert(leader) {
                    mark(leader);
                    self.followers_of(leader).for_each(&mut mark);
                }
            };
            let centre = self.leader_of(vertex);
            if centres.insert(centre) {
                self.for_each_corner(centre, |[_, b, c]| {
                    reach(centre);
                    reach(self.leader_of(b));
                    reach(self.leader_of(c));
                });
            }
        }
        Ok(Dirty { blocks: blocks.members().collect(), plan_counts: [self.vertex_count, self.triangle_count] })
    }
}

/// Numbers below a limit, with a bit for each.
struct Set(Vec<u64>);

impl Set {
    fn new(limit: usize) -> Self {
        Self(vec![0; limit.div_ceil(64)])
    }

    /// Returns whether the number is new.
    #[inline(always)]
    fn insert(&mut self, number: u32) -> bool {
        let (word, bit) = (&mut self.0[number as usize / 64], 1 << (number % 64));
        let is_new = *word & bit == 0;
        if is_new {
            *word |= bit;
        }
        is_new
    }

    fn members(&self) -> impl Iterator<Item = u32> {
        let words = (0..).step_by(64).zip(&self.0).filter(|(_, word)| **word != 0);
        words.flat_map(|(first, word)| (0..64).filter(move |bit| word >> bit & 1 != 0).map(move |bit| first + bit))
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
