//! Class metadata keeps forcing collections, or has run out of room.

use gcscope_model::{CauseKind, Clock, Cycle, IncidentKind, Nanos, Signal, Space, Vm};

use crate::figures::{MINUTE, count, counted};
use crate::findings::advice::{MEBIBYTE, round_up, size};
use crate::findings::case::{
    Assessment, Case, Draft, applies, keep_one_for_each_trigger, warning_if,
};
use crate::findings::flags::Flag;
use crate::findings::tally::EXAMPLES;
use crate::findings::{Severity, cite};

const START_UP: Nanos = 5 * MINUTE;
/// Each such collection raises the threshold by two thirds, so even a large program needs few.
const MOST_AT_START_UP: usize = 7;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let (mut cycles, pauses) = case.caused_by(|cause| cause.kind == CauseKind::Metaspace);
    let errors = case
        .incidents(IncidentKind::OutOfMemory)
        .filter(|found| found.space == Some(Space::Metaspace));
    let mut evidence = cite::incidents("out of metaspace", errors.take(1));
    if cycles.is_empty() && evidence.is_empty() {
        applies(case.info.vm == Vm::HotSpot)?;
        return case.require(Signal::Concurrent).or(case.require(Signal::Pauses)).map(|()| None);
    }
    keep_one_for_each_trigger(&mut cycles);
    let is_late = |cycle: &&&Cycle| {
        let origin = case
            .info
            .span
            .filter(|_| case.info.clock != Some(Clock::Uptime))
            .map_or(0, |span| span.start);
        cycle.end.is_some_and(|end| end - origin > START_UP)
    };
    let late = cycles.iter().filter(is_late).count();
    let last_resort =
        cycles.iter().rfind(|cycle| cycle.cause.is_some_and(|cause| cause.last_resort));
    let ran_out = last_resort.is_some() || !evidence.is_empty();
    let is_unending = cycles.len() - late > MOST_AT_START_UP;
    if !ran_out && late < 2 && cycles.len() < 3 {
        return Ok(None);
    }

    let mut spaces = case.report.heap.iter().flat_map(|heap| &heap.spaces);
    let peak = spaces.find(|found| found.space == Space::Metaspace).map(|found| {
        found
            .peak
            .max(found.capacity.filter(|&size| size < found.peak.saturating_mul(4)).unwrap_or(0))
    });
    let space = if *case.info.releases.end() < 8 && case.info.version.is_some() {
        "The permanent generation"
    } else {
        "Metaspace"
    };
    let when = match late {
        _ if ran_out => ". It reached its limit".to_owned(),
        2.. => format!(", {} of them after the first five minutes", count(late as u64)),
        _ if is_unending => String::new(),
        _ => " as the program started".to_owned(),
    };
    evidence.extend(
        last_resort.map(|cycle| cite::cycle("a last try to free metaspace".to_owned(), cycle)),
    );
    evidence.extend(cite::collections(case, &cycles, &pauses));
    evidence.truncate(EXAMPLES);
    let doubled = peak.map(|peak| size(round_up(peak.saturating_mul(2).max(64 * MEBIBYTE))));
    let mut advice = case.advice();
    if ran_out || is_unending || late >= 2 {
        advice = advice.say_with(
            "Look for a class-loader leak, or classes that are generated without end",
            Flag::LogClassLoading,
            Some(""),
        );
    }
    Ok(Some(Draft {
        severity: if ran_out {
            Severity::Critical
        } else {
            warning_if(is_unending || late >= 2 && (late >= 5 || case.is_costly(&pauses)))
        },
        cost: (pauses.count > 0).then_some(pauses.total),
        summary: format!(
            "{space} filled up and set off {}{when}.",
            counted(cycles.len() as u64, "collection")
        ),
        evidence,
        advice: match ran_out {
            true => advice.say_with(
                "If the classes are needed, raise the limit",
                Flag::MaxMetaspace,
                doubled,
            ),
            false => advice.say_with(
                "Raise the size at which it sets off a collection",
                Flag::MetaspaceSize,
                doubled,
            ),
        },
        blamed: Vec::new(),
    }))
}
