//! Tangents from the sums of dP/du and dP/dv, by the rules of `shaders/tangent.wgsl`.

use std::ops::Range;

use fearless_simd::{f32x8, prelude::*};
use glam::{Vec3A, Vec4};

use super::{
    access::{Access, Doubles, Edges, Singles},
    ahead::prefetch,
    lanes::{Eight, LANES, Lanes, each_lane, items_without, with_simd},
    quantity::{Made, Quantity, Reducer, SPARE_SUMS},
};
use crate::{Error, Format, Output, Positions, Report, Result, UvOrigin, Vectors, recycle::recycled};

/// A larger term is left out, so that no sum overflows.
const LARGEST_TERM: f32 = 1e28;

/// A vector this small against what it was rounded from has no direction.
const NOISE: f32 = 1.0 / (1 << 17) as f32;

/// What tangents depend on, beside the faces.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub positions: Positions<'a>,
    pub normals: Vectors<'a, 3>,
    pub uvs: Vectors<'a, 2>,
    pub origin: UvOrigin,
}

#[derive(Clone, Copy)]
struct Gradients<'a, A>(A, Vectors<'a, 2>);

impl<A: Access> Quantity for Gradients<'_, A> {
    /// dP/du and dP/dv. The fourth lanes sum the sizes of their terms.
    type Sum = [Vec4; 2];

    #[inline(always)]
    fn terms<S: Simd>(self, simd: S, triangles: &Eight<[u32; 3]>) -> [Eight<Self::Sum>; 3] {
        let Edges { ab, ac, .. } = self.0.edges(simd, triangles);
        let (mut starts, mut steps) = ([Vec4::ZERO; LANES], [Vec4::ZERO; LANES]);
        _ = each_lane!(lane => {
            let [a, b, c] = triangles[lane];
            let ([au, av], [bu, bv], [cu, cv]) =
                (self.1.get(a as usize), self.1.get(b as usize), self.1.get(c as usize));
            starts[lane] = Vec4::new(au, av, au, av);
            steps[lane] = Vec4::new(bu, bv, cu, cv) - starts[lane];
        });
        let (Lanes { x: u, y: v, .. }, _) = Lanes::split(simd, starts);
        let (Lanes { x: u1, y: v1, z: u2 }, v2) = Lanes::split(simd, steps);
        let determinant = u1 * v2 - u2 * v1;
        let (u_span, v_span) = (u1.abs() + u2.abs(), v1.abs() + v2.abs());
        let rounding = ((u.abs() + 2.0 * u_span) * v_span + (v.abs() + 2.0 * v_span) * u_span) * f32::EPSILON;
        let inverse = determinant.recip();
        let along_u = ab * (v2 * inverse) - ac * (v1 * inverse);
        let along_v = ac * (u1 * inverse) - ab * (u2 * inverse);
        let (u_size, v_size) = (along_u.size(), along_v.size());
        let is_kept = determinant.abs().simd_gt(rounding) & (u_size + v_size).simd_lt(LARGEST_TERM);
        let zero = f32x8::splat(simd, 0.0);
        let us = along_u.zero_unless(is_kept).join(is_kept.select(u_size, zero));
        let vs = along_v.zero_unless(is_kept).join(is_kept.select(v_size, zero));
        [each_lane!(lane => [us[lane], vs[lane]]); 3]
    }

    #[inline(always)]
    fn prefetch(self, vertex: u32) {
        self.0.prefetch(vertex);
        prefetch(self.1.bytes.as_ptr(), (vertex as usize).wrapping_mul(self.1.stride));
    }

    #[inline(always)]
    fn add(sum: Self::Sum, term: Self::Sum) -> Self::Sum {
        Self::merge(sum, term)
    }

    #[inline(always)]
    fn merge(first: Self::Sum, second: Self::Sum) -> Self::Sum {
        [first[0] + second[0], first[1] + second[1]]
    }
}

