//! Reading the inputs of a command, with a progress bar if that takes a while.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use gcscope_input::{InputError, InputIndex, Limits, Loaded, Problem, Sources};
use gcscope_model::Trace;

use crate::progress::with_bar;
use crate::{UNUSABLE, messages};

/// How many threads read.
#[derive(Clone, Copy, Debug, Default, Args)]
pub(crate) struct Jobs {
    /// Read on this many threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    fn limits(self, kept_bytes: u64) -> Limits {
        let mut limits = Limits::default();
        (limits.threads, limits.kept_bytes) = (self.jobs.unwrap_or(limits.threads), kept_bytes);
        limits
    }
}

/// Reads every run into memory.
pub(crate) fn load(inputs: &[PathBuf], jobs: Jobs) -> Loaded {
    load_surveyed(survey(inputs, jobs, u64::MAX))
}

/// The same, for a report that quotes their lines.
pub(crate) fn load_with_sources(inputs: &[PathBuf], jobs: Jobs) -> (Loaded, Sources) {
    with_bar(|bar| {
        InputIndex::load_with_sources(gcscope::formats(), inputs, jobs.limits(u64::MAX), bar)
    })
}

/// Finds the runs in `inputs`, and keeps in memory those in the first `kept_bytes`.
pub(crate) fn survey(inputs: &[PathBuf], jobs: Jobs, kept_bytes: u64) -> InputIndex {
    with_bar(|bar| InputIndex::new(gcscope::formats(), inputs, jobs.limits(kept_bytes), bar))
}

pub(crate) fn load_surveyed(survey: InputIndex) -> Loaded {
    with_bar(|bar| survey.load(bar))
}

/// Hands on a few runs at a time, as [`InputIndex::for_each`] does.
pub(crate) fn for_each<T: Send>(
    survey: InputIndex,
    prepare: impl Fn(Trace) -> T + Sync,
    take: impl FnMut(T) -> ControlFlow<()>,
) -> Loaded {
    with_bar(|bar| survey.for_each(bar, prepare, take))
}

/// Tells of the inputs that could not be used, and gives the exit status.
pub(crate) fn conclude(errors: &[InputError], found_a_run: bool) -> ExitCode {
    errors.iter().for_each(messages::error);
    // The advice is for a JVM, and so no help with the record of another runtime.
    let is_unsupported = |error: &InputError| matches!(error.problem, Problem::Unsupported(_));
    if !found_a_run && !errors.iter().any(is_unsupported) {
        messages::how_to_get_a_log();
    }
    if errors.is_empty() && found_a_run { ExitCode::SUCCESS } else { ExitCode::from(UNUSABLE) }
}
