//! The two halves of every sum on the CPU: what is added, and the order in which it is.

/// What is summed at each vertex.
pub trait Quantity: Copy + Sync {
    type Sum: Copy + Default;

    /// Whether `ring_sum` is implemented, as a shortcut for the sum of `terms`.
    const SUMS_RINGS: bool = false;

    /// For each corner, its term in each of four triangles.
    fn terms(self, triangles: &[[u32; 3]; 4]) -> [[Self::Sum; 4]; 3];

    fn add(sum: Self::Sum, term: Self::Sum) -> Self::Sum;

    fn ring_sum(self, _centre: u32, _head: [u32; 8], _tail: impl Iterator<Item = u32>) -> Self::Sum {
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
