//! Duplicates vertices along sharp edges.
//!
//! The corners round a welded vertex fall into **sectors**: sets that smooth edges join. Each
//! sector becomes a weld group, and a vertex with corners in several gets a copy for each.

mod cuts;
mod sectors;

use self::cuts::Cutter;
use super::{schedule::Schedule, weld::checked_angle};
use crate::{Geometry, Positions, Result, Split, Weld, cpu, parallel, recycle::recycled};

/// An edge this close to the angle stays smooth, so that rounding does not decide ties.
const TIE: f64 = 1e-3;

/// A mesh whose vertices are duplicated along its sharp edges.
///
/// ```
/// use wgpu_normals::{Creased, Geometry, Options, cpu};
/// let roof = [[0., 0., 1.], [0., 2., 1.], [-1., 0., 0.], [1., 0., 0f32]];
/// let creased = Creased::new(&Geometry::new(&roof, &[2u32, 0, 1, 0, 3, 1]), 60f32.to_radians())?;
/// let normals = cpu::normals(&creased.geometry(), &Options::default())?;
/// let colours = creased.split().apply(&["red", "green", "blue", "white"])?;
/// assert_eq!((normals.len(), &colours[4..]), (6, &["red", "green"][..]));
/// # Ok::<(), wgpu_normals::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Creased {
    pub(crate) split: Split,
    pub(crate) weld: Weld,
    positions: Vec<u8>,
    is_f64: bool,
}

impl Creased {
    /// Splits the edges whose faces meet at more than `angle` radians. Zero gives flat shading.
    ///
    /// Faces share an edge if they share its vertices or, in a [welded](Geometry::welded) geometry,
    /// their groups. Weld a soup or a mesh with UV seams first.
    ///
    /// # Errors
    /// If an index is out of range, or the angle is not from 0 to π.
    pub fn new(geometry: &Geometry<'_>, angle: f32) -> Result<Self> {
        let limit = checked_angle(angle)? + TIE;
        geometry.check()?;
        let (slots, slot_count) = geometry.slots();
        let mut room = recycled!(u32);
        let slots = slots.decoded(&mut room);
        let schedule = Schedule::new(&slots, slot_count)?;
        let mut split = Split::none(&geometry.faces, geometry.positions.len())?;
        let mut weld = geometry.weld.cloned().unwrap_or_else(|| Weld::apart(slot_count));
        if limit < std::f64::consts::PI {
            let normals = cpu::face_normals(geometry);
            let cutter = Cutter::new(&split, slots, &normals, limit);
            let runs =
                parallel::map_ranges(slot_count, schedule.run_len(slot_count), |run| cutter.cut(&schedule.run(run)));
            runs.iter().try_for_each(|cuts| cuts.apply(&mut split, &mut weld))?;
        }
        Ok(Self::of(geometry.positions, split, weld))
    }

    /// Splits the vertices where faces of different groups meet. Each face of group zero is flat.
    pub(crate) fn by_smoothing_groups(geometry: &Geometry<'_>, groups: &[u32]) -> Result<Self> {
        let mut split = Split::none(&geometry.faces, geometry.positions.len())?;
        let key = |face: usize| if groups[face] == 0 { 1 << 32 | face as u64 } else { groups[face].into() };
        let keys: Vec<u64> = (0..groups.len()).flat_map(|face| split.corners(face).map(move |_| key(face))).collect();
        let samples = split.separate(|corner| Some([keys[corner], 0]))?;
        let (slots, _) = geometry.slots();
        let weld = super::weld::number_equal_keys(samples.len(), |vertex| {
            Some([slots.slot(split.remap[vertex]).into(), keys[samples[vertex]? as usize]])
        });
        Ok(Self::of(geometry.positions, split, weld))
    }

    fn of(positions: Positions<'_>, split: Split, weld: Weld) -> Self {
        Self { positions: positions.gathered(&split.remap), is_f64: positions.is_f64, split, weld }
    }

    /// The new mesh, welded along its smooth edges, for any of the functions that make normals.
    pub fn geometry(&self) -> Geometry<'_> {
        Geometry::from_views(Positions::packed(&self.positions, self.is_f64), self.split.faces()).welded(&self.weld)
    }

    /// The new indices, and the remap for the other attributes.
    pub fn split(&self) -> &Split {
        &self.split
    }

    /// Which of the new vertices are smooth with each other, to reuse as the mesh deforms.
    pub fn weld(&self) -> &Weld {
        &self.weld
    }
}
