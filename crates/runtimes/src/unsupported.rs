//! The GC logs of runtimes that gcscope does not read, told by one line so that they can be named.

use gcscope_input::formats::Unsupported;
use gcscope_input::text::cursor::{contains, find};

const SEARCHED_BYTES: usize = 4096;

const ZING: &str = "the GC log of Azul Zing (Prime)";
const EARLY_IBM: &str = "IBM's verbose GC format from before R2.6 (also written by \
                         -Xgc:verboseFormat=deprecated); only the XML of R2.6 and later is read";
const ART: &str = "the GC log of Android (ART or Dalvik)";
const EARLY_GO: &str = "the GC log of Go 1.5 or earlier; only 1.6 and later is read";
const JROCKIT: &str = "the GC log of JRockit";

/// A line is of the runtime if it holds both signs.
const SIGNS: &[(&str, &str, &str)] = &[
    ("GC freed ", "AllocSpace", ART),
    ("GC_CONCURRENT freed ", "paused", ART),
    ("GC_FOR_ALLOC freed ", "paused", ART),
    (" handoff, ", " steal, ", EARLY_GO),
    ("!FastSerialization.1", "", "a .netperf trace of .NET Core 2; only .nettrace files are read"),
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
    // Later releases time three phases.
    let is_early_go = || {
        let phases = find(line, b" ms clock, ").map(|at| memchr::memchr_iter(b'+', &line[..at]));
        holds("%: ") && phases.is_some_and(|pluses| pluses.count() >= 4)
    };
    let name = (SIGNS.iter().find(|(one, two, _)| holds(one) && holds(two)).map(|it| it.2))
        .or_else(|| is_early_xml().then_some(EARLY_IBM))
        .or_else(|| is_early_go().then_some(EARLY_GO))?;
    // Only HotSpot writes several decorators in a row.
    let may_own: fn(&[u8]) -> bool = |line| !contains(line, b"][");
    Some(Unsupported { name, may_own: (name == ZING).then_some(may_own) })
}
