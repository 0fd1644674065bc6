//! Budgets on stalls and findings.

use std::cmp::Reverse;

use gcscope_model::{Nanos, Signal};

use super::evidence::Evidence;
use super::{Budget, Doubt, Figure, Judgement};
use crate::Severity;

pub(super) fn longest_stall(evidence: &Evidence<'_>, budget: Budget, limit: Nanos) -> Judgement {
    let stalls =
        evidence.report.trace.stalls.iter().filter(|stall| evidence.view.holds(stall.extent.start));
    let longest = stalls.min_by_key(|stall| Reverse(stall.extent.duration));
    let length = longest.map_or(0, |stall| stall.extent.duration);
    let measured = evidence.report.stalls.as_ref().map(|_| Figure::Duration(length));
    Judgement {
        time: longest.and_then(|stall| stall.extent.start),
        position: longest.map(|stall| stall.position),
        ..Judgement::new(budget, measured, length > limit, evidence.doubt_of(Signal::Stalls))
    }
}

pub(super) fn stalls(evidence: &Evidence<'_>, budget: Budget, limit: u64) -> Judgement {
    let count = evidence.report.stalls.as_ref().map(|stalls| stalls.count);
    let doubt = evidence.doubt_of(Signal::Stalls);
    Judgement::new(budget, count.map(Figure::Count), count > Some(limit), doubt)
}

pub(super) fn findings(evidence: &Evidence<'_>, budget: Budget, severity: Severity) -> Judgement {
    let diagnosis = &evidence.report.diagnosis;
    let severe = diagnosis.findings.iter().filter(|finding| finding.severity >= severity);
    let first = severe.clone().find_map(|finding| finding.evidence.first());
    let count = severe.count() as u64;
    let doubt = (evidence.doubt_of(Signal::Pauses))
        .or_else(|| diagnosis.verdict.doubts.first().cloned().map(Doubt::Diagnosis));
    Judgement {
        time: first.and_then(|first| Some(first.interval?.start)),
        position: first.map(|first| first.position),
        ..Judgement::new(budget, Some(Figure::Count(count)), count > 0, doubt)
    }
}
