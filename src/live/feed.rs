//! Where the records come from.

use std::time::Duration;

use gcscope_input::Follower;
use gcscope_model::Sink;

use super::Error;
use super::stream::Stream;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A directory that takes long to look through is looked at so much less often.
const REST_RATIO: u32 = 10;
const LONGEST_REST: Duration = Duration::from_secs(1);
/// The name that standard input has in positions and messages.
pub const STANDARD_INPUT: &str = "(standard input)";

/// What came of asking for more.
pub enum Step {
    /// There may be more at once.
    Read,
    /// There is nothing new for now.
    Idle,
    /// Something that the user should know.
    Note(String),
    /// Nothing more will come.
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
    /// Reads some of what there is, without waiting.
    pub(super) fn step(&mut self, sink: &mut dyn Sink) -> Result<Step, Error> {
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
