//! A process that is recorded, or that may yet turn out to be worth recording.

use std::collections::HashMap;
use std::io;
use std::rc::Rc;
use std::thread::JoinHandle;

use gcscope_capture::{Attached, Process, Record};
use gcscope_model::{is_gc_option, launch};

use super::bpf::{Link, Pids, Scope};
use super::journal::Journal;
use super::log::Log;
use super::machine::{Sampler, memory_limit};
use super::probes::Probes;
use super::procfs::{self, Stat, Status};
use super::service::Events;
use crate::Error;
use crate::elf::{Binary, Runtime};

#[derive(Default)]
pub(super) enum Logging {
    #[default]
    Off,
    Starting(JoinHandle<io::Result<Log>>),
    On(Log),
    /// It sends its events over a socket.
    Sending(Events),
    /// Its lines come through the hooks' log.
    Hooked,
    Impossible,
}

#[derive(Default)]
pub(super) struct Followed {
    pub(super) pid: u32,
    /// `None` if it had ended when it was first seen.
    pub(super) stat: Option<Stat>,
    /// The tracer stops it whenever it loads anything, and reports its end.
    pub(super) is_traced: bool,
    pub(super) from_start: bool,
    /// It has the libraries of its parent and may be about to drop them, so only a hit shows that it
    /// is worth a place in the capture.
    pub(super) may_be_a_copy: bool,
    pub(super) is_announced: bool,
    pub(super) has_been_announced: bool,
    pub(super) detects_leaks: bool,
    pub(super) checked_ns: u64,
    pub(super) code_size: [Option<u32>; 2],
    /// By inode, what it has loaded since its last exec.
    pub(super) loaded: HashMap<u64, Option<Rc<Binary>>>,
    /// Links last through an exec.
    pub(super) attachments: Vec<Attachment>,
    pub(super) loader_hook: Option<(Rc<Binary>, Link)>,
    pub(super) logging: Logging,
    /// What a hook in it has told.
    pub(super) facts: Process,
    /// How it looked when it loaded its runtime.
    pub(super) seen: Option<launch::Process>,
    /// The runtime of the program that it was started with, which may end before it is looked at.
    pub(super) expected: Option<Runtime>,
    pub(super) sampler: Option<Sampler>,
}

pub(super) struct Attachment {
    pub(super) binary: Rc<Binary>,
    pub(super) links: Vec<Link>,
    pub(super) probes: Vec<u32>,
    pub(super) time_ns: u64,
}

impl Followed {
    pub(super) fn new(pid: u32) -> Self {
        Self { pid, stat: Stat::of(pid), ..Self::default() }
    }

    pub(super) fn is_alive(&self) -> bool {
        self.stat
            .zip(Stat::of(self.pid))
            .is_some_and(|(then, now)| then.start_ticks == now.start_ticks)
    }

    pub(super) fn binaries(&self) -> impl Iterator<Item = &Rc<Binary>> {
        self.loaded.values().flatten()
    }

    pub(super) fn runtime(&self) -> Option<&Runtime> {
        let runtimes = self.binaries().filter_map(|binary| binary.runtime.as_ref());
        runtimes.min_by_key(|runtime| runtime.rank).or(self.expected.as_ref())
    }

    /// With a binary as the target, what a process has loaded is not looked at.
    pub(super) fn any_runtime(&self) -> Option<&Runtime> {
        self.runtime().or_else(|| self.attachments.iter().find_map(|it| it.binary.runtime.as_ref()))
    }

    pub(super) fn is_attached_to(&self, binary: &Rc<Binary>) -> bool {
        self.attachments.iter().any(|attachment| Rc::ptr_eq(&attachment.binary, binary))
    }

    pub(super) fn runs_probes(&self) -> bool {
        self.binaries().any(|binary| self.is_attached_to(binary))
    }

    pub(super) fn attach(
        &mut self,
        binary: &Rc<Binary>,
        probes: &mut Probes,
        journal: &mut Journal,
    ) -> Result<(), Error> {
        let inner = Status::of(self.pid)
            .and_then(|status| status.inner_pid())
            .ok_or(Error::NoProcess(self.pid))?;
        let scope = Scope {
            namespace: procfs::pid_namespace(self.pid),
            process: Some(Pids { outer: self.pid, inner }),
        };

        let action = format!("attach to {} in process {}", binary.path.display(), self.pid);
        let (links, probes) =
            probes.attach(binary, scope, journal).map_err(Error::system(action))?;
        let time_ns = journal.now();
        if self.is_announced {
            journal.push(Record::Attached(Attached::new(time_ns, self.pid, probes.clone())));
        }
        self.attachments.push(Attachment { binary: binary.clone(), links, probes, time_ns });
        Ok(())
    }

    pub(super) fn take_links(&mut self) -> Vec<Link> {
        let links = self
            .attachments
            .iter_mut()
            .flat_map(|attachment| std::mem::take(&mut attachment.links));
        links.chain(self.loader_hook.take().map(|(_, link)| link)).collect()
    }

    pub(super) fn started_ns(&self, journal: &Journal) -> Option<i64> {
        self.stat.map(|stat| journal.now() as i64 - stat.age_ns())
    }

    /// Gives it its place in the capture.
    pub(super) fn announce(&mut self, journal: &mut Journal) {
        if std::mem::replace(&mut self.is_announced, true) {
            return;
        }
        journal.status.processes +=
            u64::from(!std::mem::replace(&mut self.has_been_announced, true));
        let started_ns = self.started_ns(journal);
        let began = match self.attachments.first() {
            Some(attachment) => attachment.time_ns.max(started_ns.unwrap_or(0).max(0) as u64),
            None => journal.now(),
        };
        let mut process = self.facts.clone();
        (process.time_ns, process.pid) = (began, self.pid);
        (process.started_ns, process.from_start) = (started_ns, self.from_start);
        let runtime = self.any_runtime();
        process.version = process.version.or_else(|| runtime?.version.clone());
        if let Some(seen) = self.stat.and_then(|_| procfs::process(self.pid)).or(self.seen.clone())
        {
            process.executable = seen.executable.display().to_string();
            process.options.extend(runtime.iter().flat_map(|it| it.launcher.options(&seen)));
        }
        process.memory_limit = self.stat.and_then(|_| memory_limit(self.pid));
        process.is_logged_live = matches!(self.logging, Logging::Hooked);
        process.options.retain(|option| is_gc_option(option));
        journal.push(Record::Process(process));
        // A process that is logged may have links left from the program that it replaced.
        let is_logged =
            matches!(self.logging, Logging::On(_) | Logging::Sending(_) | Logging::Hooked);
        for attachment in self.attachments.iter().filter(|_| !is_logged) {
            let time_ns = attachment.time_ns.max(began);
            journal.push(Record::Attached(Attached::new(
                time_ns,
                self.pid,
                attachment.probes.clone(),
            )));
        }
    }
}
