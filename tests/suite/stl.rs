//! STL files get facet normals, or become a format that holds smooth ones.

use wgpu_normals::formats::{Kind, Settings};

use crate::{
    cli::Folder,
    formats::{corners_of, patched_with, recomputed},
    meshes::Mesh,
    misuse::assert_refused,
    oracle::{angle, assert_near},
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(
        false,
        crate::named![
            facet_normals_come_from_the_winding,
            a_cylinder_becomes_smooth_with_flat_caps,
            bad_files_name_the_place_and_the_cause
        ],
    )
}

pub fn ascii(mesh: &Mesh) -> String {
    let vertex = |index: u32| format!("   vertex {:?}\n", mesh.positions[index as usize]).replace(['[', ']', ','], "");
    let facet = |triangle: &[u32; 3]| {
        format!(" facet normal 0 0 0\n  outer loop\n{}  endloop\n endfacet\n", triangle.map(vertex).concat())
    };
    format!("solid vertex normal\n{}endsolid\n", mesh.triangles().iter().map(facet).collect::<String>())
}

/// Its header starts with "solid", and its attribute words are not zero.
pub fn binary(mesh: &Mesh) -> Vec<u8> {
    let mut bytes =
        [format!("{:80}", "solid part").as_bytes(), &(mesh.triangles().len() as u32).to_le_bytes()].concat();
    for triangle in mesh.triangles() {
        bytes.extend(
            [&[0; 12], bytemuck::cast_slice(&triangle.map(|index| mesh.positions[index as usize])), &[7, 9][..]]
                .concat(),
        );
    }
    bytes
}

/// The reader would take a binary file that starts with "solid" for text, so that word is hidden.
pub fn independent(bytes: &[u8]) -> stl_io::IndexedMesh {
    let mut bytes = bytes.to_vec();
    bytes[0] = if bytes.contains(&0) { b'x' } else { bytes[0] };
    stl_io::read_stl(&mut std::io::Cursor::new(bytes)).unwrap()
}

fn facet_normals_come_from_the_winding() {
    let (flat, plain) = (Mesh::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &[0, 1, 2]), Settings::default());
    let mut expected = binary(&flat);
    expected[92..96].copy_from_slice(&1f32.to_le_bytes());
    assert_eq!((patched_with(&binary(&flat), Kind::Stl, &plain).unwrap(), expected.len()), (expected, 134));
    let changes: [fn(String) -> String; 4] = [
        |text| text,
        |text| text.to_uppercase(),
        |text| format!("\u{feff}{}", text.replace('\n', "\t\r\n\r\n")),
        |text| text.replace('\n', " "),
    ];
    for change in changes {
        assert_eq!(
            patched_with(change(ascii(&flat)).as_bytes(), Kind::Stl, &plain).unwrap(),
            change(ascii(&flat).replace("0 0 0", "0 0 1")).as_bytes()
        );
    }
    let wrong = ascii(&flat).replace("0 0 0", "1.0 0 0");
    assert_eq!(patched_with(wrong.as_bytes(), Kind::Stl, &plain).unwrap(), wrong.as_bytes());
    assert_near(
        corners_of(&patched_with(wrong.as_bytes(), Kind::Stl, &recomputed()).unwrap(), Kind::Stl)[0].normal,
        [0.0, 0.0, 1.0],
    );

    let grid = Mesh::grid(200, 200);
    for before in [ascii(&grid).into_bytes(), binary(&grid)] {
        let after = independent(&patched_with(&before, Kind::Stl, &plain).unwrap());
        let expected = wgpu_normals::normals(&grid.soup().positions, &grid.soup().indices).unwrap();
        assert_eq!(after.faces.len(), grid.triangles().len());
        after
            .faces
            .iter()
            .zip(expected.iter().step_by(3))
            .for_each(|(face, normal)| assert_near(face.normal.0, normal.map(f64::from)));
    }
}

fn a_cylinder_becomes_smooth_with_flat_caps() {
    let (cylinder, soup) = (Mesh::cylinder(32), Mesh::cylinder(32).soup());
    let folder = Folder::with(&[("binary.STL", &binary(&cylinder)), ("text.stl", ascii(&cylinder).as_bytes())]);
    for (input, kind) in ["binary.STL", "text.stl"]
        .into_iter()
        .flat_map(|input| [Kind::Ply, Kind::Obj, Kind::Glb].map(|kind| (input, kind)))
    {
        assert!(folder.run(&format!("{input} -o out{kind} --weight angle")).unwrap().contains("130 normals"));
        let corners = corners_of(&folder.read(&format!("out{kind}")), kind);
        assert!(corners.iter().map(|corner| corner.position.map(|c| c as f32)).eq(soup.positions.iter().copied()));
        for (number, corner) in corners.iter().enumerate() {
            let [x, y, z] = corner.position;
            assert!(angle(if number < 6 * 32 { [0.0, 0.0, z - 0.5] } else { [x, y, 0.0] }, corner.normal) < 1e-4);
        }
    }
    gltf::Gltf::from_slice(&folder.read("out.glb")).unwrap();
    assert_refused(folder.run("out.ply -o out.stl"), ".ply cannot become .stl");
}

fn bad_files_name_the_place_and_the_cause() {
    let (mut bytes, text) = (binary(&Mesh::roof()), ascii(&Mesh::roof()));
    bytes[83] = 0xF0;
    let refusal = |bytes: &[u8]| patched_with(bytes, Kind::Stl, &Settings::default());
    assert_refused(refusal(&bytes), "it holds 2 of the 4026531842 facets");
    assert_refused(
        refusal(text.replacen("   vertex -1.0 0.0 0.0\n", "", 1).as_bytes()),
        "line 2: a facet needs three vertices, and this has 2",
    );
    assert_refused(refusal(format!("{text}{:600}endsolid \0", "").as_bytes()), "cut off");
    assert_refused(refusal(text.replace("2.0", "2,0").as_bytes()), "line 6: expected a number");
}
