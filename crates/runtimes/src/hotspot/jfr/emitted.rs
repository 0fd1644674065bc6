//! The heap and the marking of a recording by `gcscope-emit`, read as a capture of its probes is.

use gcscope_model::{DamageKind, Interval};

use super::collection::Collection;
use super::cycles::Judged;
use super::losses::Stretches;
use crate::common::run::Writer;
use crate::emitted::{Detail, Details, Meters};

/// Takes `collections` in order of their ends.
pub(super) fn write(collections: &[Judged<'_>], gaps: &Stretches, out: &mut Writer<'_>) {
    let (mut meters, mut last_end, position) = (Meters::default(), None, out.position);
    for Judged { events, cycle } in collections {
        let since_last = std::mem::replace(&mut last_end, cycle.end).zip(cycle.end);
        if since_last.is_some_and(|(from, to)| gaps.touch(Interval::new(from, to))) {
            meters.interrupt();
        }
        let Some(id) = cycle.id else { continue };
        let mut details = Details::default();
        let mut take = |details: &mut Details, wanted: &dyn Fn(Detail, u64, Interval) -> bool| {
            let own = events
                .details
                .iter()
                .filter(|(detail, values, at)| wanted(*detail, values[0], at.interval));
            own.fold(0, |count, &(detail, values, stamp)| {
                (out.time, out.position) = (Some(stamp.interval.end), stamp.position);
                if details.take(id, detail, values, out).is_none() {
                    out.damage(DamageKind::UnreadableRecord, 1);
                }
                count + 1
            })
        };
        take(&mut details, &|detail, _, _| detail != Detail::HeapSpace);
        for (after, state) in [(false, &events.before), (true, &events.after)] {
            let Some((stamp, heap)) = state.whole else { continue };
            let is_own = |detail, first, at| {
                (detail, first, at) == (Detail::HeapSpace, u64::from(after), stamp.interval)
            };
            let (spaces, sizes) =
                (take(&mut details, &is_own), (heap.used, heap.capacity.unwrap_or(0)));
            let pause = pause_around(events, stamp.interval).map(|pause| pause.start);
            details.readings.add(after, sizes, spaces, (stamp.interval.end, pause));
        }
        (out.time, out.position) = (cycle.end, cycle.position);
        details.write(cycle, &mut meters, out);
    }
    (out.time, out.position) = (None, position);
}

fn pause_around(collection: &Collection, instant: Interval) -> Option<Interval> {
    let mut pauses = collection.pauses.iter().map(|pause| pause.stamp.interval);
    pauses.find(|&pause| pause.hull(instant) == pause)
}
