//! Reads one record, the same way for text and for binary.

use super::{
    header::{Element, Property, Role},
    scalar::Type,
};
use crate::formats::{face_list::FaceList, text};

/// The values of a record, in order. Errors are causes; the caller knows the place.
pub trait Fields<'a>: Clone {
    fn number(&mut self, kind: Type) -> Result<f64, String>;

    fn integer(&mut self, kind: Type) -> Result<i64, String> {
        let number = self.number(kind)?;
        text::whole(number).ok_or_else(|| format!("expected a whole number, found {number}"))
    }

    fn skip(&mut self, kind: Type, count: usize) -> Result<(), String>;

    /// The bytes from the next value on.
    fn rest(&self) -> &'a [u8];

    /// Writes a value in this encoding.
    fn push(&self, kind: Type, value: f64, out: &mut Vec<u8>);

    /// What goes between two values.
    const SEPARATOR: &'static [u8];

    /// How many values a property has in this record.
    #[inline]
    fn length(&mut self, property: &Property) -> Result<usize, String> {
        let length = property.length_type.map_or(Ok(1), |kind| self.integer(kind))?;
        usize::try_from(length).map_err(|_| format!("a list cannot have {length} items"))
    }
}

/// What the records held, so far.
#[derive(Debug, Default)]
pub struct Decoded {
    pub positions: Vec<[f64; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub faces: FaceList,
}

/// Which parts of a record to keep.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub positions: bool,
    pub normals: bool,
    /// Indices must be below this.
    pub vertex_count: usize,
}

impl Wanted {
    pub fn of(element: &Element, vertex_count: usize) -> Self {
        Self { positions: element.find(Role::Position(0)).is_some(), normals: element.has_normals(), vertex_count }
    }

    pub fn read_strips<'a>(
        self,
        fields: &mut impl Fields<'a>,
        kind: Type,
        length: usize,
        faces: &mut FaceList,
    ) -> Result<(), String> {
        let mut strip = Vec::new();
        for _ in 0..length {
            match fields.integer(kind)? {
                -1 | 0xFFFF_FFFF => faces.push_strip(&std::mem::take(&mut strip)),
                index => strip.push(self.vertex(index)?),
            }
        }
        faces.push_strip(&strip);
        Ok(())
    }

    #[inline]
    fn vertex(self, index: i64) -> Result<u32, String> {
        if (0..self.vertex_count as i64).contains(&index) {
            return Ok(index as u32);
        }
        Err(format!("index {index} is out of range: there are {} vertices", self.vertex_count))
    }
}

impl Decoded {
    #[inline]
    pub fn read<'a>(&mut self, element: &Element, wanted: Wanted, fields: &mut impl Fields<'a>) -> Result<(), String> {
        let (mut position, mut normal) = ([0.0; 3], [0.0; 3]);
        for property in &element.properties {
            let (length, kind) = (fields.length(property)?, property.value_type);
            match property.role {
                Role::Position(axis) => position[axis] = fields.number(kind)?,
                Role::Normal(axis) => normal[axis] = read_normal(fields, kind)?,
                Role::Corners => {
                    for _ in 0..length {
                        self.faces.indices.push(wanted.vertex(fields.integer(kind)?)?);
                    }
                    self.faces.end_face();
                }
                Role::Strips => {
                    wanted.read_strips(fields, kind, length, &mut self.faces)?;
                }
                Role::Other => fields.skip(kind, length)?,
            }
        }
        if wanted.positions {
            self.positions.push(position);
        }
        if wanted.normals {
            self.normals.push(normal);
        }
        Ok(())
    }

    pub fn append(&mut self, other: Self) {
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self.faces.append(other.faces);
    }
}

/// Integer normals span their type's range, as snorm or unorm.
#[inline]
fn read_normal<'a>(fields: &mut impl Fields<'a>, kind: Type) -> Result<f32, String> {
    let value = fields.number(kind)? / kind.integer_max().unwrap_or(1.0);
    Ok(if let Type::Unsigned(_) = kind { 2.0 * value - 1.0 } else { value } as f32)
}
