//! The metrics: against the report, under bad clients, and through Prometheus's own tools.

use std::fmt::Write as _;
use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::watcher::{Running, Watcher, exchange, get, metrics, wait_for};
use crate::support::{
    assert_near, only, outcome, project_path, run_of, runs, sample_path, sample_text,
};

const COUNT: &str = "pause_duration_seconds_count";

fn serving(input: impl AsRef<std::ffi::OsStr>, options: &[&str]) -> Watcher {
    Watcher::start(input, &[&["--listen", "0", "--format", "none"], options].concat())
}

/// Ten hours of G1, with a concurrent cycle around every few young pauses.
fn long_log() -> String {
    let (mut log, mut now) = ("[0.001s][info][gc] Using G1\n".to_owned(), 0_u64);
    let mut line = |after: u64, id: u64, text: &str| {
        now += after;
        writeln!(log, "[{}.{:03}s][info][gc] GC({id}) {text}", now / 1000, now % 1000).unwrap();
    };
    for id in (0..12_000).step_by(4) {
        let young = format!(
            "Pause Young (Normal) (G1 Evacuation Pause) 60M->20M(64M) {}.000ms",
            1 + id % 13
        );
        line(12_000, id, &young);
        line(1, id + 1, "Concurrent Mark Cycle");
        line(40, id + 2, &young);
        line(20 + id % 90, id + 3, &young);
        line(9, id + 1, "Pause Remark 20M->20M(64M) 2.000ms");
        line(5, id + 1, &format!("Concurrent Mark Cycle {}.000ms", 74 + id % 90));
    }
    log
}

#[test]
fn totals_are_the_reports_though_the_window_has_moved_on() {
    let long = tempfile::NamedTempFile::new().unwrap();
    fs::write(&long, long_log()).unwrap();
    let samples = ["unified/jdk17-zgc-evac-stall.log", "jfr/jdk21-g1-chunks.jfr"].map(sample_path);
    for path in [long.path(), &samples[0], &samples[1]] {
        let goal = ["--pause-goal", "20ms/100ms"];
        let report = only(runs([&[path.to_str().unwrap()][..], &goal].concat()));
        let watcher = serving(path, &goal);
        let address = watcher.address();
        let expected = [
            (COUNT, &report["pauses"]["count"], 1.0),
            ("pause_duration_seconds_sum", &report["pauses"]["total_ms"], 1e3),
            ("pause_goal_violations_total", &report["pause_goal"]["all_pauses"]["violations"], 1.0),
            ("concurrent_seconds_total", &report["concurrent"]["time_ms"], 1e3),
            (
                "concurrent_cycles_total{outcome=\"completed\"}",
                &report["concurrent"]["completed"],
                1.0,
            ),
            ("allocated_bytes_total", &report["heap"]["allocation"]["bytes"], 1.0),
        ];
        for (series, figure, scale) in expected {
            let (figure, mut last) = (figure.as_f64().unwrap(), None);
            wait_for(&format!("{series} to be {figure} for {path:?}"), || {
                let found = metrics(&address).get(series).map(|value| value * scale);
                if std::mem::replace(&mut last, found) != found {
                    println!("{series} {found:?}");
                }
                found.filter(|found| (found - figure).abs() < 1e-3)
            });
        }
    }
}

#[test]
fn zgcs_pauses_spread_over_the_buckets() {
    let path = sample_path("unified/jdk21-zgen-churn.log");
    let pauses = only(gcscope::open(std::slice::from_ref(&path)).load().traces).pauses;
    let found = serving(path, &[]).metrics_when(COUNT, pauses.rows().len() as f64);
    let mut counts = Vec::new();
    for (series, &count) in &found {
        let Some(bound) = series.strip_prefix("pause_duration_seconds_bucket{le=\"") else {
            continue;
        };
        let bound = (bound.trim_end_matches("\"}").parse::<f64>().unwrap() * 1e9).round();
        let within = pauses.rows().iter().filter(|pause| pause.extent.duration as f64 <= bound);
        assert_eq!(within.count() as f64, count, "{series}");
        counts.push(count as u64);
    }
    counts.sort_unstable();
    counts.dedup();
    assert!(counts.len() >= 4, "{counts:?}");
}

