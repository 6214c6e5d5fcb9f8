//! Files that appear whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard},
};

use tempfile::TempPath;

use super::direct::{self, is_direct};
use crate::{Result, formats::io_error};

/// The temporary files that exist now.
static PENDING: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn pending() -> MutexGuard<'static, Vec<PathBuf>> {
    crate::parallel::locked(&PENDING)
}

/// Removes every [`Staged`] file, and blocks all further ones. Call it just before exiting on a signal.
pub fn abandon_all() {
    let pending = pending();
    pending.iter().for_each(|path| drop(fs::remove_file(path)));
    std::mem::forget(pending);
}

/// A file that is written beside its target, and then renamed to it. Dropping it removes it.
#[derive(Debug)]
pub struct Staged {
    file: File,
    /// `None` for a direct output.
    temporary: Option<Temporary>,
    name: PathBuf,
    target: PathBuf,
}

#[derive(Debug)]
struct Temporary(Option<TempPath>, PathBuf);

impl Drop for Temporary {
    fn drop(&mut self) {
        pending().retain(|path| *path != self.1);
    }
}

struct Counted<'a> {
    file: &'a File,
    written: u64,
    progress: &'a dyn Fn(u64),
}

impl Write for Counted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.file.write(&bytes[..bytes.len().min(1 << 24)])?;
        self.written += len as u64;
        (self.progress)(self.written);
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Staged {
    /// Starts the file, and the folders that it needs.
    ///
    /// # Errors
    /// If it cannot be created.
    pub fn create(target: &Path) -> Result<Self> {
        Self::try_create(target).map_err(|error| io_error(format!("write {}", target.display()), &error))
    }

    fn try_create(name: &Path) -> io::Result<Self> {
        let existing = fs::metadata(name).ok();
        // A folder fails to open, before any work is done.
        if existing.as_ref().is_some_and(|found| found.is_dir() || is_direct(name)) {
            return Ok(Self { file: direct::open(name)?, temporary: None, name: name.into(), target: name.into() });
        }
        // Following a link replaces the file that it points to, and not the link.
        let target = if existing.is_some() { fs::canonicalize(name)? } else { std::path::absolute(name)? };
        let folder = target.parent().unwrap_or(&target);
        if !folder.exists() {
            fs::create_dir_all(folder)?;
        }
        let mut pending = pending();
        let (file, path) = tempfile::Builder::new()
            .prefix(".wgpu-normals-")
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        existing.map(|metadata| file.set_permissions(metadata.permissions())).transpose()?;
        let listed = path.to_path_buf();
        pending.push(listed.clone());
        Ok(Self { file, temporary: Some(Temporary(Some(path), listed)), name: name.into(), target })
    }

    /// Has `write` fill the file, and tells `progress` how many bytes are written so far.
    ///
    /// # Errors
    /// If `write` fails, as it does on a full disk.
    pub fn fill(&mut self, progress: &dyn Fn(u64), write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, Counted { file: &self.file, written: 0, progress });
        self.named(write(&mut out).and_then(|()| out.flush()))
    }

    pub(super) fn replaces(&self, path: &Path) -> bool {
        self.target.exists() && fs::canonicalize(path).is_ok_and(|path| path == self.target)
    }

    /// Waits for the disk, so that a power cut cannot lose both the old file and the new.
    pub(super) fn sync(&self) -> Result<()> {
        self.named(self.file.sync_data())
    }

    /// Renames the file to its target.
    ///
    /// # Errors
    /// If the system refuses.
    pub fn commit(mut self) -> Result<()> {
        let path = self.temporary.as_mut().and_then(|temporary| temporary.0.take());
        let _not_abandoned = pending();
        self.named(path.map_or(Ok(()), |path| path.persist(&self.target).map_err(|error| error.error)))
    }

    fn named(&self, result: io::Result<()>) -> Result<()> {
        result.map_err(|error| io_error(format!("write {}", self.name.display()), &error))
    }
}
