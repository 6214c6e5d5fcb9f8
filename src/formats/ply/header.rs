//! The header: elements, their properties, and which of those matter here.

use std::ops::Range;

use super::scalar::Type;
use crate::{
    Error, Result,
    formats::{
        file_error,
        text::{self, Words},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Ascii,
    Binary { is_big_endian: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Position(usize),
    Normal(usize),
    Corners,
    Strips,
    Other,
}

#[derive(Debug)]
pub struct Property {
    pub role: Role,
    /// The type of a list's length, or `None` for a single value.
    pub length_type: Option<Type>,
    pub value_type: Type,
    /// Where the type or types are in the header.
    pub type_span: Range<usize>,
}

#[derive(Debug)]
pub struct Element {
    pub name: String,
    pub count: usize,
    /// Where the count is in the header.
    pub count_span: Range<usize>,
    pub properties: Vec<Property>,
    /// Where the element's last line in the header ends, before the line end.
    pub declaration_end: usize,
}

#[derive(Debug)]
pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// Which element holds the vertices.
    pub vertex_element: usize,
    /// Where each `comment TextureFile` has its name.
    pub textures: Vec<Range<usize>>,
    /// The header's size in bytes.
    pub len: usize,
}

impl Element {
    pub fn find(&self, role: Role) -> Option<usize> {
        self.properties.iter().position(|property| property.role == role)
    }

    pub fn has_normals(&self) -> bool {
        (0..3).all(|axis| self.find(Role::Normal(axis)).is_some())
    }

    pub fn has_faces(&self) -> bool {
        self.find(Role::Corners).or(self.find(Role::Strips)).is_some()
    }

    /// The number of records in the body. An element with no properties takes no room.
    pub fn records(&self) -> usize {
        if self.properties.is_empty() { 0 } else { self.count }
    }

    fn add_property(&mut self, bytes: &[u8], words: &mut Words<'_>) -> Result<(), String> {
        let is_list = words.clone().next().is_some_and(|word| word.eq_ignore_ascii_case(b"list"));
        is_list.then(|| words.next());
        let start = text::span(bytes, words.0.trim_ascii_start()).start;
        let length_type = is_list.then(|| Type::parse(words)).transpose()?;
        let value_type = Type::parse(words)?;
        let type_span = start..text::span(bytes, words.0).start;
        let name = words.next().ok_or("the property has no name")?.to_ascii_lowercase();
        let role = match (self.name.as_str(), name.as_slice(), is_list) {
            ("vertex", &[axis @ b'x'..=b'z'], false) => Role::Position(usize::from(axis - b'x')),
            ("vertex", b"nx" | b"normal_x", false) => Role::Normal(0),
            ("vertex", b"ny" | b"normal_y", false) => Role::Normal(1),
            ("vertex", b"nz" | b"normal_z", false) => Role::Normal(2),
            ("face", b"vertex_indices" | b"vertex_index", true) => Role::Corners,
            ("tristrips", b"vertex_indices" | b"vertex_index", true) => Role::Strips,
            _ => Role::Other,
        };
        if role != Role::Other && self.find(role).is_some() {
            return Err(format!("the property {} is declared twice", text::quoted(&name)));
        }
        self.properties.push(Property { role, length_type, value_type, type_span });
        Ok(())
    }
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut lines = text::lines(bytes, text::mark_len(bytes)..bytes.len());
        if !lines.next().is_some_and(|line| bytes[line].eq_ignore_ascii_case(b"ply")) {
            return Err(file_error("line 1", "not a PLY file: it does not start with \"ply\""));
        }
        let (mut encoding, mut elements, mut textures) = (None, Vec::new(), Vec::new());
        for line in lines {
            if bytes[line.clone()].eq_ignore_ascii_case(b"end_header") {
                let encoding = encoding.ok_or_else(|| file_error("header", "there is no format line"))?;
                let vertex_element = find_vertices(&elements)?;
                return Ok(Self { encoding, elements, vertex_element, textures, len: body_start(bytes, line.end) });
            }
            if line.end == bytes.len() {
                break;
            }
            textures.extend(texture_name(bytes, line.clone()));
            declare(bytes, line.clone(), &mut encoding, &mut elements)
                .map_err(|cause| file_error(text::place(bytes, line.start), cause))?;
        }
        Err(file_error("header", "the file is cut off before end_header"))
    }

    pub fn vertices(&self) -> &Element {
        &self.elements[self.vertex_element]
    }
}

fn declare(
    bytes: &[u8],
    line: Range<usize>,
    encoding: &mut Option<Encoding>,
    elements: &mut Vec<Element>,
) -> Result<(), String> {
    let mut words = Words(&bytes[line.clone()]);
    let mut lowercase_word = || words.next().unwrap_or_default().to_ascii_lowercase();
    match lowercase_word().as_slice() {
        b"format" => {
            *encoding = Some(match lowercase_word().as_slice() {
                b"ascii" => Encoding::Ascii,
                b"binary_little_endian" => Encoding::Binary { is_big_endian: false },
                b"binary_big_endian" => Encoding::Binary { is_big_endian: true },
                other => return Err(format!("unknown format {}", text::quoted(other))),
            });
        }
        b"element" => {
            let name = lowercase_word().escape_ascii().to_string();
            let count_span = text::span(bytes, words.clone().next().unwrap_or(words.0));
            let count = words.integer()?;
            let count = usize::try_from(count).map_err(|_| format!("{count} is not a possible count"))?;
            elements.push(Element { name, count, count_span, properties: Vec::new(), declaration_end: line.end });
        }
        b"property" => {
            let element = elements.last_mut().ok_or("a property comes before any element")?;
            element.add_property(bytes, &mut words)?;
            element.declaration_end = line.end;
        }
        // Some exporters sign the top of the header without the comment keyword.
        keyword if keyword.starts_with(b"comment") || keyword == b"obj_info" || elements.is_empty() => {}
        keyword => {
            return Err(format!("expected element, property, comment or end_header, found {}", text::quoted(keyword)));
        }
    }
    Ok(())
}

fn texture_name(bytes: &[u8], line: Range<usize>) -> Option<Range<usize>> {
    let mut words = Words(&bytes[line.clone()]);
    let (keyword, kind, name) = (words.next()?, words.next()?, words.next()?);
    let is_texture = keyword.eq_ignore_ascii_case(b"comment") && kind.eq_ignore_ascii_case(b"TextureFile");
    is_texture.then(|| text::span(bytes, name).start..line.end)
}

fn find_vertices(elements: &[Element]) -> Result<usize> {
    let mut found = (0..).zip(elements).filter(|(_, element)| element.name == "vertex");
    let (Some((number, vertices)), None) = (found.next(), found.next()) else {
        return Err(file_error("header", "there must be exactly one vertex element"));
    };
    if let Some(axis) = (0..3).find(|&axis| vertices.find(Role::Position(axis)).is_none()) {
        return Err(file_error("header", format!("the vertices have no {} property", ["x", "y", "z"][axis])));
    }
    Error::check_vertex_count(vertices.count)?;
    Ok(number)
}

/// Skips exactly one line end, since a binary body may itself start with such bytes.
fn body_start(bytes: &[u8], keyword_end: usize) -> usize {
    let end = keyword_end + bytes[keyword_end..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let is_crlf = bytes[end..].starts_with(b"\r\n") && text::newline(bytes) != b"\r";
    bytes.len().min(end + if is_crlf { 2 } else { 1 })
}
