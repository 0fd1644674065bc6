//! The sections of a comparison about stages and types of packet.

use gcscope_analyze::compare::{Comparison, PartKind, PartRow, Reason, Verdict};

use super::summary::{cells, columns};
use crate::page::{Block, Section, Table};
use crate::summary::NO_STAGE;
use crate::units::counted;

/// Those that moved the most are shown, and beyond these only ones that are better or worse.
const USUAL_ROWS: usize = 5;

/// Only the `full` sections have a row for everything.
pub(super) fn section(comparison: &Comparison<'_>, kind: PartKind, full: bool) -> Option<Section> {
    let (label, noun, meaning) = match kind {
        PartKind::Stage => ("By stage", "stage", "elapsed time for each pause"),
        PartKind::PacketType => ("By packet", "packet type", "workers' time for each pause"),
    };
    let all = Vec::from_iter(comparison.parts.iter().filter(|part| part.kind == kind));
    let is_shown = |&(place, PartRow { row, .. }): &(usize, &PartRow)| {
        full || matches!(row.verdict, Verdict::Better | Verdict::Worse)
            || place < USUAL_ROWS && (place == 0 || row.reason != Some(Reason::Negligible))
    };
    let shown = all.iter().copied().enumerate().filter(is_shown).map(|(_, part)| {
        cells(part.name.as_deref().unwrap_or(NO_STAGE).to_owned(), &part.row, comparison)
    });
    let table = Some(Table::new(columns(noun), shown)).filter(|table| !table.rows.is_empty())?;
    let others = match (all.len() - table.rows.len()) as u64 {
        0 => String::new(),
        others => format!("; JSON and HTML have {}", counted(others, &format!("other {noun}"))),
    };
    let line = format!("{meaning}, with no effect on the exit status{others}");
    Section::new(label, [Block::Line(line), Block::Tables(vec![table])])
}
