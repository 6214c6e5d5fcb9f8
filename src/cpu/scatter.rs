//! Adds the terms of triangles into the sums of one run of vertices.

use super::{lanes::with_best_instructions, schedule::Run};
use crate::Faces;

/// What is summed at each vertex.
pub trait Quantity: Copy + Sync {
    type Sum: Copy;

    /// For each corner, its term in each of four triangles.
    fn terms(self, triangles: &[[u32; 3]; 4]) -> [[Self::Sum; 4]; 3];

    fn add(sum: Self::Sum, term: Self::Sum) -> Self::Sum;
}

/// A bit for each corner of four triangles.
const ALL_CORNERS: u32 = (1 << 12) - 1;

/// `sums` holds one sum for each vertex of the run.
pub fn scatter<Q: Quantity>(quantity: Q, faces: &Faces<'_>, run: &Run<'_>, sums: &mut [Q::Sum]) {
    let first = run.vertices.start;
    let mut decoded = None;
    for (block, span) in run.blocks() {
        let (fours, rest) = faces.triangles_in(block, &mut decoded).as_chunks::<4>();
        if run.contains(span) {
            add_fours::<Q, true>(quantity, fours, ALL_CORNERS, first, sums);
        } else {
            add_fours::<Q, false>(quantity, fours, ALL_CORNERS, first, sums);
        }
        if let Some(&last) = rest.last() {
            let padded = std::array::from_fn(|lane| *rest.get(lane).unwrap_or(&last));
            add_fours::<Q, false>(quantity, &[padded], (1 << (3 * rest.len())) - 1, first, sums);
        }
    }
}

/// Adds those of the `wanted` corners whose vertex has a sum. With `INSIDE`, they all have.
#[inline(never)]
fn add_fours<Q: Quantity, const INSIDE: bool>(
    quantity: Q,
    fours: &[[[u32; 3]; 4]],
    wanted: u32,
    first: u32,
    sums: &mut [Q::Sum],
) {
    with_best_instructions(
        #[inline(always)]
        move || {
            for four in fours {
                let vertices = four.as_flattened();
                let mut ours =
                    if INSIDE { ALL_CORNERS } else { wanted & corners_within(vertices, first, sums.len() as u32) };
                if ours == 0 {
                    continue;
                }
                let terms = quantity.terms(four);
                let mut add = |vertex: u32, term| {
                    let sum = &mut sums[(vertex - first) as usize];
                    *sum = Q::add(*sum, term);
                };
                if ours == ALL_CORNERS {
                    for (lane, &[a, b, c]) in four.iter().enumerate() {
                        add(a, terms[0][lane]);
                        add(b, terms[1][lane]);
                        add(c, terms[2][lane]);
                    }
                    continue;
                }
                let terms: [_; 12] = std::array::from_fn(|corner| terms[corner % 3][corner / 3]);
                while ours != 0 {
                    let corner = ours.trailing_zeros() as usize;
                    add(vertices[corner], terms[corner]);
                    ours &= ours - 1;
                }
            }
        },
    );
}

#[inline(always)]
fn corners_within(vertices: &[u32], first: u32, len: u32) -> u32 {
    (0..).zip(vertices).fold(0, |bits, (corner, vertex)| bits | u32::from(vertex.wrapping_sub(first) < len) << corner)
}
