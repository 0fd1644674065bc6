//! One run: gathers its tags into stanzas, and reads those once the clock has placed them.

use gcscope_model::{
    Clock, Coverage, Damage, DamageKind, Format, GcId, Interval, Nanos, Position, Record, Signal,
    Sink,
};

use super::clock::RunClock;
use super::element::{Inner, Outer};
use super::events::Events;
use super::numbering::{Numbering, Turn};
use super::stanza::{Body, Stanza};
use super::tag::Tag;
use super::{header, parse};
use crate::common::run::Run;

const FORMAT: Format = Format { skips_repeats: true, ..Format::numbered_log("openj9") };

/// How many stanzas may wait for a checkpoint of the clock.
const MAX_HELD: usize = 512;
const RESTORED: &str =
    "the process was restored from a checkpoint; the time that it was frozen is left out";

#[derive(Debug)]
pub(super) struct Process {
    pub(super) run: Run,
    /// The `version` of the root element, which under `gcscope-emit` is not the runtime's.
    pub(super) build: Option<String>,
    pub(super) numbering: Numbering,
    clock: RunClock,
    events: Events,
    /// The stanza whose end tag has not come yet.
    open: Option<(Outer, Stanza)>,
    held: Vec<Stanza>,
    /// The runtime has warned about the clock in the next stanza.
    clock_error: bool,
    /// The time and place of the last stanza that was read.
    latest: Option<(Option<Nanos>, Position)>,
}

impl Process {
    pub(super) fn begin(label: Option<&str>, version: Option<&str>, sink: &mut dyn Sink) -> Self {
        let mut run = Run::begin(FORMAT, label, sink);
        let mut events = Events::default();
        events.header = header::identify(version, &mut run.info);
        Self {
            run,
            build: version.map(str::to_owned),
            numbering: Numbering::default(),
            clock: RunClock::default(),
            events,
            open: None,
            held: Vec::new(),
            clock_error: false,
            latest: None,
        }
    }

    /// Takes `tag` as part of the open stanza, if it is one of the outer elements that can be.
    pub(super) fn nest(&mut self, outer: Outer, tag: &Tag<'_>, sink: &mut dyn Sink) -> bool {
        match (outer, self.open.as_mut().map(|(_, stanza)| &mut stanza.body)) {
            (Outer::GcOp, Some(Body::ConcurrentEnd { operation: slot @ None, .. })) => {
                *slot = Some(parse::operation(tag, sink));
                self.number_inner(tag);
                true
            }
            // Without an id it is part of an operation, and of that operation's time.
            (Outer::HeapResize, _) => tag.value("id").is_none(),
            _ => false,
        }
    }

    pub(super) fn open(
        &mut self,
        outer: Outer,
        tag: &Tag<'_>,
        id: Option<u64>,
        wall: Option<Nanos>,
        sink: &mut dyn Sink,
    ) {
        if let Some(id) = id {
            self.number(id, wall, tag.position);
        }
        let needs_stamp = matches!(outer, Outer::ExclusiveStart | Outer::ExclusiveEnd);
        if wall.is_none() && (needs_stamp || tag.value("timestamp").is_some()) {
            self.damage(DamageKind::UnreadableRecord, tag.position, sink);
        }
        if outer == Outer::Initialized {
            self.run.info.flags.clear();
        }
        let cycle = match outer {
            Outer::CycleStart => id,
            _ => tag.number("contextid").filter(|&context| context > 0),
        };
        let stanza = Stanza {
            body: parse::begin(outer, tag, sink),
            cycle: cycle.and_then(|id| id.try_into().ok()).map(GcId),
            position: tag.position,
            wall,
            time: None,
            clock_error: std::mem::take(&mut self.clock_error) || outer == Outer::NonMonotonicTime,
            cut: false,
            missing: self.numbering.take_missing(),
            holes: self.numbering.holes(),
        };
        self.open = Some((outer, stanza));
        if tag.is_empty {
            self.close(outer, sink);
        }
    }

    pub(super) fn add(&mut self, inner: Inner, tag: &Tag<'_>, sink: &mut dyn Sink) {
        if inner == Inner::MemInfo {
            self.number_inner(tag);
        }
        let is_clock_error = inner == Inner::Warning
            && tag.value("details").is_some_and(|details| details.starts_with(b"clock error"));
        match (&mut self.open, inner) {
            (Some((_, stanza)), _) if is_clock_error => stanza.clock_error = true,
            (None, _) => self.clock_error |= is_clock_error,
            (Some((Outer::Initialized, stanza)), Inner::Attribute | Inner::VmArg) => {
                parse::add(&mut stanza.body, inner, tag, sink);
                self.events.header.add(inner, tag, &mut self.run.info);
            }
            (Some((_, stanza)), _) => parse::add(&mut stanza.body, inner, tag, sink),
        }
    }

    /// Counts the id of an element that is not a stanza.
    fn number_inner(&mut self, tag: &Tag<'_>) {
        if let Some(id) = tag.number("id")
            && self.numbering.turn(id, None) != Turn::Behind
        {
            // After a splice, the rest is from another stanza.
            if !self.numbering.is_near(id) {
                self.cut();
            }
            self.number(id, None, tag.position);
        }
    }

