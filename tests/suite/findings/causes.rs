//! Each cause is named, and gets its own change and no larger heap.

use super::logs::{Log, YOUNG, cms_hour, log_of};
use super::{advice, change, finding, verdict};

#[track_caller]
fn assert_diagnosed(run: &serde_json::Value, cause: &str, options: &str) {
    assert_eq!((verdict(run), &*change(run)[0]), (cause, options), "{:#}", run["findings"]);
}

fn every_two_seconds(name: &str) -> serde_json::Value {
    log_of(|log| (0..200).for_each(|_| log.pause(2.0, name, (300, 100), 300))).run()
}

#[test]
fn full_collections_in_a_roomy_heap_are_put_down_to_what_asked_for_them() {
    for (name, cause, options) in [
        ("Full (System.gc())", "explicit-gc", "-XX:+ExplicitGCInvokesConcurrent"),
        ("Full (Heap Inspection Initiated GC)", "explicit-gc", ""),
        ("Full (Metadata GC Threshold)", "metaspace-pressure", "-XX:MetaspaceSize=128m"),
        ("Full (CodeCache GC Threshold)", "code-cache-pressure", "-XX:ReservedCodeCacheSize=512m"),
    ] {
        assert_diagnosed(&every_two_seconds(name), cause, options);
    }
}

#[test]
fn cheap_collections_for_metaspace_are_no_problem() {
    let name = "Young (Concurrent Start) (Metadata GC Threshold)";
    let run = log_of(|log| (0..6).for_each(|_| log.pause(600.0, name, (200, 100), 10))).run();
    assert_diagnosed(&run, "no-problem", "");
}

#[test]
fn an_out_of_memory_error_is_answered_by_its_kind() {
    for (kind, cause, options) in [
        ("Java heap space", "heap-exhausted", "-Xmx2g"),
        ("Metaspace", "metaspace-pressure", "-XX:MaxMetaspaceSize=256m"),
        ("Compressed class space", "metaspace-pressure", "-XX:CompressedClassSpaceSize=1g"),
        ("Direct buffer memory", "native-memory", "-XX:MaxDirectMemorySize=2g"),
        ("unable to create native thread: possibly out of memory", "native-memory", ""),
    ] {
        let mut log = log_of(|log| log.calm(2));
        log.text += &format!("Exception in thread \"main\" java.lang.OutOfMemoryError: {kind}\n");
        log.text += "Exception: java.lang.OutOfMemoryError thrown from the \
                     UncaughtExceptionHandler in thread \"main\"\n";
        assert_diagnosed(&log.run(), cause, options);
    }
}

#[test]
fn threads_are_matched_to_cpus() {
    let with = |workers, times| {
        let mut log = Log::new("21.0.1");
        log.line("gc,init", "CPUs: 64 total, 4 available");
        log.line("gc,init", &format!("Parallel Workers: {workers}"));
        for _ in 0..100 {
            log.pause(10.0, YOUNG, (500, 100), 900);
            log.cpu(times);
        }
        log.run()
    };
    let (busy, alone) = ("User=3.50s Sys=0.00s Real=0.90s", "User=0.90s Sys=0.00s Real=0.90s");
    assert_diagnosed(&with(43, busy), "too-many-gc-threads", "-XX:ParallelGCThreads=4");
    assert_diagnosed(&with(1, alone), "too-few-gc-threads", "-XX:ParallelGCThreads=4");
    assert_diagnosed(&with(4, busy), "pause-goal-missed", "");
}

/// A full collection of two seconds that finds `old` MiB in the old generation and `classes` KiB in
/// a permanent one of 64 MiB.
fn unnamed_full(time: u32, old: u32, classes: u32) -> String {
    let old = old * 1024;
    format!(
        "[Full GC {time}.000: [CMS: {old}K->204800K(1024000K), 2.0000000 secs] \
         {}K->204800K(1126400K), [CMS Perm : {classes}K->40000K(65536K)], 2.0000000 secs]",
        old + 9000
    )
}

