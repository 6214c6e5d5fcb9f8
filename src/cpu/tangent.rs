//! Tangents from the sums of dP/du and dP/dv, by the rules of `shaders/tangent.wgsl`.

use glam::{Vec3A, Vec4};

use super::{
    access::{Access, Doubles, Singles},
    lanes::{Lanes, with_best_instructions},
    quantity::{Quantity, Reducer},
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
    fn terms<const CAREFUL: bool>(self, triangles: &[[u32; 3]; 4]) -> [[Self::Sum; 4]; 3] {
        let (first, second) = self.0.edges(triangles);
        let (mut starts, mut steps) = ([Vec4::ZERO; 4], [Vec4::ZERO; 4]);
        for (lane, &[a, b, c]) in triangles.iter().enumerate() {
            let ([au, av], [bu, bv], [cu, cv]) =
                (self.1.get(a as usize), self.1.get(b as usize), self.1.get(c as usize));
            starts[lane] = Vec4::new(au, av, au, av);
            steps[lane] = Vec4::new(bu, bv, cu, cv) - starts[lane];
        }
        let (Lanes { x: u, y: v, .. }, _) = Lanes::split(starts);
        let (Lanes { x: u1, y: v1, z: u2 }, v2) = Lanes::split(steps);
        let determinant = u1 * v2 - u2 * v1;
        let (u_span, v_span) = (u1.abs() + u2.abs(), v1.abs() + v2.abs());
        let rounding = ((u.abs() + 2.0 * u_span) * v_span + (v.abs() + 2.0 * v_span) * u_span) * f32::EPSILON;
        let inverse = determinant.recip();
        let along_u = first * (v2 * inverse) - second * (v1 * inverse);
        let along_v = second * (u1 * inverse) - first * (u2 * inverse);
        let (u_size, v_size) = (size(along_u), size(along_v));
        let is_kept = determinant.abs().cmpgt(rounding) & (u_size + v_size).cmplt(Vec4::splat(LARGEST_TERM));
        let keep = |value| Vec4::select(is_kept, value, Vec4::ZERO);
        let (us, vs) = (along_u.map(keep).join(keep(u_size)), along_v.map(keep).join(keep(v_size)));
        [[[us[0], vs[0]], [us[1], vs[1]], [us[2], vs[2]], [us[3], vs[3]]]; 3]
    }

    #[inline(always)]
    fn add(sum: Self::Sum, term: Self::Sum) -> Self::Sum {
        [sum[0] + term[0], sum[1] + term[1]]
    }
}

#[inline(always)]
fn size(vectors: Lanes) -> Vec4 {
    vectors.x.abs() + vectors.y.abs() + vectors.z.abs()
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
    pub fn generate(&self, reducer: &impl Reducer, mut output: Output<'_>) -> Report {
        let (mut sums, len) = (recycled!([Vec4; 2]), output.len());
        sums.resize(len.next_multiple_of(4), [Vec4::ZERO; 2]);
        if self.positions.is_f64 {
            reducer.reduce(Gradients(Doubles(self.positions), self.uvs), &mut sums[..len]);
        } else {
            reducer.reduce(Gradients(Singles(self.positions), self.uvs), &mut sums[..len]);
        }
        let first = reducer.first() as usize;
        let fallbacks = with_best_instructions(
            #[inline(always)]
            || self.finish(&mut sums, first, first + len),
        );
        output.store(sums.iter().map(|sum| sum[0]));
        Report { fallbacks, ..Report::default() }
    }

    /// Replaces the first of each pair of sums with the tangent. Returns how many are arbitrary.
    #[inline(always)]
    fn finish(&self, sums: &mut [[Vec4; 2]], start: usize, end: usize) -> u64 {
        let (sign, mut fallbacks) = (self.origin.sign(), 0);
        for (first, four) in (start..).step_by(4).zip(sums.as_chunks_mut::<4>().0) {
            let normals: [Vec4; 4] =
                std::array::from_fn(|lane| self.normals.vec3((first + lane).min(end - 1)).extend(0.0));
            let normal = Lanes::split(normals).0;
            let (along_u, u_size) = Lanes::split([four[0][0], four[1][0], four[2][0], four[3][0]]);
            let (along_v, v_size) = Lanes::split([four[0][1], four[1][1], four[2][1], four[3][1]]);
            let (along_u, square) = (along_u * u_size.recip(), normal.dot(normal));
            let flat = along_u - normal * (along_u.dot(normal) / square);
            let length = flat.length();
            let tangent = flat.map(|component| component / length + 0.0);
            let is_mirrored = normal.cross(tangent).dot(along_v).cmplt(-NOISE * v_size);
            let tangents = tangent.join(Vec4::select(is_mirrored, Vec4::splat(-sign), Vec4::splat(sign)));
            let is_plain = length.cmpge(Vec4::splat(0.125)) & (square - 1.0).abs().cmplt(Vec4::splat(0.5));
            for (lane, sum) in four.iter_mut().enumerate() {
                sum[0] = if is_plain.test(lane) || first + lane >= end {
                    tangents[lane]
                } else {
                    let (tangent, is_arbitrary) = careful_tangent(Vec3A::from_vec4(normals[lane]), *sum, sign);
                    fallbacks += u64::from(is_arbitrary);
                    tangent
                };
            }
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
