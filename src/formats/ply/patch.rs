//! Writes a PLY file with new normals, and with the vertices and indices of a split.

use std::{io, ops::Range};

use super::{
    Piece, Ply, ascii, binary,
    binary::Cursor,
    header::{Element, Encoding, Property, Role},
    record::{Fields, Wanted},
    scalar::Type,
};
use crate::{
    formats::{
        face_list::FaceList,
        stream::{write_items, write_pieces},
        text::{self, Splicer, Words},
    },
    shading::Shaded,
};

pub struct Patch<'p, 'a> {
    ply: &'p Ply<'a>,
    shaded: Shaded,
    /// The axes of the normal that the file has no property for.
    new_axes: Vec<usize>,
}

impl<'p, 'a> Patch<'p, 'a> {
    pub fn new(ply: &'p Ply<'a>, shaded: Shaded) -> Self {
        let new_axes = (0..3).filter(|&axis| ply.header.vertices().find(Role::Normal(axis)).is_none()).collect();
        Self { ply, shaded, new_axes }
    }

    pub fn write_body(&self, out: &mut dyn io::Write) -> io::Result<()> {
        match self.ply.header.encoding {
            Encoding::Ascii => self.write_records(&Words, &|piece| ascii::records(self.ply.bytes, piece), out),
            Encoding::Binary { is_big_endian } => {
                let records = |piece| binary::records(self.ply.bytes, self.element_of(piece), piece, is_big_endian);
                self.write_records(&|bytes| Cursor { bytes, is_big_endian }, &records, out)
            }
        }
    }

