//! What the machine did: how GC threads spent each pause, and who kept them from running.

pub(crate) mod cpu;
mod packets;
mod pauses;

use gcscope_model::{Activity, Interval, MachineUse, Nanos, Pause, Quota, Trace};

pub use self::packets::WorkerStates;
use crate::Pauses;
use crate::durations::total;
use crate::range::View;

/// Other processes crowd a process once they take this share of its CPUs.
const CROWDING: f64 = 0.15;

/// Some time, by what threads were doing in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct States {
    /// On a CPU.
    pub running: Nanos,
    /// Ready, while its CPUs were busy.
    pub waiting: Nanos,
    /// Ready, while its container had used up its CPU quota.
    pub throttled: Nanos,
    /// Waiting for anything else: work, a lock, a page or a disk.
    pub blocked: Nanos,
}

impl States {
    /// The time ready but not running, whatever the reason.
    pub fn without_cpu(self) -> Nanos {
        self.waiting.saturating_add(self.throttled)
    }

    /// The time not blocked.
    pub fn ready(self) -> Nanos {
        self.running.saturating_add(self.without_cpu())
    }

    /// All of it.
    pub fn total(self) -> Nanos {
        self.ready().saturating_add(self.blocked)
    }

    fn add(&mut self, activity: Activity, time: Nanos) {
        let part = match activity {
            Activity::Running => &mut self.running,
            Activity::Throttled => &mut self.throttled,
            _ => &mut self.waiting,
        };
        *part = part.saturating_add(time);
    }

    fn plus(self, other: Self) -> Self {
        Self {
            running: self.running.saturating_add(other.running),
            waiting: self.waiting.saturating_add(other.waiting),
            throttled: self.throttled.saturating_add(other.throttled),
            blocked: self.blocked.saturating_add(other.blocked),
        }
    }

    /// One thread's, made to add up to `length`. Running is kept first, so no wait is overstated.
    fn filling(self, length: Nanos) -> Self {
        let running = self.running.min(length);
        let throttled = self.throttled.min(length - running);
        let waiting = self.waiting.min(length - running - throttled);
        Self { running, waiting, throttled, blocked: length - running - throttled - waiting }
    }
}

/// Time that the machine took, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lost {
    /// To the container's CPU quota.
    pub throttling: Nanos,
    /// To other processes on the same CPUs.
    pub crowding: Nanos,
    /// To reading pages back in.
    pub paging: Nanos,
}

/// A pause whose threads' states are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SplitPause {
    /// The pause itself.
    pub pause: Pause,
    /// Summed over the threads that took part in it.
    pub threads: States,
    /// Its own length, shared out in the same proportions. It is blocked only where all were.
    pub elapsed: States,
    /// How much shorter it could have been.
    pub lost: Lost,
    /// The process's, if they were counted.
    pub major_faults: Option<u64>,
}

/// What the kernel says of a run.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scheduling {
    /// Those that are long enough, against the precision of the record, to be split. In order.
    pub pauses: Vec<SplitPause>,
    /// The sum of their [`SplitPause::threads`]. `None` if there are none.
    pub in_pauses: Option<States>,
    /// The sum of their lengths.
    pub paused: Nanos,
    /// The sum of their [`SplitPause::lost`].
    pub lost: Lost,
    /// The major page faults in all pauses.
    pub major_faults: Option<u64>,
    /// Whether the threads are the collector's own, and not the program's. `None` without threads.
    pub are_dedicated: Option<bool>,
    /// Their time in and out of pauses. None of it is blocked.
    pub throughout: States,
    /// The part of the waiting in `throughout` that other processes account for.
    pub crowded_out: Nanos,
    /// How many CPUs the process could run on.
    pub cpus: Option<u32>,
    /// The share of them that other processes used, from 0 to 1.
    pub others_share: Option<f64>,
    /// The container's tightest CPU quota, with the periods under any.
    pub quota: Option<Quota>,
    /// The most that the process had in swap, in bytes.
    pub swapped: Option<u64>,
    /// Work packets by short type, those that were held up the longest first.
    pub packets: Vec<(String, States)>,
}

impl Scheduling {
    /// `None` if `pause` could not be split.
    pub fn of(&self, pause: &Pause) -> Option<&SplitPause> {
        let found =
            self.pauses.binary_search_by_key(&pause.extent.start, |it| it.pause.extent.start);
        found.ok().map(|index| &self.pauses[index])
    }

