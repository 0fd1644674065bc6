//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use gcscope_analyze::Bound;
use gcscope_model::{Nanos, PauseGoal};

use crate::values;

const EXAMPLES: &str = "\
Examples:
  gcscope gc.log                          what GC cost this run
  gcscope gc.log*                         all parts of a rotation, as one run
  gcscope gc.log --from 5m                leave out warm-up
  gcscope gc.log --pause-goal 20ms/100ms  allow 20 ms of pause in any 100 ms
  gcscope gc.log -o report.md             for a ticket
  kubectl logs POD | gcscope -            from a container

To get a log:  java -Xlog:gc*,safepoint:file=gc.log:time,uptime,level,tags ...";

/// Shows what a garbage collector did to a program.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) report: ReportArguments,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Report pauses, utilization and heap use (the default command)
    #[command(after_help = EXAMPLES)]
    Report(ReportArguments),
}

#[derive(Debug, Args)]
pub(crate) struct ReportArguments {
    /// GC records: files, directories, archives, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    pub(crate) inputs: Vec<PathBuf>,

    /// Output format [default: by the extension of -o, or text]
    #[arg(long)]
    pub(crate) format: Option<Format>,

    /// Write to FILE; - is standard output
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,

    /// Leave out what began before T: an uptime (90s, 1h30m), a time of day (14:05) or a date and
    /// time (2026-03-01T14:05:00+01:00)
    #[arg(long, value_name = "T", value_parser = values::bound)]
    pub(crate) from: Option<Bound>,

    /// Leave out what began at or after T
    #[arg(long, value_name = "T", value_parser = values::bound)]
    pub(crate) to: Option<Bound>,

    /// Also give utilization for windows of this length; may be repeated
    #[arg(long, value_name = "DURATION", value_parser = values::length, value_delimiter = ',')]
    pub(crate) mmu_window: Vec<Nanos>,

    /// Allow MAX of pause in any SLICE, as in 20ms/100ms [default: the goal the input states]
    #[arg(long, value_name = "MAX/SLICE", value_parser = values::pause_goal)]
    pub(crate) pause_goal: Option<PauseGoal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
}
