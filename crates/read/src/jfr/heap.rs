//! Heap samples, allocation and promotion, from the summaries before and after each collection.

use std::num::NonZeroU64;

use gcscope_model::{
    Collector, Coverage, Cycle, HeapSample, Interval, MAX_TIME, Nanos, Outcome, PauseKind, Record,
    Scope, Signal, Space, SpaceUse,
};

use super::collection::{HeapState, PauseEvent, Use};
use super::cycles::Judged;
use super::losses::Stretches;
use crate::flow::{AllocationMeter, PromotionMeter, Reading};
use crate::run::Writer;

pub(super) fn write(collections: &[Judged<'_>], gaps: &Stretches, out: &mut Writer<'_>) {
    let collector = out.run.info.collector.clone();
    // The summaries of a marking cycle enclose young collections, and say nothing of the cycle.
    let is_marking = |found: &&Judged<'_>| {
        found.cycle.concurrent && matches!(collector, Collector::G1 | Collector::Cms)
    };
    let mut samples: Vec<_> = collections
        .iter()
        .filter(|found| !is_marking(found))
        .filter_map(|found| Some((sample(found)?, found)))
        .collect();
    samples.sort_by_key(|(sample, _)| sample.end);

    let all_pauses = out.run.info.coverage.get(Signal::Pauses) == Coverage::Complete;
    let freeing = collections.iter().flat_map(|found| frees_during(found, &collector, all_pauses));
    let unmeasurable = Stretches::new(freeing.chain(gaps.all().iter().copied()).collect());
    let mut old_collected: Vec<Nanos> = collections.iter().filter_map(old_collected_at).collect();
    old_collected.sort_unstable();
    let mut old_collected = old_collected.into_iter().peekable();

    let (mut allocation, mut promotion) = (AllocationMeter::default(), PromotionMeter::default());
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

        if let Some(since_last) = last_end.zip(start).map(|(from, to)| Interval::new(from, to)) {
            losses += u64::from(gaps.touch(since_last));
            if unmeasurable.touch(since_last) {
                allocation.interrupt();
            }
        }
        last_end = end;
        let holds_both = |pause: &PauseEvent| {
            let Interval { start: stopped, end: resumed, .. } = pause.stamp.interval;
            Some(stopped) <= start && end <= Some(resumed)
        };
        let in_one_pause =
            found.events.stated().is_some() && found.events.pauses.iter().any(holds_both);
        let allocated_during = (!concurrent || in_one_pause).then_some(0);
        let reading = Reading { start, end, before, after, allocated_during, losses };
        allocation.measure(reading, out);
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

/// When a collection may free memory, so that the heap's growth then is not what was allocated.
fn frees_during(found: &Judged<'_>, collector: &Collector, all_pauses: bool) -> Vec<Interval> {
    let Judged { events, cycle } = found;
    let (seen, remark) = (events.seen.interval, events.pause_of(PauseKind::FinalMark));
    match collector {
        _ if cycle.outcome == Outcome::Unfinished => {
            vec![Interval::new(seen.start, cycle.end.map_or(seen.end, |_| MAX_TIME))]
        }
        _ if events.stated().is_some_and(|stated| stated.aborted) && sample(found).is_none() => {
            Vec::new()
        }
        Collector::G1 if cycle.concurrent && all_pauses => {
            events.pauses.iter().map(|pause| pause.stamp.interval).collect()
        }
        Collector::Cms if cycle.concurrent && all_pauses => {
            Vec::from_iter(remark.map(|remark| Interval::new(remark.stamp.interval.end, seen.end)))
        }
        _ => {
            let measured = sample(found).and_then(|sample| sample.start.zip(sample.end));
            vec![measured.map_or(seen, |(start, end)| Interval::new(start, end))]
        }
    }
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