    fn element_of(&self, piece: &Piece) -> &'p Element {
        &self.ply.header.elements[piece.element]
    }

    /// `moved` has the new paths of some textures.
    pub fn header(&self, moved: &[Option<String>]) -> Vec<u8> {
        let Ply { bytes, header, .. } = self.ply;
        let renamed = |(name, path): (&Range<usize>, &Option<String>)| Some((name.clone(), path.clone()?));
        let mut changes: Vec<_> = header.textures.iter().zip(moved).filter_map(renamed).collect();
        changes.extend(
            self.is_split().then(|| (header.vertices().count_span.clone(), self.shaded.normals.len().to_string())),
        );
        for property in header.elements.iter().flat_map(|element| &element.properties) {
            changes.extend(
                self.widened(property).map(|types| (property.type_span.clone(), types.map(Type::name).join(" "))),
            );
        }
        let (end, newline) = (header.vertices().declaration_end, String::from_utf8_lossy(text::newline(bytes)));
        changes.extend(
            self.new_axes.iter().map(|&axis| (end..end, format!("{newline}property float n{}", ["x", "y", "z"][axis]))),
        );
        changes.sort_by_key(|(range, _)| range.start);
        let mut out = Vec::new();
        let mut splicer = Splicer { bytes, copied: 0, out: &mut out };
        changes.into_iter().for_each(|(range, new)| splicer.replace(range).extend(new.bytes()));
        splicer.finish(header.len);
        out
    }

    fn is_split(&self) -> bool {
        !self.shaded.copies().is_empty()
    }

    /// The types of a list's length and of its indices, if the split outgrows the declared ones.
    fn widened(&self, property: &Property) -> Option<[Type; 2]> {
        let (declared, last) = ([property.length_type?, property.value_type], self.shaded.normals.len() as f64 - 1.0);
        let int = if last > i32::MAX.into() { Type::Unsigned(4) } else { Type::Signed(4) };
        let needed = match property.role {
            Role::Corners if last > declared[1].integer_max()? => [declared[0], int],
            Role::Strips => [Type::Signed(4), int],
            _ => declared,
        };
        (self.is_split() && needed != declared).then_some(needed)
    }

    fn write_records<F: Fields<'a>, R: Iterator<Item = Range<usize>>>(
        &self,
        fields: &(impl Fn(&'a [u8]) -> F + Sync),
        records: &(impl Fn(&'p Piece) -> R + Sync),
        out: &mut dyn io::Write,
    ) -> io::Result<()> {
        let Ply { bytes, header, body, first_corners, decoded } = self.ply;
        let (mut first, mut written) = (0, header.len);
        for pieces in body.pieces.chunk_by(|a, b| a.element == b.element) {
            let (are_vertices, element) = (pieces[0].element == header.vertex_element, self.element_of(&pieces[0]));
            let all = written..pieces[pieces.len() - 1].bytes.end;
            if let Some(size) = self.plain_record_size().filter(|_| are_vertices) {
                write_pieces(out, pieces.len(), |number, out| self.append_normals(&pieces[number], size, out))?;
            } else if are_vertices || element.has_faces() && self.is_split() {
                write_pieces(out, pieces.len(), |number, out| {
                    let (piece, mut corner) = (&pieces[number], first_corners[first + number]);
                    let mut splicer = Splicer { bytes, copied: piece.bytes.start, out };
                    for (vertex, record) in piece.records.clone().zip(records(piece)) {
                        let (fields, end) = (fields(&bytes[record.clone()]), record.end);
                        let patched = if !are_vertices {
                            self.patch_face(element, fields, &mut corner, &mut splicer)
                        } else if decoded.normals.get(vertex) != Some(&self.shaded.normals[vertex]) {
                            self.patch_vertex(vertex, fields, end, &mut splicer)
                        } else {
                            Ok(())
                        };
                        patched.expect("the record has been parsed");
                    }
                    splicer.finish(piece.bytes.end);
                })?;
            } else {
                out.write_all(&bytes[all.clone()])?;
            }
            if are_vertices && self.is_split() {
                self.write_copies(fields, &pieces.iter().flat_map(records).collect::<Vec<_>>(), out)?;
            }
            (first, written) = (first + pieces.len(), all.end);
        }
        out.write_all(&bytes[written..])
    }

    /// The size of a vertex, if each just gains three little-endian floats, as in most scans.
    fn plain_record_size(&self) -> Option<usize> {
        let is_plain =
            self.ply.header.encoding == Encoding::Binary { is_big_endian: false } && self.new_axes.len() == 3;
        binary::fixed_size(self.ply.header.vertices()).filter(|_| is_plain)
    }

    fn append_normals(&self, piece: &Piece, size: usize, out: &mut Vec<u8>) {
        out.resize((size + 12) * piece.records.len(), 0);
        let old =
            self.ply.bytes[piece.bytes.clone()].chunks_exact(size).zip(&self.shaded.normals[piece.records.clone()]);
        for (new, (record, normal)) in out.chunks_exact_mut(size + 12).zip(old) {
            new[..size].copy_from_slice(record);
            new[size..][..12].copy_from_slice(normal.map(f32::to_le_bytes).as_flattened());
        }
    }

    fn write_copies<F: Fields<'a>>(
        &self,
        fields: &(impl Fn(&'a [u8]) -> F + Sync),
        originals: &[Range<usize>],
        out: &mut dyn io::Write,
    ) -> io::Result<()> {
        let (bytes, copies) = (self.ply.bytes, self.shaded.copies());
        let newline = if F::SEPARATOR.is_empty() { b"" } else { text::newline(bytes) };
        write_items(out, copies.len(), |copy, out| {
            out.extend(newline);
            let record = originals[copies[copy] as usize].clone();
            let mut splicer = Splicer { bytes, copied: record.start, out };
            let patched =
                self.patch_vertex(originals.len() + copy, fields(&bytes[record.clone()]), record.end, &mut splicer);
            patched.expect("the record has been parsed");
            splicer.finish(record.end);
        })
    }

    #[inline]
    fn patch_vertex<F: Fields<'a>>(
        &self,
        vertex: usize,
        mut fields: F,
        end: usize,
        splicer: &mut Splicer<'_>,
    ) -> Result<(), String> {
        let normal = self.shaded.normals[vertex];
        for property in if self.new_axes.len() < 3 { &self.ply.header.vertices().properties[..] } else { &[] } {
            let (span, kind) = (self.skip(&mut fields, property)?, property.value_type);
            if let Role::Normal(axis) = property.role {
                // Integer normals span their type's range, as snorm or unorm.
                let value = if let Type::Unsigned(_) = kind {
                    (f64::from(normal[axis]) + 1.0) / 2.0
                } else {
                    normal[axis].into()
                };
                fields.push(kind, kind.integer_max().map_or(value, |max| (value * max).round()), splicer.replace(span));
            }
        }
        let out = splicer.replace(end..end);
        for &axis in &self.new_axes {
            out.extend_from_slice(F::SEPARATOR);
            fields.push(Type::Float, normal[axis].into(), out);
        }
        Ok(())
    }

    /// Strips become strips of one triangle each.
    fn patch_face<F: Fields<'a>>(
        &self,
        element: &Element,
        mut fields: F,
        corner: &mut usize,
        splicer: &mut Splicer<'_>,
    ) -> Result<(), String> {
        let new_indices = self.shaded.split.as_ref().map_or(&[][..], |split| split.indices());
        for property in &element.properties {
            let (mut list, widened) = (fields.clone(), self.widened(property));
            let span = self.skip(&mut fields, property)?;
            let (Some(length_type), Role::Corners | Role::Strips) = (property.length_type, property.role) else {
                continue;
            };
            let (mut length, is_strip) = (list.length(property)?, property.role == Role::Strips);
            if is_strip {
                let mut triangles = FaceList::default();
                Wanted::of(element, usize::MAX >> 1).read_strips(
                    &mut list,
                    property.value_type,
                    length,
                    &mut triangles,
                )?;
                length = triangles.indices.len();
            }
            let indices = &new_indices[std::mem::replace(corner, *corner + length)..*corner];
            if is_strip
                || widened.is_some()
                || indices.iter().any(|&index| index as usize >= self.ply.header.vertices().count)
            {
                let ([length_type, index_type], out) =
                    (widened.unwrap_or([length_type, property.value_type]), splicer.replace(span));
                fields.push(length_type, (length + if is_strip { length / 3 } else { 0 }) as f64, out);
                for (number, &index) in indices.iter().enumerate() {
                    for value in [index.into()].into_iter().chain((is_strip && number % 3 == 2).then_some(-1.0)) {
                        out.extend_from_slice(F::SEPARATOR);
                        fields.push(index_type, value, out);
                    }
                }
            }
        }
        Ok(())
    }

    /// Skips a property's values, and returns where they are in the file.
    #[inline]
    fn skip<F: Fields<'a>>(&self, fields: &mut F, property: &Property) -> Result<Range<usize>, String> {
        let rest = if F::SEPARATOR.is_empty() { fields.rest() } else { fields.rest().trim_ascii_start() };
        let length = fields.length(property)?;
        fields.skip(property.value_type, length)?;
        Ok(text::span(self.ply.bytes, &rest[..rest.len() - fields.rest().len()]))
    }
}
