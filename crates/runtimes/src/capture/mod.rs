//! The captures that `gcscope record` writes.
//!
//! This file finds the captures in the bytes, and [`session`] deals one capture's records out to
//! its processes. A process has either [`probed`] hits, which go in order of time to the
//! [`interpreter`] of their provider, or a [`logged`] record, which goes to the reader of its format.
//! Samples of the [`machine`] join either, once [`tie`] has found a log's clock. [`wording`] prints
//! hits instead.

mod definitions;
pub(crate) mod fields;
pub(crate) mod hit;
mod hits;
pub(crate) mod interpreter;
mod logged;
mod machine;
pub(crate) mod marks;
mod pairs;
mod probed;
mod process;
mod session;
mod tie;
mod wording;

use gcscope_capture::{Decoder, Flaw, MAGIC, Record, VERSION};
use gcscope_model::{DamageKind, MAX_TIME, Name, Nanos, Position, Sink};

pub(crate) use self::hits::print_hits;
use self::interpreter::Providers;
use self::session::Session;
pub use self::wording::HitPrinter;
use gcscope_input::Formats;
use gcscope_input::formats::ByteFormat;
use gcscope_input::reader::{ByteReader, Reader};

/// `reader` calls [`reader`] with the runtimes' providers and formats, which this folder cannot name.
pub(crate) const fn format(reader: fn() -> Box<dyn ByteReader>) -> ByteFormat {
    ByteFormat {
        magic: &MAGIC,
        reader,
        refuses: |head| {
            let version = *head.strip_prefix(&MAGIC)?.first()?;
            (version != VERSION).then_some("a capture in a format that needs a newer gcscope")
        },
        chunks: None,
    }
}

pub(crate) fn reader(providers: Providers, formats: &'static Formats) -> Box<dyn ByteReader> {
    Box::new(CaptureReader { runtimes: (providers, formats), file: None, session: None })
}

/// What gives meaning to hits, and to the records that runtimes made themselves.
type Runtimes = (Providers, &'static Formats);

/// Halving the limit leaves room to move a time to a process's own clock.
const LATEST: u64 = MAX_TIME as u64 / 2;

/// A time in a capture.
fn nanos(time_ns: u64) -> Nanos {
    time_ns.min(LATEST) as Nanos
}

/// Whether [`nanos`] leaves each of the record's times as it is.
fn is_in_range(record: &Record) -> bool {
    let time_ns = match record {
        Record::Hit(hit) => hit.time_ns,
        Record::Process(facts) => facts.time_ns.max(facts.started_ns.map_or(0, i64::unsigned_abs)),
        Record::Attached(attached) => attached.time_ns,
        Record::Log(log) => log.time_ns,
        Record::Loss(loss) => loss.since_ns.max(loss.time_ns),
        Record::Watermark(time_ns) => *time_ns,
        Record::Exit(exit) => exit.time_ns,
        Record::End(end) => end.time_ns,
        Record::Machine(sample) => return machine::is_plausible(sample),
        _ => 0,
    };
    time_ns < LATEST
}

struct CaptureReader {
    runtimes: Runtimes,
    /// `None` between files.
    file: Option<File>,
    session: Option<Session>,
}

struct File {
    decoder: Decoder,
    source: Name,
    fed: u64,
    /// How far the decoder's offsets run ahead of those in `source`.
    lead: u64,
}

impl CaptureReader {
    fn end_file(&mut self, sink: &mut dyn Sink) {
        if let Some(File { mut decoder, source, lead, .. }) = self.file.take() {
            decoder.finish(|offset, item| {
                let position = Position::byte(source, offset.saturating_sub(lead));
                take(&mut self.session, self.runtimes, item, position, sink);
            });
        }
    }
}

fn take(
    session: &mut Option<Session>,
    runtimes: Runtimes,
    item: Result<Record, Flaw>,
    position: Position,
    sink: &mut dyn Sink,
) {
    if let Ok(Record::Header(_)) = item
        && let Some(earlier) = session.take()
    {
        earlier.finish(sink);
    }
    let session = session.get_or_insert_with(|| Session::new(runtimes, position));
    match item {
        Ok(record) => session.record(record, position, sink),
        Err(flaw) => session.flaw(flaw, position, sink),
    }
}

impl Reader for CaptureReader {
    fn publish(&mut self, sink: &mut dyn Sink) {
        if let Some(session) = &mut self.session {
            session.publish(sink);
        }
    }

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.end_file(sink);
        self.session
            .get_or_insert_with(|| Session::new(self.runtimes, position))
            .damage(kind, position, sink);
    }

    fn settle(&mut self, sink: &mut dyn Sink) {
        if let Some(session) = &mut self.session {
            session.settle(sink);
        }
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        self.end_file(sink);
        if let Some(session) = self.session.take() {
            session.finish(sink);
        }
    }
}

impl ByteReader for CaptureReader {
    fn begin_source(&mut self, source: Name, offset: u64, sink: &mut dyn Sink) {
        match &mut self.file {
            Some(file) if offset > 0 => {
                (file.source, file.lead) = (source, file.fed.saturating_sub(offset));
            }
            _ => {
                self.end_file(sink);
                self.file = Some(File { decoder: Decoder::new(), source, fed: 0, lead: 0 });
            }
        }
    }

    fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink) {
        let Some(File { decoder, source, fed, lead }) = &mut self.file else { return };
        *fed += bytes.len() as u64;
        decoder.feed(bytes, |offset, item| {
            let position = Position::byte(*source, offset.saturating_sub(*lead));
            take(&mut self.session, self.runtimes, item, position, sink);
        });
    }
}
