//! V8's names for collections and their reasons. Labels come from here, never from the input.

use gcscope_model::CauseKind;

#[derive(Debug)]
pub(super) struct Collection {
    pub(super) label: &'static str,
    /// As `--trace-gc-nvp` has it.
    short: &'static str,
    pub(super) is_major: bool,
}

const COLLECTIONS: &[Collection] = &[
    Collection { label: "Scavenge", short: "s", is_major: false },
    Collection { label: "Mark-Compact", short: "mc", is_major: true },
    Collection { label: "Mark-sweep", short: "ms", is_major: true },
    Collection { label: "Minor Mark-Sweep", short: "mms", is_major: false },
    Collection { label: "Minor Mark-Compact", short: "mmc", is_major: false },
];

impl Collection {
    /// The collection that `text` begins with the name of, and the rest.
    #[inline]
    pub(super) fn named(text: &[u8]) -> Option<(&'static Self, &[u8])> {
        let text = text.strip_prefix(b"Incremental ").unwrap_or(text);
        COLLECTIONS.iter().find_map(|it| Some((it, text.strip_prefix(it.label.as_bytes())?)))
    }

    pub(super) fn abbreviated(short: &[u8]) -> Option<&'static Self> {
        COLLECTIONS.iter().find(|it| it.short.as_bytes() == short)
    }
}

pub(super) type Reason = (&'static str, CauseKind);

pub(super) const LAST_RESORT: &str = "last resort";

const REASONS: &[Reason] = &[
    ("allocation failure", CauseKind::Allocation),
    ("task", CauseKind::Heuristic),
    ("finalize incremental marking via task", CauseKind::Heuristic),
    ("finalize incremental marking via stack guard", CauseKind::Heuristic),
    ("allocation limit", CauseKind::Allocation),
    ("global allocation limit", CauseKind::Allocation),
    ("background allocation failure", CauseKind::Allocation),
    ("CppHeap allocation failure", CauseKind::Allocation),
    ("full hash-table", CauseKind::Allocation),
    (LAST_RESORT, CauseKind::Allocation),
    ("testing", CauseKind::Explicit),
    ("external memory pressure", CauseKind::NativeMemory),
    ("external finalize", CauseKind::Heuristic),
    ("memory pressure", CauseKind::LowMemory),
    ("low memory notification", CauseKind::LowMemory),
    ("memory reducer", CauseKind::Periodic),
    ("idle task", CauseKind::Periodic),
    ("heap profiler", CauseKind::Tooling),
    ("sampling profiler", CauseKind::Tooling),
    ("measure memory", CauseKind::Tooling),
    ("debugger", CauseKind::Tooling),
    ("make heap iterable", CauseKind::Tooling),
    ("context disposal", CauseKind::Other),
    ("deserialize", CauseKind::Other),
    ("runtime", CauseKind::Other),
    ("snapshot creator", CauseKind::Other),
    ("finalize concurrent MinorMS", CauseKind::Heuristic),
    ("finalize MinorMS", CauseKind::Heuristic),
];

/// The reason that `text` begins with.
#[inline]
pub(super) fn reason(text: &[u8]) -> Option<&'static Reason> {
    REASONS.iter().find(|(words, _)| text.starts_with(words.as_bytes()))
}

/// What the page may quote.
pub(super) const WORDS: &str = "\
    allocation average background biggest collection compact concurrent context cppheap current \
    debugger deserialize disposal during external failure finalize gc global guard heap idle in \
    incremental interleaved last limit low major mark marking mb measure memory might minor \
    minorms ms mu not notification of old pooled pressure profiler promotion reached reduce reducer \
    requested resort runtime sampling scavenge since space stack start step steps succeed sweep \
    sweeping task testing via walltime pause mutator s mc mms mmc time to safepoint true \
    false reason collector object end size holes";
