//! How a format describes itself, so that it can be found among other text and bytes.

use std::collections::HashSet;
use std::path::Path;

use crate::reader::{ByteReader, LineReader};
use crate::scan::Scanner;
use crate::text::cursor::contains;

/// A text format. Write `LineFormat { what_differs, ..LineFormat::new(claims, reader) }`.
pub struct LineFormat {
    /// Whether a line can only be of this format, if only after other text. The few lines before
    /// the first such line are given to the reader too.
    pub claims: fn(&[u8]) -> bool,
    /// Begins reading. It takes the container or service that a shared log names for these lines.
    pub reader: fn(Option<&str>) -> Box<dyn LineReader>,
    /// Whether a record begins at the very start of the line. Prefixes are found by this.
    pub opens: fn(&[u8]) -> bool,
    /// The first lines of a log hold one of these. Lines without any are searched less.
    pub signs: &'static [&'static str],
    /// First lines of a file that do not look like the format's other lines.
    pub banners: &'static [&'static str],
    /// Each line begins with fields in brackets, and no record runs on over lines without them.
    pub is_decorated: bool,
    /// Its lines can lie among another format's, as a child process's do, and end no run of that.
    pub shares_streams: bool,
    /// The words of its records, in lower case and between spaces. The page quotes no others.
    pub words: &'static str,
    /// The page quotes no line past one of these, since options and command lines hold secrets.
    pub option_starts: &'static [&'static str],
    /// Takes lines apart on other threads, ahead of the reader.
    pub scanner: Option<Scanner>,
}

impl LineFormat {
    /// A format whose records begin their lines, and hold `GC` or `gc`.
    pub const fn new(
        claims: fn(&[u8]) -> bool,
        reader: fn(Option<&str>) -> Box<dyn LineReader>,
    ) -> Self {
        Self {
            claims,
            reader,
            opens: claims,
            signs: &["GC", "gc"],
            banners: &[],
            is_decorated: false,
            shares_streams: false,
            words: "",
            option_starts: &[],
            scanner: None,
        }
    }
}

/// A binary format.
pub struct ByteFormat {
    /// The first bytes of every file, at most 8.
    pub magic: &'static [u8],
    /// Begins reading.
    pub reader: fn() -> Box<dyn ByteReader>,
    /// What a file with these first bytes is, if it is a version of the format that is not read.
    pub refuses: fn(&[u8]) -> Option<&'static str>,
    /// Set if the writer changes bytes that it has written, so that following must read them again.
    pub chunks: Option<Chunks>,
}

/// Files made of chunks, each with a header that every flush rewrites.
pub struct Chunks {
    /// The endings of the files' names, without a dot. A directory of such files is one record.
    pub extensions: &'static [&'static str],
    /// In bytes.
    pub header_length: u64,
    /// Reads a header.
    pub state: fn(&[u8]) -> ChunkState,
}

impl Chunks {
    pub(crate) fn may_be_in(&self, path: &Path) -> bool {
        path.extension().is_some_and(|own| self.extensions.iter().any(|known| own == *known))
    }
}

/// What a header says of a chunk that may still be written to.
#[derive(Clone, Copy, Debug)]
pub enum ChunkState {
    /// It ends after this many bytes.
    Finished(u64),
    /// This many bytes can be read, and more may come.
    Flushed(u64),
    /// Nothing has been flushed, or the header is being rewritten.
    Pending,
    /// It is no header.
    Unreadable,
}

/// A kind of log that is recognised and not read.
#[derive(Clone, Copy, Debug)]
pub struct Unsupported {
    /// What a file of it is.
    pub name: &'static str,
    /// Set if a format claims some of its lines. It tells whether a claimed line may be one.
    pub may_own: Option<fn(&[u8]) -> bool>,
}

/// All the formats to look for.
pub struct Formats {
    pub(crate) lines: Vec<&'static LineFormat>,
    pub(crate) bytes: Vec<&'static ByteFormat>,
    pub(crate) unsupported: fn(&[u8]) -> Option<Unsupported>,
    signs: HashSet<&'static str>,
}

impl Formats {
    /// A line goes to the first format that claims it. `unsupported` names other logs by one line.
    pub fn new(
        lines: Vec<&'static LineFormat>,
        bytes: Vec<&'static ByteFormat>,
        unsupported: fn(&[u8]) -> Option<Unsupported>,
    ) -> Self {
        let signs = lines.iter().flat_map(|format| format.signs).copied().collect();
        Self { lines, bytes, unsupported, signs }
    }

    /// Whether `text` holds a line of some format, if only after other text.
    pub(crate) fn claims(&self, text: &[u8]) -> bool {
        self.lines.iter().any(|format| (format.claims)(text))
    }

    /// Whether a record of some format begins at the very start of `text`.
    pub(crate) fn opens(&self, text: &[u8]) -> bool {
        self.lines.iter().any(|format| (format.opens)(text))
    }

    /// A quick test that most lines of a program fail, and the first lines of every GC log pass.
    pub(crate) fn may_be_about_gc(&self, text: &[u8]) -> bool {
        self.signs.iter().any(|sign| contains(text, sign.as_bytes()))
    }

    /// The binary format of a file that begins with `head`.
    pub fn binary(&self, head: &[u8]) -> Option<&'static ByteFormat> {
        self.bytes.iter().copied().find(|format| head.starts_with(format.magic))
    }

    /// The format whose chunks are named as `path` is.
    pub(crate) fn chunked(&self, path: &Path) -> Option<&'static ByteFormat> {
        let has_it = |chunks: &Chunks| chunks.may_be_in(path);
        self.bytes.iter().copied().find(|format| format.chunks.as_ref().is_some_and(has_it))
    }
}
