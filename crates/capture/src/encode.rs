//! Records to bytes.

use crate::wire::{MAX_PAYLOAD, Writer, write_frame};
use crate::{Header, Hit, MAGIC, Record, VERSION, payload};

/// Gathers the bytes of a capture. Write out [`bytes`](Self::bytes) and [`clear`](Self::clear) them
/// whenever it suits.
#[derive(Debug)]
pub struct Encoder {
    bytes: Vec<u8>,
    payload: Vec<u8>,
}

impl Encoder {
    /// Begins a capture with its magic, its version and `header`.
    pub fn new(header: &Header) -> Self {
        let mut encoder = Self { bytes: [&MAGIC[..], &[VERSION]].concat(), payload: Vec::new() };
        encoder.push(&Record::Header(header.clone()));
        encoder
    }

    /// Long log text and long lists of probes become several records. Strings are cut at 4096 bytes.
    pub fn push(&mut self, record: &Record) {
        match record {
            Record::Log(log) if log.bytes.len() > MAX_PAYLOAD / 2 => {
                for bytes in log.bytes.chunks(MAX_PAYLOAD / 2) {
                    self.frame(|out| payload::write_log(log, bytes, out));
                }
            }
            Record::Attached(attached) if attached.probes.len() > MAX_PAYLOAD / 8 => {
                for probes in attached.probes.chunks(MAX_PAYLOAD / 8) {
                    self.frame(|out| payload::write_attached(attached, probes, out));
                }
            }
            _ => self.frame(|out| payload::write(record, out)),
        }
    }

    /// Appends a hit, without the need to wrap it in a [`Record`].
    pub fn push_hit(&mut self, hit: &Hit) {
        self.frame(|out| payload::write_hit(hit, out));
    }

    /// What has been encoded since the last [`clear`](Self::clear). It ends with a whole record.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Forgets the bytes so far, once they are written. The capture goes on.
    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    fn frame(&mut self, write: impl FnOnce(&mut Writer) -> u8) {
        self.payload.clear();
        let kind = write(&mut Writer(&mut self.payload));
        write_frame(&mut self.bytes, kind, &self.payload);
    }
}
