//! Compares runs from before a change with runs from after it.
//!
//! Each run gives one value for each metric, and the scatter between runs gives the interval.
//! docs/compare.md states the method.

mod blocks;
mod findings;
mod judge;
mod metric;
mod pace;
mod parts;
mod row;
mod rules;
mod sample;
pub(crate) mod statistics;

use gcscope_model::{MILLISECOND, Nanos, SECOND};

pub use self::findings::{FindingCounts, FindingRow};
use self::judge::Measured;
pub use self::judge::SINGLE_RUN_MARGIN;
pub use self::metric::{Aspect, Metric};
pub use self::parts::{PartKind, PartRow};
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
    /// If set, what is worse in the other aspect does not fail the comparison.
    pub gate_on: Option<Aspect>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { threshold: 0.1, mmu_windows: Vec::new(), gate_on: None }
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
    /// Fails if anything that counts is worse. Passes if some figure of pauses that counts has a
    /// verdict and nothing is `unchecked`.
    pub outcome: Outcome,
    /// The aspect that alone counts, beside what belongs to neither.
    pub gate_on: Option<Aspect>,
    /// The aspect that gained, if the other one lost.
    pub trade_off: Option<Aspect>,
    /// The runs from before the change.
    pub base: Side<'a>,
    /// The runs from after it.
    pub new: Side<'a>,
    /// The least change that matters, as a share.
    pub threshold: f64,
    /// The metrics that some run can tell.
    pub rows: Vec<Row>,
    /// Where both sides have work packets: the stages and then the types of packet, each with the
    /// greatest difference in time first.
    pub parts: Vec<PartRow>,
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
    let ((mut base, base_side), (mut new, new_side)) = (distinct(base), distinct(new));
    let parts = parts::measure(&mut base, &mut new);
    let identical = !base.is_empty()
        && base.len() == new.len()
        && base.iter().all(|run| new.iter().any(|other| run.repeats(other)));
    let piece = median_length(&base).zip(median_length(&new)).map(|(base, new)| base.min(new));
    let measured = measure(&base, &new, settings, piece);

    let tests = measured.iter().filter(|measured| measured.obstacle().is_none()).count();
    let rules = Rules { threshold: settings.threshold, tests, identical };
    let mut rows: Vec<Row> = measured.iter().map(|measured| measured.judge(rules)).collect();
    let mut findings = findings::compare(&base, &new, (1.0 - CONFIDENCE) / 2.0, identical);
    assign_mmu(&mut rows);
    pace::allow_for(&mut rows, &mut findings, settings.threshold);

    let counts = |aspect| Aspect::counts(aspect, settings.gate_on);
    let mut verdicts = (rows.iter().map(|row| (row.aspect, row.verdict)))
        .chain(findings.iter().map(|row| (row.aspect(), row.verdict)));
    // That runs without a pause have equally little of it shows nothing.
    let has_pauses = base.iter().chain(&new).any(|run| run.pause_count() > 0);
    // Nor does the same live set or allocation rate, beside pauses that could have done anything.
    let mut telling = rows.iter().filter(|row| row.metric.is_of_pauses() && counts(row.aspect));
    let is_decided = has_pauses && telling.any(|row| row.verdict != Verdict::Inconclusive);
    Comparison {
        outcome: match is_decided && unchecked.is_empty() {
            _ if verdicts.any(|(aspect, verdict)| counts(aspect) && verdict == Verdict::Worse) => {
                Outcome::Fail
            }
            true => Outcome::Pass,
            false => Outcome::Undecided,
        },
        gate_on: settings.gate_on,
        trade_off: trade_off(&rows),
        base: base_side,
        new: new_side,
        threshold: settings.threshold,
        rows,
        parts: parts::judge(&parts, (&base, &new), rules),
        findings,
        identical,
        piece: piece.filter(|_| base.iter().chain(&new).any(|run| run.pieces(piece).len() > 1)),
        unchecked,
    }
}

/// MMU in a long window tells of throughput, and in a short one of pauses. It is taken for the first
/// where it moves with the overhead, and the longest pause does not.
fn assign_mmu(rows: &mut [Row]) {
    let rises = |row: &Row| row.change.map(|change| change > 0.0);
    let of = |metric| rows.iter().find(|row| row.metric == metric).and_then(rises);
    let (overhead, longest) = (of(Metric::Overhead), of(Metric::MaxPause));
    for row in rows.iter_mut().filter(|row| matches!(row.metric, Metric::Mmu(_))) {
        if overhead != longest && rises(row) == overhead {
            row.aspect = Some(Aspect::Throughput);
        }
    }
}

/// The aspect that gained at the cost of the other.
fn trade_off(rows: &[Row]) -> Option<Aspect> {
    // Less allocation or CPU time is welcome, but is no gain in throughput by itself.
    let has = |aspect, verdict| {
        let mut telling = rows.iter().filter(|row| {
            !matches!(row.metric, Metric::AllocationRate | Metric::PauseCpu | Metric::GcCpu)
        });
        telling.any(|row| row.aspect == Some(aspect) && row.verdict == verdict)
    };
    let gained = |aspect| has(aspect, Verdict::Better) && !has(aspect, Verdict::Worse);
    [(Aspect::Throughput, Aspect::Pauses), (Aspect::Pauses, Aspect::Throughput)]
        .into_iter()
        .find_map(|(one, other)| (gained(one) && has(other, Verdict::Worse)).then_some(one))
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
        .chain(pace::did_same_work(base.iter().chain(new)).then_some(Metric::RunTime))
        .chain(windows.into_iter().map(Metric::Mmu))
        .chain([Metric::Stalled, Metric::AllocationRate, Metric::LiveSet, Metric::PauseCpu])
        // Where no collector works beside its program, this would repeat the row before.
        .chain(base.iter().chain(new).any(|run| !run.gc_cpu.is_empty()).then_some(Metric::GcCpu));
    let is_worth_a_row = |measured: &Measured<'_>| match measured.metric {
        Metric::Mmu(_) => true,
        Metric::Percentile(999) if measured.obstacle() == Some(Reason::TooFewPauses) => false,
        // Runs that last a set time, and so allocate about the same, would all agree in it.
        Metric::RunTime => measured.difference().abs() > settings.threshold.ln_1p(),
        Metric::Stalled => measured.costs().any(|cost| cost > 0.0),
        _ => measured.costs().next().is_some(),
    };
    metrics.map(|metric| Measured::new(metric, base, new, piece)).filter(is_worth_a_row).collect()
}
