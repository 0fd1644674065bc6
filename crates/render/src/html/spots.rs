//! The places in a run that a click can zoom to.

use gcscope_analyze::Report;
use gcscope_analyze::series::Axis;
use gcscope_model::{Clock, Interval, Name, Nanos, Place, Position};
use serde::Serialize;

use super::facts;
use super::quotes::{Quotes, Source};
use super::text::{Piece, Shown, Text, embedded};
use crate::units;

pub(super) struct Spots<'a> {
    pub(super) report: &'a Report<'a>,
    pub(super) axis: Axis,
    spots: Vec<(String, Option<Interval>, Option<Position>)>,
    /// Those from this one on are quoted last of all.
    first_minor: Option<usize>,
    /// Quoted too, as far as there is room, for clicks on a chart.
    pub(super) also_quoted: Vec<Position>,
    /// The sources that have been referred to, and whether their places are bytes.
    sources: Vec<(Name, bool)>,
    /// The words for each position that the summary may mention, with its spot.
    mentions: Vec<(String, usize)>,
}

impl<'a> Spots<'a> {
    pub(super) fn new(report: &'a Report<'a>) -> Self {
        Self {
            report,
            axis: Axis::of(report),
            spots: Vec::new(),
            first_minor: None,
            also_quoted: Vec::new(),
            sources: Vec::new(),
            mentions: Vec::new(),
        }
    }

    /// The spot's number. Without an `interval`, the record at `position` gives one.
    pub(super) fn add(
        &mut self,
        title: &str,
        interval: Option<Interval>,
        position: Option<Position>,
    ) -> usize {
        let spot = (title.to_owned(), interval, position);
        self.spots.iter().position(|known| *known == spot).unwrap_or_else(|| {
            self.spots.push(spot);
            self.spots.len() - 1
        })
    }

    /// The words for `position`, as a link to a new spot.
    pub(super) fn link(
        &mut self,
        title: &str,
        when: Option<Interval>,
        position: Position,
    ) -> Piece {
        let words = Shown::new(units::position(self.report.trace, position));
        Piece::Spot(words, self.add(title, when, Some(position)))
    }

    /// Makes `position` a link wherever the summary's text names it.
    pub(super) fn mention(&mut self, title: &str, when: Option<Interval>, position: Position) {
        let spot = self.add(title, when, Some(position));
        let words = [units::position, units::file_position];
        self.mentions.extend(words.map(|words| (words(self.report.trace, position), spot)));
    }

    /// Spots that are added from now on have their lines quoted only if room is left.
    pub(super) fn demote_the_rest(&mut self) {
        self.first_minor.get_or_insert(self.spots.len());
    }

    pub(super) fn forget_mentions(&mut self) {
        self.mentions.clear();
    }

    /// A line of the summary, with the positions that were mentioned as links, and options as code.
    pub(super) fn text(&self, text: &str) -> Text {
        let flags = text.split([' ', '(', ')', ';']).filter(|word| word.starts_with("-X"));
        let advised = self.report.diagnosis.findings.iter().flat_map(|found| &found.options);
        let flags = flags.chain(advised.map(String::as_str));
        let spots = self.mentions.iter().map(|(words, spot)| (words.clone(), Some(*spot)));
        let phrases: Vec<_> = spots.chain(flags.map(|flag| (flag.to_owned(), None))).collect();
        Text::marked(text, &phrases, |words, spot| match *spot {
            Some(spot) => Piece::Spot(words, spot),
            None => Piece::Code(words),
        })
    }

    /// The source's number, counted from 1, and the line or byte.
    pub(super) fn locate(&mut self, position: Position) -> (i64, i64) {
        let (Place::Line(offset) | Place::Byte(offset)) = position.place();
        let source = (position.source(), position.place() == Place::Byte(offset));
        let index = self.sources.iter().rposition(|&known| known == source).unwrap_or_else(|| {
            self.sources.push(source);
            self.sources.len() - 1
        });
        (index as i64 + 1, offset as i64)
    }

    /// Where the script's axis begins: at what `--from` counts from.
    pub(super) fn origin(&self) -> Nanos {
        let info = &self.report.trace.info;
        let counts_from_span = self.axis.is_time() && info.clock != Some(Clock::Uptime);
        info.span.filter(|_| counts_from_span).map_or(0, |span| span.start)
    }

    fn ends(&self, interval: Interval) -> [Nanos; 2] {
        [interval.start, interval.end].map(|time| time.saturating_sub(self.origin()))
    }

    /// The positions whose lines to quote, the most wanted first.
    pub(super) fn to_quote(&self) -> impl Iterator<Item = Position> {
        let (major, minor) = self.spots.split_at(self.first_minor.unwrap_or(self.spots.len()));
        let [major, minor] = [major, minor].map(|all| all.iter().filter_map(|spot| spot.2));
        major.chain(self.also_quoted.iter().copied()).chain(minor)
    }

    fn describe_spots(&mut self) -> Vec<Spot> {
        let trace = self.report.trace;
        let records = facts::Records::at(trace, self.spots.iter().filter_map(|spot| spot.2));
        let spots = self.spots.clone();
        let describe = |(title, interval, position): (String, _, Option<Position>)| {
            let record = position.map(|position| records.describe(position)).unwrap_or_default();
            let in_order = || {
                let step = self.axis.place(None, position?)?;
                Some(Interval::new(step, step))
            };
            let in_time = Option::or(interval, record.interval);
            let interval = if self.axis.is_time() { in_time } else { in_order() };
            Spot {
                title: Shown::new(title),
                range: interval.map(|interval| self.ends(interval)),
                position: position.map(|position| self.locate(position)),
                facts: record.facts,
            }
        };
        spots.into_iter().map(describe).collect()
    }

    /// What the script knows of the run, with at most `room` bytes of quoted lines.
    pub(super) fn data(&mut self, quotes: &Quotes<'_>, room: usize) -> String {
        let (spots, trace) = (self.describe_spots(), self.report.trace);
        // The ledger will refer to the sources of all pauses.
        trace.pauses.rows().iter().for_each(|pause| _ = self.locate(pause.position));
        let pauses = self.report.pauses.as_ref().map_or(0, |pauses| pauses.count);
        let range = self.axis.range();
        embedded(&RunData {
            axis: match (self.axis.is_time(), trace.info.clock) {
                (true, Some(Clock::Uptime)) => "uptime",
                (true, _) => "elapsed",
                (false, _) if pauses > 0 => "pauses",
                (false, _) => "collections",
            },
            range: self.ends(range),
            context: (range.length() / (pauses as Nanos / 8).max(12)).max(3),
            sources: quotes.of(trace, &self.sources, self.to_quote(), room),
            spots,
        })
    }
}

#[derive(Serialize)]
struct RunData {
    axis: &'static str,
    range: [Nanos; 2],
    /// How much to show on each side of a spot.
    context: Nanos,
    sources: Vec<Source>,
    spots: Vec<Spot>,
}

#[derive(Serialize)]
struct Spot {
    title: Shown,
    range: Option<[Nanos; 2]>,
    position: Option<(i64, i64)>,
    facts: Vec<(&'static str, Shown)>,
}
