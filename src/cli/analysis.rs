//! Analysing the runs that a command has read.

use std::process::ExitCode;

use clap::Args;
use gcscope_analyze::{Bound, Options, RangeError, Report, analyze};
use gcscope_input::{InputError, Limits};
use gcscope_model::Trace;
use gcscope_render::describe_span;

use crate::{UNUSABLE, inputs, messages, values};

/// The part of each run to look at.
#[derive(Debug, Args)]
pub(crate) struct Bounds {
    /// Leave out what began before T: an uptime (90s, 1h30m), a time of day (14:05) or a date and
    /// time (2026-03-01T14:05:00+01:00)
    #[arg(long, value_name = "T", value_parser = values::bound)]
    from: Option<Bound>,

    /// Leave out what began at or after T
    #[arg(long, value_name = "T", value_parser = values::bound)]
    to: Option<Bound>,
}

impl Bounds {
    pub(crate) fn are_given(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.from, options.to) = (self.from, self.to);
        options
    }
}

/// The reports, and a message for each run that the bounds leave nothing of.
pub(crate) fn analyze_all<'a>(
    traces: &'a [Trace],
    options: &Options,
) -> (Vec<Report<'a>>, Vec<String>) {
    let share = traces.len().div_ceil(Limits::default().threads.get()).max(1);
    let analyze_share =
        |traces: &'a [Trace]| Vec::from_iter(traces.iter().map(|run| analyze_one(run, options)));
    let (mut reports, mut left_out) = (Vec::new(), Vec::new());
    std::thread::scope(|scope| {
        let mut shares = traces.chunks(share);
        let own = shares.next().unwrap_or_default();
        let threads = Vec::from_iter(shares.map(|share| scope.spawn(move || analyze_share(share))));
        let others = threads.into_iter().flat_map(|thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        for outcome in analyze_share(own).into_iter().chain(others) {
            match outcome {
                Ok(report) => reports.push(report),
                Err(message) => left_out.push(message),
            }
        }
    });
    (reports, left_out)
}

/// The report, or a message if the bounds leave nothing of the run.
pub(crate) fn analyze_one<'a>(trace: &'a Trace, options: &Options) -> Result<Report<'a>, String> {
    analyze(trace, options).map_err(|error| why_left_out(trace, error))
}

pub(crate) fn why_left_out(trace: &Trace, error: RangeError) -> String {
    let source = trace.sources.first().map_or("a run", |&source| trace.text(source));
    let span = describe_span(trace)
        .filter(|_| error != RangeError::Reversed)
        .map(|span| format!(" (it covers {span})"));
    format!(
        "{source}: --from and --to leave nothing of this run: {error}{}",
        span.unwrap_or_default()
    )
}

/// Says which inputs and runs could not be used, and gives the exit status.
pub(crate) fn conclude(errors: &[InputError], used: usize, left_out: &[String]) -> ExitCode {
    let status = inputs::conclude(errors, used + left_out.len() > 0);
    if used > 0 {
        messages::notes(left_out);
        return status;
    }
    left_out.iter().for_each(messages::error);
    ExitCode::from(UNUSABLE)
}
