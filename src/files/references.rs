//! Keeps a mesh's references to other files working when it is written to another folder.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Component, Path, PathBuf},
};

use super::{Staged, is_direct, source, source::Source};
use crate::{
    Error, Result,
    formats::{
        Bytes, io_error,
        obj::mtl,
        text::{self, Splicer},
    },
};

#[derive(Debug)]
pub struct Relocation {
    /// The input's folder and the output's, with links resolved.
    from: PathBuf,
    to: PathBuf,
    output: PathBuf,
    /// The copies to make, by their paths.
    copies: BTreeMap<PathBuf, Original>,
    missing: BTreeSet<String>,
}

#[derive(Debug)]
enum Original {
    File(PathBuf),
    /// A material library, with some of its textures' names rewritten.
    Patched(Vec<u8>),
}

impl Relocation {
    pub fn new(source: &Source<'_>, output: &Path) -> Result<Self> {
        let output =
            std::path::absolute(output).map_err(|error| io_error(format!("write {}", output.display()), &error))?;
        let from = fs::canonicalize(source.folder()).map_err(|error| io_error("read its folder", &error))?;
        let to = output.parent().filter(|_| !is_direct(&output)).map_or_else(|| from.clone(), resolved);
        Ok(Self { from, to, output: resolved(&output), copies: BTreeMap::new(), missing: BTreeSet::new() })
    }

    /// Plans the copies, and returns the new path of each reference that must be rewritten.
    pub fn place_all(&mut self, paths: &[String], are_libraries: bool) -> Result<Vec<Option<String>>> {
        paths.iter().map(|path| self.place(Path::new(""), path, are_libraries)).collect()
    }

    /// `path` starts at `base`, a folder inside the input's.
    fn place(&mut self, base: &Path, path: &str, is_library: bool) -> Result<Option<String>> {
        let relative = base.join(path);
        let (original, copy) = (resolved(&self.from.join(&relative)), resolved(&self.to.join(&relative)));
        if original == self.output {
            return Err(Error::Unsupported(format!("the output would replace {path:?}, which the mesh refers to")));
        }
        if !original.is_file() {
            self.missing.insert(path.into());
        }
        let is_url_or_drive = path.contains(':') && !original.is_file();
        if original == copy || Path::new(path).has_root() || is_url_or_drive {
            return Ok(None);
        }
        if !stays_inside(&relative) || !original.starts_with(&self.from) || !copy.starts_with(&self.to) {
            let moved = pathdiff::diff_paths(&original, resolved(&self.to.join(base))).unwrap_or(original);
            return spelling(&moved).map(Some);
        }
        if original.is_file() && !self.copies.contains_key(&copy) {
            if copy == self.output {
                return Err(is_taken(&copy));
            }
            let original = if is_library {
                Original::Patched(self.place_textures(relative.parent().unwrap_or(base), (*read(&original)?).as_ref())?)
            } else {
                Original::File(original)
            };
            self.copies.insert(copy, original);
        }
        Ok(None)
    }

    fn place_textures(&mut self, base: &Path, library: &[u8]) -> Result<Vec<u8>> {
        let mut patched = Vec::new();
        let mut splicer = Splicer { bytes: library, copied: 0, out: &mut patched };
        for name in mtl::texture_names(library) {
            if let Some(moved) = self.place(base, &text::path(&library[name.clone()]), false)? {
                splicer.replace(name).extend(moved.bytes());
            }
        }
        splicer.finish(library.len());
        Ok(patched)
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.missing.iter().map(|path| format!("{path:?} is missing"))
    }

    /// Writes the copies that are not there yet.
    pub fn stage(self) -> Result<Vec<Staged>> {
        let mut copies = Vec::new();
        for (path, original) in self.copies {
            let bytes = match original {
                Original::File(original) => read(&original)?,
                Original::Patched(bytes) => Box::new(bytes),
            };
            if !path.exists() {
                copies.push_mut(Staged::create(&path)?).fill(&|_| (), |out| out.write_all((*bytes).as_ref()))?;
            } else if source::read(&path).ok().is_none_or(|found| (*found).as_ref() != (*bytes).as_ref()) {
                return Err(is_taken(&path));
            }
        }
        Ok(copies)
    }
}

/// A path as a mesh may hold it. On Windows, one that leads to another drive is absolute.
fn spelling(path: &Path) -> Result<String> {
    let refuse = |reason| Err(Error::Unsupported(format!("a mesh cannot refer to {path:?}: {reason}")));
    match dunce::simplified(path).to_str().filter(|text| !text.contains(char::is_control)) {
        None => refuse("the path is not plain text"),
        Some(text) if text.starts_with(r"\\?\") => refuse("it is on another drive, and has no plain path from there"),
        Some(text) => Ok(text.replace(std::path::MAIN_SEPARATOR, "/")),
    }
}

fn read(path: &Path) -> Result<Bytes<'static>> {
    source::read(path).map_err(|error| io_error(format!("read {}", path.display()), &error))
}

fn is_taken(copy: &Path) -> Error {
    Error::Unsupported(format!(
        "a copy of what the mesh refers to would replace {}, which is a different file",
        copy.display()
    ))
}

/// Whether a relative path never climbs above its start.
fn stays_inside(path: &Path) -> bool {
    let step = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.components().try_fold(0, step).is_some()
}

/// An absolute path with its links and dots resolved. Its end need not exist.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        path.components().fold(PathBuf::new(), |mut path, component| {
            if component == Component::ParentDir {
                path.pop();
            } else {
                path.push(component);
            }
            fs::canonicalize(&path).unwrap_or(path)
        })
    })
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn another_drive_is_spelled_as_other_programs_read_it() {
        assert_eq!(spelling(Path::new(r"\\?\D:\maps\a.png")).unwrap(), "D:/maps/a.png");
        assert!(spelling(Path::new(r"\\?\UNC\server\maps\a.png")).unwrap_err().to_string().contains("another drive"));
    }
}
