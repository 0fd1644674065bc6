//! `gcscope record`: write a capture, then report on it.

pub(crate) mod command;
mod destination;
#[cfg(target_os = "linux")]
mod job;
mod previous;
mod printer;
pub(crate) mod signals;
mod status_line;
pub(crate) mod target;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use gcscope::Precious;
use gcscope::capture::EndReason;
use gcscope::record::{Error, Outcome, Sink, Status, Target};
use gcscope::{Document, Format, Style, printable};

use self::destination::Destination;
use self::printer::Printer;
use self::signals::Signals;
use self::status_line::StatusLine;
use self::target::TargetArguments;
use crate::inputs::{self, Jobs};
use crate::output::Output;
use crate::{UNUSABLE, messages, overwriting};

const USAGE: &str = "gcscope record [OPTIONS] (-- COMMAND... | --pid PID | -m BINARY)";

const EXAMPLES: &str = "\
Examples:
  gcscope record -- java -jar app.jar          from start to end
  gcscope record -- ./server                   Go, .NET, Node.js or Python too
  gcscope record --pid 4242                    a running process, until Ctrl-C
  sudo gcscope record -e 50 -m libmmtk_x.so    whoever runs it; packets of every 50th GC
  sudo gcscope record --print -- ./app         each hit on a line, as it happens

Probes need root, or CAP_BPF and CAP_PERFMON. Without them, a JVM, Go, .NET, Node.js and
Python are recorded through their own logs.";

#[derive(Debug, Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub(crate) struct RecordArguments {
    /// Write the capture to FILE; - is standard output [default: capture.gcs, or the first of
    /// capture-2.gcs and so on that is free]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    target: TargetArguments,

    /// Print each hit as it happens, in the wording of IcedTea's tapset; the report then goes to
    /// standard error
    #[arg(long)]
    print: bool,

    /// Show no status line and no report
    #[arg(short, long)]
    quiet: bool,

    /// Exit as the command did, even if it left nothing to record; for `tune`
    #[arg(long, hide = true)]
    command_status: bool,
}

struct Recording {
    destination: Destination,
    status_line: StatusLine,
    printer: Option<Printer>,
    /// Said once probes are attached, for a target that is started some other way.
    greeting: Option<String>,
}

impl Sink for Recording {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.destination.write(bytes)?;
        self.printer.iter().for_each(|printer| printer.feed(bytes));
        messages::notes(self.greeting.take().as_slice());
        Ok(())
    }

    fn note(&mut self, text: &str) {
        messages::notes(&[text.to_owned()]);
    }

    fn status(&mut self, status: &Status) {
        self.status_line.draw(status);
    }
}

