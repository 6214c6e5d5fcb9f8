//! Meshes that keep their derived data up to date, on the CPU.

mod edit;
mod model;

use std::{ops::Range, sync::Arc};

pub use model::Model;

use crate::{Error, Faces, Geometry, Options, Positions, Result, UvOrigin, Weld, cpu};

/// A triangle mesh that owns its data, and remakes its normals and tangents when they are stale.
///
/// An edit that is refused leaves the mesh as it was.
///
/// ```
/// let positions = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let mut mesh = wgpu_normals::Mesh::new(positions, vec![0, 1, 2])?.lit(true);
/// mesh.positions_mut()[2] = [0.0, 0.0, 1.0];
/// mesh.update()?;
/// assert_eq!(mesh.normals(), Some(&[[0.0, -1.0, 0.0]; 3][..]));
/// assert!(mesh.needs_upload());
/// # Ok::<(), wgpu_normals::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh {
    positions: Vec<[f32; 3]>,
    indices: Vec<u32>,
    /// The index at which each submesh ends.
    submesh_ends: Vec<usize>,
    /// The normals that were given, if any. One that is zero or not finite is generated.
    explicit: Option<Vec<[f32; 3]>>,
    uvs: Option<(Vec<[f32; 2]>, UvOrigin)>,
    is_lit: bool,
    is_welded: bool,
    options: Options,

    weld: Option<Weld>,
    normals: Option<Vec<[f32; 3]>>,
    tangents: Option<Vec<[f32; 4]>>,
    outline: Option<Arc<[[f32; 3]]>>,
    stale: Stale,
    needs_upload: bool,
}

/// Tangents follow from normals, so stale normals mean stale tangents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stale {
    Nothing,
    Tangents,
    Normals,
}

impl Mesh {
    /// An unlit mesh of one submesh. A trailing partial triangle is dropped.
    ///
    /// # Errors
    /// If an index is out of range.
    pub fn new(positions: Vec<[f32; 3]>, mut indices: Vec<u32>) -> Result<Self> {
        Error::check_vertex_count(positions.len())?;
        Faces::triangles(&indices).check(positions.len())?;
        indices.truncate(indices.len() / 3 * 3);
        Ok(Self {
            submesh_ends: vec![indices.len()],
            positions,
            indices,
            explicit: None,
            uvs: None,
            is_lit: false,
            is_welded: false,
            options: Options::default(),
            weld: None,
            normals: None,
            tangents: None,
            outline: None,
            stale: Stale::Normals,
            needs_upload: true,
        })
    }

    /// A lit mesh gets normals, and tangents too if it has texture coordinates.
    #[must_use]
    pub fn lit(mut self, is_lit: bool) -> Self {
        self.set_lit(is_lit);
        self
    }

    /// A welded mesh is smooth across the vertices that are at one position now. They are found
    /// again only after a vertex is added or removed.
    #[must_use]
    pub fn welded(mut self, is_welded: bool) -> Self {
        self.is_welded = is_welded;
        self.weld = is_welded.then(|| Weld::exact(Positions::new(&self.positions)).ok()).flatten();
        self.touch(Stale::Normals);
        self
    }

    /// Redoes what is stale, and flags it for upload. Returns whether anything was stale.
    ///
    /// # Errors
    /// None at present, since edits are checked when they are made.
    pub fn update(&mut self) -> Result<bool> {
        if self.stale == Stale::Normals {
            let room = self.normals.take().unwrap_or_default();
            self.normals = (self.is_lit || self.explicit.is_some()).then(|| self.make_normals(room)).transpose()?;
        }
        if self.stale >= Stale::Tangents {
            let mut tangents = self.tangents.take().unwrap_or_default();
            if let (true, Some(normals), Some((uvs, origin))) = (self.is_lit, &self.normals, &self.uvs) {
                tangents.resize(normals.len(), [0.0; 4]);
                cpu::tangents_into(&self.geometry(), normals, uvs, &mut tangents, *origin)?;
                self.tangents = Some(tangents);
            }
        }
        let was_stale = std::mem::replace(&mut self.stale, Stale::Nothing) != Stale::Nothing;
        self.needs_upload |= was_stale;
        Ok(was_stale)
    }