#[test]
fn what_is_unknown_has_no_series() {
    let found = serving(sample_path("unified/jdk21-zgen-sysgc-plain.log"), &[])
        .metrics_when("runs_total", 1.0);
    assert_eq!(found["coverage_info{signal=\"pauses\",state=\"absent\"}"], 1.0);
    assert!(
        !found.keys().any(|series| series.starts_with("pause") || series.contains("mmu")),
        "{found:?}"
    );
}

#[test]
fn the_rolling_figures_go_once_the_input_has_been_quiet_for_a_window() {
    let mut watcher = serving("-", &["--window", "1s"]);
    let (address, mut input) = (watcher.address(), watcher.process.0.stdin.take().unwrap());
    let has_mmu = || metrics(&address).contains_key("rolling_mmu_ratio{window_seconds=\"0.1\"}");
    let mut id = 0;
    wait_for("the MMU", || {
        id += 1;
        writeln!(input, "[{id}.0s][info][gc] GC({id}) Pause Young (Normal) 9M->8M(34M) 26.000ms")
            .unwrap();
        has_mmu().then_some(())
    });
    wait_for("the MMU to go", || (!has_mmu()).then_some(()));
    watcher.metrics_when(COUNT, id.into());
}

#[test]
fn bad_clients_hold_up_neither_scrapes_nor_following() {
    let mut watcher = serving("-", &[]);
    let (address, mut input) = (watcher.address(), watcher.process.0.stdin.take().unwrap());
    assert!(address.starts_with("127.0.0.1:"));
    let stall = |index| {
        let mut stream = TcpStream::connect(&address).unwrap();
        stream.write_all(if index % 2 == 0 { b"" } else { b"GET /metr" }).unwrap();
        stream
    };
    let stalled: Vec<TcpStream> = (0..160).map(stall).collect();
    let oversized = format!("GET /metrics HTTP/1.1\r\nPadding: {}\r\n\r\n", "x".repeat(50_000));
    let requests = [
        (oversized.as_str(), "431"),
        ("\u{16}\u{3}\u{1}\r\n\r\n", "400"),
        ("POST /metrics HTTP/1.1\r\n\r\n", "405"),
        ("GET /other HTTP/1.1\r\n\r\n", "404"),
        ("HEAD /metrics?x=1 HTTP/1.1\r\n\r\n", "200"),
    ];
    for (request, status) in requests {
        let (head, body) = exchange(&address, request.as_bytes()).unwrap();
        assert_eq!((head.split(' ').nth(1), body.is_empty()), (Some(status), status == "200"));
    }
    // One that is still connected has not been waited out, and still gets its answer.
    let mut slow = stall(1);
    metrics(&address);
    slow.write_all(b"ics HTTP/1.1\r\n\r\n").unwrap();
    let mut reply = String::new();
    slow.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 200"));
    writeln!(input, "[1.0s][info][gc] GC(0) Pause Young (Normal) 9M->8M(34M) 26.000ms").unwrap();
    watcher.metrics_when(COUNT, 1.0);
    drop(stalled);
}

#[test]
fn a_port_in_use_is_an_error() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let (status, _, errors) =
        outcome(crate::support::gcscope().args(["watch", "-", "--listen", &address]));
    assert!(status == 2 && errors.contains(&format!("cannot listen on {address}")), "{errors}");
}

fn promtool(arguments: &[&str], input: &str) {
    let mut command = assert_cmd::Command::new("promtool");
    command
        .current_dir(project_path("docs/prometheus"))
        .args(arguments)
        .write_stdin(input)
        .assert()
        .success();
}

