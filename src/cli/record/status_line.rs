//! How a recording is going, on the terminal's last row.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gcscope::record::Status;
use indicatif::{HumanBytes, HumanCount};

#[cfg(target_os = "linux")]
use super::job::terminal_is_anothers;

const SAVE_CURSOR: &str = "\x1b7";
const RESTORE_CURSOR: &str = "\x1b8";
/// Down and up again, which scrolls if the cursor is on the last row.
const MAKE_ROOM: &str = "\x1bD\x1bM";

/// The row is kept out of scrolling, so that the command's own output never runs into it. It is
/// given back when this is dropped.
pub(super) struct StatusLine {
    is_wanted: bool,
    is_suspending: Arc<AtomicBool>,
    /// The row and text last drawn.
    drawn: Option<(u16, String)>,
}

impl StatusLine {
    pub(super) fn new(quiet: bool, is_suspending: Arc<AtomicBool>) -> Self {
        let is_capable = io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { is_wanted: is_capable && !quiet, is_suspending, drawn: None }
    }

    pub(super) fn draw(&mut self, status: &Status) {
        let Some((columns, rows)) =
            self.is_wanted.then(|| terminal_size::terminal_size_of(io::stderr())).flatten()
        else {
            return;
        };
        if self.is_suspending.load(Ordering::Relaxed) || terminal_is_anothers() {
            return self.withdraw();
        }
        let progress = if status.processes == 0 {
            "nothing to record yet".to_owned()
        } else {
            describe(status)
        };
        let mut text =
            format!("recording for {} s: {progress}; Ctrl-C stops", status.elapsed.as_secs());
        text.truncate(usize::from(columns.0).saturating_sub(1));
        let (row, before) = (rows.0, self.drawn.replace((rows.0, text.clone())));
        if row > 2 && before != self.drawn {
            let room = if before.is_some_and(|(last, _)| last == row) { "" } else { MAKE_ROOM };
            emit(&format!(
                "{room}{SAVE_CURSOR}\x1b[1;{}r\x1b[{row};1H\x1b[2K{text}{RESTORE_CURSOR}",
                row - 1
            ));
        }
    }

    fn withdraw(&mut self) {
        if let Some((row, _)) = self.drawn.take() {
            emit(&format!("{SAVE_CURSOR}\x1b[r\x1b[{row};1H\x1b[2K{RESTORE_CURSOR}"));
        }
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        self.withdraw();
    }
}

#[cfg(not(target_os = "linux"))]
fn terminal_is_anothers() -> bool {
    false
}

/// In one write, so that the command's output cannot come between the codes.
fn emit(codes: &str) {
    let _ = io::stderr().write_all(codes.as_bytes());
}

/// Such as `1,204 hits, none lost, 31.20 KiB`.
pub(super) fn describe(status: &Status) -> String {
    let counted =
        |count, noun| format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" });
    let mut parts = Vec::new();
    if status.hits + status.lost_hits > 0 {
        let lost = if status.lost_hits == 0 {
            "none".to_owned()
        } else {
            HumanCount(status.lost_hits).to_string()
        };
        parts.push(format!("{}, {lost} lost", counted(status.hits, "hit")));
    }
    parts.extend((status.log_lines > 0).then(|| counted(status.log_lines, "log line")));
    parts.extend((status.event_bytes > 0).then(|| "GC events".to_owned()));
    if parts.is_empty() {
        parts.push("no collections".to_owned());
    }
    parts.extend((status.processes > 1).then(|| format!("{} processes", status.processes)));
    parts.push(HumanBytes(status.bytes).to_string());
    parts.join(", ")
}
