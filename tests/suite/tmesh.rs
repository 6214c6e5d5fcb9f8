//! `.tmesh` files, built here byte by byte from the format's description.

use wgpu_normals::formats::{Kind, Settings, Tangents, tmesh::Tmesh};

use crate::{
    formats::{creased, patched_with, recomputed, settings},
    meshes::Mesh,
    misuse::assert_refused,
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(
        false,
        crate::named![only_the_asked_for_members_change, a_crease_copies_the_skin, bad_files_name_the_cause],
    )
}

/// A file of `mesh`, whose UVs are its x and y.
fn file(mesh: &Mesh, normal: [f32; 3], tangent: [f32; 4], is_skinned: bool) -> Vec<u8> {
    let count = |count: usize| (count as u32).to_le_bytes();
    let mut bytes =
        [b"TMESH\0\x07\0", &count(mesh.positions.len())[..], &count(mesh.indices.len()), b"\x04caf\xE9"].concat();
    for &[x, y, z] in &mesh.positions {
        bytes.extend(
            [&[x, y, z], &normal[..], &[x, y], &tangent, &[0.25, -0.0, f32::NAN]]
                .concat()
                .iter()
                .flat_map(|value| value.to_le_bytes()),
        );
    }
    bytes.extend(mesh.indices.iter().flat_map(|index| index.to_le_bytes()));
    let skin_count = if is_skinned { mesh.positions.len() } else { 0 };
    bytes.extend(count(skin_count));
    bytes.extend((0..24 * skin_count).map(|byte| byte as u8));
    bytes
}

pub fn sample(is_skinned: bool) -> Vec<u8> {
    file(&Mesh::roof(), [0.0; 3], [0.0; 4], is_skinned)
}

fn only_the_asked_for_members_change() {
    let (flat, up, along_x) = (Mesh::roof().moved(|[x, y, _]| [x, y, 0.0]), [0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0]);
    let (odd_normal, odd_tangent, none) = ([0.0, 0.6, 0.8], [0.0, 1.0, 0.0, -1.0], [0.0; 4]);
    let with_tangents = |method| settings(|settings| settings.tangents = Some(method));
    for is_skinned in [false, true] {
        for (before, settings, after) in [
            (([0.0; 3], none), Settings::default(), (up, none)),
            ((odd_normal, odd_tangent), Settings::default(), (odd_normal, odd_tangent)),
            ((odd_normal, none), recomputed(), (up, none)),
            ((odd_normal, odd_tangent), recomputed(), (up, along_x)),
            ((odd_normal, odd_tangent), with_tangents(Tangents::Usual), (odd_normal, along_x)),
            ((up, none), with_tangents(Tangents::MikkTSpace), (up, along_x)),
        ] {
            let [before, after] = [before, after].map(|(normal, tangent)| file(&flat, normal, tangent, is_skinned));
            assert!(patched_with(&before, Kind::Tmesh, &settings).unwrap() == after, "{settings:?}");
        }
    }
}

fn a_crease_copies_the_skin() {
    let mesh = Tmesh::read(&patched_with(&sample(true), Kind::Tmesh, &creased(60.0)).unwrap()).unwrap();
    assert_eq!((mesh.vertices.len(), &mesh.skin[4..], &mesh.name[..]), (6, &mesh.skin[..2], &b"caf\xE9"[..]));
    assert_refused(Tmesh { name: vec![0; 256], ..mesh }.write(&mut Vec::new()), "bytes in the name");
}

fn bad_files_name_the_cause() {
    for (at, byte, cause) in [
        (6, 6, "version 6, and only version 7 is supported; reimport"),
        (11, 0xFF, "of the 4278190084 vertices"),
        (21 + 240, 4, "face 0 has index 4"),
        (0, b'X', "not a .tmesh"),
    ] {
        let mut bytes = sample(false);
        bytes[at] = byte;
        assert_refused(Tmesh::read(&bytes), cause);
    }
}
