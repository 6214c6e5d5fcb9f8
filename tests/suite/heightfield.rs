//! Heightfields, against their own triangulated grids.

use proptest::prelude::*;
use wgpu::{TextureFormat, TextureUsages, util::DeviceExt};
use wgpu_normals::{
    Apron, Diagonal, Format, Geometry, Heightfield, Options, Region, Up, Weight, Winding, cpu,
    gpu::{Attribute, Grid},
};

use crate::{
    device::{Device, REAL},
    meshes::Mesh,
    misuse::assert_refused,
    noop::NOOP,
    oracle,
    paths::{Path, bits, from_octahedral, on_paths},
    properties::for_all,
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let on_both = crate::named![
        any_field_matches_its_triangles,
        chunks_meet_with_equal_bits,
        missing_neighbours_are_as_holes,
        cliffs_do_not_overflow,
        regions_write_only_what_they_affect,
        very_wide_and_very_tall
    ];
    let others = [
        crate::trials(true, crate::named![every_format]),
        crate::trials(false, crate::named![level_ground_is_exact_and_each_hole_counts_once, misuse]),
    ];
    on_paths(&[Path::Cpu, Path::GpuSlices], on_both).into_iter().chain(others.into_iter().flatten()).collect()
}

const UNTOUCHED: [f32; 3] = [9.0; 3];

/// The whole field, or the given regions in one submit.
fn run(
    path: Path,
    field: &Heightfield,
    heights: &[f32],
    regions: Option<&[Region]>,
    options: &Options,
) -> Vec<[f32; 3]> {
    let mut normals = vec![UNTOUCHED; field.vertex_count()];
    if path == Path::Cpu {
        match regions {
            Some(regions) => regions.iter().try_for_each(|region| {
                cpu::heightfield_update(field, heights, region, &mut normals, options).map(drop)
            }),
            None => cpu::heightfield_into(field, heights, &mut normals, options).map(drop),
        }
        .unwrap();
        return normals;
    }
    let output = REAL.upload(&normals);
    let job = REAL.generator.heightfield(field, &REAL.upload(heights), &output, options).unwrap();
    REAL.submit(|pass| match regions {
        Some(regions) => regions.iter().for_each(|region| job.record_region(pass, region).unwrap()),
        None => job.record(pass),
    });
    REAL.download(&output)
}

fn whole(path: Path, field: &Heightfield, heights: &[f32]) -> Vec<[f32; 3]> {
    run(path, field, heights, None, &Options::default())
}

fn hills(columns: u32, rows: u32) -> Vec<f32> {
    Mesh::grid(columns, rows).positions.iter().map(|position| position[1]).collect()
}

fn any_field_matches_its_triangles(path: Path) {
    let height = prop_oneof![60 => -3.0..3.0f32, 1 => Just(f32::NAN), 1 => Just(f32::INFINITY)];
    let shape = (1..14u32, 1..14u32, prop::collection::vec(height, 169), any::<[bool; 4]>());
    for_all(
        400,
        (shape, -15..=15, 0.5..4.0f32, -2.0..2.0f32),
        |((columns, rows, heights, [z_up, main, flipped, raised]), exponent, aspect, relief)| {
            let heights: Vec<_> = heights.iter().map(|height| height + if raised { 8000.0 } else { 0.0 }).collect();
            let size = 10f32.powi(exponent);
            let (spacing, height_scale) = ([size, size * aspect], size * relief);
            let field = Heightfield::new(columns, rows).spacing(spacing).height_scale(height_scale);
            let field =
                field.up(if z_up { Up::Z } else { Up::Y }).diagonal(if main { Diagonal::Main } else { Diagonal::Anti });
            let options = Options::default().fallback([2.0; 3]).winding(if flipped {
                Winding::Clockwise
            } else {
                Winding::CounterClockwise
            });

            let position = |vertex: u32| {
                let [x, y] = [(vertex % columns, spacing[0]), (vertex / columns, spacing[1])]
                    .map(|(step, size)| f64::from(step) * f64::from(size));
                let height = f64::from(heights[vertex as usize]) * f64::from(height_scale);
                if z_up { [x, y, height] } else { [x, height, y] }
            };
            let positions: Vec<_> = (0..columns * rows).map(position).collect();
            let cells = (0..columns * (rows - 1))
                .filter(|vertex| vertex % columns < columns - 1)
                .map(|v| [v, v + 1, v + columns, v + columns + 1]);
            let triangles =
                cells.flat_map(|[a, b, c, d]| if main { [[a, c, d], [a, d, b]] } else { [[a, c, b], [b, c, d]] });
            let indices: Vec<_> = triangles.flat_map(|[a, b, c]| if z_up { [a, c, b] } else { [a, b, c] }).collect();
            oracle::check(&Geometry::new(&positions, &indices), &options, &run(path, &field, &heights, None, &options));
        },
    );
}

