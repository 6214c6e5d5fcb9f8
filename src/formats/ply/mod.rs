//! PLY: ASCII and both byte orders, with any elements and properties, polygons and `tristrips`.

mod ascii;
mod binary;
mod header;
mod patch;
mod record;
mod scalar;

use std::ops::Range;

use self::{
    binary::Body,
    header::{Element, Encoding, Header},
    patch::Patch,
    record::{Decoded, Wanted},
};
use super::{Document, Kind, Writer, file_error, no_faces, stream, text};
use crate::{
    Error, Geometry, Positions, Result,
    shading::{Shader, Stored, Surface},
};

/// Consecutive records of one element.
struct Piece {
    element: usize,
    records: Range<usize>,
    bytes: Range<usize>,
}

/// A parsed PLY file, which borrows its bytes.
pub struct Ply<'a> {
    bytes: &'a [u8],
    header: Header,
    body: Body<'a>,
    decoded: Decoded,
    /// For each piece of faces, the number of corners before it.
    first_corners: Vec<usize>,
}

impl<'a> Ply<'a> {
    /// Checks the whole file. Text is parsed as `f64`, whatever type the header declares.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let header = Header::parse(bytes)?;
        let vertex_count = header.vertices().count;
        if vertex_count > 0 && !header.elements.iter().any(|element| element.has_faces() && element.count > 0) {
            return Err(no_faces("header"));
        }
        let body = match header.encoding {
            Encoding::Ascii => Body { pieces: ascii::find_pieces(bytes, &header)?, positions: None, faces: None },
            Encoding::Binary { is_big_endian } => binary::find_pieces(bytes, &header, is_big_endian)?,
        };
        let decode = |piece: &Piece| {
            let Encoding::Binary { is_big_endian } = header.encoding else {
                return ascii::decode(bytes, &header, piece);
            };
            let element = &header.elements[piece.element];
            let mut wanted = Wanted::of(element, vertex_count);
            wanted.positions &= body.positions.is_none();
            if wanted.positions || wanted.normals || element.has_faces() && body.faces.is_none() {
                return binary::decode(bytes, element, wanted, piece, is_big_endian);
            }
            Ok(Decoded::default())
        };
        let (mut decoded, mut first_corners) = (Decoded::default(), Vec::new());
        // The records have been found by now, so their counts are true.
        let face_count: usize =
            header.elements.iter().filter(|element| element.has_faces()).map(|element| element.count).sum();
        decoded.positions.reserve_exact(if body.positions.is_none() { vertex_count } else { 0 });
        decoded.normals.reserve_exact(if header.vertices().has_normals() { vertex_count } else { 0 });
        decoded.faces.indices.reserve_exact(if body.faces.is_none() { 3 * face_count } else { 0 });
        let append = |number: usize, part: Result<Decoded>| {
            let piece: &Piece = &body.pieces[number];
            first_corners.push(if body.faces.is_some() {
                3 * piece.records.start
            } else {
                decoded.faces.indices.len()
            });
            part.map(|part| decoded.append(part))
        };
        stream::in_order(body.pieces.len(), bytes.len(), |piece| decode(&body.pieces[piece]), append)?;
        Ok(Self { bytes, header, body, decoded, first_corners })
    }

    fn surface(&self) -> Result<Surface<'_>> {
        let positions = self.body.positions.unwrap_or_else(|| Positions::new(&self.decoded.positions));
        let geometry = Geometry::from_views(positions, self.body.faces.map_or_else(|| self.decoded.faces.view(), Ok)?);
        let has_normals = self.header.vertices().has_normals();
        Ok(Surface::new(geometry, if has_normals { Stored::ByVertex(&self.decoded.normals) } else { Stored::Nothing }))
    }
}

impl Document for Ply<'_> {
    fn for_each_surface(&self, visit: &mut dyn FnMut(&Surface<'_>) -> Result<()>) -> Result<()> {
        visit(&self.surface()?)
    }

    fn references(&self) -> Vec<String> {
        self.header.textures.iter().map(|name| text::path(&self.bytes[name.clone()])).collect()
    }

    fn patch(&self, shader: &mut Shader<'_>, _: Kind, moved: &[Option<String>]) -> Result<Writer<'_>> {
        let shaded = shader.shade(&self.surface()?)?;
        shader.summary.added_vertices += shaded.copies().len() as u64;
        let patch = Patch::new(self, shaded);
        let header = patch.header(moved);
        Ok(Box::new(move |out| out.write_all(&header).and_then(|()| patch.write_body(out))))
    }
}

fn cut_off(place: String, element: &Element, found: usize) -> Error {
    let Element { name, count, .. } = element;
    file_error(
        place,
        format!("the file is cut off, or its count is wrong: it holds {found} of the {count} {name} records declared"),
    )
}
