//! Decides what a file's surface needs, and has it computed. It knows no format.

pub(crate) mod audit;
pub(crate) mod borders;
mod settings;
mod smoothing;
mod surface;
mod tangents;

use glam::Vec3;

pub use self::settings::{Backend, Settings, Summary, Tangents, Tolerance};
use self::smoothing::Smoothed;
pub(crate) use self::surface::{Deltas, Morphed, Placement, Shaded, Stored, Surface};
use crate::{Error, Geometry, Options, Report, Result, Weight, Weld, cpu};

/// Marks a vertex with no usable face, until it is known whether it needs the fallback.
const NONE: [f32; 3] = [0.0; 3];

/// Shades the surfaces of one file, and keeps count.
pub(crate) struct Shader<'a> {
    pub settings: Settings,
    pub backend: Backend<'a>,
    pub summary: Summary,
    /// Normals that neighbouring tiles share, for the surfaces that are still to come.
    pub borders: &'a [borders::Border],
    surface_count: usize,
}

impl<'a> Shader<'a> {
    pub fn new(settings: &Settings, backend: Backend<'a>) -> Result<Self> {
        settings.options.check()?;
        Ok(Self { settings: *settings, backend, summary: Summary::default(), borders: &[], surface_count: 0 })
    }

    pub fn shade(&mut self, surface: &Surface<'_>) -> Result<Shaded> {
        let kept = surface.normals.by_vertex().filter(|_| !self.settings.replaces_normals());
        let is_complete = kept.is_some_and(|kept| kept[..surface.lit_count].iter().all(cpu::is_usable));
        let (smoothed, mut normals, report) = match kept {
            Some(kept) if is_complete && surface.targets.is_empty() => {
                (Smoothed::as_it_is(surface), kept.to_vec(), Report::default())
            }
            _ => self.smooth(surface)?,
        };
        let targets = surface.targets.iter().map(|target| self.morph(&smoothed, &normals, target));
        let targets = targets.collect::<Result<_>>()?;

        let has_borders = self.apply_borders(&smoothed.geometry(), &mut normals);

        let lit_copies = smoothed.copies().iter().filter(|&&original| (original as usize) < surface.lit_count).count();
        let stored = kept.map_or(&[][..], |kept| &kept[..surface.lit_count]);
        let kept_count = cpu::keep_usable(&mut normals, stored);
        self.count(&report, surface.lit_count + lit_copies - kept_count, kept_count);
        if kept_count == 0 && surface.lit_count > 0 {
            self.summary.backward_corners +=
                cpu::backward_corners(&smoothed.geometry(), &normals, self.settings.options.winding);
        }
        if report.fallbacks > 0 || has_borders {
            let (lit, rest) = normals.split_at_mut(surface.lit_count);
            self.summary.fallbacks += self.fall_back(lit);
            self.fall_back(rest);
        }

        let outline = self.settings.outline.then(|| self.outline(surface, &smoothed, &normals)).transpose()?;
        let mut shaded = Shaded { split: None, normals, tangents: None, outline, targets };
        self.add_tangents(surface, smoothed, &mut shaded)?;
        Ok(shaded)
    }

    fn apply_borders(&mut self, geometry: &Geometry<'_>, normals: &mut [[f32; 3]]) -> bool {
        let own;
        (own, self.borders) =
            self.borders.split_at(self.borders.partition_point(|border| border.surface <= self.surface_count));
        own.iter().for_each(|border| normals[geometry.faces.vertex_at(border.corner) as usize] = border.normal);
        self.surface_count += 1;
        !own.is_empty()
    }

    /// The normals of a soup's faces, where `normals` has none worth keeping.
    pub fn shade_facets(&mut self, soup: &Geometry<'_>, normals: &mut [[f32; 3]]) -> Result<()> {
        let keeps = |normal: &[f32; 3]| !self.settings.replaces_normals() && cpu::is_usable(normal);
        let kept = normals.iter().filter(|normal| keeps(normal)).count();
        let mut report = Report::default();
        if kept < normals.len() {
            let by_corner;
            (by_corner, report) = self.compute(soup, Weight::Area)?;
            let pairs = normals.iter_mut().zip(by_corner.iter().step_by(3));
            pairs.filter(|(normal, _)| !keeps(normal)).for_each(|(normal, computed)| *normal = *computed);
            self.summary.fallbacks += self.fall_back(normals);
        }
        self.count(&report, normals.len() - kept, kept);
        Ok(())
    }

    fn count(&mut self, report: &Report, computed: usize, kept: usize) {
        self.summary.computed += computed as u64;
        self.summary.kept += kept as u64;
        self.summary.non_finite_faces += report.non_finite_faces;
        self.summary.polygons_on_cpu |= report.polygons_on_cpu;
    }

    fn fall_back(&self, normals: &mut [[f32; 3]]) -> u64 {
        let mut count = 0;
        for normal in normals.iter_mut().filter(|normal| **normal == NONE) {
            (*normal, count) = (self.settings.options.fallback, count + 1);
        }
        count
    }

    fn compute(&self, geometry: &Geometry<'_>, weight: Weight) -> Result<(Vec<[f32; 3]>, Report)> {
        let count = geometry.positions.len();
        let mut normals = bytemuck::allocation::try_zeroed_vec(count).map_err(|()| Error::OutOfMemory("the host"))?;
        let report =
            (self.backend)(geometry, &mut normals, &Options { weight, fallback: NONE, ..self.settings.options })?;
        Ok((normals, report))
    }

    /// How a morph target changes the normals. It is zero where either shape has none.
    fn morph(&self, smoothed: &Smoothed<'_>, base: &[[f32; 3]], target: &surface::Target<'_>) -> Result<Deltas> {
        let positions = smoothed.extend(target(Morphed::Positions)?);
        let (mut normals, _) = self.compute(&smoothed.with_positions(&positions), self.settings.options.weight)?;
        for (normal, &base) in normals.iter_mut().zip(base) {
            *normal =
                if *normal == NONE || base == NONE { NONE } else { (Vec3::from(*normal) - Vec3::from(base)).into() };
        }
        Ok(Deltas { normals, tangents: None })
    }

    /// Angle-weighted over all faces at each position. Where those cancel, the shading normal.
    fn outline(
        &mut self,
        surface: &Surface<'_>,
        smoothed: &Smoothed<'_>,
        normals: &[[f32; 3]],
    ) -> Result<Vec<[f32; 3]>> {
        let positions = surface.geometry.positions;
        let weld = Weld::within(positions, self.settings.weld.unwrap_or_default().resolve(positions))?;
        let mut outline = smoothed.extend(self.compute(&surface.geometry.welded(&weld), Weight::Angle)?.0);
        outline
            .iter_mut()
            .zip(normals)
            .filter(|(outline, _)| **outline == NONE)
            .for_each(|(outline, normal)| *outline = *normal);
        self.fall_back(&mut outline);
        self.summary.outline_normals += outline.len() as u64;
        Ok(outline)
    }
}
