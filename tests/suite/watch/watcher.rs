//! A running `gcscope watch`, and ways to wait for what it says.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::Value;

const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub(super) fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// A process that does not outlive its test.
pub(super) struct Running(pub(super) Child);

impl Running {
    #[cfg(unix)]
    pub(super) fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }

    pub(super) fn status(&mut self) -> Option<i32> {
        wait_for("the process to end", || self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

type Collected = Arc<Mutex<Vec<String>>>;

fn collect(from: impl Read + Send + 'static) -> (Collected, JoinHandle<()>) {
    let lines = Collected::default();
    let shared = Arc::clone(&lines);
    let read = move || {
        BufReader::new(from).lines().for_each(|it| shared.lock().unwrap().push(it.unwrap()))
    };
    (lines, thread::spawn(read))
}

pub(super) struct Watcher {
    pub(super) process: Running,
    lines: (Collected, Option<JoinHandle<()>>),
    notes: Collected,
}

pub(super) fn command(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gcscope"));
    command.arg("watch").args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

impl Watcher {
    pub(super) fn start(input: impl AsRef<OsStr>, options: &[&str]) -> Self {
        let mut child = command([input]).args(options).spawn().unwrap();
        let (lines, reader) = collect(child.stdout.take().unwrap());
        let (notes, _) = collect(child.stderr.take().unwrap());
        Self { process: Running(child), lines: (lines, Some(reader)), notes }
    }

    /// What follows `start` in a line on standard error.
    pub(super) fn note(&self, start: &str) -> String {
        let rest = |line: &String| Some(line.split_once(start)?.1.to_owned());
        wait_for(start, || self.notes.lock().unwrap().iter().find_map(rest))
    }

    pub(super) fn address(&self) -> String {
        self.note("http://").trim_end_matches("/metrics").to_owned()
    }

    pub(super) fn events(&self, kind: &str) -> Vec<Value> {
        let lines = self.lines.0.lock().unwrap();
        let events = lines.iter().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.filter(|event| event["event"] == kind).collect()
    }

    #[track_caller]
    pub(super) fn wait_for_events(&self, kind: &str, count: usize) -> Vec<Value> {
        wait_for(kind, || Some(self.events(kind)).filter(|events| events.len() >= count))
    }

    /// Waits for it to end, and for all that it printed.
    pub(super) fn end(&mut self) -> Option<i32> {
        let status = self.process.status();
        self.lines.1.take().unwrap().join().unwrap();
        status
    }

    /// The metrics, once `series` has `value`.
    #[track_caller]
    pub(super) fn metrics_when(&self, series: &str, value: f64) -> BTreeMap<String, f64> {
        let address = self.address();
        wait_for(series, || Some(metrics(&address)).filter(|all| all.get(series) == Some(&value)))
    }
}

/// The head and body of the reply to `request`.
pub(super) fn exchange(address: &str, request: &[u8]) -> std::io::Result<(String, String)> {
    let mut stream = TcpStream::connect(address)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(request)?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply)?;
    let (head, body) = reply.split_once("\r\n\r\n").unwrap_or((&reply, ""));
    Ok((head.to_owned(), body.to_owned()))
}

pub(super) fn get(address: &str, target: &str) -> std::io::Result<String> {
    Ok(exchange(address, format!("GET {target} HTTP/1.0\r\n\r\n").as_bytes())?.1)
}

pub(super) fn metrics(address: &str) -> BTreeMap<String, f64> {
    let page = get(address, "/metrics").unwrap();
    let samples = page.lines().filter_map(|line| line.strip_prefix("gcscope_")?.rsplit_once(' '));
    samples.map(|(series, value)| (series.to_owned(), value.parse().unwrap())).collect()
}
