//! `gcscope tune`: run a command under many settings, and recommend the best.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use gcscope::analysis::tune::{Conclusion, Goal, Settings, Trial};
use gcscope::model::figures::{bytes, setting};
use gcscope::model::{Change, Nanos};
use gcscope::{Job, describe_change, describe_trial, printable};

use crate::output::Destination;
use crate::record::signals::Signals;
use crate::{UNUSABLE, messages, values};

const EXAMPLES: &str = "\
Examples:
  gcscope tune -- java -jar job.jar                   the fastest settings
  gcscope tune --goal pauses -- ./load-test.sh        the shortest pauses
  gcscope tune --goal memory -- node build.js         the least memory at about the same speed
  gcscope tune --max-memory 2g -o tune.html -- ./job  within a budget, with plots
  gcscope tune --min-heap --keep runs/ -- ./bench     also the smallest heap, and every record

COMMAND is run many times, so it must be safe to repeat, and do the same work each time.
Exit status: 0 it was measured, 2 bad usage or no run succeeded.";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct TuneArguments {
    /// What to make as small as possible
    #[arg(long, value_name = "WHAT", value_enum, default_value_t = Least::Time)]
    goal: Least,

    /// How often to repeat the best candidates beside the command as given
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,

    /// Stop after this long, and report what was measured
    #[arg(long, value_name = "DURATION", value_parser = values::length, default_value = "5m")]
    time_limit: Nanos,

    /// Let no run take more memory than this [default: 80% of what is free]
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    max_memory: Option<u64>,

    /// Also find the smallest heap in which the command finishes; some runs will run out of memory
    #[arg(long)]
    min_heap: bool,

    /// Keep each run's capture and output in DIRECTORY, which must be new or empty
    #[arg(long, value_name = "DIRECTORY")]
    keep: Option<PathBuf>,

    #[command(flatten)]
    destination: Destination,

    /// The command to run
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Least {
    #[value(alias = "throughput")]
    Time,
    Cpu,
    Pauses,
    Memory,
}

pub(crate) fn run(arguments: &TuneArguments) -> Result<ExitCode> {
    let operands: Vec<PathBuf> = arguments.command.iter().map(PathBuf::from).collect();
    let (output, format) = arguments.destination.open(&operands)?;
    output.refuse_to_overwrite(&[])?;
    output.check_directory()?;
    let settings = settings(arguments)?;
    let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
    if let Some(keep) = &arguments.keep {
        let entries = std::fs::create_dir_all(keep).and_then(|()| keep.read_dir());
        let mut entries = entries.with_context(|| format!("cannot use {}", keep.display()))?;
        ensure!(
            entries.next().is_none(),
            "{} is not empty; give --keep a new directory",
            keep.display()
        );
    }

    let signals = Signals::catch().context("cannot catch Ctrl-C")?;
    messages::notes(&[format!(
        "the command will be run repeatedly: up to {} runs, in at most {}, each with at most {} of \
         memory. Ctrl-C stops, and reports what was measured",
        settings.max_runs(),
        setting(settings.time_limit),
        bytes(settings.max_memory)
    )]);
    let job = Job {
        command: &arguments.command,
        recorder: &std::env::current_exe().context("cannot find gcscope's own program")?,
        directory: arguments.keep.as_deref().unwrap_or(scratch.path()),
        keeps_records: arguments.keep.is_some(),
        stop: &signals.stop,
        progress: &mut show_progress,
    };
    let tuning = gcscope::tune(job, &settings).context("cannot run the command")?;
    let _ = writeln!(io::stderr());
    output.show(&tuning, format)?;
    let has_failed = tuning.conclusion == Conclusion::AllFailed;
    Ok(if has_failed { ExitCode::from(UNUSABLE) } else { ExitCode::SUCCESS })
}

fn settings(arguments: &TuneArguments) -> Result<Settings> {
    let mut settings = Settings::default();
    settings.goal = match arguments.goal {
        Least::Time => Goal::Time,
        Least::Cpu => Goal::Cpu,
        Least::Pauses => Goal::Pauses,
        Least::Memory => Goal::Memory,
    };
    (settings.rounds, settings.time_limit) = (arguments.rounds.into(), arguments.time_limit);
    settings.max_memory =
        gcscope::record::free_memory()?.min(arguments.max_memory.unwrap_or(u64::MAX));
    settings.finds_min_heap = arguments.min_heap;
    Ok(settings)
}

fn show_progress(number: usize, change: &Change, trial: Option<&Trial>) {
    // With standard error closed there is nobody left to tell.
    let _ = match trial {
        None => write!(io::stderr(), "run {number}: {} ... ", printable(&describe_change(change))),
        Some(trial) => writeln!(io::stderr(), "{}", printable(&describe_trial(trial))),
    };
}
