//! Edges between positions and their cross products, whatever the type and the stride.

mod doubles;
mod records;
mod singles;

use fearless_simd::{f32x8, f64x4, prelude::*};
use glam::{Vec3A, Vec4, Vec4Swizzles};

pub use self::{doubles::Doubles, singles::Singles};
use super::lanes::{Eight, Lanes};

/// Products in `f64` hardly round, but this part of them goes into a bound, so that a face that is
/// collinear to the careful rules leaves a doubt.
const WIDE_NOISE: f32 = 1.0 / 4096.0;

/// The edges of eight triangles `a`, `b`, `c`.
#[derive(Clone, Copy)]
pub struct Edges<S: Simd> {
    pub ab: Lanes<S>,
    pub ac: Lanes<S>,
    pub bc: Lanes<S>,
}

impl<S: Simd> Edges<S> {
    /// As `Access::corner_edges`, given the edge from one corner to another.
    #[inline(always)]
    fn at_each_corner<const N: usize>(simd: S, edge: impl Fn(usize, usize) -> Lanes<S>) -> [Self; N] {
        let zero = Lanes::zero(simd);
        let mut all = [Self { ab: zero, ac: zero, bc: zero }; N];
        for (a, edges) in all.iter_mut().enumerate() {
            let (b, c) = ((a + 1) % N, (a + N - 1) % N);
            *edges = Self { ab: edge(a, b), ac: edge(a, c), bc: edge(b, c) };
        }
        all
    }

    /// As `Access::cross`. It takes the shortest edge and another, which keeps needles accurate, and
    /// its bound is the product of their lengths.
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

pub trait Access: Copy + Sync {
    type Point: Copy;

    fn point(self, vertex: u32) -> Self::Point;

    /// Says that the vertex will soon be read.
    fn prefetch(self, vertex: u32);

    /// `to - from`. The fourth component is meaningless.
    fn edge(from: Self::Point, to: Self::Point) -> Vec4;

    /// The fourth component is meaningless.
    fn wide_point<S: Simd>(self, simd: S, vertex: u32) -> f64x4<S>;

    /// For each corner, the triangle of it, the next and the one before.
    fn corner_edges<S: Simd, const N: usize>(self, simd: S, faces: &Eight<[u32; N]>) -> [Edges<S>; N];

    #[inline(always)]
    fn edges<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> Edges<S> {
        self.corner_edges(simd, triangles)[0]
    }

    /// Each triangle's cross product, and a bound of at least about its length. Its error is under 2^-22 of that.
    #[inline(always)]
    fn cross<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> (Lanes<S>, f32x8<S>) {
        self.edges(simd, triangles).cross()
    }

    /// As `cross`, for the sum of the two halves of each quad.
    fn quad_cross<S: Simd>(self, simd: S, quads: &Eight<[u32; 4]>) -> (Lanes<S>, f32x8<S>);

    /// The sum of the cross products of a polygon's fan, with a bound as that of `cross` in the fourth lane.
    #[inline(always)]
    fn fan<S: Simd>(self, simd: S, corners: &[u32]) -> Vec4 {
        let yzx = |v: f64x4<S>| f64x4::load_array(simd, [v[1], v[2], v[0], v[3]]);
        let apex = self.wide_point(simd, corners[0]);
        let mut previous = self.wide_point(simd, corners[1]) - apex;
        // The cross products are summed as z, x, y, which saves a shuffle for each.
        let (mut turned, mut squares) = (f64x4::splat(simd, -0.0), previous * previous);
        for &vertex in &corners[2..] {
            let next = self.wide_point(simd, vertex) - apex;
            turned += previous * yzx(next) - yzx(previous) * next;
            squares += next * next;
            previous = next;
        }
        let (turned, sizes) = turned.narrow(turned.abs() + squares * f64::from(WIDE_NOISE)).split();
        Vec4::from(*turned).yzxw().with_w(Vec3A::from_vec4((*sizes).into()).element_sum())
    }
}
