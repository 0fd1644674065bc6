//! The manual's recipe for Spark, in local mode.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{duckdb, holding, run_in};
use crate::support::{project_path, sample_text};

/// Returns the recipe's status, and what it printed to each stream.
fn submit(directory: &TempDir) -> (Option<i32>, String, String) {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"));
    let spark = variable("SPARK_HOME");
    let programs = Path::new(env!("CARGO_BIN_EXE_gcscope")).parent().unwrap();
    let mut command = Command::new(format!("{spark}/bin/spark-submit"));
    command.current_dir(directory).args(["--master", "local[2]"]);
    command.env("PATH", format!("{}:{}", programs.display(), variable("PATH")));
    command.env("JAVA_HOME", variable("JDK21_HOME")).env("SPARK_LOCAL_IP", "127.0.0.1");
    command.args(["--driver-java-options", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"]);
    for setting in ["ui.enabled=false", "sql.shuffle.partitions=2", "log.level=ERROR"] {
        command.args(["--conf", &format!("spark.{setting}")]);
    }
    command.arg(project_path("examples/spark_fleet.py")).args(["logs", "tables"]);
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code(), out, err)
}

/// The count and the total of each host's pauses in `files`.
fn totals(directory: &TempDir, host: &str, files: &str) -> Vec<Value> {
    let figures = "count(*) AS count, sum(duration_ns) AS total";
    duckdb(
        directory,
        &format!("SELECT {host} AS host, {figures} FROM '{files}' GROUP BY 1 ORDER BY 1"),
    )
}

fn assert_same_as_one_export_of(logs: &TempDir, directory: &TempDir) {
    assert_eq!(run_in(logs, "export logs --format parquet -o one").0, 0);
    let expected = totals(logs, "split_part(file, '/', 2)", "one/pauses.parquet");
    assert_eq!(totals(directory, "host", "tables/pauses/*/*.parquet"), expected);
    assert_eq!(expected.len(), HOSTS.len());
}

/// With dates, with uptimes alone, and with no times at all.
const HOSTS: [(&str, &str); 4] = [
    ("007", "g1.log"),
    ("dated", "unified/jdk21-parallel-churn-utctime.log"),
    ("old", "legacy/jdk8-serial-churn-verbose.log"),
    ("zgc", "unified/jdk21-zgen-churn.log"),
];

/// Each host's log in quarters, of which these are there under these names.
fn fleet(parts: &[(&str, std::ops::Range<usize>)]) -> Vec<(String, Vec<u8>)> {
    let of_host = |(host, sample): (&'static str, &str)| {
        let log = sample_text(sample);
        let lines = Vec::from_iter(log.split_inclusive('\n'));
        Vec::from_iter(parts.iter().map(|(name, quarters)| {
            let [from, to] = [quarters.start, quarters.end].map(|it| it * lines.len() / 4);
            (format!("logs/{host}/{name}"), lines[from..to].concat().into_bytes())
        }))
    };
    HOSTS.into_iter().flat_map(of_host).collect()
}

#[test]
#[ignore = "needs Spark and DuckDB"]
fn spark_counts_each_pause_once_as_logs_grow_and_rotate() {
    let directory = holding(&fleet(&[("gc.log.0", 0..1), ("gc.log", 1..2)]));
    let (status, out, err) = submit(&directory);
    assert!(status == Some(0) && out.contains("|007 "), "{out}{err}");
    assert_same_as_one_export_of(&directory, &directory);

    // The live file has grown and been rotated. All hosts but one have lost their oldest part.
    for (name, content) in fleet(&[("gc.log.1", 1..3), ("gc.log", 3..4)]) {
        fs::write(directory.path().join(name), content).unwrap();
    }
    for (host, _) in &HOSTS[..3] {
        fs::remove_file(directory.path().join(format!("logs/{host}/gc.log.0"))).unwrap();
    }
    fs::create_dir(directory.path().join("logs/silent")).unwrap();
    let (status, out, err) = submit(&directory);
    assert!(status == Some(1) && format!("{out}{err}").contains("silent failed"), "{out}{err}");
    assert_same_as_one_export_of(&holding(&fleet(&[("gc.log", 0..4)])), &directory);

    let ids = "SELECT count(DISTINCT run_id) AS ids FROM 'tables/pauses/*/*.parquet'";
    assert_eq!(duckdb(&directory, &format!("{ids} WHERE host = 'zgc'")), [json!({"ids": 1})]);
    let runs = "SELECT count(DISTINCT host) AS hosts FROM 'tables/runs/*.parquet'";
    assert_eq!(duckdb(&directory, runs), [json!({"hosts": HOSTS.len()})]);
}
