//! Finds a command's best GC settings by running it. A [`Bench`] does the running, so that every
//! decision here can be tested without a process or a clock.
//!
//! `search` tries each candidate once, and then repeats the best beside the command as given.
//! `verdict` judges only those repeats, since whatever wins a first try was partly lucky.

mod candidate;
mod plan;
mod search;
mod verdict;

use gcscope_model::{Change, Nanos, SECOND};

pub use self::candidate::{Candidate, Failure, Observed, Origin, Trial};
pub use self::search::tune;
pub use self::verdict::{Conclusion, Gain, LowerBound};

/// How many settings are tried at most, how many get a second try, how many are repeated, and how many runs the
/// search for the minimum heap takes.
const MAX_TRIED: usize = 20;
const SEMI_FINALISTS: usize = 6;
const FINALISTS: usize = 3;
const MAX_PROBES: usize = 7;

/// Runs the command.
pub trait Bench {
    /// What keeps it from running anything at all.
    type Error;

    /// Runs it with `change` for at most `limit`. `None` if the user has asked to stop.
    fn run(&mut self, change: &Change, limit: Nanos) -> Result<Option<Trial>, Self::Error>;

    /// Whether `change` can be made to this command.
    fn can_apply(&self, change: &Change, to: &Observed) -> bool;

    /// The time since tuning began.
    fn elapsed(&self) -> Nanos;
}

/// What to make as small as possible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    /// Wall time.
    #[default]
    Time,
    /// CPU time.
    Cpu,
    /// The longest pause.
    Pauses,
    /// Peak resident memory.
    Memory,
}

impl Goal {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Cpu => "cpu",
            Self::Pauses => "pauses",
            Self::Memory => "memory",
        }
    }

    /// By what share the command may take longer for the sake of this goal.
    pub fn max_slowdown(self) -> f64 {
        if self == Self::Memory { 0.1 } else { 0.25 }
    }
}

/// What to ask.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// What counts as better.
    pub goal: Goal,
    /// How often the best candidates are repeated.
    pub rounds: usize,
    /// For all runs together.
    pub time_limit: Nanos,
    /// The bytes that a candidate may have resident.
    pub max_memory: u64,
    /// Also search for the smallest heap in which the command finishes.
    pub finds_min_heap: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (goal, time_limit) = (Goal::Time, 300 * SECOND);
        Self { goal, rounds: 5, time_limit, max_memory: u64::MAX, finds_min_heap: false }
    }
}

impl Settings {
    /// The most times that the command will be run.
    pub fn max_runs(&self) -> usize {
        let probes = if self.finds_min_heap { MAX_PROBES } else { 0 };
        1 + MAX_TRIED + SEMI_FINALISTS + probes + self.rounds * (1 + FINALISTS)
    }
}

/// Why tuning ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It made all the runs that it meant to.
    Complete,
    /// It left some out to keep to the time limit.
    TimeLimit,
    /// The user stopped it.
    Interrupted,
}

impl Ending {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::TimeLimit => "time-limit",
            Self::Interrupted => "interrupted",
        }
    }
}

/// The ends of the search for the minimum heap, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MinHeap {
    /// The smallest limit under which the command finished.
    pub finished: u64,
    /// The largest below that under which it failed, took too long, or kept more than the limit.
    pub failed: Option<u64>,
}

/// All that was measured, and what follows from it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// What was asked.
    pub settings: Settings,
    /// The command as given, and then the others in the order in which they were first run.
    pub candidates: Vec<Candidate>,
    /// What to do.
    pub conclusion: Conclusion,
    /// If it was asked for and found.
    pub min_heap: Option<MinHeap>,
    /// Why it ended.
    pub ending: Ending,
    /// How long it took.
    pub elapsed: Nanos,
}

impl Tuning {
    /// The candidate to use, if one beat the command as given.
    pub fn recommended(&self) -> Option<&Candidate> {
        match self.conclusion {
            Conclusion::Better(at) | Conclusion::Works(at) => self.candidates.get(at),
            _ => None,
        }
    }
}
