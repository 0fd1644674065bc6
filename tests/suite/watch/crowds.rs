//! Many logs at once, a busy one, and a reader that does not read.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::process::{Command, Stdio};

use rustix::process::Signal;
use serde_json::Value;

use super::watcher::{Running, Watcher, command};
use super::{events_of, of_kind};

/// These pauses of a log that has ten a second.
fn pauses(ids: Range<u32>) -> String {
    let pause = |id: u32| {
        let uptime = f64::from(id + 1) / 10.0;
        format!(
            "[{uptime:.3}s][info][gc] GC({id}) Pause Young (Allocation Failure) 9M->2M(64M) 1.000ms\n"
        )
    };
    ids.map(pause).collect()
}

#[test]
fn a_thousand_logs_are_a_thousand_runs_even_with_few_open_files() {
    let directory = tempfile::tempdir().unwrap();
    let path = |log: usize, suffix: &str| directory.path().join(format!("gc-{log}.log{suffix}"));
    let append = |log, ids| {
        let mut file = File::options().create(true).append(true).open(path(log, "")).unwrap();
        file.write_all(pauses(ids).as_bytes()).unwrap();
    };
    (0..1000).for_each(|log| append(log, 0..2));
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -n 256 && exec \"$0\" watch \"$1\"", env!("CARGO_BIN_EXE_gcscope")]);
    let mut watch = Running(shell.arg(directory.path()).stdout(Stdio::piped()).spawn().unwrap());
    let lines = BufReader::new(watch.0.stdout.take().unwrap()).lines();
    let events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut told = (events.inspect(|event| assert_ne!(event["event"], "damage")))
        .filter(|event| event["event"] == "pause")
        .map(|event| (event["run"].as_u64().unwrap(), event["gc_id"].as_u64().unwrap()));
    let mut seen = BTreeSet::from_iter(told.by_ref().take(2000));
    for log in 0..1000 {
        append(log, 2..3);
        if log % 10 == 0 {
            fs::rename(path(log, ""), path(log, ".0")).unwrap();
        }
        append(log, 3..4);
    }
    seen.extend(told.by_ref().take(2000));
    watch.signal(Signal::TERM);
    assert_eq!(told.count(), 0);
    assert!(seen.into_iter().eq((1..=1000).flat_map(|run| (0..4).map(move |id| (run, id)))));
}

#[test]
fn hundreds_of_processes_in_one_stream_are_each_one_run() {
    let round =
        |id: u32| (0..300).map(move |pod| format!("[pod/a{pod}/app] {}", pauses(id..id + 1)));
    let events = events_of(String::from_iter((0..8).flat_map(round)), &[]);
    let runs = BTreeSet::from_iter(events.iter().map(|event| event["run"].as_u64()));
    assert_eq!((runs.len(), of_kind(&events, "pause").len()), (300, 2400));
}

#[test]
fn logs_past_the_limit_are_counted_in_a_note() {
    let directory = tempfile::tempdir().unwrap();
    for log in 0..4100 {
        fs::write(directory.path().join(format!("gc-{log}.log")), "").unwrap();
    }
    let note = Watcher::start(directory.path(), &[]).note("at most 4096 logs are followed");
    assert!(note.contains("leaves out 4;"), "{note}");
}

#[test]
fn an_hours_window_covers_all_of_a_busy_log() {
    let events = events_of(pauses(0..30_000), &["--window", "1h"]);
    assert_eq!(events.last().unwrap()["pauses"]["count"], 30_000);
}

#[test]
fn a_signal_ends_it_while_nobody_reads() {
    let log = tempfile::NamedTempFile::new().unwrap();
    fs::write(&log, pauses(0..5_000)).unwrap();
    let mut watch = Running(command([log.path()]).spawn().unwrap());
    watch.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    watch.signal(Signal::TERM);
    assert_eq!(watch.status(), Some(0));
    let notes = std::io::read_to_string(watch.0.stderr.take().unwrap()).unwrap();
    assert!(notes.contains("nothing reads the output"), "{notes}");
}