pub(crate) fn run(arguments: &RecordArguments) -> Result<ExitCode> {
    let target = arguments
        .target
        .target()
        .context("say what to record: -- COMMAND, --pid PID or -m BINARY")?;
    let mut options = arguments.target.options()?;
    let (greeting, operands) = match &target {
        Target::Command(words) => (None, words.iter().map(PathBuf::from).collect()),
        Target::Binary(path) => {
            (Some(format!("every process that runs {}", path.display())), vec![path.clone()])
        }
        Target::Pid(pid) => (Some(format!("process {pid}")), Vec::new()),
        _ => (None, Vec::new()),
    };
    let file = arguments.output.as_deref().filter(|path| path.as_os_str() != "-");
    overwriting::refuse_inputs(file, &operands)?;
    file.map_or(Ok(()), |file| overwriting::refuse_precious(file, Some(Precious::Capture)))?;
    let destination = Destination::new(arguments.output.as_deref())?;
    ensure!(
        !(arguments.print && destination.is_standard_output()),
        "--print and -o - cannot share standard output"
    );
    if destination.is_standard_output() {
        command::divert_to_standard_error(&mut options)?;
    }

    let signals = Signals::catch().context("cannot catch Ctrl-C")?;
    signals.share_terminal_with(&target).context("cannot catch Ctrl-Z")?;
    let status_line = StatusLine::new(arguments.quiet, signals.is_suspending.clone());
    let greeting = greeting.map(|target| format!("recording {target}; Ctrl-C stops"));
    let printer = arguments.print.then(|| Printer::start(signals.stop.clone()));
    let mut recording = Recording { destination, status_line, printer, greeting };
    let outcome = gcscope::record::record(&target, &options, &mut recording, &signals.stop);
    let Recording { mut destination, status_line, printer, .. } = recording;
    drop(status_line);
    let mut outcome = outcome.inspect_err(|_| destination.discard())?;
    if outcome.status.processes == 0 {
        destination.discard();
    }

    if let Err(error) = destination.sync() {
        outcome.failure = Some(Error::Write(error));
    }
    if let Err(error) = destination.close(matches!(outcome.failure, Some(Error::Write(_)))) {
        messages::error(format_args!("cannot put the previous file back: {error}"));
    }
    let unprinted = printer.and_then(|printer| printer.finish().err());
    unprinted.iter().for_each(|error| messages::error(format_args!("cannot print hits: {error}")));
    if arguments.print && outcome.status.log_lines + outcome.status.event_bytes > 0 {
        messages::notes(&[
            "a process that is recorded through its log has no hits to print".to_owned()
        ]);
    }
    outcome.failure.iter().for_each(messages::error);
    let command_status = outcome.command.as_mut().and_then(|command| signals.wait_for(command));
    if outcome.status.processes > 0 {
        signals.stop_catching().context("cannot restore Ctrl-C")?;
        if let Some(path) = destination.path().filter(|_| !arguments.quiet) {
            report(path, arguments.print, &outcome.status);
        }
        summarize(&outcome, destination.path());
    }
    let has_failed =
        outcome.failure.is_some() && !(arguments.command_status && command_status.is_some());
    let own_status = if has_failed || unprinted.is_some() { UNUSABLE } else { 0 };
    Ok(command_status.and_then(command::failure_status).unwrap_or(own_status).into())
}

/// The capture is safe by now, so whatever goes wrong here is only a note.
fn report(path: &Path, to_standard_error: bool, status: &Status) {
    let loaded = inputs::open(&[path.to_owned()], Jobs::default()).load();
    let reports = gcscope::analyze(&loaded, &gcscope::Options::default());
    if reports.runs.is_empty() && status.hits + status.log_lines + status.event_bytes == 0 {
        return messages::notes(&["there was no collection while it was recorded".to_owned()]);
    }
    let written = match to_standard_error {
        _ if reports.runs.is_empty() => Ok(()),
        true => reports
            .write(Format::Text, Style::default(), &mut io::stderr().lock())
            .map_err(Into::into),
        false => Output::new(None, &[]).and_then(|output| output.show(&reports, Format::Text)),
    };
    let problems = loaded
        .errors
        .iter()
        .map(ToString::to_string)
        .chain(written.err().map(|error| format!("{error:#}")));
    messages::notes(&loaded.notes.iter().cloned().chain(problems).collect::<Vec<String>>());
}

fn summarize(outcome: &Outcome, path: Option<&Path>) {
    let until = match (outcome.reason, &outcome.failure) {
        (EndReason::HarnessEnded, _) => ", to the end of the harness",
        (_, Some(Error::Write(_))) => ", of which the last are not in the file",
        _ => "",
    };
    let name =
        path.map(|path| format!(" in {}", printable(&path.to_string_lossy()))).unwrap_or_default();
    let (seconds, figures) =
        (outcome.status.elapsed.as_secs_f64(), status_line::describe(&outcome.status));
    let _ = writeln!(io::stderr(), "recorded {seconds:.1} s{name}: {figures}{until}");
    if outcome.status.lost_hits > 0 {
        let remedy = "raise --buffer-kib, or record fewer with --every";
        messages::notes(&[format!("hits came faster than they could be stored; {remedy}")]);
    }
}
