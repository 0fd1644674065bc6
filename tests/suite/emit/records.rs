//! Scripted collections on a clock of the test's own.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use gcscope_emit::{
    AbortReason, Cause, Copied, Counter, Emitter, Ending, EventKind, Heap, MarkingStats,
    MmuTracker, Mode, Name, PauseKind, PercolateReason, Scope, Space, Value, VerboseXml, Work,
};
use gcscope_model::{self as model, DamageKind, MILLISECOND, Outcome, Trace};

use super::{pauses, read, validate};
use crate::support::{Jdk, damage, only, runs};

struct Host {
    emitter: Emitter,
    clock: Arc<AtomicU64>,
    directory: tempfile::TempDir,
}

impl Host {
    fn new(settings: &str) -> Self {
        let clock = Arc::new(AtomicU64::new(1 << 40));
        let reading = Arc::clone(&clock);
        let builder = Emitter::builder("G1 <& Co>").runtime("Toy", "1.2").heap_max(1 << 20);
        let emitter = builder.clock(move || reading.load(SeqCst)).build();
        let host = Self { emitter, clock, directory: tempfile::tempdir().unwrap() };
        host.configure(settings);
        host
    }

    /// `~` stands for the host's directory.
    fn configure(&self, settings: &str) {
        self.emitter
            .configure(&settings.replace('~', self.directory.path().to_str().unwrap()))
            .unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn wait(&self, millis: i64) {
        self.clock.fetch_add((millis * MILLISECOND) as u64, SeqCst);
    }

    fn flush(&self) {
        self.emitter.flush(Duration::from_secs(60)).unwrap();
    }

    fn close(&self) {
        self.configure("xml=off,jfr=off");
        self.flush();
    }

    fn collect(&self, millis: i64) {
        self.wait(100);
        let cycle = self.emitter.cycle(Scope::Whole, Cause::Explicit);
        let _pause = cycle.pause(PauseKind::Full);
        self.wait(millis);
    }

    /// Every kind of event, with pauses of 1, 2, 3 and more milliseconds.
    fn do_everything(&self) {
        let (gc, stats, name) = (&self.emitter, MarkingStats::new(), Name::new("a \"step\""));
        let heap = |old| {
            Heap::new(old + 10, 2000).with_space(Space::Young, 10, 500).with_space(
                Space::Old,
                old,
                1500,
            )
        };
        let mut tracker =
            MmuTracker::new(Duration::from_micros(2500), Duration::from_secs(1)).unwrap();
        let mut lengths = 1..;
        let mut pause = |cycle: &gcscope_emit::Cycle<'_>, kind, work: &[Work]| {
            self.wait(50);
            let pause = cycle.tracked_pause(kind, &mut tracker);
            work.iter().for_each(|work| pause.phase(name).end_with(work, &[]));
            let phase = pause.phase(name);
            phase.phase(name).end();
            self.wait(lengths.next().unwrap());
            self.flush_is_refused();
        };
        gc.harness_begin();
        let mut old = gc.concurrent_cycle(Scope::Old, Cause::Heuristic);
        old.kickoff(&stats, &heap(900));
        pause(&old, PauseKind::InitialMark, &[]);
        let marking = old.concurrent_phase(name);
        for (scope, kind) in [(Scope::Young, PauseKind::Young), (Scope::Mixed, PauseKind::Mixed)] {
            let young = gc.cycle(scope, Cause::Allocation);
            young.heap_before(&heap(900));
            let copied = Copied { objects: 1, bytes: 40, failed_bytes: 8, ..Copied::default() };
            let scavenge =
                Work::Scavenge { tenure_age: 3, tilt_percent: 80, young: copied, old: copied };
            pause(&young, kind, &[scavenge]);
            self.flush();
            young.heap_after(&heap(940));
        }
        gc.packet(old.id(), 3, name).end_with(&[(name, 5.into())]);
        marking.end_with(&Work::Tracing { bytes: 9, overflows: 0 }, &[]);
        stats.add(Counter::HelperTraced, 70);
        old.end_marking(&stats, Ending::Completed);
        let final_work = [
            Work::RememberedSetScan { objects: 1, bytes: 2, overflows: 0 },
            Work::CardCleaning { cards: 6, bytes: 2, overflows: 0 },
            Work::Tracing { bytes: 2, overflows: 0 },
            Work::Mark { objects: 1, scanned_objects: 1, scanned_bytes: 2 },
        ];
        pause(&old, PauseKind::FinalMark, &final_work);
        old.heap_before(&heap(940));
        for kind in
            [PauseKind::Cleanup, PauseKind::Relocate, PauseKind::Increment, PauseKind::Other]
        {
            pause(&old, kind, &[]);
        }
        self.wait(20);
        old.heap_after(&heap(300));
        old.end();

        let mut halted = gc.concurrent_cycle(Scope::Whole, Cause::Periodic);
        halted.kickoff(&stats, &heap(900));
        stats.set_mode_at_gc(Mode::CleanTrace);
        halted.end_marking(&stats, Ending::Halted);
        let compactions = [
            Work::Sweep,
            Work::Compact { objects: 1, bytes: 64, reason: name },
            Work::CompactPrevented { reason: name, obstacle: name },
        ];
        pause(&halted, PauseKind::Degenerated, &compactions);
        halted.end();

        // One pause holds a young collection, the end of marking and a full collection.
        let mut aborted = gc.concurrent_cycle(Scope::Whole, Cause::Heuristic);
        aborted.kickoff(&stats, &heap(900));
        self.wait(50);
        let young = gc.cycle(Scope::Young, Cause::Allocation);
        let outer = young.pause(PauseKind::Young);
        young.percolate(PercolateReason::OldSpaceLow);
        aborted.end_marking(&stats, Ending::Aborted(AbortReason::InsufficientProgress));
        drop((young, aborted));
        let full = gc.cycle(Scope::Whole, Cause::Allocation);
        full.pause(PauseKind::Full).phase(name).end_with(&Work::Sweep, &[]);
        self.wait(10);
        drop((outer, full));
        gc.mark(name, &[]);
        gc.harness_end();
        self.close();
    }

