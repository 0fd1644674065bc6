//! Settings, and what happened under them.

use gcscope_model::{Change, IncidentKind, MILLISECOND, Nanos, RunInfo, is_gc_option};

use super::{Gain, Goal, LowerBound};
use crate::{Check, Cpu, Report, size};

/// Why a run does not count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The runtime said so, whatever the exit status.
    OutOfMemory,
    /// It was ended for taking more memory than it may.
    OverMemoryLimit,
    /// It was ended for taking too long.
    TimedOut,
    /// It failed otherwise.
    Crashed {
        /// Its exit status, in words.
        status: String,
        /// The last line that it printed. That may hold a secret, so no result includes it.
        last_line: String,
    },
}

impl Failure {
    /// The name used in machine-readable output.
    pub fn name(&self) -> &'static str {
        match self {
            Self::OutOfMemory => "out-of-memory",
            Self::OverMemoryLimit => "over-memory-limit",
            Self::TimedOut => "timed-out",
            Self::Crashed { .. } => "crashed",
        }
    }
}

/// One run of the command. Sizes are in bytes.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// From its start to its end.
    pub wall: Nanos,
    /// Of all its processes.
    pub cpu: Option<Nanos>,
    /// Likewise.
    pub peak_resident: Option<u64>,
    /// `None` if it succeeded.
    pub failure: Option<Failure>,
    /// `None` if it left no record.
    pub observed: Option<Observed>,
}

/// What the record of one run shows. Sizes are in bytes.
#[derive(Clone, Debug)]
pub struct Observed {
    /// Of its busiest heap, as the next four are.
    pub info: RunInfo,
    /// The most data that was alive, as far as is known.
    pub live: Option<u64>,
    /// Its limit or, without one, the most that it grew to.
    pub heap: Option<u64>,
    /// It was so full that it could have run out.
    pub is_exhausted: bool,
    /// What its diagnosis says to change.
    pub advice: Vec<Change>,
    /// The runtime reported that memory had run out.
    pub ran_out: bool,
    /// Here and below, over all heaps.
    pub pause_total: Option<Nanos>,
    /// The longest pause.
    pub pause_max: Option<Nanos>,
    /// The CPU time that is plainly the collector's.
    pub gc_cpu: Option<Nanos>,
}

impl Observed {
    /// From the runs in one record. `None` if there are none.
    pub fn of(reports: &[Report<'_>]) -> Option<Self> {
        let paused = |report: &Report<'_>| Some(report.pauses.as_ref()?.total);
        let allocated = |report: &Report<'_>| Some(report.heap.as_ref()?.allocation?.bytes);
        let busiest = reports.iter().max_by_key(|it| (allocated(it), paused(it)))?;
        let sizing = size::size(busiest, &size::Settings::default());
        let changes = busiest.diagnosis.causes().map(|found| Change {
            options: found.options.clone(),
            remove: found.remove_options.clone(),
            ..Change::default()
        });
        // Other options only investigate, and some of those write files.
        let tunes = |option: &String| is_gc_option(option) && !option.contains("Dump");
        let is_tuning = |it: &Change| *it != Change::default() && it.options.iter().all(tunes);
        let longest =
            |it: &Report<'_>| Some(it.pauses.as_ref()?.percentiles.map_or(0, |at| at.max));
        let mut incidents = reports.iter().flat_map(|report| &report.incidents);
        Some(Self {
            live: sizing.demand.map(|demand| demand.live.unwrap_or(demand.peak)),
            heap: sizing.heap,
            is_exhausted: busiest.diagnosis.findings.iter().any(|it| it.id == Check::HeapExhausted),
            advice: changes.filter(is_tuning).collect(),
            ran_out: incidents.any(|incident| incident.kind == IncidentKind::OutOfMemory),
            pause_total: reports.iter().map(paused).sum(),
            pause_max: reports.iter().filter_map(longest).max(),
            gc_cpu: reports.iter().map(|it| gc_cpu(it.cpu?)).sum(),
            info: sizing.info,
        })
    }

    /// A run of the same program in which the collector never ran.
    pub fn without_collections(&self) -> Self {
        let (is_exhausted, ran_out, advice, live, heap) = Default::default();
        let [pause_total, pause_max, gc_cpu] = [Some(0); 3];
        let info = self.info.clone();
        Self { info, live, heap, is_exhausted, advice, ran_out, pause_total, pause_max, gc_cpu }
    }
}

/// A runtime that does not measure the whole process may count time in which its threads waited.
fn gc_cpu(cpu: Cpu) -> Option<Nanos> {
    cpu.program.and(cpu.gc).or(cpu.in_pauses)
}

impl Trial {
    /// The figure that `goal` is about.
    pub(super) fn cost(&self, goal: Goal) -> Option<f64> {
        let cost = match goal {
            Goal::Time => self.wall,
            Goal::Cpu => self.cpu?,
            // Nobody gains from the difference between shorter ones.
            Goal::Pauses => self.observed.as_ref()?.pause_max?.max(MILLISECOND),
            Goal::Memory => self.peak_resident?.try_into().ok()?,
        };
        Some(cost.max(1) as f64)
    }
}

/// Why some settings were tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// They are the user's.
    AsGiven,
    /// The diagnosis of an earlier run advised them.
    Diagnosis,
    /// They are one size of this collector, or of this way to use memory.
    Sweep(&'static str),
    /// They are a step in the search for the minimum heap.
    MinHeap,
}

impl Origin {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::AsGiven => "as-given",
            Self::Diagnosis => "diagnosis",
            Self::Sweep(_) => "sweep",
            Self::MinHeap => "min-heap",
        }
    }
}

