use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use wgpu_normals::files::{self, Audit};

use crate::{
    batch,
    report::{Reporter, Style},
    schedule,
};

pub fn run(inputs: &[PathBuf], is_json: bool) -> Result<bool> {
    let style = Style { is_json, ..Style::default() };
    Ok(schedule::run(batch::tasks(inputs, None)?, style, |input, _, _| files::check(input), report).finish(None))
}

fn report(input: &Path, audit: Audit, reporter: &mut Reporter) -> Result<()> {
    let Audit { vertices, faces, .. } = audit;
    let verdict = if audit.is_clean() { "no faults" } else { "faults" };
    let mut lines = vec![format!("{}: {verdict} in {vertices} vertices and {faces} faces", input.display())];
    let mut entry = json!({"clean": audit.is_clean(), "vertices": vertices, "faces": faces});
    for (name, count) in audit.faults() {
        entry[name] = count.into();
        lines.extend((count > 0).then(|| format!("{}: {count}", name.replace('_', " "))));
    }
    reporter.success(input, entry, &lines);
    reporter.has_failures |= !audit.is_clean();
    Ok(())
}
