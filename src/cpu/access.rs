//! Edges between positions and their cross products, whatever the type and the stride.

use bytemuck::{cast, pod_read_unaligned};
use fearless_simd::{f32x4, f32x8, f64x2, f64x4, prelude::*};
use glam::{DVec3, Vec3, Vec3A, Vec4, Vec4Swizzles};

use super::{
    lanes::{Eight, LANES, Lanes, each_lane},
    records::Records,
};
use crate::{Positions, Vectors};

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

    fn prefetch(self, vertex: u32);

    /// `to - from`. The fourth component is meaningless.
    fn edge(from: Self::Point, to: Self::Point) -> Vec4;

    /// The fourth component is meaningless.
    fn wide_point<S: Simd>(self, simd: S, vertex: u32) -> f64x4<S>;

    fn edges<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> Edges<S>;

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

#[derive(Clone, Copy)]
pub struct Singles<'a>(Records<'a, 16>);

impl<'a> Singles<'a> {
    #[inline(always)]
    pub fn new(positions: &Positions<'a>) -> Self {
        Self(Records::new(positions.bytes, positions.stride as usize))
    }

    #[inline(always)]
    pub fn of_vectors(vectors: &Vectors<'a, 3>) -> Self {
        Self(Records::new(vectors.bytes, vectors.stride))
    }

    /// The vectors at each corner of the faces.
    #[inline(always)]
    pub fn corners<S: Simd, const N: usize>(self, simd: S, faces: &Eight<[u32; N]>) -> [Lanes<S>; N] {
        #[cold]
        #[inline(never)]
        fn at_the_end<const N: usize>(singles: &Singles<'_>, faces: &Eight<[u32; N]>) -> Eight<[[u8; 16]; N]> {
            let mut copies = [[[0; 16]; N]; LANES];
            for (copy, &vertex) in copies.as_flattened_mut().iter_mut().zip(faces.as_flattened()) {
                *copy = cast(singles.point(vertex));
            }
            copies
        }
        if let Some(record) = self.0.at_corners(simd, faces) {
            return split_corners(simd, record);
        }
        let copies = at_the_end(&self, faces);
        split_corners(simd, |lane, corner| &copies[lane][corner])
    }
}

#[inline(always)]
fn split_corners<'a, S: Simd, const N: usize>(simd: S, record: impl Fn(usize, usize) -> &'a [u8; 16]) -> [Lanes<S>; N] {
    let mut corners = [Lanes::split(simd, [Vec4::ZERO; LANES]).0; N];
    for (corner, lanes) in corners.iter_mut().enumerate() {
        *lanes = Lanes::split(simd, each_lane!(lane => cast(*record(lane, corner)))).0;
    }
    corners
}

impl Access for Singles<'_> {
    type Point = Vec4;

    /// One 16-byte load, except at the very end of the data.
    #[inline(always)]
    fn point(self, vertex: u32) -> Vec4 {
        if let Some(record) = self.0.get(vertex) {
            return cast(*record);
        }
        std::hint::cold_path();
        pod_read_unaligned::<Vec3>(&self.0.from(vertex)[..12]).extend(0.0)
    }

    #[inline(always)]
    fn prefetch(self, vertex: u32) {
        self.0.prefetch(vertex);
    }

    #[inline(always)]
    fn edge(from: Vec4, to: Vec4) -> Vec4 {
        to - from
    }

    #[inline(always)]
    fn wide_point<S: Simd>(self, simd: S, vertex: u32) -> f64x4<S> {
        let point = f32x4::load_array(simd, self.point(vertex).into());
        point.combine(point).widen().0
    }

    #[inline(always)]
    fn edges<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> Edges<S> {
        let [a, b, c] = self.corners(simd, triangles);
        Edges { ab: b - a, ac: c - a, bc: c - b }
    }

    /// Each half is the diagonal crossed with either of its other edges, so one product serves both.
    #[inline(always)]
    fn quad_cross<S: Simd>(self, simd: S, quads: &Eight<[u32; 4]>) -> (Lanes<S>, f32x8<S>) {
        let [a, b, c, d] = self.corners(simd, quads);
        let (right, right_square) = shorter(b - a, b - c);
        let (left, left_square) = shorter(d - a, d - c);
        let diagonal = c - a;
        (diagonal.cross(left - right), product_of_roots(diagonal.dot(diagonal), 2.0 * (left_square + right_square)))
    }
}

#[derive(Clone, Copy)]
pub struct Doubles<'a>(Records<'a, 24>);

/// The x, y and z of four vectors.
type Wide<S> = [f64x4<S>; 3];

const CHECKED: &str = "the indices were checked";

impl<'a> Doubles<'a> {
    #[inline(always)]
    pub fn new(positions: &Positions<'a>) -> Self {
        Self(Records::new(positions.bytes, positions.stride as usize))
    }
}

