//! Tests that need an adapter are ignored where there is none. `tests/run` includes ignored tests,
//! so that there they fail.

use libtest_mimic::{Arguments, Trial};

/// The named functions, as `(name, function)`.
macro_rules! named {
    ($($function:ident),* $(,)?) => {
        [$((concat!(module_path!(), "::", stringify!($function)), $function as _)),*]
    };
}
pub(crate) use named;

pub fn trial(name: &str, needs_adapter: bool, test: impl FnOnce() + Send + 'static) -> Trial {
    let run = move || {
        test();
        Ok(())
    };
    Trial::test(name.trim_start_matches(concat!(env!("CARGO_CRATE_NAME"), "::")), run)
        .with_ignored_flag(needs_adapter && !crate::device::is_available())
}

pub fn trials<const N: usize>(needs_adapter: bool, tests: [(&str, fn()); N]) -> Vec<Trial> {
    tests.map(|(name, test)| trial(name, needs_adapter, test)).into()
}

pub fn run(modules: &[fn() -> Vec<Trial>]) -> std::process::ExitCode {
    libtest_mimic::run(&Arguments::from_args(), modules.iter().flat_map(|tests| tests()).collect()).exit_code()
}
