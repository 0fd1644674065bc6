//! Threads waited for the collector to free memory.

use gcscope_model::{MILLISECOND, Nanos, Signal, Stall, StallKind};

use crate::cover::Cover;
use crate::figures::{counted, duration};
use crate::findings::Evidence;
use crate::findings::case::{Assessment, Case, Draft, applies, critical_if};
use crate::findings::family::Family;
use crate::findings::flags::Flag;
use crate::findings::tally::Tally;

const CRITICAL: Nanos = 100 * MILLISECOND;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let all = case.view.trace.stalls.iter();
    let waits = all
        .filter(|stall| stall.kind == StallKind::Allocation && case.view.holds(stall.extent.start));
    let stalls: Tally<_> = waits.clone().map(|stall| (stall.extent.duration, stall)).collect();
    if stalls.count == 0 {
        applies(
            case.family == Family::Zgc
                || case.family == Family::Unknown && case.info.coverage.has(Signal::Stalls),
        )?;
        return case.require(Signal::Stalls).map(|()| None);
    }
    // Threads stall together, so their times do not add up.
    let elapsed: Cover = waits.filter_map(|stall| case.view.clip(stall.extent)).collect();
    let cite = |stall: &Stall| Evidence {
        text: format!("{} waited {}", thread(case, stall), duration(stall.extent.duration)),
        position: stall.position,
        interval: stall.extent.interval(),
    };
    Ok(Some(Draft {
        severity: critical_if(stalls.longest() > CRITICAL || case.share(elapsed.length()) >= 0.1),
        cost: case.view.span.map(|_| elapsed.length()),
        summary: format!(
            "Threads waited for free memory in {}, which pause times do not show. The \
                 longest took {}.",
            counted(stalls.count, "stall"),
            duration(stalls.longest())
        ),
        evidence: stalls.examples().map(cite).collect(),
        advice: case
            .advice()
            .larger_heap("Enlarge the heap, or allocate less")
            .earlier_cycles()
            .offer_at(
                "If allocation comes in bursts, start cycles earlier",
                Flag::SpikeTolerance,
                Some(5),
            ),
        blamed: Vec::new(),
    }))
}

fn thread(case: &Case<'_>, stall: &Stall) -> String {
    stall.thread.map_or("a thread".to_owned(), |name| format!("thread \"{}\"", case.text(name)))
}
