//! Reads positions, whatever the type and the stride.

mod doubles;
mod records;
mod sides;
mod singles;

use fearless_simd::{f64x4, prelude::*};
use glam::{Vec3A, Vec4, Vec4Swizzles};

use self::records::Room;
pub use self::{
    doubles::Doubles,
    sides::{Edges, Sides, spanning},
    singles::Singles,
};
use super::lanes::Eight;

/// Products in `f64` hardly round, but this part of them goes into a bound, so that a face that is
/// collinear to the careful rules leaves a doubt.
pub const WIDE_NOISE: f32 = 1.0 / 4096.0;

pub trait Access: Copy + Sync {
    type Point: Copy;

    fn point(self, vertex: u32) -> Self::Point;

    /// Says that the vertex will soon be read.
    fn prefetch(self, vertex: u32);

    /// `to - from`. The fourth component is meaningless.
    fn edge(from: Self::Point, to: Self::Point) -> Vec4;

    /// The fourth component is meaningless.
    fn wide_point<S: Simd>(self, simd: S, vertex: u32) -> f64x4<S>;

    fn sides<'f, S: Simd, const N: usize>(
        self,
        simd: S,
        faces: &'f Eight<[u32; N]>,
        room: &'f mut Room<32, N>,
    ) -> impl Sides<S>
    where
        Self: 'f;

    #[inline(always)]
    fn edges<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> Edges<S> {
        self.sides(simd, triangles, &mut None).edges([0, 1, 2])
    }

    /// The sum of the cross products of a polygon's fan, with a bound on its rounding in the fourth lane.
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
