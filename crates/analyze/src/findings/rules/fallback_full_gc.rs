//! A collector that works concurrently had to stop the program for the whole heap.

use gcscope_model::{Cause, CauseKind, IncidentKind, PauseKind, Signal, Vm};

use crate::figures::{counted, duration};
use crate::findings::blame::{blame, is_request};
use crate::findings::case::{Assessment, Case, Draft, applies, by_duration, critical_if};
use crate::findings::family::Family;
use crate::findings::{Check, cite};

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let is_concurrent = case.report.concurrent.as_ref().is_some_and(|found| found.cycles > 0);
    applies(match case.family {
        Family::G1 | Family::Cms | Family::Shenandoah | Family::Balanced | Family::Metronome => {
            true
        }
        Family::Other | Family::Unknown => {
            is_concurrent && !case.info.coverage.has(Signal::Marking)
        }
        _ => false,
    })?;
    case.require(Signal::Pauses)?;
    let is_chosen = |cause: Cause| is_request(cause) || cause.kind == CauseKind::Periodic;
    let forced =
        case.pauses_of(&[PauseKind::Full]).filter(|pause| !pause.cause.is_some_and(is_chosen));
    let full = by_duration(forced.clone());
    if full.count == 0 {
        return Ok(None);
    }
    let failures = [
        (IncidentKind::ConcurrentModeFailure, "concurrent mode failure"),
        (IncidentKind::PromotionFailure, "promotion failure"),
    ]
    .map(|(kind, noun)| (case.incidents(kind).count() as u64, noun));
    let named: Vec<_> = failures
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|&(count, noun)| counted(count, noun))
        .collect();
    let reasons = if named.is_empty() {
        String::new()
    } else {
        format!(" It reported {}.", named.join(" and "))
    };
    let is_serial =
        case.info.vm == Vm::HotSpot && case.family == Family::G1 && *case.info.releases.end() < 10;
    let mut blamed = blame(forced);
    blamed.retain(|check| matches!(check, Check::MetaspacePressure | Check::HumongousAllocation));
    Ok(Some(Draft {
        severity: critical_if(case.is_crippling(&full)),
        cost: Some(full.total),
        summary: format!(
            "The collector fell back on {} that nobody asked for. The longest took {}.{reasons}",
            counted(full.count, "full collection"),
            duration(full.longest())
        ),
        evidence: cite::pauses(case, &full),
        advice: case
            .advice()
            .larger_heap("Enlarge the heap, so that concurrent cycles have time to finish")
            .earlier_cycles()
            .say_if(is_serial, "From JDK 10, G1's full collections run on all its threads"),
        blamed,
    }))
}
