//! Outline normals in plain `f32`. The groups that nearly cancel, or are huge, are redone in `f64`.

use fearless_simd::{f32x4, f32x8, prelude::*, u32x4};
use glam::{DVec4, Vec4};

use super::{
    access::{Access, Singles},
    finish::LEAST_BOUND,
    lanes::{Eight, LANES, Lanes, items_without, with_simd},
    marks::Marks,
    welded::{NO_NORMAL, StandIn, hand_out},
};
use crate::{Error, Output, Result, Vectors, Weld, recycle::recycled};

/// The sum of `n` normals is within 2e-5 rad if it is `n²` times this part of the largest component.
const TRUSTED: f32 = 1.0 / 256.0;

/// The counterpart of `NOISE` in `shaders/scatter/sums.wgsl`.
const CANCELLED: f64 = 1.0 / (1 << 17) as f64;

/// If up to this many normals sum to zero, as on the two sides of a sheet, rounding hid less than `CANCELLED`.
const MOST_PLAINLY_CANCELLED: f32 = 8.0;

/// Normals that close an inverted hull: the normalized sum of the `normals` in each weld group.
///
/// A vertex keeps its own normal if it is alone, or if its group's cancel, as on the two sides of a
/// sheet. A normal that is not finite counts as zero.
///
/// # Errors
/// If `normals` or `output` has another length than the weld.
pub fn outline_into<'a>(weld: &Weld, normals: impl Into<Vectors<'a, 3>>, output: impl Into<Output<'a>>) -> Result<()> {
    outline(weld, normals.into(), output.into())
}

fn outline(weld: &Weld, normals: Vectors<'_, 3>, output: Output<'_>) -> Result<()> {
    Error::check_length("normals", weld.groups.len(), normals.len())?;
    output.check_for_normals(normals.len())?;
    let (mut sums, mut doubts) = (recycled!(Vec4), recycled!(u32));
    // Adding to -0 changes no bit, and the count of a vertex alone ends at zero. So its sum is already its result.
    sums.resize(weld.group_count.next_multiple_of(LANES), Vec4::new(-0.0, -0.0, -0.0, -1.0));
    let normals = Singles::of_vectors(&normals);
    let largest = with_simd!(simd => add(simd, &weld.groups, normals, &mut sums));
    let are_plain = with_simd!(simd => finish(simd, sums.as_chunks_mut().0, largest, &mut doubts));
    if !doubts.is_empty() {
        redo(weld, normals, &doubts, &mut sums);
    }
    hand_out(weld, &sums, (!are_plain).then_some(normals), output);
    Ok(())
}

/// The fourth lane of a sum counts its terms after the first. Returns the largest component of any, which may be NaN.
#[inline(always)]
fn add<S: Simd>(simd: S, groups: &[u32], normals: Singles<'_>, sums: &mut [Vec4]) -> f32 {
    let mut largest = u32x4::splat(simd, 0);
    for (vertex, &group) in (0..).zip(groups) {
        let normal = normals.point(vertex).with_w(1.0);
        // Bits compare more quickly than floats, and in the same order.
        largest = largest.max(f32x4::load_array(simd, normal.into()).abs().to_bits());
        sums[group as usize] += normal;
    }
    f32::from_bits(largest[0].max(largest[1]).max(largest[2]))
}

/// Turns the sums into normals, and lists the doubtful ones. Returns false if there are any, or if a sum of
/// zero became `NO_NORMAL`.
#[inline(always)]
fn finish<S: Simd>(simd: S, sums: &mut [Eight<Vec4>], largest: f32, doubts: &mut Vec<u32>) -> bool {
    let (least, mut are_plain) = ((largest + LEAST_BOUND) * TRUSTED, true);
    for (number, eight) in sums.iter_mut().enumerate() {
        let (sum, others) = Lanes::split(simd, *eight);
        let is_alone = others.simd_le(0.0);
        if is_alone.all_true() && largest.is_finite() {
            continue;
        }
        let (length, count) = (sum.length(), others + 1.0);
        *eight = Lanes::select(is_alone, sum, sum.unit(length)).join(f32x8::splat(simd, 0.0));
        let is_trusted = (is_alone | length.simd_ge(count * count * least)) & length.simd_lt(f32::INFINITY);
        if !is_trusted.all_true() {
            let is_cancelled = sum.size().simd_eq(0.0) & count.simd_le(MOST_PLAINLY_CANCELLED);
            items_without(is_trusted | is_cancelled).for_each(|item| doubts.push((number * LANES + item) as u32));
            are_plain = false;
        }
    }
    are_plain
}

impl StandIn for Singles<'_> {
    /// The vertex's own normal, or zero if that is not finite.
    #[inline(always)]
    fn at(self, vertex: usize) -> Vec4 {
        let normal = self.point(vertex as u32).with_w(0.0);
        if normal.is_finite() { normal } else { Vec4::ZERO }
    }
}

/// Redoes the `shared` normals of the groups in `doubts`. Where the vertices keep their own, there is `NO_NORMAL`.
#[inline(never)]
fn redo(weld: &Weld, normals: Singles<'_>, doubts: &[u32], shared: &mut [Vec4]) {
    let (all, mut vertices) = (0..weld.group_count as u32, recycled!(usize));
    let marks = Marks::new(&all, doubts);
    marks.find::<1>(weld.groups.as_chunks().0, all, &mut vertices);
    // The sum with the number of terms, and the size of the largest. The first takes what is not marked.
    let mut sums = recycled!((DVec4, Vec4));
    sums.resize(1 + doubts.len(), Default::default());
    for &vertex in vertices.iter() {
        let ((sum, size), normal) = (&mut sums[marks.get(weld.groups[vertex]) as usize], normals.at(vertex));
        (*sum, *size) = (*sum + normal.with_w(1.0).as_dvec4(), size.max(normal.abs()));
    }
    for (&group, &(sum, size)) in doubts.iter().zip(&sums[1..]) {
        let length = sum.truncate().length();
        let is_shared = sum.w > 1.0 && length > CANCELLED * f64::from(size.max_element());
        let normal = if is_shared { (sum.truncate() / length + 0.0).as_vec3() } else { NO_NORMAL.into() };
        shared[group as usize] = normal.extend(0.0);
    }
}
