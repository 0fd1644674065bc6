//! The collector found no room to copy live objects to.

use gcscope_model::figures::counted;
use gcscope_model::{IncidentKind, Signal, Trait};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, warning_if};
use crate::findings::harm::AVOIDABLE;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let failures = run.incidents(IncidentKind::EvacuationFailure);
    let times = failures.clone().map(|failure| failure.time);
    let count = failures.clone().count() as u64;
    if count == 0 {
        applies(run.has(Trait::EvacuationCanFail))?;
        return run.require(Signal::Pauses).map(|()| None);
    }
    let harm = run.weigh_pauses(&run.pauses_at(times.clone()), AVOIDABLE);
    let severity = harm.severity.max(warning_if(run.keeps_failing(times)));
    let summary = format!(
        "{} found no free room to copy live objects to. That makes a pause slow, and often leads \
         to a full collection.",
        counted(count, "collection")
    );
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: run.keep_up(),
        ..DraftFinding::new(severity, summary, cite::incidents("evacuation failed", failures))
    }))
}
