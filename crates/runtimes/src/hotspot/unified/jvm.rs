//! One JVM's lines: where they lie in time, and when they show that another JVM has taken over.

use gcscope_model::{
    Clock, Damage, DamageKind, Format, Interval, Nanos, Place, Position, SECOND, Signal, Sink,
};

use super::clock::{DISORDER, RunClock};
use super::decorators::{Entry, Layout};
use super::header;
use super::messages::{Fate, Messages};
use super::pause_name::has_fresh_id;
use super::scanner::Entries;
use super::zgc::strip_generation;
use crate::common::run::{Run, Writer};
use gcscope_input::reader::{Line, WholeLines};
use gcscope_input::text::cursor::contains;

/// A JVM names its collector within this long of starting.
const START_UP: Nanos = 10 * SECOND;

/// How a line fits the run so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Follows,
    /// Stamped this long before the latest line.
    Behind(Nanos),
    /// A JVM starts here.
    Starts,
    /// Its GC id, date or clock shows that it is from another run, or an earlier part of this one.
    Foreign,
    /// It has been read before, as when a stream is resumed from a little way back.
    Repeats,
}

#[derive(Debug)]
pub(super) struct Jvm {
    run: Run,
    clock: RunClock,
    messages: Messages,
    /// The pid, or the id of the main thread, on the start-up lines.
    number: Option<u64>,
    repeating: bool,
    interleaved: bool,
    pub(super) layout: Layout,
    /// The last time on a line that cannot be the first of the next JVM.
    surely_own: Option<Nanos>,
    position: Position,
    /// What became of the line at `position`.
    fate: Fate,
}

impl Jvm {
    pub(super) fn begin(
        entry: &Entry<'_>,
        position: Position,
        label: Option<&str>,
        sink: &mut dyn Sink,
    ) -> Self {
        let mut run = Run::begin(Format::numbered_log("hotspot-unified"), label, sink);
        run.info.runtime = Some("HotSpot".to_owned());
        run.info.pid = entry.number.filter(|_| entry.number_is_pid);
        Self {
            number: run.info.pid,
            repeating: false,
            interleaved: false,
            run,
            clock: RunClock::default(),
            messages: Messages::default(),
            layout: entry.layout(),
            surely_own: None,
            position,
            fate: Fate::Ignored,
        }
    }

    #[inline]
    pub(super) fn time_of(&mut self, entry: &Entry<'_>) -> Option<Nanos> {
        // Warnings about the options come before the options that set the decorators take effect.
        if self.surely_own.is_none() && !self.messages.facts.collected {
            let best = entry.clock();
            if best.is_some() && best != self.clock.kind() {
                self.clock = RunClock::new(best);
                (self.run.info.clock, self.run.info.span) = (best, None);
                self.messages.facts.seen.insert(Signal::Timestamps);
            }
        }
        self.clock.read(entry)
    }

    #[inline]
    pub(super) fn fit(&mut self, entry: &Entry<'_>, time: Option<Nanos>) -> Fit {
        let (facts, ids) = (&self.messages.facts, &self.messages.ids);
        let lag = self.lag(time);
        self.repeating = lag > 0
            && (self.repeating
                || entry
                    .id
                    .is_some_and(|id| ids.first_seen(id) == time && has_fresh_id(entry.text)));
        match entry.id {
            Some(_) if self.repeating => return Fit::Repeats,
            Some(id) if ids.is_long_past(id) && has_fresh_id(entry.text) => return Fit::Foreign,
            Some(id)
                if ids.is_ahead(id)
                    && time.is_some_and(|time| self.clock.started_elsewhen(entry, time)) =>
            {
                return Fit::Foreign;
            }
            Some(_) if time.is_none() && entry.clock() != self.clock.kind() => return Fit::Foreign,
            None if header::marks_start(entry.text) => {
                let named_again = facts.named && header::collector_named(entry.text).is_some();
                if named_again
                    || facts.collected
                    || facts.seen.contains(Signal::Safepoints)
                    || self.run.info.exited
                {
                    return Fit::Starts;
                }
            }
            _ => {}
        }
        match lag {
            _ if self.repeating => Fit::Repeats,
            ..=DISORDER => Fit::Follows,
            _ => Fit::Behind(lag),
        }
    }

    pub(super) fn skip_repeated(
        &mut self,
        entry: &Entry<'_>,
        position: Position,
        sink: &mut dyn Sink,
    ) {
        if entry.id.is_some() && contains(entry.text, b"Pause ") && entry.text.ends_with(b"ms") {
            self.damage(DamageKind::DuplicatePause, position, sink);
        }
    }