/// Some settings, and all runs with them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// What differs from the command as given.
    pub change: Change,
    /// Why they were tried.
    pub origin: Origin,
    /// In order.
    pub trials: Vec<Trial>,
    /// How many of the first of those served to choose it for repeats.
    pub(super) tries: usize,
    /// Against the command as given, if both were repeated.
    pub gain: Option<Gain>,
    /// What GC cost it at least.
    pub lower_bound: LowerBound,
}

impl Candidate {
    pub(super) fn new(change: Change, origin: Origin) -> Self {
        Self {
            change,
            origin,
            trials: Vec::new(),
            tries: 1,
            gain: None,
            lower_bound: LowerBound::default(),
        }
    }

    pub(super) fn repeats(&self) -> usize {
        self.trials.len().saturating_sub(self.tries)
    }

    /// The first, if any run failed.
    pub fn failure(&self) -> Option<&Failure> {
        self.trials.iter().find_map(|trial| trial.failure.as_ref())
    }

    /// What its first record shows.
    pub fn observed(&self) -> Option<&Observed> {
        self.trials.iter().find_map(|trial| trial.observed.as_ref())
    }

    /// The median of a figure over the runs that succeeded.
    pub fn typical(&self, figure: impl Fn(&Trial) -> Option<i64>) -> Option<i64> {
        let sound = self.trials.iter().filter(|trial| trial.failure.is_none());
        let mut values: Vec<i64> = sound.filter_map(figure).collect();
        values.sort_unstable();
        let low = *values.get(values.len().checked_sub(1)? / 2)?;
        Some(low.midpoint(values[values.len() / 2]))
    }

    /// The median wall time.
    pub fn wall(&self) -> Option<Nanos> {
        self.typical(|trial| Some(trial.wall))
    }

    /// The median CPU time.
    pub fn cpu(&self) -> Option<Nanos> {
        self.typical(|trial| trial.cpu)
    }

    /// The median of the peaks of resident memory, in bytes.
    pub fn peak_resident(&self) -> Option<u64> {
        self.typical(|trial| trial.peak_resident?.try_into().ok()).map(i64::unsigned_abs)
    }

    /// The median of the totals of pauses.
    pub fn pause_total(&self) -> Option<Nanos> {
        self.typical(|trial| trial.observed.as_ref()?.pause_total)
    }

    /// The median of the longest pauses.
    pub fn pause_max(&self) -> Option<Nanos> {
        self.typical(|trial| trial.observed.as_ref()?.pause_max)
    }

    /// Its typical cost, if it could be recommended: it never failed or came near to, and it is not
    /// too much slower than `given`.
    pub(super) fn score(&self, goal: Goal, given: &Self) -> Option<i64> {
        let mut records = self.trials.iter().filter_map(|trial| trial.observed.as_ref());
        let is_safe = self.failure().is_none() && !records.any(|it| it.is_exhausted);
        let longest = given.wall().map(|wall| (wall as f64 * (1.0 + goal.max_slowdown())) as Nanos);
        let is_quick = goal == Goal::Time || longest.is_none_or(|it| self.wall() <= Some(it));
        let cost = self.typical(|trial| Some(trial.cost(goal)? as i64));
        cost.filter(|_| is_safe && is_quick && self.origin != Origin::MinHeap)
    }
}
