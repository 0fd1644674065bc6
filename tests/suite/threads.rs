//! Results are the same on any number of threads.

use std::fmt::Write;

use gcscope_input::Decoder;
use gcscope_model::{Trace, TraceBuilder};

use crate::support::{gcscope, gzip, outcome, sample_path};

/// Every sample in `folder`, one after another and over and over, for a few dozen blocks.
fn many_runs(folder: &str) -> Vec<u8> {
    let files = walkdir::WalkDir::new(sample_path(folder)).sort_by_file_name().into_iter();
    let once: Vec<u8> =
        files.filter_map(|file| std::fs::read(file.unwrap().path()).ok()).flatten().collect();
    once.repeat(2_000_000 / once.len() + 1)
}

/// No piece holds a whole line between two others, so none is scanned ahead.
fn line_by_line(name: &str, bytes: &[u8]) -> Vec<Trace> {
    let mut builder = TraceBuilder::default();
    let mut decoder = Decoder::new(gcscope::formats(), name, &mut builder);
    for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
        decoder.feed(piece, &mut builder);
    }
    decoder.finish(&mut builder);
    builder.finish()
}

#[test]
fn a_file_gives_the_same_runs_on_any_number_of_threads() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("gc.log");
    let unified = many_runs("unified");
    let with_returns = String::from_utf8_lossy(&unified).replace('\n', "\r\n").into_bytes();
    let mut with_odd_bytes = unified.clone();
    for (at, odd) in (0..unified.len()).step_by(150_001).zip(b"\0\r\x1b\xc2\n".iter().cycle()) {
        with_odd_bytes[at] = *odd;
    }
    let [legacy, openj9, jfr] = ["legacy", "openj9", "jfr"].map(many_runs);
    let texts = [unified, with_returns, with_odd_bytes, legacy, openj9, jfr];
    for (index, text) in texts.iter().enumerate() {
        let expected = line_by_line(path.to_str().unwrap(), text);
        // A recording that comes again adds no run.
        assert!(expected.len() > if text.starts_with(b"FLR") { 2 } else { 10 });
        for threads in [1, 2, 5] {
            std::fs::write(&path, if threads == 2 { gzip(text) } else { text.clone() }).unwrap();
            let loaded = gcscope::open([&path]).threads(threads.try_into().unwrap()).load();
            assert!(loaded.traces == expected, "text {index} on {threads} threads");
        }
    }
}

#[test]
fn a_long_run_gets_the_same_report_on_any_number_of_threads() {
    let mut log = String::from("[0.004s][info][gc] Using G1\n");
    for id in 0..12_000_u64 {
        let (end, duration) = (100 + id * 40 + id * id % 17, id * id * id % 19_997);
        writeln!(
            log,
            "[{}.{:03}s][info][gc] GC({id}) Pause Young (Normal) (G1 Evacuation Pause) 24M->{}M(64M) {}.{:03}ms",
            end / 1000, end % 1000, id % 9, duration / 1000, duration % 1000
        )
        .unwrap();
    }
    let report = |threads: &str| {
        let mut command = gcscope();
        command.args(["-", "--format", "json", "-j", threads]).env("RAYON_NUM_THREADS", threads);
        outcome(command.write_stdin(log.clone()))
    };
    let alone = report("1");
    assert!(alone.0 == 0 && alone.1.contains("\"count\": 12000"), "{alone:?}");
    assert!(report("4") == alone);
}
