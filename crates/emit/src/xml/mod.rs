//! Verbose GC logs in the XML format of Eclipse OMR and OpenJ9.

mod asides;
mod cycles;
mod destination;
mod exclusive;
mod marking;
mod markup;
mod operations;
mod stanzas;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Event, EventKind, Output, backlog};
use cycles::Cycles;
use destination::{Destination, Rotation};
use exclusive::Exclusive;
pub use markup::Children;
use stanzas::{FOOTER, Hook, Stanzas};

/// Writes a log that is valid against OMR's schema. One thread writes all stanzas, each whole.
///
/// Packets, stalls, marks and MMU reports, for which the schema has no elements, are in processing
/// instructions. The parts of a phase are left out.
pub struct VerboseXml {
    destination: Destination,
    hook: Option<Hook>,
    cycles: Option<Cycles>,
    exclusive: Option<Exclusive>,
    /// Stanzas were dropped since the last flush. The hole in the ids shows where.
    overflowed: bool,
    /// Packets that were dropped, and not yet told of.
    lost_packets: u64,
}

impl VerboseXml {
    /// Creates the file, or empties it.
    pub fn file(path: impl AsRef<Path>) -> Result<Self, Error> {
        backlog::create(path.as_ref()).map(Self::new)
    }

    /// Writes to standard error.
    pub fn stderr() -> Self {
        Self::new(io::stderr())
    }

    /// Writes `cycles` cycles to `path.001`, as many to `path.002`, and so on. After `files` files
    /// it begins again with the first. Each file is a whole document. Both counts are at least 1.
    pub fn rotating(path: impl AsRef<Path>, files: u32, cycles: u32) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        let rotation = Rotation { path, files: files.max(1), cycles: cycles.max(1), current: 0 };
        let mut output = Self::file(rotation.file(0))?;
        output.destination.rotation = Some(rotation);
        Ok(output)
    }

    /// Writes to any stream.
    pub fn new(to: impl Write + Send + 'static) -> Self {
        let destination = Destination::new(Box::new(to), None);
        Self {
            destination,
            hook: None,
            cycles: None,
            exclusive: None,
            overflowed: false,
            lost_packets: 0,
        }
    }

    /// Lets `hook` add children to each `gc-op`, given its [`EventKind::PhaseEnd`], and to each
    /// `mem-info`, given its reading of the heap.
    ///
    /// It runs later and on another thread, so pass it figures as the phase's attributes. The log
    /// stays valid if the schema has the elements that it adds, such as `finalization`.
    #[must_use]
    pub fn with_children(
        mut self,
        hook: impl FnMut(&Event, &mut Children<'_>) + Send + 'static,
    ) -> Self {
        self.hook = Some(Box::new(hook));
        self
    }

    fn take(&mut self, event: &Event) {
        if self.exclusive.as_ref().is_some_and(|open| !open.holds(event)) {
            self.write_exclusive();
        }
        if self.exclusive.is_none() && event.cycle != 0 {
            self.rotate_if_due(event.time);
        }
        let Some(cycles) = &mut self.cycles else { return };
        cycles.note(event);
        match (&mut self.exclusive, event.kind) {
            (Some(open), _) => open.add(event),
            (None, EventKind::PauseBegin { collection, kind }) => {
                self.exclusive = Some(Exclusive::new(event, collection, kind));
            }
            (None, EventKind::Lost { others, .. }) => cycles.lose(others),
            // Its pause began before this output was attached.
            (None, _) if exclusive::is_step(event) => {}
            (None, _) => cycles.write(event),
        }
        if self.exclusive.as_ref().is_some_and(Exclusive::is_complete) {
            self.write_exclusive();
        }
        self.hand_over();
    }

    fn take_aside(&mut self, event: &Event) {
        let Some(cycles) = &mut self.cycles else { return };
        let (origin, out) = match &mut self.exclusive {
            Some(open) => (open.start, &mut open.asides),
            None => (cycles.last_exclusive(), &mut cycles.stanzas.out),
        };
        // A flood of packets must not crowd out the pauses.
        let is_packet = matches!(event.kind, EventKind::Packet { .. });
        if self.destination.has_room_to_spare(out.text.len()) {
            asides::write(event, origin, out);
        } else if matches!(event.kind, EventKind::AllocationStall { .. }) {
            cycles.lose(1);
        } else {
            self.lost_packets += u64::from(is_packet);
        }
        self.hand_over();
    }

    fn write_exclusive(&mut self) {
        let Some(cycles) = &mut self.cycles else { return };
        if let Some(exclusive) = self.exclusive.take() {
            exclusive.write(cycles);
        }
        if self.lost_packets > 0 {
            asides::write_loss(std::mem::take(&mut self.lost_packets), &mut cycles.stanzas.out);
        }
        self.hand_over();
    }

    /// Begins the next file between cycles or, if they always overlap, after twice as many.
    fn rotate_if_due(&mut self, time: u64) {
        let Some((rotation, cycles)) = self.destination.rotation.as_ref().zip(self.cycles.as_mut())
        else {
            return;
        };
        let limit = rotation.cycles.saturating_mul(if cycles.is_any_shown() { 2 } else { 1 });
        if cycles.ended >= limit && !self.destination.is_full() {
            cycles.ended = 0;
            self.destination.add(FOOTER);
            self.destination.rotate();
            self.begin_document(time);
        }
    }

    fn begin_document(&mut self, time: u64) {
        if let Some(Cycles { stanzas, .. }) = &mut self.cycles {
            stanzas.header(time);
            self.destination.add(&std::mem::take(&mut stanzas.out.text));
        }
    }

    fn hand_over(&mut self) {
        let Some(cycles) = &mut self.cycles else { return };
        let text = &mut cycles.stanzas.out.text;
        if self.destination.is_full() {
            self.overflowed |= !text.is_empty();
        } else {
            self.destination.add(text);
        }
        text.clear();
    }
}

impl Output for VerboseXml {
    fn event(&mut self, event: &Event) {
        match event.kind {
            EventKind::Attached(identity) => {
                self.cycles =
                    Some(Cycles::new(Stanzas::new(identity, self.hook.take()), event.time));
                self.begin_document(event.time);
            }
            EventKind::Detached => {
                self.write_exclusive();
                if let Some(Cycles { stanzas, .. }) = &mut self.cycles {
                    // Shows how long the program ran, and by its id, any loss at the very end.
                    stanzas.leaf("event", event.time, &[]);
                    self.destination.add(&stanzas.out.text);
                    self.destination.add(FOOTER);
                }
                self.cycles = None;
            }
            EventKind::PhaseBegin(phase) if phase.depth > 0 || !phase.concurrent => {}
            EventKind::PhaseEnd { phase, .. } if phase.depth > 0 => {}
            EventKind::Lost { packets, others } => {
                self.lost_packets += packets;
                if others > 0 {
                    self.take(event);
                }
            }
            _ if asides::is_aside(event) => self.take_aside(event),
            _ => self.take(event),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.exclusive.as_ref().is_some_and(Exclusive::can_be_written) {
            self.write_exclusive();
        }
        self.destination.flush()?;
        if std::mem::take(&mut self.overflowed) { Err(backlog::overflowed()) } else { Ok(()) }
    }
}

impl fmt::Debug for VerboseXml {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("VerboseXml").finish_non_exhaustive()
    }
}
