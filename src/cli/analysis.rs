//! The bounds of a command's analysis, and what it says of the runs that they leave out.

use std::process::ExitCode;

use clap::Args;
use gcscope::analysis::Bound;
use gcscope::{InputError, Options};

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
