//! HotSpot logs of JDK 8 and earlier. Text written out here follows what those releases print.

use gcscope_model::{
    Collector, Coverage, DamageKind, FlowKind, IncidentKind, MICROSECOND, MILLISECOND, Nanos,
    Outcome, PauseKind, Signal, Space, Trace,
};
use serde_json::Value;

use crate::support::{
    Jdk, assert_near, counts, damage, decode, only, runs, runs_of, sample_path, sample_text,
};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

const HEADER: &str = "\
OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (1.8.0_472-b08), built on Oct  4 2025 15:59:40 by \"me\" with gcc 7.3.0
CommandLine flags: -XX:MaxHeapSize=34603008 -XX:OnError=kill -9 %p -XX:+PrintGC -XX:+UseSerialGC
";

fn young_at(uptime: &str) -> String {
    format!("{uptime}: [GC (Allocation Failure)  8704K->1024K(31680K), 0.0080000 secs]\n")
}

/// The kind, start in milliseconds and duration in microseconds of each pause.
fn pauses(trace: &Trace) -> Vec<(PauseKind, Option<Nanos>, Nanos)> {
    let rows = trace.pauses.rows().iter();
    rows.map(|pause| {
        let start = pause.extent.start.map(|start| start / MILLISECOND);
        (pause.kind, start, pause.extent.duration / MICROSECOND)
    })
    .collect()
}

fn phases(trace: &Trace) -> Vec<(&str, u8)> {
    let all = trace.pauses.iter().flat_map(|(_, phases)| phases);
    all.map(|phase| (trace.text(phase.name), phase.depth)).collect()
}

fn incidents(trace: &Trace) -> Vec<IncidentKind> {
    trace.incidents.iter().map(|incident| incident.kind).collect()
}

fn flows(trace: &Trace, kind: FlowKind) -> Vec<u64> {
    trace.flows.iter().filter(|flow| flow.kind == kind).map(|flow| flow.bytes).collect()
}

fn outcomes(trace: &Trace) -> Vec<Outcome> {
    trace.cycles.iter().filter(|cycle| cycle.concurrent).map(|cycle| cycle.outcome).collect()
}

fn pauses_of_kind(run: &Value, kind: &str) -> u64 {
    let mut groups = run["pauses"]["by_kind"].as_array().unwrap().iter();
    groups.find(|group| group["kind"] == kind).map_or(0, |group| group["count"].as_u64().unwrap())
}

#[test]
fn samples_give_the_totals_of_an_independent_count() {
    for (name, collector, count, total_ms) in [
        ("cms-evac-tenuring-stopped", "cms", 28, 1191.4447),
        ("cms-leak-plain", "cms", 35, 828.1843),
        ("g1-humongous-plain", "g1", 53, 354.3001),
        ("parallel-churn-german", "parallel", 43, 334.9164),
        ("serial-churn-verbose", "unknown", 26, 281.7901),
    ] {
        let run = only(runs([sample_path(&format!("legacy/jdk8-{name}.log"))]));
        assert_eq!(run["format"], "hotspot-legacy");
        assert_eq!(run["collector"], collector);
        assert_eq!(run["pauses"]["count"], count, "{name}");
        assert_near(&run["pauses"]["total_ms"], total_ms, 0.0001);
        assert_eq!(counts(&run["damage"]), [], "{name}");
    }
}

#[test]
fn the_header_gives_version_flags_and_the_heap_as_the_jvm_rounds_it() {
    let info = only(decode(HEADER)).info;
    assert_eq!(info.version.as_deref(), Some("1.8.0_472-b08"));
    assert_eq!((info.collector, info.heap_max), (Collector::Serial, Some(34 * MIB)));
    assert!(info.started && info.pause_goal.is_none());
}

#[test]
fn g1s_table_gives_phases_spaces_and_cpu() {
    let trace = only(decode(sample_text("legacy/jdk8-g1-details.log")));
    let goal = trace.info.pause_goal.unwrap();
    assert_eq!((goal.max, goal.slice), (50 * MILLISECOND, 51 * MILLISECOND));
    assert!(trace.pauses.rows().iter().all(|pause| pause.cpu.is_some()));
    assert!(trace.safepoints.iter().all(|safepoint| safepoint.for_gc));
    assert_eq!((trace.tenuring.len(), trace.safepoints.len()), (22, 30));
    let phases = phases(&trace);
    for phase in [("Parallel Time", 0), ("Ref Proc", 1), ("SoftReference", 1), ("GC ref-proc", 0)] {
        assert!(phases.contains(&phase), "{phase:?}");
    }
    let (_, spaces) = trace.heap.iter().last().unwrap();
    assert!(spaces.clone().any(|found| found.space == Space::Metaspace));
    // The workload allocated 64 MiB, and kept 16 MiB.
    assert_eq!(flows(&trace, FlowKind::Allocation).iter().sum::<u64>() / MIB, 63);
    assert_eq!(trace.heap.rows().last().unwrap().after / MIB, 16);
}

