//! The JFR reader, on sample recordings and on fresh ones from real JVMs.

use std::collections::BTreeMap;
use std::fs;

use gcscope_model::{
    Clock, Coverage, DamageKind, Flow, FlowKind, GcId, Interval, MILLISECOND, Nanos, PauseGoal,
    PauseKind, SECOND, Signal, Trace,
};
use serde_json::Value;

use crate::support::{
    Jdk, assert_near, counts, damage, decode, only, project_path, runs, runs_of, sample,
};

const G1: &str = "jfr/jdk21-g1-chunks.jfr";
const CMS: &str = "jfr/jdk11-cms-churn.jfr";
const ZGC: &str = "jfr/jdk17-zgc-evac-stall.jfr";

/// Offsets in a chunk's header.
const MINOR_VERSION: usize = 7;
const SIZE: usize = 8;
const METADATA: usize = 24;
const DURATION: usize = 40;
const TICK_RATE: usize = 56;
const FLUSH_COUNT: usize = 64;

fn header_field(chunk: &[u8], at: usize) -> i64 {
    i64::from_be_bytes(*chunk[at..].first_chunk().unwrap())
}

fn set_header_field(chunk: &mut [u8], at: usize, value: i64) {
    chunk[at..at + 8].copy_from_slice(&value.to_be_bytes());
}

fn g1_chunks() -> [Vec<u8>; 3] {
    let mut rest = sample(G1);
    [(); 3].map(|()| rest.drain(..header_field(&rest, SIZE) as usize).collect())
}

/// `recording` as if its JVM had never heard of the event type `name`.
fn without_type(mut recording: Vec<u8>, name: &str) -> Vec<u8> {
    let is_name = |at: &usize| {
        recording[*at] as usize == name.len() && recording[at + 1..].starts_with(name.as_bytes())
    };
    let places: Vec<usize> = (0..recording.len()).filter(is_name).collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| recording[at + 1] = b'x');
    recording
}

fn pauses(trace: &Trace) -> Vec<Interval> {
    trace.pauses.rows().iter().map(|pause| pause.extent.interval().unwrap()).collect()
}

#[test]
fn samples_give_the_figures_that_jfr_print_gives() {
    for (name, collector, count, total) in
        [(G1, "g1", 32, 185.430547), (CMS, "cms", 36, 534.461943), (ZGC, "zgc", 33, 0.327776)]
    {
        let run = only(runs_of(sample(name), &[]));
        assert_eq!(run["collector"], collector);
        assert_eq!(run["pauses"]["count"], count);
        assert_near(&run["pauses"]["total_ms"], total, 1e-6);
        assert_eq!((counts(&run["damage"]), &run["unobserved_ms"]), (vec![], &0.0.into()));
        assert!(pauses(&only(decode(sample(name)))).is_sorted());
    }
}

#[test]
fn stalls_are_those_in_the_log_of_the_same_run() {
    let stalls = |name| {
        let trace = only(decode(sample(name)));
        let threads = trace.stalls.iter().map(|stall| trace.text(stall.thread.unwrap()).to_owned());
        (threads.collect::<Vec<_>>(), trace.stalls.iter().map(|stall| stall.extent.duration).sum())
    };
    let ((threads, total), logged): ((_, Nanos), _) =
        (stalls(ZGC), stalls("unified/jdk17-zgc-evac-stall.log"));
    assert_eq!((threads.len(), threads), (18, logged.0));
    assert!(total.abs_diff(logged.1) < MILLISECOND as u64);
}

#[test]
fn the_jvm_and_its_goal_are_described() {
    let info = only(decode(sample(G1))).info;
    assert_eq!((info.clock, info.heap_max), (Some(Clock::Uptime), Some(256 << 20)));
    assert_eq!(info.pause_goal, PauseGoal::new(200 * MILLISECOND, 201 * MILLISECOND));
    assert!(info.version.unwrap().starts_with("21.") && info.flags[0] == "-XX:+UseG1GC");
    assert_eq!(only(decode(sample(CMS))).info.clock, Some(Clock::Monotonic));
}

