//! Which corners of a surface are smooth with each other.

use glam::Vec3;

use super::{Morphed, NONE, Shader, Surface};
use crate::{Creased, Geometry, Positions, Report, Result, Split, Weld};

/// Stored normals this many radians apart were authored as one.
const AUTHORED_ANGLE: f32 = 1e-2;

/// Summing the same faces in other groups changes a normal by less than this.
const REPRODUCED: f32 = 2e-6;

pub enum Smoothed<'a> {
    Whole(Geometry<'a>, Option<Weld>),
    Split(Creased),
}

impl<'a> Smoothed<'a> {
    pub fn as_it_is(surface: &Surface<'a>) -> Self {
        Self::Whole(surface.geometry, None)
    }

    pub fn geometry(&self) -> Geometry<'_> {
        match self {
            Self::Whole(geometry, weld) => weld.iter().fold(*geometry, Geometry::welded),
            Self::Split(creased) => creased.geometry(),
        }
    }

    pub fn with_positions<'b>(&'b self, positions: &'b [[f32; 3]]) -> Geometry<'b> {
        Geometry { positions: Positions::new(positions), ..self.geometry() }
    }

    pub fn copies(&self) -> &[u32] {
        if let Self::Split(creased) = self { creased.split.copies() } else { &[] }
    }

    /// Adds the values of the copies to those of the originals.
    pub fn extend<T: Copy>(&self, mut values: Vec<T>) -> Vec<T> {
        if let Self::Split(creased) = self {
            creased.split.extend(&mut values);
        }
        values
    }

    pub fn into_split(self) -> Option<Split> {
        if let Self::Split(creased) = self { Some(creased.split) } else { None }
    }
}

impl Shader<'_> {
    /// The smoothing that the settings and the file ask for, and its normals.
    pub(super) fn smooth<'s>(&self, surface: &Surface<'s>) -> Result<(Smoothed<'s>, Vec<[f32; 3]>, Report)> {
        let (settings, geometry) = (&self.settings, surface.geometry);
        if let Some(stored) =
            surface.normals.by_vertex().filter(|_| surface.keeps_authored_smoothing && !settings.welds())
        {
            return self.smooth_as_authored(surface, stored);
        }
        let tolerance = settings.welds().then(|| settings.weld.unwrap_or_default().resolve(geometry.positions));
        let weld = tolerance.map(|tolerance| Weld::within(geometry.positions, tolerance)).transpose()?;
        let welded = weld.iter().fold(geometry, Geometry::welded);
        let smoothed = match (settings.crease, surface.smoothing_groups) {
            (Some(angle), _) => Smoothed::Split(Creased::new(&welded, angle)?),
            (None, Some(groups)) => Smoothed::Split(Creased::by_smoothing_groups(&welded, groups)?),
            (None, None) => Smoothed::Whole(geometry, weld),
        };
        let (normals, report) = self.compute(&smoothed.geometry(), settings.options.weight)?;
        Ok((smoothed, normals, report))
    }

    /// New normals may nearly agree where the stored ones did not, and a second run would then join
    /// them. So normals that their own exact smoothing reproduces are left as they are.
    fn smooth_as_authored<'s>(
        &self,
        surface: &Surface<'s>,
        stored: &[[f32; 3]],
    ) -> Result<(Smoothed<'s>, Vec<[f32; 3]>, Report)> {
        let (geometry, exact) = (surface.geometry, Weld::exact(surface.geometry.positions)?);
        let weld_within = |angle| {
            let by_base = exact.keeping_hard_edges(stored, angle)?;
            let by_targets = surface
                .targets
                .iter()
                .try_fold(by_base, |weld, target| weld.keeping_hard_edges(&target(Morphed::Normals)?, angle));
            by_targets.map(|weld| geometry.weld.into_iter().fold(weld, Weld::joined))
        };
        let mut weld = weld_within(0.0)?;
        let (mut normals, mut report) = self.compute(&geometry.welded(&weld), self.settings.options.weight)?;
        let is_reproduced = |(&normal, &stored): (&[f32; 3], &[f32; 3])| {
            Vec3::from(if normal == NONE { self.settings.options.fallback } else { normal })
                .abs_diff_eq(stored.into(), REPRODUCED)
        };
        if normals.iter().zip(&stored[..surface.lit_count]).all(is_reproduced) {
            normals
                .iter_mut()
                .zip(&stored[..surface.lit_count])
                .filter(|(normal, _)| **normal != NONE)
                .for_each(|(normal, stored)| *normal = *stored);
        } else if let Some(wider) =
            Some(weld_within(AUTHORED_ANGLE)?).filter(|wider| wider.group_count < weld.group_count)
        {
            (normals, report) = self.compute(&geometry.welded(&wider), self.settings.options.weight)?;
            weld = wider;
        }
        Ok((Smoothed::Whole(geometry, Some(weld)), normals, report))
    }
}
