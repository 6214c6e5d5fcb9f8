use std::ops::Range;

use super::step::Window;
use super::wgpu;
use crate::{Error, Format, Result, format::Formats, geometry::Elements};

/// One value for each vertex, in a buffer with the `STORAGE` usage.
///
/// The offset and the stride need only be multiples of 4. Bytes between the values are never
/// touched, so attributes may be interleaved, and an output may share its buffer with the inputs.
#[derive(Clone, Debug)]
pub struct Attribute {
    buffer: wgpu::Buffer,
    offset: u64,
    stride: Option<u64>,
    format: Option<Format>,
}

impl Attribute {
    /// Packed `f32` values, from the start of `buffer`.
    pub fn new(buffer: &wgpu::Buffer) -> Self {
        Self { buffer: buffer.clone(), offset: 0, stride: None, format: None }
    }

    /// Sets the byte at which vertex 0's value starts.
    #[must_use]
    pub fn offset(self, offset: u64) -> Self {
        Self { offset, ..self }
    }

    /// Sets the bytes from one value's start to the next.
    #[must_use]
    pub fn stride(self, stride: u64) -> Self {
        Self { stride: Some(stride), ..self }
    }

    /// Sets how a value is stored.
    #[must_use]
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// The values of `vertices`, in the given role, and their format.
    pub(super) fn window(&self, role: &Role, vertices: &Range<u32>) -> Result<(Window, Format)> {
        let (formats, named) = role.formats;
        let format = self.format.unwrap_or(formats[0]);
        Error::require(formats.contains(&format), role.name, named)?;
        Ok((self.window_in(role.name, format, vertices.clone())?, format))
    }

    /// The same vertices as `window` has, in this attribute.
    pub(super) fn window_like(&self, window: &Window) -> Result<Window> {
        let what = window.elements.what;
        let (format, vertices) =
            window.attribute.clone().ok_or(Error::Invalid { what, requirement: "an attribute" })?;
        Error::require(
            self.format.is_none_or(|given| given == format),
            what,
            "in the format that the job was built for",
        )?;
        Ok(Window { is_written: window.is_written, ..self.window_in(what, format, vertices)? })
    }

    fn window_in(&self, what: &'static str, format: Format, vertices: Range<u32>) -> Result<Window> {
        let (mut size, mut stride, mut count) = (format.size() as u64, self.stride, vertices.len() as u64);
        if size == 2 {
            Error::require(stride.is_none_or(|stride| stride == 2), what, "packed when they have 16 bits")?;
            (size, stride, count) = (4, None, count.div_ceil(2));
        }
        let stride = stride.unwrap_or(size);
        if !(self.offset | stride).is_multiple_of(4) {
            return Err(Error::Misaligned { what, offset: self.offset, stride });
        }
        let offset = self.offset.saturating_add(stride.saturating_mul(vertices.start.into()));
        let window = Window::new(&self.buffer, Elements { what, offset, stride, count, size })?;
        Ok(Window { attribute: Some((format, vertices)), ..window })
    }
}

impl From<&wgpu::Buffer> for Attribute {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Self::new(buffer)
    }
}

/// What an attribute is for.
pub(super) struct Role {
    /// Its name in errors, and that of its accessor in shaders.
    pub name: &'static str,
    pub formats: Formats,
}
