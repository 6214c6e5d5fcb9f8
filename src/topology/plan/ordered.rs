//! A plan's own triangles, for the meshes that the CPU scatters faster than it gathers.
//!
//! A ring visits each face three times. That pays on a large mesh with many faces at each vertex,
//! and on a shuffled one, where scattering would miss the cache.

use std::ops::Range;

use super::BLOCK_VERTICES;
use crate::{
    Faces,
    geometry::PIECE_BLOCKS,
    topology::{adjacency::Groups, schedule::Schedule},
};

/// With more blocks of faces than this at the average block of vertices, a partial update would be slow.
const MOST_VISITS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ordered {
    pub indices: Vec<u32>,
    pub schedule: Schedule,
    /// For each block of vertices, the blocks of faces that touch it.
    touching: Groups<u32>,
}

impl Ordered {
    /// `None` if rings serve better.
    pub(super) fn new(faces: &Faces<'_>, schedule: &Schedule, vertex_count: usize) -> Option<Self> {
        if faces.block_count() > PIECE_BLOCKS && 2 * faces.len() >= 3 * vertex_count {
            return None;
        }
        let mut last_visitors = vec![u32::MAX; vertex_count.div_ceil(BLOCK_VERTICES)];
        let (mut visits, mut decoded) = (Vec::new(), None);
        for block in 0..faces.block_count() as u32 {
            for &vertex in faces.triangles_in(block as usize, &mut decoded).as_flattened() {
                let visited = vertex / BLOCK_VERTICES as u32;
                if last_visitors[visited as usize] != block {
                    last_visitors[visited as usize] = block;
                    visits.push((visited, block));
                }
            }
            if visits.len() > MOST_VISITS * last_visitors.len() {
                return None;
            }
        }
        let touching = Groups::collect(last_visitors.len(), |touching| {
            visits.iter().for_each(|&(visited, block)| touching.push(visited as usize, block));
        });
        Some(Self { indices: faces.to_indices(), schedule: schedule.clone(), touching })
    }

    /// Lists, in order, the blocks of faces that may touch `vertices`.
    pub fn list_blocks(&self, vertices: &Range<u32>, blocks: &mut Vec<u32>) {
        for visited in vertices.start as usize / BLOCK_VERTICES..(vertices.end as usize).div_ceil(BLOCK_VERTICES) {
            blocks.extend(self.touching.get(visited));
        }
        blocks.sort_unstable();
        blocks.dedup();
    }
}
