//! What the tests share: samples, the command, and real runtimes.

pub(crate) mod toolchains;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use gcscope_input::Decoder;
use gcscope_model::{DamageKind, Trace, TraceBuilder};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub(crate) fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub(crate) fn sample_path(name: &str) -> PathBuf {
    project_path("samples").join(name)
}

pub(crate) fn sample(name: &str) -> Vec<u8> {
    fs::read(sample_path(name)).unwrap()
}

pub(crate) fn sample_text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

pub(crate) fn every_sample_run() -> Vec<Trace> {
    gcscope::open([sample_path("")]).load().traces
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(cases) }
}

pub(crate) fn decode_chunks<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Vec<Trace> {
    let mut builder = TraceBuilder::default();
    let mut decoder = Decoder::new(gcscope::formats(), "test", &mut builder);
    for chunk in chunks {
        decoder.feed(chunk, &mut builder);
    }
    decoder.finish(&mut builder);
    builder.finish()
}

pub(crate) fn decode(bytes: impl AsRef<[u8]>) -> Vec<Trace> {
    decode_chunks([bytes.as_ref()])
}

pub(crate) fn gcscope() -> assert_cmd::Command {
    assert_cmd::Command::new(env!("CARGO_BIN_EXE_gcscope"))
}

/// The exit status, standard output and standard error of `command`.
pub(crate) fn outcome(command: &mut assert_cmd::Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub(crate) fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, *content).unwrap();
    }
    archive.into_inner().unwrap()
}

/// The command, under the shell's `ulimit` with each of `limits`.
#[cfg(unix)]
pub(crate) fn gcscope_under(limits: &[&str]) -> assert_cmd::Command {
    let setup = String::from_iter(limits.iter().map(|limit| format!("ulimit {limit} && ")));
    let mut command = assert_cmd::Command::new("sh");
    command.args(["-c", &format!("{setup}exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_gcscope")]);
    command
}

/// `runs` without the fields that say which file and line something came from.
pub(crate) fn without_places(mut runs: Vec<Value>) -> Vec<Value> {
    const PLACES: [&str; 3] = ["file", "line", "offset"];
    fn strip(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(strip),
            Value::Object(fields) => {
                fields
                    .retain(|key, _| !key.contains("position") && !PLACES.contains(&key.as_str()));
                fields.values_mut().for_each(strip);
            }
            _ => {}
        }
    }
    for run in &mut runs {
        strip(run);
        if let Some(fields) = run.as_object_mut() {
            fields.retain(|key, _| key != "sources" && key != "label");
        }
    }
    runs
}

fn runs_printed_by(command: &mut assert_cmd::Command) -> Vec<Value> {
    let output = command.args(["--format", "json"]).assert().success().get_output().stdout.clone();
    serde_json::from_slice::<Value>(&output).unwrap()["runs"].as_array().unwrap().clone()
}

/// The `runs` of the JSON report for these arguments.
pub(crate) fn runs(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<Value> {
    runs_printed_by(gcscope().args(arguments))
}

/// The `runs` of the JSON report for `input` on standard input.
pub(crate) fn runs_of(input: impl AsRef<[u8]>, options: &[&str]) -> Vec<Value> {
    runs_printed_by(gcscope().arg("-").args(options).write_stdin(input.as_ref()))
}

/// The JSON report of the one run in `input`.
#[track_caller]
pub(crate) fn run_of(input: &str) -> Value {
    only(runs_of(input, &[]))
}

pub(crate) fn damage(trace: &Trace) -> Vec<DamageKind> {
    trace.damage.iter().map(|damage| damage.kind).collect()
}

#[track_caller]
pub(crate) fn only<T: std::fmt::Debug>(items: Vec<T>) -> T {
    let [item] = <[T; 1]>::try_from(items)
        .unwrap_or_else(|items| panic!("{} where one was expected", items.len()));
    item
}

/// The kind and count of each entry of a run's `damage` or `incidents`.
pub(crate) fn counts(occurrences: &Value) -> Vec<(&str, u64)> {
    let entries = occurrences.as_array().unwrap().iter();
    entries
        .map(|entry| (entry["kind"].as_str().unwrap(), entry["count"].as_u64().unwrap()))
        .collect()
}

#[track_caller]
pub(crate) fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    let close = found.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance);
    assert!(close, "found {found}, expected {expected} within {tolerance}");
}

/// A JDK to run `workloads/Workload.java` on, in a directory of its own.
pub(crate) struct Jdk {
    home: PathBuf,
    pub(crate) directory: tempfile::TempDir,
}

impl Jdk {
    /// The JDK whose home `JDK<version>_HOME` names.
    pub(crate) fn new(version: u32) -> Self {
        let variable = format!("JDK{version}_HOME");
        let home = std::env::var_os(&variable)
            .unwrap_or_else(|| panic!("set {variable} to a JDK {version}"));
        let jdk = Self { home: home.into(), directory: tempfile::tempdir().unwrap() };
        jdk.run("javac", &["-d", ".", project_path("workloads/Workload.java").to_str().unwrap()]);
        jdk
    }

    /// Runs one of the JDK's tools, with an empty environment, and returns what it printed.
    pub(crate) fn run(&self, tool: &str, arguments: &[&str]) -> String {
        let mut command = Command::new(self.home.join("bin").join(tool));
        let output =
            command.args(arguments).env_clear().current_dir(&self.directory).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(
            output.status.success(),
            "{command:?}\n{printed}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        printed
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }
}
