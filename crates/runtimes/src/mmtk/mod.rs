//! MMTk's timeline captures: the text that bpftrace prints for its `capture.bt`, 0.27 and later.
//!
//! This file sorts lines into captures. [`syntax`] takes a line apart and [`capture`] makes an
//! [`event`] of it. [`interpret`] knows nothing of text, so it serves any recorder.

mod capture;
mod event;
mod interpret;
mod launch;
mod probes;
mod row;
mod syntax;

use gcscope_model::{DamageKind, Nanos, Position, SECOND, Sink};

use self::capture::Capture;
use self::row::Row;
use self::syntax::Parsed;
use crate::support::Support;
use gcscope_input::formats::LineFormat;
use gcscope_input::is_bare;
use gcscope_input::reader::WholeLines;
use gcscope_input::reader::{KeptLine, Line, LineReader, Reader};
use gcscope_input::scan::{Scan, Stop};

/// Lines are never this far out of order, so a longer step in time needs a second line to confirm it.
const LONGEST_STEP: Nanos = 60 * SECOND;

pub(crate) const SUPPORT: Support = Support {
    lines: &[FORMAT],
    recipe: Some(launch::RECIPE),
    provider: Some(probes::PROVIDER),
    ..Support::NONE
};

const FORMAT: LineFormat = LineFormat {
    signs: &["GC", "gc", "MMTK"],
    words: crate::common::WORDS,
    scanner: Some(|lines| {
        let rows = lines.iter().map(|line| Row::known(line).filter(|_| is_bare(line)));
        Box::new(Rows(rows.collect()))
    }),
    ..LineFormat::new(syntax::claims, |label| {
        Box::new(MmtkReader { label: label.map(str::to_owned), ..Default::default() })
    })
};

#[derive(Default)]
struct MmtkReader {
    label: Option<String>,
    current: Option<Capture>,
    /// A line whose time is far from the one before it, with that time.
    unconfirmed: Option<(KeptLine, Nanos)>,
}

impl MmtkReader {
    fn capture(&mut self, position: Position, sink: &mut dyn Sink) -> &mut Capture {
        self.current.get_or_insert_with(|| Capture::begin(self.label.as_deref(), position, sink))
    }

    fn end_capture_if(&mut self, is_over: fn(&Capture) -> bool, sink: &mut dyn Sink) {
        if self.current.as_ref().is_some_and(is_over) {
            self.finish(sink);
        }
    }

    fn previous_time(&self) -> Option<Nanos> {
        self.current.as_ref()?.previous_time()
    }

    fn row(&mut self, row: &Row<'_>, line: Line<'_>, sink: &mut dyn Sink) {
        self.end_capture_if(Capture::has_exited, sink);
        if self.unconfirmed.is_some() {
            self.settle_step(Some(row.time), sink);
        }
        if self.previous_time().is_some_and(|previous| (row.time - previous).abs() > LONGEST_STEP) {
            self.unconfirmed = Some((KeptLine::new(line), row.time));
        } else {
            self.capture(line.position, sink).row(row, line.position, sink);
        }
    }

    /// Decides whether the unconfirmed line follows a quiet spell, begins a capture or is garbled.
    fn settle_step(&mut self, next: Option<Nanos>, sink: &mut dyn Sink) {
        let Some((kept, time)) = self.unconfirmed.take() else { return };
        let (line, previous) = (kept.line(), self.previous_time().unwrap_or(time));
        let Some(Parsed::Row(row)) = syntax::parse(line.text) else { return };
        let confirmed = match next {
            Some(next) if time > previous => next > time - LONGEST_STEP,
            Some(next) => (next - time).abs() <= LONGEST_STEP,
            // With no line to follow, only a time that gained a digit can be told.
            None => time > previous && time / 2 < previous,
        };
        if !confirmed {
            return self.damage(DamageKind::UnreadableRecord, line.position, sink);
        }
        if time < previous {
            self.finish(sink);
            self.capture(line.position, sink).damage(
                DamageKind::TimeBackwards,
                line.position,
                sink,
            );
        }
        self.capture(line.position, sink).row(&row, line.position, sink);
    }

    fn may_hold(&self, time: Nanos) -> bool {
        !self.current.as_ref().is_some_and(Capture::has_exited)
            && self.previous_time().is_none_or(|previous| time >= previous - LONGEST_STEP)
    }

    /// Whether a row with no line ending is whole. A time that lost a digit is a tenth or less of
    /// the one before it, but nothing shows that an argument lost one.
    fn is_whole(&self, row: &Row<'_>) -> bool {
        row.event.is_some()
            && row.arguments().next().is_none()
            && self.previous_time().is_some_and(|previous| row.time > previous / 2)
    }
}

impl LineReader for MmtkReader {
    fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) -> bool {
        let position = line.position;
        let Some(parsed) = syntax::parse(line.text) else { return false };
        match parsed {
            // Any text could have the shape of a binding's event.
            Parsed::Row(row) if row.event.is_none() && !self.may_hold(row.time) => return false,
            Parsed::Row(row) if line.terminated || self.is_whole(&row) => {
                self.row(&row, line, sink)
            }
            Parsed::Row(_) | Parsed::Garbled { .. } => {
                let kind = match parsed {
                    _ if !line.terminated => DamageKind::CutRecord,
                    Parsed::Garbled { is_pause: true } => DamageKind::UnreadablePause,
                    _ => DamageKind::UnreadableRecord,
                };
                self.capture(position, sink).damage(kind, position, sink);
            }
            Parsed::Attaching => {
                self.end_capture_if(Capture::is_under_way, sink);
                self.capture(position, sink).attaching();
            }
            Parsed::Marker => {
                self.end_capture_if(Capture::is_past_marker, sink);
                self.capture(position, sink).marker();
            }
            Parsed::Lost(count) => self.capture(position, sink).lost(count, position, sink),
            Parsed::Map(map) => self.capture(position, sink).map(map, position),
        }
        true
    }
}

impl Reader for MmtkReader {
    fn publish(&mut self, sink: &mut dyn Sink) {
        if let Some(capture) = &mut self.current {
            capture.publish(sink);
        }
    }

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        if let Some(capture) = &mut self.current {
            capture.damage(kind, position, sink);
        }
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        self.settle_step(None, sink);
        if let Some(capture) = self.current.take() {
            capture.finish(sink);
        }
    }
}

/// The lines that are each one row of a known event.
struct Rows<'a>(Vec<Option<Row<'a>>>);

impl Scan for Rows<'_> {
    type Reader = MmtkReader;

    fn give(
        &self,
        reader: &mut MmtkReader,
        lines: &WholeLines<'_>,
        mut index: usize,
        sink: &mut dyn Sink,
    ) -> Stop {
        while let Some(Some(row)) = self.0.get(index) {
            reader.row(row, lines.line(index), sink);
            index += 1;
        }
        Stop::Before(index)
    }
}
