//! What the process used of the machine: CPU time and memory.
//!
//! JFR does not time the collector's threads. It gives the load of the whole process and of each
//! Java thread, compilers included, and what is left is nearly all the collector's.

use std::collections::HashMap;

use gcscope_model::{
    Collector, Counter, CpuUse, Interval, IntervalSet, Nanos, Owner, Record, RunInfo, Signal, Unit,
};

use super::collection::Collections;
use super::events::ChunkClock;
use super::fields::Fields;
use super::kind::Kind;
use super::losses::Stretches;
use crate::common::run::Writer;

/// The share of the process's time that JFR's sampler and the other small threads may take.
const NOISE: f64 = 0.02;

/// What a thread used since its last event, as a share of the processors that the JVM may use.
#[derive(Debug)]
struct ThreadLoad {
    time: Nanos,
    thread: i64,
    share: f64,
}

#[derive(Debug, Default)]
pub(super) struct Usage {
    /// What the process used since the event before, as a share of the whole machine.
    process: Vec<(Nanos, f64)>,
    threads: Vec<ThreadLoad>,
    starts: HashMap<i64, Nanos>,
    ends: HashMap<i64, Nanos>,
    memory: Vec<(&'static str, Nanos, u64)>,
}

impl Usage {
    pub(super) fn add(&mut self, kind: Kind, fields: &Fields<'_>, clock: ChunkClock) -> Option<()> {
        let time = clock.interval_of(fields)?.end;
        let share = |user, system| Some(fields.share(user)? + fields.share(system)?);
        match kind {
            Kind::ProcessLoad => self.process.push((time, share("jvmUser", "jvmSystem")?)),
            Kind::ThreadLoad => {
                let (thread, share) = (fields.key("eventThread")?, share("user", "system")?);
                self.threads.push(ThreadLoad { time, thread, share });
            }
            Kind::ThreadStart => _ = self.starts.insert(fields.key("thread")?, time),
            Kind::ThreadEnd => _ = self.ends.insert(fields.key("thread")?, time),
            Kind::ResidentMemory => {
                self.memory.push(("resident-memory", time, fields.size("size")?))
            }
            _ => self.memory.push(("native-memory", time, fields.size("committed")?)),
        }
        Some(())
    }

    /// Whether the recording shows `thread` starting before `time`.
    pub(super) fn saw_start(&self, thread: i64, time: Nanos) -> bool {
        self.starts.get(&thread).is_some_and(|&start| start <= time)
    }

    /// `machine` is its number of processors. Without `has_lifetimes`, threads cannot be timed.
    pub(super) fn write(
        mut self,
        (machine, has_lifetimes): (Option<u32>, bool),
        collections: &Collections,
        gaps: &Stretches,
        out: &mut Writer<'_>,
    ) {
        self.memory.sort_by_key(|&(_, time, _)| time);
        for &(name, time, bytes) in &self.memory {
            let counter = Counter::gauge(out.intern(name.as_bytes()), Unit::Bytes);
            out.push(Record::Counter(counter.sample(Owner::Run, Some(time), bytes)));
        }
        let Some(machine) = machine else { return };
        self.process.sort_by_key(|&(time, _)| time);
        self.threads.sort_by_key(|load| load.time);
        let process = self.process.windows(2).map(|pair| {
            let interval = Interval::new(pair[0].0, pair[1].0);
            (interval, pair[1].1 * f64::from(machine))
        });
        let process: Vec<_> = process.filter(|(interval, _)| !gaps.touch(*interval)).collect();
        let info = &out.run.info;
        let pauses_tell_all = matches!(info.collector, Collector::Serial | Collector::Parallel)
            && info.coverage.has(Signal::Cpu);
        let split =
            (has_lifetimes && !pauses_tell_all).then(|| self.split(&process, collections, info));
        let stretches = split.flatten().unwrap_or_else(|| {
            let unsplit = |&(interval, cores): &(Interval, f64)| {
                let mut used = CpuUse::new(interval);
                used.process = Some((cores * interval.length() as f64) as Nanos);
                used
            };
            process.iter().map(unsplit).collect()
        });
        stretches.into_iter().for_each(|used| out.push(Record::Cpu(used)));
    }

