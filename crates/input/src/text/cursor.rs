//! Numbers, sizes and literals read from the front of a line, without allocating.

use std::ops::RangeInclusive;

use gcscope_model::{MAX_TIME, MICROSECOND, MILLISECOND, Nanos, SECOND};

use crate::text::words;

/// No heap is larger, and sums of a few such sizes cannot overflow.
pub const MAX_SIZE: u64 = 1 << 56;

/// What the last digit is worth in a fraction of one to nine digits.
const BILLIONTHS: [u64; 9] =
    [100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100, 10, 1];

/// The unread rest of a line. After a method returns `None` its position is unspecified.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a>(pub &'a [u8]);

impl Cursor<'_> {
    /// Steps over `literal`; stays put if it is not next.
    #[inline]
    pub fn eat(&mut self, literal: &[u8]) -> Option<()> {
        self.0 = self.0.strip_prefix(literal)?;
        Some(())
    }

    /// Steps past the next occurrence of `literal`.
    #[inline]
    pub fn skip_past(&mut self, literal: &[u8]) -> Option<()> {
        let at =
            if let &[byte] = literal { find_near(self.0, byte) } else { find(self.0, literal) };
        self.0 = &self.0[at? + literal.len()..];
        Some(())
    }

    /// Steps over white space.
    #[inline]
    pub fn skip_spaces(&mut self) {
        self.0 = self.0.trim_ascii_start();
    }

    /// Decimal digits, without a sign.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<u64> {
        let (value, length);
        (value, length, self.0) = split_digits(self.0)?;
        // Nineteen digits always fit.
        (length <= 19).then_some(value)
    }

    /// As [`integer`](Self::integer), but faster for one of about four to seven digits.
    #[inline(always)]
    pub fn long_integer(&mut self) -> Option<u64> {
        let Some((value, length)) = self.0.first_chunk().and_then(words::leading_number) else {
            return self.integer();
        };
        self.0 = &self.0[length..];
        Some(value)
    }

    /// As [`integer`](Self::integer), but faster for one of eight digits or more.
    #[inline(always)]
    pub fn wide_integer(&mut self) -> Option<u64> {
        let Some(mut value) = self.0.first_chunk().and_then(words::eight_digits) else {
            return self.integer();
        };
        let mut length = 8;
        while let Some(digit @ b'0'..=b'9') = self.0.get(length) {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            length += 1;
        }
        self.0 = &self.0[length..];
        (length <= 19).then_some(value)
    }

    /// An integer that must fit a narrower type.
    #[inline]
    pub fn narrow<T: TryFrom<u64>>(&mut self) -> Option<T> {
        self.integer()?.try_into().ok()
    }

    /// A number with an optional fraction after a point or a comma, as its whole part and
    /// billionths.
    #[inline(always)]
    fn fixed_point(&mut self) -> Option<(u64, u64)> {
        let whole = self.integer()?;
        let [b'.' | b',', fraction @ ..] = self.0 else { return Some((whole, 0)) };
        let Some((value, length, rest)) = split_digits(fraction) else { return Some((whole, 0)) };
        self.0 = rest;
        match BILLIONTHS.get(length - 1) {
            Some(each) => Some((whole, value * each)),
            None => Some((whole, split_digits(&fraction[..BILLIONTHS.len()])?.0)),
        }
    }

    /// A decimal count of `unit`, which is a second or less.
    #[inline(always)]
    pub fn decimal(&mut self, unit: Nanos) -> Option<Nanos> {
        scale(self.fixed_point()?, unit)
    }

    /// A decimal number directly followed by `s`, `ms`, `us` or `ns`, or by a final ` ms`.
    #[inline(always)]
    pub fn duration(&mut self) -> Option<Nanos> {
        let number = self.fixed_point()?;
        let (nanos, rest) = match self.0 {
            [b's', rest @ ..] => (scale(number, SECOND), rest),
            [b'm', b's', rest @ ..] => (scale(number, MILLISECOND), rest),
            b" ms" => (scale(number, MILLISECOND), &[][..]),
            [b'u', b's', rest @ ..] => (scale(number, MICROSECOND), rest),
            [b'n', b's', rest @ ..] => (scale(number, 1), rest),
            _ => return None,
        };
        self.0 = rest;
        nanos
    }

    /// A decimal number directly followed by `B`, `K`, `M`, `G` or `T`, in bytes.
    #[inline(always)]
    pub fn size(&mut self) -> Option<u64> {
        let (whole, billionths) = self.fixed_point()?;
        let (unit, rest) = self.0.split_first()?;
        let shift = match unit {
            b'B' => 0,
            b'K' => 10,
            b'M' => 20,
            b'G' => 30,
            b'T' => 40,
            _ => return None,
        };
        self.0 = rest;
        let fraction = match billionths {
            0 => 0,
            _ => ((u128::from(billionths) << shift) / SECOND as u128) as u64,
        };
        (whole < MAX_SIZE >> shift).then(|| (whole << shift) + fraction)
    }
}

