//! Pauses from `jdk.GarbageCollection` alone, for recordings without `jdk.GCPhasePause`.
//!
//! That event gives the sum of a collection's pauses and the longest. This is all there is to know
//! of a collection that stops the program throughout, and the lengths of a cycle that has two.

use gcscope_model::{Coverage, Interval, Nanos};

use super::collection::{Collection, Collections, PauseEvent, Stamp};
use super::losses::Stretches;

/// How much the summaries tell of the pauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Inferred {
    Exactly,
    /// Of some, only the length and the cycle are known.
    Unplaced,
    /// Of some cycles, only the longest is known.
    Partly,
}

impl Inferred {
    pub(super) fn coverage(self, of_summaries: Coverage) -> Coverage {
        const LONGEST: &str =
            "only the longest of each cycle; jdk.GCPhasePause#enabled=true records all";
        if self == Self::Partly { Coverage::Sampled(LONGEST) } else { of_summaries }
    }

    pub(super) fn note(self) -> Option<&'static str> {
        (self == Self::Unplaced).then_some(
            "the pauses of marking cycles have exact lengths but no times, so MMU is approximate; \
             jdk.GCPhasePause#enabled=true records the times",
        )
    }
}

/// Gives each of `collections`, which have no pauses, those that its summary tells of.
pub(super) fn add_pauses(collections: &mut Collections) -> Inferred {
    let stopped = collections.values().filter(|found| found.is_concurrent() == Some(false));
    let stopped = Stretches::new(stopped.map(|found| found.seen.interval).collect());
    let each = collections.values_mut().filter_map(|found| add_own(found, &stopped));
    each.max().unwrap_or(Inferred::Exactly)
}

fn add_own(collection: &mut Collection, stopped: &Stretches) -> Option<Inferred> {
    let summary = collection.summary.as_ref()?;
    let Stamp { interval, position } = summary.stamp;
    let sum = summary.paused.filter(|&sum| sum > 0)?;
    let longest = summary.longest_pause.filter(|&it| it > 0).map_or(sum, |it| it.min(sum));
    let pause = |start: Nanos, length: Nanos, name: &str| {
        let interval = Interval::new(start, start.saturating_add(length));
        PauseEvent::new(Stamp { interval, position }, name.into())
    };
    if collection.is_concurrent() != Some(true) {
        collection.pauses.push(pause(interval.start, sum, "GC Pause"));
        return Some(Inferred::Exactly);
    }
    // The others take turns with young collections, so they go where those leave the most room.
    let (room, name) = (widest_gap(interval, stopped), "Pause in a concurrent cycle");
    let has_two_at_most = matches!(collection.name(), "G1Old" | "ConcurrentMarkSweep");
    collection.pauses.push(pause(room.start + (room.length() - sum).max(0) / 2, longest, name));
    if has_two_at_most && sum > longest {
        collection.pauses.push(pause(room.end - (sum - longest), sum - longest, name));
    }
    Some(if has_two_at_most { Inferred::Unplaced } else { Inferred::Partly })
}

/// The longest part of `cycle` that is outside `stopped`.
fn widest_gap(cycle: Interval, stopped: &Stretches) -> Interval {
    let inside = stopped.within(cycle);
    let starts = std::iter::once(cycle.start).chain(inside.iter().map(|stop| stop.end));
    let ends = inside.iter().map(|stop| stop.start).chain([cycle.end]);
    let gaps = starts.zip(ends).map(|(start, end)| Interval::new(start, end));
    gaps.max_by_key(|gap| gap.length()).unwrap_or(cycle)
}
