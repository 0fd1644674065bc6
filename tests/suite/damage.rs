//! Logs that are damaged, or that hold more than one run.

use serde_json::{Value, json};

use crate::support::{assert_near, counts, run_of, runs_of, sample_text};

/// A young pause of 10 ms that ends at `stamp`.
fn pause(stamp: &str, id: u32) -> String {
    format!("[{stamp}][info][gc] GC({id}) Pause Young (Allocation Failure) 8M->2M(64M) 10.000ms\n")
}

fn pauses(seconds_and_ids: impl IntoIterator<Item = (u32, u32)>) -> String {
    seconds_and_ids.into_iter().map(|(second, id)| pause(&format!("{second}.000s"), id)).collect()
}

fn first_line(run: &Value) -> &Value {
    &run["damage"][0]["positions"][0]["line"]
}

fn pause_counts(runs: &[Value]) -> Vec<u64> {
    runs.iter().map(|run| run["pauses"]["count"].as_u64().unwrap()).collect()
}

const HEADER: &str = "[0.000s][info][gc] Using Serial\n";

#[test]
fn skipped_ids_are_located_and_their_time_is_not_taken_for_mutator_time() {
    let run = run_of(&format!("{HEADER}{}", pauses([(1, 0), (2, 1), (100, 99), (101, 100)])));
    assert_eq!(
        (counts(&run["damage"]), first_line(&run)),
        (vec![("skipped-gc-ids", 97)], &json!(4))
    );
    assert_eq!(json!([run["span_ms"], run["unobserved_ms"]]), json!([101_000.0, 97_990.0]));
    assert_near(&run["pauses"]["throughput"], 2970.0 / 3010.0, 1e-12);
    assert_eq!(run["heap"]["allocation"]["bytes_per_second"], f64::from(6 << 20));
}

#[test]
fn an_old_cycles_id_at_the_start_of_a_part_is_not_a_gap() {
    let old_cycle = "[5.000s][info][gc] GC(12) Pause Remark 9M->9M(64M) 1.000ms\n";
    assert_eq!(run_of(&format!("{old_cycle}{}", pauses([(6, 40), (7, 41)])))["damage"], json!([]));
}

#[test]
fn dropped_messages_are_added_up_in_one_entry() {
    let notice = |count| {
        format!(
            "[1.500s][warning][                     ] {count:>6} messages dropped due to async logging\n"
        )
    };
    let run = run_of(&format!("{HEADER}{}{}{}", pauses([(1, 0)]), notice(136), notice(4)));
    assert_eq!(
        (counts(&run["damage"]), first_line(&run)),
        (vec![("dropped-messages", 140)], &json!(3))
    );
}

#[test]
fn a_pause_line_that_is_not_understood_is_counted_as_damage_and_not_as_a_pause() {
    for garbled in ["10.0?0ms", "ms", "[2.1s][info][gc] GC(7) Pause Full (x) 1M->1M(2M) 3.000ms"] {
        let broken = pause("2.000s", 1).replace("8M->2M(64M) 10.000ms", garbled);
        let run = run_of(&format!("{HEADER}{}{broken}{}", pauses([(1, 0)]), pauses([(3, 2)])));
        assert_eq!(
            (counts(&run["damage"]), first_line(&run)),
            (vec![("unreadable-pause", 1)], &json!(3)),
            "{garbled}"
        );
        assert_eq!(run["pauses"]["count"], 2);
    }
}

#[test]
fn a_last_line_cut_anywhere_is_damage_and_one_that_only_lacks_its_ending_is_not() {
    let (whole, last) = (format!("{HEADER}{}", pauses([(1, 0)])), pause("2.000s", 1));
    for length in [1, 5, 8, 19, 23, 30, 40, 60, last.len() - 4, last.len() - 2] {
        let run = run_of(&format!("{whole}{}", &last[..length]));
        assert_eq!(
            (counts(&run["damage"]), first_line(&run)),
            (vec![("cut-record", 1)], &json!(3)),
            "{length}"
        );
        assert_eq!(run["pauses"]["count"], 1);
    }
    let run = run_of(&format!("{whole}{}", last.trim_end()));
    assert_eq!(json!([run["pauses"]["count"], run["damage"]]), json!([2, []]));
}

