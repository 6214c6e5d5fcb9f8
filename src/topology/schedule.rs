//! Shares a mesh between threads.
//!
//! Each piece of work owns a run of vertices and visits, in order, the blocks of faces that may
//! touch it. So no sum is shared, and no sum depends on how the vertices were divided.

use std::ops::Range;

use crate::{
    Faces, Output, Report, Result,
    cpu::{ahead::is_scattered, hubs::Hubs, lanes::with_simd},
    geometry::{BLOCK, Block},
    parallel,
    recycle::{Recycled, recycled},
};

/// Up to this many blocks, waking other threads costs more than they save in sorting corners by vertex.
const SORTED_ALONE: usize = 16;

/// Summing is so quick that the same holds up to this many.
const SUMMED_ALONE: usize = (1 << 17) / BLOCK;

/// Finding a span is quicker still, so a piece of that work is longer.
const SCANNED_BLOCKS: usize = 2 * SUMMED_ALONE;

/// The sums of this many vertices stay in cache. Shorter runs lose more at their borders.
const CACHED_VERTICES: usize = 1 << 17;

/// What one pass over a block of faces finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The least range that holds its vertices.
    pub start: u32,
    pub end: u32,
    pub may_have_hubs: bool,
    pub is_scattered: bool,
}

/// A run of vertices, and what is known of the faces that touch it.
pub struct Run<'a> {
    pub vertices: Range<u32>,
    spans: &'a [Span],
    listed: Option<&'a [u32]>,
}

impl<'a> Run<'a> {
    /// Looks at only these blocks, which are in order.
    pub fn through(self, blocks: &'a [u32]) -> Self {
        Self { listed: Some(blocks), ..self }
    }

    /// The number and the span of each block that may touch the run.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, &Span)> {
        let touches = |span: &Span| span.start < self.vertices.end && self.vertices.start < span.end;
        let numbers = 0..self.listed.map_or(self.spans.len(), <[u32]>::len);
        let blocks = numbers.map(|number| self.listed.map_or(number, |listed| listed[number] as usize));
        blocks.map(|block| (block, &self.spans[block])).filter(move |(_, span)| touches(span))
    }

    /// A vertex's place in the run.
    #[inline(always)]
    pub fn place(&self, vertex: u32) -> Option<usize> {
        let place = vertex.wrapping_sub(self.vertices.start);
        (place < self.vertices.end - self.vertices.start).then_some(place as usize)
    }

    pub fn contains(&self, span: &Span) -> bool {
        self.vertices.start <= span.start && span.end <= self.vertices.end
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    spans: Recycled<Span>,
}

impl Schedule {
    /// Also checks the indices against `vertex_count`.
    pub fn new(faces: &Faces<'_>, vertex_count: usize) -> Result<Self> {
        let mut spans = recycled!(Span);
        spans.resize(faces.block_count(), Span::default());
        parallel::for_chunks(&mut spans, SCANNED_BLOCKS, |chunk, spans| {
            let mut decoded = None;
            (chunk * SCANNED_BLOCKS..).zip(spans).for_each(|(block, slot)| *slot = span(faces, block, &mut decoded));
        });
        if spans.iter().any(|span| span.end as usize > vertex_count || span.end == u32::MAX) {
            faces.check(vertex_count)?;
        }
        Ok(Self { spans })
    }

    pub fn run(&self, vertices: Range<usize>) -> Run<'_> {
        Run { vertices: vertices.start as u32..vertices.end as u32, spans: &self.spans, listed: None }
    }

    /// How many of `vertex_count` vertices each run should own: the fewest, down to the cache's size,
    /// with which not many blocks are visited twice.
    pub fn run_len(&self, vertex_count: usize) -> usize {
        if self.spans.len() <= SORTED_ALONE {
            return vertex_count.max(1);
        }
        let len_of = |runs: usize| vertex_count.div_ceil(runs).max(1);
        let mut runs = parallel::threads();
        while len_of(runs) > CACHED_VERTICES && self.visits(vertex_count, 2 * runs) < self.spans.len() * 5 / 4 {
            runs *= 2;
        }
        len_of(runs)
    }

    /// As `run_len`, for work as light as a sum.
    #[inline]
    pub fn summing_run_len(&self, vertex_count: usize) -> usize {
        // A few threads that each read most of the faces gain nothing but room in their caches.
        let are_futile =
            |threads: usize| threads < 4 && 4 * self.visits(vertex_count, threads) > 3 * threads * self.spans.len();
        let is_alone =
            vertex_count <= CACHED_VERTICES && (self.spans.len() <= SUMMED_ALONE || are_futile(parallel::threads()));
        if is_alone { vertex_count.max(1) } else { self.run_len(vertex_count) }
    }

    /// How many blocks some equal runs visit in all.
    fn visits(&self, vertex_count: usize, runs: usize) -> usize {
        let len = vertex_count.div_ceil(runs).max(1) as u32;
        // Every run also reads every span, which costs a small part of a visit.
        let reads = runs * self.spans.len() / 1024;
        let runs_touched = |span: &Span| (span.end - 1) / len + 1 - span.start.min(span.end - 1) / len;
        reads + self.spans.iter().map(|span| runs_touched(span) as usize).sum::<usize>()
    }

    /// Calls `work` for each run of the output, on all cores.
    pub fn for_runs(&self, mut output: Output<'_>, work: &(dyn Fn(Run<'_>, Output<'_>) -> Report + Sync)) -> Report {
        let run_len = self.summing_run_len(output.len());
        output.for_runs(run_len, |first, output| work(self.run(first..first + output.len()), output))
    }
}

#[inline(always)]
fn span(faces: &Faces<'_>, block: usize, decoded: &mut Option<Block>) -> Span {
    if faces.are_polygons() {
        let mut room = recycled!(u32);
        return span_of(faces, faces.polygons_in(block, &mut room).corners);
    }
    let triangles = faces.triangles_in(block, decoded);
    // In this order, since the search for hubs jumps about, which is slow until they are in cache.
    let span = span_of(faces, triangles.as_flattened());
    Span { may_have_hubs: Hubs::are_in(triangles), ..span }
}

#[inline(always)]
fn span_of(faces: &Faces<'_>, corners: &[u32]) -> Span {
    let widen = |(least, most): (u32, u32), &index: &u32| (least.min(index), most.max(index));
    let (start, last) = with_simd!(_ => corners.iter().fold((u32::MAX, 0), widen));
    Span { start, end: last.saturating_add(1), may_have_hubs: true, is_scattered: is_scattered(faces, corners) }
}
