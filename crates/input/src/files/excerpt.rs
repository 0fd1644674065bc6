//! The first and last lines of a file, which are enough to tell what it joins.

use memchr::{memchr, memrchr};

/// Of each end, in bytes. It holds several collections of the most detailed logs.
pub(super) const END_LENGTH: usize = 64 << 10;

/// Collects the ends of a file while it is read.
pub(super) struct Excerpt {
    head: Vec<u8>,
    tail: Vec<u8>,
    /// Something lies between the two.
    is_abridged: bool,
    /// The tail is not worth copying until this many stored bytes have been read.
    tail_from: u64,
}

impl Excerpt {
    /// For a file that takes `size` bytes as it is stored.
    pub(super) fn new(size: u64) -> Self {
        // Decompressors read ahead.
        let tail_from = size.saturating_sub(2 * END_LENGTH as u64);
        Self { head: Vec::new(), tail: Vec::new(), is_abridged: false, tail_from }
    }

    /// Takes the next `bytes` of content, for which `stored_bytes_read` have been read in all.
    pub(super) fn add(&mut self, bytes: &[u8], stored_bytes_read: u64) {
        let (head, rest) = bytes.split_at(bytes.len().min(END_LENGTH - self.head.len()));
        self.head.extend_from_slice(head);
        if stored_bytes_read < self.tail_from {
            self.is_abridged |= !rest.is_empty();
            return;
        }
        if self.tail.len() + rest.len() > 2 * END_LENGTH {
            self.tail.drain(..self.tail.len().saturating_sub(END_LENGTH));
            self.is_abridged = true;
        }
        self.tail.extend_from_slice(rest);
    }

    pub(super) fn is_abridged(&self) -> bool {
        self.is_abridged
    }

    /// The file as it would be with whole lines taken out of its middle.
    pub(super) fn into_text(mut self) -> Vec<u8> {
        if self.is_abridged {
            keep_whole_lines(&mut self.head);
            let cut_line = memchr(b'\n', &self.tail).map_or(self.tail.len(), |end| end + 1);
            self.tail.drain(..cut_line);
        }
        [self.head, self.tail].concat()
    }
}

pub(super) fn keep_whole_lines(text: &mut Vec<u8>) {
    text.truncate(memrchr(b'\n', text).map_or(0, |end| end + 1));
}
