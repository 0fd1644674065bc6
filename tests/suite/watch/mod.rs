//! `gcscope watch` as a command: its JSON lines, and how it ends.

#[cfg(unix)]
mod crowds;
#[cfg(unix)]
mod jvms;
#[cfg(target_os = "linux")]
mod load;
mod prometheus;
#[cfg(unix)]
mod terminal;
mod watcher;

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use self::watcher::Watcher;
use crate::support::{
    assert_near, gcscope, gzip, only, outcome, run_of, runs_of, sample, sample_path, sample_text,
};

fn events_of(input: impl AsRef<[u8]>, options: &[&str]) -> Vec<Value> {
    let (status, lines, _) =
        outcome(gcscope().args(["watch", "-"]).args(options).write_stdin(input.as_ref()));
    assert_eq!(status, 0);
    assert!(!lines.contains(|character: char| character.is_control() && character != '\n'));
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn of_kind<'a>(events: &'a [Value], kind: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["event"] == kind).collect()
}

#[test]
fn the_lines_of_every_sample_add_up_to_its_report() {
    let files = walkdir::WalkDir::new(sample_path("")).into_iter().map(Result::unwrap);
    for file in files.filter(|file| file.file_type().is_file() && file.file_name() != "README.md") {
        let (content, path) = (fs::read(file.path()).unwrap(), file.path());
        let (events, reports) = (events_of(&content, &["--window", "1d"]), runs_of(&content, &[]));
        let count = |field: &str, name: &str| -> usize {
            reports.iter().map(|run| run[field][name].as_u64().unwrap_or(0) as usize).sum()
        };
        assert_eq!(
            ["pause", "stall", "concurrent-cycle"].map(|kind| of_kind(&events, kind).len()),
            [count("pauses", "count"), count("stalls", "count"), count("concurrent", "cycles")],
            "{path:?}"
        );
        assert_eq!(events[0]["event"], "run", "{path:?}");
        let ([report], window) = (reports.as_slice(), events.last().unwrap()) else { continue };
        assert_eq!(window["pauses"]["total_ms"], report["pauses"]["total_ms"], "{path:?}");
        assert_eq!(window["pause_goal"], report["pause_goal"], "{path:?}");
        assert_eq!(window["verdict"], report["verdict"], "{path:?}");
    }
}

#[test]
fn the_rolling_figures_are_the_reports_over_the_same_time() {
    let log = sample_text("g1.log");
    let whole = run_of(&log);
    let end = whole["start_ms"].as_f64().unwrap() + whole["span_ms"].as_f64().unwrap();
    let report = only(runs_of(&log, &["--from", &format!("{}ms", end - 2000.0)]));
    let events = events_of(&log, &["--window", "2s"]);
    let window = events.last().unwrap();
    assert_eq!(window["pauses"]["count"], report["pauses"]["count"]);
    assert_ne!(window["pauses"]["count"], whole["pauses"]["count"]);
    let rolling = window["mmu"].as_array().unwrap();
    assert_eq!(rolling.len(), 3);
    for mmu in rolling {
        let mut all = report["mmu"].as_array().unwrap().iter();
        let same = all.find(|other| other["window_ms"] == mmu["window_ms"]).unwrap();
        assert_near(&mmu["utilization"], same["utilization"].as_f64().unwrap(), 0.0);
    }
}

#[test]
fn a_quiet_jvms_last_pause_shows_once() {
    let logs = [
        "[1.000s][info][gc] GC(0) Pause Full (System.gc()) 9M->8M(34M) 26.000ms\n",
        "1.000: [Full GC (System.gc())  9000K->8000K(34000K), 0.0260000 secs]\n",
    ];
    for log in logs {
        let mut watcher = Watcher::start("-", &[]);
        let mut input = watcher.process.0.stdin.take().unwrap();
        input.write_all(log.as_bytes()).unwrap();
        watcher.wait_for_events("pause", 1);
        input.write_all(log.replace("1.0", "2.0").replace("(0)", "(1)").as_bytes()).unwrap();
        drop(input);
        assert_eq!(watcher.end(), Some(0));
        let durations: Value =
            watcher.events("pause").iter().map(|it| it["duration_ms"].clone()).collect();
        assert_eq!((durations, watcher.events("damage")), (json!([26.0, 26.0]), vec![]));
    }
}

