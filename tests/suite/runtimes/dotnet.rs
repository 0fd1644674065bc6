//! `.nettrace` files.

use gcscope_input::Decoder;
use gcscope_model::{
    CauseKind, DamageKind, MILLISECOND, PauseKind, Scope, Signal, Space, Trace, TraceBuilder,
};

use super::{counts, errors, kinds, losses, totals};
use crate::support::{decode, only, sample};

fn read(name: &str) -> Trace {
    only(decode(sample(&format!("dotnet/{name}.nettrace"))))
}

/// As `GC.CollectionCount` counts: a collection of one generation is one of each younger too.
pub(super) fn collection_counts(run: &Trace) -> [usize; 3] {
    let with = |label: &str| run.cycles.iter().filter(|it| run.text(it.label) == label).count();
    let whole = run.cycles.iter().filter(|cycle| cycle.scope == Scope::Whole).count();
    [run.cycles.len(), with("Gen 1") + whole, whole]
}

#[test]
fn samples_are_read_exactly() {
    for (name, collector, expected, collections) in [
        ("net10-loh-churn", "dotnet-workstation", (137, 117_601), [70, 69, 69]),
        ("net8-induced", "dotnet-workstation", (52, 671_570), [52, 52, 52]),
        ("net10-hard-limit", "dotnet-workstation", (91, 653_480), [91, 42, 7]),
        ("net10-attach-server", "dotnet-server", (12, 42_846), [12, 4, 2]),
    ] {
        let run = read(name);
        assert_eq!((totals(&run), collection_counts(&run)), (expected, collections), "{name}");
        assert_eq!((run.info.collector.name(), losses(&run)), (collector, vec![]), "{name}");
        assert_eq!(run.heap.rows().len(), run.cycles.len(), "{name}");
        assert_eq!(run.info.started, !name.contains("attach"));
    }
}

#[test]
fn a_background_collection_is_two_pauses_and_a_concurrent_cycle() {
    let run = read("net10-loh-churn");
    // The second was meant for the background, but ended within its first pause.
    let first = [PauseKind::Full, PauseKind::Full, PauseKind::InitialMark, PauseKind::FinalMark];
    assert_eq!(kinds(&run)[..4], first);
    assert_eq!(run.cycles.iter().filter(|cycle| cycle.concurrent).count(), 67);
    assert_eq!(run.cycles.at(2).cause.unwrap().kind, CauseKind::LargeAllocation);
    let (_, spaces) = run.heap.iter().nth(1).unwrap();
    let large = spaces.clone().find(|it| it.space == Space::LargeObjects).unwrap();
    assert_eq!((large.before, large.after), (14_680_400, 4_194_400));
    assert_eq!(run.info.version.as_deref(), Some("10.0.12"));
}

#[test]
fn running_out_of_space_is_a_last_resort() {
    let run = read("net10-hard-limit");
    assert!(run.pauses.rows().at(90).cause.unwrap().last_resort);
    assert!((60 << 20..=64 << 20).contains(&run.heap.rows().at(90).committed.unwrap().get()));
}

#[test]
fn a_cut_block_gives_its_whole_pauses() {
    let (bytes, whole) = (sample("dotnet/net8-induced.nettrace"), read("net8-induced"));
    let run = only(decode(&bytes[..bytes.len() / 2]));
    assert!(
        (20..30).contains(&totals(&run).0)
            && run.pauses.rows().iter().eq(whole.pauses.rows().between(0..run.pauses.rows().len()))
    );
    assert!(losses(&run).contains(&(DamageKind::CutRecord, 1)));
}

#[test]
fn traces_in_one_file_are_each_a_run() {
    let both =
        ["net8-induced", "net10-attach-server"].map(|it| sample(&format!("dotnet/{it}.nettrace")));
    assert_eq!(counts(&decode(both.concat())), [52, 12]);
}

/// Writes a trace whose events have uncompressed headers.
struct Written(Vec<u8>);

/// A thread, its count of events, a millisecond, an event's id and the words of its payload.
type Event<'a> = (u64, u32, u64, u32, &'a [u32]);

impl Written {
    fn new(provider: &str) -> Self {
        let mut trace = Self(b"Nettrace\x14\0\0\0!FastSerialization.1".to_vec());
        trace.object("Trace", 4);
        trace.0.extend([2026_u16, 1, 4, 1, 0, 0, 0, 0].iter().flat_map(|it| it.to_le_bytes()));
        trace.0.extend([words(&[0, 0, 1000, 0, 8, 77, 4, 0]), vec![6]].concat());
        let definitions = [1, 2, 3, 8, 9, 35, 80].map(|id| {
            let payload = [words(&[id]), wide(provider), words(&[id]), wide(""), words(&[0; 5])];
            blob((0, 0, 0, 0, &[]), &payload.concat())
        });
        trace.block("MetadataBlock", &definitions.concat())
    }

    fn of_runtime() -> Self {
        Self::new("Microsoft-Windows-DotNETRuntime")
    }

    fn object(&mut self, name: &str, version: u32) {
        let sizes = words(&[version, version, name.len() as u32]);
        self.0.extend([&[5, 5, 1], &sizes[..], name.as_bytes(), &[6]].concat());
    }

