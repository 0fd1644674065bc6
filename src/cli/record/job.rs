//! Sharing a terminal's keys with a command.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::termios::{LocalModes, tcgetattr};
use signal_hook::consts::{SIGCONT, SIGQUIT, SIGTSTP};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::signals::is_ignored;

/// Time for the tracer to pass a signal on, and for the status line to be withdrawn.
const BEFORE_SUSPENDING: Duration = Duration::from_millis(300);

/// Ids from outside this process's namespace are zero, which rustix's calls do not allow for.
struct Job {
    group: i32,
    session: i32,
    /// The group that has the terminal; negative if there is none.
    foreground: i32,
}

impl Job {
    fn now() -> Option<Self> {
        let text = std::fs::read_to_string("/proc/self/stat").ok()?;
        let (_, fields) = text.rsplit_once(')')?;
        let id = |index| fields.split_whitespace().nth(index)?.parse().ok();
        Some(Self { group: id(2)?, session: id(3)?, foreground: id(5)? })
    }
}

/// Whether another job is in the foreground, or the command reads single keys, as programs that
/// draw on the whole screen do.
pub(super) fn terminal_is_anothers() -> bool {
    Job::now().is_some_and(|job| job.foreground >= 0 && job.foreground != job.group)
        || tcgetattr(io::stderr())
            .is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ICANON))
}

/// Ctrl-\ asks a JVM for a thread dump, and must not end its recording.
pub(super) fn leave_quit_to_command() -> io::Result<()> {
    if !is_ignored(SIGQUIT) {
        signal_hook::flag::register(SIGQUIT, Arc::default())?;
    }
    Ok(())
}

/// Makes Ctrl-Z take effect a moment late, during which `is_suspending` is set.
///
/// A traced command gets its signals through the recorder. If that stopped first, the command would
/// see Ctrl-Z only after `fg`, and then stop with nobody to continue it.
pub(super) fn defer_suspension(is_suspending: Arc<AtomicBool>) -> io::Result<()> {
    // No shell could continue the group that leads a session, so the kernel does not stop it.
    if is_ignored(SIGTSTP) || Job::now().is_none_or(|job| job.group == job.session) {
        return Ok(());
    }
    let mut signals = Signals::new([SIGTSTP, SIGCONT])?;
    let serve = move || {
        loop {
            if signals.wait().filter(|&signal| signal == SIGTSTP).count() == 0 {
                continue;
            }
            is_suspending.store(true, Ordering::Relaxed);
            std::thread::sleep(BEFORE_SUSPENDING);
            // This also takes the repeats that a command sends to its whole group.
            if signals.pending().filter(|&signal| signal == SIGCONT).count() == 0 {
                let _ = emulate_default_handler(SIGTSTP);
            }
            is_suspending.store(false, Ordering::Relaxed);
        }
    };
    std::thread::Builder::new().name("suspender".to_owned()).spawn(serve).map(drop)
}
