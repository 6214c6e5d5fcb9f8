//! The parts of a shader that write its output.

use std::ops::Range;

use wgpu::{TextureFormat, TextureUsages};

use super::wgpu;
use super::{
    Attribute,
    attribute::Role,
    step::{Step, Texture, shader},
};
use crate::{Error, Format, Result};

pub(super) const NORMALS: Role = Role { name: "output", formats: Format::FOR_NORMALS };
pub(super) const TANGENTS: Role = Role { name: "output", formats: Format::FOR_TANGENTS };

/// Gives a shader `store`, by vertex.
pub(super) fn in_buffer(output: &Attribute, role: &Role, vertices: &Range<u32>) -> Result<Step> {
    let (window, format) = output.window(role, vertices)?;
    let choices = [
        ("OCTAHEDRAL", Format::Octahedral),
        ("SNORM8X4", Format::Snorm8x4),
        ("SNORM16X4", Format::Snorm16x4),
        ("FLOAT32X4", Format::Float32x4),
    ];
    Ok(Step::default()
        .file(shader!("store/octahedral"))
        .file(shader!("store/buffer"))
        .format("OUTPUT_FORMAT", format, &choices)
        .writes(window))
}

/// Gives a shader `store`, by texel.
pub(super) fn in_texture(texture: &wgpu::Texture, size: [u64; 2]) -> Result<Step> {
    let (format, requirement) = (texture.format(), "Rgba32Float, Rgba16Float, Rgba8Snorm or R32Uint");
    let texel_format = match format {
        TextureFormat::Rgba32Float => "rgba32float",
        TextureFormat::Rgba16Float => "rgba16float",
        TextureFormat::Rgba8Snorm => "rgba8snorm",
        TextureFormat::R32Uint => "r32uint",
        _ => return Err(Error::Invalid { what: "the output texture", requirement }),
    };
    let is_octahedral = format == TextureFormat::R32Uint;
    let (access, view_dimension) = (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureViewDimension::D2);
    let mut part = Step::default()
        .file(shader!("store/octahedral"))
        .file(shader!("store/texture"))
        .file(if is_octahedral { "alias Texel = vec4u;\n" } else { "alias Texel = vec4f;\n" })
        .flag("IS_OCTAHEDRAL", is_octahedral);
    part.textures.push(Texture {
        name: "output",
        wgsl_type: format!("texture_storage_2d<{texel_format}, write>"),
        binding_type: wgpu::BindingType::StorageTexture { access, format, view_dimension },
        view: checked_view("the output texture", texture, (TextureUsages::STORAGE_BINDING, "STORAGE_BINDING"), size)?,
    });
    Ok(part)
}

/// The first level and layer of a texture that has the named usage, and at least `size`.
pub(super) fn checked_view(
    what: &'static str,
    texture: &wgpu::Texture,
    usage: (TextureUsages, &'static str),
    size: [u64; 2],
) -> Result<wgpu::TextureView> {
    if !texture.usage().contains(usage.0) {
        return Err(Error::MissingUsage { what, usage: usage.1 });
    }
    let is_plain = texture.dimension() == wgpu::TextureDimension::D2 && texture.sample_count() == 1;
    Error::require(is_plain, what, "two-dimensional, with one sample")?;
    Error::check_limit(what, size[0], texture.width().into(), "its width")?;
    Error::check_limit(what, size[1], texture.height().into(), "its height")?;
    Ok(texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        mip_level_count: Some(1),
        array_layer_count: Some(1),
        ..Default::default()
    }))
}
