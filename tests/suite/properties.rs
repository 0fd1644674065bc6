//! What must hold for every reader, tried on every file under `samples/`.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::LazyLock;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::GzEncoder;
use gcscope_capture::Record;
use gcscope_input::Decoder;
use gcscope_model::{Nanos, Pause, Place, SECOND, Trace, TraceBuilder};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::every_output::OUTPUTS;
use crate::support::{decode, decode_chunks, only, sample, sample_path, seeded, tar};

/// For each kind of record, and each kind of container.
const CUTS: usize = 300;

static SAMPLES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let entries =
        walkdir::WalkDir::new(sample_path("")).sort_by_file_name().into_iter().map(Result::unwrap);
    let records =
        entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != "README.md");
    records
        .map(|entry| (entry.path().display().to_string(), std::fs::read(entry.path()).unwrap()))
        .collect()
});

/// Runs `test` on each sample with `cases` values from `strategy`.
fn for_each_sample<S: Strategy>(cases: u32, strategy: S, test: impl Fn(&[u8], &[Trace], S::Value)) {
    let mut runner = TestRunner::new(seeded(cases));
    for (name, bytes) in SAMPLES.iter() {
        println!("{name}");
        let whole = decode(bytes);
        assert!(!whole.is_empty());
        for _ in 0..cases {
            test(bytes, &whole, strategy.new_tree(&mut runner).unwrap().current());
        }
    }
}

fn durations(traces: &[Trace]) -> Vec<Nanos> {
    traces.iter().flat_map(|trace| trace.pauses.rows()).map(|pause| pause.extent.duration).collect()
}

#[test]
fn bytes_split_anywhere_give_the_same_trace() {
    let lengths =
        prop::collection::vec(prop_oneof![0..4_usize, 1..200_usize, 1..9000_usize], 1..40);
    for_each_sample(6, lengths, |bytes, whole, lengths| {
        let mut rest = bytes;
        let chunks = lengths.iter().chain([&1]).cycle().map_while(|&length| {
            (!rest.is_empty()).then(|| rest.split_off(..length.min(rest.len())).unwrap())
        });
        assert!(decode_chunks(chunks) == whole, "split at {lengths:?}");
    });
}

#[test]
fn one_byte_at_a_time_gives_the_same_trace() {
    for_each_sample(1, Just(()), |bytes, _, ()| {
        let start = &bytes[..bytes.len().min(12_000)];
        assert!(decode_chunks(start.chunks(1)) == decode(start));
    });
}

/// How many bytes of `record` it takes to hold all of `pause`.
fn end_of(pause: &Pause, format: &str, record: &[u8]) -> usize {
    let line = match pause.position.place() {
        Place::Line(number) => number as usize - 1,
        Place::Byte(offset) => {
            return end_of_binary(format, record, offset as usize, pause.extent.duration);
        }
    };
    let own_seconds = format!("{:07} secs]", pause.extent.duration % SECOND / 100);
    let ending = match format {
        "hotspot-legacy" => &own_seconds,
        "openj9" => "<exclusive-end",
        "mmtk-bpftrace" => "GC,E",
        _ => "",
    };
    let mut end = 0;
    for (index, text) in str::from_utf8(record).unwrap().split_inclusive('\n').enumerate() {
        end += text.len();
        if index >= line && text.contains(ending) {
            break;
        }
    }
    end
}

fn end_of_binary(format: &str, record: &[u8], offset: usize, duration: Nanos) -> usize {
    let word = |at: usize| u64::from_be_bytes(record[at..][..8].try_into().unwrap()) as usize;
    let size = |at: usize| {
        let length = 1 + record[at..].iter().position(|&byte| byte < 0x80).unwrap();
        record[at..][..length].iter().rfold(0, |size, byte| size << 7 | usize::from(byte & 0x7f))
    };
    match format {
        // No event can be read without the first chunk's description.
        "jfr" => (offset + size(offset)).max(word(24) + size(word(24))),
        // A pause's events can lie in any of the blocks.
        "nettrace" => record.len(),
        _ => end_in_capture(record, offset, duration),
    }
}

/// The end of the log text at `offset`, or of the first watermark past a pause with a hit there.
fn end_in_capture(capture: &[u8], offset: usize, duration: Nanos) -> usize {
    let mut records = Vec::new();
    gcscope_capture::Decoder::new()
        .feed(capture, |at, record| records.push((at as usize, record.unwrap())));
    let rest = &records[records.partition_point(|&(at, _)| at < offset)..];
    let last = rest.iter().position(|(_, record)| match (&rest[0].1, record) {
        (Record::Hit(hit), Record::Watermark(time)) => *time > hit.time_ns + duration as u64,
        (first, _) => !matches!(first, Record::Hit(_)),
    });
    last.and_then(|last| rest.get(last + 1)).map_or(capture.len(), |&(at, _)| at)
}