#[test]
fn the_allocation_rate_is_the_one_that_the_workload_kept_to() {
    let rate = &only(runs_of(sample(G1), &[]))["heap"]["allocation"]["bytes_per_second"];
    assert_near(rate, f64::from(200 << 20), f64::from(15 << 20));
}

#[test]
fn chunks_count_once_in_any_order_and_other_jvms_are_other_runs() {
    let [first, second, third] = g1_chunks();
    let cut_copy = second[..second.len() - 4000].to_vec();
    let mixed = [first.clone(), cut_copy, sample(CMS), third, second, first].concat();
    let [g1, cms] = decode(mixed).try_into().unwrap();
    let whole = only(decode(sample(G1)));
    assert_eq!((pauses(&g1), &g1.info, &g1.flows), (pauses(&whole), &whole.info, &whole.flows));
    assert_eq!((damage(&g1), cms.pauses.rows().len()), (vec![], 36));
}

#[test]
fn a_missing_chunk_is_a_gap_in_which_nothing_is_measured() {
    let [first, second, third] = g1_chunks();
    let trace = only(decode([first, third].concat()));
    let missing = only(decode(second)).info.span.unwrap();
    assert!(trace.gaps.iter().any(|gap| gap.hull(missing).length() < gap.length() + MILLISECOND));
    assert!(damage(&trace).contains(&DamageKind::SkippedGcIds));
    assert!(trace.flows.iter().all(|flow| flow.interval.intersection(missing).is_none()));
}

#[test]
fn a_cut_chunk_gives_its_whole_events_and_claims_no_time_beyond_them() {
    let [first, ..] = g1_chunks();
    let (whole, cut) = (only(decode(&first)), only(decode(&first[..first.len() - 4000])));
    assert_eq!(cut.damage[0].kind, DamageKind::CutRecord);
    assert!((1..pauses(&whole).len()).contains(&pauses(&cut).len()));
    assert!(pauses(&cut).iter().all(|pause| pauses(&whole).contains(pause)));
    assert!(cut.info.span.unwrap().end < whole.info.span.unwrap().end);
}

#[test]
fn a_chunk_without_metadata_is_read_with_that_of_the_one_before() {
    let [first, mut second, _] = g1_chunks();
    let expected = pauses(&only(decode([&first[..], &second].concat())));
    // The metadata's type follows its size, which takes four bytes. No event has this type.
    let type_at = header_field(&second, METADATA) as usize + 4;
    second[type_at] = 0x7f;
    assert!(!only(decode(&second)).info.coverage.has(Signal::Pauses));
    assert_eq!(pauses(&only(decode([first, second].concat()))), expected);
}

#[test]
fn a_repository_with_a_chunk_still_being_written_is_one_run() {
    let [first, second, mut live] = g1_chunks();
    live[FLUSH_COUNT] = 1;
    set_header_field(&mut live, SIZE, 68);
    set_header_field(&mut live, DURATION, 0);
    let directory = tempfile::tempdir().unwrap();
    for (name, chunk) in [("c.jfr", first), ("a.jfr", second), ("b.jfr", live)] {
        fs::write(directory.path().join(name), chunk).unwrap();
    }
    let run = only(runs([directory.path()]));
    assert_eq!((&run["pauses"]["count"], counts(&run["damage"])), (&32.into(), vec![]));
}

#[test]
fn an_unfinished_chunk_of_an_old_jdk_is_read_only_as_carrying_on_its_own_jvm() {
    let [first, second, mut live] = g1_chunks();
    let [mut foreign, ..] = g1_chunks();
    for chunk in [&mut live, &mut foreign] {
        chunk[MINOR_VERSION] = 0;
        chunk[SIZE..TICK_RATE].fill(0x90);
    }
    let carried_on = only(decode([&first[..], &second, &live].concat()));
    assert_eq!(pauses(&carried_on), pauses(&only(decode(sample(G1)))));
    assert_eq!((damage(&carried_on), carried_on.gaps.len()), (vec![], 0));
    let appended = only(decode([sample(G1), foreign].concat()));
    assert_eq!(damage(&appended), [DamageKind::UnreadableInput]);
}

