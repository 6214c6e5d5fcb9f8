//! Mesh files in memory, patched and not rebuilt: whatever is not a normal comes out as it went in.
//!
//! ```
//! use wgpu_normals::formats::{self, Kind, Settings};
//! let mut lit = Vec::new();
//! formats::patch(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", Kind::Obj, &Settings::default(), &mut lit)?;
//! assert!(lit.ends_with(b"vn 0 0 1\nf 1//1 2//2 3//3\n"));
//! # Ok::<(), wgpu_normals::Error>(())
//! ```
//!
//! [`files`](crate::files) does the same on disk, with the files that a mesh refers to.

mod face_list;
mod gltf;
mod kind;
pub(crate) mod obj;
mod ply;
mod stl;
mod stream;
pub(crate) mod text;
pub mod tmesh;

use std::{fmt::Display, io};

pub(crate) use self::face_list::FaceList;
pub use self::kind::Kind;
pub use crate::shading::{Backend, Settings, Summary, Tangents, Tolerance};
use crate::{
    Error, Result,
    shading::{Shader, Surface},
};

/// Writes `bytes`, a file that needs no other, to `out` with normals from the CPU.
///
/// # Errors
/// If the file is malformed, or cannot hold what the settings ask for; nothing is written then. Or
/// if `out` fails.
pub fn patch(bytes: &[u8], kind: Kind, settings: &Settings, out: &mut dyn io::Write) -> Result<Summary> {
    kind.check(kind, settings)?;
    let document = parse(bytes, kind, &|_| Err(io::Error::other("only files::Converter reads other files")))?;
    let mut shader = Shader::new(settings, ON_THE_CPU)?;
    document.patch(&mut shader, kind, &[])?(out).map_err(|error| io_error("write", &error))?;
    Ok(shader.summary)
}

pub(crate) const ON_THE_CPU: Backend<'static> =
    &|geometry, normals, options| crate::cpu::normals_into(geometry, normals, options);

/// A parsed file. It finds geometry and patches bytes, and does no arithmetic on normals.
pub(crate) trait Document {
    /// Visits the surfaces that `patch` shades, in the same order.
    fn for_each_surface(&self, visit: &mut dyn FnMut(&Surface<'_>) -> Result<()>) -> Result<()>;

    /// The paths of the files that this one refers to, relative to its folder.
    fn references(&self) -> Vec<String> {
        Vec::new()
    }

    /// Does all that can fail but the writing. `moved` has the new paths of some references.
    fn patch(&self, shader: &mut Shader<'_>, output: Kind, moved: &[Option<String>]) -> Result<Writer<'_>>;
}

pub(crate) type Writer<'a> = Box<dyn FnOnce(&mut dyn io::Write) -> io::Result<()> + 'a>;

pub(crate) type Bytes<'a> = Box<dyn AsRef<[u8]> + 'a>;

/// Reads a file that another refers to.
pub(crate) type Loader<'a> = &'a dyn Fn(&str) -> io::Result<Bytes<'static>>;

pub(crate) fn parse<'a>(bytes: &'a [u8], kind: Kind, load: Loader<'_>) -> Result<Box<dyn Document + 'a>> {
    // The header of a binary STL may hold anything.
    if matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) && kind != Kind::Stl {
        return Err(file_error("line 1", "the text is UTF-16; save it as UTF-8"));
    }
    Ok(match kind {
        Kind::Ply => Box::new(ply::Ply::parse(bytes)?),
        Kind::Obj => Box::new(obj::Obj::parse(bytes)?),
        Kind::Stl => Box::new(stl::Stl::parse(bytes)?),
        Kind::Gltf | Kind::Glb => Box::new(gltf::Gltf::parse(bytes, load)?),
        Kind::Tmesh => Box::new(tmesh::Tmesh::read(bytes)?),
    })
}

fn file_error(place: impl Display, cause: impl Display) -> Error {
    Error::File { place: place.to_string(), cause: cause.to_string() }
}

/// Refuses binary data after the `end` of what a header declares, since it would be left out. Padding or a note may follow.
fn check_end(bytes: &[u8], end: usize) -> Result<()> {
    const CONTROL_Z: u8 = 0x1A;
    let is_filler = |&byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace() || matches!(byte, 0 | CONTROL_Z);
    if bytes[end..].iter().all(is_filler) { Ok(()) } else { Err(undeclared(format!("byte {end}"))) }
}

fn undeclared(place: String) -> Error {
    file_error(place, "more data follows than the header declares; is a count too low?")
}

fn no_faces(place: &str) -> Error {
    file_error(place, "there are no faces, and normals come from faces")
}

pub(crate) fn io_error(action: impl Display, cause: &io::Error) -> Error {
    Error::Io { action: action.to_string(), cause: cause.to_string() }
}
