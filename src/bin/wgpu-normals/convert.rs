use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use wgpu_normals::{
    Geometry, Options,
    files::{self, Converter, Staged},
    formats::Summary,
};

use crate::{
    args::Args,
    backend::Backend,
    batch::{self, Owners},
    preview,
    report::{Style, is_stdout},
    schedule,
};

pub fn run(args: &Args) -> Result<bool> {
    let tasks = batch::tasks(&args.inputs, args.output.as_deref())?;
    let named_file = tasks.iter().flat_map(|task| &task.output).find(|&output| Some(output) == args.output.as_ref());
    ensure!(
        args.preview.is_none() || named_file.is_none_or(|file| file.extension().is_some() && !files::is_direct(file)),
        "--preview reads the output back, so that must be a regular file with an extension"
    );
    let picture = args.preview.as_deref().map(Staged::create).transpose()?;
    let backend = Backend::open(args.backend)?;
    let compute = |geometry: &Geometry<'_>, normals: &mut [[f32; 3]], options: &Options| {
        backend.normals_into(geometry, normals, options)
    };
    let mut converter = Converter::new(args.settings()).backend(&compute);
    if args.weld_across {
        converter = converter.weld_across(tasks.iter().map(|task| &task.input))?;
    }

    let (count, mut written, mut results) = (tasks.len(), Vec::new(), Owners::default());
    let prepare = |input: &Path, output: &Path, progress: &(dyn Fn(u64) + Sync)| {
        // An output is up to twice the size of its input.
        Ok((converter.clone().progress(&|bytes| progress(bytes / 2)).prepare(input, output)?, output.to_owned()))
    };
    let style =
        Style { is_json: args.json, is_on_stderr: args.output.iter().chain(&args.preview).any(|path| is_stdout(path)) };
    let reporter = schedule::run(tasks, style, prepare, |input, (prepared, output), reporter| {
        results.check(&output, input)?;
        let summary = prepared.commit()?;
        results.add(&output, input);
        summary.warnings.iter().for_each(|warning| reporter.warning(input, warning));
        reporter.success(input, entry(&output, &summary, &backend), &lines(&output, &summary, &backend, args));
        written.push(output);
        Ok(())
    });
    let succeeded = reporter.finish((count > 1).then(|| format!("{} of {count} files written", written.len())));
    if let Some(picture) = picture.filter(|_| !written.is_empty()) {
        preview::draw(picture, |visit| {
            let mut visit = |corners: [files::Corner; 3]| {
                visit(corners.map(|corner| (corner.position.into(), corner.normal.into())))
            };
            written.iter().try_for_each(|path| files::for_each_triangle(path, &mut visit))
        })?;
    }
    Ok(succeeded)
}

fn entry(output: &Path, summary: &Summary, backend: &Backend) -> Value {
    json!({
        "output": output.to_string_lossy(),
        "backend": if matches!(backend, Backend::Cpu) || summary.polygons_on_cpu { "cpu" } else { "gpu" },
        "computed": summary.computed,
        "kept": summary.kept,
        "fallbacks": summary.fallbacks,
        "added_vertices": summary.added_vertices,
        "tangents": summary.tangents,
        "outline_normals": summary.outline_normals,
        "morph_targets": summary.morph_targets,
        "non_finite_faces": summary.non_finite_faces,
        "backward_corners": summary.backward_corners,
        "polygons_on_cpu": summary.polygons_on_cpu,
        "wrote_uncompressed": summary.wrote_uncompressed,
        "warnings": summary.warnings,
    })
}

fn lines(output: &Path, summary: &Summary, backend: &Backend, args: &Args) -> Vec<String> {
    let is_diverted = summary.polygons_on_cpu && !matches!(backend, Backend::Cpu);
    let place = if is_diverted { "the CPU, as polygons always are".into() } else { backend.name() };
    let advice = if args.settings().crease.is_some() { "a smaller --crease" } else { "--crease 30" };
    let counts = [
        (summary.tangents, "tangents".into()),
        (summary.outline_normals, "outline normals".into()),
        (summary.morph_targets, "morph targets got normals".into()),
        (summary.added_vertices, "vertices added by splitting".into()),
        (summary.fallbacks, "normals have no usable face and got the fallback".into()),
        (summary.non_finite_faces, "faces with a NaN or infinite position were left out".into()),
        (summary.backward_corners, format!("corners point behind their face; {advice} would keep their edges hard")),
    ];
    let mut lines =
        vec![format!("{}: {} normals computed on {place}, {} kept", output.display(), summary.computed, summary.kept)];
    lines.extend(counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")));
    lines.extend(summary.wrote_uncompressed.then(|| "what changed was written uncompressed".into()));
    lines
}
