//! glTF files, built here and read back by the gltf crate.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use wgpu_normals::formats::{Kind, Settings, Tangents, Tolerance};

use crate::{
    formats::{creased, patched_with, recomputed, settings},
    meshes::Mesh,
    misuse::assert_refused,
    oracle::assert_near,
    tangents::assert_frame,
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(
        false,
        crate::named![
            the_json_keeps_its_text,
            a_crease_takes_every_attribute_and_target_along,
            morph_targets_get_deltas,
            authored_smoothing_survives_a_recompute,
            a_recompute_spares_bytes_that_others_use,
            primitives_share_sums_and_welds,
            strips_and_fans,
            degenerate_faces_get_unit_frames,
            quantized_and_sparse_positions,
            meshopt_data_is_decoded,
            outlines_on_unlit_materials,
            bad_files_name_the_place_and_the_cause,
        ],
    )
}

const UP: [f64; 3] = [0.0, 0.0, 1.0];

pub struct File {
    pub json: Value,
    pub data: Vec<u8>,
}

impl File {
    fn new(mesh: &Mesh) -> Self {
        let json =
            json!({"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "meshes": [{"primitives": [{}]}]});
        let mut file = Self { json, data: Vec::new() };
        file.set("POSITION", 5126, &mesh.positions);
        let [low, high] = mesh.geometry().positions().bounds().unwrap();
        (file.json["accessors"][0]["min"], file.json["accessors"][0]["max"]) = (json!(low), json!(high));
        file.primitive()["indices"] =
            file.add(5121, &mesh.indices.iter().map(|&index| [index as u8]).collect::<Vec<_>>());
        file
    }

    fn add<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, items: &[[T; N]]) -> Value {
        let number = self.json["accessors"].as_array().unwrap().len();
        let kind = if N == 1 { "SCALAR".into() } else { format!("VEC{N}") };
        let accessor = json!({"bufferView": number, "componentType": component, "count": items.len(), "type": kind});
        let view = json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": size_of_val(items)});
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        self.json["bufferViews"].as_array_mut().unwrap().push(view);
        self.data.extend(bytemuck::cast_slice(items));
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.data.len()}]);
        number.into()
    }

    fn set<T: bytemuck::Pod, const N: usize>(&mut self, name: &str, component: u32, items: &[[T; N]]) {
        self.primitive()["attributes"][name] = self.add(component, items);
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn text(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] =
            format!("data:application/gltf-buffer;base64,{}", STANDARD.encode(&self.data)).into();
        format!("{json:#}").into_bytes()
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: self.json.to_string().into_bytes().into(), bin: Some(self.data[..].into()) }
            .to_vec()
            .unwrap()
    }

    /// The primitives after a run, which must be the same for both containers.
    #[track_caller]
    fn patched(&self, settings: &Settings) -> Vec<Read> {
        let [text, glb] = [(self.text(), Kind::Gltf), (self.glb(), Kind::Glb)]
            .map(|(bytes, kind)| independent(&patched_with(&bytes, kind, settings).unwrap()));
        assert!(text == glb);
        glb
    }
}

/// A primitive, as the gltf crate reads it.
#[derive(Debug, Default, PartialEq)]
pub struct Read {
    indices: Vec<u32>,
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    tangents: Vec<[f32; 4]>,
    outline: Vec<[f32; 3]>,
    joints: Vec<[u16; 4]>,
    /// The position and normal deltas of each target.
    targets: Vec<[Vec<[f32; 3]>; 2]>,
}

