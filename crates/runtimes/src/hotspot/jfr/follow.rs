//! Pushes the records of a recording that is still growing, and forgets their events.
//!
//! Each round assembles the events that are kept just as the end of the input would, and lets
//! through the records that are both new and final. A collection's pauses and heap sample are final
//! once it has ended. Allocation, safepoints and outcomes also depend on the cycles around them,
//! whose pauses are written only as they end, so those wait until the *cut*: the instant before
//! which no collection is open.

use std::collections::{BTreeSet, HashSet};

use gcscope_model::{
    Collector, DamageKind, Extent, GcId, IncidentKind, MAX_TIME, Name, Nanos, Packet, Place,
    Record, RunId, RunInfo, SECOND, Sink,
};

use super::assemble;
use super::collection::Collection;
use super::events::Events;
use super::jvm::Jvm;
use super::kind::Kind;
use super::named::Named;
use crate::common::run::Run;

/// A collection that has been silent for this long has lost its end.
const LONGEST_SILENCE: Nanos = 3600 * SECOND;
/// The cut waits no longer than this for an open cycle, which bounds the events kept.
const LONGEST_WAIT: Nanos = 300 * SECOND;
/// How many heap samples before the cut are kept, for the next to be measured against.
const CONTEXT: usize = 3;
const MAX_PARTS: usize = 512;

/// How much of the recording is known to have been written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Written {
    /// A flush copies one thread's events after another's, so it is sure to hold all that happened
    /// before the previous flush, and no more.
    UpToPreviousFlush,
    /// No flush has followed.
    UpToLastFlush,
    All,
}

/// What tells a record from the others of its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    Pause(Option<Nanos>, Nanos),
    Phase(Option<Nanos>, Nanos, Name),
    Heap(Option<GcId>),
    Cycle(Option<GcId>),
    Marking(Option<GcId>),
    Tenuring(Option<GcId>, Option<Nanos>),
    Percolation(Option<Nanos>),
    Incident(IncidentKind, Option<Nanos>),
    Damage(DamageKind, Name, u64),
}

/// How far one JVM's records have been pushed.
#[derive(Debug)]
pub(super) struct Following {
    run: Run,
    /// Where the last flush, and the one before it, ended.
    flushed: [Nanos; 2],
    /// Everything that ended by then has been read.
    written: Nanos,
    cut: Nanos,
    last_anchor: Nanos,
    /// The records already pushed that the kept events yield again.
    pushed: HashSet<Key>,
}

impl Following {
    fn new(sink: &mut dyn Sink) -> Self {
        Self {
            run: Run::begin(super::RECORDING, None, sink),
            flushed: [-MAX_TIME; 2],
            written: -MAX_TIME,
            cut: -MAX_TIME,
            last_anchor: -MAX_TIME,
            pushed: HashSet::new(),
        }
    }

    /// Returns whether more is known to have been written than before.
    fn advance(&mut self, jvm: &Jvm, written: Written) -> bool {
        let end = jvm.parts.values().next_back().map_or(-MAX_TIME, |part| {
            (part.header.start + jvm.shift + part.header.duration).max(part.latest.unwrap_or(0))
        });
        if end > self.flushed[0] {
            self.flushed = [end, self.flushed[0]];
        }
        let known = match written {
            Written::UpToPreviousFlush => self.flushed[1],
            Written::UpToLastFlush => self.flushed[0],
            Written::All => MAX_TIME,
        };
        let before = self.written;
        self.written = before.max(known);
        self.written > before
    }
}

/// Pushes the records that have become final since the last call.
pub(super) fn push_final(jvm: &mut Jvm, written: Written, sink: &mut dyn Sink) {
    let mut following = jvm.following.take().unwrap_or_else(|| Following::new(sink));
    if following.advance(jvm, written) | std::mem::take(&mut jvm.has_news) {
        round(jvm, &mut following, sink);
    }
    jvm.following = Some(following);
}

