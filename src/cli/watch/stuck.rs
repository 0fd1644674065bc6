//! Makes a signal end `watch` even while it waits to write to a pipe or terminal that takes nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::UNUSABLE;

const STEP: Duration = Duration::from_millis(100);
/// After a signal, the reader of an output has this long to take the rest.
#[cfg(unix)]
const FOR_A_READER: Duration = Duration::from_secs(1);
const LONGEST_GOODBYE: Duration = Duration::from_secs(15);

/// Once `stop` is set, gives up on a full output, so that a command is still ended and a JVM's log
/// switched off. If that is not enough, it ends the process.
pub(super) fn watch_over(stop: Arc<AtomicBool>) {
    std::thread::spawn(move || {
        let mut waited = Duration::ZERO;
        while waited < LONGEST_GOODBYE {
            std::thread::sleep(STEP);
            waited = if stop.load(Ordering::Relaxed) { waited + STEP } else { Duration::ZERO };
            #[cfg(unix)]
            if waited >= FOR_A_READER {
                // Exiting is the remedy if this fails.
                let _ = abandon_full_outputs();
            }
        }
        // This does nothing unless the dashboard has the terminal.
        let _ = ratatui::crossterm::terminal::disable_raw_mode();
        std::process::exit(UNUSABLE.into());
    });
}

#[cfg(unix)]
fn abandon_full_outputs() -> std::io::Result<()> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::process::{Signal, getpid, kill_process};
    use rustix::stdio::{dup2_stderr, dup2_stdout, stderr, stdout};

    let patience = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };
    let is_full =
        |output| poll(&mut [PollFd::new(&output, PollFlags::OUT)], Some(&patience)) == Ok(0);
    let (results, messages) = (is_full(stdout()), is_full(stderr()));
    if !results && !messages {
        return Ok(());
    }
    let nowhere = std::fs::File::options().write(true).open("/dev/null")?;
    if messages {
        dup2_stderr(&nowhere)?;
    }
    if results {
        dup2_stdout(&nowhere)?;
        crate::messages::notes(&["nothing reads the output, so the rest of it is dropped".into()]);
    }
    // A write that a signal interrupts begins again, and then goes nowhere.
    signal_hook::flag::register(signal_hook::consts::SIGALRM, Arc::default())?;
    Ok(kill_process(getpid(), Signal::ALARM)?)
}
