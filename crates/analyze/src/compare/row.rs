//! One metric on both sides, and the verdict on it.

use super::{Aspect, Metric, Verdict};

/// One metric, compared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// What is compared.
    pub metric: Metric,
    /// What it bears on. The live set bears on neither.
    pub aspect: Option<Aspect>,
    /// Its values before the change.
    pub base: Figures,
    /// Its values after.
    pub new: Figures,
    /// The rise in cost: 0.25 is a quarter more.
    pub change: Option<f64>,
    /// The least and the greatest change that the runs support.
    pub interval: Option<(f64, f64)>,
    /// The interval comes from the scatter within runs, not between them.
    pub within_runs: bool,
    /// How the new runs stand to the base.
    pub verdict: Verdict,
    /// What stood in the way of a verdict, or made the change negligible.
    pub reason: Option<Reason>,
}

/// One metric on one side.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// For the geometric mean of the costs or, if one is zero, for their plain mean.
    pub typical: Option<f64>,
    /// For each run that can tell.
    pub runs: Vec<f64>,
    /// Where each of `runs` stands in [`Side::runs`](super::Side::runs).
    pub indexes: Vec<usize>,
}

/// Why a verdict is inconclusive, or is other than the figures suggest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reason {
    /// The interval allows more than one verdict.
    Noise,
    /// The interval shows a change, but one of so many metrics could do that by chance.
    Chance,
    /// No run of one side can tell.
    Unknown,
    /// A run has too few pauses for this percentile.
    TooFewPauses,
    /// There are too few runs, and they hold too few readings, for an interval.
    TooLittleData,
    /// What a run has lost could overturn the verdict.
    Damage,
    /// Collectors leave different amounts of garbage in their readings.
    DifferentCollectors,
    /// The worst windows are nearly all pause, so they cannot get much worse.
    Saturated,
    /// Every run is below [`Metric::floor`], so they are the same.
    Negligible,
    /// The runs did the same work at another pace, which accounts for the change.
    SameWork,
    /// The program lost less time to GC, and may allocate faster only because it gets more done.
    MoreWork,
    /// A run does not show its process exiting, so it may only have been idle for longer.
    Unfinished,
}

impl Reason {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Noise => "noise",
            Self::Chance => "chance",
            Self::Unknown => "unknown",
            Self::TooFewPauses => "too-few-pauses",
            Self::TooLittleData => "too-little-data",
            Self::Damage => "damage",
            Self::DifferentCollectors => "different-collectors",
            Self::Saturated => "saturated",
            Self::Negligible => "negligible",
            Self::SameWork => "same-work",
            Self::MoreWork => "more-work",
            Self::Unfinished => "unfinished",
        }
    }
}
