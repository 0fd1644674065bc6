//! One capture, from its header to its end: deals its records out to its processes.

use std::collections::BTreeMap;

use gcscope_capture::{self as capture, Flaw, Header, Record};
use gcscope_input::Formats;
use gcscope_model::{Damage, DamageKind, Format, Interval, Nanos, Position, Sink};

use super::definitions::Definitions;
use super::interpreter::Loss;
use super::process::{Context, Process};
use super::{Runtimes, is_in_range, nanos};
use crate::common::run::Run;

/// Past this many at once, the process with the lowest id is closed.
const MAX_PROCESSES: usize = 4096;
const MAX_NOTES: usize = 16;
/// The fewest bytes that a hit is stored in.
const SHORTEST_HIT: u64 = 12;

pub(super) struct Session {
    header: Option<Header>,
    definitions: Definitions,
    formats: &'static Formats,
    live: BTreeMap<u32, Process>,
    /// The last to exit, kept to bear damage that no live process can.
    exited: Option<Process>,
    /// Those of the recorder's notes that concern every process.
    notes: Vec<String>,
    /// Damage found while there was no run to report it in.
    unplaced: Option<Damage>,
    position: Position,
    watermark: Nanos,
    /// The latest time that the capture has named.
    latest: Nanos,
    /// How many hits the corrupt bytes since the last watermark may have held.
    destroyed: u64,
}

impl Session {
    pub(super) fn new((providers, formats): Runtimes, position: Position) -> Self {
        Self {
            header: None,
            definitions: Definitions::new(providers),
            formats,
            live: BTreeMap::new(),
            exited: None,
            notes: Vec::new(),
            unplaced: None,
            position,
            watermark: 0,
            latest: 0,
            destroyed: 0,
        }
    }

    pub(super) fn record(&mut self, record: Record, position: Position, sink: &mut dyn Sink) {
        self.position = position;
        if !is_in_range(&record) {
            self.destroyed = self.destroyed.saturating_add(1);
            return self.damage(DamageKind::AbsurdValue, position, sink);
        }
        match record {
            Record::Header(header) => self.header = Some(header),
            Record::Probe(_) | Record::Text(_) if self.definitions.is_full_for(&record) => {
                self.damage(DamageKind::TooManyNames, position, sink);
            }
            Record::Probe(probe) => self.definitions.add_probe(probe),
            Record::Text(text) => self.definitions.add_text(text),
            Record::Process(facts) => {
                self.with(facts.pid, facts.time_ns, sink, |process, _| process.learn(facts));
            }
            Record::Attached(attached) => {
                let (pid, time) = (attached.pid, attached.time_ns);
                self.with(pid, time, sink, |process, context| process.attach(attached, context));
            }
            Record::Hit(hit) => {
                self.with(hit.pid, hit.time_ns, sink, |process, context| process.hit(hit, context));
            }
            Record::Log(log) => self.with(log.pid, log.time_ns, sink, |process, context| {
                process.log(&log, context);
            }),
            Record::Machine(sample) => {
                let (pid, time) = (sample.pid, sample.time_ns);
                self.with(pid, time, sink, |process, context| process.sample(sample, context));
            }
            Record::Loss(loss) => {
                let during = Interval::new(nanos(loss.since_ns), nanos(loss.time_ns));
                let (lost, kind) = (Loss { during, count: loss.count }, DamageKind::LostEvents);
                self.report(Damage::new(kind, loss.count, None, position), loss.pid, sink);
                self.each(loss.pid, sink, |process, context| process.lose(lost, context));
            }
            Record::Watermark(time) => self.release_until(nanos(time), sink),
            Record::Exit(exit) => {
                self.account_for_corruption(sink);
                self.with(exit.pid, exit.time_ns, sink, |process, _| process.exit(&exit));
                self.close(exit.pid, nanos(exit.time_ns), sink);
            }
            Record::Note(note) => self.note(note),
            Record::End(end) => self.release_until(nanos(end.time_ns), sink),
            _ => {}
        }
    }

    pub(super) fn flaw(&mut self, flaw: Flaw, position: Position, sink: &mut dyn Sink) {
        self.position = position;
        let (kind, count) = match flaw {
            Flaw::Corrupt { bytes } => {
                self.destroyed = self.destroyed.saturating_add(bytes.div_ceil(SHORTEST_HIT));
                self.each(None, sink, |process, context| process.cut_log(context));
                (DamageKind::UnreadableRecord, 1)
            }
            Flaw::MissingHits { count } => (DamageKind::LostEvents, count),
            Flaw::Unfinished { .. } => (DamageKind::CutRecord, 1),
            _ => (DamageKind::UnreadableInput, 1),
        };
        self.report(Damage::new(kind, count, None, position), None, sink);
    }

