//! The JVMs that are recorded through their logs.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use super::start::jvm_without_probes;
use super::{MILLISECOND, Session, Subject};
use crate::elf::Binary;
use crate::linux::command::invoking_user;
use crate::linux::followed::{Followed, Logging};
use crate::linux::log::{self, Jvm, JvmLog, Prefix};
use crate::{Error, Via, java};

/// A JVM catches the signal of an attach request a little before it is ready for it.
const SETTLING_NS: i64 = 300 * MILLISECOND as i64;

fn is_settled(process: &Followed) -> bool {
    process.stat.is_some_and(|stat| stat.age_ns() > SETTLING_NS) && log::is_up(process.pid)
}

fn failed(pid: u32, problem: impl ToString) -> Error {
    Error::Log { target: format!("process {pid}"), problem: problem.to_string() }
}

pub(super) fn hotspot_version<'a>(jvm: &'a Binary, target: &str) -> Result<&'a str, Error> {
    jvm.java_version().ok_or_else(|| Error::Log {
        target: target.to_owned(),
        problem: "it is not HotSpot; for OpenJ9, run with -Xverbosegclog:gc.xml and read that"
            .to_owned(),
    })
}

fn attachable(process: &Followed) -> Result<Jvm, Error> {
    let pid = process.pid;
    let version =
        hotspot_version(process.jvm().ok_or(Error::NoProcess(pid))?, &format!("process {pid}"))?;
    if !java::has_unified_logging(version) {
        let problem = format!(
            "Java {version} cannot start one while it runs; record its java command, or add -Xloggc:gc.log"
        );
        return Err(failed(pid, problem));
    }
    Jvm::of(pid).map_err(|error| failed(pid, error))
}

impl Session<'_> {
    /// Ask for it before any JVM is told to log.
    pub(super) fn log_prefix(&mut self) -> String {
        let begin = || Prefix::new(self.options.guard.as_deref(), &mut self.journal);
        self.log_prefix.get_or_insert_with(begin).text.clone()
    }

    pub(super) fn switch_log_on_now(&mut self, pid: u32) -> Result<(), Error> {
        let mut process = self.processes.remove(&pid).ok_or(Error::NoProcess(pid))?;
        let (jvm, start) = (attachable(&process)?, Instant::now());
        while !is_settled(&process)
            && process.is_alive()
            && start.elapsed() < Duration::from_secs(5)
        {
            std::thread::sleep(Duration::from_millis(10));
        }
        let log = JvmLog::switch_on(jvm, &self.log_prefix()).map_err(|error| failed(pid, error))?;
        self.begin_log(&mut process, log, false);
        self.processes.insert(pid, process);
        Ok(())
    }

    fn begin_log(&mut self, process: &mut Followed, log: JvmLog, from_start: bool) {
        (process.logging, process.from_start) = (Logging::On(log), from_start);
        process.announce(&mut self.journal);
        let how = if from_start {
            "through its own log"
        } else {
            "through its own log, switched on until the recording ends"
        };
        match &self.obstacle {
            _ if self.options.via == Via::Log => {}
            Some(obstacle) => self.journal.tell(&format!("recording the JVM {how} ({obstacle})")),
            None => self.journal.tell(&format!("this JVM has no probes, so it is recorded {how}")),
        }
    }

    pub(super) fn open_launched_log(&mut self, process: &mut Followed) {
        let Some(option) = &self.launch_option else { return };
        if process.has_been_announced
            || process.runs_probes()
            || !matches!(process.logging, Logging::Off)
        {
            return;
        }
        let own_user = || std::fs::metadata("/proc/self").map(|directory| directory.uid());
        let ended = |_| {
            Jvm::ended(process.pid, invoking_user().map_or_else(own_user, |(user, _)| Ok(user))?)
        };
        let jvm = Jvm::of(process.pid).or_else(ended).ok().filter(|jvm| !jvm.has_empty_log(option));
        if let Some(log) = jvm.and_then(|jvm| JvmLog::launched(jvm, option)) {
            self.begin_log(process, log, true);
        }
    }

    /// Finds JVMs that came and went unseen, or whose parents did.
    pub(super) fn adopt_log_writers(&mut self) {
        for pid in
            self.launch_option.iter().flat_map(|option| option.writers()).collect::<Vec<u32>>()
        {
            if !self.finished.contains(&pid) && !self.processes.contains_key(&pid) {
                let mut process = Followed::new(pid);
                self.open_launched_log(&mut process);
                if process.is_announced {
                    self.processes.insert(pid, process);
                }
            }
        }
    }

    /// Starts the log of a JVM that has no probes, and reads one that has started.
    pub(super) fn tend_log(&mut self, pid: u32) {
        let Some(mut process) = self.processes.remove(&pid) else { return };
        let needs_log = process.jvm().is_some()
            && !process.runs_probes()
            && !matches!(self.subject, Subject::Binary(_));
        if needs_log && matches!(process.logging, Logging::Off) {
            // By the time that it has settled it has opened any log that it was launched with.
            let is_settled = is_settled(&process);
            self.open_launched_log(&mut process);
            if is_settled && !self.options.allows_log() {
                self.give_up(&mut process, jvm_without_probes(format!("process {pid}")));
            } else if is_settled && matches!(process.logging, Logging::Off) {
                match attachable(&process) {
                    Ok(jvm) => {
                        let prefix = self.log_prefix();
                        let switch_on = move || JvmLog::switch_on(jvm, &prefix);
                        process.logging = Logging::Starting(std::thread::spawn(switch_on));
                    }
                    Err(error) => self.give_up(&mut process, error),
                }
            }
        }
        self.collect_log(&mut process, false);
        self.processes.insert(pid, process);
    }

    fn give_up(&mut self, process: &mut Followed, error: Error) {
        process.logging = Logging::Impossible;
        if process.is_alive() {
            self.journal.tell(&error.to_string());
        }
        self.setback.get_or_insert(error);
    }

    pub(super) fn collect_log(&mut self, process: &mut Followed, wait: bool) {
        match std::mem::take(&mut process.logging) {
            Logging::Starting(thread) if wait || thread.is_finished() => {
                match thread.join().unwrap_or_else(|_| Err(io::Error::other("attaching failed"))) {
                    Ok(log) => self.begin_log(process, log, false),
                    Err(error) => self.give_up(process, failed(process.pid, error)),
                }
            }
            other => process.logging = other,
        }
        if let Logging::On(log) = &mut process.logging {
            log.read(&mut self.journal);
        }
    }

    /// Says whether there were any.
    pub(super) fn switch_logs_off(&mut self) -> bool {
        let (mut processes, mut any) = (std::mem::take(&mut self.processes), false);
        for (pid, process) in &mut processes {
            self.open_launched_log(process);
            self.collect_log(process, true);
            let Logging::On(mut log) = std::mem::take(&mut process.logging) else { continue };
            if let Some(Err(error)) = process.is_alive().then(|| log.switch_off())
                && process.is_alive()
            {
                self.journal.tell(&format!(
                    "cannot switch off the log that process {pid} writes in /tmp: {error}"
                ));
            }
            log.read(&mut self.journal);
            any = true;
        }
        self.processes = processes;
        any
    }
}
