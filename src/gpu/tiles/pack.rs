//! Cuts a mesh into tiles and batches, on the host.
//!
//! A batch's vertices are the tile's own, and then a **ghost** for each other corner. A weld group
//! is owned through its least vertex, and its other vertices are ghosts whose slot is that one's.

use std::ops::Range;

use glam::DVec3;

use super::super::split::split;
use crate::{
    Error, Faces, Geometry, Result,
    geometry::BLOCK,
    topology::{
        adjacency::Groups,
        schedule::{Schedule, Span},
    },
};

/// What the buffers hold.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub own: usize,
    pub ghosts: usize,
    pub triangles: usize,
    pub position_size: usize,
}

/// The bytes for each of the stage's inputs, and where in it they go.
#[derive(Default)]
pub struct Batch {
    positions: Vec<[f32; 3]>,
    slots: Vec<u32>,
    indices: Vec<u32>,
    /// The bytes of the stage's positions and slots that an earlier batch has filled.
    skipped: [usize; 2],
    index_count: [u32; 1],
}

/// The triangles of one batch: whole blocks, and single ones.
pub struct Selection<'a> {
    blocks: &'a [u32],
    faces: &'a [u32],
}

pub struct Packer<'a> {
    geometry: Geometry<'a>,
    slots: Faces<'a>,
    capacity: Capacity,
    slot_count: usize,
    /// Each weld group's least vertex.
    leaders: Option<Vec<u32>>,
    /// For each tile, the blocks of triangles that lie wholly in it, which need no ghosts.
    blocks: Groups<u32>,
    /// The other triangles that touch each tile.
    faces: Groups<u32>,
    /// One for the whole mesh, so that every tile splits doubles alike.
    origin: DVec3,
}

impl Capacity {
    /// A tile has room for half as many ghosts as own vertices, and 2.5 times as many triangles.
    pub fn new(geometry: &Geometry<'_>, slots: usize, budget: u64, binding_limit: u64) -> Result<Self> {
        const LEAST_OWN: u64 = 8;
        let position_size = if geometry.positions.is_f64 { 24 } else { 12 };
        // Inputs and normals are on the device once and in staging twice. Scratch is 28 bytes a vertex.
        let (uploaded, largest) = (3 * (position_size + 4) / 2 + 30, (3 * position_size / 2).max(30));
        let all = 3 * (uploaded + 12) + 42;
        Error::check_limit("the smallest tile", LEAST_OWN * all, budget, "the memory budget")?;
        Error::check_limit("the smallest tile", LEAST_OWN * largest, binding_limit, "bytes in a binding")?;
        let room = (budget / all).min(binding_limit / largest).min(1 << 26) as usize;
        let faces = geometry.faces.len().max(1);
        let ghosts = if slots <= room && slots == geometry.positions.len() { 0 } else { (room / 2).min(3 * faces) };
        Ok(Self {
            own: room.min(slots.max(1)),
            ghosts,
            triangles: (room * 5 / 2).min(faces),
            position_size: position_size as usize,
        })
    }
}

impl Batch {
    pub fn parts(&self) -> [(usize, &[u8]); 4] {
        [
            (self.skipped[0], bytemuck::cast_slice(&self.positions)),
            (self.skipped[1], bytemuck::cast_slice(&self.slots)),
            (0, bytemuck::cast_slice(&self.indices)),
            (0, bytemuck::cast_slice(&self.index_count)),
        ]
    }
}

impl<'a> Packer<'a> {
    pub fn new(geometry: &Geometry<'a>, capacity: Capacity, slot_count: usize) -> Result<Self> {
        Error::check_limit("triangles", geometry.faces.len() as u64, u32::MAX.into(), "32-bit numbers")?;
        let ((slots, all_slots), tile_count) = (geometry.slots(), slot_count.div_ceil(capacity.own));
        let schedule = Schedule::new(&slots, all_slots)?;
        let tile_of = |slot: u32| (slot / capacity.own as u32) as usize;
        let whole_blocks = if geometry.weld.is_none() && capacity.triangles >= BLOCK { slots.len() / BLOCK } else { 0 };
        let is_inner = |block: usize, span: &Span| {
            block < whole_blocks && span.end as usize <= slot_count && tile_of(span.start) == tile_of(span.end - 1)
        };
        let run = schedule.run(0..slot_count);
        let blocks = Groups::collect(tile_count, |blocks| {
            let inner = run.blocks().filter(|&(block, span)| is_inner(block, span));
            inner.for_each(|(block, span)| blocks.push(tile_of(span.start), block as u32));
        });
        let faces = Groups::collect(tile_count, |faces| {
            let mut decoded = None;
            for (block, _) in run.blocks().filter(|&(block, span)| !is_inner(block, span)) {
                for (face, &[a, b, c]) in (block * BLOCK..).zip(slots.triangles_in(block, &mut decoded)) {
                    let [a, b, c] = [tile_of(a), tile_of(b), tile_of(c)];
                    for (tile, is_new) in [(a, true), (b, b != a), (c, c != a && c != b)] {
                        if is_new && tile < tile_count {
                            faces.push(tile, face as u32);
                        }
                    }
                }
            }
        });
        let origin = geometry.positions.rounding_origin();
        Ok(Self {
            geometry: *geometry,
            slots,
            capacity,
            slot_count,
            leaders: geometry.weld.map(|weld| weld.leaders()),
            blocks,
            faces,
            origin,
        })
    }

