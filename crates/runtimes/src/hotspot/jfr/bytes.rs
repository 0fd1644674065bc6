//! The integers and strings that everything after a chunk's header is made of.

use std::borrow::Cow;

/// The bytes not yet read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bytes<'a>(pub(super) &'a [u8]);

/// A string as it is stored.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Stored<'a> {
    Null,
    Text(Cow<'a, str>),
    /// The key of a constant.
    Pooled(i64),
}

const NULL: u8 = 0;
const EMPTY: u8 = 1;
const POOLED: u8 = 2;
const UTF8: u8 = 3;
const UTF16: u8 = 4;
const LATIN1: u8 = 5;

impl<'a> Bytes<'a> {
    #[inline]
    pub(super) fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub(super) fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// Seven bits to a byte, lowest first, but eight in the ninth.
    #[inline(always)]
    pub(super) fn integer(&mut self) -> Option<i64> {
        if let [byte @ ..0x80, rest @ ..] = self.0 {
            self.0 = rest;
            return Some(i64::from(*byte));
        }
        let word = self.0.first_chunk().map_or(u64::MAX, |bytes| u64::from_le_bytes(*bytes));
        let last_bytes = !word & 0x8080_8080_8080_8080;
        if last_bytes == 0 {
            return self.integer_by_bytes();
        }
        self.0 = &self.0[last_bytes.trailing_zeros() as usize / 8 + 1..];
        // Drops the bytes after the last, then closes the gaps in pairs, fours and the eight.
        let word = word & (last_bytes ^ (last_bytes - 1));
        let pairs = word & 0x007f_007f_007f_007f | (word & 0x7f00_7f00_7f00_7f00) >> 1;
        let fours = pairs & 0x0000_3fff_0000_3fff | (pairs & 0x3fff_0000_3fff_0000) >> 2;
        Some((fours & 0x0fff_ffff | fours >> 32 << 28) as i64)
    }

    fn integer_by_bytes(&mut self) -> Option<i64> {
        let mut value = 0;
        for shift in (0..8).map(|index| index * 7) {
            let byte = self.byte()?;
            value |= i64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        Some(value | i64::from(self.byte()?) << 56)
    }

    /// How many items follow. Each takes a byte or more, so it is at most what remains.
    #[inline]
    pub(super) fn count(&mut self) -> Option<usize> {
        usize::try_from(self.integer()?).ok().filter(|&count| count <= self.0.len())
    }

    #[inline]
    pub(super) fn string(&mut self) -> Option<Stored<'a>> {
        Some(Stored::Text(match self.byte()? {
            NULL => return Some(Stored::Null),
            EMPTY => Cow::Borrowed(""),
            POOLED => return self.integer().map(Stored::Pooled),
            UTF8 => {
                // The strict check is several times faster on short, sound text.
                let bytes = self.counted()?;
                str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
            }
            UTF16 => {
                let units = (0..self.count()?).map(|_| Some(self.integer()? as u16));
                String::from_utf16_lossy(&units.collect::<Option<Vec<_>>>()?).into()
            }
            LATIN1 => self.counted()?.iter().copied().map(char::from).collect(),
            _ => return None,
        }))
    }

    /// The next string, unchecked, if it is stored as UTF-8.
    #[inline]
    pub(super) fn utf8(mut self) -> Option<&'a [u8]> {
        self.byte().filter(|&encoding| encoding == UTF8).and_then(|_| self.counted())
    }

    pub(super) fn skip_string(&mut self) -> Option<()> {
        match self.byte()? {
            NULL | EMPTY => Some(()),
            POOLED => self.integer().map(drop),
            UTF8 | LATIN1 => self.counted().map(drop),
            UTF16 => (0..self.count()?).try_for_each(|_| self.integer().map(drop)),
            _ => None,
        }
    }

    /// The type and the content of the next event, whose size counts its own bytes.
    #[inline(always)]
    pub(super) fn event(&mut self) -> Option<(i64, Self)> {
        let mut after_size = *self;
        let size = usize::try_from(after_size.integer()?).ok()?;
        let mut content = Self(self.0.get(self.0.len() - after_size.0.len()..size)?);
        let type_id = content.integer()?;
        self.0 = &self.0[size..];
        Some((type_id, content))
    }

    /// Passes the next event without looking inside it.
    #[inline(always)]
    pub(super) fn skip_event(&mut self) -> Option<()> {
        let size = usize::try_from({ *self }.integer()?).ok().filter(|&size| size > 0)?;
        self.take(size).map(drop)
    }

    /// Passes the next events for as long as they are of `type_id` and stored in the shortest way.
    /// Most events follow one of their own type, and this takes a fifth of the time for those.
    #[inline(always)]
    pub(super) fn skip_events_of(&mut self, type_id: i64) {
        let (mask, stored) = match type_id {
            0..0x80 => (0xff, type_id),
            0x80..0x4000 => (0xffff, type_id >> 7 << 8 | 0x80 | type_id & 0x7f),
            _ => return,
        };
        while let [size @ 3..0x80, low, high, ..] = *self.0
            && i64::from(u16::from_le_bytes([low, high])) & mask == stored
            && self.take(size.into()).is_some()
        {}
    }

    #[inline(always)]
    fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ninth_byte_of_an_integer_gives_eight_bits() {
        assert_eq!(Bytes(&[0xff; 9]).integer(), Some(-1));
        assert_eq!(Bytes(&[0x85, 0x80, 0x80, 0]).integer(), Some(5));
        assert_eq!(Bytes(&[0xff; 8]).integer(), None);
    }

    #[test]
    fn an_integer_of_any_length_reads_the_same_by_words_as_by_bytes() {
        for length in 0..10 {
            let stored = [&b"\xd3\x80\xff\xa5\x81\xfe\xc0\x99\xb7"[..length], b"\x6b", &[0xaa; 8]];
            let stored = stored.concat();
            let (mut words, mut bytes) = (Bytes(&stored), Bytes(&stored));
            assert_eq!((words.integer(), words.0), (bytes.integer_by_bytes(), bytes.0));
        }
    }

    #[test]
    fn each_encoding_gives_the_same_text_and_is_skipped_whole() {
        for stored in [&b"\x03\x03n\xc3\xa9!"[..], b"\x04\x02n\xe9\x01!", b"\x05\x02n\xe9!"] {
            assert_eq!(Bytes(stored).string(), Some(Stored::Text("né".into())));
            let mut bytes = Bytes(stored);
            bytes.skip_string();
            assert_eq!(bytes.0, b"!");
        }
    }

    #[test]
    fn skipping_by_type_stops_at_another_type_and_at_a_cut() {
        for (type_id, stored, left) in [
            (7, &b"\x03\x07a\x04\x07bc\x03\x08d"[..], 3),
            (7, b"\x03\x07a\x09\x07bc", 4),
            (0x107, b"\x03\x87\x02\x04\x87\x02a\x03\x87\x03", 3),
        ] {
            let mut bytes = Bytes(stored);
            bytes.skip_events_of(type_id);
            assert_eq!(bytes.0.len(), left);
        }
    }

    #[test]
    fn an_event_too_small_for_its_own_size_and_type_is_refused() {
        for stored in [&[0, 7, 7][..], &[1, 7, 7], &[4, 7, 7]] {
            assert!(Bytes(stored).event().is_none());
        }
    }
}
