//! HotSpot's unified logs: real ones from `samples/`, and lines written for one point each.

use gcscope_model::{PauseKind, Space};
use serde_json::{Value, json};

use crate::support::{
    assert_near, counts, decode, only, run_of, runs, runs_of, sample, sample_path, sample_text,
};

const MIB: f64 = 1024.0 * 1024.0;

fn run_of_sample(name: &str) -> Value {
    only(runs([sample_path(&format!("unified/{name}"))]))
}

/// The figures are those of an independent script.
#[test]
fn every_collector_has_exactly_the_pauses_its_log_holds() {
    for (name, collector, count, total, max) in [
        ("jdk11-cms-evac.log", "cms", 25, 1237.070, 158.506),
        ("jdk11-g1-churn-mmu.log", "g1", 29, 725.104, 127.978),
        ("jdk11-serial-evac-plain.log", "serial", 30, 1189.328, 64.174),
        ("jdk11-serial-leak.log", "serial", 28, 533.926, 49.874),
        ("jdk17-shenandoah-evac-plain.log", "shenandoah", 164, 27.154, 22.631),
        ("jdk17-zgc-evac-stall.log", "zgc", 39, 0.387, 0.022),
        ("jdk21-g1-sysgc-stdout.log", "g1", 34, 436.482, 67.290),
        ("jdk21-parallel-churn-utctime.log", "parallel", 41, 253.735, 26.111),
        ("jdk21-zgen-churn.log", "zgc-generational", 21, 0.397, 0.026),
        ("jdk25-g1-humongous-plain.log", "g1", 50, 250.560, 29.418),
        ("jdk25-shengen-churn.log", "shenandoah-generational", 36, 7.903, 4.126),
    ] {
        let run = run_of_sample(name);
        let pauses = &run["pauses"];
        let found = json!([
            run["collector"],
            pauses["count"],
            pauses["total_ms"],
            pauses["max_ms"],
            run["damage"]
        ]);
        assert_eq!(found, json!([collector, count, total, max, []]), "{name}");
    }
}

/// The sampled program was held to 300 or 100 MiB/s.
#[test]
fn allocation_rates_match_the_rate_the_program_was_held_to() {
    for (name, rate) in [
        ("jdk11-serial-leak.log", 300.0),
        ("jdk21-g1-sysgc-stdout.log", 300.0),
        ("jdk21-parallel-churn-utctime.log", 300.0),
        ("jdk25-shengen-churn.log", 100.0),
    ] {
        assert_near(
            &run_of_sample(name)["heap"]["allocation"]["bytes_per_second"],
            rate * MIB,
            rate * MIB * 0.05,
        );
    }
}

#[test]
fn a_leak_shows_as_a_growing_live_set_and_a_steady_program_does_not() {
    let leaking = only(runs([sample_path("g1.log")]));
    assert_eq!(leaking["heap"]["live_set"]["trend"], "growing");
    assert_eq!(leaking["heap"]["max_bytes"], 64 << 20);
    assert_eq!(
        run_of_sample("jdk11-serial-evac-plain.log")["heap"]["live_set"]["trend"],
        "unclear"
    );
}

#[test]
fn a_young_pause_that_holds_a_full_one_is_one_full_pause_with_its_phases() {
    let trace = only(decode(sample("unified/jdk11-cms-evac.log")));
    let (pause, phases) =
        trace.pauses.iter().find(|(pause, _)| pause.extent.duration == 158_506_000).unwrap();
    assert_eq!((pause.kind, phases.len()), (PauseKind::Full, 4));
    assert_eq!(pause.cpu.unwrap().user, 80_000_000);
}

#[test]
fn a_scavenge_inside_a_remark_counts_once() {
    let run = run_of(
        "[0.993s] GC(17) Pause Young (CMS Final Remark) 43M->23M(61M) 1.050ms\n\
         [0.995s] GC(9) Pause Remark 43M->23M(61M) 2.172ms\n\
         [0.999s] GC(18) Pause Young (Allocation Failure) 43M->23M(61M) 1.000ms\n",
    );
    assert_eq!((&run["pauses"]["count"], &run["pauses"]["total_ms"]), (&json!(2), &json!(3.172)));
}

