//! Looks at text eight bytes at a time, as the words of a little-endian machine. Without it,
//! reading MMTk's text takes about 10% longer.
//!
//! A test of a word returns marks: the lowest bit set is the high bit of the first byte that passes.

use std::ops::RangeInclusive;

const ONES: u64 = u64::MAX / 0xff;
const HIGH_BITS: u64 = ONES << 7;

/// Marks `byte`.
#[inline]
pub fn equal(word: u64, byte: u8) -> u64 {
    let zeroed = word ^ (ONES * u64::from(byte));
    zeroed.wrapping_sub(ONES) & !zeroed & HIGH_BITS
}

/// Marks every byte in `range`, which is ASCII.
#[inline]
pub fn within(word: u64, range: &RangeInclusive<u8>) -> u64 {
    let at_least = |byte: u8| (word & !HIGH_BITS) + ONES * u64::from(0x80 - byte);
    at_least(*range.start()) & !at_least(range.end() + 1) & !word & HIGH_BITS
}

/// Where the first byte is that passes `test`.
#[inline]
pub fn find(text: &[u8], test: impl Fn(u64) -> u64) -> Option<usize> {
    let Some(last) = text.last_chunk() else {
        return text.iter().position(|&byte| test(u64::from(byte)) & 0x80 != 0);
    };
    for (index, word) in text.as_chunks().0.iter().enumerate() {
        let marks = test(u64::from_le_bytes(*word));
        if marks != 0 {
            return Some(index * 8 + marks.trailing_zeros() as usize / 8);
        }
    }
    let marks = test(u64::from_le_bytes(*last));
    (marks != 0).then(|| text.len() - 8 + marks.trailing_zeros() as usize / 8)
}

/// The number of one to seven digits that `bytes` begin with, and its length.
#[inline]
pub(crate) fn leading_number(bytes: &[u8; 8]) -> Option<(u64, usize)> {
    let word = u64::from_le_bytes(*bytes);
    let length = (!within(word, &(b'0'..=b'9')) & HIGH_BITS).trailing_zeros() / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    // Zeros are shifted in at the front.
    Some((join_digits((word & (ONES * 0x0f)) << (64 - 8 * length)), length as usize))
}

/// Marks the bytes that a test which marks every byte, as [`within`] does, has not.
#[inline]
pub fn none_of(marks: u64) -> u64 {
    !marks & HIGH_BITS
}

/// The number that `bytes` are, if all are digits.
#[inline]
pub(crate) fn eight_digits(bytes: &[u8; 8]) -> Option<u64> {
    let word = u64::from_le_bytes(*bytes);
    (within(word, &(b'0'..=b'9')) == HIGH_BITS).then(|| join_digits(word & (ONES * 0x0f)))
}

/// Neighbours are joined into pairs, fours and an eight.
#[inline]
fn join_digits(digits: u64) -> u64 {
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours & 0xffff) * 10_000 + (fours >> 32)
}
