//! Finds the threads of a process that collect, and follows them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::MetadataExt;

use gcscope_capture::{self as capture, MAX_STRETCHES, State};
use gcscope_model::launch::GcThreads;

use super::cgroup::Stop;
use super::thread::{Thread, Totals, thin};
use super::{MILLISECOND, POLL_NS, SECOND, Target};
use crate::linux::journal::Journal;
use crate::linux::procfs::{self, Status};
use crate::linux::sys::switches::Switches;

/// A program with more threads than this, and none for GC alone, is too costly to follow.
const MAX_PROGRAM_THREADS: usize = 256;
/// Each switch record costs the thread a little, so a busier one of the program's is only polled.
const MAX_SWITCHES_A_SECOND: u64 = 10_000;
/// A thread names itself soon after it starts. Its name is read at each of these ages.
const NAMING_AGES_NS: [u64; 5] = [0, POLL_NS, 5 * POLL_NS, SECOND / 4, 2 * SECOND];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Worker,
    /// The collector's, but not at work in pauses. Only its CPU time counts.
    Helper,
    Program,
}

struct Member {
    role: Role,
    /// The id that hits give it.
    id: u32,
    found_ns: u64,
    times_named: usize,
    /// All of its life lies within the recording.
    is_new: bool,
    has_ended: bool,
    thread: Option<Thread>,
}

pub(super) struct Threads {
    pid: u32,
    tasks: File,
    /// The directory's count of links, which changes with the number of threads.
    links: u64,
    members: BTreeMap<u32, Member>,
    /// The ids of those that have run work packets.
    pub(super) packet_runners: BTreeSet<u32>,
    has_workers: bool,
    /// Of the sample that is being made.
    watched_ns: Option<u64>,
    precision_ns: u64,
    is_incomplete: bool,
}

impl Threads {
    /// `None` if the kernel does not count how long threads wait.
    pub(super) fn of(pid: u32) -> Option<Self> {
        Totals::read(&File::open("/proc/self/schedstat").ok()?).filter(|it| it.running > 0)?;
        Some(Self {
            pid,
            tasks: File::open(procfs::path(pid, "task")).ok()?,
            links: 0,
            members: BTreeMap::new(),
            packet_runners: BTreeSet::new(),
            has_workers: false,
            watched_ns: None,
            precision_ns: 0,
            is_incomplete: false,
        })
    }

    pub(super) fn has_workers(&self) -> bool {
        self.has_workers
    }

    pub(super) fn stretch_count(&self) -> usize {
        let threads = self.members.values().filter_map(|member| member.thread.as_ref());
        threads.map(|thread| thread.history.stretches.len()).sum()
    }

    /// Returns false if some time was placed by guessing.
    pub(super) fn poll(&mut self, poll: Range<u64>, target: &Target, journal: &Journal) -> bool {
        let mut is_exact = true;
        for Member { role, thread, .. } in self.members.values_mut() {
            let Some(thread) = thread else { continue };
            is_exact &= thread.poll(poll.clone(), journal) || *role == Role::Helper;
        }
        let links = self.tasks.metadata().map_or(self.links, |tasks| tasks.nlink());
        if std::mem::replace(&mut self.links, links) != links {
            self.list(poll.end, target);
        }
        self.name(poll.end, target.names);
        self.adopt(journal);
        self.watched_ns.get_or_insert(journal.now());
        is_exact
    }

    /// Ends a poll that began with [`poll`](Self::poll), and whose guesses are good to `error_ns`.
    pub(super) fn settle(&mut self, stops: &VecDeque<Stop>, error_ns: u64) {
        self.precision_ns = self.precision_ns.max(error_ns);
        let threads = self.members.values_mut().filter_map(|member| member.thread.as_mut());
        threads.for_each(|thread| thread.history.blame(stops));
    }

    fn list(&mut self, now: u64, target: &Target) {
        let entries = fs::read_dir(procfs::path(self.pid, "task")).into_iter().flatten().flatten();
        let tids = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
        let tids: BTreeSet<u32> = tids.collect();
        self.members.iter_mut().for_each(|(tid, member)| member.has_ended = !tids.contains(tid));
        let inner = |tid| Status::of(tid)?.inner_tid();
        let is_nested = target.has_inner_ids && inner(self.pid) != Some(self.pid);
        for tid in tids {
            self.members.entry(tid).or_insert_with(|| Member {
                role: Role::Program,
                id: is_nested.then(|| inner(tid)).flatten().unwrap_or(tid),
                found_ns: now,
                times_named: 0,
                is_new: target.is_from_start || self.watched_ns.is_some(),
                has_ended: false,
                thread: None,
            });
        }
    }

