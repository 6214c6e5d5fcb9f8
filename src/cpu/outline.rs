use glam::DVec3;

use crate::{Error, Output, Result, Vectors, Weld};

/// Normals that close an inverted hull: the normalized sum of the `normals` in each weld group.
///
/// A vertex keeps its own normal if it is alone, or if its group's cancel, as on the two sides of a
/// sheet. A normal that is not finite counts as zero.
///
/// # Errors
/// If `normals` or `output` has another length than the weld.
pub fn outline_into<'a>(weld: &Weld, normals: impl Into<Vectors<'a, 3>>, output: impl Into<Output<'a>>) -> Result<()> {
    /// The counterpart of `NOISE` in `shaders/scatter/sums.wgsl`.
    const CANCELLED: f64 = 1.0 / (1 << 17) as f64;
    let (normals, mut output) = (normals.into(), output.into());
    Error::check_length("normals", weld.groups.len(), normals.len())?;
    output.check_for_normals(normals.len())?;
    let own = |vertex| Some(normals.vec3(vertex)).filter(|normal| normal.is_finite()).unwrap_or_default();
    // The sum, the size of its largest term, and the number of terms.
    let mut groups = vec![(DVec3::ZERO, 0f32, 0u32); weld.group_count];
    for (vertex, &group) in weld.groups.iter().enumerate() {
        let ((sum, size, count), normal) = (groups[group as usize], own(vertex));
        groups[group as usize] = (sum + normal.as_dvec3(), size.max(normal.abs().max_element()), count + 1);
    }
    output.store(weld.groups.iter().enumerate().map(|(vertex, &group)| {
        let (sum, size, count) = groups[group as usize];
        let length = sum.length();
        let is_shared = count > 1 && length > CANCELLED * f64::from(size);
        if is_shared { (sum / length + 0.0).as_vec3a() } else { own(vertex) }.extend(0.0)
    }));
    Ok(())
}