fn level_ground_is_exact_and_each_hole_counts_once() {
    let options = Options::default().fallback([0.25, 0.5, 0.75]);
    for (up, level) in [(Up::Y, [0.0, 1.0, 0.0]), (Up::Z, [0.0, 0.0, 1.0])] {
        for (columns, hole) in
            (3..28).flat_map(|columns| (0..columns).map(move |column| (columns, 2 * columns + column)))
        {
            let (mut heights, mut expected) = (vec![7.5; 5 * columns], vec![level; 5 * columns]);
            (heights[hole], expected[hole]) = (f32::NAN, options.fallback);
            let (field, mut normals) = (Heightfield::new(columns as u32, 5).up(up), vec![UNTOUCHED; 5 * columns]);
            assert_eq!(cpu::heightfield_into(&field, &heights, &mut normals, &options).unwrap().fallbacks, 1);
            assert!(bits(&normals) == bits(&expected));
        }
    }
}

fn chunks_meet_with_equal_bits(path: Path) {
    let (side, map_side) = (10, 28);
    let map = hills(map_side, map_side);
    let sample = |x: i32, y: i32| {
        ([x, y].iter().all(|c| (0..map_side as i32).contains(c))).then(|| (x + y * map_side as i32) as usize)
    };
    for diagonal in [Diagonal::Anti, Diagonal::Main] {
        let all = whole(path, &Heightfield::new(map_side, map_side).diagonal(diagonal), &map);
        let chunk = Heightfield::new(side, side).diagonal(diagonal);
        let (mut stacked, mut all_expected) = (Vec::new(), Vec::new());
        for [x, y] in (0..9).map(|number| [number % 3 * 9, number / 3 * 9]) {
            let square = |margin: i32| {
                (y - margin..y + 10 + margin)
                    .flat_map(move |y| (x - margin..x + 10 + margin).map(move |x| sample(x, y)))
            };
            let expected: Vec<_> = square(0).map(|place| all[place.unwrap()]).collect();
            let apron = Apron { columns: [x > 0, x < 18], rows: [y > 0, y < 18] };
            let window = chunk.apron(apron).within(map_side, [x, y].map(|c| (c as u32).saturating_sub(1)));
            assert!(bits(&whole(path, &window, &map)) == bits(&expected));
            stacked.extend(square(1).map(|place| place.map_or(f32::NAN, |place| map[place])));
            all_expected.extend(expected);
        }
        assert!(bits(&whole(path, &chunk.apron(Apron::ALL).chunks(9), &stacked)) == bits(&all_expected));
    }
}

fn missing_neighbours_are_as_holes(path: Path) {
    for_all(200, (1..45u32, 1..90u32, any::<[bool; 5]>(), 0..4000usize), |(columns, rows, choices, hole)| {
        let ([west, east, north, south, main], mut padded) = (choices, hills(columns + 2, rows + 2));
        if let Some(height) = padded.get_mut(hole) {
            *height = f32::INFINITY;
        }
        let stored = |count: u32, before: bool, after: bool| u32::from(!before)..=count + u32::from(after);
        let mut heights = Vec::new();
        for (place, height) in (0..).zip(&mut padded) {
            let (column, row) = (place % (columns + 2), place / (columns + 2));
            if stored(columns, west, east).contains(&column) && stored(rows, north, south).contains(&row) {
                heights.push(*height);
            } else {
                *height = f32::NAN;
            }
        }
        let field = Heightfield::new(columns, rows).diagonal(if main { Diagonal::Main } else { Diagonal::Anti });
        let found = whole(path, &field.apron(Apron { columns: [west, east], rows: [north, south] }), &heights);
        assert!(bits(&found) == bits(&whole(path, &field.apron(Apron::ALL), &padded)));
    });
}

fn cliffs_do_not_overflow(path: Path) {
    let heights: Vec<_> = (0..11 * 4).map(|vertex| (vertex % 11 * 3 + vertex / 11 * 4) as f32 * 1e15).collect();
    for (up, expected) in [(Up::Y, [0.6, 0.0, 0.8]), (Up::Z, [0.6, 0.8, 0.0])] {
        let field = Heightfield::new(11, 4).spacing([1e-15; 2]).up(up);
        for normal in run(path, &field, &heights, None, &Options::default().winding(Winding::Clockwise)) {
            assert!(glam::Vec3::from(normal).abs_diff_eq(expected.into(), 1e-5), "{normal:?}");
        }
    }
}

