use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use wgpu_normals::files;

use crate::{batch, report::Reporter};

pub fn run(inputs: &[PathBuf], is_json: bool) -> Result<bool> {
    let tasks = batch::tasks(inputs, None)?;
    let sizes = batch::sizes(&tasks);
    let (mut reporter, mut done) = (Reporter::new(is_json, sizes.iter().sum()), 0);
    for (batch::Task { input, output }, size) in tasks.into_iter().zip(sizes) {
        match output.and_then(|_| Ok(files::check(&input)?)) {
            Ok(audit) => {
                let verdict = if audit.is_clean() { "no faults" } else { "faults" };
                let mut lines = vec![format!(
                    "{}: {verdict} in {} vertices and {} faces",
                    input.display(),
                    audit.vertices,
                    audit.faces
                )];
                let mut entry = json!({"clean": audit.is_clean(), "vertices": audit.vertices, "faces": audit.faces});
                for (name, count) in audit.faults() {
                    entry[name] = count.into();
                    lines.extend((count > 0).then(|| format!("{}: {count}", name.replace('_', " "))));
                }
                reporter.success(&input, entry, &lines);
                reporter.has_failures |= !audit.is_clean();
            }
            Err(error) => reporter.failure(&input, &error),
        }
        done += size;
        reporter.progress(done);
    }
    Ok(reporter.finish(None))
}
