//! `gcscope report`: read, analyse, write.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use gcscope::model::{Nanos, PauseGoal};
use gcscope::{Document, Format, Loaded};

use crate::analysis::{self, Bounds};
use crate::inputs::{self, Jobs};
use crate::output::Destination;
use crate::requests::RequestFile;
use crate::{messages, values};

/// With more runs than this, their ranking would scroll away under their reports.
const MAX_IN_FULL: usize = 3;
/// For a ranking, the runs in this much input are read once, and the rest twice.
const KEPT_BYTES: u64 = 256 << 20;

pub(crate) const EXAMPLES: &str = "\
Examples:
  gcscope gc.log                          what GC cost this run
  gcscope gc.log*                         all parts of a rotation, as one run
  gcscope gc.log --from 5m                leave out warm-up
  gcscope gc.log --pause-goal 20ms/100ms  allow 20 ms of pause in any 100 ms
  gcscope gc.log -o report.html           with charts to explore
  gcscope gc.log -o report.md             for a ticket
  kubectl logs POD | gcscope -            from a container

To get a log:  java '-Xlog:gc*,safepoint:file=gc.log:time,uptime,level,tags' ...";

#[derive(Debug, Args)]
pub(crate) struct ReportArguments {
    /// GC records: files, directories, archives, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    bounds: Bounds,

    /// Also give utilization for windows of this length; may be repeated
    #[arg(long, value_name = "DURATION", value_parser = values::length, value_delimiter = ',')]
    mmu_window: Vec<Nanos>,

    /// Allow MAX of pause in any SLICE, as in 20ms/100ms [default: the goal the input states]
    #[arg(long, value_name = "MAX/SLICE", value_parser = values::pause_goal)]
    pause_goal: Option<PauseGoal>,

    #[command(flatten)]
    requests: RequestFile,

    /// Give every section and note, and each run's report after a ranking of more than three
    #[arg(long)]
    full: bool,

    /// In the page, also quote what the program wrote among the GC lines; it may hold secrets
    #[arg(long)]
    quote_program_output: bool,

    #[command(flatten)]
    jobs: Jobs,
}

/// Reports every run that can be read. An input that cannot still makes the status 2.
pub(crate) fn run(arguments: &ReportArguments) -> Result<ExitCode> {
    let read = [&arguments.inputs[..], arguments.requests.path.as_slice()].concat();
    let (output, format) = arguments.destination.open(&read)?;
    ensure!(
        format == Format::Html || !arguments.quote_program_output,
        "--quote-program-output is for the HTML page, since no other format quotes lines"
    );

    let mut options = arguments.bounds.options();
    options.pause_goal = arguments.pause_goal;
    options.mmu_windows.clone_from(&arguments.mmu_window);
    options.requests = arguments.requests.read()?;

    let may_only_rank = matches!(format, Format::Text | Format::Markdown)
        && !arguments.full
        && options.requests.is_none();
    options.mmu_only = may_only_rank && options.mmu_windows.is_empty();
    let inputs = inputs::open(&arguments.inputs, arguments.jobs);
    let index = match format {
        Format::Html => inputs.keep_sources().index(),
        _ if may_only_rank => inputs.keep_bytes(KEPT_BYTES).index(),
        _ => inputs.index(),
    };
    output.refuse_to_overwrite(index.files())?;
    if may_only_rank && index.runs() > MAX_IN_FULL {
        let (ranking, loaded) = gcscope::rank(index, &options);
        if !ranking.runs.is_empty() {
            output.show(&ranking, format)?;
            messages::notes(&[
                "for one run's report, give its files alone; for all, add --full".into()
            ]);
        }
        return Ok(conclude(&loaded, ranking.runs.len(), &ranking.left_out));
    }
    let mut loaded = index.load();
    loaded.sources.with_program_output = arguments.quote_program_output;
    let reports = gcscope::analyze(&loaded, &options);
    if !reports.runs.is_empty() {
        let mut style = output.text_style();
        style.full = arguments.full;
        output.write(|out| reports.write(format, style, out))?;
    }
    let status = conclude(&loaded, reports.runs.len(), &reports.left_out);
    arguments.requests.mismatch(&reports.runs).map_or(Ok(status), |message| Err(anyhow!(message)))
}

/// Says what could not be reported, and gives the exit status.
fn conclude(loaded: &Loaded, reported: usize, left_out: &[String]) -> ExitCode {
    messages::notes(&loaded.notes);
    analysis::conclude(&loaded.errors, reported, left_out)
}
