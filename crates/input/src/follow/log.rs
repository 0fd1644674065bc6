//! Feeds the parts of one rotation to a decoder, each byte once and in order.

use std::fs::File;
use std::io;
use std::path::Path;

use gcscope_model::Sink;

use super::Identity;
use super::listings::Listings;
use super::parts::Parts;
use crate::text::cursor::starts_with_any;
use crate::{Decoder, Formats};

/// How often to look again in one poll, when files change while they are being looked at.
const ATTEMPTS: usize = 8;
/// How many of a line's first bytes show its shape.
const SHAPE_LENGTH: usize = 2;

pub(super) struct Log {
    formats: &'static Formats,
    parts: Parts,
    /// The file that was read last.
    current: Option<Identity>,
    /// That file stays open unless there are too many, so that it can be read to its end even if
    /// it is deleted or moved elsewhere.
    file: Option<File>,
    decoder: Option<Decoder>,
    /// The first bytes of a line whose end has not come yet.
    open_line: Vec<u8>,
    /// The current file was truncated, and what it held beyond the last read is lost.
    is_cut: bool,
}

impl Log {
    pub(super) fn new(formats: &'static Formats, path: &Path) -> Self {
        Self {
            formats,
            parts: Parts::new(path),
            current: None,
            file: None,
            decoder: None,
            open_line: Vec::new(),
            is_cut: false,
        }
    }

    pub(super) fn skip_older_parts(&mut self, listings: &mut Listings) -> io::Result<()> {
        self.parts.skip_older(listings)
    }

    /// Returns whether there was anything new.
    pub(super) fn poll(
        &mut self,
        listings: &mut Listings,
        sink: &mut dyn Sink,
    ) -> io::Result<bool> {
        for _ in 0..ATTEMPTS {
            if self.read_on(sink)? {
                return Ok(true);
            }
            let Some(next) = self.next_part(listings)? else {
                return Ok(false);
            };
            if self.switch_to(next, listings, sink)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The next poll opens the file again.
    pub(super) fn close(&mut self) {
        self.file = None;
    }

    pub(super) fn publish(&mut self, sink: &mut dyn Sink) {
        self.decoder.iter_mut().for_each(|decoder| decoder.feed(&[], sink));
    }

    pub(super) fn settle(&mut self, sink: &mut dyn Sink) {
        self.decoder.iter_mut().for_each(|decoder| decoder.settle(sink));
    }

    pub(super) fn finish(self, sink: &mut dyn Sink) {
        self.decoder.into_iter().for_each(|decoder| decoder.finish(sink));
    }

    /// Reads more of the current file, if it has more and has not been truncated.
    fn read_on(&mut self, sink: &mut dyn Sink) -> io::Result<bool> {
        let part = self.current.and_then(|it| self.parts.get(it)).filter(|part| part.is_begun);
        let Some(part) = part else { return Ok(false) };
        if self.file.is_none() {
            self.file = part.open()?;
        }
        let Some(file) = &self.file else { return Ok(false) };
        let bytes = part.bookmark.peek(file)?.unwrap_or_default();
        if !bytes.is_empty() {
            part.bookmark.advance(&bytes);
            self.feed(&bytes, sink);
        }
        Ok(!bytes.is_empty())
    }

    fn next_part(&mut self, listings: &mut Listings) -> io::Result<Option<Identity>> {
        let current = self.current;
        self.parts.index(current, listings)?;
        self.is_cut = current.is_some_and(|current| {
            self.parts.get(current).is_some_and(|part| !part.is_begun)
                && !self.parts.has_successor_other_than(current)
        });
        Ok(self.parts.next(current))
    }

    /// Returns false if the files have changed since `next` was chosen.
    fn switch_to(
        &mut self,
        next: Identity,
        listings: &mut Listings,
        sink: &mut dyn Sink,
    ) -> io::Result<bool> {
        let Some(part) = self.parts.get(next) else { return Ok(false) };
        let Some(file) = part.open()? else { return Ok(false) };
        let Some(bytes) = part.bookmark.peek(&file)?.filter(|bytes| !bytes.is_empty()) else {
            return Ok(false);
        };
        let offset = part.bookmark.offset;
        // These bytes exist, so whatever was written before them shows by now.
        if self.next_part(listings)? != Some(next) {
            return Ok(false);
        }
        if self.read_on(sink)? {
            return Ok(true);
        }
        let part = self.parts.get(next).filter(|part| part.bookmark.offset == offset);
        let Some(part) = part else { return Ok(false) };

        // After a truncation, a writer that does not append leaves a hole up to where it was.
        let is_fresh = !part.is_under_way();
        let hole = if is_fresh { bytes.iter().take_while(|&&byte| byte == 0).count() } else { 0 };
        let (lines, text) = (part.bookmark.lines(&file)?, &bytes[hole..]);
        part.bookmark.advance(&bytes);
        if text.is_empty() {
            return Ok(true);
        }
        part.is_begun = true;
        let name = part.path.display().to_string();
        let goes_on = part.takes_over || is_fresh && self.completes_open_line(text);
        match &mut self.decoder {
            None => self.decoder = Some(Decoder::new(self.formats, &name, sink)),
            Some(_) if goes_on => {}
            Some(decoder) => decoder.next_part(&name, sink),
        }
        let start = offset + hole as u64;
        if let Some(decoder) = self.decoder.as_mut().filter(|_| goes_on || start > 0) {
            decoder.overlapping_part(&name, start, lines, sink);
        }
        if !goes_on {
            self.open_line.clear();
        }
        self.parts.forget_successors();
        (self.current, self.file, self.is_cut) = (Some(next), Some(file), false);
        self.feed(text, sink);
        Ok(true)
    }

    /// Whether the rotation came in the middle of a line, of which `text` begins with the rest.
    fn completes_open_line(&self, text: &[u8]) -> bool {
        let shape = |byte: &u8| if byte.is_ascii_digit() { b'0' } else { *byte };
        let begins_line =
            self.open_line.iter().zip(text).all(|(old, new)| shape(old) == shape(new));
        !self.is_cut
            && !begins_line
            && !self.formats.lines.iter().any(|it| starts_with_any(text, it.banners))
    }

    fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink) {
        let last_line = memchr::memrchr(b'\n', bytes).map_or(bytes, |end| {
            self.open_line.clear();
            &bytes[end + 1..]
        });
        self.open_line.extend(last_line.iter().take(SHAPE_LENGTH - self.open_line.len()));
        if let Some(decoder) = &mut self.decoder {
            decoder.feed(bytes, sink);
            decoder.release(sink);
        }
    }
}
