//! Java Flight Recorder files, from JDK 8u262 on.
//!
//! A file is a row of chunks, each with its own description of the events in it. [`split`] finds
//! the chunks, [`chunk`] picks out the events that matter, and [`jvm`] gathers those of one process.
//! A concurrent cycle's events are written when it ends, perhaps many chunks after its pauses, so
//! [`assemble`] turns them into records only once the input has ended.

mod assemble;
mod bytes;
mod chunk;
mod collection;
mod configuration;
mod constants;
mod coverage;
mod cycles;
mod events;
mod fields;
mod header;
mod heap;
mod jvm;
mod kind;
mod losses;
mod metadata;
mod pauses;
mod safepoints;
mod settings;
mod split;
mod workers;

use gcscope_model::{Damage, DamageKind, Format, Name, Position, Sink};

use self::jvm::Jvms;
use self::split::Splitter;
use crate::reader::{ByteFormat, ByteReader, Reader};
use crate::run::Run;

pub(crate) const FORMAT: ByteFormat =
    ByteFormat { magic: header::MAGIC, reader: || Box::<JfrReader>::default() };

#[derive(Default)]
struct JfrReader {
    /// `None` between files.
    splitter: Option<Splitter>,
    jvms: Jvms,
}

impl JfrReader {
    fn end_file(&mut self, sink: &mut dyn Sink) {
        if let Some(splitter) = self.splitter.take() {
            splitter.finish(&mut |piece| self.jvms.add(piece, sink));
        }
    }
}

impl Reader for JfrReader {
    /// No run is open before the input ends.
    fn publish(&mut self, _: &mut dyn Sink) {}

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.end_file(sink);
        self.jvms.damage(Damage::new(kind, 1, None, position));
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        self.end_file(sink);
        let jvms = std::mem::take(&mut self.jvms).finish();
        // An empty run tells the input layer that the file was a recording, with nothing in it.
        if jvms.is_empty() {
            Run::begin(Format::Jfr, None, sink);
        }
        for jvm in jvms {
            assemble::write_run(jvm, sink);
        }
    }
}

impl ByteReader for JfrReader {
    fn begin_source(&mut self, source: Name, offset: u64, sink: &mut dyn Sink) {
        match &mut self.splitter {
            Some(splitter) if offset > 0 => splitter.move_to(source, offset),
            _ => {
                self.end_file(sink);
                self.splitter = Some(Splitter::new(source, offset));
            }
        }
    }

    fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink) {
        if let Some(splitter) = &mut self.splitter {
            splitter.feed(bytes, &mut |piece| self.jvms.add(piece, sink));
        }
    }
}
