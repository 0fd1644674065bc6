//! HotSpot's logs from before unified logging: JDK 8 and earlier.
//!
//! Records span lines and threads cut into each other's, so a line is only a run of [`token`]s,
//! which [`scan`] finds. This file sorts them into runs, [`jvm`] places them in time, and
//! [`pauses`] matches their brackets.

mod bracket;
mod clock;
mod collections;
mod concurrent;
mod continuity;
mod cut;
mod draft;
mod facts;
mod growth;
mod header;
mod heap;
mod jvm;
mod marking;
mod names;
mod pauses;
mod prefixes;
mod scan;
mod shenandoah;
mod sizes;
mod stamp;
mod summary;
mod token;
mod tokens;

use gcscope_model::{DamageKind, Nanos, Position, SECOND, Sink};

use self::cut::CutStamp;
use self::header::{Header, HeaderLine};
use self::jvm::{Fit, Jvm};
use self::scan::Scanner;
use self::stamp::Stamp;
use self::token::Token;
use self::tokens::Tokens;
use crate::hotspot::safepoint::Stopped;
use gcscope_input::formats::LineFormat;
use gcscope_input::reader::{Line, LineReader, Reader};
use gcscope_input::text::cursor::{contains, starts_with_any};

/// The JVM opens the next part of a rotation within this long of closing the last.
const LONGEST_ROTATION: Nanos = 10 * SECOND;

pub(super) const FORMAT: LineFormat = LineFormat {
    opens,
    signs: &["GC", "gc", "VM ("],
    banners: &["OpenJDK", "Java "],
    words: crate::common::WORDS,
    option_starts: super::OPTION_STARTS,
    scanner: Some(|lines| Box::new(Tokens::of(lines))),
    ..LineFormat::new(claims, |label| {
        Box::new(LegacyReader { label: label.map(str::to_owned), ..Default::default() })
    })
};

fn is_own((stamp, token): (Stamp<'_>, Token<'_>)) -> bool {
    match token {
        Token::Pause(..) | Token::Concurrent(_) | Token::Shenandoah(_) => true,
        // Unified logs have these lines too, stamped otherwise and always with the second figure.
        Token::Stopped(stopped) => stamp.has_time() || stopped.time_to_safepoint.is_none(),
        Token::ApplicationTime => stamp.has_time(),
        _ => false,
    }
}

fn claims(line: &[u8]) -> bool {
    let begins_record =
        Stamp::parse(line).is_some() || line.starts_with(b"[") || line.starts_with(Stopped::PREFIX);
    begins_record && Scanner::new(line).next().is_some_and(is_own)
        || contains(line, b"secs]") && Scanner::new(line).any(is_own)
        || matches!(HeaderLine::parse(line), Some(HeaderLine::Version(..) | HeaderLine::Created(_)))
}

/// Whether a record or a line of the header begins at the first byte of `line`.
fn opens(line: &[u8]) -> bool {
    const RECORDS: &[&str] =
        &["[GC", "[Full GC", "[CMS-", "[Pause ", "[Concurrent ", "Total time", "Application time"];
    let record = Stamp::parse(line).map_or(line, |(_, rest)| rest.trim_ascii_start());
    starts_with_any(record, RECORDS) && Scanner::new(line).next().is_some_and(is_own)
        || match HeaderLine::parse(line) {
            Some(HeaderLine::Version(..)) => starts_with_any(line, &["OpenJDK ", "Java HotSpot"]),
            header => header.is_some(),
        }
}

#[derive(Debug, Default)]
struct LegacyReader {
    label: Option<String>,
    current: Option<Jvm>,
    /// Waits for the record that shows which run it describes.
    header: Option<(Header, Position)>,
    /// The local time at which the last part of a rotation ended.
    saved_at: Option<Nanos>,
}

impl LegacyReader {
    #[inline]
    fn jvm(&mut self, position: Position, sink: &mut dyn Sink) -> &mut Jvm {
        self.current.get_or_insert_with(|| Jvm::begin(position, self.label.as_deref(), sink))
    }

    fn end_run(&mut self, sink: &mut dyn Sink) {
        if let Some(jvm) = self.current.take() {
            jvm.finish(sink);
        }
    }

    /// Makes the run that a record belongs to the current one.
    fn place(&mut self, stamp: &Stamp<'_>, token: &Token<'_>, at: Position, sink: &mut dyn Sink) {
        if self.header.as_ref().is_some_and(|(header, _)| !header.repeated) {
            self.apply_header(sink);
        }
        let fit = self.jvm(at, sink).fit(stamp, token, sink);
        if fit != Fit::Follows {
            self.end_run(sink);
        }
        if fit == Fit::Behind {
            self.jvm(at, sink).damage(DamageKind::TimeBackwards, at, sink);
        }
        self.apply_header(sink);
    }

