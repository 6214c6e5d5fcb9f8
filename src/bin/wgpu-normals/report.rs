//! What the command line prints: lines for people as it goes, or one JSON array at the end.

use std::{
    io::{Write, stderr, stdout},
    path::Path,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

/// Shorter work shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// With this much to read the bar shows at once, since it cannot move until something is written.
const LONG_WORK_BYTES: u64 = 100 << 20;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub is_json: bool,
    /// A file goes to standard output, so the report must not.
    pub is_on_stderr: bool,
}

pub struct Reporter {
    is_on_stderr: bool,
    /// One entry for each input, if JSON is wanted.
    entries: Option<Vec<Value>>,
    /// It draws on stderr, and only if that is a terminal.
    bar: ProgressBar,
    start: Instant,
    pub has_failures: bool,
}

impl Reporter {
    pub fn new(Style { is_json, is_on_stderr }: Style, total_bytes: u64) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {elapsed}").expect("the template is valid");
        let bar = ProgressBar::new(total_bytes).with_style(style);
        if total_bytes > LONG_WORK_BYTES {
            bar.enable_steady_tick(PATIENCE);
        }
        Self { is_on_stderr, entries: is_json.then(Vec::new), bar, start: Instant::now(), has_failures: false }
    }

    /// Moves the bar to this many of the inputs' bytes.
    pub fn progress(&self, bytes: u64) {
        if self.start.elapsed() > PATIENCE {
            self.bar.set_position(bytes);
        }
    }

    pub fn success(&mut self, input: &Path, mut entry: Value, lines: &[String]) {
        entry["input"] = json!(input.to_string_lossy());
        match &mut self.entries {
            Some(entries) => entries.push(entry),
            None => self.aside(|| print(&lines.join("\n  "), self.is_on_stderr)),
        }
    }

    pub fn warning(&self, input: &Path, warning: &str) {
        self.aside(|| eprintln!("warning: {}: {warning}", input.display()));
    }

    pub fn failure(&mut self, input: &Path, error: &anyhow::Error) {
        self.has_failures = true;
        self.aside(|| eprintln!("error: {}: {error:#}", input.display()));
        self.entries
            .iter_mut()
            .for_each(|entries| entries.push(json!({"input": input.to_string_lossy(), "error": format!("{error:#}")})));
    }

    fn aside(&self, work: impl FnOnce()) {
        if self.bar.position() > 0 || self.bar.length() > Some(LONG_WORK_BYTES) {
            self.bar.suspend(work)
        } else {
            work()
        }
    }

    /// Returns whether all went well.
    pub fn finish(self, last_line: Option<String>) -> bool {
        self.bar.finish_and_clear();
        let text = self.entries.map(|entries| format!("{:#}", Value::from(entries))).or(last_line);
        text.inspect(|text| print(text, self.is_on_stderr));
        !self.has_failures
    }
}

/// A closed pipe must not stop the work.
fn print(text: &str, is_on_stderr: bool) {
    _ = if is_on_stderr { writeln!(stderr(), "{text}") } else { writeln!(stdout(), "{text}") };
}

/// Whether a path names the pipe or the file that standard output goes to.
#[cfg(unix)]
pub fn is_stdout(path: &Path) -> bool {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};
    let identity = |path: &Path| {
        let metadata = path.metadata().ok().filter(|metadata| !metadata.file_type().is_char_device())?;
        Some((metadata.dev(), metadata.ino()))
    };
    identity(path).is_some_and(|ours| Some(ours) == identity(Path::new("/dev/stdout")))
}

#[cfg(not(unix))]
pub fn is_stdout(_: &Path) -> bool {
    false
}
