//! Finds where one file repeats another, as when a live log was copied twice.

use std::io::{self, BufRead, BufReader, Read};

use memchr::memmem::Finder;

use super::part::Part;

/// The start of the later file that is looked for in the earlier.
const NEEDLE_LENGTH: usize = 64;
/// A start that occurs more often than this is too common to follow up.
const MAX_CANDIDATES: usize = 32;

/// How a later file repeats an earlier one, byte for byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overlap {
    /// All of it is in the earlier file.
    Contained,
    /// It begins with the earlier file's last this many bytes.
    Continues(u64),
}

pub(super) fn find(earlier: &Part, later: &Part) -> io::Result<Option<Overlap>> {
    let start = later.open()?;
    let needle = &start.head()[..start.head().len().min(NEEDLE_LENGTH)];
    for offset in occurrences(needle, earlier.open()?)? {
        let mut rest = earlier.open()?;
        skip(&mut rest, offset)?;
        if let Some(overlap) = compare(rest, later.open()?)? {
            return Ok(Some(overlap));
        }
    }
    Ok(None)
}

/// Reads past `length` bytes, and returns how many line feeds they held.
pub(crate) fn skip(content: &mut impl Read, length: u64) -> io::Result<u64> {
    let mut skipped = BufReader::new(content.take(length));
    let mut lines = 0;
    loop {
        let bytes = skipped.fill_buf()?;
        let length = bytes.len();
        if length == 0 {
            return Ok(lines);
        }
        lines += memchr::memchr_iter(b'\n', bytes).count() as u64;
        skipped.consume(length);
    }
}

fn occurrences(needle: &[u8], mut content: impl Read) -> io::Result<Vec<u64>> {
    let finder = Finder::new(needle);
    let (mut window, mut window_start, mut found) = (Vec::new(), 0, Vec::new());
    while found.len() < MAX_CANDIDATES
        && content.by_ref().take(1 << 16).read_to_end(&mut window)? > 0
    {
        found.extend(
            finder.find_iter(&window).map(|at| window_start + at as u64).take(MAX_CANDIDATES),
        );
        let searched = window.len().saturating_sub(needle.len().saturating_sub(1));
        window.drain(..searched);
        window_start += searched as u64;
    }
    Ok(found)
}

fn compare(earlier: impl Read, later: impl Read) -> io::Result<Option<Overlap>> {
    let (mut earlier, mut later) = (BufReader::new(earlier), BufReader::new(later));
    let mut same = 0;
    loop {
        let (old, new) = (earlier.fill_buf()?, later.fill_buf()?);
        let length = old.len().min(new.len());
        if length == 0 {
            return Ok(Some(if new.is_empty() {
                Overlap::Contained
            } else {
                Overlap::Continues(same)
            }));
        }
        if old[..length] != new[..length] {
            return Ok(None);
        }
        same += length as u64;
        earlier.consume(length);
        later.consume(length);
    }
}
