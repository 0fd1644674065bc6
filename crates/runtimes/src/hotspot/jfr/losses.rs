//! The time that a recording covers, and the stretches and collections missing from it.

use std::cell::LazyCell;

use gcscope_model::{Collector, Damage, DamageKind, Interval, Nanos, PauseKind, RunInfo};

use super::chunk::{ChunkEvents, Event};
use super::collection::{Collection, Collections};
use super::events::ChunkClock;
use super::header::Header;
use super::jvm::Jvm;
use super::kind::Kind;

/// Half the least memory that a recording can be given.
const FULL_MEMORY: usize = 512 << 10;
/// A wait of this many times the mean is long.
const LONG_WAIT: Nanos = 4;

/// Stretches of time, merged so that any can be looked up quickly.
#[derive(Debug, Default)]
pub(super) struct Stretches(Vec<Interval>);

impl Stretches {
    pub(super) fn new(mut stretches: Vec<Interval>) -> Self {
        stretches.sort_unstable();
        stretches.dedup_by(|next, last| {
            let overlaps = next.start < last.end;
            if overlaps {
                *last = last.hull(*next);
            }
            overlaps
        });
        Self(stretches)
    }

    pub(super) fn all(&self) -> &[Interval] {
        &self.0
    }

    /// Those that reach into `interval`.
    pub(super) fn within(&self, interval: Interval) -> &[Interval] {
        let later = &self.0[self.0.partition_point(|stretch| stretch.end <= interval.start)..];
        &later[..later.partition_point(|stretch| stretch.start < interval.end)]
    }

    pub(super) fn touch(&self, interval: Interval) -> bool {
        !self.within(interval).is_empty()
    }
}

/// When the events of a chunk begin, if it seems to have lost its earliest.
///
/// A recording kept in memory (`disk=false`) overwrites its oldest events and does not say so. The
/// signs are a full buffer, the loss of what is written first, and a long wait for a collection.
pub(super) fn kept_from(
    events: &ChunkEvents<'_>,
    header: &Header,
    clock: ChunkClock,
) -> Option<Nanos> {
    let of_kind = |kind| events.of_kind(kind);
    let in_memory = |information: Event<'_>| {
        information.fields.text("jvmArguments").is_some_and(|text| text.contains("disk=false"))
    };
    if header.size < FULL_MEMORY || !of_kind(Kind::JvmInformation).all(in_memory) {
        return None;
    }
    let timed = of_kind(Kind::Pause).filter_map(|event| clock.interval_of(&event.fields));
    let mut starts: Vec<Nanos> = timed.map(|interval| interval.start).collect();
    starts.sort_unstable();
    let (first, last) = (*starts.first()?, *starts.last()?);
    let usual_wait = (last - first) / starts.len() as Nanos;
    ((first - header.start - clock.shift) / LONG_WAIT > usual_wait).then_some(first)
}

/// The span of a JVM's chunks, and the time in it that none of them covers.
///
/// It begins with the first chunk, though a cycle that was running then reports earlier pauses:
/// other pauses of that time are not there.
pub(super) fn span_and_gaps(jvm: &Jvm, collector: &Collector) -> (Option<Interval>, Vec<Interval>) {
    let (mut span, mut gaps) = (None::<Interval>, Vec::new());
    let has_marking_cycles = matches!(collector, Collector::G1 | Collector::Cms);
    let of_sort = |concurrent| {
        let all = jvm.events.collections.values();
        let chosen = all.filter(|found| found.is_concurrent() == Some(concurrent));
        Stretches::new(chosen.map(|found| found.seen.interval).collect())
    };
    let stops_and_cycles = LazyCell::new(|| [false, true].map(of_sort));
    let mut parts = jvm.parts.values().peekable();
    while let Some(part) = parts.next() {
        let header = &part.header;
        let start = header.start + jvm.shift;
        let end = match parts.peek() {
            _ if !part.whole => start,
            // The next chunk's ticks are exact, whatever the wall clock did to the duration.
            Some(next) if header.is_followed_by(&next.header) => next.header.start + jvm.shift,
            _ => start + header.duration,
        };
        let kept_from = part.kept_from.filter(|_| span.is_none() && part.whole);
        let start = kept_from.map_or(start, |from| from.max(start));
        let covered = Interval::new(start, end.max(part.latest.unwrap_or(end)));
        gaps.extend(
            span.filter(|span| span.end < start).map(|span| Interval::new(span.end, start)),
        );
        // Each thread's events are stored apart, so a cut can spare a marking cycle and take the
        // young collections that ran during it.
        if !part.whole && has_marking_cycles {
            let [stops, cycles] = &*stops_and_cycles;
            let certain = stops.within(covered).last().map_or(start, |last| last.end);
            let doubtful = Interval::new(certain, covered.end).intersection(covered);
            gaps.extend(doubtful.filter(|&doubtful| cycles.touch(doubtful)));
        }
        span = Some(span.map_or(covered, |span| span.hull(covered)));
    }
    (span, gaps)
}