#[test]
fn data_that_the_recorder_dropped_is_damage() {
    // Its size, this recording's type id for `jdk.DataLoss`, the time, the amount and the total.
    let mut recording = [sample(CMS), vec![6, 207, 2, 1, 70, 90]].concat();
    let size = recording.len() as i64;
    set_header_field(&mut recording, SIZE, size);
    assert_eq!(counts(&only(runs_of(recording, &[]))["damage"]), [("lost-bytes", 70)]);
}

#[test]
fn durations_follow_the_rate_of_the_chunks_ticks() {
    let mut recording = sample(CMS);
    set_header_field(&mut recording, TICK_RATE, 2 * SECOND);
    assert_near(&only(runs_of(recording, &[]))["pauses"]["total_ms"], 534.461943 / 2.0, 1e-4);
}

#[test]
fn pauses_that_were_not_recorded_are_unknown() {
    let recording =
        ["jdk.GCPhasePause", "jdk.GarbageCollection"].into_iter().fold(sample(CMS), without_type);
    let run = only(runs_of(recording, &[]));
    assert_eq!(
        (&run["pauses"], &run["safepoints"]["gc_overhead_ms"]),
        (&Value::Null, &Value::Null)
    );
    assert!(run["heap"].is_object());
}

#[test]
fn collections_alone_give_the_lengths_of_pauses() {
    let lengths = |trace: &Trace| {
        let mut lengths: Vec<_> = pauses(trace).into_iter().map(Interval::length).collect();
        lengths.sort_unstable();
        lengths
    };
    let both = |name, gone: &[&str]| {
        let bare = gone.iter().copied().fold(sample(name), without_type);
        (only(decode(sample(name))), only(decode(bare)))
    };
    for (whole, bare) in [both(G1, &["jdk.GCPhasePause"]), both(CMS, &["jdk.GCPhasePause"])] {
        assert_eq!(bare.info.coverage.get(Signal::Pauses), Coverage::Complete);
        assert_eq!((lengths(&bare), damage(&bare)), (lengths(&whole), vec![]));
    }
    // A cycle of ZGC has three pauses or more, and only their sum and the longest are known.
    let (whole, bare) = both(ZGC, &["jdk.GCPhasePause"]);
    assert!(matches!(bare.info.coverage.get(Signal::Pauses), Coverage::Sampled(_)));
    assert_eq!(lengths(&bare).last(), lengths(&whole).last());
}

fn allocation(trace: &Trace) -> Vec<Flow> {
    trace.flows.iter().filter(|flow| flow.kind == FlowKind::Allocation).collect()
}

#[test]
fn allocation_is_measured_again_from_the_end_of_a_sweep() {
    let trace = only(decode(sample(CMS)));
    let follows_sweep = |flow: &Flow| {
        let mut cycles = trace.cycles.iter().filter(|cycle| cycle.concurrent);
        cycles
            .any(|cycle| cycle.end.is_some_and(|end| end.abs_diff(flow.interval.start) < 1_000_000))
    };
    assert!(allocation(&trace).iter().any(follows_sweep));
}

#[test]
fn each_pause_lies_in_one_safepoint() {
    let trace = only(decode(sample(CMS)));
    let of_gc = trace.safepoints.iter().filter(|safepoint| safepoint.for_gc);
    let mut held: Vec<Nanos> = of_gc.map(|safepoint| safepoint.paused).collect();
    // The last began a cycle that outlasted the recording, so its pause was never written.
    assert_eq!(held.pop(), Some(0));
    assert_eq!(held, pauses(&trace).into_iter().map(Interval::length).collect::<Vec<_>>());
}

/// Runs the workload with a recording in `run.jfr`, and reads that.
fn record(jdk: &Jdk, recording: &str, options: &str) -> Trace {
    fs::copy(project_path("workloads/gc.jfc"), jdk.path("gc.jfc")).unwrap();
    let line = format!(
        "-Xmx96m {options} -XX:StartFlightRecording=filename=run.jfr,{recording} Workload 400 30 2"
    );
    jdk.run("java", &line.split_whitespace().collect::<Vec<_>>());
    only(decode(fs::read(jdk.path("run.jfr")).unwrap()))
}

