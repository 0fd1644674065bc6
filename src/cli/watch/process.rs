//! Watching a process through the recorder, which runs on a thread of its own.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::SyncSender;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};
use gcscope::record::{Error, Options, Outcome, Target};

use crate::record::command::failure_status;
use crate::record::signals::Signals;
use gcscope::live::Message;

struct Forward(SyncSender<Message>);

impl gcscope::record::Sink for Forward {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.send(Message::Bytes(bytes.to_vec())).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn note(&mut self, text: &str) {
        // If nobody is listening, the next write ends the recording.
        let _ = self.0.send(Message::Note(text.to_owned()));
    }
}

pub(super) fn name_of(target: &Target) -> String {
    match target {
        Target::Command(words) => words.first().map(|word| word.display().to_string()),
        Target::Pid(pid) => Some(format!("process {pid}")),
        Target::Binary(path) => Some(path.display().to_string()),
        _ => None,
    }
    .unwrap_or_default()
}

/// Keeps a command off the dashboard and its keys. Returns the file that its output goes to.
pub(super) fn divert_to_file(options: &mut Options) -> Result<PathBuf> {
    let draft = tempfile::Builder::new().prefix("gcscope-output-").suffix(".txt").tempfile();
    let (file, path) =
        draft.and_then(|draft| Ok(draft.keep()?)).context("cannot keep the command's output")?;
    let (nothing, file) = (Arc::new(tempfile::tempfile()?), Arc::new(file));
    options.command_streams = [Some(nothing), Some(Arc::clone(&file)), Some(file)];
    Ok(path)
}

/// A command that failed by itself.
#[derive(Clone, Copy)]
pub(super) struct Failure {
    pub(super) status: u8,
    /// An error has already said what kept it from being recorded.
    pub(super) is_explained: bool,
}

pub(super) struct Recording(JoinHandle<Result<Outcome, Error>>);

impl Recording {
    /// Sends the capture to `sender` until the target ends or `signals` asks it to stop.
    pub(super) fn start(
        target: Target,
        options: Options,
        sender: SyncSender<Message>,
        signals: &Signals,
    ) -> Self {
        let stop = Arc::clone(&signals.stop);
        Self(thread::spawn(move || {
            gcscope::record::record(&target, &options, &mut Forward(sender), &stop)
        }))
    }

    /// Waits for a command, and ends it if watching was stopped.
    pub(super) fn finish(self, signals: &Signals) -> Result<Option<Failure>> {
        let was_stopped = signals.stop.load(Ordering::Relaxed);
        let mut outcome = self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let status = outcome.command.as_mut().and_then(|command| {
            // A second signal would cut short a command that is already shutting down.
            if was_stopped && !signals.has_reached_command() && command.try_wait().is_none() {
                terminate(command.pid());
            }
            signals.wait_for(command)
        });
        let status = status.filter(|_| !was_stopped).and_then(failure_status);
        match (outcome.failure.filter(|error| !matches!(error, Error::Write(_))), status) {
            (Some(error), None) => Err(error.into()),
            (error, status) => {
                error.iter().for_each(crate::messages::error);
                Ok(status.map(|status| Failure { status, is_explained: error.is_some() }))
            }
        }
    }
}

/// The command has not been waited for, so `pid` is still its own.
#[cfg(unix)]
fn terminate(pid: u32) {
    use rustix::process::{Pid, Signal, kill_process};

    if let Some(pid) = pid.try_into().ok().and_then(Pid::from_raw) {
        // One that cannot be signalled is named as still running.
        let _ = kill_process(pid, Signal::TERM);
    }
}

#[cfg(not(unix))]
fn terminate(_: u32) {}
