//! Turns the inputs on the command line into pairs of files.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf, is_separator},
};

use anyhow::{Result, anyhow, bail, ensure};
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
    protect_inputs(&mut tasks);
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

/// No output may replace another input. An input that is named twice is replaced once.
fn protect_inputs(tasks: &mut Vec<Task>) {
    let mut inputs = Owners::default();
    tasks.retain(|task| {
        inputs.add(&task.input, &task.input) || task.output.as_ref().is_ok_and(|output| *output != task.input)
    });
    for Task { input, output } in tasks {
        if let Some(error) = output.as_ref().ok().and_then(|output| inputs.check(output, input).err()) {
            *output = Err(error);
        }
    }
}

/// Files, each with the input that it is or comes from. They must exist, since only the file system knows
/// which names are one file: it follows links, and may ignore letter case.
#[derive(Default)]
pub struct Owners(HashMap<PathBuf, PathBuf>);

impl Owners {
    /// Returns whether the file is new.
    pub fn add(&mut self, file: &Path, input: &Path) -> bool {
        self.0.insert(identity(file), input.into()).is_none()
    }

    /// Fails if `output` is a file of another input.
    pub fn check(&self, output: &Path, input: &Path) -> Result<()> {
        match self.0.get(&identity(output)) {
            Some(owner) if owner != input && identity(owner) != identity(input) => {
                bail!("{} would be written over {} or its result", output.display(), owner.display())
            }
            _ => Ok(()),
        }
    }
}

fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}
