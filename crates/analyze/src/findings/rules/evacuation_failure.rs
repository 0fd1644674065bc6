//! The collector found no room to copy live objects to.

use gcscope_model::{Collector, IncidentKind, Interval};

use crate::figures::counted;
use crate::findings::{Check, Diagnosis, Evidence, Finding, Severity};
use crate::range::View;

pub(in crate::findings) fn assess(view: &View<'_>, diagnosis: &mut Diagnosis) {
    let id = Check::EvacuationFailure;
    let failures = view.trace.incidents.iter().filter(|incident| {
        incident.kind == IncidentKind::EvacuationFailure && view.holds(incident.time)
    });
    match failures.clone().count() as u64 {
        0 if view.trace.info.collector == Collector::G1 => diagnosis.passed.push(id),
        0 => diagnosis.not_applicable.push(id),
        count => diagnosis.findings.push(Finding {
            id,
            severity: Severity::Warning,
            cost: None,
            summary: format!("{} had no room to copy live objects to.", counted(count, "pause")),
            advice: "Enlarge the heap.".to_owned(),
            options: Vec::new(),
            evidence: failures
                .take(3)
                .map(|failure| Evidence {
                    text: "evacuation failed".to_owned(),
                    position: failure.position,
                    interval: failure.time.map(|time| Interval::new(time, time)),
                })
                .collect(),
            cause: None,
        }),
    }
}
