//! Takes each kind of evidence from the record that holds it best, and from the other only where
//! the first does not reach.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::take;

use super::align::{Alignment, JITTER, observed, widen};
use super::translate::translate;
use crate::{
    Clock, Collector, Coverage, CpuUse, Damage, DamageKind, Flow, FlowKind, Interval, IntervalSet,
    MAX_TIME, Nanos, Nested, OtherRuntime, Outcome, Packets, Pause, RunInfo, Runtime, SECOND,
    Signal, Signals, TableWithParts, Trace,
};

const IN_PART: Coverage = Coverage::Sampled("only for the time that one of its files covers");

/// Adds `other` to `run`, which keeps its clock, its GC ids and its own pauses.
pub(super) fn add(run: &mut Trace, mut other: Trace, alignment: &Alignment) {
    for trace in [&mut *run, &mut other].into_iter().filter(|trace| trace.merged.is_empty()) {
        trace.merged.extend(trace.sources.first().map(|&file| (trace.info.format, file)));
    }
    translate(&mut other, run, alignment);
    let sides = Sides([Side::of(run), Side::of(&other)]);
    add_pauses(run, &other, alignment);
    add_cycles(run, &other, &sides.0[0]);
    add_tables(run, &mut other, &sides);
    add_incidents(run, &other);
    add_facts(&mut run.info, &other.info, sides.leader(Signal::Work) == 1);
    let gaps = sides.gaps(run.info.span);
    add_damage(run, &other, &sides, &gaps);
    run.gaps = gaps;
    run.info.coverage = sides.coverage(run);
    let has_zone = |trace: &Trace| trace.anchors.first().map(|anchor| anchor.utc_offset.is_some());
    if has_zone(&other) > has_zone(run) && run.info.clock != Some(Clock::Wall) {
        run.anchors = other.anchors;
    }
    run.warm_up_end = run.warm_up_end.or(other.warm_up_end);
    run.sources.extend(other.sources);
    run.merged.extend(other.merged);
}

/// What one record holds, and for what time.
struct Side {
    coverage: Signals,
    /// Reaches without end beyond the start or the exit of the process, if it shows them.
    observed: IntervalSet,
    damaged: IntervalSet,
}

impl Side {
    fn of(trace: &Trace) -> Self {
        let info = &trace.info;
        let before =
            info.span.filter(|_| info.started).map(|it| Interval::new(-MAX_TIME, it.start));
        let after = info.span.filter(|_| info.exited).map(|it| Interval::new(it.end, MAX_TIME));
        let damage = trace.damage.iter().filter_map(|damage| damage.time);
        let observed = observed(trace);
        Self {
            coverage: info.coverage.clone(),
            observed: observed.intervals().iter().copied().chain(before).chain(after).collect(),
            damaged: damage.map(|time| widen(Interval::new(time, time), JITTER)).collect(),
        }
    }

    fn has_all(&self, signal: Signal) -> bool {
        self.coverage.get(signal) == Coverage::Complete
    }

    /// What has no time may be anywhere, so it counts as seen.
    fn has_seen(&self, time: Option<Nanos>) -> bool {
        time.is_none_or(|it| self.observed.length_in(widen(Interval::new(it, it), JITTER)) > 0)
    }
}

/// The run's and the other's.
struct Sides([Side; 2]);

impl Sides {
    fn leader(&self, signal: Signal) -> usize {
        let rank = |side: &Side| {
            // A reading of the heap comes with those of its spaces.
            let has_spaces = signal == Signal::Heap && side.coverage.has(Signal::Spaces);
            (side.coverage.has(signal), has_spaces, side.has_all(signal))
        };
        usize::from(rank(&self.0[1]) > rank(&self.0[0]))
    }

    /// The rows of the record that holds `signal` best, and the other's from where it is blind.
    fn rows<Row>(
        &self,
        signal: Signal,
        rows: [impl IntoIterator<Item = Row>; 2],
        time: impl Fn(&Row) -> Option<Nanos>,
    ) -> Vec<Row> {
        let mut rows = rows.map(Vec::from_iter);
        let best = self.leader(signal);
        // A table may hold rows that one format gives and the other does not.
        let leader = if rows[best].is_empty() { 1 - best } else { best };
        let (mut all, rest) = (take(&mut rows[leader]), take(&mut rows[1 - leader]));
        let count = all.len();
        all.extend(rest.into_iter().filter(|row| !self.0[leader].has_seen(time(row))));
        if all.len() > count {
            all.sort_by_key(time);
        }
        all
    }

