//! What was read at a position. It stands beside the quoted lines, or in their place.

use std::collections::BTreeMap;

use gcscope_model::{Cause, Extent, HeapSample, Interval, Name, Nanos, Place, Position, Trace};

use super::text::Shown;
use crate::summary::words;
use crate::units::{self, bytes, duration};

const MAX_FACTS: usize = 12;

#[derive(Clone, Default)]
pub(super) struct Record {
    pub(super) interval: Option<Interval>,
    pub(super) facts: Vec<(&'static str, Shown)>,
}

impl Record {
    /// One line can hold several records, such as a young pause and the remark that it came before.
    fn say(&mut self, label: &'static str, text: String) {
        if self.facts.len() < MAX_FACTS {
            self.facts.push((label, Shown::cut(&text, 300)));
        }
    }

    fn at(&mut self, start: Option<Nanos>, end: Option<Nanos>) -> &mut Self {
        let ends = start.or(end).zip(end.or(start));
        self.interval = self.interval.or(ends.map(|(start, end)| Interval::new(start, end)));
        self
    }

    fn lasting(&mut self, label: &'static str, what: &str, extent: Extent) {
        let text = format!("{what}, {}", duration(extent.duration));
        self.at(extent.start, extent.end()).say(label, text);
    }
}

/// The records at some positions, found in one pass over each table.
pub(super) struct Records<'a> {
    trace: &'a Trace,
    found: BTreeMap<(u64, Name), Record>,
}

pub(super) fn key(position: Position) -> (u64, Name) {
    let (Place::Line(offset) | Place::Byte(offset)) = position.place();
    (offset, position.source())
}

/// `Pause Young (Allocation Failure)`
pub(super) fn with_cause(trace: &Trace, label: Name, cause: Option<Name>) -> String {
    let cause = cause.map(|cause| format!(" ({})", trace.text(cause)));
    format!("{}{}", trace.text(label), cause.unwrap_or_default())
}

impl<'a> Records<'a> {
    pub(super) fn at(trace: &'a Trace, positions: impl Iterator<Item = Position>) -> Self {
        let found = positions.map(|position| (key(position), Record::default())).collect();
        let mut records = Self { trace, found };
        records.find_stops();
        records.find_heap();
        records.find_others();
        records
    }

    pub(super) fn describe(&self, position: Position) -> Record {
        self.found.get(&key(position)).cloned().unwrap_or_default()
    }

    fn with(&mut self, position: Position, note: impl FnOnce(&mut Record)) {
        self.found.get_mut(&key(position)).map(note);
    }

    fn find_stops(&mut self) {
        let trace = self.trace;
        for pause in trace.pauses.rows() {
            self.with(pause.position, |record| {
                let what = with_cause(trace, pause.label, pause.cause.map(label));
                record.lasting("Pause", &what, pause.extent);
            });
        }
        for stall in &trace.stalls {
            self.with(stall.position, |record| {
                let thread = stall.thread.map(|thread| format!(" in {}", trace.text(thread)));
                let sum = if stall.kind.is_summed() { ", summed over a cycle" } else { "" };
                let what = format!("{}{}{sum}", stall.kind.name(), thread.unwrap_or_default());
                record.lasting("Stall", &what, stall.extent);
            });
        }
        for safepoint in &trace.safepoints {
            self.with(safepoint.position, |record| {
                let operation = safepoint.operation.map_or("unnamed", |name| trace.text(name));
                record.lasting("All threads stopped", operation, safepoint.extent);
                if let Some(wait) = safepoint.time_to_safepoint {
                    record.say("Time to stop them", duration(wait));
                }
            });
        }
    }

    fn find_heap(&mut self) {
        let change = |sample: &HeapSample| {
            let committed =
                sample.committed.map(|size| format!(", {} committed", bytes(size.get())));
            let (before, after) = (bytes(sample.before), bytes(sample.after));
            format!("{before} before, {after} after{}", committed.unwrap_or_default())
        };
        for sample in self.trace.heap.rows() {
            self.with(sample.position, |record| {
                record.at(sample.start, sample.end).say("Heap", change(&sample))
            });
        }
    }

    fn find_others(&mut self) {
        let trace = self.trace;
        for cycle in trace.cycles.iter().filter(|cycle| cycle.concurrent) {
            self.with(cycle.position, |record| {
                let what = with_cause(trace, cycle.label, cycle.cause.map(label));
                let text = format!("{what}, {}", cycle.outcome.name());
                record.at(cycle.start, cycle.end).say("Cycle", text);
            });
        }
        for marking in &trace.markings {
            self.with(marking.position, |record| {
                _ = record.at(marking.end.or(marking.start), None)
            });
        }
        for found in &trace.percolations {
            self.with(found.position, |record| {
                record.at(found.time, None).say("Percolated", trace.text(found.reason.label).into())
            });
        }
        for incident in &trace.incidents {
            self.with(incident.position, |record| {
                record.at(incident.time, None).say("Incident", words(incident.kind.name()))
            });
        }
        for damage in &trace.damage {
            self.with(damage.position, |record| {
                let text = format!("{}: {}", words(damage.kind.name()), units::count(damage.count));
                record.at(damage.time, None).say("Damage", text)
            });
        }
    }
}

fn label(cause: Cause) -> Name {
    cause.label
}
