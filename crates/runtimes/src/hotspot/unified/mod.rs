//! HotSpot's unified logging (`-Xlog`), JDK 9 and later.
//!
//! This file tells the JVM's lines from the program's. [`decorators`] takes a line apart, [`runs`]
//! finds its JVM, [`jvm`] places it in time, and [`messages`] hands its text to the module for each
//! kind of message.

mod clock;
mod decorators;
mod facts;
mod goal;
mod header;
mod heap;
mod jvm;
mod marking;
mod messages;
mod missing;
mod pause_name;
mod pauses;
mod phases;
mod runs;
mod scanner;
mod shenandoah;
mod spaces;
mod stops;
mod timed;
mod unlogged;
mod zgc;
mod zgc_table;

use gcscope_model::{DamageKind, PauseKind, Sink};

use self::decorators::Entry;
use self::messages::Fate;
use self::pause_name::PauseName;
use self::runs::Runs;
use self::scanner::Entries;
use self::timed::Timed;
use crate::hotspot::out_of_memory::OutOfMemory;
use gcscope_input::formats::LineFormat;
use gcscope_input::reader::{Line, LineReader};
use gcscope_input::text::cursor::{contains, find, find_near};

pub(super) const FORMAT: LineFormat = LineFormat {
    opens,
    signs: &["GC", "gc", "Using ", "Pause "],
    is_decorated: true,
    words: crate::common::WORDS,
    option_starts: super::OPTION_STARTS,
    scanner: Some(|lines| Box::new(Entries::of(lines))),
    ..LineFormat::new(claims, |label| Box::new(Runs::new(label)))
};

fn claims(line: &[u8]) -> bool {
    opens(line) || Entry::embedded_in(line).is_some()
}

/// Whether `line` is the JVM's from its first byte.
fn opens(line: &[u8]) -> bool {
    let is_own = |entry: Entry<'_>| {
        // JDK 8's Shenandoah starts with some of the same words, undecorated.
        let is_header = header::collector_named(entry.text).is_some()
            || entry.count > 0 && header::marks_start(entry.text);
        let is_safepoint = entry.text.starts_with(stops::SAFEPOINT_PREFIX)
            || entry.count > 0 && entry.text.starts_with(b"Entering safepoint region");
        entry.is_about_gc() || is_header || is_safepoint
    };
    Entry::parse(line).is_some_and(is_own)
}

impl Runs {
    /// Whether an entry that a program could have written has the shape of the JVM's own.
    fn looks_alike(&self, entry: &Entry<'_>) -> bool {
        let has_its_layout = self
            .current
            .as_ref()
            .map_or(entry.uptime.is_some(), |jvm| jvm.layout == entry.layout());
        has_its_layout || header::marks_start(entry.text)
    }

    fn other_line(&mut self, line: Line<'_>, sink: &mut dyn Sink) -> bool {
        let own = |entry: &Entry<'_>| {
            entry.is_unmistakable() || self.looks_alike(entry) || claims(line.text)
        };
        if let Some(entry) = Entry::anywhere_in(line.text).filter(own)
            && (self.read(&entry, line, sink) || entry.count > 0)
        {
            return true;
        }
        let Some(jvm) = &mut self.current else { return false };
        if let Some(error) = OutOfMemory::parse(line.text) {
            error.record(&mut jvm.beside(line.position, sink));
        } else if !line.terminated && jvm.layout.count > 0 && line.text.starts_with(b"[") {
            jvm.damage(DamageKind::CutRecord, line.position, sink);
        } else if is_rest_of_record(line.text, jvm.fate_before(line.position)) {
            jvm.damage(DamageKind::SplitLine, line.position, sink);
        }
        false
    }
}

/// Whether `text`, which is no entry, is the end of a collection's line. `last` is what became of
/// the line before, if that was an entry.
fn is_rest_of_record(text: &[u8], last: Option<Fate>) -> bool {
    let is_known =
        |at: usize| PauseName::parse(Timed::parse(&text[at..]).name).kind != PauseKind::Other;
    let names_pause = || find(text, b"Pause ").is_some_and(is_known);
    matches!(text, [.., b'0'..=b'9', b'm', b's'])
        && match last {
            Some(Fate::Unreadable(_)) => true,
            Some(Fate::Ignored) => {
                names_pause() || contains(text, b"M->") && contains(text, b"M) ")
            }
            _ => names_pause() && contains(text, b"GC("),
        }
}

/// Where in `text` the first line of another JVM begins, after a crash cut a line short.
#[inline(always)]
fn restart_in(text: &[u8]) -> Option<usize> {
    // No first line ends as most others do.
    if matches!(text, [.., b's' | b')']) {
        return None;
    }
    find_near(text, b'[').filter(|&at| is_first_line(&text[at..]))
}

fn is_first_line(line: &[u8]) -> bool {
    Entry::parse(line).is_some_and(|entry| header::marks_start(entry.text))
}

impl LineReader for Runs {
    fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) -> bool {
        let mut entry = Entry::default();
        if entry.fill(line.text).is_none() || !entry.is_unmistakable() {
            return self.other_line(line, sink);
        }
        let Some(at) = restart_in(entry.text) else {
            self.read(&entry, line, sink);
            return true;
        };
        let (cut, first) = entry.text.split_at(at);
        self.read(&Entry { text: cut, ..entry }, Line { terminated: false, ..line }, sink);
        self.other_line(Line { text: first, ..line }, sink)
    }
}