#[test]
fn a_pause_that_never_ends_is_damage_and_hides_no_other() {
    let start =
        |id| format!("[1.500s][info][gc,start] GC({id}) Pause Young (Allocation Failure)\n");
    let run = run_of(&format!("{HEADER}{}{}{}{}", start(0), start(1), pauses([(2, 1)]), start(2)));
    assert_eq!(
        (counts(&run["damage"]), first_line(&run)),
        (vec![("unfinished-pause", 2)], &json!(2))
    );
    assert_eq!(run["pauses"]["count"], 1);
}

#[test]
fn a_line_written_twice_counts_once() {
    let run = run_of(&pauses([(1, 0), (1, 0), (2, 1)]));
    assert_eq!(
        (counts(&run["damage"]), &run["pauses"]["count"]),
        (vec![("duplicate-pause", 1)], &json!(2))
    );
}

#[test]
fn one_wrong_timestamp_is_damage_and_leaves_the_span_alone() {
    for wrong in [1, 9999] {
        let run = run_of(&format!(
            "{HEADER}{}",
            pauses([(10, 0), (20, 1), (wrong, 2), (40, 3), (50, 4)])
        ));
        assert_eq!(
            (counts(&run["damage"]), first_line(&run)),
            (vec![("time-backwards", 1)], &json!(4)),
            "{wrong}"
        );
        assert_eq!(
            json!([run["pauses"]["count"], run["span_ms"]]),
            json!([5, 50_000.0]),
            "{wrong}"
        );
    }
}

#[test]
fn a_wall_clock_set_back_does_not_lay_pauses_over_each_other() {
    let seconds = (10..20).chain(12..22);
    let log: String = seconds
        .zip(0..)
        .map(|(second, id)| pause(&format!("2026-03-01T10:00:{second}.000+0000"), id))
        .collect();
    let run = run_of(&log);
    assert_eq!(
        (counts(&run["damage"]), first_line(&run)),
        (vec![("time-backwards", 1)], &json!(11))
    );
    assert_eq!(json!([run["pauses"]["count"], run["span_ms"]]), json!([20, 18_010.0]));
}

#[test]
fn the_end_of_summer_time_is_not_damage() {
    let run = run_of(
        &(pause("2026-10-25T02:59:59.000+0200", 0) + &pause("2026-10-25T02:00:01.000+0100", 1)),
    );
    assert_eq!(json!([run["span_ms"], run["damage"]]), json!([2010.0, []]));
}

#[test]
fn each_restart_begins_a_run_with_the_figures_it_has_alone() {
    let names = [
        "jdk11-g1-churn-mmu.log",
        "jdk21-zgen-churn.log",
        "jdk21-parallel-churn-utctime.log",
        "jdk21-parallel-churn-utctime.log",
        "jdk25-shengen-churn.log",
        "jdk11-serial-leak.log",
    ];
    let logs = names.map(|name| sample_text(&format!("unified/{name}")));
    let figures = |run: &Value| {
        json!([
            run["collector"],
            run["span_ms"],
            run["pauses"]["total_ms"],
            run["heap"]["max_bytes"],
            run["damage"]
        ])
    };
    let together: Vec<_> = runs_of(logs.concat(), &[]).iter().map(figures).collect();
    assert_eq!(together, logs.map(|log| figures(&run_of(&log))));
}

#[test]
fn downtime_on_a_wall_clock_belongs_to_neither_run() {
    let jvm = |hour| {
        let stamp = |second| format!("2026-03-01T{hour}:00:0{second}.000+0000");
        format!(
            "[{0}][debug][gc,heap] Minimum heap 8\n[{0}][info][gc] Using Serial\n{1}",
            stamp(0),
            pause(&stamp(5), 0)
        )
    };
    let runs = runs_of(jvm(10) + &jvm(15), &[]);
    assert_eq!(runs.iter().map(|run| &run["span_ms"]).collect::<Vec<_>>(), [5000.0, 5000.0]);
}

