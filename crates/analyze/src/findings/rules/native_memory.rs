//! Memory outside the heap ran out.

use gcscope_model::figures::counted;
use gcscope_model::{CauseKind, Remedy, Space, Trait};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, paragraph, warning_if};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::EXAMPLES;
use crate::findings::{Severity, cite};

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(!run.has(Trait::CountsExternalMemory))?;
    let (cycles, pauses) = run.caused_by(&[CauseKind::NativeMemory]);
    let errors = run.errors_in(&[Space::Native, Space::DirectBuffers]);
    let space = errors.clone().next().and_then(|error| error.space);
    if cycles.is_empty() && space.is_none() {
        applies(run.has(Trait::Safepoints))?;
        return run.require_collections().map(|()| None);
    }
    let summary = paragraph([
        space.map(|space| match space {
            Space::DirectBuffers => "The program ran out of room for direct buffers.".to_owned(),
            _ => "The program could not get native memory, or could not start a thread.".to_owned(),
        }),
        (!cycles.is_empty()).then(|| {
            let count = counted(cycles.len() as u64, "collection");
            format!("Native memory ran short and set off {count}.")
        }),
        Some("This is memory outside the heap, so a larger heap would leave even less.".to_owned()),
    ]);
    let mut evidence = cite::incidents("out of native memory", errors.take(1));
    evidence.extend(cite::collections(run, &cycles, &pauses));
    evidence.truncate(EXAMPLES);
    let harm = run.weigh_pauses(&pauses, AVOIDABLE);
    let recurs = run.keeps_failing(cycles.iter().map(|cycle| cycle.start));
    let severity = space.map_or(harm.severity.max(warning_if(recurs)), |_| Severity::Critical);
    let look = Remedy::ByHand(
        "Look for threads or direct buffers that pile up, and check the limits on the process's \
         memory and threads",
    );
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: space
            .map(|space| Remedy::HigherLimit(space, None))
            .into_iter()
            .chain([look])
            .collect(),
        forbids_more_memory: true,
        ..DraftFinding::new(severity, summary, evidence)
    }))
}
