//! A comparison for programs. No field is ever removed or renamed.

use gcscope_analyze::compare::{self, Aspect, CONFIDENCE, Metric, PartKind, Reason};
use gcscope_model::MILLISECOND;

use super::wording;
use crate::json::Identity;
use crate::json::object::{Word, ms, objects};
use crate::units::percentile;

objects! {
    pub(super) struct Comparison(comparison: compare::Comparison<'_>) {
        outcome: Word = comparison.outcome.name(),
        gate_on: Option<Word> = comparison.gate_on.map(Aspect::name),
        trade_off: Option<Word> = comparison.trade_off.map(Aspect::name),
        threshold: f64 = comparison.threshold,
        confidence: f64 = CONFIDENCE,
        metrics: Vec<Row> = comparison.rows.iter().map(Row::new).collect(),
        by_stage: Vec<Part> = parts(comparison, PartKind::Stage),
        by_packet_type: Vec<Part> = parts(comparison, PartKind::PacketType),
        findings: Vec<Finding> = comparison.findings.iter().map(Finding::new).collect(),
        base: Vec<Identity> = comparison.base.runs.iter().map(|run| Identity::new(run)).collect(),
        new: Vec<Identity> = comparison.new.runs.iter().map(|run| Identity::new(run)).collect(),
        limits: Vec<String> = wording::limits(comparison),
        unchecked: Vec<String> = comparison.unchecked.clone(),
    }

    struct Row(row: compare::Row) {
        metric: String = name_and_unit(row.metric).0,
        window_ms: Option<f64> = if let Metric::Mmu(it) = row.metric { Some(ms(it)) } else { None },
        aspect: Option<Word> = row.aspect.map(Aspect::name),
        #[serde(flatten)] judged: Judged = Judged::new(row),
    }

    struct Part(part: compare::PartRow) {
        name: Option<String> = part.name.clone(),
        #[serde(flatten)] judged: Judged = Judged::new(&part.row),
    }

    struct Judged(row: compare::Row) {
        unit: Word = name_and_unit(row.metric).1,
        base: Figures = Figures::new(&(&row.base, row.metric)),
        new: Figures = Figures::new(&(&row.new, row.metric)),
        change: Option<f64> = row.change,
        interval: Option<Interval> =
            row.interval.map(|(low, high)| Interval::new(&(low, high, row.within_runs))),
        verdict: Word = row.verdict.name(),
        reason: Option<Word> = row.reason.map(Reason::name),
    }

    struct Figures(both: (&compare::Figures, Metric)) {
        value: Option<f64> = both.0.typical.map(|value| in_unit(value, both.1)),
        runs: Vec<f64> = both.0.runs.iter().map(|&value| in_unit(value, both.1)).collect(),
    }

    struct Interval(all: (f64, f64, bool)) {
        low: f64 = all.0,
        high: f64 = all.1,
        within_runs: bool = all.2,
    }

    struct Finding(row: compare::FindingRow) {
        id: Word = row.id.name(),
        base: FindingCounts = FindingCounts::new(&row.base),
        new: FindingCounts = FindingCounts::new(&row.new),
        verdict: Word = row.verdict.name(),
    }

    struct FindingCounts(counts: compare::FindingCounts) {
        runs: u64 = counts.runs,
        found: u64 = counts.found,
        critical: u64 = counts.critical,
    }
}

fn parts(comparison: &compare::Comparison<'_>, kind: PartKind) -> Vec<Part> {
    comparison.parts.iter().filter(|part| part.kind == kind).map(Part::new).collect()
}

fn name_and_unit(metric: Metric) -> (String, Word) {
    let (name, unit) = match metric {
        Metric::Percentile(share) => return (percentile(share).replace('.', ""), "ms"),
        Metric::MaxPause => ("max-pause", "ms"),
        Metric::Overhead => ("overhead", "share"),
        Metric::Mmu(_) => ("mmu", "share"),
        Metric::Stalled => ("stalled", "share"),
        Metric::AllocationRate => ("allocation-rate", "bytes/s"),
        Metric::LiveSet => ("live-set", "bytes"),
        Metric::PauseCpu => ("pause-cpu", "cores"),
        Metric::GcCpu => ("gc-cpu", "cores"),
        Metric::RunTime => ("run-time", "ms"),
        Metric::Part(_) => ("part", "ms"),
        _ => ("other", ""),
    };
    (name.to_owned(), unit)
}

fn in_unit(value: f64, metric: Metric) -> f64 {
    if name_and_unit(metric).1 == "ms" { value / MILLISECOND as f64 } else { value }
}
