//! `gcscope compare` as a command, and on odd pairs of runs.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::compare_simulated::{Dice, PROGRAM, Program};
use crate::support::*;

fn logs(program: Program, runs: usize, seed: u8) -> Vec<String> {
    let mut dice = Dice::new(seed);
    (0..runs).map(|_| program.log(&mut dice)).collect()
}

fn compare(base: &[impl AsRef<[u8]>], new: &[impl AsRef<[u8]>], options: &[&str]) -> (i32, String) {
    let directory = tempfile::tempdir().unwrap();
    let store = |name: String, log: &[u8]| -> PathBuf {
        let path = directory.path().join(name);
        fs::write(&path, log).unwrap();
        path
    };
    let mut command = gcscope();
    command.args(["compare", "--base"]);
    command.args(base.iter().zip('a'..).map(|(log, id)| store(format!("base-{id}"), log.as_ref())));
    command.arg("--new");
    command.args(new.iter().zip('a'..).map(|(log, id)| store(format!("new-{id}"), log.as_ref())));
    let (status, printed, _) = outcome(command.args(options));
    (status, printed)
}

fn json(base: &[impl AsRef<[u8]>], new: &[impl AsRef<[u8]>]) -> (i32, Value) {
    let (status, printed) = compare(base, new, &["--format", "json"]);
    (status, serde_json::from_str(&printed).unwrap())
}

fn row<'a>(found: &'a Value, metric: &str) -> &'a Value {
    found["metrics"].as_array().unwrap().iter().find(|row| row["metric"] == metric).expect(metric)
}

