//! Concurrent cycles run back to back, so the collector has nothing in reserve.

use gcscope_model::{Collector, Cycle, Interval, Nanos, SECOND, Scope, Signal};

use crate::cover::Cover;
use crate::figures::{MINUTE, duration, percent};
use crate::findings::blame::is_request;
use crate::findings::case::{Assessment, Case, Draft, Skip, applies, warning_if};
use crate::findings::family::Family;
use crate::findings::tally::Tally;
use crate::findings::{Check, cite};
use crate::mmu;

const WINDOW: Nanos = 5 * MINUTE;
const SHORTEST_RUN: Nanos = 3 * SECOND;
const SATURATED: f64 = 0.8;
const LONG_CYCLE: Nanos = 30 * SECOND;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    // The other collectors spread their marking over as much time as they have.
    applies(matches!(case.family, Family::G1 | Family::Cms | Family::Zgc | Family::Shenandoah))?;
    case.require(Signal::Concurrent)?;
    case.require(Signal::Timestamps)?;
    let Some((concurrent, span)) = case.report.concurrent.as_ref().zip(case.view.span) else {
        return Ok(None);
    };
    let time = concurrent.time.ok_or(Skip::Lacks("the length of cycles", Some("-Xlog:gc*")))?;
    let window = WINDOW.min(span.length());
    let paused = case.report.pauses.as_ref().map_or(0, |pauses| pauses.total);
    let is_idle = (time.saturating_add(paused) as f64) < SATURATED * window as f64;
    if window < SHORTEST_RUN || is_idle && concurrent.longest < Some(LONG_CYCLE) {
        return Ok(None);
    }

    // With generations, the old one may be collected slowly and all the time.
    let has_young = matches!(
        case.info.collector,
        Collector::ZgcGenerational | Collector::ShenandoahGenerational
    );
    let timed = |cycle: &'a Cycle| {
        Some((Interval::new(cycle.start?, cycle.end?).intersection(span)?, cycle))
    };
    let cycles: Vec<_> = case
        .cycles()
        .filter(|cycle| cycle.concurrent && (!has_young || cycle.scope == Scope::Young))
        .filter_map(timed)
        .collect();
    let running: Cover = cycles.iter().map(|&(interval, _)| interval).collect();
    let worst = mmu::worst_of_length(&running, span, window);
    let share = worst.paused as f64 / window as f64;
    let longest: Tally<_> =
        cycles.iter().map(|&(interval, cycle)| (interval.length(), (interval, cycle))).collect();
    let is_saturated = share > SATURATED && longest.count >= 3;
    let summary = match longest.longest() {
        _ if is_saturated => format!(
            "Concurrent cycles ran for {} of {}, which leaves nothing in reserve.",
            percent(share),
            duration(window)
        ),
        length @ LONG_CYCLE.. => format!(
            "The longest concurrent cycle took {}, in which the program can use up \
                 much of the heap.",
            duration(length)
        ),
        _ => return Ok(None),
    };
    let cite = |(interval, cycle): (Interval, _)| {
        cite::cycle(format!("a cycle took {}", duration(interval.length())), cycle)
    };
    let requested = cycles.iter().filter(|(_, cycle)| cycle.cause.is_some_and(is_request)).count();
    Ok(Some(Draft {
        severity: warning_if(is_saturated),
        cost: None,
        summary,
        evidence: longest.examples().map(cite).collect(),
        advice: case
            .advice()
            .larger_heap("Enlarge the heap")
            .more_concurrent_threads()
            .say("Allocating less or adding CPUs also helps"),
        blamed: (requested > cycles.len() / 2).then_some(Check::ExplicitGc).into_iter().collect(),
    }))
}
