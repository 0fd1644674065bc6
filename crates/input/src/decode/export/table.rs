//! CSV and its kin: a header that names the columns, and a row for each line of the log.

use std::io::{self, BufRead};

use csv::{ByteRecord, ReaderBuilder};

use super::fields::{Field, Layout, Role, is_time, role_of};
use super::{Each, Meter, Metered};
use crate::Formats;

const DELIMITERS: [u8; 3] = *b",;\t";
/// A title may come before the header.
const MAX_TITLE_LINES: usize = 8;
const LONGEST_NAME: usize = 100;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    title_lines: usize,
    delimiter: u8,
    has_header: bool,
    is_crlf: bool,
}

impl Shape {
    /// A plain log may follow a program's own header, so every row in `head` must fit.
    pub(super) fn of(formats: &Formats, head: &[u8]) -> Option<Self> {
        let mut rest = head;
        for title_lines in 0..=MAX_TITLE_LINES {
            let (line, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            if line.starts_with(b"{") || formats.opens(line.trim_ascii_end()) {
                return None;
            }
            if line.trim_ascii().iter().all(|byte| DELIMITERS.contains(byte)) {
                rest = after;
                continue;
            }
            let (is_record, is_crlf) = (formats.claims(line), line.ends_with(b"\r\n"));
            let shapes = DELIMITERS.map(|delimiter| {
                let text = String::from_utf8_lossy(line.trim_ascii());
                let mut cells = text.split(char::from(delimiter));
                let has_header = !is_record && !cells.any(|it| is_time(it.trim_matches('"')));
                Self { title_lines, delimiter, has_header, is_crlf }
            });
            let fitting =
                shapes.into_iter().filter_map(|shape| Some((shape.columns(formats, rest)?, shape)));
            if let Some((_, shape)) = fitting.rev().max_by_key(|&(columns, _)| columns) {
                return Some(shape);
            }
            rest = after;
        }
        None
    }

    /// How many columns `text` has, if it is a table of this shape with a log in it.
    fn columns(self, formats: &Formats, text: &[u8]) -> Option<usize> {
        let rows = self.parser().from_reader(text).into_byte_records().map_while(Result::ok);
        let mut rows = Vec::from_iter(rows.filter(|row| !row.as_slice().trim_ascii().is_empty()));
        // The head may end in the middle of it.
        let last = rows.pop()?;
        let first = rows.first()?;
        let holds_record = |skipped| {
            rows.iter()
                .chain([&last])
                .any(|row| row.iter().skip(skipped).any(|cell| formats.opens(cell)))
        };
        let is_message = |name: &[u8]| {
            role_of(&String::from_utf8_lossy(name)).is_some_and(|(role, _)| role == Role::Message)
        };
        let is_quoted = text.starts_with(b"\"");
        // A spreadsheet pads a title to the width of the table.
        let is_title = first.iter().skip(1).all(<[u8]>::is_empty);
        let holds_log = match (self.has_header, first.len()) {
            (true, _) if first.iter().any(|name| name.len() > LONGEST_NAME) => false,
            (true, 1) => first.iter().any(is_message) && text.windows(2).any(|it| it == b"\n\""),
            (true, _) => first.iter().any(is_message) || !is_title && holds_record(1),
            (false, _) => {
                holds_record(usize::from(!is_quoted)) && (is_quoted || self.delimiter != b'\t')
            }
        };
        (holds_log && rows.iter().all(|row| row.len() == first.len())).then_some(first.len())
    }

    fn parser(self) -> ReaderBuilder {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(self.delimiter).has_headers(false).flexible(true);
        builder
    }

    pub(super) fn read(
        self,
        text: &mut impl BufRead,
        mut layout: Layout,
        meter: &Meter,
        each: Each<'_>,
    ) -> io::Result<()> {
        for _ in 0..self.title_lines {
            text.skip_until(b'\n')?;
        }
        let mut parser = self.parser().from_reader(Metered(text, meter));
        let (mut row, mut names) = (ByteRecord::new(), Vec::new());
        let text_of = |cell: &[u8]| String::from_utf8_lossy(cell).into_owned();
        while parser.read_byte_record(&mut row)? {
            meter.end_record();
            // The parser stops after the first byte of a row's ending, which may be a CR.
            let breaks =
                memchr::memchr_iter(b'\n', row.as_slice()).count() + usize::from(!self.is_crlf);
            let line =
                (parser.position().line() + self.title_lines as u64).saturating_sub(breaks as u64);
            if names.is_empty() && self.has_header {
                names.extend(row.iter().map(text_of));
                continue;
            } else if names.is_empty() {
                names.extend((0..row.len()).map(|index| index.to_string()));
            }
            let mut fields =
                Vec::from_iter(
                    names.iter().zip(&row).enumerate().map(|(place, (name, cell))| {
                        layout.field(place, name, text_of(cell), line)
                    }),
                );
            if row.len() != names.len() {
                // A line that was not quoted, or a row that was cut.
                let cells = Vec::from_iter(&row).join(&self.delimiter);
                fields = vec![Field::new("line", text_of(&cells), line)];
            }
            layout.entry(&fields, 0).into_iter().for_each(|(entry, line)| each(entry, line));
        }
        Ok(())
    }
}
