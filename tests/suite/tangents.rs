//! The fast tangents on each path, and MikkTSpace.

use glam::{DVec2, DVec3, Vec3};
use proptest::{collection::vec, prelude::*, sample::select};
use wgpu_normals::{Faces, Layout, Options, Plan, UvOrigin, cpu, gpu};

use crate::{
    device::REAL,
    meshes::Mesh,
    misuse::assert_refused,
    oracle::angle,
    paths::{Path, on_paths, resident},
    properties::{for_all, meshes},
    weld::exact,
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let paths = [Path::Cpu, Path::Scatter, Path::CpuPlan, Path::GpuPlan];
    let mut tests = on_paths(
        &paths,
        crate::named![the_sums_are_orthonormalized, the_sign_follows_the_convention, any_uvs_give_a_frame],
    );
    tests.extend(crate::trials(
        false,
        crate::named![
            mikktspace_splits_a_mirror,
            mikktspace_skips_collapsed_faces,
            mikktspace_refuses_a_valence_past_its_limit,
            mikktspace_gives_a_frame_for_any_uvs,
            in_place,
            misuse
        ],
    ));
    tests.extend(crate::trials(true, crate::named![in_place_on_the_gpu]));
    tests
}

fn normals_of(mesh: &Mesh) -> Vec<[f32; 3]> {
    cpu::normals(&mesh.geometry(), &Options::default().fallback([0.0, 1.0, 0.0])).unwrap()
}

#[track_caller]
pub fn assert_frame(normal: [f32; 3], [x, y, z, w]: [f32; 4]) {
    let tangent = Vec3::new(x, y, z);
    assert!(
        (tangent.length() - 1.0).abs() < 2e-6 && tangent.dot(normal.into()).abs() < 5e-6 && w.abs() == 1.0,
        "{tangent} {w} for {normal:?}"
    );
}

/// The tangents, checked to be frames, and the number of arbitrary ones.
fn run(path: Path, mesh: &Mesh, uvs: &[[f32; 2]], origin: UvOrigin) -> (Vec<[f32; 4]>, u64) {
    let (normals, mut tangents) = (normals_of(mesh), vec![[f32::NAN; 4]; uvs.len()]);
    let plan = Plan::new(mesh.geometry().faces(), uvs.len()).unwrap();
    let report = match path {
        Path::Cpu => cpu::tangents_into(&mesh.geometry(), &normals, uvs, &mut tangents, origin),
        Path::CpuPlan => plan.tangents_into(mesh.geometry().positions(), &normals, uvs, &mut tangents, origin),
        _ => {
            let (mut geometry, output) = (resident(&mesh.positions, &mesh.indices), REAL.upload(&tangents));
            if path == Path::GpuPlan {
                geometry = geometry.planned(&REAL.generator.upload_plan(&plan).unwrap());
            }
            let job =
                REAL.generator.tangents(&geometry, &REAL.upload(&normals), &REAL.upload(uvs), &output, origin).unwrap();
            REAL.submit(|pass| job.record(pass));
            let report = job.run_blocking(&REAL.queue);
            tangents = REAL.download(&output);
            report
        }
    };
    normals.iter().zip(&tangents).for_each(|(&normal, &tangent)| assert_frame(normal, tangent));
    (tangents, report.unwrap().fallbacks)
}

