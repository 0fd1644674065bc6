//! Native code holds objects in place, which delays collections or defeats them.

use gcscope_model::figures::{count, counted};
use gcscope_model::{CauseKind, IncidentKind, PauseKind, PercolationKind, Remedy, Signal, Trait};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, paragraph, warning_if};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::EXAMPLES;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let (_, delayed) = run.caused_by(&[CauseKind::GcLocker]);
    let gave_up = run.incidents(IncidentKind::GcLockerGaveUp);
    let pinned = run.incidents(IncidentKind::PinnedEvacuation);
    let percolated = run.view.trace.percolations.iter().filter(|found| {
        found.reason.kind == PercolationKind::CriticalRegion && run.view.holds(found.time)
    });
    let failures = gave_up.clone().count() as u64;
    let affected = (delayed.len() + pinned.clone().count() + percolated.clone().count()) as u64;
    let all = run.total_of(&[PauseKind::Young, PauseKind::Mixed, PauseKind::Full]).0.max(affected);
    if failures == 0 && (affected < 3 || affected < all.div_ceil(10)) {
        applies(run.has(Trait::CriticalRegions))?;
        return run.require(Signal::Pauses).map(|()| None);
    }

    let mut evidence = cite::incidents("an allocation gave up waiting", gave_up);
    evidence.extend(cite::pauses(run, &delayed));
    evidence.extend(cite::incidents("pinned objects stayed in place", pinned));
    evidence.extend(percolated.clone().take(EXAMPLES).map(|found| {
        cite::instant("a scavenge became global".to_owned(), found.position, found.time)
    }));
    evidence.truncate(EXAMPLES);
    let summary = paragraph([
        (affected > 0).then(|| {
            format!(
                "Native code was using Java arrays (a JNI critical region) when {} of {} were due.",
                count(affected),
                counted(all, "collection")
            )
        }),
        (failures > 0).then(|| {
            format!(
                "{} failed, because native code held off the collection for too long.",
                counted(failures, "allocation")
            )
        }),
    ]);
    // A collection that was only put off costs no more than any other. One made global does.
    let harm = run.weigh_pauses(&run.pauses_at(percolated.map(|found| found.time)), AVOIDABLE);
    let shorten = Remedy::ByHand(
        "Give compression and other native libraries smaller arrays, or direct buffers",
    );
    let remedies = match (failures, harm.is_negligible) {
        (0, true) => Vec::new(),
        (0, false) => vec![shorten],
        _ => vec![Remedy::WaitLongerForNativeCode, shorten],
    };
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies,
        ..DraftFinding::new(harm.severity.max(warning_if(failures > 0)), summary, evidence)
    }))
}
