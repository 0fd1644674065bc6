//! Runs a command under many GC settings, each time through `gcscope record`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use gcscope_analyze::Options;
use gcscope_analyze::tune::{self, Bench, Failure, Observed, Settings, Trial, Tuning};
use gcscope_model::sizing::CommandLine;
use gcscope_model::{Change, Nanos, Runtime, is_gc_option};
use gcscope_record::{Allowance, Overrun};

/// How much of the end of a run's output is searched for why it failed.
const TAIL_BYTES: u64 = 64 << 10;
const MAX_QUOTED: usize = 200;

/// A command to tune, and how to run it.
pub struct Job<'a> {
    /// Its program and arguments. It gets no standard input.
    pub command: &'a [OsString],
    /// The `gcscope` program.
    pub recorder: &'a Path,
    /// An existing directory. It gets a capture and the output of each run, numbered from 1.
    pub directory: &'a Path,
    /// Whether those stay once they have been read.
    pub keeps_records: bool,
    /// Setting it ends the run that is under way, and then the tuning.
    pub stop: &'a AtomicBool,
    /// Is told each run's number and settings before it begins, and again with how it went.
    pub progress: &'a mut dyn FnMut(usize, &Change, Option<&Trial>),
}

/// Runs `job` up to [`Settings::max_runs`] times. A run that fails is a result, and no error.
pub fn tune(job: Job<'_>, settings: &Settings) -> io::Result<Tuning> {
    let (started, memory) = (Instant::now(), settings.max_memory);
    let mut bench =
        Recorder { job, memory, started, runs: 0, given: None, speaks_of_memory: false };
    tune::tune(&mut bench, settings)
}

struct Recorder<'a> {
    job: Job<'a>,
    memory: u64,
    started: Instant,
    runs: usize,
    /// What the command as given showed.
    given: Option<Observed>,
    /// The command as given succeeds and still prints the words of a lack of memory.
    speaks_of_memory: bool,
}

fn nanos(duration: Duration) -> Nanos {
    duration.as_nanos().try_into().unwrap_or(Nanos::MAX)
}

impl Recorder<'_> {
    fn command_line(&self, change: &Change, runtime: Option<&dyn Runtime>) -> Option<CommandLine> {
        let mut line = CommandLine::new(self.job.command.to_vec(), std::env::vars_os().collect());
        if *change != Change::default() {
            runtime?.sizer()?.apply(change, &mut line)?;
        }
        Some(line)
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.job.directory.join(format!("run-{:02}.{extension}", self.runs))
    }

    fn failure(
        &mut self,
        status: ExitStatus,
        output: &str,
        observed: Option<&Observed>,
    ) -> Option<Failure> {
        let output_lower = output.to_lowercase();
        let says_so = ["outofmemorye", "out of memory"].iter().any(|it| output_lower.contains(it));
        let ran_out = observed.is_some_and(|seen| seen.ran_out);
        let is_strained = observed.is_some_and(|seen| seen.is_exhausted);
        self.speaks_of_memory |= self.runs == 1 && says_so && status.success() && !is_strained;
        if ran_out || says_so && !self.speaks_of_memory {
            return Some(Failure::OutOfMemory);
        }
        // The frames of a stack trace are indented.
        let lines = output.lines().filter(|line| line.starts_with(|it: char| !it.is_whitespace()));
        let mut lines = Vec::from_iter(lines);
        // The recorder's own summary or error comes last.
        let last = lines.pop();
        let last = lines.pop().or(last.filter(|it| !it.starts_with("recorded ")));
        let last_line = last.unwrap_or("no output").chars().take(MAX_QUOTED).collect();
        let code = status.code().map_or("a signal".to_owned(), |code| format!("status {code}"));
        (!status.success()).then_some(Failure::Crashed { status: code, last_line })
    }
}

impl Bench for Recorder<'_> {
    type Error = io::Error;

    fn run(&mut self, change: &Change, limit: Nanos) -> io::Result<Option<Trial>> {
        if self.job.stop.load(Ordering::Relaxed) {
            return Ok(None);
        }
        self.runs += 1;
        (self.job.progress)(self.runs, change, None);
        let runtime = self.given.as_ref().map(|given| given.info.vm);
        let line = self.command_line(change, runtime).ok_or(io::ErrorKind::Unsupported)?;
        let (capture, printed) = (self.path("gcs"), self.path("txt"));
        let mut output = File::options().read(true).append(true).create_new(true).open(&printed)?;
        io::Write::write_all(&mut output, format!("# {}\n", change.options.join(" ")).as_bytes())?;
        let mut recorder = Command::new(self.job.recorder);
        recorder
            .args(["record", "--command-status", "--quiet", "--no-scheduling"])
            .args(["--via", "log", "--output", "-", "--"])
            .args(line.words);
        recorder.env_clear().envs(line.variables).stdin(Stdio::null());
        recorder.stdout(File::create_new(&capture)?).stderr(output.try_clone()?);

        let time = Duration::from_nanos(limit.max(0).unsigned_abs());
        let allowance = Allowance { time, memory: self.memory, stop: self.job.stop };
        let usage = gcscope_record::measure(recorder, allowance).map_err(io::Error::other)?;
        let loaded = crate::open([&capture]).load();
        let mut observed = Observed::of(&crate::analyze(&loaded, &Options::default()).runs);
        observed.iter_mut().for_each(|seen| seen.info.flags.extend(options_in_variables()));
        let failure = match usage.overrun {
            Some(Overrun::Stop) => return Ok(None),
            Some(Overrun::Time) => Some(Failure::TimedOut),
            Some(Overrun::Memory) => Some(Failure::OverMemoryLimit),
            None => self.failure(usage.status, &tail(&mut output)?, observed.as_ref()),
        };
        if self.runs == 1 {
            self.given.clone_from(&observed);
        } else if observed.is_none() && failure.is_none() {
            // Some runtimes write nothing until they first collect.
            observed = self.given.as_ref().map(Observed::without_collections);
        }
        if !self.job.keeps_records {
            [capture, printed].iter().try_for_each(fs::remove_file)?;
        }
        let (wall, cpu) = (nanos(usage.wall), usage.cpu.map(nanos));
        let trial = Trial { wall, cpu, peak_resident: usage.peak_resident, failure, observed };
        (self.job.progress)(self.runs, change, Some(&trial));
        Ok(Some(trial))
    }

    fn can_apply(&self, change: &Change, to: &Observed) -> bool {
        self.command_line(change, Some(to.info.vm)).is_some()
    }

    fn elapsed(&self) -> Nanos {
        nanos(self.started.elapsed())
    }
}

/// The end of a run's output, after the line that names its settings.
fn tail(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).split_once('\n').unwrap_or_default().1.to_owned())
}

/// The GC options in variables such as `JAVA_TOOL_OPTIONS`, which a record need not list.
fn options_in_variables() -> Vec<String> {
    let lists =
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().ends_with("_OPTIONS"));
    let all = Vec::from_iter(lists.map(|(_, list)| list.display().to_string())).join(" ");
    all.split_whitespace().filter(|option| is_gc_option(option)).map(str::to_owned).collect()
}
