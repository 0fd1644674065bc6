//! When marking begins, how it is paid for, and how it ends. This runs on the program's thread.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use gcscope_emit::{
    AbortReason, CardCleaningReason, Cause, Counter, Cycle, Emitter, Ending, Figure, KickoffReason,
    MarkingStats, MmuTracker, Mode, Name, Pause, PauseKind, Phase, Scope, Work,
};

use crate::heap::{self, Heap, OBJECT_BYTES, OBJECTS, Reference};
use crate::marker::Marker;

/// Tax falls due after this many allocations.
const BATCH: usize = 32;
/// Clearing one object's mark counts as a byte of work.
const INITIAL_WORK: u64 = OBJECTS as u64;

pub(crate) struct Collector<'a> {
    emitter: &'a Emitter,
    marker: &'a Marker<'a>,
    stats: &'a MarkingStats,
    pub(crate) heap: &'a Heap,
    pub(crate) roots: Vec<Reference>,
    pub(crate) collections: u32,
    /// After this many collections the program ends, so no more marking begins.
    pub(crate) wanted: u32,
    free: Vec<Reference>,
    /// The concurrent cycle under way, with its concurrent phase.
    marking: Option<(Phase<'a>, Cycle<'a>)>,
    /// How many objects have had their marks cleared for it.
    unmarked: usize,
    tracker: MmuTracker,
    last_pause: Duration,
    starved: bool,
    phase_names: [Name; 4],
}

impl<'a> Collector<'a> {
    pub(crate) fn new(
        emitter: &'a Emitter,
        marker: &'a Marker<'a>,
        tracker: MmuTracker,
        starved: bool,
        wanted: u32,
    ) -> Self {
        marker.stats.set(Figure::InitialWork, INITIAL_WORK);
        marker.stats.set(Figure::KickoffThreshold, if starved { 16 << 10 } else { 0 });
        let collector = Self {
            emitter,
            marker,
            stats: &marker.stats,
            heap: marker.heap,
            roots: Vec::new(),
            collections: 0,
            wanted,
            free: (0..OBJECTS).collect(),
            marking: None,
            unmarked: 0,
            tracker,
            last_pause: Duration::ZERO,
            starved,
            phase_names: ["concurrent mark", "card-cleaning", "mark", "sweep"].map(Name::new),
        };
        collector.plan(heap::BYTES / 4);
        collector
    }

    pub(crate) fn allocate(&mut self, value: u32) -> Reference {
        if self.free.is_empty() {
            self.collect_for_lack_of_room();
        } else if self.free.len().is_multiple_of(BATCH) {
            self.advance();
        }
        let object = self.free.pop().expect("the program keeps more than the heap holds");
        self.heap.initialize(object, value);
        object
    }

    /// Bytes of marking work for each byte allocated.
    fn tax_rate(&self) -> u64 {
        if self.starved { 1 } else { 4 }
    }

    /// Sets the thresholds so that tax alone would finish marking with most of them to spare.
    fn plan(&self, live: u64) {
        self.stats.set(Figure::TraceTarget, live);
        if !self.starved {
            self.stats.set(Figure::KickoffThreshold, 4 * (INITIAL_WORK + live) / self.tax_rate());
        }
        self.stats
            .set(Figure::CardCleaningThreshold, self.stats.figure(Figure::KickoffThreshold) / 2);
    }

    /// Pays the tax on a batch of allocations, and moves on to the next mode when it is time.
    fn advance(&mut self) {
        let (stats, marker) = (self.stats, self.marker);
        let free = self.free.len() as u64 * OBJECT_BYTES;
        stats.set(Figure::RemainingFree, free);
        let due = BATCH as u64 * OBJECT_BYTES * self.tax_rate();
        let pay = || {
            stats.record_tax(
                due,
                marker.work(due, Counter::MutatorTraced, Counter::MutatorCardCleaned),
            )
        };
        match stats.mode() {
            Mode::Off if self.collections >= self.wanted => {}
            Mode::Off if free <= stats.figure(Figure::KickoffThreshold) => self.kick_off(),
            Mode::InitRunning => {
                let from = self.unmarked;
                self.unmarked = OBJECTS.min(from + due as usize);
                self.heap.unmark(from..self.unmarked);
                stats.record_tax(due, (self.unmarked - from) as u64);
                if self.unmarked == OBJECTS {
                    self.switch(Mode::InitRunning, Mode::InitComplete);
                }
            }
            Mode::InitComplete => {
                self.switch(Mode::InitComplete, Mode::RootTracing);
                stats.set(Figure::ThreadsToScan, 1);
                self.roots.iter().for_each(|&root| marker.shade(root));
                stats.add(Counter::ThreadsScanned, 1);
                self.switch(Mode::RootTracing, Mode::TraceOnly);
            }
            Mode::TraceOnly => {
                pay();
                if stats.is_mode_complete(Mode::RootTracing) && marker.is_stack_empty() {
                    self.start_cleaning(CardCleaningReason::TracingCompleted);
                } else if free <= stats.figure(Figure::CardCleaningThreshold) {
                    self.start_cleaning(CardCleaningReason::Threshold);
                }
            }
            Mode::CleanTrace => {
                pay();
                if marker.is_exhausted() {
                    self.switch(Mode::CleanTrace, Mode::Exhausted);
                }
            }
            // The final pause waits until one as long as the last fits the goal.
            Mode::Exhausted
                if self.tracker.delay(self.emitter.now(), self.last_pause).is_zero() =>
            {
                self.collect(Ending::Completed);
            }
            _ => {}
        }
    }

