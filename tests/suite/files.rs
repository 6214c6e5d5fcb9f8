//! Batches, the files that meshes refer to, and what a failure leaves on disk.

use serde_json::{Value, json};

use crate::{cli::Folder, gltf::skinned_roof, meshes::Mesh, misuse::assert_refused, ply::QUAD};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let anywhere = crate::named![
        a_batch_mirrors_folders_and_goes_on,
        a_long_batch_is_finished_in_order,
        two_names_for_one_output_lose_no_result,
        gltf_references_follow,
        materials_and_textures_follow,
        names_with_signs_follow,
        a_scans_textures_follow,
        an_unknown_format_is_not_written,
        check_finds_each_fault,
        sharp_edges_suggest_a_crease
    ];
    let on_unix = crate::cli::unix_trials(crate::named![a_full_disk_leaves_the_original]);
    crate::trials(false, anywhere).into_iter().chain(on_unix).collect()
}

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn a_batch_mirrors_folders_and_goes_on() {
    let odd = if cfg!(unix) { "in/deep/\"quoted\".OBJ" } else { "in/deep/odd.OBJ" };
    let native = |text: &str| text.replace('/', std::path::MAIN_SEPARATOR_STR);
    let folder = Folder::with(&[
        ("in/a.ply", b"ply\n"),
        ("in/b.ply", QUAD.as_bytes()),
        (odd, TRIANGLE.as_bytes()),
        ("in/notes.txt", b""),
        ("other/b.ply", QUAD.as_bytes()),
    ]);
    let complaint = folder.run("in -o in/lit --json").unwrap_err();
    let (line, report) = complaint.split_once('\n').unwrap();
    let report: Value = serde_json::from_str(report).unwrap();
    assert!(line.starts_with(&native("error: in/a.ply: header:")) && report[0]["error"].is_string(), "{complaint}");
    assert_eq!(
        (&report[1]["fallbacks"], &report[2]["input"], &report[2]["computed"]),
        (&json!(1), &json!(native(odd)), &json!(3))
    );
    assert_refused(folder.run("in -o in/lit"), "2 of 3 files written");
    assert_refused(
        folder.run("in/b.ply other/b.ply -o both"),
        &(native("both/b.ply") + " would be written over in/b.ply or its result"),
    );
    assert_refused(folder.run("in/b.ply other/b.ply -o both.ply"), "must be a folder");
    folder.run("in/deep other --in-place").unwrap();
    assert!(
        folder.read(odd) == folder.read(&odd.replace("in/", "in/lit/"))
            && folder.read("other/b.ply") == folder.read("in/lit/b.ply")
    );
}

/// Unix gets a link, and Windows ignores letter case.
fn two_names_for_one_output_lose_no_result() {
    let (first, second) = (format!("# first\n{TRIANGLE}"), format!("# second\n{TRIANGLE}"));
    let other = if cfg!(unix) { "y/b/m.obj" } else { "y/A/M.obj" };
    let folder = Folder::with(&[("x/a/m.obj", first.as_bytes()), (other, second.as_bytes()), ("out/a/keep", b"")]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("a", folder.path("out/b")).unwrap();
    assert_refused(folder.run(&format!("x/a {} -o out", &other[..3])), "m.obj or its result");
    assert!(folder.read("out/a/m.obj").starts_with(b"# first"));
}

/// Of two libraries that would get one name, the first wins, however the threads run.
fn a_long_batch_is_finished_in_order() {
    let (folder, names) =
        (Folder::with(&[]), (0..150).map(|number| format!("{number}/{number}.obj")).collect::<Vec<_>>());
    for (number, name) in names.iter().enumerate() {
        std::fs::create_dir(folder.path(&number.to_string())).unwrap();
        std::fs::write(folder.path(name), format!("mtllib a.mtl\n{TRIANGLE}")).unwrap();
        std::fs::write(folder.path(&format!("{number}/a.mtl")), format!("newmtl {}", number % 2)).unwrap();
    }
    let complaint = folder.run(&format!("{} -o out --json", names.join(" "))).unwrap_err();
    let report: Vec<Value> = serde_json::from_str(&complaint[complaint.find('[').unwrap()..]).unwrap();
    let outcomes = report.iter().map(|entry| (entry["input"].as_str().unwrap(), entry["error"].is_null()));
    assert!(outcomes.eq(names.iter().enumerate().map(|(number, name)| (name.as_str(), number % 2 == 0))));
    assert_eq!(folder.read("out/a.mtl"), b"newmtl 0");
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 76);
}

