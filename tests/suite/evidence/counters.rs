//! General counters reach every output, from every record that has them.

use gcscope_emit::{
    CardCleaningReason, Cause, Counter, Emitter, Ending, Figure, Heap, MarkingStats, Mode, Name,
    PauseKind, Scope, Work,
};
use serde_json::{Value, json};

use crate::support::{gcscope, only, outcome, runs};

#[test]
fn the_work_of_marking_is_the_same_from_xml_and_jfr_and_reaches_every_output() {
    let directory = tempfile::tempdir().unwrap();
    let [xml, jfr] = ["gc.xml", "gc.jfr"].map(|name| directory.path().join(name));
    let emitter = Emitter::builder("test").build();
    emitter.configure(&format!("xml={},jfr={}", xml.display(), jfr.display())).unwrap();
    for (ending, objects) in [(Ending::Completed, 7001), (Ending::Halted, 7002)] {
        let stats = MarkingStats::new();
        let mut cycle = emitter.concurrent_cycle(Scope::Whole, Cause::Heuristic);
        cycle.kickoff(&stats, &Heap::new(10 << 20, 64 << 20));
        stats.add(Counter::ThreadsScanned, 3);
        stats.add(Counter::FinalTraced, 500);
        stats.add(Counter::HelperTraced, 900);
        stats.set(Figure::ThreadsToScan, 4);
        stats.set_card_cleaning_reason(CardCleaningReason::TracingCompleted);
        stats.set_mode_at_gc(Mode::CleanTrace);
        let pause = cycle.pause(PauseKind::FinalMark);
        cycle.end_marking(&stats, ending);
        let work = Work::Mark { objects, scanned_objects: 10, scanned_bytes: 640 };
        pause.phase(Name::new("mark")).end_with(&work, &[]);
        pause.end();
        cycle.end();
    }
    drop(emitter);

    for path in [xml, jfr] {
        let run = only(runs([&path]));
        let counter = |name: &str| -> &Value {
            let mut all = run["counters"].as_array().unwrap().iter();
            all.find(|counter| counter["name"] == name)
                .unwrap_or_else(|| panic!("{name} in {path:?}"))
        };
        let expected = json!({
            "name": "objects-marked", "unit": "count", "kind": "total", "owner": "phase",
            "owner_name": "mark", "samples": 2, "total": 14003, "min": 7001, "max": 7002,
            "last": 7002, "values": null,
        });
        assert_eq!(*counter("objects-marked"), expected);
        let totals = ["threads-scanned", "threads-to-scan", "final-traced", "traced-by-helpers"];
        assert_eq!(totals.map(|name| counter(name)["total"].clone()), [6, 8, 1000, 1800]);
        assert_eq!(counter("trace-target")["total"], Value::Null);
        for (name, words) in
            [("halt-status", "clean trace"), ("card-cleaning-reason", "tracing completed")]
        {
            assert_eq!(counter(name)["values"], json!([{"name": words, "count": 1}]));
        }
        for format in [&["chrome"][..], &["csv", "--table", "counters"]] {
            let (_, out, _) =
                outcome(gcscope().arg("export").arg(&path).arg("--format").args(format));
            assert!(out.contains("7002") && out.contains("clean trace"), "{out}");
        }
    }
}
