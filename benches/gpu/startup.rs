//! The costs that come first, by the wall clock. A driver may have the shaders cached from another run.

use std::time::Instant;

use anyhow::Result;
use wgpu_normals::{Heightfield, Options, Plan};

use crate::{meshes::Mesh, timer::Timer};

pub fn timed<T, E>(name: &str, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let (start, result) = (Instant::now(), work()?);
    println!("  {name:32}{:10.1?}", start.elapsed());
    Ok(result)
}

pub fn compile(timer: &Timer) -> Result<()> {
    let (mesh, options, generator) = (Mesh::grid(8, 8), Options::default(), &timer.generator);
    let (geometry, [heights, output]) = (timer.geometry(&mesh), [(); 2].map(|()| timer.upload(&mesh.positions)));
    let plan = generator.upload_plan(&Plan::new(mesh.geometry().faces(), mesh.positions.len())?)?;
    timed("the first scatter job", || generator.normals(&geometry, &output, &options))?;
    timed("the first planned job", || generator.normals(&geometry.planned(&plan), &output, &options))?;
    timed("the first heightfield job", || generator.heightfield(&Heightfield::new(8, 8), &heights, &output, &options))?;
    Ok(())
}
