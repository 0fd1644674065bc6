//! Assembles each pause from its start, detail, summary and CPU lines.

use gcscope_model::{
    CpuTime, Damage, DamageKind, GcId, Interval, MILLISECOND, Nanos, Pause, PauseKind, Record,
    SECOND, Scope, Signal,
};

use super::facts::Facts;
use super::heap::PauseSizes;
use super::phases::PhaseList;
use super::spaces::SpaceList;
use super::timed::Transition;
use super::unlogged::UnloggedPauses;
use crate::common::run::Writer;
use crate::hotspot::heap::HeapTracker;
use crate::hotspot::safepoint::SafepointLog;
use gcscope_input::text::cursor::after;

/// A pause may seem to end this much before the one logged before it, by rounding.
const ROUNDING: Nanos = 2 * MILLISECOND;
/// How many requests to settle a nested pause outlasts, which is about a minute's worth. The line
/// of the pause around it may have been lost.
const PATIENCE_FOR_OUTER_PAUSE: u8 = 200;

/// What is logged between a pause's start and its summary.
#[derive(Debug, Default)]
pub(super) struct Details {
    id: Option<GcId>,
    pub(super) phases: PhaseList,
    pub(super) spaces: SpaceList,
}

impl Details {
    fn reset(&mut self, id: Option<GcId>) {
        self.id = id;
        self.phases.clear();
        self.spaces.clear();
    }
}

/// A pause whose summary line has been read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub(super) pause: Pause,
    pub(super) heap: Option<Transition>,
    /// What it collects, if it is a collection of its own.
    pub(super) scope: Option<Scope>,
    /// The next summary may be that of a pause which encloses this one.
    pub(super) may_be_nested: bool,
    pub(super) losses: u64,
}

impl Summary {
    /// Serial and CMS up to JDK 12 log a full collection inside the young one that led to it, and
    /// CMS logs a scavenge inside the remark that asked for it.
    fn is_inside(&self, outer: &Pause) -> bool {
        let follows =
            outer.cycle.zip(self.pause.cycle).map(|(outer, inner)| inner.0.checked_sub(outer.0));
        self.may_be_nested
            && outer.extent.duration >= self.pause.extent.duration
            && match (outer.kind, self.pause.kind) {
                (PauseKind::Young, PauseKind::Full) => follows == Some(Some(1)),
                (PauseKind::FinalMark, PauseKind::Young) => matches!(follows, Some(Some(1..))),
                _ => false,
            }
    }
}

/// A pause that was announced and has not ended.
#[derive(Debug)]
struct Started {
    id: GcId,
    kind: PauseKind,
    if_unfinished: Damage,
}

#[derive(Debug, Default)]
pub(super) struct PauseTracker {
    /// Outermost first.
    started: Vec<Started>,
    details: Details,
    /// Waits for its CPU line, or to see whether it was nested.
    held: Option<Summary>,
    held_details: Details,
    /// How many more requests to settle the held pause outlasts.
    patience: u8,
    /// The id after the highest that a pause has had.
    next_id: u32,
    pub(super) last: Option<Pause>,
    pub(super) heap: HeapTracker,
    pub(super) safepoints: SafepointLog,
    pub(super) unlogged: UnloggedPauses,
}

impl PauseTracker {
    /// Where the detail lines of collection `id` are gathered.
    #[inline]
    pub(super) fn details_of(&mut self, id: GcId) -> &mut Details {
        if self.details.id != Some(id) {
            self.details.reset(Some(id));
        }
        &mut self.details
    }

    /// Whether a line with `id` can be a phase of a pause, as far as start lines show.
    pub(super) fn may_be_running(&self, id: GcId) -> bool {
        self.started.last().is_none_or(|started| started.id == id)
    }

    pub(super) fn start(&mut self, id: GcId, kind: PauseKind, facts: &Facts, out: &mut Writer<'_>) {
        let nests = |outer: &Started| match (outer.kind, kind) {
            (PauseKind::Young, PauseKind::Full) => id.0.checked_sub(outer.id.0) == Some(1),
            (PauseKind::FinalMark, PauseKind::Young) => true,
            _ => false,
        };
        if !matches!(self.started.as_slice(), [outer] if nests(outer)) {
            self.abandon_started(0, facts, out);
        }
        let if_unfinished = Damage::new(DamageKind::UnfinishedPause, 1, out.time, out.position);
        self.started.push(Started { id, kind, if_unfinished });
        self.details.reset(Some(id));
    }

    /// Takes a summary line. Returns false if it only repeats the one before.
    pub(super) fn end(
        &mut self,
        mut summary: Summary,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) -> bool {
        let announced =
            summary.pause.cycle.is_some_and(|id| self.close_start(id, facts, out).is_some());
        if !self.check_order(&summary.pause, out) {
            return false;
        }
        self.unlogged.pause(out);
        if self.details.id != summary.pause.cycle {
            self.details.reset(None);
        }
        self.details.phases.fit(summary.pause.extent.duration);
        if let Some(inner) = self.held.take_if(|held| held.is_inside(&summary.pause)) {
            self.details.phases.prepend(&mut self.held_details.phases);
            if inner.pause.kind == PauseKind::Full {
                (summary.pause.kind, summary.scope) = (PauseKind::Full, inner.scope);
            } else {
                std::mem::swap(&mut self.details.spaces, &mut self.held_details.spaces);
            }
        }
        self.release(facts, out);
        std::mem::swap(&mut self.details, &mut self.held_details);
        self.details.reset(None);
        // Without start lines, a full collection shows the young one around it by skipping its id.
        let id = summary.pause.cycle.map_or(0, |id| id.0);
        let seems_nested = summary.may_be_nested
            && !announced
            && (summary.pause.kind != PauseKind::Full || id > self.next_id);
        self.patience = if seems_nested { PATIENCE_FOR_OUTER_PAUSE } else { 1 };
        (self.held, self.next_id) = (Some(summary), self.next_id.max(id.saturating_add(1)));

        // Someone following the log should not wait for a CPU line that will never come.
        let cpu_may_follow =
            announced || facts.seen.contains(Signal::Cpu) || !facts.seen.contains(Signal::Pauses);
        facts.seen.insert(Signal::Pauses);
        if !cpu_may_follow || facts.is_mostly_concurrent() {
            self.settle(facts, out);
        }
        true
    }

