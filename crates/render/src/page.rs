//! A summary before it is laid out as text or Markdown. Its strings are not yet escaped.

/// One run's summary.
pub(crate) struct Page {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    /// The answer, which comes before any detail.
    pub(crate) lead: Vec<Block>,
    pub(crate) sections: Vec<Section>,
}

pub(crate) struct Section {
    pub(crate) label: &'static str,
    pub(crate) blocks: Vec<Block>,
}

impl Section {
    /// `None` if there is nothing to put in it.
    pub(crate) fn new(
        label: &'static str,
        blocks: impl IntoIterator<Item = Block>,
    ) -> Option<Self> {
        let blocks: Vec<Block> = blocks.into_iter().collect();
        (!blocks.is_empty()).then_some(Self { label, blocks })
    }
}

pub(crate) enum Block {
    Line(String),
    /// Something that needs the reader's attention.
    Warning(String),
    /// A sparkline and what it shows.
    Chart(String, String),
    /// Side by side where there is room.
    Tables(Vec<Table>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Align {
    Left,
    Right,
}

pub(crate) struct Table {
    pub(crate) columns: Vec<(&'static str, Align)>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new<const N: usize>(
        columns: [(&'static str, Align); N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> Self {
        Self { columns: columns.into(), rows: rows.map(Vec::from).collect() }
    }
}
