//! Makes pauses and collections of the runtime's events, which it gets in order of time.

use gcscope_model::{
    Clock, Collector, Coverage, Damage, DamageKind, Extent, IncidentKind, Interval, Nanos, Pause,
    PauseKind, Position, Record, RunInfo, Safepoint, Scope, Signal,
};

use super::collection::{Collection, Meters};
use super::events::{Event, Sizes};
use crate::common::heaps::cover;
use crate::common::numbered;
use crate::common::run::Writer;

const GC_EVENTS: &str = "the provider Microsoft-Windows-DotNETRuntime:1:4, if it was not on";
const SIGNALS: &[Signal] =
    &[Signal::Pauses, Signal::Concurrent, Signal::Heap, Signal::Spaces, Signal::Safepoints];
/// The reasons for a suspension that are the collector's.
const FOR_GC: u32 = 1;
const FOR_BACKGROUND_GC: u32 = 6;
/// Few threads wait to suspend the program at once, and few collections share a pause.
const MAX_OPEN: usize = 16;
/// The end of one suspension and the start of the next are this many events.
const EVENTS_BETWEEN_PAUSES: u32 = 4;

/// A thread has asked for the program to stop.
struct Suspension {
    thread: u64,
    reason: u32,
    start: Nanos,
    /// When every thread had stopped.
    stopped: Option<Nanos>,
    position: Position,
    /// Those that began in it.
    collections: Vec<Collection>,
}

impl Suspension {
    fn is_for_gc(&self) -> bool {
        matches!(self.reason, FOR_GC | FOR_BACKGROUND_GC)
    }

    fn abandon(self, out: &mut Writer<'_>) {
        if self.is_for_gc() {
            let time = Some(self.start);
            out.earlier_damage(Damage::new(DamageKind::UnfinishedPause, 1, time, self.position));
        }
    }
}

#[derive(Default)]
pub(super) struct Process {
    suspensions: Vec<Suspension>,
    background: Option<Collection>,
    /// The thread that is reporting a background collection's sizes, and the heaps still to come.
    background_report: Option<(u64, u32)>,
    /// A trace that was attached can begin inside a pause, which is no damage.
    has_suspended: bool,
    last_pause: Option<Interval>,
    meters: Meters,
}

impl Process {
    pub(super) fn describe(info: &mut RunInfo) {
        (info.runtime, info.vm) = (Some(".NET".into()), &super::advice::DotNet);
        info.clock = Some(Clock::Monotonic);
        cover(info, &[Signal::Timestamps]);
        SIGNALS.iter().for_each(|&signal| info.coverage.set(signal, Coverage::Absent(GC_EVENTS)));
    }

    pub(super) fn event(&mut self, event: Event, thread: u64, time: Nanos, out: &mut Writer<'_>) {
        let info = &mut out.run.info;
        match event {
            Event::Information { version, is_server, is_at_start } => {
                return note_information(version, is_server, is_at_start, info);
            }
            Event::HardLimit(bytes) => return info.heap_max = Some(bytes).filter(|&it| it > 0),
            Event::OutOfMemory => return out.incident(IncidentKind::OutOfMemory, None),
            Event::Lost(count) => return self.lost(thread, count, out),
            _ if info.coverage.has(Signal::Pauses) => {}
            _ => cover(info, SIGNALS),
        }
        match event {
            Event::SuspendBegin { reason } => self.suspend(thread, reason, time, out),
            Event::SuspendEnd => {
                let own = self.suspensions.iter_mut().find(|it| it.thread == thread);
                own.into_iter().for_each(|own| own.stopped = Some(time));
            }
            Event::RestartEnd => self.restart(thread, time, out),
            Event::Triggered => self.triggered(thread, out),
            Event::Start { number, generation, reason, is_background } => {
                let collection = Collection::new(number, generation, reason, is_background, out);
                self.start(collection, out);
            }
            Event::End { number } => self.end(number, time, out),
            Event::History { heaps, is_background } => {
                if is_background {
                    self.background_report = Some((thread, heaps));
                }
                info.parallel_workers = info.parallel_workers.max(Some(heaps));
                if heaps > 1 {
                    note_mode(true, info);
                }
            }
            Event::HeapSizes(sizes) => self.sizes(thread, &sizes, out),
            Event::Committed(bytes) => {
                self.blocking().into_iter().for_each(|it| it.committed = bytes)
            }
            _ => {}
        }
        // A collection that the numbering skips lies between the last pause and this one.
        if self.suspensions.is_empty() {
            out.run.info.observe(Interval::new(time, time));
        }
    }

