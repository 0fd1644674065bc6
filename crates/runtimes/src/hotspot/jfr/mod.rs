//! Java Flight Recorder files, from JDK 8u262 on.
//!
//! A file is a row of chunks, each with its own description of the events in it. [`split`] finds
//! the chunks, [`chunk`] picks out the events that matter, and [`jvm`] gathers those of one process.
//! A concurrent cycle's events are written when it ends, perhaps many chunks after its pauses, so
//! [`assemble`] turns them into records once the input has ended, unless [`follow`] is asked to do so
//! as it grows.

mod allocation;
mod assemble;
mod beside;
mod bytes;
mod chunk;
mod collection;
mod configuration;
mod constants;
mod coverage;
mod cycles;
mod emitted;
mod events;
mod fields;
mod follow;
mod header;
mod heap;
mod inferred;
mod jvm;
mod kind;
mod losses;
mod metadata;
mod named;
mod pauses;
mod safepoints;
mod samples;
mod settings;
mod sites;
mod split;
mod texts;
mod usage;
mod workers;

use gcscope_model::{Damage, DamageKind, Format, Name, Origin, Position, Sink};

use self::follow::Written;
use self::jvm::Jvms;
use self::split::Splitter;
use crate::common::run::Run;
use gcscope_input::formats::{ByteFormat, Chunks};
use gcscope_input::reader::{ByteReader, Reader};

pub(super) const FORMAT: ByteFormat = ByteFormat {
    magic: header::MAGIC,
    reader: || Box::<JfrReader>::default(),
    refuses: |head| match head.strip_prefix(b"FLR\0")? {
        [0, 0, ..] => Some("a flight recording of Oracle JDK 7 or 8, which is another format"),
        [0, 1, ..] => Some("a flight recording of Oracle JDK 9 or 10, which is another format"),
        _ => None,
    },
    chunks: Some(Chunks {
        // JDK 8 to 13 call the chunk that they are writing `.part`.
        extensions: &["jfr", "part"],
        header_length: header::LENGTH as u64,
        state: header::state,
    }),
};

const RECORDING: Format = Format {
    origin: Origin::ChunkedRecording,
    skips_repeats: true,
    without_collections: Some(
        "it is a flight recording without GC events; record with the JDK's default or profile \
         settings, or add jdk.GarbageCollection#enabled=true",
    ),
    ..Format::log("jfr")
};

/// Many events look something up, and the standard hash would take much of their time.
type HashMap<Key, Value> = std::collections::HashMap<Key, Value, foldhash::fast::RandomState>;
type HashSet<Key> = std::collections::HashSet<Key, foldhash::fast::RandomState>;

/// Three seconds' worth. A JVM flushes once a second, so after that no flush is under way.
const PATIENCE: u32 = 10;

#[derive(Default)]
struct JfrReader {
    /// `None` between files.
    splitter: Option<Splitter>,
    jvms: Jvms,
    /// How often it has been asked to settle since the last bytes came.
    waits: u32,
}

impl JfrReader {
    fn push_final(&mut self, written: Written, sink: &mut dyn Sink) {
        for mut jvm in self.jvms.take_oldest() {
            follow::push_final(&mut jvm, Written::All, sink);
        }
        self.jvms.iter_mut().for_each(|jvm| follow::push_final(jvm, written, sink));
    }
}

impl Reader for JfrReader {
    /// Facts change only as records are assembled, which publishes them.
    fn publish(&mut self, _: &mut dyn Sink) {}

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.end_source(sink);
        self.jvms.damage(Damage::new(kind, 1, None, position));
    }

    fn release(&mut self, sink: &mut dyn Sink) {
        self.push_final(Written::UpToPreviousFlush, sink);
    }

    fn settle(&mut self, sink: &mut dyn Sink) {
        self.waits = self.waits.saturating_add(1);
        if self.waits != PATIENCE {
            return;
        }
        if let Some(splitter) = &mut self.splitter {
            splitter.settle(&mut |piece| self.jvms.add(piece, sink));
        }
        self.push_final(Written::UpToLastFlush, sink);
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        self.end_source(sink);
        let jvms = std::mem::take(&mut self.jvms).finish();
        // An empty run tells the input layer that the file was a recording, with nothing in it.
        if jvms.is_empty() {
            Run::begin(RECORDING, None, sink);
        }
        for mut jvm in jvms {
            match jvm.following {
                Some(_) => follow::push_final(&mut jvm, Written::All, sink),
                None => assemble::write_run(jvm, sink),
            }
        }
    }
}

impl ByteReader for JfrReader {
    fn end_source(&mut self, sink: &mut dyn Sink) {
        if let Some(splitter) = self.splitter.take() {
            splitter.finish(&mut |piece| self.jvms.add(piece, sink));
        }
    }

    fn allow_second_thread(&mut self) {
        self.jvms.has_second_thread = true;
    }

    fn begin_source(&mut self, source: Name, offset: u64, sink: &mut dyn Sink) {
        match &mut self.splitter {
            Some(splitter) if offset > 0 => splitter.move_to(source, offset),
            _ => {
                self.end_source(sink);
                self.splitter = Some(Splitter::new(source, offset));
            }
        }
    }

    fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink) {
        self.waits = 0;
        if let Some(splitter) = &mut self.splitter {
            splitter.feed(bytes, &mut |piece| self.jvms.add(piece, sink));
        }
    }
}
