//! Every integration test.

mod allocation;
mod cli;
mod conformance;
mod cpu;
mod crease;
mod device;
mod files;
mod formats;
mod gltf;
mod harness;
mod heightfield;
mod mesh;
#[path = "../common/meshes.rs"]
mod meshes;
mod misuse;
mod noop;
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

use harness::{named, trial, trials};
use wgpu_normals::gpu;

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
    harness::run(&modules)
}
