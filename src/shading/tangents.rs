//! Tangents for a surface whose normals are done, and for its morph targets.

use glam::{Vec3, Vec3A, Vec4};

use super::{Morphed, Shaded, Shader, Surface, Tangents, smoothing::Smoothed};
use crate::{Geometry, Result, Split, UvOrigin, cpu};

impl Shader<'_> {
    /// Also gives `shaded` its split: the smoothing's, and then MikkTSpace's.
    pub(super) fn add_tangents(
        &mut self,
        surface: &Surface<'_>,
        smoothed: Smoothed<'_>,
        shaded: &mut Shaded,
    ) -> Result<()> {
        let is_refreshed = surface.tangents.is_some() && self.settings.replaces_normals();
        if self.settings.tangents.is_none() && !is_refreshed {
            shaded.split = smoothed.into_split();
            return Ok(());
        }
        let count = surface.geometry.positions.len();
        let (uvs, origin) = surface
            .uvs
            .map_or_else(|| (vec![[f32::NAN; 2]; count], UvOrigin::TopLeft), |(uvs, origin)| (uvs.to_vec(), origin));
        let mut uvs = smoothed.extend(uvs);
        let (second, mut tangents) = self.tangents(&smoothed.geometry(), &shaded.normals, &uvs, origin)?;
        shaded.split = smoothed.into_split();
        if let Some(second) = second {
            let deltas = shaded.targets.iter_mut().map(|deltas| &mut deltas.normals);
            deltas.chain([&mut shaded.normals]).chain(&mut shaded.outline).for_each(|values| second.extend(values));
            second.extend(&mut uvs);
            shaded.split = Some(shaded.split.take().into_iter().fold(second, |second, first| first.then(second)));
        }

        let (faces, copies) =
            shaded.split.as_ref().map_or((surface.geometry.faces, &[][..]), |split| (split.faces(), split.copies()));
        for (target, deltas) in surface.targets.iter().zip(&mut shaded.targets) {
            let mut positions = target(Morphed::Positions)?;
            shaded.split.iter().for_each(|split| split.extend(&mut positions));
            let morphed = |(&base, &delta)| (Vec3::from(base) + Vec3::from(delta)).normalize_or_zero().into();
            let normals: Vec<_> = shaded.normals.iter().zip(&deltas.normals).map(morphed).collect();
            let geometry = Geometry::from_views(crate::Positions::new(&positions), faces);
            let (_, morphed) = self.tangents(&geometry, &normals, &uvs, origin)?;
            let delta = |(&morphed, &base)| (Vec4::from(morphed) - Vec4::from(base)).truncate().into();
            deltas.tangents = Some(morphed.iter().zip(&tangents).map(delta).collect());
        }

        if let Some(stored) = surface.tangents {
            let originals = (0..count).chain(copies.iter().map(|&original| original as usize));
            for (vertex, original) in originals.enumerate().filter(|&(vertex, _)| uvs[vertex][0].is_nan()) {
                tangents[vertex] = turned_to(shaded.normals[vertex], stored[original]);
            }
        }
        shaded.tangents = Some(tangents);
        Ok(())
    }

    fn tangents(
        &self,
        geometry: &Geometry<'_>,
        normals: &[[f32; 3]],
        uvs: &[[f32; 2]],
        origin: UvOrigin,
    ) -> Result<(Option<Split>, Vec<[f32; 4]>)> {
        if self.settings.tangents.unwrap_or(Tangents::Usual).is_fast(origin) {
            let mut tangents = vec![[0.0; 4]; normals.len()];
            cpu::tangents_into(geometry, normals, uvs, &mut tangents, origin)?;
            return Ok((None, tangents));
        }
        // MikkTSpace takes its sign from the winding.
        let (split, mut tangents) = cpu::mikktspace(geometry, normals, uvs, origin)?;
        tangents.iter_mut().for_each(|tangent| tangent[3] *= self.settings.options.winding.sign());
        Ok((Some(split), tangents))
    }
}

impl Tangents {
    /// glTF, whose origin is at the top, specifies MikkTSpace.
    fn is_fast(self, origin: UvOrigin) -> bool {
        self == Self::Fast || self == Self::Usual && origin == UvOrigin::BottomLeft
    }
}

/// With no texture coordinates to make a tangent from, the stored one is made perpendicular.
fn turned_to(normal: [f32; 3], stored @ [x, y, z, w]: [f32; 4]) -> [f32; 4] {
    let direction = Vec3A::new(x, y, z);
    let (_, tangent, _) = cpu::orthonormal(normal.into(), direction.normalize_or_zero());
    if tangent.abs_diff_eq(direction, 1e-6) { stored } else { tangent.extend(1f32.copysign(w)).into() }
}
