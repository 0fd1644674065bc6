//! Finds the pauses inside one VM operation.
//!
//! No one pair of probes gives them all. `gc__begin` and `gc__end` may enclose a young and a full
//! collection, or none, or work that the collector does not count, so wherever the memory-pool
//! probes fire it is they that give the pauses. The steps of a concurrent cycle have only the pair.

use gcscope_model::{
    Cause, Collector, Extent, IncidentKind, Interval, Nanos, Pause, PauseKind, Position, Record,
    RunInfo, Scope,
};

use super::cycles::Cycles;
use super::heap::{Collection, Heap};
use super::losses::Losses;
use super::operation::{self, Role, Step, Trigger};
use super::pools::{Group, Manager, Pool};
use crate::capture::marks::Edge;
use crate::common::run::Writer;
use crate::hotspot::cause;

/// An operation collects at most a few times.
const MAX_GROUPS: usize = 16;
/// Until this release, Serial and CMS report a young collection and the full one it leads to as one.
const FIRST_TO_SPLIT: u32 = 13;

/// From `gc__begin` to `gc__end`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub(super) start: Option<Nanos>,
    pub(super) end: Option<Nanos>,
    pub(super) is_full: bool,
    pub(super) position: Position,
}

#[derive(Debug, Default)]
pub(super) struct Pauses {
    pub(super) has_pool_probes: bool,
    pub(super) cycles: Cycles,
    pub(super) heap: Heap,
    pub(super) losses: Losses,
    pub(super) pair: Option<Pair>,
    groups: Vec<Group>,
    /// G1's last step was a remark.
    awaits_cleanup: bool,
    /// A full collection has come since the last step.
    was_interrupted: bool,
    /// The sum of the pauses since this was last taken.
    pub(super) paused: Nanos,
}

impl Pauses {
    /// Whether `thread` is in the middle of a collection that stops the program.
    pub(super) fn is_collecting(&self, manager: Manager, thread: u32) -> bool {
        self.groups.last().is_some_and(|last| last.manager == manager && last.thread == thread)
    }

    pub(super) fn add_pool(
        &mut self,
        (manager, thread): (Manager, u32),
        edge: Edge,
        (pool, time): (Pool, Nanos),
        position: Position,
    ) {
        let add = |group: &mut Group| match edge {
            Edge::Begin => group.begin(pool, time),
            Edge::End => group.end(pool, time),
        };
        let current = self.groups.iter_mut().rfind(|group| group.manager == manager);
        if !current.is_some_and(add) && self.groups.len() < MAX_GROUPS {
            let mut group = Group::new(manager, thread, position);
            add(&mut group);
            self.groups.push(group);
        }
    }

    /// Pushes the pauses of what has been gathered. Returns whether there was any sign of one.
    pub(super) fn flush(&mut self, role: Role, out: &mut Writer<'_>) -> bool {
        let (pair, groups) = (self.pair.take(), std::mem::take(&mut self.groups));
        match (role, pair) {
            (_, None) if groups.is_empty() => return false,
            (Role::Step(step), Some(pair)) => self.step(step, pair, &groups, out),
            (Role::RemarkOrCleanup, Some(pair)) => {
                // JDK 8 fires the pair for the remark alone.
                let is_remark = *out.run.info.releases.end() <= 8;
                let step = if is_remark { operation::REMARK } else { operation::REMARK_OR_CLEANUP };
                self.step(step, pair, &groups, out);
            }
            (Role::Collects(trigger), _) if !groups.is_empty() => {
                self.collections(groups, trigger, out);
            }
            (_, None) => self.collections(groups, Trigger::Unknown, out),
            (_, Some(_)) if !groups.is_empty() => self.collections(groups, Trigger::Unknown, out),
            // Native code held the GC locker, so nothing was collected.
            (Role::Collects(_), Some(Pair { start: Some(start), end: Some(_), .. }))
                if self.has_pool_probes && !self.losses.touch(start) => {}
            (Role::Collects(trigger), Some(pair)) => {
                let kind = if pair.is_full { PauseKind::Full } else { PauseKind::Other };
                let mut group = Group::new(Manager::Pauses(kind), 0, pair.position);
                (group.start, group.end) = (pair.start, pair.end);
                self.collections(vec![group], trigger, out);
            }
            (Role::Other, Some(pair)) => {
                let mut step = operation::UNKNOWN_STEP;
                if pair.is_full {
                    (step.kind, step.label) = (PauseKind::Full, label(PauseKind::Full));
                }
                self.step(step, pair, &[], out);
            }
        }
        true
    }

