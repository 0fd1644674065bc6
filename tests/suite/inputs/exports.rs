//! Exports of log services, in their shapes and orders. Each must give the clean file's result.

use serde_json::{Value, json};

use super::{TEXTS, utf16};
use crate::support::{counts, gcscope, only, outcome, runs_of, sample_text, without_places};

/// A line of a log, the pod that wrote it, and the millisecond in which it was received.
#[derive(Clone, Copy)]
struct Row<'a> {
    line: &'a str,
    pod: &'a str,
    millis: usize,
}

impl Row<'_> {
    fn time(&self) -> String {
        format!("2026-03-01T12:00:{:02}.{:03}Z", self.millis / 1000, self.millis % 1000)
    }
}

/// Three lines share each millisecond.
fn rows<'a>(log: &'a str, pod: &'a str) -> Vec<Row<'a>> {
    log.lines().enumerate().map(|(index, line)| Row { line, pod, millis: index / 3 }).collect()
}

fn escaped(json: String) -> String {
    json.replace('<', "\\u003c").replace('>', "\\u003e").replace('/', "\\/").replace('=', "\\u003D")
}

fn forms(rows: &[Row<'_>]) -> Vec<(&'static str, String)> {
    let all = |record: &dyn Fn(&Row<'_>) -> Value| Value::from_iter(rows.iter().map(record));
    let pretty = |value: Value| escaped(format!("{value:#}"));
    let lines = |record: &dyn Fn(&Row<'_>) -> Value| {
        escaped(rows.iter().map(|row| format!("{}\n", record(row))).collect())
    };
    let table = |header: &str, row: &dyn Fn(&Row<'_>, String) -> String| {
        let quoted = |it: &Row<'_>| row(it, format!("\"{}\"", it.line.replace('"', "\"\"")));
        String::from_iter([header.to_owned()].into_iter().chain(rows.iter().map(quoted)))
    };
    let mut pods = Vec::from_iter(rows.iter().map(|row| row.pod));
    pods.sort_unstable();
    pods.dedup();
    let of_pod = |pod| rows.iter().filter(move |row| row.pod == pod);
    let loki = pods.iter().map(|&pod| {
        let values =
            of_pod(pod).map(|row| json!([format!("1772366400{:06}000", row.millis), row.line]));
        json!({"stream": {"pod": pod, "level": "info"}, "values": Value::from_iter(values)})
    });
    let telemetry = pods.iter().map(|&pod| {
        let records = of_pod(pod).map(|row| json!({"timeUnixNano": row.millis.to_string(), "body": {"stringValue": row.line}}));
        json!({
            "resource": {"attributes": [{"key": "k8s.pod.name", "value": {"stringValue": pod}}]},
            "scopeLogs": [{"logRecords": Value::from_iter(records)}],
        })
    });
    let text = |head: &str, row: &dyn Fn(&Row<'_>) -> String| {
        String::from_iter([head.to_owned()].into_iter().chain(rows.iter().map(|it| row(it) + "\n")))
    };
    let epoch = |row: &Row<'_>| 1_772_366_400_000 + row.millis;
    let logfmt = |row: &Row<'_>| {
        format!(
            "time={} level=info pod={} token=hunter2 msg={}",
            row.time(),
            row.pod,
            json!(row.line)
        )
    };
    let kubernetes = |row: &Row<'_>| json!({"pod": {"name": row.pod}});
    vec![
        ("logcli", lines(&|row| json!({"labels": {"pod": row.pod}, "line": row.line, "timestamp": row.time()}))),
        ("Loki", json!({"data": {"result": Value::from_iter(loki)}}).to_string()),
        ("Cloud Logging", pretty(all(&|row| json!({"resource": {"labels": {"pod_name": row.pod}}, "textPayload": row.line, "timestamp": row.time()})))),
        ("CloudWatch", pretty(json!({"events": all(&|row| json!({"logStreamName": row.pod, "timestamp": row.millis, "message": row.line}))}))),
        ("CloudWatch Insights, of Fluent Bit", pretty(json!({"results": all(&|row| json!([
            {"field": "@timestamp", "value": row.time()},
            {"field": "@message", "value": json!({"log": row.line, "kubernetes": kubernetes(row)}).to_string()},
        ]))}))),
        ("Elasticsearch", json!({"hits": {"hits": all(&|row| json!({"_source": {"@timestamp": row.time(), "message": row.line, "kubernetes": kubernetes(row)}}))}}).to_string()),
        ("Splunk", lines(&|row| json!({"preview": false, "result": {"_raw": row.line, "_time": row.time(), "host": row.pod}}))),
        ("Datadog", pretty(json!({"data": all(&|row| json!({"attributes": {"host": row.pod, "tags": ["env:prod"], "message": row.line, "timestamp": row.time()}}))}))),
        ("Azure", pretty(json!({"tables": [{
            "columns": [{"name": "PodName"}, {"name": "LogMessage"}, {"name": "TimeGenerated"}],
            "rows": all(&|row| json!([row.pod, row.line, row.time()])),
        }]}))),
        ("OpenTelemetry", json!({"resourceLogs": Value::from_iter(telemetry)}).to_string()),
        ("journalctl -o json-pretty", rows.iter().map(|row| pretty(json!({"__REALTIME_TIMESTAMP": row.millis.to_string(), "_HOSTNAME": row.pod, "MESSAGE": row.line.as_bytes()})) + "\n").collect()),
        ("Kibana", table("\"@timestamp\",\"kubernetes.pod.name\",message\r\n", &|row, line| {
            format!("\"Mar 1, 2026 @ {}\",{},{line}\r\n", &row.time()[11..23], row.pod)
        })),
        ("Sumo Logic", table("_messagetimems,_raw,_sourcecategory,_sourcename\n", &|row, line| format!("{},{line},prod,{}\n", epoch(row), row.pod))),
        ("logfmt", text("", &logfmt)),
        ("logfmt in JSON", lines(&|row| json!({"line": logfmt(row)}))),
        ("fields after the message", text("", &|row| format!("{} pod={} token=hunter2 ts={}", row.line, row.pod, row.time()))),
        ("CloudWatch's table", text("-----\n| timestamp | message | logStreamName |\n|---|---|---|\n", &|row| format!("| {} | {:<200} | {} |", epoch(row), row.line, row.pod))),
        ("a table without a header", text("", &|row| format!("| {} | {} | {} |", epoch(row), row.pod, row.line))),
        ("the AWS CLI's text", text("", &|row| format!("EVENTS\t39{:032}\t1772366409000\t{}\t{}\t{}", row.millis, row.pod, row.line, epoch(row)))),
        ("a spreadsheet", table("\u{feff}GC lines\n\nContent;Host;Date\n", &|row, line| format!("{line};{};{}\n", row.pod, row.time()))),
    ]
}

