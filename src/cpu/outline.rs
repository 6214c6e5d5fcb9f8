//! Outline normals in plain `f32`. The groups that nearly cancel, or are huge, are redone in `f64`.

use fearless_simd::{f32x4, f32x8, prelude::*, u32x4};
use glam::{DVec3, Vec3A, Vec4};

use super::{
    access::{Access, Singles},
    finish::LEAST_BOUND,
    lanes::{Eight, LANES, Lanes, items_without, with_simd},
    marks::Marks,
    welded::hand_out,
};
use crate::{Error, Output, Result, Vectors, Weld, recycle::recycled};

/// The sum of `n` normals is within 2e-5 rad if it is `n²` times this part of the largest component.
const TRUSTED: f32 = 1.0 / 256.0;

/// The counterpart of `NOISE` in `shaders/scatter/sums.wgsl`.
const CANCELLED: f64 = 1.0 / (1 << 17) as f64;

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

fn outline(weld: &Weld, normals: Vectors<'_, 3>, mut output: Output<'_>) -> Result<()> {
    Error::check_length("normals", weld.groups.len(), normals.len())?;
    output.check_for_normals(normals.len())?;
    let (mut sums, mut doubts) = (recycled!(Vec4), recycled!(u32));
    // Adding to -0 changes no bit, and the count of a vertex alone ends at zero. So its sum is already its result.
    sums.resize(weld.group_count.next_multiple_of(LANES), Vec4::new(-0.0, -0.0, -0.0, -1.0));
    let largest = with_simd!(simd => add(simd, &weld.groups, Singles::of_vectors(&normals), &mut sums));
    with_simd!(simd => finish(simd, sums.as_chunks_mut().0, largest, &mut doubts));
    hand_out(weld, &sums, &mut output);
    if !doubts.is_empty() {
        redo(weld, normals, &doubts, output);
    }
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

/// Turns the sums into normals, and lists the doubtful ones.
#[inline(always)]
fn finish<S: Simd>(simd: S, sums: &mut [Eight<Vec4>], largest: f32, doubts: &mut Vec<u32>) {
    let least = (largest + LEAST_BOUND) * TRUSTED;
    for (number, eight) in sums.iter_mut().enumerate() {
        let (sum, others) = Lanes::split(simd, *eight);
        let is_alone = others.simd_le(0.0);
        if is_alone.all_true() && largest.is_finite() {
            continue;
        }
        let (length, count) = (sum.length(), others + 1.0);
        *eight = Lanes::select(is_alone, sum, sum.unit(length)).join(f32x8::splat(simd, 0.0));
        let is_trusted = (is_alone | length.simd_ge(count * count * least)) & length.simd_lt(f32::INFINITY);
        items_without(is_trusted).for_each(|item| doubts.push((number * LANES + item) as u32));
    }
}

/// Rewrites the vertices of the groups in `doubts`.
fn redo(weld: &Weld, normals: Vectors<'_, 3>, doubts: &[u32], mut output: Output<'_>) {
    let own = |vertex| Some(normals.vec3(vertex)).filter(|normal| normal.is_finite()).unwrap_or_default();
    let (marks, mut vertices) = (Marks::new(&(0..weld.group_count as u32), doubts), recycled!(usize));
    marks.find(&weld.groups, &mut vertices);
    let doubt_at = |vertex: usize| marks.get(weld.groups[vertex]) as usize - 1;
    // The sum, the size of its largest term, and the number of terms.
    let mut sums = recycled!((DVec3, f32, u32));
    sums.resize(doubts.len(), Default::default());
    for &vertex in vertices.iter() {
        let ((sum, size, count), normal) = (&mut sums[doubt_at(vertex)], own(vertex));
        (*sum, *size, *count) = (*sum + normal.as_dvec3(), size.max(normal.abs().max_element()), *count + 1);
    }
    let mut shared = recycled!(Option<Vec3A>);
    shared.extend(sums.iter().map(|&(sum, size, count)| {
        let length = sum.length();
        (count > 1 && length > CANCELLED * f64::from(size)).then(|| (sum / length + 0.0).as_vec3a())
    }));
    for &vertex in vertices.iter() {
        let normal = shared[doubt_at(vertex)].unwrap_or_else(|| own(vertex));
        output.part(vertex..vertex + 1).store([normal.extend(0.0)]);
    }
}
