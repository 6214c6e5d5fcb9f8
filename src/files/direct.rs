//! Outputs that are written as they are: replacing one would lose it, or what it already holds.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Whether an output is a device, a pipe, or an open descriptor such as `/dev/stdout`, wherever that leads.
/// Such an output is added to and not replaced, and nothing is copied beside it.
pub fn is_direct(output: &Path) -> bool {
    output.metadata().is_ok_and(|found| !found.is_dir() && (!found.is_file() || descriptor(output).is_some()))
}

pub(super) fn open(output: &Path) -> io::Result<File> {
    // Opened by its name, it would not share its position with the shell, and a socket would not open at all.
    #[cfg(unix)]
    if descriptor(output) == Some(1) {
        return Ok(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?.into());
    }
    File::options().append(true).open(output)
}

/// The descriptor of this process that a path names, perhaps through links.
fn descriptor(path: &Path) -> Option<u32> {
    let follow = |link: &Path| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let number = |path: &Path| {
        let number = path.file_name()?.to_str()?.parse().ok()?;
        (fs::canonicalize(path.parent()?).ok()? == fs::canonicalize("/dev/fd").ok()?).then_some(number)
    };
    std::iter::successors(Some(path.to_owned()), |path| follow(path)).take(MOST_LINKS).find_map(|path| number(&path))
}
