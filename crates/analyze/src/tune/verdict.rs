//! Which settings are shown to be better, with the statistics of `compare`.

use gcscope_model::Nanos;

use super::{Candidate, Goal, Trial};
use crate::compare::statistics::{between_groups, mean};

/// With this many repeats, the first tries are left out of the statistics.
pub(super) const MIN_ROUNDS: usize = 3;
/// A smaller gain is not worth a change.
const MIN_GAIN: f64 = 0.05;
/// Among candidates this close to the best, the one that takes least memory wins.
const TIE: f64 = 0.02;

/// What follows from the runs. A number is a candidate's place in the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// It beats the command as given, by more than noise.
    Better(usize),
    /// The command as given fails, and it is the best that does not.
    Works(usize),
    /// It looks better, but the runs were too few or too noisy to be sure.
    Unsure(usize),
    /// Nothing beat the command as given.
    NoGain,
    /// No other settings were tried.
    NothingTried,
    /// The command failed under all settings.
    AllFailed,
}

impl Conclusion {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Better(_) => "better",
            Self::Works(_) => "works",
            Self::Unsure(_) => "unsure",
            Self::NoGain => "no-gain",
            Self::NothingTried => "nothing-tried",
            Self::AllFailed => "all-failed",
        }
    }
}

/// A change in the goal's figure, as a share of that of the command as given. Negative is better.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gain {
    /// The likeliest.
    pub change: f64,
    /// With [`CONFIDENCE`](crate::compare::CONFIDENCE) for all repeated candidates together, it is
    /// at least this ...
    pub low: f64,
    /// ... and at most this.
    pub high: f64,
}

/// How much more a candidate took than the least that the program took without GC in any, as a
/// share of that. The true overhead is higher, since barriers and allocation count as the program's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LowerBound {
    /// In wall time.
    pub wall: Option<f64>,
    /// In CPU time.
    pub cpu: Option<f64>,
}

/// Also fills in each candidate's gain and lower bound.
pub(super) fn reach(candidates: &mut [Candidate], goal: Goal) -> Conclusion {
    bound_overheads(candidates);
    let tests = candidates.iter().skip(1).filter(|it| it.repeats() > 0).count();
    let [given, others @ ..] = candidates else { return Conclusion::NothingTried };
    for candidate in others.iter_mut() {
        candidate.gain = gain(given, candidate, goal, tests);
    }
    let (given, others) = (&*given, &*others);
    let scored = (1..).zip(others).filter_map(|(at, it)| Some((at, it, it.score(goal, given)?)));
    // A first try alone is no ground to choose on, if others have been repeated.
    let is_repeated = scored.clone().any(|(_, it, _)| it.repeats() > 0);
    let scored = scored.filter(|(_, it, _)| it.repeats() > 0 || !is_repeated);
    let best = |is_eligible: &dyn Fn(&Candidate) -> bool| {
        let eligible = scored.clone().filter(|(_, it, _)| is_eligible(it));
        let least = eligible.clone().map(|(.., score)| score).min()? as f64;
        let tied = eligible.filter(|&(.., score)| score as f64 <= least * (1.0 + TIE));
        tied.min_by_key(|(_, it, _)| it.peak_resident()).map(|(at, ..)| at)
    };
    let before = given.typical(|trial| Some(trial.cost(goal)? as i64)).unwrap_or(0) as f64;
    let looks_better = |it: &Candidate| {
        it.score(goal, given).is_some_and(|now| now as f64 <= before * (1.0 - 2.0 * MIN_GAIN))
    };
    let is_better =
        |it: &Candidate| it.gain.is_some_and(|it| it.high < 0.0 && it.change <= -MIN_GAIN);
    match given.failure() {
        Some(_) if given.wall().is_none() => {
            best(&|_| true).map_or(Conclusion::AllFailed, Conclusion::Works)
        }
        _ if others.is_empty() => Conclusion::NothingTried,
        _ => (best(&is_better).map(Conclusion::Better))
            .or_else(|| best(&looks_better).map(Conclusion::Unsure))
            .unwrap_or(Conclusion::NoGain),
    }
}

fn gain(given: &Candidate, other: &Candidate, goal: Goal, tests: usize) -> Option<Gain> {
    let fewest = given.repeats().min(other.repeats());
    let costs = |candidate: &Candidate| -> Vec<f64> {
        let trials =
            candidate.trials.iter().skip(if fewest >= MIN_ROUNDS { candidate.tries } else { 0 });
        let sound = trials.filter(|trial| trial.failure.is_none());
        sound.filter_map(|trial| trial.cost(goal)).map(f64::ln).collect()
    };
    let (before, after) = (costs(given), costs(other));
    (fewest > 0 && before.len() > 1 && after.len() > 1).then_some(())?;
    let bounds = between_groups(&before, &after, tests)?.jointly;
    let change = (mean(&after) - mean(&before)).exp_m1();
    Some(Gain { change, low: bounds.low.exp_m1(), high: bounds.high.exp_m1() })
}

/// After Cai, Blackburn, Bond and Maas, "Distilling the Real Cost of Production Garbage Collectors".
fn bound_overheads(candidates: &mut [Candidate]) {
    let least = |without_gc: fn(&Trial) -> Option<Nanos>| {
        let sound = candidates.iter().filter(|it| it.failure().is_none());
        sound.filter_map(|it| it.typical(without_gc)).filter(|&rest| rest > 0).min()
    };
    let wall = least(|trial| Some(trial.wall - trial.observed.as_ref()?.pause_total?));
    let cpu = least(|trial| Some(trial.cpu? - trial.observed.as_ref()?.gc_cpu.unwrap_or(0)));
    let over = |all: Option<Nanos>, least: Option<Nanos>| Some(all? as f64 / least? as f64 - 1.0);
    for candidate in candidates.iter_mut().filter(|it| it.failure().is_none()) {
        candidate.lower_bound =
            LowerBound { wall: over(candidate.wall(), wall), cpu: over(candidate.cpu(), cpu) };
    }
}
