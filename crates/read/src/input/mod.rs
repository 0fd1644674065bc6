//! From the paths a user gives to traces. This is the only part of the crate that does I/O.
//!
//! Each file is first read alone. Files that turn out to be parts of one run are then read again,
//! in order and through one decoder, because rotation can cut through the middle of a record.

mod archive;
mod compression;
mod cut_zip;
mod error;
mod expansion;
mod fit;
mod follow;
mod foreign;
mod gather;
mod hits;
mod in_order;
mod outline;
mod overlap;
mod part;
mod precious;
mod reading;
mod relay;

mod rotation;
mod rotation_name;
mod sources;
mod stored;
mod survey;
mod turns;

use std::path::PathBuf;

use gcscope_model::Trace;

pub use self::error::{InputError, Problem};
pub use self::follow::Follower;
pub use self::hits::{Printed, print_hits};
pub use self::precious::Precious;
pub use self::sources::Sources;
pub use self::survey::{Limits, Survey};

/// What came of reading some inputs. One bad input does not cost the others.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Loaded {
    /// One for each run, in the order of the inputs.
    pub traces: Vec<Trace>,
    /// Things the user should know that did not stop an input from being read.
    pub notes: Vec<String>,
    /// Inputs that could not be used.
    pub errors: Vec<InputError>,
    /// Those of the notes that tell of a file which may hold a run but could not be read.
    pub unread: Vec<String>,
    /// The note, if there is one, that the only input is one part of a rotation.
    pub lone_part: Option<String>,
    /// The records and archives that were found, even those that gave no run. No output should
    /// replace one.
    pub files: Vec<PathBuf>,
}

impl Loaded {
    fn note_unread(&mut self, note: String) {
        self.unread.push(note.clone());
        self.notes.push(note);
    }
}

/// How far [`load`] has come, in bytes as they are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Read so far, by all threads.
    pub done: u64,
    /// `None` while reading from a pipe. It grows when files must be read again.
    pub total: Option<u64>,
}

/// Reads files, directories, archives and `-` for standard input, telling formats by content.
/// Parts of one rotation are joined into one run.
pub fn load(paths: &[PathBuf], on_progress: &mut dyn FnMut(Progress)) -> Loaded {
    Survey::new(paths, Limits::default(), on_progress).load(on_progress)
}
