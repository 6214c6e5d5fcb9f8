//! The two halves of every sum on the CPU: what is added, and the order in which it is.

use std::ops::Range;

use fearless_simd::{Simd, mask32x8};
use glam::Vec4;

use super::lanes::Eight;
use crate::{Output, Report, recycle::Recycled, topology::plan::Ring};

/// Sums after those of a run, for terms that no vertex of it takes, or not yet.
pub const SPARE_SUMS: usize = 48;

/// What is summed at each vertex.
pub trait Quantity: Copy + Sync {
    type Sum: Copy + Default;

    /// Whether each corner of a face has a term of its own.
    const VARIES_BY_CORNER: bool = false;

    /// Whether `ring_sum` is implemented, as a shortcut for the sum of `terms`.
    const SUMS_RINGS: bool = false;

    /// Whether `quick_terms` is implemented, as a shortcut for `terms` and `quad_terms`.
    const HAS_QUICK_TERMS: bool = false;

    /// For each corner, its term in each triangle.
    fn terms<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> [Eight<Self::Sum>; 3];

    /// Says that `terms` will soon read a vertex.
    fn prefetch(self, vertex: u32);

    fn add(sum: Self::Sum, term: Self::Sum) -> Self::Sum;

    /// Adds two sums.
    fn merge(first: Self::Sum, second: Self::Sum) -> Self::Sum;

    /// As `terms`, for quads whose adjacent corners differ.
    fn quad_terms<S: Simd>(self, _simd: S, _quads: &Eight<[u32; 4]>) -> [Eight<Self::Sum>; 4] {
        unreachable!("only normals take polygons")
    }

    /// The term of a polygon with three corners or more.
    fn polygon_term<S: Simd>(self, _simd: S, _corners: &[u32]) -> Self::Sum {
        unreachable!("only normals take polygons")
    }

    /// What a `polygon_term` becomes at eight corners. Each is its vertex, the next and the one before.
    fn corner_terms<S: Simd>(self, _simd: S, _polygon: Self::Sum, _corners: &Eight<[u32; 3]>) -> Eight<Self::Sum> {
        unreachable!("only normals take polygons")
    }

    /// The terms of triangles or quads, and the lanes of the slivers, which need `sliver_term` instead.
    fn quick_terms<S: Simd, const N: usize>(self, _: S, _: &Eight<[u32; N]>) -> (Eight<Self::Sum>, mask32x8<S>) {
        unreachable!("HAS_QUICK_TERMS is false")
    }

    /// A closer term than the `quick` one.
    fn sliver_term<S: Simd>(self, _simd: S, _corners: &[u32], _quick: Self::Sum) -> Self::Sum {
        unreachable!("HAS_QUICK_TERMS is false")
    }

    fn ring_sum(self, _ring: Ring<'_>) -> Self::Sum {
        unreachable!("SUMS_RINGS is false")
    }
}

/// A way to find the faces round each of a run of vertices.
pub trait Reducer {
    fn vertices(&self) -> Range<u32>;

    /// How many vertices get the result at a place in the run.
    fn sharers(&self, _place: usize) -> u64 {
        1
    }

    /// `sums` holds a zero for each vertex of the run, and `SPARE_SUMS` more.
    fn reduce<Q: Quantity>(&self, quantity: Q, sums: &mut [Q::Sum]);

    /// Calls `visit` for the faces at some vertices, given by their places in the run in increasing
    /// order. It gets the corners, each one's position in `places` from one (or zero), and whether
    /// this is the one visit, among all runs, that should count the face in the report.
    fn for_each_face_at(&self, places: &[u32], visit: impl FnMut(&[u32], &[u32], bool));
}

/// A vector for each vertex of a run. It borrows no input, so it can be stored among them.
pub struct Made {
    pub vectors: Recycled<Vec4>,
    pub report: Report,
}

impl Made {
    #[inline]
    pub fn store(self, mut output: Output<'_>) -> Report {
        output.store_slice(&self.vectors);
        self.report
    }
}
