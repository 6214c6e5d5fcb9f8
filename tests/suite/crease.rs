//! Splitting vertices along sharp edges.

use wgpu_normals::{Creased, Faces, Geometry, Options, Positions, Weight, cpu};

use crate::{
    conformance::{BOX_QUADS, box_corners},
    meshes::Mesh,
    misuse::assert_refused,
    oracle::{angle, assert_near},
    properties::{for_all, meshes},
    weld::exact,
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(
        false,
        crate::named![
            a_roof,
            a_two_sided_sheet,
            a_soup_of_a_cylinder,
            polygons,
            degenerate_faces_cut_nothing,
            any_mesh_keeps_its_faces,
            the_same_on_any_number_of_threads
        ],
    )
}

fn creased(geometry: &Geometry<'_>, degrees: f32) -> (Creased, Vec<[f32; 3]>) {
    let creased = Creased::new(geometry, degrees.to_radians()).unwrap();
    let normals = cpu::normals(&creased.geometry(), &Options::default().weight(Weight::Angle)).unwrap();
    (creased, normals)
}

fn a_roof() {
    let roof = Mesh::roof();
    let (hard, normals) = creased(&roof.geometry(), 60.0);
    assert_eq!((hard.split().remap(), hard.split().indices()), (&[0, 1, 2, 3, 0, 1][..], &[2, 0, 1, 4, 3, 5][..]));
    for (normal, x) in normals.into_iter().zip([-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]) {
        assert_near(normal, [x, 0.0, 1.0]);
    }
    assert_eq!(
        [0.0, 89.9, 89.96, 90.0, 100.0, 180.0].map(|degrees| creased(&roof.geometry(), degrees).1.len()),
        [6, 6, 4, 4, 4, 4]
    );
    assert_refused(hard.split().apply(&[0; 3]), "expected 4, found 3");
    assert_refused(Creased::new(&roof.geometry(), -1.0), "the angle");
    assert_refused(Creased::new(&Geometry::new(&roof.positions, &[0u32, 1, 4]), 1.0), "index 4");
}

fn a_two_sided_sheet() {
    let sheet = Mesh::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &[0, 1, 2, 0, 2, 1]);
    assert_eq!(creased(&sheet.geometry(), 60.0).1, [[[0.0, 0.0, 1.0]; 3], [[0.0, 0.0, -1.0]; 3]].concat());
}

fn a_soup_of_a_cylinder() {
    for sides in [32, 5000] {
        let soup = Mesh::cylinder(sides).soup();
        let (creased, normals) = creased(&soup.geometry().welded(&exact(&soup)), 30.0);
        assert!(creased.split().copies().is_empty());
        assert_eq!(creased.weld().group_count() as u32, 4 * sides + 2);
        for (corner, (&[x, y, z], &normal)) in (0..).zip(soup.positions.iter().zip(&normals)) {
            let expected = if corner < 6 * sides { [0.0, 0.0, z - 0.5] } else { [x, y, 0.0] };
            assert!(angle(expected.map(f64::from), normal) < 1e-4);
        }
    }
}

fn polygons() {
    let (corners, starts) = (box_corners(), [0, 4, 8, 12, 16, 20, 24]);
    let faces = Faces::polygons(BOX_QUADS.as_flattened(), &starts).unwrap();
    let (creased, normals) = creased(&Geometry::from_views(Positions::new(&corners), faces), 30.0);
    assert_eq!((normals.len(), creased.split().faces().len()), (24, 6));
    assert!(normals.iter().all(|normal| normal.iter().filter(|&&c| c == 0.0).count() == 2));
}

/// The zero-area face 0 2 3 fills a T-junction, between two faces that lie in one plane.
fn degenerate_faces_cut_nothing() {
    let positions = [[0.0; 3], [0.0, -1.0, 0.0], [2.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let (creased, normals) = creased(&Mesh::new(&positions, &[0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5]).geometry(), 30.0);
    assert_eq!((creased.split().copies(), normals[0]), (&[0, 4][..], [0.0, 0.0, 1.0]));
}

fn any_mesh_keeps_its_faces() {
    for_all(1000, (meshes(), 0.0..180f32), |(mesh, degrees)| {
        let (creased, normals) = creased(&mesh.geometry().welded(&exact(&mesh)), degrees);
        let split = creased.split();
        assert!(
            split.indices().iter().map(|&index| &split.remap()[index as usize]).eq(mesh.triangles().as_flattened())
        );
        assert!(normals.as_flattened().iter().all(|c| c.is_finite()));
        let used: std::collections::HashSet<_> = creased.weld().groups().iter().collect();
        assert_eq!(used.len(), creased.weld().group_count());
    });
}

fn the_same_on_any_number_of_threads() {
    let mesh = Mesh::grid(200, 200).with_seams(3000);
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| creased(&mesh.geometry().welded(&exact(&mesh)), 25.0))
    });
    assert!(one.0.split() == five.0.split() && one.1 == five.1 && one.1.len() > 2 * mesh.positions.len());
}
