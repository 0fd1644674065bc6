//! The figures that a concurrent marker's threads share.

use std::array::from_fn;

use super::tax::{self, BUCKETS};
use super::{CardCleaningReason, Counter, Figure, KickoffReason, Mode, TaxReport};
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

const COUNTERS: usize = Counter::Overflows as usize;
const FIGURES: usize = Figure::ThreadsToScan as usize;
const NO_REASON: u32 = 0;

/// The state and statistics of concurrent marking. Every method is lock-free.
///
/// What a thread did before it switched the mode or completed one is visible to any thread that
/// then sees the change. Counters and figures order nothing by themselves.
#[derive(Debug)]
pub struct MarkingStats {
    mode: AtomicU32,
    mode_at_gc: AtomicU32,
    /// One bit for each mode's code.
    completed_modes: AtomicU32,
    kickoff_reason: AtomicU32,
    card_cleaning_reason: AtomicU32,
    overflowed: AtomicBool,
    counters: [AtomicU64; COUNTERS],
    figures: [AtomicU64; FIGURES],
    /// These only grow, so that a tracer can take differences whenever the collector clears them.
    tax: [AtomicU64; BUCKETS],
    tax_when_cleared: [AtomicU64; BUCKETS],
}

impl Default for MarkingStats {
    fn default() -> Self {
        Self::new()
    }
}

impl MarkingStats {
    /// Statistics in [`Mode::Off`], with every figure zero.
    pub fn new() -> Self {
        let zero = |_| AtomicU64::new(0);
        Self {
            mode: AtomicU32::new(Mode::Off.code()),
            mode_at_gc: AtomicU32::new(Mode::Off.code()),
            completed_modes: AtomicU32::new(0),
            kickoff_reason: AtomicU32::new(NO_REASON),
            card_cleaning_reason: AtomicU32::new(NO_REASON),
            overflowed: AtomicBool::new(false),
            counters: from_fn(zero),
            figures: from_fn(zero),
            tax: from_fn(zero),
            tax_when_cleared: from_fn(zero),
        }
    }

    /// How far marking has come.
    #[inline]
    pub fn mode(&self) -> Mode {
        Mode::from_code(self.mode.load(Acquire)).unwrap_or(Mode::Off)
    }

    /// Whether the mode is any but [`Mode::Off`].
    #[inline]
    pub fn is_in_progress(&self) -> bool {
        self.mode.load(Acquire) != Mode::Off.code()
    }

    /// Switches to `to` if the mode is `from`, in any direction. Of threads that race, one wins.
    #[must_use = "another thread may have switched the mode first"]
    pub fn switch_mode(&self, from: Mode, to: Mode) -> bool {
        self.mode.compare_exchange(from.code(), to.code(), AcqRel, Acquire).is_ok()
    }

    /// The mode that the last collection found.
    pub fn mode_at_gc(&self) -> Mode {
        Mode::from_code(self.mode_at_gc.load(Relaxed)).unwrap_or(Mode::Off)
    }

    /// Notes the mode that a collection finds as it begins.
    pub fn set_mode_at_gc(&self, mode: Mode) {
        self.mode_at_gc.store(mode.code(), Relaxed);
    }

    /// Notes that the work of `mode` is done for this cycle.
    pub fn complete_mode(&self, mode: Mode) {
        self.completed_modes.fetch_or(1 << mode.code(), Release);
    }

    /// Whether [`complete_mode`](Self::complete_mode) was called for `mode` in this cycle.
    pub fn is_mode_complete(&self, mode: Mode) -> bool {
        self.completed_modes.load(Acquire) & (1 << mode.code()) != 0
    }

    /// Why marking began, if a reason is set.
    pub fn kickoff_reason(&self) -> Option<KickoffReason> {
        KickoffReason::from_code(self.kickoff_reason.load(Relaxed))
    }

    /// Sets the reason unless one is set, and returns whether this one won.
    pub fn set_kickoff_reason(&self, reason: KickoffReason) -> bool {
        self.kickoff_reason.compare_exchange(NO_REASON, reason.code(), Relaxed, Relaxed).is_ok()
    }

    /// Lets the next [`set_kickoff_reason`](Self::set_kickoff_reason) win.
    pub fn clear_kickoff_reason(&self) {
        self.kickoff_reason.store(NO_REASON, Relaxed);
    }

    /// Why the cleaning of cards began, if a reason is set.
    pub fn card_cleaning_reason(&self) -> Option<CardCleaningReason> {
        CardCleaningReason::from_code(self.card_cleaning_reason.load(Relaxed))
    }

    /// Sets the reason, over any earlier one.
    pub fn set_card_cleaning_reason(&self, reason: CardCleaningReason) {
        self.card_cleaning_reason.store(reason.code(), Relaxed);
    }