#[test]
fn parts_glued_together_in_the_wrong_order_are_separate_runs_with_a_warning() {
    let runs = runs_of(pauses((50..60).zip(50..)) + &pauses((10..15).zip(10..)), &[]);
    assert_eq!(pause_counts(&runs), [10, 5]);
    assert_eq!(
        (counts(&runs[1]["damage"]), first_line(&runs[1])),
        (vec![("time-backwards", 1)], &json!(11))
    );
}

#[test]
fn jvms_that_share_a_file_are_told_apart_by_pid() {
    let line = |pid, text: String| text.replace("][info]", &format!("][{pid}][info]"));
    let headers = [line(7, HEADER.to_owned()), line(8, HEADER.to_owned())];
    let bodies = [(7, (9, 0)), (8, (1, 0)), (7, (10, 1)), (7, (11, 2)), (8, (2, 1))]
        .map(|(pid, at)| line(pid, pauses([at])));
    let runs = runs_of(headers.concat() + &bodies.concat(), &[]);
    assert_eq!(pause_counts(&runs), [3, 2]);
    assert!(runs.iter().all(|run| run["damage"] == json!([])));
}

#[test]
fn collections_lost_straight_after_the_header_leave_a_gap() {
    assert_eq!(
        run_of(&format!("{HEADER}{}", pauses([(50, 28), (51, 29)])))["unobserved_ms"],
        49_990.0
    );
}

#[test]
fn a_pause_whose_end_was_lost_is_not_taken_for_mutator_time() {
    let start = |stamp, id| {
        format!("[{stamp}][info][gc,start] GC({id}) Pause Young (Allocation Failure)\n")
    };
    let run = run_of(&format!(
        "{HEADER}{}{}{}",
        start("1.000s", 0),
        start("4.990s", 1),
        pauses([(5, 1)])
    ));
    assert_eq!(run["unobserved_ms"], 3990.0);
}

#[test]
fn time_before_pauses_were_logged_is_not_taken_for_mutator_time() {
    let safepoint = |second| {
        format!(
            "[{second}.000s][info][safepoint] Safepoint \"G1CollectForAllocation\", Total: 9000000 ns\n"
        )
    };
    let cycle = |id| {
        format!("[{}.000s][info][gc] GC({id}) Garbage Collection (Timer) 8M(9%)->2M(3%)\n", id + 1)
    };
    let zgc_pause = "[4.000s][info][gc,phases] GC(3) Pause Mark Start 10.000ms\n".to_owned();
    for (early, late) in
        [([1, 2, 3].map(safepoint), pauses([(4, 3)])), ([0, 1, 2].map(cycle), zgc_pause)]
    {
        let run = run_of(&(early.concat() + &late));
        assert_eq!(
            (counts(&run["damage"]), first_line(&run)),
            (vec![("unlogged-pauses", 3)], &json!(1))
        );
        assert_eq!(run["unobserved_ms"], 2990.0);
    }
    let safepoints_alone = run_of(&[1, 2, 3].map(safepoint).concat());
    assert_eq!(
        json!([
            safepoints_alone["pauses"],
            safepoints_alone["safepoints"]["gc_total_ms"],
            safepoints_alone["damage"]
        ]),
        json!([null, 27.0, []])
    );
}

#[test]
fn a_stream_resumed_from_further_back_counts_each_pause_once() {
    for repeated in [2, 3, 9] {
        let ids = (0..10).chain(10 - repeated..20);
        let run = run_of(&pauses(ids.map(|id| (10 * id + 10, id))));
        assert_eq!(json!([run["pauses"]["count"], run["span_ms"]]), json!([20, 190_010.0]));
        assert_eq!(counts(&run["damage"]), [("duplicate-pause", u64::from(repeated))]);
    }
}