#[test]
fn jdk_9_and_10_name_g1s_pauses_differently() {
    let trace = only(decode(
        "[0.295s][info][gc] GC(5) Pause Initial Mark (G1 Evacuation Pause) 80M->80M(128M) 6.187ms\n\
         [0.295s][info][gc] GC(6) Concurrent Cycle\n\
         [0.319s][info][gc] GC(6) Pause Remark 121M->121M(128M) 0.837ms\n\
         [0.337s][info][gc] GC(6) Concurrent Cycle 42.000ms\n\
         [0.400s][info][gc] GC(7) Pause Mixed (G1 Evacuation Pause) 29M->28M(123M) 2.790ms\n",
    ));
    let kinds: Vec<_> = trace.pauses.rows().iter().map(|pause| pause.kind).collect();
    assert_eq!(kinds, [PauseKind::Young, PauseKind::FinalMark, PauseKind::Mixed]);
    assert_eq!(trace.info.collector.name(), "g1");
}

#[test]
fn names_and_suffixes_of_later_releases_are_accepted() {
    let run = run_of(
        "[1.000s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) (Novel: A / B) 8M->2M(64M) 4.000ms (new)\n\
         [2.000s][info][gc,phases] GC(1)   Novel Phase: 1.50ms\n\
         [2.000s][info][gc] GC(1) Pause Novel Step 2.000ms\n",
    );
    assert_eq!((&run["pauses"]["total_ms"], &run["damage"]), (&json!(6.0), &json!([])));
    let phases = run["pauses"]["by_phase"].as_array().unwrap();
    assert!(phases.contains(&json!({"kind": "other", "phase": "Novel Phase", "count": 1, "total_ms": 1.5, "max_ms": 1.5})));
}

#[test]
fn decimal_commas_change_nothing() {
    let log = sample_text("unified/jdk11-g1-churn-mmu.log");
    let mut german = log.clone().into_bytes();
    for at in 1..german.len() - 1 {
        if german[at] == b'.' && german[at - 1].is_ascii_digit() && german[at + 1].is_ascii_digit()
        {
            german[at] = b',';
        }
    }
    assert_eq!(runs_of(german, &[]), runs_of(log, &[]));
}

#[test]
fn a_programs_output_is_never_a_pause_nor_a_timestamp() {
    let clean = "[2026-03-01T10:00:00.000+0530][info][gc] Using Serial\n\
                 [2026-03-01T10:00:01.000+0530][info][gc] GC(0) Pause Young (Allocation Failure) 8M->2M(64M) 4.000ms\n";
    let noise = "[INFO] [worker-1] Pause requested by scheduler, took 12.345ms\n\
                 [2031-01-01T00:00:00.000+0000][INFO][main] Pause Full 9M->1M(64M) 99.000ms\n\
                 Pause Young (Allocation Failure) 8M->2M(64M) 50.000ms\n\
                 half a line: ";
    let last = "[2026-03-01T10:00:02.000+0530][info][gc] GC(1) Pause Young (Allocation Failure) 8M->2M(64M) 1.000ms\n";
    let run = run_of(&format!("{clean}{noise}{last}"));
    assert_eq!(
        json!([run["pauses"]["total_ms"], run["span_ms"], run["damage"]]),
        json!([5.0, 2000.0, []])
    );
    assert_eq!(run["start_time"], "2026-03-01T10:00:00.000+05:30");
}

#[test]
fn phases_add_up_to_the_pause_time() {
    let run = only(runs([sample_path("g1.log")]));
    let phases = run["pauses"]["by_phase"].as_array().unwrap();
    assert_eq!(phases[0]["phase"], "Evacuate Collection Set");
    assert_near(
        &run["pauses"]["total_ms"],
        phases.iter().map(|phase| phase["total_ms"].as_f64().unwrap()).sum(),
        1e-6,
    );
}

#[test]
fn a_phase_inside_another_is_not_counted_beside_it() {
    let run = run_of(
        "[1.000s][info ][gc,start] GC(0) Pause Remark\n\
         [1.000s][debug][gc,phases,start] GC(0) Class Unloading\n\
         [1.002s][debug][gc,phases] GC(0) ClassLoaderData 2.000ms\n\
         [1.003s][debug][gc,phases] GC(0) Class Unloading 3.000ms\n\
         [1.010s][info ][gc] GC(0) Pause Remark 9M->9M(64M) 10.000ms\n",
    );
    let phases = run["pauses"]["by_phase"]
        .as_array()
        .unwrap()
        .iter()
        .map(|phase| json!([phase["phase"], phase["total_ms"]]));
    assert_eq!(phases.collect::<Value>(), json!([[null, 7.0], ["Class Unloading", 3.0]]));
}

