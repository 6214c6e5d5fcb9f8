//! What the examples share, none of it about normals: a renderer, and a little wgpu boilerplate.
#![allow(dead_code, reason = "each example takes a part")]

pub mod window;

use anyhow::{Context, Result};
use glam::{Mat4, Vec3};
use wgpu::{BufferUsages, util::DeviceExt};

const SIZE: [u32; 2] = [1024, 640];
const SAMPLES: u32 = 4;

/// A buffer that can be used in every way that the examples need.
pub fn buffer<T: bytemuck::Pod>(device: &wgpu::Device, items: &[T]) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE
        | BufferUsages::VERTEX
        | BufferUsages::INDEX
        | BufferUsages::INDIRECT
        | BufferUsages::COPY_DST
        | BufferUsages::COPY_SRC;
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(items),
        usage,
    })
}

/// Two triangles for each cell of a square grid. They face +Y when rows run along +Z.
pub fn grid_indices(side: u32) -> Vec<u32> {
    let cells = (0..side * (side - 1)).filter(|vertex| vertex % side < side - 1);
    cells.flat_map(|v| [v, v + side, v + 1, v + 1, v + side, v + side + 1]).collect()
}

pub fn picture_path() -> Result<String> {
    std::env::args().nth(1).context("give the path of the PNG to write")
}

fn bind(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// A compute shader with its buffers bound in order.
pub struct Kernel(wgpu::ComputePipeline, wgpu::BindGroup);

impl Kernel {
    pub fn new(device: &wgpu::Device, shader: wgpu::ShaderModuleDescriptor<'_>, buffers: &[&wgpu::Buffer]) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(shader),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let bind_group = bind(device, &pipeline.get_bind_group_layout(0), buffers);
        Self(pipeline, bind_group)
    }

    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>, [x, y, z]: [u32; 3]) {
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &self.1, &[]);
        pass.dispatch_workgroups(x, y, z);
    }
}

pub fn camera(eye: Vec3, target: Vec3) -> Mat4 {
    let projection = glam::camera::rh::proj::directx::perspective(0.6, SIZE[0] as f32 / SIZE[1] as f32, 0.1, 2000.0);
    projection * glam::camera::rh::view::look_at_mat4(eye, target, Vec3::Y)
}

/// Draws positions from vertex buffer 0 with normals from vertex buffer 1.
pub struct Material(wgpu::RenderPipeline, wgpu::BindGroup);

impl Material {
    /// `style` names a pair of entry points in `draw.wgsl`.
    pub fn new(device: &wgpu::Device, style: &str, stride: u64, camera: Mat4, format: wgpu::TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("draw.wgsl"));
        let attributes = [wgpu::vertex_attr_array![0 => Float32x3], wgpu::vertex_attr_array![1 => Float32x3]];
        let buffers = attributes.each_ref().map(|attributes| {
            Some(wgpu::VertexBufferLayout { array_stride: stride, step_mode: Default::default(), attributes })
        });
        let (vertex, fragment) = (format!("{style}_vertex"), format!("{style}_fragment"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&vertex),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(&fragment),
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: wgpu::PrimitiveState {
                cull_mode: (style == "hull").then_some(wgpu::Face::Front),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: wgpu::TextureFormat::Depth32Float,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
            multiview_mask: None,
            cache: None,
        });
        let bind_group = bind(device, &pipeline.get_bind_group_layout(0), &[&buffer_for_camera(device, camera)]);
        Self(pipeline, bind_group)
    }

    pub fn apply(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        positions: wgpu::BufferSlice<'_>,
        normals: wgpu::BufferSlice<'_>,
    ) {
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &self.1, &[]);
        pass.set_vertex_buffer(0, positions);
        pass.set_vertex_buffer(1, normals);
    }
}

fn buffer_for_camera(device: &wgpu::Device, camera: Mat4) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::bytes_of(&camera),
        usage: BufferUsages::UNIFORM,
    })
}

/// The format of saved pictures.
pub const PICTURE: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

fn attachment(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    sample_count: u32,
) -> wgpu::Texture {
    let (size, dimension) = (wgpu::Extent3d { width, height, depth_or_array_layers: 1 }, wgpu::TextureDimension::D2);
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count,
        dimension,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

/// Clears `target` and draws into it.
pub fn render(
    device: &wgpu::Device,
    target: &wgpu::Texture,
    draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
) -> wgpu::CommandEncoder {
    let view = |format| {
        attachment(device, [target.width(), target.height()], format, SAMPLES).create_view(&Default::default())
    };
    let mut encoder = device.create_command_encoder(&Default::default());
    draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &view(target.format()),
            resolve_target: Some(&target.create_view(&Default::default())),
            depth_slice: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r: 0.1, g: 0.13, b: 0.18, a: 1.0 }),
                store: wgpu::StoreOp::Discard,
            },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &view(wgpu::TextureFormat::Depth32Float),
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        }),
        ..Default::default()
    }));
    encoder
}

/// Draws into a PNG file.
pub fn save(gpu: &wgpu_normals::gpu::Gpu, path: &str, draw: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> Result<()> {
    let [width, height] = SIZE;
    let (target, pixels) =
        (attachment(gpu.device(), SIZE, PICTURE, 1), buffer(gpu.device(), &vec![0u32; (width * height) as usize]));
    let mut encoder = render(gpu.device(), &target, draw);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
        target.size(),
    );
    gpu.queue().submit([encoder.finish()]);
    let mut png =
        png::Encoder::new(std::fs::File::create(path).with_context(|| format!("cannot write {path}"))?, width, height);
    png.set_color(png::ColorType::Rgba);
    Ok(png.write_header()?.write_image_data(&gpu.read_blocking(&pixels)?)?)
}
