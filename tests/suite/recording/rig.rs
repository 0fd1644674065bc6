//! A directory with the programs of `workloads/probes`, and ways to record them.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use gcscope_capture::{Decoder, EndReason, ExitStatus, Flaw, Process, Record};

use crate::support::project_path;

pub(crate) const NOBODY: &str = "setpriv --reuid=65534 --regid=65534 --clear-groups";

/// Each test has its own copies of the programs, so that no test's probes are another's.
pub(crate) struct Rig(tempfile::TempDir);

impl Rig {
    pub(crate) fn empty() -> Self {
        let rig = Self(tempfile::tempdir().unwrap());
        fs::set_permissions(rig.0.path(), Permissions::from_mode(0o777)).unwrap();
        rig
    }

    pub(crate) fn new() -> Self {
        let rig = Self::empty();
        rig.build("subject", "-o subject");
        rig
    }

    pub(crate) fn build(&self, source: &str, flags: &str) {
        let source = project_path(&format!("workloads/probes/{source}.c"));
        self.succeed(&format!("cc -O2 -Wall -Wextra -Werror '{}' {flags}", source.display()));
    }

    /// Puts gcscope where any user can run it, as `./gcscope`.
    pub(crate) fn share_gcscope(&self) {
        self.succeed(r#"cp "$(command -v gcscope)" gcscope"#);
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Starts a line of shell, which finds `gcscope` on its path, in a process group of its own.
    pub(crate) fn start(&self, line: &str) -> Running {
        let built = PathBuf::from(env!("CARGO_BIN_EXE_gcscope"));
        let path =
            format!("{}:{}", built.parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell
            .args(["-c", line])
            .current_dir(&self.0)
            .env("PATH", path)
            .env_remove("SUDO_UID")
            .env_remove("JAVA_HOME");
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = shell.spawn().unwrap();
        Running { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    /// The status, standard output and standard error of a line of shell.
    pub(crate) fn run(&self, line: &str) -> (i32, String, String) {
        self.start(line).finish()
    }

    #[track_caller]
    pub(crate) fn succeed(&self, line: &str) -> String {
        let (status, output, errors) = self.run(line);
        assert_eq!(status, 0, "{line}\n{output}{errors}");
        output
    }

    /// Runs `gcscope record` with these arguments, to a capture that must be whole.
    #[track_caller]
    pub(crate) fn record(&self, arguments: &str) -> Capture {
        self.succeed(&format!("gcscope record -q -o out.gcs {arguments}"));
        let capture = self.capture();
        assert_eq!((&capture.flaws[..], capture.lost), (&[][..], 0));
        capture
    }

    /// Starts `gcscope record`, and returns once it is recording.
    pub(crate) fn start_recorder(&self, arguments: &str) -> Running {
        let _ = fs::remove_file(self.path("out.gcs"));
        let mut recorder = self.start(&format!("exec gcscope record -q -o out.gcs {arguments}"));
        wait_until(|| {
            self.path("out.gcs").exists() || recorder.child.try_wait().unwrap().is_some()
        });
        assert!(self.path("out.gcs").exists(), "{:?}", recorder.finish());
        recorder
    }

    /// What is in `out.gcs` so far.
    pub(crate) fn capture(&self) -> Capture {
        Capture::of(&fs::read(self.path("out.gcs")).unwrap())
    }
}

/// Its whole process group is killed when it is dropped.
pub(crate) struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Running {
    pub(crate) fn pid(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    /// Waits for the step `wait`, and returns the pid that it prints.
    #[track_caller]
    pub(crate) fn ready(&mut self) -> u32 {
        self.line().strip_prefix("ready ").expect("it ended before it was ready").parse().unwrap()
    }

    pub(crate) fn proceed(&mut self) {
        self.child.stdin.as_ref().unwrap().write_all(b"\n").unwrap();
    }

    pub(crate) fn end_input(&mut self) {
        self.child.stdin = None;
    }

    pub(crate) fn signal(&self, name: &str) {
        assert!(kill(name, &self.pid().to_string()));
    }

    pub(crate) fn signal_group(&self, name: &str) {
        assert!(kill(name, &format!("-{}", self.pid())));
    }

    pub(crate) fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Waits for the process itself, and not for what it has left running.
    pub(crate) fn status(&mut self) -> Option<i32> {
        wait_until(|| self.child.try_wait().unwrap().is_some());
        self.child.try_wait().unwrap().unwrap().code()
    }

    pub(crate) fn finish(&mut self) -> (i32, String, String) {
        let (mut output, mut errors) = (String::new(), String::new());
        self.output.read_to_string(&mut output).unwrap();
        self.child.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
        (self.status().unwrap_or(-1), output, errors)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() || self.child.try_wait().is_ok_and(|status| status.is_none()) {
            kill("KILL", &format!("-{}", self.pid()));
            let _ = self.child.wait();
        }
    }
}

fn kill(signal: &str, target: &str) -> bool {
    let line = format!("kill -s {signal} -- {target}");
    Command::new("sh").args(["-c", &line]).output().is_ok_and(|output| output.status.success())
}

#[track_caller]
pub(crate) fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A capture as it is stored, before any interpretation.
#[derive(Debug, Default)]
pub(crate) struct Capture {
    pub(crate) processes: Vec<Process>,
    pub(crate) hits: Vec<Fired>,
    pub(crate) exits: Vec<ExitStatus>,
    pub(crate) log: String,
    pub(crate) lost: u64,
    pub(crate) end: Option<EndReason>,
    pub(crate) flaws: Vec<Flaw>,
}

#[derive(Debug)]
pub(crate) struct Fired {
    pub(crate) pid: u32,
    pub(crate) tid: u32,
    pub(crate) name: String,
    /// Signed numbers, texts and `?`, with spaces between.
    pub(crate) arguments: String,
}

impl Capture {
    fn of(bytes: &[u8]) -> Self {
        let (mut capture, mut probes, mut texts) =
            (Self::default(), HashMap::new(), HashMap::new());
        let mut watermark = 0;
        let mut keep = |_, item| match item {
            Ok(Record::Probe(probe)) => drop(probes.insert(probe.id, probe)),
            Ok(Record::Text(text)) => drop(texts.insert(text.id, text.text)),
            Ok(Record::Process(process)) => capture.processes.push(process),
            Ok(Record::Hit(hit)) => {
                assert!(
                    hit.time_ns >= watermark
                        && capture.processes.iter().any(|known| known.pid == hit.pid)
                );
                let probe = &probes[&hit.probe];
                let arguments =
                    hit.arguments().zip(&probe.arguments).map(|(value, declared)| match value {
                        Some(id) if declared.text => texts[&id].clone(),
                        Some(number) => (number as i64).to_string(),
                        None => "?".to_owned(),
                    });
                let arguments = arguments.collect::<Vec<String>>().join(" ");
                capture.hits.push(Fired {
                    pid: hit.pid,
                    tid: hit.tid,
                    name: probe.name.clone(),
                    arguments,
                });
            }
            Ok(Record::Watermark(time)) => watermark = time,
            Ok(Record::Exit(exit)) => capture.exits.push(exit.status),
            Ok(Record::Log(log)) => capture.log += &String::from_utf8_lossy(&log.bytes),
            Ok(Record::Loss(loss)) => capture.lost += loss.count,
            Ok(Record::End(end)) => capture.end = Some(end.reason),
            Ok(_) => {}
            Err(flaw) => capture.flaws.push(flaw),
        };
        let mut decoder = Decoder::new();
        decoder.feed(bytes, &mut keep);
        decoder.finish(keep);
        capture
    }

    pub(crate) fn arguments(&self, name: &str) -> Vec<&str> {
        self.hits.iter().filter(|hit| hit.name == name).map(|hit| hit.arguments.as_str()).collect()
    }

    pub(crate) fn count(&self, name: &str) -> usize {
        self.arguments(name).len()
    }

    /// `(` and `)` for each pause, `w` for a packet, and `[` and `]` for the harness.
    pub(crate) fn outline(&self) -> String {
        let mark = |hit: &Fired| match hit.name.as_str() {
            "gc_start" => "(",
            "gc_end" => ")",
            "work" => "w",
            "harness_begin" => "[",
            "harness_end" => "]",
            _ => "",
        };
        self.hits.iter().map(mark).collect()
    }
}
