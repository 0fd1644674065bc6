//! Made-up records of services that run for hours.

use serde_json::Value;

use crate::findings::{advice, change, severity, verdict};
use crate::support::run_of;

const HOUR: f64 = 3600.0;

/// One cycle of a Go service with eight CPUs. Sizes are mebibytes.
#[derive(Clone, Copy)]
struct GoCycle {
    /// Seconds since the one before.
    wait: f64,
    live: f64,
    /// Milliseconds of marking, on a quarter of the CPUs.
    marking: f64,
    gogc: f64,
    limit: f64,
    is_forced: bool,
}

const CALM: GoCycle = GoCycle {
    wait: 10.0,
    live: 200.0,
    marking: 100.0,
    gogc: 100.0,
    limit: f64::MAX,
    is_forced: false,
};

/// Within 3% of 1, and the same in every run.
fn noise(index: usize) -> f64 {
    1.0 + ((index * 7919 % 61) as f64 - 30.0) / 1000.0
}

fn go(seconds: f64, at: impl Fn(f64) -> GoCycle) -> Value {
    let (mut log, mut time, mut last) = (String::new(), 0.0, at(0.0).live);
    for number in 1000.. {
        let GoCycle { wait, live, marking, gogc, limit, is_forced } = at(time);
        time += wait;
        if time > seconds {
            break;
        }
        let goal = (last * (1.0 + gogc / 100.0)).min(limit).max(last).max(4.0).floor();
        last = (live * noise(number)).floor();
        log += &format!(
            "gc {number} @{time:.3}s 1%: 0.050+{marking}+0.030 ms clock, 0.40+0/{}/{marking}+0.24 ms cpu, \
             {goal}->{goal}->{last} MB, {goal} MB goal, 0 MB stacks, 0 MB globals, 8 P{}\n",
            marking * 2.0,
            if is_forced { " (forced)" } else { "" }
        );
    }
    run_of(&log)
}

#[track_caller]
fn assert_quiet(run: &Value) {
    assert_eq!((verdict(run), &run["findings"]), ("no-problem", &serde_json::json!([])));
}

#[test]
fn a_healthy_go_service_is_quiet() {
    assert_quiet(&go(6.0 * HOUR, |_| CALM));
    // Tiny collections, several a second.
    assert_quiet(&go(HOUR / 3.0, |_| GoCycle { wait: 0.2, live: 1.5, marking: 1.5, ..CALM }));
    // GOGC=off, under a limit with plenty of room.
    assert_quiet(&go(6.0 * HOUR, |_| GoCycle { gogc: 1e9, limit: 1800.0, ..CALM }));
    // A low GOGC that costs next to nothing.
    assert_quiet(&go(6.0 * HOUR, |_| GoCycle { gogc: 10.0, ..CALM }));
    // A profiler that asks for a collection every ten seconds.
    assert_quiet(&go(HOUR, |_| GoCycle { wait: 9.9, is_forced: true, ..CALM }));
    // A cache that fills, and then a load that follows the day.
    assert_quiet(&go(6.0 * HOUR, |time| GoCycle { live: (20.0 + time / 5.0).min(900.0), ..CALM }));
    let by_day = |time: f64| 300.0 + 100.0 * (time / HOUR / 24.0 * std::f64::consts::TAU).sin();
    assert_quiet(&go(72.0 * HOUR, |time| GoCycle { wait: 60.0, live: by_day(time), ..CALM }));
}

#[test]
fn a_slow_leak_in_go_is_a_note_and_then_a_warning() {
    let leaking = |hours| go(hours * HOUR, |time| GoCycle { live: 200.0 + time / 100.0, ..CALM });
    assert_eq!(severity(&leaking(3.0), "growing-live-set"), Some("note"));
    let run = leaking(8.0);
    assert_eq!((verdict(&run), change(&run)[0].as_str()), ("growing-live-set", ""));
    assert!(!run["findings"][0]["summary"].as_str().unwrap().contains("full in"));
}

#[test]
fn start_up_does_not_count_towards_a_rise() {
    let rising = |per_second: f64| {
        go(60.0, |time| GoCycle {
            wait: 1.0,
            marking: 5.0,
            live: (4.0 + 100.0 * time).min(100.0 + per_second * time),
            ..CALM
        })
    };
    assert_quiet(&rising(0.5));
    assert_eq!(verdict(&rising(5.0)), "growing-live-set");
}

#[test]
fn gogc_and_gomemlimit_are_told_apart() {
    let busy = GoCycle { wait: 0.5, marking: 400.0, ..CALM };
    let advised = |cycle: GoCycle| {
        let run = go(HOUR / 6.0, |_| cycle);
        format!("{} {}", verdict(&run), change(&run)[0])
    };
    assert_eq!(advised(busy), "collector-cpu GOGC=400");
    assert_eq!(advised(GoCycle { live: 4000.0, ..busy }), "collector-cpu GOGC=200");
    assert_eq!(advised(GoCycle { gogc: 10.0, ..busy }), "collector-cpu GOGC=100");
    assert_eq!(advised(GoCycle { limit: 230.0, ..busy }), "crowded-heap GOMEMLIMIT=640MiB");
    // The heap is far from crowded, but a higher GOGC would still change nothing.
    assert_eq!(advised(GoCycle { limit: 320.0, ..busy }), "collector-cpu GOMEMLIMIT=640MiB");
}

