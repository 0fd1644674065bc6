//! A problem is harm, weighed against the length of the run.

use super::logs::{Log, YOUNG, log_of};
use super::{change, finding, severity, verdict};
use crate::support::{only, runs_of};

/// A run of `hours`, with one pause of `ms` after each `minutes`.
fn with_pauses(hours: u32, minutes: u32, name: &str, ms: u32) -> Log {
    log_of(|log| {
        for _ in 0..hours * 60 / minutes {
            log.calm(minutes);
            log.pause(f64::from(ms) / 1000.0 + 0.5, name, (500, 100), ms);
        }
    })
}

#[test]
fn the_longer_a_pause_the_fewer_make_a_pattern() {
    let long = |hours, minutes, ms| {
        let run = with_pauses(hours, minutes, YOUNG, ms).run();
        severity(&run, "pause-goal-missed").unwrap_or("none").to_owned()
    };
    assert_eq!(long(2, 2, 400), "none");
    assert_eq!([long(2, 20, 600), long(2, 2, 600)], ["note", "warning"]);
    assert_eq!([long(3, 60, 1200), long(8, 60, 1200)], ["note", "warning"]);
    assert_eq!([long(2, 120, 3000), long(2, 120, 6000)], ["note", "warning"]);
    assert_eq!(long(2, 120, 12_000), "critical");
}

#[test]
fn long_pauses_are_judged_by_the_goal_that_was_asked_for() {
    let with_goal = |ms, goal| {
        let log = with_pauses(1, 60, YOUNG, ms);
        let run = only(runs_of(log.text, &["--pause-goal", goal]));
        severity(&run, "pause-goal-missed").map(str::to_owned)
    };
    assert_eq!(with_goal(30, "20ms/100ms").as_deref(), Some("warning"));
    assert_eq!(with_goal(1200, "2s/10s"), None);
}

#[test]
fn a_goal_that_the_collector_cannot_meet_should_be_relaxed() {
    let missing_one_in = |pauses| {
        let log = log_of(|log| {
            for id in 0..120 {
                if id % pauses == 0 {
                    log.line(
                        "gc,mmu",
                        &format!("GC({id}) MMU target violated: 3.0ms (2.0ms/3.0ms)"),
                    );
                }
                log.pause(10.0, YOUNG, (500, 100), if id % pauses == 0 { 3 } else { 1 });
            }
        });
        log.run()
    };
    assert_eq!(verdict(&missing_one_in(5)), "no-problem");
    assert_eq!(change(&missing_one_in(1)), ["-XX:MaxGCPauseMillis=100", ""]);
}

#[test]
fn one_request_in_days_is_a_note_with_nothing_to_change() {
    let run = with_pauses(72, 72 * 60, "Full (System.gc())", 1800).run();
    assert_eq!((verdict(&run), severity(&run, "explicit-gc")), ("no-problem", Some("note")));
    assert_eq!(change(&run), ["", ""]);
}

#[test]
fn the_longer_the_run_the_longer_one_pause_may_be() {
    let once_in_a_month = |ms| {
        let mut log = log_of(|log| log.calm(10));
        log.pause(15.0 * 86_400.0, YOUNG, (500, 100), ms);
        log.pause(15.0 * 86_400.0, YOUNG, (500, 100), 10);
        verdict(&log.run()).to_owned()
    };
    assert_eq!([12_000, 40_000].map(once_in_a_month), ["no-problem", "pause-goal-missed"]);
}

#[test]
fn start_up_is_not_held_against_a_long_run() {
    let after = |calm_before| {
        let mut log = log_of(|log| log.calm(calm_before));
        (0..35).for_each(|_| log.pause(1.5, YOUNG, (500, 100), 1100));
        log.calm(60);
        verdict(&log.run()).to_owned()
    };
    assert_eq!([after(0), after(20)], ["no-problem", "pause-goal-missed"]);
}

#[test]
fn overhead_must_last_to_be_a_problem() {
    let busy_for = |seconds: u32| {
        let mut log = log_of(|log| log.calm(120));
        (0..seconds * 5).for_each(|_| log.pause(0.2, YOUNG, (500, 100), 40));
        log.calm(120);
        log.run()
    };
    assert_eq!(verdict(&busy_for(60)), "no-problem");
    let run = busy_for(600);
    assert_eq!(verdict(&run), "frequent-young");
    let cost = finding(&run, "pause-overhead").unwrap()["cost_ms"].as_f64().unwrap();
    assert!((119_000.0..=120_100.0).contains(&cost), "it costs {cost} ms of 120,000");
}

#[test]
fn frequent_cheap_pauses_are_harmless() {
    let run = log_of(|log| (0..500).for_each(|_| log.pause(0.2, YOUNG, (500, 100), 2))).run();
    assert_eq!(run["findings"].as_array().unwrap().len(), 0);
}

#[test]
fn a_failure_is_a_problem_once_it_recurs() {
    let name = format!("{YOUNG} (Evacuation Failure)");
    let verdicts =
        [240, 30].map(|minutes| verdict(&with_pauses(4, minutes, &name, 80).run()).to_owned());
    assert_eq!(verdicts, ["no-problem", "evacuation-failure"]);
}
