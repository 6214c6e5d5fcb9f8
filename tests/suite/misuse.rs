//! Bad input gets an error that names the cause, and nothing is written.

use std::fmt::Debug;

use wgpu::BufferUsages;
use wgpu_normals::{
    Error, Faces, Format, Geometry, Layout, Options, Output, Positions, cpu,
    gpu::{self, Attribute, Gpu, Indices},
};

use crate::{
    device::{Device, OWN},
    meshes::Mesh,
    noop::NOOP,
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let anywhere = crate::trials(false, crate::named![slices, buffers, limits]);
    anywhere.into_iter().chain(crate::trials(true, crate::named![slices_for_the_gpu, a_lost_device])).collect()
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, impl ToString + Debug>, cause: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(cause), "expected {cause:?} in {message:?}");
}

fn check_stray_index(
    normals_into: impl Fn(&Geometry<'_>, &mut [[f32; 3]]) -> wgpu_normals::Result<wgpu_normals::Report>,
) {
    for (side, index) in [(3, 9), (200, 40_000), (200, u32::MAX)] {
        let mut mesh = Mesh::grid(side, side);
        let face = mesh.triangles().len() - 2;
        mesh.indices[3 * face + 1] = index;
        let mut output = vec![[7.0; 3]; mesh.positions.len()];
        let vertex_count = output.len();
        assert_eq!(
            normals_into(&mesh.geometry(), &mut output),
            Err(Error::IndexOutOfRange { face, index, vertex_count })
        );
        assert!(output.iter().all(|&normal| normal == [7.0; 3]));
    }
    assert_refused(normals_into(&Mesh::new(&[], &[0, 0, 0]).geometry(), &mut []), "face 0 has index 0");
    assert_refused(normals_into(&Mesh::grid(2, 2).geometry(), &mut [[0.0; 3]; 3]), "expected 4, found 3");
}

fn slices() {
    let options = Options::default();
    check_stray_index(|geometry, output| cpu::normals_into(geometry, output, &options));
    assert_refused(
        cpu::normals(&Mesh::grid(2, 2).geometry(), &options.fallback([f32::NAN; 3])),
        "fallback must be finite",
    );

    let mut bytes = [0; 96];
    let layout = Layout { offset: 0, stride: 32, count: 3 };
    assert_refused(
        Positions::strided::<f64>(&bytes, Layout { offset: 9, ..layout }),
        "byte 97, past the end of its 96-byte",
    );
    assert_refused(Positions::strided::<f32>(&bytes, Layout { count: usize::MAX, ..layout }), "past the end");
    assert_refused(Faces::strided::<u16>(&bytes, Layout { stride: 4, ..layout }), "indices: a stride of 4");
    assert_refused(
        Output::strided(&mut bytes, Layout { stride: 0, ..layout }, Format::Float32x3),
        "output: a stride of 0",
    );
    assert_refused(
        cpu::normals_in_place(&mut bytes, layout, 8, Faces::unindexed(3), &options),
        "overlaps the positions",
    );
    assert_refused(cpu::normals_in_place(&mut bytes, layout, 12, Faces::unindexed(6), &options), "face 1 has index 3");
    assert_refused(Faces::polygons(&[0, 1, 2], &[0, 4]), "polygon starts");
    assert_refused(Faces::polygons(&[0, 1, 2], &[0, 4, 3]), "polygon starts");
}

fn slices_for_the_gpu() {
    check_stray_index(|geometry, output| OWN.normals_into_blocking(geometry, output, &Options::default()));
}

fn buffers() {
    let [input, output] = [(); 2].map(|()| NOOP.blank(96, BufferUsages::STORAGE));
    let vertex_only = NOOP.blank(96, BufferUsages::VERTEX);
    let job =
        |geometry: &gpu::Geometry, output: Attribute| NOOP.generator.normals(geometry, output, &Options::default());
    let from = |positions: Attribute| job(&gpu::Geometry::new(positions, 0..3), Attribute::new(&output));
    let soup = gpu::Geometry::new(&input, 0..3);
    let indexed = |indices| job(&soup.clone().indexed(indices), Attribute::new(&output));

    assert_refused(from(Attribute::new(&vertex_only)), "positions: create the resource with the STORAGE usage");
    assert_refused(job(&soup, Attribute::new(&vertex_only)), "output: create the resource with the STORAGE usage");
    assert_refused(indexed(Indices::u16(&vertex_only, 0..3)), "indices: create the resource with the STORAGE usage");
    assert_refused(from(Attribute::new(&input).offset(64)), "positions: the range ends at byte 100");
    assert_refused(from(Attribute::new(&input).offset(u64::MAX - 3)), "past the end");
    assert_refused(job(&soup, Attribute::new(&output).stride(44)), "output: the range ends at byte 100");
    assert_refused(indexed(Indices::u32(&input, 22..25)), "indices: the range ends at byte 100");
    assert_refused(indexed(Indices::u32(&input, 0..3).offset(2)), "multiples of 4");
    assert_refused(from(Attribute::new(&input).stride(14)), "multiples of 4");
    assert_refused(from(Attribute::new(&input).stride(8)), "a stride of 8");
    assert_refused(job(&soup, Attribute::new(&output).format(Format::Float32x3Split)), "output must be Float32x3");
    assert_refused(job(&soup, Attribute::new(&input).offset(24)), "overlaps the positions");
    assert_refused(indexed(Indices::u32(&output, 0..3)), "overlaps the indices");
}

fn limits() {
    let job = |required_limits, vertices: u32| {
        let device = Device::new(wgpu::Device::noop(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }));
        let slab = device.blank(1 << 20, BufferUsages::STORAGE);
        let geometry = gpu::Geometry::new(&slab, 0..vertices);
        device.generator.normals(&geometry, Attribute::new(&slab).offset(1 << 19), &Options::default())
    };
    let small = wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() };
    assert!(job(small.clone(), 300).is_ok(), "only the mesh's own windows are bound");
    assert_refused(job(small, 400), "max_storage_buffer_binding_size");
    assert_refused(job(wgpu::Limits::downlevel_webgl2_defaults(), 3), "over the limit");
}

fn a_lost_device() {
    let gpu = Gpu::open_blocking().unwrap();
    gpu.device().destroy();
    let mut output = [[7.0; 3]; 4];
    let result = gpu.normals_into_blocking(&Mesh::grid(2, 2).geometry(), &mut output, &Options::default());
    std::assert_matches!(result, Err(Error::DeviceLost(_)));
    assert_eq!(output, [[7.0; 3]; 4]);
}
