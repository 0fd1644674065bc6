//! Recordings of the binding in `workloads/mmtk`, compared with what it counted itself.

use std::collections::BTreeSet;
use std::fs;

use gcscope_model::{Coverage, Nanos, PauseKind, Signal, Trace};

use crate::support::{decode, gcscope, only, outcome};

struct Recorded {
    trace: Trace,
    printed: String,
}

impl Recorded {
    fn new(plan: &str, options: &[&str]) -> Self {
        let program =
            std::env::var_os("MMTK_TREES").expect("set MMTK_TREES to workloads/mmtk, built");
        let directory = tempfile::tempdir().unwrap();
        let mut command = gcscope();
        command
            .current_dir(&directory)
            .args(["record", "--quiet", "-o", "trees.gcs"])
            .args(options);
        command.arg("--").arg(program).env("MMTK_PLAN", plan).env("MMTK_THREADS", "2");
        let (status, printed, errors) = outcome(command.env("MMTK_GC_TRIGGER", "FixedHeapSize:8m"));
        assert_eq!(status, 0, "{printed}{errors}");
        let trace = only(decode(fs::read(directory.path().join("trees.gcs")).unwrap()));
        assert_eq!(trace.damage, [], "{plan}");
        Self { trace, printed }
    }

    fn counted(&self, what: &str) -> usize {
        let value = |line: &str| line.strip_prefix(what)?.strip_prefix(' ')?.parse().ok();
        self.printed.lines().find_map(value).unwrap()
    }

    /// For each pause, whether a packet began in it.
    fn has_packets(&self) -> Vec<bool> {
        let starts: BTreeSet<Nanos> =
            self.trace.packets.intervals().iter().map(|at| at.start).collect();
        let pauses = self.trace.pauses.rows().iter().map(|pause| pause.extent.interval().unwrap());
        pauses.map(|pause| starts.range(pause.start..pause.end).next().is_some()).collect()
    }
}

#[test]
#[ignore = "needs root and MMTK_TREES"]
fn every_collection_and_packet_is_recorded_under_each_plan() {
    for plan in ["GenImmix", "StickyImmix", "Immix", "ConcurrentImmix", "MarkSweep", "GenCopy"] {
        let recorded = Recorded::new(plan, &[]);
        let (trace, pauses) = (&recorded.trace, recorded.counted("pauses"));
        assert_eq!(trace.info.collector.name(), plan.to_lowercase());
        assert_eq!(recorded.has_packets(), vec![true; pauses], "{plan}");
        assert!(trace.pauses.rows().iter().all(|pause| pause.kind != PauseKind::Other), "{plan}");
        assert_eq!(trace.info.coverage.get(Signal::Work), Coverage::Complete);
        assert_eq!(trace.info.parallel_workers, Some(2));

        let names: Vec<_> = trace.packets.names().iter().map(|&name| trace.text(name)).collect();
        let is_whole = |name: &&str| {
            name.starts_with("mmtk::") && name.matches('<').count() == name.matches('>').count()
        };
        assert!(names.iter().all(is_whole) && names.iter().any(|name| name.len() > 100), "{plan}");
        let first_packets = names.iter().filter(|name| name.ends_with("::ScheduleCollection"));
        assert_eq!(first_packets.count(), pauses, "{plan}");
        let mut stages = trace.marks.rows().iter().filter(|mark| mark.opens_stage);
        assert_eq!(stages.next_back().map(|mark| trace.text(mark.name)), Some("Final"), "{plan}");
    }
}

#[test]
#[ignore = "needs root and MMTK_TREES"]
fn every_nth_collection_keeps_its_packets_and_all_keep_their_kind() {
    for plan in ["GenImmix", "ConcurrentImmix"] {
        let recorded = Recorded::new(plan, &["-e", "3"]);
        let pauses = recorded.trace.pauses.rows();
        assert_eq!(pauses.len(), recorded.counted("pauses"));
        let due: Vec<_> = pauses.iter().map(|pause| pause.cycle.unwrap().0 % 3 == 0).collect();
        assert!(due.contains(&false) && due[1..].contains(&true));
        assert_eq!(recorded.has_packets(), due, "{plan}");
        assert!(pauses.iter().all(|pause| pause.kind != PauseKind::Other));
        let coverage = recorded.trace.info.coverage.get(Signal::Work);
        assert_eq!(coverage, Coverage::Sampled("sampled: every Nth GC"));
    }
}

#[test]
#[ignore = "needs root and MMTK_TREES"]
fn the_harness_bounds_the_packets_and_ends_the_recording() {
    for plan in ["MarkSweep", "ConcurrentImmix"] {
        let recorded = Recorded::new(plan, &["-H"]);
        let (before, inside) =
            (recorded.counted("pauses-before-harness"), recorded.counted("pauses-in-harness"));
        assert!(before > 0 && inside > 0 && before + inside < recorded.counted("pauses"));
        assert_eq!(recorded.has_packets(), [vec![false; before], vec![true; inside]].concat());
        assert!(recorded.trace.pauses.rows().iter().all(|pause| pause.kind != PauseKind::Other));
        let coverage = recorded.trace.info.coverage.get(Signal::Work);
        assert_eq!(coverage, Coverage::Sampled("sampled: the GCs inside the harness"));
    }
}

#[test]
#[ignore = "needs root and MMTK_TREES"]
fn slow_paths_are_timed_only_if_asked_for() {
    assert!(Recorded::new("GenImmix", &[]).trace.spans.rows().is_empty());
    let recorded = Recorded::new("GenImmix", &["--probe", "mmtk:alloc_slow*"]);
    let (trace, spans) = (&recorded.trace, recorded.trace.spans.rows());
    let with_pause = spans.iter().filter(|span| trace.text(span.name).ends_with("a pause")).count();
    // The harness and the end of the program each ask for a collection themselves.
    assert_eq!(with_pause, recorded.counted("pauses") - 2);
    assert!(spans.len() > 10 * with_pause);
}

/// Whether the workers ever meet at a lock depends on the scheduler. `binding.c` makes sure of it.
#[test]
#[ignore = "needs root and MMTK_TREES"]
fn rusts_locks_are_found_in_a_real_binding() {
    let program = std::env::var_os("MMTK_TREES").expect("set MMTK_TREES to workloads/mmtk, built");
    let (_, listing, _) = outcome(gcscope().arg("probes").arg(program));
    assert!(listing.contains("mmtk:lock_contended_end"), "{listing}");
    let trace = Recorded::new("GenImmix", &["--probe", "mmtk:lock_contended*"]).trace;
    assert!(trace.spans.rows().iter().all(|span| span.lock.is_some()));
}

#[test]
#[ignore = "needs root and MMTK_TREES"]
fn pauses_and_stalls_account_for_the_time_that_concurrent_immix_blocks_the_program() {
    let recorded = Recorded::new("ConcurrentImmix", &[]);
    let (trace, blocked) = (&recorded.trace, recorded.counted("blocked-ns") as Nanos);
    let paused: Nanos = trace.pauses.rows().iter().map(|pause| pause.extent.duration).sum();
    let stalled: Nanos = trace.stalls.iter().map(|stall| stall.extent.duration).sum();
    let found = paused + stalled;
    assert!(stalled > 0 && (blocked / 2..blocked * 2).contains(&found), "{found} of {blocked}");
}
