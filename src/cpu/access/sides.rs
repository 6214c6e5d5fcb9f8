//! The edges of eight faces, and their cross products.

use fearless_simd::{f32x8, prelude::*};

use crate::cpu::lanes::Lanes;

/// From one corner to another.
pub type Side = [usize; 2];

/// The two sides whose cross product is the sum of a face's fan: a quad's are its diagonals. A triangle's
/// meet at its second corner, since the first is often the sharp tip at the centre of a fan.
#[inline(always)]
pub fn spanning(corners: usize) -> [Side; 2] {
    if corners == 3 { [[1, 2], [1, 0]] } else { [[0, 2], [1, 3]] }
}

/// The corners of eight faces.
pub trait Sides<S: Simd>: Copy {
    fn edge(self, side: Side) -> Lanes<S>;

    /// The triangles of three of the corners.
    #[inline(always)]
    fn edges(self, [a, b, c]: [usize; 3]) -> Edges<S> {
        Edges { ab: self.edge([a, b]), ac: self.edge([a, c]), bc: self.edge([b, c]) }
    }

    /// The cross product of two sides, and the size of what cancelled in it.
    #[inline(always)]
    fn quick_cross(self, [first, second]: [Side; 2]) -> (Lanes<S>, f32x8<S>) {
        let (u, w) = (self.edge(first), self.edge(second));
        (u.cross(w), Lanes { x: u.y * w.z, y: u.z * w.x, z: u.x * w.y }.size())
    }

    /// As `Edges::cross`, for quads. Each half is the diagonal crossed with either of its other edges, so one
    /// product serves both.
    #[inline(always)]
    fn quad_cross(self) -> (Lanes<S>, f32x8<S>) {
        let (right, right_square) = shorter(self.edge([0, 1]), self.edge([2, 1]));
        let (left, left_square) = shorter(self.edge([0, 3]), self.edge([2, 3]));
        let diagonal = self.edge([0, 2]);
        (diagonal.cross(left - right), product_of_roots(diagonal.dot(diagonal), 2.0 * (left_square + right_square)))
    }
}

/// The edges of eight triangles `a`, `b`, `c`.
#[derive(Clone, Copy)]
pub struct Edges<S: Simd> {
    pub ab: Lanes<S>,
    pub ac: Lanes<S>,
    pub bc: Lanes<S>,
}

impl<S: Simd> Edges<S> {
    /// The cross product of the shortest edge and another, which keeps needles accurate. Its bound is
    /// the product of their lengths, and its error is under 2⁻²² of that.
    #[inline(always)]
    pub fn cross(self) -> (Lanes<S>, f32x8<S>) {
        let (shorter, square) = shorter(self.ac, self.bc);
        (self.ab.cross(shorter), product_of_roots(self.ab.dot(self.ab), square))
    }
}

/// The shorter of two vectors, and the square of its length.
#[inline(always)]
fn shorter<S: Simd>(first: Lanes<S>, second: Lanes<S>) -> (Lanes<S>, f32x8<S>) {
    let (first_square, second_square) = (first.dot(first), second.dot(second));
    (Lanes::select(second_square.simd_lt(first_square), second, first), second_square.min(first_square))
}

#[inline(always)]
fn product_of_roots<S: Simd>(first: f32x8<S>, second: f32x8<S>) -> f32x8<S> {
    // The mean of two floats' bits is within 6% of it, and cannot overflow.
    let mean = f32x8::from_bits((first.to_bits() + second.to_bits()) >> 1);
    // A face with two corners in one place adds nothing, and leaves no doubt.
    let least = first.min(second);
    least.simd_eq(0.0).select(least, mean)
}
