//! Normals along the borders between tiles.
//!
//! The faces at all open edges of all tiles form one small mesh, which is welded and shaded once.
//! Its normals then replace the tiles' own at those edges, so both sides get the same bits.

use glam::{DAffine3, DVec3, Vec3};

use super::{Shader, Stored, Surface};
use crate::{Geometry, Positions, Result, Weld, formats::FaceList};

/// The normal at a corner of one of a file's surfaces.
#[derive(Clone, Copy)]
pub struct Border {
    pub surface: usize,
    pub corner: usize,
    pub normal: [f32; 3],
}

/// The faces at the borders, as a soup in the scene's space.
#[derive(Default)]
pub struct Rim {
    positions: Vec<[f64; 3]>,
    faces: FaceList,
    smoothing_groups: Vec<u32>,
    /// The file, the number in it, and the transform of each surface.
    surfaces: Vec<(usize, usize, DAffine3)>,
    /// For each corner on a border: its surface, its number there, and its number here.
    corners: Vec<[usize; 3]>,
}

impl Rim {
    pub fn add(&mut self, file: usize, number: usize, surface: &Surface<'_>) -> Result<()> {
        let Geometry { positions, faces, .. } = surface.geometry;
        let transform = surface.placements.first().map_or(DAffine3::IDENTITY, |placement| placement.transform);
        let (weld, is_mirrored) = (Weld::exact(positions)?, transform.matrix3.determinant() < 0.0);
        let open_edges = open_edges(&surface.geometry, &weld);
        let (is_on_border, mut face_numbers) =
            (|vertex: u32| open_edges[weld.groups[vertex as usize] as usize] != 0, 0..);
        faces.for_each_of(0..faces.len(), |first, vertices| {
            let face = face_numbers.next().unwrap_or_default();
            if !vertices.iter().copied().any(is_on_border) {
                return;
            }
            for place in (0..vertices.len()).map(|step| if is_mirrored { vertices.len() - 1 - step } else { step }) {
                self.corners.extend(is_on_border(vertices[place]).then_some([
                    self.surfaces.len(),
                    first + place,
                    self.positions.len(),
                ]));
                self.faces.indices.push(self.positions.len() as u32);
                self.positions.push(transform.transform_point3(positions.get(vertices[place] as usize).into()).into());
            }
            self.faces.end_face();
            self.smoothing_groups.push(surface.smoothing_groups.map_or(1, |groups| groups[face]));
        });
        self.surfaces.push((file, number, transform));
        Ok(())
    }

    /// The borders of each file, in the order of its surfaces.
    pub fn shade(&self, shader: &Shader<'_>, file_count: usize) -> Result<Vec<Vec<Border>>> {
        let geometry = Geometry::from_views(Positions::new(&self.positions), self.faces.view()?);
        let has_groups = self.smoothing_groups.iter().any(|&group| group != 1);
        let surface = Surface {
            smoothing_groups: has_groups.then_some(&self.smoothing_groups),
            ..Surface::new(geometry, Stored::Nothing)
        };
        // A soup has no vertex to split, so its corners keep their numbers.
        let (_, normals, _) = shader.smooth(&surface)?;
        let mut borders = vec![Vec::new(); file_count];
        for &[surface, corner, ours] in &self.corners {
            let (file, surface, transform) = self.surfaces[surface];
            let turned = || {
                (transform.matrix3.transpose() * DVec3::from(Vec3::from(normals[ours])))
                    .normalize_or_zero()
                    .as_vec3()
                    .into()
            };
            let normal = if transform.matrix3 == glam::DMat3::IDENTITY { normals[ours] } else { turned() };
            borders[file].push(Border { surface, corner, normal });
        }
        Ok(borders)
    }
}

/// For each group, a value that is zero unless it has an open edge. An edge with two faces adds
/// the same bits to each of its ends twice, and they cancel.
fn open_edges(geometry: &Geometry<'_>, weld: &Weld) -> Vec<u32> {
    let bits = |group: u32| (group.wrapping_add(1).wrapping_mul(0x9E37_79B1)).rotate_left(15).wrapping_mul(0x85EB_CA6B);
    let mut open = vec![0; weld.group_count];
    geometry.faces.through(&weld.groups).for_each(|face| {
        for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
            open[from as usize] ^= bits(to);
            open[to as usize] ^= bits(from);
        }
    });
    open
}
