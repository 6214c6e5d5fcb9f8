//! Input files.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    Result,
    formats::{self, Bytes, Document, Kind, io_error},
};

/// A smaller file is read faster than it is mapped.
const MAPPED_BYTES: u64 = 1 << 20;

/// A file's size, and when it was last changed.
pub type Stamp = (usize, Option<SystemTime>);

pub struct Source<'a> {
    pub path: &'a Path,
    pub kind: Kind,
    bytes: Bytes<'static>,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let bytes = read(path).map_err(|error| io_error("read it", &error))?;
        Ok(Self { path, kind: Kind::named_by(path, "the name")?, bytes })
    }

    pub fn identity(&self) -> (PathBuf, Stamp) {
        let stamp = ((*self.bytes).as_ref().len(), self.path.metadata().and_then(|metadata| metadata.modified()).ok());
        (fs::canonicalize(self.path).unwrap_or_else(|_| self.path.into()), stamp)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    pub fn parse(&self) -> Result<Box<dyn Document + '_>> {
        formats::parse((*self.bytes).as_ref(), self.kind, &|path| read(&self.folder().join(path)))
    }
}

/// The bytes of a regular file. A device or a pipe might never end.
pub fn read(path: &Path) -> io::Result<Bytes<'static>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() < MAPPED_BYTES {
        return Ok(Box::new(fs::read(path)?));
    }
    let file = File::open(path)?;
    // SAFETY: the mapping is sound while no process changes the file. We never do, since outputs
    // replace files by renaming, and the docs ask the same of others. It saves a copy of the file:
    // about 40% of the time for a large binary PLY, and three quarters of the heap.
    #[allow(unsafe_code)]
    Ok(Box::new(unsafe { memmap2::Mmap::map(&file) }?))
}
