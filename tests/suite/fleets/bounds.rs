//! `export --from` and `--to`.

use serde_json::Value;

use super::{rows, run_in};
use crate::support::{only, runs, sample_path};

const BOUNDED: &str = "g1.log --from 1s --to 3s";

#[test]
fn tables_and_timelines_hold_what_the_report_counts() {
    let samples = sample_path("");
    let path = sample_path("g1.log");
    let report = only(runs([path.to_str().unwrap(), "--from", "1s", "--to", "3s"]));
    let inside = |row: &Value| (1e9..3e9).contains(&row["start_ns"].as_f64().unwrap());
    for table in ["cycles", "pauses", "heap"] {
        let mut whole = rows(&samples, &format!("g1.log --table {table}"));
        whole.retain(inside);
        assert_eq!(rows(&samples, &format!("{BOUNDED} --table {table}")), whole, "{table}");
    }
    let pauses = rows(&samples, &format!("{BOUNDED} --table pauses")).len();
    let run = only(rows(&samples, &format!("{BOUNDED} --table runs")));
    assert!(report["pauses"]["count"] == pauses && run["pause_count"] == pauses && pauses > 0);
    assert!(run["start_ns"] == 1_000_000_000 && run["span_ns"] == 2_000_000_000);

    let (_, timeline, _) = run_in(&samples, &format!("export {BOUNDED} --format chrome"));
    let timeline: Value = serde_json::from_str(&timeline).unwrap();
    let events = timeline["traceEvents"].as_array().unwrap().iter();
    assert_eq!(events.filter(|event| event["args"]["kind"].is_string()).count(), pauses);
}

#[test]
fn bounds_that_leave_nothing_are_an_error() {
    for format in ["jsonl", "chrome"] {
        let line = format!("export g1.log --from 1h --format {format}");
        let (status, output, errors) = run_in(sample_path(""), &line);
        assert!(status == 2 && output.is_empty() && errors.contains("leave nothing"), "{errors}");
    }
}
