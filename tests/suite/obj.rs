//! OBJ files are read in all their forms, and patched.

use wgpu_normals::{
    Options,
    formats::{Kind, Settings, Tolerance},
};

use crate::{
    formats::{corners_of, creased, patched_with, recomputed, settings},
    meshes::Mesh,
    misuse::assert_refused,
    oracle::{self, assert_near},
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(
        false,
        crate::named![
            only_normals_change,
            text_as_people_save_it,
            smoothing_groups_decide,
            loose_edges_may_end_a_file,
            a_concave_polygon,
            a_large_file_agrees_with_an_independent_reader,
            bad_files_name_the_place_and_the_cause
        ],
    )
}

pub const MIXED: &str = "# a comment \\
mtllib my room.mtl
v 4012345.6789 0.00 0 0.5 0.5 0.5
v 4012346.6789 0 0
v 4012345.6789 1 0
vt 0 0
vn 0 0 0
vn 0.600 0.8 0 # kept
f 1//2 2//2 3//2
l 1 2
v 4012346.6789 1 0
usemtl stone
f -2/1/1  -3/1 \\
  -1/1/-1 # last
";

fn patched(text: &str, settings: &Settings) -> String {
    String::from_utf8(patched_with(text.as_bytes(), Kind::Obj, settings).unwrap()).unwrap()
}

fn only_normals_change() {
    let filled = MIXED
        .replace("vn 0 0 0\n", "")
        .replace("//2", "//1")
        .replace("f -2/1/1  -3/1", "vn 0 0 1\nvn 0 0 1\nf -2/1/2  -3/1/3")
        .replace("/-1", "/1");
    assert_eq!(patched(MIXED, &Settings::default()), filled);
    let replaced = MIXED
        .replace(
            "vn 0 0 0\nvn 0.600 0.8 0 # kept\nf 1//2 2//2 3//2",
            &format!("# kept\n{}f 1//1 2//2 3//3", "vn 0 0 1\n".repeat(4)),
        )
        .replace("/1/1  -3/1", "/1/3  -3/1/2")
        .replace("/-1", "/4");
    assert_eq!(patched(MIXED, &recomputed()), replaced);
}

fn loose_edges_may_end_a_file() {
    let lit = patched("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2\n", &Settings::default());
    assert!(lit.ends_with("vn 0 0 1\nf 1//1 2//2 3//3\nf 1//1 2//2\n"), "{lit}");
}

fn text_as_people_save_it() {
    let changes: [fn(&str) -> String; 7] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace('\n', " \n\n\t"),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{}", &text[text.find("v 4").unwrap()..]),
        |text| text.replace("4012345.6789 ", "+4.0123456789E+06\t"),
        |text| text.replace("v ", "V ").replace("f ", "F\t"),
    ];
    for change in changes {
        let (found, expected) = (patched(&change(MIXED), &recomputed()), change(&patched(MIXED, &recomputed())));
        assert!(found.split_ascii_whitespace().eq(expected.split_ascii_whitespace()), "{found}");
    }
    assert!(
        patched_with(&[b"# caf\xE9\n", MIXED.as_bytes()].concat(), Kind::Obj, &recomputed())
            .unwrap()
            .starts_with(b"# caf\xE9\n")
    );
}

fn smoothing_groups_decide() {
    let ridge = |[first, second]: [&str; 2], corner: &str, settings: Settings| {
        let roof =
            format!("v 0 0 1\nv 0 2 1\nv -1 0 0\nv 1 0 0\nv 0 0 1\n{first}\nf 1 2 3\n{second}\nf {corner} 4 2\n");
        let after = patched(&roof, &settings);
        assert_eq!(after.matches("v ").count(), 5);
        corners_of(after.as_bytes(), Kind::Obj)[0].normal
    };
    let (plain, welded) = (Settings::default(), settings(|settings| settings.weld = Some(Tolerance::Relative)));
    for smooth in [
        ridge(["", ""], "1", plain),
        ridge(["s 1", "s 1"], "1", plain),
        ridge(["s 7", ""], "5", welded),
        ridge(["s off", ""], "5", creased(100.0)),
    ] {
        assert_near(smooth, [0.0, 0.0, 1.0]);
    }
    for hard in [
        ridge(["s 1", "s 2"], "1", plain),
        ridge(["s off", ""], "1", plain),
        ridge(["", "s 1"], "1", plain),
        ridge(["s 1", "s 2"], "5", welded),
        ridge(["", ""], "5", plain),
    ] {
        assert_near(hard, [-1.0, 0.0, 1.0]);
    }
}

fn a_concave_polygon() {
    let arrow = "v 2 0 0\nv 1 1 0\nv 2 2 0\nv 0 1 0\nf 1 2 3 4\n";
    let with_a_line = arrow.replace("f ", "f 1 2\nf ");
    assert_eq!(patched(&with_a_line, &creased(30.0)).matches("vn 0 0 1\n").count(), 4);
    assert_eq!(patched(arrow, &Settings::default()).matches("vn 0 0 1\n").count(), 4);
}

pub fn independent(bytes: &[u8]) -> Vec<tobj::Mesh> {
    let (models, _) =
        tobj::load_obj_buf(&mut &bytes[..], &tobj::LoadOptions::default(), |_| Ok(Default::default())).unwrap();
    models.into_iter().map(|model| model.mesh).collect()
}

/// Many blocks, with continued lines and negative indices at their borders.
fn a_large_file_agrees_with_an_independent_reader() {
    let mesh = Mesh::grid(200, 150);
    let vertices: String = mesh.positions.iter().map(|[x, y, z]| format!("v {x} {y} {z}\r\nvn 1 0 0\r\n")).collect();
    let faces: String = mesh
        .triangles()
        .iter()
        .map(|[a, b, c]| format!("f {}//1 \\\r\n{} \\\r\n{}\r\n", a + 1, *b as i32 - 30_000, c + 1))
        .collect();
    let after = patched(&(vertices + &faces), &recomputed());
    let [read] = &independent(after.replace("\\\r\n", "").as_bytes())[..] else { panic!("expected one mesh") };
    let mut normals = vec![[0.0; 3]; mesh.positions.len()];
    for ((&vertex, &position), &normal) in mesh.indices.iter().zip(&read.indices).zip(&read.normal_indices) {
        assert_eq!(read.positions.as_chunks().0[position as usize], mesh.positions[vertex as usize]);
        normals[vertex as usize] = read.normals.as_chunks().0[normal as usize];
    }
    assert_eq!(oracle::check(&mesh.geometry(), &Options::default(), &normals), 30_000);
    assert_eq!(after.matches("vn ").count(), 30_000);
}

fn bad_files_name_the_place_and_the_cause() {
    for (from, to, cause) in [
        ("3//2", "5//2", "line 9: index 5 is out of range: there are 4 vertices"),
        ("3//2", "0//2", "count from 1"),
        ("3//2", "-4//2", "index -4 is out of range: there are 3 vertices"),
        ("3//2", "3//9", "there are 2 normals"),
        ("-1/1/-1 # last\n", "#", "line 13: the file is cut off"),
        ("v 4012346.6789 0 0", "v 1,5 0 0", "line 4: expected a number, found \"1,5\""),
        ("f ", "p ", "there are no faces"),
    ] {
        assert_refused(patched_with(MIXED.replace(from, to).as_bytes(), Kind::Obj, &Settings::default()), cause);
    }
}
