//! Decides what to run next, within the time that is left.

use gcscope_model::sizing::MEBIBYTE;
use gcscope_model::{Change, Nanos, SECOND};

use super::plan::{self, Point};
use super::verdict::{self, MIN_ROUNDS};
use super::{
    Bench, Candidate, Ending, FINALISTS, Failure, MAX_PROBES, MAX_TRIED, MinHeap, Observed, Origin,
    SEMI_FINALISTS, Settings, Tuning,
};

/// A run is ended at this many times the length of the command as given, and a little more.
const PATIENCE: Nanos = 3;
const MIN_PATIENCE: Nanos = 5 * SECOND;
/// The most candidates that come from diagnoses.
const MAX_ADVISED: usize = 5;
/// If this many runs crash and none works, the fault is not in the settings.
const MAX_CRASHES: usize = 3;

/// Runs the command under many settings, and judges them.
pub fn tune<B: Bench>(bench: &mut B, settings: &Settings) -> Result<Tuning, B::Error> {
    let candidates = vec![Candidate::new(Change::default(), Origin::AsGiven)];
    let mut search = Search { bench, settings, candidates, ending: Ending::Complete };
    let mut min_heap = None;
    search.run(0)?;
    if let Some(given) = search.candidates[0].observed().cloned() {
        search.try_each(&given)?;
        search.try_best_again()?;
        search.repeat_best()?;
        if settings.finds_min_heap {
            min_heap = search.find_min_heap(&given)?;
        }
    }
    let Search { mut candidates, ending, .. } = search;
    let conclusion = verdict::reach(&mut candidates, settings.goal);
    let (settings, elapsed) = (settings.clone(), bench.elapsed());
    Ok(Tuning { settings, candidates, conclusion, min_heap, ending, elapsed })
}

struct Search<'a, B> {
    bench: &'a mut B,
    settings: &'a Settings,
    candidates: Vec<Candidate>,
    ending: Ending,
}

