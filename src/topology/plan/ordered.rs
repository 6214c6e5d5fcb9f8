//! A plan's own triangles, which the CPU scatters.
//!
//! A ring visits each face three times. That pays on a shuffled mesh, where scattering would miss the cache,
//! and with the shortcut for area weights on a large mesh with many faces at each vertex.

use std::ops::Range;

use super::BLOCK_VERTICES;
use crate::{
    Faces, Result, Weld,
    geometry::{BLOCK, PIECE_BLOCKS},
    recycle::recycled,
    topology::{
        adjacency::Groups,
        schedule::{Run, Schedule},
    },
};

/// With more blocks of faces than this at the average block of vertices, a partial update would be slow.
const MOST_VISITS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ordered {
    pub indices: Vec<u32>,
    pub weld: Option<Weld>,
    /// The indices' weld groups, if there are any.
    groups: Vec<u32>,
    /// This and `touching` are of weld groups, if there are any.
    pub schedule: Schedule,
    /// For each block of vertices, the blocks of faces that touch it.
    touching: Groups<u32>,
    /// Whether rings still serve area weights better.
    pub is_large_and_dense: bool,
}

impl Ordered {
    /// `None` if the faces are shuffled. `schedule` is that of the vertices.
    pub(super) fn new(
        faces: &Faces<'_>,
        schedule: &Schedule,
        weld: Option<&Weld>,
        vertex_count: usize,
    ) -> Result<Option<Self>> {
        let (slots, slot_count) =
            weld.map_or((*faces, vertex_count), |weld| (faces.through(&weld.groups), weld.group_count));
        let mut last_visitors = vec![u32::MAX; slot_count.div_ceil(BLOCK_VERTICES)];
        let (mut visits, mut decoded) = (Vec::new(), None);
        for block in 0..faces.block_count() as u32 {
            for &vertex in slots.triangles_in(block as usize, &mut decoded).as_flattened() {
                let visited = vertex / BLOCK_VERTICES as u32;
                if last_visitors[visited as usize] != block {
                    last_visitors[visited as usize] = block;
                    visits.push((visited, block));
                }
            }
            if visits.len() > MOST_VISITS * last_visitors.len() {
                return Ok(None);
            }
        }
        let touching = Groups::collect(last_visitors.len(), |touching| {
            visits.iter().for_each(|&(visited, block)| touching.push(visited as usize, block));
        });
        // A copy, since the original is in the thread's scratch memory.
        let schedule = if weld.is_some() { Schedule::new(&slots, slot_count)?.clone() } else { schedule.clone() };
        let groups = weld.map_or_default(|_| slots.to_indices());
        let is_large_and_dense = faces.block_count() > PIECE_BLOCKS && 2 * faces.len() >= 3 * vertex_count;
        Ok(Some(Self {
            indices: faces.to_indices(),
            weld: weld.cloned(),
            groups,
            schedule,
            touching,
            is_large_and_dense,
        }))
    }

    /// The faces with the weld group of each vertex.
    pub fn groups(&self) -> Option<Faces<'_>> {
        self.weld.as_ref().map(|_| Faces::triangles(&self.groups))
    }

    /// Whether these runs share so many blocks of faces that one run of all the vertices would visit fewer.
    pub fn is_whole_quicker(&self, mut runs: impl Iterator<Item = Range<usize>>) -> bool {
        let (mut blocks, whole) = (recycled!(u32), self.indices.len().div_ceil(3 * BLOCK));
        runs.try_fold(whole, |left, run| left.checked_sub(self.run(run, &mut blocks).blocks().count())).is_none()
    }

    /// The run of some vertices, which visits only the blocks of faces that may touch them.
    pub fn run<'a>(&'a self, vertices: Range<usize>, blocks: &'a mut Vec<u32>) -> Run<'a> {
        blocks.clear();
        for visited in vertices.start / BLOCK_VERTICES..vertices.end.div_ceil(BLOCK_VERTICES) {
            blocks.extend(self.touching.get(visited));
        }
        blocks.sort_unstable();
        blocks.dedup();
        self.schedule.run(vertices).through(blocks)
    }
}