/// `found` must hold each of `whole`, in order, and nothing that is not among `all`.
#[track_caller]
fn assert_between(whole: &[Nanos], found: &[Nanos], all: &[Nanos], place: &str) {
    let is_within = |some: &[Nanos], others: &[Nanos]| {
        let mut rest = others.iter();
        some.iter().all(|duration| rest.any(|other| other == duration))
    };
    assert!(is_within(whole, found), "{place}: {found:?} lacks some of {whole:?}");
    // The last may be a nested pause whose outer one was cut off.
    let (certain, last) = found.split_at(found.len().saturating_sub(1));
    assert!(is_within(certain, all) && last.first() <= all.iter().max(), "{place}: {found:?}");
}

#[test]
fn a_cut_record_gives_every_whole_pause_and_invents_none() {
    let kind = |name: &str| Path::new(name).parent().unwrap().to_owned();
    for (name, bytes) in SAMPLES.iter() {
        let traces = decode(bytes);
        let pauses = traces.iter().flat_map(|trace| {
            let end = |pause| end_of(&pause, trace.info.format.name, bytes);
            trace.pauses.rows().iter().map(move |pause| (end(pause), pause.extent.duration))
        });
        let (ends, all) = pauses.unzip::<_, _, Vec<_>, Vec<_>>();
        let cuts = CUTS / SAMPLES.iter().filter(|other| kind(&other.0) == kind(name)).count();
        // Half fall on the very byte that completes a pause.
        let anywhere = (1..=cuts / 2).map(|step| step * 1_000_003 % bytes.len());
        for length in anywhere.chain(ends.iter().copied().take(cuts / 2)) {
            let whole = ends.iter().zip(&all).filter(|&(&end, _)| end <= length);
            let whole = Vec::from_iter(whole.map(|(_, &duration)| duration));
            let found = durations(&decode(&bytes[..length.min(bytes.len())]));
            assert_between(&whole, &found, &all, &format!("{name} cut at {length}"));
        }
    }
}

/// A container, and for some lengths of it how much content those hold.
type Packed = (Vec<u8>, Vec<(usize, usize)>);

fn flushed<W: Write>(
    mut writer: W,
    content: &[u8],
    length: fn(&W) -> usize,
) -> (W, Vec<(usize, usize)>) {
    let mut held = 0;
    let marks = Vec::from_iter(content.chunks(300).map(|piece| {
        writer.write_all(piece).and_then(|()| writer.flush()).unwrap();
        held += piece.len();
        (length(&writer), held)
    }));
    (writer, marks)
}

fn containers(log: &[u8]) -> Vec<(&'static str, Packed)> {
    let gzipped = |content: &[u8]| {
        let encoder = GzEncoder::new(Vec::new(), Compression::fast());
        let (encoder, marks) = flushed(encoder, content, |it| it.get_ref().len());
        (encoder.finish().unwrap(), marks)
    };
    let encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    let (zstd, zstd_marks) = flushed(encoder, log, |it| it.get_ref().len());
    // The log's own bytes are somewhere in the archive, after another member.
    let stored = |archive: Vec<u8>, (inner, marks): Packed| {
        let start = archive.windows(inner.len()).position(|found| found == inner).unwrap();
        (archive, Vec::from_iter(marks.iter().map(|(length, held)| (start + length, *held))))
    };
    let plain = || (log.to_vec(), Vec::from_iter((0..=log.len()).map(|held| (held, held))));
    let members = |content| [("notes.txt", &b"hello"[..]), ("gc.log", content)];
    let zipped = |method, content: &[u8]| {
        let mut archive = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(method);
        for (name, content) in [("notes.txt", &b"hello"[..]), ("gc.log", content)] {
            archive.start_file(name, options).unwrap();
            archive.write_all(content).unwrap();
        }
        archive.finish().unwrap().into_inner()
    };
    // As Java and macOS write them, with each size after its member.
    let mut streamed = zip::ZipWriter::new_stream(Vec::new());
    let (tarred, gzip) = (tar(&members(log)), gzipped(log));
    for (name, content) in members(log) {
        streamed.start_file(name, SimpleFileOptions::default()).unwrap();
        streamed.write_all(content).unwrap();
    }
    let deflated = |archive: Vec<u8>| {
        let name = archive.windows(6).position(|found| found == b"gc.log").unwrap();
        let start = name + 6 + usize::from(archive[name - 2]);
        let held = |length| {
            let mut content = Vec::new();
            let _ = DeflateDecoder::new(&archive[start..length]).read_to_end(&mut content);
            (length, content.len())
        };
        let marks = Vec::from_iter((start..archive.len()).step_by(16).map(held));
        (archive, marks)
    };
    let (tgz, mut tgz_marks) = gzipped(&tarred);
    tgz_marks.iter_mut().for_each(|(_, held)| *held = held.saturating_sub(3 * 512).min(log.len()));
    vec![
        ("zstd", (zstd.finish().unwrap(), zstd_marks)),
        ("tar", stored(tarred, plain())),
        ("gzipped tar", (tgz, tgz_marks)),
        ("stored zip", stored(zipped(CompressionMethod::Stored, log), plain())),
        ("deflated zip", deflated(zipped(CompressionMethod::Deflated, log))),
        ("streamed zip", deflated(streamed.finish().unwrap().into_inner())),
        ("gzip in a zip", stored(zipped(CompressionMethod::Stored, &gzip.0), gzip.clone())),
        ("gzip", gzip),
    ]
}

