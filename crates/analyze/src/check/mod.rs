//! Holds runs to budgets.
//!
//! A budget fails if what is certain already breaks it, passes if nothing that the input lacks
//! could break it, and is undecided otherwise.

mod budget;
mod cpu;
mod evidence;
mod lengths;
mod other;
mod start;
mod windows;

use gcscope_model::Nanos;

pub use self::budget::{Budget, Doubt, Figure, Judgement, Outcome};
use self::evidence::Evidence;
use self::start::Start;
use crate::Report;

/// Some runs, held to the same budgets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gate<'a> {
    /// Never a pass without a run and a budget, or with anything `unchecked`.
    pub outcome: Outcome,
    /// In the order of the reports.
    pub runs: Vec<CheckedRun<'a>>,
    /// Why some inputs or runs could not be checked.
    pub unchecked: Vec<String>,
}

/// One run, held to every budget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckedRun<'a> {
    /// The figures that it was judged on.
    pub report: &'a Report<'a>,
    /// The worst outcome among its judgements.
    pub outcome: Outcome,
    /// In the order of the budgets.
    pub judgements: Vec<Judgement>,
    /// Only the end of the input is damaged, from this time on.
    pub damaged_from: Option<Nanos>,
    /// Something is missing or damaged, but nothing after this time.
    pub sound_from: Option<Nanos>,
    /// The bounds reach back to where the input begins, and the run may have collected before that.
    /// No budget passes if a log shows that it did.
    pub lacks_start: bool,
}

/// Holds each of `reports` to `budgets`. `unchecked` says what should have been among them and is not.
pub fn check<'a>(
    reports: &'a [Report<'a>],
    budgets: &[Budget],
    unchecked: Vec<String>,
) -> Gate<'a> {
    let runs: Vec<_> = reports.iter().map(|report| check_run(report, budgets)).collect();
    let missing = (!unchecked.is_empty()).then_some(Outcome::Undecided);
    Gate { outcome: joint(runs.iter().map(|run| run.outcome).chain(missing)), runs, unchecked }
}

fn joint(outcomes: impl Iterator<Item = Outcome>) -> Outcome {
    outcomes.max().unwrap_or(Outcome::Undecided)
}

fn check_run<'a>(report: &'a Report<'a>, budgets: &[Budget]) -> CheckedRun<'a> {
    let evidence = Evidence::new(report);
    let judge = |&budget: &Budget| match budget {
        Budget::MaxPause(limit) => lengths::longest(&evidence, budget, limit),
        Budget::MaxPercentile(share, limit) => lengths::percentile(&evidence, budget, share, limit),
        Budget::MaxOverhead(limit) => windows::overhead(&evidence, budget, limit),
        Budget::MinMmu(least, window) => windows::mmu(&evidence, budget, least, window),
        Budget::PauseGoal(goal) => windows::goal(&evidence, budget, goal),
        Budget::MaxStall(limit) => other::longest_stall(&evidence, budget, limit),
        Budget::MaxStalls(limit) => other::stalls(&evidence, budget, limit),
        Budget::MaxGcCpu(limit) => cpu::share(&evidence, budget, limit),
        Budget::MaxGcCores(limit) => cpu::cores(&evidence, budget, limit),
        Budget::FailOn(severity) => other::findings(&evidence, budget, severity),
    };
    let judgements: Vec<_> = budgets.iter().map(judge).collect();
    CheckedRun {
        report,
        outcome: joint(judgements.iter().map(|judgement| judgement.outcome)),
        judgements,
        damaged_from: evidence.losses.start_of_damaged_end(),
        sound_from: evidence.sound_from(),
        lacks_start: evidence.start != Start::Held,
    }
}
