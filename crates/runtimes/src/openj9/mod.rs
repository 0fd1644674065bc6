//! The verbose GC XML of OpenJ9, IBM J9 (R2.6 and later) and Eclipse OMR.
//!
//! This file sorts tags into runs. [`scan`] finds them, [`process`] gathers them into stanzas,
//! [`clock`] places those in time, and [`events`] turns them into records.

mod allocation;
mod asides;
mod clock;
mod cycles;
mod element;
mod events;
mod exclusive;
mod header;
mod marking;
mod memory;
mod metronome;
mod numbering;
mod operations;
mod parse;
mod process;
mod runtime;
mod scan;
mod sizing;
mod stanza;
mod tag;
mod tidy;
mod words;

use gcscope_model::{DamageKind, Nanos, Position, Sink};

use self::element::{Element, Outer};
use self::numbering::Turn;
use self::process::Process;
use self::scan::{Scanner, Token};
use self::tag::Tag;
use self::tidy::TidyLines;
use crate::support::Support;
use gcscope_input::formats::LineFormat;
use gcscope_input::reader::{Line, LineReader, Reader};
use gcscope_input::text::calendar::Calendar;

pub(crate) const SUPPORT: Support =
    Support { lines: &[FORMAT], switches: &[("OpenJ9", "-Xverbosegclog:gc.xml")], ..Support::NONE };

const FORMAT: LineFormat = LineFormat {
    opens: |line| line.trim_ascii_start().starts_with(b"<") && scan::is_unmistakable(line),
    signs: &["<"],
    banners: &["<?xml"],
    words: crate::common::WORDS,
    option_starts: &["<vmarg"],
    scanner: Some(|lines| Box::new(TidyLines::of_raw(lines))),
    ..LineFormat::new(scan::is_unmistakable, |label| {
        let runs = Runs { label: label.map(str::to_owned), ..Runs::default() };
        Box::new(VerboseGcReader { scanner: Scanner::default(), runs })
    })
};

struct VerboseGcReader {
    scanner: Scanner,
    runs: Runs,
}

#[derive(Debug, Default)]
struct Runs {
    label: Option<String>,
    calendar: Calendar,
    current: Option<Process>,
    /// From the latest root element.
    version: Option<String>,
    /// No stanza has come since that element, which begins every process and every rotated part.
    at_root: bool,
    /// The stanzas now coming have been read before.
    repeating: bool,
}

impl Runs {
    #[inline]
    fn token(&mut self, token: Token<'_>, sink: &mut dyn Sink) {
        match token {
            Token::Start(tag) => self.start(tag, sink),
            Token::End(Element::Outer(outer)) => {
                if let Some(process) = &mut self.current {
                    process.close(outer, sink);
                }
            }
            Token::Cut(element, position) => {
                if let Some(process) = &mut self.current
                    && element != Element::Unknown
                    && !process.cut()
                    && element.is_distinctive()
                {
                    process.damage(DamageKind::CutRecord, position, sink);
                }
            }
            Token::End(_) => {}
        }
    }

    fn start(&mut self, tag: &Tag<'_>, sink: &mut dyn Sink) {
        match (tag.element, self.current.as_mut().filter(|_| !self.repeating)) {
            (Element::Root, _) => {
                (self.version, self.at_root) = (tag.value("version").map(tag::to_string), true);
            }
            (Element::Outer(outer), process) => {
                if !process.is_some_and(|process| process.nest(outer, tag, sink)) {
                    self.begin_stanza(outer, tag, sink);
                }
            }
            (Element::Inner(inner), Some(process)) => process.add(inner, tag, sink),
            (Element::Unknown, Some(process)) => {
                if let Some(id) = tag.number("id") {
                    process.numbering.excuse(id);
                }
            }
            (_, None) => {}
        }
    }