    pub(super) fn close(&mut self, outer: Outer, sink: &mut dyn Sink) {
        let Some((_, stanza)) = self.open.take_if(|(open, _)| *open == outer) else { return };
        // What came before a snapshot is on the clock of that time.
        if matches!(stanza.body, Body::Initialized { restored: true, .. }) {
            self.read_held(sink);
        }
        self.held.push(stanza);
        if self.clock.is_checkpoint(&stanza) || self.held.len() == MAX_HELD {
            self.read_held(sink);
        }
    }

    /// Notes that part of the open stanza is lost. Returns false if none is open.
    pub(super) fn cut(&mut self) -> bool {
        self.open.as_mut().map(|(_, stanza)| stanza.cut = true).is_some()
    }

    /// Ends a stanza whose end tag will not come.
    pub(super) fn break_off(&mut self, sink: &mut dyn Sink) {
        if let Some((outer, _)) = self.open {
            self.cut();
            self.close(outer, sink);
        }
    }

    pub(super) fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        // Held stanzas may be from the file before, which must stay ahead in the list of sources.
        let current = self.latest.map_or(position, |(_, current)| current);
        self.run.at(current, None, sink).earlier_damage(Damage::new(kind, 1, None, position));
    }

    pub(super) fn publish(&mut self, sink: &mut dyn Sink) {
        if self.events.cycles.sampled_heap {
            self.run.info.coverage.set(Signal::Heap, Coverage::Complete);
        }
        if self.latest.is_some() {
            let only_pauses = matches!(self.run.info.collector.name(), "optthruput" | "nogc");
            let concurrent = if only_pauses { Coverage::Unavailable } else { Coverage::Complete };
            let coverage = &mut self.run.info.coverage;
            coverage.set(Signal::Concurrent, concurrent);
            // A collector of its own chooses what it reports.
            if !self.events.header.is_emitted {
                coverage.set(Signal::Marking, concurrent);
            }
            if !coverage.has(Signal::Pauses) {
                coverage.set(Signal::Pauses, Coverage::Complete);
            }
        }
        self.run.publish(sink);
    }

    /// Metronome's pauses would wait for the next cycle, which may be hours away.
    pub(super) fn settle(&mut self, sink: &mut dyn Sink) {
        if !self.held.is_empty() && self.clock.counts_by_cycles() {
            self.read_held(sink);
        }
    }

    pub(super) fn finish(mut self, sink: &mut dyn Sink) {
        self.break_off(sink);
        self.read_held(sink);
        self.report_overdue(true, sink);
        if let Some((time, position)) = self.latest {
            self.events.finish(self.numbering.holes(), &mut self.run.at(position, time, sink));
        }
        self.publish(sink);
    }

    fn number(&mut self, id: u64, wall: Option<Nanos>, position: Position) {
        let info = &mut self.run.info;
        // A header that has been pasted onto a later part does not make that part the first.
        let follows_bare_header =
            self.numbering.highest() == Some(1) && self.numbering.turn(id, wall) == Turn::Ahead;
        if info.sequence.is_none() || follows_bare_header {
            (info.started, info.sequence) = (id <= 1, Some(id..=id));
        }
        self.numbering.see(id, wall, position);
        info.sequence = info.sequence.take().map(|ids| *ids.start()..=id.max(*ids.end()));
    }

    fn read_held(&mut self, sink: &mut dyn Sink) {
        let placed = self.clock.place(&mut self.held);
        let notes = &mut self.run.info.notes;
        if placed.is_restored && !notes.iter().any(|note| note == RESTORED) {
            notes.push(RESTORED.to_owned());
        }
        for (index, stanza) in self.held.iter().enumerate() {
            let out = &mut self.run.at(stanza.position, stanza.time, sink);
            if index == 0 {
                for &anchor in placed.anchors.iter().flatten() {
                    out.push(Record::Anchor(anchor));
                }
            }
            if let Some(time) = stanza.time {
                out.run.info.observe(Interval::new(time, time));
                out.run.info.clock = Some(Clock::Wall);
                out.run.info.coverage.set(Signal::Timestamps, Coverage::Complete);
            }
            if stanza.clock_error || placed.went_back == Some(index) {
                out.damage(DamageKind::TimeBackwards, 1);
            }
            if stanza.cut {
                out.damage(DamageKind::CutRecord, 1);
            }
            if stanza.missing > 0 {
                out.damage(DamageKind::LostEvents, stanza.missing);
                if let Some((from, to)) = self.latest.and_then(|(time, _)| time).zip(stanza.time) {
                    out.push(Record::Gap(Interval::new(from, to)));
                }
                self.events.cycles.interrupt(stanza, out);
            }
            self.events.read(stanza, out);
            self.latest = Some((stanza.time, stanza.position));
        }
        self.held.clear();
        self.report_overdue(false, sink);
    }

    fn report_overdue(&mut self, at_end: bool, sink: &mut dyn Sink) {
        while let Some(position) = self.numbering.take_overdue(at_end) {
            let (time, current) = self.latest.unwrap_or((None, position));
            let damage = Damage::new(DamageKind::LostEvents, 1, time, position);
            self.run.at(current, time, sink).earlier_damage(damage);
        }
    }
}
