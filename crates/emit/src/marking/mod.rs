//! Statistics of concurrent marking, with the meanings that Eclipse OMR gives them.

mod mode;
mod stats;
mod tax;

pub use mode::{LanguageMode, Mode};
pub use stats::{MarkingSnapshot, MarkingStats};
pub use tax::TaxReport;

coded_enum! {
    /// Why concurrent marking began.
    KickoffReason {
        /// Free space fell to [`Figure::KickoffThreshold`].
        Threshold = 1 "threshold reached",
        /// The old generation is too full for the next young collection.
        OldSpaceLow = 2 "next scavenge will percolate",
        /// Classes are due to be unloaded.
        ClassUnloading = 3 "unloading classes requested",
        /// A reason of the language's own.
        Language = 4 "language defined reason",
    }
}

coded_enum! {
    /// Why the cleaning of cards began.
    CardCleaningReason {
        /// Nothing else was left to trace.
        TracingCompleted = 1 "tracing completed",
        /// Free space fell to [`Figure::CardCleaningThreshold`].
        Threshold = 2 "card cleaning threshold reached",
    }
}

coded_enum! {
    /// Why the marking done so far was discarded.
    AbortReason {
        /// A collection was needed before marking had come far enough to be of use.
        InsufficientProgress = 1 "insufficient progress made",
        /// Too many references from old objects to young ones to keep track of.
        RememberedSetOverflow = 2 "remembered set overflow",
        /// The same, met in a young collection.
        ScavengeRememberedSetOverflow = 3 "scavenge remembered set overflow",
        /// A tool needed to walk the heap.
        HeapWalk = 4 "prepare heap for walk",
        /// A collection wanted to start afresh, as an idle one does.
        Restart = 5 "restart cycle",
        /// None of these.
        Other = 6 "unknown",
    }
}

/// How concurrent marking ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It asked for its own final pause.
    Completed,
    /// A collection arrived, and finishes it in a pause. That is harmless if
    /// [`MarkingStats::mode_at_gc`] is [`Mode::Exhausted`] or later.
    Halted,
    /// A collection arrived, and marks again from the start.
    Aborted(AbortReason),
}

impl Ending {
    /// Its number in probes and in C.
    pub const fn code(self) -> u32 {
        match self {
            Self::Completed => 1,
            Self::Halted => 2,
            Self::Aborted(_) => 3,
        }
    }
}

coded_enum! {
    /// What threads add to. [`MarkingStats::reset`] clears all but `Overflows`.
    Counter {
        /// Bytes that the program's threads traced as their tax.
        MutatorTraced = 1 "mutator-traced",
        /// Bytes that the program's threads traced in cleaning cards.
        MutatorCardCleaned = 2 "mutator-card-cleaned",
        /// Bytes that the collector's background threads traced.
        HelperTraced = 3 "helper-traced",
        /// Bytes that those threads traced in cleaning cards.
        HelperCardCleaned = 4 "helper-card-cleaned",
        /// Bytes traced in the final pause to empty the work stack.
        CompleteTraced = 5 "complete-traced",
        /// Bytes traced in the final pause from the cards that it cleaned.
        FinalTraced = 6 "final-traced",
        /// Bytes scanned on the cards that the final pause cleaned.
        FinalCardCleaned = 7 "final-card-cleaned",
        /// Bytes traced from the remembered set.
        RememberedSetTraced = 8 "remembered-set-traced",
        /// Objects found in the remembered set.
        RememberedSetObjects = 9 "remembered-set-objects",
        /// Threads whose stacks have been scanned.
        ThreadsScanned = 10 "threads-scanned",
        /// Cards, rather than bytes, cleaned while the program ran.
        Cards = 11 "cards",
        /// Overflows of the work stack since the statistics were made.
        Overflows = 12 "overflows",
    }
}

coded_enum! {
    /// What the collector sets. [`MarkingStats::reset`] clears only `ThreadsToScan`.
    Figure {
        /// Bytes of mark bits and cards to clear before tracing can begin.
        InitialWork = 1 "initial-work",
        /// Bytes that marking expects to trace.
        TraceTarget = 2 "trace-target",
        /// Free bytes at which marking begins.
        KickoffThreshold = 3 "kickoff-threshold",
        /// Free bytes at which the cleaning of cards begins.
        CardCleaningThreshold = 4 "card-cleaning-threshold",
        /// Bytes that the program can still allocate before marking must be done.
        RemainingFree = 5 "remaining-free",
        /// Threads whose stacks must be scanned in this cycle.
        ThreadsToScan = 6 "threads-to-scan",
    }
}
