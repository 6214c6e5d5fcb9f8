//! Mesh files, patched and not rebuilt: whatever is not a normal comes out as it went in.
//!
//! A format finds the geometry in a file's bytes and writes them back with new normals. It does no
//! arithmetic on normals, so any backend can supply them.

mod face_list;
pub mod ply;
mod stream;
mod text;

use std::fmt::Display;

use crate::Error;

fn file_error(place: impl Display, cause: impl Display) -> Error {
    Error::File { place: place.to_string(), cause: cause.to_string() }
}