    pub(super) fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.report(Damage::new(kind, 1, None, position), None, sink);
    }

    pub(super) fn publish(&mut self, sink: &mut dyn Sink) {
        self.each(None, sink, |process, context| process.publish(context));
    }

    pub(super) fn settle(&mut self, sink: &mut dyn Sink) {
        self.each(None, sink, |process, context| process.settle(context));
    }

    pub(super) fn finish(mut self, sink: &mut dyn Sink) {
        self.account_for_corruption(sink);
        // Probes that never fired are worth a run only where nothing else is.
        if !self.live.values().chain(&self.exited).any(Process::has_run) {
            self.each(None, sink, |process, context| process.insist_on_run(context));
        }
        while let Some(&pid) = self.live.keys().next() {
            self.close(pid, self.latest, sink);
        }
        let (_, exited, mut context) = self.parts(sink);
        if let Some(process) = exited.as_mut().filter(|process| process.has_run()) {
            process.publish(&mut context);
            return self.place_earlier_damage(sink);
        }
        // Even an empty run tells the input layer that the file was a capture.
        let mut run = Run::begin(Format::CAPTURE, None, sink);
        let mut out = run.at(self.position, None, sink);
        if let Some(damage) = self.unplaced {
            out.earlier_damage(damage);
        }
    }

    fn release_until(&mut self, time: Nanos, sink: &mut dyn Sink) {
        self.latest = self.latest.max(time);
        self.account_for_corruption(sink);
        self.watermark = self.watermark.max(time);
        self.each(None, sink, |process, context| process.release_until(time, context));
        self.place_earlier_damage(sink);
    }

    /// Hits in corrupt bytes lay between the watermark before them and the records after them.
    fn account_for_corruption(&mut self, sink: &mut dyn Sink) {
        let count = std::mem::take(&mut self.destroyed);
        if count > 0 {
            let loss = Loss { during: Interval::new(self.watermark, self.latest), count };
            self.each(None, sink, |process, context| process.lose(loss, context));
        }
    }

    fn note(&mut self, note: capture::Note) {
        let notes = match note.pid.and_then(|pid| self.live.get_mut(&pid)) {
            Some(process) => &mut process.notes,
            None => &mut self.notes,
        };
        if notes.len() < MAX_NOTES {
            notes.push(note.text);
        }
    }

    /// Reports `damage` in the run of `pid`, or else in every run that it may concern.
    fn report(&mut self, damage: Damage, pid: Option<u32>, sink: &mut dyn Sink) {
        let mut is_placed = false;
        self.each(pid, sink, |process, context| is_placed |= process.report(damage, context));
        let (_, exited, mut context) = self.parts(sink);
        if !is_placed && !exited.as_mut().is_some_and(|last| last.report(damage, &mut context)) {
            let earlier =
                self.unplaced.get_or_insert(Damage::new(damage.kind, 0, None, damage.position));
            if earlier.kind == damage.kind {
                earlier.count = earlier.count.saturating_add(damage.count);
            }
        }
    }

    fn place_earlier_damage(&mut self, sink: &mut dyn Sink) {
        if let Some(damage) = self.unplaced.take() {
            self.report(damage, None, sink);
        }
    }

    fn close(&mut self, pid: u32, time: Nanos, sink: &mut dyn Sink) {
        let (live, exited, mut context) = self.parts(sink);
        let Some(mut process) = live.remove(&pid) else { return };
        process.finish(time, &mut context);
        if process.has_run() || !exited.as_ref().is_some_and(Process::has_run) {
            *exited = Some(process);
        }
    }

    /// Calls `action` on the process `pid`, of which a record at `time_ns` may be the first sign.
    fn with(
        &mut self,
        pid: u32,
        time_ns: u64,
        sink: &mut dyn Sink,
        action: impl FnOnce(&mut Process, &mut Context<'_>),
    ) {
        self.latest = self.latest.max(nanos(time_ns));
        if self.live.len() == MAX_PROCESSES
            && !self.live.contains_key(&pid)
            && let Some(&lowest) = self.live.keys().next()
        {
            let damage = Damage::new(DamageKind::TooManyProcesses, 1, None, self.position);
            self.report(damage, Some(lowest), sink);
            self.close(lowest, self.latest, sink);
        }
        let (live, _, mut context) = self.parts(sink);
        let unannounced = || Process::new(capture::Process::new(time_ns, pid));
        action(live.entry(pid).or_insert_with(unannounced), &mut context);
    }

    /// Calls `action` on the live process `pid`, or on all of them.
    fn each(
        &mut self,
        pid: Option<u32>,
        sink: &mut dyn Sink,
        mut action: impl FnMut(&mut Process, &mut Context<'_>),
    ) {
        let (live, _, mut context) = self.parts(sink);
        for (_, process) in live.range_mut(pid.map_or(0..=u32::MAX, |pid| pid..=pid)) {
            action(process, &mut context);
        }
    }

    fn parts<'a>(
        &'a mut self,
        sink: &'a mut dyn Sink,
    ) -> (&'a mut BTreeMap<u32, Process>, &'a mut Option<Process>, Context<'a>) {
        let context = Context {
            header: self.header.as_ref(),
            definitions: &self.definitions,
            formats: self.formats,
            notes: &self.notes,
            position: self.position,
            sink,
        };
        (&mut self.live, &mut self.exited, context)
    }
}