#[test]
fn a_child_jvm_does_not_take_over_its_parents_run() {
    let log = format!("{HEADER}{}{HEADER}{}", pauses((1..9).zip(0..)), pauses((9..12).zip(8..)));
    let runs = runs_of(log, &[]);
    assert_eq!(pause_counts(&runs), [11, 0]);
    assert_eq!(counts(&runs[0]["damage"]), [("interleaved-processes", 1)]);
}

#[test]
fn jvms_with_no_header_are_told_apart_by_pid_or_else_by_their_numbering() {
    let (first, second) = ((500..510).zip(70..), (20..30).zip(5..));
    let lines = |tag: fn(&str, String) -> String| -> String {
        first
            .clone()
            .zip(second.clone())
            .map(|(a, b)| tag("7", pauses([a])) + &tag("8", pauses([b])))
            .collect()
    };
    let with_pids =
        runs_of(lines(|pid, line| line.replace("][info]", &format!("][{pid}][info]"))), &[]);
    assert_eq!((pause_counts(&with_pids), &with_pids[1]["damage"]), (vec![10, 10], &json!([])));
    assert_eq!(pause_counts(&runs_of(lines(|_, line| line), &[])), [10, 10]);
}

#[test]
fn a_jvm_that_started_on_another_day_is_another_run() {
    let log = pause("2026-03-01T10:00:00.000+0000][100.000s", 5)
        + &pause("2026-03-04T10:00:00.000+0000][500.000s", 45);
    assert_eq!(pause_counts(&runs_of(log, &[])), [1, 1]);
}

#[test]
fn a_change_to_an_unrelated_clock_begins_a_run() {
    let log = pauses([(1, 0), (2, 1)]) + &pause("2026-03-01T10:00:00.000+0000", 2);
    assert_eq!(pause_counts(&runs_of(log, &[])), [2, 1]);
}

#[test]
fn a_restart_is_found_on_the_line_that_a_crash_cut() {
    let log = format!(
        "{HEADER}{}[2.000s][info][gc] GC(1) Pause You{HEADER}{}",
        pauses([(1, 0)]),
        pauses([(3, 0)])
    );
    let runs = runs_of(log, &[]);
    assert_eq!(pause_counts(&runs), [1, 1]);
    assert_eq!(
        (counts(&runs[0]["damage"]), &runs[1]["damage"]),
        (vec![("cut-record", 1)], &json!([]))
    );
}

#[test]
fn a_first_line_that_lost_its_timestamp_does_not_cost_the_run_its_clock() {
    let run = run_of(&pauses([(1, 0), (2, 1), (3, 2)])[3..]);
    assert_eq!(json!([run["pauses"]["count"], run["span_ms"]]), json!([2, 1010.0]));
}

#[test]
fn dates_show_a_jdk_8_restart_even_when_the_uptime_rises() {
    let record = |date, uptime| {
        format!(
            "2026-03-01T10:00:{date}.000+0000: {uptime}.000: [GC (Allocation Failure)  8192K->2048K(65536K), 0.0100000 secs]\n"
        )
    };
    assert_eq!(
        pause_counts(&runs_of([record(11, 1), record(12, 2), record(33, 3)].concat(), &[])),
        [2, 1]
    );
}

#[test]
fn repeated_openj9_stanzas_count_once_even_without_timestamps_of_their_own() {
    let section = |number: u32| {
        let (id, stamp) = (4 * number, format!("timestamp=\"2026-03-01T10:00:0{number}.000\""));
        format!(
            "<exclusive-start id=\"{id}\" {stamp} intervalms=\"1000.000\" />\n\
             <gc-op id=\"{}\" type=\"scavenge\" timems=\"0.400\" {stamp} />\n\
             <allocation-satisfied id=\"{}\" bytesRequested=\"24\" />\n\
             <exclusive-end id=\"{}\" {stamp} durationms=\"0.500\" />\n",
            id + 1,
            id + 2,
            id + 3
        )
    };
    let run = run_of(&[1, 2, 3, 2, 3, 4].map(section).concat());
    assert_eq!(
        (&run["pauses"]["count"], counts(&run["damage"])),
        (&json!(4), vec![("duplicate-pause", 2)])
    );
}
