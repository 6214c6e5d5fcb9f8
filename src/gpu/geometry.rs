use std::ops::Range;

use super::{
    Attribute,
    attribute::Role,
    step::{Step, Window, shader},
};
use crate::{Error, Format, Result, geometry::Elements};

const POSITIONS: Role = Role {
    name: "positions",
    formats: &[Format::Float32x3, Format::Float32x3Split],
    requirement: "Float32x3 or Float32x3Split",
};

/// A triangle list in GPU buffers, described as a draw call would describe it.
#[derive(Clone, Debug)]
pub struct Geometry {
    pub(super) positions: Attribute,
    pub(super) vertices: Range<u32>,
    indices: Option<Indices>,
}

/// A range of an index buffer with the `STORAGE` usage.
#[derive(Clone, Debug)]
pub struct Indices {
    buffer: wgpu::Buffer,
    bits: u32,
    range: Range<u32>,
    offset: u64,
    base_vertex: i32,
}

impl Geometry {
    /// A triangle for every three of `vertices`. Only those vertices are read and written, so the
    /// buffers may hold other meshes.
    pub fn new(positions: impl Into<Attribute>, vertices: Range<u32>) -> Self {
        Self { positions: positions.into(), vertices, indices: None }
    }

    /// Takes the triangles from `indices`. A face with a vertex outside the geometry's vertices is
    /// left out, and counted in the report.
    #[must_use]
    pub fn indexed(self, indices: Indices) -> Self {
        Self { indices: Some(indices), ..self }
    }

    pub(super) fn vertex_count(&self) -> u32 {
        self.vertices.len() as u32
    }

    pub(super) fn triangle_count(&self) -> u32 {
        self.indices.as_ref().map_or(self.vertices.len(), |indices| indices.range.len()) as u32 / 3
    }

    /// Gives a shader `point_at` and `edge`.
    pub(super) fn positions_part(&self) -> Result<Step> {
        Error::require(self.vertices.start <= self.vertices.end, "the vertex range", "in increasing order")?;
        let (window, format) = self.positions.window(&POSITIONS, &self.vertices)?;
        Ok(Step::default().file(shader!("positions")).flag("SPLIT", format == Format::Float32x3Split).reads(window))
    }

    /// Gives a shader `triangle_at`.
    pub(super) fn triangles_part(&self) -> Result<Step> {
        let (window, bits, skew, bias) = match &self.indices {
            None => (Window::absent("indices"), 0, 0, 0),
            Some(indices) => {
                let bias = i64::from(indices.base_vertex) - i64::from(self.vertices.start);
                (indices.window()?, indices.bits, indices.range.start % 2, bias)
            }
        };
        let last_index = (i64::from(self.vertex_count()) - 1 - bias).clamp(0, u32::MAX.into());
        Ok(Step::default()
            .file(shader!("triangles"))
            .constant("INDEX_BITS", bits)
            .param("index_skew", skew)
            .param("index_bias", bias as u32)
            .param("last_index", last_index as u32)
            .reads(window))
    }
}

impl Indices {
    /// The 16-bit indices in `range`, whose start is the first index. They are read in pairs, so
    /// the buffer's size must be a multiple of 4.
    pub fn u16(buffer: &wgpu::Buffer, range: Range<u32>) -> Self {
        Self { bits: 16, ..Self::u32(buffer, range) }
    }

    /// The 32-bit indices in `range`, whose start is the first index.
    pub fn u32(buffer: &wgpu::Buffer, range: Range<u32>) -> Self {
        Self { buffer: buffer.clone(), bits: 32, range, offset: 0, base_vertex: 0 }
    }

    /// Sets the byte at which index 0 starts, a multiple of 4.
    #[must_use]
    pub fn offset(self, offset: u64) -> Self {
        Self { offset, ..self }
    }

    /// Adds `base_vertex` to every index.
    #[must_use]
    pub fn base_vertex(self, base_vertex: i32) -> Self {
        Self { base_vertex, ..self }
    }

    /// The words that hold the range.
    fn window(&self) -> Result<Window> {
        Error::require(self.range.start <= self.range.end, "the index range", "in increasing order")?;
        if !self.offset.is_multiple_of(4) {
            return Err(Error::Misaligned { what: "indices", offset: self.offset, stride: 4 });
        }
        let per_word = 32 / self.bits;
        let words = self.range.start / per_word..self.range.end.div_ceil(per_word);
        let offset = self.offset.saturating_add(4 * u64::from(words.start));
        Window::new(&self.buffer, Elements { what: "indices", offset, stride: 4, count: words.len() as u64, size: 4 })
    }
}