    /// Whether the pid or thread id on `entry` is known to be this JVM's.
    #[inline]
    pub(super) fn has_number(&self, entry: &Entry<'_>) -> bool {
        entry.number.is_some()
            && (entry.number == self.number || entry.number == self.run.info.process_tag)
    }

    /// Whether a number that is not known to be this JVM's cannot be. A lone one may be a thread's,
    /// and so tells only on lines that always come from the same thread.
    pub(super) fn disowns_number(&self, entry: &Entry<'_>) -> bool {
        self.number.is_some() && (entry.number_is_pid || header::marks_start(entry.text))
            || self.run.info.process_tag.is_some() && is_from_vm_thread(entry)
    }

    /// Whether the GC id or the clock of `entry` is not what this JVM would write next.
    #[inline]
    pub(super) fn is_puzzled_by(&self, entry: &Entry<'_>) -> bool {
        let ids = &self.messages.ids;
        entry.id.is_some_and(|id| {
            ids.is_ahead(id)
                || ids.is_long_past(id) && has_fresh_id(entry.text)
                || entry.clock() != self.clock.kind() && self.messages.facts.collected
        })
    }

    /// Whether `entry` fits this JVM, given that it does not fit `other`.
    pub(super) fn is_carried_on_by(&mut self, entry: &Entry<'_>, other: &Self) -> bool {
        let Some(id) =
            entry.id.filter(|_| !self.run.info.exited && entry.clock() == self.clock.kind())
        else {
            return false;
        };
        let time = self.clock.read(entry);
        let of_old_cycle = self.messages.ids.is_long_past(id)
            && other.messages.ids.is_ahead(id)
            && !has_fresh_id(entry.text);
        (self.messages.ids.is_current(id) || of_old_cycle) && self.lag(time) <= DISORDER
    }

    pub(super) fn note_interleaving(&mut self, position: Position, sink: &mut dyn Sink) {
        if !std::mem::replace(&mut self.interleaved, true) {
            self.damage(DamageKind::InterleavedProcesses, position, sink);
        }
    }

    /// How long before the latest line `time` is.
    #[inline]
    pub(super) fn lag(&self, time: Option<Nanos>) -> Nanos {
        self.clock.latest.zip(time).map_or(0, |(latest, time)| latest - time)
    }

    /// Reads a line at `time`, and returns whether anything in it was recognised.
    #[inline]
    pub(super) fn read(
        &mut self,
        entry: &Entry<'_>,
        line: Line<'_>,
        time: Option<Nanos>,
        sink: &mut dyn Sink,
    ) -> bool {
        self.position = line.position;
        let out = &mut self.run.at(line.position, time, sink);
        self.clock.advance(entry, out);
        if let Some(time) = time {
            out.run.info.observe(Interval::new(time, time));
        }
        if entry.number.is_some() && out.run.info.process_tag.is_none() && is_from_vm_thread(entry)
        {
            out.run.info.process_tag = entry.number;
        }
        let fate = self.messages.read(entry, out);
        self.fate = fate;
        if !line.terminated && (entry.count > 0 || entry.id.is_some()) {
            // An editor may have dropped the last line ending from a line that is whole.
            let ends_well = out.run.info.exited || matches!(entry.text, [.., b's' | b')']);
            if fate != Fate::Read || !ends_well {
                out.damage(DamageKind::CutRecord, 1);
                if let Some(id) = entry.id {
                    self.messages.missing.name(id);
                }
            }
        } else if let Fate::Unreadable(kind) = fate {
            out.damage(kind, 1);
        }
        if entry.id.is_some() || fate == Fate::Read && !header::marks_start(entry.text) {
            self.surely_own = self.clock.latest;
            self.layout = entry.layout();
        } else if header::marks_start(entry.text) {
            self.note_start(entry, time);
        }
        fate != Fate::Ignored
    }

