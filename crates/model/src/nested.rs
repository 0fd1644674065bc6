//! Rows whose parts can be borrowed as slices, for tables that are seldom large.

/// Rows that each own a list of parts, with all the parts in one allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nested<Row, Part> {
    rows: Vec<Row>,
    part_ends: Vec<usize>,
    parts: Vec<Part>,
}

impl<Row, Part> Default for Nested<Row, Part> {
    fn default() -> Self {
        Self { rows: Vec::new(), part_ends: Vec::new(), parts: Vec::new() }
    }
}

impl<Row, Part: Copy> Nested<Row, Part> {
    /// Appends a row with its parts.
    pub fn push(&mut self, row: Row, parts: &[Part]) {
        self.rows.push(row);
        self.parts.extend_from_slice(parts);
        self.part_ends.push(self.parts.len());
    }

    pub(crate) fn parts_mut(&mut self) -> (&mut [Row], &mut [Part]) {
        (&mut self.rows, &mut self.parts)
    }

    /// The rows, without their parts.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Each row with its parts.
    pub fn iter(&self) -> impl Iterator<Item = (&Row, &[Part])> + Clone {
        let starts = std::iter::once(&0).chain(&self.part_ends);
        let parts = starts.zip(&self.part_ends).map(|(&start, &end)| &self.parts[start..end]);
        self.rows.iter().zip(parts)
    }
}

impl<'a, Row, Part: Copy + 'a> FromIterator<(Row, &'a [Part])> for Nested<Row, Part> {
    fn from_iter<I: IntoIterator<Item = (Row, &'a [Part])>>(rows: I) -> Self {
        let mut nested = Self::default();
        rows.into_iter().for_each(|(row, parts)| nested.push(row, parts));
        nested
    }
}
