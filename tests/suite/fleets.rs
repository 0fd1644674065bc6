//! Tables of many runs, and their ranking.

mod bounds;
mod growth;
mod patterns;
mod scale;
mod spark;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{gcscope, gzip, only, outcome, project_path, runs, sample, sample_path};

const TABLES: [&str; 8] =
    ["runs", "cycles", "pauses", "phases", "heap", "work", "findings", "counters"];

/// A directory with these files.
fn holding(files: &[(impl AsRef<str>, Vec<u8>)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = directory.path().join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    directory
}

fn run_in(directory: impl AsRef<Path>, arguments: &str) -> (i32, String, String) {
    outcome(gcscope().current_dir(directory).args(arguments.split(' ')))
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn rows(directory: impl AsRef<Path>, arguments: &str) -> Vec<Value> {
    let (status, out, err) = run_in(directory, &format!("export --format jsonl {arguments}"));
    assert_eq!(status, 0, "{err}");
    json_lines(&out)
}

fn names_in(directory: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(directory).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// A Serial log of a minute, with ten pauses of `millis` each.
fn steady_log(millis: u32) -> Vec<u8> {
    let pause = |id| {
        let uptime = 6 * (id + 1);
        format!(
            "[{uptime}.000s][info][gc] GC({id}) Pause Young (Allocation Failure) 6M->2M(48M) {millis}.000ms\n"
        )
    };
    let pauses: String = (0..10).map(pause).collect();
    format!("[0.000s][info][gc] Using Serial\n{pauses}").into_bytes()
}

/// The name and type of each column that the manual gives `table`.
fn documented(table: &str) -> Vec<(String, String)> {
    let manual = fs::read_to_string(project_path("docs/tables.md")).unwrap();
    let section = manual.split("\n### ").find(|text| text.lines().next() == Some(table)).unwrap();
    let mut columns = vec![("run_id".to_owned(), "text".to_owned())];
    for row in section.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        let names = cells[1].split(", ").map(|name| name.trim_matches('`').to_owned());
        columns.extend(names.map(|name| (name, cells[2].to_owned())));
    }
    columns
}

#[test]
fn the_manual_lists_every_column_with_its_type() {
    let all = rows(project_path(""), "samples");
    for table in TABLES {
        let columns = documented(table);
        let names: Vec<&str> = columns.iter().map(|(name, _)| name.as_str()).collect();
        let (_, csv, _) =
            run_in(sample_path(""), &format!("export g1.log --format csv --table {table}"));
        assert_eq!(csv.lines().next().unwrap(), names.join(","));
        let own: Vec<_> = all.iter().filter(|row| row["table"] == table).collect();
        assert!(own[0].as_object().unwrap().keys().skip(1).eq(&names));
        for (name, kind) in &columns {
            let fits = match kind.as_str() {
                "integer" => Value::is_i64,
                "real" => Value::is_f64,
                "boolean" => Value::is_boolean,
                "map" => Value::is_object,
                _ => Value::is_string,
            };
            assert!(own.iter().all(|row| row[name].is_null() || fits(&row[name])), "{name}");
        }
    }
}

#[test]
fn tables_agree_with_the_report_and_unknown_is_null() {
    let (all, reports) = (rows(project_path(""), "samples"), runs([sample_path("")]));
    let exported: Vec<_> = all.iter().filter(|row| row["table"] == "runs").collect();
    assert_eq!(exported.len(), reports.len());
    assert!(exported.iter().any(|run| run["pause_count"].is_null()));
    for (run, report) in exported.iter().zip(&reports) {
        let of = |table| {
            all.iter().filter(move |row| row["table"] == table && row["run_id"] == run["run_id"])
        };
        assert_eq!(run["collector"], report["collector"]);
        assert_eq!(run["pause_count"], report["pauses"]["count"]);
        assert_eq!(run["throughput"], report["pauses"]["throughput"]);
        assert_eq!(
            run["time"].is_null() && run["local_time"].is_null(),
            report["start_time"].is_null()
        );
        let total: i64 = of("pauses").map(|pause| pause["duration_ns"].as_i64().unwrap()).sum();
        assert_eq!(
            total,
            (report["pauses"]["total_ms"].as_f64().unwrap_or(0.0) * 1e6).round() as i64
        );
        let packets = of("work").filter(|packet| packet["depth"] == 0).count() as u64;
        assert_eq!(packets, report["work"]["packets"].as_u64().unwrap_or(0));
        let findings = report["findings"].as_array().unwrap().iter();
        assert!(of("findings").map(|row| &row["id"]).eq(findings.map(|finding| &finding["id"])));
    }
}

#[test]
fn figures_from_part_of_a_run_are_qualified() {
    let idle = [steady_log(10), b"[600.000s][info][gc,heap,exit] Heap\n".to_vec()].concat();
    let files = [("idle.log", idle), ("batched.xml", sample("openj9/metronome.xml"))];
    let directory = holding(&files);
    let idle = only(rows(&directory, "idle.log --table runs"));
    let share = idle["allocation_measured_share"].as_f64().unwrap();
    assert!((0.09..=0.1).contains(&share), "{idle}");
    assert_eq!(idle["batched_pause_count"], Value::Null);

    let batched = only(rows(&directory, "batched.xml --table runs"));
    assert_eq!(
        (&batched["pause_count"], &batched["batched_pause_count"]),
        (&json!(3), &json!(120))
    );
    let ranking = run_in(&directory, ". --format markdown").1;
    let row = ranking.lines().find(|line| line.contains("| metronome |")).unwrap();
    assert!(row.contains("| ? | ? | 90.0 ms |"), "{ranking}");
}

#[test]
fn a_run_id_depends_on_the_run_alone() {
    let files =
        [("a.log", steady_log(5)), ("b.log", steady_log(6)), ("x/c.gz", gzip(&steady_log(5)))];
    let directory = holding(&files);
    let ids = |inputs: &str| {
        let runs = rows(&directory, &format!("--table runs {inputs}"));
        Vec::from_iter(runs.iter().map(|run| run["run_id"].as_str().unwrap().to_owned()))
    };
    let both = ids("a.log b.log");
    // Exports that users already hold have ids made this way.
    assert_eq!(both[0], "438140a22bbb3b0e6e8a2d48904dc31d");
    assert_ne!(both[0], both[1]);
    assert!(ids("b.log x --label host=other").iter().eq(both.iter().rev()));

    let mut piped = gcscope();
    piped
        .current_dir(&directory)
        .args(["export", "a.log", "-", "--format", "jsonl", "--table", "runs"]);
    let (_, out, notes) = outcome(piped.write_stdin(steady_log(5)));
    assert!(out.lines().count() == 1 && notes.contains("the same run as a.log"), "{notes}");
}

#[test]
fn neither_threads_nor_memory_change_what_is_read() {
    let load = |threads: usize, kept_bytes| {
        let inputs = [sample_path(""), project_path("Cargo.toml")];
        let loaded = gcscope::open(inputs)
            .threads(threads.try_into().unwrap())
            .keep_bytes(kept_bytes)
            .load();
        (loaded.traces, loaded.notes, loaded.errors.len())
    };
    let expected = load(1, u64::MAX);
    assert!(expected.0.iter().any(|trace| trace.sources.len() == 4));
    assert!(load(7, 0) == expected && load(2, 300_000) == expected);
}

#[test]
fn the_gates_decide_the_same_on_any_number_of_threads() {
    let names = ["a/1.log", "a/2.log", "a/3.log", "b/1.log", "b/2.log", "b/3.log"];
    let logs = [100, 101, 102, 300, 301, 302].map(steady_log);
    let directory = holding(&Vec::from_iter(names.into_iter().zip(logs)));
    for gate in ["check a b --max-pause 200ms", "compare --base a --new b"] {
        let [one, many] = [1, 4].map(|jobs| run_in(&directory, &format!("{gate} -j {jobs}")));
        assert_eq!((one.0, &one), (1, &many), "{gate}");
    }
}

#[test]
fn copies_are_found_even_when_nothing_is_kept_in_memory() {
    let directory = holding(&[("a/gc.log", sample("g1.log")), ("b/gc.log", sample("g1.log"))]);
    let index = gcscope::open([&directory]).keep_bytes(0).index();
    assert_eq!(index.runs(), 1);
    assert!(only(index.load().notes).contains("all of it is also in"));
}

#[test]
fn a_bad_file_is_reported_and_the_rest_are_exported() {
    let junk: Vec<String> = (0..9).map(|number| format!("logs/junk{number}")).collect();
    let mut files = Vec::from_iter(junk.iter().map(|name| (name.as_str(), b"hello\n".to_vec())));
    files.push(("logs/gc.log", steady_log(5)));
    let directory = holding(&files);
    let (status, _, err) = run_in(&directory, "export missing.log logs --format csv -o new/out");
    assert!(status == 2 && err.contains("error: missing.log"), "{err}");
    assert!(junk.iter().all(|name| err.contains(&name[5..])), "{err}");
    let pauses = fs::read_to_string(directory.path().join("new/out/pauses.csv")).unwrap();
    assert_eq!(pauses.lines().count(), 11);
}

#[test]
fn an_export_replaces_only_its_own_files_and_only_if_it_succeeds() {
    let old = || b"old".to_vec();
    let directory =
        holding(&[("gc.log", steady_log(5)), ("out/mine", old()), ("out/runs.csv", old())]);
    let (out, read) = (directory.path().join("out"), |path| fs::read(path).unwrap());
    let before = names_in(&out);
    assert_eq!(run_in(&directory, "export missing.log --format csv -o out").0, 2);
    assert_eq!(run_in(&directory, "export missing.log --format csv -o never").0, 2);
    assert_eq!((names_in(&out), read(out.join("runs.csv"))), (before, old()));
    assert_eq!(names_in(directory.path()).len(), 2);

    assert_eq!(run_in(&directory, "export . --format csv -o out").0, 0);
    assert_eq!(names_in(&out).len(), TABLES.len() + 1);
    assert_eq!(read(out.join("mine")), old());
    assert!(read(out.join("runs.csv")).starts_with(b"run_id,"));

    fs::write(out.join("heap.csv"), steady_log(6)).unwrap();
    for options in ["--format csv -o out", "--table heap -o out/heap.csv"] {
        let (status, _, err) = run_in(&directory, &format!("export out {options}"));
        assert!(status == 2 && err.contains("would overwrite an input"), "{err}");
    }
    assert_eq!(read(out.join("heap.csv")), steady_log(6));
    assert_eq!(names_in(&out).len(), TABLES.len() + 1);
}

#[test]
fn the_name_of_the_output_decides_between_a_file_and_a_directory() {
    let directory = holding(&[("gc.log", steady_log(5))]);
    let export = |options: &str| run_in(&directory, &format!("export gc.log {options}"));
    for (options, name, is_directory) in [
        ("", "a.parquet", true),
        ("", "a.csv", true),
        ("", "a.jsonl", false),
        ("", "b.jsonl/", true),
        ("--format jsonl ", "b", true),
        ("--table pauses ", "b.parquet", false),
        ("--table pauses ", "b.csv.gz", false),
    ] {
        assert_eq!(export(&format!("{options}-o {name}")).0, 0);
        assert_eq!(directory.path().join(name).is_dir(), is_directory, "{name}");
    }
    let stream = fs::read_to_string(directory.path().join("a.jsonl")).unwrap();
    assert_eq!(export("--format jsonl -o -").1, stream);
    for options in ["--format csv -o -", "-o b.parquet", "-o c.csv.gz"] {
        assert!(export(options).2.contains("--table pauses"), "{options}");
    }
    for options in
        ["-o d.csv --label a=1 --label a=2", "-o d.csv --label a", "-o d.json --label a=1"]
    {
        assert_eq!(export(options).0, 2, "{options}");
    }
}

#[test]
fn a_file_name_cannot_become_a_formula() {
    let directory = holding(&[("=cmd().log", steady_log(5))]);
    let (_, csv, _) =
        run_in(&directory, "export =cmd().log --format csv --table runs --label a==1");
    assert!(csv.contains(r#","{""a"":""=1""}","'=cmd().log","#), "{csv}");
}

#[test]
fn many_runs_are_ranked_worst_first_and_the_unknown_are_not_called_healthy() {
    let directory = holding(&[
        ("a-calm", steady_log(1)),
        ("b-busier", steady_log(3)),
        ("c-unknown", sample("unified/jdk21-zgen-sysgc-plain.log")),
        ("d-failing", sample("g1.log")),
    ]);
    for format in ["text", "markdown"] {
        let (status, out, notes) = run_in(&directory, &format!(". --format {format}"));
        let line = |name| out.lines().enumerate().find(|(_, line)| line.contains(name)).unwrap();
        let lines = ["d-failing", "c-unknown", "b-busier", "a-calm"].map(line);
        assert!(status == 0 && lines.is_sorted() && notes.contains("--full"), "{out}");
        assert!(lines[1].1.contains(" ? ") && !lines[1].1.contains("no problem"), "{out}");
        assert!(!out.contains("Run 1 of"));
        let (_, full, _) = run_in(&directory, &format!(". --full --format {format}"));
        assert!(full.starts_with(&out) && full.contains("Run 4 of 4"), "{full}");
    }
    assert!(runs([directory.path()])[0]["sources"][0].as_str().unwrap().ends_with("a-calm"));
    let (_, few, _) = run_in(&directory, "a-calm b-busier");
    assert!(few.starts_with("2 runs, worst first") && few.contains("Run 2 of 2"), "{few}");
    assert!(run_in(&directory, ". --format text -o a-calm").2.contains("would overwrite an input"));
}

fn duckdb(directory: &TempDir, sql: &str) -> Vec<Value> {
    let mut command = Command::new("duckdb");
    let output = command.current_dir(directory).args(["-json", "-c", sql]).output().unwrap();
    assert!(output.status.success(), "{sql}\n{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs DuckDB"]
fn duckdb_finds_the_same_rows_and_the_documented_types_in_all_three_formats() {
    // Enough packets for a second row group.
    let packet = |at| format!("WORK,B,7,{at}0,5,1\nroots,meta,7,{at}1,0,{at}\nWORK,E,7,{at}2,5\n");
    let capture =
        format!("GC,B,7,1\n{}GC,E,7,999999\n", String::from_iter((1..70_000).map(packet)));
    let directory = holding(&[("big.log", capture.into_bytes())]);
    for format in ["parquet", "csv", "jsonl"] {
        let mut command = gcscope();
        command
            .current_dir(&directory)
            .args(["export", "big.log", "--format", format, "-o", "out"]);
        command.arg(sample_path("")).args(["--label", "a=\"é\", b", "--label", "c="]).unwrap();
    }
    for table in TABLES {
        let sql_type = |kind: &str| match kind {
            "integer" => "BIGINT",
            "real" => "DOUBLE",
            "boolean" => "BOOLEAN",
            "timestamp" => "TIMESTAMP WITH TIME ZONE",
            "map" => "MAP(VARCHAR, VARCHAR)",
            _ => "VARCHAR",
        };
        let columns = documented(table);
        let described = duckdb(&directory, &format!("FROM (DESCRIBE FROM 'out/{table}.parquet')"));
        let described = described.iter().map(|own| json!([own["column_name"], own["column_type"]]));
        assert!(described.eq(columns.iter().map(|(name, kind)| json!([name, sql_type(kind)]))));

        let listed = |each: &dyn Fn(&str, &str) -> String| {
            Vec::from_iter(columns.iter().map(|(name, kind)| each(name, kind))).join(", ")
        };
        let types = listed(&|name, kind| format!("'{name}': '{}'", sql_type(kind)));
        let from_csv = listed(&|name, kind| match kind {
            "map" => format!("\"{name}\"::JSON::{}", sql_type(kind)),
            "text" => format!("regexp_replace(\"{name}\", '(^|;)''(\\s*[-=+@])', '\\1\\2', 'g')"),
            _ => format!("\"{name}\"::{}", sql_type(kind)),
        });
        let parquet = format!("FROM 'out/{table}.parquet'");
        for other in [
            format!("FROM read_json('out/{table}.jsonl', columns = {{{types}}})"),
            format!(
                "SELECT {from_csv} FROM read_csv('out/{table}.csv', all_varchar = true, allow_quoted_nulls = false)"
            ),
        ] {
            let differences =
                format!("({parquet} EXCEPT ALL {other}) UNION ALL ({other} EXCEPT ALL {parquet})");
            let count = format!("SELECT count(*) AS differences FROM ({differences})");
            assert_eq!(duckdb(&directory, &count), [json!({"differences": 0})], "{other}");
        }
        assert_eq!(duckdb(&directory, &format!("SELECT 1 {parquet} LIMIT 1")).len(), 1, "{table}");
    }
}

#[test]
#[ignore = "needs DuckDB"]
fn the_manuals_queries_find_the_worst_host_and_the_regression() {
    let hosts = [("a", "1.3", 10), ("b", "1.3", 30), ("c", "1.4", 20), ("d", "1.4", 60)];
    let mut logs = Vec::from_iter(hosts.map(|(host, _, millis)| (host, steady_log(millis))));
    logs.push(("failing", sample("g1.log")));
    let directory = holding(&logs);
    let export = |host: &str, release: &str| {
        let labels = format!("--label host={host} --label release={release}");
        let arguments = format!("export {host} --format parquet -o fleet/{host} {labels}");
        assert_eq!(run_in(&directory, &arguments).0, 0);
    };
    hosts.iter().for_each(|(host, release, _)| export(host, release));
    let manual = fs::read_to_string(project_path("docs/fleets.md")).unwrap();
    let queries = manual.split("```sql").skip(1).map(|rest| rest.split("```").next().unwrap());
    let [worst, regression, causes] = Vec::from_iter(queries).try_into().unwrap();

    let worst = duckdb(&directory, worst);
    assert!(worst.iter().map(|row| &row["host"]).eq(&["d", "b", "c", "a"].map(Value::from)));
    assert_eq!((&worst[0]["paused_percent"], &worst[0]["longest_ms"]), (&json!(1.0), &json!(60.0)));
    let newest = json!({"release": "1.4", "runs": 2, "p99_ms": 40.0, "change_percent": 100.0});
    assert_eq!(duckdb(&directory, regression)[1], newest);
    export("failing", "1.4");
    assert!(duckdb(&directory, causes).iter().any(|row| row["runs"] == 1));
}
