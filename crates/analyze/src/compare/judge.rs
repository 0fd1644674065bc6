//! Reaches the verdict on one metric.

use gcscope_model::Nanos;

use super::blocks::between_runs;
use super::rules::Rules;
use super::sample::{Loss, Sample};
use super::statistics::{self, Estimate, mean};
use super::{Figures, Metric, Reason, Row, Verdict};

/// With fewer runs than this on both sides together, their scatter alone can show little.
const ENOUGH_RUNS: usize = 6;
/// What a verdict from within runs must clear beyond the threshold, for the unseen noise between runs.
pub const SINGLE_RUN_MARGIN: f64 = 0.15;

/// The runs of one side that can tell a metric, with their costs.
struct Costs<'a> {
    samples: Vec<&'a Sample<'a>>,
    costs: Vec<f64>,
    indexes: Vec<usize>,
}

impl<'a> Costs<'a> {
    fn new(metric: Metric, side: &'a [Sample<'a>], piece: Option<Nanos>) -> Self {
        let cost = |sample: &Sample<'_>| {
            let pieces = sample.pieces(piece.filter(|_| metric.is_extreme()));
            let costs: Option<Vec<_>> =
                pieces.iter().map(|piece| sample.cost(metric, piece)).collect();
            typical(&costs?)
        };
        let (samples, costs, indexes) = side
            .iter()
            .zip(0..)
            .filter_map(|(run, index)| Some((run, cost(run)?, index)))
            .collect();
        Self { samples, costs, indexes }
    }

    fn figures(&self, metric: Metric) -> Figures {
        let runs = self.costs.iter().map(|&cost| metric.figure(cost)).collect();
        Figures {
            typical: typical(&self.costs).map(|cost| metric.figure(cost)),
            runs,
            indexes: self.indexes.clone(),
        }
    }

    fn logarithms(&self, metric: Metric) -> Vec<f64> {
        self.costs.iter().map(|&cost| metric.logarithm(cost)).collect()
    }

    /// Whether what these runs lost could make their cost seem lower than it was.
    fn may_flatter(&self, metric: Metric) -> bool {
        let tolerated = if metric.is_extreme() { Loss::None } else { Loss::Slight };
        self.samples.iter().any(|sample| sample.loss > tolerated)
    }
}

fn typical(costs: &[f64]) -> Option<f64> {
    let first = *costs.first()?;
    if costs.contains(&0.0) {
        return Some(mean(costs));
    }
    // Relative to the first, so that equal costs give exactly themselves.
    Some(first * mean(&costs.iter().map(|cost| (cost / first).ln()).collect::<Vec<_>>()).exp())
}

/// A metric that has been measured in every run.
pub(super) struct Measured<'a> {
    pub(super) metric: Metric,
    base: Costs<'a>,
    new: Costs<'a>,
}

