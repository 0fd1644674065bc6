//! Reading and analysing the inputs of a command.

use std::path::PathBuf;

use clap::Args;
use gcscope_analyze::{Bound, Options, RangeError, Report, analyze};
use gcscope_model::Trace;
use gcscope_read::Loaded;
use gcscope_render::describe_span;

use crate::progress::ReadingBar;
use crate::values;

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
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.from, options.to) = (self.from, self.to);
        options
    }
}

/// Reads `inputs`, with a progress bar if that takes a while.
pub(crate) fn load(inputs: &[PathBuf]) -> Loaded {
    let mut bar = ReadingBar::new();
    gcscope_read::load(inputs, &mut |progress| bar.update(progress))
}

/// The reports, and a message for each run that the bounds leave nothing of.
pub(crate) fn analyze_all<'a>(
    traces: &'a [Trace],
    options: &Options,
) -> (Vec<Report<'a>>, Vec<String>) {
    let (mut reports, mut left_out) = (Vec::new(), Vec::new());
    for trace in traces {
        match analyze(trace, options) {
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
