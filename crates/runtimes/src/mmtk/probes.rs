//! MMTk's probes, 0.27 to 0.33, as the events that [`crate::mmtk::interpret`] takes.

use std::collections::{BTreeMap, BTreeSet};

use gcscope_capture::Header;
use gcscope_model::{Attribute, Coverage, DamageKind, Mark, Nanos, Record, RunInfo, Signal, Value};

use crate::capture::hit::Hit;
use crate::capture::interpreter::{Interpreter, Loss, Provider};
use crate::capture::marks::{Edge, Spans};
use crate::common::run::Writer;
use crate::mmtk::event::{self, Detail, Event, MAX_ARGUMENTS, TypeId};
use crate::mmtk::interpret;

pub(crate) const PROVIDER: Provider = Provider::new(&["mmtk"], Mmtk::begin);

const MAX_THREADS: usize = 1 << 14;
const UNNAMED: (TypeId, &str) = (TypeId::MAX, "(unnamed)");
const SLOW_PATH: &str = "alloc_slow_once";
/// The slow path is also where a thread waits for a collection, which says nothing of its own cost.
const SLOW_PATH_WITH_PAUSE: &str = "alloc_slow_once across a pause";
/// GenCopy has no probe for the kind of a pause, but the type of this early packet goes on to tell.
const GEN_COPY_STOP: &str =
    "mmtk::scheduler::gc_work::StopMutators<mmtk::plan::generational::copying::gc_work::GenCopy";

#[derive(Default)]
struct Mmtk {
    events: interpret::Interpreter,
    has_pause_probes: [bool; 2],
    /// The type of the packet that each worker is running. Its next poll ends it.
    running: BTreeMap<u32, TypeId>,
    /// The threads that were seen to start as workers, and have not exited.
    workers: BTreeSet<u32>,
    most_workers: usize,
    slow_paths: Spans,
    last_pause_end: Option<Nanos>,
    /// Any two hits up to its end may have lost others between them.
    loss: Option<Loss>,
}

impl Mmtk {
    fn begin(header: &Header, _: &mut RunInfo) -> Box<dyn Interpreter> {
        let events = interpret::Interpreter::with_names_first(header.every.into(), header.harness);
        Box::new(Self { events, ..Self::default() })
    }

    fn send(&mut self, event: Event, thread: u32, out: &mut Writer<'_>) {
        let (time, position) = (out.time.unwrap_or_default(), out.position);
        self.events.hit(event::Hit { time, thread, position, event }, out);
    }

    fn start_packet(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) {
        let named = hit.unsigned(0).zip(hit.text(0).filter(|name| !name.is_empty()));
        let (type_id, name) = named.unwrap_or(UNNAMED);
        if !self.events.knows_type(type_id) {
            self.events.name_type(type_id, name.as_bytes(), out.position);
            if named.is_none() {
                out.damage(DamageKind::MissingName, 1);
            }
        }
        if let Some(rest) = name.strip_prefix(GEN_COPY_STOP) {
            self.send(Event::FullHeap(!rest.starts_with("Nursery")), hit.thread, out);
        }
        if self.running.len() == MAX_THREADS {
            self.running.clear();
        }
        self.running.insert(hit.thread, type_id);
        // A name that the recorder could read only in part is shorter than the probe says.
        let stated = named.and(hit.unsigned(1)).unwrap_or(0);
        let name_length = stated.max(name.len() as u64);
        self.send(Event::PacketStart { type_id, name_length }, hit.thread, out);
    }

    fn slow_path(&mut self, edge: Edge, hit: &Hit<'_>, out: &mut Writer<'_>) {
        if let Some(span) = self.slow_paths.hit(SLOW_PATH, edge, hit, out) {
            let held_pause = self.last_pause_end > Some(span.interval.start);
            span.push(if held_pause { SLOW_PATH_WITH_PAUSE } else { SLOW_PATH }, out);
        }
    }

