//! Reading the inputs of a command, with a progress bar if that takes a while.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use gcscope::{InputError, Inputs, Problem};

use crate::{UNUSABLE, messages, progress};

/// How many threads work.
#[derive(Clone, Copy, Debug, Default, Args)]
pub(crate) struct Jobs {
    /// Read and analyse on this many threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

/// Prepares to read `paths`. From now on, analysis keeps to `jobs` too.
pub(crate) fn open(paths: &[PathBuf], jobs: Jobs) -> Inputs<'static> {
    let inputs = gcscope::open(paths).on_progress(progress::bar());
    let Some(threads) = jobs.jobs else { return inputs };
    // It fails only for the second side of a comparison, which has the same number.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global();
    inputs.threads(threads)
}

/// Tells of the inputs that could not be used, and gives the exit status.
pub(crate) fn conclude(errors: &[InputError], found_a_run: bool) -> ExitCode {
    errors.iter().for_each(messages::error);
    // Those errors say more than the general advice would.
    let is_unsupported =
        |error: &InputError| matches!(error.problem, Problem::Unsupported(_) | Problem::Lacking(_));
    if !found_a_run && !errors.iter().any(is_unsupported) {
        messages::how_to_get_a_log();
    }
    if errors.is_empty() && found_a_run { ExitCode::SUCCESS } else { ExitCode::from(UNUSABLE) }
}
