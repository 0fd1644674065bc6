//! .NET: the `.nettrace` files of EventPipe, in versions 4 and 5.
//!
//! [`objects`] finds the blocks, [`blobs`] the events in them and [`events`] what each says.
//! [`session`] puts those in order of time, and [`process`] makes pauses and collections of them.

mod advice;
mod blobs;
mod collection;
mod events;
mod fields;
mod launch;
mod objects;
mod process;
mod scrub;
mod session;
mod sizing;

use gcscope_input::formats::ByteFormat;
use gcscope_input::reader::{ByteReader, Reader};
use gcscope_model::{DamageKind, Name, Position, Sink};

use self::objects::{Item, Kind, Trace};
use self::session::Session;
use crate::support::Support;

pub(crate) const SUPPORT: Support =
    Support { bytes: &[FORMAT], recipe: Some(launch::RECIPE), ..Support::NONE };

const FORMAT: ByteFormat = ByteFormat {
    magic: objects::MAGIC,
    reader: || Box::<Nettrace>::default(),
    refuses: objects::refuses,
    chunks: None,
};

#[derive(Default)]
struct Nettrace {
    source: Option<Name>,
    /// The bytes of the item that is not yet whole, and where they begin in the file and the trace.
    held: Vec<u8>,
    offset: u64,
    offset_in_trace: u64,
    session: Option<Session>,
    /// The last bytes were unreadable, and have been reported.
    is_lost: bool,
    /// The last item was the tag that ends a trace.
    has_ended: bool,
    /// Nothing has come since the last call of `settle`.
    is_quiet: bool,
}

impl Nettrace {
    fn position(&self, ahead: usize) -> Option<Position> {
        Some(Position::byte(self.source?, self.offset + ahead as u64))
    }

    /// Reads the whole items at the front of `bytes`, and returns their length.
    fn read(&mut self, bytes: &[u8], sink: &mut dyn Sink) -> usize {
        let mut rest = bytes;
        while let Some((item, length)) = objects::next(rest, self.offset_in_trace)
            && length <= rest.len()
        {
            let is_sound = self.item(item, sink).is_some();
            let was_lost = std::mem::replace(&mut self.is_lost, !is_sound);
            if let Some(position) = self.position(0).filter(|_| !is_sound && !was_lost) {
                self.damage(DamageKind::UnreadableRecord, position, sink);
            }
            self.offset += length as u64;
            self.offset_in_trace += length as u64;
            rest = &rest[length..];
        }
        bytes.len() - rest.len()
    }

    /// `None` if some of it could not be read.
    fn item(&mut self, item: Item<'_>, sink: &mut dyn Sink) -> Option<()> {
        let (position, source, offset) = (self.position(0)?, self.source?, self.offset);
        match item {
            // Among unreadable bytes, this tag is just another.
            Item::End if !self.is_lost => self.has_ended = true,
            Item::End | Item::Unreadable => return None,
            Item::Begin => {
                self.end_session(sink);
                self.offset_in_trace = 0;
            }
            Item::Object { kind: Kind::Trace, content, .. } => {
                let trace = Trace::parse(content)?;
                self.end_session(sink);
                self.session = Some(Session::begin(trace, position, sink));
            }
            Item::Object { kind, content, start } => {
                let at = |ahead: usize| Position::byte(source, offset + (start + ahead) as u64);
                let session = self.session.as_mut()?;
                self.has_ended = false;
                match kind {
                    Kind::Metadata => session.metadata(content).then_some(())?,
                    Kind::Events => session.events(content, at, sink).then_some(())?,
                    Kind::SequencePoint => session.sequence_point(content, position, sink)?,
                    Kind::Trace | Kind::Other => {}
                }
            }
        }
        Some(())
    }

    fn end_session(&mut self, sink: &mut dyn Sink) {
        let has_ended = std::mem::take(&mut self.has_ended);
        if let Some((mut session, position)) = self.session.take().zip(self.position(0)) {
            // A trace that began with its process is closed by the process's exit.
            session.run.info.exited = has_ended && session.run.info.started;
            session.finish(position, sink);
        }
    }

    /// One block can hold a whole small trace, so the events in one that is cut short count.
    fn end_file(&mut self, sink: &mut dyn Sink) {
        let held = std::mem::take(&mut self.held);
        if let Some((cut, _)) = objects::next(&held, self.offset_in_trace) {
            self.item(cut, sink);
        }
        if let Some(position) = self.position(0).filter(|_| !held.is_empty()) {
            self.session.iter_mut().for_each(|session| session.catch_up(sink));
            self.damage(DamageKind::CutRecord, position, sink);
        }
        self.end_session(sink);
    }
}

impl ByteReader for Nettrace {
    fn begin_source(&mut self, source: Name, offset: u64, sink: &mut dyn Sink) {
        if offset == 0 {
            self.end_file(sink);
        }
        (self.source, self.offset) = (Some(source), offset.saturating_sub(self.held.len() as u64));
    }

    fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink) {
        self.is_quiet &= bytes.is_empty();
        let mut held = std::mem::take(&mut self.held);
        held.extend_from_slice(bytes);
        let length = self.read(&held, sink);
        held.drain(..length);
        self.held = held;
    }
}

impl Reader for Nettrace {
    fn publish(&mut self, sink: &mut dyn Sink) {
        self.session.iter_mut().for_each(|session| session.run.publish(sink));
    }

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.session.iter_mut().for_each(|session| session.damage(kind, position, sink));
    }

    /// The runtime writes all that it has each time, so a quiet file lacks no earlier event.
    fn settle(&mut self, sink: &mut dyn Sink) {
        if std::mem::replace(&mut self.is_quiet, true) && self.held.is_empty() {
            self.session.iter_mut().for_each(|session| session.catch_up(sink));
        }
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        self.end_file(sink);
    }
}
