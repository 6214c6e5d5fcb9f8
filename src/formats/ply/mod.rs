//! PLY: ASCII and both byte orders, with any elements and properties, polygons and `tristrips`.

mod ascii;
mod binary;
mod header;
mod record;
mod scalar;

use std::{io, ops::Range};

use self::{
    binary::{Body, Cursor},
    header::{Element, Encoding, Header},
    record::{Decoded, Fields, VertexPatch, Wanted},
};
use super::{
    file_error, stream,
    text::{self, Words},
};
use crate::{Error, Geometry, Positions, Result, parallel};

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
}

impl<'a> Ply<'a> {
    /// Checks the whole file. Text is parsed as `f64`, whatever type the header declares.
    ///
    /// # Errors
    /// If the file is malformed or cut off, has an index out of range, or has vertices and no faces.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let header = Header::parse(bytes)?;
        let vertex_count = header.vertices().count;
        if vertex_count > 0 && !header.elements.iter().any(|element| element.has_faces() && element.count > 0) {
            return Err(file_error(
                "header",
                "there are no faces (no vertex_indices list), and normals come from faces",
            ));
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
        let mut decoded = Decoded::default();
        // A batch at a time, so that the pieces are not all held twice.
        for batch in body.pieces.chunks(32) {
            let batch_len = if bytes.len() < 1 << 16 { batch.len() } else { 1 };
            let parts = parallel::map_ranges(batch.len(), batch_len, |range| {
                batch[range].iter().map(decode).collect::<Vec<_>>()
            });
            for part in parts.into_iter().flatten() {
                decoded.append(part?);
            }
        }
        Ok(Self { bytes, header, body, decoded })
    }

    /// The vertices and the faces. Strips have become triangles.
    ///
    /// # Errors
    /// If polygons have more than 2³² corners in all.
    pub fn geometry(&self) -> Result<Geometry<'_>> {
        let positions = self.body.positions.unwrap_or_else(|| Positions::new(&self.decoded.positions));
        Ok(Geometry::from_views(positions, self.body.faces.map_or_else(|| self.decoded.faces.view(), Ok)?))
    }

    /// The normals that the file holds, if it has all three properties.
    pub fn normals(&self) -> Option<&[[f32; 3]]> {
        self.header.vertices().has_normals().then_some(&self.decoded.normals)
    }

    /// Writes the file with one of `normals` for each vertex. A vertex whose normal is unchanged
    /// keeps its bytes. Missing properties are added after the others, as `float`.
    ///
    /// # Errors
    /// If `out` fails, or `normals` has another length.
    pub fn write(&self, normals: &[[f32; 3]], out: &mut dyn io::Write) -> io::Result<()> {
        let vertices = self.header.vertices();
        Error::check_length("normals", vertices.count, normals.len()).map_err(io::Error::other)?;
        let patch = VertexPatch::new(vertices);
        out.write_all(&self.bytes[..vertices.declaration_end])?;
        for &axis in &patch.new_axes {
            out.write_all(text::newline(self.bytes))?;
            write!(out, "property float n{}", ["x", "y", "z"][axis])?;
        }
        let pieces: Vec<_> =
            self.body.pieces.iter().filter(|piece| piece.element == self.header.vertex_element).collect();
        let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else {
            return out.write_all(&self.bytes[vertices.declaration_end..]);
        };
        out.write_all(&self.bytes[vertices.declaration_end..first.bytes.start])?;
        stream::write_pieces(out, pieces.len(), |number, out| {
            let piece = pieces[number];
            match self.header.encoding {
                Encoding::Ascii => {
                    self.patch_piece(piece, ascii::records(self.bytes, piece), Words, &patch, normals, out)
                }
                Encoding::Binary { is_big_endian } => {
                    let records = binary::records(self.bytes, vertices, piece, is_big_endian);
                    self.patch_piece(piece, records, |bytes| Cursor { bytes, is_big_endian }, &patch, normals, out);
                }
            }
        })?;
        out.write_all(&self.bytes[last.bytes.end..])
    }

    fn patch_piece<F: Fields<'a>>(
        &self,
        piece: &Piece,
        records: impl Iterator<Item = Range<usize>>,
        fields: impl Fn(&'a [u8]) -> F,
        patch: &VertexPatch<'_>,
        normals: &[[f32; 3]],
        out: &mut Vec<u8>,
    ) {
        let mut copied = piece.bytes.start;
        for (vertex, record) in piece.records.clone().zip(records) {
            if self.decoded.normals.get(vertex) != Some(&normals[vertex]) {
                out.extend_from_slice(&self.bytes[copied..record.start]);
                copied = record.end;
                patch.write(fields(&self.bytes[record]), normals[vertex], out).expect("the record has been parsed");
            }
        }
        out.extend_from_slice(&self.bytes[copied..piece.bytes.end]);
    }
}

fn cut_off(place: String, element: &Element, found: usize) -> Error {
    let Element { name, count, .. } = element;
    file_error(
        place,
        format!("the file is cut off, or its count is wrong: it holds {found} of the {count} {name} records declared"),
    )
}
