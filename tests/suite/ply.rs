//! PLY files are read in all their forms, and patched.

use ply_rs_bw::ply::{DefaultElement, Property};
use wgpu_normals::{Options, formats::Kind};

use crate::{
    formats::{corners_of, creased, patched_with, zero_fallback},
    meshes::Mesh,
    misuse::assert_refused,
    oracle,
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(
        false,
        crate::named![
            text_gains_only_normals,
            text_as_people_save_it,
            existing_normals_are_replaced_where_they_lie,
            every_encoding_agrees_with_an_independent_reader,
            strips_restart,
            bad_files_name_the_place_and_the_cause,
            a_crease_appends_vertices_and_widens_indices,
        ],
    )
}

pub const QUAD: &str = "ply
format ascii 1.0
comment made by hand
element vertex 5
property float x
property float y
property float z
property float confidence
element face 1
property list ushort uint vertex_index
element edge 1
property int vertex1
property int vertex2
end_header
0 0 0 0.50
4012345.6789 0 0 1
4012345.6789 1 0 1
0 1 0 1
7 7 7 0
4 0 1 2 3
0 1
";

fn patched(bytes: &[u8]) -> wgpu_normals::Result<Vec<u8>> {
    patched_with(bytes, Kind::Ply, &zero_fallback())
}

fn patched_text(text: &str) -> String {
    String::from_utf8(patched(text.as_bytes()).unwrap()).unwrap()
}

fn text_gains_only_normals() {
    let expected = QUAD
        .replace("confidence\n", "confidence\nproperty float nx\nproperty float ny\nproperty float nz\n")
        .replace(" 0 1\n", " 0 1 0 0 1\n")
        .replace("0.50", "0.50 0 0 1")
        .replace("7 7 7 0", "7 7 7 0 0 0 0");
    assert_eq!(patched_text(QUAD), expected);
    assert_eq!(patched_text(&expected), expected);
}

fn text_as_people_save_it() {
    let changes: [fn(&str) -> String; 9] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace('\n', " \n\n\t"),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{text}"),
        |text| text.replace("by hand", "à la main end_header"),
        |text| text.replace("4 0 1 2 3", "+4\t0  1.0 2e0 03"),
        |text| text.replace("4012345.6789", "+4.0123456789E+06").replace("0.50", "nan"),
        |text| text.replace("property float x", "PROPERTY Float32 X").replace("ply\n", "PLY\n"),
    ];
    for change in changes {
        let (found, expected) = (patched_text(&change(QUAD)), change(&patched_text(QUAD)));
        assert!(found.split_ascii_whitespace().eq(expected.split_ascii_whitespace()), "{found}");
        assert_eq!(found.matches('\r').count(), expected.matches('\r').count());
    }
}

fn existing_normals_are_replaced_where_they_lie() {
    let file = |normal: &str| {
        let properties =
            "double nz,float x,list uchar uchar tags,char ny,float y,float z,uchar nx".replace(',', "\nproperty ");
        let [nz, ny, nx] = normal.split(' ').collect::<Vec<_>>().try_into().unwrap();
        let vertices =
            [(0, 0), (1, 0), (0, 1)].map(|(x, y)| format!(" {nz}\t{x}.00 2 5 6  {ny} {y} 0 {nx} \n")).concat();
        format!(
            "ply\nformat ascii 1.0\nelement face 1\nproperty list uchar int vertex_indices\nelement vertex 3\nproperty {properties}\nend_header\n3 0 1 2\n{vertices}"
        )
    };
    assert_eq!(patched_text(&file("0.25 100 3")), file("1 0 128"));
}

/// A file whose vertices and faces carry other data too. `types` are those of a coordinate, of a
/// list's length and of an index.
pub fn encoded(mesh: &Mesh, format: &str, types: [&str; 3]) -> Vec<u8> {
    let [coordinate, length, index] = types;
    let mut bytes = format!(
        "ply\nformat {format} 1.0\nelement vertex {}\nproperty uchar red\nproperty {coordinate} x\nproperty {coordinate} y\n\
         property {coordinate} z\nelement face {}\nproperty list {length} {index} vertex_indices\nproperty short part\nend_header\n",
        mesh.positions.len(),
        mesh.triangles().len()
    )
    .into_bytes();
    let vertices = mesh
        .positions
        .iter()
        .map(|point| [("uchar", 10.0)].into_iter().chain(point.map(|c| (coordinate, c.into()))).collect());
    let faces = mesh.triangles().iter().map(|face| {
        [(length, 3.0)].into_iter().chain(face.map(|v| (index, v.into()))).chain([("short", -2.0)]).collect()
    });
    for record in vertices.chain(faces).collect::<Vec<Vec<(&str, f64)>>>() {
        for (kind, value) in record {
            let mut little = match kind {
                "uchar" => vec![value as u8],
                "short" | "ushort" => (value as i32).to_le_bytes()[..2].into(),
                "int" | "uint" => (value as i32).to_le_bytes().into(),
                "float" => (value as f32).to_le_bytes().into(),
                _ => value.to_le_bytes().into(),
            };
            match format {
                "ascii" => little = format!("{value} ").into_bytes(),
                "binary_big_endian" => little.reverse(),
                _ => {}
            }
            bytes.extend(little);
        }
        bytes.extend((format == "ascii").then_some(b'\n'));
    }
    bytes
}

pub const FORMATS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];

