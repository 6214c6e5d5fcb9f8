use std::path::Path;

use anyhow::{Context, Result};
use glam::Vec3;
use wgpu_normals::formats::ply::Ply;

use crate::{args::Args, backend::Backend, preview, staged::Staged};

pub fn run(args: &Args) -> Result<()> {
    let (input, output) = args.input.as_ref().zip(args.output.as_ref()).context("an input and an output are needed")?;
    convert(input, output, args).with_context(|| input.display().to_string())
}

fn convert(input: &Path, output: &Path, args: &Args) -> Result<()> {
    let bytes = std::fs::read(input)?;
    let ply = Ply::parse(&bytes)?;
    let geometry = ply.geometry()?;
    let backend = Backend::open(args.backend)?;
    let (mut normals, report) = backend.normals(&geometry, &args.options())?;
    let mut kept = 0;
    for (normal, &stored) in
        normals.iter_mut().zip(ply.normals().filter(|_| !args.replaces_normals()).unwrap_or_default())
    {
        if Vec3::from(stored).is_finite() && stored != [0.0; 3] {
            (*normal, kept) = (stored, kept + 1);
        }
    }

    let file = Staged::write(output, |out| ply.write(&normals, out))?;
    let picture = args.preview.as_ref().map(|path| preview::draw(path, &geometry, &normals)).transpose()?;
    file.commit()?;
    picture.map(Staged::commit).transpose()?;

    let place = if report.polygons_on_cpu { "the CPU, as polygons always are".into() } else { backend.name() };
    println!("{}: {} normals computed on {place}, {kept} kept", output.display(), normals.len() - kept);
    if kept == 0 && report.fallbacks > 0 {
        println!("  {} vertices have no usable face and got the fallback", report.fallbacks);
    }
    if report.non_finite_faces > 0 {
        println!("  {} faces with a NaN or infinite position were left out", report.non_finite_faces);
    }
    Ok(())
}
