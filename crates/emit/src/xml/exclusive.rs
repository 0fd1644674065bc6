//! Gathers the events of one pause, and writes them in the order that the format wants.

use super::cycles::Cycles;
use super::markup::{Markup, Millis};
use crate::{Cause, Collection, CpuTime, Event, EventKind, PauseKind};

/// A concurrent cycle that ends this soon after its pause is shown as ending inside it.
const SAME_MOMENT: u64 = 1_000_000;
/// Bounds memory if a pause never ends.
const MAX_EVENTS: usize = 4096;
const NO_THREAD: &str = "0000000000000000";

#[derive(Clone, Copy)]
struct End {
    time: u64,
    kind: PauseKind,
    cpu: Option<CpuTime>,
    time_to_safepoint: Option<u64>,
}

pub(super) struct Exclusive {
    cycle: u32,
    collection: Collection,
    pub(super) start: u64,
    /// What is to follow the section.
    pub(super) asides: Markup,
    kind: PauseKind,
    events: Vec<Event>,
    left_out: u64,
    end: Option<End>,
}

impl Exclusive {
    pub(super) fn new(begin: &Event, collection: Collection, kind: PauseKind) -> Self {
        let (cycle, start) = (begin.cycle, begin.time);
        let (asides, events) = (Markup::default(), Vec::new());
        Self { cycle, collection, start, asides, kind, events, left_out: 0, end: None }
    }

    /// Whether `event` is part of this section. The last reading of the heap and the end of the
    /// cycle may come just after the pause.
    pub(super) fn holds(&self, event: &Event) -> bool {
        let Some(end) = self.end else {
            return !matches!(
                event.kind,
                EventKind::PauseBegin { .. } | EventKind::Lost { .. } | EventKind::Detached
            );
        };
        let is_closing = matches!(event.kind, EventKind::HeapAfter(_) | EventKind::CycleEnd { .. });
        match self.collection.concurrent {
            _ if event.cycle != self.cycle => is_closing && self.saw_begin(event.cycle),
            true => is_closing && event.time.saturating_sub(end.time) < SAME_MOMENT,
            false => !matches!(event.kind, EventKind::PauseBegin { .. }),
        }
    }

    pub(super) fn add(&mut self, event: &Event) {
        match event.kind {
            EventKind::PauseEnd { kind, cpu, time_to_safepoint, .. } => {
                self.end = Some(End { time: event.time, kind, cpu, time_to_safepoint })
            }
            _ if self.events.len() < MAX_EVENTS => self.events.push(*event),
            _ => self.left_out += 1,
        }
    }

    /// Whether it can be written now without misplacing anything that is yet to come.
    pub(super) fn can_be_written(&self) -> bool {
        self.end.is_some() && (self.collection.concurrent || self.is_complete())
    }

    /// Whether the pause has ended, and so have its cycle and any that were done in it.
    pub(super) fn is_complete(&self) -> bool {
        let has_ended = |cycle| {
            let mut own = self.events.iter().filter(|event| event.cycle == cycle);
            own.any(|event| matches!(event.kind, EventKind::CycleEnd { .. }))
        };
        let mut begun = self.events.iter().filter(|event| is_stopped_begin(event));
        self.end.is_some() && has_ended(self.cycle) && begun.all(|event| has_ended(event.cycle))
    }

    fn saw_begin(&self, cycle: u32) -> bool {
        self.events.iter().any(|event| event.cycle == cycle && is_stopped_begin(event))
    }

