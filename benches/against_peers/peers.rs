//! How to run each of the other tools.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::inputs::Format;
use crate::support::Result;

const GCVIEWER_SUMMARY: &str = "gcviewer.csv";

/// Each command is split at spaces.
#[derive(clap::Args)]
pub(crate) struct Peers {
    /// Such as "java -jar gcviewer.jar"; it is given a log and a file for its summary
    #[arg(long, value_name = "COMMAND")]
    gcviewer: Option<String>,
    /// Such as "java -jar argus-cli.jar"; it is given `gclog` and a log
    #[arg(long, value_name = "COMMAND")]
    argus: Option<String>,
    /// Such as "jfr"; it is given `summary` and a recording
    #[arg(long, value_name = "COMMAND")]
    jfr: Option<String>,
    /// Such as "python3 visualize.py", from MMTk; it is given a capture
    #[arg(long, value_name = "COMMAND")]
    visualize: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Peer {
    Grep,
    GcViewer,
    Argus,
    JfrSummary,
    Visualize,
}

impl Peer {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Grep => "grep -c",
            Self::GcViewer => "GCViewer",
            Self::Argus => "Argus",
            Self::JfrSummary => "jfr summary",
            Self::Visualize => "visualize.py",
        }
    }
}

impl Peers {
    /// The command that has `peer` read `input`, if one was given. It writes only in `scratch`.
    pub(crate) fn command(
        &self,
        peer: Peer,
        format: Format,
        input: &Path,
        scratch: &Path,
    ) -> Result<Option<Command>> {
        let line = match peer {
            Peer::Grep => Some(peer.name()),
            Peer::GcViewer => self.gcviewer.as_deref(),
            Peer::Argus => self.argus.as_deref(),
            Peer::JfrSummary => self.jfr.as_deref(),
            Peer::Visualize => self.visualize.as_deref(),
        };
        let mut words = line.unwrap_or_default().split_whitespace();
        let Some(mut command) = words.next().map(Command::new) else { return Ok(None) };
        command.args(words);
        match peer {
            Peer::Grep => command.args(["-a", format.word()]).arg(input),
            Peer::GcViewer => command.arg(input).arg(scratch.join(GCVIEWER_SUMMARY)),
            Peer::Argus => command.arg("gclog").arg(input),
            Peer::JfrSummary => command.arg("summary").arg(input),
            Peer::Visualize => {
                // It writes beside its input.
                let copy = scratch.join("capture.log");
                fs::write(&copy, fs::read(input)?)?;
                command.arg(copy)
            }
        };
        Ok(Some(command))
    }
}

/// How many pauses GCViewer's last run found. It succeeds even where it understands nothing.
pub(crate) fn gcviewer_pauses(scratch: &Path) -> Result<u64> {
    let summary = fs::read_to_string(scratch.join(GCVIEWER_SUMMARY))?;
    let count = |key: &str| {
        let figure = summary.lines().find_map(|line| line.strip_prefix(key))?;
        figure.chars().filter(char::is_ascii_digit).collect::<String>().parse::<u64>().ok()
    };
    // Its `pauseCount` includes safepoints.
    Ok(["gcPauseCount;", "fullGcPauseCount;"].into_iter().filter_map(count).sum())
}
