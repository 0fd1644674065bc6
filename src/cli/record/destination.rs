//! The file that a capture goes to.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::previous::Previous;
use crate::draft;

/// It is opened by the first write, so a recording that never begins leaves an earlier file alone.
pub(super) struct Destination {
    asked: Option<PathBuf>,
    opened: Option<(File, PathBuf)>,
    is_new: bool,
    previous: Option<Previous>,
}

impl Destination {
    pub(super) fn new(asked: Option<&Path>) -> Result<Self> {
        let destination =
            Self { asked: asked.map(Path::to_owned), opened: None, is_new: false, previous: None };
        ensure!(
            !(destination.is_standard_output() && io::stdout().is_terminal()),
            "a capture is binary; give -o a file, or redirect standard output"
        );
        Ok(destination)
    }

    pub(super) fn is_standard_output(&self) -> bool {
        self.asked.as_ref().is_some_and(|path| path.as_os_str() == "-")
    }

    /// The file, if it can be read back.
    pub(super) fn path(&self) -> Option<&Path> {
        self.opened.as_ref().map(|(_, path)| path.as_path()).filter(|path| path.is_file())
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.is_standard_output() {
            return io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
        }
        let opened = match self.opened.take() {
            Some(opened) => opened,
            None => self.open()?,
        };
        let (file, path) = self.opened.insert(opened);
        file.write_all(bytes).map_err(|error| naming(path, error))
    }

    /// Waits until the capture is on the disk. Some file systems report a failed write only now.
    pub(super) fn sync(&self) -> io::Result<()> {
        let Some(((file, _), path)) = self.opened.as_ref().zip(self.path()) else { return Ok(()) };
        draft::sync_file(file).map_err(|error| naming(path, error))?;
        draft::sync_directory(draft::directory_of(path));
        Ok(())
    }

    /// For a capture that holds nothing.
    pub(super) fn discard(&mut self) {
        if let Some((_, path)) = self.opened.take().filter(|_| self.is_new) {
            let _ = fs::remove_file(path);
        }
        let _ = self.previous.take().map(Previous::restore);
    }

    /// Deletes the file that the capture replaces. After a failed write, that gets its name back
    /// instead, and the capture another.
    pub(super) fn close(&mut self, write_failed: bool) -> io::Result<()> {
        let previous = self.previous.take().filter(|_| write_failed);
        if let Some((previous, (_, path))) = previous.zip(self.opened.as_mut()) {
            *path = previous.restore_beside_capture().map_err(|error| naming(path, error))?;
        }
        Ok(())
    }

    fn open(&mut self) -> io::Result<(File, PathBuf)> {
        let mut number = 1;
        loop {
            let path = self.asked.clone().unwrap_or_else(|| match number {
                1 => "capture.gcs".into(),
                _ => format!("capture-{number}.gcs").into(),
            });
            let file = match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists && self.asked.is_none() => {
                    number += 1;
                    continue;
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => Previous::replace(&path)
                    .map(|(file, previous)| {
                        self.previous = previous;
                        file
                    }),
                created => created.inspect(|_| self.is_new = true),
            };
            let file = file.map_err(|error| naming(&path, error))?;
            // Some file systems have no owners to set, and the capture matters more. What a link
            // leads to is not ours to give away.
            #[cfg(unix)]
            if let Some((user, group)) = gcscope::record::invoking_user()
                && path.symlink_metadata().is_ok_and(|entry| entry.is_file())
            {
                let _ = std::os::unix::fs::fchown(&file, Some(user), Some(group));
            }
            return Ok((file, path));
        }
    }
}

fn naming(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
