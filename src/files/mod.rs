//! Mesh files on disk. An output appears whole or not at all, and inputs are mapped, not copied.
//!
//! ```no_run
//! use wgpu_normals::{files::Converter, formats::Settings};
//! let summary = Converter::new(Settings::default()).convert("scan.ply", "lit/scan.ply")?;
//! println!("{} normals", summary.computed);
//! # Ok::<(), wgpu_normals::Error>(())
//! ```

mod direct;
mod references;
mod source;
mod staged;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{DVec3, Vec3};

pub use self::{
    direct::is_direct,
    staged::{Staged, abandon_all},
};
use self::{
    references::Relocation,
    source::{Source, Stamp},
};
pub use crate::shading::audit::Audit;
use crate::{
    Error, Result,
    formats::{Backend, Kind, ON_THE_CPU, Settings, Summary},
    shading::{
        Shader, Surface,
        borders::{Border, Rim},
    },
};

/// Adds normals to files.
#[derive(Clone)]
pub struct Converter<'a> {
    settings: Settings,
    backend: Backend<'a>,
    progress: &'a (dyn Fn(u64) + Sync),
    /// For each tile, what identifies its contents, and its borders.
    tiles: Arc<HashMap<PathBuf, (Stamp, Vec<Border>)>>,
}

impl<'a> Converter<'a> {
    /// A converter that computes on the CPU.
    pub fn new(settings: Settings) -> Self {
        Self { settings, backend: ON_THE_CPU, progress: &|_| (), tiles: Arc::default() }
    }

    /// Computes normals elsewhere, such as with `Gpu::normals_into_blocking`.
    #[must_use]
    pub fn backend(self, backend: Backend<'a>) -> Self {
        Self { backend, ..self }
    }

    /// Tells `progress` how many bytes of an output are written so far.
    #[must_use]
    pub fn progress(self, progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Makes `tiles` smooth across their shared borders when they are converted, with the same bits
    /// on both sides. It implies a weld.
    ///
    /// This reads one tile at a time, and keeps only the faces at their open edges. A tile that
    /// cannot be read is left out here, and gives its error when it is converted.
    ///
    /// # Errors
    /// If the settings are invalid, or the backend fails.
    pub fn weld_across(mut self, tiles: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        self.settings.weld.get_or_insert_default();
        let (mut rim, mut identities) = (Rim::default(), Vec::new());
        for source in tiles.into_iter().map(|tile| tile.as_ref().to_owned()) {
            let Ok(source) = Source::open(&source) else { continue };
            let mut numbers = 0..;
            let mut add =
                |surface: &Surface<'_>| rim.add(identities.len(), numbers.next().unwrap_or_default(), surface);
            source.parse().and_then(|document| document.for_each_surface(&mut add)).ok();
            identities.push(source.identity());
        }
        let borders = rim.shade(&Shader::new(&self.settings, self.backend)?, identities.len())?;
        self.tiles = Arc::new(
            identities.into_iter().zip(borders).map(|((path, stamp), borders)| (path, (stamp, borders))).collect(),
        );
        Ok(self)
    }

    /// Writes `input` with normals to `output`, which may be the same file. The extensions name the formats.
    ///
    /// The files that it refers to are copied beside the output under their own names. A reference
    /// that leaves the input's folder is rewritten instead. For a [direct](is_direct) output, neither is done.
    ///
    /// # Errors
    /// If the input is malformed, its format cannot hold what was asked for, a copy would replace a
    /// different file, or a file cannot be read or written. No file is changed then.
    pub fn convert(&self, input: impl AsRef<Path>, output: impl AsRef<Path>) -> Result<Summary> {
        self.prepare(input, output)?.commit()
    }

    /// Does nearly all the work of [`convert`](Self::convert), but replaces no file yet. So several threads can
    /// prepare files, and one can commit them in order.
    ///
    /// # Errors
    /// As [`convert`](Self::convert).
    pub fn prepare(&self, input: impl AsRef<Path>, output: impl AsRef<Path>) -> Result<Prepared> {
        let (source, output) = (Source::open(input.as_ref())?, output.as_ref());
        // A device or a temporary file may have no extension.
        let kind =
            if output.extension().is_some() { Kind::named_by(output, "the output's name")? } else { source.kind };
        source.kind.check(kind, &self.settings)?;
        let (document, mut shader) = (source.parse()?, Shader::new(&self.settings, self.backend)?);
        if let Some((path, now)) = (!self.tiles.is_empty()).then(|| source.identity())
            && let Some((then, borders)) = self.tiles.get(&path)
        {
            Error::require(*then == now, "a tile", "unchanged since its borders were read")?;
            shader.borders = borders;
        }
        let mut relocation = Relocation::new(&source, output)?;
        let moved = relocation.place_all(&document.references(), source.kind == Kind::Obj)?;
        let writer = document.patch(&mut shader, kind, &moved)?;

        let mut staged = Staged::create(output)?;
        staged.fill(self.progress, writer)?;
        if staged.replaces(source.path) {
            staged.sync()?;
        }
        shader.summary.warnings.extend(relocation.warnings());
        Ok(Prepared { staged, relocation, summary: shader.summary })
    }
}

/// An output that is written, but does not have its name yet. Dropping it removes it.
#[derive(Debug)]
#[must_use]
pub struct Prepared {
    staged: Staged,
    relocation: Relocation,
    summary: Summary,
}

impl Prepared {
    /// Copies the files that the mesh refers to, and gives the output its name.
    ///
    /// # Errors
    /// If a copy would replace a different file, or a file cannot be read or written.
    pub fn commit(self) -> Result<Summary> {
        self.relocation.stage()?.into_iter().chain([self.staged]).try_for_each(Staged::commit)?;
        Ok(self.summary)
    }
}

impl std::fmt::Debug for Converter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Converter").field("settings", &self.settings).finish_non_exhaustive()
    }
}

