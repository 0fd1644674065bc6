//! Finds pauses whose own lines were filtered out or dropped, while other lines with the same GC
//! id remain. A gap in the ids does not show those.

use gcscope_model::{Damage, DamageKind, GcId, Interval, Nanos, PauseKind, Record};

use super::facts::{Facts, Family};
use crate::common::run::Writer;
use crate::hotspot::stages::Stages;

/// A collection is named by one of its lines before this many later ones have begun.
const PATIENCE: u32 = 4;
/// A major cycle of ZGC and the minor one inside it.
const MAX_CYCLES: usize = 2;
/// Remark and cleanup.
const G1_CYCLE_PAUSES: u8 = 2;

/// A collection of which only details have been seen.
#[derive(Debug)]
struct Unnamed {
    id: GcId,
    damage: Damage,
    /// When the next collection began.
    until: Option<Nanos>,
}

#[derive(Debug)]
struct G1Cycle {
    id: GcId,
    pauses: u8,
    /// Where it ended short of a pause, and how many pauses have followed that.
    ended: Option<(Damage, u8)>,
}

#[derive(Debug, Default)]
pub(super) struct MissingPauses {
    unnamed: Vec<Unnamed>,
    /// The one seen most recently is last.
    cycles: Vec<(GcId, Stages)>,
    g1_cycle: Option<G1Cycle>,
    /// The last line about a pause was the one with its CPU times.
    has_cpu: bool,
}

fn missing_here(out: &Writer<'_>) -> Damage {
    Damage::new(DamageKind::MissingPause, 1, out.time, out.position)
}

impl MissingPauses {
    /// Notes the first line of the next collection.
    #[inline]
    pub(super) fn begin(&mut self, id: GcId, facts: &Facts, out: &mut Writer<'_>) {
        if let Some(last) = self.unnamed.last_mut() {
            last.until = last.until.or(out.time);
            self.report_before(id.0.saturating_sub(PATIENCE), facts, out);
        }
        self.unnamed.push(Unnamed { id, damage: missing_here(out), until: None });
    }

    /// Notes a line that names a pause or a cycle. Returns whether it is the first of its id to.
    #[inline]
    pub(super) fn name(&mut self, id: GcId) -> bool {
        let index = self.unnamed.iter().rposition(|unnamed| unnamed.id == id);
        index.map(|index| self.unnamed.remove(index)).is_some()
    }

    /// Notes a line that begins or ends a pause.
    #[inline]
    pub(super) fn pause(&mut self, id: GcId, kind: PauseKind) {
        match kind {
            PauseKind::Young | PauseKind::Mixed => _ = self.name(id),
            _ => self.cycle(id).pause(),
        }
        self.has_cpu = false;
        // A full collection ends G1's cycle early.
        self.g1_cycle.take_if(|_| kind == PauseKind::Full);
    }

    /// Notes a line of CPU times, of which G1 logs one after each pause.
    pub(super) fn cpu(&mut self, id: GcId, facts: &Facts, out: &mut Writer<'_>) {
        let is_repeated = std::mem::replace(&mut self.has_cpu, true);
        if is_repeated
            && facts.is(Family::G1)
            && facts.summaries
            && !self.unnamed.iter().any(|it| it.id == id)
        {
            out.damage(DamageKind::MissingPause, 1);
            self.g1_cycle = None;
        }
    }

    /// Notes a pause that has ended, or whose last line cannot be read.
    #[inline]
    pub(super) fn pause_ended(&mut self, id: GcId, out: &mut Writer<'_>) {
        let Some(cycle) = &mut self.g1_cycle else { return };
        match &mut cycle.ended {
            None => cycle.pauses = cycle.pauses.saturating_add(u8::from(cycle.id == id)),
            // A JVM that exits also ends the cycle early, and may collect once more meanwhile.
            Some((_, later @ 0)) => *later = 1,
            Some((damage, _)) => {
                out.earlier_damage(*damage);
                self.g1_cycle = None;
            }
        }
    }

    /// Notes the line that begins or, if it `has_ended`, ends one of G1's marking cycles.
    pub(super) fn g1_cycle(&mut self, id: GcId, has_ended: bool, out: &Writer<'_>) {
        if !has_ended {
            self.g1_cycle.get_or_insert(G1Cycle { id, pauses: 0, ended: None });
        } else if let Some(cycle) = self.g1_cycle.take_if(|cycle| cycle.ended.is_none())
            && cycle.id == id
            && cycle.pauses < G1_CYCLE_PAUSES
        {
            self.g1_cycle = Some(G1Cycle { ended: Some((missing_here(out), 0)), ..cycle });
        }
    }

    /// The stages of the cycle that a line names.
    pub(super) fn cycle(&mut self, id: GcId) -> &mut Stages {
        let is_new = self.name(id);
        let index = self.cycles.iter().position(|(known, _)| *known == id);
        let fresh = if is_new { Stages::from_start() } else { Stages::default() };
        let cycle = index.map_or((id, fresh), |index| self.cycles.remove(index));
        if self.cycles.len() == MAX_CYCLES {
            self.cycles.remove(0);
        }
        self.cycles.push(cycle);
        let last = self.cycles.len() - 1;
        &mut self.cycles[last].1
    }

    pub(super) fn finish(&mut self, facts: &Facts, out: &mut Writer<'_>) {
        self.report_before(u32::MAX, facts, out);
    }

    fn report_before(&mut self, limit: u32, facts: &Facts, out: &mut Writer<'_>) {
        let overdue = self.unnamed.extract_if(.., |unnamed| unnamed.id.0 < limit);
        // Details alone are a choice of tags, not a loss.
        for Unnamed { damage, until, .. } in overdue.filter(|_| facts.summaries) {
            out.earlier_damage(damage);
            if let Some((from, to)) = damage.time.zip(until.or(out.time)) {
                out.push(Record::Gap(Interval::new(from, to)));
            }
        }
    }
}
