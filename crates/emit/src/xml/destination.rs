//! Where the text goes: one stream, or a ring of files.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::backlog;

pub(super) struct Rotation {
    pub(super) path: PathBuf,
    pub(super) files: u32,
    pub(super) cycles: u32,
    /// The file in use, counted from 0.
    pub(super) current: u32,
}

impl Rotation {
    pub(super) fn file(&self, index: u32) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(format!(".{:03}", index + 1));
        name.into()
    }
}

pub(super) struct Destination {
    to: Box<dyn Write + Send>,
    pub(super) rotation: Option<Rotation>,
    /// What waits for the file in use, and for each that is to follow it.
    parts: VecDeque<Vec<u8>>,
    held: usize,
}

impl Destination {
    pub(super) fn new(to: Box<dyn Write + Send>, rotation: Option<Rotation>) -> Self {
        Self { to, rotation, parts: VecDeque::from([Vec::new()]), held: 0 }
    }

    pub(super) fn is_full(&self) -> bool {
        self.held >= backlog::MAX_HELD
    }

    /// Whether `more` bytes would still leave half of the room.
    pub(super) fn has_room_to_spare(&self, more: usize) -> bool {
        self.held + more < backlog::MAX_HELD / 2
    }

    pub(super) fn add(&mut self, text: &str) {
        self.held += text.len();
        if let Some(part) = self.parts.back_mut() {
            part.extend_from_slice(text.as_bytes());
        }
    }

    /// Sends what is added from now on to the next file.
    pub(super) fn rotate(&mut self) {
        self.parts.push_back(Vec::new());
    }

    /// Writes all that waits, or as much as can be.
    pub(super) fn flush(&mut self) -> io::Result<()> {
        loop {
            let Some(part) = self.parts.front_mut() else { return Ok(()) };
            let waiting = part.len();
            let written = backlog::write_out(part, &mut self.to);
            self.held -= waiting - part.len();
            written?;
            let Some(rotation) = self.rotation.as_mut().filter(|_| self.parts.len() > 1) else {
                return Ok(());
            };
            let next = (rotation.current + 1) % rotation.files;
            self.to = Box::new(File::create(rotation.file(next))?);
            rotation.current = next;
            self.parts.pop_front();
        }
    }
}
