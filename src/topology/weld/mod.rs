//! Groups of vertices that share one sum.

mod equal;
mod nearby;

use glam::DVec3;

pub(crate) use self::{equal::number_equal_keys, nearby::Sets};
use super::adjacency::Groups;
use crate::{
    Error, Positions, Result, Vectors,
    cpu::access::{Access, Singles},
};

/// Groups of vertices that share one sum, so that seams vanish and every copy gets the same bits.
///
/// Build it once, in the rest pose, and reuse it as the mesh deforms. Faces keep their own
/// positions: only sums are shared.
///
/// ```
/// use wgpu_normals::{Geometry, Options, Positions, Weld, cpu};
/// let roof = [[-1., 0., 0.], [0., 0., 1.], [0., 2., 1.], [0., 0., 1.], [1., 0., 0.], [0., 2., 1f32]];
/// let weld = Weld::exact(Positions::new(&roof))?;
/// let normals = cpu::normals(&Geometry::unindexed(&roof).welded(&weld), &Options::default())?;
/// assert_eq!(normals[1], [0.0, 0.0, 1.0]);
/// # Ok::<(), wgpu_normals::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weld {
    pub(crate) groups: Vec<u32>,
    pub(crate) group_count: usize,
}

impl Weld {
    /// Groups vertices with equal positions. -0 equals +0, and a non-finite position equals none.
    ///
    /// # Errors
    /// If there are 2³² vertices or more.
    pub fn exact(positions: Positions<'_>) -> Result<Self> {
        Error::check_vertex_count(positions.len())?;
        // Adding zero turns -0 into +0.
        Ok(if positions.is_f64 {
            number_equal_keys::<3>(positions.len(), move |vertex| {
                let point = DVec3::from(positions.get(vertex));
                point.is_finite().then(|| bytemuck::cast(point + 0.0))
            })
        } else {
            const Z_BITS: u64 = u64::from_ne_bytes([0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0]);
            let singles = Singles::new(&positions);
            number_equal_keys::<2>(positions.len(), move |vertex| {
                let point = singles.point(vertex as u32) + 0.0;
                let [low, high]: [u64; 2] = bytemuck::cast(point);
                // Zero times a number that is not finite is NaN. This is quicker than three tests.
                ((point * 0.0).is_nan_mask().bitmask() & 0b111 == 0).then_some([low, high & Z_BITS])
            })
        })
    }

    /// Groups vertices that are joined by a chain of steps no longer than `tolerance`.
    ///
    /// # Errors
    /// If the tolerance is negative or not finite, or there are 2³² vertices or more.
    pub fn within(positions: Positions<'_>, tolerance: f64) -> Result<Self> {
        Error::require((0.0..f64::INFINITY).contains(&tolerance), "the tolerance", "finite and not negative")?;
        let exact = Self::exact(positions)?;
        if tolerance == 0.0 {
            return Ok(exact);
        }
        let leaders = exact.leaders();
        let mut sets = Sets::new(exact.group_count);
        sets.join_near(|group| positions.get(leaders[group] as usize).into(), tolerance);
        Ok(sets.merge(exact))
    }

    /// Groups vertices with equal keys.
    ///
    /// # Errors
    /// If there are 2³² vertices or more.
    pub fn by_key(keys: &[u32]) -> Result<Self> {
        Error::check_vertex_count(keys.len())?;
        Ok(number_equal_keys(keys.len(), |vertex| Some([keys[vertex].into()])))
    }

    /// Divides each group by its authored `normals`, so that smooth stays smooth and hard stays
    /// hard. Vertices stay together where steps of at most `angle` radians join their normals. A
    /// vertex whose normal is zero or not finite ends up alone.
    ///
    /// # Errors
    /// If `normals` has another length, or the angle is not from 0 to π.
    pub fn keeping_hard_edges<'a>(&self, normals: impl Into<Vectors<'a, 3>>, angle: f32) -> Result<Self> {
        let normals = normals.into();
        Error::check_length("normals", self.groups.len(), normals.len())?;
        let chord = 2.0 * (checked_angle(angle)? / 2.0).sin();
        let (members, mut sets, mut points) = (self.members(), Sets::new(self.groups.len()), Vec::new());
        for members in (0..self.group_count).map(|group| members.get(group)).filter(|members| members.len() > 1) {
            let direction = |&vertex: &u32| normals.vec3(vertex as usize).as_dvec3().try_normalize().zip(Some(vertex));
            points.clear();
            points.extend(members.iter().filter_map(direction));
            sets.join_among(&mut points, chord);
        }
        Ok(sets.merge(Self::apart(self.groups.len())))
    }

    /// Each vertex's group, from zero up to [`group_count`](Self::group_count).
    pub fn groups(&self) -> &[u32] {
        &self.groups
    }

    /// The number of groups. A vertex alone is one too.
    pub fn group_count(&self) -> usize {
        self.group_count
    }

    /// Groups the vertices that either weld groups.
    pub(crate) fn joined(self, other: &Self) -> Self {
        let (leaders, mut sets) = (other.leaders(), Sets::new(self.group_count));
        self.groups
            .iter()
            .zip(&other.groups)
            .for_each(|(&ours, &theirs)| sets.join(ours, self.groups[leaders[theirs as usize] as usize]));
        sets.merge(self)
    }

    /// Every vertex alone.
    pub(crate) fn apart(vertex_count: usize) -> Self {
        Self { groups: (0..vertex_count as u32).collect(), group_count: vertex_count }
    }

    pub(crate) fn joins_any(&self) -> bool {
        self.group_count < self.groups.len()
    }

    pub(crate) fn check_length(&self, vertex_count: usize) -> Result<()> {
        Error::check_length("vertices for the weld", self.groups.len(), vertex_count)
    }

    /// Each group's least vertex.
    pub(crate) fn leaders(&self) -> Vec<u32> {
        let mut leaders = vec![0; self.group_count];
        self.groups.iter().enumerate().rev().for_each(|(vertex, &group)| leaders[group as usize] = vertex as u32);
        leaders
    }

    /// Each group's vertices, in increasing order.
    pub(crate) fn members(&self) -> Groups<u32> {
        Groups::collect(self.group_count, |members| {
            (0..).zip(&self.groups).for_each(|(vertex, &group)| members.push(group as usize, vertex));
        })
    }

    /// Numbers the groups in the order of their least vertices, given a label for each vertex.
    /// `numbers` holds a zero for each possible label.
    fn from_labels(mut labels: Vec<u32>, numbers: &mut [u32]) -> Self {
        let mut count = 0;
        for label in &mut labels {
            let number = &mut numbers[*label as usize];
            let is_new = *number == 0;
            count += u32::from(is_new);
            *number = if is_new { count } else { *number };
            *label = *number - 1;
        }
        Self { groups: labels, group_count: count as usize }
    }
}

pub(super) fn checked_angle(angle: f32) -> Result<f64> {
    Error::require((0.0..=std::f32::consts::PI).contains(&angle), "the angle", "from 0 to π radians")?;
    Ok(angle.into())
}
