//! Captures in version 1 of the format, which every later gcscope must read. The figures are the
//! recorded programs' own: the binding's count, and the log of the same JVM.

use serde_json::{Value, json};

use crate::support::{assert_near, gcscope, only, outcome, runs, sample_path};

fn run(name: &str) -> Value {
    let run = only(runs([sample_path("captures").join(name)]));
    assert_eq!((&run["format"], &run["damage"]), (&json!("gcscope"), &json!([])));
    run
}

#[test]
fn mmtk() {
    let run = run("mmtk033-genimmix.gcs");
    assert_eq!((&run["collector"], &run["pauses"]["count"]), (&json!("genimmix"), &json!(5)));
    // The program was blocked for 1,995 ms, waking the workers and itself included.
    assert_near(&run["pauses"]["total_ms"], 1995.0, 25.0);
    assert_eq!((&run["work"]["packets"], &run["work"]["workers"]), (&json!(212), &json!(2)));
}

#[test]
fn hotspot() {
    let run = run("jdk17-g1.gcs");
    assert_eq!((&run["collector"], &run["pauses"]["count"]), (&json!("g1"), &json!(35)));
    assert_near(&run["pauses"]["total_ms"], 1247.4, 1.0);
    assert_eq!(
        (&run["heap"]["max_bytes"], &run["concurrent"]["cycles"]),
        (&json!(24 << 20), &json!(4))
    );
}

#[test]
fn hotspot_through_its_log() {
    let run = run("jdk21-serial-via-log.gcs");
    assert_eq!((&run["collector"], &run["pauses"]["count"]), (&json!("serial"), &json!(8)));
    assert_near(&run["pauses"]["total_ms"], 300.511, 0.001);
}

#[test]
fn icedtea() {
    let probes = &run("icedtea.gcs")["probes"];
    let lengths = ["spans", "hits"].map(|list| probes[list].as_array().unwrap().len());
    assert_eq!(lengths, [9, 4]);
    let path = sample_path("captures/icedtea.gcs");
    let (_, printed, _) = outcome(gcscope().args(["export", "--format", "probes"]).arg(path));
    assert_eq!(printed.lines().count(), 22);
    assert!(printed.starts_with("gc_collect_defnew_begin(is_full='0', size='24', is_tlab='0')\n"));
}