    fn switch(&self, from: Mode, to: Mode) {
        self.stats.complete_mode(from);
        assert!(self.stats.switch_mode(from, to), "only this thread switches modes");
    }

    fn kick_off(&mut self) {
        self.stats.set_kickoff_reason(KickoffReason::Threshold);
        let cycle = self.emitter.concurrent_cycle(Scope::Whole, Cause::Heuristic);
        cycle.kickoff(self.stats, &usage(&self.free));
        self.marker.cycle.store(cycle.id(), SeqCst);
        self.marking = Some((cycle.concurrent_phase(self.phase_names[0]), cycle));
        self.unmarked = 0;
        self.switch(Mode::Off, Mode::InitRunning);
    }

    fn start_cleaning(&self, reason: CardCleaningReason) {
        self.stats.set_card_cleaning_reason(reason);
        self.marker.rewind_cards();
        self.switch(Mode::TraceOnly, Mode::CleanTrace);
    }

    fn collect_for_lack_of_room(&mut self) {
        if self.stats.mode() >= Mode::TraceOnly {
            return self.collect(Ending::Halted);
        }
        self.collect(Ending::Aborted(AbortReason::InsufficientProgress));
        self.stats.set(Figure::KickoffThreshold, self.stats.figure(Figure::KickoffThreshold) * 4);
    }

    /// Stops the world, and finishes the marking or does it all again.
    fn collect(&mut self, ending: Ending) {
        let (stats, marker, start) = (self.stats, self.marker, self.emitter.now());
        let mode = stats.mode();
        stats.set_mode_at_gc(mode);
        self.switch(mode, Mode::FinalCollection);

        let concurrent = self.marking.take().map(|(_phase, cycle)| cycle);
        let (mut cycle, kind) = match (concurrent, ending) {
            (Some(cycle), Ending::Halted) if mode < Mode::Exhausted => {
                (cycle, PauseKind::Degenerated)
            }
            (Some(cycle), Ending::Halted | Ending::Completed) => (cycle, PauseKind::FinalMark),
            (aborted, _) => {
                aborted.into_iter().for_each(|mut cycle| cycle.end_marking(stats, ending));
                (self.emitter.cycle(Scope::Whole, Cause::Allocation), PauseKind::Full)
            }
        };
        // The program is stopped from here on, so waiting for the helper is part of the pause.
        let mut pause = cycle.tracked_pause(kind, &mut self.tracker);
        pause.stop_requested_at(start);
        let _helper = marker.stop_helper();
        if kind == PauseKind::Full {
            marker.discard_stack();
            self.heap.unmark(0..OBJECTS);
        } else {
            cycle.end_marking(stats, ending);
        }
        cycle.heap_before(&usage(&self.free));
        finish_marking(marker, &self.roots, &pause, self.phase_names);
        let sweep = pause.phase(self.phase_names[3]);
        self.heap.sweep(&mut self.free);
        sweep.end_with(&Work::Sweep, &[]);
        cycle.heap_after(&usage(&self.free));
        pause.end();
        cycle.end();

        self.last_pause = Duration::from_nanos(self.emitter.now() - start);
        self.collections += 1;
        self.plan(usage(&self.free).whole().used);
        self.switch(Mode::FinalCollection, Mode::Off);
        stats.clear_kickoff_reason();
        stats.reset();
    }
}

impl Drop for Collector<'_> {
    fn drop(&mut self) {
        self.marker.dismissed.store(true, SeqCst);
    }
}

/// Marks all that the roots and the dirty cards lead to, again if the stack overflowed.
fn finish_marking(marker: &Marker<'_>, roots: &[Reference], pause: &Pause<'_>, names: [Name; 4]) {
    let ([_, card_cleaning, mark, _], stats) = (names, &marker.stats);
    loop {
        stats.set_overflowed(false);
        let phase = pause.phase(card_cleaning);
        marker.rewind_cards();
        let (cards, bytes) = marker.clean_cards(u64::MAX);
        stats.add(Counter::FinalCardCleaned, bytes);
        phase.end_with(
            &Work::CardCleaning { cards, bytes, overflows: stats.count(Counter::Overflows) },
            &[],
        );

        let phase = pause.phase(mark);
        roots.iter().for_each(|&root| marker.shade(root));
        let scanned_bytes = marker.trace(u64::MAX);
        stats.add(Counter::FinalTraced, scanned_bytes);
        let objects = scanned_bytes / OBJECT_BYTES;
        phase.end_with(&Work::Mark { objects, scanned_objects: objects, scanned_bytes }, &[]);
        if !stats.has_overflowed() {
            return;
        }
    }
}

fn usage(free: &[Reference]) -> gcscope_emit::Heap {
    gcscope_emit::Heap::new(heap::BYTES - free.len() as u64 * OBJECT_BYTES, heap::BYTES)
}
