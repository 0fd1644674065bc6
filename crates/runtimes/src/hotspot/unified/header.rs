//! What the JVM says about itself when it starts.

use gcscope_model::RunInfo;

use super::facts::{Facts, Family};
use gcscope_input::text::cursor::{Cursor, MAX_SIZE, after, starts_with_any};

/// Before this JDK neither ZGC nor Shenandoah had generations.
const FIRST_GENERATIONAL: u64 = 21;

/// The collector that a `Using ...` line names.
pub(super) fn collector_named(text: &[u8]) -> Option<Family> {
    Some(match text.strip_prefix(b"Using ")? {
        b"Serial" => Family::Serial,
        b"Parallel" => Family::Parallel,
        b"Concurrent Mark Sweep" => Family::Cms,
        b"G1" => Family::G1,
        b"The Z Garbage Collector" => Family::Zgc,
        b"Shenandoah" => Family::Shenandoah,
        b"Epsilon" => Family::Epsilon,
        _ => return None,
    })
}

/// Whether `text` is written only as a JVM starts: the collector's name or a line that precedes it.
pub(super) fn marks_start(text: &[u8]) -> bool {
    const FIRST_LINES: &[&str] = &[
        "CardTable entry size: ",
        "Heap region size: ",
        "Initializing The Z Garbage Collector",
        "Min heap equals to max heap",
        "Heuristics ergonomically sets ",
    ];
    collector_named(text).is_some() || starts_with_any(text, FIRST_LINES)
}

/// Keeps what `text` states about the JVM, if it is one of the start-up lines.
pub(super) fn read(text: &[u8], facts: &mut Facts, info: &mut RunInfo) -> Option<()> {
    let colon = memchr::memchr(b':', text)?;
    let mut value = Cursor(text[colon + 1..].trim_ascii_start());
    match &text[..colon] {
        b"Version" if value.0.ends_with(b"release)") || value.0.ends_with(b"debug)") => {
            let version = value.0.split(|&byte| byte == b' ').next()?;
            info.version = Some(String::from_utf8_lossy(version).into_owned());
            facts.detailed = true;
            facts.release = Cursor(version).integer();
            if facts.release? < FIRST_GENERATIONAL {
                facts.generational = Some(false);
            }
        }
        b"CPUs" => info.cpus = Some(value.skip_past(b"total, ").and_then(|()| value.narrow())?),
        b"Heap Max Capacity" | b"Max Capacity" => info.heap_max = Some(value.size()?),
        b"Heap Region Size" | b"Heap region size" => info.region_size = Some(value.size()?),
        b"Heap address" => {
            value.skip_past(b"size: ")?;
            let megabytes = value.integer().filter(|&size| size < MAX_SIZE >> 20)?;
            value.eat(b" MB")?;
            info.heap_max.get_or_insert(megabytes << 20);
        }
        b"Parallel Workers" => info.parallel_workers = Some(value.narrow()?),
        b"Concurrent Workers" | b"GC Workers" | b"GC Workers Max" => {
            info.concurrent_workers = Some(value.narrow()?);
        }
        b"Workers" | b"GC threads" => {
            info.parallel_workers = Some(value.narrow()?);
            info.concurrent_workers = value.eat(b" parallel, ").and_then(|()| value.narrow());
        }
        b"GC Workers for Young Generation" => facts.generational = Some(true),
        b"Address Space Size" | b"Runtime Workers" => {
            facts.generational.get_or_insert(false);
        }
        b"Pre-touch" if value.0 == b"Enabled" => info.imply("-XX:+AlwaysPreTouch"),
        b"Compressed Oops" if value.0 == b"Disabled" => info.imply("-XX:-UseCompressedOops"),
        b"Memory" => info.memory_limit = Some(value.size().filter(|_| value.0.is_empty())?),
        b"Heap Initial Capacity" | b"Initial Capacity" => info.heap_initial = Some(value.size()?),
        b"Mode" => facts.generational = Some(value.0.starts_with(b"Generational")),
        _ => return None,
    }
    Some(())
}

/// The most the heap may grow to, if a line of the summary at exit states it.
pub(super) fn heap_max_at_exit(text: &[u8]) -> Option<u64> {
    let mut cursor = after(text.trim_ascii_start(), b"ZHeap")?;
    cursor.skip_past(b"max capacity ")?;
    cursor.size()
}
