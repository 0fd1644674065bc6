//! HotSpot's words for why a collection began.

use gcscope_model::{Cause, CauseKind, DamageKind};

use crate::common::run::Writer;

/// The kind of a cause that HotSpot is known to write.
pub(crate) fn kind(label: &[u8]) -> Option<CauseKind> {
    Some(match label {
        b"Allocation Failure" | b"G1 Evacuation Pause" | b"G1 Compaction Pause" => {
            CauseKind::Allocation
        }
        b"Tenured Generation Full" | b"CMS Generation Full" => CauseKind::Allocation,
        b"G1 Humongous Allocation" | b"Humongous Allocation Failure" => {
            CauseKind::HumongousAllocation
        }
        b"Allocation Stall" | b"Allocation Failure During Evacuation" => CauseKind::AllocationStall,
        b"Ergonomics"
        | b"G1 Preventive Collection"
        | b"Warmup"
        | b"Allocation Rate"
        | b"Proactive"
        | b"High Usage"
        | b"Concurrent GC"
        | b"CMS Initial Mark"
        | b"CMS Final Remark"
        | b"CMS Concurrent Mark" => CauseKind::Heuristic,
        b"G1 Periodic Collection" | b"Timer" => CauseKind::Periodic,
        b"Full GC for -Xshare:dump" | b"System.gc()" | b"System" => CauseKind::Explicit,
        b"Heap Dump Initiated GC"
        | b"Heap Inspection Initiated GC"
        | b"Diagnostic Command"
        | b"JvmtiEnv ForceGarbageCollection" => CauseKind::Tooling,
        b"Metadata GC Threshold"
        | b"Metadata GC Clear Soft References"
        | b"Last ditch collection"
        | b"Permanent Generation Full" => CauseKind::Metaspace,
        b"CodeCache GC Threshold" | b"CodeCache GC Aggressive" => CauseKind::CodeCache,
        b"GCLocker Initiated GC" => CauseKind::GcLocker,
        _ if label.starts_with(b"WhiteBox") => CauseKind::Tooling,
        _ => return None,
    })
}

/// The cause that `label` names, known or not.
pub(crate) fn named(label: &[u8], out: &mut Writer<'_>) -> Cause {
    let mut cause = Cause::new(kind(label).unwrap_or(CauseKind::Other), out.intern(label));
    cause.last_resort =
        matches!(label, b"Metadata GC Clear Soft References" | b"Last ditch collection");
    cause
}

/// The same for a log, where the program's own output can land in the middle of the cause.
pub(crate) fn logged(label: &[u8], out: &mut Writer<'_>) -> Cause {
    let is_capitalised = |word: &[u8]| {
        matches!(word, [b'A'..=b'Z', rest @ ..] if rest.iter().all(u8::is_ascii_alphabetic))
            || word == b"G1"
    };
    if kind(label).is_some() || label.split(|&byte| byte == b' ').all(is_capitalised) {
        return named(label, out);
    }
    out.damage(DamageKind::SplitLine, 1);
    Cause::new(CauseKind::Other, out.intern(b"unreadable cause"))
}

/// Whether the program or a tool asked for the collection, which is then no failure.
pub(crate) fn is_requested(cause: Cause) -> bool {
    matches!(cause.kind, CauseKind::Explicit | CauseKind::Tooling)
}

/// The cause in the text after Shenandoah's `Trigger: `, without the figures that vary.
pub(crate) fn shenandoah_trigger(text: &[u8], out: &mut Writer<'_>) -> Cause {
    const REQUESTS: [&[u8]; 3] =
        [b"GC request (", b"Explicit GC request (", b"Implicit GC request ("];
    const REASONS: [(&[u8], &str, CauseKind); 5] = [
        (b"Handle Allocation Failure", "Allocation Failure", CauseKind::AllocationStall),
        (b"Free (", "Free below threshold", CauseKind::Heuristic),
        (b"Average GC time", "Allocation rate", CauseKind::Heuristic),
        (b"Time since last GC", "Guaranteed interval", CauseKind::Periodic),
        (b"Metadata GC Threshold", "Metadata GC Threshold", CauseKind::Metaspace),
    ];
    if let Some(request) = REQUESTS.iter().find_map(|prefix| text.strip_prefix(*prefix)) {
        return named(request.strip_suffix(b")").unwrap_or(request), out);
    }
    if let Some((_, label, kind)) = REASONS.iter().find(|(prefix, ..)| text.starts_with(prefix)) {
        return Cause::new(*kind, out.intern(label.as_bytes()));
    }
    let words = text.split(|byte| matches!(byte, b'0'..=b'9' | b'(' | b',' | b':')).next();
    Cause::new(CauseKind::Heuristic, out.intern(words.unwrap_or(text).trim_ascii_end()))
}
