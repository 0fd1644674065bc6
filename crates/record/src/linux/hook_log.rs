//! The file to which hooks and the relay append the lines of all of a command's processes.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};

use gcscope_model::launch::{HOOK_LOG, SortedLine};

use super::scratch::Scratch;
use super::sys::process::clock_ns;
use super::sys::stream::free_space;

/// What has been read is given back to the disk in steps of this many bytes.
const FREED_AT_ONCE: u64 = 1 << 20;

/// Who wrote a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Author {
    Process(u32),
    /// As in a [`SortedLine`].
    Unknown {
        writer: u32,
        uptime_ns: i64,
    },
}

pub(super) struct Entry {
    pub(super) author: Author,
    /// When it was written, which ties the runtime's clock to the recorder's.
    pub(super) monotonic_ns: Option<i64>,
    /// With its ending.
    pub(super) text: String,
}

/// A line of the relay as the file holds it.
pub(super) fn entry(line: &SortedLine) -> String {
    let author = format!("{}@{}/{} ", line.writer, line.uptime_ns, clock_ns(libc::CLOCK_MONOTONIC));
    line.text.lines().map(|text| [&author, text, "\n"].concat()).collect()
}

fn parse(entry: &str) -> Option<Entry> {
    let (author, text) = entry.split_once(' ')?;
    let (author, time) = author.split_once('/').unwrap_or((author, ""));
    let author = match author.split_once('@') {
        Some((writer, uptime)) => {
            Author::Unknown { writer: writer.parse().ok()?, uptime_ns: uptime.parse().ok()? }
        }
        None => Author::Process(author.parse().ok()?),
    };
    Some(Entry { author, monotonic_ns: time.parse().ok(), text: text.to_owned() })
}

pub(super) struct HookLog {
    file: File,
    unfinished: Vec<u8>,
    read: u64,
}

impl HookLog {
    pub(super) fn create(scratch: &Scratch) -> io::Result<Self> {
        let path = scratch.write(HOOK_LOG, b"", 0o622)?;
        let file = OpenOptions::new().read(true).write(true).open(path)?;
        Ok(Self { file, unfinished: Vec::new(), read: 0 })
    }

    /// The lines that have been added.
    pub(super) fn read(&mut self) -> io::Result<Vec<Entry>> {
        let before = self.read;
        self.read += self.file.read_to_end(&mut self.unfinished)? as u64;
        if before / FREED_AT_ONCE != self.read / FREED_AT_ONCE {
            free_space(&self.file, self.read);
        }
        let end = memchr::memrchr(b'\n', &self.unfinished).map_or(0, |last| last + 1);
        let whole = self.unfinished.drain(..end);
        let text = String::from_utf8_lossy(whole.as_slice());
        Ok(text.split_inclusive('\n').filter_map(parse).collect())
    }
}
