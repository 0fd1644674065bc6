//! Takes consecutive lines apart, without parsing again what each shares with the one before.

use gcscope_input::begins_with_decorator;
use gcscope_input::reader::WholeLines;
use gcscope_input::scan::{Scan, Stop};
use gcscope_model::Sink;

use super::decorators::{Entry, Offsets, Tags};
use super::restart_in;
use super::runs::Runs;

/// The part of a line that is its own, where the rest is as on the line before.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row<'a> {
    pub(super) tags: Option<Tags>,
    pub(super) text: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
enum Scanned<'a> {
    /// It is anything but one entry that only a JVM can have written.
    Doubtful,
    /// With an index into the entries.
    Entry(usize),
    Row(Row<'a>),
}

/// What some consecutive lines are.
#[derive(Debug)]
pub(super) struct Entries<'a> {
    lines: Vec<Scanned<'a>>,
    entries: Vec<Entry<'a>>,
}

/// What a line has in common with the next, if that is a row.
#[derive(Clone, Copy)]
struct Shared<'a> {
    /// The decorators before GC's tags.
    stamp: Option<&'a [u8]>,
    /// All that came before the text.
    prefix: &'a [u8],
    tags: Option<Tags>,
    /// The end of `prefix`, from the space before the GC id.
    id: &'a [u8],
}

impl<'a> Entries<'a> {
    /// Lines are left doubtful unless their first decorator shows that they are bare.
    pub(super) fn of(lines: &[&'a [u8]]) -> Self {
        let mut entries = Vec::with_capacity(lines.len() / 2);
        let mut shared: Option<Shared<'a>> = None;
        let scan = |&line: &&'a [u8]| {
            if let Some(row) = shared.as_mut().and_then(|shared| shared.row(line)) {
                return Scanned::Row(row);
            }
            shared = None;
            if !begins_with_decorator(line) {
                return Scanned::Doubtful;
            }
            // Parsed in place, since an entry is too large to move on every few lines.
            let index = entries.len();
            entries.push(Entry::default());
            let Some(offsets) = fill_whole(&mut entries[index], line) else {
                return Scanned::Doubtful;
            };
            shared = Shared::of(line, &entries[index], &offsets);
            Scanned::Entry(index)
        };
        Self { lines: lines.iter().map(scan).collect(), entries }
    }

    /// The entry on line `index`, unless that is doubtful or a row.
    #[inline]
    pub(super) fn entry(&self, index: usize) -> Option<&Entry<'a>> {
        match *self.lines.get(index)? {
            Scanned::Entry(index) => self.entries.get(index),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn row(&self, index: usize) -> Option<Row<'a>> {
        match *self.lines.get(index)? {
            Scanned::Row(row) => Some(row),
            _ => None,
        }
    }
}

#[inline(always)]
fn fill_whole<'a>(entry: &mut Entry<'a>, line: &'a [u8]) -> Option<Offsets> {
    entry.fill(line).filter(|_| entry.is_unmistakable() && restart_in(entry.text).is_none())
}

impl<'a> Shared<'a> {
    #[inline]
    fn of(line: &'a [u8], entry: &Entry<'_>, offsets: &Offsets) -> Option<Self> {
        let (stamp, rest) = line.split_at(line.len() - offsets.last_decorator);
        let stamp = rest.starts_with(b"[gc").then_some(stamp);
        let prefix = &line[..line.len() - offsets.text];
        let id =
            entry.id.and(line.get(line.len().checked_sub(offsets.message + 1)?..prefix.len()))?;
        Some(Self { stamp, prefix, tags: entry.tags, id })
    }

    #[inline]
    fn row(&mut self, line: &'a [u8]) -> Option<Row<'a>> {
        let text = line.strip_prefix(self.prefix).or_else(|| self.retag(line))?;
        let text = text.trim_ascii_end();
        restart_in(text).is_none().then_some(Row { tags: self.tags, text })
    }

    /// The text of `line`, if only its tags differ.
    #[inline]
    fn retag(&mut self, line: &'a [u8]) -> Option<&'a [u8]> {
        let tagged = line.strip_prefix(self.stamp?)?.strip_prefix(b"[")?;
        let (tags, rest) = Tags::split_gc(tagged)?;
        let text = rest.strip_prefix(self.id)?;
        (self.tags, self.prefix) = (Some(tags), &line[..line.len() - text.len()]);
        Some(text)
    }
}

impl Scan for Entries<'_> {
    type Reader = Runs;

    fn give(
        &self,
        reader: &mut Runs,
        lines: &WholeLines<'_>,
        mut index: usize,
        sink: &mut dyn Sink,
    ) -> Stop {
        while let Some(&(mut entry)) = self.entry(index) {
            loop {
                index = reader.read_with_rows(&mut entry, self, lines, index, sink);
                let Some(row) = self.row(index) else { break };
                (entry.tags, entry.text) = (row.tags, row.text);
            }
        }
        Stop::Before(index)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn line() -> impl Strategy<Value = String> {
        let one_of = |choices: &'static [&str]| prop::sample::select(choices);
        let stamp = one_of(&["", "[1000.000s][info]", "[1000.000s][info][x]", "[2ms][7]"]);
        let tags = one_of(&["", "[gc]", "[gc,heap ]", "[gc,cpu][9]", "[gcx]", "[os]", "[gc"]);
        let id = one_of(&["", " GC(1) ", " GC(1) ", " GC(1)", " GC(12) ", "GC(1) "]);
        let text = one_of(&["", " ", "Pause Full ", "a[0.001s][info][gc] Using G1", "GC(2) b"]);
        (stamp, tags, id, text).prop_map(|parts| <[&str; 4]>::from(parts).concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(20) })]

        #[test]
        fn earlier_lines_never_change_an_entry(lines in prop::collection::vec(line(), 2000)) {
            let lines: Vec<&[u8]> = lines.iter().map(String::as_bytes).collect();
            let (scan, mut last, mut rows) = (Entries::of(&lines), None, 0);
            for (index, line) in lines.iter().enumerate() {
                last = match scan.row(index) {
                    Some(Row { tags, text }) => last.map(|last| Entry { tags, text, ..last }),
                    None => scan.entry(index).copied(),
                };
                rows += usize::from(scan.row(index).is_some());
                let mut alone = Entry::default();
                let whole = fill_whole(&mut alone, line).filter(|_| begins_with_decorator(line));
                prop_assert_eq!(last, whole.map(|_| alone));
            }
            prop_assert!(rows > 0);
        }
    }
}
