//! Logs that have lost collections where no gap in the GC ids shows it.

use gcscope_model::DamageKind;

use super::{assert_statuses, log};
use crate::support::{damage, decode, every_sample_run, only, sample_text};

const ANY: &str = "--max-pause 1h";

fn without(text: &str, sign: &str) -> String {
    let kept: String =
        text.lines().filter(|line| !line.contains(sign)).flat_map(|line| [line, "\n"]).collect();
    assert!(kept.len() < text.len(), "{sign}");
    kept
}

#[test]
fn no_budget_passes_once_some_kind_of_pause_is_filtered_out() {
    let shenandoah = [
        "Pause Init Mark",
        "Pause Final Mark",
        "Pause Init Update",
        "Pause Final Update",
        "Pause Degenerated",
    ];
    let zgc = ["Pause Mark Start", "Pause Mark End", "Pause Relocate Start"];
    let mut passed = Vec::new();
    for (name, signs) in [
        ("g1.log", &["Pause", "Pause Young", "Pause Remark", "Pause Cleanup"][..]),
        ("unified/jdk21-g1-sysgc-stdout.log", &["Pause Full", "Pause Remark", "Pause Cleanup"]),
        ("unified/jdk25-g1-humongous-plain.log", &["Pause Remark", "Pause Cleanup"]),
        ("unified/jdk11-cms-evac.log", &["Pause Initial Mark", "Pause Full"]),
        ("unified/jdk17-shenandoah-evac-plain.log", &shenandoah),
        ("unified/jdk17-zgc-evac-stall.log", &zgc),
        ("unified/jdk21-zgen-churn.log", &zgc),
        ("legacy/jdk8-serial-churn-verbose.log", &["Full GC"]),
        ("legacy/jdk8-parallel-churn-german.log", &["Full GC"]),
        ("legacy/jdk8-g1-humongous-plain.log", &["GC remark", "GC cleanup"]),
        ("legacy/jdk8-cms-scavenge-heap.log", &["CMS-initial-mark"]),
    ] {
        let text = sample_text(name);
        assert_statuses(&text, &[(ANY, 0)]);
        let passes = |sign: &&&str| super::check(without(&text, sign), ANY).0 != 3;
        passed.extend(signs.iter().filter(passes).map(|sign| (name, *sign)));
    }
    assert_eq!(passed, []);
}

#[test]
fn no_whole_sample_is_taken_to_have_lost_anything() {
    for run in every_sample_run() {
        let is_loss =
            |kind: &DamageKind| matches!(kind, DamageKind::MissingPause | DamageKind::SplitLine);
        assert!(!damage(&run).iter().any(is_loss), "{}", run.name());
    }
}

#[test]
fn a_long_safepoint_after_the_last_pause_shows_a_lost_one() {
    let ending_in = |nanos: u32| {
        format!(
            "{}[12.000s][info][safepoint] Safepoint \"SerialGCCollect\", Total: {nanos} ns\n",
            log(0..10)
        )
    };
    assert_statuses(ending_in(80_000_000), &[(ANY, 3)]);
    assert_statuses(ending_in(80_000), &[(ANY, 0)]);
}

#[test]
fn each_pause_of_jdk_8_must_find_the_heap_as_the_last_one_left_it() {
    let young = |second: u32, old: u32| {
        format!(
            "{second}.000: [GC (Allocation Failure) [PSYoungGen: 800K->100K(900K)] {}K->{}K(9000K), 0.0100000 secs]\n",
            old + 800,
            old + 600
        )
    };
    let log = |last_old| {
        [young(1, 0), young(2, 500), young(3, last_old), young(4, last_old + 500)].concat()
    };
    assert_statuses(log(1000), &[(ANY, 0)]);
    assert_statuses(log(3000), &[(ANY, 0)]);
    assert_statuses(log(200), &[(ANY, 3), ("--max-pause 1h --from 3.5s", 0)]);
    assert_eq!(damage(&only(decode(log(200)))), [DamageKind::MissingPause]);

    // An empty old generation shows the first collection, however late that comes.
    assert_statuses(young(900, 0) + &young(901, 500), &[(ANY, 0)]);
    assert_statuses(young(900, 500) + &young(901, 1000), &[(ANY, 3)]);
}

#[test]
fn a_rate_limit_counts_unless_later_ids_show_that_it_cost_no_collection() {
    let journal = |text: &str, sender: &str| -> String {
        text.lines().map(|line| format!("Mar 01 12:00:01 {sender}: {line}\n")).collect()
    };
    let notice = |host: &str, unit: &str| {
        journal(
            &format!("Suppressed 6 messages from {unit}.service"),
            &format!("{host} systemd-journald[3]"),
        )
    };
    let whole = journal(&log(0..10), "web1 java[8]");
    let (front, back) = whole.split_at(whole[..whole.len() / 2].rfind('\n').unwrap() + 1);
    let other = journal("ready", "web1 nginx[9]");
    for (text, status) in [
        (format!("{whole}{}", notice("web1", "shop")), 3),
        (format!("{}Suppressed 6 messages from shop.service\n", log(0..10)), 3),
        (format!("{front}{}{back}", notice("web1", "shop")), 0),
        (format!("{whole}{}", notice("web2", "shop")), 0),
        (format!("{whole}{other}{}", notice("web1", "nginx")), 0),
    ] {
        assert_statuses(text, &[(ANY, status)]);
    }
}
