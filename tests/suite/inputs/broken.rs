//! Lines that were wrapped or that other output cut in two, and clocks that jump.

use gcscope_model::Trace;

use crate::support::{
    counts, decode, gcscope, only, outcome, runs_of, sample_text, without_places,
};

fn fold(text: &str, width: usize, by_word: bool) -> String {
    let mut folded = String::new();
    for mut line in text.lines() {
        while line.len() > width {
            let space = line[..=width].rfind(' ').filter(|&at| by_word && at > 0);
            folded.extend([&line[..space.unwrap_or(width)], "\n"]);
            line = &line[space.map_or(width, |at| at + 1)..];
        }
        folded.extend([line, "\n"]);
    }
    folded
}

#[test]
fn wrapped_lines_are_joined() {
    for name in [
        "g1.log",
        "unified/jdk21-g1-sysgc-stdout.log",
        "unified/jdk11-serial-evac-plain.log",
        "legacy/jdk8-cms-evac-tenuring-stopped.log",
        "legacy/jdk8-parallel-churn-german.log",
    ] {
        let log = sample_text(name);
        let figures = |text: &str| {
            let mut run = only(without_places(runs_of(text, &[])));
            ["pauses", "heap", "damage"].map(|part| run[part].take())
        };
        let clean = figures(&log);
        for (width, by_word) in [(72, true), (76, false), (80, false), (80, true), (132, false)] {
            assert!(figures(&fold(&log, width, by_word)) == clean, "{name} {width} {by_word}");
        }
    }
}

#[test]
fn a_line_that_is_wrapped_alone_is_named() {
    let log = sample_text("unified/jdk11-serial-evac-plain.log").replacen(
        " Pause Full",
        "\nPause Full",
        1,
    );
    let report = outcome(gcscope().arg("-").write_stdin(log)).1;
    assert!(report.contains("split line") && report.contains("wrapped"), "{report}");
}

#[test]
fn the_programs_own_lines_are_not_the_rest_of_a_record() {
    let noise = "\n[INFO] Pause requested, cache 40M->12M, took 12.345ms\n";
    let run = only(runs_of(sample_text("g1.log").replace('\n', noise), &[]));
    assert!(run["pauses"]["count"] == 75 && counts(&run["damage"]).is_empty());
}

/// What a verdict rests on: each pause with its time and cause, the heap, and the failures.
fn essentials(runs: &[Trace]) -> Vec<String> {
    let of_run = |run: &Trace| {
        let pauses = run.pauses.rows().iter().map(|pause| {
            // A date stands in for an uptime to within a few milliseconds.
            let start = pause.extent.start.map(|start| start / 50_000_000);
            (
                pause.kind,
                start,
                pause.extent.duration,
                pause.cause.map(|cause| run.text(cause.label)),
            )
        });
        let heap = run.heap.rows().iter().map(|sample| (sample.before, sample.after));
        let incidents = run.incidents.iter().map(|incident| incident.kind);
        format!("{:?}", (Vec::from_iter(pauses), Vec::from_iter(heap), Vec::from_iter(incidents)))
    };
    runs.iter().map(of_run).collect()
}

#[test]
fn a_record_that_is_split_anywhere_is_read_or_is_damage() {
    let mut silent = Vec::new();
    for (name, sign) in [
        ("unified/jdk11-serial-evac-plain.log", "Pause Full"),
        ("unified/jdk21-g1-sysgc-stdout.log", "(System.gc()) "),
        ("unified/jdk17-shenandoah-evac-plain.log", "Pause Final Mark"),
        ("legacy/jdk8-serial-churn-verbose.log", "Full GC"),
        ("legacy/jdk8-cms-leak-plain.log", "Full GC"),
        ("legacy/jdk8-parallel-churn-german.log", "Full GC"),
        ("legacy/jdk8-cms-evac-tenuring-stopped.log", "concurrent mode failure"),
        ("legacy/jdk8-g1-humongous-plain.log", "initial-mark"),
    ] {
        let log = sample_text(name);
        let Some(at) = log.find(sign) else { panic!("{name}") };
        let (start, end) = (log[..at].rfind('\n').unwrap() + 1, at + log[at..].find('\n').unwrap());
        let log = &log[..end + log[end..].match_indices('\n').nth(12).map_or(1, |(at, _)| at + 1)];
        let clean = decode(log);
        let damage = |runs: &[Trace]| runs.iter().map(|run| run.damage.len()).sum::<usize>();
        for (cut, other) in (start..=end).flat_map(|cut| [(cut, "order 12 done\n"), (cut, "\n")]) {
            let runs = decode([&log[..cut], other, &log[cut..]].concat());
            if damage(&runs) <= damage(&clean) && essentials(&runs) != essentials(&clean) {
                silent.push(format!("{}{other:?}{}", &log[start..cut], &log[cut..end]));
            }
        }
    }
    assert!(silent.is_empty(), "{}", silent.join("\n"));
}

fn dated(minute_and_uptime: impl Iterator<Item = (u32, u32)>, with_uptime: bool) -> String {
    let record = |(minute, second)| {
        let uptime = if with_uptime { format!("{second}.000: ") } else { String::new() };
        format!(
            "2026-03-01T10:{minute}:{second}.000+0000: {uptime}[GC (Allocation Failure)  8192K->2048K(65536K), 0.0100000 secs]\n"
        )
    };
    minute_and_uptime.map(record).collect()
}

#[test]
fn a_date_that_jumps_while_the_uptime_carries_on_changes_no_figure() {
    for later in [10, 50] {
        let log =
            dated((10..30).map(|second| (if second < 20 { 30 } else { later }, second)), true);
        let run = only(runs_of(log, &[]));
        assert!(run["span_ms"] == 19_010.0 && counts(&run["damage"]).is_empty(), "{later}");
    }
}

#[test]
fn a_date_that_is_set_back_does_not_split_a_log_without_uptimes() {
    let log = dated((10..30).map(|second| (if second < 20 { 30 } else { 25 }, second)), false);
    let run = only(runs_of(log, &[]));
    assert_eq!(counts(&run["damage"]), [("time-backwards", 1)]);
    assert!(run["pauses"]["count"] == 20 && run["pauses"]["total_ms"] == 200.0);
}

#[test]
fn a_space_may_come_before_the_unit() {
    let log = sample_text("unified/jdk11-serial-evac-plain.log");
    assert!(runs_of(log.replace("ms\n", " ms\n"), &[]) == runs_of(&log, &[]));
}
