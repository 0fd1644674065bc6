//! Marking ran out of room to note what it had still to visit.

use gcscope_model::figures::times;
use gcscope_model::{Coverage, IncidentKind, Remedy, Signal, Trait};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, Skip, applies, warning_if};

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let reports = run.incidents(IncidentKind::MarkStackOverflow);
    let reported = reports.clone().count() as u64;
    let cycles = run.report.concurrent.as_ref().map_or(0, |concurrent| concurrent.cycles);
    if reported == 0 {
        applies(run.has(Trait::BoundedMarkStack))?;
        // A log that leaves out the spaces leaves out the steps of marking too.
        if let (1.., Coverage::Absent(remedy)) = (cycles, run.info.coverage.get(Signal::Spaces)) {
            return Err(Skip::Lacks("the steps of marking", Some(remedy)));
        }
        return run.require(Signal::Pauses).map(|()| None);
    }
    // A collector that counts them reports once for each cycle.
    let counted_itself = run.report.marking.as_ref().and_then(|marking| marking.overflows);
    let summary = format!(
        "The mark stack overflowed {}, and marking had to repeat work each time. Very large arrays \
         of references are the usual reason.",
        times(counted_itself.unwrap_or(0).max(reported))
    );
    let severity = warning_if(reported >= 3.max(cycles / 10));
    Ok(Some(DraftFinding {
        remedies: vec![
            Remedy::LargerMarkStack,
            Remedy::ByHand("Break up the largest arrays of references"),
        ],
        gain: Some("That should shorten marking.".to_owned()),
        ..DraftFinding::new(
            severity,
            summary,
            cite::incidents("the mark stack overflowed", reports),
        )
    }))
}