    pub fn tiles(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.slot_count)
            .step_by(self.capacity.own)
            .map(|first| first..self.slot_count.min(first + self.capacity.own))
    }

    /// The vertex that stands for a slot.
    fn leader(&self, slot: usize) -> u32 {
        self.leaders.as_ref().map_or(slot as u32, |leaders| leaders[slot])
    }

    /// The place of a vertex's slot among the tile's own, and whether the vertex is the one there.
    #[inline]
    fn place(&self, tile: &Range<usize>, vertex: u32) -> Option<(u32, bool)> {
        let slot = self.slots.slot(vertex) as usize;
        tile.contains(&slot).then(|| ((slot - tile.start) as u32, self.leader(slot) == vertex))
    }

    /// The triangles in each of a tile's batches. There is at least one.
    pub fn batches(&self, tile: &Range<usize>) -> Vec<Selection<'_>> {
        let number = tile.start / self.capacity.own;
        let (mut all_blocks, mut rest, mut batches) = (self.blocks.get(number), self.faces.get(number), Vec::new());
        let is_ghost = |vertex: &u32| self.place(tile, *vertex).is_none_or(|(_, is_own)| !is_own);
        while !(all_blocks.is_empty() && rest.is_empty()) || batches.is_empty() {
            let (blocks, faces);
            (blocks, all_blocks) = all_blocks.split_at(all_blocks.len().min(self.capacity.triangles / BLOCK));
            let (mut ghosts, room) = (0, self.capacity.triangles - blocks.len() * BLOCK);
            let fitting = rest.iter().take(room).take_while(|&&face| {
                ghosts += self.geometry.faces.triangle(face as usize).into_iter().filter(is_ghost).count();
                ghosts <= self.capacity.ghosts
            });
            (faces, rest) = rest.split_at(fitting.count());
            batches.push(Selection { blocks, faces });
        }
        batches
    }

    /// The tile's own vertices go with its first batch, and stay on the device for the others.
    pub fn pack(&self, tile: &Range<usize>, selection: &Selection<'_>, is_first: bool, batch: &mut Batch) {
        let Batch { positions, slots, indices, .. } = batch;
        positions.clear();
        slots.clear();
        indices.clear();
        let mut push = |vertex: u32, slot: u32| {
            self.push_position(vertex, positions);
            slots.extend(self.leaders.is_some().then_some(slot));
        };
        for place in 0..if is_first { self.capacity.own } else { 0 } {
            push(self.leader((tile.start + place).min(tile.end - 1)), place as u32);
        }
        let (mut next_ghost, mut decoded) = (self.capacity.own as u32, None);
        for &block in selection.blocks {
            let vertices = self.geometry.faces.triangles_in(block as usize, &mut decoded).as_flattened();
            indices.extend(vertices.iter().map(|vertex| vertex - tile.start as u32));
        }
        for vertex in selection.faces.iter().flat_map(|&face| self.geometry.faces.triangle(face as usize)) {
            let place = self.place(tile, vertex);
            indices.push(place.filter(|&(_, is_own)| is_own).map_or(next_ghost, |(place, _)| place));
            if place.is_none_or(|(_, is_own)| !is_own) {
                push(vertex, place.map_or(next_ghost, |(place, _)| place));
                next_ghost += 1;
            }
        }
        batch.index_count = [batch.indices.len() as u32];
        batch.skipped =
            [self.capacity.position_size, 4].map(|size| if is_first { 0 } else { size * self.capacity.own });
    }

    #[inline(always)]
    fn push_position(&self, vertex: u32, out: &mut Vec<[f32; 3]>) {
        let positions = &self.geometry.positions;
        if positions.is_f64 {
            out.extend_from_slice(split(DVec3::from(positions.get(vertex as usize)) - self.origin).as_chunks().0);
        } else {
            out.push(positions.single(vertex as usize).into());
        }
    }

    pub fn non_finite_faces(&self) -> u64 {
        let (mut count, is_finite) =
            (0, |&vertex: &u32| DVec3::from(self.geometry.positions.get(vertex as usize)).is_finite());
        self.geometry.faces.for_each(|face| count += u64::from(!face.iter().all(is_finite)));
        count
    }
}