#[test]
fn a_cut_container_gives_every_whole_pause_and_tells_of_the_rest() {
    let log = sample("unified/jdk11-serial-evac-plain.log");
    let all = durations(&decode(&log));
    let file = tempfile::NamedTempFile::new().unwrap();
    for (form, (bytes, marks)) in containers(&log) {
        assert_eq!(marks.last().unwrap().1, log.len(), "{form}");
        for length in (1..=CUTS).map(|step| step * bytes.len() / CUTS) {
            std::fs::write(&file, &bytes[..length]).unwrap();
            let loaded = gcscope::open([file.path()]).load();
            let held = marks.iter().rfind(|mark| mark.0 <= length).map_or(0, |mark| mark.1);
            let (found, place) = (durations(&loaded.traces), format!("{form} cut at {length}"));
            let mut whole = durations(&decode(&log[..held]));
            // A nested pause gives way to its outer one.
            whole.retain(|duration| all.contains(duration));
            assert_between(&whole, &found, &all, &place);
            let is_told = !loaded.errors.is_empty()
                || loaded.notes.iter().any(|note| note.contains("only in part"));
            assert!(is_told || found == all, "{place}");
        }
    }
}

#[test]
fn a_file_that_shrinks_while_it_is_read_gives_what_was_there() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("gc.log");
    let line = |id| {
        format!("[{id}.500s][info][gc] GC({id}) Pause Full (System.gc()) 9M->1M(16M) 2.000ms\n")
    };
    let log = String::from_iter((0..400_000).map(line));
    let mut shortened = 0;
    for left in [0, 1000, log.len() / 2] {
        std::fs::write(&path, &log).unwrap();
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        let mut shrink = |progress: gcscope_input::Progress| {
            if progress.done > 0 {
                file.set_len(left as u64).unwrap();
            }
        };
        let loaded = gcscope::open([&path]).on_progress(&mut shrink).load();
        let found = durations(&loaded.traces);
        assert!(loaded.errors.is_empty() && found.iter().all(|&duration| duration == 2_000_000));
        assert!(found.len() >= log[..left].matches('\n').count().max(1));
        shortened += usize::from(found.len() < 400_000);
    }
    assert!(shortened > 0, "each reading was over before the file shrank");
}

#[test]
fn files_that_shrink_between_two_readings_give_what_is_left() {
    let directory = tempfile::tempdir().unwrap();
    let parts = ["", ".0", ".1", ".2"].map(|suffix| {
        let path = directory.path().join(format!("gc.log{suffix}"));
        std::fs::copy(sample_path(&format!("unified/jdk17-g1-churn-rotated.log{suffix}")), &path)
            .unwrap();
        path
    });
    let all = durations(&gcscope::open(&parts).load().traces);
    let index = gcscope::open(&parts).index();
    std::fs::write(&parts[0], "").unwrap();
    std::fs::remove_file(&parts[2]).unwrap();
    let loaded = index.load();
    let found = durations(&loaded.traces);
    assert!((1..all.len()).contains(&found.len()) && found.iter().all(|it| all.contains(it)));
    assert!(only(loaded.errors).to_string().ends_with("gc.log.1: no such file or directory"));
}

#[test]
fn mangled_records_are_read_analysed_and_written_without_a_panic() {
    let absurd = prop::sample::select(vec![
        "3999999999",
        "99999999999999999999",
        "4294967295",
        "0",
        "-1",
        "\n",
        "(",
        "]",
        "",
    ]);
    let replacement =
        prop_oneof![absurd.prop_map(Vec::from), prop::collection::vec(any::<u8>(), 1..4)];
    let edits = prop::collection::vec(
        (any::<Index>(), prop_oneof![0..3_usize, 0..300_usize], replacement),
        1..120,
    );
    for_each_sample(6, edits, |bytes, _, edits| {
        let mut bytes = bytes.to_vec();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..(at + removed).min(bytes.len()), inserted);
        }
        let traces = decode(&bytes);
        // The first is JSON. The others take turns, since each analyses afresh.
        OUTPUTS[0](&traces);
        OUTPUTS[1 + bytes.len() % (OUTPUTS.len() - 1)](&traces);
    });
}

/// Loading goes through other threads, a chunk at a time.
#[test]
fn loading_a_long_file_gives_what_decoding_its_bytes_does() {
    let bytes = ["g1.log", "unified/jdk25-shengen-churn.log"].map(sample).concat().repeat(8);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &bytes).unwrap();
    let mut builder = TraceBuilder::default();
    let mut decoder = Decoder::new(gcscope::formats(), file.path().to_str().unwrap(), &mut builder);
    decoder.feed(&bytes, &mut builder);
    decoder.finish(&mut builder);
    let loaded = gcscope::open([file.path()]).load().traces;
    assert!(loaded.len() == 16 && loaded == builder.finish());
}
