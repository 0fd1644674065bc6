//! HotSpot's unified logging (`-Xlog`), JDK 9 and later.
//!
//! This file sorts lines into runs. [`decorators`] takes a line apart, [`jvm`] places it in time,
//! and [`messages`] hands its text to the module for each kind of message.

mod clock;
mod decorators;
mod facts;
mod goal;
mod header;
mod heap;
mod jvm;
mod marking;
mod messages;
mod pause_name;
mod pauses;
mod phases;
mod shenandoah;
mod spaces;
mod stops;
mod timed;
mod zgc;
mod zgc_table;

use gcscope_model::{DamageKind, IncidentKind, Nanos, Position, Sink};

use self::decorators::Entry;
use self::jvm::{Fit, Jvm};
use crate::hotspot::is_uncaught_out_of_memory;
use crate::reader::{KeptLine, Line, LineFormat, LineReader, Reader};

/// After this many lines that stay behind in time, the clock is taken to have moved for good.
const MOST_DEFERRED: usize = 256;
/// How many other JVMs may be writing to the same file at once.
const MOST_PARKED: usize = 64;

pub(crate) const FORMAT: LineFormat = LineFormat {
    claims,
    reader: |label| {
        Box::new(UnifiedReader { label: label.map(str::to_owned), ..Default::default() })
    },
};

fn claims(line: &[u8]) -> bool {
    let is_own = |entry: Entry<'_>| {
        let by_text = || {
            header::marks_start(entry.text)
                || entry.text.starts_with(stops::SAFEPOINT_PREFIX)
                || entry.count > 0 && entry.text.starts_with(b"Entering safepoint region")
        };
        entry.id.is_some() || entry.has_gc_tags() || entry.tags.is_none() && by_text()
    };
    Entry::parse(line).is_some_and(is_own) || Entry::embedded_in(line).is_some()
}

/// Lines stamped well before the latest, kept until later ones show why.
#[derive(Debug, Default)]
struct Deferred {
    lines: Vec<KeptLine>,
    first_lag: Nanos,
    last_lag: Nanos,
    saw_fresh_id: bool,
}

#[derive(Debug, Default)]
struct UnifiedReader {
    label: Option<String>,
    current: Option<Jvm>,
    /// JVMs that may still write, and that their pid tells from the current one.
    parked: Vec<Jvm>,
    deferred: Deferred,
}

