//! What the template lays out. It escapes every text, and [`Shown`] takes out control codes.

use std::fmt;

use askama::Template;
use serde::Serialize;

use super::chart::Figure;
use crate::page::{Align, Block, Table};
use crate::units::printable;

/// A name in an input can be a megabyte long.
const LONGEST_TEXT: usize = 2000;

/// Each comes after those that it imports.
const MODULES: [&str; 9] = [
    include_str!("../../script/dom.js"),
    include_str!("../../script/units.js"),
    include_str!("../../script/scales.js"),
    include_str!("../../script/zoom.js"),
    include_str!("../../script/marks.js"),
    include_str!("../../script/paint.js"),
    include_str!("../../script/chart.js"),
    include_str!("../../script/spot.js"),
    include_str!("../../script/main.js"),
];

#[derive(Template)]
#[template(path = "page.html", whitespace = "minimize")]
pub(super) struct Document {
    /// One is shown at a time, beginning with the first.
    views: Vec<View>,
    script: String,
}

impl Document {
    pub(super) fn new(views: Vec<View>) -> Self {
        // A module inside a page cannot be imported, so they are made one.
        let lines = MODULES.iter().flat_map(|module| module.lines());
        let script: Vec<&str> = lines.filter(|line| !line.starts_with("import ")).collect();
        Self { views, script: script.join("\n") }
    }
}

/// Text that is safe to show once it is escaped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(super) struct Shown(String);

impl Shown {
    pub(super) fn new(text: impl AsRef<str>) -> Self {
        Self::cut(text.as_ref(), LONGEST_TEXT)
    }

    pub(super) fn cut(text: &str, characters: usize) -> Self {
        Self(match text.char_indices().nth(characters) {
            Some((end, _)) => format!("{}…", printable(&text[..end])),
            None => printable(text).into_owned(),
        })
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// JSON that cannot end the `script` element that holds it.
pub(super) fn embedded(data: &impl Serialize) -> String {
    let json = serde_json::to_string(data).expect("the page's data has only plain keys");
    json.replace('<', "\\u003c")
}

/// One run, an overview of several, or a comparison.
#[derive(Default)]
pub(super) struct View {
    pub(super) id: String,
    pub(super) title: Shown,
    pub(super) subtitle: Shown,
    pub(super) verdict: Option<Badge>,
    pub(super) lead: Vec<Item>,
    pub(super) tiles: Vec<Tile>,
    pub(super) cards: Vec<Card>,
    /// What the script knows of the run, from [`embedded`].
    pub(super) data: Option<String>,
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

/// Words on a colour. The tone is a class of the style sheet.
pub(super) struct Badge {
    pub(super) tone: &'static str,
    pub(super) text: Shown,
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
        let items: Vec<Item> = items.into_iter().collect();
        (!items.is_empty()).then_some(Self { title, items })
    }
}

pub(super) enum Item {
    Line(Text),
    Warning(Text),
    /// Lines under a label.
    Fact(&'static str, Vec<(Text, bool)>),
    /// Side by side where there is room, as figures are.
    Grids(Vec<Grid>),
    Figures(Vec<Figure>),
    /// A cause, and then its consequences.
    Finding(Vec<Finding>),
    /// Lines that stay closed under a heading until they are asked for.
    Folded(String, Vec<Text>),
    /// Where the script shows the range in view, and what was clicked.
    Explorer,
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

#[derive(Default)]
pub(super) struct Text(pub(super) Vec<Piece>);

pub(super) enum Piece {
    Plain(Shown),
    Code(Shown),
    /// Zooms to the run's spot of this number.
    Spot(Shown, usize),
    /// Opens the view with this id.
    Link(Shown, String),
    Badge(Badge),
    /// A share, in percent.
    Bar(f32),
}

impl Text {
    pub(super) fn plain(text: impl AsRef<str>) -> Self {
        Piece::Plain(Shown::new(text)).into()
    }

    /// `text`, with each of `phrases` that stands in it as a whole turned into a piece.
    pub(super) fn marked<T>(
        mut text: &str,
        phrases: &[(String, T)],
        piece: impl Fn(Shown, &T) -> Piece,
    ) -> Self {
        let mut pieces = Vec::new();
        loop {
            let found =
                phrases.iter().filter(|(phrase, _)| !phrase.is_empty()).filter_map(|entry| {
                    let mut starts = text.match_indices(entry.0.as_str()).map(|(start, _)| start);
                    let start = starts.find(|&start| {
                        !text[..start].ends_with(char::is_alphanumeric)
                            && !text[start + entry.0.len()..].starts_with(char::is_alphanumeric)
                    })?;
                    Some((start, entry))
                });
            let Some((start, (phrase, payload))) = found.min_by_key(|&(start, _)| start) else {
                pieces.push(Piece::Plain(Shown::new(text)));
                return Self(pieces);
            };
            pieces.push(Piece::Plain(Shown::new(&text[..start])));
            pieces.push(piece(Shown::new(phrase), payload));
            text = &text[start + phrase.len()..];
        }
    }
}

impl From<Piece> for Text {
    fn from(piece: Piece) -> Self {
        Self(vec![piece])
    }
}

/// A table.
pub(super) struct Grid {
    pub(super) caption: Option<String>,
    pub(super) columns: Vec<(&'static str, Align)>,
    pub(super) rows: Vec<Vec<Text>>,
}

impl Grid {
    pub(super) fn new<const N: usize>(
        caption: &str,
        columns: [(&'static str, Align); N],
        rows: impl Iterator<Item = [Text; N]>,
    ) -> Self {
        let rows = rows.map(Vec::from).collect();
        Self { caption: Some(caption.to_owned()), columns: columns.into(), rows }
    }

    pub(super) fn of(table: &Table, text: &dyn Fn(&str) -> Text) -> Self {
        let rows = table.rows.iter().map(|row| row.iter().map(|cell| text(cell)).collect());
        Self { caption: None, columns: table.columns.clone(), rows: rows.collect() }
    }

    fn class(&self, column: &usize) -> &'static str {
        if self.columns[*column].1 == Align::Right { " class=n" } else { "" }
    }
}