    /// Marks a step in the life of MMTk or of a worker.
    fn milestone(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) {
        match hit.name() {
            "gcworker_run" if self.workers.len() < MAX_THREADS => {
                self.workers.insert(hit.thread);
                self.most_workers = self.most_workers.max(self.workers.len());
            }
            "gcworker_exit" => _ = self.workers.remove(&hit.thread),
            // The recorder keeps no more packet hits, so those running beside the program never end.
            "harness_end" if self.events.sampling.harness => {
                self.running.clear();
                self.events.forget_packets();
            }
            _ => {}
        }
        let mark = Mark::new(hit.time, out.intern(hit.name().as_bytes()), Some(hit.thread), None);
        let goal =
            hit.signed(0).map(|goal| Attribute::new(out.intern(b"goal"), Value::Integer(goal)));
        out.push(Record::Mark(mark, goal.as_slice()));
    }

    fn interpret(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> Option<()> {
        match hit.name() {
            "work" => self.start_packet(hit, out),
            "work_poll" => {
                if let Some(type_id) = self.running.remove(&hit.thread) {
                    self.send(Event::PacketEnd(type_id), hit.thread, out);
                }
            }
            "alloc_slow_once_start" => self.slow_path(Edge::Begin, hit, out),
            "alloc_slow_once_end" => self.slow_path(Edge::End, hit, out),
            "harness_begin"
            | "harness_end"
            | "collection_initialized"
            | "gcworker_run"
            | "gcworker_exit"
            | "goal_set"
            | "goal_complete"
            | "prepare_to_fork"
            | "after_fork" => self.milestone(hit, out),
            name => {
                let event = event_of(hit)?;
                self.attached(name);
                if matches!(event, Event::PauseStart | Event::PauseEnd) {
                    // Every worker is idle now, and an open packet is about to be reported.
                    self.running.clear();
                    self.last_pause_end = Some(hit.time);
                }
                self.send(event, hit.thread, out);
            }
        }
        Some(())
    }
}

fn event_of(hit: &Hit<'_>) -> Option<Event> {
    let flag = || hit.signed(0).map(|flag| flag != 0);
    Some(match hit.name() {
        "gc_requested" => Event::Requested,
        "gc_start" => Event::PauseStart,
        "add_schedule_collection_packet" => Event::Scheduled,
        "gen_full_heap" => Event::FullHeap(flag()?),
        "immix_defrag" => {
            Event::Defrag { defragments: flag()?, reasons: hit.signed(1).zip(hit.signed(2)) }
        }
        "concurrent_pause_determined" => Event::ConcurrentPause(hit.signed(0)?),
        "bucket_opened" => Event::StageOpened(hit.signed(0)?),
        "plan_end_of_gc_begin" => Event::WrapUpStart,
        "plan_end_of_gc_end" => Event::WrapUpEnd,
        "gc_end" => Event::PauseEnd,
        name => {
            let (mut values, count) = ([0; MAX_ARGUMENTS], hit.argument_count());
            for index in 0..count {
                *values.get_mut(index)? = hit.signed(index)?;
            }
            Event::Detail(Detail::find(name.as_bytes(), &values[..count])?, values)
        }
    })
}

impl Interpreter for Mmtk {
    fn attached(&mut self, name: &str) {
        self.has_pause_probes[0] |= name == "gc_start";
        self.has_pause_probes[1] |= name == "gc_end";
    }

    fn hit(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> bool {
        let is_understood = self.interpret(hit, out).is_some();
        self.loss = self.loss.filter(|loss| hit.time <= loss.during.end);
        if let Some(loss) = self.loss {
            self.send(Event::Lost(loss.count), hit.thread, out);
        }
        is_understood
    }

    fn lost(&mut self, loss: Loss, out: &mut Writer<'_>) {
        self.slow_paths.lose_until(loss.during.end);
        self.loss = Some(self.loss.map_or(loss, |earlier| earlier.merge(loss)));
        self.send(Event::Lost(loss.count), 0, out);
    }

    fn describe(&self, info: &mut RunInfo) {
        self.events.describe(info);
        if self.has_pause_probes != [true; 2] {
            let remedy = "a build that has the probes gc_start and gc_end";
            info.coverage.set(Signal::Pauses, Coverage::Absent(remedy));
        }
        if info.started && self.most_workers > 0 {
            info.parallel_workers = Some(self.most_workers as u32);
        }
    }

    fn finish(&mut self, out: &mut Writer<'_>) {
        self.slow_paths.abandon(out);
        // Whatever is open or lost stays so up to the end of the run, not only to its last hit.
        self.send(Event::Lost(0), 0, out);
        self.events.finish(out);
    }
}