    /// Reads the rows from `index` on, which follow `entry`, just read at `time`. Returns the index
    /// of the next line. It reads none unless each would fit as `entry` did, whatever its text.
    #[inline]
    pub(super) fn read_rows<'a>(
        &mut self,
        entry: &mut Entry<'a>,
        scan: &Entries<'a>,
        lines: &WholeLines<'_>,
        mut index: usize,
        time: Option<Nanos>,
        sink: &mut dyn Sink,
    ) -> usize {
        let ids = &self.messages.ids;
        let Some(id) = entry.id.filter(|_| scan.row(index).is_some()) else {
            return index;
        };
        let may_name_thread = entry.number.is_some() && self.run.info.process_tag.is_none();
        if self.lag(time) > 0 || !ids.has_begun() || ids.is_long_past(id) || may_name_thread {
            return index;
        }
        let out = &mut self.run.at(self.position, time, sink);
        self.clock.advance(entry, out);
        while let Some(row) = scan.row(index) {
            (entry.tags, entry.text, out.position) = (row.tags, row.text, lines.position(index));
            self.fate = self.messages.with_id(id, entry, out);
            if let Fate::Unreadable(kind) = self.fate {
                out.damage(kind, 1);
            }
            index += 1;
        }
        self.position = out.position;
        index
    }

    fn note_start(&mut self, entry: &Entry<'_>, time: Option<Nanos>) {
        (self.number, self.layout) = (entry.number, entry.layout());
        // Of the two decorators in nanoseconds, only `uptimenanos` is this small at start-up.
        if self.run.info.clock == Some(Clock::Monotonic) && time.is_some_and(|time| time < START_UP)
        {
            self.run.info.clock = Some(Clock::Uptime);
        }
    }

    /// Whether a line at `time` shows that the one before it alone was stamped far ahead; if so,
    /// takes that stamp back.
    pub(super) fn retract_outlier(&mut self, time: Option<Nanos>, sink: &mut dyn Sink) -> bool {
        let Some(before) = self.clock.before_latest.filter(|&before| time >= Some(before)) else {
            return false;
        };
        self.messages.forget_order(&mut self.run.at(self.position, self.clock.latest, sink));
        self.clock.latest = Some(before);
        self.end_span_at(before);
        self.damage(DamageKind::TimeBackwards, self.position, sink);
        true
    }

    pub(super) fn step_clock(&mut self, step: Nanos) {
        self.clock.step(step);
    }

    pub(super) fn latest(&self) -> Option<Nanos> {
        self.clock.latest
    }

    /// Whether the run's clock could have been set back, or its GC ids show that it goes on.
    pub(super) fn may_go_on(&self, saw_fresh_id: bool) -> bool {
        saw_fresh_id || self.clock.kind() == Some(Clock::Wall)
    }

    /// What became of the line just before `position`, if that was this JVM's.
    pub(super) fn fate_before(&self, position: Position) -> Option<Fate> {
        let Place::Line(last) = self.position.place() else { return None };
        (position == Position::line(self.position.source(), last + 1)).then_some(self.fate)
    }

    /// A writer for something found beside the run's own lines.
    pub(super) fn beside<'a>(
        &'a mut self,
        position: Position,
        sink: &'a mut dyn Sink,
    ) -> Writer<'a> {
        self.run.at(position, self.clock.latest, sink)
    }

    pub(super) fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        let damage = Damage::new(kind, 1, self.clock.latest, position);
        match kind {
            DamageKind::RateLimited if self.run.info.exited => {}
            DamageKind::RateLimited => _ = self.messages.rate_limit.get_or_insert(damage),
            _ => self.beside(position, sink).earlier_damage(damage),
        }
    }

    pub(super) fn publish(&mut self, sink: &mut dyn Sink) {
        self.messages.facts.describe(&mut self.run.info);
        self.run.publish(sink);
    }

    /// Ends the run because another starts at `next_start`. On a clock that goes on through the
    /// restart, the last few lines were already the next JVM's.
    pub(super) fn hand_over(&mut self, next_start: Option<Nanos>) {
        if let (Some(own), Some(latest), Some(next)) =
            (self.surely_own, self.clock.latest, next_start)
            && (0..START_UP).contains(&(next - latest))
        {
            self.clock.latest = Some(own);
            self.end_span_at(own);
        }
    }

    pub(super) fn settle(&mut self, sink: &mut dyn Sink) {
        self.messages.stop_waiting(&mut self.run.at(self.position, self.clock.latest, sink));
    }

    pub(super) fn finish(mut self, sink: &mut dyn Sink) {
        self.messages.finish(&mut self.run.at(self.position, self.clock.latest, sink));
        self.publish(sink);
    }

    fn end_span_at(&mut self, end: Nanos) {
        self.run.info.span = self.run.info.span.map(|span| Interval::new(span.start, end));
    }
}

/// One thread logs all the pauses that begin a collection.
fn is_from_vm_thread(entry: &Entry<'_>) -> bool {
    let text = strip_generation(entry.text).unwrap_or(entry.text);
    entry.id.is_some() && text.starts_with(b"Pause ") && has_fresh_id(text)
}
