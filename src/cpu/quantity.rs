//! The two halves of every sum on the CPU: what is added, and the order in which it is.

use crate::topology::plan::Ring;

/// The most terms of a high valence that are added one after another.
pub const STRETCH: usize = 16;

/// What is summed at each vertex.
pub trait Quantity: Copy + Sync {
    type Sum: Copy + Default;

    /// Whether `ring_sum` is implemented, as a shortcut for the sum of `terms`.
    const SUMS_RINGS: bool = false;

    /// Whether most of four triangles are so thin that their terms should take `CAREFUL`'s extra time.
    fn has_needles(self, _triangles: &[[u32; 3]; 4]) -> bool {
        false
    }

    /// For each corner, its term in each of four triangles.
    fn terms<const CAREFUL: bool>(self, triangles: &[[u32; 3]; 4]) -> [[Self::Sum; 4]; 3];

    fn add(sum: Self::Sum, term: Self::Sum) -> Self::Sum;

    /// Adds two sums. Each goes through `add` as a sum, which may account for its rounding.
    #[inline(always)]
    fn merge(first: Self::Sum, second: Self::Sum) -> Self::Sum {
        Self::add(first, Self::add(second, Self::Sum::default()))
    }

    fn ring_sum(self, _ring: Ring<'_>) -> Self::Sum {
        unreachable!("SUMS_RINGS is false")
    }
}

/// A way to find the triangles round each of a run of vertices.
pub trait Reducer {
    /// The run's first vertex.
    fn first(&self) -> u32;

    /// How many vertices get the result at a place in the run.
    fn sharers(&self, _place: usize) -> u64 {
        1
    }

    /// `sums` holds a zero for each vertex of the run.
    fn reduce<Q: Quantity>(&self, quantity: Q, sums: &mut [Q::Sum]);

    /// Calls `visit` for the triangles at some vertices, given by their places in the run in
    /// increasing order. It gets each corner's position in `places`, and whether this is the one
    /// visit, among all runs, that should count the triangle in the report.
    fn for_each_face_at(&self, places: &[u32], visit: impl FnMut(&[u32; 3], [Option<usize>; 3], bool));
}