/// Each hole in the numbering of the collections since `since`, with the time it lies in.
pub(super) fn skipped_ids(
    collections: &Collections,
    collector: &Collector,
    since: Nanos,
    starts_are_recorded: bool,
    ids_beside_full: u32,
) -> Vec<(Damage, Interval)> {
    let pauses = collections.values().filter_map(|found| found.pause_of(PauseKind::FinalMark));
    let remarks =
        LazyCell::new(|| Stretches::new(pauses.map(|pause| pause.stamp.interval).collect()));
    let last_cycle = LazyCell::new(|| {
        collections.iter().rfind(|(_, found)| is_long_cycle(found)).map(|(id, _)| *id)
    });
    // A cycle that is still running has taken its id, and may have written no event yet.
    let mut may_be_running = !starts_are_recorded
        && matches!(collector, Collector::G1 | Collector::Cms | Collector::ZgcGenerational);

    let numbered = collections.iter().skip_while(|(_, found)| found.seen.interval.start < since);
    let mut holes = Vec::new();
    for ((&last_id, last), (&next_id, next)) in numbered.clone().zip(numbered.skip(1)) {
        if next_id.0 - last_id.0 == 1 {
            continue;
        }
        let (ended, until) = (last.seen.interval.end, next.seen.interval.start);
        let between =
            Interval::new(if ended <= until { ended } else { last.seen.interval.start }, until);
        // Up to JDK 12 a young collection that declines to run has an id and no events. One is tried
        // before each full collection, and may be before a remark.
        let declined = u32::from(next.name() == "SerialOld" && *collector != Collector::G1)
            + u32::from(*collector == Collector::Cms && remarks.touch(between))
            + [last, next]
                .map(|found| u32::from(found.pause_of(PauseKind::Full).is_some()) * ids_beside_full)
                .iter()
                .sum::<u32>();
        let missing = (next_id.0 - last_id.0 - 1).saturating_sub(declined);
        if missing == 1 && *last_cycle < Some(next_id) && std::mem::take(&mut may_be_running) {
            continue;
        }
        if missing > 0 {
            let (kind, position) = (DamageKind::SkippedGcIds, next.seen.position);
            holes.push((Damage::new(kind, missing.into(), Some(until), position), between));
        }
    }
    holes
}

/// How many GC ids JDK 8 uses up on the histograms and heap dumps around each full collection.
pub(super) fn ids_beside_full(info: &RunInfo) -> u32 {
    let is_jdk_8 = info.version.as_ref().is_some_and(|version| version.starts_with("1.8"));
    let takes_an_id = |flag: &&String| {
        flag.starts_with("-XX:+")
            && (flag.ends_with("BeforeFullGC") || flag.ends_with("AfterFullGC"))
            && !flag.contains("Scavenge")
    };
    if is_jdk_8 { info.flags.iter().filter(takes_an_id).take(4).count() as u32 } else { 0 }
}

/// Whether other collections can run during it.
fn is_long_cycle(collection: &Collection) -> bool {
    matches!(collection.name(), "G1Old" | "ConcurrentMarkSweep" | "ZGC Major")
}
