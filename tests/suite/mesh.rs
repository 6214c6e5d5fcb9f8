//! The mesh that keeps itself up to date, and models of several.

use std::sync::Arc;

use wgpu_normals::{Error, Mesh, Model, UvOrigin};

use crate::{meshes, oracle::assert_near};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(
        false,
        crate::named![
            lit_unlit_and_explicit,
            edits,
            refused_edits_change_nothing,
            only_stale_surfaces_are_redone,
            the_outline_is_cached
        ],
    )
}

const UP: [f32; 3] = [0.0, 0.0, 1.0];

fn from(mesh: meshes::Mesh) -> Mesh {
    Mesh::new(mesh.positions, mesh.indices).unwrap()
}

fn updated(mesh: &mut Mesh) -> Option<Vec<[f32; 3]>> {
    mesh.update().unwrap();
    mesh.normals().map(Into::into)
}

fn lit_unlit_and_explicit() {
    let mut mesh = from(meshes::Mesh::roof());
    assert_eq!(updated(&mut mesh), None);
    mesh.set_lit(true);
    assert_eq!(updated(&mut mesh).unwrap()[0], UP);
    mesh.set_normals(vec![[1.0, 0.0, 0.0]; 4]).unwrap();
    mesh.positions_mut()[2][1] += 0.5;
    let added = mesh.add_vertex([2.0, 0.0, 0.0]).unwrap();
    mesh.add_triangle([3, added, 2]).unwrap();
    assert_eq!(updated(&mut mesh).unwrap(), [&[[1.0, 0.0, 0.0]; 4][..], &[UP]].concat());
    mesh.recompute_normals();
    assert_eq!(updated(&mut mesh), wgpu_normals::normals(mesh.positions(), mesh.indices()).ok());
    mesh.set_lit(false);
    assert_eq!(updated(&mut mesh), None);
    assert_eq!(updated(&mut from(meshes::Mesh::roof().soup()).lit(true).welded(true)).unwrap()[1], UP);
}

fn edits() {
    let mut mesh = from(meshes::Mesh::roof()).lit(true);
    mesh.set_uvs(mesh.positions().iter().map(|&[x, y, _]| [x, y]).collect(), UvOrigin::BottomLeft).unwrap();
    assert_eq!(mesh.add_submesh(&[2, 3, 0, 3, 2, 1, 0]), Ok(1));
    mesh.remove_triangle(3).unwrap();
    mesh.set_triangle(2, [0, 3, 1]).unwrap();
    mesh.remove_vertex(2).unwrap();
    assert_eq!((mesh.indices(), mesh.uvs().unwrap().len()), (&[0, 2, 1, 0, 2, 1][..], 3));
    assert!(mesh.submeshes().eq([0..3, 3..6]) && mesh.all_submeshes() == (0..6));
    mesh.set_position(2, [1.0, 0.0, 1.0]).unwrap();
    assert_eq!((updated(&mut mesh).unwrap(), mesh.tangents().unwrap()), (vec![UP; 3], &[[1.0, 0.0, 0.0, 1.0]; 3][..]));
    mesh.uvs_mut().unwrap()[2][0] = -1.0;
    assert_eq!((mesh.update(), mesh.update()), (Ok(true), Ok(false)));
    assert_eq!(mesh.tangents().unwrap()[0], [-1.0, 0.0, 0.0, -1.0]);
}

fn refused_edits_change_nothing() {
    let mut mesh = from(meshes::Mesh::roof()).lit(true);
    mesh.bake_outline().unwrap();
    let before = format!("{mesh:?}");
    let missing = [
        mesh.set_position(4, UP),
        mesh.remove_vertex(4),
        mesh.remove_triangle(2),
        mesh.set_triangle(2, [0; 3]),
        mesh.set_triangle(0, [0, 1, 4]),
        mesh.add_triangle([4, 0, 1]).map(drop),
    ];
    assert!(missing.iter().all(|result| matches!(result, Err(Error::DoesNotExist { .. }))));
    let unequal = [mesh.set_normals(vec![UP; 3]), mesh.set_uvs(vec![], UvOrigin::TopLeft)];
    assert!(unequal.iter().all(|result| matches!(result, Err(Error::LengthMismatch { .. }))));
    std::assert_matches!(mesh.add_submesh(&[0, 1, 9]), Err(Error::IndexOutOfRange { .. }));
    assert_eq!(format!("{mesh:?}"), before);
    assert!(Mesh::new(vec![UP], vec![0, 0, 1]).is_err());
}

fn only_stale_surfaces_are_redone() {
    let mut model = Model::new(vec![from(meshes::Mesh::grid(20, 20)).lit(true); 100]);
    assert_eq!(model.update(), Ok(100));
    model.mark_uploaded();
    assert!(model.update() == Ok(0) && !model.needs_upload());
    model.surfaces_mut()[7].positions_mut()[0][1] += 1.0;
    assert!(model.update() == Ok(1) && model.needs_upload());
    assert!(model.surfaces().iter().enumerate().all(|(number, surface)| surface.needs_upload() == (number == 7)));
    assert_eq!(
        model.surfaces()[0].normals(),
        wgpu_normals::normals(model.surfaces()[0].positions(), model.surfaces()[0].indices()).ok().as_deref()
    );
    model.mark_uploaded();
    assert!(model.remove_surface(100).is_err() && model.remove_surface(3).is_ok() && model.needs_upload());
}

fn the_outline_is_cached() {
    let roof = from(meshes::Mesh::roof().soup());
    let mut model = Model::new(vec![roof.clone(), from(meshes::Mesh::default()), roof.lit(true)]);
    assert_eq!((model.bake_outline(), model.bake_outline()), (Ok(2), Ok(0)));
    let mut mesh = model.remove_surface(0).unwrap();
    assert_near(mesh.outline().unwrap()[1], [0.0, 0.0, 1.0]);
    assert!(mesh.normals().is_none() && mesh.submeshes().count() == 1);

    let (instance, bake) = (mesh.clone(), Arc::downgrade(mesh.outline().unwrap()));
    assert_eq!(bake.strong_count(), 2);
    mesh.set_position(0, UP).unwrap();
    assert!(!mesh.is_baked() && instance.is_baked());
    drop(instance);
    assert_eq!(bake.strong_count(), 0);
}