    fn suspend(&mut self, thread: u64, reason: u32, start: Nanos, out: &mut Writer<'_>) {
        let own = self.suspensions.iter().position(|it| it.thread == thread);
        if let Some(index) = own.or((self.suspensions.len() == MAX_OPEN).then_some(0)) {
            self.suspensions.remove(index).abandon(out);
        }
        let (position, collections) = (out.position, Vec::new());
        let suspension = Suspension { thread, reason, start, stopped: None, position, collections };
        self.suspensions.push(suspension);
        self.has_suspended = true;
    }

    fn lost(&mut self, thread: u64, count: u32, out: &mut Writer<'_>) {
        out.damage(DamageKind::LostEvents, count.into());
        let own = self.suspensions.iter().position(|it| it.thread == thread);
        if let Some(index) = own.filter(|_| count >= EVENTS_BETWEEN_PAUSES) {
            self.suspensions.remove(index).abandon(out);
        }
    }

    /// With Workstation GC the thread that needs a collection has stopped the others itself.
    fn triggered(&self, thread: u64, out: &mut Writer<'_>) {
        let is_own = self.suspensions.iter().any(|it| it.thread == thread);
        let is_telling = is_own || self.has_suspended && out.run.damage_seen == 0;
        if is_telling && out.run.info.collector == Collector::Unknown {
            note_mode(!is_own, &mut out.run.info);
        }
    }

    /// The suspension in which the collector is at work.
    fn pause(&mut self) -> Option<&mut Suspension> {
        self.suspensions.iter_mut().filter(|it| it.is_for_gc()).max_by_key(|it| it.stopped)
    }

    /// The collection that is at work in that suspension.
    fn blocking(&mut self) -> Option<&mut Collection> {
        self.pause()?.collections.last_mut()
    }

    fn start(&mut self, collection: Collection, out: &mut Writer<'_>) {
        out.run.info.started |= collection.id.0 == 1;
        let (has_suspended, pause) = (self.has_suspended, self.pause());
        out.time = pause.as_ref().map(|pause| pause.start).or(out.time);
        numbered::count(collection.id.0, out);
        match pause {
            Some(pause) if pause.collections.len() < MAX_OPEN => pause.collections.push(collection),
            _ if has_suspended => out.damage(DamageKind::MissingPause, 1),
            _ => {}
        }
    }

    fn sizes(&mut self, thread: u64, sizes: &Sizes, out: &mut Writer<'_>) {
        let report = self.background_report.as_mut().filter(|(reporter, _)| *reporter == thread);
        let Some((_, heaps)) = report else {
            return self.blocking().into_iter().for_each(|collection| collection.add_heap(sizes));
        };
        *heaps = heaps.saturating_sub(1);
        self.background.iter_mut().for_each(|collection| collection.add_heap(sizes));
        if self.background_report.take_if(|(_, heaps)| *heaps == 0).is_some() {
            self.close_background_if(|it| it.end.is_some(), out);
        }
    }

    fn end(&mut self, number: u32, time: Nanos, out: &mut Writer<'_>) {
        let in_pauses = self.suspensions.iter_mut().flat_map(|it| &mut it.collections);
        let own = in_pauses.chain(&mut self.background).find(|it| it.id.0 == number);
        own.into_iter().for_each(|collection| collection.end = Some(time));
        // Server GC gives the sizes only after the end.
        self.close_background_if(|it| it.id.0 == number && it.has_sizes(), out);
    }

    fn close_background_if(&mut self, is_over: impl Fn(&Collection) -> bool, out: &mut Writer<'_>) {
        if let Some(background) = self.background.take_if(|it| is_over(it)) {
            background.end_in_background(&mut self.meters, out);
        }
    }

