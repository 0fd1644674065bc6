//! Lines with `name=value` fields after the message, as in `... 10.317ms pod=shop-1`.

use super::fields::{Field, Role, role_of};
use super::{logfmt, whole_lines};
use crate::Formats;

const MAX_TRIED: usize = 32;

/// Begins the fields on every line: a space, the first one's name, and `=`.
#[derive(Clone, Debug)]
pub(crate) struct Trailer(Vec<u8>);

impl Trailer {
    pub(super) fn of(formats: &Formats, head: &[u8]) -> Option<Self> {
        let lines = whole_lines(head);
        let first = lines.clone().next()?;
        let mut candidates = memchr::memchr_iter(b'=', first).take(MAX_TRIED).filter_map(|end| {
            Some(Self(first[memchr::memrchr(b' ', &first[..end])?..=end].to_vec()))
        });
        // A runtime's own lines also end in such words, but none names a process or a time.
        let is_telling = |word: &[u8]| {
            let name = memchr::memchr(b'=', word).and_then(|end| str::from_utf8(&word[..end]).ok());
            name.and_then(role_of).is_some_and(|(role, _)| role != Role::Message)
        };
        let fits = |trailer: &Self| {
            let has_it = |line| {
                trailer.split(line).is_some_and(|(_, fields)| {
                    fields.split(|&byte| byte == b' ').any(is_telling)
                        && logfmt::fields(fields, 1).is_some()
                })
            };
            lines.clone().all(has_it)
                && lines
                    .clone()
                    .filter_map(|line| trailer.split(line))
                    .any(|it| formats.opens(it.0))
        };
        candidates.find(fits)
    }

    fn split<'a>(&self, row: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let (message, fields) = row.split_at(memchr::memmem::rfind(row, &self.0)?);
        Some((message, fields.trim_ascii()))
    }

    pub(super) fn fields(&self, row: &[u8], line: u64) -> Option<Vec<Field>> {
        let (message, fields) = self.split(row)?;
        let mut fields = logfmt::fields(fields, line)?;
        fields.insert(0, Field::new("raw", String::from_utf8_lossy(message).into_owned(), line));
        Some(fields)
    }
}