    /// The time for which no record holds every pause.
    fn gaps(&self, span: Option<Interval>) -> Vec<Interval> {
        let any_has_all = self.0.iter().any(|side| side.has_all(Signal::Pauses));
        let sides = self.0.iter().filter(|side| side.has_all(Signal::Pauses) || !any_has_all);
        let seen = sides.flat_map(|side| side.observed.intervals()).copied().collect();
        let lost = IntervalSet::from_iter(span).without(&seen);
        lost.intervals().iter().copied().filter(|gap| gap.length() > JITTER).collect()
    }

    /// A signal is complete only if it was recorded at every pause of the joined `run`.
    fn coverage(&self, run: &Trace) -> Signals {
        let mut joined = Signals::default();
        for &signal in Signal::ALL {
            let complete = || self.0.iter().filter(|side| side.has_all(signal));
            let is_seen = |time| complete().any(|side| side.has_seen(time));
            let is_throughout = || {
                // Stops for other work come whether or not the program collects.
                let ends = run.info.span.filter(|_| signal == Signal::Safepoints);
                let ends = ends.map(|span| {
                    widen(span, -(span.length() / 20).max(SECOND.min(span.length() / 2)))
                });
                let ends = ends.into_iter().flat_map(|inner| [Some(inner.start), Some(inner.end)]);
                run.pauses.rows().iter().map(|pause| pause.extent.start).chain(ends).all(is_seen)
            };
            let both = self.0.each_ref().map(|side| side.coverage.get(signal));
            let coverage = match both[self.leader(signal)] {
                Coverage::Unavailable => both[1],
                _ if complete().next().is_none() => both[self.leader(signal)],
                _ if signal == Signal::Pauses || is_throughout() => Coverage::Complete,
                _ => IN_PART,
            };
            joined.set(signal, coverage);
        }
        joined
    }
}

fn add_pauses(run: &mut Trace, other: &Trace, alignment: &Alignment) {
    let own = take(&mut run.pauses);
    let (mut all, its) = (Vec::from_iter(own.iter()), Vec::from_iter(other.pauses.iter()));
    let mut matched = vec![false; its.len()];
    for found in &alignment.matches {
        let ((pause, phases), (twin, its_phases)) = (&mut all[found.rows[0]], &its[found.rows[1]]);
        (pause.cause, pause.cpu) = (pause.cause.or(twin.cause), pause.cpu.or(twin.cpu));
        pause.cycle = pause.cycle.or(twin.cycle);
        if phases.len() == 0 {
            *phases = its_phases.clone();
        }
        matched[found.rows[1]] = true;
    }
    let paused: IntervalSet = own.rows().iter().filter_map(|it| it.extent.interval()).collect();
    let is_new =
        |pause: &Pause| pause.extent.interval().is_some_and(|it| paused.length_in(it) == 0);
    let unmatched =
        its.into_iter().zip(matched).filter(|((pause, _), matched)| !matched && is_new(pause));
    all.extend(unmatched.map(|(row, _)| row));
    if all.len() > own.rows().len() {
        all.sort_by_key(|(pause, _)| pause.extent.start);
    }
    run.pauses = all.into_iter().collect();
}

/// A cycle that one record saw only the start or the end of is completed from the other.
fn add_cycles(run: &mut Trace, other: &Trace, side: &Side) {
    let rows: HashMap<_, _> =
        run.cycles.iter().zip(0..).filter_map(|(it, row)| Some((it.id?, row))).collect();
    let mut cycles = Vec::from_iter(&run.cycles);
    let lacks_concurrent = !side.coverage.has(Signal::Concurrent);
    for cycle in &other.cycles {
        let Some(&row) = cycle.id.and_then(|id| rows.get(&id)) else {
            let is_new = !side.has_seen(cycle.end.or(cycle.start));
            cycles.extend((is_new || cycle.concurrent && lacks_concurrent).then_some(cycle));
            continue;
        };
        let own: &mut crate::Cycle = &mut cycles[row];
        if own.outcome == Outcome::Unfinished && cycle.end > own.end {
            (own.outcome, own.end) = (cycle.outcome, cycle.end);
        }
        (own.start, own.cause) = (own.start.or(cycle.start), own.cause.or(cycle.cause));
    }
    if cycles.len() > run.cycles.len() {
        cycles.sort_by_key(|cycle| cycle.end.or(cycle.start));
    }
    run.cycles = cycles.into_iter().collect();
}

