//! Worker analysis on real records.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::*;

#[test]
fn an_mmtk_capture_gives_the_efficiency_that_its_lines_add_up_to() {
    let capture = sample_text("mmtk/v030-genimmix.log");
    let events = |name: &str| -> Vec<Vec<&str>> {
        let lines = capture.lines().map(|line| Vec::from_iter(line.split(',')));
        lines.filter(|fields| fields[0] == name).collect()
    };
    let time_in = |name| -> i64 {
        let signed = |fields: &Vec<&str>| {
            fields[3].parse::<i64>().unwrap() * if fields[1] == "B" { -1 } else { 1 }
        };
        events(name).iter().map(signed).sum()
    };
    let workers = BTreeSet::from_iter(events("WORK").iter().map(|fields| fields[2])).len();
    let found = run_of(&capture)["work"]["parallelism"].take();
    assert_near(
        &found["efficiency"],
        time_in("WORK") as f64 / time_in("GC") as f64 / workers as f64,
        1e-9,
    );
    assert_eq!(found["by_pause"].as_array().unwrap().len(), events("GC").len() / 2);
    assert_eq!(found["by_stage"][0]["stage"], "Closure");

    let (_, text, _) = outcome(gcscope().arg("-").write_stdin(capture.clone()));
    assert!(
        text.contains("49.7% efficient in 5 pauses") && text.contains("one worker ran alone"),
        "{text}"
    );
}

#[test]
#[ignore = "needs a JDK"]
fn g1s_termination_is_idle_and_a_threshold_gives_no_efficiency() {
    let jdk = Jdk::new(21);
    fs::copy(project_path("workloads/gc.jfc"), jdk.path("gc.jfc")).unwrap();
    let record = |settings: &str| {
        let line = format!(
            "-Xmx96m -XX:+UseG1GC -XX:ParallelGCThreads=3 \
             -XX:StartFlightRecording=filename=run.jfr,settings=gc.jfc{settings} Workload 200 30 0"
        );
        jdk.run("java", &Vec::from_iter(line.split_whitespace()));
        only(runs([jdk.path("run.jfr")]))["work"].take()
    };
    let work = record("");
    let (found, number) = (&work["parallelism"], |value: &Value| value.as_f64().unwrap());
    let waits =
        work["by_type"].as_array().unwrap().iter().find(|group| group["type"] == "Termination");
    let (waiting, total) = (number(&waits.unwrap()["total_ms"]), number(&work["total_ms"]));
    assert_near(&found["waiting_ms"], waiting, total / 100.0);
    assert_near(&found["busy_ms"], total - waiting, total / 100.0);
    assert!(found["by_stage"].as_array().unwrap().iter().any(|stage| stage["stage"] == "Evacuate"));

    assert_eq!(record(",+jdk.GCPhaseParallel#threshold=100us")["parallelism"], Value::Null);
}
