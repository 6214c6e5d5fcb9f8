use glam::{DVec3, Vec3A};

use crate::{Error, Output, Result, Vectors, Weld};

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
    /// The counterpart of `NOISE` in `shaders/scatter/sums.wgsl`.
    const CANCELLED: f64 = 1.0 / (1 << 17) as f64;
    Error::check_length("normals", weld.groups.len(), normals.len())?;
    output.check_for_normals(normals.len())?;
    let own = |vertex| Some(normals.vec3(vertex)).filter(|normal| normal.is_finite()).unwrap_or_default();
    // The sum, the size of its largest term, and the number of terms. Adding to -0 changes no bit.
    let mut sums = vec![(DVec3::splat(-0.0), 0f32, 0u32); weld.group_count];
    for (vertex, &group) in weld.groups.iter().enumerate() {
        let ((sum, size, count), normal) = (&mut sums[group as usize], own(vertex));
        let largest = normal.abs().max_element();
        (*sum, *size, *count) = (*sum + normal.as_dvec3(), size.max(largest), *count + 1);
    }
    // NaN where they cancel.
    let finish = |(sum, size, count): (DVec3, f32, u32)| {
        if count == 1 {
            return sum.as_vec3a();
        }
        let length = sum.length();
        if length > CANCELLED * f64::from(size) { (sum / length + 0.0).as_vec3a() } else { Vec3A::NAN }
    };
    let shared: Vec<_> = sums.into_iter().map(finish).collect();
    output.store(weld.groups.iter().enumerate().map(|(vertex, &group)| {
        let normal = shared[group as usize];
        if normal.x.is_nan() { own(vertex) } else { normal }.extend(0.0)
    }));
    Ok(())
}
