//! Bytes, cut anywhere, to records.

use crate::wire::{Frame, MAX_PAYLOAD, read_frame};
use crate::{MAGIC, Record, VERSION, payload};

/// After corruption, reading resumes at a record no longer than this, which keeps the search linear.
const MAX_RESUMING_PAYLOAD: usize = 512;

/// What is wrong with a capture. Reading goes on after all but the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// It does not begin with [`MAGIC`](crate::MAGIC).
    #[error("this is not a gcscope capture")]
    NotACapture,
    /// It is of a version that this decoder does not read.
    #[error("the capture has format version {0}, which needs a newer gcscope")]
    Version(u8),
    /// Some records fail their checksums or make no sense.
    #[error("{bytes} bytes of the capture are corrupt")]
    Corrupt {
        /// How many bytes were skipped.
        bytes: u64,
    },
    /// The end record counts more hits than were read. Corruption, if any, explains them.
    #[error("{count} recorded hits are missing from the capture")]
    MissingHits {
        /// How many more.
        count: u64,
    },
    /// There is no end record. `bytes` of a last record were left over.
    #[error("the capture was cut short")]
    Unfinished {
        /// Zero if it ends between records.
        bytes: u64,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Start,
    Open,
    Ended,
    Refused,
}

/// Does no I/O, and holds back at most one record. How the bytes are cut never changes the outcome.
#[derive(Debug, Default)]
pub struct Decoder {
    held: Vec<u8>,
    /// Of the first byte that has not been consumed.
    offset: u64,
    state: State,
    corrupt_since: Option<u64>,
    hits: u64,
}

impl Decoder {
    /// A decoder at the start of a capture.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives `each` every record that is now whole, and every flaw, with its byte offset. Records
    /// of unknown kinds are skipped.
    pub fn feed(&mut self, bytes: &[u8], mut each: impl FnMut(u64, Result<Record, Flaw>)) {
        let mut held = std::mem::take(&mut self.held);
        if held.is_empty() {
            let used = self.consume(bytes, false, &mut each);
            held.extend_from_slice(&bytes[used..]);
        } else {
            held.extend_from_slice(bytes);
            let used = self.consume(&held, false, &mut each);
            held.drain(..used);
        }
        self.held = held;
    }

    /// Says that no more bytes will come.
    pub fn finish(&mut self, mut each: impl FnMut(u64, Result<Record, Flaw>)) {
        let held = std::mem::take(&mut self.held);
        self.consume(&held, true, &mut each);
        if self.state == State::Start {
            each(0, Err(Flaw::NotACapture));
        }
        self.close(&mut each);
    }

    fn close(&mut self, each: &mut impl FnMut(u64, Result<Record, Flaw>)) {
        let since = self.corrupt_since.take().unwrap_or(self.offset);
        let bytes = self.offset - since;
        match std::mem::replace(&mut self.state, State::Refused) {
            State::Open => each(since, Err(Flaw::Unfinished { bytes })),
            State::Ended if bytes > 0 => each(since, Err(Flaw::Corrupt { bytes })),
            State::Start | State::Ended | State::Refused => {}
        }
    }

    fn consume(
        &mut self,
        bytes: &[u8],
        last: bool,
        each: &mut impl FnMut(u64, Result<Record, Flaw>),
    ) -> usize {
        let mut used = 0;
        while used < bytes.len() {
            let Some(length) = self.step(&bytes[used..], last, each) else { break };
            used += length;
            self.offset += length as u64;
        }
        used
    }

    /// How many bytes were dealt with, or `None` to wait for more.
    fn step(
        &mut self,
        bytes: &[u8],
        last: bool,
        each: &mut impl FnMut(u64, Result<Record, Flaw>),
    ) -> Option<usize> {
        if self.state == State::Refused {
            return Some(bytes.len());
        }
        if bytes[0] == MAGIC[0] && MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            match bytes.get(MAGIC.len()) {
                Some(&version) => return Some(self.begin(version, each)),
                None if !last => return None,
                None => {}
            }
        }
        if self.state == State::Start {
            self.state = State::Refused;
            each(0, Err(Flaw::NotACapture));
            return Some(bytes.len());
        }
        let limit = if self.corrupt_since.is_some() { MAX_RESUMING_PAYLOAD } else { MAX_PAYLOAD };
        match read_frame(bytes, limit) {
            Frame::Whole { kind, payload, length } => {
                if let Some(since) = self.corrupt_since.take() {
                    each(since, Err(Flaw::Corrupt { bytes: self.offset - since }));
                }
                match payload::read(kind, payload) {
                    Some(record) => self.deliver(record, each),
                    None if payload::is_known(kind) => {
                        each(self.offset, Err(Flaw::Corrupt { bytes: length as u64 }))
                    }
                    None => {}
                }
                Some(length)
            }
            Frame::Partial if !last => None,
            // At the end, a corrupt length looks like a cut record, but whole ones may follow it.
            Frame::Partial | Frame::Invalid => {
                self.corrupt_since.get_or_insert(self.offset);
                Some(1)
            }
        }
    }

    fn begin(&mut self, version: u8, each: &mut impl FnMut(u64, Result<Record, Flaw>)) -> usize {
        self.close(each);
        self.hits = 0;
        if version == VERSION {
            self.state = State::Open;
        } else {
            each(self.offset, Err(Flaw::Version(version)));
        }
        MAGIC.len() + 1
    }

    fn deliver(&mut self, record: Record, each: &mut impl FnMut(u64, Result<Record, Flaw>)) {
        match &record {
            Record::Hit(_) => self.hits += 1,
            Record::End(end) => {
                self.state = State::Ended;
                if end.hits > self.hits {
                    each(self.offset, Err(Flaw::MissingHits { count: end.hits - self.hits }));
                }
            }
            _ => {}
        }
        each(self.offset, Ok(record));
    }
}