    /// Writes the section. Of a pause that has not ended, only what happened beside it is written.
    pub(super) fn write(self, cycles: &mut Cycles) {
        let Some(end) = self.end else {
            return self.events.iter().filter(|it| !is_step(it)).for_each(|it| cycles.write(it));
        };
        let interval = cycles.interval("exclusive", self.start);
        cycles.stanzas.bounds = Some((self.start, end.time));
        cycles.stanzas.open("exclusive-start", self.start, &[("intervalms", &interval)]);
        // The schema demands these. 0 says that one was not measured, so a wait is at least 1 µs.
        let (zero, wait) = (Millis(0), Millis(end.time_to_safepoint.map_or(0, |it| it.max(1000))));
        cycles.stanzas.out.leaf(
            "response-info",
            &[("timems", &wait), ("idlems", &zero), ("threads", &0), ("lastid", &NO_THREAD)],
        );
        cycles.stanzas.out.close();
        let trigger = self.open_trigger(cycles);
        self.write_work(end, cycles);
        match trigger {
            Some(name @ "af-end") => {
                cycles.stanzas.leaf(name, end.time, &[("threadId", &NO_THREAD)])
            }
            Some(name) => cycles.stanzas.leaf(name, end.time, &[]),
            None => 0,
        };
        let duration = cycles.stanzas.elapsed(self.start, end.time);
        cycles.stanzas.leaf("exclusive-end", end.time, &[("durationms", &duration)]);
        cycles.stanzas.bounds = None;
        cycles.stanzas.out.text.extend([&self.asides.text, "\n"]);
        if self.left_out > 0 {
            cycles.lose(self.left_out);
        }
    }

    /// Writes why the program was stopped, and returns the name of the stanza that closes that.
    fn open_trigger(&self, cycles: &mut Cycles) -> Option<&'static str> {
        match self.collection.cause {
            Cause::Heuristic if self.collection.concurrent => None,
            Cause::Allocation => {
                let interval = cycles.interval("af", self.start);
                cycles.stanzas.leaf(
                    "af-start",
                    self.start,
                    &[
                        ("threadId", &NO_THREAD),
                        ("totalBytesRequested", &0),
                        ("intervalms", &interval),
                    ],
                );
                Some("af-end")
            }
            cause => {
                let interval = cycles.interval("sys", self.start);
                let own = [("reason", &cause.label() as _), ("intervalms", &interval as _)];
                cycles.stanzas.leaf("sys-start", self.start, &own);
                Some("sys-end")
            }
        }
    }

    /// Writes an increment for the pause's own cycle, and one for each that was done inside it.
    fn write_work(&self, end: End, cycles: &mut Cycles) {
        // If a further cycle made the pause a full one, that cycle's own increment shows it.
        let kind = if self.events.iter().any(is_stopped_begin) { self.kind } else { end.kind };
        let start_own =
            |cycles: &mut Cycles| cycles.start_increment(self.cycle, Some(kind), self.start);
        let (mut current, mut endings) = (None, Vec::new());
        for event in &self.events {
            let is_done_here = || event.cycle == self.cycle || self.saw_begin(event.cycle);
            match event.kind {
                EventKind::CycleEnd { .. } if is_done_here() => endings.push(event),
                _ if is_step(event) => {
                    let context = current.get_or_insert_with(|| start_own(cycles)).context;
                    cycles.stanzas.operation(event, context);
                }
                _ if is_stopped_begin(event) => {
                    let earlier = current.unwrap_or_else(|| start_own(cycles));
                    cycles.end_increment(earlier, event.time, None);
                    endings.drain(..).for_each(|event| cycles.write(event));
                    current = Some(cycles.start_increment(event.cycle, None, event.time));
                }
                _ => cycles.write(event),
            }
        }
        let last = current.unwrap_or_else(|| start_own(cycles));
        cycles.end_increment(last, end.time, end.cpu.filter(|_| last.cycle == self.cycle));
        endings.into_iter().for_each(|event| cycles.write(event));
    }
}

/// Whether `event` ends a phase of a pause.
pub(super) fn is_step(event: &Event) -> bool {
    matches!(event.kind, EventKind::PhaseEnd { phase, .. } if !phase.concurrent)
}

fn is_stopped_begin(event: &Event) -> bool {
    matches!(event.kind, EventKind::CycleBegin(collection) if !collection.concurrent)
}
