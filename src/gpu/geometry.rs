use std::ops::Range;

use super::wgpu;
use super::{
    Attribute, Plan, Weld,
    attribute::Role,
    step::{Step, Window, shader},
};
use crate::{Error, Format, Result, geometry::Elements};

const POSITIONS: Role =
    Role { name: "positions", formats: (&[Format::Float32x3, Format::Float32x3Split], "Float32x3 or Float32x3Split") };

/// A triangle list in GPU buffers, described as a draw call would describe it.
#[derive(Clone, Debug)]
pub struct Geometry {
    pub(super) positions: Attribute,
    pub(super) vertices: Range<u32>,
    pub(super) indices: Option<Indices>,
    pub(super) plan: Option<Plan>,
    pub(super) weld: Option<Weld>,
    /// Each vertex stands in for a triangle, for sums over vertices.
    are_points: bool,
    written: Option<u32>,
    vertex_count: Option<Count>,
}

/// A `u32` that only the GPU knows, in a buffer with the `STORAGE` usage.
///
/// It is read each time that the job runs. It may be zero, and is clamped to the range it counts.
#[derive(Clone, Debug)]
pub struct Count {
    buffer: wgpu::Buffer,
    offset: u64,
}

impl Count {
    /// The count at a byte offset that is a multiple of 4, such as the first member of the
    /// arguments of an indirect draw.
    pub fn new(buffer: &wgpu::Buffer, offset: u64) -> Self {
        Self { buffer: buffer.clone(), offset }
    }
}

/// A range of an index buffer with the `STORAGE` usage.
#[derive(Clone, Debug)]
pub struct Indices {
    buffer: wgpu::Buffer,
    bits: u32,
    range: Range<u32>,
    offset: u64,
    base_vertex: i32,
    count: Option<Count>,
}

impl Geometry {
    /// A triangle for every three of `vertices`. Only those vertices are read and written, so the
    /// buffers may hold other meshes.
    pub fn new(positions: impl Into<Attribute>, vertices: Range<u32>) -> Self {
        Self {
            positions: positions.into(),
            vertices,
            indices: None,
            plan: None,
            weld: None,
            are_points: false,
            written: None,
            vertex_count: None,
        }
    }

    /// Takes the triangles from `indices`. A face with a vertex outside the geometry's vertices is
    /// left out, and counted in the report.
    #[must_use]
    pub fn indexed(self, indices: Indices) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// Takes the triangles from a plan, whose vertex 0 is the first of the geometry's.
    #[must_use]
    pub fn planned(self, plan: &Plan) -> Self {
        Self { plan: Some(plan.clone()), ..self }
    }

    /// Makes the vertices of each group share one normal. A plan is welded when it is built, with
    /// [`Plan::welded`](crate::Plan::welded), and not here.
    #[must_use]
    pub fn welded(self, weld: &Weld) -> Self {
        Self { weld: Some(weld.clone()), ..self }
    }

    /// The vertices alone, welded by position unless they have a weld.
    pub(super) fn points(&self) -> Self {
        let weld = self.weld.clone().or_else(|| Some(Weld::by_position()));
        Self { indices: None, plan: None, weld, are_points: true, ..self.clone() }
    }

    pub(super) fn unwelded(&self) -> Self {
        Self { weld: None, ..self.clone() }
    }

    /// Uses only as many of the vertices as `count` says. The rest are not written.
    #[must_use]
    pub fn counted(self, count: Count) -> Self {
        Self { vertex_count: Some(count), ..self }
    }

    /// Writes only the first `count` vertices. The others still shape them: a chunk can carry its
    /// neighbours' border triangles.
    #[must_use]
    pub fn write_first(self, count: u32) -> Self {
        Self { written: Some(count), ..self }
    }

    pub(super) fn written(&self) -> Result<Range<u32>> {
        Error::require(self.vertices.start <= self.vertices.end, "the vertex range", "in increasing order")?;
        let count = self.written.unwrap_or(self.vertex_count());
        Error::require(count <= self.vertex_count(), "the vertices to write", "no more than the geometry has")?;
        Ok(self.vertices.start..self.vertices.start + count)
    }

    /// Gives a shader `vertex_count` and `index_count`, if either is on the GPU.
    pub(super) fn counts_part(&self) -> Result<Option<Step>> {
        let index_count = self.indices.as_ref().map_or(&self.vertex_count, |indices| &indices.count);
        let window = |what, count: &Option<Count>| match count {
            Some(Count { buffer, offset }) => words(what, buffer, *offset, 0..1),
            None => Ok(Window::absent(what)),
        };
        let part = Step::default()
            .flag("ARE_POINTS", self.are_points)
            .flag("COUNTS_VERTICES", self.vertex_count.is_some())
            .flag("COUNTS_INDICES", index_count.is_some())
            .param("vertex_capacity", self.vertex_count())
            .param("triangle_capacity", self.triangle_count())
            .reads(window("vertex_count", &self.vertex_count)?)
            .reads(window("index_count", index_count)?);
        Ok((self.vertex_count.is_some() || index_count.is_some()).then_some(part))
    }

    pub(super) fn vertex_count(&self) -> u32 {
        self.vertices.len() as u32
    }

    pub(super) fn triangle_count(&self) -> u32 {
        let corners = self.indices.as_ref().map_or(self.vertices.len(), |indices| indices.range.len()) as u32;
        if self.are_points { corners } else { corners / 3 }
    }

    /// Gives a shader `point_at` and `edge`.
    pub(super) fn positions_part(&self) -> Result<Step> {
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
            .flag("ARE_POINTS", self.are_points)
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
        Self { buffer: buffer.clone(), bits: 32, range, offset: 0, base_vertex: 0, count: None }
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

    /// Uses only as many of the indices as `count` says.
    #[must_use]
    pub fn counted(self, count: Count) -> Self {
        Self { count: Some(count), ..self }
    }

    /// The words that hold the range.
    fn window(&self) -> Result<Window> {
        Error::require(self.range.start <= self.range.end, "the index range", "in increasing order")?;
        let per_word = 32 / self.bits;
        words("indices", &self.buffer, self.offset, self.range.start / per_word..self.range.end.div_ceil(per_word))
    }
}

fn words(what: &'static str, buffer: &wgpu::Buffer, offset: u64, range: Range<u32>) -> Result<Window> {
    if !offset.is_multiple_of(4) {
        return Err(Error::Misaligned { what, offset, stride: 4 });
    }
    let offset = offset.saturating_add(4 * u64::from(range.start));
    Window::new(buffer, Elements { what, offset, stride: 4, count: range.len() as u64, size: 4 })
}
