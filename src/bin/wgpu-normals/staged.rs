//! Files that appear whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// A file written beside its target. Dropping it removes it.
pub struct Staged {
    /// `None` for a device or a pipe, which is written directly since it must not be replaced.
    file: Option<NamedTempFile>,
    target: PathBuf,
}

impl Staged {
    pub fn write(target: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        Self::try_write(target, fill).with_context(|| format!("cannot write {}", target.display()))
    }

    fn try_write(target: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let fill = |file: &File| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            fill(&mut out).and_then(|()| out.flush())
        };
        let existing = fs::metadata(target).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            fill(&File::create(target)?)?;
            return Ok(Self { file: None, target: target.into() });
        }
        // Following a link replaces the file that it points to, and not the link.
        let target = if existing.is_some() { fs::canonicalize(target)? } else { std::path::absolute(target)? };
        let folder = target.parent().unwrap_or(&target);
        let file = tempfile::Builder::new().prefix(".wgpu-normals-").make_in(folder, |path| File::create_new(path))?;
        fill(file.as_file())?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self { file: Some(file), target })
    }

    pub fn commit(self) -> Result<()> {
        let renamed = self.file.map(|file| file.persist(&self.target).map_err(|error| error.error)).transpose();
        renamed.map(drop).with_context(|| format!("cannot write {}", self.target.display()))
    }
}
