//! The reader of OpenJ9's verbose GC XML, on synthetic logs.

mod clocks;

use gcscope_model::PauseKind;
use jiff::SignedDuration;
use jiff::civil::DateTime;
use serde_json::{Value, json};

use crate::support::{counts, decode, gcscope, only, run_of, runs, runs_of, sample_text};

const HOUR: i64 = 3_600_000;

fn gencon() -> String {
    sample_text("openj9/gencon.xml")
}

#[track_caller]
fn assert_fields(found: &Value, expected: Value) {
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(found.pointer(&format!("/{pointer}")), Some(value), "{pointer}");
    }
}

/// What must not change when a log is only written another way.
fn figures(run: &Value) -> Vec<&Value> {
    let pointers = [
        "/span_ms",
        "/pauses/count",
        "/pauses/total_ms",
        "/pauses/throughput",
        "/concurrent",
        "/heap/allocation",
        "/heap/promotion",
        "/heap/live_set",
        "/marking/traced_by",
    ];
    pointers.iter().map(|pointer| run.pointer(pointer).expect(pointer)).collect()
}

/// Where the line begins that is the first to hold `text`.
fn line_with(log: &str, text: &str) -> usize {
    log[..log.find(text).expect(text)].rfind('\n').unwrap() + 1
}

fn shifted(log: &str, millis: i64) -> String {
    let mut pieces = log.split("timestamp=\"");
    let mut shifted = pieces.next().unwrap().to_owned();
    for (stamp, rest) in pieces.map(|piece| piece.split_once('"').unwrap()) {
        let moved = stamp.parse::<DateTime>().unwrap() + SignedDuration::from_millis(millis);
        shifted += &format!("timestamp=\"{moved:.3}\"{rest}");
    }
    shifted
}

fn kinds(log: &str) -> Vec<PauseKind> {
    only(decode(log)).pauses.rows().iter().map(|pause| pause.kind).collect()
}

#[test]
fn only_exclusive_sections_with_gc_work_are_pauses() {
    use PauseKind::{Degenerated, FinalMark, Full, Young};
    assert_eq!(kinds(&gencon()), [Young, Young, Young, FinalMark, Degenerated, Full, Young]);
    assert_fields(
        &run_of(&gencon()),
        json!({
            "format": "openj9", "collector": "gencon", "flags": ["-Xgcpolicy:gencon"],
            "span_ms": 6016.0, "pauses/total_ms": 162.0, "pauses/max_ms": 50.0,
            "safepoints/other_count": 3, "safepoints/other_total_ms": 0.9,
            "safepoints/time_to_safepoint/max_ms": 0.2, "damage": [],
        }),
    );
}

#[test]
fn the_empty_survivor_space_is_not_heap_in_use() {
    assert_fields(
        &run_of(&gencon()),
        json!({
            "heap/peak_bytes": 88_000_000, "heap/max_bytes": 100_000_000,
            "heap/live_set/first_bytes": 22_000_000, "heap/live_set/readings": 3,
            "heap/allocation/bytes": 232_000_000, "heap/allocation/measured_ms": 6000.0,
            "heap/promotion/bytes": 6_000_000, "tenuring/lowest_threshold": 8,
            "fragmentation/max_macro_bytes": 7_000_000, "fragmentation/max_micro_bytes": 500_000,
            "compactions/moved_bytes": 5_000_000,
        }),
    );
}

#[test]
fn each_marking_cycle_has_one_ending() {
    let run = run_of(&gencon());
    assert_fields(
        &run,
        json!({
            "concurrent/kickoffs": 3, "concurrent/completed": 1, "concurrent/halted": 1,
            "concurrent/aborted": 1, "concurrent/percolates": 1,
            "marking/halt_reasons/0/kind": "incomplete",
            "marking/abort_reasons/0/kind": "insufficient-progress",
            "marking/percolate_reasons/0/kind": "old-space-low",
            "marking/kickoff_free_bytes": {"min": 2_000_000, "p50": 7_000_000, "max": 8_000_000},
            "marking/traced/ratio": 0.55, "marking/traced_by/mutator_share": 0.4,
            "marking/cards_cleaned": 350, "marking/cards_cleaned_in_pauses": 100,
            "marking/work_stack_overflows": 2,
        }),
    );
    assert_eq!(counts(&run["incidents"]), [("mark-stack-overflow", 1)]);
    let text = gcscope().arg("-").write_stdin(gencon()).output().unwrap().stdout;
    assert!(String::from_utf8(text).unwrap().contains("1 halted (Tracing incomplete)"));
}