    fn block(mut self, name: &str, blobs: &[u8]) -> Self {
        self.object(name, 2);
        self.0.extend(words(&[20 + blobs.len() as u32]));
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        self.0.extend([&words(&[20, 0, 0, 0, 0]), blobs, &[6]].concat());
        self
    }

    fn events(self, events: &[Event<'_>]) -> Self {
        let blobs = events.iter().flat_map(|&event| blob(event, &words(event.4)));
        self.block("EventBlock", &Vec::from_iter(blobs))
    }
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect()
}

fn blob((thread, sequence, time, id, _): Event<'_>, payload: &[u8]) -> Vec<u8> {
    let (thread, length) = (thread as u32, payload.len() as u32);
    let header = [76 + length, id, sequence, thread, 0, thread, 0, 0, 0, time as u32, 0];
    let mut blob = [words(&header), vec![0; 32], words(&[length]), payload.to_vec()].concat();
    blob.resize(blob.len().next_multiple_of(4), 0);
    blob
}

/// A collection of generation 0 that `thread` makes, from `time` to 5 ms later.
fn collection(thread: u64, sequence: u32, time: u64, start: &[u32; 4]) -> [Event<'_>; 6] {
    [
        (thread, sequence, time, 9, &[1, 0]),
        (thread, sequence + 1, time + 1, 8, &[]),
        (thread, sequence + 2, time + 1, 35, &[0]),
        (thread, sequence + 3, time + 2, 1, start),
        (thread, sequence + 4, time + 3, 2, &start[..2]),
        (thread, sequence + 5, time + 5, 3, &[]),
    ]
}

#[test]
fn suspensions_are_followed_by_thread_and_in_order_of_time() {
    // The profiler's thread asks while the collector has the program stopped, and comes first in the file.
    let profiler: [Event<'_>; 3] = [(2, 1, 12, 9, &[0, 0]), (2, 2, 16, 8, &[]), (2, 3, 18, 3, &[])];
    let trace =
        Written::of_runtime().events(&profiler).events(&collection(1, 1, 10, &[9, 0, 0, 0]));
    let run = only(decode(trace.0));
    assert_eq!((totals(&run), losses(&run)), ((1, 5000), vec![]));
    let stops =
        run.safepoints.iter().map(|it| (it.for_gc, (it.extent.duration - it.paused) / MILLISECOND));
    assert_eq!(Vec::from_iter(stops), [(true, 0), (false, 3)]);
    assert_eq!((run.info.collector.name(), run.info.pid), ("dotnet-workstation", Some(77)));
}

#[test]
fn lost_events_never_join_two_pauses() {
    let [first, second, third] = [[1, 0, 0, 0], [2, 0, 0, 0], [3, 0, 0, 0]];
    let all = [
        collection(1, 1, 10, &first),
        collection(1, 7, 900, &second),
        collection(1, 13, 990, &third),
    ];
    let kept = [&all.as_flattened()[..4], &all.as_flattened()[10..]].concat();
    let run = only(decode(Written::of_runtime().events(&kept).0));
    let expected = [
        (DamageKind::LostEvents, 6),
        (DamageKind::UnfinishedPause, 1),
        (DamageKind::SkippedGcIds, 1),
    ];
    assert_eq!((totals(&run), losses(&run)), ((1, 5000), expected.to_vec()));
}

#[test]
fn a_garbled_block_costs_no_other() {
    let mut trace = Written::of_runtime();
    trace.0.extend(b"\x05\x05\x01 not a block \x01 at all");
    let run = only(decode(trace.events(&collection(1, 1, 10, &[1, 0, 0, 0])).0));
    assert_eq!((totals(&run).0, losses(&run)), (1, vec![(DamageKind::UnreadableRecord, 1)]));
}

#[test]
fn without_the_runtimes_gc_events_pauses_are_unknown() {
    let run = only(decode(Written::new("Shop").events(&collection(1, 1, 10, &[1, 0, 0, 0])).0));
    assert!(!run.info.coverage.has(Signal::Pauses) && run.pauses.rows().is_empty());
}

#[test]
fn an_out_of_memory_exception_is_an_incident() {
    let thrown = ["System.OutOfMemoryException", "System.IO.IOException"].iter().zip(1..);
    let blobs = thrown.flat_map(|(name, count)| blob((1, count, 5, 80, &[]), &wide(name)));
    let trace = Written::of_runtime().block("EventBlock", &Vec::from_iter(blobs));
    assert_eq!(errors(&only(decode(trace.0))), 1);
}

#[test]
fn a_growing_trace_gives_its_last_pause_once_it_is_quiet() {
    let trace = Written::of_runtime().events(&collection(1, 1, 10, &[1, 0, 0, 0]));
    let mut builder = TraceBuilder::default();
    let mut decoder = Decoder::new(gcscope::formats(), "growing", &mut builder);
    decoder.feed(&trace.0, &mut builder);
    decoder.settle(&mut builder);
    decoder.settle(&mut builder);
    assert_eq!(counts(&builder.finish()), [1]);
}
