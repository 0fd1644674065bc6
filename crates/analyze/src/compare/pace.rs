//! Keeps faster work from passing for a regression.
//!
//! A job that is done sooner allocates and collects more in each second, though no more in all.

use gcscope_model::{Clock, FlowKind, Nanos};

use super::sample::Sample;
use super::{Aspect, FindingRow, Metric, Reason, Row, Verdict};
use crate::flows::{self, Measured};

/// Runs of one job allocate the same to within this factor, as compilation differs between them.
const SAME_WORK: f64 = 1.15;

/// How long the process ran, if the input goes back to its start. Files that rotate by size hold
/// as many collections whatever the program does, so a later part shows nothing.
pub(super) fn run_time(sample: &Sample<'_>) -> Option<Nanos> {
    let info = &sample.report.trace.info;
    let span = info.span.filter(|span| span.length() > 0)?;
    let is_early = info.clock == Some(Clock::Uptime) && span.start <= span.end / 10;
    (info.started || is_early).then_some(span.length())
}

/// The bytes that were measured, and all that the run allocated if it kept that rate up throughout.
fn allocated(sample: &Sample<'_>) -> Option<(f64, f64)> {
    let (trace, length) = (sample.report.trace, run_time(sample)?);
    let measured: Measured =
        flows::within(&trace.flows, FlowKind::Allocation, trace.info.span?).map(Measured::of).sum();
    let bytes = measured.bytes as f64;
    (measured.bytes > 0 && measured.time > length / 2)
        .then(|| (bytes, bytes * length as f64 / measured.time as f64))
}

/// Whether all of `runs` allocated about the same from their start, as those of one job do.
pub(super) fn did_same_work<'a>(runs: impl Iterator<Item = &'a Sample<'a>>) -> bool {
    let mut all = runs.map(allocated);
    let bounds = all.try_fold((0.0_f64, f64::INFINITY), |(least, most), own| {
        own.map(|own| (least.max(own.0), most.min(own.1)))
    });
    bounds.is_some_and(|(least, most)| least <= most * SAME_WORK)
}

/// Takes back the verdicts on changes that come only from a change of pace.
pub(super) fn allow_for(rows: &mut [Row], findings: &mut [FindingRow], threshold: f64) {
    let of = |metric| rows.iter().find(|row| row.metric == metric);
    let time = of(Metric::RunTime).and_then(|row| row.change).map(f64::ln_1p);
    let has_more_time = of(Metric::Overhead).is_some_and(|row| row.verdict == Verdict::Better);
    let limit = threshold.ln_1p();
    // It changed by more than the threshold for each second, but not in that way for the whole job.
    let is_from_pace = |row: &Row| {
        let Some((change, time)) = row.change.map(f64::ln_1p).zip(time) else { return false };
        change.abs() > limit && (change + time) * change.signum() <= limit
    };
    let are_pauses_denser = of(Metric::Overhead).is_some_and(is_from_pace);
    // Collections that come more often, and cost no more in all, are a sign of faster work too.
    for row in
        findings.iter_mut().filter(|_| has_more_time || are_pauses_denser && time < Some(0.0))
    {
        if row.aspect() == Some(Aspect::Throughput) && row.verdict == Verdict::Worse {
            row.verdict = Verdict::Inconclusive;
        }
    }
    for row in rows {
        let is_open = matches!(row.reason, None | Some(Reason::Noise | Reason::Chance));
        let follows_pace = match row.metric {
            Metric::Overhead
            | Metric::Stalled
            | Metric::PauseCpu
            | Metric::GcCpu
            | Metric::AllocationRate => true,
            Metric::Mmu(_) => are_pauses_denser,
            _ => false,
        };
        if is_open && follows_pace && is_from_pace(row) {
            row.reason = Some(Reason::SameWork);
            if row.verdict != Verdict::Inconclusive {
                row.verdict = Verdict::Same;
            }
        } else if row.metric == Metric::AllocationRate
            && row.verdict == Verdict::Worse
            && has_more_time
        {
            (row.verdict, row.reason) = (Verdict::Inconclusive, Some(Reason::MoreWork));
        }
    }
}
