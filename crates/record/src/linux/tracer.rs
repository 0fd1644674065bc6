//! The thread that is a command's parent and tracer.
//!
//! Probes are attached to one process at a time, so that no bystander pays for them. To be in time
//! for a child or a library, the command is stopped at each fork, exec and change of libraries
//! while the session looks. Tracing also delays every signal, and some collectors stop threads with
//! signals, so a process is let go when it shows signs of that.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gcscope_capture::ExitStatus;

use super::procfs::{Status, has_capability};
use super::sys::launch::{Held, Launch};
use super::sys::ptrace::{self, Change, HARMLESS_SIGNAL};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    Forked,
    Executed,
    Loaded,
}

pub(super) enum Event {
    /// It waits for [`Tracer::resume`].
    Stopped(u32, Cause),
    Released(u32),
    Ended(u32, ExitStatus),
}

/// How much longer to trace a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grip {
    /// Until it has had this many signals of the kinds that runtimes use for their own work.
    Signals(u32),
    /// Until it does anything but load libraries.
    WhileLoading,
    Released,
}

pub(super) struct Tracer {
    pub(super) pid: u32,
    /// Why the command is not traced, if that was tried.
    pub(super) refusal: Option<io::Error>,
    events: Receiver<Event>,
    grips: Sender<Grip>,
    stop: Arc<AtomicBool>,
    thread: JoinHandle<Option<ExitStatus>>,
}

impl Tracer {
    pub(super) fn start(launch: Launch, trace: bool) -> io::Result<(Self, Held)> {
        let ((event_sender, events), (grips, grip_receiver)) = (mpsc::channel(), mpsc::channel());
        let (started, start) = mpsc::channel();
        let stop = Arc::new(AtomicBool::new(false));
        let stop_seen = stop.clone();
        let thread = thread::Builder::new().name("tracer".to_owned()).spawn(move || {
            let held = launch.fork();
            drop(launch);
            let pid = held.as_ref().ok().map(|held| held.pid);
            let refusal = pid.filter(|_| trace).and_then(|pid| seize_if_harmless(pid).err());
            started.send((held, refusal)).ok()?;
            let processes = HashMap::from([(pid?, pid?)]);
            Tracees {
                processes,
                grips: HashMap::new(),
                events: event_sender,
                answers: grip_receiver,
            }
            .run(pid?, &stop_seen)
        })?;
        let (held, refusal) = start.recv().map_err(io::Error::other)?;
        held.map(|held| (Self { pid: held.pid, refusal, events, grips, stop, thread }, held))
    }

    pub(super) fn next_event(&self, patience: Duration) -> Option<Event> {
        let event = self.events.recv_timeout(patience);
        if matches!(event, Err(mpsc::RecvTimeoutError::Disconnected)) {
            thread::sleep(patience);
        }
        event.ok()
    }

    /// Nothing is left to trace or wait for, not even a child that is yet to be reported.
    pub(super) fn is_idle(&self) -> bool {
        self.thread.is_finished()
    }

    pub(super) fn resume(&self, grip: Grip) {
        // The thread ends only when told to, or when it has nothing left to resume.
        let _ = self.grips.send(grip);
    }

    /// Lets every process go. Returns the command's status, if it has ended.
    pub(super) fn finish(self) -> Option<ExitStatus> {
        self.stop.store(true, Ordering::SeqCst);
        drop(self.grips);
        while !self.thread.is_finished() {
            ptrace::interrupt(&self.thread);
            thread::sleep(Duration::from_micros(200));
        }
        self.thread.join().ok()?
    }
}

/// Under a tracer that lacks this capability, the kernel runs a program that is setuid, or has
/// capabilities of its own, without its rights. By the time that shows, it is too late to let go.
fn seize_if_harmless(pid: u32) -> io::Result<()> {
    const CAP_SYS_PTRACE: u32 = 19;
    let can_gain_rights = Status::of(pid).and_then(|status| status.number("NoNewPrivs")) != Some(1);
    if can_gain_rights && !has_capability(CAP_SYS_PTRACE) {
        return Err(io::Error::other("that needs CAP_SYS_PTRACE"));
    }
    ptrace::seize(pid)
}

struct Tracees {
    /// The process of each traced thread.
    processes: HashMap<u32, u32>,
    grips: HashMap<u32, Grip>,
    events: Sender<Event>,
    answers: Receiver<Grip>,
}

impl Tracees {
    fn run(mut self, command: u32, stop: &AtomicBool) -> Option<ExitStatus> {
        let mut command_status = None;
        while !stop.load(Ordering::SeqCst) {
            match ptrace::wait() {
                Ok((tid, Change::Ended(status))) => {
                    let is_command = tid == command && command_status.is_none();
                    if is_command {
                        command_status = Some(status);
                    }
                    if self.processes.remove(&tid) == Some(tid) || is_command {
                        self.grips.remove(&tid);
                        let _ = self.events.send(Event::Ended(tid, status));
                    }
                }
                Ok((tid, change)) => self.stopped(tid, change),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(_) => break,
            }
        }
        command_status
    }

    fn stopped(&mut self, tid: u32, change: Change) {
        let is_new = !self.processes.contains_key(&tid);
        let process_of = || Status::of(tid).and_then(|status| status.number("Tgid")).unwrap_or(tid);
        let pid = *self.processes.entry(tid).or_insert_with(process_of);
        let (cause, signal) = match change {
            Change::Executed => (Some(Cause::Executed), 0),
            Change::Signal(HARMLESS_SIGNAL) if ptrace::signal_is_from_kernel(tid) => {
                (Some(Cause::Loaded), 0)
            }
            Change::Signal(signal) => (None, signal),
            _ => ((is_new && pid == tid).then_some(Cause::Forked), 0),
        };
        let before = self.grips.get(&pid).copied();
        let grip = match (cause, before) {
            (None | Some(Cause::Loaded), Some(Grip::Released))
            | (None, Some(Grip::WhileLoading)) => Grip::Released,
            (Some(cause), _) => {
                let _ = self.events.send(Event::Stopped(pid, cause));
                self.answers.recv().unwrap_or(Grip::Released)
            }
            (None, Some(Grip::Signals(left))) if is_for_work(signal) => {
                if left > 1 {
                    Grip::Signals(left - 1)
                } else {
                    Grip::Released
                }
            }
            (None, _) => before.unwrap_or(Grip::Signals(u32::MAX)),
        };
        self.grips.insert(pid, grip);
        if grip == Grip::Released {
            // Its other threads follow at their own next stop: stopping them now would interrupt
            // their system calls.
            self.processes.remove(&tid);
            if before != Some(grip) || cause == Some(Cause::Forked) {
                let _ = self.events.send(Event::Released(pid));
            }
            ptrace::detach(tid, signal);
        } else if change == Change::Suspended {
            ptrace::leave_suspended(tid);
        } else {
            ptrace::resume(tid, signal);
        }
    }
}

/// Signals that launchers get in the course of things are not.
fn is_for_work(signal: i32) -> bool {
    use libc::{
        SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGPIPE, SIGSTOP, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU,
        SIGWINCH,
    };
    ![
        0, SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGPIPE, SIGSTOP, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU,
        SIGWINCH,
    ]
    .contains(&signal)
}
