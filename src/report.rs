//! `gcscope report`: read, analyse, write.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use gcscope_analyze::{Options, RangeError, Report, analyze};
use gcscope_model::Trace;
use gcscope_read::Loaded;
use gcscope_render::{describe_span, write_json, write_markdown, write_text};

use crate::arguments::{Format, ReportArguments};
use crate::output::Output;
use crate::progress::ReadingBar;
use crate::{UNUSABLE, messages};

/// Reports every run that can be read. An input that cannot still makes the status 2.
pub(crate) fn run(arguments: &ReportArguments) -> Result<ExitCode> {
    let output = Output::new(arguments.output.as_deref(), &arguments.inputs)?;
    let format = output.format(arguments.format)?;

    let mut bar = ReadingBar::new();
    let Loaded { traces, mut notes, errors, .. } =
        gcscope_read::load(&arguments.inputs, &mut |progress| bar.update(progress));
    drop(bar);
    // Files found in a directory are inputs too.
    output.refuse_to_overwrite(
        traces
            .iter()
            .flat_map(|trace| trace.sources.iter().map(|&source| Path::new(trace.text(source)))),
    )?;

    let (reports, left_out) = analyze_all(&traces, arguments);
    if !reports.is_empty() {
        let mut content = Vec::new();
        match format {
            Format::Text => write_text(&reports, output.text_style(), &mut content),
            Format::Json => write_json(&reports, &mut content),
            Format::Markdown => write_markdown(&reports, &mut content),
        }?;
        output.write(&content)?;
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

/// The reports, and a message for each run that the bounds leave nothing of.
fn analyze_all<'a>(
    traces: &'a [Trace],
    arguments: &ReportArguments,
) -> (Vec<Report<'a>>, Vec<String>) {
    let mut options = Options::default();
    (options.from, options.to, options.pause_goal) =
        (arguments.from, arguments.to, arguments.pause_goal);
    options.mmu_windows.clone_from(&arguments.mmu_window);

    let (mut reports, mut left_out) = (Vec::new(), Vec::new());
    for trace in traces {
        match analyze(trace, &options) {
            Ok(report) => reports.push(report),
            Err(error) => {
                let source = trace.sources.first().map_or("a run", |&source| trace.text(source));
                let span = describe_span(trace)
                    .filter(|_| error != RangeError::Reversed)
                    .map(|span| format!(" (it covers {span})"));
                left_out.push(format!(
                    "{source}: --from and --to leave nothing of this run: {error}{}",
                    span.unwrap_or_default()
                ));
            }
        }
    }
    (reports, left_out)
}
