//! Native code holds objects in place, which delays collections or defeats them.

use gcscope_model::{CauseKind, IncidentKind, PauseKind, PercolationKind, Signal, Vm};

use crate::figures::{count, counted};
use crate::findings::case::{Assessment, Case, Draft, applies, warning_if};
use crate::findings::cite;
use crate::findings::family::Family;
use crate::findings::flags::Flag;
use crate::findings::tally::EXAMPLES;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let (_, delayed) = case.caused_by(|cause| cause.kind == CauseKind::GcLocker);
    let gave_up = case.incidents(IncidentKind::GcLockerGaveUp);
    let pinned = case.incidents(IncidentKind::PinnedEvacuation);
    let percolated = case.view.trace.percolations.iter().filter(|found| {
        found.reason.kind == PercolationKind::CriticalRegion && case.view.holds(found.time)
    });
    let [failures, pinnings, percolations] =
        [gave_up.clone().count(), pinned.clone().count(), percolated.clone().count()]
            .map(|count| count as u64);
    let affected = delayed.count + pinnings + percolations;
    let all = case.total_of(&[PauseKind::Young, PauseKind::Mixed, PauseKind::Full]).0.max(affected);
    if failures == 0 && (affected < 3 || affected < all.div_ceil(10)) {
        applies(case.info.vm != Vm::Other && !case.family.is_pauseless())?;
        return case.require(Signal::Pauses).map(|()| None);
    }

    let mut evidence = cite::incidents("an allocation gave up waiting", gave_up);
    evidence.extend(cite::pauses(case, &delayed));
    evidence.extend(cite::incidents("pinned objects stayed in place", pinned));
    evidence.extend(percolated.take(EXAMPLES).map(|found| {
        cite::instant("a scavenge became global".to_owned(), found.position, found.time)
    }));
    evidence.truncate(EXAMPLES);
    let sentences = [
        (affected > 0).then(|| {
            format!(
                "Native code in a JNI critical region got in the way of {} of {}.",
                count(affected),
                counted(all, "collection")
            )
        }),
        (failures > 0).then(|| {
            format!(
                "{} gave up waiting for native code to let a collection run.",
                counted(failures, "allocation")
            )
        }),
    ];
    let will_pin = case.family == Family::G1 && pinnings == 0;
    // Pinning delays nobody, and the waits of threads that are locked out are not logged.
    let blocking = delayed.count + percolations;
    Ok(Some(Draft {
        severity: warning_if(failures > 0 || blocking >= 10.max(all / 3)),
        cost: None,
        summary: sentences.into_iter().flatten().collect::<Vec<_>>().join(" "),
        evidence,
        advice: case
            .advice()
            .say(
                "Shorten the critical regions: give compression and other native \
                 libraries smaller arrays, or direct buffers",
            )
            .offer_at(
                "Let allocations wait longer",
                Flag::LockerRetries,
                (failures > 0).then_some(100),
            )
            .say_if(will_pin, "From JDK 22, G1 collects without waiting for them"),
        blamed: Vec::new(),
    }))
}
