//! The command line, which joins the formats to a backend.

mod args;
mod backend;
mod batch;
mod check;
mod convert;
mod demo;
mod preview;
mod report;
mod schedule;

use std::process::ExitCode;

use crate::args::{Args, Command};

fn main() -> ExitCode {
    let args = Args::parse_checked();
    clean_up_on_signals();
    match run(&args).inspect_err(|error| eprintln!("error: {error:#}")) {
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

/// Returns whether all went well.
fn run(args: &Args) -> anyhow::Result<bool> {
    // Left to start by itself, the pool would panic where memory or threads are short.
    rayon::ThreadPoolBuilder::new()
        .build_global()
        .map_err(|error| anyhow::anyhow!("too little memory to start threads: {error}"))?;
    match &args.command {
        Some(Command::Demo { output }) => demo::run(output).map(|()| true),
        Some(Command::Check { inputs, json }) => check::run(inputs, *json),
        None => convert::run(args),
    }
}

/// Without the handlers an input is still safe, and only a temporary file may be left.
fn clean_up_on_signals() {
    let interrupt = || {
        wgpu_normals::files::abandon_all();
        eprintln!("error: interrupted; no unfinished file was kept");
        std::process::exit(130);
    };
    ctrlc::set_handler(interrupt).ok();
    // Handling this signal turns a file size limit into an error from `write`.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default()).ok();
}
