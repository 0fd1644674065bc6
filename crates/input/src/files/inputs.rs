//! What to read, and with what means.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::{InputIndex, Loaded, Progress};
use crate::Formats;

/// Inputs that are about to be read. No setting changes any result.
#[must_use]
pub struct Inputs<'a> {
    pub(super) formats: &'static Formats,
    pub(super) paths: Vec<PathBuf>,
    pub(super) threads: NonZeroUsize,
    pub(super) kept_bytes: u64,
    pub(super) keeps_sources: bool,
    pub(super) on_progress: Box<dyn FnMut(Progress) + 'a>,
}

impl<'a> Inputs<'a> {
    /// Takes files, directories, archives, patterns and `-` for standard input.
    pub fn new(formats: &'static Formats, paths: Vec<PathBuf>) -> Self {
        let threads = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let on_progress = Box::new(|_| {});
        Self { formats, paths, threads, kept_bytes: u64::MAX, keeps_sources: false, on_progress }
    }

    /// Reads on this many threads, and not one for each core. With more threads than files,
    /// several read one file.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// Keeps runs from their first reading only until they span this much input. The rest are read
    /// again when their turn comes in [`InputIndex::for_each`].
    pub fn keep_bytes(self, kept_bytes: u64) -> Self {
        Self { kept_bytes, ..self }
    }

    /// Fills in [`Loaded::sources`], so that a page can quote lines.
    pub fn keep_sources(self) -> Self {
        Self { keeps_sources: true, ..self }
    }

    /// Calls `on_progress` every now and then while reading.
    pub fn on_progress(self, on_progress: impl FnMut(Progress) + 'a) -> Self {
        Self { on_progress: Box::new(on_progress), ..self }
    }

    /// Reads each file once, to find which of them make up which runs.
    pub fn index(self) -> InputIndex<'a> {
        InputIndex::new(self)
    }

    /// Reads every run into memory.
    pub fn load(self) -> Loaded {
        self.index().load()
    }
}
