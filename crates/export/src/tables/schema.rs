//! Every column of every table. Columns are never removed or changed, and new ones go last.

use std::io;

use gcscope_analyze::{Finding, Percentiles, short_type};
use gcscope_model::{
    Attribute, CounterSample, Cycle, Extent, GcId, HeapSample, MILLISECOND, Name, Packet, Pause,
    Place, Position, SECOND, Signal, Space, SpaceUse, Value,
};

use super::Table;
use super::cell::{Cell, Column, Kind, Pairs};
use super::run::RunRows;

/// A cell of the given kind, from an `Option` of its value.
macro_rules! cell {
    (Integer, $value:expr) => {
        Cell::integer($value)
    };
    (Real, $value:expr) => {
        Cell::real($value)
    };
    (Timestamp, $value:expr) => {
        Cell::timestamp($value)
    };
    ($kind:ident, $value:expr) => {
        $value.map_or(Cell::Null, Cell::$kind)
    };
}

/// Declares a table's columns and the function that makes a row of them, so that the two agree.
macro_rules! table {
    ($columns:ident, fn $row:ident<$a:lifetime>($run:ident $(, $argument:ident: $type:ty)*) {
        $($name:literal: $kind:ident = $value:expr,)+
    }) => {
        const $columns: &[Column] = &[
            Column { name: "run_id", kind: Kind::Text },
            $(Column { name: $name, kind: Kind::$kind },)+
        ];

        fn $row<$a>($run: &$a RunRows $(, $argument: $type)*) -> [Cell<$a>; $columns.len()] {
            [Cell::Text(&$run.id), $(cell!($kind, $value),)+]
        }
    };
}

table!(RUNS, fn run_row<'a>(run, pauses: Option<Percentiles>) {
    "labels": Map = Some(Pairs::Labels(&run.labels)),
    "file": Text = text(run, run.trace.sources.first().copied()),
    "files": Integer = Some(run.trace.sources.len()),
    "container": Text = run.trace.info.label.as_deref(),
    "pid": Integer = run.trace.info.pid,
    "format": Text = Some(run.trace.info.format.name),
    "runtime": Text = run.trace.info.runtime.as_deref(),
    "version": Text = run.trace.info.version.as_deref(),
    "collector": Text = Some(run.trace.info.collector.name()),
    "flags": Text = run.flags.as_deref(),
    "clock": Text = run.trace.info.clock.map(|clock| clock.name()),
    "time": Timestamp = run.unix(run.range.span.map(|span| span.start)),
    "local_time": Text = run.local_start_time.as_deref(),
    "start_ns": Integer = run.range.span.map(|span| span.start),
    "span_ns": Integer = run.range.span.map(|span| span.length()),
    "unobserved_ns": Integer = run.unobserved,
    "verdict": Text = Some(run.diagnosis.verdict.answer.name()),
    "severity": Text = run.diagnosis.severity().map(|severity| severity.name()),
    "pause_coverage": Text = Some(run.trace.info.coverage.get(Signal::Pauses).name()),
    "pause_count": Integer = run.pauses.as_ref().map(|all| all.count),
    "pause_total_ns": Integer = run.pauses.as_ref().map(|all| all.total),
    "pause_p50_ns": Integer = pauses.map(|all| all.p50),
    "pause_p99_ns": Integer = pauses.map(|all| all.p99),
    "pause_max_ns": Integer = pauses.map(|all| all.max),
    "throughput": Real = run.pauses.as_ref().and_then(|all| all.throughput),
    "mmu_100ms": Real = run.mmu(100 * MILLISECOND),
    "mmu_1s": Real = run.mmu(SECOND),
    "stall_count": Integer = run.stalls.as_ref().map(|all| all.count),
    "stalled_ns": Integer = run.stalls.as_ref().and_then(|all| all.elapsed),
    "concurrent_ns": Integer = run.concurrent.as_ref().and_then(|all| all.time),
    "heap_max_bytes": Integer = run.trace.info.heap_max,
    "heap_peak_bytes": Integer = run.heap.as_ref().map(|heap| heap.peak),
    "live_bytes": Integer = run.heap.as_ref().and_then(|heap| Some(heap.live.as_ref()?.last)),
    "allocation_bytes_per_second": Real =
        run.heap.as_ref().and_then(|heap| Some(heap.allocation.as_ref()?.bytes_per_second)),
    "packet_count": Integer = run.packets,
    "damaged": Boolean = Some(run.trace.damage.iter()
        .any(|own| own.kind.affects_figures() && run.range.may_hold(own.time))),
    "allocation_measured_share": Real =
        run.heap.as_ref().and_then(|heap| Some(heap.allocation?.measured_share)),
    "stall_coverage": Text = Some(run.trace.info.coverage.get(Signal::Stalls).name()),
    "batched_pause_count": Integer = run.batched_pauses.map(|all| all.count),
    "batched_pause_total_ns": Integer = run.batched_pauses.map(|all| all.total),
    "gc_cpu_ns": Integer = run.cpu.and_then(|cpu| cpu.gc),
    "program_cpu_ns": Integer = run.cpu.and_then(|cpu| cpu.program),
});

