//! Where the records come from.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use gcscope_model::Sink;
use gcscope_read::Follower;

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
        follower: Follower,
        /// How long the last poll took.
        effort: Duration,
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
        Ok(Self::Files { follower: Follower::new(path), effort: Duration::ZERO, trouble: None })
    }

    /// Reads some of what there is, without waiting.
    pub(super) fn step(&mut self, sink: &mut dyn Sink) -> Result<Step> {
        let (follower, effort, trouble) = match self {
            Self::Files { follower, effort, trouble } => (follower, effort, trouble),
            Self::Stream(stream) => return stream.step(sink),
        };
        let started = Instant::now();
        let outcome = follower.poll(sink);
        *effort = started.elapsed();
        match outcome {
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

    pub(super) fn has_found_input(&self) -> bool {
        !matches!(self, Self::Files { follower, .. } if !follower.has_found_input())
    }

    /// Waits a little while for more.
    pub(super) fn wait(&mut self) {
        match self {
            Self::Files { effort, .. } => {
                std::thread::sleep((*effort * REST_RATIO).clamp(POLL_INTERVAL, LONGEST_REST));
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