impl Inputs<'_> {
    pub fn check(&self) -> Result<()> {
        Error::check_length("normals", self.positions.len(), self.normals.len())?;
        Error::check_length("texture coordinates", self.positions.len(), self.uvs.len())
    }

    pub fn check_with(&self, output: &Output<'_>, written: usize) -> Result<()> {
        self.check()?;
        output.check(Format::FOR_TANGENTS, written)
    }

    /// The tangents of the reducer's run of vertices.
    pub fn generate(&self, reducer: &impl Reducer) -> Made {
        let (mut sums, mut tangents, vertices) = (recycled!([Vec4; 2]), recycled!(Vec4), reducer.vertices());
        sums.resize(vertices.len() + SPARE_SUMS, [Vec4::ZERO; 2]);
        if self.positions.is_f64 {
            reducer.reduce(Gradients(Doubles::new(&self.positions), self.uvs), &mut sums);
        } else {
            reducer.reduce(Gradients(Singles::new(&self.positions), self.uvs), &mut sums);
        }
        tangents.reserve(sums.len());
        let fallbacks =
            with_simd!(simd => self.finish(simd, &sums, vertices.start as usize..vertices.end as usize, &mut tangents));
        tangents.truncate(vertices.len());
        Made { vectors: tangents, report: Report { fallbacks, ..Report::default() } }
    }

    /// Appends the tangents, up to a multiple of the lanes. Returns how many are arbitrary.
    #[inline(always)]
    fn finish<S: Simd>(
        &self,
        simd: S,
        sums: &[[Vec4; 2]],
        Range { start, end }: Range<usize>,
        all: &mut Vec<Vec4>,
    ) -> u64 {
        let (sign, mut fallbacks) = (self.origin.sign(), 0);
        for (first, eight) in (start..end).step_by(LANES).zip(sums.as_chunks::<LANES>().0) {
            let normals = each_lane!(lane => self.normals.vec3((first + lane).min(end - 1)).extend(0.0));
            let normal = Lanes::split(simd, normals).0;
            let (along_u, u_size) = Lanes::split(simd, each_lane!(lane => eight[lane][0]));
            let (along_v, v_size) = Lanes::split(simd, each_lane!(lane => eight[lane][1]));
            let (along_u, square) = (along_u * u_size.recip(), normal.dot(normal));
            let flat = along_u - normal * (along_u.dot(normal) / square);
            let length = flat.length();
            let (tangent, signs) = (flat.unit(length), f32x8::splat(simd, sign));
            let is_mirrored = normal.cross(tangent).dot(along_v).simd_lt(-NOISE * v_size);
            let mut tangents = tangent.join(is_mirrored.select(-signs, signs));
            let is_plain = length.simd_ge(0.125) & (square - 1.0).abs().simd_lt(0.5);
            for item in items_without(is_plain).filter(|item| first + item < end) {
                let is_arbitrary;
                (tangents[item], is_arbitrary) = careful_tangent(Vec3A::from_vec4(normals[item]), eight[item], sign);
                fallbacks += u64::from(is_arbitrary);
            }
            all.extend_from_slice(&tangents);
        }
        fallbacks
    }
}

#[cold]
fn careful_tangent(normal: Vec3A, sums: [Vec4; 2], sign: f32) -> (Vec4, bool) {
    let [along_u, along_v] = sums.map(|sum| Vec3A::from_vec4(sum / sum.w));
    let (normal, tangent, is_arbitrary) = orthonormal(normal, along_u);
    let is_mirrored = normal.cross(tangent).dot(along_v) < -NOISE;
    (tangent.extend(if is_mirrored { -sign } else { sign }), is_arbitrary)
}

/// The unit normal, a unit vector perpendicular to it, and whether that is arbitrary. It is the one
/// nearest to `direction`, which is no longer than one, if there is any such.
pub fn orthonormal(normal: Vec3A, direction: Vec3A) -> (Vec3A, Vec3A, bool) {
    let normal = (normal / normal.abs().max_element()).normalize_or(Vec3A::Z);
    let flat = direction.reject_from_normalized(normal);
    let is_usable = flat.length() > NOISE;
    let axis = if normal.x.abs() < 0.7 { Vec3A::X } else { Vec3A::Y };
    // Rejecting once more removes what rounding left along the normal.
    let tangent = if is_usable { flat.normalize() } else { axis }.reject_from_normalized(normal);
    (normal, tangent / tangent.length() + 0.0, !is_usable)
}
