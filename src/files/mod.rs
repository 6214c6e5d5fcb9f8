//! Mesh files on disk. An output appears whole or not at all, and inputs are mapped, not copied.
//!
//! ```no_run
//! use wgpu_normals::{files::Converter, formats::Settings};
//! let summary = Converter::new(Settings::default()).convert("scan.ply", "lit/scan.ply")?;
//! println!("{} normals", summary.computed);
//! # Ok::<(), wgpu_normals::Error>(())
//! ```

mod references;
mod source;
mod staged;

use std::path::Path;

use glam::{DVec3, Vec3};

pub use self::staged::{Staged, abandon_all};
use self::{references::Relocation, source::Source};
pub use crate::shading::audit::Audit;
use crate::{
    Result,
    formats::{Backend, Kind, ON_THE_CPU, Settings, Summary},
    shading::Shader,
};

/// Adds normals to files.
#[derive(Clone, Copy)]
pub struct Converter<'a> {
    settings: Settings,
    backend: Backend<'a>,
    progress: &'a dyn Fn(u64),
}

impl<'a> Converter<'a> {
    /// A converter that computes on the CPU.
    pub fn new(settings: Settings) -> Self {
        Self { settings, backend: ON_THE_CPU, progress: &|_| () }
    }

    /// Computes normals elsewhere, such as with `Gpu::normals_into_blocking`.
    #[must_use]
    pub fn backend(self, backend: Backend<'a>) -> Self {
        Self { backend, ..self }
    }

    /// Tells `progress` how many bytes of an output are written so far.
    #[must_use]
    pub fn progress(self, progress: &'a dyn Fn(u64)) -> Self {
        Self { progress, ..self }
    }

    /// Writes `input` with normals to `output`, which may be the same file. The extensions name the formats.
    ///
    /// The files that it refers to are copied beside the output under their own names. A reference
    /// that leaves the input's folder is rewritten instead.
    ///
    /// # Errors
    /// If the input is malformed, its format cannot hold what was asked for, a copy would replace a
    /// different file, or a file cannot be read or written. No file is changed then.
    pub fn convert(&self, input: impl AsRef<Path>, output: impl AsRef<Path>) -> Result<Summary> {
        let (source, output) = (Source::open(input.as_ref())?, output.as_ref());
        let kind = Kind::of(output).unwrap_or(source.kind);
        source.kind.check(kind, &self.settings)?;
        let (document, mut shader) = (source.parse()?, Shader::new(&self.settings, self.backend)?);
        let mut relocation = Relocation::new(&source, output)?;
        let moved = relocation.place_all(&document.references(), source.kind == Kind::Obj)?;
        let writer = document.patch(&mut shader, kind, &moved)?;

        let mut staged = Staged::create(output)?;
        staged.fill(self.progress, writer)?;
        if staged.replaces(source.path) {
            staged.sync()?;
        }
        shader.summary.warnings.append(&mut relocation.warnings);
        let copies = relocation.stage()?;
        // Windows cannot replace a file that is mapped.
        drop(document);
        drop(source);
        copies.into_iter().chain([staged]).try_for_each(Staged::commit)?;
        Ok(shader.summary)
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
            let turn = placement.transform.matrix3.inverse().transpose();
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
                        normal: (turn * normal).normalize_or_zero().as_vec3().into(),
                    }
                };
                (2..vertices.len()).for_each(|last| visit([0, last - 1, last].map(corner)));
            });
        }
        Ok(())
    })
}