    /// Takes `text` if it is a CPU line, and gives it to the pause it follows.
    pub(super) fn cpu(
        &mut self,
        id: GcId,
        text: &[u8],
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let mut cursor = after(text, b"User=")?;
        let user = cursor.decimal(SECOND)?;
        let system = cursor.eat(b"s Sys=").and_then(|()| cursor.decimal(SECOND))?;
        let real = cursor.eat(b"s Real=").and_then(|()| cursor.duration())?;
        if let Some(held) = self.held.as_mut().filter(|held| held.pause.cycle == Some(id)) {
            held.pause.cpu.get_or_insert(CpuTime::new(user, system, real));
            facts.seen.insert(Signal::Cpu);
            self.settle(facts, out);
        }
        Some(())
    }

    /// Pushes the held pause, unless one that encloses it may still come.
    pub(super) fn settle(&mut self, facts: &mut Facts, out: &mut Writer<'_>) {
        if self.held.is_some_and(|held| !held.may_be_nested) {
            self.release(facts, out);
        }
    }

    /// Pushes a pause that has waited, unless one that encloses it has been announced.
    pub(super) fn stop_waiting(&mut self, facts: &mut Facts, out: &mut Writer<'_>) {
        let began_before = |held: Summary| {
            self.started.first().is_some_and(|outer| Some(outer.id) < held.pause.cycle)
        };
        let is_enclosed = self.held.is_some_and(|held| held.may_be_nested && began_before(held));
        if self.patience == 0 && !is_enclosed {
            self.release(facts, out);
        }
        self.patience = self.patience.saturating_sub(1);
    }

    /// Pushes the held pause, with its cycle and heap sample.
    pub(super) fn release(&mut self, facts: &mut Facts, out: &mut Writer<'_>) {
        let Some(Summary { pause, heap, scope, losses, .. }) = self.held.take() else { return };
        let Details { phases, spaces, .. } = &mut self.held_details;
        if phases.phases.iter().any(|phase| phase.depth == 0) {
            facts.seen.insert(Signal::Phases);
        }
        if let Some(interval) = pause.extent.interval() {
            out.observe_pause(interval);
        }
        out.push(Record::Pause(pause, &phases.phases));
        self.safepoints.note_pause(pause.extent);
        if let Some(scope) = scope {
            out.cycle_of(&pause, scope);
        }
        if let Some(total) = heap {
            PauseSizes { total, spaces, scope, losses }.record(&pause, &mut self.heap, facts, out);
        }
    }

    pub(super) fn finish(&mut self, facts: &mut Facts, out: &mut Writer<'_>) {
        self.release(facts, out);
        self.abandon_started(0, facts, out);
        self.unlogged.finish(out);
    }

    /// Takes a summary line that cannot be read. When its pause ran is not known either.
    pub(super) fn lose(&mut self, id: GcId, facts: &Facts, out: &mut Writer<'_>) {
        let started =
            self.close_start(id, facts, out).and_then(|started| started.if_unfinished.time);
        push_gap(started.or_else(|| self.last?.extent.end()), out);
    }

    fn close_start(&mut self, id: GcId, facts: &Facts, out: &mut Writer<'_>) -> Option<Started> {
        let index = self.started.iter().position(|started| started.id == id)?;
        self.abandon_started(index + 1, facts, out);
        self.started.pop()
    }

    fn abandon_started(&mut self, from: usize, facts: &Facts, out: &mut Writer<'_>) {
        // Start lines alone are a choice of tags, not a loss.
        for started in self.started.drain(from..).filter(|_| facts.summaries) {
            out.earlier_damage(started.if_unfinished);
            push_gap(started.if_unfinished.time, out);
        }
    }

    /// Reports a pause that is out of order; returns false for one that was already counted.
    fn check_order(&mut self, pause: &Pause, out: &mut Writer<'_>) -> bool {
        let Some(last) = self.last.replace(*pause) else { return true };
        // ZGC may try to end marking twice in a millisecond.
        let may_repeat = pause.kind == PauseKind::FinalMark && pause.extent.duration < MILLISECOND;
        if (last.cycle, last.label, last.extent) == (pause.cycle, pause.label, pause.extent)
            && !may_repeat
        {
            out.damage(DamageKind::DuplicatePause, 1);
            return false;
        }
        if pause
            .extent
            .end()
            .zip(last.extent.end())
            .is_some_and(|(end, last)| end + ROUNDING < last)
        {
            out.damage(DamageKind::TimeBackwards, 1);
        }
        true
    }
}

/// Marks the time from `since` until now as holding a pause of unknown length.
fn push_gap(since: Option<Nanos>, out: &mut Writer<'_>) {
    if let Some((since, now)) = since.zip(out.time) {
        out.push(Record::Gap(Interval::new(since, now)));
    }
}
