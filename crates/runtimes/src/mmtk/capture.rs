//! One run of bpftrace, from its first line to the maps that it prints as it exits.

use gcscope_model::{DamageKind, Format, Nanos, Position, Sink, Value};

use super::event::{Event, Hit};
use super::interpret::Interpreter;
use super::row::{Row, whole_number};
use super::syntax::Map;
use crate::common::order::Reorder;
use crate::common::run::Run;

pub(super) struct Capture {
    run: Run,
    order: Reorder<Hit>,
    interpreter: Interpreter,
    position: Position,
    previous_time: Option<Nanos>,
    /// Reported since the last row. A `Lost` line has no time, and takes that of the next row.
    lost: u64,
    saw_attaching: bool,
    saw_marker: bool,
    /// The script's own count of collections, and where it is printed.
    counted: Option<(u64, Position)>,
}

impl Capture {
    pub(super) fn begin(label: Option<&str>, position: Position, sink: &mut dyn Sink) -> Self {
        let mut run = Run::begin(Format::log("mmtk-bpftrace"), label, sink);
        run.at(position, None, sink);
        Self {
            run,
            order: Reorder::default(),
            interpreter: Interpreter::default(),
            position,
            previous_time: None,
            lost: 0,
            saw_attaching: false,
            saw_marker: false,
            counted: None,
        }
    }

    pub(super) fn previous_time(&self) -> Option<Nanos> {
        self.previous_time
    }

    pub(super) fn has_exited(&self) -> bool {
        self.run.info.exited
    }

    pub(super) fn is_under_way(&self) -> bool {
        self.previous_time.is_some() || self.has_exited()
    }

    /// Whether a marker would be another capture's. Like any line, its own can come a little late.
    pub(super) fn is_past_marker(&self) -> bool {
        self.has_exited() || self.is_under_way() && (self.saw_marker || !self.saw_attaching)
    }

    pub(super) fn attaching(&mut self) {
        (self.saw_attaching, self.run.info.started) = (true, true);
    }

    pub(super) fn marker(&mut self) {
        (self.saw_marker, self.run.info.started) = (true, true);
    }

    pub(super) fn row(&mut self, row: &Row<'_>, position: Position, sink: &mut dyn Sink) {
        (self.position, self.previous_time) = (position, Some(row.time));
        let hit = |event| Hit { time: row.time, thread: row.thread, position, event };
        if self.lost > 0 {
            let lost = Event::Lost(std::mem::take(&mut self.lost));
            self.push(hit(lost), sink);
        }
        if let Some(event) = row.event {
            return self.push(hit(event), sink);
        }
        for argument in row.arguments() {
            let value = match whole_number(argument) {
                Some(bits) if argument.starts_with(b"0x") => Value::Address(bits.cast_unsigned()),
                Some(number) => Value::Integer(number),
                None => Value::Text(sink.intern(argument)),
            };
            self.push(hit(Event::Argument(value)), sink);
        }
        let (name, phase) = (sink.intern(row.name), sink.intern(row.phase));
        self.push(hit(Event::Extension { name, phase }), sink);
    }

    fn push(&mut self, hit: Hit, sink: &mut dyn Sink) {
        let mut out = self.run.at(self.position, None, sink);
        self.order.push(hit, |hit| self.interpreter.hit(hit, &mut out));
    }

    pub(super) fn lost(&mut self, count: u64, position: Position, sink: &mut dyn Sink) {
        self.lost = self.lost.saturating_add(count);
        // The events may lie anywhere before this line, so no bounds on time may hide the loss.
        self.run.at(position, None, sink).damage(DamageKind::LostEvents, count);
    }

    pub(super) fn map(&mut self, map: Map<'_>, position: Position) {
        (self.position, self.run.info.exited) = (position, true);
        match map {
            Map::TypeName(type_id, name) => self.interpreter.name_type(type_id, name, position),
            Map::Collections(count) => self.counted = Some((count, position)),
            Map::Every(every) => self.interpreter.sampling.every = Some(every),
            Map::Harness(harness) => self.interpreter.sampling.harness = harness,
            Map::Scratch => {}
        }
    }

    pub(super) fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.run.at(position, None, sink).damage(kind, 1);
    }

    pub(super) fn publish(&mut self, sink: &mut dyn Sink) {
        self.interpreter.describe(&mut self.run.info);
        self.run.publish(sink);
    }

    pub(super) fn finish(mut self, sink: &mut dyn Sink) {
        let mut out = self.run.at(self.position, None, sink);
        self.order.flush(|hit| self.interpreter.hit(hit, &mut out));
        self.interpreter.finish(&mut out);
        // After harness_end the script goes on counting for a moment, and prints no more.
        let count_is_exact = !self.interpreter.sampling.harness || self.interpreter.has_lost();
        if let Some((counted, position)) = self.counted.filter(|_| count_is_exact)
            && counted > self.interpreter.collections()
        {
            (out.position, out.time) = (position, None);
            out.damage(DamageKind::SkippedGcIds, counted - self.interpreter.collections());
        }
        self.publish(sink);
    }
}
