//! A collection was needed before concurrent marking had done its work.

use gcscope_model::{AbortKind, Coverage, HaltKind, Interval, Marking, MarkingEnd, Signal};

use crate::figures::{bytes, count, counted, percent};
use crate::findings::Evidence;
use crate::findings::advice::{round_up, size};
use crate::findings::case::{Assessment, Case, Draft, applies, warning_if};
use crate::findings::family::Family;
use crate::findings::flags::Flag;
use crate::findings::tally::EXAMPLES;
use crate::marking;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    applies(
        case.info.coverage.get(Signal::Marking) != Coverage::Unavailable
            && !matches!(case.family, Family::Balanced | Family::Metronome),
    )?;
    case.require(Signal::Marking)?;
    let Some(summary) = &case.report.marking else { return Ok(None) };
    let late = marking::within(case.view).filter(|marking| match marking.ending {
        Some(MarkingEnd::Halted(reason)) => reason.kind == HaltKind::Incomplete,
        Some(MarkingEnd::Aborted(reason)) => reason.kind == AbortKind::InsufficientProgress,
        _ => false,
    });
    let times = late.clone().count() as u64;
    if times == 0 {
        return Ok(None);
    }
    let pauses = case.pauses_at(late.clone().map(|marking| marking.end));
    let figures: Vec<String> = [
        summary
            .free_at_kickoff
            .map(|free| format!("began with {} free at the median", bytes(free.median))),
        summary
            .against_target
            .and_then(|traced| traced.ratio)
            .map(|ratio| format!("traced {} of its target", percent(ratio))),
        summary.by_threads.and_then(|traced| traced.mutator_share).map(|share| {
            format!("left {} of the tracing to the program's threads", percent(share))
        }),
    ]
    .into_iter()
    .flatten()
    .collect();
    let figures = if figures.is_empty() {
        String::new()
    } else {
        format!(" Marking {}.", figures.join(", "))
    };
    let cite = |marking: &Marking| {
        let verb = if matches!(marking.ending, Some(MarkingEnd::Halted(_))) {
            "halted"
        } else {
            "discarded"
        };
        let progress = marking
            .tracing
            .traced
            .zip(marking.tracing.target)
            .map(|(traced, target)| format!(" at {} of {}", bytes(traced), bytes(target)));
        Evidence {
            text: format!("marking was {verb}{}", progress.unwrap_or_default()),
            position: marking.position,
            interval: marking.end.map(|end| Interval::new(marking.start.unwrap_or(end), end)),
        }
    };
    let slack = case.info.heap_max.map(|max| size(round_up(max / 10)));
    Ok(Some(Draft {
        severity: warning_if(
            times >= 2.max(summary.cycles / 4)
                || pauses.as_ref().is_some_and(|pauses| case.is_costly(pauses)),
        ),
        cost: pauses.map(|pauses| pauses.total),
        summary: format!(
            "A collection overtook {} of {}, and did the rest in a pause.{figures}",
            count(times),
            counted(summary.cycles, "marking cycle")
        ),
        evidence: late.take(EXAMPLES).map(cite).collect(),
        advice: case
            .advice()
            .say_with("Start marking earlier", Flag::ConcurrentSlack, slack)
            .more_concurrent_threads()
            .larger_heap("Or enlarge the heap"),
        blamed: Vec::new(),
    }))
}
