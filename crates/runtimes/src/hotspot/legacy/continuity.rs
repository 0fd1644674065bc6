//! Finds collections that are missing from the log. These logs have no usable GC ids, but each
//! pause must find the heap as the one before left it, or fuller.

use gcscope_model::{
    CauseKind, Damage, DamageKind, Interval, Nanos, Pause, PauseKind, Record, SpaceUse,
};

use super::draft::HeapFigures;
use super::facts::Facts;
use super::growth::{Gain, Growth, ROUNDING};
use super::token::Family;
use crate::common::run::Writer;

/// G1 rounds to mebibytes, and its count of use is not exact.
const G1_ROUNDING: u64 = 2 << 20;

/// What one pause left behind.
#[derive(Clone, Copy, Debug)]
struct Left {
    end: Option<Nanos>,
    total: u64,
    capacity: Option<u64>,
    old: Option<u64>,
    survivors: Option<u64>,
    /// The run's count of damage at the time.
    losses: u64,
}

/// Whether CMS may be freeing objects between pauses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Sweep {
    #[default]
    Unknown,
    Running,
    /// The next this many pauses may still have begun, or follow one that began, while it ran.
    Ending(u8),
    Idle,
}

#[derive(Debug, Default)]
pub(super) struct Continuity {
    last: Option<Left>,
    sweep: Sweep,
    growth: Growth,
    /// Parallel goes on to a full collection after a young one with certain causes.
    full_is_due: Option<Damage>,
}

impl Continuity {
    pub(super) fn note_sweep(&mut self, has_ended: bool) {
        self.sweep = if has_ended { Sweep::Ending(2) } else { Sweep::Running };
    }

    /// Takes each pause in turn, with what it says of the `old` generation.
    pub(super) fn pause(
        &mut self,
        pause: &Pause,
        figures: &HeapFigures,
        old: Option<SpaceUse>,
        facts: &Facts,
        out: &mut Writer<'_>,
    ) {
        if let Some(damage) = self.full_is_due.take().filter(|_| pause.kind != PauseKind::Full) {
            out.earlier_damage(damage);
        }
        let leads_to_full = |kind| matches!(kind, CauseKind::Explicit | CauseKind::Metaspace);
        if pause.kind == PauseKind::Young
            && facts.is(Family::Parallel)
            && pause.cause.is_some_and(|cause| leads_to_full(cause.kind))
        {
            self.full_is_due = Some(missing(pause.extent.end(), pause));
        }
        // Use of the whole heap falls only if a sweep frees more than fills the young generation.
        let starts_idle = out.run.info.started || old.is_none_or(|old| old.before == 0);
        let is_steady = self.is_steady(pause, starts_idle, facts);
        if matches!(pause.kind, PauseKind::InitialMark | PauseKind::FinalMark | PauseKind::Other) {
            return;
        }
        let survivors = figures.eden_and_survivors.map(|[_, survivors]| survivors);
        let last = self.last.take().filter(|last| last.losses == out.run.damage_seen);
        let Some(total) = figures.total else { return };
        let is_changed = |last: &Left| match (last.survivors.zip(survivors), last.old.zip(old)) {
            (Some((left, found)), _) => left != found.before,
            _ if facts.is(Family::G1) => {
                !total.coarse && total.before + G1_ROUNDING + last.total / 16 < last.total
            }
            (_, Some((left, found))) => found.before + ROUNDING < left,
            _ => total.before + ROUNDING < last.total,
        };
        if let Some(last) = last
            && let Some((from, to)) = last.end.zip(pause.extent.start)
            && !(facts.is(Family::G1) || facts.is(Family::Shenandoah))
        {
            let bytes = total.before.saturating_sub(last.total);
            let of_old =
                |(left, found): (u64, SpaceUse)| Gain::Old(found.before.saturating_sub(left));
            let whole = Gain::Whole { bytes, capacity: last.capacity };
            self.growth.take(
                last.old.zip(old).map_or(whole, of_old),
                Interval::new(from, to),
                pause,
            );
        }
        if let Some(last) = last.filter(|last| is_steady && is_changed(last)) {
            out.earlier_damage(missing(last.end, pause));
            if let Some((from, to)) = last.end.zip(pause.extent.start) {
                out.push(Record::Gap(Interval::new(from, to)));
            }
        }
        let survivors = survivors.map(|survivors| survivors.after);
        self.last = Some(Left {
            end: pause.extent.end(),
            total: total.after,
            capacity: total.capacity,
            old: old.map(|old| old.after),
            survivors,
            losses: out.run.damage_seen,
        });
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        self.full_is_due.take().into_iter().for_each(|damage| out.earlier_damage(damage));
        self.growth.finish(out);
    }

    /// Whether nothing but a pause can have freed memory since the last collection.
    fn is_steady(&mut self, pause: &Pause, starts_idle: bool, facts: &Facts) -> bool {
        if [Family::Parallel, Family::Tenured, Family::G1].into_iter().any(|it| facts.is(it)) {
            return true;
        }
        let was_idle = self.sweep == Sweep::Idle;
        self.sweep = match (pause.kind, self.sweep) {
            (PauseKind::FinalMark | PauseKind::Other, _) => Sweep::Running,
            (PauseKind::InitialMark, Sweep::Idle) | (PauseKind::Full, _) => Sweep::Idle,
            (PauseKind::InitialMark, _) => Sweep::Ending(1),
            (_, Sweep::Ending(1)) => Sweep::Idle,
            (_, Sweep::Ending(more)) => Sweep::Ending(more - 1),
            (_, Sweep::Unknown) if starts_idle => Sweep::Idle,
            (_, same) => same,
        };
        was_idle && !facts.is(Family::Shenandoah)
    }
}

fn missing(time: Option<Nanos>, beside: &Pause) -> Damage {
    Damage::new(DamageKind::MissingPause, 1, time, beside.position)
}