fn the_sums_are_orthonormalized(path: Path) {
    let mut hills = Mesh::grid(256, 256);
    hills.append(&Mesh::fan(500, 1.0, || 0.3).moved(|[x, y, z]| [y, z, x]));
    hills.indices.extend([0, 1]);
    for scale in [1e-12, 1.0, 1e12] {
        let (uvs, mesh) = (hills.uvs(), hills.clone().moved(|point| point.map(|c| c * scale)));
        let mut sums = vec![[DVec3::ZERO; 2]; uvs.len()];
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|vertex| Vec3::from(mesh.positions[vertex as usize]).as_dvec3());
            let [p, q, r] = triangle.map(|vertex| DVec2::from(uvs[vertex as usize].map(f64::from)));
            let inverse = glam::DMat2::from_cols(q - p, r - p).inverse();
            for (axis, column) in [inverse.x_axis, inverse.y_axis].into_iter().enumerate() {
                triangle
                    .iter()
                    .for_each(|&vertex| sums[vertex as usize][axis] += (b - a) * column.x + (c - a) * column.y);
            }
        }
        let (tangents, arbitrary) = run(path, &mesh, &uvs, UvOrigin::BottomLeft);
        assert_eq!(arbitrary, 0);
        for (([along_u, along_v], normal), [x, y, z, w]) in sums.into_iter().zip(normals_of(&mesh)).zip(tangents) {
            let normal = Vec3::from(normal).as_dvec3();
            assert!(angle(along_u.reject_from(normal), [x, y, z]) < 1e-4);
            assert_eq!(f64::from(w), normal.cross(along_u).dot(along_v).signum());
        }
    }
}

fn quad() -> Mesh {
    Mesh::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]], &[0, 1, 2, 2, 1, 3])
}

fn the_sign_follows_the_convention(path: Path) {
    let uvs = [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 0.0]];
    for (origin, w) in [(UvOrigin::TopLeft, 1.0), (UvOrigin::BottomLeft, -1.0)] {
        assert_eq!(run(path, &quad(), &uvs, origin), (vec![[1.0, 0.0, 0.0, w]; 4], 0));
        assert_eq!(
            cpu::mikktspace(&quad().geometry(), &normals_of(&quad()), &uvs, origin).unwrap().1,
            [[1.0, 0.0, 0.0, w]; 4]
        );
    }
    assert_eq!(run(path, &quad(), &[[0.5; 2]; 4], UvOrigin::TopLeft).1, 4);
    // These lie on a line but for rounding.
    assert_eq!(run(path, &quad(), &[[7.1, 0.1], [7.2, 0.3], [7.3, 0.5], [7.4, 0.7]], UvOrigin::TopLeft).1, 4);
}

fn textured_meshes() -> impl Strategy<Value = (Mesh, Vec<[f32; 2]>)> {
    let odd = select(&[0.0, 0.5, 1.0, 1e-30, 1e-20, 3e38, -1e20, f32::NAN, f32::INFINITY][..]);
    let uvs = vec(prop::array::uniform2(prop_oneof![-1.0..1.0f32, odd]), 40);
    (meshes(), uvs).prop_map(|(mesh, uvs)| {
        let uvs = uvs[..mesh.positions.len()].to_vec();
        (mesh, uvs)
    })
}

fn any_uvs_give_a_frame(path: Path) {
    for_all(300, textured_meshes(), |(mesh, uvs)| drop(run(path, &mesh, &uvs, UvOrigin::TopLeft)));
}

fn mikktspace_gives_a_frame_for_any_uvs() {
    for_all(1000, textured_meshes(), |(mesh, uvs)| {
        let normals = normals_of(&mesh);
        let (split, tangents) = cpu::mikktspace(&mesh.geometry(), &normals, &uvs, UvOrigin::TopLeft).unwrap();
        assert!(
            split.indices().iter().map(|&index| &split.remap()[index as usize]).eq(mesh.triangles().as_flattened())
        );
        assert_eq!(tangents.len(), split.remap().len());
        split
            .apply(&normals)
            .unwrap()
            .into_iter()
            .zip(tangents)
            .for_each(|(normal, tangent)| assert_frame(normal, tangent));
    });
}

fn mikktspace_skips_collapsed_faces() {
    let mut mesh = Mesh::grid(20, 20);
    let (normals, uvs) = (normals_of(&mesh), mesh.uvs());
    let tangents = |mesh: &Mesh| cpu::mikktspace(&mesh.geometry(), &normals, &uvs, UvOrigin::TopLeft).unwrap().1;
    let expected = tangents(&mesh);
    mesh.indices.extend([399, 399, 398].repeat(1000));
    assert!(tangents(&mesh) == expected);
}