fn independent(bytes: &[u8]) -> Vec<Read> {
    let file = gltf::Gltf::from_slice_without_validation(bytes).unwrap();
    let buffer = |buffer: gltf::Buffer<'_>| match buffer.source() {
        gltf::buffer::Source::Bin => file.blob.clone().unwrap(),
        gltf::buffer::Source::Uri(uri) => STANDARD.decode(uri.split_once(',').unwrap().1).unwrap(),
    };
    let buffers: Vec<_> = file.buffers().map(buffer).collect();
    let data = |buffer: gltf::Buffer<'_>| Some(&buffers[buffer.index()][..]);
    let read = |primitive: gltf::Primitive<'_>| {
        let (reader, floats) = (primitive.reader(data), |accessor: Option<gltf::Accessor<'_>>| {
            let plain = accessor
                .filter(|accessor| accessor.data_type() == gltf::accessor::DataType::F32 && accessor.view().is_some());
            plain
                .and_then(|accessor| gltf::accessor::Iter::<[f32; 3]>::new(accessor, data))
                .into_iter()
                .flatten()
                .collect()
        });
        Read {
            indices: reader.read_indices().into_iter().flat_map(|indices| indices.into_u32()).collect(),
            positions: floats(primitive.get(&gltf::Semantic::Positions)),
            normals: floats(primitive.get(&gltf::Semantic::Normals)),
            tangents: reader.read_tangents().into_iter().flatten().collect(),
            outline: floats(primitive.get(&gltf::Semantic::Extras("OUTLINE_NORMAL".into()))),
            joints: reader.read_joints(0).into_iter().flat_map(|joints| joints.into_u16()).collect(),
            targets: primitive
                .morph_targets()
                .map(|target| [target.positions(), target.normals()].map(floats))
                .collect(),
        }
    };
    file.meshes().flat_map(|mesh| mesh.primitives()).map(read).collect()
}

pub fn skinned_roof() -> File {
    let mut file = File::new(&Mesh::roof());
    file.set("JOINTS_0", 5121, &[0u8, 1, 2, 3].map(|joint| [joint; 4]));
    file.set("TEXCOORD_0", 5126, &[[0.0, 0.0], [0.0, -2.0], [-1.0, 0.0], [1.0, 0f32]]);
    file.primitive()["targets"] =
        json!([{"POSITION": file.add(5126, &[[0.0, 0.0, -1.0], [0.0, 0.0, -1.0], [0.0; 3], [0f32; 3]])}]);
    file
}

fn the_json_keeps_its_text() {
    let mut file = skinned_roof();
    file.json["nodes"] = json!([{"mesh": 0, "extras": "EXTRAS", "extensions": {"VENDOR_x": {"a": null}}}]);
    file.primitive()["extras"] = "EXTRAS".into();
    let extras = r#"{"z": 1.50, "a": [1e2, 123456789012345678901234567890], "\u00e9\"": "\/"}"#;
    let before = format!("\u{feff}{}\r\n", String::from_utf8(file.text()).unwrap().replace("\"EXTRAS\"", extras));
    let after = String::from_utf8(patched_with(before.as_bytes(), Kind::Gltf, &Settings::default()).unwrap()).unwrap();
    let mut rest = after.chars();
    assert!(
        before.chars().skip(1).all(|kept| rest.any(|found| found == kept)) && after.matches(extras).count() == 2,
        "{after}"
    );
}

fn a_crease_takes_every_attribute_and_target_along() {
    let [read] = &skinned_roof().patched(&creased(60.0))[..] else { panic!("expected one primitive") };
    assert_eq!((&read.indices[..], &read.positions[4..]), (&[2, 0, 1, 4, 3, 5][..], &read.positions[..2]));
    assert_eq!(
        (read.joints.iter().map(|joints| joints[3]).collect::<Vec<_>>(), &read.targets[0][0][4..]),
        (vec![0, 1, 2, 3, 0, 1], &read.targets[0][0][..2])
    );
    assert_near(read.normals[5], [1.0, 0.0, 1.0]);
    assert_near((glam::Vec3::from(read.normals[5]) + glam::Vec3::from(read.targets[0][1][5])).into(), UP);

    // More vertices than 8-bit indices can name.
    let grid = Mesh::grid(12, 12);
    let read = File::new(&grid).patched(&creased(0.0)).remove(0);
    assert!(
        read.positions.len() > 256
            && read.indices.iter().map(|&index| read.positions[index as usize]).eq(grid.soup().positions)
    );
}

fn triangle() -> Mesh {
    Mesh::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &[0, 1, 2])
}

fn morph_targets_get_deltas() {
    for has_normals in [false, true] {
        let mut file = File::new(&triangle());
        file.primitive()["targets"] = json!([{"POSITION": file.add(5126, &[[0.0; 3], [0.0; 3], [0.0, 0.0, 1f32]])}]);
        if has_normals {
            file.set("NORMAL", 5126, &[[0.6, 0.0, 0.8f32]; 3]);
        }
        let half = std::f32::consts::FRAC_1_SQRT_2;
        assert!(
            glam::Vec3::new(0.0, -half, half - 1.0)
                .abs_diff_eq(file.patched(&Settings::default())[0].targets[0][1][0].into(), 1e-6)
        );
    }
}

