//! Bytes that can be read any number of times: a file, or a stretch of the scratch file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, PartialEq)]
pub(super) enum Stored {
    File(PathBuf),
    Unpacked(Stretch),
}

impl Stored {
    pub(super) fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub(super) fn size(&self) -> io::Result<u64> {
        match self {
            Self::File(path) => Ok(path.metadata()?.len()),
            Self::Unpacked(stretch) => Ok(stretch.length),
        }
    }

    pub(super) fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Unpacked(stretch) => Box::new(stretch.clone()),
        })
    }
}

/// A temporary file without a name: no other user can open it, and it cannot outlive the process.
/// One holds all members of all archives, since there can be more of those than of open files.
#[derive(Clone)]
pub(super) struct ScratchFile(Arc<Mutex<File>>);

impl ScratchFile {
    pub(super) fn new() -> io::Result<Self> {
        let file = tempfile::tempfile().map_err(|error| {
            let directory = std::env::temp_dir();
            let directory = directory.display();
            io::Error::other(format!(
                "cannot make a temporary file in {directory} ({error}); set TMPDIR"
            ))
        })?;
        Ok(Self(Arc::new(Mutex::new(file))))
    }

    /// An empty stretch at the end. It must be filled before the next one is begun.
    pub(super) fn begin(&self) -> io::Result<Stretch> {
        let start = self.at(SeekFrom::End(0))?.stream_position()?;
        Ok(Stretch { file: self.clone(), start, length: 0, position: 0 })
    }

    fn at(&self, place: SeekFrom) -> io::Result<MutexGuard<'_, File>> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(place).map(|_| file)
    }
}

/// Writing adds to its end, and each clone reads from a position of its own.
#[derive(Clone)]
pub(super) struct Stretch {
    file: ScratchFile,
    start: u64,
    pub(super) length: u64,
    position: u64,
}

impl PartialEq for Stretch {
    fn eq(&self, other: &Self) -> bool {
        (self.start, self.length) == (other.start, other.length)
    }
}

impl Write for Stretch {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.at(SeekFrom::Start(self.start + self.length))?.write(bytes)?;
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Stretch {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let offset = self.position.min(self.length);
        let file = self.file.at(SeekFrom::Start(self.start + offset))?;
        let read = (&*file).take(self.length - offset).read(buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Stretch {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        let position = match place {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
