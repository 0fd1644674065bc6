//! The analysis of all the runs in some inputs.

use std::ops::ControlFlow;

use gcscope_analyze::{Options, RangeError, Report, RunSummary};
use gcscope_input::{InputIndex, Loaded, Sources};
use gcscope_model::Trace;
use rayon::prelude::*;

/// Everything that is known about each of some runs.
#[non_exhaustive]
pub struct Reports<'a> {
    /// In the order of the inputs.
    pub runs: Vec<Report<'a>>,
    /// A message for each run that the bounds leave nothing of.
    pub left_out: Vec<String>,
    pub(crate) sources: &'a Sources,
}

/// Analyses every run in `loaded`.
pub fn analyze<'a>(loaded: &'a Loaded, options: &Options) -> Reports<'a> {
    let outcomes: Vec<_> = match &loaded.traces[..] {
        // Starting the threads would take longer than a small run does.
        [trace] => vec![analyze_one(trace, options)],
        traces => traces.par_iter().map(|trace| analyze_one(trace, options)).collect(),
    };
    let mut reports = Reports { runs: Vec::new(), left_out: Vec::new(), sources: &loaded.sources };
    for outcome in outcomes {
        match outcome {
            Ok(report) => reports.runs.push(report),
            Err(message) => reports.left_out.push(message),
        }
    }
    reports
}

/// A few figures and the verdict for each of many runs.
#[derive(Default)]
#[non_exhaustive]
pub struct Ranking {
    /// In the order of the inputs. They are written with the worst first.
    pub runs: Vec<RunSummary>,
    /// A message for each run that the bounds leave nothing of.
    pub left_out: Vec<String>,
}

/// Judges every run in `index`, holding only a few at a time. The [`Loaded`] has no traces.
pub fn rank(index: InputIndex<'_>, options: &Options) -> (Ranking, Loaded) {
    let (runs, left_out, loaded) = summarize_each(index, options, RunSummary::of);
    (Ranking { runs, left_out }, loaded)
}

/// Keeps only a `summary` of each run's report, and a message for each run that has none.
pub(crate) fn summarize_each<T: Send>(
    index: InputIndex<'_>,
    options: &Options,
    summary: impl Fn(&Report<'_>) -> T + Sync,
) -> (Vec<T>, Vec<String>, Loaded) {
    let (mut runs, mut left_out) = (Vec::new(), Vec::new());
    let of = |trace: Trace| analyze_one(&trace, options).map(|report| summary(&report));
    let loaded = index.for_each(of, |outcome| {
        match outcome {
            Ok(run) => runs.push(run),
            Err(message) => left_out.push(message),
        }
        ControlFlow::Continue(())
    });
    (runs, left_out, loaded)
}

fn analyze_one<'a>(trace: &'a Trace, options: &Options) -> Result<Report<'a>, String> {
    gcscope_analyze::analyze(trace, options).map_err(|error| why_left_out(trace, error))
}

/// The message for a run that the bounds leave nothing of.
pub fn why_left_out(trace: &Trace, error: RangeError) -> String {
    let source = trace.sources.first().map_or("a run", |&source| trace.text(source));
    let span = gcscope_render::describe_span(trace)
        .filter(|_| error != RangeError::Reversed)
        .map(|span| format!(" (it covers {span})"));
    format!(
        "{source}: --from and --to leave nothing of this run: {error}{}",
        span.unwrap_or_default()
    )
}
