//! How far a file has been read, with enough of its content to tell whether it still holds that.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// How much is read at a time.
const BLOCK: u64 = 1 << 16;
/// Logs are full of times and ids, so two that share this many bytes at one place are the same.
const TELLING: u64 = 1024;

#[derive(Clone, Debug, Default)]
pub(super) struct Bookmark {
    pub(super) offset: u64,
    /// How many line feeds lie before `offset`; `None` if they were skipped.
    lines: Option<u64>,
    head: Vec<u8>,
    /// The bytes just before `offset`.
    tail: Vec<u8>,
}

impl Bookmark {
    /// As if the first `length` bytes of `file` had been read.
    pub(super) fn after(file: &File, length: u64) -> io::Result<Self> {
        let telling = length.min(TELLING);
        let (head, tail) = (read_at(file, 0, telling)?, read_at(file, length - telling, telling)?);
        Ok(Self { offset: length - telling + tail.len() as u64, lines: None, head, tail })
    }

    /// Whether `file` holds what was read, going by the end of that.
    pub(super) fn fits(&self, file: &File) -> io::Result<bool> {
        Ok(read_at(file, self.tail_start(), self.tail.len() as u64)? == self.tail)
    }

    /// Whether `file`, which is too short to fit, begins with what was read.
    pub(super) fn begins_like(&self, file: &File) -> io::Result<bool> {
        Ok(self.head.starts_with(&read_at(file, 0, self.head.len() as u64)?))
    }

    /// The next bytes, or `None` if `file` no longer fits. One read fetches them with the tail, so
    /// that the file cannot be truncated and refilled in between.
    pub(super) fn peek(&self, file: &File) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = vec![0; self.tail.len() + BLOCK as usize];
        let mut file = file;
        file.seek(SeekFrom::Start(self.tail_start()))?;
        let length = file.read(&mut bytes)?;
        Ok(bytes[..length].strip_prefix(self.tail.as_slice()).map(<[u8]>::to_vec))
    }

    pub(super) fn advance(&mut self, bytes: &[u8]) {
        let telling = TELLING as usize;
        let lines = if self.offset == 0 { Some(0) } else { self.lines };
        self.lines = lines.map(|lines| lines + memchr::memchr_iter(b'\n', bytes).count() as u64);
        self.head.extend(bytes.iter().take(telling.saturating_sub(self.head.len())));
        self.tail.extend_from_slice(&bytes[bytes.len().saturating_sub(telling)..]);
        self.tail.drain(..self.tail.len().saturating_sub(telling));
        self.offset += bytes.len() as u64;
    }

    /// How many line feeds lie before it in `file`.
    pub(super) fn lines(&mut self, mut file: &File) -> io::Result<u64> {
        if let Some(lines) = self.lines {
            return Ok(lines);
        }
        file.rewind()?;
        Ok(*self.lines.insert(crate::files::overlap::skip(&mut file, self.offset)?))
    }

    fn tail_start(&self) -> u64 {
        self.offset - self.tail.len() as u64
    }
}

/// Up to `length` bytes from `offset` on.
pub(super) fn read_at(mut file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(BLOCK) as usize);
    file.seek(SeekFrom::Start(offset))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