fn regions_write_only_what_they_affect(path: Path) {
    let field = Heightfield::new(37, 22).apron(Apron::ALL).chunks(3);
    let heights = hills(39, 24 * 3);
    let all = whole(path, &field, &heights);
    let span = |count: i32| (-1..=count + 1, -1..=count + 1).prop_map(|(a, b)| a.min(b)..a.max(b));
    for_all(100, prop::collection::vec((span(37), span(22), 0..3u32), 0..4), |changes| {
        let mut expected = vec![UNTOUCHED; all.len()];
        for (columns, rows, chunk) in
            changes.iter().filter(|(columns, rows, _)| !columns.is_empty() && !rows.is_empty())
        {
            for y in (rows.start - 1).max(0)..(rows.end + 1).min(22) {
                for x in (columns.start - 1).max(0)..(columns.end + 1).min(37) {
                    let vertex = (x + 37 * (y + 22 * *chunk as i32)) as usize;
                    expected[vertex] = all[vertex];
                }
            }
        }
        let regions: Vec<_> =
            changes.into_iter().map(|(columns, rows, chunk)| Region::new(columns, rows).chunk(chunk)).collect();
        assert!(bits(&run(path, &field, &heights, Some(&regions), &Options::default())) == bits(&expected));
    });

    let mut lifted = [0.0; 25];
    lifted[12] = 1.0;
    let field = Heightfield::new(5, 5);
    let update = run(path, &field, &lifted, Some(&[Region::new(2..3, 2..3)]), &Options::default());
    for (updated, normal) in update.into_iter().zip(whole(path, &field, &lifted)) {
        assert_eq!(if updated == UNTOUCHED { [0.0, 1.0, 0.0] } else { updated }, normal);
    }
}

fn very_wide_and_very_tall(path: Path) {
    for [columns, rows] in [[150_001, 2], [3, 200_003]] {
        let normals = whole(path, &Heightfield::new(columns, rows), &hills(columns, rows));
        assert_eq!(oracle::check(&Mesh::grid(columns, rows).geometry(), &Options::default(), &normals), normals.len());
    }
}

const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 7, height: 5, depth_or_array_layers: 1 };

fn texture(device: &Device, format: TextureFormat, usage: TextureUsages, bytes: &[u8]) -> wgpu::Texture {
    let (usage, dimension) = (usage | TextureUsages::COPY_SRC, wgpu::TextureDimension::D2);
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: SIZE,
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    device.device.create_texture_with_data(&device.queue, &descriptor, Default::default(), bytes)
}

fn texels<T: bytemuck::Pod>(texture: &wgpu::Texture) -> Vec<T> {
    let buffer = REAL.upload(&[0u8; 256 * 5]);
    let mut encoder = REAL.device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        SIZE,
    );
    REAL.queue.submit([encoder.finish()]);
    REAL.download::<T>(&buffer).chunks(256 / size_of::<T>()).flat_map(|row| row[..7].to_vec()).collect()
}

