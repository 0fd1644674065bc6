//! MMU windows, pause goals and bounds, on logs small enough to work out by hand.

use serde_json::{Value, json};

use crate::support::{assert_near, gcscope, only, runs, runs_of, sample_path};

/// Ten seconds from 10:00:00 at UTC+1, paused over 1.00-1.02, 1.05-1.07 and 5.00-5.30 s.
const LOG: &str = "\
[2026-03-01T10:00:00.000+0100][0.000s][info][gc] Using G1
[2026-03-01T10:00:01.020+0100][1.020s][debug][gc,mmu] GC(0) MMU: 20.0ms (30.0ms/100.0ms)
[2026-03-01T10:00:01.020+0100][1.020s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 20.000ms
[2026-03-01T10:00:01.070+0100][1.070s][info][gc,mmu] GC(1) MMU target violated: 39.9ms (30.0ms/100.0ms)
[2026-03-01T10:00:01.070+0100][1.070s][info][gc] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 40M->20M(64M) 20.000ms
[2026-03-01T10:00:05.300+0100][5.300s][info][gc] GC(2) Pause Full (System.gc()) 60M->15M(64M) 300.000ms
[2026-03-01T10:00:10.000+0100][10.000s][info][gc,heap,exit] Heap
";

fn run_with(options: &[&str]) -> Value {
    only(runs_of(LOG, options))
}

fn at_window(entries: &Value, window_ms: f64) -> &Value {
    entries.as_array().unwrap().iter().find(|entry| entry["window_ms"] == window_ms).unwrap()
}

#[test]
fn requested_windows_join_the_curve_with_their_place() {
    let run = run_with(&["--mmu-window", "400ms", "--mmu-window", "1m"]);
    let worst = at_window(&run["mmu"], 400.0);
    assert_eq!(
        json!([worst["utilization"], worst["start_ms"], worst["position"]["line"]]),
        json!([0.25, 5000.0, 6])
    );
    assert_eq!(at_window(&run["mmu"], 60_000.0)["utilization"], Value::Null);
    assert_eq!(at_window(&run["mmu"], 10_000.0)["utilization"], 0.966);
}

#[test]
fn bmu_looks_at_longer_windows_and_percentiles_at_all_positions() {
    let run = run_with(&["--to", "2s", "--mmu-window", "50ms"]);
    let worst = at_window(&run["mmu"], 50.0);
    assert_eq!(
        json!([worst["utilization"], worst["bmu"], worst["bmu_window_ms"]]),
        json!([0.6, 3.0 / 7.0, 70.0])
    );
    // 120 of the 1950 ms at which a window can start touch a pause.
    let percentiles = at_window(&run["utilization_percentiles"], 50.0);
    assert_eq!(json!([percentiles["p90"], percentiles["p99"]]), json!([1.0, 0.6]));
}

#[test]
fn the_goal_defaults_to_the_logs_and_full_collections_are_named() {
    let goal = &run_with(&[])["pause_goal"];
    assert_eq!(
        json!([goal["max_ms"], goal["slice_ms"], goal["source"]]),
        json!([30.0, 100.0, "input"])
    );
    let figures = |view: &str| {
        json!([goal[view]["slices"], goal[view]["violations"], goal[view]["worst_ms"]])
    };
    assert_eq!(
        ["all_pauses", "without_full", "collector"].map(figures),
        [json!([3, 2, 100.0]), json!([2, 1, 40.0]), json!([2, 1, 39.9])]
    );

    let text = String::from_utf8(
        gcscope().args(["-", "--full"]).write_stdin(LOG).output().unwrap().stdout,
    )
    .unwrap();
    assert!(text.contains("G1's own figure: missed at 1 of 2 pauses; worst 39.9 ms"), "{text}");
    assert!(
        text.contains("Full collections, which G1 leaves out of its figure, cause 1 of the misses"),
        "{text}"
    );
}

#[test]
fn a_goal_that_is_asked_for_replaces_the_logs_and_allows_exactly_its_maximum() {
    let goal = &run_with(&["--pause-goal", "40ms/1s"])["pause_goal"];
    assert_eq!(
        json!([goal["source"], goal["without_full"]["violations"], goal["collector"]["max_ms"]]),
        json!(["option", 0, 30.0])
    );
}

#[test]
fn our_slices_agree_with_g1s_own_on_a_real_log() {
    let goal = &only(runs([sample_path("g1.log")]))["pause_goal"];
    // G1 leaves out the cleanup pause of one aborted cycle.
    assert_eq!(
        json!([goal["without_full"]["slices"], goal["collector"]["slices"]]),
        json!([71, 70])
    );
    assert_near(
        &goal["without_full"]["worst_ms"],
        goal["collector"]["worst_ms"].as_f64().unwrap(),
        7.0,
    );
}

#[test]
fn bounds_limit_every_figure() {
    let run = run_with(&["--from", "1.04s", "--to", "3.04s"]);
    let (pauses, goal) = (&run["pauses"], &run["pause_goal"]);
    assert_eq!(
        json!([run["start_ms"], run["span_ms"], pauses["count"], pauses["throughput"]]),
        json!([1040.0, 2000.0, 1, 0.99])
    );
    assert_eq!(at_window(&run["mmu"], 100.0)["utilization"], 0.8);
    assert_eq!(
        json!([goal["all_pauses"]["worst_ms"], goal["collector"]["slices"]]),
        json!([20.0, 1])
    );
    assert_eq!(
        json!([run["heap"]["peak_bytes"], run["heap"]["live_set"]]),
        json!([40 << 20, null])
    );
}

#[test]
fn a_pause_that_crosses_a_bound_takes_only_its_share_of_the_time() {
    let run = run_with(&["--from", "5.2s", "--to", "6.2s"]);
    assert_eq!(json!([run["pauses"]["count"], run["pauses"]["throughput"]]), json!([0, 0.9]));
}

#[test]
fn a_bound_means_the_same_in_every_form() {
    let expected = run_with(&["--from", "2s"]);
    assert_eq!(expected["pauses"]["count"], 1);
    for form in [
        "2",
        "2000ms",
        "10:00:02",
        "2026-03-01T10:00:02",
        "2026-03-01T09:00:02Z",
        "2026-03-01T14:30:02+05:30",
    ] {
        assert_eq!(run_with(&["--from", form]), expected, "{form}");
    }
    assert_eq!(run_with(&["--from", "09:30", "--to", "11:00"]), run_with(&[]));
}

#[test]
fn bounds_that_cannot_apply_say_why() {
    let untimed = "GC(0) Pause Young (Allocation Failure) 8M->2M(64M) 4.000ms\n";
    for (log, options, reason) in [
        (LOG, &["--from", "1h"][..], "outside that range (it covers uptime 0.000s to 10.000s"),
        (LOG, &["--from", "5s", "--to", "2s"], "--from is not before --to"),
        (untimed, &["--to", "2s"], "no timestamps"),
        (&format!("[1.000s] {untimed}"), &["--from", "10:00"], "no wall-clock times"),
    ] {
        let output = gcscope()
            .arg("-")
            .args(options)
            .write_stdin(log)
            .assert()
            .code(2)
            .stdout("")
            .get_output()
            .clone();
        assert!(String::from_utf8_lossy(&output.stderr).contains(reason), "{output:?}");
    }
}
