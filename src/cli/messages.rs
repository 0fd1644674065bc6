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
    let advice = "
To get a GC log, start the program with
  JDK 9 or later  -Xlog:gc*,safepoint:file=gc.log:time,uptime,level,tags
  JDK 8           -Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintGCDateStamps
  OpenJ9          -Xverbosegclog:gc.xml
or, from JDK 9, switch it on while the program runs:
  jcmd PID VM.log output=gc.log what='gc*,safepoint' decorators=time,uptime,level,tags";
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(stderr(), "{advice}");
}

fn say(level: &str, colour: AnsiColor, message: &dyn Display) {
    let style = colour.on_default().bold();
    let _ = writeln!(stderr(), "{style}{level}:{style:#} {}", printable(&message.to_string()));
}
