//! The command line, run as users run it.

use std::{fs, path::PathBuf, process::Command};

use wgpu_normals::{Options, Weight, Winding};

use crate::{
    meshes::Mesh,
    misuse::assert_refused,
    oracle,
    ply::{QUAD, added_normals, encoded},
};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let anywhere =
        crate::named![options_on_the_cpu, good_normals_are_kept, a_failure_leaves_nothing_behind, without_an_adapter];
    let on_gpu =
        crate::named![options_on_the_gpu, welds_and_creases_on_both_backends, polygons_go_to_the_cpu, the_demo];
    let on_unix = unix_trials(crate::named![a_pipe_gets_only_the_file, a_redirection_loses_nothing]);
    crate::trials(false, anywhere).into_iter().chain(on_unix).chain(crate::trials(true, on_gpu)).collect()
}

/// Tests that need a shell or `/dev`.
pub fn unix_trials<const N: usize>(tests: [(&str, fn()); N]) -> Vec<libtest_mimic::Trial> {
    if cfg!(unix) { crate::trials(false, tests) } else { Vec::new() }
}

/// The variable serves a test binary that was copied to another machine.
pub fn program() -> String {
    std::env::var("WGPU_NORMALS_BIN").unwrap_or(env!("CARGO_BIN_EXE_wgpu-normals").into())
}

/// A folder to run the command in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, bytes) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), bytes).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(self.path("")).unwrap().count()
    }

    /// What the command printed, or its complaint.
    pub fn run(&self, arguments: &str) -> Result<String, String> {
        self.run_with(arguments, &[])
    }

    pub fn run_with(&self, arguments: &str, variables: &[(&str, &str)]) -> Result<String, String> {
        let output = Command::new(program())
            .current_dir(self.path(""))
            .args(arguments.split(' '))
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        let [printed, complaint] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!complaint.contains("panicked"), "{complaint}");
        if output.status.success() { Ok(printed) } else { Err(complaint + &printed) }
    }

    /// Asserts that the file is a PNG with many shades in it.
    pub fn assert_picture(&self, name: &str) {
        let mut reader = png::Decoder::new(std::io::Cursor::new(self.read(name))).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        assert!(pixels.iter().collect::<std::collections::HashSet<_>>().len() > 100);
    }
}

fn check_options(backend: &str) {
    let mut mesh = Mesh::grid(40, 30);
    mesh.positions.push([0.0; 3]);
    for format in ["ascii", "binary_little_endian"] {
        let input = encoded(&mesh, format, ["float", "uchar", "int"]);
        let folder = Folder::with(&[("in.ply", &input)]);
        let angle = Options::default().weight(Weight::Angle).winding(Winding::Clockwise);
        for (flags, options, fallback) in [
            ("--preview out.png", Options::default(), [0.0, 1.0, 0.0]),
            ("--weight angle --flip --fallback -2,0,0", angle, [-1.0, 0.0, 0.0]),
        ] {
            let printed = folder.run(&format!("in.ply -o out.ply --backend {backend} {flags}")).unwrap();
            assert!(printed.contains("fallback"), "{printed}");
            let mut normals = added_normals(&input, &folder.read("out.ply"));
            assert_eq!(std::mem::take(&mut normals[1200]), fallback);
            assert_eq!(oracle::check(&mesh.geometry(), &options, &normals), 1200);
        }
        folder.assert_picture("out.png");
    }
}

fn a_pipe_gets_only_the_file() {
    let obj = b"mtllib a_pipe_gets_no_copy.mtl ../far.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let folder = Folder::with(&[("a/in.obj", obj), ("a/a_pipe_gets_no_copy.mtl", b""), ("far.mtl", b"")]);
    folder.run("a/in.obj -o a/out.obj").unwrap();
    for (name, flags) in [("-", ""), ("/dev/stdout", " --json"), ("/dev/fd/1", "")] {
        let piped = folder.run(&format!("a/in.obj -o {name}{flags}")).unwrap();
        assert_eq!(piped.as_bytes(), folder.read("a/out.obj"));
        assert!(folder.run(&format!("a/in.obj -o /dev/null{flags}")).unwrap().contains("computed"));
    }
    let mut command = Command::new(program());
    command.arg(folder.path("a/in.obj")).args(["-o", "/dev/stdout"]);
    assert!(command.stdout(fs::File::create(folder.path("out")).unwrap()).output().unwrap().status.success());
    assert_eq!(folder.read("out"), folder.read("a/out.obj"));
    assert!(!fs::exists("/dev/a_pipe_gets_no_copy.mtl").unwrap());
    for output in ["/dev/stdout", "bare"] {
        assert_refused(folder.run(&format!("a/in.obj -o {output} --preview out.png")), "--preview reads the output");
    }
    assert!(folder.run("a -o -").unwrap_err().contains("must be a folder"));
}

