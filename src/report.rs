//! `gcscope report`: read, analyse, write.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use gcscope_model::{Nanos, PauseGoal};
use gcscope_read::Loaded;
use gcscope_render::{write_json, write_markdown, write_text};

use crate::inputs::{self, Bounds};
use crate::output::{Format, Output};
use crate::{UNUSABLE, messages, values};

#[derive(Debug, Args)]
pub(crate) struct ReportArguments {
    /// GC records: files, directories, archives, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// Output format [default: by the extension of -o, or text]
    #[arg(long)]
    format: Option<Format>,

    /// Write to FILE; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    bounds: Bounds,

    /// Also give utilization for windows of this length; may be repeated
    #[arg(long, value_name = "DURATION", value_parser = values::length, value_delimiter = ',')]
    mmu_window: Vec<Nanos>,

    /// Allow MAX of pause in any SLICE, as in 20ms/100ms [default: the goal the input states]
    #[arg(long, value_name = "MAX/SLICE", value_parser = values::pause_goal)]
    pause_goal: Option<PauseGoal>,
}

/// Reports every run that can be read. An input that cannot still makes the status 2.
pub(crate) fn run(arguments: &ReportArguments) -> Result<ExitCode> {
    let output = Output::new(arguments.output.as_deref(), &arguments.inputs)?;
    let format = output.format(arguments.format)?;

    let Loaded { traces, mut notes, errors, .. } = inputs::load(&arguments.inputs);
    output.refuse_to_overwrite_sources(&traces)?;

    let mut options = arguments.bounds.options();
    options.pause_goal = arguments.pause_goal;
    options.mmu_windows.clone_from(&arguments.mmu_window);
    let (reports, left_out) = inputs::analyze_all(&traces, &options);
    if !reports.is_empty() {
        output.write(|out| match format {
            Format::Text => write_text(&reports, output.text_style(), out),
            Format::Json => write_json(&reports, out),
            Format::Markdown => write_markdown(&reports, out),
        })?;
        notes.extend(left_out.iter().cloned());
    }
    messages::notes(&notes);
    errors.iter().for_each(messages::error);
    if traces.is_empty() {
        messages::how_to_get_a_log();
    } else if reports.is_empty() {
        left_out.iter().for_each(messages::error);
    }
    Ok(if errors.is_empty() && !reports.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(UNUSABLE)
    })
}