table!(CYCLES, fn cycle_row<'a>(run, cycle: &Cycle) {
    "gc_id": Integer = cycle.id.map(|id| id.0),
    "time": Timestamp = run.unix(cycle.start),
    "start_ns": Integer = cycle.start,
    "duration_ns": Integer = cycle.start.zip(cycle.end).map(|(start, end)| end.saturating_sub(start)),
    "scope": Text = Some(cycle.scope.name()),
    "label": Text = text(run, Some(cycle.label)),
    "cause": Text = text(run, cycle.cause.map(|cause| cause.label)),
    "cause_kind": Text = cycle.cause.map(|cause| cause.kind.name()),
    "concurrent": Boolean = Some(cycle.concurrent),
    "outcome": Text = Some(cycle.outcome.name()),
    "file": Text = text(run, Some(cycle.position.source())),
    "line": Integer = line(cycle.position),
    "byte": Integer = byte(cycle.position),
    "examined_objects": Integer = cycle.objects.and_then(|objects| objects.examined()),
    "unreachable_objects": Integer = cycle.objects.map(|objects| objects.unreachable()),
});

table!(PAUSES, fn pause_row<'a>(run, index: usize, pause: &Pause) {
    "pause": Integer = Some(index),
    "gc_id": Integer = pause.cycle.map(|id| id.0),
    "time": Timestamp = run.unix(pause.extent.start),
    "start_ns": Integer = pause.extent.start,
    "duration_ns": Integer = Some(pause.extent.duration),
    "kind": Text = Some(pause.kind.name()),
    "label": Text = text(run, Some(pause.label)),
    "cause": Text = text(run, pause.cause.map(|cause| cause.label)),
    "cause_kind": Text = pause.cause.map(|cause| cause.kind.name()),
    "user_cpu_ns": Integer = pause.cpu.map(|cpu| cpu.user),
    "system_cpu_ns": Integer = pause.cpu.map(|cpu| cpu.system),
    "file": Text = text(run, Some(pause.position.source())),
    "line": Integer = line(pause.position),
    "byte": Integer = byte(pause.position),
});

table!(PHASES, fn phase_row<'a>(
    run, pause: Option<usize>, cycle: Option<GcId>, extent: Extent, name: Name, depth: u8
) {
    "pause": Integer = pause,
    "gc_id": Integer = cycle.map(|id| id.0),
    "concurrent": Boolean = Some(pause.is_none()),
    "start_ns": Integer = extent.start,
    "duration_ns": Integer = Some(extent.duration),
    "name": Text = text(run, Some(name)),
    "depth": Integer = Some(depth),
});

table!(HEAP, fn heap_row<'a>(run, sample: &HeapSample, of: &dyn Fn(Space) -> Option<SpaceUse>) {
    "gc_id": Integer = sample.cycle.map(|id| id.0),
    "time": Timestamp = run.unix(sample.end),
    "start_ns": Integer = sample.start,
    "end_ns": Integer = sample.end,
    "before_bytes": Integer = Some(sample.before),
    "after_bytes": Integer = Some(sample.after),
    "peak_bytes": Integer = Some(sample.peak),
    "committed_bytes": Integer = sample.committed.map(u64::from),
    "live_bytes": Integer = sample.live.map(u64::from),
    "young_before_bytes": Integer = of(Space::Young).map(|space| space.before),
    "young_after_bytes": Integer = of(Space::Young).map(|space| space.after),
    "eden_before_bytes": Integer = of(Space::Eden).map(|space| space.before),
    "eden_after_bytes": Integer = of(Space::Eden).map(|space| space.after),
    "survivor_before_bytes": Integer = of(Space::Survivor).map(|space| space.before),
    "survivor_after_bytes": Integer = of(Space::Survivor).map(|space| space.after),
    "old_before_bytes": Integer = of(Space::Old).map(|space| space.before),
    "old_after_bytes": Integer = of(Space::Old).map(|space| space.after),
    "humongous_before_bytes": Integer = of(Space::Humongous).map(|space| space.before),
    "humongous_after_bytes": Integer = of(Space::Humongous).map(|space| space.after),
    "metaspace_before_bytes": Integer = of(Space::Metaspace).map(|space| space.before),
    "metaspace_after_bytes": Integer = of(Space::Metaspace).map(|space| space.after),
    "goal_bytes": Integer = sample.goal.map(u64::from),
    "large_objects_before_bytes": Integer = of(Space::LargeObjects).map(|space| space.before),
    "large_objects_after_bytes": Integer = of(Space::LargeObjects).map(|space| space.after),
    "pinned_before_bytes": Integer = of(Space::Pinned).map(|space| space.before),
    "pinned_after_bytes": Integer = of(Space::Pinned).map(|space| space.after),
});