fn a_redirection_loses_nothing() {
    let folder = Folder::with(&[("in.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")]);
    folder.run("in.obj -o out.obj").unwrap();
    for script in [
        r#"echo before > log; "$0" in.obj -o /dev/stdout >> log; echo after >> log"#,
        r#"echo before > log; "$0" in.obj -o /dev/fd/3 3>> log; echo after >> log"#,
        r#"echo before > log; ln -s /dev/stdout link.obj; "$0" in.obj -o link.obj >> log; echo after >> log"#,
        r#"{ echo before; "$0" in.obj -o -; echo after; } > log"#,
    ] {
        Command::new("sh").current_dir(folder.path("")).args(["-c", script, &program()]).output().unwrap();
        assert_eq!(folder.read("log"), [b"before\n", &folder.read("out.obj")[..], b"after\n"].concat(), "{script}");
    }
}

fn options_on_the_cpu() {
    check_options("cpu");
}

fn options_on_the_gpu() {
    check_options("gpu");
}

fn welds_and_creases_on_both_backends() {
    let mut roof = Mesh::roof().soup();
    roof.positions[3][0] = 1e-7;
    let folder = Folder::with(&[("in.ply", &encoded(&roof, "ascii", ["float", "uchar", "int"]))]);
    for backend in ["cpu", "gpu"] {
        for (flags, x) in [("--weld", 0.0), ("--weld=0", -1.0), ("--crease 100", 0.0), ("--crease 60", -1.0)] {
            folder.run(&format!("{flags} in.ply -o out.ply --backend {backend}")).unwrap();
            oracle::assert_near(added_normals(&folder.read("in.ply"), &folder.read("out.ply"))[1], [x, 0.0, 1.0]);
        }
    }
}

fn polygons_go_to_the_cpu() {
    let printed = Folder::with(&[("in.ply", QUAD.as_bytes())]).run("in.ply -o out.ply --backend gpu").unwrap();
    assert!(printed.contains("CPU") && printed.contains("polygons"), "{printed}");
}

fn good_normals_are_kept() {
    let file = |[a, b, c]: [&str; 3]| {
        let properties = ["x", "y", "z", "nx", "ny", "nz"].map(|name| format!("property float {name}\n")).concat();
        let header = format!(
            "ply\nformat ascii 1.0\nelement vertex 3\n{properties}element face 1\nproperty list uchar int vertex_indices\nend_header"
        );
        format!("{header}\n0 0 0 {a}\n1 0 0 {b}\n0 1 0 {c}\n3 0 1 2\n").into_bytes()
    };
    let folder = Folder::with(&[("in.ply", &file(["0.600 0.8 0", "0 0 0", "nan 0 1"]))]);
    folder.run("in.ply -o out.ply").unwrap();
    assert_eq!(folder.read("out.ply"), file(["0.600 0.8 0", "0 0 1", "0 0 1"]));
    for flag in ["--recompute", "--weight area"] {
        folder.run(&format!("in.ply -o out.ply {flag}")).unwrap();
        assert_eq!(folder.read("out.ply"), file(["0 0 1"; 3]));
    }
}

fn a_failure_leaves_nothing_behind() {
    let cut = &QUAD.as_bytes()[..QUAD.len() - 9];
    let folder = Folder::with(&[("good.ply", QUAD.as_bytes()), ("cut.ply", cut), ("old.ply", b"old")]);
    assert_refused(folder.run("cut.ply -o old.ply"), "cut.ply: line 20: the file is cut off");
    assert_refused(folder.run("cut.ply -o cut.ply"), "cut off");
    assert_refused(folder.run("none.ply -o new.ply"), "none.ply");
    assert_refused(folder.run("good.ply -o new.ply --preview good.ply/new.png"), "cannot write good.ply/new.png");
    assert_refused(folder.run("good.ply -o new.ply --preview good.ply"), ".png");
    assert_refused(folder.run("good.ply -o new.ply --fallback 1,nan,0"), "three finite numbers");
    assert_refused(folder.run("good.ply --in-place --weld 0.01"), "write --weld=0.01");
    assert_refused(folder.run("good.ply --in-place --tangents fast"), "write --tangents=fast");
    assert_eq!(folder.read("good.ply"), QUAD.as_bytes());
    assert_eq!((folder.file_count(), folder.read("old.ply"), folder.read("cut.ply")), (3, b"old".into(), cut.into()));
}

fn the_demo() {
    let folder = Folder::with(&[]);
    let printed = folder.run("demo").unwrap();
    assert!(["adapter:", "time:", "error:"].iter().all(|label| printed.contains(label)), "{printed}");
    folder.assert_picture("demo.png");
}

fn without_an_adapter() {
    let folder = Folder::with(&[("in.ply", QUAD.as_bytes())]);
    let no_backend = [("WGPU_BACKEND", "webgpu")];
    assert!(folder.run_with("demo -o cpu.png", &no_backend).unwrap().contains("none was found"));
    folder.assert_picture("cpu.png");
    assert_refused(folder.run_with("in.ply -o out.ply --backend gpu", &no_backend), "no GPU adapter");
    folder.run_with("in.ply -o out.ply", &no_backend).unwrap();
}
