//! Sets of bytes that tell their members by one look-up.

use std::ops::RangeInclusive;

pub(super) struct ByteSet([bool; 256]);

impl ByteSet {
    pub(super) const fn of(mut ranges: &[RangeInclusive<u8>], mut others: &[u8]) -> Self {
        let mut members = [false; 256];
        while let [range, rest @ ..] = ranges {
            let mut byte = *range.start() as usize;
            while byte <= *range.end() as usize {
                members[byte] = true;
                byte += 1;
            }
            ranges = rest;
        }
        while let [byte, rest @ ..] = others {
            (members[*byte as usize], others) = (true, rest);
        }
        Self(members)
    }

    /// How many members `text` begins with.
    #[inline]
    pub(super) fn run(&self, text: &[u8]) -> usize {
        text.iter().take_while(|&&byte| self.0[usize::from(byte)]).count()
    }

    /// Where in `text` the first member is.
    #[inline]
    pub(super) fn find(&self, text: &[u8]) -> Option<usize> {
        text.iter().position(|&byte| self.0[usize::from(byte)])
    }
}