fn mikktspace_refuses_a_valence_past_its_limit() {
    let tangents = |mesh: Mesh| {
        let uvs: Vec<_> = mesh.positions.iter().map(|&[x, y, _]| [x, y]).collect();
        cpu::mikktspace(&mesh.geometry(), &vec![[0.0, 0.0, 1.0]; uvs.len()], &uvs, UvOrigin::BottomLeft)
    };
    let (_, at_the_limit) = tangents(Mesh::fan(4096, 1.0, || 0.0)).unwrap();
    assert!(at_the_limit.iter().all(|&[x, .., w]| x > 0.999 && w == 1.0));
    assert_refused(tangents(Mesh::fan(4097, 1.0, || 0.0).soup()), "faces at one vertex");
    assert_refused(tangents(Mesh::fan(150_000, 1.0, || 0.0)), "fast tangents");
}

fn mikktspace_splits_a_mirror() {
    let mesh = Mesh::new(&[[0.0; 3], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]], &[0, 2, 1, 0, 1, 3]);
    let uvs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 0.0]];
    let (split, tangents) = cpu::mikktspace(&mesh.geometry(), &normals_of(&mesh), &uvs, UvOrigin::BottomLeft).unwrap();
    let by_corner: Vec<_> = split.indices().iter().map(|&index| tangents[index as usize]).collect();
    assert_eq!((tangents.len(), by_corner), (6, [[[1.0, 0.0, 0.0, 1.0]; 3], [[-1.0, 0.0, 0.0, -1.0]; 3]].concat()));
}

/// A position, a normal, a texture coordinate, a tangent and a colour.
fn interleaved(tangent: [f32; 4]) -> Vec<f32> {
    quad()
        .positions
        .iter()
        .flat_map(|&[x, y, z]| [&[x, y, z, 0.0, 0.0, 1.0, y, -x], &tangent[..], &[0.25; 3]].concat())
        .collect()
}

fn in_place() {
    let (mut vertices, indices, layout) =
        (interleaved([9.0; 4]), quad().indices, Layout { offset: 0, stride: 60, count: 4 });
    let mut run = |offsets| {
        cpu::tangents_in_place(
            bytemuck::cast_slice_mut(&mut vertices),
            layout,
            offsets,
            Faces::triangles(&indices),
            UvOrigin::BottomLeft,
        )
    };
    assert_refused(run([12, 24, 28]), "overlaps the texture coordinates");
    run([12, 24, 32]).unwrap();
    assert_eq!(vertices, interleaved([0.0, 1.0, 0.0, 1.0]));
}

fn in_place_on_the_gpu() {
    let (buffer, packed) = (REAL.upload(&interleaved([9.0; 4])), REAL.upload(&[[9i8; 4]; 4]));
    let member = |offset| gpu::Attribute::new(&buffer).stride(60).offset(offset);
    let geometry = gpu::Geometry::new(member(0), 0..4).indexed(gpu::Indices::u32(&REAL.upload(&quad().indices), 0..6));
    for output in [member(32), gpu::Attribute::new(&packed).format(wgpu_normals::Format::Snorm8x4)] {
        let job = REAL.generator.tangents(&geometry, member(12), member(24), output, UvOrigin::TopLeft).unwrap();
        job.run_blocking(&REAL.queue).unwrap();
    }
    assert_eq!(REAL.download::<f32>(&buffer), interleaved([0.0, 1.0, 0.0, -1.0]));
    assert_eq!(REAL.download::<[i8; 4]>(&packed), [[0, 127, 0, -127]; 4]);
}

fn misuse() {
    let (mesh, mut output) = (quad().soup(), vec![[0.0; 4]; 6]);
    let (normals, uvs, origin) = (normals_of(&mesh), mesh.uvs(), UvOrigin::TopLeft);
    assert_refused(
        cpu::tangents_into(&mesh.geometry(), &normals, &uvs[1..], &mut output, origin),
        "texture coordinates: expected 6",
    );
    assert_refused(cpu::tangents_into(&mesh.geometry(), &normals, &uvs, &mut normals.clone(), origin), "Float32x4");
    let plan = Plan::welded(mesh.geometry().faces(), &exact(&mesh)).unwrap();
    assert_refused(plan.tangents_into(mesh.geometry().positions(), &normals, &uvs, &mut output, origin), "no weld");
}
