//! Requests to stop, and waiting for a command that outlives its recording.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use gcscope::capture::ExitStatus;
use gcscope::record::{Command, Target};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag::{register, register_conditional_default};

use crate::messages;

/// A signal sent to the whole process group ends most commands within this time.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Signals {
    pub(crate) stop: Arc<AtomicBool>,
    interrupted: Arc<AtomicBool>,
    /// Ctrl-Z has been pressed, and is about to take effect.
    pub(super) is_suspending: Arc<AtomicBool>,
}

/// Catching what `nohup` or a shell ignores would let it reach the command too.
#[cfg(target_os = "linux")]
pub(super) fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:\t")?, 16).ok());
    ignored.unwrap_or(0) >> (signal - 1) & 1 != 0
}

impl Signals {
    pub(crate) fn catch() -> io::Result<Self> {
        let signals = Self::default();
        register(SIGINT, signals.interrupted.clone())?;
        register(SIGINT, signals.stop.clone())?;
        register(SIGTERM, signals.stop.clone())?;
        #[cfg(target_os = "linux")]
        {
            use signal_hook::consts::SIGHUP;
            if !is_ignored(SIGHUP) {
                register(SIGHUP, signals.stop.clone())?;
            }
        }
        Ok(signals)
    }

    /// Call this before recording `target`.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub(crate) fn share_terminal_with(&self, target: &Target) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        {
            if matches!(target, Target::Command(_)) {
                super::job::leave_quit_to_command()?;
            }
            super::job::defer_suspension(self.is_suspending.clone())?;
        }
        Ok(())
    }

    /// From here on a request to stop ends the program.
    pub(super) fn stop_catching(&self) -> io::Result<()> {
        let always = Arc::new(AtomicBool::new(true));
        [SIGINT, SIGTERM]
            .iter()
            .try_for_each(|&signal| register_conditional_default(signal, always.clone()).map(drop))
    }

    /// Whether the request was Ctrl-C at a terminal, which goes to the whole process group.
    pub(crate) fn has_reached_command(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed) && io::stderr().is_terminal()
    }

    /// Ctrl-C at a terminal has reached the command too, so it is given until the next one. Any
    /// other request may have been for the recorder alone. `None` if the command is left running.
    pub(crate) fn wait_for(&self, command: &mut Command) -> Option<ExitStatus> {
        let (start, mut asked, mut has_told) = (Instant::now(), None, false);
        if self.has_reached_command() {
            self.stop.store(false, Ordering::Relaxed);
        }
        while command.try_wait().is_none() {
            if self.stop.load(Ordering::Relaxed) {
                if asked.get_or_insert_with(Instant::now).elapsed() > GRACE {
                    messages::notes(&[format!(
                        "the command is still running, as process {}",
                        command.pid()
                    )]);
                    return None;
                }
            } else if start.elapsed() > GRACE && !std::mem::replace(&mut has_told, true) {
                messages::notes(&["the recording has ended; waiting for the command".to_owned()]);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        command.try_wait()
    }
}
