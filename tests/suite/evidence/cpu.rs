//! The collector's CPU time, which is whole or unknown.

use serde_json::{Value, json};

use super::record_path;
use crate::support::{assert_near, gcscope, only, outcome, run_of, runs, runs_of, sample_path};

/// A pause of `millis` each second for 100 s, with these CPU times.
fn log(collector: &str, millis: &str, times: &str) -> String {
    let pause = |id: u32| {
        let stamp = format!("[{}.000s][info]", id + 1);
        format!(
            "{stamp}[gc] GC({id}) Pause Young (Allocation Failure) 6M->2M(48M) {millis}ms\n\
             {stamp}[gc,cpu] GC({id}) {times}\n"
        )
    };
    format!("[0.000s][info][gc] Using {collector}\n{}", (0..100).map(pause).collect::<String>())
}

const TIMES: &str = "User=0.15s Sys=0.05s Real=0.05s";

fn status(arguments: &str, input: &str) -> (i32, String) {
    let (status, out, _) = outcome(gcscope().args(arguments.split(' ')).write_stdin(input));
    (status, out)
}

#[test]
fn the_pauses_are_the_whole_only_for_a_collector_that_works_in_nothing_else() {
    let figures = |cpu: &Value| {
        json!([cpu["gc_ms"], cpu["gc_in_pauses_ms"], cpu["gc_cores"], cpu["program_ms"]])
    };
    let parallel = log("Parallel", "50.000", TIMES);
    assert_eq!(figures(&run_of(&parallel)["cpu"]), json!([20000.0, 20000.0, 0.2, null]));
    let part = only(runs_of(&parallel, &["--from", "50s"]));
    assert_eq!(figures(&part["cpu"]), json!([10000.0, 10000.0, 0.2, null]));
    assert_eq!(
        figures(&run_of(&log("G1", "50.000", TIMES))["cpu"]),
        json!([null, 20000.0, null, null])
    );
}

#[test]
fn times_that_rounding_hides_are_unknown_and_not_zero() {
    for times in ["User=0.00s Sys=0.00s Real=0.00s", "User=0.01s Sys=0.00s Real=0.00s"] {
        assert_eq!(run_of(&log("Parallel", "4.000", times))["cpu"], Value::Null);
    }
}

#[test]
fn jfr_gives_a_concurrent_collector_the_time_that_the_kernel_does() {
    let path = record_path("zgc-cpu.jfr");
    let run = only(runs([&path]));
    assert_near(&run["cpu"]["gc_ms"], 637.0, 30.0);
    assert_near(&run["cpu"]["program_ms"], 352.0, 30.0);
    assert_near(&run["cpu"]["gc_share"], 0.644, 0.02);
    assert_eq!(run["counters"][0]["name"], "resident-memory");
    assert!(outcome(gcscope().arg(&path)).1.contains("64% of the process's CPU time"));

    // The first load says nothing, so a short range is only partly measured.
    let start = only(runs([path.to_str().unwrap(), "--to", "3s"]));
    assert!(
        start["cpu"]["gc_ms"].is_null() && start["cpu"]["gc_cores"].is_f64(),
        "{}",
        start["cpu"]
    );
    assert_eq!(only(runs([sample_path("jfr/jdk17-zgc-evac-stall.jfr")]))["cpu"], Value::Null);
}

#[test]
fn a_part_of_the_time_can_break_a_budget_but_never_keep_it() {
    let [parallel, g1] = ["Parallel", "G1"].map(|collector| log(collector, "50.000", TIMES));
    let checks = [
        (&parallel, "--max-gc-cores 0.21", 0),
        (&parallel, "--max-gc-cores 0.19", 1),
        (&parallel, "--max-gc-cpu 90%", 3),
        (&g1, "--max-gc-cores 0.21", 3),
        (&g1, "--max-gc-cores 0.19", 1),
    ];
    for (log, budget, expected) in checks {
        let (found, out) = status(&format!("check - {budget}"), log);
        assert_eq!(found, expected, "{budget}\n{out}");
    }
    for (limit, expected) in [("70%", 0), ("60%", 1)] {
        let arguments = ["check", "--max-gc-cpu", limit];
        assert_eq!(outcome(gcscope().args(arguments).arg(record_path("zgc-cpu.jfr"))).0, expected);
    }
}

#[test]
fn compare_fails_on_more_cpu_time_beside_the_same_pauses() {
    let directory = tempfile::tempdir().unwrap();
    for (name, marking) in [("base", 100), ("new", 300)] {
        let line = |number: u32| {
            let (second, marking) = (number - 1, marking + number % 7);
            format!(
                "gc {number} @{second}.100s 5%: 0.5+400+0.5 ms clock, 2+0/{marking}/0+2 ms cpu, \
                 40->41->20 MB, 42 MB goal, 4 P\n"
            )
        };
        std::fs::write(directory.path().join(name), (1..200).map(line).collect::<String>())
            .unwrap();
    }
    let arguments = "compare --base base --new new --format json".split(' ');
    let (status, out, _) = outcome(gcscope().current_dir(&directory).args(arguments));
    let document: Value = serde_json::from_str(&out).unwrap();
    let worse =
        document["metrics"].as_array().unwrap().iter().filter(|it| it["verdict"] == "worse");
    let row = only(worse.collect());
    assert_eq!((status, &row["metric"]), (1, &json!("gc-cpu")));
    assert_near(&row["new"]["value"], 0.307, 0.003);
}