/// The GC id and duration of each pause that `jfr print` finds.
fn printed_pauses(jdk: &Jdk) -> Vec<(u32, Nanos)> {
    let printed = jdk.run("jfr", &["print", "--json", "--events", "jdk.GCPhasePause", "run.jfr"]);
    let printed: Value = serde_json::from_str(&printed).unwrap();
    let pause = |event: &Value| {
        let duration = event["values"]["duration"].as_str().unwrap();
        let seconds: f64 = duration.trim_matches(['P', 'T', 'S']).parse().unwrap();
        (event["values"]["gcId"].as_u64().unwrap() as u32, (seconds * 1e9).round() as Nanos)
    };
    printed["recording"]["events"].as_array().unwrap().iter().map(pause).collect()
}

fn assert_agrees_with_jfr_print(trace: &Trace, jdk: &Jdk) {
    let rows = trace.pauses.rows().iter();
    let mut read: Vec<_> = rows.map(|row| (row.cycle.unwrap().0, row.extent.duration)).collect();
    let mut printed = printed_pauses(jdk);
    read.sort_unstable();
    printed.sort_unstable();
    assert!(read.len() > 3);
    assert_eq!((read, damage(trace)), (printed, vec![]));
}

fn assert_agrees_with_log(trace: &Trace, log: &Trace) {
    let by_id = |trace: &Trace| {
        let mut found = BTreeMap::<GcId, Vec<(PauseKind, Interval)>>::new();
        for pause in trace.pauses.rows() {
            let own = found.entry(pause.cycle.unwrap()).or_default();
            own.push((pause.kind, pause.extent.interval().unwrap()));
        }
        found
    };
    let (recorded, logged) = (by_id(trace), by_id(log));
    let mut differences = Vec::new();
    // A cycle at either end may have paused outside the recording.
    for (id, own) in recorded.iter().skip(2).rev().skip(2) {
        let kinds = |pauses: &[(PauseKind, _)]| Vec::from_iter(pauses.iter().map(|pause| pause.0));
        assert_eq!(kinds(own), kinds(&logged[id]), "{id:?}");
        for ((_, own), (_, logged)) in own.iter().zip(&logged[id]) {
            differences.extend([logged.start - own.start, logged.end - own.end]);
        }
    }
    differences.sort_unstable();
    // The start that a JVM records comes after the zero of its log's uptime, most of all in JDK 11.
    let [low, offset, high] = [1, 2, 3].map(|quarter| differences[differences.len() * quarter / 4]);
    assert!((-4 * MILLISECOND..250 * MILLISECOND).contains(&offset), "{differences:?}");
    assert!(high - low < 8 * MILLISECOND, "{differences:?}");
    assert_eq!(trace.info.collector, log.info.collector);
    assert_eq!(trace.info.heap_max, log.info.heap_max);
    for sample in trace.heap.rows().iter().filter(|sample| {
        trace.cycles.iter().any(|cycle| cycle.id == sample.cycle && !cycle.concurrent)
    }) {
        let logged = log.heap.rows().iter().rfind(|logged| logged.cycle == sample.cycle).unwrap();
        assert!(sample.after.abs_diff(logged.after) <= 1 << 20, "{sample:?} {logged:?}");
    }
}

#[test]
#[ignore = "runs JDK 11, 17, 21 and 25"]
fn fresh_recordings_agree_with_jfr_print_and_with_the_log() {
    for (version, settings, collectors) in [
        (11, "profile", &["G1"][..]),
        (17, "default", &["Parallel", "Z"]),
        (21, "profile", &["Shenandoah"]),
        (25, "gc.jfc", &["G1", "Serial", "Z"]),
    ] {
        let jdk = Jdk::new(version);
        for collector in collectors {
            println!("{collector} on JDK {version}");
            let options = format!("-XX:+Use{collector}GC -Xlog:gc*:file=run.log::filecount=0");
            fs::write(jdk.path("run.log"), "").unwrap();
            let trace = record(&jdk, &format!("settings={settings}"), &options);
            assert_agrees_with_jfr_print(&trace, &jdk);
            assert_agrees_with_log(&trace, &only(decode(fs::read(jdk.path("run.log")).unwrap())));
        }
    }
}