#[test]
fn a_young_collection_that_turns_full_is_one_pause_whatever_cuts_into_it() {
    let trace = only(decode(
        "0.900: [GC [1 CMS-initial-mark: 8000K(9000K)] 8100K(10000K), 0.0010000 secs]
1.000: [GC 1.000: [ParNew (promotion failed): 900K->950K(1000K), 0.0100000 secs]1.010: [CMS1.020: [CMS-concurrent-mark: 0.050/0.119 secs] [Times: user=0.09 sys=0.00, real=0.12 secs]
 (concurrent mode failure): 8500K->3000K(9000K), 0.4800000 secs] 8900K->3000K(10000K), [CMS Perm : 20K->19K(64K)] icms_dc=5 , 0.5000000 secs] [Times: user=0.48 sys=0.01, real=0.50 secs]
",
    ));
    assert_eq!(pauses(&trace)[1..], [(PauseKind::Full, Some(1000), 500_000)]);
    assert_eq!(trace.pauses.rows().at(1).cpu.unwrap().user, 480 * MILLISECOND);
    assert_eq!(phases(&trace), [("ParNew", 0), ("CMS", 0)]);
    assert_eq!(
        incidents(&trace),
        [IncidentKind::PromotionFailure, IncidentKind::ConcurrentModeFailure]
    );
    assert_eq!(outcomes(&trace), [Outcome::Aborted]);
    assert_eq!(trace.concurrent_phases.at(0).extent.start, Some(901 * MILLISECOND));
    let (sample, spaces) = trace.heap.iter().last().unwrap();
    assert!(sample.follows_old_collection);
    let uses: Vec<_> =
        spaces.clone().map(|found| (found.before / KIB, found.after / KIB)).collect();
    assert_eq!(uses, [(900, 0), (8000, 3000), (20, 19)]);
}

#[test]
fn a_scavenge_inside_a_remark_counts_once() {
    let unnamed =
        "1.000: [GC 1.001: [GC 900K->500K(2000K), 0.0020000 secs]\n 500K(2000K), 0.0050000 secs]\n";
    assert_eq!(pauses(&only(decode(unnamed))), [(PauseKind::FinalMark, Some(1000), 5000)]);

    let text = sample_text("legacy/jdk8-cms-scavenge-heap.log");
    let run = only(runs_of(&text, &[]));
    assert_eq!(pauses_of_kind(&run, "final-mark"), text.matches("CMS-remark").count() as u64);
    assert_eq!(pauses_of_kind(&run, "young"), text.matches("[GC (Allocation").count() as u64);
}

#[test]
fn the_generations_collected_decide_the_kind() {
    let trace = only(decode(
        "1.000: [Full GC 1.000: [ParNew: 900K->50K(1000K), 0.0010000 secs] 900K->80K(9000K), 0.0020000 secs]
2.000: [ParNew 900K->90K(9000K), 0.0030000 secs]
3.000: [GC 95K(9000K), 0.0040000 secs]
4.000: [Full GC (System) 4.000: [CMS[Unloading class Proxy]
: 30K->20K(8000K), 0.0040000 secs] 95K->20K(9000K), 0.0050000 secs]
",
    ));
    let kinds: Vec<_> = pauses(&trace).iter().map(|pause| pause.0).collect();
    assert_eq!(kinds, [PauseKind::Young, PauseKind::Young, PauseKind::Other, PauseKind::Full]);
}

#[test]
fn a_young_collector_alone_names_no_collector() {
    let young =
        "[GC [DefNew: 900K->50K(1000K), 0.0010000 secs] 900K->80K(9000K), 0.0020000 secs]\n";
    assert_eq!(only(decode(young)).info.collector, Collector::Unknown);
    let summary = "Heap\n def new generation   total 1000K\n tenured generation   total 8000K\n";
    assert_eq!(only(decode([young, summary].concat())).info.collector, Collector::Serial);
}

#[test]
fn two_dashes_mean_the_failure_that_the_collector_can_have() {
    let parallel = "1.000: [GC-- [PSYoungGen: 9K->9K(9K)] 20K->29K(30K), 0.0100000 secs]\n";
    assert_eq!(incidents(&only(decode(parallel))), [IncidentKind::PromotionFailure]);
    let g1 = "1.000: [GC pause (young)-- 254M->255M(256M), 0.0100000 secs]\n";
    assert_eq!(incidents(&only(decode(g1))), [IncidentKind::EvacuationFailure]);
}

