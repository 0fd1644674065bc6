//! What stays alive leaves the collector little room to work in.

use gcscope_model::figures::{bytes, counted, whole_percent};
use gcscope_model::{Detail, PauseKind, Remedy, Signal, Trait};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, paragraph, warning_if};
use crate::findings::harm::AVOIDABLE;
use crate::findings::occupancy::{NO_OLD_COLLECTION, Reading, cite_use};

const CROWDED: f64 = 0.8;
/// Enough to explain trouble, but not to foretell it.
const TIGHT: f64 = 0.7;
/// The part of the heap that an old generation of fixed size has by default.
const USUAL_OLD: f64 = 2.0 / 3.0;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    run.require(Signal::Heap)?;
    let (readings, Some(heap)) = (&run.occupancy.readings, &run.report.heap) else {
        return Ok(None);
    };
    let mut after_collections = heap.profile.iter().flatten().copied();
    let ceiling = run.occupancy.ceiling;
    if ceiling.is_none() && readings.iter().all(|reading| reading.old.is_none()) {
        if run.has(Trait::HeapGoal) {
            // A limit that mattered would have shown in the goals.
            return Ok(None);
        }
        let lowest = readings.last().map(|last| last.bytes).or(after_collections.next_back());
        return match lowest.zip(heap.committed_peak) {
            Some((used, size))
                if !run.has(Trait::GrowsOnDemand) && used as f64 <= USUAL_OLD * size as f64 =>
            {
                Ok(None)
            }
            _ => Err(run.lacks("the heap's maximum size", Detail::HeapMax)),
        };
    }
    let of_heap = |used: u64| ceiling.map_or(0.0, |ceiling| ceiling.share(used));
    if readings.is_empty() {
        let has_room = after_collections.all(|used| of_heap(used) <= CROWDED);
        return if has_room { Ok(None) } else { Err(NO_OLD_COLLECTION) };
    }

    let splits_heap = run.has(Trait::FixedGenerations) && run.has(Trait::RoutineFullPauses);
    let is_over = |limit: f64, reading: &Reading| match reading.old {
        Some((used, size)) if used as f64 / size as f64 > CROWDED => true,
        None if splits_heap => of_heap(reading.bytes) > USUAL_OLD,
        _ => of_heap(reading.bytes) > limit,
    };
    // One reading that may hold garbage, or one that the run recovered from, proves little.
    let lasting = |limit: f64| {
        let all = readings.chunk_by(|first, next| is_over(limit, first) == is_over(limit, next));
        let following = all.clone().skip(1).map(|series| Some(&series[0])).chain([None]);
        let lasts = |(series, next): &(&[Reading], Option<&Reading>)| {
            let exact = series.iter().filter(|reading| reading.is_exact).count();
            // A full collection that frees what these kept shows that it was garbage.
            let is_refuted =
                exact == 0 && next.is_some_and(|it| it.is_exact && it.bytes < series[0].bytes / 2);
            is_over(limit, &series[0])
                && (series.len() >= 3 || exact >= 2 || exact == 1 && next.is_none())
                && !is_refuted
        };
        let lasting =
            all.zip(following).filter(lasts).map(|(series, next)| (next.is_none(), series));
        lasting.max_by_key(|(reaches_end, series)| (*reaches_end, series.len()))
    };
    let crowded = lasting(CROWDED);
    let tight =
        || lasting(TIGHT).filter(|(_, series)| series.iter().any(|reading| reading.is_exact));
    let Some((reaches_end, series)) = crowded.or_else(tight) else { return Ok(None) };
    let Some(highest) = series.iter().max_by_key(|reading| (reading.is_exact, reading.bytes))
    else {
        return Ok(None);
    };

    // Under a goal, what is allocated during marking counts as live, so the highest overstates it.
    let mut by_size: Vec<_> = series.iter().filter(|_| run.has(Trait::HeapGoal)).collect();
    by_size.sort_unstable_by_key(|reading| reading.bytes);
    let highest = by_size.get(by_size.len() / 2).copied().unwrap_or(highest);
    let summary = paragraph([
        Some(format!(
            "{} stayed in use after {}.",
            bytes(highest.bytes),
            counted(series.len() as u64, run.terms.old_collection)
        )),
        ceiling.map(|it| {
            format!("That is {} of {}.", whole_percent(it.share(highest.bytes)), it.describe())
        }),
        (highest.old.map(|(used, size)| whole_percent(used as f64 / size as f64)))
            .map(|share| format!("The old generation stayed {share} full.")),
    ]);
    let forced = run.pauses_of(&[PauseKind::Full, PauseKind::Degenerated]);
    let forced: Vec<_> = forced.filter(|pause| run.is_forced_full(pause)).collect();
    let first =
        series.iter().find(|reading| reading.is_exact == highest.is_exact).unwrap_or(highest);
    let mut evidence = vec![cite_use(highest.sample), cite_use(first.sample)];
    evidence.dedup();
    // A heap that has room again is a problem only by what came of it.
    let is_current = reaches_end || series.len() * 2 >= readings.len();
    Ok(Some(DraftFinding {
        cost: run.weigh_pauses(&forced, AVOIDABLE).cost(),
        remedies: [run.more_room(), vec![Remedy::FindHeapContents]].concat(),
        gain: forced.is_empty().then(|| "That gives the collector room to work in.".to_owned()),
        ..DraftFinding::new(warning_if(crowded.is_some() && is_current), summary, evidence)
    }))
}
