//! A collection was needed before concurrent marking had done its work.

use gcscope_model::figures::{bytes, count, counted, percent};
use gcscope_model::{
    AbortKind, Coverage, HaltKind, Interval, Marking, MarkingEnd, Remedy, Signal, Trait,
};

use crate::findings::Evidence;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, paragraph, warning_if};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::EXAMPLES;
use crate::marking;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(
        run.info.coverage.get(Signal::Marking) != Coverage::Unavailable
            && !run.has(Trait::MarksInIncrements),
    )?;
    run.require(Signal::Marking)?;
    let Some(all) = &run.report.marking else { return Ok(None) };
    let late = marking::within(run.view).filter(|marking| match marking.ending {
        Some(MarkingEnd::Halted(reason)) => reason.kind == HaltKind::Incomplete,
        Some(MarkingEnd::Aborted(reason)) => reason.kind == AbortKind::InsufficientProgress,
        _ => false,
    });
    let times = late.clone().count() as u64;
    if times == 0 {
        return Ok(None);
    }
    let summary = paragraph([
        Some(format!(
            "Memory ran out before {} of {} had finished, and a pause did the rest.",
            count(times),
            counted(all.cycles, "marking cycle")
        )),
        all.free_at_kickoff
            .map(|free| format!("Marking usually began with {} free.", bytes(free.median))),
        (all.against_target.and_then(|traced| traced.ratio))
            .map(|ratio| format!("It got through {} of the work that it planned.", percent(ratio))),
    ]);
    let cite = |marking: &Marking| {
        let is_halted = matches!(marking.ending, Some(MarkingEnd::Halted(_)));
        let verb = if is_halted { "halted" } else { "discarded" };
        let progress = (marking.tracing.traced.zip(marking.tracing.target))
            .map(|(traced, target)| format!(" at {} of {}", bytes(traced), bytes(target)));
        Evidence {
            text: format!("marking was {verb}{}", progress.unwrap_or_default()),
            position: marking.position,
            interval: marking.end.map(|end| Interval::new(end, end)),
        }
    };
    let ends = late.clone().map(|marking| marking.end);
    let harm = run.weigh_pauses(&run.pauses_at(ends), AVOIDABLE);
    let severity = harm.severity.max(warning_if(times >= 2.max(all.cycles / 4)));
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: [vec![Remedy::EarlierCycles(60)], run.more_room()].concat(),
        ..DraftFinding::new(severity, summary, late.take(EXAMPLES).map(cite).collect())
    }))
}
