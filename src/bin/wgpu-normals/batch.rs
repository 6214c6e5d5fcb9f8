//! Turns the inputs on the command line into pairs of files.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf, is_separator},
};

use anyhow::{Result, anyhow, ensure};
use walkdir::WalkDir;
use wgpu_normals::formats::Kind;

pub struct Task {
    pub input: PathBuf,
    /// Or why this input cannot be done.
    pub output: Result<PathBuf>,
}

/// With no `output`, each file is its own.
pub fn tasks(inputs: &[PathBuf], output: Option<&Path>) -> Result<Vec<Task>> {
    if let ([input], Some(output)) = (inputs, output)
        && !(input.is_dir() || output.is_dir() || output.to_string_lossy().ends_with(is_separator))
    {
        return Ok(vec![Task { input: input.clone(), output: Ok(output.into()) }]);
    }
    if let Some(output) = output {
        let is_file = !output.is_dir() && (output.exists() || Kind::of(output).is_some());
        ensure!(!is_file, "{}: for several inputs or a folder, the output must be a folder", output.display());
    }
    let mut tasks = Vec::new();
    for input in inputs {
        // One folder's contents are mirrored. Several inputs keep their names, so that they stay apart.
        let name = if inputs.len() == 1 && input.is_dir() { None } else { input.file_name() };
        let found = find(input, output);
        if found.is_empty() {
            tasks.push(Task {
                input: input.clone(),
                output: Err(anyhow!("the folder holds no .ply, .obj, .stl, .gltf, .glb or .tmesh file")),
            });
        }
        for (path, readable) in found {
            let inside = name.into_iter().chain(path.strip_prefix(input).unwrap_or(&path));
            let target = output.map_or(path.clone(), |output| output.iter().chain(inside).collect());
            tasks.push(Task { input: path, output: readable.map(|()| target) });
        }
    }
    refuse_collisions(&mut tasks);
    Ok(tasks)
}

/// A file, or the meshes in a folder. An output folder inside it is left out, and so are hidden names.
fn find(input: &Path, output: Option<&Path>) -> Vec<(PathBuf, Result<()>)> {
    if !input.is_dir() {
        return vec![(input.into(), Ok(()))];
    }
    let output = output.and_then(|output| fs::canonicalize(output).ok());
    let is_output = |path: &Path| output.is_some() && fs::canonicalize(path).ok() == output;
    let entries = WalkDir::new(input).min_depth(1).sort_by_file_name().into_iter().filter_entry(|entry| {
        !(entry.file_name().as_encoded_bytes().starts_with(b".")
            || entry.file_type().is_dir() && is_output(entry.path()))
    });
    let found = entries.filter_map(|entry| match entry {
        Ok(entry) => {
            (!entry.file_type().is_dir() && Kind::of(entry.path()).is_some()).then(|| (entry.into_path(), Ok(())))
        }
        Err(error) => Some((error.path().unwrap_or(input).into(), Err(error.into()))),
    });
    found.collect()
}

/// No output may replace another input, or another output. An input that is named twice is done once.
fn refuse_collisions(tasks: &mut Vec<Task>) {
    let identity = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let mut owners = HashMap::new();
    tasks.retain(|task| {
        owners.insert(identity(&task.input), task.input.clone()).is_none()
            || task.output.as_ref().is_ok_and(|output| *output != task.input)
    });
    for task in tasks {
        let Ok(output) = &task.output else { continue };
        let owner = owners.entry(identity(output)).or_insert_with(|| task.input.clone());
        if *owner != task.input && identity(owner) != identity(&task.input) {
            task.output = Err(anyhow!("{} would be written over {} or its result", output.display(), owner.display()));
        }
    }
}
