//! Each vertex's neighbours, laid out so that one thread can sum a vertex alone.
//!
//! A **ring** lists a vertex's neighbours so that each adjacent pair is a face. The vertex itself
//! stands for a break between fans, or for padding: its edge is zero, so it adds nothing. The first
//! eight entries are the **head**, at a fixed address. The rest are the **tail**, interleaved
//! across a **slice** of 32 vertices. A vertex that no short ring describes has a **list** of whole
//! triangles instead, and its head holds a marker, the list's start and its length.
//!
//! In a weld group, the least vertex **leads**: its list has all the group's corners, and then an
//! entry for each **follower**, whose number is the head's fourth word. It writes their normals too.
//! A follower's head has its leader in place of a start.

mod build;
mod dirty;
mod ordered;
mod rings;
mod welded;

use std::ops::Range;

pub use dirty::Dirty;
pub(crate) use ordered::Ordered;

use crate::{Error, Faces, Result, Weld};

/// Vertices in a workgroup, and the unit of a partial update.
pub(crate) const BLOCK_VERTICES: usize = 128;
pub(crate) const SLICE_VERTICES: usize = 32;
const HEAD_ENTRIES: usize = 8;

/// A longer ring would pad the tails of its whole slice, so it becomes a list.
pub(crate) const LONGEST_RING: usize = 24;

/// A longer list, with its followers, makes its vertex a hub, which a whole workgroup sums.
pub(crate) const LONGEST_LIST: u32 = 32;

/// The length of the list of a vertex that sums nothing: a follower, or one between the meshes of a batch.
const GAP: u32 = u32::MAX;

const fn head_words(is_wide: bool) -> usize {
    if is_wide { HEAD_ENTRIES } else { HEAD_ENTRIES / 2 }
}

/// Prepared topology, for meshes whose triangles stay while their positions move.
///
/// On the GPU a frame is then one dispatch with no atomics. On either side, an update can redo only
/// what some moved vertices affect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub(crate) vertex_count: usize,
    pub(crate) triangle_count: usize,
    /// The vertices to write, in order. A batch may leave gaps.
    pub(crate) meshes: Vec<Range<u32>>,
    /// Whether heads hold whole indices, and not 16-bit differences from their vertex.
    pub(crate) is_wide: bool,
    pub(crate) heads: Vec<u32>,
    /// Where each slice's tails start, and where the last one's end.
    pub(crate) tail_starts: Vec<u32>,
    pub(crate) tails: Vec<u32>,
    pub(crate) lists: Vec<[u32; 3]>,
    /// The hubs, in order.
    pub(crate) hubs: Vec<u32>,
    /// Each follower and its leader, in order.
    followers: Vec<[u32; 2]>,
    pub(crate) ordered: Option<Ordered>,
}

/// How one vertex is described.
#[derive(Clone, Copy)]
pub(crate) enum Neighbours<'a> {
    Ring(Ring<'a>),
    List(&'a [[u32; 3]]),
}

#[derive(Clone, Copy)]
pub(crate) struct Ring<'a> {
    pub centre: u32,
    pub head: [u32; HEAD_ENTRIES],
    slice_tails: &'a [u32],
}

impl Ring<'_> {
    #[inline(always)]
    pub fn tail_len(&self) -> usize {
        self.slice_tails.len() / SLICE_VERTICES
    }

    #[inline(always)]
    pub fn tail(&self, entry: usize) -> u32 {
        self.slice_tails[entry * SLICE_VERTICES + self.centre as usize % SLICE_VERTICES]
    }

    #[inline(always)]
    fn for_each_entry(&self, mut visit: impl FnMut(u32)) {
        self.head.iter().copied().for_each(&mut visit);
        (0..self.tail_len()).for_each(|entry| visit(self.tail(entry)));
    }
}

impl Plan {
    /// Plans any triangle mesh, on all cores.
    ///
    /// # Errors
    /// If an index is out of range, or the faces are polygons.
    pub fn new(faces: Faces<'_>, vertex_count: usize) -> Result<Self> {
        Error::check_vertex_count(vertex_count)?;
        build::build(&faces, std::iter::once(0..vertex_count as u32).collect(), None)
    }