#[test]
#[ignore = "runs JDK 21"]
fn recordings_tell_what_was_allocated_and_what_the_machine_has() {
    let jdk = Jdk::new(21);
    for collector in [
        "-XX:+UseG1GC -XX:InitiatingHeapOccupancyPercent=5",
        "-XX:+UseZGC -XX:+ZGenerational",
        "-XX:+UseShenandoahGC",
    ] {
        let options = format!("{collector} -Xms32m -XX:ActiveProcessorCount=3");
        let trace = record(&jdk, "settings=gc.jfc", &options);
        let flows = allocation(&trace);
        assert!(trace.pauses.rows().iter().any(|pause| pause.kind == PauseKind::FinalMark));
        assert!(flows.windows(2).all(|pair| pair[0].interval.end == pair[1].interval.start));
        // Of the 400 MiB, some come before the first collection ends and after the last begins.
        // On a busy machine, a concurrent collector lets that be more than a heap at either end.
        let mebibytes = flows.iter().map(|flow| flow.bytes).sum::<u64>() >> 20;
        assert!((100..450).contains(&mebibytes), "{collector}: {mebibytes}");
        let info = trace.info;
        assert_eq!((info.heap_initial, info.cpus), (Some(32 << 20), Some(3)));
        assert!(info.memory_limit > info.heap_max);
    }
}

#[test]
#[ignore = "runs JDK 8"]
fn recordings_of_jdk_8_agree_with_jfr_print() {
    let jdk = Jdk::new(8);
    for (option, collector) in [("-XX:+UseG1GC", "g1"), ("-XX:+UseConcMarkSweepGC", "cms")] {
        let trace = record(&jdk, "settings=default", option);
        assert_agrees_with_jfr_print(&trace, &jdk);
        assert_eq!(trace.info.collector.name(), collector);
        assert!(trace.info.version.unwrap().starts_with("1.8.0"));
    }
}

#[test]
#[ignore = "runs JDK 21"]
fn settings_tell_what_was_left_out_from_what_never_happened() {
    let jdk = Jdk::new(21);
    let coverage = |settings, options| record(&jdk, settings, options).info.coverage;
    let disabled = coverage(
        "jdk.GCPhasePause#enabled=false,jdk.GarbageCollection#enabled=false",
        "-XX:+UseG1GC",
    );
    assert!(matches!(disabled.get(Signal::Pauses), Coverage::Absent(_)));
    assert!(matches!(disabled.get(Signal::Safepoints), Coverage::Sampled(_)));
    for settings in [
        "jdk.GCPhasePause#threshold=8ms",
        "jdk.GCPhasePause#threshold=8ms,jdk.ActiveSetting#enabled=false",
    ] {
        let thresholded = coverage(settings, "-XX:+UseG1GC");
        assert!(matches!(thresholded.get(Signal::Pauses), Coverage::Sampled(_)), "{settings}");
    }
    let options = "-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC -Xmx600m";
    let idle = record(&jdk, "settings=default", options);
    assert_eq!(idle.info.coverage.get(Signal::Pauses), Coverage::Complete);
    assert_eq!((idle.info.collector.name(), pauses(&idle)), ("epsilon", vec![]));
}

#[test]
#[ignore = "runs JDK 21"]
fn a_recording_that_overwrote_its_start_spans_only_what_it_kept() {
    let options = "-XX:+UseG1GC -Xmn1m -XX:FlightRecorderOptions=memorysize=1m -XX:-UseDynamicNumberOfGCThreads \
                   -XX:ParallelGCThreads=8";
    let trace = record(&Jdk::new(21), "disk=false,dumponexit=true", options);
    let first = pauses(&trace).first().map(|pause| pause.start);
    assert!(trace.anchors[0].time < first.unwrap());
    assert_eq!(trace.info.span.map(|span| span.start), first);
}