    /// The collector's time and the process's, from each round of thread loads to the next. `None`
    /// if the collector cannot account for what is left, as where native libraries run threads.
    fn split(
        &self,
        process: &[(Interval, f64)],
        collections: &Collections,
        info: &RunInfo,
    ) -> Option<Vec<CpuUse>> {
        let capacity = Capacity::of(collections, info)?;
        let (mut stretches, mut sums) = (Vec::new(), [0.0; 4]);
        for (interval, java) in self.of_java_threads(f64::from(info.cpus?)) {
            let Some(all) = integrate(process, interval) else { continue };
            let (least, most) = capacity.within(interval);
            for (sum, own) in sums.iter_mut().zip([all, all - java, least, most]) {
                *sum += own;
            }
            stretches.push((interval, all, (all - java).max(0.0)));
        }
        let [all, rest, least, most] = sums;
        if stretches.is_empty() || !(least - NOISE * all..=most + NOISE * all).contains(&rest) {
            return None;
        }
        // Errors of one stretch cancel in the next, so it is the sum that is kept within bounds.
        let positive: f64 = stretches.iter().map(|&(_, _, rest)| rest).sum();
        let scale = if positive > 0.0 { rest.min(most).max(least) / positive } else { 0.0 };
        let stretches = stretches.into_iter().map(|(interval, all, rest)| {
            let mut used = CpuUse::new(interval);
            (used.process, used.gc) = (Some(all as Nanos), Some((rest * scale) as Nanos));
            used
        });
        Some(stretches.collect())
    }

    /// Each time between two rounds, with the CPU time of all Java threads in it.
    fn of_java_threads(&self, processors: f64) -> Vec<(Interval, f64)> {
        // A round stamps all its events alike. A thread also writes one of its own as it ends.
        let is_in_round =
            |load: &&ThreadLoad| self.ends.get(&load.thread).is_none_or(|&end| load.time < end);
        let mut rounds: Vec<_> =
            self.threads.iter().filter(is_in_round).map(|load| load.time).collect();
        rounds.dedup();
        let mut periods: Vec<_> = rounds.windows(2).map(|pair| pair[1] - pair[0]).collect();
        periods.sort_unstable();
        let period = periods.get(periods.len().saturating_sub(1) / 2).copied().unwrap_or(0);
        let until = |time| self.threads.partition_point(|load| load.time <= time);
        let between = rounds.windows(2).map(|pair| Interval::new(pair[0], pair[1]));
        // A round in which no thread had worked leaves no event, though the next counts from it.
        let between = between.filter(|interval| interval.length() < period + period / 2);
        let used = |interval: Interval| {
            let loads = self.threads[until(interval.start)..until(interval.end)].iter();
            let each = loads.map(|load| {
                let start = self.starts.get(&load.thread).copied().max(Some(interval.start));
                load.share * Interval::new(start.unwrap_or(0), load.time).length() as f64
            });
            (interval, each.sum::<f64>() * processors)
        };
        between.map(used).collect()
    }
}

/// The CPU time in `interval`, from stretches with the cores that each kept busy.
fn integrate(stretches: &[(Interval, f64)], interval: Interval) -> Option<f64> {
    let later = &stretches[stretches.partition_point(|(own, _)| own.end <= interval.start)..];
    let inside = later.iter().take_while(|(own, _)| own.start < interval.end);
    let (time, cpu) = inside.fold((0.0, 0.0), |(time, cpu), &(own, cores)| {
        let length = own.intersection(interval).map_or(0, Interval::length) as f64;
        (time + length, cpu + cores * length)
    });
    // The two kinds of event come from one timer, but not in one instant.
    let length = interval.length() as f64;
    (time > 0.0 && time >= 0.95 * length).then(|| cpu * length / time)
}

/// When the collector worked, and on how many threads at most.
struct Capacity {
    working: [(IntervalSet, f64); 2],
    /// When each pause that states its CPU time ended, with that time.
    stated: Vec<(Nanos, Nanos)>,
}

impl Capacity {
    fn of(collections: &Collections, info: &RunInfo) -> Option<Self> {
        let all = || collections.values();
        let paused = all().flat_map(|found| &found.pauses).map(|pause| pause.stamp.interval);
        let paused: IntervalSet = paused.collect();
        let running: IntervalSet = all().map(|found| found.seen.interval).collect();
        let stated = all().flat_map(|found| &found.cpu_times);
        let mut stated: Vec<_> =
            stated.map(|&(end, cpu)| (end, cpu.user.saturating_add(cpu.system))).collect();
        stated.sort_unstable();
        // Generational ZGC has that many threads for each generation.
        let generations = if info.collector == Collector::ZgcGenerational { 2 } else { 1 };
        let threads = |count: u32| Some(f64::from(count.max(1).min(info.cpus?)));
        let beside = threads(info.concurrent_workers.unwrap_or(1).saturating_mul(generations))?;
        let in_pauses = threads(info.parallel_workers.unwrap_or(1))?;
        Some(Self { working: [(running.without(&paused), beside), (paused, in_pauses)], stated })
    }

    /// The least and the most CPU time that it can have used in `interval`.
    fn within(&self, interval: Interval) -> (f64, f64) {
        let until = |time| self.stated.partition_point(|&(end, _)| end <= time);
        let stated = self.stated[until(interval.start)..until(interval.end)].iter();
        let least: f64 = stated.map(|&(_, cpu)| cpu as f64).sum();
        let most =
            self.working.iter().map(|(when, threads)| when.length_in(interval) as f64 * threads);
        (least, most.sum::<f64>().max(least))
    }
}