#[test]
fn stamps_of_two_threads_may_be_written_into_each_other() {
    let trace = only(decode(
        "1.000: [GC pause (young)1.004 (initial-mark), 0.0040000 secs]
: [GC concurrent-mark-start]
2.0002.000: : [GC concurrent-mark-end, 0.9960000 sec]
[GC remark, 0.0010000 secs]
3,000: [GC cleanup 17M->16M(31M), 0,0003000 secs]
",
    ));
    let starts: Vec<_> = pauses(&trace).iter().map(|pause| pause.1.unwrap()).collect();
    assert_eq!(starts, [1000, 2000, 3000]);
    assert_eq!((outcomes(&trace), damage(&trace)), (vec![Outcome::Completed], vec![]));
}

#[test]
fn a_sweep_does_not_hide_allocation() {
    let trace = only(decode(
        "1.000: [GC [ParNew: 900K->100K(1000K), 0.0010000 secs] 5900K->5200K(9000K), 0.0010000 secs]
2.000: [GC [ParNew: 900K->100K(1000K), 0.0010000 secs] 1900K->1150K(9000K), 0.0010000 secs]
3.000: [GC [ParNew: 900K->100K(1000K), 0.0010000 secs] 2250K->1470K(9000K), 0.0010000 secs]
",
    ));
    assert_eq!(flows(&trace, FlowKind::Allocation), [800 * KIB, 1100 * KIB]);
    assert_eq!(flows(&trace, FlowKind::Promotion), [50 * KIB, 20 * KIB]);
}

#[test]
fn g1s_rounding_to_regions_is_not_promotion() {
    let pause = |second: u32, heap: &str| {
        format!(
            "{second}.000: [GC pause (young), 0.0100000 secs]
   [Eden: 800.0M(800.0M)->0.0B(800.0M) Survivors: 8192.0K->8192.0K Heap: {heap}(8192.0M)]\n"
        )
    };
    let (down, up) = ("1806.0M(8192.0M)->1002.0M", "1802.0M(8192.0M)->1006.0M");
    let trace = only(decode([pause(1, up), pause(2, down), pause(3, up)].concat()));
    assert_eq!(flows(&trace, FlowKind::Promotion), [0, 0]);
}

#[test]
fn dates_alone_are_the_clock_though_some_steps_print_an_uptime() {
    let trace = only(decode(
        " 0.003: [G1Ergonomics (Heap Sizing) expand the heap]
1970-01-01T05:30:10.000+0530: [GC pause (young) 0.200: [G1Ergonomics (CSet Construction) start]
 4096K->3936K(16M), 0.0120000 secs]
",
    ));
    assert_eq!(pauses(&trace), [(PauseKind::Young, Some(10_000), 12_000)]);
    assert_eq!(trace.anchors[0].utc_offset, Some(19_800));
}

#[test]
fn a_programs_output_changes_nothing() {
    const OUTPUT: &str = "[GC] done\n12:00:10.123: [GC tuning]\n[INFO cache 40M->12M(64M)\n\
        [job finished, 1.5 secs]\n99.000: ready\nHeap\n[CMS] Pause Full 3 ms\n";
    for name in ["legacy/jdk8-serial-churn-verbose.log", "legacy/jdk8-cms-leak-plain.log"] {
        let text = sample_text(name);
        let clean = only(decode(&text));
        let mixed = only(decode(text.replace("secs]\n", &format!("secs]\n{OUTPUT}"))));
        assert_eq!((pauses(&mixed), &mixed.info), (pauses(&clean), &clean.info));
        assert_eq!((damage(&mixed), mixed.flows), (vec![], clean.flows));
    }
}