    fn flush_is_refused(&self) {
        assert!(self.emitter.flush(Duration::ZERO).is_err());
    }
}

fn lengths(trace: &Trace) -> Vec<i64> {
    pauses(trace).into_iter().map(|(_, micros)| micros / 1000).collect()
}

#[test]
fn xml_and_jfr_tell_the_same_story_under_the_collectors_own_name() {
    use model::PauseKind::*;
    let host = Host::new("xml=~/gc.xml,jfr=~/gc.jfr");
    host.do_everything();
    let kinds = [
        InitialMark,
        Young,
        Mixed,
        FinalMark,
        Cleanup,
        Relocate,
        Increment,
        Other,
        Degenerated,
        Full,
    ];
    let [xml, jfr] = ["gc.xml", "gc.jfr"].map(|name| read(host.path(name)));
    for trace in [&xml, &jfr] {
        let info = &trace.info;
        assert_eq!((info.collector.name(), info.heap_max), ("g1 <& co>", Some(1 << 20)));
        assert_eq!((info.runtime.as_deref(), info.version.as_deref()), (Some("Toy"), Some("1.2")));
        assert_eq!(damage(trace), []);
        assert_eq!(pauses(trace), Vec::from_iter(kinds.into_iter().zip((1000..).step_by(1000))));
        let count = |test: fn(&model::Cycle) -> bool| trace.cycles.iter().filter(test).count();
        let counts = [
            count(|_| true),
            count(|it| it.concurrent),
            count(|it| it.outcome == Outcome::Aborted),
        ];
        assert_eq!(counts, [7, 3, 1], "{:?}", info.format);
        let heap = trace.heap.rows().iter().map(|sample| (sample.before, sample.after));
        assert_eq!(Vec::from_iter(heap), [(910, 950), (910, 950), (950, 310)]);
        let phase = only(trace.concurrent_phases.iter().collect());
        assert_eq!(
            (trace.text(phase.name), phase.extent.duration),
            ("a \"step\"", 105 * MILLISECOND)
        );
    }
}