#[test]
fn every_export_gives_each_pods_clean_result_in_either_order() {
    let logs = [TEXTS[0], "unified/jdk11-serial-leak.log"].map(sample_text);
    let clean = without_places(logs.iter().flat_map(|log| runs_of(log, &[])).collect());
    let mut rows = [rows(&logs[0], "a-1"), rows(&logs[1], "b-1")].concat();
    rows.sort_by_key(|row| row.millis);
    for order in ["oldest first", "newest first"] {
        for (form, text) in forms(&rows) {
            let mut found = runs_of(text, &[]);
            found.sort_by_key(|run| run["label"].to_string());
            assert_eq!(found[0]["label"], "a-1", "{form}");
            assert!(without_places(found) == clean, "{form}, {order}");
        }
        rows.reverse();
    }
}

#[test]
fn records_are_put_in_order_by_their_times() {
    let log = sample_text("unified/jdk11-serial-leak.log");
    let clean = without_places(runs_of(&log, &[]));
    let keys: [fn(usize) -> usize; 2] = [|millis| usize::MAX - millis, |millis| millis * 37 % 1009];
    for key in keys {
        let mut rows = rows(&log, "a-1");
        rows.sort_by_key(|row| key(row.millis));
        for (form, text) in forms(&rows) {
            assert!(without_places(runs_of(text, &[])) == clean, "{form}");
        }
    }
}

#[test]
fn a_log_that_is_newest_first_is_one_run() {
    for name in [TEXTS[0], TEXTS[1], TEXTS[2], "g1.log", "unified/jdk21-zgen-sysgc-plain.log"] {
        let log = sample_text(name);
        let reversed: String = log.lines().rev().flat_map(|line| [line, "\n"]).collect();
        assert!(
            without_places(runs_of(reversed, &[])) == without_places(runs_of(&log, &[])),
            "{name}"
        );
    }
}

#[test]
fn grafanas_text_keeps_its_first_row_and_is_ordered_by_its_times() {
    for name in ["legacy/jdk8-serial-churn-verbose.log", "legacy/jdk8-g1-details.log"] {
        let log = sample_text(name);
        let mut text = "Common labels: {\"app\":\"shop\"}\nLine limit: 1000\n\n\n".to_owned();
        for row in rows(&log, "").iter().rev() {
            text += &format!("{}\t{}\t{}\n", 1_772_366_400_000 + row.millis, row.time(), row.line);
        }
        assert!(without_places(runs_of(text, &[])) == without_places(runs_of(&log, &[])), "{name}");
    }
}

