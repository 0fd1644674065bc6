//! Recordings in the format of JDK Flight Recorder.

mod chunk;
mod encode;
mod events;
mod types;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use crate::backlog::{self, MAX_HELD};
use crate::event::nanos;
use crate::{Error, Event, EventKind, Output, os};
use chunk::Extent;
use events::Encoder;

/// Writes a recording that `jfr print` and gcscope read.
///
/// Each flush appends a whole chunk, so the file is readable while it grows and after a kill.
pub struct Jfr {
    to: Box<dyn Write + Send>,
    encoder: Option<Encoder>,
    metadata: Vec<u8>,
    /// The time that the next chunk covers so far.
    start: u64,
    end: u64,
    /// A chunk is wanted even if it holds no event, to show when the recording began or ended.
    at_boundary: bool,
    /// A cycle has ended in a pause that has not, and so cannot be summed up yet.
    ended_in_pause: Option<Vec<Event>>,
    unwritten: Vec<u8>,
    dropped: u64,
}

impl Jfr {
    /// Creates the file, or empties it.
    pub fn file(path: impl AsRef<Path>) -> Result<Self, Error> {
        backlog::create(path.as_ref()).map(Self::new)
    }

    /// Writes to any stream.
    pub fn new(to: impl Write + Send + 'static) -> Self {
        Self {
            to: Box::new(to),
            encoder: None,
            metadata: Vec::new(),
            start: 0,
            end: 0,
            at_boundary: false,
            ended_in_pause: None,
            unwritten: Vec::new(),
            dropped: 0,
        }
    }

    fn encode(&mut self, event: &Event) {
        match &mut self.encoder {
            Some(encoder) if encoder.bytes.len() < MAX_HELD => encoder.add(event),
            _ => self.dropped += 1,
        }
    }

    fn encode_ended_cycles(&mut self) {
        self.ended_in_pause.take().into_iter().flatten().for_each(|ended| self.encode(&ended));
    }

    fn seal_chunk(&mut self) {
        let Some(encoder) = &mut self.encoder else { return };
        if self.dropped > 0 {
            encoder.loss(self.end, std::mem::take(&mut self.dropped));
        }
        if !std::mem::take(&mut self.at_boundary) && encoder.bytes.is_empty() {
            return;
        }
        encoder.sign(self.start);
        let start = encoder.ticks(self.start);
        // Readers tell chunks apart by their starts.
        let duration = self.end.saturating_sub(self.start).max(1);
        let unix_start = nanos(encoder.identity.unix_origin).saturating_add(start);
        let extent = Extent { unix_start, start, duration };
        chunk::write(&mut self.unwritten, &extent, &encoder.bytes, &self.metadata);
        encoder.bytes.clear();
        self.start = self.start.saturating_add(duration);
    }
}

impl Output for Jfr {
    fn event(&mut self, event: &Event) {
        self.end = self.end.max(event.time);
        match (&event.kind, &mut self.ended_in_pause) {
            (&EventKind::Attached(identity), _) => {
                self.encoder = Some(Encoder::new(identity, event.time));
                self.metadata = chunk::metadata(os::utc_offset(identity.unix_origin.as_secs()));
                (self.start, self.at_boundary) = (event.time, true);
            }
            (EventKind::Detached, _) => {
                self.encode_ended_cycles();
                self.at_boundary = true;
            }
            (EventKind::PauseBegin { .. }, _) => {
                self.encode_ended_cycles();
                self.ended_in_pause = Some(Vec::new());
            }
            (EventKind::CycleEnd { .. }, Some(ended)) => ended.push(*event),
            (EventKind::PauseEnd { .. }, ended) => {
                // A cycle holds its pauses.
                let own = ended.iter_mut().flatten().filter(|ended| ended.cycle == event.cycle);
                own.for_each(|ended| ended.time = event.time);
                self.encode(event);
                self.encode_ended_cycles();
            }
            _ => self.encode(event),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        // While the disk is full, events gather in the next chunk rather than in many small ones.
        backlog::write_out(&mut self.unwritten, &mut self.to)?;
        let dropped = self.dropped;
        self.seal_chunk();
        backlog::write_out(&mut self.unwritten, &mut self.to)?;
        if dropped > 0 { Err(backlog::overflowed()) } else { Ok(()) }
    }
}

impl fmt::Debug for Jfr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Jfr").finish_non_exhaustive()
    }
}
