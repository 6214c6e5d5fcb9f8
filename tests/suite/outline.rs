//! Outline normals, on the CPU and on the GPU.

use glam::{DVec3, Vec3};
use wgpu_normals::{Creased, Format, Layout, Options, Output, Weld, cpu, gpu};

use crate::{device::REAL, meshes::Mesh, oracle::assert_near, weld::exact};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(false, crate::named![on_the_cpu, any_group_gets_its_exact_sum, groups_that_cancel_keep_their_normals])
        .into_iter()
        .chain(crate::trials(true, crate::named![on_the_gpu]))
        .collect()
}

/// A position, a normal, a texture coordinate and a spare slot.
type Vertex = [[f32; 3]; 4];

/// A cube of 24 vertices, a two-sided triangle, and a vertex alone.
fn model() -> (Mesh, Vec<Vertex>) {
    let creased = Creased::new(&Mesh::cube().geometry(), 0.5).unwrap();
    let mut mesh = Mesh::new(&creased.split().apply(&Mesh::cube().positions).unwrap(), creased.split().indices());
    mesh.append(&Mesh::new(&[[5.0, 0.0, 0.0], [6.0, 0.0, 0.0], [5.0, 1.0, 1.0]], &[0, 1, 2, 0, 2, 1]).soup());
    mesh.positions.push([9.0; 3]);
    let normals = cpu::normals(&mesh.geometry(), &Options::default().fallback([0.3, 0.2, 0.1])).unwrap();
    let vertices = mesh
        .positions
        .iter()
        .zip(normals)
        .map(|(&position, normal)| [position, normal, [7.0; 3], [f32::NAN; 3]])
        .collect();
    (mesh, vertices)
}

fn check(before: &[Vertex], after: &[Vertex]) {
    assert!(before.iter().zip(after).all(|(before, after)| before[..3] == after[..3]));
    for &[position, _, _, outline] in &after[..24] {
        assert_near(outline, position.map(f64::from));
        assert!(
            Vec3::from(outline).is_normalized() && after[..24].iter().filter(|other| other[3] == outline).count() == 3
        );
    }
    assert!(after[24..].iter().all(|[_, normal, _, outline]| normal == outline));
}

fn on_the_cpu() {
    let (mesh, before) = model();
    let (mut after, normals) = (before.clone(), before.iter().map(|vertex| vertex[1]).collect::<Vec<_>>());
    let layout = Layout { offset: 36, stride: 48, count: before.len() };
    let slot = Output::strided(bytemuck::cast_slice_mut(&mut after), layout, Format::Float32x3).unwrap();
    cpu::outline_into(&exact(&mesh), &normals, slot).unwrap();
    check(&before, &after);
}

fn any_group_gets_its_exact_sum() {
    let mut random = fastrand::Rng::with_seed(1);
    for scale in [1e-30, 1e-10, 1.0, 1e10, 3e38] {
        let mut groups = vec![vec![[0.0, scale, 0.0], [f32::NAN; 3], [f32::INFINITY, 0.0, 0.0], [scale, 0.0, 0.0]]];
        for size in (2..40).chain([5000]) {
            let mut any = || [(); 3].map(|()| (random.f32() - 0.5) * scale);
            let group: Vec<_> = (0..size).map(|_| any()).collect();
            // All but a thousandth of this one cancels.
            let opposites = group.iter().map(|normal| normal.map(|c| -c));
            groups.push(group.iter().copied().chain(opposites).chain([[1e-3 * scale; 3]]).collect());
            groups.push(group);
        }
        let place = |(number, group): (usize, &Vec<_>)| vec![[number as f32; 3]; group.len()];
        let mesh = Mesh::new(&groups.iter().enumerate().flat_map(place).collect::<Vec<_>>(), &[]);
        let mut outlines = mesh.positions.clone();
        cpu::outline_into(&exact(&mesh), &groups.concat(), &mut outlines).unwrap();
        for (position, outline) in mesh.positions.iter().zip(outlines) {
            let terms = groups[position[0] as usize].iter().map(|&normal| Vec3::from(normal).as_dvec3());
            assert_near(outline, terms.filter(|term| term.is_finite()).sum::<DVec3>().to_array());
        }
    }
}

fn groups_that_cancel_keep_their_normals() {
    let mut random = fastrand::Rng::with_seed(1);
    for pairs in 1..50 {
        let front: Vec<_> = (0..pairs).map(|_| [random.f32(), random.f32(), 1.0]).collect();
        let sheet: Vec<_> = front.iter().copied().chain(front.iter().map(|normal| normal.map(|c| -c))).collect();
        let mut outlines = vec![[0.0; 3]; sheet.len()];
        cpu::outline_into(&Weld::by_key(&vec![0; sheet.len()]).unwrap(), &sheet, &mut outlines).unwrap();
        assert_eq!(outlines, sheet);
    }
    // In `f32` these sum to zero too, but only because the small ones are rounded away.
    let normals = [&[[1.0, 0.0, 0.0]][..], &[[5e-8, 0.0, 0.0]; 1000], &[[-1.0, 0.0, 0.0]]].concat();
    let mut outlines = normals.clone();
    cpu::outline_into(&Weld::by_key(&[0; 1002]).unwrap(), &normals, &mut outlines).unwrap();
    assert_eq!(outlines, [[1.0, 0.0, 0.0]; 1002]);
}

fn on_the_gpu() {
    let (mesh, mut vertices) = model();
    let buffer = REAL.upload(&vertices);
    let member = |offset| gpu::Attribute::new(&buffer).stride(48).offset(offset);
    let geometry = gpu::Geometry::new(member(0), 0..vertices.len() as u32);
    let counted = geometry.clone().counted(gpu::Count::new(&REAL.upload(&[vertices.len() as u32]), 0));
    for geometry in [geometry.clone().welded(&REAL.generator.upload_weld(&exact(&mesh)).unwrap()), counted, geometry] {
        let job = REAL.generator.outline(&geometry, member(12), member(36)).unwrap();
        // A skin turns the positions and the normals from frame to frame.
        for _ in 0..2 {
            vertices.iter_mut().flat_map(|vertex| &mut vertex[..2]).for_each(|[x, y, z]| (*x, *y, *z) = (-*y, *x, *z));
            REAL.write(&buffer, &vertices);
            job.run_blocking(&REAL.queue).unwrap();
            check(&vertices, &REAL.download(&buffer));
        }
    }
}
