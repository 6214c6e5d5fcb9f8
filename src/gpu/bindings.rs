//! Resolves a step's alignment, aliasing and limits, and writes the header of its shader.

use std::ops::Range;

use super::step::{Space, Step, Value, Window, Workgroups};
use super::wgpu;
use crate::{Error, Result};

/// Binding 0 is the uniform `params`. These follow it, in order, and then the step's textures.
pub(super) struct Binding {
    pub buffer: wgpu::Buffer,
    pub bytes: Range<u64>,
    pub space: Space,
}

pub(super) struct Resolved {
    pub header: String,
    pub params: Vec<u32>,
    pub bindings: Vec<Binding>,
}

pub(super) fn resolve(step: &Step, limits: &wgpu::Limits) -> Result<Resolved> {
    let mut bindings = bind_windows(&step.windows, limits.min_storage_buffer_offset_alignment.into());
    let mut lines: Vec<String> = step.constants.iter().map(|&(name, value)| constant(name, value)).collect();
    let mut params: Vec<(String, Value)> = step.params.iter().map(|&(name, value)| (name.into(), value)).collect();

    for (number, binding) in (1..).zip(&bindings) {
        lines.push(declaration(number, binding.space, &format!("words_{number}"), "array<u32>"));
    }
    for window in &step.windows {
        let name = window.elements.what;
        let Some((number, binding)) = (1..).zip(&bindings).find(|(_, binding)| holds(binding, window)) else {
            lines.push(format!("fn {name}(element: u32, word: u32) -> u32 {{ return 0; }}"));
            lines.push(format!("fn set_{name}(element: u32, word: u32, value: u32) {{}}"));
            continue;
        };
        check_binding_size(name, binding.bytes.end - binding.bytes.start, limits)?;
        params.push((format!("{name}_start"), Value::U32(((window.bytes.start - binding.bytes.start) / 4) as u32)));
        // A program has few strides, and some GPUs take four times as long over a full multiplication.
        let stride = (window.elements.stride / 4) as u32;
        let word = format!("words_{number}[params.{name}_start + element * {stride}u + word]");
        lines.push(format!("fn {name}(element: u32, word: u32) -> u32 {{ return {word}; }}"));
        if window.is_written {
            lines.push(format!("fn set_{name}(element: u32, word: u32, value: u32) {{ {word} = value; }}"));
        }
    }
    lines.extend(step.unbound.iter().map(|name| format!("var<private> {name}: array<u32, 1>;")));
    for variable in &step.variables {
        let size = if variable.space == Space::Dynamic { 16 } else { variable.buffer.size() };
        bindings.push(Binding { buffer: variable.buffer.clone(), bytes: 0..size, space: variable.space });
        lines.push(declaration(bindings.len(), variable.space, variable.name, variable.wgsl_type));
    }
    for (number, texture) in (bindings.len() + 1..).zip(&step.textures) {
        lines.push(format!("@group(0) @binding({number}) var {}: {};", texture.name, texture.wgsl_type));
    }
    check_limits(step, &bindings, limits)?;

    // The struct may not be empty, and some backends round its size up to 16 bytes.
    while params.is_empty() || !params.len().is_multiple_of(4) {
        params.push((format!("padding_{}", params.len()), Value::U32(0)));
    }
    let members: Vec<_> = params.iter().map(|(name, value)| format!("{name}: {}", value.wgsl_type())).collect();
    lines.push(format!("struct Params {{ {} }}", members.join(", ")));
    lines.push(declaration(0, Space::Uniform, "params", "Params"));
    Ok(Resolved {
        header: lines.join("\n") + "\n",
        params: params.iter().map(|(_, value)| value.bits()).collect(),
        bindings,
    })
}

/// A binding for each window, but one for windows that overlap: browsers refuse to alias written
/// ranges. A buffer with a written window is read-write throughout, since it cannot be both.
fn bind_windows(windows: &[Window], alignment: u64) -> Vec<Binding> {
    let mut bindings: Vec<Binding> = Vec::new();
    for window in windows {
        let Some(buffer) = window.buffer.clone() else { continue };
        let is_written = windows.iter().any(|other| other.is_written && other.buffer == window.buffer);
        let mut bytes = window.bytes.start / alignment * alignment..window.bytes.end;
        bindings.retain(|other| {
            let is_merged =
                is_written && other.buffer == buffer && other.bytes.start < bytes.end && bytes.start < other.bytes.end;
            if is_merged {
                bytes = bytes.start.min(other.bytes.start)..bytes.end.max(other.bytes.end);
            }
            !is_merged
        });
        bindings.push(Binding { buffer, bytes, space: if is_written { Space::ReadWrite } else { Space::Read } });
    }
    bindings
}

fn holds(binding: &Binding, window: &Window) -> bool {
    window.buffer.as_ref() == Some(&binding.buffer)
        && binding.bytes.start <= window.bytes.start
        && window.bytes.end <= binding.bytes.end
}

/// The most bytes that one storage binding can hold. Shaders count its words in 32 bits.
pub(super) fn binding_limit(limits: &wgpu::Limits) -> u64 {
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 32)
}

pub(super) fn check_binding_size(what: &'static str, size: u64, limits: &wgpu::Limits) -> Result<()> {
    Error::check_limit(
        what,
        size,
        binding_limit(limits),
        "bytes; raise max_storage_buffer_binding_size and max_buffer_size",
    )
}

fn check_limits(step: &Step, bindings: &[Binding], limits: &wgpu::Limits) -> Result<()> {
    let count = |space| bindings.iter().filter(|binding| binding.space == space).count() as u32;
    let storage = count(Space::Read) + count(Space::ReadWrite);
    let groups = if let Workgroups::Fixed([x, y]) = step.workgroups { x.max(y) } else { 1 };
    let checks = [
        (
            count(Space::Dynamic),
            limits.max_dynamic_uniform_buffers_per_pipeline_layout,
            "max_dynamic_uniform_buffers_per_pipeline_layout",
        ),
        (storage, limits.max_storage_buffers_per_shader_stage, "max_storage_buffers_per_shader_stage"),
        (step.lanes, limits.max_compute_invocations_per_workgroup, "max_compute_invocations_per_workgroup"),
        (step.lanes, limits.max_compute_workgroup_size_x, "max_compute_workgroup_size_x"),
        (groups, limits.max_compute_workgroups_per_dimension, "max_compute_workgroups_per_dimension"),
    ];
    checks
        .into_iter()
        .try_for_each(|(needed, allowed, limit)| Error::check_limit(step.label, needed.into(), allowed.into(), limit))
}

fn declaration(number: usize, space: Space, name: &str, wgsl_type: &str) -> String {
    let space = match space {
        Space::Uniform | Space::Dynamic => "uniform",
        Space::Read => "storage, read",
        Space::ReadWrite => "storage, read_write",
    };
    format!("@group(0) @binding({number}) var<{space}> {name}: {wgsl_type};")
}

fn constant(name: &str, value: Value) -> String {
    match value {
        Value::Bool(value) => format!("const {name} = {value};"),
        Value::U32(value) => format!("const {name} = {value}u;"),
        Value::F32(value) => format!("const {name} = {value:e}f;"),
    }
}

impl Value {
    fn wgsl_type(self) -> &'static str {
        match self {
            Self::Bool(_) | Self::U32(_) => "u32",
            Self::F32(_) => "f32",
        }
    }

    fn bits(self) -> u32 {
        match self {
            Self::Bool(value) => value.into(),
            Self::U32(value) => value,
            Self::F32(value) => value.to_bits(),
        }
    }
}
