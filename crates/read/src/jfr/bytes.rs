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
    #[inline]
    pub(super) fn integer(&mut self) -> Option<i64> {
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

    pub(super) fn string(&mut self) -> Option<Stored<'a>> {
        Some(Stored::Text(match self.byte()? {
            NULL => return Some(Stored::Null),
            EMPTY => Cow::Borrowed(""),
            POOLED => return self.integer().map(Stored::Pooled),
            UTF8 => String::from_utf8_lossy(self.counted()?),
            UTF16 => {
                let units = (0..self.count()?).map(|_| Some(self.integer()? as u16));
                String::from_utf16_lossy(&units.collect::<Option<Vec<_>>>()?).into()
            }
            LATIN1 => self.counted()?.iter().copied().map(char::from).collect(),
            _ => return None,
        }))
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
    #[inline]
    pub(super) fn event(&mut self) -> Option<(i64, Self)> {
        let mut after_size = *self;
        let size = usize::try_from(after_size.integer()?).ok()?;
        let mut content = Self(self.0.get(self.0.len() - after_size.0.len()..size)?);
        let type_id = content.integer()?;
        self.0 = &self.0[size..];
        Some((type_id, content))
    }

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
    fn each_encoding_gives_the_same_text_and_is_skipped_whole() {
        for stored in [&b"\x03\x03n\xc3\xa9!"[..], b"\x04\x02n\xe9\x01!", b"\x05\x02n\xe9!"] {
            assert_eq!(Bytes(stored).string(), Some(Stored::Text("né".into())));
            let mut bytes = Bytes(stored);
            bytes.skip_string();
            assert_eq!(bytes.0, b"!");
        }
    }

    #[test]
    fn an_event_too_small_for_its_own_size_and_type_is_refused() {
        for stored in [&[0, 7, 7][..], &[1, 7, 7], &[4, 7, 7]] {
            assert!(Bytes(stored).event().is_none());
        }
    }
}
