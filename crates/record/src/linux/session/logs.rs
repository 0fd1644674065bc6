//! The runtimes that are recorded through their logs, or the events that they send.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use gcscope_model::launch::Service;

use super::{MILLISECOND, Session, Subject};
use crate::elf::Runtime;
use crate::linux::command::invoking_user;
use crate::linux::followed::{Followed, Logging};
use crate::linux::log::{self, Log, Writer};
use crate::linux::service::{Event, Events};
use crate::{Error, Via};

/// A runtime catches the signal of an attach request a little before it is ready for it.
const SETTLING_NS: i64 = 300 * MILLISECOND as i64;

fn is_settled(process: &Followed) -> bool {
    let own_log = process.runtime().and_then(Runtime::own_log);
    process.stat.is_some_and(|stat| stat.age_ns() > SETTLING_NS)
        && own_log.is_some_and(|own_log| log::is_up(process.pid, own_log))
}

fn failed(pid: u32, problem: impl ToString) -> Error {
    Error::Log { target: format!("process {pid}"), problem: problem.to_string() }
}

fn attachable(process: &Followed) -> Result<Writer, Error> {
    let pid = process.pid;
    let runtime = process.runtime().ok_or(Error::NoProcess(pid))?;
    let own_log = runtime.own_log().ok_or(Error::NoProcess(pid))?;
    match own_log.refusal(runtime.version.as_deref()) {
        Some(problem) => Err(failed(pid, problem)),
        None => Writer::of(pid, own_log).map_err(|error| failed(pid, error)),
    }
}

impl Session<'_> {
    pub(super) fn ask_for_events(
        &mut self,
        pid: u32,
        service: &'static Service,
    ) -> Result<(), Error> {
        let mut process = self.processes.remove(&pid).ok_or(Error::NoProcess(pid))?;
        let refused = |error: io::Error| Error::Runtime {
            target: format!("process {pid}"),
            problem: error.to_string(),
        };
        process.logging = Logging::Sending(Events::attach(pid, service).map_err(refused)?);
        process.announce(&mut self.journal);
        self.processes.insert(pid, process);
        Ok(())
    }

    pub(super) fn switch_log_on_now(&mut self, pid: u32) -> Result<(), Error> {
        let mut process = self.processes.remove(&pid).ok_or(Error::NoProcess(pid))?;
        let (writer, start) = (attachable(&process)?, Instant::now());
        while !is_settled(&process)
            && process.is_alive()
            && start.elapsed() < Duration::from_secs(5)
        {
            std::thread::sleep(Duration::from_millis(10));
        }
        let prefix = self.guard.start(&mut self.journal);
        let log = Log::switch_on(writer, prefix).map_err(|error| failed(pid, error))?;
        self.begin_log(&mut process, log, false);
        self.processes.insert(pid, process);
        Ok(())
    }

    fn begin_log(&mut self, process: &mut Followed, log: Log, from_start: bool) {
        let noun = log.noun();
        (process.logging, process.from_start) = (Logging::On(log), from_start);
        process.announce(&mut self.journal);
        let how = if from_start {
            "through its own log"
        } else {
            "through its own log, switched on until the recording ends"
        };
        match &self.obstacle {
            _ if self.options.via == Via::Log => {}
            Some(obstacle) => {
                self.journal.tell(&format!("recording the {noun} {how} ({obstacle})"))
            }
            None => {
                self.journal.tell(&format!("this {noun} has no probes, so it is recorded {how}"))
            }
        }
    }

    pub(super) fn open_launched_log(&mut self, process: &mut Followed) {
        let Some(logs) = &self.launched_logs else { return };
        if process.has_been_announced
            || process.runs_probes()
            || !matches!(process.logging, Logging::Off)
        {
            return;
        }
        let own_user = || std::fs::metadata("/proc/self").map(|directory| directory.uid());
        let ended = |_| {
            let user = invoking_user().map_or_else(own_user, |(user, _)| Ok(user))?;
            Writer::ended(process.pid, user, logs.own_log)
        };
        let writer = Writer::of(process.pid, logs.own_log).or_else(ended).ok();
        let writer = writer.filter(|writer| !writer.has_empty_log(&logs.prefix));
        if let Some(log) = writer.and_then(|writer| Log::launched(writer, &logs.prefix)) {
            self.begin_log(process, log, true);
        }
    }

    /// Finds processes that came and went unseen, or whose parents did.
    pub(super) fn adopt_log_writers(&mut self) {
        for pid in self.launched_logs.iter().flat_map(|logs| logs.writers()).collect::<Vec<u32>>() {
            if !self.finished.contains(&pid) && !self.processes.contains_key(&pid) {
                let mut process = Followed::new(pid);
                self.open_launched_log(&mut process);
                if process.is_announced {
                    self.processes.insert(pid, process);
                }
            }
        }
    }

    /// Starts the log of a runtime that has no probes, and reads one that has started.
    pub(super) fn tend_log(&mut self, pid: u32) {
        let Some(mut process) = self.processes.remove(&pid) else { return };
        let needs_log = process.runtime().and_then(Runtime::own_log).is_some()
            && !process.runs_probes()
            && !matches!(self.subject, Subject::Binary(_));
        if needs_log && matches!(process.logging, Logging::Off) {
            // By the time that it has settled it has opened any log that it was launched with.
            let is_settled = is_settled(&process);
            self.open_launched_log(&mut process);
            if is_settled && !self.options.allows_log() {
                let remedy = process.runtime().map(|it| it.launcher.without_probes().to_owned());
                let (target, remedy) = (format!("process {pid}"), remedy.unwrap_or_default());
                self.give_up(&mut process, Error::NoProbes { target, remedy });
            } else if is_settled && matches!(process.logging, Logging::Off) {
                match attachable(&process) {
                    Ok(writer) => {
                        let prefix = self.guard.start(&mut self.journal).to_owned();
                        let switch_on = move || Log::switch_on(writer, &prefix);
                        process.logging = Logging::Starting(std::thread::spawn(switch_on));
                    }
                    Err(error) => self.give_up(&mut process, error),
                }
            }
        }
        self.collect_log(&mut process, false);
        self.processes.insert(pid, process);
    }

    pub(super) fn give_up(&mut self, process: &mut Followed, error: Error) {
        process.logging = Logging::Impossible;
        if process.is_alive() {
            self.journal.tell(&error.to_string());
        }
        self.setback.get_or_insert(error);
    }

    /// With `wait`, nothing more is read from the process afterwards.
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
        while let Logging::Sending(events) = &process.logging
            && let Some(event) = events.next(wait)
        {
            match event {
                Event::Began => process.announce(&mut self.journal),
                Event::Bytes(bytes) => self.journal.events(process.pid, bytes),
                Event::Failed(error) => {
                    let (target, problem) = (format!("process {}", process.pid), error.to_string());
                    let error = Error::Runtime { target, problem };
                    self.journal.warn(Some(process.pid), &error.to_string());
                    self.setback.get_or_insert(error);
                }
            }
        }
    }

    /// Says whether there were any.
    pub(super) fn switch_logs_off(&mut self) -> bool {
        let (mut processes, mut any) = (std::mem::take(&mut self.processes), false);
        for (pid, process) in &mut processes {
            self.open_launched_log(process);
            self.collect_log(process, true);
            any |= matches!(process.logging, Logging::Sending(_));
            self.note_if_silent(process);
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
