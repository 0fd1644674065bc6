//! ZGC's cycles. In generational mode a major cycle stays open across minor ones.

use std::num::NonZeroU64;

use gcscope_model::{
    Cause, Cycle, Extent, GcId, HeapSample, Nanos, Outcome, Record, Scope, Signal, Space, SpaceUse,
};

use super::facts::{Facts, Family};
use super::timed::{Timed, Transition, groups};
use super::zgc_table::Tables;
use crate::common::flow::Reading;
use crate::common::run::Writer;
use crate::hotspot::cause;
use crate::hotspot::heap::HeapTracker;

/// A major and a minor cycle; any more have lost their last line.
const MAX_OPEN: usize = 2;

#[derive(Debug)]
struct OpenCycle {
    id: GcId,
    /// `None` until a line names the cycle.
    cycle: Option<Cycle>,
    start: Option<Nanos>,
    /// It began while another was freeing memory.
    overlapped: bool,
    paused: bool,
    tables: Tables,
}

#[derive(Debug, Default)]
pub(super) struct ZgcCycles {
    open: Vec<OpenCycle>,
}

/// What a collection's last line is read with.
pub(super) struct Context<'a> {
    pub(super) heap: &'a mut HeapTracker,
    pub(super) facts: &'a mut Facts,
    pub(super) losses: u64,
}

/// `text` without generational ZGC's `Y: `, `y: ` or `O: `, if it has one.
#[inline]
pub(super) fn strip_generation(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'Y' | b'y' | b'O', b':', b' ', rest @ ..] => Some(rest),
        _ => None,
    }
}

/// The scope of the cycle that `text` begins or ends, if it does.
#[inline]
pub(super) fn cycle_scope(text: &[u8]) -> Option<Scope> {
    if text.starts_with(b"Minor Collection (") {
        return Some(Scope::Young);
    }
    (text.starts_with(b"Major Collection (") || text.starts_with(b"Garbage Collection ("))
        .then_some(Scope::Whole)
}

impl ZgcCycles {
    /// Takes the first or last line of a cycle. For one that ran whole within the log, returns
    /// whether its pauses were logged.
    pub(super) fn cycle_line(
        &mut self,
        id: GcId,
        scope: Scope,
        text: &[u8],
        context: Context<'_>,
        out: &mut Writer<'_>,
    ) -> Option<bool> {
        context.facts.suggest(Family::Zgc);
        context.facts.generational = Some(text.starts_with(b"M"));
        context.facts.seen.insert(Signal::Concurrent);
        let line = Timed::parse(text);
        let (at, reason) = groups(line.name).next()?;
        let mut cycle =
            Cycle::new(Some(id), scope, out.intern(text[..at].trim_ascii_end()), out.position);
        (cycle.concurrent, cycle.cause) = (true, Some(cause::named(reason, out)));

        let aborted = text.ends_with(b" Aborted");
        if line.is_bare && !aborted {
            // The line that ends a cycle of the same scope was lost.
            while let Some(index) =
                self.open.iter().position(|open| open.cycle.is_some_and(|open| open.scope == scope))
            {
                self.open.remove(index).give_up(None, out);
            }
            let overlapped = self.open.iter().any(|open| open.id != id);
            let open = self.find_or_open(id, out);
            (open.cycle, open.start, open.overlapped) = (Some(cycle), out.time, overlapped);
            return None;
        }
        context.facts.summaries = true;
        let open =
            self.open.iter().position(|open| open.id == id).map(|index| self.open.remove(index));
        let open = open.unwrap_or_else(|| OpenCycle::new(id));
        cycle.start = open.start.or_else(|| Extent::ending_at(out.time, line.duration?).start);
        cycle.end = out.time;
        cycle.outcome = if aborted { Outcome::Aborted } else { Outcome::Completed };
        out.push(Record::Cycle(cycle));
        // Only generational mode announces its cycles at every level.
        let seen_whole = !aborted && (open.cycle.is_some() || !text.starts_with(b"M"));
        match line.heap {
            Some(sizes) => open.record_heap(&cycle, sizes, context, out),
            None => context.heap.allocation.interrupt(),
        }
        seen_whole.then_some(open.paused)
    }

    /// Notes a pause of cycle `id`, and returns the cycle's cause.
    pub(super) fn pause(
        &mut self,
        id: GcId,
        begins_marking: Option<Nanos>,
        out: &mut Writer<'_>,
    ) -> Option<Cause> {
        let open = self.find_or_open(id, out);
        (open.start, open.paused) = (open.start.or(begins_marking), true);
        open.cycle?.cause
    }

