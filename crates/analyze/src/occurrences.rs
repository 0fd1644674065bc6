//! Counts incidents or damage by kind, so that a thousand alike make one entry.

use std::collections::BTreeMap;

use gcscope_model::Position;

const POSITIONS_KEPT: usize = 10;

/// All occurrences of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrences<Kind> {
    /// What occurred.
    pub kind: Kind,
    /// How often, in all places together.
    pub count: u64,
    /// How many places in the input they come from.
    pub places: u64,
    /// The first ten of those places; never empty.
    pub positions: Vec<Position>,
}

pub(crate) fn count<Kind: Ord + Copy>(
    found: impl Iterator<Item = (Kind, u64, Position)>,
) -> Vec<Occurrences<Kind>> {
    let mut by_kind = BTreeMap::new();
    for (kind, count, position) in found {
        let entry = by_kind.entry(kind).or_insert(Occurrences {
            kind,
            count: 0,
            places: 0,
            positions: Vec::new(),
        });
        entry.count = entry.count.saturating_add(count);
        entry.places += 1;
        if entry.positions.len() < POSITIONS_KEPT {
            entry.positions.push(position);
        }
    }
    by_kind.into_values().collect()
}