impl<B: Bench> Search<'_, B> {
    fn left(&self) -> Nanos {
        self.settings.time_limit - self.bench.elapsed()
    }

    /// Whether there is time for `needed`. If not, the result will say that time was short.
    fn has_time(&mut self, needed: Nanos) -> bool {
        if self.ending == Ending::Complete && self.left() < needed {
            self.ending = Ending::TimeLimit;
        }
        self.ending != Ending::Interrupted && self.left() >= needed
    }

    /// How long a run of this candidate should take.
    fn length(&self, at: usize) -> Nanos {
        let last = self.candidates[at].trials.last().map(|trial| trial.wall);
        self.candidates[at].wall().or(last).unwrap_or(0)
    }

    /// Runs a candidate once more. False if that was cut short, and so tells nothing.
    fn run(&mut self, at: usize) -> Result<bool, B::Error> {
        let sound = self.candidates.iter().filter(|it| it.origin != Origin::MinHeap);
        let usual = self.candidates[0].wall().or(sound.filter_map(Candidate::wall).min());
        let patience = match usual {
            Some(usual) => usual.saturating_mul(PATIENCE).max(MIN_PATIENCE),
            // A command that hangs must leave time for other settings.
            None => self.settings.time_limit / 5 * 2,
        };
        let limit = patience.min(self.left());
        let Some(trial) = self.bench.run(&self.candidates[at].change, limit)? else {
            self.ending = Ending::Interrupted;
            return Ok(false);
        };
        let counts = limit == patience || trial.failure != Some(Failure::TimedOut);
        match counts {
            true => self.candidates[at].trials.push(trial),
            false => self.ending = Ending::TimeLimit,
        }
        Ok(counts)
    }

    /// Runs new settings for the first time. `None` if they are not new, or that told nothing.
    fn add(
        &mut self,
        change: Change,
        origin: Origin,
        given: &Observed,
    ) -> Result<Option<usize>, B::Error> {
        let is_known = self.candidates.iter().any(|known| known.change == change);
        if is_known || plan::is_idle(&change) || !self.bench.can_apply(&change, given) {
            return Ok(None);
        }
        self.candidates.push(Candidate::new(change, origin));
        let at = self.candidates.len() - 1;
        if !self.run(at)? {
            self.candidates.pop();
            return Ok(None);
        }
        Ok(Some(at))
    }

    /// The candidates that could be recommended, the best first.
    fn ranked(&self) -> Vec<usize> {
        let score = |at: usize| self.candidates[at].score(self.settings.goal, &self.candidates[0]);
        let mut all: Vec<usize> =
            (1..self.candidates.len()).filter(|&at| score(at).is_some()).collect();
        all.sort_by_key(|&at| score(at));
        all
    }

    /// What the diagnosis of a candidate would add to it.
    fn advice(&self, at: usize, given: &Observed) -> Option<Change> {
        let (candidate, advice) = (&self.candidates[at], &self.candidates[at].observed()?.advice);
        let add = |all: Change, more| plan::combine(&all, more, &given.info);
        (!advice.is_empty()).then(|| advice.iter().fold(candidate.change.clone(), add))
    }

    /// Gives each candidate one run, for as long as that leaves time to repeat the best.
    fn try_each(&mut self, given: &Observed) -> Result<(), B::Error> {
        let mut sweep = plan::sweep(given, self.settings);
        let (mut advice, mut advised) = (self.advice(0, given), 0);
        while self.candidates.len() <= MAX_TRIED && (advice.is_some() || !sweep.is_empty()) {
            let best = self.ranked().first().map(|&best| self.length(best));
            let rounds = self.settings.rounds.min(MIN_ROUNDS + 1) as Nanos;
            let reserve = best.map_or(0, |best| rounds * (self.length(0) + 2 * best));
            // Even with little time, it is worth more to try a few than to be sure of one.
            let reserve = reserve.min(self.settings.time_limit / 5 * 3);
            if !self.has_time(reserve + best.unwrap_or(self.length(0) / 2)) || self.only_crashes() {
                break;
            }
            let (change, origin) = match advice.take() {
                Some(change) => (change, Origin::Diagnosis),
                None => {
                    let Point { family, change, .. } = sweep.remove(self.next_point(&sweep));
                    (plan::combine(&Change::default(), &change, &given.info), Origin::Sweep(family))
                }
            };
            let Some(at) = self.add(change, origin, given)? else { continue };
            advised += usize::from(origin == Origin::Diagnosis);
            let is_best = self.ranked().first().is_none_or(|&best| best == at);
            advice = self.advice(at, given).filter(|_| is_best && advised < MAX_ADVISED);
        }
        Ok(())
    }

    /// Each family gets one try, and then the best one gets its other sizes first.
    fn next_point(&self, sweep: &[Point]) -> usize {
        let of_family = |&at: &usize| {
            let origin = self.candidates[at].origin;
            sweep.iter().position(|point| origin == Origin::Sweep(point.family))
        };
        let opening = sweep.iter().position(|point| point.is_opening);
        opening.or_else(|| self.ranked().iter().find_map(of_family)).unwrap_or(0)
    }

    fn only_crashes(&self) -> bool {
        let crashed = |it: &Candidate| matches!(it.failure(), Some(Failure::Crashed { .. }));
        self.candidates.len() >= MAX_CRASHES && self.candidates.iter().all(crashed)
    }

    /// One run may have met a busy moment, so the leaders get another if there is time to spare.
    fn try_best_again(&mut self) -> Result<(), B::Error> {
        let mut all = self.ranked();
        all.truncate(SEMI_FINALISTS);
        let rounds = self.settings.rounds as Nanos;
        let once: Nanos = all.iter().map(|&at| self.length(at)).sum();
        let needed = once + rounds * (self.length(0) + once / 2);
        if all.len() <= FINALISTS || self.left() < needed || !self.has_time(0) {
            return Ok(());
        }
        for at in all {
            if !self.run(at)? {
                break;
            }
            self.candidates[at].tries += 1;
        }
        Ok(())
    }

    /// Runs the best few and the command as given in turn, so that a drift in the machine's speed
    /// falls on all alike.
    fn repeat_best(&mut self) -> Result<(), B::Error> {
        let mut all = self.ranked();
        all.truncate(FINALISTS);
        if all.is_empty() {
            return Ok(());
        }
        all.splice(0..0, self.candidates[0].failure().is_none().then_some(0));
        let round =
            |search: &Self, all: &[usize]| all.iter().map(|&at| search.length(at)).sum::<Nanos>();
        let rounds = self.settings.rounds.min(MIN_ROUNDS + 1) as Nanos;
        while all.len() > 2 && !self.has_time(rounds * round(self, &all)) {
            all.pop();
        }
        for _ in 0..self.settings.rounds {
            if !self.has_time(round(self, &all)) {
                break;
            }
            for &at in &all {
                if !self.run(at)? {
                    return Ok(());
                }
            }
            all.retain(|&at| at == 0 || self.candidates[at].failure().is_none());
            let by = all.len().min(1);
            all.rotate_left(by);
        }
        Ok(())
    }

    /// Bisects the limit of the collector as given, to within about 5%.
    fn find_min_heap(&mut self, given: &Observed) -> Result<Option<MinHeap>, B::Error> {
        let Some(sizer) = given.info.vm.sizer() else { return Ok(None) };
        let live = self.candidates.iter().filter_map(|it| it.observed()?.live).max().unwrap_or(0);
        let (mut finished, mut failed) = (None::<u64>, None::<u64>);
        for _ in 0..MAX_PROBES {
            let size = match (failed, finished) {
                (None, None) => live.saturating_add(live / 2).max(16 * MEBIBYTE),
                (None, Some(high)) => high / 2,
                (Some(low), None) => low.saturating_mul(2),
                (Some(low), Some(high)) if high - low <= high / 20 => break,
                (Some(low), Some(high)) => low.midpoint(high),
            };
            let size = size.max(1).next_multiple_of(MEBIBYTE);
            if size > self.settings.max_memory || !self.has_time(self.length(0)) {
                break;
            }
            let change =
                plan::combine(&Change::default(), &sizer.limit(size, &given.info), &given.info);
            let known = self.candidates.iter().position(|it| it.change == change);
            let known = known.or(plan::is_idle(&change).then_some(0));
            let Some(at) = known
                .map_or_else(|| self.add(change, Origin::MinHeap, given), |at| Ok(Some(at)))?
            else {
                break;
            };
            // A program goes over a soft limit, and does not fail.
            let probe = &self.candidates[at];
            match probe.failure().is_none() && probe.observed().and_then(|it| it.live) <= Some(size)
            {
                true => finished = Some(size),
                false => failed = Some(size),
            }
        }
        Ok(finished.map(|finished| MinHeap { finished, failed }))
    }
}
