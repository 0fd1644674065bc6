//! What the template lays out.

use askama::Template;

use super::chart::Figure;
use super::text::{Piece, Shown, Text};
use crate::page::{Align, Block, Section, Table};
use crate::units::count;

/// Each comes after those that it imports.
const MODULES: &[&str] = &[
    include_str!("../../script/units.js"),
    include_str!("../../script/dom.js"),
    include_str!("../../script/columns.js"),
    include_str!("../../script/clock.js"),
    include_str!("../../script/bounds.js"),
    include_str!("../../script/address.js"),
    include_str!("../../script/scales.js"),
    include_str!("../../script/zoom.js"),
    include_str!("../../script/marks.js"),
    include_str!("../../script/paint.js"),
    include_str!("../../script/controls.js"),
    include_str!("../../script/points.js"),
    include_str!("../../script/gestures.js"),
    include_str!("../../script/chart.js"),
    include_str!("../../script/ledger.js"),
    include_str!("../../script/stretch.js"),
    include_str!("../../script/figures.js"),
    include_str!("../../script/pause.js"),
    include_str!("../../script/spot.js"),
    include_str!("../../script/list.js"),
    include_str!("../../script/instants.js"),
    include_str!("../../script/form.js"),
    include_str!("../../script/explorer.js"),
    include_str!("../../script/main.js"),
];

/// A table shows this many rows of a long list at first, and holds at most the second number.
const ROWS_SHOWN: usize = 10;
const MAX_ROWS: usize = 400;

#[derive(Template)]
#[template(path = "page.html", whitespace = "minimize")]
pub(super) struct Document {
    /// One is shown at a time, beginning with the first.
    pub(super) views: Vec<View>,
    /// What the others call the first.
    home: &'static str,
    script: String,
}

impl Document {
    pub(super) fn new(home: &'static str, views: Vec<View>) -> Self {
        // A module inside a page cannot be imported, so they are made one.
        let lines = MODULES.iter().flat_map(|module| module.lines());
        let script: Vec<&str> = lines.filter(|line| !line.starts_with("import ")).collect();
        Self { views, home, script: script.join("\n") }
    }
}

/// One run, an overview of several, or a comparison.
#[derive(Default)]
pub(super) struct View {
    pub(super) id: String,
    pub(super) title: Shown,
    pub(super) subtitle: Shown,
    /// A class of the style sheet, and the answer.
    pub(super) verdict: Option<(&'static str, Text)>,
    pub(super) lead: Vec<Item>,
    pub(super) tiles: Vec<Tile>,
    pub(super) cards: Vec<Card>,
    /// What the script knows of the run, as JSON.
    pub(super) data: Option<String>,
    /// Its pauses, likewise.
    pub(super) ledger: Option<String>,
}

impl View {
    pub(super) fn new(id: &str, title: &str, subtitle: &str) -> Self {
        let (title, subtitle) = (Shown::new(title), Shown::new(subtitle));
        Self { id: id.to_owned(), title, subtitle, ..Self::default() }
    }

    pub(super) fn chart_bytes(&self) -> usize {
        let figures = self.cards.iter().flat_map(|card| &card.items).flat_map(|item| match item {
            Item::Figures(figures) => figures.as_slice(),
            _ => &[],
        });
        figures.map(|figure| figure.data.len()).sum()
    }
}

/// A headline figure.
pub(super) struct Tile {
    pub(super) label: String,
    pub(super) value: Text,
    pub(super) note: String,
}

pub(super) struct Card {
    pub(super) title: &'static str,
    pub(super) items: Vec<Item>,
}

impl Card {
    /// `None` if there is nothing to put in it.
    pub(super) fn new(title: &'static str, items: impl IntoIterator<Item = Item>) -> Option<Self> {
        let items: Vec<Item> = items.into_iter().flat_map(|item| item.under(title)).collect();
        (!items.is_empty()).then_some(Self { title, items })
    }

