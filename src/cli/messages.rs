//! Notes and errors on standard error.

use std::fmt::Display;
use std::io::Write;

use anstream::stderr;
use clap::builder::styling::AnsiColor;
use gcscope::printable;

/// A directory of other files should not push the report off the screen.
const MAX_NOTES: usize = 5;

pub(crate) fn error(message: impl Display) {
    say("error", AnsiColor::Red, &message);
}

pub(crate) fn notes(notes: &[String]) {
    let shown = if notes.len() > MAX_NOTES + 1 { MAX_NOTES } else { notes.len() };
    for note in &notes[..shown] {
        say("note", AnsiColor::Cyan, note);
    }
    if shown < notes.len() {
        say(
            "note",
            AnsiColor::Cyan,
            &format_args!("and {} more notes like these", notes.len() - shown),
        );
    }
}

pub(crate) fn how_to_get_a_log() {
    let mut advice =
        "\nTo get a record, use gcscope record -- COMMAND, or switch on the runtime's own:"
            .to_owned();
    for (runtime, switch) in gcscope::switches() {
        advice += &format!("\n  {runtime:<16}{switch}");
    }
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(stderr(), "{advice}");
}

fn say(level: &str, colour: AnsiColor, message: &dyn Display) {
    let style = colour.on_default().bold();
    let _ = writeln!(stderr(), "{style}{level}:{style:#} {}", printable(&message.to_string()));
}
