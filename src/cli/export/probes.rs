//! Exports the hits of captures, a line each.

use std::io;

use std::process::ExitCode;

use anyhow::Result;
use gcscope::print_hits;
use gcscope::{Loaded, Visited};

use super::ExportArguments;
use super::format::Target;
use crate::{UNUSABLE, messages};

pub(super) fn run(arguments: &ExportArguments, target: &Target<'_>) -> Result<ExitCode> {
    let mut outcome = None;
    let written = target.write(|out| {
        let Visited { sources, loaded } = outcome.insert(print_hits(&arguments.inputs, out)?);
        // Failing leaves in place whatever the output would have replaced.
        if sources.is_empty() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        target.output.refuse_to_overwrite(&loaded.files).map_err(io::Error::other)
    });
    let Some(Visited { sources, loaded: Loaded { notes, errors, .. } }) = outcome else {
        return written.map(|()| ExitCode::SUCCESS);
    };
    messages::notes(&notes);
    errors.iter().for_each(messages::error);
    if !sources.is_empty() {
        written?;
    }
    Ok(if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(UNUSABLE) })
}
