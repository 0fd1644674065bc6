//! `gcscope report`: read, analyse, write.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use gcscope_analyze::Standing;
use gcscope_input::Loaded;
use gcscope_model::{Nanos, PauseGoal};
use gcscope_render::{write_html, write_json, write_markdown, write_text};

use crate::analysis::{self, Bounds};
use crate::inputs::{self, Jobs};
use crate::output::{Destination, Format};
use crate::ranking::{self, Ranking};
use crate::{messages, values};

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
    let (output, format) = arguments.destination.open(&arguments.inputs)?;
    ensure!(
        format == Format::Html || !arguments.quote_program_output,
        "--quote-program-output is for the HTML page, since no other format quotes lines"
    );

    let mut options = arguments.bounds.options();
    options.pause_goal = arguments.pause_goal;
    options.mmu_windows.clone_from(&arguments.mmu_window);

    let ranks = matches!(format, Format::Text | Format::Markdown);
    let may_only_rank = ranks && !arguments.full;
    let kept_bytes = if may_only_rank { ranking::KEPT_BYTES } else { u64::MAX };
    let (loaded, sources) = if format == Format::Html {
        let (loaded, mut sources) = inputs::load_with_sources(&arguments.inputs, arguments.jobs);
        sources.with_program_output = arguments.quote_program_output;
        (loaded, Some(sources))
    } else {
        let survey = inputs::survey(&arguments.inputs, arguments.jobs, kept_bytes);
        if may_only_rank && survey.runs() > ranking::MAX_IN_FULL {
            let Ranking { standings, left_out, loaded } = ranking::read(survey, &options);
            output.refuse_to_overwrite(&loaded.files)?;
            if !standings.is_empty() {
                output.write(|out| ranking::write(&standings, format, &output, out))?;
                messages::notes(&[
                    "for one run's report, give its files alone; for all, add --full".into(),
                ]);
            }
            return Ok(conclude(&loaded, standings.len(), &left_out));
        }
        (inputs::load_surveyed(survey), None)
    };
    output.refuse_to_overwrite(&loaded.files)?;
    let (reports, left_out) = analysis::analyze_all(&loaded.traces, &options);
    if !reports.is_empty() {
        output.write(|out| {
            if ranks && reports.len() > 1 {
                let standings: Vec<Standing> = reports.iter().map(Standing::of).collect();
                ranking::write(&standings, format, &output, out)?;
                // The text table ends in an empty line of its own.
                out.write_all(if format == Format::Markdown { b"\n" } else { b"" })?;
            }
            match format {
                Format::Text => {
                    let mut style = output.text_style();
                    style.full = arguments.full;
                    write_text(&reports, style, out)
                }
                Format::Json => write_json(&reports, out),
                Format::Markdown => write_markdown(&reports, arguments.full, out),
                Format::Html => write_html(
                    &reports,
                    &|name, lines| sources.as_ref().expect("kept for a page").lines(name, lines),
                    out,
                ),
            }
        })?;
    }
    Ok(conclude(&loaded, reports.len(), &left_out))
}

/// Says what could not be reported, and gives the exit status.
fn conclude(loaded: &Loaded, reported: usize, left_out: &[String]) -> ExitCode {
    messages::notes(&loaded.notes);
    analysis::conclude(&loaded.errors, reported, left_out)
}