#[test]
fn ten_bad_minutes_are_found_in_a_day() {
    let run = go(24.0 * HOUR, |time| match (time / 900.0) as u32 {
        50 => GoCycle { wait: 0.45, marking: 400.0, ..CALM },
        _ => GoCycle { wait: 60.0, ..CALM },
    });
    assert_eq!(verdict(&run), "collector-cpu");
    assert!(run["findings"][0]["summary"].as_str().unwrap().contains("the worst 10 minutes"));
}

#[test]
fn a_leak_that_reaches_gomemlimit_is_the_cause_of_the_thrashing() {
    let run = go(3.0 * HOUR, |time| {
        let live = 200.0 + time / 14.0;
        GoCycle {
            wait: ((1000.0 - live) / 60.0).clamp(0.5, 5.0),
            marking: 450.0,
            live,
            limit: 1000.0,
            ..CALM
        }
    });
    assert_eq!(verdict(&run), "growing-live-set");
    assert!(advice(&run, "growing-live-set").contains("pprof"));
}

/// A Node.js server with a scavenge of `pause` ms every `wait` ms, and a mark-compact every minute.
fn node(seconds: f64, wait: f64, pause: f64, semi_space: f64, live: impl Fn(f64) -> f64) -> Value {
    let (mut log, mut old) = (String::new(), live(0.0));
    let per_minute = (60_000.0 / wait) as usize;
    for index in 1..(seconds * 1000.0 / wait) as usize {
        let (time, before) = (index as f64 * wait, old + semi_space);
        let (name, pause, steps) = if index % per_minute == 0 {
            old = live(time / 1000.0) * noise(index / per_minute);
            (
                "Mark-Compact",
                12.0,
                "(+ 20.0 ms in 90 steps since start of marking, biggest step 1.0 ms, walltime since start of marking 90 ms) ",
            )
        } else {
            old += 30.0 / per_minute as f64;
            ("Scavenge", pause, "")
        };
        log += &format!(
            "[7:0x55b9545fb000] {time:8} ms: {name} {before:.1} ({0:.1}) -> {old:.1} ({0:.1}) MB, {pause:.2} / 0.00 ms  \
             {steps}(average mu = 0.999, current mu = 0.999) allocation failure; \n",
            before + 8.0
        );
    }
    run_of(&log)
}

#[test]
fn constant_cheap_scavenges_are_no_problem() {
    assert_quiet(&node(HOUR / 3.0, 100.0, 1.5, 16.0, |_| 120.0));
    assert_quiet(&node(HOUR / 6.0, 40.0, 0.3, 1.0, |_| 40.0));
}

#[test]
fn costly_scavenges_get_a_semi_space_that_v8_will_use() {
    let advised =
        |semi_space| change(&node(HOUR / 6.0, 100.0, 7.0, semi_space, |_| 120.0))[0].clone();
    assert_eq!(advised(16.0), "--max-semi-space-size=128");
    assert_eq!(advised(4.0), "--max-semi-space-size=32 --min-semi-space-size=32");
}

#[test]
fn a_leak_in_node_is_found_far_from_the_limit() {
    let run = node(4.0 * HOUR, 2000.0, 2.0, 16.0, |time| 120.0 + time / 40.0);
    assert_eq!((verdict(&run), change(&run)[0].as_str()), ("growing-live-set", ""));
}

#[test]
fn a_native_image_gets_its_own_options() {
    let advised = |kind: &str, sizes: &str, milliseconds: u32| {
        let line = |id: u32| {
            format!("[{}.000s] GC({id}) Pause {kind} {sizes} {milliseconds}.000ms\n", id + 1)
        };
        let run = run_of(&(0..600).map(line).collect::<String>());
        format!("{} {}", verdict(&run), change(&run)[0])
    };
    let (young, full) =
        ("Incremental GC (Collect on allocation)", "Full GC (Collect on allocation)");
    assert_eq!(advised(young, "40.00M->8.00M", 5), "no-problem ");
    assert_eq!(advised(young, "40.00M->8.00M", 80), "frequent-young -Xmn256m");
    assert_eq!(advised(full, "63.50M->63.00M", 20), "heap-exhausted -Xmx192m");
    assert_eq!(advised(full, "250.00M->230.00M", 600), "crowded-heap -Xmx768m");
    assert_eq!(
        advised("Full GC (java.lang.System.gc())", "40.00M->8.00M", 80),
        "explicit-gc -XX:+DisableExplicitGC"
    );
}