#[test]
fn xml_and_jfr_hold_the_same_details() {
    let host = Host::new("xml=~/gc.xml,jfr=~/gc.jfr");
    host.do_everything();
    let [xml, jfr] = ["gc.xml", "gc.jfr"].map(|name| {
        let trace = read(host.path(name));
        assert_eq!(trace.markings[0].cards_cleaned_in_pause, Some(6));
        assert_eq!(only(trace.compactions).moved, Some(64));
        let goal_reports =
            trace.goal_reports.iter().map(|it| (it.goal.max, it.paused / MILLISECOND, it.violated));
        assert!(goal_reports.take(2).eq([(2_500_000, 1, false), (2_500_000, 3, true)]));
        assert_eq!((trace.packets.len(), trace.marks.rows().len()), (1, 3));
        only(runs([host.path(name)]))
    });
    for same in [
        "/coverage",
        "/heap/spaces",
        "/heap/promotion/bytes",
        "/tenuring",
        "/marking/kickoff_free_bytes",
        "/concurrent/kickoffs",
        "/concurrent/halted",
        "/concurrent/percolates",
        "/verdict",
    ] {
        assert_eq!(xml.pointer(same).expect(same), jfr.pointer(same).unwrap(), "{same}");
    }
    let report = xml;
    for (field, count) in [("kickoffs", 3), ("halted", 1), ("aborted", 1), ("percolates", 1)] {
        assert_eq!(report["concurrent"][field], count, "{field}");
    }
    assert!(report["safepoints"].is_null());
}

#[test]
fn xml_and_jfr_show_the_same_idle_workers() {
    let (host, name) = (Host::new("xml=~/gc.xml,jfr=~/gc.jfr"), Name::new("trace"));
    for _ in 0..10 {
        host.wait(100);
        let cycle = host.emitter.cycle(Scope::Whole, Cause::Allocation);
        let _pause = cycle.pause(PauseKind::Full);
        for (worker, millis) in [(0, 1), (1, 1), (2, 1), (3, 47)] {
            let _packet = host.emitter.packet(cycle.id(), worker, name);
            host.wait(millis);
        }
    }
    host.emitter.close().unwrap();
    for name in ["gc.xml", "gc.jfr"] {
        let trace = read(host.path(name));
        let work = gcscope_analyze::analyze(&trace, &Default::default()).unwrap().work.unwrap();
        let time = work.parallelism.unwrap().time;
        assert_eq!((work.packets, work.cycles, time.efficiency()), (40, 10, 0.25), "{name}");
        assert!(trace.info.started && trace.info.exited, "{name}");
    }
}

/// Two threads stall together, and threads are slow to stop for three of four pauses.
fn stall_and_stop_slowly() -> Host {
    let host = Host::new("xml=~/gc.xml,jfr=~/gc.jfr");
    let gc = &host.emitter;
    let cycle = gc.concurrent_cycle(Scope::Whole, Cause::Heuristic);
    let pause = |requested: Option<u64>| {
        let mut pause = cycle.pause(PauseKind::Increment);
        requested.into_iter().for_each(|time| pause.stop_requested_at(time));
        host.wait(5);
    };
    host.wait(1000);
    let requested = gc.now();
    host.wait(400);
    pause(Some(requested));
    // What went before the end of the last pause is not counted again.
    host.wait(7);
    pause(Some(requested));
    let first = gc.allocation_stall(Name::new("main <1>"));
    host.wait(100);
    let second = gc.allocation_stall(Name::new("pool"));
    pause(None);
    host.wait(495);
    first.end();
    let requested = gc.now();
    host.wait(30);
    second.end();
    pause(Some(requested));
    cycle.end();
    gc.close().unwrap();
    host
}