    /// What `counter` has reached.
    #[inline]
    pub fn count(&self, counter: Counter) -> u64 {
        self.counters[counter as usize - 1].load(Relaxed)
    }

    /// Adds to `counter`, from any thread.
    #[inline]
    pub fn add(&self, counter: Counter, amount: u64) {
        self.counters[counter as usize - 1].fetch_add(amount, Relaxed);
    }

    /// What `figure` was last set to.
    #[inline]
    pub fn figure(&self, figure: Figure) -> u64 {
        self.figures[figure as usize - 1].load(Relaxed)
    }

    /// Replaces the value of `figure`.
    #[inline]
    pub fn set(&self, figure: Figure, value: u64) {
        self.figures[figure as usize - 1].store(value, Relaxed);
    }

    /// Bytes that the program's threads traced, from the work stack and from cards.
    pub fn mutators_traced(&self) -> u64 {
        self.count(Counter::MutatorTraced).saturating_add(self.count(Counter::MutatorCardCleaned))
    }

    /// Bytes that the collector's threads traced, from the work stack and from cards.
    pub fn helpers_traced(&self) -> u64 {
        self.count(Counter::HelperTraced).saturating_add(self.count(Counter::HelperCardCleaned))
    }

    /// Bytes traced while the program ran, and so without those of the final pause.
    pub fn total_traced(&self) -> u64 {
        self.mutators_traced().saturating_add(self.helpers_traced())
    }

    /// Whether an overflow of the work stack has yet to be dealt with.
    pub fn has_overflowed(&self) -> bool {
        self.overflowed.load(Acquire)
    }

    /// Sets or clears that flag. [`Counter::Overflows`] is counted apart.
    pub fn set_overflowed(&self, overflowed: bool) {
        self.overflowed.store(overflowed, Release);
    }

    /// Counts one allocation that owed `due` bytes of tracing and did `paid`.
    #[inline]
    pub fn record_tax(&self, due: u64, paid: u64) {
        self.tax[tax::bucket(due, paid)].fetch_add(1, Relaxed);
    }

    /// The allocations that were taxed since [`clear_tax`](Self::clear_tax).
    pub fn tax_report(&self) -> TaxReport {
        let since_cleared = |bucket: usize| {
            let cleared = self.tax_when_cleared[bucket].load(Acquire);
            self.tax[bucket].load(Relaxed) - cleared
        };
        TaxReport { buckets: from_fn(since_cleared) }
    }

    /// Counts taxed allocations afresh. Snapshots keep their count over the whole life.
    pub fn clear_tax(&self) {
        for (cleared, count) in self.tax_when_cleared.iter().zip(&self.tax) {
            cleared.store(count.load(Relaxed), Release);
        }
    }

    /// Clears what belongs to one cycle: the completed modes, the card-cleaning reason, the threads
    /// to scan and every counter but that of overflows.
    ///
    /// Both modes, the kickoff reason, the other figures, the tax and the overflow flag survive.
    pub fn reset(&self) {
        for (index, counter) in self.counters.iter().enumerate() {
            if index + 1 != Counter::Overflows as usize {
                counter.store(0, Relaxed);
            }
        }
        self.set(Figure::ThreadsToScan, 0);
        self.card_cleaning_reason.store(NO_REASON, Relaxed);
        self.completed_modes.store(0, Release);
    }

    pub(crate) fn snapshot(&self) -> MarkingSnapshot {
        MarkingSnapshot {
            mode_at_gc: self.mode_at_gc(),
            kickoff_reason: self.kickoff_reason(),
            card_cleaning_reason: self.card_cleaning_reason(),
            lifetime_tax: TaxReport { buckets: from_fn(|index| self.tax[index].load(Relaxed)) },
            counters: from_fn(|index| self.counters[index].load(Relaxed)),
            figures: from_fn(|index| self.figures[index].load(Relaxed)),
        }
    }
}

/// [`MarkingStats`] as an event found them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MarkingSnapshot {
    /// The mode that the last collection found.
    pub mode_at_gc: Mode,
    /// Why marking began, if a reason is set.
    pub kickoff_reason: Option<KickoffReason>,
    /// Why the cleaning of cards began, if a reason is set.
    pub card_cleaning_reason: Option<CardCleaningReason>,
    /// Every allocation taxed since the statistics were made, cleared or not.
    pub lifetime_tax: TaxReport,
    counters: [u64; COUNTERS],
    figures: [u64; FIGURES],
}

impl MarkingSnapshot {
    /// What `counter` had reached.
    pub fn count(&self, counter: Counter) -> u64 {
        self.counters[counter as usize - 1]
    }

    /// What `figure` was set to.
    pub fn figure(&self, figure: Figure) -> u64 {
        self.figures[figure as usize - 1]
    }
}
