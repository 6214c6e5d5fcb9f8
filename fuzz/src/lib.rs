//! What every fuzz target asks of a format: no panic, and no change from a second run.

use wgpu_normals::formats::{Kind, Settings, Tangents, patch};

pub fn run(bytes: &[u8], kind: Kind) {
    let (mut once, mut twice, mut settings) = (Vec::new(), Vec::new(), Settings::default());
    if patch(bytes, kind, &settings, &mut once).is_err() {
        return assert!(once.is_empty());
    }
    patch(&once, kind, &settings, &mut twice).expect("our own output should parse");
    assert!(once == twice);

    settings.recompute = true;
    settings.crease = (bytes.len() & 1 == 0).then_some(0.5);
    settings.tangents = matches!(kind, Kind::Gltf | Kind::Tmesh).then_some(Tangents::MikkTSpace);
    settings.outline = kind == Kind::Gltf;
    once.clear();
    if patch(bytes, kind, &settings, &mut once).is_ok() {
        patch(&once, kind, &Settings::default(), &mut std::io::sink()).expect("our own output should parse");
    }
}