#[test]
fn stalls_and_times_to_safepoint_are_read_back() {
    let host = stall_and_stop_slowly();
    for name in ["gc.xml", "gc.jfr"] {
        let trace = read(host.path(name));
        assert_eq!((lengths(&trace), damage(&trace)), (vec![5; 4], vec![]), "{name}");
        let stalls = trace
            .stalls
            .iter()
            .map(|stall| (trace.text(stall.thread.unwrap()), stall.extent.duration / MILLISECOND));
        assert_eq!(Vec::from_iter(stalls), [("main <1>", 600), ("pool", 530)], "{name}");
        let waits = trace.safepoints.iter().map(|it| it.time_to_safepoint.unwrap() / MILLISECOND);
        assert_eq!(Vec::from_iter(waits), [400, 7, 30], "{name}");

        let report = gcscope_analyze::analyze(&trace, &Default::default()).unwrap();
        assert_eq!(report.stalls.unwrap().elapsed, Some(625 * MILLISECOND), "{name}");
        assert_eq!(report.safepoints.unwrap().gc_overhead, Some(437 * MILLISECOND), "{name}");
        let found = Vec::from_iter(report.diagnosis.findings.iter().map(|it| it.id.name()));
        assert!(found.contains(&"allocation-stall") && found.contains(&"safepoint-overhead"));
    }
}

fn rotate() -> Host {
    let host = Host::new("xml=~/gc.xml,xml-rotate=3x2");
    (1..=9).for_each(|millis| host.collect(millis));
    host.close();
    host
}

#[test]
fn rotated_files_wrap_around_and_join_again() {
    let host = rotate();
    assert_eq!(lengths(&read(host.path("gc.xml.001"))), [7, 8]);
    let report = only(runs([host.directory.path()]));
    assert_eq!(report["pauses"]["total_ms"], 35.0);
    assert_eq!(report["damage"], serde_json::json!([]));
}

fn turn_the_clock_back() -> Host {
    let host = Host::new("xml=~/gc.xml,jfr=~/gc.jfr");
    [1, -5, 3].into_iter().for_each(|millis| host.collect(millis));
    host.close();
    host
}

#[test]
fn a_clock_that_runs_backwards_is_damage() {
    let host = turn_the_clock_back();
    assert!(fs::read_to_string(host.path("gc.xml")).unwrap().contains("clock error detected"));
    assert!(damage(&read(host.path("gc.xml"))).contains(&DamageKind::TimeBackwards));
    let jfr = read(host.path("gc.jfr"));
    assert!(damage(&jfr).contains(&DamageKind::LostBytes) && lengths(&jfr) == [1, 3]);
}

#[test]
fn outputs_that_are_switched_in_a_pause_hold_only_whole_pauses() {
    let host = Host::new("");
    let switch_in_a_pause = |settings| {
        let cycle = host.emitter.cycle(Scope::Whole, Cause::Explicit);
        let pause = cycle.pause(PauseKind::Full);
        let _phase = pause.phase(Name::new("phase"));
        host.wait(40);
        host.configure(settings);
        host.wait(40);
    };
    host.collect(1);
    switch_in_a_pause("xml=~/gc.xml,jfr=~/gc.jfr");
    host.collect(2);
    switch_in_a_pause("xml=~/gc.xml,jfr=~/gc.jfr");
    host.collect(3);
    host.close();
    host.collect(4);
    for (name, length) in [("gc.xml", 2), ("gc.jfr", 2), ("gc.xml-2", 3), ("gc.jfr-2", 3)] {
        let trace = read(host.path(name));
        assert_eq!((lengths(&trace), damage(&trace)), (vec![length], vec![]), "{name}");
    }
}

/// Four threads report while pauses go on, and a hook adds an element to each operation.
fn report_from_threads() -> Host {
    let (host, [key, name]) = (Host::new(""), ["enqueued", "phase"].map(Name::new));
    let xml =
        VerboseXml::file(host.path("gc.xml")).unwrap().with_children(move |event, children| {
            if let EventKind::PhaseEnd { attributes, .. } = event.kind
                && let Some(Value::Integer(count)) = attributes.get(key)
            {
                children.add("finalization", &[("enqueued", &count)]);
            }
        });
    host.emitter.attach(xml).unwrap();
    let cycle = host.emitter.concurrent_cycle(Scope::Old, Cause::Heuristic);
    let work = Work::Mark { objects: 1, scanned_objects: 1, scanned_bytes: 1 };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                (0..200)
                    .for_each(|_| cycle.concurrent_phase(name).end_with(&work, &[(key, 7.into())]))
            });
        }
        for _ in 0..200 {
            let young = host.emitter.cycle(Scope::Young, Cause::Allocation);
            let _pause = young.pause(PauseKind::Young);
            host.wait(1);
        }
    });
    cycle.end();
    host.emitter.close().unwrap();
    host
}

