//! A frame allocates nothing of ours.

use wgpu_normals::{Options, cpu, gpu};

use crate::{device::NOOP, meshes::Mesh};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::trials(false, crate::named![a_cpu_frame, recording_a_job])
}

fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

fn a_cpu_frame() {
    let mut mesh = Mesh::grid(256, 256);
    mesh.append(&Mesh::fan(300, 1.0, || 0.0));
    let mut normals = vec![[0.0; 3]; mesh.positions.len()];
    // With one thread in the pool, all the work is counted.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let mut frame = || assert!(cpu::normals_into(&mesh.geometry(), &mut normals, &Options::default()).is_ok());
        frame();
        assert_eq!(allocations(frame), 0);
    });
}

/// wgpu's own list of commands grows by doubling, so a thousand frames allocate a few times.
pub fn assert_records_without_allocating(record: impl Fn(&mut wgpu::ComputePass<'_>)) {
    NOOP.submit(|pass| assert!(allocations(|| (0..1000).for_each(|_| record(pass))) < 40));
}

fn recording_a_job() {
    let [positions, output] = [(); 2].map(|()| NOOP.upload(&[[0f32; 3]; 3]));
    let job = NOOP.generator.normals(&gpu::Geometry::new(&positions, 0..3), &output, &Options::default()).unwrap();
    assert_records_without_allocating(|pass| job.record(pass));
}