/// Asserts that an independent reader finds `after` to be `before` and normals, which it returns.
pub fn added_normals(before: &[u8], after: &[u8]) -> Vec<[f32; 3]> {
    let [mut before, mut after] = [before, after]
        .map(|mut bytes| ply_rs_bw::parser::Parser::<DefaultElement>::new().read_ply(&mut bytes).unwrap());
    let take_normal = |vertex: &mut DefaultElement| {
        ["nx", "ny", "nz"].map(|name| match vertex.shift_remove(name) {
            Some(Property::Float(value)) => value,
            _ => f32::NAN,
        })
    };
    let [_, normals] = [&mut before, &mut after].map(|ply| ply.payload["vertex"].iter_mut().map(take_normal).collect());
    assert!(before.payload == after.payload && before.header.comments == after.header.comments);
    normals
}

fn every_encoding_agrees_with_an_independent_reader() {
    let mesh = Mesh::grid(140, 130);
    for format in FORMATS {
        for types in [["float", "uchar", "int"], ["double", "ushort", "uint"], ["float", "int", "ushort"]] {
            let before = encoded(&mesh, format, types);
            let after = patched(&before).unwrap();
            let normals = added_normals(&before, &after);
            assert_eq!(oracle::check(&mesh.geometry(), &Options::default(), &normals), normals.len());
            assert!(patched(&after).unwrap() == after);
        }
    }
}

fn strips_restart() {
    let vertices = [0, 3].map(|x| format!("{x} 0 0\n{} 0 0\n{x} 1 0\n{} 1 0\n", x + 1, x + 1)).concat();
    let header = "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n\
                  element tristrips 1\nproperty list int int vertex_indices\nend_header\n";
    let file = format!("{header}{vertices}9 0 1 2 3 -1 4 5 6 7\n");
    assert!(
        corners_of(patched_text(&file).as_bytes(), Kind::Ply)
            .iter()
            .map(|corner| corner.normal)
            .eq([[0.0, 0.0, 1.0]; 12])
    );
}

fn bad_files_name_the_place_and_the_cause() {
    for (from, to, cause) in [
        ("4 0 1 2 3", "4 0 1 2 5", "line 20 (face 0): index 5 is out of range: there are 5 vertices"),
        ("4 0 1 2 3", "4 0 1 2 -1", "index -1 is out of range"),
        ("4 0 1 2 3", "4000000000 0 1 2 3", "line 20 (face 0): expected a whole number, found the end of the line"),
        ("7 7 7 0", "7 7,5 7 0", "line 19 (vertex 4): expected a number, found \"7,5\""),
        ("7 7 7 0", "7 7 7 0 0", "expected the end of the line"),
        ("3\n0 1\n", "3\n", "it holds 0 of the 1 edge records"),
        ("vertex 5", "vertex 4000000000", "it holds 7 of the 4000000000 vertex records"),
        ("vertex 5", "vertex 5000000000", if usize::BITS > 32 { "over the limit" } else { "not a possible count" }),
        ("face 1", "face 0", "there are no faces"),
        ("float z", "float w", "no z property"),
        ("float z", "real z", "line 7: expected a number type, found \"real\""),
        ("ply\n", "solid\n", "not a PLY file"),
    ] {
        assert_refused(patched(QUAD.replace(from, to).as_bytes()), cause);
    }
    for format in &FORMATS[1..] {
        let mut mesh = Mesh::grid(3, 3);
        let bytes = encoded(&mesh, format, ["float", "uchar", "int"]);
        assert_refused(patched(&bytes[..bytes.len() - 1]), "(face 7 of 8): the file is cut off");
        assert_refused(patched(&bytes[..bytes.len() - 130]), "it holds 8 of the 9 vertex records");
        assert_refused(patched(&bytes[..50]), "cut off before end_header");
        mesh.indices[7] = 9;
        assert_refused(
            patched(&encoded(&mesh, format, ["float", "uchar", "int"])),
            "(face 2 of 8): index 9 is out of range",
        );
    }
}

fn a_crease_appends_vertices_and_widens_indices() {
    let mesh = Mesh::grid(16, 16);
    for format in FORMATS {
        let flat =
            patched_with(&encoded(&mesh, format, ["float", "uchar", "uchar"]), Kind::Ply, &creased(0.0)).unwrap();
        let ply = ply_rs_bw::parser::Parser::<DefaultElement>::new().read_ply(&mut &flat[..]).unwrap();
        assert!(
            ply.payload["vertex"].len() > 1000
                && ply.payload["vertex"].iter().all(|vertex| vertex["red"] == Property::UChar(10))
        );
        assert!(
            ply.payload["face"]
                .iter()
                .all(|face| face["part"] == Property::Short(-2)
                    && matches!(face["vertex_indices"], Property::ListInt(_)))
        );
        let soup = mesh.soup();
        let corners = corners_of(&flat, Kind::Ply);
        assert!(corners.iter().map(|corner| corner.position.map(|c| c as f32)).eq(soup.positions.iter().copied()));
        let normals: Vec<_> = corners.iter().map(|corner| corner.normal).collect();
        // Faces within the margin for ties stay smooth.
        assert!(wgpu_normals::validate(&soup.geometry(), &normals, &Options::default()).unwrap().worst_angle < 1e-3);
    }
    let header = "ply\nformat ascii 1.0\nelement tristrips 1\nproperty list uchar short vertex_indices\nelement vertex 4\n\
                  property float x\nproperty float y\nproperty float z\nend_header\n";
    let strip = format!("{header}4 0 1 2 3\n1 0 0\n0 1 0\n0 0 0\n0 0 -1\n");
    let hard = String::from_utf8(patched_with(strip.as_bytes(), Kind::Ply, &creased(30.0)).unwrap()).unwrap();
    assert!(
        hard.contains("list int int")
            && hard.contains("\n8 0 1 2 -1 5 4 3 -1\n")
            && hard.ends_with("\n0 1 0 -1 0 0\n0 0 0 -1 0 0\n"),
        "{hard}"
    );
}