impl<'a> Measured<'a> {
    /// Extremes are taken over stretches of about `piece`.
    pub(super) fn new(
        metric: Metric,
        base: &'a [Sample<'a>],
        new: &'a [Sample<'a>],
        piece: Option<Nanos>,
    ) -> Self {
        Self { metric, base: Costs::new(metric, base, piece), new: Costs::new(metric, new, piece) }
    }

    pub(super) fn costs(&self) -> impl Iterator<Item = f64> {
        self.base.costs.iter().chain(&self.new.costs).copied()
    }

    /// Why there is nothing to test, if there is not.
    pub(super) fn obstacle(&self) -> Option<Reason> {
        let mut samples = self.base.samples.iter().chain(&self.new.samples);
        let collector = |sample: &'a Sample<'a>| &sample.report.trace.info.collector;
        if self.base.costs.is_empty() || self.new.costs.is_empty() {
            Some(Reason::Unknown)
        } else if samples
            .clone()
            .any(|sample| (sample.pause_count() as u64) < self.metric.fewest_pauses())
        {
            Some(Reason::TooFewPauses)
        } else if self.costs().all(|cost| cost <= self.metric.floor()) {
            Some(Reason::Negligible)
        } else {
            let first = collector(self.base.samples[0]);
            let differ =
                self.metric == Metric::LiveSet && samples.any(|sample| collector(sample) != first);
            differ.then_some(Reason::DifferentCollectors)
        }
    }

    /// The logarithm of the new cost over the base's.
    pub(super) fn difference(&self) -> f64 {
        mean(&self.new.logarithms(self.metric)) - mean(&self.base.logarithms(self.metric))
    }

    pub(super) fn judge(&self, rules: Rules) -> Row {
        let (metric, obstacle, difference) = (self.metric, self.obstacle(), self.difference());
        let has_change = !matches!(obstacle, Some(Reason::Unknown | Reason::Negligible));
        let mut row = Row {
            metric,
            aspect: metric.aspect(),
            base: self.base.figures(metric),
            new: self.new.figures(metric),
            change: has_change.then(|| difference.exp_m1()),
            interval: None,
            within_runs: false,
            verdict: Verdict::Inconclusive,
            reason: obstacle,
        };
        match obstacle {
            None if rules.identical => row.verdict = Verdict::Same,
            None => self.test(&mut row, difference, rules),
            Some(Reason::Negligible) => row.verdict = Verdict::Same,
            Some(_) => {}
        }
        if let Some(reason) = self.objection(&row, rules) {
            (row.verdict, row.reason) = (Verdict::Inconclusive, Some(reason));
            row.interval.take_if(|_| reason == Reason::Saturated);
        }
        row
    }

    fn test(&self, row: &mut Row, difference: f64, rules: Rules) {
        let (base, new) = (self.base.logarithms(self.metric), self.new.logarithms(self.metric));
        let between = statistics::between_groups(&base, &new, rules.tests);
        let mut found =
            between.map(|estimate| (estimate, rules.conclude(difference, estimate, 0.0)));
        if found.is_none_or(|(_, verdict)| verdict.is_err())
            && base.len() + new.len() < ENOUGH_RUNS
            && let Some(within) = self.between_every_pair(rules.tests)
        {
            let gross = (rules.threshold + SINGLE_RUN_MARGIN).ln_1p();
            let verdict = rules.conclude(difference, within, gross);
            if verdict.is_ok() || found.is_none() {
                (found, row.within_runs) = (Some((within, verdict)), true);
            }
        }
        row.interval =
            found.map(|(Estimate { alone, .. }, _)| (alone.low.exp_m1(), alone.high.exp_m1()));
        match found.map_or(Err(Reason::TooLittleData), |(_, verdict)| verdict) {
            Ok(verdict) => row.verdict = verdict,
            Err(reason) => row.reason = Some(reason),
        }
    }

    /// Holds the interval of each base run against each new one.
    fn between_every_pair(&self, tests: usize) -> Option<Estimate> {
        let runs =
            |side: &Costs<'a>| side.samples.clone().into_iter().zip(side.logarithms(self.metric));
        let pairs = runs(&self.base).flat_map(|base| runs(&self.new).map(move |new| (base, new)));
        let each = pairs
            .map(|(base, new)| between_runs(self.metric, base.0, new.0, new.1 - base.1, tests));
        each.collect::<Option<Vec<_>>>()?.into_iter().reduce(Estimate::hull)
    }

    /// Why the verdict in `row` cannot stand, if it cannot.
    fn objection(&self, row: &Row, rules: Rules) -> Option<Reason> {
        let [base, new] = [&self.base, &self.new].map(|side| side.may_flatter(self.metric));
        let are_close =
            |(base, new): (f64, f64)| base.max(new) < base.min(new) * (1.0 + rules.threshold);
        let has_exited = |sample: &&Sample<'_>| sample.report.trace.info.exited;
        match row.verdict {
            Verdict::Worse
                if self.metric == Metric::RunTime && !self.new.samples.iter().all(has_exited) =>
            {
                Some(Reason::Unfinished)
            }
            Verdict::Worse if base => Some(Reason::Damage),
            Verdict::Better if new => Some(Reason::Damage),
            Verdict::Same if base || new => Some(Reason::Damage),
            Verdict::Same if matches!(self.metric, Metric::Mmu(_)) && !rules.identical => {
                let typical = row.base.typical.zip(row.new.typical);
                (!typical.is_some_and(are_close)).then_some(Reason::Saturated)
            }
            _ => None,
        }
    }
}
