//! What stays the same in the tables as a log grows, or loses its oldest part.

use std::collections::HashSet;
use std::sync::Arc;

use gcscope::export::RunRows;
use gcscope::model::{Origin, Trace};

use super::{holding, rows, steady_log};
use crate::support::{decode, every_sample_run};

/// Each sample that is the plain log of one run with some pauses, by its name, lines and run.
fn logs() -> Vec<(String, Vec<String>, Trace)> {
    let is_wanted = |run: &Trace| {
        run.info.format.origin == Origin::Log
            && run.sources.len() == 1
            && run.pauses.rows().len() > 8
    };
    let logs = every_sample_run().into_iter().filter(is_wanted).filter_map(|run| {
        let name = run.text(run.sources[0]).to_owned();
        let text = std::fs::read_to_string(&name).ok().filter(|text| text.len() < 200_000)?;
        let [whole] = decode(&text).try_into().ok()?;
        Some((name, text.split_inclusive('\n').map(str::to_owned).collect(), whole))
    });
    let logs = Vec::from_iter(logs);
    assert!(logs.len() >= 25, "{}", logs.len());
    logs
}

fn id(run: Trace) -> String {
    RunRows::new(run, Arc::default(), None).unwrap().id().to_owned()
}

#[test]
fn a_run_keeps_its_id_as_its_log_grows() {
    for (name, lines, whole) in logs() {
        let expected = id(whole);
        for eighths in [1, 3, 6] {
            for run in decode(lines[..lines.len() * eighths / 8].concat()) {
                let needed = if run.anchors.is_empty() { 3 } else { 1 };
                if run.pauses.rows().len() >= needed {
                    assert_eq!(id(run), expected, "{name} at {eighths}/8");
                }
            }
        }
    }
}

/// The recipe for Spark knows a pause by these.
#[test]
fn a_pause_keeps_its_start_and_its_duration_when_the_lines_before_it_are_gone() {
    let times = |run: &Trace| {
        Vec::from_iter(run.pauses.rows().iter().map(|it| (it.extent.start, it.extent.duration)))
    };
    let mut moved = Vec::new();
    for (name, lines, whole) in logs() {
        let known: HashSet<_> = times(&whole).into_iter().collect();
        for fifths in 1..5 {
            let rest = decode(lines[lines.len() * fifths / 5..].concat());
            let count = rest.iter().flat_map(times).filter(|it| !known.contains(it)).count();
            moved.extend((count > 0).then(|| format!("{count} in {name} from {fifths}/5")));
        }
    }
    assert!(moved.is_empty(), "{moved:#?}");
}

#[test]
fn runs_that_begin_alike_are_both_exported_under_their_own_ids() {
    let other = String::from_utf8(steady_log(5)).unwrap().replace("[54.000s]", "[55.000s]");
    let directory = holding(&[("a.log", steady_log(5)), ("b.log", other.into_bytes())]);
    let runs = rows(&directory, ". --table runs");
    assert!(runs.len() == 2 && runs[0]["run_id"] != runs[1]["run_id"]);
}
