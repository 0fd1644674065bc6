//! Tables that hold millions of rows in a tenth of their size, and give each back as it was.

mod block;
mod fields;

use std::fmt;
use std::ops::Range;

use block::Block;
pub use fields::Fields;
pub(crate) use fields::{count_of, fields};

/// Most runs never fill one block, and pay nothing for packing.
const BLOCK_ROWS: usize = 2048;

/// A list of rows that can only grow. It yields copies, since most rows are stored packed.
#[derive(Clone, PartialEq, Eq)]
pub struct Table<Row> {
    blocks: Vec<Block>,
    /// The rows after the last whole block.
    tail: Vec<Row>,
}

impl<Row> Default for Table<Row> {
    fn default() -> Self {
        Self { blocks: Vec::new(), tail: Vec::new() }
    }
}

impl<Row: Fields> Table<Row> {
    /// Appends a row.
    #[inline]
    pub fn push(&mut self, row: Row) {
        self.tail.push(row);
        if self.tail.len() == BLOCK_ROWS {
            self.pack_tail();
        }
    }

    /// Appends rows.
    #[inline]
    pub fn extend_from_slice(&mut self, mut rows: &[Row]) {
        while let Some((last, rest)) = rows.split_at_checked(BLOCK_ROWS - self.tail.len()) {
            self.tail.extend_from_slice(last);
            self.pack_tail();
            rows = rest;
        }
        self.tail.extend_from_slice(rows);
    }

    #[inline(never)]
    fn pack_tail(&mut self) {
        self.blocks.push(Block::of(&self.tail));
        self.tail.clear();
    }

    /// Leaves this table empty, and copies nothing if `other` was.
    pub(crate) fn move_to(&mut self, other: &mut Self) {
        if other.is_empty() {
            return std::mem::swap(self, other);
        }
        other.extend(self.iter().take(self.blocks.len() * BLOCK_ROWS));
        other.extend_from_slice(&self.tail);
        self.blocks.clear();
        self.tail.clear();
    }

    /// How many rows it has.
    #[inline]
    pub fn len(&self) -> usize {
        self.blocks.len() * BLOCK_ROWS + self.tail.len()
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The row at `index`, if there is one.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Row> {
        if index < self.len() { Some(self.at(index)) } else { None }
    }

    /// The row at an `index` that is known to exist. It does not panic, which lets the compiler
    /// unpack only the fields that the caller uses.
    #[inline(always)]
    pub fn at(&self, index: usize) -> Row {
        debug_assert!(index < self.len());
        let row = match self.blocks.get(index / BLOCK_ROWS) {
            Some(block) => block.row(index % BLOCK_ROWS),
            None => self.tail.get(index % BLOCK_ROWS).copied(),
        };
        row.unwrap_or_else(|| Row::join(&mut || 0))
    }

    /// The first row.
    pub fn first(&self) -> Option<Row> {
        self.get(0)
    }

    /// The last row.
    pub fn last(&self) -> Option<Row> {
        self.get(self.len().checked_sub(1)?)
    }

    /// Each row.
    #[inline]
    pub fn iter(&self) -> Rows<'_, Row> {
        Rows { table: self, indices: 0..self.len() }
    }

    /// Those of the rows at `indices` that exist.
    #[inline]
    pub fn between(&self, indices: Range<usize>) -> Rows<'_, Row> {
        Rows { table: self, indices: indices.start..indices.end.min(self.len()) }
    }

    /// As for a slice: how many rows satisfy `is_early`, given that they all come first.
    pub fn partition_point(&self, is_early: impl Fn(Row) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) =
                if is_early(self.at(middle)) { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    /// Drops the rows for which `keeps` is false.
    pub fn retain(&mut self, keeps: impl FnMut(&Row) -> bool) {
        *self = self.iter().filter(keeps).collect();
    }

    /// Passes each row through `change`.
    pub(crate) fn update(&mut self, mut change: impl FnMut(&mut Row)) {
        let changed = |mut row| {
            change(&mut row);
            row
        };
        *self = self.iter().map(changed).collect();
    }
}

impl<Row: Fields + fmt::Debug> fmt::Debug for Table<Row> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self).finish()
    }
}

