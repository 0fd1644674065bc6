//! Verdicts and advice for the runtimes other than JVMs.

mod language;
mod long_runs;
mod planted;
mod settings;

use std::path::PathBuf;

use crate::support::project_path;

/// A record of a workload with a fault planted, or of a compiler. Its name ends in its toolchain.
fn record(name: &str) -> PathBuf {
    project_path("tests/suite/runtime_advice/records").join(format!("{name}.gz"))
}
