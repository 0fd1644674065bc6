//! What `check` and `compare` share: inputs of which none may go unnoticed, and the exit status.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use gcscope::analysis::check::Outcome;
use gcscope::analysis::{Bound, Options, RangeError, Report};
use gcscope::{Loaded, Reports};

use crate::inputs::{self, Jobs};
use crate::output::Output;
use crate::{UNUSABLE, messages};

const FAILED: u8 = 1;
const UNDECIDED: u8 = 3;

pub(crate) struct Inputs(Loaded);

impl Inputs {
    /// Tells of what could not be read.
    pub(crate) fn load(paths: &[PathBuf], jobs: Jobs, output: &Output<'_>) -> Result<Self> {
        let loaded = inputs::open(paths, jobs).load();
        output.refuse_to_overwrite(&loaded.files)?;
        messages::notes(&loaded.notes);
        loaded.errors.iter().for_each(messages::error);
        Ok(Self(loaded))
    }

    /// The reports, and why each input or run that has none does not.
    pub(crate) fn analyze(&self, options: &Options) -> Result<(Vec<Report<'_>>, Vec<String>)> {
        if let (Some(Bound::Elapsed(from)), Some(Bound::Elapsed(to))) = (options.from, options.to)
            && from >= to
        {
            bail!(RangeError::Reversed);
        }
        let Loaded { errors, unread, .. } = &self.0;
        let Reports { runs, left_out, .. } = gcscope::analyze(&self.0, options);
        let errors = errors.iter().map(ToString::to_string);
        Ok((runs, errors.chain(unread.iter().cloned()).chain(left_out).collect()))
    }

    /// Says so if a run began in a rotated file that was not given, and the bounds reach back there.
    pub(crate) fn missing_parts(&self, reports: &[Report<'_>]) -> Option<String> {
        let lacks_start = |report: &Report<'_>| {
            let info = &report.trace.info;
            !info.started && report.span.map(|span| span.start) == info.span.map(|span| span.start)
        };
        self.0.lone_part.clone().filter(|_| reports.iter().any(lacks_start))
    }
}

/// A failure stands whatever else went wrong.
pub(crate) fn status(outcome: Outcome, inputs: &[&Inputs]) -> ExitCode {
    match outcome {
        Outcome::Fail => FAILED.into(),
        _ if inputs.iter().any(|inputs| !inputs.0.errors.is_empty()) => UNUSABLE.into(),
        Outcome::Undecided => UNDECIDED.into(),
        Outcome::Pass => ExitCode::SUCCESS,
    }
}
