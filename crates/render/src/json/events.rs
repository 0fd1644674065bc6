//! The lines that `gcscope watch` prints. docs/watch.md describes every field; none is ever removed
//! or renamed.

use std::io::{self, Write};

use gcscope_analyze::{Check, Diagnosis, Report};
use gcscope_model::{self as model, Nanos, Record, Signals, Trace};
use serde::Serialize;

use super::findings::{Finding, Verdict};
use super::object::{Cause, Position, Resolve, Word, ms, objects};
use super::pauses::{Extent, Goal, Pause, Totals, WorstUtilization};
use super::{SCHEMA, coverage, write_escaped};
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
        self.line("run", Run::new(&self.trace.info))
    }

    /// Writes `record` if it is of a kind that is an event.
    pub fn record(&mut self, record: Record<'_>) -> io::Result<()> {
        let trace = self.trace;
        match record {
            Record::Pause(pause, _) => self.line("pause", Pause::new(&pause, trace)),
            Record::Cycle(cycle) if cycle.concurrent => {
                self.line("concurrent-cycle", Cycle::new(&cycle, trace))
            }
            Record::Stall(stall) => self.line("stall", Stall::new(&stall, trace)),
            Record::Heap(sample, _) => self.line("heap", Heap::new(&sample, trace)),
            Record::Incident(found) => self.line("incident", Incident::new(&found, trace)),
            Record::Damage(damage) => self.line("damage", Damage::new(&damage, trace)),
            _ => Ok(()),
        }
    }

    /// Says that what `check` found has appeared in the window, or changed its severity.
    pub fn finding(&mut self, diagnosis: &Diagnosis, check: Check) -> io::Result<()> {
        let found = diagnosis.findings.iter().find(|found| found.id == check);
        found.map_or(Ok(()), |found| self.line("finding", Finding::new(found, self.trace)))
    }

    /// Says that the window no longer shows what `check` had found.
    pub fn finding_cleared(&mut self, check: Check) -> io::Result<()> {
        self.line("finding-cleared", Cleared::new(&check))
    }

    /// Gives the figures over the rolling window, with the MMU at the windows that were asked for.
    pub fn window(&mut self, report: &Report<'_>) -> io::Result<()> {
        self.line("window", Window::new(report, self.trace))
    }

    fn line(&mut self, event: Word, fields: impl Serialize) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line<T> {
            event: Word,
            run: u64,
            #[serde(flatten)]
            fields: T,
        }
        write_escaped(&serde_json::to_string(&Line { event, run: self.run, fields })?, self.out)
    }
}

objects! {
    struct Run(info: model::RunInfo) {
        schema: u32 = SCHEMA,
        format: Word = info.format.name,
        collector: String = info.collector.name().to_owned(),
        runtime: Option<String> = info.runtime.clone(),
        version: Option<String> = info.version.clone(),
        label: Option<String> = info.label.clone(),
        pid: Option<u64> = info.pid,
        clock: Option<Word> = info.clock.map(|clock| clock.name()),
        heap_max_bytes: Option<u64> = info.heap_max,
        #[serde(serialize_with = "coverage")] coverage: Signals = info.coverage.clone(),
    }

    struct Cycle(cycle: model::Cycle, trace) {
        duration_ms: Option<f64> =
            cycle.end.zip(cycle.start).map(|(end, start)| ms(end.saturating_sub(start))),
        start_ms: Option<f64> = cycle.start.map(ms),
        start_time: Option<String> = cycle.start.and_then(|start| wall_time(trace, start)),
        gc_id: Option<u32> = cycle.id.map(|id| id.0),
        position: Position = cycle.position.resolve(trace),
        scope: Word = cycle.scope.name(),
        outcome: Word = cycle.outcome.name(),
        label: String = cycle.label.resolve(trace),
        #[serde(flatten)] cause: Cause = cycle.cause.resolve(trace),
    }

    struct Stall(stall: model::Stall, trace) {
        #[serde(flatten)] extent: Extent = stall.extent.resolve(trace),
        position: Position = stall.position.resolve(trace),
        kind: Word = stall.kind.name(),
        thread: Option<String> = stall.thread.resolve(trace),
    }

    struct Heap(sample: model::HeapSample, trace) {
        before_bytes: u64 = sample.before,
        after_bytes: u64 = sample.after,
        committed_bytes: Option<u64> = sample.committed.map(u64::from),
        gc_id: Option<u32> = sample.cycle.map(|id| id.0),
        #[serde(flatten)] at: At = (sample.end, sample.position).resolve(trace),
    }

    struct Incident(incident: model::Incident, trace) {
        kind: Word = incident.kind.name(),
        gc_id: Option<u32> = incident.cycle.map(|id| id.0),
        #[serde(flatten)] at: At = (incident.time, incident.position).resolve(trace),
    }

    struct Damage(damage: model::Damage, trace) {
        kind: Word = damage.kind.name(),
        count: u64 = damage.count,
        #[serde(flatten)] at: At = (damage.time, damage.position).resolve(trace),
    }

    struct At(both: (Option<Nanos>, model::Position), trace) {
        time_ms: Option<f64> = both.0.map(ms),
        time: Option<String> = both.0.and_then(|time| wall_time(trace, time)),
        position: Position = both.1.resolve(trace),
    }

    struct Cleared(check: Check) {
        id: Word = check.name(),
    }

    struct Window(report: Report<'_>, trace) {
        start_ms: Option<f64> = report.span.map(|span| ms(span.start)),
        span_ms: Option<f64> = report.span.map(|span| ms(span.length())),
        pauses: Option<Totals> = report.pauses.resolve(trace),
        mmu: Option<Vec<WorstUtilization>> = report.utilization.as_ref().map(|found| {
            found.windows.iter().filter(|it| it.requested).map(WorstUtilization::new).collect()
        }),
        pause_goal: Option<Goal> = report.goal.resolve(trace),
        allocation_bytes_per_second: Option<f64> =
            report.heap.as_ref().and_then(|heap| Some(heap.allocation?.bytes_per_second)),
        allocation_measured_share: Option<f64> =
            report.heap.as_ref().and_then(|heap| Some(heap.allocation?.measured_share)),
        verdict: Verdict = report.diagnosis.verdict.resolve(trace),
    }
}
