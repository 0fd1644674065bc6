//! The cycles that are open, and what their phases say they did.

use std::collections::BTreeMap;

use gcscope_model::{Cycle, GcId, Name, Nanos, Outcome, Record, Scope, Signal};

use super::vocabulary::{Vocabulary, arguments};
use crate::capture::hit::Hit;
use crate::common::run::Writer;
use crate::common::signal_set::SignalSet;
use crate::emitted::details::COMPACT;
use crate::emitted::{Detail, Details, Meters, codes};

/// Bounds memory where the ends of cycles are lost.
const MAX_OPEN: usize = 64;

const CONCURRENT: u64 = 1;
const ABORTED: u64 = 2;

#[derive(Debug)]
struct OpenCycle {
    cycle: Cycle,
    details: Details,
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
    fn open(&mut self, id: GcId, out: &mut Writer<'_>) -> &mut OpenCycle {
        if self.open.len() == MAX_OPEN
            && !self.open.contains_key(&id)
            && let Some((_, oldest)) = self.open.pop_first()
        {
            self.write(oldest, out);
        }
        self.open.entry(id).or_insert_with(|| {
            let mut cycle =
                Cycle::new(Some(id), Scope::Unknown, out.intern(b"collection"), out.position);
            cycle.outcome = Outcome::Unfinished;
            OpenCycle { cycle, details: Details::default() }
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

    pub(super) fn detail(
        &mut self,
        detail: Detail,
        hit: &Hit<'_>,
        words: &mut Vocabulary,
        seen: &mut SignalSet,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let (id, mut values) = (words.cycle(hit.unsigned(0)?)?, [0; 5]);
        for (value, index) in values.iter_mut().zip(1..=detail.arguments()) {
            *value = hit.unsigned(index)?;
        }
        if let (Detail::PhaseWork, [COMPACT, _, bytes, reason, _]) = (detail, values) {
            let (bytes, reason) = (codes::size(bytes), words.name(reason, out));
            self.compacted = Some(Compacted { thread: hit.thread, bytes, reason });
        }
        detail.signal(values).into_iter().for_each(|signal| seen.insert(signal));
        self.open(id, out).details.take(id, detail, values, out)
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
        let readings = &mut self.open(words.cycle(id)?, out).details.readings;
        readings.add(after != 0, sizes, spaces, (time, pause));
        seen.insert(Signal::Heap);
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

    fn write(&mut self, OpenCycle { cycle, details }: OpenCycle, out: &mut Writer<'_>) {
        out.push(Record::Cycle(cycle));
        details.write(&cycle, &mut self.meters, out);
    }
}

fn describe(cycle: &mut Cycle, scope: u64, cause: u64, flags: u64, out: &mut Writer<'_>) {
    (cycle.scope, cycle.cause) = (codes::scope(scope), Some(codes::cause(cause, out)));
    (cycle.label, cycle.concurrent) =
        (out.intern(cycle.scope.name().as_bytes()), flags & CONCURRENT != 0);
}