table!(WORK, fn packet_row<'a>(run, packet: Packet, attributes: &'a [Attribute]) {
    "gc_id": Integer = packet.cycle.map(|id| id.0),
    "worker": Integer = Some(packet.worker),
    "start_ns": Integer = Some(packet.interval.start),
    "duration_ns": Integer = Some(packet.interval.length()),
    "name": Text = text(run, Some(packet.name)).map(short_type),
    "type": Text = text(run, Some(packet.name)),
    "depth": Integer = Some(packet.depth),
    "waiting": Boolean = Some(packet.waiting),
    "attributes": Map = Some(Pairs::Attributes(&run.trace, attributes)),
});

table!(FINDINGS, fn finding_row<'a>(run, finding: &'a Finding, position: Option<Position>) {
    "id": Text = Some(finding.id.name()),
    "severity": Text = Some(finding.severity.name()),
    "consequence_of": Text = finding.cause.map(|cause| cause.name()),
    "cost_ns": Integer = finding.cost,
    "summary": Text = Some(finding.summary.as_str()),
    "advice": Text = Some(finding.advice.as_str()),
    "file": Text = text(run, position.map(Position::source)),
    "line": Integer = position.and_then(line),
    "byte": Integer = position.and_then(byte),
});

table!(COUNTERS, fn counter_row<'a>(run, sample: CounterSample) {
    "name": Text = text(run, Some(sample.counter.name)),
    "unit": Text = Some(sample.counter.unit.name()),
    "kind": Text = Some(sample.counter.kind.name()),
    "owner": Text = Some(sample.owner.name()),
    "owner_name": Text = text(run, sample.owner.label()),
    "gc_id": Integer = sample.owner.cycle().map(|id| id.0),
    "time": Timestamp = run.unix(sample.time),
    "time_ns": Integer = sample.time,
    "value": Integer = if let Value::Integer(value) = sample.value { Some(value) } else { None },
    "text": Text = if let Value::Text(words) = sample.value { text(run, Some(words)) } else { None },
});

fn text(run: &RunRows, name: Option<Name>) -> Option<&str> {
    name.map(|name| run.trace.text(name))
}

fn line(position: Position) -> Option<u64> {
    if let Place::Line(line) = position.place() { Some(line) } else { None }
}

fn byte(position: Position) -> Option<u64> {
    if let Place::Byte(offset) = position.place() { Some(offset) } else { None }
}

pub(super) fn columns(table: Table) -> &'static [Column] {
    match table {
        Table::Runs => RUNS,
        Table::Cycles => CYCLES,
        Table::Pauses => PAUSES,
        Table::Phases => PHASES,
        Table::Heap => HEAP,
        Table::Work => WORK,
        Table::Findings => FINDINGS,
        Table::Counters => COUNTERS,
    }
}

/// Gives `each` the rows that `run` adds to `table`.
pub(super) fn for_each_row(
    table: Table,
    run: &RunRows,
    each: &mut dyn FnMut(&[Cell<'_>]) -> io::Result<()>,
) -> io::Result<()> {
    let (trace, holds) = (&run.trace, |start| run.range.holds(start));
    let mut pauses = trace.pauses.iter().enumerate().filter(|(_, (it, _))| holds(it.extent.start));
    let mut cycles = trace.cycles.iter().filter(|it| holds(it.start.or(it.end)));
    let mut concurrent = trace.concurrent_phases.iter().filter(|it| holds(it.extent.start));
    let mut samples = trace.heap.iter().filter(|(it, _)| holds(it.start.or(it.end)));
    let mut packets = trace.packets.iter().filter(|(it, _)| holds(Some(it.interval.start)));
    let mut counters = trace.counters.iter().filter(|it| holds(it.time));
    match table {
        Table::Runs => each(&run_row(run, run.pauses.as_ref().and_then(|all| all.percentiles))),
        Table::Cycles => cycles.try_for_each(|cycle| each(&cycle_row(run, &cycle))),
        Table::Pauses => pauses.try_for_each(|(at, (pause, _))| each(&pause_row(run, at, &pause))),
        Table::Phases => {
            for (at, (pause, phases)) in pauses {
                for own in phases {
                    each(&phase_row(run, Some(at), pause.cycle, own.extent, own.name, own.depth))?;
                }
            }
            concurrent.try_for_each(|own| {
                each(&phase_row(run, None, own.cycle, own.extent, own.name, own.depth))
            })
        }
        Table::Heap => samples.try_for_each(|(sample, spaces)| {
            let of = |space| spaces.clone().find(|used| used.space == space);
            each(&heap_row(run, &sample, &of))
        }),
        Table::Work => {
            packets.try_for_each(|(packet, attributes)| each(&packet_row(run, packet, attributes)))
        }
        Table::Findings => run.diagnosis.findings.iter().try_for_each(|finding| {
            each(&finding_row(run, finding, finding.evidence.first().map(|first| first.position)))
        }),
        Table::Counters => counters.try_for_each(|sample| each(&counter_row(run, sample))),
    }
}
