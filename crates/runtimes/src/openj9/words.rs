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

pub(super) fn collection(words: &[u8]) -> Collection {
    match words {
        b"scavenge" => Collection::Scavenge,
        b"partial gc" => Collection::Partial,
        b"global mark phase" | b"GMP work packet processing" => Collection::GlobalMark,
        b"global" | b"global mark" | b"global garbage collect" => Collection::Global,
        _ => Collection::Other,
    }
}

/// The `type` that `gcscope-emit` gives an increment for which OMR has none.
pub(super) fn pause(words: &[u8]) -> Option<PauseKind> {
    PauseKind::ALL.iter().copied().find(|kind| kind.name().as_bytes() == words)
}

/// The reason of a `sys-start`, or of metronome's synchronous collection.
pub(super) fn cause(words: &[u8]) -> CauseKind {
    match words {
        b"explicit" | b"explicit not aggressive" | b"system GC" => CauseKind::Explicit,
        b"rasdump" | b"prepare for checkpoint GC" => CauseKind::Tooling,
        b"vm idle" | b"time triggered" => CauseKind::Periodic,
        b"complete concurrent cycle" | b"work triggered" => CauseKind::Heuristic,
        b"out of memory" => CauseKind::Allocation,
        b"native out of memory" => CauseKind::NativeMemory,
        _ => str::from_utf8(words).ok().and_then(crate::emitted::cause).unwrap_or(CauseKind::Other),
    }
}

pub(super) fn kickoff(words: &[u8]) -> KickoffKind {
    match words {
        b"threshold reached" => KickoffKind::Threshold,
        b"next scavenge will percolate" => KickoffKind::OldSpaceLow,
        b"unloading classes requested" => KickoffKind::ClassUnloading,
        _ => KickoffKind::Other,
    }
}

pub(super) fn halt(words: &[u8]) -> HaltKind {
    match words {
        b"Complete" => HaltKind::Complete,
        _ if words.ends_with(b" incomplete") => HaltKind::Incomplete,
        _ => HaltKind::Other,
    }
}

pub(super) fn abort(words: &[u8]) -> AbortKind {
    match words {
        b"insufficient progress made" => AbortKind::InsufficientProgress,
        b"prepare heap for walk" => AbortKind::Tooling,
        _ if words.ends_with(b"remembered set overflow") => AbortKind::RememberedSetOverflow,
        _ if words.starts_with(b"restart cycle") => AbortKind::Restart,
        _ => AbortKind::Other,
    }
}

pub(super) fn percolation(words: &[u8]) -> PercolationKind {
    match words {
        b"insufficient remaining tenure space"
        | b"failed tenure threshold reached"
        | b"Previous scavenge failed to expand"
        | b"previous scavenge aborted" => PercolationKind::OldSpaceLow,
        b"concurrent mark exhausted" => PercolationKind::MarkingFinished,
        b"Active JNI critical regions" => PercolationKind::CriticalRegion,
        b"RSO and heap walk unsafe" => PercolationKind::RememberedSetOverflow,
        b"Unloading of classes requested"
        | b"maximum number of scavenges before global reached"
        | b"prevent tenure expand"
        | b"met projected tenure max free" => PercolationKind::Policy,
        _ => PercolationKind::Other,
    }
}

/// The trouble that the `details` of a warning report.
pub(super) fn incident(words: &[u8]) -> Option<IncidentKind> {
    Some(match words {
        b"aborted collection due to insufficient free space" => IncidentKind::PromotionFailure,
        b"operation aborted due to insufficient free space" => IncidentKind::EvacuationFailure,
        b"work packet overflow" | b"work stack overflow" => IncidentKind::MarkStackOverflow,
        b"remembered set overflow triggered" => IncidentKind::RememberedSetOverflow,
        b"excessive gc activity detected, will fail on allocate" => IncidentKind::OutOfMemory,
        _ if words.starts_with(b"excessive gc activity") => IncidentKind::ExcessiveGc,
        _ => return None,
    })
}
