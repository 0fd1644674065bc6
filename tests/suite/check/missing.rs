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
fn a_cycle_that_is_cancelled_before_its_first_phase_has_lost_no_pause() {
    let text = "[0.004s][info][gc] Using Shenandoah\n\
        [0.500s][info][gc,ergo] GC(0) Start GC cycle\n\
        [0.501s][info][gc] GC(0) Cancelled\n\
        [0.520s][info][gc] GC(1) Pause Degenerated GC (Outside of Cycle) 60M->20M(64M) 18.000ms\n";
    assert_statuses(text, &[(ANY, 0)]);
    assert_statuses(without(text, "Cancelled"), &[(ANY, 3)]);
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

/// `text` without the lines from the first that holds `from` to just before the `nth` with `to`.
fn with_hole(text: &str, from: &str, to: &str, nth: usize) -> String {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
    let start = line_start(text.find(from).unwrap());
    let end = line_start(start + text[start..].match_indices(to).nth(nth).unwrap().0);
    [&text[..start], &text[end..]].concat()
}

#[test]
fn a_cycle_of_jdk_8_must_have_its_steps_in_turn() {
    let g1 = sample_text("legacy/jdk8-g1-humongous-plain.log");
    let only_evacuations = g1.lines().filter(|line| line.contains("Pause"));
    for text in [
        only_evacuations.flat_map(|line| [line, "\n"]).collect(),
        with_hole(&g1, "concurrent-mark-end", "(initial-mark)", 0),
        with_hole(&g1, "0.442: ", "concurrent-mark-start", 0),
        with_hole(&g1, "0.442: ", "GC remark", 0),
        with_hole(&g1, "0.292: ", "concurrent-mark-start", 1),
        with_hole(&g1, "OpenJDK", "GC remark", 0),
    ] {
        assert_statuses(text, &[(ANY, 3)]);
    }
    let cms = "0.500: [GC (CMS Initial Mark) [1 CMS-initial-mark: 0K(4000K)] 300K(6000K), 0.0020000 secs]\n\
        0.503: [CMS-concurrent-mark-start]\n";
    assert_statuses(cms, &[(ANY, 0)]);
    assert_statuses(format!("{cms}1.300: [CMS-concurrent-reset: 0.001/0.001 secs]\n"), &[(ANY, 3)]);
}

#[test]
fn a_jump_of_the_old_generation_after_a_long_silence_shows_missing_collections() {
    let detailed = |second: u32, old: u32| {
        let (before, after) = (old + 900, old + 600);
        format!(
            "{second}.000: [GC (Allocation Failure) [PSYoungGen: 900K->100K(900K)] {before}K->{after}K(99000K), 0.0100000 secs]\n"
        )
    };
    let plain = |second: u32, old: u32| {
        let (before, after) = (old + 900, old + 600);
        format!(
            "{second}.000: [GC (Allocation Failure)  {before}K->{after}K(99000K), 0.0100000 secs]\n"
        )
    };
    for young in [&detailed as &dyn Fn(u32, u32) -> String, &plain] {
        let steady = String::from_iter((1..9).map(|second| young(second, 500 * (second - 1))));
        let hole = steady.clone() + &young(20, 9500) + &young(21, 10_000);
        assert_statuses(&hole, &[(ANY, 3), ("--max-pause 1h --from 20.5s", 0)]);
        // A rest, a large array, and a program that often allocates such arrays
        assert_statuses(steady.clone() + &young(20, 4000), &[(ANY, 0)]);
        assert_statuses(steady + &young(9, 9500), &[(ANY, 0)]);
    }
    let steady = String::from_iter((1..9).map(|second| detailed(second, 500 * (second - 1))));
    let early = |seconds: [u32; 4]| {
        let later = seconds
            .into_iter()
            .zip(0..)
            .map(|(second, count)| detailed(second, 9500 + 500 * count));
        detailed(1, 0) + &detailed(2, 500) + &String::from_iter(later)
    };
    assert_statuses(early([20, 21, 22, 23]), &[(ANY, 3)]);
    assert_statuses(early([20, 40, 60, 80]), &[(ANY, 0)]);
    assert_statuses(steady + &detailed(20, 9500) + &detailed(21, 15_000), &[(ANY, 0)]);
}

#[test]
fn the_jvms_own_count_of_collections_shows_missing_ones() {
    let young = |count: u32| {
        format!(
            "{{Heap before GC invocations={count} (full 0):\n\
             0.{}00: [GC (Allocation Failure)  900K->100K(9000K), 0.0100000 secs]\n}}\n",
            count + 1
        )
    };
    assert_statuses([0, 1, 2].map(young).concat(), &[(ANY, 0)]);
    assert_statuses([0, 1, 3].map(young).concat(), &[(ANY, 3)]);
}

#[test]
fn a_log_of_jdk_8_without_a_header_passes_only_if_it_is_taken_to_be_whole() {
    for name in ["legacy/jdk8-cms-leak-plain.log", "legacy/jdk8-serial-churn-verbose.log"] {
        let text = sample_text(name);
        let lines =
            Vec::from_iter(text.split_inclusive('\n').filter(|line| line.contains("secs]")));
        let (status, printed, _) = super::check(lines.concat(), ANY);
        assert!(status == 0 && !printed.contains("Nothing before"), "{printed}");
        assert_statuses(lines[lines.len() / 2..].concat(), &[(ANY, 3)]);
    }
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
