//! Turns the samples of one process into records on the clock of its run.

use std::collections::VecDeque;

use gcscope_capture::{Machine, State, Threads};
use gcscope_model::{
    Activity, Counter, CpuUse, Interval, MachineUse, Nanos, Owner, Quota, Record, RunId, Sink,
    ThreadState, ThreadUse, Unit,
};

use super::{LATEST, nanos};
use crate::common::plausible::LONGEST;

/// About ten minutes of them.
const MAX_HELD: usize = 600;

/// Whether its times are in range, and no sum of such samples is near overflowing.
pub(super) fn is_plausible(sample: &Machine) -> bool {
    let threads = sample.threads.iter();
    let sums = threads.clone().flat_map(|it| {
        [it.running_ns, it.waiting_ns, it.throttled_ns, it.helpers_ns, it.precision_ns]
    });
    let ends =
        threads.flat_map(|it| it.stretches.iter().map(|it| it.end_ns).chain([it.watched_ns]));
    (sample.since_ns..LATEST).contains(&sample.time_ns)
        && sample.figures().into_iter().flatten().chain(sums).all(|amount| amount < LONGEST)
        && ends.max() < Some(LATEST)
}

/// How samples fit a run.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    /// The capture's time at which the run's clock reads zero.
    pub(super) origin: Nanos,
    /// How far that may be off. `None` if threads' states cannot be matched with its pauses.
    pub(super) error: Option<Nanos>,
    /// The runtime accounts for the collector's CPU time itself.
    pub(super) has_cpu: bool,
}

impl Placing {
    fn interval(self, start_ns: u64, end_ns: u64) -> Interval {
        let [start, end] = [start_ns, end_ns].map(|time| nanos(time).saturating_sub(self.origin));
        Interval::new(start, end)
    }
}

#[derive(Default)]
pub(super) struct Samples {
    held: VecDeque<Machine>,
    /// The end of the last one.
    reached_ns: u64,
    /// How many CPUs the process could use: as in a JVM, a quota counts rounded up.
    pub(super) cpus: Option<u32>,
}

impl Samples {
    pub(super) fn hold(&mut self, sample: Machine) {
        if sample.since_ns < self.reached_ns {
            return;
        }
        let limits = sample.cpus.into_iter().chain(sample.quota.map(|it| it.div_ceil(1000)));
        self.cpus = limits.min().and_then(|cpus| cpus.try_into().ok()).or(self.cpus);
        self.reached_ns = sample.time_ns;
        self.held.drain(..self.held.len().saturating_sub(MAX_HELD - 1));
        self.held.push_back(sample);
    }

    pub(super) fn is_full(&self) -> bool {
        self.held.len() == MAX_HELD
    }

    pub(super) fn release(
        &mut self,
        placing: Placing,
        worker_of: impl Fn(u32) -> Option<u32>,
        (run, sink): (RunId, &mut dyn Sink),
    ) {
        for sample in self.held.drain(..) {
            let stretches = sample.threads.iter().flat_map(|threads| &threads.stretches);
            for stretch in stretches.filter(|_| placing.error.is_some()) {
                let activity = match stretch.state {
                    State::Running => Activity::Running,
                    State::Waiting => Activity::Waiting,
                    State::Throttled => Activity::Throttled,
                };
                let interval = placing.interval(stretch.start_ns, stretch.end_ns);
                let mut state = ThreadState::new(interval, stretch.tid, activity);
                state.worker = worker_of(stretch.tid);
                sink.push(run, Record::ThreadState(state));
            }
            let used = machine_use(&sample, placing);
            sink.push(run, Record::Machine(used));
            if !placing.has_cpu {
                let mut cpu = CpuUse::new(used.interval);
                let own = used.threads.filter(|threads| threads.are_dedicated);
                (cpu.gc, cpu.process) = (own.map(|it| it.running + it.helpers), used.process);
                sink.push(run, Record::Cpu(cpu));
            }
            for (name, unit, value) in [
                ("resident-memory", Unit::Bytes, sample.resident),
                ("swapped-memory", Unit::Bytes, sample.swapped.filter(|&bytes| bytes > 0)),
                ("minor-faults", Unit::Count, sample.minor_faults),
                ("major-faults", Unit::Count, sample.major_faults),
            ] {
                let Some(value) = value else { continue };
                let counter = if unit == Unit::Bytes { Counter::gauge } else { Counter::total };
                let counter = counter(sink.intern(name.as_bytes()), unit);
                let time = Some(used.interval.end);
                sink.push(run, Record::Counter(counter.sample(Owner::Run, time, value)));
            }
        }
    }
}

fn machine_use(sample: &Machine, placing: Placing) -> MachineUse {
    let thread_use = |threads: &Threads| {
        let mut used = ThreadUse::default();
        [used.running, used.waiting, used.throttled, used.helpers] =
            [threads.running_ns, threads.waiting_ns, threads.throttled_ns, threads.helpers_ns]
                .map(nanos);
        used.are_dedicated = threads.are_dedicated;
        used.watched = placing.error.map(|_| placing.interval(threads.watched_ns, sample.time_ns));
        used.precision = nanos(threads.precision_ns).max(placing.error.unwrap_or(0));
        used
    };
    let quota = |millicpus| {
        let (periods, throttled_periods) = sample.periods.zip(sample.throttled_periods)?;
        Some(Quota { millicpus, periods, throttled_periods })
    };
    let mut used = MachineUse::new(placing.interval(sample.since_ns, sample.time_ns));
    used.cpus = sample.cpus.and_then(|cpus| cpus.try_into().ok());
    (used.process, used.others) = (sample.cpu_ns.map(nanos), sample.others_ns.map(nanos));
    (used.quota, used.threads) =
        (sample.quota.and_then(quota), sample.threads.as_ref().map(thread_use));
    (used.major_faults, used.swapped) = (sample.major_faults, sample.swapped);
    used
}
