//! Heap samples, allocation and promotion, from the summaries before and after each collection.

use std::num::NonZeroU64;

use gcscope_model::{
    Collector, Coverage, Cycle, HeapSample, Interval, Nanos, Outcome, PauseKind, Record, Scope,
    Signal, Space, SpaceUse,
};

use super::allocation::Allocation;
use super::collection::{HeapState, PauseEvent, Use};
use super::cycles::Judged;
use super::losses::Stretches;
use super::samples::Samples;
use crate::common::flow::{PromotionMeter, Reading};
use crate::common::run::Writer;

pub(super) fn write(
    collections: &[Judged<'_>],
    allocated: &mut Samples,
    gaps: &Stretches,
    out: &mut Writer<'_>,
) {
    let collector = out.run.info.collector.clone();
    let mut samples: Vec<_> = collections
        .iter()
        .filter(|found| !found.is_marking(&collector))
        .filter_map(|found| Some((sample(found)?, found)))
        .collect();
    samples.sort_by_key(|(sample, _)| sample.end);

    let all_pauses = out.run.info.coverage.get(Signal::Pauses) == Coverage::Complete;
    let mut old_collected: Vec<Nanos> = collections.iter().filter_map(old_collected_at).collect();
    old_collected.sort_unstable();
    let mut old_collected = old_collected.into_iter().peekable();

    // The heap's growth tells only of the time between these collectors' cycles, which is the quiet time.
    let frees_while_running = matches!(
        collector,
        Collector::Zgc
            | Collector::ZgcGenerational
            | Collector::Shenandoah
            | Collector::ShenandoahGenerational
    );
    let mut allocation = if frees_while_running && allocated.exist() {
        let ends: Vec<_> = samples.iter().filter_map(|(sample, _)| sample.end).collect();
        allocated.write(&ends, gaps, out);
        None
    } else {
        Some(Allocation::new(collections, gaps, &collector, all_pauses))
    };
    let mut promotion = PromotionMeter::default();
    let (mut last_end, mut losses) = (None, 0);
    for (mut sample, found) in samples {
        let HeapSample { start, end, before, after, .. } = sample;
        let Cycle { scope, outcome, concurrent, .. } = found.cycle;
        if outcome == Outcome::Completed && scope != Scope::Old {
            sample.follows_old_collection = scope == Scope::Whole;
            while old_collected.next_if(|&time| Some(time) <= start).is_some() {
                sample.follows_old_collection = true;
            }
        }
        out.push(Record::Heap(sample, &spaces(&found.events.before, &found.events.after)));

        let since_last = last_end.zip(start).map(|(from, to)| Interval::new(from, to));
        losses += u64::from(since_last.is_some_and(|since_last| gaps.touch(since_last)));
        last_end = end;
        let allocated_during = (!concurrent).then_some(0);
        let reading = Reading { start, end, before, after, allocated_during, losses };
        if let Some(allocation) = &mut allocation {
            allocation.measure(found, reading, out);
        }
        promotion.measure(reading, promoted(found), out);
    }
}

fn sample(Judged { events, cycle }: &Judged<'_>) -> Option<HeapSample> {
    let ((first, before), (last, after)) = events.before.whole.zip(events.after.whole)?;
    let mut sample = HeapSample::new(before.used, after.used, last.position);
    (sample.start, sample.end) = (Some(first.interval.start), Some(last.interval.end));
    (sample.cycle, sample.committed) = (cycle.id, after.capacity.and_then(NonZeroU64::new));
    Some(sample)
}

/// When a cycle that collects only the old generation had found what lives in it.
fn old_collected_at(Judged { events, cycle }: &Judged<'_>) -> Option<Nanos> {
    // Shenandoah's old marking begins in a young cycle and may go on through many more.
    let ends_old_marking = |pause: &&PauseEvent| {
        events.kind_of(pause) == PauseKind::FinalMark
            && pause.generation().unwrap_or(cycle.scope) == Scope::Old
    };
    events.pauses.iter().find(ends_old_marking).filter(|_| cycle.outcome == Outcome::Completed)?;
    events.pause_of(PauseKind::Cleanup).map(|pause| pause.stamp.interval.end).or(cycle.end)
}

fn promoted(Judged { events, cycle }: &Judged<'_>) -> Option<u64> {
    if cycle.scope != Scope::Young {
        return None;
    }
    match events.before.old.zip(events.after.old) {
        Some((before, after)) => Some(after.used.saturating_sub(before.used)),
        // G1 also frees humongous objects in a young pause, so the old generation's growth is less.
        None => Some(events.survived?.saturating_sub(events.after.survivor?.used)),
    }
}

fn spaces(before: &HeapState, after: &HeapState) -> Vec<SpaceUse> {
    let list = |state: &HeapState| {
        [
            (Space::Young, state.young),
            (Space::Eden, state.eden),
            (Space::Survivor, state.survivor),
            (Space::Old, state.old.or_else(|| rest_of_heap(state))),
            (Space::Metaspace, state.metaspace),
        ]
    };
    let pairs = list(before).into_iter().zip(list(after));
    pairs
        .filter_map(|((space, before), (_, after))| {
            Some(SpaceUse::new(space, before?.used, after?.used, after?.capacity))
        })
        .collect()
}

/// G1's old and humongous regions together.
fn rest_of_heap(state: &HeapState) -> Option<Use> {
    let young = state.eden?.used + state.survivor?.used;
    Some(Use { used: state.whole?.1.used.saturating_sub(young), capacity: None })
}
