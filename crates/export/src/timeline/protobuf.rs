//! The little of protobuf's wire format that a trace needs. A library would size each message
//! before writing it, which for millions of tiny ones takes longer than the writing.

const VARINT: u32 = 0;
const LENGTH_DELIMITED: u32 = 2;

/// The fields of a message, in the order written.
#[derive(Default)]
pub(super) struct Message(pub(super) Vec<u8>);

impl Message {
    #[inline(always)] // The key is then a constant.
    pub(super) fn integer(&mut self, field: u32, value: impl Into<u64>) -> &mut Self {
        self.key(field, VARINT).varint(value.into())
    }

    #[inline]
    pub(super) fn signed(&mut self, field: u32, value: i64) -> &mut Self {
        self.integer(field, value.cast_unsigned())
    }

    /// A string, or a message that has been written apart.
    pub(super) fn bytes(&mut self, field: u32, bytes: &[u8]) -> &mut Self {
        self.key(field, LENGTH_DELIMITED).varint(bytes.len() as u64).0.extend_from_slice(bytes);
        self
    }

    /// A message of the fields that `fill` writes.
    #[inline]
    pub(super) fn message(&mut self, field: u32, fill: impl FnOnce(&mut Self)) -> &mut Self {
        // Nearly every length fits the one byte that is left for it.
        self.key(field, LENGTH_DELIMITED).0.push(0);
        let start = self.0.len();
        fill(self);
        match self.0.len() - start {
            length @ ..0x80 => self.0[start - 1] = length as u8,
            _ => self.put_long_length(start),
        }
        self
    }

    #[cold]
    fn put_long_length(&mut self, start: usize) {
        let mut length = Self::default();
        length.varint((self.0.len() - start) as u64);
        self.0.splice(start - 1..start, length.0);
    }

    #[inline(always)]
    fn key(&mut self, field: u32, wire_type: u32) -> &mut Self {
        self.varint((field << 3 | wire_type).into())
    }

    #[inline(always)]
    fn varint(&mut self, value: u64) -> &mut Self {
        match value {
            0..0x80 => self.0.push(value as u8),
            0x80..0x4000 => self.0.extend_from_slice(&[value as u8 | 0x80, (value >> 7) as u8]),
            _ => self.long_varint(value),
        }
        self
    }

    fn long_varint(&mut self, mut value: u64) {
        // Checking once for room is quicker than pushing each byte.
        let start = self.0.len();
        self.0.extend_from_slice(&[0; 10]);
        for (index, byte) in self.0[start..].iter_mut().enumerate() {
            if value < 0x80 {
                *byte = value as u8;
                return self.0.truncate(start + index + 1);
            }
            (*byte, value) = (value as u8 | 0x80, value >> 7);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_take_seven_bits_a_byte_and_ten_bytes_if_negative() {
        assert_eq!(Message::default().integer(1, 150_u32).0, [0x08, 0x96, 0x01]);
        let negative = [&[0xf0, 0x01, 0xfe][..], &[0xff; 8], &[0x01]].concat();
        assert_eq!(Message::default().signed(30, -2).0, negative);
    }

    #[test]
    fn a_message_written_in_place_is_the_same_as_one_written_apart() {
        for length in [0, 125, 126, 20_000] {
            let text = vec![b'x'; length];
            let (mut inner, mut apart, mut in_place) = Default::default();
            Message::bytes(&mut apart, 3, &Message::bytes(&mut inner, 2, &text).0);
            Message::message(&mut in_place, 3, |inner| _ = inner.bytes(2, &text));
            assert_eq!(in_place.0, apart.0);
        }
    }
}