fn add_tables(run: &mut Trace, other: &mut Trace, sides: &Sides) {
    macro_rules! join {
        ($($table:ident by $signal:ident, |$row:ident| $time:expr;)+) => {$(
            let both = [&run.$table, &other.$table].map(|all| all.iter().map(|it| it.to_owned()));
            run.$table = sides.rows(Signal::$signal, both, |$row| $time).into_iter().collect();
        )+};
    }
    join! {
        concurrent_phases by Concurrent, |row| row.extent.end();
        safepoints by Safepoints, |row| row.extent.end();
        stalls by Stalls, |row| row.extent.end();
        tenuring by Tenuring, |row| row.time;
        ages by Tenuring, |row| row.time;
        goal_reports by GoalReports, |row| row.time;
        pause_batches by Pauses, |row| row.time;
        markings by Marking, |row| row.end.or(row.start);
        percolations by Marking, |row| row.time;
        fragmentation by Heap, |row| row.time;
        compactions by Phases, |row| row.time;
        allocations by Timestamps, |row| Some(row.time);
    }
    let heap = [&run.heap, &other.heap].map(TableWithParts::iter);
    let heap = sides.rows(Signal::Heap, heap, |(sample, _)| sample.end.or(sample.start));
    run.heap = heap.into_iter().collect();
    let spans = [&run.spans, &other.spans].map(Nested::iter);
    let spans = sides.rows(Signal::Timestamps, spans, |(span, _)| Some(span.interval.end));
    run.spans = spans.into_iter().map(|(span, attributes)| (*span, attributes)).collect();
    run.packets = match [take(&mut run.packets), take(&mut other.packets)] {
        [none, all] | [all, none] if none.is_empty() => all,
        both => {
            let rows = both.each_ref().map(Packets::iter);
            let rows = sides.rows(Signal::Work, rows, |(packet, _)| Some(packet.interval.start));
            let mut packets = Packets::default();
            rows.into_iter().for_each(|(packet, attributes)| packets.push(packet, attributes));
            packets
        }
    };

    // These two tables hold many kinds of row, of which each record may have its own.
    let known: BTreeSet<_> = run.marks.rows().iter().map(|mark| mark.name).collect();
    for (mark, attributes) in other.marks.iter() {
        if !known.contains(&mark.name) || !sides.0[0].has_seen(Some(mark.time)) {
            run.marks.push(*mark, attributes);
        }
    }
    let known: BTreeSet<_> = run.counters.iter().map(|sample| sample.counter).collect();
    other.counters.retain(|it| !known.contains(&it.counter) || !sides.0[0].has_seen(it.time));
    run.counters.extend(&other.counters);

    let mut flows = [take(&mut run.flows), take(&mut other.flows)];
    flows.swap(0, sides.leader(Signal::Heap));
    let mut joined = Vec::new();
    for &kind in FlowKind::ALL {
        let own = flows.each_ref().map(|all| all.iter().filter(|it| it.kind == kind).collect());
        joined.extend(without_overlap(own, |flow: &Flow| flow.interval));
    }
    joined.sort_by_key(|flow| flow.interval.end);
    run.flows = joined.into_iter().collect();
    if run.machine.is_empty() {
        (run.machine, run.thread_states) =
            (take(&mut other.machine), take(&mut other.thread_states));
    }
    let mut cpu = [&run.cpu, &other.cpu].map(Vec::from_iter);
    let measured = |all: &Vec<CpuUse>| {
        all.iter()
            .filter(|it| it.gc.is_some())
            .map(|it| it.interval)
            .collect::<IntervalSet>()
            .length()
    };
    cpu.sort_by_cached_key(|all| std::cmp::Reverse(measured(all)));
    run.cpu = without_overlap(cpu, |used| used.interval).into_iter().collect();
}

