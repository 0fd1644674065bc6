//! One recording from start to end. `start` sets it up for each kind of target, `plans` changes a
//! command as the runtimes ask, and `processes` keeps up with what the target runs. `hits`, `logs`
//! and `launched` move what it produces into the capture, and `sampling` what the machine does to it.

mod hits;
mod launched;
mod logs;
mod plans;
mod processes;
mod sampling;
mod start;

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gcscope_capture::{EndReason, ExitStatus};

use super::bpf::Kernel;
use super::files::Files;
use super::followed::{Attachment, Followed, Logging};
use super::guard::Guard;
use super::journal::Journal;
use super::log::LaunchedLogs;
use super::probes::Probes;
use super::procfs::{Census, Stat};
use super::sys::process::{Limits, Priority};
use super::tracer::Tracer;
use crate::{Command, Error, Options, Outcome, Sink, Target, Via};
use gcscope_model::launch::Role;

/// The kernel does not wake the recorder, which would cost the target; the recorder looks this often.
const TICK: Duration = Duration::from_millis(5);
const MILLISECOND: u64 = 1_000_000;
const SECOND: u64 = 1000 * MILLISECOND;

enum Subject {
    Process,
    Command(Tracer),
    Binary(Attachment),
}

struct Session<'a> {
    options: &'a Options,
    /// What messages call the target.
    name: String,
    subject: Subject,
    journal: Journal<'a>,
    /// `None` if probes are not wanted or, as `obstacle` then says, not to be had.
    probes: Option<Probes>,
    obstacle: Option<Error>,
    /// The first thing that kept a process from being recorded.
    setback: Option<Error>,
    files: Files,
    census: Census,
    processes: BTreeMap<u32, Followed>,
    /// Those that have ended, and when. They wait here until their last hits are in the capture.
    ended: Vec<(u32, ExitStatus, u64)>,
    command_ended_ns: Option<u64>,
    launched_logs: Option<LaunchedLogs>,
    launched: launched::Launched,
    guard: Guard,
    /// Processes that have been recorded and have ended.
    finished: HashSet<u32>,
    /// With a binary as the target, the processes that there were when it was attached to.
    running_at_start: HashSet<u32>,
    flow: hits::Flow,
}

pub(crate) fn record(
    target: &Target,
    options: &Options,
    sink: &mut dyn Sink,
    stop: &AtomicBool,
) -> Result<Outcome, Error> {
    let limits = Limits::raise();
    let (probes, obstacle) = match (options.via != Via::Log).then(|| Kernel::open(options)) {
        Some(Ok(kernel)) => (Some(Probes::new(kernel, options)), None),
        Some(Err(obstacle)) if !options.allows_log() || options.samples_packets() => {
            return Err(obstacle);
        }
        other => (None, other.and_then(Result::err)),
    };
    let mut session = Session {
        options,
        name: String::new(),
        subject: Subject::Process,
        journal: Journal::new(options, sink),
        probes,
        obstacle,
        setback: None,
        files: Files::new(options.recipes),
        census: Census::default(),
        processes: BTreeMap::new(),
        ended: Vec::new(),
        command_ended_ns: None,
        launched_logs: None,
        launched: launched::Launched::default(),
        guard: Guard::new(options),
        finished: HashSet::new(),
        running_at_start: HashSet::new(),
        flow: hits::Flow::default(),
    };
    if let Err(error) = session.start(target, limits) {
        session.switch_logs_off();
        session.release();
        return Err(error);
    }
    let _priority = Priority::raise();
    let outcome = session.run(stop);
    Ok(session.finish(outcome))
}