/// The verdict on `metric`, with any reason.
fn verdict(found: &Value, metric: &str) -> String {
    let row = row(found, metric);
    [&row["verdict"], &row["reason"]]
        .iter()
        .filter_map(|word| word.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

fn pausing(pause_ms: f64) -> Program {
    Program { pause_ms, ..PROGRAM }
}

#[test]
fn the_status_tells_a_regression_from_a_gain_and_from_noise() {
    let (fast, slow) = (logs(PROGRAM, 5, 1), logs(pausing(14.0), 4, 2));
    let (status, found) = json(&fast, &slow);
    assert_eq!(
        (status, verdict(&found, "p50"), verdict(&found, "mmu")),
        (1, "worse".into(), "worse".into())
    );
    assert_near(&row(&found, "p50")["change"], 0.4, 0.1);
    assert_near(&row(&found, "p50")["base"]["value"], 10.0, 0.5);
    let (status, found) = json(&slow, &fast);
    assert_eq!((status, verdict(&found, "overhead")), (0, "better".into()));
    assert_eq!(compare(&fast, &slow, &["--threshold", "80%"]).0, 0);

    let noisy = Program { between_runs: 0.3, ..PROGRAM };
    assert_eq!(compare(&logs(noisy, 3, 3), &logs(noisy, 3, 4), &[]).0, 3);
    assert_eq!(compare(&fast, &fast, &["--from", "1h"]).0, 3);
    assert_eq!(compare(&fast, &["not a log"], &[]).0, 2);
    assert_eq!(compare(&fast, &slow, &["--threshold", "10"]).0, 2);
}

#[test]
fn text_and_markdown_lead_with_the_answer() {
    let (base, new) = (logs(PROGRAM, 1, 1), logs(pausing(20.0), 1, 2));
    let (status, text) = compare(&base, &new, &[]);
    assert!(
        status == 1
            && text.contains("REGRESSION: p50 pause")
            && text.contains("With one run a side"),
        "{text}"
    );
    let markdown = compare(&base, &new, &["--format", "markdown"]).1;
    assert!(
        markdown
            .lines()
            .any(|line| line.starts_with("| p50 pause |") && line.ends_with("| WORSE |")),
        "{markdown}"
    );
}

#[test]
fn the_web_page_holds_the_table_and_a_curve_for_each_run() {
    let (status, page) =
        compare(&logs(PROGRAM, 2, 1), &logs(pausing(20.0), 3, 2), &["--format", "html"]);
    assert!(status == 1 && page.contains("REGRESSION: p50 pause") && page.contains(">worse<"));
    let charts: Vec<_> =
        page.split("<script").filter(|script| script.contains("application/json")).collect();
    for run in ["base-a", "base-b", "new-a", "new-b", "new-c"] {
        assert!(charts.iter().filter(|chart| chart.contains(run)).count() >= 2, "{run}");
    }
}

#[test]
fn copies_of_a_run_are_not_repetitions() {
    let noisy = logs(Program { between_runs: 0.3, ..PROGRAM }, 3, 1);
    let (status, found) = json(&noisy, &noisy);
    assert_eq!((status, verdict(&found, "p50")), (0, "same".into()));
    assert!(found["limits"][0].as_str().unwrap().contains("very same runs"));

    let copies = |pause_ms| vec![logs(pausing(pause_ms), 1, 1).remove(0); 5];
    let (status, found) = json(&copies(10.0), &copies(11.5));
    assert_eq!(
        (found["base"].as_array().unwrap().len(), verdict(&found, "p50")),
        (1, "inconclusive noise".into())
    );
    assert_ne!(status, 1);
}

#[test]
fn tiny_pauses_and_unsupported_percentiles_raise_no_alarm() {
    let few = |pause_ms| Program { pauses: 50, ..pausing(pause_ms) };
    let (status, found) = json(&logs(few(0.01), 5, 1), &logs(few(0.012), 5, 2));
    assert_eq!((status, verdict(&found, "max-pause")), (0, "same negligible".into()));
    assert_eq!(verdict(&found, "p99"), "inconclusive too-few-pauses");
    assert_eq!(verdict(&json(&logs(few(0.01), 5, 1), &logs(few(1.0), 5, 2)).1, "p50"), "worse");
}

#[test]
fn runs_without_a_pause_compare_as_zero_or_unknown() {
    let quiet: Vec<_> = (60..65)
        .map(|end| {
            format!("[0.000s][info][gc] Using Serial\n[{end}.000s][info][gc,heap,exit] Heap\n")
        })
        .collect();
    let (status, found) = json(&quiet, &logs(PROGRAM, 5, 1));
    assert_eq!((status, verdict(&found, "overhead")), (1, "worse".into()));
    assert_eq!(verdict(&found, "p50"), "inconclusive unknown");
    assert_eq!(row(&found, "live-set")["base"]["value"], Value::Null);
    assert_eq!(compare(&quiet[..2], &quiet[2..], &[]).0, 3);
}

#[test]
fn lost_pauses_do_not_pass_for_a_gain() {
    let cut = |log: &String| -> String {
        log.split_inclusive('\n')
            .enumerate()
            .filter(|(line, _)| !(41..161).contains(line))
            .map(|(_, text)| text)
            .collect()
    };
    let damaged: Vec<String> = logs(pausing(5.0), 5, 2).iter().map(cut).collect();
    let (status, found) = json(&logs(PROGRAM, 5, 1), &damaged);
    assert_eq!((status, verdict(&found, "p50")), (3, "inconclusive damage".into()));
}

#[test]
fn the_same_live_set_is_no_pass_when_pauses_are_left_open() {
    let scattered = |factor: f64, first_seed: u8| -> Vec<String> {
        let runs = [1.0, 2.0, 4.0, 8.0, 16.0].into_iter().zip(first_seed..);
        runs.flat_map(|(ms, seed)| logs(pausing(ms * factor), 1, seed)).collect()
    };
    let (base, new) = (scattered(1.0, 1), scattered(1.5, 11));
    let (status, found) = json(&base, &new);
    assert_eq!((status, verdict(&found, "live-set")), (3, "same".into()));
    let text = compare(&base, &new, &[]).1;
    assert!(text.contains("Not ruled out: p50 pause +"), "{text}");
}

#[test]
fn a_warning_in_every_new_run_is_a_regression() {
    let base = logs(PROGRAM, 5, 1);
    let new: Vec<_> = logs(PROGRAM, 5, 2)
        .iter()
        .map(|log| {
            log.replace(
                "Pause Full (Allocation Failure)",
                "Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure)",
            )
            .replace("Serial", "G1")
        })
        .collect();
    let (status, found) = json(&base, &new);
    let mut findings = found["findings"].as_array().unwrap().iter();
    let row = findings.find(|row| row["id"] == "evacuation-failure").unwrap();
    assert_eq!(
        (status, row["verdict"].as_str(), row["new"]["found"].as_u64()),
        (1, Some("worse"), Some(5))
    );
}

/// Five runs of a job that collects `pauses` times, and allocates `mebibytes` before each.
fn job(pauses: u32, mebibytes: u32, work_ms: f64, pause_ms: f64) -> Vec<String> {
    let run = |pace: f64| {
        let (period, pause) = ((work_ms + pause_ms) * pace / 1000.0, pause_ms * pace);
        let line = |id: u32| {
            let (now, before) = (f64::from(id + 1) * period, 50 + mebibytes);
            format!(
                "[{now:.3}s][info][gc] GC({id}) Pause Young (Allocation Failure) {before}M->50M(4000M) {pause:.3}ms\n"
            )
        };
        let (lines, end) = (String::from_iter((0..pauses).map(line)), f64::from(pauses) * period);
        format!("[0.000s][info][gc] Using Serial\n{lines}[{end:.3}s][info][gc,heap,exit] Heap\n")
    };
    [0.98, 0.99, 1.0, 1.01, 1.02].map(run).into()
}

#[test]
fn the_same_work_in_less_time_is_not_worse_and_in_more_time_is_not_better() {
    let (slow, fast) = (job(200, 100, 500.0, 5.0), job(200, 100, 250.0, 5.0));
    let (status, found) = json(&slow, &fast);
    assert_eq!((status, verdict(&found, "run-time")), (0, "better".into()), "{found:#}");
    let (status, back) = json(&fast, &slow);
    assert_eq!((status, verdict(&back, "run-time")), (1, "worse".into()));
    for metric in ["allocation-rate", "overhead"] {
        assert_eq!([verdict(&found, metric), verdict(&back, metric)], ["same same-work"; 2]);
    }
    let running: Vec<_> =
        slow.iter().map(|log| log.replace(",heap,exit] Heap", "] idle")).collect();
    assert_eq!(verdict(&json(&fast, &running).1, "run-time"), "inconclusive unfinished");
}

#[test]
fn more_garbage_in_the_same_time_is_worse() {
    let (status, found) = json(&job(200, 100, 500.0, 5.0), &job(400, 100, 247.5, 5.0));
    assert_eq!((status, verdict(&found, "allocation-rate")), (1, "worse".into()));
    assert_eq!(verdict(&found, "overhead"), "worse");
}

#[test]
fn a_trade_off_is_the_headline_and_the_user_says_what_the_gate_is_on() {
    let (small, large) = (job(1000, 20, 100.0, 4.0), job(100, 200, 1000.0, 12.0));
    for (base, new, gain) in [(&small, &large, "throughput"), (&large, &small, "pauses")] {
        let (status, text) = compare(base, new, &["--mmu-window", "100ms"]);
        assert!(status == 1 && text.contains(&format!("TRADE-OFF: {gain} ")), "{text}");
        assert!(text.contains(&format!("--gate-on {gain}")) && !text.contains("REGRESSION"));
        for aspect in ["throughput", "pauses"] {
            let (status, text) = compare(base, new, &["--gate-on", aspect]);
            assert_eq!(status, i32::from(aspect != gain), "{text}");
        }
        assert_eq!(json(base, new).1["trade_off"], gain);
    }
}

#[test]
fn longer_pauses_beside_an_unproven_gain_are_a_possible_trade_off() {
    let (small, large) = (job(1000, 20, 100.0, 4.0), job(100, 200, 1000.0, 12.0));
    let noisy = [&large[..3], &job(100, 200, 1000.0, 60.0)[..1], &job(100, 200, 1000.0, 12.5)[..1]];
    let (status, text) = compare(&small, &noisy.concat(), &[]);
    assert!(status == 1 && text.contains("POSSIBLE TRADE-OFF: throughput looks"), "{text}");
}

#[test]
fn a_fall_in_mmu_is_printed_as_a_fall() {
    let options = ["--mmu-window", "100ms", "--format", "markdown"];
    let text = compare(&job(100, 100, 500.0, 10.0), &job(100, 100, 500.0, 20.0), &options).1;
    assert!(text.contains("| MMU at 100 ms | 90.0% | 80.0% | -10.0 pt |"), "{text}");
}

#[test]
fn any_formats_and_collectors_compare() {
    let (base, new) = (sample("jfr/jdk17-zgc-evac-stall.jfr"), sample("openj9/gencon.xml"));
    let (status, found) = json(&[&base], &[&new]);
    assert_ne!(status, 2);
    for (side, log) in [("base", base), ("new", new)] {
        let pauses = only(runs_of(log, &[]))["pauses"].take();
        assert_eq!(row(&found, "p50")[side]["value"], pauses["p50_ms"]);
        assert_near(
            &row(&found, "overhead")[side]["value"],
            1.0 - pauses["throughput"].as_f64().unwrap(),
            1e-9,
        );
    }
}

#[test]
#[ignore = "needs a JDK"]
fn real_runs_show_what_a_crowded_heap_costs() {
    let jdk = Jdk::new(21);
    let runs = |live_percent: &str| -> Vec<Vec<u8>> {
        let run = |_| {
            let options = [
                "-Xms96m",
                "-Xmx96m",
                "-XX:+UseSerialGC",
                "-Xlog:gc*",
                "Workload",
                "300",
                live_percent,
                "2",
            ];
            jdk.run("java", &options).into_bytes()
        };
        (0..4).map(run).collect()
    };
    let (status, found) = json(&runs("5"), &runs("50"));
    assert_eq!((status, verdict(&found, "live-set")), (1, "worse".into()), "{found:#}");
    assert!(row(&found, "overhead")["change"].as_f64().unwrap() > 0.0);
}

/// An MMTk capture of 40 pauses with two stages of one packet each, which take so many microseconds.
/// Every second pause has no packets, as after `-e 2`.
fn packets(run: u64, plan: &str, [scan, sweep]: [u64; 2]) -> String {
    let mut log = String::from("====MMTK:CUT_HERE====\n");
    for pause in 0..40 {
        let mut now = 1_000_000_000 + pause * 50_000_000;
        let mut row = |name: &str, micros: u64, rest: &str| {
            now += micros * (1000 + 7 * run + pause % 5);
            log += &format!("{name},7,{now}{rest}\n");
        };
        row("GC,B", 0, "");
        for (stage, id, micros) in [(5, 1, scan), (17, 2, sweep)] {
            if pause % 2 == 0 && micros > 0 {
                row("BUCKET_OPEN,i", 0, &format!(",{stage}"));
                row("WORK,B", 0, &format!(",{id},{}", 10 + id));
                row("WORK,E", micros, &format!(",{id}"));
            }
        }
        row("GC,E", 5000, "");
    }
    log + &format!("@type_name[1]: a::Scan<{plan}>\n@type_name[2]: a::Sweep<{plan}>\n")
}

#[test]
fn a_change_is_traced_to_its_stage_and_packet_type_and_gates_nothing() {
    let side = |runs: std::ops::Range<u64>, plan, micros| -> Vec<_> {
        runs.map(|run| packets(run, plan, micros)).collect()
    };
    // One run a side is judged by the scatter within it.
    for runs in [1, 4] {
        let (base, new) = (side(0..runs, "Aa", [100, 200]), side(1..runs + 1, "Bb", [300, 200]));
        let (status, found) = json(&base, &new);
        assert_eq!((status, &found["outcome"]), (0, &"pass".into()));
        let [scan, sweep] = [0, 1].map(|index| &found["by_packet_type"][index]);
        assert_eq!([&scan["name"], &scan["verdict"]], ["Scan", "worse"]);
        assert_eq!([&sweep["name"], &sweep["verdict"]], ["Sweep", "same"]);
        assert_eq!(scan["base"]["runs"][0], 0.1002);
        assert_eq!(scan["interval"]["within_runs"], runs == 1);
        let stage = &found["by_stage"][0];
        assert!(stage["verdict"] == "worse" && stage["base"]["runs"] == scan["base"]["runs"]);
        for format in ["text", "markdown", "html"] {
            let (_, page) = compare(&base, &new, &["--format", format]);
            assert!(["By stage", "By packet", "Scan"].iter().all(|it| page.contains(it)), "{page}");
        }
    }
    let (_, found) = json(&side(0..4, "Aa", [100, 200]), &side(0..4, "Aa", [100, 0]));
    let gone = &found["by_packet_type"][0];
    assert!(gone["new"]["value"] == 0.0 && gone["verdict"] == "better", "{gone}");
    let (_, found) = json(&side(0..4, "Aa", [100, 200]), &logs(PROGRAM, 4, 1));
    assert_eq!(found["by_packet_type"], serde_json::json!([]));
}
