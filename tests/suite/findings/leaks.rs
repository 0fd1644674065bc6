//! A leak is a statistical claim.

use gcscope_analyze::{Check, Options, Severity, analyze};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::logs::{FULL, Log, YOUNG, log_of};
use super::{change, finding, verdict};
use crate::support::{decode, only};

/// Every 20 minutes the old generation fills and is collected down to the next of `live`, in MiB.
fn sawtooth(live: impl Iterator<Item = u32>) -> Log {
    log_of(|log| {
        for left in live {
            (1..4).for_each(|step| log.pause(300.0, YOUNG, (900, left + 30 * step), 10));
            log.pause(300.0, "Full (G1 Periodic Collection)", (900, left), 90);
        }
    })
}

fn warns(log: &Log) -> bool {
    let trace = only(decode(&log.text));
    let findings = analyze(&trace, &Options::default()).unwrap().diagnosis.findings;
    findings.iter().any(|it| it.id == Check::GrowingLiveSet && it.severity > Severity::Note)
}

#[test]
fn only_a_rise_that_goes_on_is_a_leak() {
    let leaks = |live: fn(u32) -> u32| warns(&sawtooth((0..30).map(live)));
    assert!(leaks(|tooth| 100 + 6 * tooth));
    assert!(leaks(|tooth| 100 + 20 * tooth.saturating_sub(20)), "one that starts late");
    assert!(!leaks(|_| 300));
    assert!(!leaks(|tooth| 100 + 30 * tooth.min(12)), "a cache that has filled");
    assert!(!leaks(|tooth| 100 + 15 * tooth.min(23)), "a cache that has only just filled");
    assert!(!leaks(|tooth| if tooth < 15 { 100 } else { 400 }), "a step");
    assert!(!leaks(|tooth| if tooth < 28 { 100 + 10 * tooth } else { 100 }), "memory came back");
    assert!(!leaks(|tooth| 100 + 30 * (tooth % 10)), "load that comes and goes");
}

/// In how many of `trials` runs a leak is claimed, given the readings' number, scatter and rise.
fn claims(trials: usize, readings: u32, scatter: f64, rise: f64) -> usize {
    claims_until(readings, trials, readings, scatter, rise)
}

/// The same for a rise that stops at reading `last`.
fn claims_until(last: u32, trials: usize, readings: u32, scatter: f64, rise: f64) -> usize {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut trial = || {
        let mut noise =
            || scatter * (f64::from(random.next_u32()) / f64::from(u32::MAX) * 2.0 - 1.0);
        let level =
            |tooth: u32| 250.0 * (1.0 + rise * f64::from(tooth.min(last)) / f64::from(last));
        warns(&sawtooth((0..readings).map(|tooth| (level(tooth) * (1.0 + noise())) as u32)))
    };
    (0..trials).filter(|_| trial()).count()
}

#[test]
fn noise_around_a_level_line_is_called_a_leak_in_under_two_runs_of_a_hundred() {
    for readings in [5, 12, 60] {
        let alarms = claims(300, readings, 0.4, 0.0);
        println!("{readings} readings: {alarms} false alarms in 300");
        assert!(alarms < 6, "{alarms} of 300 with {readings} readings");
    }
}

#[test]
fn a_noisy_cache_that_has_filled_is_no_leak() {
    // The later it fills, the fewer readings show that it has.
    for (last, tolerated) in [(10, 5), (20, 5), (26, 9)] {
        let alarms = claims_until(last, 300, 40, 0.1, 1.5);
        println!("level from reading {last}: {alarms} false alarms in 300");
        assert!(alarms <= tolerated, "{alarms} of 300 that level off at {last}");
    }
}

#[test]
fn a_leak_shows_through_noise() {
    let found = claims(100, 40, 0.15, 1.5);
    println!("found {found} of 100");
    assert!(found >= 90, "{found} of 100");
}

#[test]
fn a_slow_leak_needs_few_readings_if_they_agree_and_states_its_confidence() {
    let mut log = Log::new("21.0.1");
    for left in [120, 139, 166, 189] {
        log.calm(24 * 60);
        log.pause(30.0, "Full (System.gc())", (500, left), 90);
    }
    let run = crate::support::run_of(&log.text.replace("500M->100M", "900M->500M"));
    assert_eq!(verdict(&run), "growing-live-set");
    let summary = finding(&run, "growing-live-set").unwrap()["summary"].as_str().unwrap();
    assert!(
        summary.contains("from 120 MiB to 189 MiB") && summary.contains("% confidence"),
        "{summary}"
    );
    assert_eq!(change(&run)[0], "-XX:+HeapDumpOnOutOfMemoryError");
}

#[test]
fn garbage_that_no_old_collection_has_tested_is_no_finding() {
    let log =
        log_of(|log| (0..100).for_each(|step| log.pause(60.0, YOUNG, (900, 100 + 4 * step), 10)));
    let run = log.run();
    assert_eq!((verdict(&run), finding(&run, "growing-live-set")), ("no-problem", None));
    assert!(run["checks"]["not_assessable"].to_string().contains("growing-live-set"));
}

#[test]
fn soft_references_that_were_cleared_are_no_leak() {
    let mut log = Log::new("21.0.1");
    for _ in 0..2 {
        (1..10).for_each(|step| log.pause(5.0, FULL, (990, 80 + 100 * step), 200));
        log.pause(0.2, FULL, (980, 150), 200);
    }
    let run = log.run();
    assert_eq!((verdict(&run), finding(&run, "growing-live-set")), ("soft-references", None));
    assert!(change(&run)[0].starts_with("-XX:SoftRefLRUPolicyMSPerMB="));
}
