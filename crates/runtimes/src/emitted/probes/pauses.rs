//! Pauses and phases.

use gcscope_model::{
    Cause, Compaction, ConcurrentPhase, CpuTime, Damage, DamageKind, Extent, Interval, Nanos,
    Pause, Phase, Position, Record, Safepoint, Signal,
};

use super::cycles::Cycles;
use super::vocabulary::{Vocabulary, arguments, duration};
use crate::capture::hit::Hit;
use crate::common::plausible::MAX_PHASES;
use crate::common::run::Writer;
use crate::common::signal_set::SignalSet;
use crate::emitted::codes;

#[derive(Debug)]
struct Open {
    start: Nanos,
    /// How long it is known to have lasted.
    reached: Nanos,
    /// `None` if only its phases show it.
    cause: Option<Cause>,
    position: Position,
}

#[derive(Debug, Default)]
pub(super) struct Pauses {
    open: Option<Open>,
    phases: Vec<Phase>,
    /// The start of a pause as its probes state it, and how long its threads took to stop.
    wait: Option<(u64, Nanos)>,
}

impl Pauses {
    pub(super) fn open_since(&self) -> Option<Nanos> {
        self.open.as_ref().map(|open| open.start)
    }

    pub(super) fn begin(
        &mut self,
        hit: &Hit<'_>,
        words: &mut Vocabulary,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let [_, _, cause, time] = arguments(hit)?;
        self.abandon(out);
        let (start, cause) = (words.time(time, hit), Some(codes::cause(cause, out)));
        self.open = Some(Open { start, reached: start, cause, position: out.position });
        Some(())
    }

    pub(super) fn safepoint(&mut self, hit: &Hit<'_>) -> Option<()> {
        let [_, wait, start] = arguments(hit)?;
        self.wait = Some((start, duration(wait)?));
        Some(())
    }

    pub(super) fn end(
        &mut self,
        hit: &Hit<'_>,
        words: &mut Vocabulary,
        lossy_until: Option<Nanos>,
        seen: &mut SignalSet,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let [cycle, kind, start, end, user, system] = arguments(hit)?;
        let Some(interval) = words.interval(start, end, hit) else {
            self.open = None;
            self.phases.clear();
            return None;
        };
        if self.open.as_ref().is_some_and(|open| open.start < interval.start) {
            // This pause lost its beginning, and the one before lost its end.
            self.open.iter_mut().for_each(|open| open.reached = open.start);
            self.report_open(out);
        }
        let cause = self.open.take().and_then(|open| open.cause);
        let mut phases = std::mem::take(&mut self.phases);
        if cause.is_none() && lossy_until.is_none() {
            // It began before the recording did.
            out.damage(DamageKind::UnfinishedPause, 1);
            out.push(Record::Gap(interval));
            return Some(());
        }
        let (kind, length) = (codes::pause(kind), interval.length());
        let label = out.intern(kind.name().as_bytes());
        let mut pause = Pause::new(
            Extent::starting_at(Some(interval.start), length),
            kind,
            label,
            out.position,
        );
        (pause.cause, pause.cycle) = (cause, words.cycle(cycle));
        if let Some((user, system)) = duration(user).zip(duration(system)) {
            pause.cpu = Some(CpuTime::new(user, system, length));
            seen.insert(Signal::Cpu);
        }
        phases.retain(|phase| phase.extent.start >= Some(interval.start));
        phases.sort_by_key(|phase| (phase.extent.start, phase.depth));
        out.push(Record::Pause(pause, &phases));
        if let Some((_, wait)) = self.wait.take().filter(|&(of, _)| of == start) {
            let stopped = Extent::ending_at(Some(interval.end), wait + length);
            let mut safepoint = Safepoint::new(stopped, out.position);
            (safepoint.time_to_safepoint, safepoint.paused) = (Some(wait), length);
            (safepoint.operation, safepoint.for_gc) = (Some(label), true);
            out.push(Record::Safepoint(safepoint));
            seen.insert(Signal::Safepoints);
        }
        Some(())
    }

    pub(super) fn phase(
        &mut self,
        hit: &Hit<'_>,
        words: &mut Vocabulary,
        cycles: &mut Cycles,
        seen: &mut SignalSet,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let [cycle, name, depth, concurrent, start, end] = arguments(hit)?;
        let moved = cycles.compacted.take_if(|moved| moved.thread == hit.thread);
        let Some(interval) = words.interval(start, end, hit) else {
            out.damage(DamageKind::TimeBackwards, 1);
            return Some(());
        };
        let (cycle, name, depth) =
            (words.cycle(cycle), words.name(name, out), depth.try_into().ok()?);
        let Interval { start, end, .. } = interval;
        let extent = Extent::starting_at(Some(start), interval.length());
        if let Some(moved) = moved {
            let mut compaction = Compaction::new(Some(end), extent.duration, out.position);
            (compaction.cycle, compaction.moved, compaction.reason) =
                (cycle, moved.bytes, Some(moved.reason));
            out.push(Record::Compaction(compaction));
        }
        if concurrent != 0 {
            let mut phase = ConcurrentPhase::new(extent, name, cycle, out.position);
            phase.depth = depth;
            out.push(Record::ConcurrentPhase(phase));
        } else if self.phases.len() <= MAX_PHASES {
            let unannounced = Open { start, reached: end, cause: None, position: out.position };
            self.open.get_or_insert(unannounced).reached = end;
            self.phases.push(Phase::new(extent, name, depth));
            seen.insert(Signal::Phases);
        }
        Some(())
    }

    /// Reports a pause whose end will not come.
    pub(super) fn abandon(&mut self, out: &mut Writer<'_>) {
        self.report_open(out);
        self.phases.clear();
    }

    fn report_open(&mut self, out: &mut Writer<'_>) {
        if let Some(Open { start, reached, position, .. }) = self.open.take() {
            out.earlier_damage(Damage::new(DamageKind::UnfinishedPause, 1, Some(start), position));
            out.push(Record::Gap(Interval::new(start, reached)));
        }
    }
}