#[test]
fn zgcs_sub_phases_are_not_pauses_whatever_the_decorators() {
    for decorators in ["[debug][gc,phases] ", "[gc,phases] ", ""] {
        let outer = decorators.replace("debug", "info");
        let run = run_of(&format!(
            "{decorators}GC(0) Pause Roots Setup (VM Thread) 0.006ms\n\
             {decorators}GC(0) Pause Roots (ZWorker#0) 0.340ms\n\
             {outer}GC(0) Pause Mark Start 0.367ms\n"
        ));
        assert_eq!(json!([run["pauses"]["count"], run["damage"]]), json!([1, []]), "{decorators}");
    }
}

#[test]
fn pauses_concurrent_time_stalls_and_safepoints_stay_apart() {
    let run = run_of(
        "[0.000s][info][gc] Using The Z Garbage Collector\n\
         [1.000s][info][gc] GC(0) Major Collection (Warmup)\n\
         [1.010s][info][gc,phases] GC(0) Y: Pause Mark Start (Major) 10.000ms\n\
         [1.011s][info][safepoint] Safepoint \"ZMarkStartYoungAndOld\", Reaching safepoint: 2000000 ns, Total: 13000000 ns\n\
         [1.100s][info][gc] GC(1) Minor Collection (Allocation Rate)\n\
         [1.150s][info][gc] Allocation Stall (a (1)) 30.000ms\n\
         [1.160s][info][gc] Allocation Stall (b) 30.000ms\n\
         [1.170s][info][gc] GC(1) y: Relocation Stall (ZWorkerYoung#0) 3.000ms\n\
         [1.200s][info][gc] GC(1) Minor Collection (Allocation Rate) 84M(66%)->34M(27%) 0.100s\n\
         [1.500s][info][gc] GC(0) Major Collection (Warmup) Aborted\n\
         [2.000s][info][safepoint] Safepoint \"ThreadDump\", Reaching safepoint: 1000 ns, At safepoint: 4999000 ns, Total: 5000000 ns\n",
    );
    let (concurrent, stalls, safepoints) = (&run["concurrent"], &run["stalls"], &run["safepoints"]);
    assert_eq!(
        json!([run["pauses"]["total_ms"], run["pauses"]["throughput"]]),
        json!([10.0, 0.995])
    );
    assert_eq!(
        json!([concurrent["kickoffs"], concurrent["aborted"], concurrent["time_ms"]]),
        json!([2, 1, 490.0])
    );
    assert_eq!(
        json!([stalls["count"], stalls["elapsed_ms"], stalls["by_kind"][0]["thread_time_ms"]]),
        json!([2, 40.0, 60.0])
    );
    assert_eq!(stalls["by_kind"][0]["max_thread"], "a (1)");
    assert_eq!(
        json!([
            safepoints["gc_overhead_ms"],
            safepoints["other_count"],
            safepoints["other_total_ms"]
        ]),
        json!([3.0, 1, 5.0])
    );
    assert_eq!(safepoints["time_to_safepoint"]["max_ms"], 2.0);
}

#[test]
fn a_heap_dumps_safepoint_is_split_between_its_pause_and_the_rest() {
    let run = run_of(
        "[1.000s][info][safepoint] Entering safepoint region: HeapDumper\n\
         [1.100s][info][gc] GC(0) Pause Full (Heap Dump Initiated GC) 9M->8M(64M) 100.000ms\n\
         [4.000s][info][safepoint] Total time for which application threads were stopped: 3.0000000 seconds, Stopping threads took: 0.0001000 seconds\n",
    );
    assert_eq!(run["pauses"]["total_ms"], 100.0);
    assert_eq!(
        run["safepoints"]["other_by_operation"],
        json!([{"operation": "HeapDumper", "count": 1, "total_ms": 2900.0, "max_ms": 2900.0}])
    );
}

#[test]
fn shenandoahs_pacing_is_a_stall() {
    let run = run_of(
        "[0.100s][info][gc] GC(0) Pause Init Mark 0.046ms\n\
         [0.120s][info][gc,stats] Allocation pacing accrued:\n\
         [0.120s][info][gc,stats]      12 of   114 ms ( 10.5%): main\n\
         [0.120s][info][gc,stats]      12 of   114 ms ( 10.5%): <total>\n\
         [0.120s][info][gc,stats]       6 of   114 ms (  5.2%): <average total>\n",
    );
    let pacing = &run["stalls"]["by_kind"][0];
    assert_eq!(
        json!([pacing["kind"], pacing["thread_time_ms"], run["stalls"]["elapsed_ms"]]),
        json!(["pacing", 12.0, null])
    );
}