#[test]
#[ignore = "needs promtool"]
fn promtool_accepts_the_metrics_and_the_alert_rules() {
    let mut pages = String::new();
    for name in [
        "g1.log",
        "unified/jdk17-zgc-evac-stall.log",
        "jfr/jdk21-g1-chunks.jfr",
        "openj9/gencon.xml",
    ] {
        let watcher = serving(sample_path(name), &[]);
        watcher.metrics_when("runs_total", 1.0);
        let page = get(&watcher.address(), "/metrics").unwrap();
        promtool(&["check", "metrics"], &page);
        pages += &page;
    }
    promtool(&["check", "rules", "alerts.yml"], "");
    promtool(&["test", "rules", "alerts.test.yml"], "");

    let names_in = |text: &str| -> Vec<String> {
        let words =
            text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
        words.filter_map(|word| word.strip_prefix("gcscope_")).map(str::to_owned).collect()
    };
    let read = |path| fs::read_to_string(project_path(path)).unwrap();
    let (served, manual) = (names_in(&pages), read("docs/watch.md"));
    for name in names_in(&read("docs/prometheus/alerts.yml")) {
        assert!(served.contains(&name), "an alert uses {name}, which is not served");
    }
    for family in
        pages.lines().filter_map(|line| line.strip_prefix("# TYPE gcscope_")?.split(' ').next())
    {
        assert!(manual.contains(&format!("`{family}")), "{family} is not documented");
    }
}

#[test]
#[ignore = "needs Prometheus"]
fn prometheus_scrapes_the_metrics_and_raises_an_alert() {
    let (zgc, directory) =
        (sample_text("unified/jdk17-zgc-evac-stall.log"), tempfile::tempdir().unwrap());
    let next_run = "[0.001s][info][gc] Using Serial\n\
        [9.000s][info][gc] GC(0) Pause Full (Allocation Failure) 9M->8M(34M) 2000.000ms\n";
    let (report, path) = (run_of(&zgc), directory.path().join("gc.log"));
    fs::write(&path, zgc + next_run).unwrap();
    let (watcher, pauses) =
        (serving(&path, &[]), report["pauses"]["count"].as_f64().unwrap() + 1.0);
    watcher.metrics_when(COUNT, pauses);
    let configuration = format!(
        "global: {{scrape_interval: 1s, evaluation_interval: 1s}}\nrule_files: [{:?}]\n\
         scrape_configs: [{{job_name: gcscope, static_configs: [{{targets: ['{}']}}]}}]\n",
        project_path("docs/prometheus/alerts.yml"),
        watcher.address()
    );
    fs::write(directory.path().join("prometheus.yml"), configuration).unwrap();
    let log = directory.path().join("prometheus.log");
    let mut command = Command::new("prometheus");
    command.args([
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        "--web.listen-address=127.0.0.1:0",
    ]);
    command.current_dir(&directory).stdout(Stdio::null()).stderr(fs::File::create(&log).unwrap());
    let _prometheus = Running(command.spawn().unwrap());
    let address = wait_for("Prometheus to listen", || {
        let text = fs::read_to_string(&log).unwrap();
        let rest = text.split_once("\"Listening on\"")?.1.split_once('\n')?.0;
        Some(rest.split_once("address=")?.1.split(' ').next()?.to_owned())
    });

    let query = |expression: &str| {
        let encoded: String = expression.bytes().map(|byte| format!("%{byte:02x}")).collect();
        wait_for(expression, || {
            let reply = get(&address, &format!("/api/v1/query?query={encoded}")).ok()?;
            let reply: Value = serde_json::from_str(&reply).ok()?;
            reply["data"]["result"][0]["value"][1].as_str()?.parse::<f64>().ok()
        })
    };
    assert_eq!(query("gcscope_pause_duration_seconds_count"), pauses);
    assert_near(&report["stalls"]["count"], query("sum(gcscope_stalls_total)"), 0.0);
    let median = query("histogram_quantile(0.5, gcscope_pause_duration_seconds_bucket)") * 1e3;
    assert_near(&report["pauses"]["p50_ms"], median, median / 2.0);
    assert_eq!(query(r#"ALERTS{alertname="GcPauseLong", alertstate="firing"}"#), 1.0);
}
