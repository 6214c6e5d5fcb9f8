//! Other people's files, from the folder that `MESHES` names. Without it there are no such tests.

use std::path::{Path, PathBuf};

use glam::Vec3;
use wgpu_normals::{
    Weld,
    files::{self, Converter, Corner},
    formats::{Kind, Settings, Tangents},
};

use crate::{
    cli::Folder,
    formats::{creased, recomputed, settings},
    meshes::Mesh,
    paths::{self, on_every_path},
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let trial =
        |file: PathBuf| crate::trial(&format!("public_meshes::{}", file.display()), false, move || goes_through(&file));
    let mut tests: Vec<_> = files().map(trial).collect();
    if !tests.is_empty() {
        tests.extend(on_every_path(crate::named![all_meet_the_definition]));
    }
    tests
}

fn files() -> impl Iterator<Item = PathBuf> {
    let entries = std::env::var_os("MESHES").into_iter().flat_map(walkdir::WalkDir::new);
    entries.map(|entry| entry.unwrap().into_path()).filter(|file| Kind::of(file).is_some())
}

/// Each mesh as it is stored, and with the vertices at one position shared. A bad file fails its own test.
fn all_meet_the_definition(path: paths::Path) {
    for mut mesh in files().filter_map(|file| Mesh::load(file).ok()) {
        path.checked_with_each_weight(&mesh);
        let weld = Weld::exact(mesh.geometry().positions()).unwrap();
        let mut shared = vec![[0.0; 3]; weld.group_count()];
        weld.groups().iter().zip(mesh.positions).for_each(|(&group, position)| shared[group as usize] = position);
        mesh.indices.iter_mut().for_each(|index| *index = weld.groups()[*index as usize]);
        path.checked_with_each_weight(&Mesh { positions: shared, indices: mesh.indices });
    }
}

fn corners(path: &Path) -> Vec<Corner> {
    let mut corners = Vec::new();
    files::for_each_triangle(path, |triangle| corners.extend(triangle)).unwrap();
    corners
}

fn goes_through(input: &Path) {
    let (kind, before) = (Kind::of(input).unwrap(), corners(input));
    let with_tangents =
        matches!(kind, Kind::Gltf | Kind::Glb).then(|| settings(|settings| settings.tangents = Some(Tangents::Usual)));
    for settings in [Settings::default(), recomputed(), creased(30.0)].into_iter().chain(with_tangents) {
        let folder = Folder::with(&[]);
        let [once, twice] = ["once", "twice"].map(|name| folder.path(&format!("{name}{kind}")));
        Converter::new(settings).convert(input, &once).unwrap();
        Converter::new(settings).convert(&once, &twice).unwrap();
        let [original, bytes, again] = [input, &once, &twice].map(|path| std::fs::read(path).unwrap());
        let audit = files::check(&once).unwrap();
        assert!(bytes == again && audit.missing_normals + audit.invalid_normals == 0);
        assert!(audit.non_unit_normals == 0 || !settings.recompute);
        assert!(corners(&once).iter().map(|corner| corner.position).eq(before.iter().map(|corner| corner.position)));
        let is_unit = |normal: &[f32; 3]| (Vec3::from(*normal).length() - 1.0).abs() < 1e-5 || !settings.recompute;
        match kind {
            Kind::Ply if settings.crease.is_none() => {
                assert!(crate::ply::added_normals(&original, &bytes).iter().all(is_unit))
            }
            Kind::Obj => {
                let joined =
                    |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\\\r\n", " ").replace("usemtl", "#");
                for (old, new) in crate::obj::independent(joined(&original).as_bytes())
                    .iter()
                    .zip(crate::obj::independent(joined(&bytes).as_bytes()))
                {
                    assert!(
                        (&old.positions, &old.indices, &old.texcoords, &old.vertex_color)
                            == (&new.positions, &new.indices, &new.texcoords, &new.vertex_color)
                    );
                    assert!(new.normals.as_chunks().0.iter().all(is_unit));
                }
            }
            Kind::Stl => {
                let [old, new] = [&original, &bytes].map(|bytes| crate::stl::independent(bytes));
                assert!(old.vertices == new.vertices && new.faces.iter().all(|face| is_unit(&face.normal.0)));
            }
            _ => {}
        }
    }
}