    /// Plans a mesh whose vertices share a normal in each of `weld`'s groups. It cannot make
    /// tangents, which differ across a seam.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn welded(faces: Faces<'_>, weld: &Weld) -> Result<Self> {
        build::build(&faces, std::iter::once(0..weld.groups.len() as u32).collect(), Some(weld))
    }

    /// Plans many meshes that share their buffers, so that they share a dispatch too.
    ///
    /// Each comes with the range of its vertices, and its indices count from that range's start.
    /// The plan covers vertex 0 to the end of the last range, and writes nothing between ranges.
    ///
    /// # Errors
    /// As [`new`](Self::new), and if two ranges overlap.
    pub fn batch<'a>(meshes: impl IntoIterator<Item = (Faces<'a>, Range<u32>)>) -> Result<Self> {
        let (mut indices, mut ranges) = (Vec::new(), Vec::new());
        for (faces, vertices) in meshes {
            faces.require_triangles()?;
            faces.check(vertices.len())?;
            faces.for_each(|corners| indices.extend(corners.iter().map(|index| vertices.start + index)));
            ranges.extend((!vertices.is_empty()).then_some(vertices));
        }
        ranges.sort_by_key(|range| range.start);
        Error::require(ranges.is_sorted_by(|a, b| a.end <= b.start), "the vertex ranges of a batch", "disjoint")?;
        // Meshes that lie end to end are summed as one.
        ranges.dedup_by(|next, last| (last.end == next.start).then(|| last.end = next.end).is_some());
        build::build(&Faces::triangles::<u32>(&indices), ranges, None)
    }

    /// The number of vertices that the plan's positions must have.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The memory that the plan takes on a GPU. Here it also holds a copy of the indices, unless
    /// they are shuffled, and one more if it is welded.
    pub fn size_in_bytes(&self) -> usize {
        4 * (self.heads.len() + self.tail_starts.len() + self.tails.len() + 3 * self.lists.len() + self.hubs.len())
    }

    /// No ring starts with this: no vertex has the last index, and no difference is -32,768.
    pub(crate) const fn list_marker(is_wide: bool) -> u32 {
        if is_wide { u32::MAX } else { 0x8000_8000 }
    }

    #[inline(always)]
    fn head(&self, place: usize) -> &[u32] {
        if self.is_wide { &self.heads[8 * place..][..8] } else { &self.heads[4 * place..][..4] }
    }

    #[inline(always)]
    pub(crate) fn neighbours(&self, vertex: u32) -> Neighbours<'_> {
        self.neighbours_in(self.slice_tails(vertex), vertex)
    }

    /// The tails of a vertex's slice.
    #[inline(always)]
    pub(crate) fn slice_tails(&self, vertex: u32) -> &[u32] {
        let [start, end] = [0, 1].map(|next| self.tail_starts[vertex as usize / SLICE_VERTICES + next] as usize);
        &self.tails[start..end]
    }

    #[inline(always)]
    pub(crate) fn neighbours_in<'a>(&'a self, slice_tails: &'a [u32], vertex: u32) -> Neighbours<'a> {
        let head = self.head(vertex as usize);
        if head[0] == Self::list_marker(self.is_wide) {
            return Neighbours::List(if head[2] == GAP {
                &[]
            } else {
                &self.lists[head[1] as usize..][..head[2] as usize]
            });
        }
        let steps: &[i16] = bytemuck::cast_slice(head);
        let head = std::array::from_fn(|entry| {
            if self.is_wide { head[entry] } else { vertex.wrapping_add_signed(steps[entry].into()) }
        });
        Neighbours::Ring(Ring { centre: vertex, head, slice_tails })
    }

    /// Calls `visit` with each triangle whose first corner counts toward `vertex`.
    #[inline(always)]
    pub(crate) fn for_each_corner(&self, vertex: u32, mut visit: impl FnMut([u32; 3])) {
        match self.neighbours(vertex) {
            Neighbours::List(triangles) => triangles.iter().copied().for_each(visit),
            Neighbours::Ring(ring) => {
                let mut previous = vertex;
                ring.for_each_entry(|next| {
                    if previous != vertex && next != vertex {
                        visit([vertex, previous, next]);
                    }
                    previous = next;
                });
            }
        }
    }
}
