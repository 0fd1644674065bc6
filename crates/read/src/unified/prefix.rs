//! A short cut for the lines of a table, which share their decorators and GC id to the byte.

use gcscope_model::Nanos;

use super::decorators::{Entry, Tags};

/// What came before the text of the last line, if that was a row of phases or spaces.
#[derive(Debug, Default)]
pub(super) struct LastPrefix {
    bytes: Vec<u8>,
    entry: Entry<'static>,
    time: Option<Nanos>,
}

impl LastPrefix {
    #[inline]
    pub(super) fn forget(&mut self) {
        self.bytes.clear();
    }

    #[inline]
    pub(super) fn remember(&mut self, line: &[u8], entry: &Entry<'_>, time: Option<Nanos>) {
        if matches!(entry.tags, Some(Tags::Phases | Tags::Heap))
            && entry.id.is_some()
            && let Some(prefix @ [.., b' ']) = line.strip_suffix(entry.text)
        {
            prefix.clone_into(&mut self.bytes);
            (self.entry, self.time) = (Entry { date: None, text: &[], ..*entry }, time);
        }
    }

    /// The entry in `line`, without its date, and its time, if it has the same prefix.
    #[inline]
    pub(super) fn apply<'a>(&self, line: &'a [u8]) -> Option<(Entry<'a>, Option<Nanos>)> {
        let text = line.strip_prefix(self.bytes.as_slice()).filter(|_| !self.bytes.is_empty())?;
        Some((Entry { text: text.trim_ascii_end(), ..self.entry }, self.time))
    }
}