fn round(jvm: &mut Jvm, following: &mut Following, sink: &mut dyn Sink) {
    let (written, all_summaries) =
        (following.written, assemble::is_complete(jvm, Kind::Collection));
    let has_ended = |found: &Collection| {
        let patience = if found.summary.is_none() && all_summaries { LONGEST_SILENCE } else { 0 };
        found.seen.interval.end + patience <= written
    };
    let collections = &jvm.events.collections;
    let open = collections.values().filter(|found| !has_ended(found));
    // What is measured up to the very start of a collection waits for that collection.
    let earliest_open = open.map(|found| found.seen.interval.start - 1).min().unwrap_or(written);
    let cut = earliest_open.clamp(written - LONGEST_WAIT, written).max(following.cut);
    let ended_by = |time: Nanos| -> BTreeSet<GcId> {
        let chosen = |found: &Collection| has_ended(found) && found.seen.interval.end <= time;
        collections.iter().filter(|(_, found)| chosen(found)).map(|(id, _)| *id).collect()
    };
    let mut facts = RunInfo::new(super::RECORDING);
    jvm.configuration.describe(collections, &mut facts);
    // A young collection of CMS may turn out to lie inside a remark.
    let ended = ended_by(if facts.collector == Collector::Cms { cut } else { written });
    let closed = ended_by(cut);

    // Assembling uses these up, and a later round needs them.
    let events = &mut jvm.events;
    let phases = (events.named.pause_phases.clone(), events.named.concurrent_phases.clone());
    let is_open = |id: GcId| events.collections.contains_key(&id) && !ended.contains(&id);
    let is_early =
        |packet: &mut Packet| packet.interval.end > written || packet.cycle.is_some_and(is_open);
    let early_packets = events.named.packets.extract_if(.., is_early).collect();

    let mut filter = Filter {
        sink,
        ended: &ended,
        closed: &closed,
        newly_final: (following.cut, cut),
        last_anchor: &mut following.last_anchor,
        pushed_before: std::mem::take(&mut following.pushed),
        pushed: &mut following.pushed,
    };
    let goal = following.run.info.pause_goal;
    assemble::write_records(jvm, &mut following.run, &mut filter);
    following.run.info.pause_goal = following.run.info.pause_goal.or(goal);
    following.run.publish(sink);
    following.cut = cut;

    let events = &mut jvm.events;
    (events.named.pause_phases, events.named.concurrent_phases) = phases;
    events.named.packets = early_packets;
    forget(events, &closed, cut);
    // The first chunk gives the run its start.
    while jvm.parts.len() > MAX_PARTS
        && let Some(&second) = jvm.parts.keys().nth(1)
    {
        jvm.parts.remove(&second);
        jvm.forgotten_until = Some(second);
    }
}

/// Drops the events that no record still to come depends on.
fn forget(events: &mut Events, closed: &BTreeSet<GcId>, cut: Nanos) {
    let (mut context, mut horizon) = (Vec::new(), cut);
    let has_samples = events.seen.contains(&Kind::Heap);
    for (id, found) in &events.collections {
        if !closed.contains(id) {
            horizon = horizon.min(found.seen.interval.start.max(cut - LONGEST_WAIT));
        } else if found.after.whole.is_some() || !has_samples {
            context.push(found.seen.interval.end);
        }
    }
    context.sort_unstable();
    let oldest_needed = context.get(context.len().saturating_sub(CONTEXT));
    let horizon = oldest_needed.map_or(horizon, |&end| horizon.min(end));
    events.allocated.forget_before(horizon);
    let Events { collections, named, safepoints, damage, .. } = events;
    let Named { pause_phases, concurrent_phases, .. } = named;
    collections.retain(|id, found| !closed.contains(id) || found.seen.interval.end >= horizon);

    let open = collections.iter().filter(|(id, _)| !closed.contains(id));
    let first_open = open.map(|(_, found)| found.seen.interval.start).min().unwrap_or(cut);
    pause_phases.retain(|phase| phase.extent.start >= Some(first_open.min(cut)));
    concurrent_phases.retain(|phase| match phase.cycle {
        Some(id) => collections.contains_key(&id) && !closed.contains(&id),
        None => phase.extent.end() > Some(cut),
    });
    safepoints.retain(|_, found| found.seen.interval.end >= cut - SECOND);
    damage.clear();
}