    fn apply_header(&mut self, sink: &mut dyn Sink) {
        let Some((header, position)) = self.header.take() else { return };
        if !header.repeated && self.current.as_ref().is_some_and(|jvm| jvm.has_records) {
            self.end_run(sink);
        }
        self.jvm(position, sink).take_header(header);
    }

    fn read_header(&mut self, line: HeaderLine<'_>, position: Position, sink: &mut dyn Sink) {
        match line {
            HeaderLine::Saved(time) => self.saved_at = time,
            HeaderLine::Created(time) => {
                // Otherwise parts are missing in between, or this one is left from another JVM.
                let saved = self.saved_at.take();
                let follows = |created: Nanos| {
                    saved.is_some_and(|saved| (created - saved).abs() <= LONGEST_ROTATION)
                };
                if !time.is_none_or(follows) {
                    self.end_run(sink);
                }
                self.header = Some((Header::repeated(), position));
            }
            HeaderLine::Version(version, is_64_bit) => {
                self.header.take_if(|(header, _)| header.version.is_some());
                let (header, _) = self.header.get_or_insert((Header::default(), position));
                header.version = Some(String::from_utf8_lossy(version).into_owned());
                header.is_32_bit = !is_64_bit;
            }
            HeaderLine::Memory(bytes) => {
                self.header.iter_mut().for_each(|(header, _)| header.memory = Some(bytes));
            }
            HeaderLine::Flags(flags) => {
                let (header, _) = self.header.get_or_insert((Header::default(), position));
                header.set_flags(flags);
                if !header.repeated || self.current.is_none() {
                    self.apply_header(sink);
                }
            }
            HeaderLine::PrintedFlags(flags) => {
                self.header.insert((Header::default(), position)).0.set_flags(flags);
            }
        }
    }

    /// Returns whether `token` shows its line to be the JVM's.
    #[inline]
    fn read(
        &mut self,
        stamp: &Stamp<'_>,
        token: &Token<'_>,
        line: Line<'_>,
        sink: &mut dyn Sink,
    ) -> bool {
        let mended = self.current.as_mut().and_then(|jvm| jvm.mend(stamp, token, line, sink));
        let stamp = mended.as_ref().unwrap_or(stamp);
        if token.begins_record() {
            self.place(stamp, token, line.position, sink);
        }
        let is_sure = token.begins_record()
            || matches!(token, Token::Seconds(_) | Token::Times(_) | Token::G1Heap(_));
        match &mut self.current {
            Some(jvm) => jvm.read(stamp, *token, line, sink),
            None if is_sure => self.jvm(line.position, sink).read(stamp, *token, line, sink),
            None => {}
        }
        is_sure
            || matches!(token, Token::Tenuring(text) if text.len() == line.text.len())
                && self.current.as_ref().is_some_and(Jvm::is_in_pause)
    }
}

impl LineReader for LegacyReader {
    fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) -> bool {
        let mut is_own = false;
        let mut ends_in_stamp = false;
        let mut cut = self.current.is_none().then(|| CutStamp::at_start_of(line.text)).flatten();
        for (mut stamp, token) in Scanner::new(line.text) {
            match cut.take() {
                Some(CutStamp::Lost) => continue,
                Some(CutStamp::Restored(uptime)) => stamp.uptime = Some(uptime),
                None => {}
            }
            is_own |= self.read(&stamp, &token, line, sink);
            ends_in_stamp = matches!(token, Token::LooseStamp | Token::Step(_));
        }
        if let Some(header) = HeaderLine::parse(line.text) {
            self.read_header(header, line.position, sink);
            return true;
        }
        let Some(jvm) = &mut self.current else { return false };
        if !line.terminated && ends_in_stamp && !jvm.is_in_pause() {
            jvm.damage(DamageKind::CutRecord, line.position, sink);
        }
        jvm.end_line(line, sink) || is_own
    }
}

impl Reader for LegacyReader {
    fn publish(&mut self, sink: &mut dyn Sink) {
        if let Some(jvm) = &mut self.current {
            jvm.publish(sink);
        }
    }

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.jvm(position, sink).damage(kind, position, sink);
    }

    fn settle(&mut self, sink: &mut dyn Sink) {
        if let Some(jvm) = &mut self.current {
            jvm.settle(sink);
        }
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        // Flags with no version may be those of a later JDK, whose log follows.
        self.header.take_if(|(header, _)| header.version.is_none() && !header.repeated);
        self.apply_header(sink);
        self.end_run(sink);
    }
}