    /// The CPU time of the collector's own threads in `pauses`, if nearly all of those were split.
    pub(crate) fn cpu_in(&self, pauses: &Pauses) -> Option<Nanos> {
        let is_whole = self.are_dedicated == Some(true) && self.paused >= pauses.total / 10 * 9;
        self.in_pauses.filter(|_| is_whole).map(|states| states.running)
    }

    /// The sum of `packets`, if there are any.
    pub fn in_packets(&self) -> Option<States> {
        self.packets.iter().map(|(_, states)| *states).reduce(States::plus)
    }
}

pub(crate) fn summarize(view: &View<'_>) -> Option<Scheduling> {
    let rows = Some(rows_in(view.trace, view.span?)).filter(|rows| !rows.is_empty())?;
    let pauses = pauses::split(view);
    let lost = |part: fn(Lost) -> Nanos| total(pauses.iter().map(|it| part(it.lost)));
    let mut all = Scheduling {
        in_pauses: pauses.iter().map(|it| it.threads).reduce(States::plus),
        paused: total(pauses.iter().map(|it| it.pause.extent.duration)),
        lost: Lost {
            throttling: lost(|it| it.throttling),
            crowding: lost(|it| it.crowding),
            paging: lost(|it| it.paging),
        },
        major_faults: pauses::major_faults(view, rows),
        cpus: rows.iter().filter_map(|row| row.cpus).max(),
        others_share: others_share(rows),
        quota: rows.iter().filter_map(|row| row.quota).reduce(|sum, next| Quota {
            millicpus: sum.millicpus.min(next.millicpus),
            periods: sum.periods.saturating_add(next.periods),
            throttled_periods: sum.throttled_periods.saturating_add(next.throttled_periods),
        }),
        swapped: rows.iter().filter_map(|row| row.swapped).max(),
        packets: packets::by_type(view),
        pauses,
        ..Scheduling::default()
    };
    for (row, threads) in rows.iter().filter_map(|row| Some((row, row.threads?))) {
        let waiting = (threads.waiting - threads.throttled).max(0);
        let own =
            States { running: threads.running, waiting, throttled: threads.throttled, blocked: 0 };
        (all.throughout, all.are_dedicated) =
            (all.throughout.plus(own), Some(threads.are_dedicated));
        // Threads also wait for those of their own process. Where others have half, it is their doing.
        if let Some((others, own)) = row.others.zip(row.process).filter(|_| is_crowded(&[*row])) {
            let theirs = (2.0 * others as f64 / (others as f64 + own as f64)).min(1.0);
            all.crowded_out = all.crowded_out.saturating_add(scaled(waiting, theirs));
        }
    }
    Some(all)
}

/// The stretches that reach into `interval`.
fn rows_in(trace: &Trace, interval: Interval) -> &[MachineUse] {
    let later =
        &trace.machine[trace.machine.partition_point(|it| it.interval.end <= interval.start)..];
    &later[..later.partition_point(|it| it.interval.start < interval.end)]
}

/// How far states in `interval` may be from their places, unless some of it was not watched.
fn precision_in(trace: &Trace, interval: Interval) -> Option<Nanos> {
    let (mut reached, mut precision) = (interval.start, None);
    for row in rows_in(trace, interval) {
        let threads = row.threads?;
        reached = threads.watched.filter(|watched| watched.start <= reached)?.end;
        precision = precision.max(Some(threads.precision));
    }
    precision.filter(|_| reached >= interval.end)
}

fn others_share(rows: &[MachineUse]) -> Option<f64> {
    let known = |row: &MachineUse| {
        Some([row.others? as f64, row.interval.length() as f64 * f64::from(row.cpus?)])
    };
    let [others, all] = rows.iter().filter_map(known).reduce(|a, b| [a[0] + b[0], a[1] + b[1]])?;
    (all > 0.0).then(|| (others / all).min(1.0))
}

fn is_crowded(rows: &[MachineUse]) -> bool {
    others_share(rows) >= Some(CROWDING)
}

fn scaled(time: Nanos, share: f64) -> Nanos {
    (time as f64 * share) as Nanos
}
