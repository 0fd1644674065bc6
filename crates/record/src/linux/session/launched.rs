//! What a command's runtimes send because of how it was launched, and those that send nothing.

use std::collections::HashMap;

use gcscope_capture::Process;

use super::{SECOND, Session};
use crate::Error;
use crate::linux::followed::{Followed, Logging};
use crate::linux::hook_log::{Author, Entry, HookLog};
use crate::linux::relay::Relay;
use crate::linux::service::Port;

/// By this age a runtime that was going to report has done so.
const START_UP_NS: i64 = 5 * SECOND as i64;

#[derive(Default)]
pub(super) struct Launched {
    /// The runtimes were asked for their plans.
    pub(super) is_planned: bool,
    pub(super) hook_log: Option<HookLog>,
    pub(super) relay: Option<Relay>,
    pub(super) ports: Vec<Port>,
    /// The runtimes whose plans could not be followed, each with the reason.
    pub(super) unprepared: Vec<(&'static str, String)>,
    /// Why a runtime that the command started was not recorded.
    pub(super) missed: Option<Error>,
    /// The process behind each writer that the relay tells apart.
    writers: HashMap<u32, u32>,
}

impl Launched {
    pub(super) fn is_relaying(&mut self) -> bool {
        self.relay.as_mut().is_some_and(|relay| matches!(relay.helper.try_wait(), Ok(None)))
    }
}

impl Session<'_> {
    /// Takes the process out of the table, up to date with what it has loaded.
    fn take_process(&mut self, pid: u32) -> Followed {
        self.processes.entry(pid).or_insert_with(|| Followed::new(pid));
        self.scan_and_warn(pid);
        self.processes.remove(&pid).unwrap_or_default()
    }

    pub(super) fn answer_ports(&mut self) {
        let newcomers: Vec<_> = self.launched.ports.iter_mut().flat_map(Port::newcomers).collect();
        for (pid, events) in newcomers {
            let mut process = self.take_process(pid);
            (process.logging, process.from_start) = (Logging::Sending(events), true);
            self.processes.insert(pid, process);
        }
    }

    pub(super) fn read_hook_log(&mut self) {
        let lines = match self.launched.hook_log.as_mut().map(HookLog::read) {
            Some(Ok(lines)) => lines,
            Some(Err(error)) => return self.journal.tell(&format!("cannot read the log: {error}")),
            None => return,
        };
        for lines in lines.chunk_by(|one, next| one.author == next.author) {
            let pid = match lines[0].author {
                Author::Process(pid) => pid,
                Author::Unknown { writer, uptime_ns } => self.process_behind(writer, uptime_ns),
            };
            self.take_lines(pid, lines);
        }
    }

    fn take_lines(&mut self, pid: u32, lines: &[Entry]) {
        let is_known = self.processes.get(&pid).is_some_and(|process| process.is_announced);
        let known = is_known.then(|| self.processes.remove(&pid)).flatten();
        let mut process = known.unwrap_or_else(|| self.take_process(pid));
        let is_probed =
            process.binaries().any(|it| it.runtime.is_some() && process.is_attached_to(it));
        let (mut log, mut written) = (String::new(), None);
        for line in lines.iter().filter(|_| !is_probed) {
            if matches!(process.logging, Logging::Off) {
                (process.logging, process.from_start) = (Logging::Hooked, true);
            }
            match line.text.strip_prefix('#') {
                Some(fact) => self.learn(&mut process, fact.trim_end()),
                None => {
                    log.push_str(&line.text);
                    written = line.monotonic_ns;
                }
            }
        }
        if matches!(process.logging, Logging::Hooked) || !log.is_empty() {
            process.announce(&mut self.journal);
        }
        if !log.is_empty() {
            self.journal.log_written_at(written, pid, log.into_bytes());
        }
        self.processes.insert(pid, process);
    }

    fn learn(&mut self, process: &mut Followed, fact: &str) {
        let (name, value) = fact.split_once(' ').unwrap_or((fact, ""));
        match name {
            "version" => {
                process.facts = Process::default();
                process.facts.version = Some(value.to_owned());
            }
            "option" => process.facts.options.push(value.to_owned()),
            "heap-max" => process.facts.heap_max = value.parse().ok(),
            "launcher" => return process.logging = Logging::Impossible,
            _ => {
                let target = format!("process {}", process.pid);
                let error = Error::Runtime { target, problem: value.to_owned() };
                self.journal.tell(&error.to_string());
                process.logging = Logging::Impossible;
                return self.launched.missed = Some(error);
            }
        }
        process.is_announced = false;
    }

    /// Of the processes that the relay's runtime runs in, a new writer is the one of the nearest age.
    fn process_behind(&mut self, writer: u32, uptime_ns: i64) -> u32 {
        if let Some(&pid) = self.launched.writers.get(&writer) {
            return pid;
        }
        self.discover(true);
        let is_free = |process: &&Followed| matches!(process.logging, Logging::Off);
        let free: Vec<u32> = self.processes.values().filter(is_free).map(|it| it.pid).collect();
        free.into_iter().for_each(|pid| self.scan_and_warn(pid));
        let relayed = self.launched.relay.as_ref().map(|relay| relay.runtime);
        let distance = |process: &Followed| {
            process.runtime().filter(|runtime| Some(runtime.launcher.name()) == relayed)?;
            Some((process.stat?.age_ns().abs_diff(uptime_ns), process.pid))
        };
        let nearest = self.processes.values().filter(is_free).filter_map(distance).min();
        let pid = nearest.map_or(Process::UNKNOWN_PID + writer, |(_, pid)| pid);
        *self.launched.writers.entry(writer).or_insert(pid)
    }

    /// Speaks up while a command runs on with nothing being recorded.
    pub(super) fn tend_launched(&mut self, pid: u32) {
        let Some(process) = self.processes.get(&pid) else { return };
        // The relay hears of a process only at its first collection.
        if self.journal.status.processes == 0
            && self.launched.relay.is_none()
            && process.stat.is_some_and(|stat| stat.age_ns() > START_UP_NS)
            && let Some(error) = self.why_missed(process)
        {
            self.journal.tell(&error.to_string());
        }
    }

    /// Nothing more will come from `process`.
    pub(super) fn note_if_silent(&mut self, process: &mut Followed) {
        let own = process.expected.as_ref().map(|runtime| runtime.launcher.name());
        let is_relayed = self.launched.relay.as_ref().is_some_and(|it| Some(it.runtime) == own);
        if is_relayed && self.journal.status.processes == 0 {
            // The command's own standard error is the relay for certain, so it has not collected.
            process.announce(&mut self.journal);
        } else if self.launched.missed.is_none() {
            self.launched.missed = self.why_missed(process);
        }
    }

    fn why_missed(&self, process: &Followed) -> Option<Error> {
        let launcher = process.runtime().filter(|runtime| runtime.own_log().is_none())?.launcher;
        let is_missed = self.launched.is_planned
            && matches!(process.logging, Logging::Off)
            && !(process.has_been_announced || process.runs_probes());
        let unprepared = self.launched.unprepared.iter().find(|(name, _)| *name == launcher.name());
        let problem = unprepared.map_or(launcher.if_missed(), |(_, problem)| problem).to_owned();
        let target = format!("the {} in process {}", launcher.noun(), process.pid);
        is_missed.then_some(Error::Runtime { target, problem })
    }
}
