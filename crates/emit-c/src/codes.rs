//! The library's codes, spelled out for the header. Functions take them as integers, since C may
//! pass any value.

#![allow(dead_code, reason = "only C uses them")]

/// Fails to compile unless each variant has the code of the library's own.
macro_rules! same_codes {
    ($own:ident, $theirs:ident: $($variant:ident)+) => {
        $(const _: () = assert!($own::$variant as u32 == gcscope_emit::$theirs::$variant.code());)+
    };
}

/// The part of the heap that a cycle collects.
#[repr(C)]
pub enum gcscope_scope {
    Young = 1,
    Mixed,
    Old,
    Whole,
}
same_codes!(gcscope_scope, Scope: Young Mixed Old Whole);

/// Why a cycle began.
#[repr(C)]
pub enum gcscope_cause {
    Allocation = 1,
    Heuristic,
    Periodic,
    Explicit,
    Tooling,
    Other,
}
same_codes!(gcscope_cause, Cause: Allocation Heuristic Periodic Explicit Tooling Other);

/// What the collector does in a pause.
#[repr(C)]
pub enum gcscope_pause {
    Young = 1,
    Mixed,
    Full,
    Degenerated,
    InitialMark,
    FinalMark,
    Cleanup,
    Relocate,
    Increment,
    Other,
}
same_codes!(gcscope_pause, PauseKind: Young Mixed Full Degenerated InitialMark FinalMark Cleanup
    Relocate Increment Other);

/// A part of the heap.
#[repr(C)]
pub enum gcscope_space {
    Young = 1,
    Eden,
    Survivor,
    Old,
    Large,
}
same_codes!(gcscope_space, Space: Young Eden Survivor Old Large);

/// Why a young collection became a global one.
#[repr(C)]
pub enum gcscope_percolate {
    OldSpaceLow = 1,
    PromotionFailed,
    ExpansionFailed,
    ScavengeAborted,
    MarkingFinished,
    CriticalRegion,
    RememberedSetOverflow,
    ClassUnloading,
    ScavengeLimit,
    Other,
}
same_codes!(gcscope_percolate, PercolateReason: OldSpaceLow PromotionFailed ExpansionFailed
    ScavengeAborted MarkingFinished CriticalRegion RememberedSetOverflow ClassUnloading
    ScavengeLimit Other);

/// How far concurrent marking has come. A language may give 5 to 27 meanings of its own.
#[repr(C)]
pub enum gcscope_mode {
    Off = 1,
    InitRunning,
    InitComplete,
    RootTracing,
    TraceOnly = 28,
    CleanTrace,
    Exhausted,
    FinalCollection,
}
same_codes!(gcscope_mode, Mode: Off InitRunning InitComplete RootTracing TraceOnly CleanTrace
    Exhausted FinalCollection);

/// Why concurrent marking began.
#[repr(C)]
pub enum gcscope_kickoff {
    Threshold = 1,
    OldSpaceLow,
    ClassUnloading,
    Language,
}
same_codes!(gcscope_kickoff, KickoffReason: Threshold OldSpaceLow ClassUnloading Language);

/// Why the cleaning of cards began.
#[repr(C)]
pub enum gcscope_cleaning {
    TracingCompleted = 1,
    Threshold,
}
same_codes!(gcscope_cleaning, CardCleaningReason: TracingCompleted Threshold);

/// Why the marking done so far was discarded.
#[repr(C)]
pub enum gcscope_abort {
    InsufficientProgress = 1,
    RememberedSetOverflow,
    ScavengeRememberedSetOverflow,
    HeapWalk,
    Restart,
    Other,
}
same_codes!(gcscope_abort, AbortReason: InsufficientProgress RememberedSetOverflow
    ScavengeRememberedSetOverflow HeapWalk Restart Other);

/// What threads add to: bytes, but for the last four.
#[repr(C)]
pub enum gcscope_counter {
    MutatorTraced = 1,
    MutatorCardCleaned,
    HelperTraced,
    HelperCardCleaned,
    CompleteTraced,
    FinalTraced,
    FinalCardCleaned,
    RememberedSetTraced,
    RememberedSetObjects,
    ThreadsScanned,
    Cards,
    Overflows,
}
same_codes!(gcscope_counter, Counter: MutatorTraced MutatorCardCleaned HelperTraced
    HelperCardCleaned CompleteTraced FinalTraced FinalCardCleaned RememberedSetTraced
    RememberedSetObjects ThreadsScanned Cards Overflows);

/// What the collector sets: bytes, but for the last.
#[repr(C)]
pub enum gcscope_figure {
    InitialWork = 1,
    TraceTarget,
    KickoffThreshold,
    CardCleaningThreshold,
    RemainingFree,
    ThreadsToScan,
}
same_codes!(gcscope_figure, Figure: InitialWork TraceTarget KickoffThreshold CardCleaningThreshold
    RemainingFree ThreadsToScan);

/// How concurrent marking ended.
#[repr(C)]
pub enum gcscope_ending {
    /// It asked for its own final pause.
    Completed = 1,
    /// A collection arrived, and finishes it in a pause.
    Halted,
    /// A collection arrived, and marks again from the start.
    Aborted,
}
