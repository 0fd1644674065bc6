//! What holds for every diagnosis, and how reports show it.

use gcscope_analyze::{Answer, Check, Options, Severity, analyze};
use gcscope_model::Place;
use serde_json::json;

use super::logs::Log;
use super::planted_path;
use crate::support::{decode, gcscope, only, outcome, project_path, run_of, runs, sample_path};

#[test]
fn every_check_has_one_outcome_and_every_finding_its_evidence() {
    let entries = walkdir::WalkDir::new(sample_path("")).into_iter().map(Result::unwrap);
    for entry in entries.filter(|entry| entry.file_type().is_file()) {
        let bytes = std::fs::read(entry.path()).unwrap();
        println!("{}", entry.path().display());
        for trace in decode(&bytes) {
            let diagnosis = analyze(&trace, &Options::default()).unwrap().diagnosis;
            let mut checks = [&diagnosis.passed[..], &diagnosis.not_applicable].concat();
            checks.extend(diagnosis.not_assessable.iter().map(|check| check.id));
            checks.extend(diagnosis.findings.iter().map(|finding| finding.id));
            checks.sort();
            assert_eq!(checks, Check::ALL);
            let is_problem = diagnosis.verdict.answer == Answer::Problem;
            assert_eq!(is_problem, diagnosis.severity() > Some(Severity::Note));
            for finding in &diagnosis.findings {
                assert!(!finding.evidence.is_empty() && !finding.advice.is_empty());
                assert!(finding.options.iter().all(|option| finding.advice.contains(option)));
                let has_change = !finding.options.is_empty() || !finding.remove_options.is_empty();
                assert!(finding.cause.is_none() || !has_change);
                let leads = |cause| {
                    diagnosis
                        .causes()
                        .any(|found| found.id == cause && found.severity >= finding.severity)
                };
                assert!(finding.cause.is_none_or(leads));
                assert!(finding.evidence.iter().all(|cited| match cited.position.place() {
                    Place::Line(line) =>
                        line as usize <= bytes.split(|&byte| byte == b'\n').count(),
                    Place::Byte(offset) => (offset as usize) < bytes.len(),
                }));
            }
        }
    }
}

#[test]
fn evidence_points_at_the_line_that_shows_it() {
    let log = std::fs::read_to_string(sample_path("g1.log")).unwrap();
    let run = run_of(&log);
    for (id, words) in
        [("fallback-full-gc", "Pause Full"), ("evacuation-failure", "Evacuation Failure")]
    {
        for cited in super::finding(&run, id).unwrap()["evidence"].as_array().unwrap() {
            let line = log.lines().nth(cited["line"].as_u64().unwrap() as usize - 1).unwrap();
            assert!(line.contains(words), "{line}");
        }
    }
}

#[test]
fn a_check_without_its_evidence_names_the_option_that_supplies_it() {
    let run = only(runs([planted_path("none.jdk25-g1-plain.log")]));
    let lacking = run["checks"]["not_assessable"].as_array().unwrap();
    assert!(lacking.contains(
        &json!({"id": "starved-collector", "missing": "CPU times", "remedy": "-Xlog:gc*"})
    ));
    assert!(lacking.contains(
        &json!({"id": "safepoint-overhead", "missing": "safepoints", "remedy": "-Xlog:safepoint"})
    ));
}

#[test]
fn an_input_that_could_hide_a_problem_gets_no_clean_verdict() {
    let doubt = |text: &str| {
        let verdict = run_of(text)["verdict"].clone();
        assert_eq!(verdict["answer"], "cannot-tell");
        verdict["doubts"][0].as_str().unwrap().to_owned()
    };
    let mut log = Log::new("21.0.1");
    assert_eq!(doubt(&log.text), "the input covers no time");
    log.calm(10);
    assert_eq!(log.run()["verdict"]["doubts"], json!([]));
    let holed: String =
        log.text.split_inclusive('\n').filter(|line| !line.contains("5) ")).collect();
    assert_eq!(doubt(&holed), "the input has lost 2 collections");
    let zgc = "[0.01s][info][gc] Using The Z Garbage Collector\n\
               [9.00s][info][gc] GC(0) Garbage Collection (Warmup) 14M(11%)->8M(6%)\n";
    assert_eq!(doubt(zgc), "pauses are not recorded");
}

#[test]
fn text_and_markdown_open_with_the_verdict_and_keep_input_as_text() {
    let log = "[0.01s][info][gc] Using The Z Garbage Collector\n\
               [5.00s][info][gc] Allocation Stall (<b>*x*\u{9b}2J) 250.000ms\n";
    let print = |format| outcome(gcscope().args(["-", "--format", format]).write_stdin(log)).1;
    let (text, markdown) = (print("text"), print("markdown"));
    assert!(text.lines().nth(3).unwrap().starts_with("GC is a problem here."), "{text}");
    assert!(text.contains("Warning     Allocation stalls (250 ms lost)."), "{text}");
    assert!(text.contains(r"<b>*x*\u{9b}2J") && !text.contains('\u{9b}'), "{text}");
    assert!(markdown.split("\n\n").nth(2).unwrap().starts_with("**GC is a problem here."));
    assert!(markdown.contains(r"\<b\>\*x\*") && !markdown.contains('\u{9b}'), "{markdown}");
}

#[test]
fn the_manual_lists_every_check() {
    let manual = std::fs::read_to_string(project_path("docs/findings.md")).unwrap();
    assert!(Check::ALL.iter().all(|check| manual.contains(&format!("| `{}` |", check.name()))));
}

#[test]
fn the_text_report_leads_with_the_options_and_leaves_detail_to_full() {
    let path = planted_path("humongous.jdk21-g1.log");
    let print = |options: &[&str]| outcome(gcscope().arg(&path).args(options)).1;
    let (short, full) = (print(&[]), print(&["--full"]));
    assert!(short.contains("\nTry first: add -XX:G1HeapRegionSize=8m\n"), "{short}");
    for section in ["\nMMU ", "\nPhases ", "\nCauses "] {
        assert!(!short.contains(section) && full.contains(section), "{section}");
    }
    assert!(print(&["--mmu-window", "1s"]).contains("\nMMU "));
    for format in ["markdown", "html"] {
        assert!(print(&["--format", format]).contains("Try first: add "), "{format}");
    }
}
