//! The GC logs of runtimes that gcscope does not read, told by one line so that they can be named.

use gcscope_input::formats::Unsupported;
use gcscope_input::text::cursor::{Cursor, after, contains, starts_with_any};

const SEARCHED_BYTES: usize = 4096;

const NATIVE_IMAGE: &str = "the GC log of a GraalVM native image";
const ZING: &str = "the GC log of Azul Zing (Prime)";
const EARLY_IBM: &str = "IBM's verbose GC format from before R2.6 (also written by \
                         -Xgc:verboseFormat=deprecated); only the XML of R2.6 and later is read";
const ART: &str = "the GC log of Android (ART or Dalvik)";
const V8: &str = "the GC log of V8 (Node.js with --trace-gc)";
const JROCKIT: &str = "the GC log of JRockit";

/// A line is of the runtime if it holds both signs.
const SIGNS: &[(&str, &str, &str)] = &[
    ("GC freed ", "AllocSpace", ART),
    ("GC_CONCURRENT freed ", "paused", ART),
    ("GC_FOR_ALLOC freed ", "paused", ART),
    ("%: ", " ms clock, ", "the GC log of Go (GODEBUG=gctrace=1)"),
    ("Scavenge ", " ms: Scavenge", V8),
    ("Mark-", " ms: M", V8),
    ("pause=", " ms: pause=", V8),
    ("GC: {", " ms: GC: {", V8),
    ("gc: collecting generation ", "", "the GC log of CPython (gc.DEBUG_STATS)"),
    ("Nettrace", "", "a trace of .NET (nettrace)"),
    ("GC_MINOR: (", " time ", "the GC log of Mono"),
    ("GC: pause ", "ms. collected ", "the GC log of Julia"),
    ("Invoke Time(sec)", "GC Time(ms)", "the GC profile of Ruby"),
    ("[memory ]", "GC mode: ", JROCKIT),
    ("[memory ]", "[YC#", JROCKIT),
    ("[memory ]", "[OC#", JROCKIT),
    ("[memory ]", "K->", JROCKIT),
    ("Zing 64-Bit", " VM", ZING),
    ("[GPGC", "", ZING),
    ("[GCH ", "", ZING),
    ("<af type=\"", "", EARLY_IBM),
    ("<con event=\"", "", EARLY_IBM),
    ("<gc type=\"", "", EARLY_IBM),
    ("<AF[", "", EARLY_IBM),
    ("<AF: ", "", EARLY_IBM),
    ("<GC(", "", EARLY_IBM),
    ("<GC[", "", EARLY_IBM),
    ("GC: initial heap(KB)", "", EARLY_IBM),
    ("<GC: ", " >", "the -Xverbosegc log of HP-UX"),
];

/// The log that `line` is of.
pub(crate) fn recognise(line: &[u8]) -> Option<Unsupported> {
    let line = &line[..line.len().min(SEARCHED_BYTES)];
    let holds = |sign: &str| sign.is_empty() || contains(line, sign.as_bytes());
    let is_early_xml = || holds("<verbosegc version=") && !holds("j9/verbosegc");
    let name = (is_of_native_image(line).then_some(NATIVE_IMAGE))
        .or_else(|| SIGNS.iter().find(|(one, two, _)| holds(one) && holds(two)).map(|it| it.2))
        .or_else(|| is_early_xml().then_some(EARLY_IBM))?;
    // Only HotSpot writes several decorators in a row.
    let may_own: fn(&[u8]) -> bool = |line| !contains(line, b"][");
    Some(Unsupported { name, may_own: [NATIVE_IMAGE, ZING].contains(&name).then_some(may_own) })
}

/// A native image that uses G1 logs as HotSpot does, and is read.
fn is_of_native_image(line: &[u8]) -> bool {
    const EVENTS: &[&str] = &[
        "Pause Incremental GC",
        "Pause Full GC",
        "Incremental GC",
        "Full GC (",
        "Collect on allocation",
    ];
    let mut cursor = Cursor(line);
    if cursor
        .skip_past(b"GC(")
        .and_then(|()| cursor.integer())
        .and_then(|_| cursor.eat(b") "))
        .is_some()
    {
        // HotSpot's sizes have no fraction.
        let has_fraction = |at: usize| matches!(cursor.0[..at], [.., b'.', _, _]);
        return starts_with_any(cursor.0, EVENTS)
            || memchr::memmem::find(cursor.0, b"M->").is_some_and(has_fraction);
    }
    // HotSpot's sizes end in a capacity.
    let lacks_capacity = after(line, b"[Full GC (").is_some()
        && contains(line, b"K->")
        && !contains(line, b"K(")
        && line.ends_with(b"secs]");
    lacks_capacity
        || contains(line, b"[Incremental GC (")
        || contains(line, b"CollectOnAllocation")
        || line.ends_with(b"s] Using Serial GC")
}
