//! The commands. Each one's options are in its own module.

use clap::{Parser, Subcommand};

use crate::check::CheckArguments;
use crate::compare::CompareArguments;
use crate::export::{self, ExportArguments};
use crate::probes::ProbesArguments;
use crate::record::{self, RecordArguments};
use crate::report::ReportArguments;
use crate::watch::{self, WatchArguments};

const EXAMPLES: &str = "\
Examples:
  gcscope gc.log                          what GC cost this run
  gcscope gc.log*                         all parts of a rotation, as one run
  gcscope gc.log --from 5m                leave out warm-up
  gcscope gc.log --pause-goal 20ms/100ms  allow 20 ms of pause in any 100 ms
  gcscope gc.log -o report.html           with charts to explore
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
    /// Write a timeline to look at, or tables to query
    #[command(after_help = export::EXAMPLES)]
    Export(ExportArguments),
    /// Record a live process, through its probes or a JVM's own log
    #[command(override_usage = record::USAGE, after_help = record::EXAMPLES)]
    Record(RecordArguments),
    /// List the probes of a binary or a process, and say what can be recorded
    Probes(ProbesArguments),
    /// Hold runs to budgets, to fail a build
    Check(CheckArguments),
    /// Tell whether a change made GC better or worse
    Compare(CompareArguments),
    /// Follow a log, a JFR repository or a process: a dashboard, JSON lines and Prometheus metrics
    #[command(override_usage = watch::USAGE, after_help = watch::EXAMPLES)]
    Watch(WatchArguments),
}
