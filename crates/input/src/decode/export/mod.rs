//! The exports of log services and shippers, in which each line of the log is one field of a record.
//!
//! [`json`], [`table`], [`columns`], [`logfmt`] and [`trailer`] find the fields of each record, and
//! [`fields`] tells what they mean.

mod columns;
mod fields;
mod json;
mod logfmt;
mod table;
mod trailer;

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use self::fields::Field;
pub(super) use self::fields::{Layout, process_name};
pub(super) use self::json::entries_of_line;
pub(super) use self::logfmt::entry_of_line as logfmt_entry;
use super::envelope::Unwrapped;
use crate::Formats;

/// No service keeps a longer record, and each is held in memory.
const LONGEST_RECORD: u64 = 16 << 20;

/// Takes each message, with the line of the file that it is on.
type Each<'a> = &'a mut dyn FnMut(Unwrapped<'static>, u64);

/// An export that cannot be read line by line.
#[derive(Clone, Debug)]
pub(crate) enum Export {
    Json,
    Table(table::Shape),
    Columns(columns::Columns),
    Trailed(trailer::Trailer),
}

impl Export {
    /// What a file is that begins with `head`, if it is an export.
    pub(crate) fn of(formats: &Formats, head: &[u8]) -> Option<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(head);
        let text = text.as_bytes();
        json::begins_document(text)
            .then_some(Self::Json)
            .or_else(|| table::Shape::of(formats, text).map(Self::Table))
            .or_else(|| columns::Columns::of(formats, text).map(Self::Columns))
            .or_else(|| trailer::Trailer::of(formats, text).map(Self::Trailed))
    }

    /// Reads records for as long as there are any. Returns the number of the line at which it stopped.
    pub(super) fn read(
        &self,
        formats: &'static Formats,
        text: &mut impl BufRead,
        each: Each<'_>,
    ) -> (u64, io::Result<()>) {
        let (meter, layout) = (Meter::default(), Layout::new(formats));
        let outcome = match self {
            Self::Json => json::read(text, layout, &meter, each),
            Self::Table(shape) => shape.read(text, layout, &meter, each),
            Self::Columns(columns) => {
                read_rows(text, layout, &meter, each, |row, at| columns.fields(row, at))
            }
            Self::Trailed(trailer) => {
                read_rows(text, layout, &meter, each, |row, at| trailer.fields(row, at))
            }
        };
        (meter.line(), outcome)
    }
}

/// Reads an export with a record on each line, of which `split` finds the fields.
fn read_rows(
    text: &mut impl BufRead,
    mut layout: Layout,
    meter: &Meter,
    each: Each<'_>,
    split: impl Fn(&[u8], u64) -> Option<Vec<Field>>,
) -> io::Result<()> {
    for (row, line) in io::BufReader::new(Metered(text, meter)).split(b'\n').zip(1..) {
        let row = row?;
        meter.end_record();
        // A title, a rule, or a row that was cut
        let whole = || vec![Field::new("line", String::from_utf8_lossy(&row).into_owned(), line)];
        let fields = split(&row, line).unwrap_or_else(whole);
        layout.entry(&fields, 0).into_iter().for_each(|(entry, line)| each(entry, line));
    }
    Ok(())
}

/// The lines of a file's `head` that it holds all of.
fn whole_lines(head: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    head.split_inclusive(|&byte| byte == b'\n').filter_map(|line| line.strip_suffix(b"\n"))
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
