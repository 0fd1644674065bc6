//! `gcscope compare`: whether a change made GC better or worse.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};
use gcscope::analysis::compare::{Aspect, Settings, compare};
use gcscope::model::Nanos;

use crate::analysis::Bounds;
use crate::gate::{self, Inputs};
use crate::inputs::Jobs;
use crate::output::Destination;
use crate::values;

const EXAMPLES: &str = "\
Examples:
  gcscope compare --base before/ --new after/
  gcscope compare --base a1.log a2.log a3.log --new b*.jfr --from 30s --threshold 5%
  gcscope compare --base small-heap/ --new large-heap/ --gate-on throughput
  gcscope compare --base before/ --new after/ -o comparison.html

Five runs a side is a good start. Exit status: 0 nothing is shown to be worse, 1 something is,
2 bad usage or an unusable input, 3 nothing could be decided about pauses.";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CompareArguments {
    /// The runs from before the change: files, directories, archives, or - for standard input
    #[arg(long, value_name = "INPUT", required = true, num_args = 1..)]
    base: Vec<PathBuf>,

    /// The runs from after it
    #[arg(long, value_name = "INPUT", required = true, num_args = 1..)]
    new: Vec<PathBuf>,

    /// The least change that matters
    #[arg(long, value_name = "PERCENT", value_parser = values::change, default_value = "10%")]
    threshold: f64,

    /// What must not get worse, where a change trades throughput against pauses
    #[arg(long, value_name = "WHAT", value_enum, default_value_t = GateOn::Both)]
    gate_on: GateOn,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    bounds: Bounds,

    #[command(flatten)]
    jobs: Jobs,

    /// Compare MMU for windows of this length; may be repeated [default: 100ms, 1s and 10s]
    #[arg(long, value_name = "DURATION", value_parser = values::length, value_delimiter = ',')]
    mmu_window: Vec<Nanos>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum GateOn {
    Throughput,
    Pauses,
    Both,
}

pub(crate) fn run(arguments: &CompareArguments) -> Result<ExitCode> {
    let (output, format) =
        arguments.destination.open(&[&arguments.base[..], &arguments.new].concat())?;
    let base = Inputs::load(&arguments.base, arguments.jobs, &output)?;
    let new = Inputs::load(&arguments.new, arguments.jobs, &output)?;

    let options = arguments.bounds.options();
    let ((base_reports, mut unchecked), (new_reports, more)) =
        (base.analyze(&options)?, new.analyze(&options)?);
    unchecked.extend(more);
    let mut settings = Settings::default();
    (settings.threshold, settings.mmu_windows) =
        (arguments.threshold, arguments.mmu_window.clone());
    settings.gate_on = match arguments.gate_on {
        GateOn::Throughput => Some(Aspect::Throughput),
        GateOn::Pauses => Some(Aspect::Pauses),
        GateOn::Both => None,
    };
    let comparison = compare(&base_reports, &new_reports, &settings, unchecked);
    output.show(&comparison, format)?;
    Ok(gate::status(comparison.outcome, &[&base, &new]))
}
