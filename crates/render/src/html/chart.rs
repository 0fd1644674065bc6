//! A chart as the script takes it. `script/types.d.ts` is the other side of these types.

use std::collections::BTreeMap;

use gcscope_analyze::series::Band;
use gcscope_model::Nanos;
use serde::Serialize;

use super::columns::Column;
use super::text::{Shown, embedded};

/// The palette of the style sheet, which people with any common colour blindness can tell apart.
pub(super) mod colour {
    use gcscope_model::PauseKind;

    pub(crate) const BLUE: u8 = 0;
    pub(crate) const ORANGE: u8 = 1;
    pub(crate) const GREEN: u8 = 2;
    pub(crate) const PINK: u8 = 3;
    pub(crate) const SKY: u8 = 4;
    pub(crate) const OLIVE: u8 = 5;
    pub(crate) const RED: u8 = 6;
    /// Also the number of the colours before it.
    pub(crate) const GREY: u8 = 7;
    /// Drawn over the others.
    pub(crate) const PALE: u8 = 8;

    pub(crate) fn of_pause(kind: PauseKind) -> u8 {
        match kind {
            PauseKind::Young | PauseKind::Increment => BLUE,
            PauseKind::Mixed | PauseKind::Degenerated => ORANGE,
            PauseKind::Full => RED,
            PauseKind::InitialMark => SKY,
            PauseKind::FinalMark => GREEN,
            PauseKind::Cleanup => OLIVE,
            PauseKind::Relocate => PINK,
            _ => GREY,
        }
    }
}

const MAX_TEXTS: usize = 300;

/// Shares and nines are sent in millionths, since columns hold integers.
pub(super) const WHOLE: i64 = 1_000_000;

pub(super) fn millionths(value: f64) -> i64 {
    (value * WHOLE as f64).round() as i64
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Unit {
    /// The run's own axis, which all of its charts zoom on together.
    Run,
    Elapsed,
    Duration,
    Bytes,
    Rate,
    /// CPU time a second.
    Cores,
    Share,
    /// A percentile, as its number of nines.
    Nines,
    Count,
    Lane,
}

#[derive(Serialize)]
pub(super) struct Scale {
    unit: Unit,
    label: &'static str,
    log: bool,
    /// `None` fits the data.
    pub(super) range: Option<[i64; 2]>,
}

impl Scale {
    pub(super) fn linear(unit: Unit, label: &'static str) -> Self {
        Self { unit, label, log: false, range: None }
    }

    pub(super) fn log(unit: Unit, label: &'static str) -> Self {
        Self { log: true, ..Self::linear(unit, label) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Mark {
    Line,
    /// A thin, pale line behind the others.
    Trace,
    Dashes,
    /// A line with a symbol at each point.
    Curve,
    Dots,
    /// A column as wide as the thing lasted, with a symbol on top.
    Stems,
    Bars,
    /// A level from each start to its end.
    Steps,
    /// A stretch of a lane.
    Spans,
    /// A symbol above the chart, whatever its value.
    Flags,
    /// An area in which points lie that the page does not hold.
    Band,
}

/// One series. Those that share a name share an entry in the legend.
#[derive(Serialize)]
pub(super) struct Plot {
    name: Shown,
    pub(super) mark: Mark,
    colour: u8,
    pub(super) count: usize,
    x: Column,
    y: Column,
    /// How far each point reaches to the right; `None` if that is its value.
    pub(super) width: Option<Column>,
    /// The lower edge of a band.
    low: Column,
    /// The id of the view that a click opens.
    pub(super) link: Option<String>,
    /// Here and below, counted from 1, with 0 for none.
    text: Column,
    texts: Vec<Shown>,
    pub(super) source: Column,
    pub(super) place: Column,
    pub(super) spot: Column,
}

impl Plot {
    pub(super) fn new(
        name: &str,
        mark: Mark,
        colour: u8,
        points: impl Iterator<Item = (i64, i64)> + Clone,
    ) -> Self {
        Self {
            name: Shown::cut(name, 120),
            mark,
            colour,
            count: points.clone().count(),
            x: points.clone().map(|(x, _)| x).collect(),
            y: points.map(|(_, y)| y).collect(),
            width: Some(Column::default()),
            low: Column::default(),
            link: None,
            text: Column::default(),
            texts: Vec::new(),
            source: Column::default(),
            place: Column::default(),
            spot: Column::default(),
        }
    }

    pub(super) fn of_bands(name: &str, colour: u8, bands: &[Band], origin: Nanos) -> Self {
        let corners = bands.iter().map(|band| (band.start.saturating_sub(origin), band.high));
        Self {
            width: Some(bands.iter().map(|band| band.end - band.start).collect()),
            low: bands.iter().map(|band| band.low).collect(),
            ..Self::new(name, Mark::Band, colour, corners)
        }
    }

    /// Gives each point the words for its key. Past some hundreds of keys, points go without.
    pub(super) fn describe_each<Key: Ord + Copy>(
        &mut self,
        keys: impl Iterator<Item = Option<Key>>,
        words: impl Fn(Key) -> String,
    ) {
        let mut numbers = BTreeMap::new();
        let mut number = |key| {
            if !numbers.contains_key(&key) && self.texts.len() < MAX_TEXTS {
                self.texts.push(Shown::cut(&words(key), 200));
                numbers.insert(key, self.texts.len() as i64);
            }
            numbers.get(&key).copied()
        };
        self.text = keys.map(|key| key.and_then(&mut number).unwrap_or(0)).collect();
    }

    /// Gives every point the same words.
    pub(super) fn described(self, text: &str) -> Self {
        Self { text: Column::from_iter([1]), texts: vec![Shown::cut(text, 200)], ..self }
    }
}

#[derive(Serialize)]
pub(super) struct Chart {
    pub(super) x: Scale,
    y: Scale,
    pub(super) plots: Vec<Plot>,
    /// Levels to draw across, such as a limit.
    pub(super) rules: Vec<(i64, Shown)>,
    /// Instants to draw down, such as the opening of a stage.
    pub(super) posts: Vec<(i64, Shown)>,
    pub(super) lanes: Vec<Shown>,
    /// It also draws the pauses of the run's ledger.
    pub(super) has_pauses: bool,
}

/// A chart with its words.
pub(super) struct Figure {
    pub(super) title: Shown,
    pub(super) note: Option<String>,
    pub(super) data: String,
}

impl Chart {
    pub(super) fn new(x: Scale, y: Scale, plots: Vec<Plot>) -> Self {
        Self {
            x,
            y,
            plots,
            rules: Vec::new(),
            posts: Vec::new(),
            lanes: Vec::new(),
            has_pauses: false,
        }
    }

    /// `None` if there is nothing to draw.
    pub(super) fn figure(mut self, title: &str, note: Option<String>) -> Option<Figure> {
        self.plots.retain(|plot| plot.count > 0);
        let figure = Figure { title: Shown::new(title), note, data: embedded(&self) };
        let has_values = self.plots.iter().any(|plot| plot.mark != Mark::Flags);
        (self.has_pauses || has_values).then_some(figure)
    }
}