/// One corner of the four faces from the lane `first`.
#[inline(always)]
fn wide_corner<'a, S: Simd>(
    simd: S,
    record: impl Fn(usize, usize) -> &'a [u8; 24],
    first: usize,
    corner: usize,
) -> Wide<S> {
    let (a, b, c, d) =
        (record(first, corner), record(first + 1, corner), record(first + 2, corner), record(first + 3, corner));
    let two = |bytes: &[u8; 24], start: usize| f64x2::load_array(simd, pod_read_unaligned(&bytes[start..start + 16]));
    let (x, y) = two(a, 0).combine(two(b, 0)).deinterleave(two(c, 0).combine(two(d, 0)));
    [x, y, two(a, 8).combine(two(b, 8)).unzip_high(two(c, 8).combine(two(d, 8)))]
}

/// The `ab`, `ac` and `bc` of four triangles.
#[inline(always)]
fn wide_edges<'a, S: Simd>(
    simd: S,
    record: impl Fn(usize, usize) -> &'a [u8; 24] + Copy,
    first: usize,
) -> [Wide<S>; 3] {
    let a = wide_corner(simd, record, first, 0);
    let b = wide_corner(simd, record, first, 1);
    let c = wide_corner(simd, record, first, 2);
    [difference(b, a), difference(c, a), difference(c, b)]
}

/// The cross products of the diagonals of four quads.
#[inline(always)]
fn of_diagonals<'a, S: Simd>(
    simd: S,
    record: impl Fn(usize, usize) -> &'a [u8; 24] + Copy,
    first: usize,
) -> (Wide<S>, f64x4<S>) {
    let ac = difference(wide_corner(simd, record, first, 2), wide_corner(simd, record, first, 0));
    wide_cross(ac, difference(wide_corner(simd, record, first, 3), wide_corner(simd, record, first, 1)))
}

#[inline(always)]
fn difference<S: Simd>(to: Wide<S>, from: Wide<S>) -> Wide<S> {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

/// Cross products, and the size of what cancelled in them.
#[inline(always)]
fn wide_cross<S: Simd>([ux, uy, uz]: Wide<S>, [wx, wy, wz]: Wide<S>) -> (Wide<S>, f64x4<S>) {
    let (x, y, z) = (uy * wz, uz * wx, ux * wy);
    ([x - uz * wy, y - ux * wz, z - uy * wx], x.abs() + y.abs() + z.abs())
}

/// Narrowing a product is quicker than narrowing its edges.
#[inline(always)]
fn narrow_cross<S: Simd>(low: (Wide<S>, f64x4<S>), high: (Wide<S>, f64x4<S>)) -> (Lanes<S>, f32x8<S>) {
    let cross = narrow(low.0, high.0);
    (cross, cross.size() + low.1.narrow(high.1) * WIDE_NOISE)
}

#[inline(always)]
fn narrow<S: Simd>(low: Wide<S>, high: Wide<S>) -> Lanes<S> {
    Lanes { x: low[0].narrow(high[0]), y: low[1].narrow(high[1]), z: low[2].narrow(high[2]) }
}

impl Access for Doubles<'_> {
    type Point = DVec3;

    #[inline(always)]
    fn point(self, vertex: u32) -> DVec3 {
        cast(*self.0.get(vertex).expect(CHECKED))
    }

    #[inline(always)]
    fn prefetch(self, vertex: u32) {
        self.0.prefetch(vertex);
    }

    #[inline(always)]
    fn edge(from: DVec3, to: DVec3) -> Vec4 {
        (to - from).as_vec3().extend(0.0)
    }

    #[inline(always)]
    fn wide_point<S: Simd>(self, simd: S, vertex: u32) -> f64x4<S> {
        let [x, y, z]: [f64; 3] = cast(*self.0.get(vertex).expect(CHECKED));
        f64x2::load_array(simd, [x, y]).combine(f64x2::splat(simd, z))
    }

    #[inline(always)]
    fn edges<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> Edges<S> {
        let record = self.0.at_corners(simd, triangles).expect(CHECKED);
        let (low, high) = (wide_edges(simd, record, 0), wide_edges(simd, record, 4));
        Edges { ab: narrow(low[0], high[0]), ac: narrow(low[1], high[1]), bc: narrow(low[2], high[2]) }
    }

    #[inline(always)]
    fn cross<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> (Lanes<S>, f32x8<S>) {
        let record = self.0.at_corners(simd, triangles).expect(CHECKED);
        let [ab, ac, _] = wide_edges(simd, record, 0);
        let low = wide_cross(ab, ac);
        let [ab, ac, _] = wide_edges(simd, record, 4);
        narrow_cross(low, wide_cross(ab, ac))
    }

    #[inline(always)]
    fn quad_cross<S: Simd>(self, simd: S, quads: &Eight<[u32; 4]>) -> (Lanes<S>, f32x8<S>) {
        let record = self.0.at_corners(simd, quads).expect(CHECKED);
        narrow_cross(of_diagonals(simd, record, 0), of_diagonals(simd, record, 4))
    }
}
