//! One file's worth of input.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use super::compression::{Opened, SUFFIXES};
use super::stored::Stored;

/// How many times a compressed GC log is smaller.
const USUAL_COMPRESSION: u64 = 16;

enum Origin {
    File {
        stored: Stored,
        size: u64,
        /// What it may expand to.
        max_bytes: u64,
    },
    /// Standard input or a pipe, which can be read only once.
    Stream(Mutex<Option<Opened>>),
}

/// A file, a member of an archive, or a stream.
pub(super) struct Part {
    /// What the user knows it by.
    pub(super) name: String,
    /// It was named on its own, not found in a directory or an archive.
    pub(super) asked_for: bool,
    origin: Origin,
}

impl Part {
    pub(super) fn file(
        name: String,
        stored: Stored,
        size: u64,
        max_bytes: u64,
        asked_for: bool,
    ) -> Self {
        Self { name, asked_for, origin: Origin::File { stored, size, max_bytes } }
    }

    pub(super) fn stream(name: String, opened: Opened) -> Self {
        Self { name, asked_for: true, origin: Origin::Stream(Mutex::new(Some(opened))) }
    }

    /// Where it can be read again from.
    pub(super) fn stored(&self) -> Option<&Stored> {
        match &self.origin {
            Origin::File { stored, .. } => Some(stored),
            Origin::Stream(_) => None,
        }
    }

    /// `None` for a stream, and for a member of an archive.
    pub(super) fn path(&self) -> Option<&Path> {
        self.stored()?.path()
    }

    pub(super) fn size(&self) -> Option<u64> {
        match self.origin {
            Origin::File { size, .. } => Some(size),
            Origin::Stream(_) => None,
        }
    }

    /// A guess at its length once decompressed.
    pub(super) fn likely_length(&self) -> u64 {
        let is_compressed = SUFFIXES.iter().any(|suffix| self.name.ends_with(suffix));
        self.size().unwrap_or(0) * if is_compressed { USUAL_COMPRESSION } else { 1 }
    }

    pub(super) fn max_bytes(&self) -> Option<u64> {
        match self.origin {
            Origin::File { max_bytes, .. } => Some(max_bytes),
            Origin::Stream(_) => None,
        }
    }

    pub(super) fn open(&self) -> io::Result<Opened> {
        match &self.origin {
            Origin::File { stored, .. } => Opened::new(stored.open()?, self.max_bytes()),
            Origin::Stream(opened) => opened
                .lock()
                .ok()
                .and_then(|mut opened| opened.take())
                .ok_or_else(|| io::Error::other("a pipe can be read only once")),
        }
    }
}