#[test]
fn bounds_select_marking_cycles_by_their_start() {
    assert_fields(
        &only(runs_of(gencon(), &["--from", "3s", "--to", "4.5s"])),
        json!({
            "concurrent/kickoffs": 1, "concurrent/completed": 0, "concurrent/halted": 1,
            "concurrent/aborted": 0, "marking/traced/bytes": 8_000_000,
        }),
    );
}

#[test]
fn overflows_from_before_the_input_are_not_counted() {
    let log = gencon();
    let run = run_of(&log[line_with(&log, "12:00:04.000")..]);
    assert_fields(&run, json!({"marking/work_stack_overflows": 0, "incidents": []}));
}

#[test]
fn a_concurrent_scavenge_is_two_pauses_and_one_heap_sample() {
    let log = sample_text("openj9/concurrent-scavenge.xml");
    assert_eq!(only(decode(&log)).heap.rows().len(), 2);
    assert_fields(
        &run_of(&log),
        json!({
            "pauses/count": 4, "pauses/total_ms": 10.0, "concurrent/cycles": 2,
            "concurrent/kickoffs": 0, "concurrent/time_ms": 100.0, "heap/peak_bytes": 46_000_000,
            "heap/promotion/bytes": 6_000_000, "heap/allocation/bytes": 58_000_000,
        }),
    );
}

#[test]
fn balanced_reads_the_live_set_after_its_global_marking() {
    use PauseKind::{Full, Increment, Mixed, Young};
    let log = sample_text("openj9/balanced.xml");
    assert_eq!(kinds(&log), [Young, Increment, Mixed, Increment, Mixed, Mixed, Increment, Full]);
    let run = run_of(&log);
    assert_fields(
        &run,
        json!({
            "concurrent/cycles": 2, "heap/live_set/readings": 2,
            "heap/live_set/first_bytes": 35_000_000, "heap/live_set/last_bytes": 38_000_000,
        }),
    );
    let incidents = [("evacuation-failure", 1), ("concurrent-mode-failure", 1)];
    assert_eq!(counts(&run["incidents"]), incidents);
}

#[test]
fn metronome_gives_sums_of_quanta_and_no_utilization() {
    assert_fields(
        &run_of(&sample_text("openj9/metronome.xml")),
        json!({
            "pauses/count": 3, "pauses/max_ms": 90.0, "pauses/throughput": null, "mmu": null,
            "coverage/pauses/state": "sampled", "batched_pauses/count": 120,
            "batched_pauses/total_ms": 350.0, "heap/peak_bytes": 72_000_000,
            "heap/live_set/first_bytes": 30_000_000,
        }),
    );
}

#[test]
fn layout_and_other_output_change_nothing() {
    let log = gencon();
    let noise = "\nWARN 1 < 2, it's <order id=\"7\"><event id=\"3\"/> <unclosed \"\n";
    let padding = " ".repeat((1 << 20) - log.find("clusive-end").unwrap());
    for (name, variant) in [
        ("one line", log.replace('\n', "")),
        ("a line in pieces", padding + &log.replace('\n', " ")),
        ("an attribute a line", log.replace("\" ", "\"\n    ")),
        ("single quotes", log.replace('"', "'")),
        ("stderr", log.replace('\n', noise)),
        ("glued output", log.replace("\n<", "\nprogress 40%<")),
        ("bare brackets", log.replace("worker-1", "<NULL>")),
        ("a new element", log.replace("<sys-end", "<not-yet-invented")),
        ("unclosed", log.replace("</verbosegc>", "")),
    ] {
        let run = run_of(&variant);
        assert_eq!(figures(&run), figures(&run_of(&log)), "{name}");
        assert_eq!(run["damage"], json!([]), "{name}");
    }
}