/// The value of the digits that begin `text`, wrapped if it is too large, their count and the rest.
#[inline(always)]
fn split_digits(text: &[u8]) -> Option<(u64, usize, &[u8])> {
    let (mut value, mut length) = (0_u64, 0);
    for byte in text {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            break;
        }
        (value, length) = (value.wrapping_mul(10).wrapping_add(u64::from(digit)), length + 1);
    }
    (length > 0).then(|| (value, length, &text[length..]))
}

#[inline(always)]
fn scale((whole, billionths): (u64, u64), unit: Nanos) -> Option<Nanos> {
    let (unit, second) = (unit.cast_unsigned(), SECOND.cast_unsigned());
    let whole = whole.checked_mul(unit).filter(|&nanos| nanos < MAX_TIME.cast_unsigned())?;
    Some((whole + billionths * unit / second).cast_signed())
}

/// A cursor after `prefix`, if `text` begins with it.
#[inline]
pub fn after<'a>(text: &'a [u8], prefix: &[u8]) -> Option<Cursor<'a>> {
    text.strip_prefix(prefix).map(Cursor)
}

/// Where `byte` first occurs, for one that is expected within a few words: there, calling the
/// vectorised search costs more than it saves.
#[inline]
pub fn find_near(text: &[u8], byte: u8) -> Option<usize> {
    words::find(text, |word| words::equal(word, byte))
}

/// As [`find_near`], for either of two bytes.
#[inline]
pub fn find_either_near(text: &[u8], one: u8, other: u8) -> Option<usize> {
    words::find(text, |word| words::equal(word, one) | words::equal(word, other))
}

/// As [`find_near`], for any of a range of ASCII bytes.
#[inline]
pub fn find_any_near(text: &[u8], bytes: RangeInclusive<u8>) -> Option<usize> {
    words::find(text, |word| words::within(word, &bytes))
}

/// Where `needle` first occurs. Made for one short line, where setting up a searcher costs more.
pub fn find(text: &[u8], needle: &[u8]) -> Option<usize> {
    memchr::memchr_iter(*needle.first()?, text).find(|&at| text[at..].starts_with(needle))
}

/// Whether `needle` occurs in `text`.
pub fn contains(text: &[u8], needle: &[u8]) -> bool {
    find(text, needle).is_some()
}

/// Whether `text` begins with one of `prefixes`.
pub fn starts_with_any(text: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix.as_bytes()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn durations_are_exact_with_a_point_or_a_comma() {
        assert_eq!(Cursor(b"28.405ms").duration(), Some(28_405_000));
        assert_eq!(Cursor(b"0,336s").duration(), Some(336_000_000));
        assert_eq!(Cursor(b"0.0012792123456 seconds").decimal(SECOND), Some(1_279_212));
    }

    #[test]
    fn a_comma_between_fields_is_not_a_decimal_comma() {
        let mut cursor = Cursor(b"12, next");
        assert_eq!(cursor.decimal(1), Some(12));
        assert_eq!(cursor.0, b", next");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn reading_by_words_agrees_with_reading_by_bytes(
            digits in "[0-9]{0,10}",
            rest in prop::collection::vec(prop::sample::select(&b"\0 !'(/09:\\]^x\x7f\x80\xa8\xb0\xdd\xff"[..]), 0..20),
        ) {
            let first = |wanted: fn(&u8) -> bool| rest.iter().position(wanted);
            prop_assert_eq!(find_near(&rest, b']'), first(|&byte| byte == b']'));
            prop_assert_eq!(find_near(&rest, 0), first(|&byte| byte == 0));
            prop_assert_eq!(find_either_near(&rest, b' ', b']'), first(|byte| b" ]".contains(byte)));
            prop_assert_eq!(find_any_near(&rest, b'('..=b'9'), first(|byte| matches!(byte, b'('..=b'9')));
            let text = [digits.as_bytes(), &rest].concat();
            let (mut long, mut plain) = (Cursor(&text), Cursor(&text));
            prop_assert_eq!((long.long_integer(), long.0), (plain.integer(), plain.0));
            let text = [digits.as_bytes(), &text].concat();
            let (mut wide, mut plain) = (Cursor(&text), Cursor(&text));
            prop_assert_eq!((wide.wide_integer(), wide.0), (plain.integer(), plain.0));
        }
    }

    #[test]
    fn sizes_take_fractions() {
        assert_eq!(Cursor(b"1,5G").size(), Some(3 << 29));
        assert_eq!(Cursor(b"17472K").size(), Some(17_891_328));
    }

    #[test]
    fn absurd_numbers_are_refused() {
        assert_eq!(Cursor(b"99999999999999999999999ms").duration(), None);
        assert_eq!(Cursor(b"9999999999s").duration(), None);
        assert_eq!(Cursor(b"999999999999G").size(), None);
    }
}