fn authored_smoothing_survives_a_recompute() {
    let (left, right) = ([-1.0, 0.0, 0.0], [1.0, 0.0, 0f32]);
    for (authored, ridge) in [([left; 6], UP), ([left, left, left, right, right, right], [-1.0, 0.0, 1.0])] {
        let mut file = File::new(&Mesh::roof().soup());
        file.set("NORMAL", 5126, &authored);
        assert_eq!(file.patched(&Settings::default())[0].normals, authored);
        assert_near(file.patched(&recomputed())[0].normals[1], ridge);
        assert_eq!(patched_with(&file.glb(), Kind::Glb, &recomputed()).unwrap().len(), file.glb().len());
    }
}

fn a_recompute_spares_bytes_that_others_use() {
    let rise = [[0.0, 1.0, 0f32]; 3];
    for sharing in ["accessor", "view", "bytes"] {
        let mut file = File::new(&triangle());
        file.set("NORMAL", 5126, &rise);
        file.set("_OUTLINE_NORMAL", 5126, &rise);
        match sharing {
            "accessor" => file.primitive()["attributes"]["_OUTLINE_NORMAL"] = 2.into(),
            "view" => file.json["accessors"][3]["bufferView"] = 2.into(),
            _ => file.json["bufferViews"][3] = file.json["bufferViews"][2].clone(),
        }
        let read = file.patched(&recomputed()).remove(0);
        assert_eq!((read.normals, read.outline), (vec![[0.0, 0.0, 1.0]; 3], rise.to_vec()), "{sharing}");
    }
}

fn primitives_share_sums_and_welds() {
    let roof = Mesh::roof();
    for shares_positions in [true, false] {
        let mut file = File::new(&Mesh::new(&roof.positions, &roof.indices[..3]));
        let positions = if shares_positions { json!(0) } else { file.add(5126, &roof.positions) };
        let second = json!({"attributes": {"POSITION": positions, "COLOR_0": 0}, "indices": file.add(5123, &[[0u16], [3], [1]])});
        file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(second);
        assert_near(
            file.patched(&Settings::default())[1].normals[0],
            if shares_positions { UP } else { [1.0, 0.0, 1.0] },
        );
        assert_near(file.patched(&settings(|settings| settings.weld = Some(Tolerance::Relative)))[1].normals[0], UP);
        assert_near(
            file.patched(&creased(60.0)).last().map(|read| read.normals[read.indices[0] as usize]).unwrap(),
            [1.0, 0.0, 1.0],
        );
    }
}

fn strips_and_fans() {
    let positions: Vec<_> = [0.0, 3.0]
        .iter()
        .flat_map(|&x| [[x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x, 1.0, 0.0], [x + 1.0, 1.0, 0.0]])
        .collect();
    for (mode, indices) in [(5, [0, 1, 2, 3, 255, 4, 5, 6, 7]), (6, [0, 1, 3, 2, 255, 4, 5, 7, 6]), (1, [0; 9])] {
        let mut file = File::new(&Mesh::new(&positions, &indices));
        file.primitive()["mode"] = mode.into();
        assert_eq!(file.patched(&Settings::default())[0].normals, vec![[0.0, 0.0, 1.0]; if mode == 1 { 0 } else { 8 }]);
    }
}

fn degenerate_faces_get_unit_frames() {
    let mut mesh = triangle();
    mesh.append(&Mesh::new(&[[0.0; 3], [5.0, 0.0, 0.0], [7.0, 0.0, 0.0]], &[0, 1, 2]));
    let mut file = File::new(&mesh);
    file.set("TEXCOORD_0", 5126, &[[0.5f32; 2]; 6]);
    for method in [Tangents::Usual, Tangents::Fast] {
        let read = file.patched(&settings(|settings| settings.tangents = Some(method))).remove(0);
        assert_eq!((&read.normals[2..4], read.tangents.len()), (&[[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]][..], 6));
        read.normals.into_iter().zip(read.tangents).for_each(|(normal, tangent)| assert_frame(normal, tangent));
        assert_eq!(
            skinned_roof().patched(&settings(|settings| settings.tangents = Some(method)))[0].tangents[0],
            [1.0, 0.0, 0.0, 1.0]
        );
    }
}