#[test]
fn stanzas_from_many_threads_stay_whole() {
    let host = report_from_threads();
    let trace = read(host.path("gc.xml"));
    assert_eq!((lengths(&trace), damage(&trace)), (vec![1; 200], vec![]));
    assert_eq!(trace.concurrent_phases.len(), 800);
    let text = fs::read_to_string(host.path("gc.xml")).unwrap();
    assert_eq!(
        text.matches("scanbytes=\"1\" />\n    <finalization enqueued=\"7\" />\n  </gc-op>").count(),
        800
    );
}

/// Overflows the queue, which a hook that waits keeps from being emptied.
fn lose_events() -> Host {
    let (mut host, (release, stuck)) = (Host::new(""), std::sync::mpsc::channel::<()>());
    host.emitter = Emitter::builder("small").queue_capacity(16).build();
    let xml =
        VerboseXml::file(host.path("gc.xml")).unwrap().with_children(move |_, _| _ = stuck.recv());
    host.emitter.attach(xml).unwrap();
    host.configure("jfr=~/gc.jfr");
    for _ in 0..20 {
        host.emitter
            .cycle(Scope::Whole, Cause::Other)
            .pause(PauseKind::Full)
            .phase(Name::new("step"))
            .end();
    }
    drop(release);
    host.flush();
    host.collect(0);
    host.emitter.close().unwrap();
    host
}

#[test]
fn dropped_events_are_damage() {
    let host = lose_events();
    assert!(damage(&read(host.path("gc.xml"))).contains(&DamageKind::LostEvents));
    assert!(damage(&read(host.path("gc.jfr"))).contains(&DamageKind::LostBytes));
}

#[test]
#[ignore = "needs xmllint and OMR's schema"]
fn every_stanza_is_valid_against_the_schema() {
    let everything = Host::new("xml=~/gc.xml");
    everything.do_everything();
    let hosts = [everything, turn_the_clock_back(), report_from_threads(), lose_events()];
    validate(&hosts.each_ref().map(|host| host.path("gc.xml")));
    validate(&[stall_and_stop_slowly().path("gc.xml")]);
    let rotated = rotate();
    validate(&["gc.xml.001", "gc.xml.002", "gc.xml.003"].map(|name| rotated.path(name)));
}

#[test]
#[ignore = "needs JDKs"]
fn each_jdk_prints_the_recording() {
    let host = Host::new("jfr=~/gc.jfr");
    host.do_everything();
    let path = host.path("gc.jfr").to_str().unwrap().to_owned();
    let stalled = stall_and_stop_slowly();
    for version in [8, 11, 17, 21, 25] {
        let jdk = Jdk::new(version);
        let stops = jdk.run("jfr", &["print", stalled.path("gc.jfr").to_str().unwrap()]);
        assert!(stops.contains("jdk.SafepointBegin {") && stops.contains("threadName = \"pool\""));
        assert!(jdk.run("jfr", &["summary", &path]).contains("jdk.GCHeapSummary"));
        assert_eq!(jdk.run("jfr", &["print", &path]).matches("jdk.GCPhasePause {").count(), 10);
        let printed: serde_json::Value =
            serde_json::from_str(&jdk.run("jfr", &["print", "--json", &path])).unwrap();
        let last = |name: &str| {
            let mut events = printed["recording"]["events"].as_array().unwrap().iter();
            events.rfind(|event| event["type"] == name).unwrap()["values"].clone()
        };
        assert_eq!(last("jdk.GCPhasePause")["duration"], "PT0.01S");
        assert_eq!(last("jdk.GarbageCollection")["cause"], "allocation");
        assert_eq!(last("jdk.GCHeapSummary")["heapUsed"], 310);
        assert_eq!(last("jdk.GCHeapSummary")["heapSpace"]["committedSize"], 2000);
        let mmu = last("jdk.G1MMU");
        assert_eq!(
            [&mmu["timeSlice"], &mmu["gcTime"], &mmu["pauseTarget"]],
            ["PT1S", "PT0.045S", "PT0.002S"]
        );
    }
}
