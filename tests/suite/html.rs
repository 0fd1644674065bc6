//! The HTML report: what it quotes, what its charts are drawn from, and the page in a browser.

mod secrets;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use gcscope_analyze::series::{self, Axis, Subject};
use gcscope_analyze::{Bound, Options, analyze};
use gcscope_model::SECOND;
use serde_json::Value;

use crate::support::{
    decode, gcscope, gzip, only, outcome, project_path, sample, sample_path, sample_text,
};

fn page(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let (status, page, errors) = outcome(gcscope().args(arguments).args(["--format", "html"]));
    assert_eq!(status, 0, "{errors}");
    page
}

/// Each line that `page` quotes, with the name of its source and its number.
fn quoted(page: &str) -> Vec<(String, usize, String)> {
    let mut all = Vec::new();
    for rest in page.split(r#"<script class="run" type="application/json">"#).skip(1) {
        let run: Value = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
        for source in run["sources"].as_array().unwrap() {
            for (number, line) in source["lines"].as_object().unwrap() {
                let [name, line] =
                    [&source["name"], line].map(|text| text.as_str().unwrap().into());
                all.push((name, number.parse().unwrap(), line));
            }
        }
    }
    all
}

#[test]
fn quoted_lines_are_the_files_own_through_rotation_compression_and_archives() {
    let directory = tempfile::tempdir().unwrap();
    let names = ["", ".0", ".1", ".2"].map(|part| format!("jdk17-g1-churn-rotated.log{part}"));
    let mut archive = tar::Builder::new(Vec::new());
    for name in &names {
        let packed = gzip(&sample(&format!("unified/{name}")));
        let mut header = tar::Header::new_gnu();
        header.set_size(packed.len() as u64);
        archive.append_data(&mut header, name, packed.as_slice()).unwrap();
    }
    let path = directory.path().join("logs.tar.gz");
    fs::write(&path, gzip(&archive.into_inner().unwrap())).unwrap();

    let lines = quoted(&page([path]));
    for name in &names[1..] {
        let text = sample_text(&format!("unified/{name}"));
        let text: Vec<&str> = text.lines().collect();
        let own: Vec<_> = lines.iter().filter(|(source, ..)| source == name).collect();
        assert!(own.len() > 20, "{name}");
        for (_, number, line) in own {
            assert_eq!(line, text[number - 1]);
        }
    }
}

