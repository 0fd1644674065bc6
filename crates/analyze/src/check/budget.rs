//! Budgets, and what is found when a run is held to one.

use gcscope_model::{DamageKind, Interval, Nanos, PauseGoal, Position, Signal};

use crate::Severity;

/// A limit that a run must keep to. Reaching it exactly is within it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Budget {
    /// The longest that a pause may take.
    MaxPause(Nanos),
    /// The percentile, in thousandths, and its limit.
    MaxPercentile(u16, Nanos),
    /// The share of time in pauses, from 0 to 1.
    MaxOverhead(f64),
    /// The utilization, from 0 to 1, and the window.
    MinMmu(f64, Nanos),
    /// A goal that no slice may miss.
    PauseGoal(PauseGoal),
    /// The longest that a thread may stall.
    MaxStall(Nanos),
    /// The most stalls that there may be.
    MaxStalls(u64),
    /// The collector's share of the process's CPU time, from 0 to 1.
    MaxGcCpu(f64),
    /// How many processors the collector may keep busy, on average.
    MaxGcCores(f64),
    /// No finding may be this severe.
    FailOn(Severity),
}

impl Budget {
    /// The bound on the measured figure: the least for MMU, and otherwise the most.
    pub fn limit(self) -> Figure {
        match self {
            Self::MaxPause(limit) | Self::MaxPercentile(_, limit) | Self::MaxStall(limit) => {
                Figure::Duration(limit)
            }
            Self::PauseGoal(goal) => Figure::Duration(goal.max),
            Self::MaxOverhead(limit) | Self::MinMmu(limit, _) | Self::MaxGcCpu(limit) => {
                Figure::Share(limit)
            }
            Self::MaxGcCores(limit) => Figure::Cores(limit),
            Self::MaxStalls(limit) => Figure::Count(limit),
            Self::FailOn(_) => Figure::Count(0),
        }
    }
}

/// Whether a budget was kept. The greatest of several is their joint outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Nothing that the input lacks could break it.
    Pass,
    /// The input cannot tell.
    Undecided,
    /// It is broken for certain.
    Fail,
}

impl Outcome {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Undecided => "undecided",
            Self::Fail => "fail",
        }
    }
}

/// A figure that a budget limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    /// A length of time.
    Duration(Nanos),
    /// From 0 to 1.
    Share(f64),
    /// CPU time over elapsed time.
    Cores(f64),
    /// A number of stalls or findings.
    Count(u64),
}

/// Why a run cannot be shown to keep a budget.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Doubt {
    /// The input does not hold all of this signal; the run's coverage says more.
    Incomplete(Signal),
    /// Pauses are reported in batches, whose sums leave the answer open.
    Batched,
    /// The first damage that could change the figure.
    Damage(DamageKind, Position),
    /// The first stretch of time that the input has lost.
    Gap(Interval),
    /// The run collected before the input begins, and the bounds reach back there.
    LostStart,
    /// The window is longer than the run, which lasts this long.
    ShortRun(Nanos),
    /// There is no pause, and too little time for that to mean anything.
    NothingSeen,
    /// The input does not hold all of the collector's CPU time.
    GcCpu,
    /// The input does not hold the program's CPU time.
    ProgramCpu,
    /// The verdict's own reason for why a finding could have been missed.
    Diagnosis(String),
}

/// One budget, held against one run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Judgement {
    /// The limit.
    pub budget: Budget,
    /// Whether the run kept it.
    pub outcome: Outcome,
    /// Over what could be read. For a pause goal, the most pause in a slice; for findings, how many.
    pub measured: Option<Figure>,
    /// `measured` rests on the means of batches of pauses, or on a part of the collector's CPU time.
    pub approximate: bool,
    /// When the worst case began, and where the input records it.
    pub time: Option<Nanos>,
    /// See `time`.
    pub position: Option<Position>,
    /// Present exactly if the outcome is undecided.
    pub doubt: Option<Doubt>,
}

impl Judgement {
    /// A `breach` is one that holds whatever the `doubt` hides.
    pub(super) fn new(
        budget: Budget,
        measured: Option<Figure>,
        breach: bool,
        doubt: Option<Doubt>,
    ) -> Self {
        let doubt = doubt.filter(|_| !breach);
        let outcome = match doubt {
            Some(_) => Outcome::Undecided,
            None if breach => Outcome::Fail,
            None => Outcome::Pass,
        };
        Self { budget, outcome, measured, approximate: false, time: None, position: None, doubt }
    }
}