#[test]
fn a_full_collection_without_a_cause_is_explained_by_the_heap() {
    let run = |old, classes| cms_hour("", 300, |time| unnamed_full(time, old, classes));
    assert_diagnosed(&run(300, 65535), "metaspace-pressure", "-XX:MaxPermSize=256m");
    let timed = run(300, 41000);
    assert_diagnosed(&timed, "explicit-gc", "-XX:+ExplicitGCInvokesConcurrent");
    assert!(
        finding(&timed, "explicit-gc").unwrap()["summary"].to_string().contains("every 5 minutes")
    );
    assert_eq!(verdict(&run(990, 41000)), "fallback-full-gc");
}

#[test]
fn hourly_requests_are_put_down_to_rmi() {
    let mut log = Log::new("21.0.1");
    for _ in 0..8 {
        log.calm(59);
        log.pause(61.5, "Full (System.gc())", (300, 100), 1500);
    }
    let run = log.run();
    assert_eq!(verdict(&run), "explicit-gc");
    assert!(change(&run)[0].starts_with("-Dsun.rmi.dgc.server.gcInterval="));
}

#[test]
fn promotion_that_fails_with_room_to_spare_is_fragmentation() {
    let failing_at = |old: u32| {
        cms_hour("", 1800, |time| {
            format!(
                "[GC {time}.000: [ParNew (promotion failed): 92160K->92160K(102400K), 0.2000000 secs]\
                 {time}.200: [CMS: {}K->204800K(1024000K), 5.8000000 secs] {}K->204800K(1126400K), \
                 6.0000000 secs]",
                old * 1024,
                old * 1024 + 92160
            )
        })
    };
    assert_eq!(
        [600, 990].map(|old| verdict(&failing_at(old)).to_owned()),
        ["fragmentation", "fallback-full-gc"]
    );
}

#[test]
fn a_long_remark_gets_advice_about_the_remark_unless_the_option_is_set() {
    let remarks = |flags| {
        cms_hour(flags, 300, |time| {
            format!(
                "[GC[YG occupancy: 80000 K (102400 K)]{time}.000: [Rescan (parallel) , 2.4000000 secs] \
                 [1 CMS-remark: 204800K(1024000K)] 284800K(1126400K), 2.5000000 secs] \
                 [Times: user=9.00 sys=0.00, real=2.50 secs]"
            )
        })
    };
    assert_diagnosed(&remarks(""), "long-marking-pauses", "-XX:+CMSScavengeBeforeRemark");
    let set = remarks("CommandLine flags: -XX:+CMSScavengeBeforeRemark -XX:+UseConcMarkSweepGC\n");
    assert!(!advice(&set, "long-marking-pauses").contains("Scavenge"));
}

#[test]
fn pacing_is_a_finding_of_its_own() {
    let mut text = "[0.010s][info][gc] Using Shenandoah\n\
                    [0.010s][info][gc,init] Version: 17.0.2+8 (release)\n\
                    [0.010s][info][gc,init] Heap Max Capacity: 1000M\n"
        .to_owned();
    for id in 0..30 {
        let at = format!("[{}.000s][info]", 2 * id + 2);
        text += &format!(
            "{at}[gc] GC({id}) Pause Init Mark 0.100ms\n\
             {at}[gc] GC({id}) Concurrent cleanup 900M->200M(1000M) 0.100ms\n\
             {at}[gc,stats] Allocation pacing accrued:\n\
             {at}[gc,stats]     400 of  2000 ms ( 20.0%): main\n\
             {at}[gc,stats]     300 of  2000 ms ( 15.0%): worker\n\
             {at}[gc,stats]     700 of  2000 ms ( 35.0%): <total>\n"
        );
    }
    let run = crate::support::run_of(&text);
    assert_eq!((verdict(&run), finding(&run, "degenerated-cycle")), ("allocation-pacing", None));
    assert_eq!(run["findings"][0]["cost_ms"], 12_000.0);
}

#[test]
fn a_programs_words_inside_a_cause_are_damage_and_are_not_shown() {
    let with =
        |cause| log_of(|log| log.pause(5.0, &format!("Full ({cause})"), (300, 100), 9)).run();
    let split = with("Allocation pw=MadeUp Failure");
    assert!(!split.to_string().contains("MadeUp"));
    assert_eq!(split["damage"][0]["kind"], "split-line");
    assert_eq!(with("Some Future Cause")["pauses"]["by_cause"][0]["cause"], "Some Future Cause");
}