fn gltf_references_follow() {
    let mut file = skinned_roof();
    file.json["buffers"][0]["uri"] = "data/my%20roof.bin".into();
    file.json["images"] =
        json!([{"uri": "%2E%2E/shared tiles.png"}, {"uri": "lost.png"}, {"uri": "https://example.com/a.png"}]);
    file.json["extensions"] = json!({"EXT_lights_ies": {"lights": [{"uri": "a.ies", "extras": {"uri": "b"}}]}});
    let text = file.json.to_string();
    let folder = Folder::with(&[
        ("in/a.gltf", text.as_bytes()),
        ("in/data/my roof.bin", &file.data),
        ("in/a.ies", b"ies"),
        ("in/b", b""),
        ("shared tiles.png", b"png"),
        ("taken/data/my roof.bin", b"other"),
        ("lone.gltf", text.as_bytes()),
    ]);
    assert!(folder.run("in/a.gltf -o out/deep/b.gltf --json").unwrap().contains("lost.png"));
    let after: Value = serde_json::from_slice(&folder.read("out/deep/b.gltf")).unwrap();
    assert_eq!(
        after["images"],
        json!([{"uri": "../../shared%20tiles.png"}, file.json["images"][1], file.json["images"][2]])
    );
    assert!(folder.read("out/deep/data/my roof.bin") == file.data && !folder.path("out/shared tiles.png").exists());
    assert!(folder.read("out/deep/a.ies") == b"ies" && !folder.path("out/deep/b").exists());
    folder.run("check out").unwrap();
    assert_refused(folder.run("in/a.gltf -o taken/"), "which is a different file");
    assert!(folder.read("taken/data/my roof.bin") == b"other" && !folder.path("taken/a.gltf").exists());
    assert_refused(folder.run("lone.gltf --in-place"), "lone.gltf: /buffers/0/uri: cannot read \"data/my roof.bin\"");
    folder.run("in/a.gltf --in-place --crease 10").unwrap();
    assert!(folder.read("in/data/my roof.bin") == file.data);
}

fn materials_and_textures_follow() {
    let (mesh, library) = (
        format!("mtllib my room.mtl ../far.mtl\n{TRIANGLE}"),
        "newmtl a\nmap_Kd -s 1 1 1 -clamp on .\\maps\\1 wall.png\nbump ../far.png\n",
    );
    let folder = Folder::with(&[
        ("in/a.obj", mesh.as_bytes()),
        ("in/my room.mtl", library.as_bytes()),
        ("in/maps/1 wall.png", b"png"),
        ("far.mtl", b""),
        ("far.png", b""),
    ]);
    for _ in 0..2 {
        folder.run("in/a.obj -o out/deep/").unwrap();
    }
    assert!(
        folder.read("out/deep/a.obj").starts_with(b"mtllib my room.mtl ../../far.mtl\n")
            && folder.read("out/deep/maps/1 wall.png") == b"png"
    );
    assert_eq!(folder.read("out/deep/my room.mtl"), library.replace("../", "../../").as_bytes());
}

