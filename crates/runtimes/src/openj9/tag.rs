//! A start tag, and the values of its attributes.

use std::borrow::Cow;

use gcscope_model::{MILLISECOND, Nanos, Position};

use super::element::Element;
use gcscope_input::text::cursor::{Cursor, MAX_SIZE, find_near};

/// More than any element has.
pub(super) const MAX_ATTRIBUTES: usize = 12;

/// Text of the form ` key="value" key="value"`.
#[derive(Clone, Copy)]
pub(super) struct Attributes<'a> {
    text: &'a [u8],
    /// Where each value's two quotes are.
    quotes: &'a [[u32; 2]],
}

impl<'a> Attributes<'a> {
    #[inline]
    pub(super) fn new(text: &'a [u8], quotes: &'a [u32]) -> Self {
        Self { text, quotes: quotes.as_chunks().0 }
    }

    #[inline(always)] // Comparing with a constant key then takes a few instructions, not a call.
    pub(super) fn get(self, key: &str) -> Option<&'a [u8]> {
        for &[open, close] in self.quotes {
            let (open, close) = (open as usize, close as usize);
            if let Some([space, found @ .., _]) =
                self.text.get(open.wrapping_sub(key.len() + 2)..open)
                && found == key.as_bytes()
                && space.is_ascii_whitespace()
            {
                return self.text.get(open + 1..close);
            }
        }
        None
    }
}

/// A value that is missing or malformed is `None`.
pub(super) struct Tag<'a> {
    pub(super) element: Element,
    /// It closes itself.
    pub(super) is_empty: bool,
    pub(super) position: Position,
    pub(super) attributes: Attributes<'a>,
}

impl<'a> Tag<'a> {
    /// With any entities still escaped.
    #[inline(always)]
    pub(super) fn value(&self, key: &str) -> Option<&'a [u8]> {
        self.attributes.get(key)
    }

    /// With its entities replaced, unless one is malformed.
    #[inline(always)]
    pub(super) fn unescaped(&self, key: &str) -> Option<Cow<'a, [u8]>> {
        self.value(key).map(unescape)
    }

    /// A size or a count, in decimal or after `0x`.
    #[inline(always)]
    pub(super) fn number(&self, key: &str) -> Option<u64> {
        number(self.value(key)?)
    }

    #[inline(always)]
    pub(super) fn millis(&self, key: &str) -> Option<Nanos> {
        millis(self.value(key)?)
    }
}

/// Thread names and options are in the platform's encoding, so `value` may not be UTF-8.
pub(super) fn to_string(value: impl AsRef<[u8]>) -> String {
    String::from_utf8_lossy(value.as_ref()).into_owned()
}

fn unescape(value: &[u8]) -> Cow<'_, [u8]> {
    let replaced = || Some(quick_xml::escape::unescape(&to_string(value)).ok()?.as_bytes().into());
    find_near(value, b'&').and_then(|_| replaced()).map_or(value.into(), Cow::Owned)
}

fn number(value: &[u8]) -> Option<u64> {
    let mut cursor = Cursor(value);
    let number = match value.strip_prefix(b"0x") {
        Some(digits) => u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?,
        None => cursor.wide_integer().filter(|_| cursor.0.is_empty())?,
    };
    (number < MAX_SIZE).then_some(number)
}

fn millis(value: &[u8]) -> Option<Nanos> {
    let mut cursor = Cursor(value);
    // The runtime ignores the locale, so a comma would be someone's thousands separator.
    let has_comma = find_near(value, b',').is_some();
    cursor.decimal(MILLISECOND).filter(|_| cursor.0.is_empty() && !has_comma)
}
