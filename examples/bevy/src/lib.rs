//! A Bevy plugin that remakes a mesh's normals in every frame, in Bevy's own vertex slab.

use std::ops::Range;

use bevy::{
    core_pipeline::schedule::camera_driver,
    mesh::MeshVertexAttribute,
    platform::collections::HashMap,
    prelude::*,
    render::{
        RenderApp,
        extract_component::{ExtractComponent, ExtractComponentPlugin},
        mesh::{
            RenderMesh, RenderMeshBufferInfo,
            allocator::{MeshAllocator, MeshAllocatorSettings},
        },
        render_asset::RenderAssets,
        render_resource::{BufferId, BufferUsages, IndexFormat},
        renderer::{RenderContext, RenderGraph, RenderGraphSystems},
    },
};
use wgpu_normals::{Options, gpu30 as gpu};

/// Gives a triangle list with a normal attribute new normals in every frame.
#[derive(Component, ExtractComponent, Clone)]
#[extract_app(RenderApp)]
pub struct GpuNormals(pub Handle<Mesh>);

/// The render graph's system that makes the normals. Move vertices before it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct MakeNormals;

pub struct GpuNormalsPlugin;

impl Plugin for GpuNormalsPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(ExtractComponentPlugin::<GpuNormals>::default());
        let system = make_normals.in_set(MakeNormals).in_set(RenderGraphSystems::Render).before(camera_driver);
        app.sub_app_mut(RenderApp).add_systems(RenderGraph, system);
    }

    fn finish(&self, app: &mut App) {
        let world = app.sub_app_mut(RenderApp).world_mut();
        world.resource_mut::<MeshAllocatorSettings>().extra_buffer_usages |= BufferUsages::STORAGE;
    }
}

/// Where a mesh's vertices and indices are. A job serves for as long as they stay there.
type Place = (AssetId<Mesh>, [Option<(BufferId, Range<u32>)>; 2]);

fn make_normals(
    mut context: RenderContext,
    wanted: Query<&GpuNormals>,
    meshes: Res<RenderAssets<RenderMesh>>,
    allocator: Res<MeshAllocator>,
    mut generator: Local<Option<gpu::Generator>>,
    mut jobs: Local<HashMap<Place, gpu::Job>>,
) -> Result {
    let generator = generator.get_or_insert_with(|| gpu::Generator::new(context.render_device().wgpu_device()));
    let mut earlier = std::mem::take(&mut *jobs);
    for (id, mesh) in wanted.iter().filter_map(|GpuNormals(handle)| Some((handle.id(), meshes.get(handle)?))) {
        let slices = [allocator.mesh_vertex_slice(&id), allocator.mesh_index_slice(&id)];
        let place = (id, slices.map(|slice| slice.map(|slice| (slice.buffer.id(), slice.range))));
        if !jobs.contains_key(&place) {
            let job = earlier.remove(&place).map_or_else(|| job(generator, id, mesh, &allocator), Ok)?;
            jobs.insert(place, job);
        }
    }
    let mut pass = context.command_encoder().begin_compute_pass(&default());
    jobs.values().for_each(|job| job.record(&mut pass));
    Ok(())
}

fn job(
    generator: &gpu::Generator,
    id: AssetId<Mesh>,
    mesh: &RenderMesh,
    allocator: &MeshAllocator,
) -> Result<gpu::Job> {
    let (vertices, layout) = (allocator.mesh_vertex_slice(&id).ok_or("the mesh has no vertices")?, &mesh.layout.0);
    let attribute = |wanted: MeshVertexAttribute| -> Result<gpu::Attribute> {
        let number = layout
            .attribute_ids()
            .iter()
            .position(|&id| id == wanted.id)
            .ok_or("the mesh lacks positions or normals")?;
        Ok(gpu::Attribute::new(vertices.buffer)
            .stride(layout.layout().array_stride)
            .offset(layout.layout().attributes[number].offset))
    };
    let first = vertices.range.start;
    let mut geometry = gpu::Geometry::new(attribute(Mesh::ATTRIBUTE_POSITION)?, first..first + mesh.vertex_count);
    if let (Some(slice), &RenderMeshBufferInfo::Indexed { count, index_format }) =
        (allocator.mesh_index_slice(&id), &mesh.buffer_info)
    {
        let indices = if index_format == IndexFormat::Uint16 { gpu::Indices::u16 } else { gpu::Indices::u32 };
        geometry = geometry
            .indexed(indices(slice.buffer, slice.range.start..slice.range.start + count).base_vertex(first as i32));
    }
    Ok(generator.normals(&geometry, attribute(Mesh::ATTRIBUTE_NORMAL)?, &Options::default())?)
}
