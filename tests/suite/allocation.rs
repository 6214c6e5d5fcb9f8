//! A frame allocates nothing of ours.

use wgpu_normals::{Faces, Geometry, Heightfield, Options, Plan, Positions, Region, cpu, gpu};

use crate::{meshes::Mesh, noop::NOOP, weld::exact};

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
    let (options, heights) = (Options::default(), vec![0u16; 256 * 256]);
    let plan = Plan::new(mesh.geometry().faces(), mesh.positions.len()).unwrap();
    let dirty = plan.affected_by([1000]).unwrap();
    let (seamed, (corners, starts)) = (Mesh::grid(99, 99).with_seams(100), mesh.with_quads());
    let (weld, short): (_, Vec<_>) = (exact(&seamed), seamed.indices.iter().map(|&index| index as u16).collect());
    let seamed_plan = Plan::new(seamed.geometry().faces(), seamed.positions.len()).unwrap();
    let (seamed_dirty, mut seamed_normals) = (seamed_plan.affected_by([1000]).unwrap(), seamed.positions.clone());
    let quads = Geometry::from_views(Positions::new(&mesh.positions), Faces::polygons(&corners, &starts).unwrap());
    // With one thread in the pool, all the work is counted.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let mut frame = || {
            cpu::normals_into(&mesh.geometry(), &mut normals, &options).unwrap();
            plan.normals_into(Positions::new(&mesh.positions), &mut normals, &options).unwrap();
            plan.update(Positions::new(&mesh.positions), &dirty, &mut normals, &options).unwrap();
            cpu::normals_into(&quads, &mut normals, &options).unwrap();
            cpu::normals_into(&Geometry::new(&seamed.positions, &short).welded(&weld), &mut seamed_normals, &options)
                .unwrap();
            seamed_plan
                .update(Positions::new(&seamed.positions), &seamed_dirty, &mut seamed_normals, &options)
                .unwrap();
            cpu::heightfield_into(&Heightfield::new(256, 256), &heights, &mut normals[..256 * 256], &options).unwrap();
        };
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
    let (geometry, options) = (gpu::Geometry::new(&positions, 0..3), Options::default());
    let plan = NOOP.generator.upload_plan(&Plan::new(Faces::unindexed(3), 3).unwrap()).unwrap();
    for geometry in
        [geometry.clone().planned(&plan), geometry.clone().counted(gpu::Count::new(&positions, 0)), geometry]
    {
        let job = NOOP.generator.normals(&geometry, &output, &options).unwrap();
        assert_records_without_allocating(|pass| job.record(pass));
    }
    let job = NOOP.generator.heightfield(&Heightfield::new(3, 1), &positions, &output, &options).unwrap();
    assert_records_without_allocating(|pass| job.record_region(pass, &Region::new(0..1, 0..1)).unwrap());
}