impl Session<'_> {
    fn run(&mut self, stop: &AtomicBool) -> Result<EndReason, Error> {
        let (mut polled_ns, mut shown_ns, mut swept_ns) = (0, 0, 0);
        loop {
            let patience = if self.flow.is_pressed { Duration::ZERO } else { TICK };
            match &self.subject {
                Subject::Command(tracer) => {
                    tracer.next_event(patience).into_iter().for_each(|event| self.handle(event))
                }
                _ => std::thread::sleep(patience),
            }
            let now = self.journal.now();
            let is_due = |last: &mut u64, period: u64| {
                (now - *last >= period).then(|| *last = now).is_some()
            };
            if is_due(&mut polled_ns, TICK.as_nanos() as u64) {
                self.poll_processes(is_due(&mut swept_ns, SECOND / 2));
            }
            let is_drained = self.drain()?;
            self.sample_processes(false);
            if self.flow.harness_ended_ns.is_some() {
                return Ok(EndReason::HarnessEnded);
            } else if is_drained {
                self.write_exits(false);
            }
            self.journal.flush()?;
            if self.ended.is_empty() && self.target_has_ended() {
                return Ok(EndReason::TargetExited);
            } else if stop.load(Ordering::Relaxed) {
                return Ok(EndReason::Stopped);
            } else if is_due(&mut shown_ns, SECOND / 10) {
                self.journal.show_status();
            }
        }
    }

    /// A command may leave a runtime behind, or one that is about to start. Those are waited for,
    /// but not a daemon that outlives a command which has already been of interest.
    fn target_has_ended(&mut self) -> bool {
        let is_idle = match (&self.subject, self.command_ended_ns) {
            (Subject::Process, _) => return self.processes.is_empty(),
            (Subject::Command(tracer), Some(_)) => tracer.is_idle(),
            _ => return false,
        };
        self.poll_processes(false);
        if self.processes.is_empty() {
            self.adopt_log_writers();
        }
        let session = |pid| Stat::of(pid).map(|stat| stat.session);
        let is_awaited = |process: &&Followed| {
            (process.is_announced || matches!(process.logging, Logging::Sending(_)))
                && (self.finished.is_empty() || session(process.pid) == session(std::process::id()))
        };
        let waited_ns = self.journal.now() - self.command_ended_ns.unwrap_or(0);
        let awaited = self.processes.values().find(is_awaited).map(|process| process.pid);
        if let Some(pid) = awaited.filter(|_| waited_ns > SECOND) {
            self.journal.tell(&format!(
                "{} has ended, but process {pid} runs on; Ctrl-C stops the recording",
                self.name
            ));
        }
        let patience_ns = if self.journal.status.processes == 0 { 3 * SECOND } else { SECOND / 2 };
        (is_idle && self.processes.is_empty()) || (awaited.is_none() && waited_ns > patience_ns)
    }

    fn finish(mut self, outcome: Result<EndReason, Error>) -> Outcome {
        let (mut reason, mut failure) =
            outcome.map_or_else(|error| (EndReason::Failed, Some(error)), |reason| (reason, None));
        let can_write = !matches!(failure, Some(Error::Write(_)));
        let mut command = self.release_command();
        let mut end_ns = self.journal.now();
        if can_write {
            self.sample_processes(true);
            self.adopt_log_writers();
            self.answer_ports();
            self.read_hook_log();
            match self.drain_last() {
                Ok(drained_ns) => end_ns = drained_ns,
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        if self.switch_logs_off() {
            end_ns = self.journal.now();
        }
        self.review(&mut failure, command.as_ref().and_then(|command| command.status));
        if !matches!(failure, Some(Error::Write(_))) {
            failure = self.journal.close(end_ns, reason, failure.as_ref()).err().or(failure);
        }
        if matches!(failure, Some(Error::Write(_))) {
            reason = EndReason::Failed;
        }
        if let Some(command) = &mut command {
            command.relay = self.launched.relay.take().map(|relay| relay.helper);
        }
        self.release();
        Outcome { status: self.journal.status, reason, failure, command }
    }

    /// Says what was asked for and never came.
    fn review(&mut self, failure: &mut Option<Error>, command_status: Option<ExitStatus>) {
        if failure.is_some() {
            return;
        } else if self.journal.status.processes == 0 {
            let has_failed =
                matches!(command_status, Some(ExitStatus::Code(1..) | ExitStatus::Signal(_)));
            *failure = Some(match has_failed && self.setback.is_none() {
                true => Error::FailedFirst(self.name.clone()),
                false => self.why_nothing(),
            });
        }
        let Some(probes) = self.probes.as_ref().filter(|_| failure.is_none()) else { return };
        if let Some(wanted) = probes.unmatched() {
            self.journal.tell(&Error::NoMatch { target: self.name.clone(), wanted }.to_string());
        }
        let has_packets =
            probes.has_role(Role::PacketBegin) || probes.has_role(Role::NumberedPacket);
        if self.options.every > 1 && !has_packets {
            self.journal
                .tell("--every had no effect: it samples work packets, and the target has none");
        }
        if self.options.harness && !self.flow.harness_began {
            self.journal.warn(None, "harness_begin never fired, so no work packets were kept");
        }
    }

    fn why_nothing(&mut self) -> Error {
        let target = self.name.clone();
        if let Some(setback) = self.setback.take() {
            return self.with_obstacle(setback);
        }
        if let Some(missed) = self.launched.missed.take() {
            return missed;
        }
        match (self.obstacle.take(), &self.subject, self.probes.as_ref().map(Probes::unmatched)) {
            (Some(obstacle), ..) => obstacle,
            (_, Subject::Binary(_), _) => Error::file(target, "no process fired its probes"),
            (_, _, None) => {
                Error::Log { target, problem: "it ran no runtime that writes one".to_owned() }
            }
            (_, _, Some(Some(wanted))) => Error::NoMatch { target, wanted },
            _ => self.no_probes(None),
        }
    }

    fn release_command(&mut self) -> Option<Command> {
        match std::mem::replace(&mut self.subject, Subject::Process) {
            Subject::Command(tracer) => {
                Some(Command { pid: tracer.pid, status: tracer.finish(), relay: None })
            }
            other => {
                self.subject = other;
                None
            }
        }
    }

    fn release(&mut self) {
        self.release_command();
        self.launched = launched::Launched::default();
        self.guard.dismiss(self.processes.values().any(Followed::is_alive));
        let mut links: Vec<_> =
            self.processes.values_mut().flat_map(Followed::take_links).collect();
        if let Subject::Binary(attachment) = &mut self.subject {
            links.append(&mut attachment.links);
        }
        if let Some(mut probes) = self.probes.take() {
            probes.detach(links);
        }
    }
}
