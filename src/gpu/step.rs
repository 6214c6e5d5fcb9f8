//! The description of one dispatch. A path is a function that returns its steps.

use std::ops::Range;

use super::wgpu;
use crate::{Error, Format, Result, geometry::Elements};

/// A file of `shaders/`, by name.
macro_rules! shader {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))
    };
}
pub(super) use shader;

/// Workgroups in one row of a dispatch. Short rows waste few workgroups at the end.
const ROW_WIDTH: u32 = 512;

/// A dispatch, or a part of one: each piece of a shader brings its own files, values and buffers.
#[derive(Clone, Debug, Default)]
pub(super) struct Step {
    pub label: &'static str,
    pub files: Vec<&'static str>,
    /// WGSL constants. Each different value compiles another pipeline, so these are for kinds.
    pub constants: Vec<(&'static str, Value)>,
    /// Members of the uniform `params`, for offsets and counts.
    pub params: Vec<(&'static str, Value)>,
    pub windows: Vec<Window>,
    pub variables: Vec<Variable>,
    /// Arrays that the shader names only in code that its constants switch off.
    pub unbound: Vec<&'static str>,
    pub lanes: u32,
    pub textures: Vec<Texture>,
    pub workgroups: Workgroups,
}

#[derive(Clone, Debug)]
pub(super) enum Workgroups {
    Fixed([u32; 2]),
    /// Read from a buffer, at an offset.
    Indirect(wgpu::Buffer, u64),
}

impl Workgroups {
    /// At least `groups` workgroups, for `group_number` to number.
    pub fn rows(groups: u32) -> [u32; 2] {
        [groups.min(ROW_WIDTH), groups.div_ceil(ROW_WIDTH)]
    }
}

impl Default for Workgroups {
    fn default() -> Self {
        Self::Fixed([0; 2])
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Value {
    Bool(bool),
    U32(u32),
    F32(f32),
}

impl From<u32> for Value {
    fn from(value: u32) -> Self {
        Self::U32(value)
    }
}

impl From<f32> for Value {
    fn from(value: f32) -> Self {
        Self::F32(value)
    }
}

/// Elements in one of the caller's buffers. A shader reads word `w` of element `e` as `name(e, w)`,
/// and writes it with `set_name(e, w, value)`.
#[derive(Clone, Debug)]
pub(super) struct Window {
    /// `None` if there is nothing to bind. The window then reads as zero.
    pub buffer: Option<wgpu::Buffer>,
    pub elements: Elements,
    pub bytes: Range<u64>,
    pub is_written: bool,
    /// The format and the vertices of a window that another attribute could replace.
    pub attribute: Option<(Format, Range<u32>)>,
}

impl Window {
    pub fn new(buffer: &wgpu::Buffer, elements: Elements) -> Result<Self> {
        if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            return Err(Error::MissingUsage { what: elements.what, usage: "STORAGE" });
        }
        let bytes = elements.range_within(buffer.size())?;
        Ok(Self {
            buffer: (!bytes.is_empty()).then(|| buffer.clone()),
            elements,
            bytes,
            is_written: false,
            attribute: None,
        })
    }

    pub fn absent(name: &'static str) -> Self {
        let elements = Elements { what: name, offset: 0, stride: 4, count: 0, size: 4 };
        Self { buffer: None, elements, bytes: 0..0, is_written: false, attribute: None }
    }
}

/// One of our own buffers, bound whole.
#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub name: &'static str,
    pub wgsl_type: &'static str,
    pub space: Space,
    pub buffer: wgpu::Buffer,
}

/// The first level and layer of one of the caller's textures.
#[derive(Clone, Debug)]
pub(super) struct Texture {
    pub name: &'static str,
    pub wgsl_type: String,
    pub binding_type: wgpu::BindingType,
    pub view: wgpu::TextureView,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Space {
    Uniform,
    /// 16 bytes of a uniform buffer, at an offset that is chosen when the dispatch is recorded.
    Dynamic,
    Read,
    ReadWrite,
}

impl Step {
    /// A shader whose workgroups have `lanes` threads.
    pub fn new(label: &'static str, lanes: u32) -> Self {
        Self { label, lanes, ..Self::default() }
            .constant("LANES", lanes)
            .constant("ROW_WIDTH", ROW_WIDTH)
            .file(shader!("grid"))
            .file(shader!("floats"))
            .param("zero", 0)
    }

    pub fn with(mut self, part: &Self) -> Self {
        self.files.extend(&part.files);
        self.constants.extend(&part.constants);
        self.params.extend(&part.params);
        self.windows.extend_from_slice(&part.windows);
        self.variables.extend_from_slice(&part.variables);
        self.unbound.extend(&part.unbound);
        self.textures.extend_from_slice(&part.textures);
        self
    }

    pub fn file(mut self, source: &'static str) -> Self {
        self.files.push(source);
        self
    }

    pub fn constant(mut self, name: &'static str, value: u32) -> Self {
        self.constants.push((name, value.into()));
        self
    }

    /// Defines `name` as the format, and a constant for each format that it can be compared with.
    pub fn format(self, name: &'static str, format: Format, choices: &[(&'static str, Format)]) -> Self {
        choices
            .iter()
            .fold(self.constant(name, format as u32), |step, &(name, format)| step.constant(name, format as u32))
    }

    pub fn flag(mut self, name: &'static str, value: bool) -> Self {
        self.constants.push((name, Value::Bool(value)));
        self
    }

    pub fn param(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.params.push((name, value.into()));
        self
    }

    pub fn reads(mut self, window: Window) -> Self {
        self.windows.push(window);
        self
    }

    pub fn writes(self, window: Window) -> Self {
        self.reads(Window { is_written: true, ..window })
    }

    pub fn variable(
        mut self,
        name: &'static str,
        space: Space,
        wgsl_type: &'static str,
        buffer: &wgpu::Buffer,
    ) -> Self {
        self.variables.push(Variable { name, wgsl_type, space, buffer: buffer.clone() });
        self
    }

    pub fn unbound(mut self, name: &'static str) -> Self {
        self.unbound.push(name);
        self
    }

    pub fn groups(self, groups: u32) -> Self {
        Self { workgroups: Workgroups::Fixed(Workgroups::rows(groups)), ..self }
    }
}
