use std::{collections::BTreeSet, ops::Range};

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
    /// number, not with the size of the mesh.
    ///
    /// # Errors
    /// If a vertex does not exist.
    pub fn affected_by(&self, moved: impl IntoIterator<Item = u32>) -> Result<Dirty> {
        let mut blocks = Vec::new();
        let mut mark = |vertex: u32| {
            let block = vertex / BLOCK_VERTICES as u32;
            // Neighbours mostly lie in the few blocks that were just marked.
            if !blocks.iter().rev().take(8).any(|&marked| marked == block) {
                blocks.push(block);
            }
        };
        // Each large weld group is visited once, however many of its vertices moved or were reached.
        let (mut centres, mut reached) = (BTreeSet::new(), BTreeSet::new());
        for vertex in moved {
            Error::check_exists("vertex", vertex as usize, self.vertex_count)?;
            if self.is_welded() {
                centres.insert(self.leader_of(vertex));
            } else {
                self.for_each_corner(vertex, |triangle| triangle.into_iter().for_each(&mut mark));
            }
        }
        for centre in centres {
            self.for_each_corner(centre, |triangle| reached.extend(triangle.map(|vertex| self.leader_of(vertex))));
        }
        reached.into_iter().flat_map(|leader| self.followers_of(leader).chain([leader])).for_each(mark);
        blocks.sort_unstable();
        blocks.dedup();
        Ok(Dirty { blocks, plan_counts: [self.vertex_count, self.triangle_count] })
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
