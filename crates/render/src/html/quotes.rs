//! The lines of the input that a page holds.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use gcscope_model::{Name, Place, Position, Trace};
use serde::Serialize;

use super::FetchLines;
use super::text::{Shown, embedded};
use crate::units;

/// How many lines are quoted before a position's own, and after it.
const CONTEXT: u64 = 8;
const LONGEST_LINE: usize = 400;

/// One file, as the script knows it.
#[derive(Serialize)]
pub(super) struct Source {
    name: Shown,
    binary: bool,
    lines: BTreeMap<u64, Shown>,
    problem: Option<Shown>,
}

/// The lines of each source by number, or why there are none.
pub(super) struct Quotes<'a>(BTreeMap<&'a str, Result<BTreeMap<u64, String>, String>>);

fn around(position: Position) -> Option<RangeInclusive<u64>> {
    let Place::Line(line) = position.place() else { return None };
    Some(line.saturating_sub(CONTEXT)..=line.saturating_add(CONTEXT))
}

impl<'a> Quotes<'a> {
    /// Asks for each file once, however many runs it holds.
    pub(super) fn fetch(
        wanted: impl Iterator<Item = (&'a Trace, Position)>,
        fetch: &FetchLines<'_>,
    ) -> Self {
        let mut by_source: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (trace, position) in wanted {
            if let Some(lines) = around(position) {
                by_source.entry(trace.text(position.source())).or_default().push(lines);
            }
        }
        let fetched = by_source
            .into_iter()
            .map(|(name, lines)| (name, fetch(name, &lines).map_err(|error| error.to_string())));
        Self(fetched.collect())
    }

    /// `known` sources, each with whether it is binary, filled with as many of the `wanted` lines
    /// as fit in `room` bytes.
    pub(super) fn of(
        &self,
        trace: &Trace,
        known: &[(Name, bool)],
        wanted: impl Iterator<Item = Position>,
        mut room: usize,
    ) -> Vec<Source> {
        let source = |&(name, binary): &(Name, bool)| {
            let name_and_line = units::file_position(trace, Position::line(name, 0));
            let failure = self.0.get(trace.text(name)).and_then(|lines| lines.as_ref().err());
            Source {
                name: Shown::new(name_and_line.strip_suffix(":0").unwrap_or(&name_and_line)),
                binary,
                lines: BTreeMap::new(),
                problem: failure.map(Shown::new),
            }
        };
        let mut sources: Vec<Source> = known.iter().map(source).collect();
        for position in wanted {
            let index = known.iter().position(|&known| known == (position.source(), false));
            let fetched = self.0.get(trace.text(position.source()));
            let (Some(index), Some(range), Some(Ok(lines))) = (index, around(position), fetched)
            else {
                continue;
            };
            let quoted = &mut sources[index].lines;
            let new: BTreeMap<u64, Shown> = (lines.range(range))
                .filter(|(number, _)| !quoted.contains_key(number))
                .map(|(&number, line)| (number, Shown::cut(line, LONGEST_LINE)))
                .collect();
            if let Some(left) = room.checked_sub(embedded(&new).len()) {
                room = left;
                quoted.extend(new);
            }
        }
        sources
    }
}
