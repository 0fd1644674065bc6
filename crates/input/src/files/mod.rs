//! From the paths a user gives to traces.
//!
//! A [`survey`] reads every file once, and [`rotation`] then decides which are parts of one run.
//! Those go through one decoder, in order, because rotation can cut through the middle of a record.
//! Unless the survey has read them so, they are read again.

mod archive;
pub(crate) mod compression;
mod cut_zip;
mod error;
mod excerpt;
mod expansion;
mod fit;
pub(crate) mod foreign;
mod gather;
mod group;
mod in_order;
mod index;
mod inputs;
mod neighbours;
pub(crate) mod overlap;
mod part;
pub(crate) mod patterns;
mod pipeline;
mod precious;
mod reading;
mod related;
mod rotation;
pub(crate) mod rotation_name;
mod run_ends;
mod sources;
mod stored;
mod survey;
mod ticket_lock;
mod visit;

use std::path::PathBuf;

use gcscope_model::Trace;

pub use self::error::{InputError, Problem};
pub use self::index::InputIndex;
pub use self::inputs::Inputs;
pub use self::patterns::expand_pattern;
pub use self::precious::Precious;
pub use self::sources::Sources;
pub use self::visit::{Visited, visit};

/// What came of reading some inputs. One bad input does not cost the others.
#[derive(Default)]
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
    /// The way back to the lines that positions point to, if it was asked for.
    pub sources: Sources,
}

impl Loaded {
    fn note_unread(&mut self, note: String) {
        self.unread.push(note.clone());
        self.notes.push(note);
    }
}

/// How far reading has come, in bytes as they are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Read so far, by all threads.
    pub done: u64,
    /// `None` while reading from a pipe. It grows when files must be read again.
    pub total: Option<u64>,
}
