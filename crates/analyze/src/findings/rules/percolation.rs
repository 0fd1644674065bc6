//! Scavenges became global collections because the old generation lacked room.

use gcscope_model::{PauseKind, Percolation, PercolationKind, Signal};

use crate::figures::{count, counted};
use crate::findings::advice::{round_up, size};
use crate::findings::case::{Assessment, Case, Draft, applies, warning_if};
use crate::findings::cite;
use crate::findings::family::Family;
use crate::findings::flags::Flag;
use crate::findings::tally::EXAMPLES;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let all = case.view.trace.percolations.iter();
    let forced = all.filter(|found| {
        found.reason.kind == PercolationKind::OldSpaceLow && case.view.holds(found.time)
    });
    let times = forced.clone().count() as u64;
    if times == 0 {
        applies(case.family == Family::Gencon)?;
        return case.require(Signal::Marking).map(|()| None);
    }
    let pauses = case.pauses_at(forced.clone().map(|found| found.time));
    let scavenges = case.total_of(&[PauseKind::Young]).0 + times;
    let cite = |found: &Percolation| {
        cite::instant(
            format!("a scavenge became global ({})", case.text(found.reason.label)),
            found.position,
            found.time,
        )
    };
    let slack = case.info.heap_max.map(|max| size(round_up(max / 10)));
    Ok(Some(Draft {
        severity: warning_if(
            times >= 2.max(scavenges / 20)
                || pauses.as_ref().is_some_and(|pauses| case.is_costly(pauses)),
        ),
        cost: pauses.map(|pauses| pauses.total),
        summary: format!(
            "{} of {} became global, because the old generation had no room for what \
                 they would promote.",
            count(times),
            counted(scavenges, "scavenge")
        ),
        evidence: forced.take(EXAMPLES).map(cite).collect(),
        advice: case
            .advice()
            .larger_heap("Enlarge the heap, or give the nursery less of it")
            .offer_at("Have marking free the old generation earlier", Flag::ConcurrentSlack, slack),
        blamed: Vec::new(),
    }))
}