#[test]
fn ages_spaces_and_incidents_are_kept() {
    let serial = only(decode(sample("unified/jdk21-serial-leak-age.log")));
    assert_eq!(
        (serial.tenuring.at(0).threshold, serial.tenuring.at(0).max_threshold),
        (1, Some(15))
    );
    assert_eq!((serial.ages.at(0).age, serial.ages.at(0).bytes), (1, 2_228_208));
    let (_, spaces) = serial.heap.iter().next().unwrap();
    let old = spaces.clone().find(|space| space.space == Space::Old).unwrap();
    assert_eq!((old.before >> 10, old.after >> 10), (1073, 2568));

    assert_eq!(
        counts(&run_of_sample("jdk11-g1-churn-mmu.log")["incidents"]),
        [("evacuation-failure", 7)]
    );
    assert_eq!(
        counts(&run_of_sample("jdk11-cms-evac.log")["incidents"]),
        [("promotion-failure", 1), ("concurrent-mode-failure", 6)]
    );
}

#[test]
fn promotion_is_known_in_a_part_without_the_header_that_gives_the_region_size() {
    let log = sample_text("g1.log");
    let headless = &log[log.find("[1.").unwrap()..];
    let trace = only(decode(headless));
    assert_eq!((trace.info.started, trace.info.region_size), (false, Some(1 << 20)));
    assert!(run_of(headless)["heap"]["promotion"]["bytes"].as_u64() > Some(0));
}

#[test]
fn what_the_log_cannot_answer_is_null_and_names_the_flag() {
    let plain_zgc = run_of_sample("jdk21-zgen-sysgc-plain.log");
    assert_eq!(
        json!([plain_zgc["pauses"], plain_zgc["mmu"], plain_zgc["concurrent"]["kickoffs"]]),
        json!([null, null, 8])
    );
    assert_eq!(plain_zgc["coverage"]["pauses"], json!({"state": "absent", "remedy": "-Xlog:gc*"}));

    let untimed =
        run_of("Using Serial\nGC(0) Pause Young (Allocation Failure) 8M->2M(64M) 4.000ms\n");
    assert_eq!(untimed["pauses"]["total_ms"], 4.0);
    let unknown = [
        &untimed["span_ms"],
        &untimed["mmu"],
        &untimed["pauses"]["throughput"],
        &untimed["heap"]["allocation"],
    ];
    assert_eq!(unknown, [&Value::Null; 4]);

    let idle = run_of("[0.004s][info][gc] Using G1\n");
    assert_eq!(
        json!([idle["pauses"]["count"], idle["pauses"]["max_ms"], idle["heap"]]),
        json!([0, null, null])
    );
}

#[test]
fn generational_zgcs_live_set_includes_what_was_just_promoted() {
    let run = run_of(
        "[1.000s][info][gc] GC(4) Major Collection (Warmup)\n\
         [1.100s][info][gc,heap] GC(4) Y: Young Generation Statistics:\n\
         [1.100s][info][gc,heap] GC(4) Y:      Live:   -   67M (13%)   67M (13%)    6M (1%)\n\
         [1.200s][info][gc,heap] GC(4) O: Old Generation Statistics:\n\
         [1.200s][info][gc,heap] GC(4) O:      Live:   -   70M (14%)   70M (14%)   70M (14%)\n\
         [1.200s][info][gc] GC(4) Major Collection (Warmup) 300M(59%)->200M(39%) 0.200s\n",
    );
    assert_eq!(run["heap"]["live_set"]["last_bytes"], 137 << 20);
}

#[test]
fn what_cms_allocates_straight_into_the_old_generation_counts() {
    let young = |id: u32, old: u32| {
        let (start, total) = (format!("[{}.000s][info][gc", id + 1), old / 1024);
        format!(
            "{start},start] GC({id}) Pause Young (Allocation Failure)\n\
             {start},heap] GC({id}) ParNew: 8192K->0K(9216K)\n\
             {start},heap] GC({id}) CMS: {old}K->{old}K(65536K)\n\
             {start}] GC({id}) Pause Young (Allocation Failure) {}M->{total}M(73M) 0.100ms\n",
            total + 8
        )
    };
    let log = ["[0.001s][info][gc] Using Concurrent Mark Sweep\n", &young(0, 0), &young(1, 20480)];
    assert_eq!(run_of(&log.concat())["heap"]["allocation"]["bytes"], (8 + 20) << 20);
}
