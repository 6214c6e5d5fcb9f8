// The tests of the GPU paths, for the `wgpu` and the `gpu` of the file that includes this.

#[path = "../suite/conformance.rs"]
mod conformance;
#[path = "../suite/device.rs"]
mod device;
#[path = "../suite/harness.rs"]
mod harness;
#[path = "../suite/oracle.rs"]
mod oracle;
#[path = "../suite/paths.rs"]
mod paths;
#[path = "../suite/properties.rs"]
mod properties;
#[path = "../suite/resident.rs"]
mod resident;
mod meshes;

use harness::{named, trial, trials};

fn main() -> std::process::ExitCode {
    harness::run(&[conformance::tests, properties::tests, resident::tests])
}