fn names_with_signs_follow() {
    let mesh = format!("mtllib Scan #3.mtl #2.mtl is old\n{TRIANGLE}");
    let library =
        "map_Kd Material #25.png # wood\nbump bare # stone\nmap_Ks 12:30.png\nmap_d https://example.com/a.png\n";
    // Windows allows no colon in a name.
    let textures = &["Material #25.png", "bare", "12:30.png"][..if cfg!(unix) { 3 } else { 2 }];
    let folder = Folder::with(&[("a.obj", mesh.as_bytes()), ("Scan #3.mtl", library.as_bytes())]);
    textures.iter().for_each(|name| std::fs::write(folder.path(name), name).unwrap());
    assert!(!folder.run("a.obj -o out/ --json").unwrap().contains("2.mtl"));
    assert_eq!(folder.read("out/Scan #3.mtl"), library.as_bytes());
    textures.iter().for_each(|name| assert_eq!(folder.read(&format!("out/{name}")), name.as_bytes()));
}

fn a_scans_textures_follow() {
    let scan =
        QUAD.replace("end_header", "comment TextureFile maps\\a 1.jpg\ncomment texturefile ../far.jpg\nend_header");
    let folder = Folder::with(&[("in/a.ply", scan.as_bytes()), ("in/maps/a 1.jpg", b"jpg"), ("far.jpg", b"")]);
    folder.run("in/a.ply -o out/deep/").unwrap();
    folder.run("in/a.ply --in-place").unwrap();
    let [moved, in_place] = ["out/deep/a.ply", "in/a.ply"].map(|name| String::from_utf8(folder.read(name)).unwrap());
    assert_eq!(moved, in_place.replace("../far", "../../far"));
    assert_eq!(folder.read("out/deep/maps/a 1.jpg"), b"jpg");
    if cfg!(unix) {
        let folder = Folder::with(&[("in/two\nlines/in/a.ply", scan.as_bytes())]);
        assert_refused(folder.run("in -o out/"), "the path is not plain text");
    }
}

fn an_unknown_format_is_not_written() {
    let folder = Folder::with(&[("a.ply", QUAD.as_bytes())]);
    assert_refused(folder.run("a.ply -o a.fbx"), "the output's name must end in .ply");
    assert_eq!(folder.file_count(), 1);
}

fn check_finds_each_fault() {
    let square =
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv 2 0 0\nvn 0 0 1\nvn 0 0 -1\nvn 0 0 2\nvn 0 0 0\nf 1//1 2//1 3//1\n";
    for (face, fault) in [
        ("3//1 2//1 4", "missing normals: 1"),
        ("3//1 2//1 4//4", "invalid normals: 1"),
        ("3//1 2//1 4//3", "non unit normals: 1"),
        ("3//1 2//1 4//2", "reversed normals: 1"),
        ("2//2 3//2 4//2", "miswound edges: 1"),
        ("1//1 2//1 5//1", "degenerate faces: 1"),
    ] {
        let folder =
            Folder::with(&[("good.obj", square.as_bytes()), ("bad.obj", format!("{square}f {face}\n").as_bytes())]);
        assert!(folder.run("check good.obj").unwrap().contains("no faults"));
        assert_eq!(
            folder.run("check bad.obj").unwrap_err(),
            format!("bad.obj: faults in 5 vertices and 2 faces\n  {fault}\n")
        );
    }
}

fn sharp_edges_suggest_a_crease() {
    let folder = Folder::with(&[("blade.obj", b"v 0 0 0\nv 1 0 0\nv 0 9 0\nv 0 1 -0.1\nf 1 2 3\nf 2 1 4\n")]);
    assert!(folder.run("blade.obj -o out.obj").unwrap().contains("2 corners point behind their face; --crease"));
    assert!(!folder.run("blade.obj -o out.obj --crease 30").unwrap().contains("behind"));
}

fn a_full_disk_leaves_the_original() {
    let original = crate::ply::encoded(&Mesh::grid(100, 100), "ascii", ["float", "uchar", "int"]);
    let folder = Folder::with(&[("in.ply", &original)]);
    let script = "ulimit -f 100; exec \"$0\" in.ply --in-place";
    let output = std::process::Command::new("sh")
        .args(["-c", script, &crate::cli::program()])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(output.status.code() == Some(1) && output.stderr.starts_with(b"error: in.ply: cannot write"), "{output:?}");
    assert!(folder.file_count() == 1 && folder.read("in.ply") == original);
}