fn every_format() {
    let field = Heightfield::new(7, 5).height_scale(0.01);
    let steps: Vec<u16> = (0..35).map(|number| number * number * 7 % 300).collect();
    let floats: Vec<f32> = steps.iter().map(|&step| step.into()).collect();
    let halves: Vec<_> = floats.iter().map(|&height| half::f16::from_f32(height - 100.0).to_bits()).collect();
    let interleaved: Vec<_> = floats.iter().map(|&height| [0.0, height, 0.0]).collect();
    let expected = whole(Path::Cpu, &field, &floats);
    let mut from_steps = vec![UNTOUCHED; 35];
    cpu::heightfield_into(&field, &steps, &mut from_steps, &Options::default()).unwrap();
    assert_eq!(from_steps, expected);

    let compute = |heights: Grid, output: Grid| {
        REAL.generator
            .heightfield(&field, heights, output, &Options::default())
            .unwrap()
            .run_blocking(&REAL.queue)
            .unwrap();
    };
    let check = |found: Vec<[f32; 3]>, tolerance: f64| {
        let is_close = expected.iter().zip(&found).all(|(a, &b)| oracle::angle(a.map(f64::from), b) < tolerance);
        assert!(found.len() == 35 && is_close, "not within {tolerance}: {found:?}");
    };
    let sampled = |format, bytes| Grid::Texture(texture(&REAL, format, TextureUsages::TEXTURE_BINDING, bytes));
    for heights in [
        Attribute::new(&REAL.upload(&interleaved)).offset(4).stride(12).into(),
        Attribute::new(&REAL.upload(&steps)).format(Format::Uint16).into(),
        Attribute::new(&REAL.upload(&halves)).format(Format::Float16).into(),
        sampled(TextureFormat::R32Float, bytemuck::cast_slice(&floats)),
        sampled(TextureFormat::R16Uint, bytemuck::cast_slice(&steps)),
        sampled(TextureFormat::R16Float, bytemuck::cast_slice(&halves)),
    ] {
        let output = REAL.upload(&[UNTOUCHED; 35]);
        compute(heights, (&output).into());
        check(REAL.download(&output), 1e-6);
    }

    let heights = Grid::from(&REAL.upload(&floats));
    let stored = |format| {
        let output = texture(&REAL, format, TextureUsages::STORAGE_BINDING, &[0; 16 * 35]);
        compute(heights.clone(), (&output).into());
        output
    };
    check(
        texels(&stored(TextureFormat::Rgba32Float)).into_iter().map(|[x, y, z, _]: [f32; 4]| [x, y, z]).collect(),
        1e-6,
    );
    let widen = |[x, y, z, _]: [u16; 4]| [x, y, z].map(|bits| half::f16::from_bits(bits).to_f32());
    check(texels(&stored(TextureFormat::Rgba16Float)).into_iter().map(widen).collect(), 1e-3);
    check(
        texels(&stored(TextureFormat::Rgba8Snorm))
            .into_iter()
            .map(|[x, y, z, _]: [i8; 4]| [x, y, z].map(f32::from))
            .collect(),
        7e-3,
    );
    check(texels(&stored(TextureFormat::R32Uint)).into_iter().map(from_octahedral).collect(), 7e-5);
    let packed = REAL.upload(&[0u32; 35]);
    compute(heights, Attribute::new(&packed).format(Format::Octahedral).into());
    check(REAL.download(&packed).into_iter().map(from_octahedral).collect(), 7e-5);
}

fn misuse() {
    let (field, options) = (Heightfield::new(7, 5), Options::default());
    let on_cpu =
        |field: Heightfield, options| cpu::heightfield_into(&field, &[0.0; 35], &mut [UNTOUCHED; 35], &options);
    assert_refused(on_cpu(Heightfield::new(0, 5), options), "at least 1");
    assert_refused(on_cpu(Heightfield::new(u32::MAX, u32::MAX).chunks(u32::MAX), options), "over the limit");
    assert_refused(on_cpu(field.spacing([1.0, 0.0]), options), "spacing above zero");
    assert_refused(on_cpu(field.apron(Apron::ALL), options), "heights: expected 63, found 35");
    assert_refused(on_cpu(field.within(7, [1, 0]), options), "inside its map");
    assert_refused(on_cpu(field, options.weight(Weight::Angle)), "must be Area");

    let (heights, output) = (NOOP.upload(&[0f32; 35]), NOOP.upload(&[UNTOUCHED; 35]));
    let job =
        |field: Heightfield, heights: Grid, output: Grid| NOOP.generator.heightfield(&field, heights, output, &options);
    let sampled = Grid::Texture(texture(&NOOP, TextureFormat::R32Float, TextureUsages::TEXTURE_BINDING, &[0; 140]));
    let unusable = Grid::Texture(texture(&NOOP, TextureFormat::R32Uint, TextureUsages::TEXTURE_BINDING, &[0; 140]));
    assert_refused(
        job(field.apron(Apron::ALL), (&heights).into(), (&output).into()),
        "heights: the range ends at byte 252",
    );
    assert_refused(
        job(field.apron(Apron::ALL), sampled.clone(), (&output).into()),
        "9 is over the limit of 7 (its width)",
    );
    assert_refused(job(field, unusable.clone(), (&output).into()), "must be R32Float, R16Float or R16Uint");
    assert_refused(job(field, sampled, unusable), "STORAGE_BINDING");
    let job = job(field, (&heights).into(), (&output).into()).unwrap();
    NOOP.submit(|pass| {
        assert_refused(
            job.record_region(pass, &Region::new(0..8, 0..1)),
            "columns 0..8 are not inside the field's 0..7",
        );
        assert_refused(job.record_region(pass, &Region::new(0..1, -1..1)), "rows -1..1");
        assert_refused(job.record_region(pass, &Region::new(0..1, 0..1).chunk(1)), "chunk 1 does not exist");
    });
}