/// All of the `first`, and those of the `second` that measure other time.
fn without_overlap<Row>([mut first, second]: [Vec<Row>; 2], at: fn(&Row) -> Interval) -> Vec<Row> {
    // A promotion can take no time, and the two clocks agree only so well.
    let measured: IntervalSet = first.iter().map(|row| widen(at(row), JITTER)).collect();
    let is_new = |row: &Row| {
        let own = widen(at(row), 1);
        measured.length_in(own) <= (own.length() / 2).min(2 * JITTER)
    };
    first.extend(second.into_iter().filter(is_new));
    first.sort_by_key(|row| at(row).end);
    first
}

/// Each format reports some kinds of trouble that the others do not.
fn add_incidents(run: &mut Trace, other: &Trace) {
    let in_cycles: BTreeSet<_> =
        run.incidents.iter().filter_map(|it| Some((it.kind, it.cycle?))).collect();
    let at_times: BTreeMap<_, _> =
        run.incidents.iter().map(|it| ((it.kind, it.time), it.cycle)).collect();
    for &incident in &other.incidents {
        let [from, to] =
            [-SECOND, SECOND].map(|by| (incident.kind, incident.time.map(|it| it + by)));
        let is_repeat = incident.cycle.is_some_and(|id| in_cycles.contains(&(incident.kind, id)))
            || at_times.range(from..=to).any(|(_, cycle)| cycle.zip(incident.cycle).is_none());
        run.incidents.extend((!is_repeat).then_some(incident));
    }
    run.incidents.sort_by_key(|incident| incident.time);
}

/// Pauses that one record lost are no loss where the other is sound. `gaps` are what both lost.
fn add_damage(run: &mut Trace, other: &Trace, sides: &Sides, gaps: &[Interval]) {
    use DamageKind::*;
    let gaps: IntervalSet = gaps.iter().map(|&gap| widen(gap, JITTER)).collect();
    let is_made_good = |damage: &Damage, own_gaps: &[Interval], by: &Side| {
        let is_sound = |time| {
            by.observed.around(time).is_some()
                && by.damaged.around(time).or(gaps.around(time)).is_none()
        };
        let are_filled =
            || !own_gaps.is_empty() && own_gaps.iter().all(|&it| gaps.length_in(it) == 0);
        by.has_all(Signal::Pauses)
            && match damage.kind {
                SkippedGcIds if damage.time.is_none() => are_filled(),
                SkippedGcIds | UnloggedPauses | MissingPause | UnreadablePause
                | UnfinishedPause | CutRecord => damage.time.is_some_and(is_sound),
                _ => false,
            }
    };
    run.damage.retain(|damage| !is_made_good(damage, &run.gaps, &sides.0[1]));
    run.damage.extend(other.damage.iter().filter(|it| !is_made_good(it, &other.gaps, &sides.0[0])));
}

fn add_facts(info: &mut RunInfo, other: &RunInfo, has_its_packets: bool) {
    macro_rules! fill {
        ($($field:ident),+) => {$(
            info.$field = info.$field.take().or(other.$field.clone());
        )+};
    }
    fill!(runtime, version, label, pid, heap_max, heap_initial, memory_limit, region_size, cpus);
    fill!(parallel_workers, concurrent_workers, pause_goal);
    if info.collector == Collector::Unknown {
        info.collector = other.collector.clone();
    }
    if info.vm.name() == OtherRuntime.name() {
        info.vm = other.vm;
    }
    if info.flags.is_empty() {
        (info.flags, info.flags_include_defaults) =
            (other.flags.clone(), other.flags_include_defaults);
    }
    if has_its_packets {
        (info.workers_vary, info.short_packets_omitted) =
            (other.workers_vary, other.short_packets_omitted);
    }
    if info.span.zip(other.span).is_some_and(|(own, its)| its.start < own.start) && !info.started {
        info.sequence = None;
    }
    other.span.into_iter().for_each(|span| info.observe(span));
    (info.started, info.exited) = (info.started || other.started, info.exited || other.exited);
    info.releases = *info.releases.start().max(other.releases.start())
        ..=*info.releases.end().min(other.releases.end());
    other.implied_flags.iter().for_each(|flag| info.imply(flag));
    info.notes.extend_from_slice(&other.notes);
}
