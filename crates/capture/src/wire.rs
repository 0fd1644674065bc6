//! Numbers, strings and the frame around a record.

/// The most bytes in a record's payload.
pub(crate) const MAX_PAYLOAD: usize = 1 << 17;
/// Longer strings are cut, so that no record outgrows [`MAX_PAYLOAD`].
const MAX_STRING: usize = 4096;
const CHECKSUM_BYTES: usize = 4;

pub(crate) struct Writer<'a>(pub(crate) &'a mut Vec<u8>);

impl Writer<'_> {
    pub(crate) fn unsigned(&mut self, value: impl Into<u64>) -> &mut Self {
        let mut value = value.into();
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    pub(crate) fn signed(&mut self, value: i64) -> &mut Self {
        self.unsigned(((value << 1) ^ (value >> 63)) as u64)
    }

    pub(crate) fn count(&mut self, count: usize) -> &mut Self {
        self.unsigned(count as u64)
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).0.extend_from_slice(bytes);
        self
    }

    pub(crate) fn string(&mut self, text: &str) -> &mut Self {
        let end = (0..=text.len().min(MAX_STRING)).rfind(|&end| text.is_char_boundary(end));
        self.bytes(&text.as_bytes()[..end.unwrap_or(0)])
    }
}

/// Every method gives `None` if the bytes run out or the value does not fit.
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn unsigned<T: TryFrom<u64>>(&mut self) -> Option<T> {
        let mut value = 0;
        for (index, &byte) in self.0.iter().enumerate().take(10) {
            value |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                self.0 = &self.0[index + 1..];
                return T::try_from(value).ok();
            }
        }
        None
    }

    pub(crate) fn signed(&mut self) -> Option<i64> {
        let value: u64 = self.unsigned()?;
        Some((value >> 1) as i64 ^ -((value & 1) as i64))
    }

    pub(crate) fn flag(&mut self) -> Option<bool> {
        Some(self.unsigned::<u64>()? != 0)
    }

    pub(crate) fn pid(&mut self) -> Option<Option<u32>> {
        self.unsigned().map(|pid| (pid != 0).then_some(pid))
    }

    pub(crate) fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.unsigned()?;
        self.0.split_off(..length)
    }

    pub(crate) fn string(&mut self) -> Option<String> {
        Some(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    pub(crate) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        (0..self.unsigned::<usize>()?).map(|_| item(self)).collect()
    }
}

pub(crate) fn write_frame(output: &mut Vec<u8>, kind: u8, payload: &[u8]) {
    let start = output.len();
    output.push(kind);
    Writer(output).bytes(payload);
    let checksum = crc32fast::hash(&output[start..]);
    output.extend_from_slice(&checksum.to_le_bytes());
}

pub(crate) enum Frame<'a> {
    Whole { kind: u8, payload: &'a [u8], length: usize },
    Partial,
    Invalid,
}

/// The frame at the start of `bytes`, if its payload is at most `limit` bytes.
pub(crate) fn read_frame(bytes: &[u8], limit: usize) -> Frame<'_> {
    const LENGTH_BYTES: usize = 3;
    let Some((&kind, rest)) = bytes.split_first() else { return Frame::Partial };
    if !(1..0x80).contains(&kind) {
        return Frame::Invalid;
    }
    let head = &rest[..rest.len().min(LENGTH_BYTES)];
    let mut reader = Reader(head);
    let size = match reader.unsigned::<usize>() {
        Some(size) if size <= limit => size,
        None if head.len() < LENGTH_BYTES => return Frame::Partial,
        _ => return Frame::Invalid,
    };
    let start = 1 + head.len() - reader.0.len();
    let end = start + size;
    match bytes.get(end..end + CHECKSUM_BYTES) {
        None => Frame::Partial,
        Some(checksum) if checksum != crc32fast::hash(&bytes[..end]).to_le_bytes() => {
            Frame::Invalid
        }
        Some(_) => Frame::Whole { kind, payload: &bytes[start..end], length: end + CHECKSUM_BYTES },
    }
}
