//! Samples what the machine does to one process: `threads` follows those that collect, `cgroup` its
//! limits, and `usage` its CPU time and memory.

mod cgroup;
mod thread;
mod threads;
mod usage;

use std::fs::File;
use std::os::unix::fs::FileExt;

use gcscope_capture::{MAX_STRETCHES, Machine, Record};
use gcscope_model::launch::GcThreads;

use self::cgroup::Quotas;
pub(super) use self::cgroup::memory_limit;
use self::threads::Threads;
use self::usage::Usage;
use super::journal::Journal;
use super::sys::process::clock_ns;

const MILLISECOND: u64 = 1_000_000;
const SECOND: u64 = 1000 * MILLISECOND;
const POLL_NS: u64 = 10 * MILLISECOND;
/// Samples are this short while the recording is young, or the process waits for pages.
const MIN_SAMPLE_NS: u64 = 100 * MILLISECOND;
const MAX_SAMPLE_NS: u64 = SECOND;
/// By this age a runtime that has GC threads has started one.
const START_UP_NS: u64 = 2 * SECOND;
/// Polls are put off so that they take at most one part in this many of the process's CPUs.
const COST_RATIO: u64 = 200;
/// A process that may use more CPUs than this is seldom using them all.
const MAX_BUDGET_CPUS: u64 = 4;

/// The present text of an open file in `/proc` or `/sys`, which is far cheaper than opening it.
fn read_again<'a>(file: &File, buffer: &'a mut [u8]) -> Option<&'a str> {
    let length = file.read_at(buffer, 0).ok()?;
    // A process's name need not be UTF-8.
    buffer[..length].iter_mut().for_each(|byte| *byte = if byte.is_ascii() { *byte } else { b'?' });
    str::from_utf8(&buffer[..length]).ok()
}

/// What the session knows of the process.
pub(super) struct Target {
    pub(super) names: GcThreads,
    pub(super) is_from_start: bool,
    /// Its hits give threads the ids that they have in its own namespace.
    pub(super) has_inner_ids: bool,
    /// Its work packets are recorded, so short stretches matter.
    pub(super) has_packets: bool,
    /// Those are run by threads that do nothing else.
    pub(super) has_packet_runners: bool,
}

pub(super) struct Sampler {
    pid: u32,
    usage: Usage,
    quotas: Quotas,
    threads: Option<Threads>,
    began_ns: u64,
    /// When the sample that is being made began.
    since_ns: u64,
    polled_ns: u64,
    memory_polled_ns: u64,
    /// When the polls so far will have been paid for.
    paid_ns: u64,
}

impl Sampler {
    /// `started_ns` is when the process started, if it has been recorded since.
    pub(super) fn new(pid: u32, started_ns: Option<u64>, journal: &Journal) -> Option<Self> {
        let (usage, now) = (Usage::of(pid, started_ns.is_some())?, journal.now());
        let mut quotas = Quotas::default();
        quotas.refresh(pid);
        Some(Self {
            pid,
            usage,
            quotas,
            threads: Threads::of(pid),
            began_ns: now,
            since_ns: started_ns.map_or(now, |started| started.min(now)),
            polled_ns: now,
            memory_polled_ns: 0,
            paid_ns: 0,
        })
    }

    pub(super) fn note_packet_runner(&mut self, tid: u32) {
        self.threads.iter_mut().for_each(|threads| _ = threads.packet_runners.insert(tid));
    }

    pub(super) fn is_due(&self, now: u64) -> bool {
        // The recorder's own tick is not exact.
        let is_first = self.polled_ns == self.began_ns;
        is_first || now >= self.paid_ns.max(self.polled_ns + POLL_NS - MILLISECOND)
    }

    /// Looks at the process, and writes a sample if one is complete or this `is_last`.
    pub(super) fn poll(&mut self, target: &Target, is_last: bool, journal: &mut Journal) {
        let cost_before = clock_ns(libc::CLOCK_THREAD_CPUTIME_ID);
        let (last, now) = (self.polled_ns, journal.now());
        self.usage.poll_cpu();
        let is_exact = self.threads.as_mut().is_none_or(|it| it.poll(last..now, target, journal));
        // After the threads, so that a stop is known no later than the waits that it caused.
        self.polled_ns = journal.now();
        let stopped_ns = self.quotas.poll(last..self.polled_ns);
        if let Some(threads) = &mut self.threads {
            // A recorder in the same group is stopped too, and misses nothing meanwhile.
            let error_ns = (now - last).saturating_sub(stopped_ns).max(POLL_NS);
            threads.settle(&self.quotas.stops, if is_exact { 0 } else { error_ns });
        }

        let is_complete = is_last || self.is_complete(target);
        if is_complete || now >= self.memory_polled_ns + MIN_SAMPLE_NS {
            self.memory_polled_ns = now;
            self.usage.poll_memory();
        }
        if is_complete {
            self.write(target, journal);
        }
        let cost_ns = (clock_ns(libc::CLOCK_THREAD_CPUTIME_ID) - cost_before) as u64;
        let of_quota = self.quotas.millicpus().map(|it| it / 1000);
        let cpus = self.usage.cpus().into_iter().chain(of_quota).min().unwrap_or(1);
        // Time that was saved up pays for a rare costly poll, such as the first.
        self.paid_ns = self.paid_ns.max(self.polled_ns.saturating_sub(2 * SECOND))
            + (cost_ns * COST_RATIO / cpus.clamp(1, MAX_BUDGET_CPUS)).min(SECOND / 2);
    }

    fn is_complete(&self, target: &Target) -> bool {
        let (age, length) = (self.polled_ns - self.began_ns, self.polled_ns - self.since_ns);
        let threads = self.threads.as_ref();
        let awaits_workers = age < START_UP_NS
            && !target.names.workers.is_empty()
            && threads.is_some_and(|threads| !threads.has_workers());
        let wanted = if self.usage.has_major_faults() { 0 } else { age / 10 };
        target.has_packets && threads.is_some_and(|it| it.stretch_count() > MAX_STRETCHES / 2)
            || !awaits_workers && length >= wanted.clamp(MIN_SAMPLE_NS, MAX_SAMPLE_NS)
    }

    fn write(&mut self, target: &Target, journal: &mut Journal) {
        let since_ns = std::mem::replace(&mut self.since_ns, self.polled_ns);
        let mut sample = Machine::new(self.pid, since_ns, self.polled_ns);
        self.usage.take(&mut sample);
        sample.threads =
            self.threads.as_mut().and_then(|it| it.take(since_ns..self.polled_ns, target));
        let counted = self.quotas.take_counted();
        // Without the quota, throttling would pass for the doing of other processes.
        sample.others_ns = sample.others_ns.filter(|_| !self.quotas.are_hidden);
        sample.quota = self.quotas.millicpus();
        sample.periods = sample.quota.map(|_| counted.periods);
        sample.throttled_periods = sample.quota.map(|_| counted.throttled_periods);
        self.quotas.refresh(self.pid);
        journal.push(Record::Machine(sample));
    }
}
