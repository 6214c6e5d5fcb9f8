//! Every integration test. Those that need an adapter are ignored where there is none, and
//! `tests/run` includes ignored tests, so that there they fail.

mod allocation;
mod cli;
mod conformance;
mod cpu;
mod crease;
mod device;
mod files;
mod formats;
mod gltf;
mod heightfield;
mod mesh;
#[path = "../common/meshes.rs"]
mod meshes;
mod misuse;
mod obj;
mod oracle;
mod outline;
mod paths;
mod plan;
mod ply;
mod properties;
mod public_meshes;
mod resident;
mod stl;
mod tangents;
mod tiles;
mod tmesh;
mod weld;

use libtest_mimic::{Arguments, Trial};

/// The named functions, as `(name, function)`.
macro_rules! named {
    ($($function:ident),* $(,)?) => {
        [$((concat!(module_path!(), "::", stringify!($function)), $function as _)),*]
    };
}
pub(crate) use named;

pub fn trial(name: &str, needs_adapter: bool, test: impl FnOnce() + Send + 'static) -> Trial {
    let run = move || {
        test();
        Ok(())
    };
    Trial::test(name.trim_start_matches("suite::"), run).with_ignored_flag(needs_adapter && !device::is_available())
}

pub fn trials<const N: usize>(needs_adapter: bool, tests: [(&str, fn()); N]) -> Vec<Trial> {
    tests.map(|(name, test)| trial(name, needs_adapter, test)).into()
}

fn main() -> std::process::ExitCode {
    let modules = [
        allocation::tests,
        cli::tests,
        conformance::tests,
        cpu::tests,
        crease::tests,
        files::tests,
        formats::tests,
        gltf::tests,
        heightfield::tests,
        mesh::tests,
        misuse::tests,
        obj::tests,
        outline::tests,
        plan::tests,
        ply::tests,
        properties::tests,
        public_meshes::tests,
        resident::tests,
        stl::tests,
        tangents::tests,
        tiles::tests,
        tmesh::tests,
        weld::tests,
    ];
    libtest_mimic::run(&Arguments::from_args(), modules.iter().flat_map(|tests| tests()).collect()).exit_code()
}