    pub(super) fn table_line(&mut self, id: GcId, text: &[u8], out: &mut Writer<'_>) -> Option<()> {
        self.find_or_open(id, out).tables.read(text)
    }

    /// Takes the line that ends the young part of a cycle. Young collections never overlap, so
    /// their generation gives allocation whatever the old one is doing.
    pub(super) fn young_ended(
        &mut self,
        id: GcId,
        line: &Timed<'_>,
        context: Context<'_>,
        out: &mut Writer<'_>,
    ) {
        let young = self.find_or_open(id, out).tables.young;
        let (Some(duration), Some((before, after))) = (line.duration, young.before_and_after)
        else {
            return;
        };
        let start = Extent::ending_at(out.time, duration).start;
        let reading = Reading {
            start,
            end: out.time,
            before,
            after,
            allocated_during: young.allocated,
            losses: context.losses,
        };
        if !context.facts.seen.contains(Signal::Spaces) {
            context.facts.seen.insert(Signal::Spaces);
            context.heap.allocation.interrupt();
        }
        context.heap.allocation.measure(reading, out);
        context.heap.promotion.measure(reading, young.promoted, out);
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        for open in self.open.drain(..) {
            open.give_up(out.time, out);
        }
    }

    fn find_or_open(&mut self, id: GcId, out: &mut Writer<'_>) -> &mut OpenCycle {
        let index = self.open.iter().position(|open| open.id == id).unwrap_or_else(|| {
            if self.open.len() > MAX_OPEN {
                let unnamed = self.open.iter().position(|open| open.cycle.is_none());
                self.open.remove(unnamed.unwrap_or(0)).give_up(None, out);
            }
            self.open.push(OpenCycle::new(id));
            self.open.len() - 1
        });
        &mut self.open[index]
    }
}

impl OpenCycle {
    fn new(id: GcId) -> Self {
        Self {
            id,
            cycle: None,
            start: None,
            overlapped: false,
            paused: false,
            tables: Tables::default(),
        }
    }

    fn give_up(self, end: Option<Nanos>, out: &mut Writer<'_>) {
        if let Some(mut cycle) = self.cycle {
            (cycle.outcome, cycle.start, cycle.end) = (Outcome::Unfinished, self.start, end);
            out.push(Record::Cycle(cycle));
        }
    }

    fn record_heap(
        &self,
        cycle: &Cycle,
        sizes: Transition,
        context: Context<'_>,
        out: &mut Writer<'_>,
    ) {
        let Tables { heap, young, old, metaspace, .. } = &self.tables;
        let Transition { before, after, .. } = sizes;
        let mut sample = HeapSample::new(before, after, out.position);
        (sample.start, sample.end, sample.cycle) = (cycle.start, cycle.end, cycle.id);
        sample.peak = sample.peak.max(heap.peak.unwrap_or(0));
        sample.committed = heap.committed.and_then(NonZeroU64::new);
        sample.follows_old_collection = cycle.scope == Scope::Whole;
        let both_generations = young.live.zip(old.live).map(|(young, old)| young + old);
        // The tables round down to mebibytes, so 0M is less than one.
        sample.live =
            heap.live.or(both_generations).and_then(|live| NonZeroU64::new(live.max(1 << 20)));

        let rest_of_heap = young
            .before_and_after
            .map(|young| (before.saturating_sub(young.0), after.saturating_sub(young.1)));
        let generation = |space, sizes: Option<(u64, u64)>| {
            sizes.map(|(before, after)| SpaceUse::new(space, before, after, None))
        };
        let found = [
            generation(Space::Young, young.before_and_after),
            generation(Space::Old, old.before_and_after.or(rest_of_heap)),
            metaspace
                .map(|(used, committed)| SpaceUse::new(Space::Metaspace, used, used, committed)),
        ];
        let mut spaces = [SpaceUse::new(Space::Young, 0, 0, None); 3];
        let count = spaces
            .iter_mut()
            .zip(found.into_iter().flatten())
            .map(|(slot, space)| *slot = space)
            .count();
        out.push(Record::Heap(sample, &spaces[..count]));
        context.facts.seen.insert(Signal::Heap);

        if !context.facts.seen.contains(Signal::Spaces) {
            if self.overlapped {
                context.heap.allocation.interrupt();
            }
            // Not the table's `Allocated`, in which JDK 11 counts the collector's own copies.
            let allocated_during =
                heap.reclaimed.map(|reclaimed| (after + reclaimed).saturating_sub(before));
            let (start, end, losses) = (cycle.start, cycle.end, context.losses);
            context
                .heap
                .allocation
                .measure(Reading { start, end, before, after, allocated_during, losses }, out);
        }
    }
}
