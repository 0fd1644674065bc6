//! The events in a block. Each has a header, mostly of differences from the one before, and a payload.

use super::fields::Fields;

const GUID_LENGTH: usize = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct Blob<'a> {
    /// Names its type, which a block of metadata has defined.
    pub(super) metadata: u32,
    /// The thread that wrote it, and its number among that thread's events.
    pub(super) writer: u64,
    pub(super) sequence: u32,
    /// The thread that it is about.
    pub(super) thread: u64,
    pub(super) stamp: u64,
    /// No later event in the file is earlier in time.
    pub(super) is_sorted: bool,
    pub(super) payload: &'a [u8],
}

pub(super) struct Blobs<'a> {
    rest: Fields<'a>,
    is_compressed: bool,
    last: Blob<'a>,
}

impl<'a> Blobs<'a> {
    /// For the content of a block of events or of metadata.
    pub(super) fn new(content: &'a [u8]) -> Option<Self> {
        let mut header = Fields(content);
        let (length, flags) = (header.u16()?, header.u16()?);
        let rest = Fields(content.get(usize::from(length)..)?);
        Some(Self { rest, is_compressed: flags & 1 != 0, last: Blob::default() })
    }

    /// How many bytes follow the last whole event.
    pub(super) fn unread(&self) -> usize {
        self.rest.0.len()
    }

    #[inline]
    fn compressed(&self, fields: &mut Fields<'a>) -> Option<Blob<'a>> {
        let (mut blob, flags) = (self.last, fields.u8()?);
        let has = |bit: u8| flags & 1 << bit != 0;
        if has(0) {
            blob.metadata = fields.varint()? as u32;
        }
        if has(1) {
            blob.sequence = blob.sequence.wrapping_add(fields.varint()? as u32);
            blob.writer = fields.varint()?;
            let _processor = fields.varint()?;
        }
        blob.sequence = blob.sequence.wrapping_add(u32::from(blob.metadata != 0));
        if has(2) {
            blob.thread = fields.varint()?;
        }
        if has(3) {
            let _stack = fields.varint()?;
        }
        blob.stamp = blob.stamp.wrapping_add(fields.varint()?);
        let _activities = fields.take(GUID_LENGTH * (usize::from(has(4)) + usize::from(has(5))))?;
        blob.is_sorted = has(6);
        let length = if has(7) { fields.varint()?.try_into().ok()? } else { blob.payload.len() };
        blob.payload = fields.take(length)?;
        Some(blob)
    }
}

fn uncompressed<'a>(fields: &mut Fields<'a>) -> Option<Blob<'a>> {
    const SORTED: u32 = 1 << 31;
    let (_length, metadata, sequence) = (fields.u32()?, fields.u32()?, fields.u32()?);
    let (thread, writer, _processor_and_stack) = (fields.u64()?, fields.u64()?, fields.u64()?);
    let (stamp, _activities) = (fields.u64()?, fields.take(2 * GUID_LENGTH)?);
    let length = fields.u32()? as usize;
    let payload = fields.take(length)?;
    let _padding = fields.take(length.wrapping_neg() % 4);
    let (metadata, is_sorted) = (metadata & !SORTED, metadata & SORTED != 0);
    Some(Blob { metadata, writer, sequence, thread, stamp, is_sorted, payload })
}

impl<'a> Iterator for Blobs<'a> {
    type Item = Blob<'a>;

    #[inline]
    fn next(&mut self) -> Option<Blob<'a>> {
        let mut fields = self.rest;
        let blob = match self.is_compressed {
            true => self.compressed(&mut fields),
            false => uncompressed(&mut fields),
        };
        (self.last, self.rest) = (blob?, fields);
        blob
    }
}
