//! Compares runs from before a change with runs from after it.
//!
//! Each run gives one value for each metric, and the scatter between runs gives the interval.
//! docs/gates.md states the method.

mod blocks;
mod findings;
mod judge;
mod metric;
mod row;
mod rules;
mod sample;
mod statistics;

use gcscope_model::{MILLISECOND, Nanos, SECOND};

pub use self::findings::{FindingRow, Tally};
use self::judge::Measured;
pub use self::judge::SINGLE_RUN_MARGIN;
pub use self::metric::Metric;
pub use self::row::{Figures, Reason, Row};
use self::rules::Rules;
use self::sample::{Loss, Sample};
use crate::Report;
use crate::check::Outcome;

/// That of each interval, and of raising no false alarm at all: half of the risk goes to the
/// metrics together, and half to the findings.
pub const CONFIDENCE: f64 = 0.95;
const WINDOWS: [Nanos; 3] = [100 * MILLISECOND, SECOND, 10 * SECOND];

/// How the new runs stand to the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The cost fell by more than the threshold.
    Better,
    /// The cost rose by more than the threshold.
    Worse,
    /// Within the threshold.
    Same,
    /// The runs cannot tell.
    Inconclusive,
}

impl Verdict {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::Worse => "worse",
            Self::Same => "same",
            Self::Inconclusive => "inconclusive",
        }
    }
}

/// What to ask beyond the defaults.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The least change that matters: 0.1 is a tenth.
    pub threshold: f64,
    /// If there are any, they replace 100 ms, 1 s and 10 s.
    pub mmu_windows: Vec<Nanos>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { threshold: 0.1, mmu_windows: Vec::new() }
    }
}

/// The runs of one side.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Side<'a> {
    /// Each distinct run.
    pub runs: Vec<&'a Report<'a>>,
    /// How many more were copies of these, and are left out.
    pub repeats: u64,
    /// How many of `runs` may have lost pauses.
    pub damaged: u64,
}

/// Two sides, compared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison<'a> {
    /// Fails if anything is worse. Passes if some figure of pauses has a verdict and nothing is `unchecked`.
    pub outcome: Outcome,
    /// The runs from before the change.
    pub base: Side<'a>,
    /// The runs from after it.
    pub new: Side<'a>,
    /// The least change that matters, as a share.
    pub threshold: f64,
    /// The metrics that some run can tell.
    pub rows: Vec<Row>,
    /// The checks that warned in some run.
    pub findings: Vec<FindingRow>,
    /// Both sides hold the very same runs.
    pub identical: bool,
    /// Some runs were cut into stretches of about this length for the longest pause and MMU.
    pub piece: Option<Nanos>,
    /// Why some inputs or runs could not be compared.
    pub unchecked: Vec<String>,
}

/// `unchecked` says what should have been among the reports and is not.
pub fn compare<'a>(
    base: &'a [Report<'a>],
    new: &'a [Report<'a>],
    settings: &Settings,
    unchecked: Vec<String>,
) -> Comparison<'a> {
    let ((base, base_side), (new, new_side)) = (distinct(base), distinct(new));
    let identical = !base.is_empty()
        && base.len() == new.len()
        && base.iter().all(|run| new.iter().any(|other| run.repeats(other)));
    let piece = median_length(&base).zip(median_length(&new)).map(|(base, new)| base.min(new));
    let measured = measure(&base, &new, settings, piece);

    let tests = measured.iter().filter(|measured| measured.obstacle().is_none()).count();
    let rules = Rules { threshold: settings.threshold, tests, identical };
    let rows: Vec<Row> = measured.iter().map(|measured| measured.judge(rules)).collect();
    let findings = findings::compare(&base, &new, (1.0 - CONFIDENCE) / 2.0, identical);

    let mut verdicts =
        rows.iter().map(|row| row.verdict).chain(findings.iter().map(|row| row.verdict));
    // That runs without a pause have equally little of it shows nothing.
    let has_pauses = base.iter().chain(&new).any(|run| run.pause_count() > 0);
    // Nor does the same live set or allocation rate, beside pauses that could have done anything.
    let is_decided = has_pauses
        && rows.iter().any(|row| row.metric.is_of_pauses() && row.verdict != Verdict::Inconclusive);
    Comparison {
        outcome: match is_decided && unchecked.is_empty() {
            _ if verdicts.any(|verdict| verdict == Verdict::Worse) => Outcome::Fail,
            true => Outcome::Pass,
            false => Outcome::Undecided,
        },
        base: base_side,
        new: new_side,
        threshold: settings.threshold,
        rows,
        findings,
        identical,
        piece: piece.filter(|_| base.iter().chain(&new).any(|run| run.pieces(piece).len() > 1)),
        unchecked,
    }
}

/// A run given twice would pass for two that agree.
fn distinct<'a>(reports: &'a [Report<'a>]) -> (Vec<Sample<'a>>, Side<'a>) {
    let mut samples: Vec<Sample<'a>> = Vec::new();
    for sample in reports.iter().map(Sample::new) {
        if !samples.iter().any(|known| known.repeats(&sample)) {
            samples.push(sample);
        }
    }
    let side = Side {
        runs: samples.iter().map(|sample| sample.report).collect(),
        repeats: (reports.len() - samples.len()) as u64,
        damaged: samples.iter().filter(|sample| sample.loss != Loss::None).count() as u64,
    };
    (samples, side)
}

fn median_length(side: &[Sample<'_>]) -> Option<Nanos> {
    let mut lengths: Vec<_> =
        side.iter().filter_map(|run| Some(run.report.span?.length())).collect();
    lengths.sort_unstable();
    lengths.get(lengths.len() / 2).copied()
}

fn measure<'a>(
    base: &'a [Sample<'a>],
    new: &'a [Sample<'a>],
    settings: &Settings,
    piece: Option<Nanos>,
) -> Vec<Measured<'a>> {
    // In a window near the length of the run, MMU only repeats the overhead.
    let usual =
        WINDOWS.into_iter().filter(|&window| piece.is_some_and(|piece| window <= piece / 2));
    let mut windows = if settings.mmu_windows.is_empty() {
        usual.collect()
    } else {
        settings.mmu_windows.clone()
    };
    windows.sort_unstable();
    windows.dedup();
    let metrics = ([500, 900, 990, 999].map(Metric::Percentile).into_iter())
        .chain([Metric::MaxPause, Metric::Overhead])
        .chain(windows.into_iter().map(Metric::Mmu))
        .chain([Metric::Stalled, Metric::AllocationRate, Metric::LiveSet, Metric::PauseCpu]);
    let is_worth_a_row = |measured: &Measured<'_>| match measured.metric {
        Metric::Mmu(_) => true,
        Metric::Percentile(999) if measured.obstacle() == Some(Reason::TooFewPauses) => false,
        Metric::Stalled => measured.costs().any(|cost| cost > 0.0),
        _ => measured.costs().next().is_some(),
    };
    metrics.map(|metric| Measured::new(metric, base, new, piece)).filter(is_worth_a_row).collect()
}
