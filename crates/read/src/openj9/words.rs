//! Classifies the runtime's words for collections and their reasons.

use gcscope_model::{
    AbortKind, CauseKind, HaltKind, IncidentKind, KickoffKind, PauseKind, PercolationKind,
};

/// The `type` of a cycle, of one of its increments or of its concurrent phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Collection {
    Scavenge,
    /// Balanced's collection of eden and some older regions.
    Partial,
    /// Balanced's marking of the whole heap, which frees nothing itself.
    GlobalMark,
    Global,
    Other,
}

pub(super) fn collection(words: &str) -> Collection {
    match words {
        "scavenge" => Collection::Scavenge,
        "partial gc" => Collection::Partial,
        "global mark phase" | "GMP work packet processing" => Collection::GlobalMark,
        "global" | "global mark" | "global garbage collect" => Collection::Global,
        _ => Collection::Other,
    }
}

/// The `type` that `gcscope-emit` gives an increment for which OMR has none.
pub(super) fn pause(words: &str) -> Option<PauseKind> {
    PauseKind::ALL.iter().copied().find(|kind| kind.name() == words)
}

/// The reason of a `sys-start`, or of metronome's synchronous collection.
pub(super) fn cause(words: &str) -> CauseKind {
    match words {
        "explicit" | "explicit not aggressive" | "system GC" => CauseKind::Explicit,
        "rasdump" | "prepare for checkpoint GC" => CauseKind::Tooling,
        "vm idle" | "time triggered" => CauseKind::Periodic,
        "complete concurrent cycle" | "work triggered" => CauseKind::Heuristic,
        "out of memory" => CauseKind::Allocation,
        _ => crate::emitted::cause(words).unwrap_or(CauseKind::Other),
    }
}

pub(super) fn kickoff(words: &str) -> KickoffKind {
    match words {
        "threshold reached" => KickoffKind::Threshold,
        "next scavenge will percolate" => KickoffKind::OldSpaceLow,
        "unloading classes requested" => KickoffKind::ClassUnloading,
        _ => KickoffKind::Other,
    }
}

pub(super) fn halt(words: &str) -> HaltKind {
    match words {
        "Complete" => HaltKind::Complete,
        _ if words.ends_with(" incomplete") => HaltKind::Incomplete,
        _ => HaltKind::Other,
    }
}

pub(super) fn abort(words: &str) -> AbortKind {
    match words {
        "insufficient progress made" => AbortKind::InsufficientProgress,
        "prepare heap for walk" => AbortKind::Tooling,
        _ if words.ends_with("remembered set overflow") => AbortKind::RememberedSetOverflow,
        _ if words.starts_with("restart cycle") => AbortKind::Restart,
        _ => AbortKind::Other,
    }
}

pub(super) fn percolation(words: &str) -> PercolationKind {
    match words {
        "insufficient remaining tenure space"
        | "failed tenure threshold reached"
        | "Previous scavenge failed to expand"
        | "previous scavenge aborted" => PercolationKind::OldSpaceLow,
        "concurrent mark exhausted" => PercolationKind::MarkingFinished,
        "Active JNI critical regions" => PercolationKind::CriticalRegion,
        "RSO and heap walk unsafe" => PercolationKind::RememberedSetOverflow,
        "Unloading of classes requested"
        | "maximum number of scavenges before global reached"
        | "prevent tenure expand"
        | "met projected tenure max free" => PercolationKind::Policy,
        _ => PercolationKind::Other,
    }
}

/// The trouble that the `details` of a warning report.
pub(super) fn incident(words: &str) -> Option<IncidentKind> {
    Some(match words {
        "aborted collection due to insufficient free space" => IncidentKind::PromotionFailure,
        "operation aborted due to insufficient free space" => IncidentKind::EvacuationFailure,
        "work packet overflow" | "work stack overflow" => IncidentKind::MarkStackOverflow,
        "remembered set overflow triggered" => IncidentKind::RememberedSetOverflow,
        "excessive gc activity detected, will fail on allocate" => IncidentKind::OutOfMemory,
        _ if words.starts_with("excessive gc activity") => IncidentKind::ExcessiveGc,
        _ => return None,
    })
}
