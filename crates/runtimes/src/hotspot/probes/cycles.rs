//! Numbers the collections, and follows the concurrent ones from their first hit to their last.

use gcscope_model::{Collector, Cycle, GcId, Nanos, Outcome, Pause, PauseKind, Record, Scope};

use super::heap::{Collection, Heap};
use super::losses::Losses;
use super::operation::Step;
use super::pools::{Group, Manager, Pool};
use crate::common::run::Writer;

#[derive(Debug)]
struct Open {
    cycle: Cycle,
    /// `None` for G1, whose cycles show only in their last pauses.
    group: Option<Group>,
    has_had_last_step: bool,
}

#[derive(Debug, Default)]
pub(super) struct Cycles {
    count: u32,
    /// At most one of each scope.
    open: Vec<Open>,
    /// A Shenandoah cycle that ended early: aborted if a pause goes on with its work.
    doubtful: Option<Cycle>,
}

impl Cycles {
    pub(super) fn next_id(&mut self) -> GcId {
        self.count = self.count.wrapping_add(1);
        GcId(self.count.wrapping_sub(1))
    }

    fn begin(&mut self, scope: Scope, group: Option<Group>, out: &mut Writer<'_>) {
        let label = out.intern(b"Concurrent cycle");
        let mut cycle = Cycle::new(Some(self.next_id()), scope, label, out.position);
        (cycle.concurrent, cycle.start) = (true, group.as_ref().and_then(|group| group.start));
        self.open.push(Open { cycle, group, has_had_last_step: false });
    }

    fn find(&self, scope: Scope) -> Option<usize> {
        self.open.iter().position(|open| open.cycle.scope == scope)
    }

    pub(super) fn pool_begins(
        &mut self,
        scope: Scope,
        pool: Pool,
        time: Nanos,
        out: &mut Writer<'_>,
    ) {
        if let Some(index) = self.find(scope) {
            if self.open[index].group.as_mut().is_some_and(|group| group.begin(pool, time)) {
                return;
            }
            // Its end was lost.
            out.push(Record::Cycle(self.open.remove(index).cycle));
        }
        let mut group = Group::new(Manager::Cycles(scope), 0, out.position);
        group.begin(pool, time);
        self.begin(scope, Some(group), out);
    }

    /// The end of a cycle that began before the recording is passed over.
    pub(super) fn pool_ends(
        &mut self,
        scope: Scope,
        (pool, time): (Pool, Nanos),
        heap: &mut Heap,
        losses: &Losses,
        out: &mut Writer<'_>,
    ) {
        let Some(index) = self.find(scope) else { return };
        let Some(group) = &mut self.open[index].group else { return };
        if !(group.end(pool, time) && group.is_over()) {
            return;
        }
        let Open { mut cycle, group, has_had_last_step } = self.open.remove(index);
        let Some(group) = group.filter(|group| !losses.touch(group.start.unwrap_or(time))) else {
            // It may be the start of one cycle and the end of another.
            return out.push(Record::Cycle(cycle));
        };
        cycle.end = Some(time);
        if scope == Scope::Old {
            heap.old_collected = true;
            return out.push(Record::Cycle(cycle));
        }
        let collector = &out.run.info.collector;
        // Generational Shenandoah has one manager for cycles of any scope.
        if *collector == Collector::ShenandoahGenerational {
            cycle.scope = Scope::Unknown;
        }
        let is_shenandoah =
            matches!(collector, Collector::Shenandoah | Collector::ShenandoahGenerational);
        let collected = if has_had_last_step { cycle.scope } else { Scope::Unknown };

        let concurrent = cycle.concurrent;
        heap.record(&group, Collection { id: cycle.id, scope: collected, concurrent }, out);
        if !has_had_last_step && is_shenandoah {
            self.settle_doubt(Outcome::Completed, out);
            self.doubtful = Some(cycle);
            return;
        }
        if !has_had_last_step {
            cycle.outcome = Outcome::Aborted;
        }
        out.push(Record::Cycle(cycle));
    }

    /// Gives `pause` to the cycle that it is a step of.
    pub(super) fn add_step(&mut self, step: Step, pause: &mut Pause, out: &mut Writer<'_>) {
        let takes_over = matches!(step.kind, PauseKind::Degenerated | PauseKind::Full);
        self.settle_doubt(if takes_over { Outcome::Aborted } else { Outcome::Completed }, out);
        let is_g1 = out.run.info.collector == Collector::G1;
        if is_g1 && self.open.is_empty() && step.kind == PauseKind::FinalMark {
            self.begin(Scope::Old, None, out);
        }
        let minor = step.generation.and_then(|scope| self.find(scope));
        let major = self.open.iter().position(|open| open.cycle.scope != Scope::Young);
        let Some(index) = minor.or(major) else { return };
        let open = &mut self.open[index];
        pause.cycle = open.cycle.id;
        open.has_had_last_step |= step.is_last;
        if takes_over {
            (open.cycle.concurrent, open.cycle.label) = (false, pause.label);
        }
        if step.is_last && open.group.is_none() {
            self.end(index, Outcome::Completed, pause.extent.end(), out);
        }
    }

    /// A full collection at `time` ends the old generation's cycle. Returns whether there was one.
    pub(super) fn abort_old(&mut self, time: Nanos, out: &mut Writer<'_>) -> bool {
        self.find(Scope::Old)
            .map(|index| self.end(index, Outcome::Aborted, Some(time), out))
            .is_some()
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        self.settle_doubt(Outcome::Completed, out);
        while !self.open.is_empty() {
            self.end(0, Outcome::Unfinished, out.time, out);
        }
    }

    fn end(&mut self, index: usize, outcome: Outcome, time: Option<Nanos>, out: &mut Writer<'_>) {
        let mut cycle = self.open.remove(index).cycle;
        (cycle.outcome, cycle.end) = (outcome, time);
        out.push(Record::Cycle(cycle));
    }

    fn settle_doubt(&mut self, outcome: Outcome, out: &mut Writer<'_>) {
        if let Some(mut cycle) = self.doubtful.take() {
            cycle.outcome = outcome;
            out.push(Record::Cycle(cycle));
        }
    }
}
