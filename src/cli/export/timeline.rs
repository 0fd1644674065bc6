//! Exports all runs as one timeline.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::ValueEnum;
use gcscope::Reports;
use gcscope::analysis::Range;
use gcscope::export::{Alignment, MmtkLog, Timeline};
use gcscope::model::Trace;

use super::ExportArguments;
use super::format::{Format, Target};
use crate::{analysis, inputs, messages};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Align {
    /// By date and time, if every run has them
    Calendar,
    /// All begin together
    Start,
}

pub(super) fn run(arguments: &ExportArguments, target: &Target<'_>) -> Result<ExitCode> {
    let mut loaded = inputs::open(&arguments.inputs, arguments.jobs).load();
    target.output.refuse_to_overwrite(&loaded.files)?;
    messages::notes(&loaded.notes);
    let (traces, left_out) = if arguments.bounds.are_given() {
        let Reports { runs, left_out, .. } = gcscope::analyze(&loaded, &arguments.bounds.options());
        (runs.iter().map(|report| Range::of(report).cut(report.trace)).collect(), left_out)
    } else {
        (std::mem::take(&mut loaded.traces), Vec::new())
    };
    let status = analysis::conclude(&loaded.errors, traces.len(), &left_out);
    match target.format {
        _ if traces.is_empty() => {}
        Format::MmtkLog => mmtk_log(&traces, target)?,
        _ => timeline(&traces, arguments, target)?,
    }
    Ok(status)
}

fn timeline(traces: &[Trace], arguments: &ExportArguments, target: &Target<'_>) -> Result<()> {
    let mut timeline = Timeline::new(traces);
    timeline.pause_goal = arguments.pause_goal;
    timeline.alignment = match arguments.align {
        None => Alignment::Automatic,
        Some(Align::Calendar) => Alignment::Calendar,
        Some(Align::Start) => Alignment::Start,
    };
    messages::notes(&timeline.caveats());
    target.write(|out| match target.format {
        Format::Perfetto => timeline.write_perfetto(out),
        _ => timeline.write_chrome(out),
    })
}

fn mmtk_log(traces: &[Trace], target: &Target<'_>) -> Result<()> {
    let log = MmtkLog::new(traces);
    messages::notes(log.losses());
    if log.is_empty() {
        bail!("no run can be written as mmtk-log; perfetto and chrome take any");
    }
    target.write(|out| log.write(out))
}
