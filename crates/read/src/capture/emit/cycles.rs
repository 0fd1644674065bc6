//! The cycles that are open, and what their phases say they did.

use std::collections::BTreeMap;

use gcscope_model::{
    Cycle, GcId, IncidentKind, Name, Nanos, Outcome, Record, Scope, Signal, Tenuring,
};

use super::codes;
use super::heap::{Meters, Readings};
use super::marking::OpenMarking;
use super::vocabulary::{Vocabulary, arguments};
use crate::capture::hit::Hit;
use crate::run::Writer;
use crate::signal_set::SignalSet;

/// Bounds memory where the ends of cycles are lost.
const MOST_OPEN: usize = 64;

const CONCURRENT: u64 = 1;
const ABORTED: u64 = 2;

const COMPACT: u64 = 3;
const SCAVENGE: u64 = 5;
const REMEMBERED_SET_SCAN: u64 = 6;
const CARD_CLEANING: u64 = 7;
const TRACING: u64 = 8;

#[derive(Debug)]
pub(super) struct OpenCycle {
    cycle: Cycle,
    pub(super) marking: OpenMarking,
    readings: Readings,
}

/// What the phase that a thread is about to end has moved.
#[derive(Clone, Copy, Debug)]
pub(super) struct Compacted {
    pub(super) thread: u32,
    pub(super) bytes: Option<u64>,
    pub(super) reason: Name,
}

#[derive(Debug, Default)]
pub(super) struct Cycles {
    open: BTreeMap<GcId, OpenCycle>,
    meters: Meters,
    pub(super) compacted: Option<Compacted>,
}

impl Cycles {
    /// The cycle with this `id`, whose beginning the capture may lack.
    pub(super) fn open(&mut self, id: GcId, out: &mut Writer<'_>) -> &mut OpenCycle {
        if self.open.len() == MOST_OPEN
            && !self.open.contains_key(&id)
            && let Some((_, oldest)) = self.open.pop_first()
        {
            self.write(oldest, out);
        }
        self.open.entry(id).or_insert_with(|| {
            let mut cycle =
                Cycle::new(Some(id), Scope::Unknown, out.intern(b"collection"), out.position);
            cycle.outcome = Outcome::Unfinished;
            OpenCycle { cycle, marking: OpenMarking::default(), readings: Readings::default() }
        })
    }

    pub(super) fn begin(
        &mut self,
        hit: &Hit<'_>,
        words: &mut Vocabulary,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let [id, scope, cause, concurrent, time] = arguments(hit)?;
        let cycle = &mut self.open(words.cycle(id)?, out).cycle;
        describe(cycle, scope, cause, concurrent, out);
        cycle.start = Some(words.time(time, hit));
        Some(())
    }

    pub(super) fn end(
        &mut self,
        hit: &Hit<'_>,
        words: &mut Vocabulary,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let [id, scope, cause, flags, start, end] = arguments(hit)?;
        let id = words.cycle(id)?;
        let cycle = &mut self.open(id, out).cycle;
        describe(cycle, scope, cause, flags, out);
        cycle.outcome = if flags & ABORTED == 0 { Outcome::Completed } else { Outcome::Aborted };
        cycle.end = Some(words.time(end, hit));
        cycle.start = words.interval(start, end, hit).map(|interval| interval.start);
        let ended = self.open.remove(&id)?;
        self.write(ended, out);
        Some(())
    }

    pub(super) fn work(
        &mut self,
        hit: &Hit<'_>,
        words: &mut Vocabulary,
        seen: &mut SignalSet,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let [id, work, first, second, third, fourth] = arguments(hit)?;
        let id = words.cycle(id)?;
        match work {
            COMPACT => {
                let (bytes, reason) = (codes::size(second), words.name(third, out));
                self.compacted = Some(Compacted { thread: hit.thread, bytes, reason });
            }
            SCAVENGE => {
                out.push(Record::Tenuring(Tenuring::new(
                    out.time,
                    Some(id),
                    first.try_into().ok()?,
                )));
                seen.insert(Signal::Tenuring);
                if fourth > 0 {
                    out.incident(IncidentKind::PromotionFailure, Some(id));
                }
                self.open(id, out).readings.promote(codes::size(third)?);
            }
            REMEMBERED_SET_SCAN | CARD_CLEANING | TRACING => {
                let cards = (work == CARD_CLEANING).then_some(first);
                self.open(id, out).marking.take_final_work(cards, third);
            }
            _ => {}
        }
        Some(())
    }

    pub(super) fn space(
        &mut self,
        hit: &Hit<'_>,
        words: &mut Vocabulary,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let [id, _, space, used, capacity] = arguments(hit)?;
        let sizes = codes::size(used).zip(codes::size(capacity))?;
        self.open(words.cycle(id)?, out).readings.add_space(codes::space(space), sizes);
        Some(())
    }

    pub(super) fn heap(
        &mut self,
        hit: &Hit<'_>,
        words: &mut Vocabulary,
        pause: Option<Nanos>,
        seen: &mut SignalSet,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let [id, after, used, capacity, time, spaces] = arguments(hit)?;
        let (sizes, time) = (codes::size(used).zip(codes::size(capacity))?, words.time(time, hit));
        let readings = &mut self.open(words.cycle(id)?, out).readings;
        readings.add(after != 0, sizes, spaces, (time, pause));
        seen.insert(Signal::Heap);
        if spaces > 0 {
            seen.insert(Signal::Spaces);
        }
        Some(())
    }

    /// Notes that hits are missing, so that nothing is measured across them.
    pub(super) fn interrupt(&mut self) {
        self.compacted = None;
        self.meters.interrupt();
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        for mut open in std::mem::take(&mut self.open).into_values() {
            open.cycle.end = out.time.filter(|_| open.cycle.concurrent);
            self.write(open, out);
        }
        self.interrupt();
    }

    fn write(&mut self, OpenCycle { cycle, marking, readings }: OpenCycle, out: &mut Writer<'_>) {
        out.push(Record::Cycle(cycle));
        marking.write(&cycle, out);
        self.meters.write(&cycle, readings, out);
    }
}

fn describe(cycle: &mut Cycle, scope: u64, cause: u64, flags: u64, out: &mut Writer<'_>) {
    (cycle.scope, cycle.cause) = (codes::scope(scope), Some(codes::cause(cause, out)));
    (cycle.label, cycle.concurrent) =
        (out.intern(cycle.scope.name().as_bytes()), flags & CONCURRENT != 0);
}