    fn begin_stanza(&mut self, outer: Outer, tag: &Tag<'_>, sink: &mut dyn Sink) {
        let stamp = tag.value("timestamp").and_then(|text| self.calendar.parse(text));
        let (id, wall) = (tag.number("id"), stamp.map(|stamp| stamp.unix));
        // The program's own output may be XML too.
        let is_own = match outer {
            Outer::AllocationStats | Outer::HeapFixup | Outer::Aside(_) => true,
            Outer::Event => id.is_some_and(|id| self.is_expected(id, wall)),
            Outer::Initialized => id.is_some() && wall.is_some(),
            _ => id.is_some() || wall.is_some(),
        };
        if !is_own {
            return;
        }
        if let Some(process) = &mut self.current {
            process.break_off(sink);
        }
        let went_back = id.is_some_and(|id| self.choose_run(id, wall, sink));
        let process = self.current.get_or_insert_with(|| {
            Process::begin(self.label.as_deref(), self.version.as_deref(), sink)
        });
        if went_back {
            process.damage(DamageKind::TimeBackwards, tag.position, sink);
        }
        if !self.repeating {
            process.open(outer, tag, id, wall, sink);
        } else if outer == Outer::ExclusiveEnd {
            process.damage(DamageKind::DuplicatePause, tag.position, sink);
        }
    }

    fn is_expected(&self, id: u64, wall: Option<Nanos>) -> bool {
        wall.is_some() && self.current.as_ref().is_some_and(|process| process.numbering.is_near(id))
    }

    /// Ends the current run unless the stanza carries it on. Returns whether the stanza goes back
    /// to an earlier time with no process starting.
    fn choose_run(&mut self, id: u64, wall: Option<Nanos>, sink: &mut dyn Sink) -> bool {
        let at_root = std::mem::take(&mut self.at_root);
        let Some(process) = &self.current else { return false };
        let turn = match process.numbering.turn(id, wall) {
            // Some stanzas have no timestamp to be recognised by.
            Turn::Behind if self.repeating && wall.is_none() => Turn::Repeated,
            turn => turn,
        };
        self.repeating = turn == Turn::Repeated;
        let is_earlier = wall.is_some() && wall < process.numbering.last_stamp();
        let known_version = process.build.as_ref();
        let other_build = known_version.is_some_and(|known| Some(known) != self.version.as_ref());
        let is_other = match turn {
            Turn::Behind => true,
            Turn::Ahead => at_root && (is_earlier || other_build),
            Turn::Due => at_root && other_build,
            Turn::Repeated => false,
        };
        if let Some(process) = self.current.take_if(|_| is_other) {
            process.finish(sink);
        }
        is_other && is_earlier && !at_root && id > 1
    }
}

impl LineReader for VerboseGcReader {
    fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) -> bool {
        let each = &mut |token: Token<'_>| self.runs.token(token, sink);
        !self.scanner.is_in_tag() && TidyLines::of(&[line.text]).token(0, line.position, &mut *each)
            || self.scanner.line(line, each)
    }
}

impl Reader for VerboseGcReader {
    fn publish(&mut self, sink: &mut dyn Sink) {
        if let Some(process) = &mut self.runs.current {
            process.publish(sink);
        }
    }

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        // Tags are joined across the pieces of a long line, so nothing is lost.
        if let Some(process) =
            self.runs.current.as_mut().filter(|_| kind != DamageKind::LineTooLong)
        {
            process.damage(kind, position, sink);
        }
    }

    fn settle(&mut self, sink: &mut dyn Sink) {
        if let Some(process) = &mut self.runs.current {
            process.settle(sink);
        }
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        let runs = &mut self.runs;
        self.scanner.finish(&mut |token| runs.token(token, sink));
        // A file with only its root element is a log without collections, not a foreign file.
        let bare = || Process::begin(runs.label.as_deref(), runs.version.as_deref(), sink);
        runs.current.take().unwrap_or_else(bare).finish(sink);
    }
}
