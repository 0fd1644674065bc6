//! Cuts a stream of bytes into chunks.
//!
//! A chunk ends where its header says or where the next header begins, whichever comes first: one
//! that was cut short or never finished may have another recording appended to it.

use gcscope_model::{Name, Position};
use memchr::memmem;

use super::header::{self, Header};

/// What is held of one chunk at most. Recorders begin a new one after 12 MB.
pub(super) const LARGEST_CHUNK: usize = 1 << 31;
/// Bytes that belong to no chunk are let go this many at a time.
const LONGEST_STRAY: usize = 16 << 20;
/// From JDK 14 on, each flush stores a copy of the header as a constant: one entry, with key 1,
/// of this length.
const BEFORE_COPY: &[u8] = &[1, 1, header::LENGTH as u8];

/// A chunk, or bytes that belong to none.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub(super) header: Option<Header>,
    /// With the header.
    pub(super) bytes: &'a [u8],
    source: Name,
    offset: u64,
}

impl Piece<'_> {
    pub(super) fn position(&self, within: usize) -> Position {
        Position::byte(self.source, self.offset + within as u64)
    }
}

pub(super) struct Splitter {
    source: Name,
    /// Where in the source `held` begins.
    offset: u64,
    held: Vec<u8>,
    /// No header but the first begins in `held` before this.
    searched: usize,
}

impl Splitter {
    pub(super) fn new(source: Name, offset: u64) -> Self {
        Self { source, offset, held: Vec::new(), searched: 1 }
    }

    /// Goes on at `offset` in another file, which repeats the bytes before that.
    pub(super) fn move_to(&mut self, source: Name, offset: u64) {
        (self.source, self.offset) = (source, offset.saturating_sub(self.held.len() as u64));
    }

    pub(super) fn feed(&mut self, bytes: &[u8], take: &mut dyn FnMut(Piece<'_>)) {
        self.held.extend_from_slice(bytes);
        self.release(false, take);
    }

    /// Stops waiting to see whether another header cuts into the end of a finished chunk.
    pub(super) fn settle(&mut self, take: &mut dyn FnMut(Piece<'_>)) {
        if Header::parse(&self.held).is_some_and(|it| it.finished && it.size == self.held.len()) {
            self.release(true, take);
        }
    }

    pub(super) fn finish(mut self, take: &mut dyn FnMut(Piece<'_>)) {
        self.release(true, take);
    }

    fn release(&mut self, ended: bool, take: &mut dyn FnMut(Piece<'_>)) {
        let mut start = 0;
        while start < self.held.len() {
            let rest = &self.held[start..];
            let header = Header::parse(rest);
            let declared = header.filter(|header| header.finished).map(|header| header.size);
            let most = if header.is_some() { LARGEST_CHUNK } else { LONGEST_STRAY };
            let limit = declared.unwrap_or(most).min(most);
            // A header that begins just before the limit can be judged only once it is whole.
            let judged = rest.len().saturating_sub(if ended { 0 } else { header::LENGTH });
            let length = match next_header(rest, self.searched, judged.min(limit)) {
                Some(next) => next,
                None if ended || judged >= limit => judged.min(limit),
                None => {
                    self.searched = judged.max(1);
                    break;
                }
            };
            take(Piece {
                header: header.filter(|_| length >= header::LENGTH),
                bytes: &rest[..length],
                source: self.source,
                offset: self.offset,
            });
            start += length;
            (self.offset, self.searched) = (self.offset + length as u64, 1);
        }
        self.held.drain(..start);
    }
}

fn next_header(bytes: &[u8], from: usize, before: usize) -> Option<usize> {
    let window = bytes.get(from..bytes.len().min(before + header::MAGIC.len() - 1))?;
    memmem::find_iter(window, header::MAGIC)
        .map(|at| from + at)
        .find(|&at| !bytes[..at].ends_with(BEFORE_COPY) && Header::parse(&bytes[at..]).is_some())
}