#[test]
fn a_finding_is_told_once_and_cleared_when_it_leaves_the_window() {
    let pause = |id: u32, second: u32, note: &str| {
        format!(
            "[{second}.000s][info][gc] GC({id}) Pause Young (Normal) (G1 Evacuation Pause){note} 60M->20M(64M) 2.000ms\n"
        )
    };
    let mut watcher = Watcher::start("-", &["--window", "1m"]);
    let mut input = watcher.process.0.stdin.take().unwrap();
    let start = "[0.001s][info][gc] Using G1\n".to_owned() + &pause(0, 10, " (Evacuation Failure)");
    input.write_all(start.as_bytes()).unwrap();
    watcher.wait_for_events("finding", 1);
    input.write_all(pause(1, 20, "").as_bytes()).unwrap();
    watcher.wait_for_events("pause", 2);
    input.write_all(pause(2, 200, "").as_bytes()).unwrap();
    drop(input);
    watcher.end();
    for kind in ["finding", "finding-cleared"] {
        assert_eq!(only(watcher.events(kind))["id"], "evacuation-failure");
    }
}

#[test]
fn control_codes_stay_text() {
    let events = events_of("[1.0s][info][gc] Allocation Stall (a\u{7}\u{9b}) 26.000ms\n", &[]);
    assert_eq!(only(of_kind(&events, "stall"))["thread"], "a\u{7}\u{9b}");
}

#[cfg(unix)]
#[test]
fn a_signal_ends_it_with_everything_read() {
    for signal in [rustix::process::Signal::INT, rustix::process::Signal::TERM] {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("later/gc.log");
        let mut watcher = Watcher::start(&path, &[]);
        watcher.note("waiting for");
        fs::create_dir(path.parent().unwrap()).unwrap();
        fs::write(&path, sample("legacy/jdk8-cms-leak-plain.log")).unwrap();
        watcher.process.signal(signal);
        assert_eq!(watcher.end(), Some(0));
        let report = only(runs_of(fs::read(&path).unwrap(), &[]));
        assert_eq!(report["pauses"]["count"], watcher.events("pause").len());
    }
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_it_even_when_there_is_nothing_to_write() {
    let directory = tempfile::tempdir().unwrap();
    for input in [sample_path("g1.log"), directory.path().join("never.log")] {
        let mut process = watcher::Running(watcher::command([input]).spawn().unwrap());
        drop(process.0.stdout.take());
        assert_eq!(process.status(), Some(0));
    }
}

#[test]
fn what_cannot_be_watched_is_refused() {
    let compressed = tempfile::NamedTempFile::new().unwrap();
    fs::write(&compressed, gzip(&sample("g1.log"))).unwrap();
    let cases: [(&[&str], &str); 5] = [
        (&["-"], "ended without any GC record"),
        (&[compressed.path().to_str().unwrap()], "compressed"),
        (&["-", "--format", "dashboard"], "needs a terminal"),
        (&["-", "--mmu-window", "1h"], "longer than --window"),
        (&["-", "--listen", "99999"], "expected PORT"),
    ];
    for (arguments, reason) in cases {
        let (status, lines, errors) =
            outcome(gcscope().arg("watch").args(arguments).write_stdin("hello\n"));
        assert_eq!((status, lines.as_str()), (2, ""));
        assert!(errors.contains(reason), "{errors}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat() {
    // Keeping the events in between would take 20 MB, and their threads' names 3 MB.
    for run_length in [u64::MAX, 100] {
        // On a busy machine the first analysis of a full window can come late, and raise the peak
        // once. What is kept for good raises it every time.
        let mut seen = Vec::new();
        let is_flat = [70_000, 170_000].into_iter().any(|from| {
            let peaks = load::peaks("none", run_length, &[from, from + 100_000]).unwrap();
            seen.extend_from_slice(&peaks);
            peaks[1] < peaks[0] + 2048
        });
        assert!(is_flat, "{seen:?} KiB");
    }
}