/// Passes on the records of a round that are new and final.
struct Filter<'a> {
    sink: &'a mut dyn Sink,
    ended: &'a BTreeSet<GcId>,
    /// Those that ended before the cut.
    closed: &'a BTreeSet<GcId>,
    /// From the last round's cut to this one's.
    newly_final: (Nanos, Nanos),
    last_anchor: &'a mut Nanos,
    pushed_before: HashSet<Key>,
    pushed: &'a mut HashSet<Key>,
}

impl Filter<'_> {
    fn admits(&mut self, record: Record<'_>) -> bool {
        let (last_cut, cut) = self.newly_final;
        let ends_now = |end: Option<Nanos>| end.is_some_and(|end| last_cut < end && end <= cut);
        let among = |ids: &BTreeSet<GcId>, id: Option<GcId>| id.is_none_or(|id| ids.contains(&id));
        let (is_final, key) = match record {
            Record::Pause(pause, _) => {
                let Extent { start, duration, .. } = pause.extent;
                (among(self.ended, pause.cycle), Key::Pause(start, duration))
            }
            Record::Heap(sample, _) => (among(self.ended, sample.cycle), Key::Heap(sample.cycle)),
            Record::Incident(found) => {
                (among(self.ended, found.cycle), Key::Incident(found.kind, found.time))
            }
            Record::Cycle(cycle) => (among(self.closed, cycle.id), Key::Cycle(cycle.id)),
            Record::Marking(found) => (among(self.closed, found.cycle), Key::Marking(found.cycle)),
            Record::Tenuring(found) => (true, Key::Tenuring(found.cycle, found.time)),
            Record::Percolation(found) => (true, Key::Percolation(found.time)),
            Record::ConcurrentPhase(phase) if phase.cycle.is_some() => {
                let Extent { start, duration, .. } = phase.extent;
                (among(self.closed, phase.cycle), Key::Phase(start, duration, phase.name))
            }
            Record::Damage(damage) if damage.kind != DamageKind::SkippedGcIds => {
                let (Place::Byte(offset) | Place::Line(offset)) = damage.position.place();
                (true, Key::Damage(damage.kind, damage.position.source(), offset))
            }
            Record::Damage(damage) => return ends_now(damage.time),
            Record::ConcurrentPhase(phase) => return ends_now(phase.extent.end()),
            Record::Safepoint(safepoint) => return ends_now(safepoint.extent.end()),
            Record::Flow(flow) => return ends_now(Some(flow.interval.end)),
            Record::Counter(sample) => return ends_now(sample.time),
            Record::Gap(gap) => return ends_now(Some(gap.end)),
            Record::Anchor(anchor) => {
                let last = std::mem::replace(self.last_anchor, anchor.time.max(*self.last_anchor));
                return anchor.time > last;
            }
            // The rest each come from one event, which is assembled once.
            _ => return true,
        };
        let was_pushed = self.pushed_before.contains(&key);
        if is_final || was_pushed {
            self.pushed.insert(key);
        }
        is_final && !was_pushed
    }
}

impl Sink for Filter<'_> {
    fn intern(&mut self, text: &[u8]) -> Name {
        self.sink.intern(text)
    }

    fn begin_run(&mut self, info: &RunInfo) -> RunId {
        self.sink.begin_run(info)
    }

    fn push(&mut self, run: RunId, record: Record<'_>) {
        if self.admits(record) {
            self.sink.push(run, record);
        }
    }
}
