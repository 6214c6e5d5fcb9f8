//! The library's real wasm build, checked in a browser against the CPU. `tests/browser/run` drives it.
#![cfg(target_family = "wasm")]

#[path = "../../common/meshes.rs"]
mod meshes;

use meshes::Mesh;
use wasm_bindgen::prelude::*;
use wgpu::{BufferUsages, util::DeviceExt};
use wgpu_normals::{Error, Heightfield, Options, Plan, UvOrigin, Weight, Weld, cpu, gpu, gpu::Gpu};

include!("../../common/variants.rs");

fn upload<T: bytemuck::Pod>(gpu: &Gpu, items: &[T]) -> wgpu::Buffer {
    let (contents, usage) = (bytemuck::cast_slice(items), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

fn compare<const N: usize>(name: &str, found: &[[f32; N]], expected: &[[f32; N]]) -> Result<(), JsError> {
    let is_wrong = |vertex: &usize| !found[*vertex].iter().zip(expected[*vertex]).all(|(a, b)| (a - b).abs() < 4e-5);
    match (0..expected.len()).find(is_wrong) {
        Some(vertex) => Err(JsError::new(&format!(
            "{name}: vertex {vertex} has {:?}, and not {:?}",
            found[vertex], expected[vertex]
        ))),
        None => Ok(()),
    }
}

async fn check<const N: usize>(
    gpu: &Gpu,
    name: &str,
    expected: &[[f32; N]],
    build: impl Fn(&wgpu::Buffer) -> wgpu_normals::Result<gpu::Job>,
) -> Result<(), JsError> {
    let output = upload(gpu, &vec![[f32::NAN; N]; expected.len()]);
    build(&output)?.run(gpu.queue()).await?;
    compare(name, &gpu.read(&output).await?, expected)
}

/// With `is_spoiled`, one position differs on the GPU, and the check must fail.
#[wasm_bindgen]
pub async fn every_path(is_spoiled: bool) -> Result<(), JsError> {
    let gpu = Gpu::open_with_limits(wgpu::Limits::default()).await?.memory_budget(200_000);
    let (generator, mut mesh) = (gpu.generator(), Mesh::grid(60, 50).with_seams(700));
    mesh.append(&Mesh::fan(3000, 600.0, || 0.25).moved(|[x, y, z]| [y - 5.0, z, x]));
    let (mut positions, faces, count) = (mesh.positions.clone(), mesh.geometry().faces(), mesh.positions.len());
    positions[100][1] += if is_spoiled { 0.001 } else { 0.0 };
    let indices = gpu::Indices::u32(&upload(&gpu, &mesh.indices), 0..mesh.indices.len() as u32);
    let points = gpu::Geometry::new(&upload(&gpu, &positions), 0..count as u32);
    let counted = points
        .clone()
        .indexed(indices.clone().counted(gpu::Count::new(&upload(&gpu, &[mesh.indices.len() as u32]), 0)));
    let (scattered, weld) = (points.indexed(indices), Weld::exact(mesh.geometry().positions())?);
    let planned = scattered.clone().planned(&generator.upload_plan(&Plan::new(faces, count)?)?);
    let paths = [
        ("scatter", scattered.clone(), false),
        ("counts on the GPU", counted, false),
        ("plan", planned.clone(), false),
        ("uploaded weld", scattered.clone().welded(&generator.upload_weld(&weld)?), true),
        ("weld on the GPU", scattered.clone().welded(&gpu::Weld::by_position()), true),
        ("welded plan", scattered.clone().planned(&generator.upload_plan(&Plan::welded(faces, &weld)?)?), true),
    ];
    let mut found = vec![[0.0; 3]; count];
    for options in [Weight::Area, Weight::Angle, Weight::Equal].map(|weight| Options::default().weight(weight)) {
        let expected =
            [cpu::normals(&mesh.geometry(), &options)?, cpu::normals(&mesh.geometry().welded(&weld), &options)?];
        for (name, geometry, is_welded) in &paths {
            check(&gpu, name, &expected[usize::from(*is_welded)], |output| {
                generator.normals(geometry, output, &options)
            })
            .await?;
        }
        gpu.normals_into(&mesh.geometry(), &mut found, &options).await?;
        compare("tiles", &found, &expected[0])?;
    }

    let (normals, uvs, mut tangents) = (found.clone(), mesh.uvs(), vec![[0.0; 4]; count]);
    let (normal_buffer, uv_buffer) = (upload(&gpu, &normals), upload(&gpu, &uvs));
    cpu::tangents_into(&mesh.geometry(), &normals, &uvs, &mut tangents, UvOrigin::TopLeft)?;
    for geometry in [&scattered, &planned] {
        check(&gpu, "tangents", &tangents, |output| {
            generator.tangents(geometry, &normal_buffer, &uv_buffer, output, UvOrigin::TopLeft)
        })
        .await?;
    }
    cpu::outline_into(&weld, &normals, &mut found)?;
    check(&gpu, "outline", &found, |output| generator.outline(&scattered, &normal_buffer, output)).await?;

    let (grid, options) = (Mesh::grid(60, 50), Options::default());
    let (heights, expected) = (
        grid.positions.iter().map(|position| position[1]).collect::<Vec<_>>(),
        cpu::normals(&grid.geometry(), &options)?,
    );
    check(&gpu, "heightfield", &expected, |output| {
        generator.heightfield(&Heightfield::new(60, 50), &upload(&gpu, &heights), output, &options)
    })
    .await?;

    // Browsers refuse aliased bindings that native wgpu allows.
    let slab = upload(&gpu, &grid.positions.iter().map(|&position| [position, [0.0; 3]]).collect::<Vec<_>>());
    let member = |offset| gpu::Attribute::new(&slab).stride(24).offset(offset);
    let geometry = gpu::Geometry::new(member(0), 0..3000)
        .indexed(gpu::Indices::u32(&upload(&gpu, &grid.indices), 0..grid.indices.len() as u32));
    generator.normals(&geometry, member(12), &options)?.run(gpu.queue()).await?;
    compare(
        "in place",
        &gpu.read::<[[f32; 3]; 2]>(&slab).await?.iter().map(|vertex| vertex[1]).collect::<Vec<_>>(),
        &expected,
    )
}

#[wasm_bindgen]
pub async fn every_variant() -> Result<(), JsError> {
    let gpu = Gpu::open_with_limits(wgpu::Limits::default()).await?;
    let scope = gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
    build_every_variant(gpu.device(), gpu.generator())?;
    scope.pop().await.map_or(Ok(()), |error| Err(JsError::new(&error.to_string())))
}

#[wasm_bindgen]
pub async fn without_webgpu() -> Result<(), JsError> {
    let Err(Error::NoAdapter(_)) = Gpu::open().await else { return Err(JsError::new("expected Error::NoAdapter")) };
    let roof = Mesh::roof();
    compare("the CPU", &wgpu_normals::normals(&roof.positions, &roof.indices)?, &[[0.0, 0.0, 1.0]; 2])
}
