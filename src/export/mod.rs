//! `gcscope export`: runs in the formats of other programs.

mod format;
mod timeline;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use gcscope_model::PauseGoal;
use gcscope_read::InputError;

use self::format::{Format, Target};
use self::timeline::Align;
use crate::{UNUSABLE, messages, values};

pub(crate) const EXAMPLES: &str = "\
Examples:
  gcscope export gc.log -o gc.pftrace     a timeline to open at ui.perfetto.dev
  gcscope export gc.log -o gc.json.gz     the same for any viewer of Chrome's traces";

#[derive(Debug, Args)]
pub(crate) struct ExportArguments {
    /// GC records: files, directories, archives, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// Output format [default: by the extension of -o]
    #[arg(long)]
    format: Option<Format>,

    /// Write to PATH, gzipped if it ends in .gz [default: - for standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,

    /// Allow MAX of pause in any SLICE, as in 20ms/100ms [default: the goal the input states]
    #[arg(long, value_name = "MAX/SLICE", value_parser = values::pause_goal)]
    pause_goal: Option<PauseGoal>,

    /// How to place several runs against each other [default: calendar]
    #[arg(long, help_heading = "Timelines")]
    align: Option<Align>,
}

/// Exports every run that can be read. An input that cannot still makes the status 2.
pub(crate) fn run(arguments: &ExportArguments) -> Result<ExitCode> {
    let target = Target::new(arguments)?;
    match target.format {
        Format::Perfetto | Format::Chrome | Format::MmtkLog => timeline::run(arguments, &target),
    }
}

/// Reports the inputs that could not be used, and gives the exit status.
fn conclude(errors: &[InputError], found_a_run: bool) -> ExitCode {
    errors.iter().for_each(messages::error);
    if !found_a_run {
        messages::how_to_get_a_log();
    }
    if errors.is_empty() && found_a_run { ExitCode::SUCCESS } else { ExitCode::from(UNUSABLE) }
}