/// Audits a file's stored normals, its winding and its faces.
///
/// # Errors
/// If it is malformed, or cannot be read.
pub fn check(path: impl AsRef<Path>) -> Result<Audit> {
    let mut audit = Audit::default();
    Source::open(path.as_ref())?.parse()?.for_each_surface(&mut |surface| audit.add(surface))?;
    Ok(audit)
}

/// A corner of a triangle, as a viewer would draw it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Corner {
    /// Its vertex, among those of its surface. Only glTF has more than one surface.
    pub vertex: u32,
    /// In the scene, after any node's transform.
    pub position: [f64; 3],
    /// The stored normal, transformed likewise, or zero.
    pub normal: [f32; 3],
}

/// Calls `visit` with each triangle that a file draws. Polygons come as fans.
///
/// # Errors
/// As [`check`].
pub fn for_each_triangle(path: impl AsRef<Path>, mut visit: impl FnMut([Corner; 3])) -> Result<()> {
    Source::open(path.as_ref())?.parse()?.for_each_surface(&mut |surface| {
        for placement in &surface.placements {
            let linear = placement.transform.matrix3;
            let turn = linear.inverse().transpose() * linear.determinant().abs().cbrt();
            surface.geometry.faces.for_each_of(placement.faces.clone(), |first, vertices| {
                let corner = |place: usize| {
                    let position = placement
                        .transform
                        .transform_point3(surface.geometry.positions.get(vertices[place] as usize).into());
                    let normal = surface
                        .normals
                        .at(first + place, vertices[place])
                        .map_or(DVec3::ZERO, |(_, normal)| Vec3::from(normal).into());
                    Corner {
                        vertex: vertices[place],
                        position: position.into(),
                        normal: (turn * normal).as_vec3().into(),
                    }
                };
                (2..vertices.len()).for_each(|last| visit([corner(0), corner(last - 1), corner(last)]));
            });
        }
        Ok(())
    })
}
