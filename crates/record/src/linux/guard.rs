//! A process that cleans up when the recorder cannot: because it is killed, or because the command
//! outlives it. It switches logs off, lets waiting runtimes start, and removes the temporary files
//! once no process needs them.

use std::fs;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;

use gcscope_model::launch::{Attach, OwnLog, Recipes};

use super::helper;
use super::journal::Journal;
use super::log::{Log, Writer, is_up};
use super::procfs::{self, Census};
use super::scratch::{Scratch, random};
use super::service::Port;
use crate::{Options, catalog};

const NAME: &str = "gc-log-guard";
const PREFIX: &str = "GCSCOPE_PREFIX";
const DIRECTORY: &str = "GCSCOPE_DIRECTORY";
/// A runtime that is starting opens its log, and takes requests, only after a while.
const ROUNDS: usize = 10;
const BETWEEN_ROUNDS: Duration = Duration::from_millis(300);

/// What a recording leaves in temporary directories, and the process that guards it.
pub(super) struct Guard {
    /// What the names of the logs begin with.
    pub(super) prefix: String,
    pub(super) scratch: Scratch,
    /// `None` once it has been started.
    program: Option<PathBuf>,
    child: Option<Child>,
}

impl Guard {
    pub(super) fn new(options: &Options) -> Self {
        let prefix = format!("gcscope-{:016x}", random());
        Self { prefix, scratch: Scratch::new(), program: options.helper.clone(), child: None }
    }

    /// Call it before anything is written. Returns the prefix.
    pub(super) fn start(&mut self, journal: &mut Journal) -> &str {
        if let Some(program) = self.program.take() {
            let mut command = helper::command(&program, NAME);
            command.env(PREFIX, &self.prefix).env(DIRECTORY, &self.scratch.path);
            match command.process_group(0).stdin(Stdio::piped()).spawn() {
                Ok(child) => self.child = Some(child),
                Err(error) => journal.tell(&format!(
                    "if gcscope is killed, the program will go on logging: {error}"
                )),
            }
        }
        &self.prefix
    }

    /// Cleans up, or leaves that to the guard while processes run on that may need the files.
    pub(super) fn dismiss(&mut self, command_runs_on: bool) {
        let child = self.child.take();
        if self.scratch.exists() && (command_runs_on || self.scratch.is_needed()) {
            return self.scratch.remove_log();
        }
        self.scratch.remove();
        if let Some(mut child) = child {
            let _ = (child.kill(), child.wait());
        }
    }
}

pub(super) fn run_if_asked(recipes: Recipes) -> Option<()> {
    let prefix = helper::setting(NAME, PREFIX)?.into_string().ok()?;
    let mut scratch = Scratch::at(helper::setting(NAME, DIRECTORY)?.into());
    // Nothing is ever written, so this returns when the recorder has gone.
    let _ = io::stdin().read_to_end(&mut Vec::new());
    scratch.remove_log();
    let (mut own_logs, mut ports) = (Vec::new(), Vec::new());
    for launcher in catalog::launchers(recipes) {
        match launcher.attach() {
            Attach::Log(own_log) => own_logs.push(own_log),
            Attach::Service(service) => ports.extend(Port::open(&scratch.path, service)),
            Attach::Impossible(_) => {}
        }
    }
    let mut was_needed = true;
    for round in 0.. {
        if round < ROUNDS {
            own_logs.iter().for_each(|&own_log| switch_off(own_log, &prefix));
        } else if !scratch.exists() {
            break;
        }
        ports.iter().for_each(Port::resume_all);
        // A process shows no environment while it starts a program, so one look is not enough.
        let is_needed = scratch.exists() && scratch.is_needed();
        if !std::mem::replace(&mut was_needed, is_needed) && !is_needed {
            scratch.remove();
        }
        std::thread::sleep(BETWEEN_ROUNDS);
    }
    Some(())
}

fn switch_off(own_log: &'static dyn OwnLog, prefix: &str) {
    for pid in Census::default().newcomers(true) {
        if let Some(log) = log_of(pid, own_log, prefix) {
            // There is nobody left to tell of a failure.
            let _ = log.switch_off();
        }
    }
}

fn log_of(pid: u32, own_log: &'static dyn OwnLog, prefix: &str) -> Option<Log> {
    let open = fs::read_dir(procfs::path(pid, "fd")).ok()?.flatten();
    let mut names = open
        .filter_map(|it| Some(fs::read_link(it.path()).ok()?.file_name()?.to_str()?.to_owned()));
    let name = names
        .find(|name| name.starts_with(prefix) && name.ends_with(".log"))
        .filter(|_| is_up(pid, own_log))?;
    Log::launched(Writer::of(pid, own_log).ok()?, prefix)
        .or_else(|| Log::attached(Writer::of(pid, own_log).ok()?, &name).ok())
}