#[test]
fn shenandoahs_steps_are_placed_alike_with_and_without_details() {
    let detailed = "Trigger: Free (398M) is below minimum threshold (399M)
1.000: [Pause Init Mark, start]
    Using 2 of 2 workers for init marking
1.003: [Pause Init Mark, 3.000 ms]
1.003: [Concurrent marking, start]
    Cancelling GC: Allocation Failure
1.503: [Concurrent marking, 500.000 ms]
Trigger: Handle Allocation Failure
1.504: [Pause Degenerated GC (Mark), start]
1.604: [Pause Degenerated GC (Mark) 120M->20M(128M), 100.000 ms]
Pause Degenerated GC (G)         100493 us
2.000: [Concurrent reset, start]
2.001: [Concurrent reset, 1.000 ms]
2.001: [Concurrent cleanup, start]
2.002: [Concurrent cleanup 90M->30M(128M), 1.000 ms]
";
    let plain = "Trigger: Free (398M) is below minimum threshold (399M)
1.000: [Pause Init Mark, 3.000 ms]
1.003: [Concurrent markingCancelling GC: Allocation Failure
, 500.000 ms]
Trigger: Handle Allocation Failure
1.504: [Pause Degenerated GC (Mark) 120M->20M(128M), 100.000 ms]
2.000: [Concurrent reset, 1.000 ms]
2.001: [Concurrent cleanup 90M->30M(128M), 1.000 ms]
";
    for trace in [detailed, plain].map(|text| only(decode(text))) {
        assert_eq!(
            pauses(&trace),
            [
                (PauseKind::InitialMark, Some(1000), 3000),
                (PauseKind::Degenerated, Some(1504), 100_000)
            ]
        );
        assert_eq!(trace.text(trace.concurrent_phases.at(0).name), "Concurrent marking");
        assert_eq!(
            trace.text(trace.pauses.rows().at(1).cause.unwrap().label),
            "Allocation Failure"
        );
        assert_eq!(outcomes(&trace), [Outcome::Aborted, Outcome::Completed]);
        assert_eq!(flows(&trace, FlowKind::Allocation), [70 * MIB]);
        assert_eq!(trace.info.collector, Collector::Shenandoah);
    }
}

#[test]
fn stopped_times_alone_leave_pauses_unknown() {
    let trace =
        only(decode("Total time for which application threads were stopped: 0.0052850 seconds\n"));
    assert_eq!(trace.safepoints.len(), 1);
    assert_eq!(trace.info.coverage.get(Signal::Pauses), Coverage::Absent("-XX:+PrintGCDetails"));
}

#[test]
fn a_header_or_an_exit_begins_a_new_run_and_a_thread_dump_does_not() {
    let summary = "Heap\n PSYoungGen      total 7168K, used 2330K [0x0ff580000, 0x100000000)\n";
    let between =
        |text: &str| decode([&young_at("1.000"), text, &young_at("9.000")].concat()).len();
    assert_eq!(between(HEADER), 2);
    assert_eq!(between(summary), 2);
    assert_eq!(between(&format!("Full thread dump OpenJDK:\n{summary}")), 1);
    assert_eq!(between(&format!(" Heap after GC invocations=1:\n{summary}")), 1);
}

#[test]
fn time_running_backwards_is_damage_unless_dates_show_a_restart() {
    let read = |stamps: &[&str]| {
        let traces = decode(stamps.iter().map(|stamp| young_at(stamp)).collect::<String>());
        traces.iter().map(|trace| (trace.pauses.rows().len(), damage(trace))).collect::<Vec<_>>()
    };
    let backwards = || vec![DamageKind::TimeBackwards];
    assert_eq!(read(&["50.000", "60.000", "0.200"]), [(2, vec![]), (1, backwards())]);
    assert_eq!(read(&["50.000", "960.000", "70.000"]), [(3, backwards())]);
    assert_eq!(read(&["50.000", "50.000"]), [(1, vec![DamageKind::DuplicatePause])]);
    let dated = ["2026-01-01T00:01:00.000+0000: 60.000", "2026-01-01T00:02:00.000+0000: 0.200"];
    assert_eq!(read(&dated), [(1, vec![]), (1, vec![])]);
}

#[test]
fn a_file_that_begins_inside_a_record_restores_that_pause_or_reports_it() {
    let first = "1234.000: [GC 1234.000: [DefNew: 9K->1K(9K), 0.0010000 secs] 9K->2K(30K), 0.0020000 secs]\n";
    let text = [first, &young_at("1235.000")].concat();
    for cut in [1, 6] {
        assert_eq!(pauses(&only(decode(&text[cut..]))), pauses(&only(decode(&text))));
    }
    for cut in [12, 28, 60] {
        let trace = only(decode(&text[cut..]));
        assert_eq!(pauses(&trace), [(PauseKind::Young, Some(1_235_000), 8000)], "cut at {cut}");
        assert_eq!(damage(&trace), [DamageKind::UnfinishedPause], "cut at {cut}");
    }
}

