//! The `gcscope` command.

mod analysis;
mod arguments;
mod check;
mod compare;
mod completions;
mod draft;
mod export;
mod gate;
mod inputs;
mod man;
mod messages;
mod output;
mod overwriting;
mod probes;
mod progress;
mod record;
mod report;
mod requests;
mod size;
mod tune;
mod values;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Command};

/// Bad usage or unusable input. clap exits with the same status.
const UNUSABLE: u8 = 2;

fn main() -> ExitCode {
    if gcscope::record::run_helper_if_asked(gcscope::recipes()) {
        return ExitCode::SUCCESS;
    }
    let arguments = Arguments::parse();
    output::survive_file_size_limit();
    let outcome = match arguments.command {
        Some(Command::Report(arguments)) => report::run(&arguments),
        Some(Command::Export(arguments)) => export::run(&arguments),
        Some(Command::Record(arguments)) => record::run(&arguments),
        Some(Command::Probes(arguments)) => probes::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Compare(arguments)) => compare::run(&arguments),
        Some(Command::Size(arguments)) => size::run(&arguments),
        Some(Command::Tune(arguments)) => tune::run(&arguments),
        Some(Command::Watch(arguments)) => watch::run(&arguments),
        Some(Command::Completions(arguments)) => completions::run(&arguments),
        Some(Command::Man(_)) => man::run(),
        None => report::run(&arguments.report),
    };
    outcome.unwrap_or_else(|error| {
        messages::error(format_args!("{error:#}"));
        ExitCode::from(UNUSABLE)
    })
}
