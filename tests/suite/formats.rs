//! What every format must do, and what their tests share.

use proptest::prelude::*;
use wgpu_normals::{
    files::{self, Corner},
    formats::{self, Kind, Settings, Tangents},
};

use crate::{cli::Folder, meshes::Mesh, misuse::assert_refused, properties::for_all};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(
        false,
        crate::named![
            damaged_files_never_panic,
            every_cut_is_refused,
            a_count_that_is_too_low_loses_nothing,
            what_a_format_cannot_hold_is_refused
        ],
    )
}

/// Also asserts that a second run changes nothing.
#[track_caller]
pub fn patched_with(bytes: &[u8], kind: Kind, settings: &Settings) -> wgpu_normals::Result<Vec<u8>> {
    let (mut once, mut twice) = (Vec::new(), Vec::new());
    formats::patch(bytes, kind, settings, &mut once).inspect_err(|_| assert!(once.is_empty()))?;
    formats::patch(&once, kind, settings, &mut twice).unwrap();
    assert!(once == twice, "a second run changed\n{}\nto\n{}", once.escape_ascii(), twice.escape_ascii());
    Ok(once)
}

pub fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

pub fn zero_fallback() -> Settings {
    settings(|settings| (settings.options.fallback, settings.recompute) = ([0.0; 3], true))
}

pub fn recomputed() -> Settings {
    settings(|settings| settings.recompute = true)
}

pub fn creased(degrees: f32) -> Settings {
    settings(|settings| settings.crease = Some(degrees.to_radians()))
}

/// The corners of all triangles, as our own reader sees them.
pub fn corners_of(bytes: &[u8], kind: Kind) -> Vec<Corner> {
    let (name, mut corners) = (format!("mesh{kind}"), Vec::new());
    files::for_each_triangle(Folder::with(&[(&name, bytes)]).path(&name), |triangle| corners.extend(triangle)).unwrap();
    corners
}

fn samples() -> Vec<(Kind, Vec<u8>)> {
    let mut samples: Vec<_> = crate::ply::FORMATS
        .map(|format| (Kind::Ply, crate::ply::encoded(&Mesh::grid(3, 3), format, ["float", "uchar", "int"])))
        .into();
    samples.extend([
        (Kind::Stl, crate::stl::ascii(&Mesh::roof()).into_bytes()),
        (Kind::Stl, crate::stl::binary(&Mesh::roof())),
        (Kind::Tmesh, crate::tmesh::sample(true)),
        (Kind::Glb, crate::gltf::skinned_roof().glb()),
        (Kind::Gltf, crate::gltf::skinned_roof().text()),
        (Kind::Obj, crate::obj::MIXED.into()),
    ]);
    samples
}

/// `bytes` with a few of them changed, and perhaps cut short.
fn damaged(bytes: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"0123456789 -\n\\/#\xFF"[..])];
    (prop::collection::vec((0..bytes.len(), byte), 1..4), 0..8 * bytes.len()).prop_map(move |(changes, len)| {
        let mut bytes = bytes.clone();
        changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes.truncate(len);
        bytes
    })
}

fn damaged_files_never_panic() {
    for (kind, bytes) in samples() {
        for_all(2000, damaged(bytes), |bytes| {
            patched_with(&bytes, kind, &Settings::default()).ok();
            let mut all = creased(30.0);
            all.tangents = matches!(kind, Kind::Glb | Kind::Tmesh).then_some(Tangents::MikkTSpace);
            formats::patch(&bytes, kind, &all, &mut std::io::sink()).ok();
        });
    }
}

/// OBJ has no counts and no end mark, so a cut between its statements cannot be seen.
fn every_cut_is_refused() {
    for (kind, bytes) in samples().into_iter().filter(|(kind, _)| *kind != Kind::Obj) {
        for len in 0..bytes.len() - 6 {
            let error = patched_with(&bytes[..len], kind, &Settings::default()).expect_err("a cut file");
            assert!(!error.to_string().contains('\n'));
        }
    }
}

fn a_count_that_is_too_low_loses_nothing() {
    const CAUSE: &str = "more data follows than the header declares";
    let (plain, mut stl) = (Settings::default(), crate::stl::binary(&Mesh::roof()));
    for format in crate::ply::FORMATS {
        let mut bytes = crate::ply::encoded(&Mesh::grid(3, 3), format, ["float", "uchar", "int"]);
        let count = bytes.windows(6).position(|word| word == b"face 8").unwrap() + 5;
        bytes[count] = b'7';
        assert_refused(patched_with(&bytes, Kind::Ply, &plain), CAUSE);
    }
    let glb = [crate::gltf::skinned_roof().glb(), b"\x04\0\0\0MOREdata".into()].concat();
    assert_refused(patched_with(&glb, Kind::Glb, &plain), CAUSE);
    let clean = patched_with(&stl, Kind::Stl, &plain).unwrap();
    stl[80] = 1;
    assert_refused(patched_with(&stl, Kind::Stl, &plain), &format!("byte 134: {CAUSE}"));
    stl[80] = 0;
    assert_eq!(patched_with(&stl, Kind::Stl, &plain).unwrap()[84..], clean[84..]);

    let is_counted = |(kind, bytes): &(Kind, Vec<u8>)| *kind == Kind::Ply || *kind == Kind::Stl && bytes.contains(&0);
    for (kind, bytes) in samples().into_iter().filter(is_counted) {
        for filler in [&b"\r\n\x1A"[..], &[0; 100], &b"# a note\n".repeat(12)] {
            let expected = [&patched_with(&bytes, kind, &plain).unwrap(), filler].concat();
            assert_eq!(patched_with(&[&bytes, filler].concat(), kind, &plain).unwrap(), expected);
        }
    }
}

fn what_a_format_cannot_hold_is_refused() {
    for (kind, bytes) in samples().into_iter().filter(|(kind, _)| !matches!(kind, Kind::Gltf | Kind::Glb)) {
        assert_refused(
            patched_with(&bytes, kind, &settings(|settings| settings.outline = true)),
            &format!("{kind} cannot hold outline"),
        );
        let with_tangents = patched_with(&bytes, kind, &settings(|settings| settings.tangents = Some(Tangents::Usual)));
        assert_eq!(with_tangents.is_ok(), kind == Kind::Tmesh);
    }
}