    fn restart(&mut self, thread: u64, time: Nanos, out: &mut Writer<'_>) {
        let own = self.suspensions.iter().position(|it| it.thread == thread);
        // Any of the threads of a background Server GC may restart the program.
        let stopped =
            || self.suspensions.iter().position(|it| it.stopped.is_some() && it.is_for_gc());
        let Some(index) = own.or_else(stopped) else { return };
        let suspension = self.suspensions.remove(index);
        let extent = Extent::starting_at(Some(suspension.start), time - suspension.start);
        let interval = Interval::new(suspension.start, time);
        out.observe_pause(interval);
        let mut stop = Safepoint::new(extent, suspension.position);
        stop.time_to_safepoint = suspension.stopped.map(|stopped| stopped - suspension.start);
        stop.operation = Some(out.intern(operation(suspension.reason).as_bytes()));
        if suspension.is_for_gc() {
            (stop.for_gc, self.last_pause) = (true, Some(interval));
            self.end_pause(suspension, extent, out);
        }
        // A profiler that asks during a pause waits for it to end.
        let in_pause = self.last_pause.and_then(|pause| pause.intersection(interval));
        stop.paused = in_pause.map_or(0, Interval::length);
        out.push(Record::Safepoint(stop));
    }

    fn end_pause(&mut self, suspension: Suspension, extent: Extent, out: &mut Writer<'_>) {
        let Suspension { mut collections, reason, position, .. } = suspension;
        // One that was meant for the background blocks if no thread is ready to take it.
        let goes_on = collections.iter().position(|it| it.is_background && it.end.is_none());
        let begun = goes_on.map(|index| collections.remove(index));
        let marking = self.background.as_ref().filter(|_| reason == FOR_BACKGROUND_GC);
        let (kind, label, owner) = match (collections.iter().max_by_key(|it| it.generation), &begun)
        {
            (Some(main), _) if main.scope() == Scope::Whole => {
                (PauseKind::Full, main.label(), Some(main))
            }
            (Some(main), _) => (PauseKind::Young, main.label(), Some(main)),
            (None, Some(begun)) => (PauseKind::InitialMark, "Background GC start", Some(begun)),
            _ if marking.is_some() => (PauseKind::FinalMark, "Background GC final mark", marking),
            _ => (PauseKind::Other, "Suspension for GC", None),
        };
        let mut pause = Pause::new(extent, kind, out.intern(label.as_bytes()), position);
        pause.cycle = owner.map(|owner| owner.id);
        pause.cause = owner.and_then(|owner| owner.cause(out));
        out.push(Record::Pause(pause, &[]));
        for collection in collections {
            collection.end_in_pause(extent, &mut self.meters, out);
        }
        if let Some(mut begun) = begun {
            begun.start = extent.start;
            // Only one runs at a time, so the end of any earlier one was lost.
            self.close_background_if(|_| true, out);
            (self.background, self.background_report) = (Some(begun), None);
        }
    }

    pub(super) fn finish(mut self, out: &mut Writer<'_>) {
        self.close_background_if(|_| true, out);
        self.suspensions.into_iter().for_each(|suspension| suspension.abandon(out));
    }
}

fn note_information(version: [u16; 3], is_server: bool, is_at_start: bool, info: &mut RunInfo) {
    note_mode(is_server, info);
    // Earlier releases give the version of another product.
    if let [major @ (5..), minor, patch] = version {
        info.version = Some(format!("{major}.{minor}.{patch}"));
        info.releases = major.into()..=major.into();
    }
    if is_at_start {
        (info.started, info.clock) = (true, Some(Clock::Uptime));
    }
}

fn note_mode(is_server: bool, info: &mut RunInfo) {
    let name = if is_server { "dotnet-server" } else { "dotnet-workstation" };
    if info.collector.name() != name {
        info.collector = Collector::Named(name.into());
    }
}

fn operation(reason: u32) -> &'static str {
    match reason {
        FOR_GC | FOR_BACKGROUND_GC => "GC",
        4 => "shutdown",
        5 | 7 => "debugger",
        _ => "profiler or runtime",
    }
}
