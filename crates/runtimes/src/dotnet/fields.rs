//! Little-endian fields, read from the front of some bytes.

/// The unread rest. After a method returns `None` its position is unspecified.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub(super) &'a [u8]);

impl<'a> Fields<'a> {
    #[inline]
    pub(super) fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    #[inline]
    pub(super) fn u8(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub(super) fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    #[inline]
    pub(super) fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    #[inline]
    pub(super) fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// A number as wide as the traced process's pointers.
    #[inline]
    pub(super) fn pointer(&mut self, width: usize) -> Option<u64> {
        if width == 4 { self.u32().map(u64::from) } else { self.u64() }
    }

    /// Seven bits a byte, the least significant first.
    #[inline]
    pub(super) fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// Steps past a string of UTF-16 that ends in a zero, and returns it without that.
    pub(super) fn text(&mut self) -> Option<Text<'a>> {
        let (units, _) = self.0.as_chunks();
        let length = units.iter().position(|unit| *unit == [0, 0])?;
        self.take(2 * length + 2).map(|_| Text(&units[..length]))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Text<'a>(&'a [[u8; 2]]);

impl Text<'_> {
    pub(super) fn is(self, ascii: &str) -> bool {
        self.0.iter().copied().eq(ascii.bytes().map(|byte| [byte, 0]))
    }
}
