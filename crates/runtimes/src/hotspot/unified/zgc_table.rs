//! The tables of heap statistics that ZGC logs as a collection ends.

use gcscope_input::text::cursor::{Cursor, after};

/// The columns are Mark Start, Mark End, Relocate Start, Relocate End, High and Low.
type Row = [Option<u64>; 6];
const MARK_START: usize = 0;
const MARK_END: usize = 1;
const RELOCATE_END: usize = 3;
const HIGH: usize = 4;

/// The figures kept from the table of the whole heap or of one generation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Table {
    pub(super) before_and_after: Option<(u64, u64)>,
    pub(super) peak: Option<u64>,
    pub(super) committed: Option<u64>,
    pub(super) live: Option<u64>,
    pub(super) allocated: Option<u64>,
    pub(super) reclaimed: Option<u64>,
    pub(super) promoted: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
enum Section {
    #[default]
    Heap,
    Young,
    Old,
}

/// The tables of one cycle.
#[derive(Debug, Default)]
pub(super) struct Tables {
    section: Section,
    pub(super) heap: Table,
    pub(super) young: Table,
    pub(super) old: Table,
    /// Used and committed.
    pub(super) metaspace: Option<(u64, Option<u64>)>,
}

impl Tables {
    /// Takes `text` if it is a heading or a row that is kept.
    pub(super) fn read(&mut self, text: &[u8]) -> Option<()> {
        let text = text.trim_ascii_start();
        let colon = memchr::memchr(b':', text)?;
        let cells = &text[colon + 1..];
        let table = match self.section {
            Section::Heap => &mut self.heap,
            Section::Young => &mut self.young,
            Section::Old => &mut self.old,
        };
        match &text[..colon] {
            b"Heap Statistics" => self.section = Section::Heap,
            b"Young Generation Statistics" => self.section = Section::Young,
            b"Old Generation Statistics" => self.section = Section::Old,
            b"Capacity" => table.committed = row(cells)[RELOCATE_END],
            b"Used" => {
                let row = row(cells);
                table.before_and_after = row[MARK_START].zip(row[RELOCATE_END]);
                table.peak = table.peak.max(row[HIGH]);
            }
            // Later columns leave out what was promoted.
            b"Live" => table.live = row(cells)[MARK_END],
            b"Allocated" => table.allocated = row(cells)[RELOCATE_END],
            b"Reclaimed" => table.reclaimed = row(cells)[RELOCATE_END],
            b"Promoted" => table.promoted = row(cells)[RELOCATE_END],
            b"Metaspace" => {
                let used = after(cells, b" ")?.size()?;
                let mut fields = cells.split(|&byte| byte == b',').map(<[u8]>::trim_ascii_start);
                let committed = fields.find(|field| field.ends_with(b" committed"));
                self.metaspace = Some((used, committed.and_then(|field| Cursor(field).size())));
            }
            _ => return None,
        }
        Some(())
    }
}

fn row(text: &[u8]) -> Row {
    let words = text.split(|&byte| byte == b' ');
    let mut cells = words.filter(|word| !matches!(word, [] | [b'(', ..]));
    std::array::from_fn(|_| cells.next().and_then(|cell| Cursor(cell).size()))
}
