//! What a collection collects, why it runs and what its pauses do.

coded_enum! {
    /// The part of the heap that a cycle collects.
    Scope {
        Young = 1 "young",
        /// The young generation and part of the old.
        Mixed = 2 "mixed",
        Old = 3 "old",
        Whole = 4 "whole",
    }
}

coded_enum! {
    /// Why a cycle began.
    Cause {
        /// A space filled up.
        Allocation = 1 "allocation",
        /// The collector's own forecast or threshold.
        Heuristic = 2 "heuristic",
        Periodic = 3 "periodic",
        /// The program asked.
        Explicit = 4 "explicit",
        /// A tool asked, as for a heap dump.
        Tooling = 5 "tooling",
        Other = 6 "other",
    }
}

coded_enum! {
    /// What the collector does in a pause.
    PauseKind {
        Young = 1 "young",
        Mixed = 2 "mixed",
        /// Collects the whole heap.
        Full = 3 "full",
        /// Finishes a concurrent cycle that ran out of memory.
        Degenerated = 4 "degenerated",
        /// Begins concurrent marking.
        InitialMark = 5 "initial-mark",
        /// Ends concurrent marking.
        FinalMark = 6 "final-mark",
        Cleanup = 7 "cleanup",
        /// Begins or ends concurrent moving of objects.
        Relocate = 8 "relocate",
        /// One slice of a collection that is spread over many pauses.
        Increment = 9 "increment",
        Other = 10 "other",
    }
}

coded_enum! {
    /// Why a young collection became a global one.
    PercolateReason {
        OldSpaceLow = 1 "insufficient remaining tenure space",
        PromotionFailed = 2 "failed tenure threshold reached",
        ExpansionFailed = 3 "Previous scavenge failed to expand",
        ScavengeAborted = 4 "previous scavenge aborted",
        /// Concurrent marking is ready for its final pause.
        MarkingFinished = 5 "concurrent mark exhausted",
        /// Native code has pinned objects.
        CriticalRegion = 6 "Active JNI critical regions",
        RememberedSetOverflow = 7 "RSO and heap walk unsafe",
        ClassUnloading = 8 "Unloading of classes requested",
        ScavengeLimit = 9 "maximum number of scavenges before global reached",
        Other = 10 "unknown",
    }
}
