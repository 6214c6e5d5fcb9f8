//! Two rippled planes. A compute shader moves the left one in Bevy's vertex slab, and the plugin
//! makes its normals there. The right one was rippled once, on the CPU.
//!
//! With a PNG's path as its argument it opens no window. It stops time, saves a picture, and fails
//! unless the two planes are shaded alike.

use bevy::{
    camera::{RenderTarget, ScalingMode},
    core_pipeline::tonemapping::Tonemapping,
    prelude::*,
    render::{
        RenderApp, RenderPlugin, RenderStartup,
        mesh::allocator::MeshAllocator,
        render_resource::*,
        renderer::{RenderContext, RenderDevice, RenderGraph, RenderGraphSystems},
        view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk},
    },
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_normals::{GpuNormals, GpuNormalsPlugin, MakeNormals};

const SIZE: UVec2 = UVec2::new(1024, 400);

/// A position, a normal and a texture coordinate.
const WORDS_IN_A_VERTEX: u32 = 8;

#[derive(Resource)]
struct Ripple(ComputePipeline);

fn main() -> AppExit {
    let (mut app, picture) = (App::new(), std::env::args().nth(1));
    let mut plugins = DefaultPlugins.set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() });
    if let Some(path) = picture {
        let no_window = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
        plugins = plugins.set(no_window).disable::<WinitPlugin>().add(bevy::app::ScheduleRunnerPlugin::default());
        app.add_systems(PostStartup, draw_to_an_image).add_systems(Update, check(path));
    }
    app.add_plugins((plugins, GpuNormalsPlugin)).add_systems(Startup, spawn);
    let ripple = ripple.in_set(RenderGraphSystems::Render).before(MakeNormals);
    app.sub_app_mut(RenderApp).add_systems(RenderStartup, compile).add_systems(RenderGraph, ripple);
    app.run()
}

fn plane() -> Mesh {
    Plane3d::default().mesh().size(2.0, 2.0).subdivisions(150).build()
}

fn rippled_on_the_cpu() -> Result<Mesh> {
    let mesh = plane();
    let flat = mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|values| values.as_float3()).ok_or("no positions")?;
    let positions: Vec<_> = flat.iter().map(|&[x, _, z]| [x, 0.08 * (14.0 * x.hypot(z)).sin(), z]).collect();
    let indices: Vec<_> = mesh.indices().ok_or("no indices")?.iter().map(|index| index as u32).collect();
    let mesh = mesh.with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, wgpu_normals::normals(&positions, &indices)?);
    Ok(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions))
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let material = MeshMaterial3d(materials.add(Color::srgb(0.8, 0.6, 0.35)));
    let (still, moving) = (meshes.add(rippled_on_the_cpu()?), meshes.add(plane()));
    commands.spawn((Mesh3d(moving.clone()), GpuNormals(moving), material.clone(), Transform::from_xyz(-1.1, 0.0, 0.0)));
    commands.spawn((Mesh3d(still), material, Transform::from_xyz(1.1, 0.0, 0.0)));
    commands.spawn((
        DirectionalLight { illuminance: 4000.0, ..default() },
        Transform::from_xyz(-3.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let projection = OrthographicProjection {
        scaling_mode: ScalingMode::FixedHorizontal { viewport_width: 4.4 },
        ..OrthographicProjection::default_3d()
    };
    commands.spawn((
        Camera3d::default(),
        Projection::from(projection),
        Tonemapping::Linear,
        Transform::from_xyz(0.0, 4.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    Ok(())
}

fn compile(mut commands: Commands, device: Res<RenderDevice>) {
    let source = ShaderSource::Wgsl(include_str!("ripples.wgsl").into());
    let module = &device.create_and_validate_shader_module(ShaderModuleDescriptor { label: None, source });
    let descriptor = RawComputePipelineDescriptor {
        label: None,
        layout: None,
        module,
        entry_point: None,
        compilation_options: default(),
        cache: None,
    };
    commands.insert_resource(Ripple(device.create_compute_pipeline(&descriptor)));
}

fn ripple(
    mut context: RenderContext,
    wanted: Query<&GpuNormals>,
    allocator: Res<MeshAllocator>,
    ripple: Res<Ripple>,
    time: Res<Time>,
) {
    for slice in wanted.iter().filter_map(|GpuNormals(mesh)| allocator.mesh_vertex_slice(&mesh.id())) {
        let (device, count) = (context.render_device(), slice.range.len() as u32);
        let words = [slice.range.start, count, WORDS_IN_A_VERTEX, time.elapsed_secs().to_bits()].map(u32::to_le_bytes);
        let uniform = device.create_buffer_with_data(&BufferInitDescriptor {
            label: None,
            contents: words.as_flattened(),
            usage: BufferUsages::UNIFORM,
        });
        let entries = BindGroupEntries::sequential((uniform.as_entire_binding(), slice.buffer.as_entire_binding()));
        let bind_group = device.create_bind_group(None, &ripple.0.get_bind_group_layout(0).into(), &entries);
        let mut pass = context.command_encoder().begin_compute_pass(&default());
        pass.set_pipeline(&ripple.0);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.dispatch_workgroups(count.div_ceil(64), 1, 1);
    }
}

fn draw_to_an_image(
    mut commands: Commands,
    camera: Single<Entity, With<Camera3d>>,
    mut images: ResMut<Assets<Image>>,
    mut time: ResMut<Time<Virtual>>,
) {
    time.pause();
    let image = Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None);
    commands.entity(*camera).insert(RenderTarget::from(images.add(image)));
}

fn check(
    path: String,
) -> impl FnMut(Commands, Single<&RenderTarget, With<Camera3d>>, Res<bevy::diagnostic::FrameCount>) {
    move |mut commands, target, frames| {
        if frames.0 == 10 {
            commands.spawn(Screenshot(target.clone())).observe(save_to_disk(path.clone())).observe(compare_halves);
        }
    }
}

fn compare_halves(captured: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>) {
    let rows = captured.image.data.iter().flat_map(|bytes| bytes.chunks(4 * SIZE.x as usize));
    let pairs: Vec<_> = rows.flat_map(|row| row.iter().zip(&row[row.len() / 2..])).collect();
    let difference =
        pairs.iter().map(|(left, right)| f64::from(left.abs_diff(**right))).sum::<f64>() / pairs.len() as f64;
    let shades = pairs.iter().map(|(left, _)| left).collect::<std::collections::HashSet<_>>().len();
    println!("the halves differ by {difference:.3} of 255 on average, and have {shades} shades");
    exit.write(if difference < 0.5 && shades > 100 { AppExit::Success } else { AppExit::error() });
}
