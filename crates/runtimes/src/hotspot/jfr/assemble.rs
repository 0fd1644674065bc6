//! Turns all that was read about one JVM into a run, each kind of record in order of time.

use gcscope_model::{
    Anchor, Clock, Collector, Coverage, Damage, Incident, IncidentKind, MILLISECOND, Nanos,
    Position, Record, RunInfo, SECOND, Signal, Sink,
};

use super::events::Events;
use super::inferred::{self, Inferred};
use super::jvm::{Jvm, LONGEST_START_UP};
use super::kind::Kind;
use super::losses::{self, Stretches};
use super::samples::Samples;
use super::workers::Packets;
use super::{beside, coverage, cycles, emitted, heap, pauses, safepoints};
use crate::common::run::{Run, Writer};

/// JDK 8 and 11 date their chunks to the millisecond.
const DRIFT: Nanos = 2 * MILLISECOND;

pub(super) fn write_run(mut jvm: Jvm, sink: &mut dyn Sink) {
    let mut run = Run::begin(super::RECORDING, None, sink);
    if let Some((packets, position)) = write_all_but_packets(&mut jvm, &mut run, sink) {
        let out = &mut run.at(position, None, sink);
        let at_once = jvm.has_second_thread && packets.are_many();
        beside::both(at_once, || packets.write(out), || drop(jvm));
    }
    run.publish(sink);
}

/// Uses up the phases, and the events that each make one record.
pub(super) fn write_records(jvm: &mut Jvm, run: &mut Run, sink: &mut dyn Sink) {
    if let Some((packets, position)) = write_all_but_packets(jvm, run, sink) {
        packets.write(&mut run.at(position, None, sink));
    }
}

/// Returns the packets, with the position to write them from.
fn write_all_but_packets(
    jvm: &mut Jvm,
    run: &mut Run,
    sink: &mut dyn Sink,
) -> Option<(Packets, Position)> {
    let of_g1 = jvm.configuration.emitter.is_none();
    let mut packets = Packets::new(std::mem::take(&mut jvm.events.named.packets), of_g1, sink);
    let at_once = jvm.has_second_thread && packets.are_many();
    let (position, ()) =
        beside::both(at_once, || write_others(jvm, run, sink), || packets.arrange());
    Some((packets, position?))
}

fn write_others(jvm: &mut Jvm, run: &mut Run, sink: &mut dyn Sink) -> Option<Position> {
    let has_only_summaries = !coverage::of_kind(jvm, Kind::Pause, "").is_present()
        && jvm.events.seen.contains(&Kind::Collection);
    let inferred = has_only_summaries.then(|| inferred::add_pauses(&mut jvm.events.collections));
    let (gaps, skipped) = describe(jvm, inferred, &mut run.info);
    let mut last_anchor = None::<Anchor>;
    for part in jvm.parts.values() {
        let header = &part.header;
        let anchor = Anchor::new(header.start + jvm.shift, header.unix_start, part.utc_offset);
        let out = &mut run.at(part.position, None, sink);
        let holds = |last: Anchor| {
            last.unix_at(anchor.time).abs_diff(anchor.unix) <= DRIFT.unsigned_abs()
                && (anchor.utc_offset.is_none() || anchor.utc_offset == last.utc_offset)
        };
        if !last_anchor.is_some_and(holds) {
            // The instant is known even where the zone was lost with the metadata.
            let zone = anchor.utc_offset.or(last_anchor.and_then(|last| last.utc_offset));
            let anchor = Anchor::new(anchor.time, anchor.unix, zone.or(Some(0)));
            out.push(Record::Anchor(*last_anchor.insert(anchor)));
        }
        part.shortfall.into_iter().for_each(|damage| out.earlier_damage(damage));
    }
    let last_part = jvm.parts.values().next_back().map(|part| part.position);
    let position = last_part.or(jvm.events.damage.first().map(|damage| damage.position))?;
    let out = &mut run.at(position, None, sink);
    gaps.all().iter().for_each(|&gap| out.push(Record::Gap(gap)));
    jvm.events.damage.iter().chain(&skipped).for_each(|&damage| out.earlier_damage(damage));
    let all_summaries = is_complete(jvm, Kind::Collection);
    if jvm.settings.of(Kind::AllocationSample).disabled {
        jvm.events.allocated = Samples::default();
    }
    let is_emitted = jvm.configuration.emitter.is_some();
    write_collections(&mut jvm.events, all_summaries, is_emitted, &gaps, out);
    if has_only_summaries {
        // A recording that is still growing is assembled again.
        jvm.events.collections.values_mut().for_each(|found| found.pauses.clear());
    }
    write_samples(&mut jvm.events, jvm.configuration.max_tenuring_threshold, out);
    let has_lifetimes =
        [Kind::ThreadStart, Kind::ThreadEnd].iter().all(|&kind| is_complete(jvm, kind));
    let facts = (jvm.configuration.processors(), has_lifetimes);
    std::mem::take(&mut jvm.sites).write(&jvm.usage, out);
    std::mem::take(&mut jvm.usage).write(facts, &jvm.events.collections, &gaps, out);
    Some(position)
}

