//! Interned text, and positions in named sources.

use std::collections::HashMap;
use std::num::{NonZeroU32, NonZeroU64};

use crate::table::fields;

/// A handle to a text in [`Names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(NonZeroU32);

fields!(Name { 0 });

/// Bounds memory on input where every record brings a new name.
const MAX_NAMES: usize = 1 << 20;
const BEYOND_LIMIT: &str = "(too many names)";
const RECENT_SLOTS: usize = 512;

/// A table of distinct texts. Past a million, further texts share the name `(too many names)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names {
    texts: Vec<Box<str>>,
    by_text: HashMap<Box<str>, Name>,
    /// Logs repeat a few dozen names, which this finds without validating or hashing them.
    recent: Vec<Option<Name>>,
    forgotten: Vec<Name>,
}

impl Default for Names {
    fn default() -> Self {
        Self {
            texts: Vec::new(),
            by_text: HashMap::new(),
            recent: vec![None; RECENT_SLOTS],
            forgotten: Vec::new(),
        }
    }
}

impl Names {
    /// The name for `text`. Bytes that are not UTF-8 become U+FFFD.
    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Name {
        let slot = recent_slot(text);
        let recent = self.recent[slot].filter(|&name| self.text(name).as_bytes() == text);
        recent.unwrap_or_else(|| self.make_recent(text, slot))
    }

    /// The text of `name`.
    ///
    /// # Panics
    /// May panic if `name` came from another table.
    #[inline]
    pub fn text(&self, name: Name) -> &str {
        &self.texts[name.0.get() as usize - 1]
    }

    /// How many texts it holds.
    pub fn count(&self) -> usize {
        self.by_text.len()
    }

    /// Drops the text of `name`, which nothing may hold any more: another text will be given it.
    pub fn forget(&mut self, name: Name) {
        let text = &mut self.texts[name.0.get() as usize - 1];
        if self.by_text.get(text) == Some(&name) {
            self.by_text.remove(&std::mem::take(text));
            self.recent.iter_mut().for_each(|slot| _ = slot.take_if(|found| *found == name));
            self.forgotten.push(name);
        }
    }

    #[cold]
    fn make_recent(&mut self, text: &[u8], slot: usize) -> Name {
        let name = self.find_or_add(&String::from_utf8_lossy(text));
        *self.recent[slot].insert(name)
    }

    /// The name that texts share once the table is full.
    pub(crate) fn beyond_limit(&self) -> Option<Name> {
        self.by_text.get(BEYOND_LIMIT).copied().filter(|_| self.texts.len() > MAX_NAMES)
    }

    fn find_or_add(&mut self, text: &str) -> Name {
        if let Some(&name) = self.by_text.get(text) {
            return name;
        }
        if let Some(name) = self.forgotten.pop() {
            self.texts[name.0.get() as usize - 1] = text.into();
            self.by_text.insert(text.into(), name);
            return name;
        }
        if self.texts.len() >= MAX_NAMES && text != BEYOND_LIMIT {
            return self.find_or_add(BEYOND_LIMIT);
        }
        let name = Name(NonZeroU32::MIN.saturating_add(self.texts.len() as u32));
        self.texts.push(text.into());
        self.by_text.insert(text.into(), name);
        name
    }
}

#[inline]
fn recent_slot(text: &[u8]) -> usize {
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let ends = match text.first_chunk().zip(text.last_chunk()) {
        Some((first, last)) => {
            u64::from_le_bytes(*first) ^ u64::from_le_bytes(*last).rotate_left(29)
        }
        None => text.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    ((ends ^ text.len() as u64).wrapping_mul(MIXER) >> (u64::BITS - RECENT_SLOTS.ilog2())) as usize
}

/// Where in its source a record lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Counted from 1.
    Line(u64),
    /// Counted from 0, after any decompression.
    Byte(u64),
}

/// A place in a named source.
///
/// Nearly every row has one, so it is packed into eight bytes: from the top, the source's name,
/// whether it counts bytes, and the count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position(NonZeroU64);

fields!(Position { 0 });

impl Position {
    /// Enough for a file of 4 TiB. Counts stop there.
    const COUNT_BITS: u32 = 42;
    const IN_BYTES: u64 = 1 << Self::COUNT_BITS;
    const NAME_SHIFT: u32 = Self::COUNT_BITS + 1;

    /// A line of a text file, counted from 1.
    #[inline]
    pub fn line(source: Name, line: u64) -> Self {
        Self::pack(source, line.min(Self::IN_BYTES - 1))
    }

    /// An offset into a binary file, counted from 0.
    pub fn byte(source: Name, offset: u64) -> Self {
        Self(Self::line(source, offset).0 | Self::IN_BYTES)
    }

    #[inline]
    fn pack(source: Name, rest: u64) -> Self {
        const { assert!((MAX_NAMES as u64 + 1).leading_zeros() >= Self::NAME_SHIFT) };
        let packed = u64::from(source.0.get()) << Self::NAME_SHIFT | rest;
        Self(NonZeroU64::new(packed).unwrap_or(NonZeroU64::MAX))
    }

    /// The name of the file.
    #[inline]
    pub fn source(self) -> Name {
        Name(NonZeroU32::new((self.0.get() >> Self::NAME_SHIFT) as u32).unwrap_or(NonZeroU32::MIN))
    }

    /// The same place in `source`.
    pub(crate) fn with_source(self, source: Name) -> Self {
        Self::pack(source, self.0.get() % (1 << Self::NAME_SHIFT))
    }

    /// The line or the offset.
    pub fn place(self) -> Place {
        let count = self.0.get() % Self::IN_BYTES;
        if self.0.get() & Self::IN_BYTES == 0 { Place::Line(count) } else { Place::Byte(count) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_keeps_the_last_name_and_the_largest_count() {
        let [first, last] = [1, MAX_NAMES as u32 + 1].map(|it| Name(NonZeroU32::new(it).unwrap()));
        let position = Position::byte(first, u64::MAX).with_source(last);
        assert_eq!((position.source(), position.place()), (last, Place::Byte((4 << 40) - 1)));
        assert_eq!(Position::line(last, 0).place(), Place::Line(0));
    }

    #[test]
    fn texts_that_share_a_cache_slot_keep_their_own_names() {
        let (first, second) = (b"abcdefgh1jklmnopq", b"abcdefgh2jklmnopq");
        assert_eq!(recent_slot(first), recent_slot(second));
        let mut names = Names::default();
        let handles = [first, second, first].map(|text| names.intern(text));
        assert_eq!(handles[0], handles[2]);
        assert_eq!(names.text(handles[1]), "abcdefgh2jklmnopq");
    }

    #[test]
    fn a_forgotten_name_is_given_to_one_other_text() {
        let mut names = Names::default();
        let old = names.intern(b"old");
        names.forget(old);
        names.forget(old);
        let [new, again] = [b"new", b"old"].map(|text| names.intern(text));
        assert_eq!(
            (new, names.text(new), names.text(again), names.count()),
            (old, "new", "old", 2)
        );
    }

    #[test]
    fn invalid_utf8_is_interned_once() {
        let mut names = Names::default();
        let name = names.intern(b"caf\xe9");
        assert_eq!(names.intern(b"caf\xe9"), name);
        assert_eq!(names.text(name), "caf\u{fffd}");
    }
}
