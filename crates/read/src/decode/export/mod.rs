//! The exports of log services and shippers, in which each line of the log is one field of a record.
//!
//! [`json`] and [`table`] find the fields of each record, and [`fields`] tells what they mean.

mod fields;
mod json;
mod table;

use std::cell::Cell;
use std::io::{self, BufRead, Read};

pub(super) use self::fields::Layout;
pub(super) use self::json::entries_of_line;
use super::envelope::Unwrapped;

/// No service keeps a longer record, and each is held in memory.
const LONGEST_RECORD: u64 = 16 << 20;

/// Takes each message, with the line of the file that it is on.
type Each<'a> = &'a mut dyn FnMut(Unwrapped<'static>, u64);

/// An export that cannot be read line by line.
#[derive(Clone, Debug)]
pub(crate) enum Export {
    Json,
    Table(table::Shape),
}

impl Export {
    /// What a file is that begins with `head`, if it is an export.
    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(head);
        let text = text.as_bytes();
        json::begins_document(text)
            .then_some(Self::Json)
            .or_else(|| table::Shape::of(text).map(Self::Table))
    }

    /// Reads records for as long as there are any. Returns the number of the line at which it stopped.
    pub(super) fn read(&self, text: &mut impl BufRead, each: Each<'_>) -> (u64, io::Result<()>) {
        let meter = Meter::default();
        let outcome = match self {
            Self::Json => json::read(text, &meter, each),
            Self::Table(shape) => shape.read(text, &meter, each),
        };
        (meter.line(), outcome)
    }
}

/// How far a parser has read.
#[derive(Default)]
struct Meter {
    line_feeds: Cell<u64>,
    since_record: Cell<u64>,
}

impl Meter {
    fn line(&self) -> u64 {
        self.line_feeds.get() + 1
    }

    fn end_record(&self) {
        self.since_record.set(0);
    }
}

struct Metered<'a, R>(R, &'a Meter);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(text, meter) = self;
        if meter.since_record.get() > LONGEST_RECORD {
            let (line, limit) = (meter.line(), LONGEST_RECORD >> 20);
            return Err(io::Error::other(format!(
                "a record at line {line} is over {limit} MiB long"
            )));
        }
        let length = text.read(buffer)?;
        let line_feeds = buffer[..length].iter().filter(|&&byte| byte == b'\n').count();
        meter.line_feeds.update(|count| count + line_feeds as u64);
        meter.since_record.update(|bytes| bytes + length as u64);
        Ok(length)
    }
}
