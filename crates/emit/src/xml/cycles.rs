//! The cycles that are open, and the stanzas that need no pause around them.

use std::collections::BTreeMap;

use super::markup::Millis;
use super::stanzas::Stanzas;
use crate::{
    AbortReason, Collection, CpuTime, Ending, Event, EventKind, Figure, Mode, PauseKind, Scope,
};

/// Bounds memory if the ends of cycles are lost.
const MAX_OPEN: usize = 64;

struct OpenCycle {
    collection: Collection,
    /// The id of its `cycle-start`, from then until its `cycle-end`.
    context: Option<u64>,
    /// Readings of the heap that no stanza has shown yet.
    before: Option<Event>,
    after: Option<Event>,
    trace_target: u64,
    /// The kind of pause that readers infer from how its marking ended.
    implied_kind: PauseKind,
    is_aborted: bool,
}

/// Between a `gc-start` and its `gc-end`.
#[derive(Clone, Copy)]
pub(super) struct Increment {
    pub(super) cycle: u32,
    pub(super) context: u64,
    name: &'static str,
    start: u64,
}

pub(super) struct Cycles {
    pub(super) stanzas: Stanzas,
    open: BTreeMap<u32, OpenCycle>,
    since: u64,
    /// When each kind of stanza that states an interval was last written.
    last_written: BTreeMap<&'static str, u64>,
    used_after_last: Option<u64>,
    /// How many have ended since this was last cleared.
    pub(super) ended: u32,
}

impl Cycles {
    pub(super) fn new(stanzas: Stanzas, since: u64) -> Self {
        let (open, last_written) = (BTreeMap::new(), BTreeMap::new());
        Self { stanzas, open, since, last_written, used_after_last: None, ended: 0 }
    }

    fn get(&self, cycle: u32) -> Option<&OpenCycle> {
        self.open.get(&cycle)
    }

    pub(super) fn is_any_shown(&self) -> bool {
        self.open.values().any(|open| open.context.is_some())
    }

    /// Keeps what later stanzas need of `event`, as soon as it arrives.
    pub(super) fn note(&mut self, event: &Event) {
        match (&event.kind, self.open.get_mut(&event.cycle)) {
            (
                &(EventKind::CycleBegin(collection) | EventKind::PauseBegin { collection, .. }),
                None,
            ) => {
                if self.open.len() == MAX_OPEN {
                    self.open.pop_first();
                }
                let open = OpenCycle {
                    collection,
                    context: None,
                    before: None,
                    after: None,
                    trace_target: 0,
                    implied_kind: PauseKind::Full,
                    is_aborted: false,
                };
                self.open.insert(event.cycle, open);
            }
            (EventKind::HeapBefore(_), Some(open)) => open.before = Some(*event),
            (EventKind::HeapAfter(_), Some(open)) => open.after = Some(*event),
            _ => {}
        }
    }

    pub(super) fn lose(&mut self, events: u64) {
        self.stanzas.lose(events);
        self.used_after_last = None;
    }

    /// The time since the last stanza of this `kind`, or since the log began.
    pub(super) fn interval(&mut self, kind: &'static str, time: u64) -> Millis {
        let last = self.last_written.insert(kind, time).unwrap_or(self.since.min(time));
        self.stanzas.elapsed(last, time)
    }

    /// When the last exclusive section began, or else the log.
    pub(super) fn last_exclusive(&self) -> u64 {
        self.last_written.get("exclusive").copied().unwrap_or(self.since)
    }

    /// Writes the stanzas of any event but a pause or one of its phases.
    pub(super) fn write(&mut self, event: &Event) {
        let Event { time, cycle, .. } = *event;
        if let EventKind::Percolate(reason) = event.kind {
            let own = [
                ("from", &"nursery" as _),
                ("to", &"global" as _),
                ("reason", &reason.label() as _),
            ];
            self.stanzas.leaf("percolate-collect", time, &own);
        }
        let Some(open) = self.open.get_mut(&cycle) else { return };
        // The format has concurrent phases only for global cycles.
        let has_phases = open.collection.concurrent && cycle_type(open.collection) == GLOBAL;
        match event.kind {
            EventKind::CycleBegin(collection) if collection.concurrent => {
                self.context(cycle, time);
            }
            EventKind::Kickoff { ref stats, ref heap } => {
                open.trace_target = stats.figure(Figure::TraceTarget);
                self.stanzas.kickoff(time, stats, heap);
            }
            EventKind::PhaseBegin(phase) if has_phases => {
                let target = open.trace_target;
                let context = self.context(cycle, time);
                self.stanzas.concurrent_start(phase.name, time, context, target);
            }
            EventKind::PhaseEnd { .. } if has_phases => {
                let context = self.context(cycle, time);
                self.stanzas.concurrent_end(event, context);
            }
            EventKind::MarkingEnd { ref stats, ending: Ending::Completed } => {
                open.implied_kind = PauseKind::FinalMark;
                let (context, interval) = (self.context(cycle, time), self.interval("final", time));
                self.stanzas.final_collection(time, stats, context, interval);
            }
            EventKind::MarkingEnd { ref stats, ending: Ending::Halted } => {
                let is_done = stats.mode_at_gc >= Mode::Exhausted;
                open.implied_kind =
                    if is_done { PauseKind::FinalMark } else { PauseKind::Degenerated };
                self.context(cycle, time);
                self.stanzas.halted(time, stats);
            }
            EventKind::MarkingEnd { ending: Ending::Aborted(reason), .. } => {
                open.is_aborted = true;
                self.stanzas.aborted(time, reason);
            }
            EventKind::CycleEnd { aborted, .. } => {
                if aborted && has_phases && !open.is_aborted {
                    self.stanzas.aborted(time, AbortReason::Other);
                } else if open.collection.concurrent && open.after.is_some() && !aborted {
                    // It freed memory beside the program, and only an increment can say how much.
                    let increment = self.start_increment(cycle, None, time);
                    self.end_increment(increment, time, None);
                    // What was allocated meanwhile is unknown.
                    self.used_after_last = None;
                }
                self.end_context(cycle, time);
                self.open.remove(&cycle);
            }
            _ => {}
        }
    }