    /// Names are only compared. They may be the program's secrets, and none is kept.
    fn name(&mut self, now: u64, names: GcThreads) {
        for (tid, member) in self.members.iter_mut().filter(|(_, it)| it.role == Role::Program) {
            let ages = NAMING_AGES_NS.partition_point(|age| member.found_ns + age <= now);
            if self.packet_runners.contains(&member.id) {
                member.role = Role::Worker;
            } else if std::mem::replace(&mut member.times_named, ages) < ages
                && !(names.workers.is_empty() && names.helpers.is_empty())
                && let Some(name) = procfs::read_text(self.pid, &format!("task/{tid}/comm"))
            {
                let is_among = |all: &[&str]| all.iter().any(|start| name.starts_with(start));
                if is_among(names.workers) {
                    member.role = Role::Worker;
                } else if is_among(names.helpers) {
                    member.role = Role::Helper;
                }
            }
            self.has_workers |= member.role == Role::Worker;
        }
    }

    /// Begins to follow those that may collect. What they did before gets no stretches.
    fn adopt(&mut self, journal: &Journal) {
        let is_crowd = self.members.len() > MAX_PROGRAM_THREADS;
        let follows_program = !self.has_workers && !is_crowd;
        self.is_incomplete |= !self.has_workers && is_crowd;
        for (&tid, member) in &mut self.members {
            let is_wanted = member.role != Role::Program || follows_program;
            if member.thread.is_some() || member.has_ended || !is_wanted {
                continue;
            }
            let switches = (member.role != Role::Helper).then(|| Switches::of(tid).ok()).flatten();
            let schedstat = File::open(procfs::path(self.pid, &format!("task/{tid}/schedstat")));
            let now = journal.now();
            member.thread =
                schedstat.ok().and_then(|it| Thread::new(it, member.id, member.is_new, now));
            member.has_ended = member.thread.is_none();
            if let Some(thread) = &mut member.thread {
                thread.switches = switches;
            }
        }
    }

    /// What they did during `sample`. `None` if not all were followed.
    pub(super) fn take(&mut self, sample: Range<u64>, target: &Target) -> Option<capture::Threads> {
        let (mut all, mut stretches) = (capture::Threads::default(), Vec::new());
        let length = sample.end - sample.start;
        all.are_dedicated = self.has_workers || target.has_packet_runners;
        for Member { role, thread: followed, .. } in self.members.values_mut() {
            let Some(thread) = followed else { continue };
            let (totals, own) = (std::mem::take(&mut thread.totals), thread.history.take());
            let switch_count = std::mem::take(&mut thread.switch_count);
            let is_costly = switch_count * SECOND > MAX_SWITCHES_A_SECOND * length.max(POLL_NS);
            if *role == Role::Helper || *role == Role::Program && is_costly && !target.has_packets {
                thread.switches = None;
            }
            match role {
                Role::Helper => all.helpers_ns += totals.running,
                Role::Program if self.has_workers => *followed = None,
                Role::Program if all.are_dedicated => {}
                Role::Program | Role::Worker => {
                    all.running_ns += totals.running;
                    all.waiting_ns += totals.waiting;
                    stretches.extend(own);
                }
            }
        }
        self.members.retain(|_, member| !member.has_ended);
        // A thread may have begun just as another ended.
        self.links = 0;

        let throttled = stretches.iter().filter(|it| it.state == State::Throttled);
        all.throttled_ns =
            throttled.map(|it| it.end_ns - it.start_ns).sum::<u64>().min(all.waiting_ns);
        let (mut grain_ns, a_second) = match all.are_dedicated {
            _ if target.has_packets => (2000, u64::from(u32::MAX)),
            true => (20_000, 1000),
            false => (MILLISECOND, 200),
        };
        let room =
            (a_second * length.clamp(SECOND / 2, 4 * SECOND) / SECOND).min(MAX_STRETCHES as u64);
        all.stretches = thin(&stretches, grain_ns);
        while all.stretches.len() as u64 > room {
            grain_ns *= 2;
            all.stretches = thin(&stretches, grain_ns);
        }
        all.precision_ns = grain_ns.max(std::mem::take(&mut self.precision_ns));
        all.watched_ns = self.watched_ns?.max(sample.start);
        (!std::mem::take(&mut self.is_incomplete)).then_some(all)
    }
}
