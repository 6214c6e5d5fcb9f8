//! Works through a batch. A large file takes all cores by itself, so only small ones go side by side.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use wgpu_normals::formats::Kind;

use crate::{
    batch::Task,
    report::{Reporter, Style},
};

/// Files are worked on together up to this size in all, which bounds the memory.
const GROUP_BYTES: u64 = 32 << 20;

/// Each holds a file open, and some systems allow only 256.
const GROUP_FILES: usize = 64;

/// Calls `work` with each task's input and output, and a function that takes how many of the input's bytes are done.
/// Calls `finish` with the results, in order, and reports what fails.
pub fn run<T: Send>(
    tasks: Vec<Task>,
    style: Style,
    work: impl Fn(&Path, &Path, &(dyn Fn(u64) + Sync)) -> wgpu_normals::Result<T> + Sync,
    mut finish: impl FnMut(&Path, T, &mut Reporter) -> Result<()>,
) -> Reporter {
    let size = |task: &Task| task.input.metadata().map_or(0, |metadata| metadata.len());
    let sizes: Vec<_> = tasks.iter().map(size).collect();
    let (mut reporter, mut done) = (Reporter::new(style, sizes.iter().sum()), 0);
    let mut left = tasks.into_iter().zip(sizes).peekable();
    while let Some(first) = left.next() {
        let (mut load, mut group) = (weight(&first), vec![first]);
        while let Some(next) = left.next_if(|next| group.len() < GROUP_FILES && load + weight(next) <= GROUP_BYTES) {
            load += weight(group.push_mut(next));
        }
        let attempt = |(Task { input, output }, size): (Task, u64)| {
            let progress = |bytes: u64| reporter.progress(done + bytes.min(size));
            (output.and_then(|output| Ok(work(&input, &output, &progress)?)), input, size)
        };
        for (result, input, size) in group.into_par_iter().map(attempt).collect::<Vec<_>>() {
            if let Err(error) = result.and_then(|result| finish(&input, result, &mut reporter)) {
                reporter.failure(&input, &error);
            }
            done += size;
        }
        reporter.progress(done);
    }
    reporter
}

/// A `.gltf` may name buffers of any size.
fn weight((task, size): &(Task, u64)) -> u64 {
    if Kind::of(&task.input) == Some(Kind::Gltf) { GROUP_BYTES.max(*size) } else { *size }
}