#[test]
fn a_lost_line_never_passes_a_steps_duration_off_as_a_pause() {
    for name in ["cms-evac-tenuring-stopped", "cms-scavenge-heap", "g1-details"] {
        let text = sample_text(&format!("legacy/jdk8-{name}.log"));
        let whole = pauses(&only(decode(&text)));
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        for lost in (0..lines.len()).filter(|&index| lines[index].contains("GC ")) {
            let trace = only(decode([&lines[..lost], &lines[lost + 1..]].concat().concat()));
            // A scavenge is a pause of its own once the remark around it is lost.
            let is_scavenge = |kind| kind == PauseKind::Young && !trace.damage.is_empty();
            for pause in pauses(&trace) {
                assert!(whole.contains(&pause) || is_scavenge(pause.0), "{name}:{lost}: {pause:?}");
            }
        }
    }
}

#[test]
fn parts_of_a_rotation_are_one_run_unless_their_notices_disagree() {
    let [first, last] =
        ["0", "1.current"].map(|part| format!("legacy/jdk8-serial-rotated.log.{part}"));
    let text = [sample_text(&first), sample_text(&last)];
    let run = only(runs([sample_path(&last), sample_path(&first)]));
    assert_eq!(run["pauses"]["count"], text.concat().matches("[Times").count());
    assert!(!only(decode(&text[1])).info.started);

    let much_later = text[1].replacen("2026-", "2027-", 1);
    assert_eq!(decode(text.concat()).len(), 1);
    assert_eq!(decode([text[0].as_str(), &much_later].concat()).len(), 2);
    // A JVM that restarts writes over the first part, and leaves the later ones of the JVM before.
    assert_eq!(decode([HEADER, &young_at("0.010"), &text[1]].concat()).len(), 2);
}

#[test]
#[ignore = "needs JDK8_HOME"]
fn fresh_jdk8_runs_agree_with_the_jvms_own_counts() {
    const ALLOCATED_MIB: u64 = 400;
    const EVERYTHING: &str = "-XX:+PrintGCDetails -XX:+PrintGCDateStamps -XX:+PrintGCID \
        -XX:+PrintTenuringDistribution -XX:+PrintHeapAtGC -XX:+PrintGCApplicationStoppedTime \
        -XX:+PrintGCApplicationConcurrentTime -XX:+PrintReferenceGC -XX:+PrintAdaptiveSizePolicy \
        -XX:PrintFLSStatistics=1 -XX:+PrintPromotionFailure -XX:+PrintTLAB \
        -XX:+PrintClassHistogramBeforeFullGC";
    let jdk = Jdk::new(8);
    // CMS counts its concurrent cycles with its full collections, so it is kept from starting any.
    for (collector, choice) in [
        ("serial", "-XX:+UseSerialGC"),
        ("parallel", "-XX:+UseParallelGC"),
        (
            "cms",
            "-XX:+UseConcMarkSweepGC -XX:+UseCMSInitiatingOccupancyOnly -XX:CMSInitiatingOccupancyFraction=99",
        ),
        ("g1", "-XX:+UseG1GC"),
    ] {
        for flags in ["-verbose:gc", "-XX:+PrintGCDetails", EVERYTHING] {
            let command = format!(
                "-Xms96m -Xmx96m -Xloggc:gc.log {choice} {flags} Workload {ALLOCATED_MIB} 10 3"
            );
            let printed = jdk.run("java", &command.split_whitespace().collect::<Vec<_>>());
            let counted: Vec<u64> = printed
                .lines()
                .filter_map(|line| {
                    line.strip_prefix("collections ")?.split(' ').next()?.parse().ok()
                })
                .collect();

            let run = only(runs([jdk.path("gc.log")]));
            let young = pauses_of_kind(&run, "young") + pauses_of_kind(&run, "mixed");
            assert_eq!(counted, [young, pauses_of_kind(&run, "full")], "{command}");
            assert_eq!(run["collector"], collector);
            assert_eq!(counts(&run["damage"]), [], "{command}");
            // What is allocated before the first collection and after the last goes unmeasured.
            let allocated = run["heap"]["allocation"]["bytes"].as_u64().unwrap() / MIB;
            assert!(
                (ALLOCATED_MIB - 120..ALLOCATED_MIB + 20).contains(&allocated),
                "{allocated} MiB: {command}"
            );
        }
    }
}

#[test]
fn a_collection_during_exit_belongs_to_the_run_however_long_the_last_pause_was() {
    let full = |time| {
        format!(
            "{time}.000: [Full GC [PSYoungGen: 900K->900K(1000K)] [PSOldGen: 4000K->4000K(4000K)] 4900K->4900K(5000K), 2.0000000 secs]\n"
        )
    };
    let exit = "Heap\n PSYoungGen      total 1000K, used 900K [0x1, 0x2, 0x3)\n";
    let runs = |next| decode(full(100) + exit + &full(next)).len();
    assert_eq!([runs(102), runs(110)], [1, 2]);
}
