//! Which of many runs are the worst.

use gcscope_model::{Collector, Coverage, Nanos, Signal};

use crate::{Answer, Check, Report, Severity};

/// What a run is ranked by and listed with. It outlives the trace, so that a fleet can be ranked
/// without being held in memory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RunSummary {
    /// What tells it from the other runs.
    pub name: String,
    /// The collector in use.
    pub collector: Collector,
    /// Whether GC is a problem.
    pub answer: Answer,
    /// That of its worst finding.
    pub severity: Option<Severity>,
    /// The likeliest cause of a problem, or else its first note.
    pub cause: Option<Check>,
    /// The first reason why a problem could have been missed.
    pub doubt: Option<String>,
    /// The share of observed time in pauses, or with a thread stalled. Unknown if pauses are.
    pub stopped: Option<f64>,
    /// The 99th percentile of its pauses. Unknown unless all of them are recorded.
    pub p99: Option<Nanos>,
    /// Its longest pause.
    pub longest: Option<Nanos>,
    /// Its length, within the bounds.
    pub span: Option<Nanos>,
}

impl RunSummary {
    /// Keeps what a ranking needs of `report`.
    pub fn of(report: &Report<'_>) -> Self {
        let (diagnosis, pauses) = (&report.diagnosis, report.pauses.as_ref());
        let span = report.span.map(|span| span.length());
        let stalled = report.stalls.as_ref().and_then(|stalls| stalls.elapsed).unwrap_or(0);
        let stopped = pauses.and_then(|pauses| pauses.throughput).zip(span).map(|(free, span)| {
            (1.0 - free + stalled as f64 / (span - report.unobserved).max(1) as f64).min(1.0)
        });
        let has_all_pauses = report.trace.info.coverage.get(Signal::Pauses) == Coverage::Complete;
        let percentiles = pauses.and_then(|pauses| pauses.percentiles);
        Self {
            name: report.trace.name(),
            collector: report.trace.info.collector.clone(),
            answer: diagnosis.verdict.answer,
            severity: diagnosis.severity(),
            cause: diagnosis.verdict.cause.or(diagnosis.findings.first().map(|found| found.id)),
            doubt: diagnosis.verdict.doubts.first().cloned(),
            stopped,
            p99: percentiles.filter(|_| has_all_pauses).map(|found| found.p99),
            longest: percentiles.map(|found| found.max),
            span,
        }
    }

    /// Greater is worse. A run that cannot be judged comes before any that is known to be well.
    fn tier(&self) -> (u8, Option<Severity>) {
        match self.answer {
            Answer::Problem => (2, self.severity),
            Answer::CannotTell => (1, self.severity),
            Answer::NoProblem => (0, self.severity),
        }
    }
}

/// The indices of `runs`, worst first: by verdict and severity, then by the share of time stopped,
/// then by the longest pause. Runs that tie keep their order.
pub fn rank(runs: &[RunSummary]) -> Vec<usize> {
    let stopped = |run: &RunSummary| run.stopped.unwrap_or(-1.0);
    let mut order: Vec<usize> = (0..runs.len()).collect();
    order.sort_by(|&first, &second| {
        let (first, second) = (&runs[first], &runs[second]);
        (second.tier().cmp(&first.tier()))
            .then(stopped(second).total_cmp(&stopped(first)))
            .then(second.longest.cmp(&first.longest))
    });
    order
}
