//! Where the records come from.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use gcscope_input::Follower;
use gcscope_model::Sink;

use super::stream::Stream;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A directory that takes long to look through is looked at so much less often.
const REST_RATIO: u32 = 10;
const LONGEST_REST: Duration = Duration::from_secs(1);
pub(super) const STANDARD_INPUT: &str = "(standard input)";

/// What came of asking for more.
pub(super) enum Step {
    Read,
    Idle,
    Note(String),
    Ended,
}

pub(super) enum Feed {
    Files {
        follower: Box<Follower>,
        /// The failure that has been told of, and has not gone away.
        trouble: Option<String>,
    },
    Stream(Box<Stream>),
}

impl Feed {
    pub(super) fn open(path: &Path, sink: &mut dyn Sink) -> Result<Self> {
        if path.as_os_str() == "-" {
            if io::stdin().is_terminal() {
                bail!("standard input is a terminal; pipe a log in, or name a file");
            }
            return Ok(Self::Stream(
                Stream::reading(STANDARD_INPUT, || Ok(io::stdin()), sink).into(),
            ));
        }
        if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            let (name, pipe) = (path.display().to_string(), path.to_owned());
            return Ok(Self::Stream(Stream::reading(&name, || File::open(pipe), sink).into()));
        }
        let mut follower = Box::new(Follower::new(gcscope::formats(), path));
        follower.keep_open(files_to_spare());
        Ok(Self::Files { follower, trouble: None })
    }

    /// Reads some of what there is, without waiting.
    pub(super) fn step(&mut self, sink: &mut dyn Sink) -> Result<Step> {
        let (follower, trouble) = match self {
            Self::Files { follower, trouble } => (follower, trouble),
            Self::Stream(stream) => return stream.step(sink),
        };
        if let Some(note) = follower.take_note() {
            return Ok(Step::Note(note));
        }
        match follower.poll(sink) {
            Ok(has_read) => {
                trouble.take_if(|_| !has_read);
                Ok(if has_read { Step::Read } else { Step::Idle })
            }
            Err(error) if !follower.has_found_input() => Err(error.into()),
            Err(error) => {
                let note = format!("{error}; still trying");
                let is_new = trouble.replace(note.clone()).as_ref() != Some(&note);
                Ok(if is_new { Step::Note(note) } else { Step::Idle })
            }
        }
    }

    /// Pushes the facts of every run that may go on, unless it is in a JFR recording.
    pub(super) fn publish(&mut self, sink: &mut dyn Sink) {
        match self {
            Self::Files { follower, .. } => follower.publish(sink),
            Self::Stream(stream) => stream.publish(sink),
        }
    }

    pub(super) fn has_found_input(&self) -> bool {
        !matches!(self, Self::Files { follower, .. } if !follower.has_found_input())
    }

    /// Waits a little while for more.
    pub(super) fn wait(&mut self) {
        match self {
            Self::Files { follower, .. } => {
                let rest = follower.effort() * REST_RATIO;
                std::thread::sleep(rest.clamp(POLL_INTERVAL, LONGEST_REST));
            }
            Self::Stream(stream) => stream.wait(POLL_INTERVAL),
        }
    }

    pub(super) fn finish(self, sink: &mut dyn Sink) {
        match self {
            Self::Files { follower, .. } => follower.finish(sink),
            Self::Stream(stream) => stream.finish(sink),
        }
    }
}

/// Raises the limit on open files, and returns how many of them logs may take.
#[cfg(unix)]
fn files_to_spare() -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    /// The most that macOS allows.
    const WANTED: u64 = 10_240;
    /// For the server's connections, and the files that are being looked at.
    const RESERVED: u64 = 192;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.unwrap_or(WANTED);
    let raised = maximum.unwrap_or(WANTED).min(WANTED).max(current);
    let outcome = setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum });
    outcome.map_or(current, |()| raised).min(WANTED).saturating_sub(RESERVED).max(1) as usize
}

#[cfg(not(unix))]
fn files_to_spare() -> usize {
    usize::MAX
}
