//! A chart as the script takes it. `script/types.d.ts` is the other side of these types.

use std::collections::BTreeMap;

use serde::Serialize;

use super::text::{Shown, embedded};

/// The palette of the style sheet, which people with any common colour blindness can tell apart.
pub(super) mod colour {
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
}

/// Integers as differences, in units of their common divisor. Zeros at the end are left out.
#[derive(Default, Serialize)]
pub(super) struct Column(u64, Vec<i64>);

impl FromIterator<i64> for Column {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        let mut last = 0;
        let difference = |value: i64| value.saturating_sub(std::mem::replace(&mut last, value));
        let mut differences: Vec<i64> = values.into_iter().map(difference).collect();
        while differences.pop_if(|difference| *difference == 0).is_some() {}
        let mut unit = 0;
        for difference in &differences {
            let mut other = difference.unsigned_abs();
            while other != 0 && unit != 1 {
                (unit, other) = (other, unit % other);
            }
        }
        let divisor = unit.clamp(1, i64::MAX as u64);
        differences.iter_mut().for_each(|difference| *difference /= divisor as i64);
        Self(divisor, differences)
    }
}

/// One series. Those that share a name share an entry in the legend.
#[derive(Serialize)]
pub(super) struct Plot {
    name: Shown,
    mark: Mark,
    colour: u8,
    pub(super) count: usize,
    x: Column,
    y: Column,
    /// How far each point reaches to the right; `None` if that is its value.
    pub(super) width: Option<Column>,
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
            text: Column::default(),
            texts: Vec::new(),
            source: Column::default(),
            place: Column::default(),
            spot: Column::default(),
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
}

/// A chart with its words.
pub(super) struct Figure {
    pub(super) title: Shown,
    pub(super) note: Option<String>,
    pub(super) data: String,
}

impl Chart {
    pub(super) fn new(x: Scale, y: Scale, plots: Vec<Plot>) -> Self {
        Self { x, y, plots, rules: Vec::new(), posts: Vec::new(), lanes: Vec::new() }
    }

    /// `None` if there is nothing to draw.
    pub(super) fn figure(mut self, title: &str, note: Option<String>) -> Option<Figure> {
        self.plots.retain(|plot| plot.count > 0);
        let figure = Figure { title: Shown::new(title), note, data: embedded(&self) };
        self.plots.iter().any(|plot| plot.mark != Mark::Flags).then_some(figure)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_holds_differences_in_their_common_unit() {
        let json = |values: &[i64]| embedded(&values.iter().copied().collect::<Column>());
        assert_eq!(json(&[3000, 3000, 9000, 4500, 4500, 4500]), "[1500,[2,0,4,-3]]");
        assert_eq!(json(&[7, 7, 8]), "[1,[7,0,1]]");
        assert_eq!(json(&[0, 0]), "[1,[]]");
    }
}