#[test]
fn rows_are_read_although_their_quotes_are_not_escaped_and_the_program_speaks_first() {
    let log = "Loading a class\n".repeat(300) + &sample_text("legacy/jdk8-g1-humongous-plain.log");
    for (head, row) in [
        ("", "time=2026-03-01T12:00:00Z pod=a msg=\"LINE\""),
        ("", "shop-0 app level=info msg=\"LINE\" caller=main.go:7"),
        ("", "EVENTS\t1772366401000\tLINE\t1772366400000"),
        ("| timestamp | message |\n", "| 1772366400000 | LINE |"),
    ] {
        let rows = String::from_iter(log.lines().map(|line| row.replace("LINE", line) + "\n"));
        let found = runs_of(format!("{head}{rows}"), &[]);
        assert!(without_places(found) == without_places(runs_of(&log, &[])), "{row}");
    }
}

#[test]
fn only_what_names_the_process_in_a_prefix_is_its_label() {
    let log = sample_text("unified/jdk11-serial-leak.log");
    for (prefix, label) in [
        (r#"2026-03-01T12:00:00Z {pod="a", token="hunter2"}"#, "a"),
        (r#"{note="my hunter2 key", pod="a"}"#, "a"),
        (r#"{"token":"hunter2","pod":"a"}"#, "a"),
        (r#"{"token": "hunter2", "pod": "a"}"#, "a"),
        ("host=a request=hunter2-NUMBER", "a"),
        ("[a] password: Basic hunter2", "a password"),
        ("a https://me:hunter2@example.org", "a https"),
    ] {
        let prefixed = |(index, line): (usize, &str)| {
            format!("{} {line}\n", prefix.replace("NUMBER", &index.to_string()))
        };
        let runs = runs_of(String::from_iter(log.lines().enumerate().map(prefixed)), &[]);
        assert_eq!(only(runs.clone())["label"], label, "{prefix}");
        assert!(without_places(runs) == without_places(runs_of(&log, &[])), "{prefix}");
    }
}

#[test]
fn a_message_is_found_whatever_its_field_is_called() {
    let log = sample_text(TEXTS[0]);
    let clean = without_places(runs_of(&log, &[]));
    let records = Value::from_iter(log.lines().map(|line| json!({"message": "gc", "zeile": line})));
    let cells: String =
        log.lines().map(|line| format!("7,\"{}\"\n", line.replace('"', "\"\""))).collect();
    for (form, bytes) in [
        ("JSON", records.to_string().into_bytes()),
        ("JSON in UTF-16", utf16(&format!("{records:#}"), u16::to_le_bytes)),
        ("strings", Value::from_iter(log.lines()).to_string().into()),
        ("one message", json!({"message": log}).to_string().into()),
        ("CSV", format!("nummer,zeile\n{cells}").into()),
        ("CSV under a title", format!("GC lines,\n,\nnummer,zeile\n{cells}").into()),
        ("CSV without a header", cells.into()),
    ] {
        assert!(without_places(runs_of(bytes, &[])) == clean, "{form}");
    }
}

#[test]
fn a_log_whose_every_line_came_twice_counts_once() {
    for name in TEXTS.into_iter().chain(["legacy/jdk8-serial-churn-verbose.log"]) {
        let log = sample_text(name);
        let clean = without_places(runs_of(&log, &[]));
        let lines = || log.lines().flat_map(|line| [line; 2]);
        for doubled in
            [Vec::from_iter(lines()).join("\n") + "\n", Value::from_iter(lines()).to_string()]
        {
            assert!(without_places(runs_of(doubled, &[])) == clean, "{name}");
        }
    }
}

#[test]
fn a_programs_own_json_or_table_costs_no_line_of_the_log_after_it() {
    let log = sample_text("g1.log");
    for front in ["{\n  \"message\": \"up\"\n}\n", "time,message\n1,up\n", "host=db msg=\"up\"\n"] {
        assert!(
            without_places(runs_of(format!("{front}{log}"), &[]))
                == without_places(runs_of(&log, &[])),
            "{front}"
        );
    }
}

#[test]
fn positions_are_lines_of_the_export() {
    let log = sample_text("g1.log");
    for (form, text) in
        forms(&rows(&log, "a-1")).into_iter().filter(|(form, _)| !form.starts_with("journal"))
    {
        let line = only(runs_of(&text, &[]))["pauses"]["longest"][0]["position"]["line"].take();
        let found = text.lines().nth(line.as_u64().unwrap() as usize - 1).unwrap();
        assert!(found.contains("96.535ms"), "{form}");
    }
}

#[test]
fn a_cut_export_gives_what_it_holds_and_says_so() {
    let log = sample_text("g1.log");
    let text =
        format!("{:#}", Value::from_iter(log.lines().map(|line| json!({"textPayload": line}))));
    let half = &text[..text.len() / 2];
    let run = only(runs_of(half, &[]));
    assert!((20..60).contains(&run["pauses"]["count"].as_u64().unwrap()));
    assert!(counts(&run["damage"]).contains(&("unreadable-input", 1)));
    assert!(outcome(gcscope().arg("-").write_stdin(half)).2.contains("the JSON is cut short"));
}
