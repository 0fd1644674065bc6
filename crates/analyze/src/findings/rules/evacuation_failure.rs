//! The collector found no room to copy live objects to.

use gcscope_model::{IncidentKind, Signal};

use crate::figures::counted;
use crate::findings::case::{Assessment, Case, Draft, applies};
use crate::findings::family::Family;
use crate::findings::flags::Flag;
use crate::findings::{Severity, cite};

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let failures = case.incidents(IncidentKind::EvacuationFailure);
    let count = failures.clone().count() as u64;
    if count == 0 {
        applies(matches!(case.family, Family::G1 | Family::Balanced))?;
        return case.require(Signal::Pauses).map(|()| None);
    }
    let pauses = case.pauses_at(failures.clone().map(|failure| failure.time));
    Ok(Some(Draft {
        severity: Severity::Warning,
        cost: pauses.map(|pauses| pauses.total),
        summary: format!(
            "{} ran out of free regions to copy live objects to.",
            counted(count, "collection")
        ),
        evidence: cite::incidents("evacuation failed", failures),
        advice: case
            .advice()
            .larger_heap("Enlarge the heap")
            .offer_at("Keep more of it free for copying", Flag::Reserve, Some(20))
            .earlier_cycles(),
        blamed: Vec::new(),
    }))
}
