//! The lines that `gcscope watch` prints. docs/watch.md describes every field; none is ever removed
//! or renamed.

use std::io::{self, Write};

use gcscope_analyze::{Check, Diagnosis, Report, WindowUtilization};
use gcscope_model::{Extent, Nanos, Position, Record, Trace};
use serde_json::{Value, json};

use super::{SCHEMA, cause, coverage, escaped, findings, merge, ms, pauses, position, text};
use crate::units::wall_time;

/// Writes the events of one run, a line each.
pub struct EventWriter<'a> {
    /// Counted from 1.
    pub run: u64,
    /// Gives the names, the anchors and the facts about the run.
    pub trace: &'a Trace,
    /// Where the lines go.
    pub out: &'a mut dyn Write,
}

impl EventWriter<'_> {
    /// Says what the run is.
    pub fn run(&mut self) -> io::Result<()> {
        let (trace, info) = (self.trace, &self.trace.info);
        let fields = json!({
            "schema": SCHEMA,
            "format": info.format.name(),
            "collector": info.collector.name(),
            "runtime": info.runtime,
            "version": info.version,
            "label": info.label,
            "pid": info.pid,
            "clock": info.clock.map(|clock| clock.name()),
            "heap_max_bytes": info.heap_max,
            "coverage": coverage(trace),
        });
        self.line("run", fields)
    }

    /// Writes `record` if it is of a kind that is an event.
    pub fn record(&mut self, record: Record<'_>) -> io::Result<()> {
        let trace = self.trace;
        let lasting = |extent: Extent| {
            json!({
                "duration_ms": ms(extent.duration),
                "start_ms": extent.start.map(ms),
                "start_time": extent.start.and_then(|start| wall_time(trace, start)),
            })
        };
        let at = |time: Option<Nanos>, place: Position| {
            json!({
                "time_ms": time.map(ms),
                "time": time.and_then(|time| wall_time(trace, time)),
                "position": position(trace, place),
            })
        };
        let (event, fields, rest) = match record {
            Record::Pause(pause, _) => return self.line("pause", pauses::pause(trace, &pause)),
            Record::Cycle(cycle) if cycle.concurrent => {
                let length =
                    cycle.end.zip(cycle.start).map(|(end, start)| end.saturating_sub(start));
                let fields = json!({
                    "duration_ms": length.map(ms),
                    "start_ms": cycle.start.map(ms),
                    "start_time": cycle.start.and_then(|start| wall_time(trace, start)),
                    "gc_id": cycle.id.map(|id| id.0),
                    "position": position(trace, cycle.position),
                    "scope": cycle.scope.name(),
                    "outcome": cycle.outcome.name(),
                    "label": trace.text(cycle.label),
                });
                ("concurrent-cycle", fields, cause(trace, cycle.cause))
            }
            Record::Stall(stall) => {
                let rest = json!({
                    "position": position(trace, stall.position),
                    "kind": stall.kind.name(),
                    "thread": text(trace, stall.thread),
                });
                ("stall", lasting(stall.extent), rest)
            }
            Record::Heap(sample, _) => {
                let fields = json!({
                    "before_bytes": sample.before,
                    "after_bytes": sample.after,
                    "committed_bytes": sample.committed,
                    "gc_id": sample.cycle.map(|id| id.0),
                });
                ("heap", fields, at(sample.end, sample.position))
            }
            Record::Incident(found) => {
                let fields =
                    json!({"kind": found.kind.name(), "gc_id": found.cycle.map(|id| id.0)});
                ("incident", fields, at(found.time, found.position))
            }
            Record::Damage(damage) => {
                let fields = json!({"kind": damage.kind.name(), "count": damage.count});
                ("damage", fields, at(damage.time, damage.position))
            }
            _ => return Ok(()),
        };
        self.line(event, merge(fields, rest))
    }

    /// Says that what `check` found has appeared in the window, or changed its severity.
    pub fn finding(&mut self, diagnosis: &Diagnosis, check: Check) -> io::Result<()> {
        let all = findings::findings(self.trace, diagnosis);
        let found = all.as_array().into_iter().flatten().find(|found| found["id"] == check.name());
        found.map_or(Ok(()), |found| self.line("finding", found.clone()))
    }

    /// Says that the window no longer shows what `check` had found.
    pub fn finding_cleared(&mut self, check: Check) -> io::Result<()> {
        self.line("finding-cleared", json!({"id": check.name()}))
    }

    /// Gives the figures over the rolling window, with the MMU at the windows that were asked for.
    pub fn window(&mut self, report: &Report<'_>) -> io::Result<()> {
        let (paused, heap) = (report.pauses.as_ref(), report.heap.as_ref());
        let mmu = report.utilization.as_ref().map(|found| {
            let asked = found.windows.iter().filter(|window| window.requested);
            let describe = |window: &WindowUtilization| {
                json!({"window_ms": ms(window.window), "utilization": window.mmu.map(|worst| worst.utilization)})
            };
            asked.map(describe).collect::<Value>()
        });
        let fields = json!({
            "start_ms": report.span.map(|span| ms(span.start)),
            "span_ms": report.span.map(|span| ms(span.length())),
            "pauses": paused.map(|found| {
                let totals = json!({"count": found.count, "total_ms": ms(found.total), "throughput": found.throughput});
                merge(totals, super::percentiles(found.percentiles))
            }),
            "mmu": mmu,
            "pause_goal": report.goal.as_ref().map(|found| pauses::goal(self.trace, found)),
            "allocation_bytes_per_second": heap.and_then(|heap| heap.allocation).map(|rate| rate.bytes_per_second),
            "allocation_measured_share": heap.and_then(|heap| heap.allocation).map(|rate| rate.measured_share),
            "verdict": findings::verdict(&report.diagnosis.verdict),
        });
        self.line("window", fields)
    }

    fn line(&mut self, event: &str, fields: Value) -> io::Result<()> {
        let line = merge(json!({"event": event, "run": self.run}), fields);
        writeln!(self.out, "{}", escaped(&serde_json::to_string(&line)?))
    }
}
