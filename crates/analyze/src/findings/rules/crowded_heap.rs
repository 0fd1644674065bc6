//! What stays alive leaves the collector little room to work in.

use gcscope_model::{PauseKind, Signal, Vm};

use crate::figures::{bytes, counted, percent};
use crate::findings::blame::is_request;
use crate::findings::case::{Assessment, Case, Draft, Skip, by_duration, warning_if};
use crate::findings::family::Family;
use crate::findings::occupancy::{NO_OLD_COLLECTION, Reading, cite_use};

const CROWDED: f64 = 0.8;
/// Enough to explain trouble, but not to foretell it.
const TIGHT: f64 = 0.7;
/// The part of the heap that Serial and Parallel give the old generation by default.
const USUAL_OLD: f64 = 2.0 / 3.0;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    case.require(Signal::Heap)?;
    let (readings, Some(heap)) = (&case.occupancy.readings, &case.report.heap) else {
        return Ok(None);
    };
    let Some(ceiling) = case.occupancy.ceiling else {
        let lowest = readings.last().map(|last| last.bytes).or(heap
            .profile
            .iter()
            .flatten()
            .next_back()
            .copied());
        let has_room = lowest
            .zip(heap.committed_peak)
            .is_some_and(|(used, size)| used as f64 <= USUAL_OLD * size as f64);
        return if has_room {
            Ok(None)
        } else {
            Err(Skip::Lacks("the heap's maximum size", remedy_for_maximum(case)))
        };
    };
    if readings.is_empty() {
        let has_room = heap.profile.iter().flatten().all(|&used| ceiling.share(used) <= CROWDED);
        return if has_room { Ok(None) } else { Err(NO_OLD_COLLECTION) };
    }

    let splits_heap = matches!(case.family, Family::Serial | Family::Parallel);
    let is_over = |limit: f64, reading: &Reading<'_>| match reading.old {
        Some((used, size)) if used as f64 / size as f64 > CROWDED => true,
        None if splits_heap => ceiling.share(reading.bytes) > USUAL_OLD,
        _ => ceiling.share(reading.bytes) > limit,
    };
    // One reading that may hold garbage, or one that the run recovered from, proves little.
    let lasting = |limit: f64| {
        let series = readings.chunk_by(|first, next| is_over(limit, first) == is_over(limit, next));
        let lasts = |series: &&[Reading<'a>]| {
            let firm = series.iter().filter(|reading| reading.firm).count();
            let is_last = series.as_ptr_range().end == readings.as_ptr_range().end;
            is_over(limit, &series[0]) && (series.len() >= 3 || firm >= 2 || firm == 1 && is_last)
        };
        series.filter(lasts).max_by_key(|series| series.len())
    };
    let crowded = lasting(CROWDED);
    let tight = || lasting(TIGHT).filter(|series| series.iter().any(|reading| reading.firm));
    let Some(series) = crowded.or_else(tight) else { return Ok(None) };
    let Some(highest) = series.iter().max_by_key(|reading| (reading.firm, reading.bytes)) else {
        return Ok(None);
    };

    let of_old = match highest.old {
        Some((used, size)) => {
            format!(" The old generation stayed {} full.", percent(used as f64 / size as f64))
        }
        None => String::new(),
    };
    let forced = case.pauses_of(&[PauseKind::Full, PauseKind::Degenerated]);
    let forced = by_duration(forced.filter(|pause| !pause.cause.is_some_and(is_request)));
    let first = series.iter().find(|reading| reading.firm == highest.firm).unwrap_or(highest);
    let mut evidence = vec![cite_use(highest.sample), cite_use(first.sample)];
    evidence.dedup();
    Ok(Some(Draft {
        severity: warning_if(crowded.is_some()),
        cost: (forced.count > 0).then_some(forced.total),
        summary: format!(
            "After {} of the old generation, {} stayed in use: {} of {}.{of_old}",
            counted(series.len() as u64, "collection"),
            bytes(highest.bytes),
            percent(ceiling.share(highest.bytes)),
            ceiling.describe()
        ),
        evidence,
        advice: case
            .advice()
            .larger_heap("Enlarge the heap")
            .say("Or keep less: a heap dump shows what is held"),
        blamed: Vec::new(),
    }))
}

fn remedy_for_maximum(case: &Case<'_>) -> Option<&'static str> {
    let is_unified = *case.info.releases.start() >= 9;
    (case.info.vm == Vm::HotSpot).then_some(if is_unified {
        "-Xlog:gc*, from the JVM's start"
    } else {
        "-Xloggc:FILE"
    })
}