#[test]
fn a_step_of_the_clock_anywhere_leaves_the_timeline_alone() {
    let log = gencon();
    let clean = only(decode(&log));
    let first_pause = line_with(&log, "<af-start");
    for (at, _) in log.match_indices("\n<").filter(|(at, _)| *at >= first_pause) {
        let (before, after) = log.split_at(at);
        for step in [-HOUR, HOUR].into_iter().filter(|_| after.contains("timestamp")) {
            let trace = only(decode(before.to_owned() + &shifted(after, step)));
            assert_eq!(trace.pauses, clean.pauses, "{step} at {at}");
            assert_eq!((&trace.flows, trace.info.span), (&clean.flows, clean.info.span));
            assert_eq!(trace.damage.len(), usize::from(step < 0));
            assert_eq!(trace.anchors.last().unwrap().unix_at(0), step * 1_000_000);
        }
    }
}

#[test]
fn one_wild_timestamp_leaves_the_timeline_alone() {
    let log = gencon();
    for stanza in ["<gc-start", "<exclusive-end", "intervalms=\"500.000\""] {
        let start = line_with(&log, stanza);
        let end = start + log[start..].find('\n').unwrap();
        for step in [-9000 * HOUR, 9000 * HOUR] {
            let run =
                run_of(&[&log[..start], &shifted(&log[start..end], step), &log[end..]].concat());
            assert_fields(&run, json!({"span_ms": 6016.0, "pauses/total_ms": 162.0}));
            assert_eq!(counts(&run["damage"]), [("time-backwards", 1)], "{stanza}");
        }
    }
}

#[test]
fn a_splice_does_not_join_the_halves_of_two_pauses() {
    let log = gencon();
    let (from, to) = (line_with(&log, "12:00:02.011"), line_with(&log, "12:00:03.013"));
    let run = run_of(&[&log[..from], "[... cut ...]\n", &log[to..]].concat());
    assert_fields(
        &run,
        json!({"pauses/total_ms": 136.0, "unobserved_ms": 1014.0, "heap/allocation/bytes": 195_000_000}),
    );
    assert_eq!(counts(&run["damage"]), [("lost-events", 16), ("unfinished-pause", 2)]);
}

#[test]
fn a_restart_after_a_cut_tag_is_a_new_run() {
    let log = gencon();
    let cut = &log[..log.find("durationms=\"12.000\"").unwrap() + 13];
    let found = runs_of(cut.to_owned() + &shifted(&log, HOUR), &[]);
    let totals: Vec<_> = found.iter().map(|run| &run["pauses"]["total_ms"]).collect();
    assert_eq!(totals, [10.0, 162.0]);
    assert_eq!(counts(&found[0]["damage"]), [("unfinished-pause", 1), ("cut-record", 1)]);
}

#[test]
fn a_stretch_pasted_twice_counts_once() {
    let log = gencon();
    let (from, to) = (line_with(&log, "12:00:02.000"), line_with(&log, "12:00:02.500"));
    let run = run_of(&[&log[..to], &log[from..]].concat());
    assert_eq!(figures(&run), figures(&run_of(&log)));
    assert_eq!(counts(&run["damage"]), [("duplicate-pause", 1)]);
}

#[test]
fn rotated_parts_that_repeat_the_header_are_one_run() {
    let log = gencon();
    let header = &log[..line_with(&log, "<exclusive-start")];
    // The header of the second part takes the id of the stanza that it replaces.
    let at = line_with(&log, "<sys-end");
    let (replaced, rest) = log[at..].split_once('\n').unwrap();
    let opening = replaced.replace("sys-end", "initialized").replace(" />", ">");
    let first_opening = header.lines().find(|line| line.starts_with("<initialized")).unwrap();
    let directory = tempfile::tempdir().unwrap();
    let write = |name, text: String| std::fs::write(directory.path().join(name), text).unwrap();
    write("gc.log.002", log[..at].to_owned() + "</verbosegc>\n");
    write("gc.log.001", header.replace(first_opening, &opening) + rest);
    let run = only(runs([directory.path()]));
    assert_eq!(figures(&run), figures(&run_of(&log)));
    assert_eq!(run["damage"], json!([]));
}

#[test]
fn the_format_from_before_r26_is_refused_by_name() {
    let old = "<verbosegc version=\"200901_01\">\n<initialized>\n</initialized>\n\
               <af type=\"nursery\" id=\"1\" timestamp=\"Jan 02 03:04:05 2009\">\n</af>\n";
    let output = gcscope().arg("-").write_stdin(old).assert().code(2).get_output().stderr.clone();
    assert!(String::from_utf8(output).unwrap().contains("before R2.6"));
}
