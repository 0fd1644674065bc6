//! What a collection collects, why it runs and what its pauses do.

coded_enum! {
    /// The part of the heap that a cycle collects.
    Scope {
        /// The young generation alone.
        Young = 1 "young",
        /// The young generation and part of the old.
        Mixed = 2 "mixed",
        /// The old generation alone.
        Old = 3 "old",
        /// Every generation, or a heap that has none.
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
        /// A timer.
        Periodic = 3 "periodic",
        /// The program asked.
        Explicit = 4 "explicit",
        /// A tool asked, as for a heap dump.
        Tooling = 5 "tooling",
        /// None of these.
        Other = 6 "other",
    }
}

coded_enum! {
    /// What the collector does in a pause.
    PauseKind {
        /// The young generation alone.
        Young = 1 "young",
        /// The young generation and part of the old.
        Mixed = 2 "mixed",
        /// Collects the whole heap.
        Full = 3 "full",
        /// Finishes a concurrent cycle that ran out of memory.
        Degenerated = 4 "degenerated",
        /// Begins concurrent marking.
        InitialMark = 5 "initial-mark",
        /// Ends concurrent marking.
        FinalMark = 6 "final-mark",
        /// Frees empty regions after marking.
        Cleanup = 7 "cleanup",
        /// Begins or ends concurrent moving of objects.
        Relocate = 8 "relocate",
        /// One slice of a collection that is spread over many pauses.
        Increment = 9 "increment",
        /// None of these.
        Other = 10 "other",
    }
}

coded_enum! {
    /// Why a young collection became a global one.
    PercolateReason {
        /// The old generation lacks room for what would be promoted.
        OldSpaceLow = 1 "insufficient remaining tenure space",
        /// Too much failed to be promoted last time.
        PromotionFailed = 2 "failed tenure threshold reached",
        /// The heap could not grow for the last young collection.
        ExpansionFailed = 3 "Previous scavenge failed to expand",
        /// The last young collection was given up.
        ScavengeAborted = 4 "previous scavenge aborted",
        /// Concurrent marking is ready for its final pause.
        MarkingFinished = 5 "concurrent mark exhausted",
        /// Native code has pinned objects.
        CriticalRegion = 6 "Active JNI critical regions",
        /// Too many references from old objects to young ones to keep track of.
        RememberedSetOverflow = 7 "RSO and heap walk unsafe",
        /// Classes are due to be unloaded.
        ClassUnloading = 8 "Unloading of classes requested",
        /// As many young collections have run as may between global ones.
        ScavengeLimit = 9 "maximum number of scavenges before global reached",
        /// None of these.
        Other = 10 "unknown",
    }
}