    /// Writes a `gc-start`. Its type is the pause's `kind` where readers would not infer that.
    pub(super) fn start_increment(
        &mut self,
        cycle: u32,
        kind: Option<PauseKind>,
        time: u64,
    ) -> Increment {
        let context = self.context(cycle, time);
        let (mut name, mut before) = (GLOBAL, None);
        if let Some(open) = self.open.get_mut(&cycle) {
            (name, before) = (cycle_type(open.collection), open.before.take());
            let implied = if name == GLOBAL { open.implied_kind } else { PauseKind::Young };
            name = kind.filter(|&kind| kind != implied).map_or(name, PauseKind::label);
        }
        self.stanzas.open("gc-start", time, &[("type", &name), ("contextid", &context)]);
        self.stanzas.memory(before.as_ref());
        self.stanzas.out.close();
        if let Some(EventKind::HeapBefore(heap)) = before.map(|event| event.kind)
            && let Some(earlier) = self.used_after_last.take()
        {
            let grown = heap.whole().used.saturating_sub(earlier);
            self.stanzas
                .out
                .leaf("allocation-stats", &[("totalBytes", &grown), ("discardedBytes", &0)]);
        }
        Increment { cycle, context, name, start: time }
    }

    pub(super) fn end_increment(&mut self, increment: Increment, time: u64, cpu: Option<CpuTime>) {
        let Increment { cycle, context, name, start } = increment;
        let duration = self.stanzas.elapsed(start, time);
        let (user, system) = cpu.map_or((0, 0), |cpu| (cpu.user, cpu.system));
        self.stanzas.open(
            "gc-end",
            time,
            &[
                ("type", &name),
                ("contextid", &context),
                ("durationms", &duration),
                ("usertimems", &Millis(user)),
                ("systemtimems", &Millis(system)),
                ("stalltimems", &Millis(0)),
                ("activeThreads", &0),
            ],
        );
        let after = self.open.get_mut(&cycle).and_then(|open| open.after.take());
        self.stanzas.memory(after.as_ref());
        self.stanzas.out.close();
        if let Some(EventKind::HeapAfter(heap)) = after.map(|event| event.kind) {
            self.used_after_last = Some(heap.whole().used);
        }
        // To readers, a cycle that outlasts its exclusive section is a concurrent one.
        if self.get(cycle).is_some_and(|open| !open.collection.concurrent) {
            self.end_context(cycle, time);
        }
    }

    /// The id of the cycle's `cycle-start`, which is written now if it has not been.
    fn context(&mut self, cycle: u32, time: u64) -> u64 {
        let Some(open) = self.get(cycle) else { return 0 };
        if let Some(context) = open.context {
            return context;
        }
        let name = cycle_type(open.collection);
        let interval = self.interval(name, time);
        let own = [("type", &name as _), ("contextid", &0 as _), ("intervalms", &interval as _)];
        let context = self.stanzas.leaf("cycle-start", time, &own);
        self.open.entry(cycle).and_modify(|open| open.context = Some(context));
        context
    }

    fn end_context(&mut self, cycle: u32, time: u64) {
        if let Some(open) = self.open.get_mut(&cycle)
            && let Some(context) = open.context.take()
        {
            let name = cycle_type(open.collection);
            self.stanzas.leaf("cycle-end", time, &[("type", &name), ("contextid", &context)]);
            self.ended = self.ended.saturating_add(1);
        }
    }
}

const GLOBAL: &str = "global";

fn cycle_type(collection: Collection) -> &'static str {
    match collection.scope {
        Scope::Young | Scope::Mixed => "scavenge",
        Scope::Old | Scope::Whole => GLOBAL,
    }
}