impl<Row: Fields> Extend<Row> for Table<Row> {
    fn extend<I: IntoIterator<Item = Row>>(&mut self, rows: I) {
        rows.into_iter().for_each(|row| self.push(row));
    }
}

impl<Row: Fields> FromIterator<Row> for Table<Row> {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let mut table = Self::default();
        table.extend(rows);
        table
    }
}

impl<'a, Row: Fields> IntoIterator for &'a Table<Row> {
    type Item = Row;
    type IntoIter = Rows<'a, Row>;

    #[inline]
    fn into_iter(self) -> Rows<'a, Row> {
        self.iter()
    }
}

/// Consecutive rows of a [`Table`].
#[derive(Clone)]
pub struct Rows<'a, Row> {
    table: &'a Table<Row>,
    indices: Range<usize>,
}

impl<Row: Fields + fmt::Debug> fmt::Debug for Rows<'_, Row> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.clone()).finish()
    }
}

impl<Row: Fields> Iterator for Rows<'_, Row> {
    type Item = Row;

    #[inline(always)]
    fn next(&mut self) -> Option<Row> {
        let index = self.indices.next()?;
        Some(self.table.at(index))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }

    fn nth(&mut self, skipped: usize) -> Option<Row> {
        self.table.get(self.indices.nth(skipped)?)
    }
}

impl<Row: Fields> DoubleEndedIterator for Rows<'_, Row> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<Row> {
        let index = self.indices.next_back()?;
        Some(self.table.at(index))
    }
}

impl<Row: Fields> ExactSizeIterator for Rows<'_, Row> {}

/// A table whose rows each own a list of parts.
#[derive(Clone, PartialEq, Eq)]
pub struct TableWithParts<Row, Part> {
    pub(crate) rows: Table<Row>,
    part_ends: Table<usize>,
    pub(crate) parts: Table<Part>,
}

impl<Row, Part> Default for TableWithParts<Row, Part> {
    fn default() -> Self {
        Self { rows: Table::default(), part_ends: Table::default(), parts: Table::default() }
    }
}

impl<Row: Fields, Part: Fields> TableWithParts<Row, Part> {
    /// Appends a row with its parts.
    #[inline]
    pub fn push(&mut self, row: Row, parts: &[Part]) {
        self.rows.push(row);
        self.parts.extend_from_slice(parts);
        self.part_ends.push(self.parts.len());
    }

    pub(crate) fn move_to(&mut self, other: &mut Self) {
        if other.rows.is_empty() {
            return std::mem::swap(self, other);
        }
        other.part_ends.extend(self.part_ends.iter().map(|end| end + other.parts.len()));
        self.part_ends.blocks.clear();
        self.part_ends.tail.clear();
        self.rows.move_to(&mut other.rows);
        self.parts.move_to(&mut other.parts);
    }

    /// The rows, without their parts.
    #[inline]
    pub fn rows(&self) -> &Table<Row> {
        &self.rows
    }

    /// The parts of the row at `index`, which must exist.
    #[inline(always)]
    pub fn parts_of(&self, index: usize) -> Rows<'_, Part> {
        let start = if index == 0 { 0 } else { self.part_ends.at(index - 1) };
        Rows { table: &self.parts, indices: start..self.part_ends.at(index) }
    }

    /// Each row with its parts.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Row, Rows<'_, Part>)> + Clone {
        (0..self.rows.len()).map(
            #[inline(always)]
            |index| (self.rows.at(index), self.parts_of(index)),
        )
    }
}

impl<Row: Fields + fmt::Debug, Part: Fields + fmt::Debug> fmt::Debug for TableWithParts<Row, Part> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}

impl<Row: Fields, Part: Fields, Parts: IntoIterator<Item = Part>> FromIterator<(Row, Parts)>
    for TableWithParts<Row, Part>
{
    fn from_iter<I: IntoIterator<Item = (Row, Parts)>>(rows: I) -> Self {
        let mut table = Self::default();
        for (row, parts) in rows {
            table.parts.extend(parts);
            table.push(row, &[]);
        }
        table
    }
}

#[cfg(test)]
mod tests;
