//! Finds faults in a surface as it is stored.

use glam::Vec3;

use super::Surface;
use crate::{Result, Weld, cpu, topology::adjacency::Groups};

/// What [`check`](crate::files::check) found. All but the first two counts are faults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audit {
    /// Vertices in the file.
    pub vertices: u64,
    /// Faces in the file.
    pub faces: u64,
    /// Lit vertices with a corner that has no normal.
    pub missing_normals: u64,
    /// Normals in use that are zero, NaN or infinite.
    pub invalid_normals: u64,
    /// Normals in use whose length is more than 2% from one.
    pub non_unit_normals: u64,
    /// Normals that point behind every face that uses them.
    pub reversed_normals: u64,
    /// Edges whose two faces are wound in opposite ways.
    pub miswound_edges: u64,
    /// Faces with no area, or with a position that is not finite.
    pub degenerate_faces: u64,
}

/// What is known of a stored normal, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Facing {
    Unknown,
    Behind,
    InFront,
}

impl Audit {
    /// Each kind of fault: its name, and how many there are.
    pub fn faults(&self) -> [(&'static str, u64); 6] {
        [
            ("missing_normals", self.missing_normals),
            ("invalid_normals", self.invalid_normals),
            ("non_unit_normals", self.non_unit_normals),
            ("reversed_normals", self.reversed_normals),
            ("miswound_edges", self.miswound_edges),
            ("degenerate_faces", self.degenerate_faces),
        ]
    }

    /// Whether there are no faults.
    pub fn is_clean(&self) -> bool {
        self.faults().iter().all(|&(_, count)| count == 0)
    }

    pub(crate) fn add(&mut self, surface: &Surface<'_>) -> Result<()> {
        let geometry = &surface.geometry;
        let face_normals = cpu::face_normals(geometry);
        self.vertices += geometry.positions.len() as u64;
        self.faces += face_normals.len() as u64;
        self.degenerate_faces += face_normals.iter().filter(|&&normal| normal == Vec3::ZERO).count() as u64;
        self.add_normals(surface, &face_normals);
        self.miswound_edges += miswound_edges(surface, &face_normals)?;
        Ok(())
    }

    fn add_normals(&mut self, surface: &Surface<'_>, face_normals: &[Vec3]) {
        let (mut is_missing, mut facings) = (vec![false; surface.lit_count], Vec::new());
        let (mut face, mut corners) = (0, 0..);
        surface.geometry.faces.for_each(|vertices| {
            for (&vertex, corner) in
                vertices.iter().zip(&mut corners).filter(|(vertex, _)| (**vertex as usize) < surface.lit_count)
            {
                let Some((number, normal)) = surface.normals.at(corner, vertex) else {
                    is_missing[vertex as usize] = true;
                    continue;
                };
                facings.resize(facings.len().max(number + 1), None);
                if facings[number].is_none() {
                    self.invalid_normals += u64::from(!cpu::is_usable(&normal));
                    self.non_unit_normals +=
                        u64::from(cpu::is_usable(&normal) && (Vec3::from(normal).length() - 1.0).abs() > 0.02);
                }
                let facing = match face_normals[face].dot(normal.into()) {
                    ..0.0 => Facing::Behind,
                    0.0 => Facing::Unknown,
                    _ => Facing::InFront,
                };
                facings[number] = facings[number].max(Some(facing));
            }
            face += 1;
        });
        self.missing_normals += is_missing.iter().filter(|&&is_missing| is_missing).count() as u64;
        self.reversed_normals += facings.iter().filter(|&&facing| facing == Some(Facing::Behind)).count() as u64;
    }
}

/// Two faces on an edge should run along it in opposite directions, unless they are one face twice.
fn miswound_edges(surface: &Surface<'_>, face_normals: &[Vec3]) -> Result<u64> {
    let weld = Weld::exact(surface.geometry.positions)?;
    let mut edges = Groups::collect(weld.group_count, |edges| {
        let mut normals = face_normals.iter();
        surface.geometry.faces.through(&weld.groups).for_each(|face| {
            let signature = face.iter().fold(0u32, |sum, &vertex| sum.wrapping_add(vertex.wrapping_mul(vertex | 1)));
            if normals.next() != Some(&Vec3::ZERO) {
                for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)).filter(|(from, to)| from != to) {
                    edges.push(from.min(to) as usize, (from.max(to), from < to, signature));
                }
            }
        });
    });
    let count = |vertex| {
        let edges = edges.get_mut(vertex);
        edges.sort_unstable();
        edges.chunk_by(|a, b| a.0 == b.0).filter(|uses| matches!(uses, [a, b] if a.1 == b.1 && a.2 != b.2)).count()
            as u64
    };
    Ok((0..weld.group_count).map(count).sum())
}
