//! Shares a mesh between threads.
//!
//! Each piece of work owns a run of vertices and visits, in order, the blocks of faces that may
//! touch it. So no sum is shared, and no sum depends on how the vertices were divided.

use std::ops::Range;

use crate::{
    Faces, Output, Report, Result,
    cpu::lanes::with_best_instructions,
    geometry::BLOCK,
    parallel,
    recycle::{Recycled, recycled},
};

/// Up to this many blocks, waking other threads costs more than they save.
const THREADED_BLOCKS: usize = (1 << 15) / BLOCK;

/// The sums of this many vertices stay in cache. Shorter runs lose more at their borders.
const CACHED_VERTICES: usize = 1 << 17;

/// A run of vertices, and what is known of the faces that touch it.
pub struct Run<'a> {
    pub vertices: Range<u32>,
    spans: &'a [Range<u32>],
}

impl Run<'_> {
    /// The number and the span of each block that may touch the run.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, &Range<u32>)> {
        let touches = |span: &Range<u32>| span.start < self.vertices.end && self.vertices.start < span.end;
        self.spans.iter().enumerate().filter(move |(_, span)| touches(span))
    }

    /// A vertex's place in the run.
    #[inline(always)]
    pub fn place(&self, vertex: u32) -> Option<usize> {
        let place = vertex.wrapping_sub(self.vertices.start);
        (place < self.vertices.end - self.vertices.start).then_some(place as usize)
    }

    pub fn contains(&self, span: &Range<u32>) -> bool {
        self.vertices.start <= span.start && span.end <= self.vertices.end
    }
}

pub struct Schedule {
    /// For each block of faces, the least range that holds its vertices.
    spans: Recycled<Range<u32>>,
}

impl Schedule {
    /// Also checks the indices against `vertex_count`.
    pub fn new(faces: &Faces<'_>, vertex_count: usize) -> Result<Self> {
        let mut spans = recycled!(Range<u32>);
        spans.resize(faces.block_count(), 0..0);
        parallel::for_chunks(&mut spans, THREADED_BLOCKS, |chunk, spans| {
            let mut decoded = None;
            (chunk * THREADED_BLOCKS..).zip(spans).for_each(|(block, slot)| *slot = span(faces, block, &mut decoded));
        });
        if spans.iter().any(|span| span.end as usize > vertex_count || span.end == u32::MAX) {
            faces.check(vertex_count)?;
        }
        Ok(Self { spans })
    }

    pub fn run(&self, vertices: Range<usize>) -> Run<'_> {
        Run { vertices: vertices.start as u32..vertices.end as u32, spans: &self.spans }
    }

    /// How many of `vertex_count` vertices each run should own.
    pub fn run_len(&self, vertex_count: usize) -> usize {
        if self.spans.len() > THREADED_BLOCKS {
            threaded_run_len(&self.spans, vertex_count)
        } else {
            vertex_count.max(1)
        }
    }

    /// Calls `work` for each run of the output, on all cores.
    pub fn for_runs(&self, mut output: Output<'_>, work: &(dyn Fn(Run<'_>, Output<'_>) -> Report + Sync)) -> Report {
        output.for_runs(self.run_len(output.len()), |first, output| work(self.run(first..first + output.len()), output))
    }
}

fn span(faces: &Faces<'_>, block: usize, decoded: &mut Option<[[u32; 3]; BLOCK]>) -> Range<u32> {
    #[inline(always)]
    fn widen(span: (u32, u32), indices: &[u32]) -> (u32, u32) {
        indices.iter().fold(span, |(least, most), &index| (least.min(index), most.max(index)))
    }
    let mut span = (u32::MAX, 0);
    if faces.are_polygons() {
        faces.for_each_in(block, |corners| span = widen(span, corners));
    } else {
        let indices = faces.triangles_in(block, decoded).as_flattened();
        span = with_best_instructions(
            #[inline(always)]
            || widen(span, indices),
        );
    }
    span.0..span.1.saturating_add(1)
}

/// The shortest runs, down to the cache's size, that do not visit many blocks twice.
fn threaded_run_len(spans: &[Range<u32>], vertex_count: usize) -> usize {
    let len_of = |runs: usize| vertex_count.div_ceil(runs).max(1);
    let visits = |runs: usize| -> usize {
        let len = len_of(runs) as u32;
        // Every run also reads every span, which costs a small part of a visit.
        let reads = runs * spans.len() / 1024;
        let runs_touched = |span: &Range<u32>| (span.end - 1) / len + 1 - span.start.min(span.end - 1) / len;
        reads + spans.iter().map(|span| runs_touched(span) as usize).sum::<usize>()
    };
    let mut runs = parallel::threads();
    while len_of(runs) > CACHED_VERTICES && visits(2 * runs) < spans.len() * 5 / 4 {
        runs *= 2;
    }
    len_of(runs)
}
