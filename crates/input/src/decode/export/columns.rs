//! Cells between tabs or bars, which are not quoted and need no header: the text and tables of the
//! AWS CLI and CloudWatch, and Grafana's text download.

use std::collections::HashSet;

use super::fields::{Field, Role, is_time, role_of};
use super::whole_lines;
use crate::Formats;
use crate::decode::naming::Naming;

const MAX_COLUMNS: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Columns {
    delimiter: u8,
    count: usize,
    message: usize,
    /// Empty if there is no header. Then the cells show which are `time` and `senders`.
    names: Vec<String>,
    time: Option<usize>,
    senders: Vec<usize>,
}

impl Columns {
    pub(super) fn of(formats: &Formats, head: &[u8]) -> Option<Self> {
        [b'\t', b'|'].into_iter().find_map(|delimiter| Self::between(formats, delimiter, head))
    }

    fn between(formats: &Formats, delimiter: u8, head: &[u8]) -> Option<Self> {
        memchr::memchr(delimiter, head)?;
        let mut shapes = whole_lines(head).filter_map(|line| {
            let cells = line.split(|&byte| byte == delimiter);
            let message = cells.clone().position(|cell| formats.opens(cell.trim_ascii()))?;
            Some((cells.count(), message))
        });
        let first = shapes.next().or_else(|| announced(delimiter, head));
        let first = first.filter(|(count, _)| (2..=MAX_COLUMNS).contains(count))?;
        // A message may hold the delimiter, but no record may stand outside the columns.
        let (count, message) = shapes.try_fold(first, |(count, message), other| {
            (other.1 == message && other.0 > 1).then_some((count.min(other.0), message))
        })?;
        let mut columns =
            Self { delimiter, count, message, names: Vec::new(), time: None, senders: Vec::new() };
        let rows = Vec::from_iter(whole_lines(head).filter_map(|line| columns.cells(line)));
        let is_header = |row: &&Vec<String>| {
            names_message(row[message].as_bytes()) && !row.iter().any(|cell| is_time(cell))
        };
        columns.names = rows.iter().take(2).find(is_header).cloned().unwrap_or_default();
        let records = Vec::from_iter(rows.iter().filter(|row| row.iter().any(|it| is_time(it))));
        let records = if records.is_empty() { Vec::from_iter(&rows) } else { records };
        for index in (0..count).filter(|&index| index != message) {
            let values = HashSet::<_>::from_iter(records.iter().map(|row| &row[index]));
            if values.iter().all(|value| is_time(value)) {
                // The AWS CLI gives the time of receipt first.
                columns.time = Some(index);
            } else if values.len() <= records.len().div_ceil(2) {
                columns.senders.push(index);
            }
        }
        // A bar may also be part of a thread's name.
        if delimiter == b'|' && message == 0 && columns.names.is_empty() && columns.time.is_none() {
            return None;
        }
        // Anything else is a prefix, which needs no look at the whole file.
        (message + 1 < count || delimiter == b'\t' && columns.time.is_some()).then_some(columns)
    }

    fn cells(&self, line: &[u8]) -> Option<Vec<String>> {
        let is_delimiter = |byte: &u8| *byte == self.delimiter;
        let mut cells = Vec::from_iter(line.splitn(self.message + 1, is_delimiter));
        let rest = cells.pop()?;
        let last = Vec::from_iter(rest.rsplitn(self.count - self.message, is_delimiter));
        cells.extend(last.into_iter().rev());
        let unpadded = |(index, cell): (usize, &&[u8])| {
            let cell = match (index == self.message, self.delimiter) {
                (true, b'|') => cell.strip_prefix(b" ").unwrap_or(cell).trim_ascii_end(),
                (true, _) => cell,
                (false, _) => cell.trim_ascii(),
            };
            String::from_utf8_lossy(cell).into_owned()
        };
        (cells.len() == self.count).then(|| cells.iter().enumerate().map(unpadded).collect())
    }

    pub(super) fn fields(&self, row: &[u8], line: u64) -> Option<Vec<Field>> {
        let mut cells = self.cells(row)?;
        if !self.names.is_empty() {
            let named = self.names.iter().zip(cells);
            return Some(named.map(|(name, cell)| Field::new(name, cell, line)).collect());
        }
        let mut naming = Naming::default();
        let words = self.senders.iter().flat_map(|&index| cells[index].split(' '));
        words.for_each(|word| naming.take(word.as_bytes()));
        let mut take = |index: usize| std::mem::take(&mut cells[index]);
        Some(vec![
            Field::new("line", take(self.message), line),
            Field::new("time", self.time.map(take).unwrap_or_default(), line),
            Field::new("logstream", String::from_utf8_lossy(&naming.label).into_owned(), line),
        ])
    }
}

fn names_message(cell: &[u8]) -> bool {
    let name = String::from_utf8_lossy(cell.trim_ascii());
    !name.contains(' ') && role_of(&name).is_some_and(|(role, _)| role == Role::Message)
}

/// How many cells a row has and which is the message, where the program's own output comes first.
fn announced(delimiter: u8, head: &[u8]) -> Option<(usize, usize)> {
    whole_lines(head).take(2).find_map(|line| {
        let mut cells = line.split(|&byte| byte == delimiter);
        let count = cells.clone().count();
        match delimiter {
            b'|' if line.starts_with(b"|") => Some((count, cells.position(names_message)?)),
            b'\t' if line.starts_with(b"EVENTS\t") => Some((count, count - 2)),
            _ => None,
        }
    })
}
