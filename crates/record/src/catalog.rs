//! The little that the recorder knows about particular probes: which are recorded unasked, which
//! steer the sampling of packets, and which arguments point to text.

pub(crate) fn is_default(provider: &str, name: &str) -> bool {
    match provider {
        "gcscope" => true,
        "mmtk" => !name.starts_with("alloc_slow"),
        "hs_private" => name.starts_with("safepoint__") || name.starts_with("cms__"),
        "hotspot" => match name.strip_prefix("gc__collection__") {
            Some(rest) => !matches!(rest, "move" | "delete" | "ParallelCompact__clear"),
            None => {
                matches!(name, "gc__begin" | "gc__end" | "vmops__begin" | "vmops__end")
                    || name.starts_with("mem__pool__gc__")
            }
        },
        _ => false,
    }
}

/// A probe's part in keeping packets for only some collections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// Always kept, like all roles but the last three.
    Plain,
    /// Decides whether packets are kept from now on.
    CollectionBegin,
    CollectionEnd,
    /// Its first argument says whether the pause is an initial mark, which does not end a collection.
    PauseKind,
    HarnessBegin,
    HarnessEnd,
    Packet,
    /// Cycles may overlap, so its first argument gives the number of its own, counted from 1.
    NumberedPacket,
    /// It comes before its packet and names no cycle, so only the harness decides whether it is kept.
    Attribute,
}

/// The value of MMTk's `Pause::InitialMark`.
pub(crate) const INITIAL_MARK: i32 = 2;

pub(crate) fn role(provider: &str, name: &str) -> Role {
    const IN_PACKETS: [&str; 4] = ["process_", "sweep_chunk", "reference_", "concurrent_trace_"];
    match (provider, name) {
        ("mmtk", "gc_start") => Role::CollectionBegin,
        ("mmtk", "gc_end") => Role::CollectionEnd,
        ("mmtk", "concurrent_pause_determined") => Role::PauseKind,
        ("mmtk" | "gcscope", "harness_begin") => Role::HarnessBegin,
        ("mmtk" | "gcscope", "harness_end") => Role::HarnessEnd,
        (
            "mmtk",
            "work" | "work_poll" | "bucket_opened" | "roots" | "scan_objects" | "finalization",
        ) => Role::Packet,
        ("mmtk", _) if IN_PACKETS.iter().any(|prefix| name.starts_with(prefix)) => Role::Packet,
        ("gcscope", "packet") => Role::NumberedPacket,
        ("gcscope", "attribute") => Role::Attribute,
        _ => Role::Plain,
    }
}

/// An argument that points to text. The next argument is its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextArgument {
    pub(crate) index: usize,
    /// How many bytes the kernel copies at the hit. 0 for constant text, which the file also holds.
    pub(crate) copied: usize,
}

pub(crate) fn texts(provider: &str, name: &str) -> &'static [TextArgument] {
    match (provider, name) {
        ("mmtk", "work") => &[TextArgument { index: 0, copied: 0 }],
        ("gcscope", "name") => &[TextArgument { index: 1, copied: 256 }],
        ("hotspot", "mem__pool__gc__begin" | "mem__pool__gc__end") => {
            &[TextArgument { index: 0, copied: 64 }, TextArgument { index: 2, copied: 64 }]
        }
        ("hotspot", "vmops__begin" | "vmops__end" | "vmops__request") => {
            &[TextArgument { index: 0, copied: 64 }]
        }
        ("hotspot", "class__loaded" | "class__unloaded" | "thread__start" | "thread__stop") => {
            &[TextArgument { index: 0, copied: 256 }]
        }
        ("hotspot", "object__alloc") => &[TextArgument { index: 1, copied: 128 }],
        _ => &[],
    }
}
