//! Absurd times, sizes and counts are damage, and never a figure.

use gcscope_capture::{Encoder, Header, Hit, Loss, Probe, Record};
use gcscope_model::{DamageKind, SECOND};
use serde_json::Value;

use crate::every_output::{OUTPUTS, assert_figures};
use crate::support::{
    counts, damage, decode, decode_chunks, gcscope, only, outcome, project_path, run_of, runs_of,
    sample,
};

fn pause(second: u64, id: u64, sizes: &str, millis: u64) -> String {
    format!("[{second}.000s][info][gc] GC({id}) Pause Full (System.gc()) {sizes} {millis}.000ms\n")
}

#[test]
fn what_fuzzing_found_stays_mended() {
    for entry in std::fs::read_dir(project_path("tests/found")).unwrap() {
        let path = entry.unwrap().path();
        println!("{}", path.display());
        let bytes = std::fs::read(path).unwrap();
        let traces = decode(&bytes);
        assert!(!traces.is_empty() && decode_chunks(bytes.chunks(7)) == traces);
        OUTPUTS.iter().for_each(|write| write(&traces));
    }
}

#[test]
fn a_pause_of_a_century_is_damage_and_leaves_the_span_alone() {
    let unified = [(1, 2), (2, 3_000_000_000_000), (3, 2)]
        .map(|(id, millis)| pause(id, id, "9M->1M(16M)", millis));
    let legacy = [(1, "0.002"), (2, "3000000000.0"), (3, "0.002")].map(|(second, length)| {
        format!("{second}.000: [Full GC (System.gc())  9K->1K(16K), {length} secs]\n")
    });
    for log in [unified.concat(), legacy.concat()] {
        let run = run_of(&log);
        assert_eq!([&run["pauses"]["total_ms"], &run["span_ms"]], [4.0, 2002.0]);
        assert!(counts(&run["damage"]).contains(&("unreadable-pause", 1)));
        let mut check = gcscope();
        assert_eq!(outcome(check.args(["check", "-", "--max-pause", "1s"]).write_stdin(log)).0, 3);
    }
}

#[test]
fn an_absurd_cpu_time_does_not_cost_its_pause() {
    let cpu = "[1.000s][info][gc,cpu] GC(1) User=42949672.95s Sys=0.00s Real=0.01s\n";
    let trace = only(decode(pause(1, 1, "9M->1M(16M)", 7) + cpu));
    let pause = only(trace.pauses.rows().iter().collect());
    assert_eq!((pause.extent.duration, pause.cpu), (7_000_000, None));
    assert_eq!(damage(&trace), [DamageKind::AbsurdValue]);
}

#[test]
fn values_that_would_overflow_only_together_are_damage_too() {
    let stall = "[30000000.0s][info][gc] Allocation Stall (main) 29000000000.000ms\n";
    let stalls = format!("[0.0s][info][gc] Using The Z Garbage Collector\n{}", stall.repeat(400));
    let sizes = String::from_iter((0..400).map(|id| pause(id, id, "60000T->1M(60000T)", 1)));
    for log in [stalls, sizes] {
        let traces = decode(&log);
        assert!(damage(&traces[0]).contains(&DamageKind::AbsurdValue));
        OUTPUTS.iter().for_each(|write| write(&traces));
    }
}

#[test]
fn a_capture_cannot_state_the_end_of_time_or_endless_losses() {
    let hit = |time| Record::Hit(Hit::new(time, 7, 7, 0, &[]));
    let loss = Record::Loss(Loss::new(1, 2, None, u64::MAX));
    for absurd in [hit(u64::MAX), Record::Watermark(u64::MAX), loss] {
        let mut encoder = Encoder::new(&Header::default());
        let probe = Record::Probe(Probe::new(0, "a", "b", Vec::new()));
        [probe, hit(0), absurd, hit(SECOND as u64)].iter().for_each(|record| encoder.push(record));
        let run = only(runs_of(encoder.bytes(), &[]));
        assert_eq!(run["span_ms"], 1000.0);
        assert!(counts(&run["damage"]).contains(&("absurd-value", 1)));
        assert_figures("", &run);
    }
}

#[test]
fn a_jfr_chunk_cannot_last_for_ever() {
    let good = sample("jfr/jdk17-zgc-evac-stall.jfr");
    let span = &only(runs_of(&good, &[]))["span_ms"];
    // The duration, and the first tick.
    for at in [40, 48] {
        let mut bad = good.clone();
        bad[at..at + 8].copy_from_slice(&i64::MAX.to_be_bytes());
        let run = only(runs_of([good.clone(), bad].concat(), &[]));
        assert!(run["span_ms"] == *span && run["damage"][0]["kind"] == "unreadable-input");
    }
}

#[test]
fn watch_shows_no_saturated_figure() {
    let run = String::from_iter(
        (1..100).map(|id| pause(id * 9_000_000, id, "60000T->1M(60000T)", 8_000_000_000)),
    );
    let log = format!("[0.0s][info][gc] Using Serial\n{run}").repeat(16);
    let (status, lines, _) =
        outcome(gcscope().args(["watch", "-", "--format", "json"]).write_stdin(log));
    assert!(status == 0 && lines.lines().count() > 1000);
    lines
        .lines()
        .for_each(|line| assert_figures("", &serde_json::from_str::<Value>(line).unwrap()));
}
