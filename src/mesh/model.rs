use super::{Mesh, Stale};
use crate::{Error, Result, parallel};

/// Several surfaces, each a [`Mesh`] that is summed by itself.
#[derive(Clone, Debug, Default)]
pub struct Model {
    surfaces: Vec<Mesh>,
    /// A removed surface has no flag of its own left to raise.
    has_lost_a_surface: bool,
}

impl Model {
    /// A model of these surfaces.
    pub fn new(surfaces: Vec<Mesh>) -> Self {
        Self { surfaces, has_lost_a_surface: false }
    }

    /// The surfaces.
    pub fn surfaces(&self) -> &[Mesh] {
        &self.surfaces
    }

    /// The surfaces, to edit. Only those that are changed become stale.
    pub fn surfaces_mut(&mut self) -> &mut [Mesh] {
        &mut self.surfaces
    }

    /// Adds a surface, and returns its number.
    pub fn add_surface(&mut self, mut surface: Mesh) -> usize {
        surface.needs_upload = true;
        self.surfaces.push(surface);
        self.surfaces.len() - 1
    }

    /// Removes a surface. Later ones move down.
    ///
    /// # Errors
    /// If it does not exist.
    pub fn remove_surface(&mut self, surface: usize) -> Result<Mesh> {
        Error::check_exists("surface", surface, self.surfaces.len())?;
        self.has_lost_a_surface = true;
        Ok(self.surfaces.remove(surface))
    }

    /// Updates the stale surfaces, and returns how many there were.
    ///
    /// # Errors
    /// As [`Mesh::update`].
    pub fn update(&mut self) -> Result<usize> {
        self.count_where(|surface| surface.stale != Stale::Nothing, Mesh::update)
    }

    /// Bakes the outline of each surface that has triangles and no bake, and returns how many did.
    ///
    /// # Errors
    /// As [`Mesh::bake_outline`].
    pub fn bake_outline(&mut self) -> Result<usize> {
        self.count_where(|surface| !surface.is_baked(), Mesh::bake_outline)
    }

    /// Whether any surface needs an upload, or one was removed.
    pub fn needs_upload(&self) -> bool {
        self.has_lost_a_surface || self.surfaces.iter().any(Mesh::needs_upload)
    }

    /// Clears the upload flags of the model and of all its surfaces.
    pub fn mark_uploaded(&mut self) {
        self.has_lost_a_surface = false;
        self.surfaces.iter_mut().for_each(Mesh::mark_uploaded);
    }

    /// Works on the surfaces that are due, on all cores if there is enough to do.
    fn count_where(&mut self, is_due: fn(&Mesh) -> bool, work: fn(&mut Mesh) -> Result<bool>) -> Result<usize> {
        const CHUNK_INDICES: usize = 1 << 16;
        let indices: usize =
            self.surfaces.iter().filter(|surface| is_due(surface)).map(|surface| surface.indices.len()).sum();
        let chunk_len = self.surfaces.len().div_ceil(indices / CHUNK_INDICES + 1).max(1);
        let work =
            |_, surfaces: &mut [Mesh]| Some(surfaces.iter_mut().map(|surface| work(surface).map(usize::from)).sum());
        let merge = |a: Option<Result<usize>>, b| a.into_iter().chain(b).reduce(|a, b| Ok(a? + b?));
        parallel::fold_chunks(&mut self.surfaces, chunk_len, work, merge).unwrap_or(Ok(0))
    }
}