fn quantized_and_sparse_positions() {
    let mut file = File::new(&Mesh::roof());
    file.json["nodes"] = json!([{"mesh": 0, "scale": [1, 1, 4]}]);
    file.set("POSITION", 5122, &[[0, 0, 9, 7], [0, 18, 9, 7], [-9, 0, 0, 7], [9, 0, 0, 7i16]]);
    (file.json["accessors"][2]["type"], file.json["bufferViews"][2]["byteStride"]) = ("VEC3".into(), 8.into());
    assert_near(file.patched(&creased(60.0))[0].normals[3], [1.0, 0.0, 1.0]);

    let (places, values) = (file.add(5121, &[[3u8]]), file.add(5122, &[[9, 0, 9i16]]));
    file.json["accessors"][2]["sparse"] =
        json!({"count": 1, "indices": {"bufferView": places, "componentType": 5121}, "values": {"bufferView": values}});
    assert_near(file.patched(&Settings::default())[0].normals[3], UP);
}

fn meshopt_data_is_decoded() {
    let (mut file, roof) = (File::new(&Mesh::roof()), Mesh::roof());
    let packed: Vec<_> =
        meshopt::encode_vertex_buffer(&roof.positions).unwrap().into_iter().map(|byte| [byte]).collect();
    file.add(5121, &packed);
    let mut extension = file.json["bufferViews"][2].clone();
    (extension["mode"], extension["count"], extension["byteStride"]) = ("ATTRIBUTES".into(), 4.into(), 12.into());
    file.json["bufferViews"][0]["extensions"] = json!({"EXT_meshopt_compression": extension});
    file.data[..48].fill(0);
    assert_near(file.patched(&Settings::default())[0].normals[0], UP);
    file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["byteStride"] = 300.into();
    assert_refused(patched_with(&file.glb(), Kind::Glb, &Settings::default()), "the stride");
}

fn outlines_on_unlit_materials() {
    let cube = Mesh::cube().soup();
    let mut file = File::new(&cube);
    (file.json["materials"], file.primitive()["material"]) =
        (json!([{"extensions": {"KHR_materials_unlit": {}}}]), 0.into());
    assert!(patched_with(&file.glb(), Kind::Glb, &recomputed()).unwrap() == file.glb());
    let read = file.patched(&settings(|settings| settings.outline = true)).remove(0);
    assert!(read.normals.is_empty() && read.outline.len() == 36);
    read.outline
        .into_iter()
        .zip(cube.positions)
        .for_each(|(outline, corner)| assert_near(outline, corner.map(f64::from)));
}

fn bad_files_name_the_place_and_the_cause() {
    for (pointer, value, cause) in [
        (
            "/accessors/0/count",
            json!(4_000_000_000u32),
            "/accessors/0: its buffer view: the range ends at byte 48000000000",
        ),
        (
            "/accessors/0",
            json!({"count": 4e9, "type": "VEC3", "componentType": 5126}),
            "more than the file can describe",
        ),
        (
            "/accessors/0/count",
            json!(3),
            "/meshes/0/primitives/0/indices: face 1 has index 3, but there are 3 vertices",
        ),
        ("/accessors/0/bufferView", json!(9), "/accessors/0/bufferView: index 9 is out of range"),
        ("/accessors/4/count", json!(3), "targets/0/POSITION: it has 3 elements, and there are 4 positions"),
        ("/buffers/0/byteLength", json!(9999), "/buffers/0: the data is cut off"),
        ("/buffers/0", json!({"byteLength": 4, "uri": "https://example.com/a.bin"}), "nothing is fetched"),
        ("/asset/version", json!("1.0"), "only glTF 2"),
        ("/meshes/0/primitives", json!({}), "expected an array"),
    ] {
        let mut file = skinned_roof();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(patched_with(&file.glb(), Kind::Glb, &Settings::default()), cause);
    }
    assert_refused(patched_with("[".repeat(100_000).as_bytes(), Kind::Gltf, &Settings::default()), "recursion limit");
}