    fn make_normals(&mut self, mut normals: Vec<[f32; 3]>) -> Result<Vec<[f32; 3]>> {
        if let Some(explicit) = self.explicit.as_ref().filter(|explicit| explicit.iter().all(cpu::is_usable)) {
            normals.clone_from(explicit);
            return Ok(normals);
        }
        if self.is_welded && self.weld.is_none() {
            self.weld = Some(Weld::exact(Positions::new(&self.positions))?);
        }
        normals.resize(self.positions.len(), [0.0; 3]);
        cpu::normals_into(&Geometry { weld: self.weld.as_ref(), ..self.geometry() }, &mut normals, &self.options)?;
        cpu::keep_usable(&mut normals, self.explicit.as_deref().unwrap_or_default());
        Ok(normals)
    }

    /// Makes the [outline normals](cpu::outline_into), unless they are baked already or the mesh has
    /// no triangles. Returns whether it did. An unlit mesh can be baked too.
    ///
    /// # Errors
    /// As [`update`](Self::update), which it calls.
    pub fn bake_outline(&mut self) -> Result<bool> {
        if self.is_baked() || self.indices.is_empty() {
            return Ok(false);
        }
        self.update()?;
        let normals = self.normals.clone().map_or_else(|| self.make_normals(Vec::new()), Ok)?;
        let mut outline = vec![[0.0; 3]; normals.len()];
        cpu::outline_into(&Weld::exact(Positions::new(&self.positions))?, &normals, &mut outline)?;
        (self.outline, self.needs_upload) = (Some(outline.into()), true);
        Ok(true)
    }

    fn touch(&mut self, stale: Stale) {
        self.stale = self.stale.max(stale);
        self.outline.take_if(|_| stale == Stale::Normals);
    }

    /// The positions and the triangles, for the other functions of this crate.
    pub fn geometry(&self) -> Geometry<'_> {
        Geometry::new(&self.positions, &self.indices)
    }

    /// The positions.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Three indices for each triangle, submesh after submesh.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The texture coordinates, if any were set.
    pub fn uvs(&self) -> Option<&[[f32; 2]]> {
        self.uvs.as_ref().map(|(uvs, _)| &uvs[..])
    }

    /// The normals as of the last [`update`](Self::update).
    pub fn normals(&self) -> Option<&[[f32; 3]]> {
        self.normals.as_deref()
    }

    /// The [fast tangents](cpu::tangents_into) as of the last [`update`](Self::update).
    pub fn tangents(&self) -> Option<&[[f32; 4]]> {
        self.tangents.as_deref()
    }

    /// The baked outline normals. Clones of the mesh share them.
    pub fn outline(&self) -> Option<&Arc<[[f32; 3]]>> {
        self.outline.as_ref()
    }

    /// Whether there are outline normals, which any edit of the shape drops.
    pub fn is_baked(&self) -> bool {
        self.outline.is_some()
    }

    /// Each submesh's range of the indices.
    pub fn submeshes(&self) -> impl Iterator<Item = Range<u32>> {
        self.submesh_ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end as u32)..end as u32))
    }

    /// One range of the indices over all submeshes, so that an outline takes one draw.
    pub fn all_submeshes(&self) -> Range<u32> {
        0..self.indices.len() as u32
    }

    /// Whether the mesh is new, or has been updated or baked since it was last uploaded.
    pub fn needs_upload(&self) -> bool {
        self.needs_upload
    }

    /// Clears [`needs_upload`](Self::needs_upload).
    pub fn mark_uploaded(&mut self) {
        self.needs_upload = false;
    }
}
