/// Builds a job of every kind, so that `generator` compiles every shader.
fn build_every_variant(device: &wgpu::Device, generator: &wgpu_normals::gpu::Generator) -> wgpu_normals::Result<()> {
    use wgpu::TextureFormat::*;
    use wgpu_normals::{Diagonal, Faces, Format, Heightfield, Options, Plan, Up, UvOrigin, Weight, gpu::*};

    const VERTICES: u32 = 70_000;
    let descriptor = wgpu::BufferDescriptor { label: None, size: 64 * u64::from(VERTICES), usage: wgpu::BufferUsages::STORAGE, mapped_at_creation: false };
    let [slab, other] = [(); 2].map(|()| device.create_buffer(&descriptor));
    let packed = [Format::Snorm16x4, Format::Snorm8x4, Format::Octahedral].map(|format| Attribute::new(&other).format(format));
    let outputs = [&packed[..], &[Attribute::new(&other), Attribute::new(&slab).stride(64).offset(24)]].concat();

    // Far neighbours make heads wide, and a high valence makes a hub.
    let far: Vec<u32> = (0..VERTICES / 2 - 1).flat_map(|v| [v, v + 1, v + VERTICES / 2]).collect();
    let hub = [0, 1, 2].repeat(40);
    let mut plans = Vec::new();
    for indices in [&[][..], &hub, &far, &[&far[..], &hub].concat()] {
        plans.push(generator.upload_plan(&Plan::new(Faces::triangles(indices), VERTICES as usize)?)?);
    }
    let groups = wgpu_normals::Weld::by_key(&(0..VERTICES).map(|vertex| vertex / 2).collect::<Vec<_>>())?;
    let welded_plan = generator.upload_plan(&Plan::welded(Faces::triangles(&hub), &groups)?)?;
    let welds = [generator.upload_weld(&groups)?, Weld::by_position(), Weld::by_key(Attribute::new(&slab).stride(64))];
    let (normals, uvs) = (Attribute::new(&slab).stride(64).offset(40), Attribute::new(&slab).stride(64).offset(52));
    for format in [Format::Float32x3, Format::Float32x3Split] {
        let soup = Geometry::new(Attribute::new(&slab).stride(64).format(format), 0..VERTICES);
        let (indices, count) = ([Indices::u16, Indices::u32].map(|indices| indices(&other, 0..3).offset(1 << 22)), Count::new(&other, 1 << 22));
        let counted = soup.clone().indexed(indices[1].clone().counted(count.clone()));
        let mut geometries = vec![soup.clone(), soup.clone().counted(count.clone()), counted.clone().counted(count), counted];
        geometries.extend(indices.map(|indices| soup.clone().indexed(indices)));
        geometries.extend(plans.iter().map(|plan| soup.clone().planned(plan)));
        for geometry in &geometries {
            for output in [&packed[..2], &outputs[3..]].concat() {
                generator.tangents(geometry, normals.clone(), uvs.clone(), output, UvOrigin::TopLeft)?;
            }
        }
        let welded: Vec<_> = welds.iter().flat_map(|weld| [0, 1, 2, 4].map(|kind| geometries[kind].clone().welded(weld))).collect();
        for (geometry, output) in welded.iter().flat_map(|geometry| outputs.iter().map(move |output| (geometry, output))) {
            generator.outline(geometry, normals.clone(), output.clone())?;
        }
        geometries.extend(welded.into_iter().chain([soup.planned(&welded_plan)]));
        for geometry in &geometries {
            for weight in [Weight::Area, Weight::Angle, Weight::Equal] {
                for output in &outputs {
                    generator.normals(geometry, output.clone(), &Options::default().weight(weight))?;
                }
            }
        }
    }

    let texture = |format, usage| {
        let (size, dimension) = (wgpu::Extent3d { height: 2, ..Default::default() }, wgpu::TextureDimension::D2);
        let descriptor = wgpu::TextureDescriptor { label: None, size, mip_level_count: 1, sample_count: 1, dimension, format, usage, view_formats: &[], texture_binding_view_dimension: None };
        Grid::Texture(device.create_texture(&descriptor))
    };
    let height_buffers = [Format::Float32, Format::Float16, Format::Uint16].map(|format| Attribute::new(&slab).format(format).into());
    let height_textures = [R32Float, R16Uint].map(|format| texture(format, wgpu::TextureUsages::TEXTURE_BINDING));
    let normal_textures = [Rgba32Float, Rgba16Float, Rgba8Snorm, R32Uint].map(|format| texture(format, wgpu::TextureUsages::STORAGE_BINDING));
    for heights in height_buffers.iter().chain(&height_textures) {
        for output in outputs.iter().cloned().map(Grid::from).chain(normal_textures.clone()) {
            for up in [Up::Y, Up::Z] {
                for (diagonal, chunks) in [(Diagonal::Anti, 1), (Diagonal::Main, 2)] {
                    let field = Heightfield::new(1, 1).up(up).diagonal(diagonal).chunks(chunks);
                    generator.heightfield(&field, heights.clone(), output.clone(), &Options::default())?;
                }
            }
        }
    }
    Ok(())
}
