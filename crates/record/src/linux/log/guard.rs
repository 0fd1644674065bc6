//! A process that switches the JVMs' logs off if the recorder is killed and cannot.

use std::fs;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::{Jvm, JvmLog, LaunchOption, is_up};
use crate::linux::procfs::{self, Census};

/// Without "gcscope" in it, so that killing the recorder by name spares the guard.
const NAME: &str = "gc-log-guard";
/// A JVM that is starting opens its log, and takes requests, only after a while.
const ROUNDS: usize = 10;
const BETWEEN_ROUNDS: Duration = Duration::from_millis(300);

/// Dropping it dismisses the guard.
pub(super) struct Guard(Child);

impl Guard {
    /// Guards the logs whose names begin with `prefix`.
    pub(super) fn start(program: &Path, prefix: &str) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.arg0(NAME).env(NAME, prefix).current_dir("/").process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().map(Self)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub(crate) fn run_guard_if_asked() -> bool {
    let is_guard = std::env::args_os().next().is_some_and(|name| name == NAME);
    let prefix = std::env::var(NAME).ok().filter(|prefix| prefix.starts_with(super::PREFIX));
    let Some(prefix) = prefix.filter(|_| is_guard) else { return false };
    // Nothing is ever written, so this returns when the recorder has gone.
    let _ = io::stdin().read_to_end(&mut Vec::new());
    let launched = LaunchOption::new(prefix.clone());
    for _ in 0..ROUNDS {
        for pid in Census::default().newcomers(true) {
            if let Some(log) = log_of(pid, &prefix, &launched) {
                // There is nobody left to tell of a failure.
                let _ = log.switch_off();
            }
        }
        std::thread::sleep(BETWEEN_ROUNDS);
    }
    true
}

fn log_of(pid: u32, prefix: &str, launched: &LaunchOption) -> Option<JvmLog> {
    let open = fs::read_dir(procfs::path(pid, "fd")).ok()?.flatten();
    let mut names = open
        .filter_map(|it| Some(fs::read_link(it.path()).ok()?.file_name()?.to_str()?.to_owned()));
    let name = names
        .find(|name| name.starts_with(prefix) && name.ends_with(".log"))
        .filter(|_| is_up(pid))?;
    JvmLog::launched(Jvm::of(pid).ok()?, launched)
        .or_else(|| JvmLog::attached(Jvm::of(pid).ok()?, name).ok())
}