impl UnifiedReader {
    /// The log entry in `line`, unless it is the program's own output.
    fn entry_in<'a>(&self, line: &'a [u8]) -> Option<Entry<'a>> {
        let entry = Entry::parse(line);
        if entry.as_ref().is_some_and(Entry::is_unmistakable) {
            return entry;
        }
        let looks_alike = |entry: &Entry<'_>| match &self.current {
            Some(jvm) => jvm.layout == entry.layout(),
            None => entry.uptime.is_some(),
        };
        Entry::embedded_in(line).or(entry.filter(|entry| looks_alike(entry) || claims(line)))
    }

    #[inline]
    fn read(&mut self, entry: &Entry<'_>, line: Line<'_>, sink: &mut dyn Sink) -> bool {
        if entry.number.is_some() {
            self.switch_process(entry, sink);
        }
        let jvm = self
            .current
            .get_or_insert_with(|| Jvm::begin(entry, line.position, self.label.as_deref(), sink));
        let time = jvm.time_of(entry);
        let waiting = !self.deferred.lines.is_empty();
        match jvm.fit(entry, time) {
            Fit::Follows if !waiting => return jvm.read(entry, line, time, sink),
            Fit::Behind(_) if !waiting && jvm.retract_outlier(time, sink) => {}
            Fit::Behind(lag) => {
                self.defer(entry, line, lag, sink);
                return true;
            }
            Fit::Follows => {
                // Time that jumps forward as far as it went back was only wrong for those lines.
                let recovered = self.deferred.last_lag - jvm.lag(time);
                let step =
                    if recovered >= self.deferred.first_lag { 0 } else { self.deferred.first_lag };
                self.resume(step, sink);
            }
            Fit::Starts => {
                jvm.hand_over(time);
                self.begin_next(None, sink);
            }
            Fit::Renumbers => {
                let went_back = waiting || jvm.lag(time) > 0;
                self.begin_next(went_back.then_some((entry, line.position)), sink);
            }
        }
        self.read_at_least(entry, line, false, sink)
    }

    /// Reads a line whose place has been decided; if `in_order`, no earlier than the latest.
    fn read_at_least(
        &mut self,
        entry: &Entry<'_>,
        line: Line<'_>,
        in_order: bool,
        sink: &mut dyn Sink,
    ) -> bool {
        let jvm = self
            .current
            .get_or_insert_with(|| Jvm::begin(entry, line.position, self.label.as_deref(), sink));
        let time = jvm.time_of(entry);
        jvm.read(entry, line, time.max(jvm.latest().filter(|_| in_order)), sink)
    }

    /// Makes the JVM whose pid is on `entry` the current one.
    fn switch_process(&mut self, entry: &Entry<'_>, sink: &mut dyn Sink) {
        let Some(current) = self.current.as_ref().and_then(|jvm| jvm.number) else { return };
        if entry.number == Some(current) {
            return;
        }
        let known = self.parked.iter().position(|jvm| jvm.number == entry.number);
        // A lone number may be a thread's, and so names a new process only as that one starts.
        if known.is_some() || entry.number_is_pid || header::marks_start(entry.text) {
            self.settle_deferred(sink);
            let next = known.map(|index| self.parked.remove(index));
            self.parked.extend(std::mem::replace(&mut self.current, next));
            if self.parked.len() > MOST_PARKED {
                self.parked.remove(0).finish(sink);
            }
        }
    }

    fn defer(&mut self, entry: &Entry<'_>, line: Line<'_>, lag: Nanos, sink: &mut dyn Sink) {
        let deferred = &mut self.deferred;
        if deferred.lines.is_empty() {
            deferred.first_lag = lag;
        }
        deferred.last_lag = lag;
        deferred.saw_fresh_id |= entry.id.is_some() && pause_name::has_fresh_id(entry.text);
        deferred.lines.push(KeptLine::new(line));
        if deferred.lines.len() == MOST_DEFERRED {
            self.settle_deferred(sink);
        }
    }

    /// Decides about the deferred lines without waiting for more.
    fn settle_deferred(&mut self, sink: &mut dyn Sink) {
        let (Some(jvm), Some(first)) = (&self.current, self.deferred.lines.first()) else { return };
        if self.deferred.lines.len() == 1 || jvm.may_go_on(self.deferred.saw_fresh_id) {
            return self.resume(self.deferred.first_lag, sink);
        }
        let position = first.line().position;
        self.begin_next(None, sink);
        self.damage(DamageKind::TimeBackwards, position, sink);
    }

    /// Reads the deferred lines as part of the current run, whose clock was set back by `step`.
    fn resume(&mut self, step: Nanos, sink: &mut dyn Sink) {
        if let (Some(jvm), Some(first)) = (&mut self.current, self.deferred.lines.first()) {
            jvm.step_clock(step);
            jvm.damage(DamageKind::TimeBackwards, first.line().position, sink);
        }
        self.replay(true, sink);
    }

    /// Ends the current run, and gives the deferred lines to the next. `went_back` is the line
    /// that shows time running backwards with no JVM starting.
    fn begin_next(&mut self, went_back: Option<(&Entry<'_>, Position)>, sink: &mut dyn Sink) {
        if let Some(jvm) = self.current.take() {
            jvm.finish(sink);
        }
        if let Some((entry, position)) = went_back {
            let first = self.deferred.lines.first().map_or(position, |kept| kept.line().position);
            let jvm = self.current.insert(Jvm::begin(entry, first, self.label.as_deref(), sink));
            jvm.damage(DamageKind::TimeBackwards, first, sink);
        }
        self.replay(false, sink);
    }

    fn replay(&mut self, in_order: bool, sink: &mut dyn Sink) {
        for kept in std::mem::take(&mut self.deferred).lines {
            let line = kept.line();
            if let Some(entry) = self.entry_in(line.text).or_else(|| Entry::parse(line.text)) {
                self.read_at_least(&entry, line, in_order, sink);
            }
        }
    }
}

impl LineReader for UnifiedReader {
    fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) -> bool {
        let mut entry = Entry::default();
        if entry.fill(line.text).is_some() && entry.is_unmistakable() {
            self.read(&entry, line, sink);
            return true;
        }
        if let Some(entry) = self.entry_in(line.text)
            && (self.read(&entry, line, sink) || entry.count > 0)
        {
            return true;
        }
        let Some(jvm) = &mut self.current else { return false };
        if is_uncaught_out_of_memory(line.text) {
            jvm.beside(line.position, sink).incident(IncidentKind::OutOfMemory, None);
        } else if !line.terminated && jvm.layout.count > 0 && line.text.starts_with(b"[") {
            jvm.damage(DamageKind::CutRecord, line.position, sink);
        }
        false
    }
}

impl Reader for UnifiedReader {
    fn publish(&mut self, sink: &mut dyn Sink) {
        for jvm in self.parked.iter_mut().chain(&mut self.current) {
            jvm.publish(sink);
        }
    }

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        if let Some(jvm) = &mut self.current {
            jvm.damage(kind, position, sink);
        }
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        self.settle_deferred(sink);
        for jvm in self.parked.drain(..).chain(self.current.take()) {
            jvm.finish(sink);
        }
    }
}
