//! A binary body. Records of one size are read where they lie.

use std::ops::Range;

use super::{
    Piece,
    header::{Element, Header, Role},
    record::{Decoded, Fields, Wanted},
    scalar::Type,
};
use crate::{
    Faces, Layout, Positions, Result,
    formats::{check_end, file_error},
    parallel,
};

const PIECE_RECORDS: usize = 1 << 14;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub is_big_endian: bool,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn take(&mut self, len: usize) -> Result<&'a [u8], String> {
        self.bytes.split_off(..len).ok_or_else(|| "the file is cut off".into())
    }

    #[inline]
    fn skip_record(&mut self, element: &Element) -> Result<(), String> {
        element.properties.iter().try_for_each(|property| {
            let length = self.length(property)?;
            self.skip(property.value_type, length)
        })
    }
}

impl<'a> Fields<'a> for Cursor<'a> {
    const SEPARATOR: &'static [u8] = b"";

    #[inline]
    fn number(&mut self, kind: Type) -> Result<f64, String> {
        Ok(kind.decode(self.take(kind.size())?, self.is_big_endian))
    }

    #[inline]
    fn skip(&mut self, kind: Type, count: usize) -> Result<(), String> {
        self.take(count.saturating_mul(kind.size())).map(drop)
    }

    fn rest(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline]
    fn push(&self, kind: Type, value: f64, out: &mut Vec<u8>) {
        kind.encode(value, self.is_big_endian, out);
    }
}

/// The body, and the geometry in it that needs no decoding.
pub struct Body<'a> {
    pub pieces: Vec<Piece>,
    pub positions: Option<Positions<'a>>,
    pub faces: Option<Faces<'a>>,
}

/// Finds the records of each element, in pieces that can be worked on apart.
pub fn find_pieces<'a>(bytes: &'a [u8], header: &Header, is_big_endian: bool) -> Result<Body<'a>> {
    let mut body = Body { pieces: Vec::new(), positions: None, faces: None };
    let is_native = is_big_endian == cfg!(target_endian = "big");
    let has_one_face_list = header.elements.iter().filter(|element| element.has_faces()).count() == 1;
    let mut at = header.len;
    for (number, element) in header.elements.iter().enumerate() {
        let layout = |stride| Layout { offset: at, stride, count: element.count };
        let mut stride = fixed_size(element);
        if is_native && number == header.vertex_element {
            body.positions = stride.and_then(|stride| positions_in_place(bytes, element, layout(stride)));
        } else if is_native
            && has_one_face_list
            && let Some((faces, size)) = triangles_in_place(bytes, at, element, header)
        {
            (body.faces, stride) = (Some(faces), Some(size));
        }
        if let Some(stride) = stride
            && element.count.saturating_mul(stride) > bytes.len() - at
        {
            return Err(super::cut_off(format!("byte {}", bytes.len()), element, (bytes.len() - at) / stride));
        }
        for first in (0..element.records()).step_by(PIECE_RECORDS) {
            let records = first..element.count.min(first + PIECE_RECORDS);
            let end = match stride {
                Some(stride) => at + records.len() * stride,
                None => skip_records(bytes, at, element, records.clone(), is_big_endian)?,
            };
            body.pieces.push(Piece { element: number, records, bytes: at..end });
            at = end;
        }
    }
    check_end(bytes, at)?;
    Ok(body)
}

fn skip_records(
    bytes: &[u8],
    at: usize,
    element: &Element,
    records: Range<usize>,
    is_big_endian: bool,
) -> Result<usize> {
    let mut cursor = Cursor { bytes: &bytes[at..], is_big_endian };
    for record in records {
        let start = bytes.len() - cursor.bytes.len();
        cursor.skip_record(element).map_err(|cause| file_error(place(start, element, record), cause))?;
    }
    Ok(bytes.len() - cursor.bytes.len())
}

fn place(byte: usize, element: &Element, record: usize) -> String {
    format!("byte {byte} ({} {record} of {})", element.name, element.count)
}

pub fn fixed_size(element: &Element) -> Option<usize> {
    element.properties.iter().map(|property| property.length_type.is_none().then(|| property.value_type.size())).sum()
}

