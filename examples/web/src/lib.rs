//! A terrain that a compute shader deforms in every frame, lit by a heightfield job's normals.
#![cfg(target_family = "wasm")]

use wasm_bindgen::prelude::*;
use wgpu::{BufferUsages, util::DeviceExt};
use wgpu_normals::{Heightfield, Options, gpu};

const SIDE: u32 = 256;

#[wasm_bindgen]
pub struct Terrain {
    device: wgpu::Device,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    /// The time, the heights, the normals and the indices.
    buffers: [wgpu::Buffer; 4],
    deform: (wgpu::ComputePipeline, wgpu::BindGroup),
    normals: gpu::Job,
    light: wgpu::RenderPipeline,
}

#[wasm_bindgen]
impl Terrain {
    pub async fn open(canvas: web_sys::HtmlCanvasElement) -> Result<Self, JsError> {
        let (width, height, instance) = (canvas.width(), canvas.height(), wgpu::Instance::default());
        let adapter = instance.request_adapter(&Default::default()).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let config =
            surface.get_default_config(&adapter, width, height).ok_or(JsError::new("cannot draw to the canvas"))?;
        surface.configure(&device, &config);

        // Rows run from far to near, so they need no depth buffer.
        let cells = (0..SIDE * (SIDE - 1)).filter(|vertex| vertex % SIDE < SIDE - 1);
        let indices: Vec<u32> = cells.flat_map(|v| [v, v + SIDE, v + 1, v + 1, v + SIDE, v + SIDE + 1]).collect();
        let (zeros, computed) = (|words: u32| vec![0; words as usize], BufferUsages::STORAGE | BufferUsages::VERTEX);
        let buffers @ [time, heights, normals, _] = &[
            (zeros(1), BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            (zeros(SIDE * SIDE), computed),
            (zeros(3 * SIDE * SIDE), computed),
            (indices, BufferUsages::INDEX),
        ]
        .map(|(words, usage)| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(&words),
                usage,
            })
        });

        let normals = gpu::Generator::new(&device).heightfield(
            &Heightfield::new(SIDE, SIDE),
            heights,
            normals,
            &Options::default(),
        )?;

        let module = device.create_shader_module(wgpu::include_wgsl!("terrain.wgsl"));
        let (deform, light) = (deform(&device, &module, [time, heights]), light(&device, &module, config.format));
        Ok(Self { device, queue, surface, buffers: buffers.clone(), deform, normals, light })
    }

    pub fn draw(&self, seconds: f32) {
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else { return };
        let [time, heights, normals, indices] = &self.buffers;
        self.queue.write_buffer(time, 0, &seconds.to_le_bytes());
        let mut encoder = self.device.create_command_encoder(&Default::default());

        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.deform.0);
        pass.set_bind_group(0, &self.deform.1, &[]);
        pass.dispatch_workgroups(SIDE / 8, SIDE / 8, 1);
        self.normals.record(&mut pass);
        drop(pass);

        let view = &frame.texture.create_view(&Default::default());
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view, resolve_target: None, depth_slice: None, ops })];
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&self.light);
        pass.set_vertex_buffer(0, heights.slice(..));
        pass.set_vertex_buffer(1, normals.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..indices.size() as u32 / 4, 0, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
    }
}

fn deform(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    buffers: [&wgpu::Buffer; 2],
) -> (wgpu::ComputePipeline, wgpu::BindGroup) {
    let descriptor = wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    };
    let pipeline = device.create_compute_pipeline(&descriptor);
    let entries = &[0, 1]
        .map(|binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() });
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    (pipeline, bind_group)
}

fn light(device: &wgpu::Device, module: &wgpu::ShaderModule, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let attributes = [wgpu::vertex_attr_array![0 => Float32], wgpu::vertex_attr_array![1 => Float32x3]];
    let buffers = &attributes.each_ref().map(|attributes| {
        Some(wgpu::VertexBufferLayout {
            array_stride: attributes[0].format.size(),
            step_mode: Default::default(),
            attributes,
        })
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
