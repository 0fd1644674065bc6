//! Concurrent cycles ran out of memory, and were finished in a pause.

use gcscope_model::{PauseKind, Signal, Trait};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, warning_if};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::by_duration;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let pauses: Vec<_> = run.pauses_of(&[PauseKind::Degenerated]).collect();
    // Where the collector accounts for its marking, `concurrent_mark_late` tells of these.
    let has_them = !pauses.is_empty() && !run.info.coverage.has(Signal::Marking);
    applies(run.has(Trait::PacesAndDegenerates) || has_them)?;
    run.require(Signal::Pauses)?;
    if pauses.is_empty() {
        return Ok(None);
    }
    let harm = run.weigh_pauses(&pauses, AVOIDABLE);
    let recurs = run.keeps_failing(pauses.iter().map(|pause| pause.extent.start));
    let summary = format!(
        "Memory ran out during a concurrent cycle, and the collector had to finish it in a pause. \
         That caused {}.",
        by_duration(pauses.iter().copied()).describe("degenerated pause")
    );
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: run.keep_up(),
        ..DraftFinding::new(
            harm.severity.max(warning_if(recurs)),
            summary,
            cite::pauses(run, &pauses),
        )
    }))
}
