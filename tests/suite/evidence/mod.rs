//! Counters, CPU time, and runs made of several records.

mod counters;
mod cpu;
mod merging;
mod requests;
mod sites;

use std::path::PathBuf;

use gcscope_model::Trace;

use crate::support::{only, project_path};

fn record_path(name: &str) -> PathBuf {
    project_path("tests/suite/evidence/records").join(name)
}

fn load(path: PathBuf) -> Trace {
    only(gcscope::open([path]).load().traces)
}
