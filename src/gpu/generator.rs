use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex},
};

use wgpu::BufferUsages;

use super::wgpu;
use super::{
    Attribute, Geometry, Job,
    bindings::{self, Binding},
    job::{Dispatch, Kind},
    quantity::{self, Quantity},
    readback::{Counters, Mapped},
    scatter,
    step::{Space, Step},
};
use crate::{Options, Result, UvOrigin};

/// Builds jobs for one device, and compiles each shader that they need once.
///
/// Keep one for as long as the device. Clones share the compiled shaders.
#[derive(Clone)]
pub struct Generator {
    pub(super) device: wgpu::Device,
    pub(super) limits: Arc<wgpu::Limits>,
    /// By WGSL source, which settles the layout too.
    pub(crate) pipelines: Arc<Mutex<HashMap<String, Pipeline>>>,
    /// Lets tests compile the shaders as another driver would.
    #[cfg(test)]
    pub(crate) rewrite: fn(String) -> String,
}

#[derive(Clone)]
pub(crate) struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

impl Generator {
    /// Compiles and allocates nothing yet.
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            limits: Arc::new(device.limits()),
            pipelines: Arc::default(),
            #[cfg(test)]
            rewrite: |source| source,
        }
    }

    /// A job that writes a normal for each of the geometry's vertices.
    ///
    /// A [planned](Geometry::planned) geometry takes one dispatch. Any other is scattered: its
    /// indices may change from run to run, the order of its triangles does not change a bit of the
    /// result, and the job holds 28 bytes of scratch for each vertex.
    ///
    /// # Errors
    /// If a buffer lacks `STORAGE`, a range is misaligned or past its buffer's end, the output
    /// overlaps an input, the plan is for another mesh, or the mesh is over the device's limits.
    pub fn normals(&self, geometry: &Geometry, output: impl Into<Attribute>, options: &Options) -> Result<Job> {
        self.reduce(geometry, &quantity::normals(geometry, &output.into(), options)?)
    }

    /// A job that writes the [fast tangents](crate::cpu::tangents_into). Record it after the job
    /// that makes the `normals`. It ignores a weld, and scatter holds 56 bytes for each vertex.
    ///
    /// # Errors
    /// As [`normals`](Self::normals), and if the geometry's plan is welded.
    pub fn tangents(
        &self,
        geometry: &Geometry,
        normals: impl Into<Attribute>,
        uvs: impl Into<Attribute>,
        output: impl Into<Attribute>,
        origin: UvOrigin,
    ) -> Result<Job> {
        crate::Plan::check_for_tangents(geometry.plan.as_ref().is_some_and(|plan| plan.is_welded))?;
        let attributes = [normals.into(), uvs.into(), output.into()];
        self.reduce(&geometry.unwelded(), &quantity::tangents(geometry, &attributes, origin)?)
    }

    /// A job that writes [outline normals](crate::cpu::outline_into), from `normals` that may be
    /// skinned anew in each frame.
    ///
    /// The geometry's triangles play no part. Its vertices are grouped by its weld or, with none,
    /// by their positions in each run.
    ///
    /// # Errors
    /// As [`normals`](Self::normals).
    pub fn outline(
        &self,
        geometry: &Geometry,
        normals: impl Into<Attribute>,
        output: impl Into<Attribute>,
    ) -> Result<Job> {
        self.reduce(&geometry.points(), &quantity::outline(geometry, &normals.into(), &output.into())?)
    }

    fn reduce(&self, geometry: &Geometry, quantity: &Quantity) -> Result<Job> {
        let counters = Counters::new(self);
        match &geometry.plan {
            Some(plan) => {
                Job::new(self, plan.steps(geometry, quantity, &counters)?, Kind::Planned(plan.clone()), counters)
            }
            None => Job::new(self, scatter::steps(self, geometry, quantity, &counters)?, Kind::Whole, counters),
        }
    }

    /// A zeroed buffer that shaders can bind whole.
    pub(super) fn scratch(&self, what: &'static str, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        bindings::check_binding_size(what, size, &self.limits)?;
        Ok(self.buffer(what, size, usage | BufferUsages::STORAGE, false))
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: BufferUsages, mapped_at_creation: bool) -> wgpu::Buffer {
        // A binding cannot be empty.
        let size = size.max(16);
        self.device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation })
    }

    /// A buffer that starts with `contents`, whose size is a multiple of 4. This needs no queue.
    pub(super) fn filled<T: bytemuck::Pod>(
        &self,
        what: &'static str,
        contents: &[T],
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer> {
        let bytes: &[u8] = bytemuck::cast_slice(contents);
        bindings::check_binding_size(what, bytes.len() as u64, &self.limits)?;
        let buffer = self.buffer(what, bytes.len() as u64, usage, true);
        let mapped = buffer.get_mapped_range_mut(..).or_lost();
        mapped?.slice(..bytes.len()).copy_from_slice(bytes);
        buffer.unmap();
        Ok(buffer)
    }

    pub(super) fn dispatch(&self, step: &Step) -> Result<Dispatch> {
        let resolved = bindings::resolve(step, &self.limits)?;
        let params = self.filled("params", &resolved.params, BufferUsages::UNIFORM)?;
        let mut bindings = vec![Binding { bytes: 0..params.size(), buffer: params, space: Space::Uniform }];
        bindings.extend(resolved.bindings);

        let source = resolved.header + &step.files.concat();
        let mut pipelines = crate::parallel::locked(&self.pipelines);
        let Pipeline { pipeline, layout } =
            pipelines.entry(source).or_insert_with_key(|source| self.compile(step, source, &bindings)).clone();
        drop(pipelines);

        let buffers = bindings.iter().map(|Binding { buffer, bytes, .. }| {
            let size = wgpu::BufferSize::new(bytes.end - bytes.start);
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: bytes.start, size })
        });
        let resources =
            buffers.chain(step.textures.iter().map(|texture| wgpu::BindingResource::TextureView(&texture.view)));
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: Some(step.label), layout: &layout, entries: &entries };
        Ok(Dispatch {
            pipeline,
            bind_group: self.device.create_bind_group(&descriptor),
            workgroups: step.workgroups.clone(),
        })
    }

    fn compile(&self, step: &Step, source: &str, bindings: &[Binding]) -> Pipeline {
        #[cfg(test)]
        let source = (self.rewrite)(source.into());
        let (device, label) = (&self.device, Some(step.label));
        let buffers = bindings.iter().map(|&Binding { space, .. }| {
            let ty = match space {
                Space::Uniform | Space::Dynamic => wgpu::BufferBindingType::Uniform,
                Space::Read | Space::ReadWrite => wgpu::BufferBindingType::Storage { read_only: space == Space::Read },
            };
            wgpu::BindingType::Buffer { ty, has_dynamic_offset: space == Space::Dynamic, min_binding_size: None }
        });
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        };
        let entries: Vec<_> =
            (0..).zip(buffers.chain(step.textures.iter().map(|texture| texture.binding_type))).map(entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let layouts = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layouts)),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label,
                source: wgpu::ShaderSource::Wgsl(source.into()),
            }),
            entry_point: Some("main"),
            // The shaders clear what they read, with all their threads at once.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Pipeline { pipeline, layout }
    }
}

impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generator").field("device", &self.device).finish_non_exhaustive()
    }
}
