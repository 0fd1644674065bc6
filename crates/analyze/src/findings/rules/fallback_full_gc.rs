//! A collector that works concurrently had to stop the program for the whole heap.

use gcscope_model::figures::counted;
use gcscope_model::{IncidentKind, PauseKind, Signal, Trait};

use super::fragmentation;
use crate::findings::blame::blame;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, paragraph, warning_if};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::by_duration;
use crate::findings::{Check, cite};

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    // A collector of which nothing is known shows by its cycles that it would rather not stop.
    let has_cycles = run.report.concurrent.as_ref().is_some_and(|found| found.cycles > 0);
    let is_accounted = run.info.coverage.has(Signal::Marking) || run.has(Trait::StallsThreads);
    applies(!run.has(Trait::MayBlockForOld) && !run.has(Trait::HeapGoal))?;
    applies(run.has(Trait::AvoidsFullPauses) || has_cycles && !is_accounted)?;
    run.require(Signal::Pauses)?;
    let full = run.pauses_of(&[PauseKind::Full]);
    let forced: Vec<_> = full.filter(|pause| run.is_forced_full(pause)).collect();
    if forced.is_empty() {
        return Ok(None);
    }
    let failures = [
        (IncidentKind::ConcurrentModeFailure, "concurrent mode failure"),
        (IncidentKind::PromotionFailure, "promotion failure"),
    ];
    let named = failures.iter().filter_map(|&(kind, noun)| {
        Some(run.incidents(kind).count() as u64).filter(|&it| it > 0).map(|it| counted(it, noun))
    });
    let named = named.collect::<Vec<_>>().join(" and ");
    let summary = paragraph([
        Some(format!(
            "The collector fell behind and stopped the program for {}.",
            by_duration(forced.iter().copied()).describe("full collection")
        )),
        (!named.is_empty()).then(|| format!("It reported {named}.")),
    ]);
    let mut blamed = blame(run, forced.iter().copied());
    blamed.retain(|&check| check == Check::HumongousAllocation);
    if fragmentation::failures(run).len() * 2 >= forced.len() {
        blamed.push(Check::Fragmentation);
    }
    let harm = run.weigh_pauses(&forced, AVOIDABLE);
    let recurs = run.keeps_failing(forced.iter().map(|pause| pause.extent.start));
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: run.keep_up(),
        blamed,
        ..DraftFinding::new(
            harm.severity.max(warning_if(recurs)),
            summary,
            cite::pauses(run, &forced),
        )
    }))
}