/// The size of the single values among `properties`.
fn size_of_values(element: &Element, properties: Range<usize>) -> usize {
    element.properties[properties].iter().map(|property| property.value_type.size()).sum()
}

fn positions_in_place<'a>(bytes: &'a [u8], element: &Element, records: Layout) -> Option<Positions<'a>> {
    let x = element.find(Role::Position(0))?;
    let kind = element.properties[x].value_type;
    let follows = |axis: usize| {
        element.find(Role::Position(axis)) == Some(x + axis) && element.properties[x + axis].value_type == kind
    };
    let layout = Layout { offset: records.offset + size_of_values(element, 0..x), ..records };
    match kind {
        Type::Float if follows(1) && follows(2) => Positions::strided::<f32>(bytes, layout).ok(),
        Type::Double if follows(1) && follows(2) => Positions::strided::<f64>(bytes, layout).ok(),
        _ => None,
    }
}

/// The faces and the size of their records, if every one is a triangle with good 32-bit indices.
fn triangles_in_place<'a>(
    bytes: &'a [u8],
    at: usize,
    element: &Element,
    header: &Header,
) -> Option<(Faces<'a>, usize)> {
    let list = element.find(Role::Corners)?;
    let length_type = element.properties[list].length_type?;
    let lists = element.properties.iter().filter(|property| property.length_type.is_some()).count();
    let index_limit = match element.properties[list].value_type {
        kind @ (Type::Signed(4) | Type::Unsigned(4)) if lists == 1 => {
            header.vertices().count.min(kind.integer_max()? as usize)
        }
        _ => return None,
    };
    let length_at = size_of_values(element, 0..list);
    let indices_at = length_at + length_type.size();
    let stride = indices_at + 12 + size_of_values(element, list + 1..element.properties.len());
    let records = bytes[at..].get(..element.count.checked_mul(stride)?)?;
    let mut three = Vec::new();
    length_type.encode(3.0, cfg!(target_endian = "big"), &mut three);
    // One word holds the whole length, since the indices follow it.
    let word = |bytes: &[u8]| u64::from_le(bytemuck::pod_read_unaligned(&bytes[..8])) << (64 - 8 * length_type.size());
    let three = word(&[three, vec![0; 8]].concat());
    let is_triangle = |record: &[u8]| {
        let [a, b, c]: [u32; 3] = bytemuck::pod_read_unaligned(&record[indices_at..][..12]);
        word(&record[length_at..]) == three && (a.max(b).max(c) as usize) < index_limit
    };
    let verdicts = parallel::map_ranges(records.len(), 4 * PIECE_RECORDS * stride, |range| {
        records[range].chunks_exact(stride).all(is_triangle)
    });
    let layout = Layout { offset: indices_at, stride, count: element.count };
    verdicts.iter().all(|&verdict| verdict).then_some((Faces::strided::<u32>(records, layout).ok()?, stride))
}

pub fn decode(bytes: &[u8], element: &Element, wanted: Wanted, piece: &Piece, is_big_endian: bool) -> Result<Decoded> {
    let mut cursor = Cursor { bytes: &bytes[piece.bytes.clone()], is_big_endian };
    let mut decoded = Decoded::default();
    for record in piece.records.clone() {
        let start = piece.bytes.end - cursor.bytes.len();
        decoded.read(element, wanted, &mut cursor).map_err(|cause| file_error(place(start, element, record), cause))?;
    }
    Ok(decoded)
}

/// The bytes of each record of a piece that `find_pieces` found.
pub fn records(
    bytes: &[u8],
    element: &Element,
    piece: &Piece,
    is_big_endian: bool,
) -> impl Iterator<Item = Range<usize>> {
    let (size, mut at) = (fixed_size(element), piece.bytes.start);
    piece.records.clone().map_while(move |record| {
        let end = match size {
            Some(size) => at + size,
            None => skip_records(bytes, at, element, record..record + 1, is_big_endian).ok()?,
        };
        Some(std::mem::replace(&mut at, end)..end)
    })
}
