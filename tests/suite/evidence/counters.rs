//! General counters reach every output, from every record that has them.

use gcscope_emit::{
    CardCleaningReason, Cause, Counter, Emitter, Ending, Figure, Heap, MarkingStats, Mode, Name,
    PauseKind, Scope, Work,
};
use serde_json::{Value, json};

use crate::support::{gcscope, only, outcome, runs, runs_of, sample_path};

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
        assert_eq!(counter("halt-state")["samples"], 1);
        for format in [&["chrome"][..], &["csv", "--table", "counters"]] {
            let (_, out, _) =
                outcome(gcscope().arg("export").arg(&path).arg("--format").args(format));
            assert!(out.contains("7002") && out.contains("clean trace"), "{out}");
        }
    }
}

#[test]
fn each_figure_of_an_operation_is_summed_over_its_elements() {
    let children = r#"<memory-copied type="nursery" objects="5" bytes="50" bytesdiscarded="3" />
  <copy-failed type="nursery" objects="2" bytes="64" />
  <memory-cardclean objects="4" bytes="96" />
  <finalization candidates="9" enqueued="6" />
  <references type="soft" candidates="20" cleared="1" enqueued="1" />
  <references type="weak" candidates="30" cleared="7" enqueued="0" />
  <scavenger-info"#;
    let log = std::fs::read_to_string(sample_path("openj9/gencon.xml")).unwrap();
    let run = only(runs_of(log.replacen("<scavenger-info", children, 1).into_bytes(), &[]));
    let all = run["counters"].as_array().unwrap();
    for (name, most) in [
        ("bytes-discarded", 3),
        ("objects-not-copied", 2),
        ("bytes-not-copied", 64),
        ("objects-on-cards", 4),
        ("bytes-on-cards", 96),
        ("finalizers-queued", 6),
        ("references-checked", 50),
        ("references-cleared", 8),
    ] {
        let found = all.iter().find(|it| it["name"] == name && it["owner_name"] == "scavenge");
        assert_eq!(found.expect(name)["max"], most, "{name}");
    }
}