    /// The id of the element for what has `title` in a view.
    pub(super) fn id(view: &str, title: &str) -> String {
        format!("{view}-{}", title.to_lowercase().replace(' ', "-"))
    }
}

pub(super) enum Item {
    Line(Text),
    Warning(Text),
    /// Lines beside a label, each with whether it is a warning.
    Fact(&'static str, Vec<(Text, bool)>),
    /// Side by side where there is room, as figures are.
    Grids(Vec<Grid>),
    Figures(Vec<Figure>),
    /// A cause, and then its consequences.
    Finding(Vec<Finding>),
    /// Lines that stay closed under a heading until they are asked for.
    Folded(String, Vec<Text>),
    /// A table with an id, which stays closed until it is asked for.
    FoldedGrid(String, Grid),
    /// Where the stretch and the time zone are chosen.
    Controls,
    /// Where the script shows what was clicked, and the figures of the stretch.
    Explorer,
    /// Where the script lists pauses.
    PauseList,
}

impl Item {
    /// A block of the summary. Sparklines give way to charts.
    pub(super) fn of(block: &Block, text: &dyn Fn(&str) -> Text) -> Option<Self> {
        Some(match block {
            Block::Line(line) => Self::Line(text(line)),
            Block::Warning(line) => Self::Warning(text(line)),
            Block::Tables(all) => Self::Grids(all.iter().map(|one| Grid::of(one, text)).collect()),
            Block::Chart(..) => return None,
        })
    }

    /// The lines of a section of the summary, without its tables.
    pub(super) fn fact(section: &Section, text: &dyn Fn(&str) -> Text) -> Option<Self> {
        let lines = section.blocks.iter().filter_map(|block| match block {
            Block::Line(line) => Some((text(line), false)),
            Block::Warning(line) => Some((text(line), true)),
            _ => None,
        });
        let lines: Vec<_> = lines.collect();
        (!lines.is_empty()).then_some(Self::Fact(section.label, lines))
    }

    /// Without any heading that only repeats `title`.
    fn under(self, title: &str) -> Vec<Self> {
        match self {
            Self::Fact(label, lines) if label == title => (lines.into_iter())
                .map(|(line, warns)| if warns { Self::Warning(line) } else { Self::Line(line) })
                .collect(),
            Self::Grids(mut grids) => {
                for grid in &mut grids {
                    grid.caption.take_if(|caption| caption == title);
                }
                vec![Self::Grids(grids)]
            }
            other => vec![other],
        }
    }

    pub(super) fn plain(block: &Block) -> Option<Self> {
        Self::of(block, &|text| Text::plain(text))
    }

    pub(super) fn grids(grids: impl IntoIterator<Item = Option<Grid>>) -> Option<Self> {
        let grids: Vec<Grid> =
            grids.into_iter().flatten().filter(|grid| !grid.rows.is_empty()).collect();
        (!grids.is_empty()).then_some(Self::Grids(grids))
    }

    pub(super) fn figures(figures: impl IntoIterator<Item = Option<Figure>>) -> Option<Self> {
        let figures: Vec<Figure> = figures.into_iter().flatten().collect();
        (!figures.is_empty()).then_some(Self::Figures(figures))
    }
}

pub(super) struct Finding {
    pub(super) id: &'static str,
    pub(super) severity: &'static str,
    pub(super) name: &'static str,
    pub(super) title: Text,
    pub(super) cost: Option<String>,
    pub(super) summary: Shown,
    pub(super) advice: Text,
    pub(super) evidence: Vec<Text>,
}

/// A table.
pub(super) struct Grid {
    pub(super) caption: Option<String>,
    pub(super) columns: Vec<(&'static str, Align)>,
    pub(super) rows: Vec<Vec<Text>>,
    /// The rows after these stay hidden until they are asked for.
    pub(super) shown: usize,
}

impl Grid {
    pub(super) fn new<const N: usize>(
        caption: &str,
        columns: [(&'static str, Align); N],
        rows: impl Iterator<Item = [Text; N]>,
    ) -> Self {
        let mut rows = rows.map(Vec::from);
        let held: Vec<_> = rows.by_ref().take(MAX_ROWS).collect();
        let caption = match rows.count() {
            0 => caption.to_owned(),
            rest => {
                format!("{caption}: the first {MAX_ROWS} of {}", count((MAX_ROWS + rest) as u64))
            }
        };
        // A button for a row or two would take as much room as they do.
        let shown = if held.len() > ROWS_SHOWN + 2 { ROWS_SHOWN } else { usize::MAX };
        Self { caption: Some(caption), columns: columns.into(), rows: held, shown }
    }

    pub(super) fn of(table: &Table, text: &dyn Fn(&str) -> Text) -> Self {
        let rows = table.rows.iter().map(|row| row.iter().map(|cell| text(cell)).collect());
        Self {
            caption: None,
            columns: table.columns.clone(),
            rows: rows.collect(),
            shown: usize::MAX,
        }
    }

    fn class(&self, column: &usize) -> &'static str {
        if self.columns[*column].1 == Align::Right { " class=n" } else { "" }
    }
}