/// Fills in `info`, and returns the time that is missing and the collections that are.
fn describe(jvm: &Jvm, inferred: Option<Inferred>, info: &mut RunInfo) -> (Stretches, Vec<Damage>) {
    let collections = &jvm.events.collections;
    jvm.configuration.describe(collections, info);
    let (span, mut gaps) = losses::span_and_gaps(jvm, &info.collector);
    info.span = span;
    if jvm.configuration.emitter.is_some() {
        // Its ticks count from the making of the emitter.
        info.started = span.is_some_and(|span| span.start < SECOND);
        info.exited = jvm.events.seen.contains(&Kind::Closed);
    } else {
        info.workers_vary = true;
    }
    info.short_packets_omitted = jvm.settings.of(Kind::WorkerPhase).thresholded;

    if let Some((first, last)) = jvm.parts.values().next().zip(jvm.parts.values().next_back()) {
        let zero = first.header.origin() - jvm.shift;
        let from_start = jvm.configuration.identity.is_some_and(|identity| {
            identity.unix_start.abs_diff(zero) < LONGEST_START_UP.unsigned_abs()
        });
        info.clock = Some(if from_start { Clock::Uptime } else { Clock::Monotonic });
        // Unlike GC ids, these run straight on from chunk to chunk, even one without a collection.
        let (start, end) = (first.header.unix_start, last.header.unix_end());
        info.sequence = Some(start.unsigned_abs()..=end.max(start).unsigned_abs());
    }
    let mut skipped = Vec::new();
    let all_numbered =
        [Kind::Collection, Kind::Heap].into_iter().any(|kind| is_complete(jvm, kind));
    if let Some(span) = span.filter(|_| all_numbered) {
        let has_starts = is_complete(jvm, Kind::Heap);
        for (damage, gap) in losses::skipped_ids(
            collections,
            &info.collector,
            span.start,
            has_starts,
            losses::ids_beside_full(info),
        ) {
            skipped.push(damage);
            gaps.extend(gap.intersection(span));
        }
    }
    let gaps = Stretches::new(gaps);
    info.coverage = coverage::signals(jvm, &info.collector, &gaps);
    info.notes = Vec::from_iter(inferred.and_then(Inferred::note).map(str::to_owned));
    if let Some(inferred) = inferred {
        let of_summaries = coverage::of_kind(jvm, Kind::Collection, "");
        info.coverage.set(Signal::Pauses, inferred.coverage(of_summaries));
    }
    (gaps, skipped)
}

pub(super) fn is_complete(jvm: &Jvm, kind: Kind) -> bool {
    coverage::of_kind(jvm, kind, "") == Coverage::Complete
}

fn write_collections(
    events: &mut Events,
    all_summaries: bool,
    is_emitted: bool,
    gaps: &Stretches,
    out: &mut Writer<'_>,
) {
    let collections = &events.collections;
    let paused = pauses::write(collections, std::mem::take(&mut events.named.pause_phases), out);
    if out.run.info.coverage.has(Signal::Safepoints) {
        safepoints::write(events.safepoints.values(), &paused, out);
    }
    let phases = std::mem::take(&mut events.named.concurrent_phases);
    cycles::write_phases(phases, collections, all_summaries, out);

    let mut judged = cycles::judge(collections, all_summaries, out);
    judged.sort_by_cached_key(|found| found.cycle.end.or(found.cycle.start));
    for found in &judged {
        out.push(Record::Cycle(found.cycle));
        for &(kind, stamp) in &found.events.failures {
            // G1 says this of any marking cycle that it gives up, as for `System.gc()`.
            if kind != IncidentKind::ConcurrentModeFailure
                || out.run.info.collector != Collector::G1
            {
                let time = Some(stamp.interval.end);
                events.incidents.push(Incident::new(kind, time, found.cycle.id, stamp.position));
            }
        }
    }
    if is_emitted {
        emitted::write(&judged, gaps, out);
    } else {
        heap::write(&judged, &mut events.allocated, gaps, out);
    }
}

/// Writes the records that each come from one event.
fn write_samples(events: &mut Events, max_threshold: Option<u8>, out: &mut Writer<'_>) {
    events.incidents.sort_by_key(|incident| incident.time);
    events.incidents.drain(..).for_each(|incident| out.push(Record::Incident(incident)));
    events.named.stalls.sort_by_key(|stall| stall.extent.end());
    events.named.stalls.drain(..).for_each(|stall| out.push(Record::Stall(stall)));
    events.named.compactions.drain(..).for_each(|done| out.push(Record::Compaction(done)));
    events.named.marks.drain(..).for_each(|mark| out.push(Record::Mark(mark, &[])));
    events.tenuring.sort_by_key(|tenuring| tenuring.time);
    for mut tenuring in events.tenuring.drain(..) {
        tenuring.max_threshold = max_threshold;
        out.push(Record::Tenuring(tenuring));
    }
    events.ages.sort_by_key(|bucket| bucket.time);
    events.ages.drain(..).for_each(|bucket| out.push(Record::AgeBucket(bucket)));
    events.goal_reports.sort_by_key(|report| report.time);
    for report in events.goal_reports.drain(..) {
        out.run.info.pause_goal.get_or_insert(report.goal);
        out.push(Record::GoalReport(report));
    }
}
