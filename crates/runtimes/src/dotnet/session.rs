//! One trace: takes its blocks apart, notices lost events, and puts the rest in order of time.

use std::collections::HashMap;

use gcscope_model::{DamageKind, Format, Interval, Nanos, Origin, Position, Record, Sink};

use super::blobs::{Blob, Blobs};
use super::events::{Event, EventType, Provider};
use super::fields::Fields;
use super::objects::Trace;
use super::process::Process;
use crate::common::order::{Reorder, Timed};
use crate::common::run::{Run, Writer};

const FORMAT: Format = Format {
    origin: Origin::Recording,
    without_collections: Some(
        "it is a .NET trace without GC events; record with gcscope record, or with the provider \
         Microsoft-Windows-DotNETRuntime:1:4 and DOTNET_EventPipeOutputStreaming=1",
    ),
    ..Format::log("nettrace")
};

/// The runtime numbers its types of event from 1, so a larger number is garbled.
const MAX_TYPES: usize = 1 << 20;

struct Stamped {
    time: Nanos,
    thread: u64,
    position: Position,
    event: Event,
}

impl Timed for Stamped {
    fn time(&self) -> Nanos {
        self.time
    }
}

pub(super) struct Session {
    pub(super) run: Run,
    trace: Trace,
    types: Vec<Option<EventType>>,
    /// The number of each thread's last event.
    sequences: HashMap<u64, u32>,
    order: Reorder<Stamped>,
    process: Process,
    /// The time of the last event that is not about GC.
    latest: Nanos,
}

impl Session {
    pub(super) fn begin(trace: Trace, position: Position, sink: &mut dyn Sink) -> Self {
        let mut run = Run::begin(FORMAT, None, sink);
        Process::describe(&mut run.info);
        run.info.pid = Some(trace.pid.into());
        run.info.cpus = Some(trace.processors).filter(|&cpus| cpus > 0);
        run.info.observe(Interval::new(0, 0));
        let out = &mut run.at(position, None, sink);
        trace.began.into_iter().for_each(|date| out.push(Record::Anchor(date.anchor(0))));
        let (types, sequences, order, process) = Default::default();
        Self { run, trace, types, sequences, order, process, latest: 0 }
    }

    /// Returns false if some of the block could not be read.
    pub(super) fn metadata(&mut self, content: &[u8]) -> bool {
        let Some(mut blobs) = Blobs::new(content) else { return false };
        for blob in &mut blobs {
            let defined = EventType::parse(blob.payload).map(|(at, kind)| (at as usize, kind));
            let Some((at, kind)) = defined.filter(|&(at, _)| at < MAX_TYPES) else { return false };
            self.types.resize(self.types.len().max(at + 1), None);
            self.types[at] = Some(kind);
        }
        blobs.unread() == 0
    }

    /// `at` gives the position of a byte of `content`. Returns false if some could not be read.
    pub(super) fn events(
        &mut self,
        content: &[u8],
        at: impl Fn(usize) -> Position,
        sink: &mut dyn Sink,
    ) -> bool {
        let Some(mut blobs) = Blobs::new(content) else { return false };
        let (mut is_sound, mut sorted_until) = (true, None);
        // The events of one thread mostly come together, which spares looking each up.
        let mut last: Option<(u64, u32)> = None;
        while let (unread, Some(blob)) = (blobs.unread(), blobs.next()) {
            let position = at(content.len() - unread);
            let Some(time) = self.trace.time(blob.stamp) else {
                is_sound = false;
                continue;
            };
            let earlier = match last.replace((blob.writer, blob.sequence)) {
                Some((writer, sequence)) if writer == blob.writer => sequence,
                other => {
                    self.sequences.extend(other);
                    self.sequences.get(&blob.writer).copied().unwrap_or(0)
                }
            };
            // A new thread may have the id of one that has ended.
            if blob.sequence != 1 {
                self.lost(
                    blob.writer,
                    earlier,
                    blob.sequence.wrapping_sub(1),
                    time,
                    position,
                    sink,
                );
            }
            is_sound &= self.event(&blob, time, position, sink).is_some();
            sorted_until = if blob.is_sorted { Some(time) } else { sorted_until };
        }
        self.sequences.extend(last);
        sorted_until.into_iter().for_each(|time| self.release_until(time, sink));
        is_sound && blobs.unread() == 0
    }

    #[inline]
    fn event(
        &mut self,
        blob: &Blob<'_>,
        time: Nanos,
        position: Position,
        sink: &mut dyn Sink,
    ) -> Option<()> {
        let kind = (*self.types.get(blob.metadata as usize)?)?;
        if let Some(event) = kind.read(blob.payload, self.trace.pointer_width)? {
            self.push(Stamped { time, thread: blob.thread, position, event }, sink);
        } else if kind.provider != Provider::Rundown {
            self.latest = self.latest.max(time);
        }
        Some(())
    }

    /// Every event before it has been written, and it gives each thread's count of them.
    pub(super) fn sequence_point(
        &mut self,
        content: &[u8],
        position: Position,
        sink: &mut dyn Sink,
    ) -> Option<()> {
        let mut fields = Fields(content);
        let time = self.trace.time(fields.u64()?)?;
        // Threads that it leaves out have ended.
        let earlier = std::mem::take(&mut self.sequences);
        for _ in 0..fields.u32()? {
            let (thread, written) = (fields.u64()?, fields.u32()?);
            let seen = earlier.get(&thread).copied().unwrap_or(0);
            let is_ahead = self.lost(thread, seen, written, time, position, sink);
            self.sequences.insert(thread, if is_ahead { written } else { seen });
        }
        self.release_until(time, sink);
        Some(())
    }

    /// Notes the events of `thread` after number `seen` and up to `written`, if there are any.
    #[inline]
    fn lost(
        &mut self,
        thread: u64,
        seen: u32,
        written: u32,
        time: Nanos,
        position: Position,
        sink: &mut dyn Sink,
    ) -> bool {
        let count = written.wrapping_sub(seen);
        let is_loss = count.cast_signed() > 0;
        if is_loss {
            self.push(Stamped { time, thread, position, event: Event::Lost(count) }, sink);
        }
        is_loss
    }

    fn push(&mut self, event: Stamped, sink: &mut dyn Sink) {
        self.order.push(event, |due| due.give(&mut self.process, &mut self.run, sink));
    }

    fn release_until(&mut self, time: Nanos, sink: &mut dyn Sink) {
        self.order.release_until(time, |due| due.give(&mut self.process, &mut self.run, sink));
    }

    /// Releases every event, for when all that the runtime has written has been read.
    pub(super) fn catch_up(&mut self, sink: &mut dyn Sink) {
        self.release_until(Nanos::MAX, sink);
        self.run.info.observe(Interval::new(0, self.latest));
    }

    fn writer<'a>(&'a mut self, position: Position, sink: &'a mut dyn Sink) -> Writer<'a> {
        self.run.at(position, self.run.info.span.map(|span| span.end), sink)
    }

    pub(super) fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.writer(position, sink).damage(kind, 1);
    }

    pub(super) fn finish(mut self, position: Position, sink: &mut dyn Sink) {
        self.catch_up(sink);
        std::mem::take(&mut self.process).finish(&mut self.writer(position, sink));
        self.run.publish(sink);
    }
}

impl Stamped {
    fn give(self, process: &mut Process, run: &mut Run, sink: &mut dyn Sink) {
        let out = &mut run.at(self.position, Some(self.time), sink);
        process.event(self.event, self.thread, self.time, out);
    }
}