    /// On JDK 8, G1 fires no pair for its cleanup, nor for the remark of a cycle that a full
    /// collection has ended. `whole` is the operation's own time.
    pub(super) fn bare_step(&mut self, whole: Pair, out: &mut Writer<'_>) {
        let is_remark = self.was_interrupted && !self.awaits_cleanup;
        self.step(if is_remark { operation::REMARK } else { operation::CLEANUP }, whole, &[], out);
        if let Some(end) = whole.end.filter(|_| is_remark) {
            self.awaits_cleanup = false;
            self.cycles.abort_old(end, out);
        }
    }

    /// `nested` are collections inside the step, as CMS can make before its remark.
    fn step(&mut self, step: Step, pair: Pair, nested: &[Group], out: &mut Writer<'_>) {
        let Some(interval) = self.losses.admit((pair.start, pair.end), pair.position, out) else {
            return;
        };
        let mut pause = self.pause(interval, (step.kind, step.label), pair.position, out);
        self.cycles.add_step(step, &mut pause, out);
        out.push(Record::Pause(pause, &[]));
        for group in nested {
            let of = Collection { id: pause.cycle, scope: Scope::Young, concurrent: false };
            self.heap.record(group, of, out);
        }
        if out.run.info.collector == Collector::G1 {
            self.heap.remarks.has_passed_one = true;
            self.heap.old_collected |= step.kind != PauseKind::FinalMark;
            (self.awaits_cleanup, self.was_interrupted) =
                (step.kind == PauseKind::FinalMark, false);
        }
    }

    fn collections(&mut self, mut groups: Vec<Group>, trigger: Trigger, out: &mut Writer<'_>) {
        let ends_in_full = groups.last().is_some_and(|last| kind_of(last) == PauseKind::Full);
        if reports_as_one(&out.run.info)
            && let [first, .., last] = &mut groups[..]
            && kind_of(first) == PauseKind::Young
        {
            (last.start, last.position) = (first.start, first.position);
            last.before = std::mem::take(&mut first.before);
            groups.remove(0);
        }
        for group in groups {
            let edges = (group.start, group.end);
            let Some(interval) = self.losses.admit(edges, group.position, out) else { continue };
            let kind = kind_of(&group);
            let mut pause = self.pause(interval, (kind, label(kind)), group.position, out);
            pause.cause = (trigger.cause(kind, ends_in_full))
                .map(|(kind, label)| Cause::new(kind, out.intern(label.as_bytes())));
            pause.cycle = Some(self.cycles.next_id());
            let scope = match kind {
                PauseKind::Young => Scope::Young,
                PauseKind::Full => Scope::Whole,
                _ => Scope::Unknown,
            };
            self.was_interrupted |= kind == PauseKind::Full;
            let aborts = kind == PauseKind::Full && self.cycles.abort_old(interval.start, out);
            let is_failure = pause.cause.is_some_and(|cause| !cause::is_requested(cause));
            if aborts && is_failure && group.manager == Manager::Cms {
                out.incident(IncidentKind::ConcurrentModeFailure, pause.cycle);
            }
            out.push(Record::Pause(pause, &[]));
            out.cycle_of(&pause, scope);
            if !self.losses.touch(interval.start) {
                let of = Collection { id: pause.cycle, scope, concurrent: false };
                self.heap.record(&group, of, out);
            }
        }
    }

    fn pause(
        &mut self,
        interval: Interval,
        (kind, label): (PauseKind, &str),
        position: Position,
        out: &mut Writer<'_>,
    ) -> Pause {
        self.paused = self.paused.saturating_add(interval.length());
        let extent = Extent::starting_at(Some(interval.start), interval.length());
        Pause::new(extent, kind, out.intern(label.as_bytes()), position)
    }
}

fn reports_as_one(info: &RunInfo) -> bool {
    let is_old = *info.releases.end() < FIRST_TO_SPLIT;
    info.collector == Collector::Cms || info.collector == Collector::Serial && is_old
}

fn kind_of(group: &Group) -> PauseKind {
    match group.manager {
        Manager::Pauses(kind) => kind,
        _ => PauseKind::Full,
    }
}

fn label(kind: PauseKind) -> &'static str {
    match kind {
        PauseKind::Young => "Pause Young",
        PauseKind::Full => "Pause Full",
        _ => "Pause",
    }
}
