//! Recorded runs with one planted fault, and healthy controls.

use serde_json::Value;

use super::{finding, planted_path, severity};
use crate::support::{only, project_path, runs};

/// The name and the report of each recorded run of `fault`.
fn runs_with(fault: &str) -> Vec<(String, Value)> {
    let entries = std::fs::read_dir(project_path("tests/planted")).unwrap().map(Result::unwrap);
    let found: Vec<_> = entries
        .map(|entry| (entry.file_name().into_string().unwrap(), entry.path()))
        .filter(|(name, _)| name.split('.').next() == Some(fault))
        .map(|(name, path)| (name, only(runs([path]))))
        .collect();
    assert!(found.len() >= 2, "too few runs of {fault}");
    found
}

#[test]
fn healthy_runs_are_no_problem_and_suggest_no_leak() {
    for (name, run) in [runs_with("none"), runs_with("warm-cache")].concat() {
        assert_eq!(run["verdict"]["answer"], "no-problem", "{name}: {:#}", run["findings"]);
        assert!(
            run["findings"].as_array().unwrap().iter().all(|found| found["severity"] == "note")
        );
        assert_eq!(finding(&run, "growing-live-set"), None, "{name}");
    }
}

#[test]
fn a_planted_fault_is_the_likeliest_cause() {
    let expected = [
        ("leak", "growing-live-set"),
        ("fatal-leak", "growing-live-set"),
        ("small-heap", "crowded-heap"),
        ("humongous", "humongous-allocation"),
        ("explicit-gc", "explicit-gc"),
        ("class-leak", "metaspace-pressure"),
        ("starved", "starved-collector"),
        ("slow-safepoint", "safepoint-overhead"),
        ("finalizers", "slow-reference-processing"),
    ];
    for (fault, cause) in expected {
        for (name, run) in runs_with(fault) {
            assert_eq!(run["verdict"]["answer"], "problem", "{name}");
            assert_eq!(run["verdict"]["cause"], cause, "{name}: {:#}", run["findings"]);
        }
    }
}

#[test]
fn a_fault_that_costs_little_is_still_named() {
    for (fault, id) in [("mid-life", "premature-promotion"), ("critical-regions", "gc-locker")] {
        for (name, run) in runs_with(fault) {
            assert_eq!(run["findings"][0]["id"], id, "{name}");
        }
    }
}

#[test]
fn a_small_heap_is_no_leak_and_full_metaspace_is_no_full_heap() {
    for (fault, wrong) in [("small-heap", "growing-live-set"), ("class-leak", "heap-exhausted")] {
        for (name, run) in runs_with(fault) {
            assert_eq!(finding(&run, wrong), None, "{name}");
        }
    }
}

#[test]
fn consequences_keep_their_ids_and_name_their_cause() {
    let run = only(runs([planted_path("fatal-leak.jdk25-g1.log")]));
    for id in ["heap-exhausted", "crowded-heap", "fallback-full-gc", "evacuation-failure"] {
        assert_eq!(finding(&run, id).unwrap()["cause"], "growing-live-set", "{id}");
    }
    assert_eq!(severity(&run, "growing-live-set"), Some("critical"));
    let by_kind = run["pauses"]["by_kind"].as_array().unwrap();
    let full = by_kind.iter().find(|group| group["kind"] == "full").unwrap();
    assert_eq!(finding(&run, "fallback-full-gc").unwrap()["cost_ms"], full["total_ms"]);
}

#[test]
fn bounds_leave_out_what_happened_later() {
    let path = planted_path("fatal-leak.jdk25-g1.log");
    let run = only(runs([path.to_str().unwrap(), "--to", "3s"]));
    assert_eq!(run["verdict"]["answer"], "no-problem", "{:#}", run["findings"]);
    let run = only(runs([path.to_str().unwrap(), "--from", "7s"]));
    assert_eq!(severity(&run, "heap-exhausted"), Some("critical"));
    let findings = run["findings"].as_array().unwrap().iter();
    let mut evidence = findings.flat_map(|found| found["evidence"].as_array().unwrap());
    assert!(evidence.all(|cited| cited["end_ms"].as_f64().unwrap() >= 7000.0));
}