#[test]
fn utf16_and_crlf_are_quoted_as_plain_text_is() {
    let directory = tempfile::tempdir().unwrap();
    let text = format!("\u{feff}{}", sample_text("g1.log").replace('\n', "\r\n"));
    let path = directory.path().join("g1.log");
    fs::write(&path, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let lines = quoted(&page([path]));
    assert!(!lines.is_empty());
    assert_eq!(lines, quoted(&page([sample_path("g1.log")])));
}

#[test]
fn a_file_that_grew_is_quoted_and_one_that_changed_is_not() {
    let directory = tempfile::tempdir().unwrap();
    let (path, text) = (directory.path().join("gc.log"), sample_text("g1.log"));
    fs::write(&path, &text).unwrap();
    let sources = gcscope::open([&path]).keep_sources().load().sources;
    let line =
        || sources.lines(path.to_str().unwrap(), &[816..=816]).map_err(|why| why.to_string());
    let expected = Ok([(816, text.lines().nth(815).unwrap().to_owned())].into());
    assert_eq!(line(), expected);

    fs::File::options().append(true).open(&path).unwrap().write_all(b"more\n").unwrap();
    assert_eq!(line(), expected);
    for changed in
        [text.replace("96.5", "12.5"), format!("\n{text}"), text[..text.len() - 1].into()]
    {
        fs::write(&path, changed).unwrap();
        assert_eq!(line(), Err("the file has changed since it was read".to_owned()));
    }
    fs::remove_file(&path).unwrap();
    assert!(line().is_err());
}

#[test]
fn control_codes_are_written_out_and_sections_without_data_are_left_out() {
    let log = "[1.000s][info][gc,phases] GC(0) Pause Mark Start 3.278ms\n\
               [5.000s][info][gc] Allocation Stall (a\u{7}<b>\u{202e}z) 250.000ms\n";
    let (_, page, _) = outcome(gcscope().args(["-", "--format", "html"]).write_stdin(log));
    assert!(page.contains(r"a\u{7}&#60;b&#62;\u{202e}z"));
    assert!(!page.contains(['\u{7}', '\u{202e}']) && !page.contains("<b>\\u"));
    assert!(page.contains("<h2>Pauses</h2>"));
    for absent in ["Workers", "Pause goal", "Concurrent", "Damage"] {
        assert!(!page.contains(&format!("<h2>{absent}</h2>")), "{absent}");
    }
}

#[test]
fn percentiles_of_only_some_pauses_are_not_shown_as_the_runs() {
    let [whole, some] = ["g1.log", "openj9/metronome.xml"].map(|name| page([sample_path(name)]));
    for figure in [">p99 pause<", ">Pause percentiles<"] {
        assert!(whole.contains(figure) && !some.contains(figure), "{figure}");
    }
    assert!(some.contains("of 3 recorded pauses"));
}

#[test]
fn a_recording_adds_its_allocation_sites_and_cpu_use() {
    let of = |name| page([project_path("tests/suite/evidence/records").join(name)]);
    let sites = of("g1-sites.jfr");
    assert!(
        sites.contains("<h2>Allocation sites</h2>") && sites.contains("What allocates the most")
    );
    assert!(of("zgc-cpu.jfr").contains("<h3>CPU use</h3>"));
}

#[test]
fn many_runs_are_all_listed_and_the_worst_have_views() {
    let directory = tempfile::tempdir().unwrap();
    for run in 1..=60 {
        let log = format!(
            "[0.001s][info][gc] Using Serial\n\
             [9.000s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->2M(48M) {run}.000ms\n"
        );
        fs::write(directory.path().join(format!("app{run:02}x.log")), log).unwrap();
    }
    let page = page([directory.path()]);
    for run in 1..=60 {
        assert!(page.contains(&format!("app{run:02}x.log")));
        assert_eq!(page.contains(&format!(r#"id="run-{run}""#)), run > 10, "{run}");
    }
}

fn every_sample() -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(sample_path("")).into_iter().map(Result::unwrap);
    let files = files.filter(|file| file.file_type().is_file()).map(|file| file.into_path());
    files.filter(|path| path.extension() != Some(OsStr::new("md"))).collect()
}

/// The charts and the figures are computed apart, and must agree.
fn check_series(path: &Path, options: &Options) {
    for trace in decode(fs::read(path).unwrap()) {
        let Ok(report) = analyze(&trace, options) else {
            assert!(options.from.is_some(), "{path:?}: only bounds may fit no part of a sample");
            continue;
        };
        let axis = Axis::of(&report);
        let [whole, thinned] = [usize::MAX, 16].map(|most| series::over_time(&report, &axis, most));
        let highest = |all: &[series::Series], wanted: fn(Subject) -> bool| {
            let wanted = all.iter().filter(|series| wanted(series.subject));
            wanted.flat_map(|series| &series.points).map(|point| point.value).max()
        };
        let percentiles = report.pauses.as_ref().and_then(|pauses| pauses.percentiles);
        for all in [&whole, &thinned] {
            let peak = report.heap.as_ref().map(|heap| heap.peak as i64);
            assert_eq!(highest(all, |subject| subject == Subject::HeapUsed), peak, "{path:?}");
            let goal = report.goal.and_then(|goal| goal.all_pauses).filter(|used| used.slices > 0);
            let worst = highest(all, |subject| matches!(subject, Subject::GoalUse { .. }));
            assert_eq!(worst, goal.map(|used| used.worst), "{path:?}");
        }
        let Some((pauses, percentiles)) = report.pauses.as_ref().zip(percentiles) else { continue };
        let mut listed = series::pauses(&report, &axis);
        listed.retain(|pause| options.from.is_none() || pause.at >= axis.range().start);
        let merged = series::merge_pauses(&listed, &axis, 3, |pause| pause.kind);
        assert_eq!(merged.iter().map(|sum| sum.count).sum::<u64>(), pauses.count, "{path:?}");
        assert_eq!(merged.iter().map(|sum| sum.total).sum::<i64>(), pauses.total, "{path:?}");
        assert_eq!(merged.iter().map(|sum| sum.band.high).max(), Some(percentiles.max));
        let buckets = series::pause_histogram(&report);
        assert_eq!(buckets.iter().map(|bucket| bucket.count).sum::<u64>(), pauses.count);
        let curve = series::pause_percentiles(&report);
        let at_p90 = curve.iter().find(|(share, _)| (share - 0.9).abs() < 1e-9).or(curve.last());
        assert_eq!(at_p90.unwrap().1, percentiles.p90, "{path:?}");
        assert_eq!(curve.last().unwrap().1, percentiles.max);
    }
}

#[test]
fn series_agree_with_the_figures_even_when_thinned_or_bounded() {
    let mut bounded = Options::default();
    (bounded.from, bounded.to) = (Some(Bound::Elapsed(SECOND / 2)), Some(Bound::Elapsed(SECOND)));
    for path in every_sample() {
        check_series(&path, &Options::default());
        check_series(&path, &bounded);
    }
}

#[test]
fn lanes_hold_the_busy_time_of_the_slowest_pause() {
    let trace = only(decode(sample("mmtk/v030-genimmix.log")));
    let report = analyze(&trace, &Options::default()).unwrap();
    let pauses = &report.work.as_ref().unwrap().parallelism.as_ref().unwrap().pauses;
    let slowest = pauses.iter().max_by_key(|work| work.time.elapsed).unwrap();
    let lanes = only(series::slowest_lanes(&report, 1, usize::MAX));
    assert_eq!(lanes.pause, slowest.pause);
    let packets = lanes.workers.iter().flat_map(|lane| &lane.packets);
    assert_eq!(packets.map(|packet| packet.end - packet.start).sum::<i64>(), slowest.time.busy);
}

#[test]
fn a_pause_gets_its_own_reading_of_the_heap_or_that_of_its_collection() {
    let readings = |name: &str| {
        let trace = only(decode(sample(name)));
        let all = series::Readings::of(&trace);
        let of_pause =
            |pause| all.at(&pause).map(|it| (it.sample.before, it.sample.after, it.is_own));
        trace.pauses.rows().iter().map(of_pause).collect::<Vec<_>>()
    };
    const MIB: u64 = 1 << 20;
    let g1 = readings("g1.log");
    assert_eq!(g1[48], Some((62 * MIB, 61 * MIB, true)));
    assert!(g1.iter().all(|reading| reading.is_some_and(|(.., is_own)| is_own)));
    let zgc = readings("unified/jdk17-zgc-evac-stall.log");
    assert!(zgc[0].is_some_and(|(.., is_own)| !is_own) && zgc[1..3] == [zgc[0]; 2]);
    assert_ne!(zgc[3], zgc[0]);
}

fn node_test(file: &str, browser: &str) {
    let mut node = Command::new("node");
    node.arg(format!("tests/browser/{file}.test.js")).current_dir(project_path(""));
    node.env("GCSCOPE", env!("CARGO_BIN_EXE_gcscope")).env("GCSCOPE_BROWSER", browser);
    let output = node.output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
}

#[test]
#[ignore = "needs Node.js and `npm ci`"]
fn the_figures_of_a_stretch_are_those_of_from_and_to() {
    node_test("stretch", "");
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci`"]
fn the_page_works_in_chromium() {
    node_test("page", "chromium");
    node_test("layout", "chromium");
}

#[test]
#[ignore = "needs Firefox, Node.js and `npm ci`"]
fn the_page_works_in_firefox() {
    node_test("page", "firefox");
}
