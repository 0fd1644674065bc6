//! Shenandoah finished cycles in a pause, or slowed the program down to avoid that.

use gcscope_model::{MILLISECOND, PauseKind, Signal, StallKind};

use crate::figures::{counted, duration};
use crate::findings::case::{
    Assessment, Case, Draft, LONG_PAUSE, applies, by_duration, critical_if, warning_if,
};
use crate::findings::cite;
use crate::findings::family::Family;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let degenerated = by_duration(case.pauses_of(&[PauseKind::Degenerated]));
    // Where the collector accounts for its marking, `concurrent_mark_late` tells of these.
    let has_them = degenerated.count > 0 && !case.info.coverage.has(Signal::Marking);
    applies(case.family == Family::Shenandoah || has_them)?;
    case.require(Signal::Pauses)?;
    let mut kinds = case.report.stalls.iter().flat_map(|stalls| &stalls.by_kind);
    let pacing = kinds
        .find(|found| found.kind == StallKind::Pacing && case.share(found.thread_time) >= 0.01);

    let (mut sentences, mut evidence) = (Vec::new(), cite::pauses(case, &degenerated));
    if degenerated.count > 0 {
        sentences.push(format!(
            "{} ran out of memory and had to be finished in a pause. The longest took {}.",
            counted(degenerated.count, "concurrent cycle"),
            duration(degenerated.longest())
        ));
    }
    if let Some(pacing) = pacing {
        sentences.push(format!(
            "Pacing delayed allocating threads by {} in all.",
            duration(pacing.thread_time)
        ));
        let stall =
            case.view.trace.stalls.iter().find(|stall| stall.position == pacing.max_position);
        let text = format!("a thread was delayed by {} in one cycle", duration(pacing.max));
        evidence.push(cite::instant(
            text,
            pacing.max_position,
            stall.and_then(|stall| stall.extent.end()),
        ));
    }
    let severity = match pacing {
        _ if degenerated.count > 0 => critical_if(case.is_crippling(&degenerated)),
        Some(pacing) => warning_if(
            pacing.max >= LONG_PAUSE
                || pacing.max >= 50 * MILLISECOND && case.share(pacing.thread_time) >= 0.1,
        ),
        None => return Ok(None),
    };
    Ok(Some(Draft {
        severity,
        cost: (degenerated.count > 0).then_some(degenerated.total),
        summary: sentences.join(" "),
        evidence,
        advice: case.advice().larger_heap("Enlarge the heap, or allocate less").earlier_cycles(),
        blamed: Vec::new(),
    }))
}
