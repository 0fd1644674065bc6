//! Rotations that are large enough to be read in a row, and directories too full to compare all.

use std::cell::Cell;
use std::ops::Range;

use gcscope::model::Trace;

use super::holding;
use crate::support::{gzip, only};

/// Collections in a part. They take 300 KB, from which on a rotation is read in a row.
const PART: u64 = 1200;

/// Collections of the process that started at the second `start` of 2026, or at no known date.
fn log(ids: Range<u64>, start: Option<u64>, host: u64) -> Vec<u8> {
    let line = |millis: u64, text: &str| {
        let date = start.map(|start| {
            let date = jiff::Timestamp::from_millisecond(
                (1_767_225_600_000 + start * 1000 + millis).cast_signed(),
            );
            format!("[{}+0000]", date.unwrap().strftime("%Y-%m-%dT%H:%M:%S%.3f"))
        });
        format!(
            "{}[{}.{:03}s][info]{text}\n",
            date.unwrap_or_default(),
            millis / 1000,
            millis % 1000
        )
    };
    let header = (ids.start == 0).then(|| line(4, "[gc] Using Serial"));
    let collections = ids.map(|id| {
        let (name, at) = (format!("GC({id}) Pause Young (Allocation Failure)"), 1000 * (id + 1));
        let micros = 1000 + (id * 7919 + host * 13) % 9000;
        let end = format!("[gc] {name} 6M->2M(48M) {}.{:03}ms", micros / 1000, micros % 1000);
        let cpu = format!("[gc,cpu] GC({id}) User=0.01s Sys=0.00s Real=0.01s");
        let heap = format!("[gc,heap] GC({id}) DefNew: 4416K(4928K)->512K(4928K)");
        let ended = [heap, end, cpu].map(|text| line(at + 10, &text));
        line(at, &format!("[gc,start] {name}")) + &ended.concat()
    });
    String::from_iter(header.into_iter().chain(collections)).into_bytes()
}

fn parts(numbers: Range<u64>, host: u64) -> Vec<u8> {
    log(numbers.start * PART..numbers.end * PART, None, host)
}

/// The runs in `files`, and how many times over those were read.
fn read(files: &[(impl AsRef<str>, Vec<u8>)]) -> (Vec<Trace>, f64) {
    let (directory, done) = (holding(files), Cell::new(0));
    let inputs = gcscope::open([&directory]).keep_bytes(1);
    let loaded = inputs.on_progress(|progress| done.set(progress.done)).load();
    assert!(loaded.errors.is_empty());
    let size: usize = files.iter().map(|(_, content)| content.len()).sum();
    (loaded.traces, done.get() as f64 / size as f64)
}

/// What a run holds, apart from where.
fn content(run: &Trace) -> impl PartialEq + std::fmt::Debug + use<> {
    let pauses = run.pauses.rows().iter().map(|pause| (pause.extent, pause.cycle, pause.cpu));
    (run.info.clone(), Vec::from_iter(pauses), run.cycles.len(), run.damage.len())
}

fn assert_same_runs(found: &[Trace], logs: impl IntoIterator<Item = Vec<u8>>) {
    let expected = logs.into_iter().flat_map(crate::support::decode);
    assert!(found.iter().map(content).eq(expected.map(|run| content(&run))));
}

#[test]
fn a_large_rotation_is_read_once_wherever_it_is_cut() {
    let whole = parts(0..4, 0);
    let lines = Vec::from_iter(whole.split_inclusive(|&byte| byte == b'\n'));
    for (shift, suffix) in [(0, ""), (1, ".gz"), (2, ""), (3, "")] {
        let ends = [0, 6000 + shift, 12_000 + shift, lines.len() - 9, lines.len()];
        let files = ["gc.log.2", "gc.log.0", "gc.log.1", "gc.log"].iter().zip(ends.windows(2));
        let files = Vec::from_iter(files.map(|(name, ends)| {
            let part = lines[ends[0]..ends[1]].concat();
            (format!("{name}{suffix}"), if suffix.is_empty() { part } else { gzip(&part) })
        }));
        let (runs, times) = read(&files);
        assert_same_runs(&runs, [whole.clone()]);
        assert_eq!((times, only(runs).sources.len()), (1.0, 4));
    }
}

#[test]
fn a_large_rotation_may_have_gaps_copies_and_restarts() {
    let (runs, times) = read(&[("gc.log.1", parts(1..2, 0)), ("gc.log", parts(3..4, 0))]);
    assert_same_runs(&runs, [[parts(1..2, 0), parts(3..4, 0)].concat()]);
    assert_eq!(times, 1.0);

    let middle = log(PART + 500..PART + 600, None, 0);
    let overlapping = log(PART - 1..2 * PART, None, 0);
    for (second, copy) in [(parts(1..2, 0), middle), (overlapping, parts(0..1, 0))] {
        let (runs, _) = read(&[("gc.log.0", parts(0..1, 0)), ("gc.log", second), ("x", copy)]);
        assert_same_runs(&runs, [parts(0..2, 0)]);
    }

    let left_over = [("gc.log.3", parts(5..6, 1)), ("gc.log.4", parts(6..7, 1))];
    let current = [("gc.log.0", parts(0..1, 0)), ("gc.log", parts(1..2, 0))];
    assert_same_runs(&read(&[current, left_over].concat()).0, [parts(0..2, 0), parts(5..7, 1)]);

    let restarted = [parts(1..2, 0), parts(0..3, 1)].concat();
    let files = [("gc.log.2", parts(0..1, 0)), ("gc.log.1", restarted), ("gc.log", parts(3..4, 1))];
    assert_same_runs(&read(&files).0, [parts(0..2, 0), parts(0..4, 1)]);
}

#[test]
fn in_a_crowded_directory_each_host_keeps_its_own_parts() {
    const HOSTS: u64 = 400;
    type File = fn(u64, u64) -> (String, Vec<u8>);
    let fleets: [File; 3] = [
        // Only names tell the hosts apart, then only dates, and then only GC ids.
        |host, part| (format!("{host:03}.log.{part}"), log(part * 4..part * 4 + 4, None, host)),
        |host, part| {
            (format!("{host:03}-{part}.log"), log(part * 4..part * 4 + 4, Some(host * 7), host))
        },
        |host, part| {
            let first = host * 20 + part * 4;
            (format!("gc.log.{host:03}-{part}.txt"), log(first..first + 4, None, host))
        },
    ];
    for file in fleets {
        let (runs, _) = read(&Vec::from_iter((0..HOSTS).flat_map(|it| [file(it, 1), file(it, 2)])));
        assert_eq!(runs.len() as u64, HOSTS);
        for (host, run) in (0..).zip(&runs) {
            let is_own =
                |part: u64| run.text(run.sources[part as usize - 1]).ends_with(&file(host, part).0);
            assert!(is_own(1) && is_own(2), "{}", run.name());
        }
    }
}
