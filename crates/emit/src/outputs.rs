//! Attaching outputs, and handing events to the thread that serves them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::thread::{self, Thread};
use std::time::Duration;
use std::{io, process};

use crate::queue::Queue;
use crate::writer::{Command, Dropped, Mailbox, Writer};
use crate::{Emitter, Error, Event, EventKind, lock, os};

/// How long closing waits for outputs, so that a stuck disk cannot keep a process from exiting.
const CLOSING_TIME: Duration = Duration::from_secs(5);

/// Somewhere for events to go. Both methods run on the emitter's own thread, a little after the
/// events happened. An output that panics is detached.
pub trait Output: Send + 'static {
    /// Takes the next event. A pause may be under way, so do no I/O here.
    fn event(&mut self, event: &Event);

    /// Writes what has gathered. It is called twice a second and after the last event, but never
    /// in a pause. Errors are counted in [`Losses`].
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Identifies an attached [`Output`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OutputId(u64);

/// What has gone wrong with outputs since the emitter was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Losses {
    /// Events that found the queue full. Packets are dropped first.
    pub dropped_events: u64,
    /// Flushes that failed, and outputs that panicked.
    pub failed_writes: u64,
}

/// The emitter's end of the queue.
pub(crate) struct Outputs {
    mailbox: Arc<Mailbox>,
    commands: mpsc::Sender<(u64, Command)>,
    writer: Thread,
    process: u32,
}

impl Outputs {
    fn start(emitter: &Emitter) -> Result<Self, Error> {
        let mailbox = Arc::new(Mailbox {
            queue: Queue::new(emitter.queue_capacity),
            dropped_packets: AtomicU64::new(0),
            dropped_others: AtomicU64::new(0),
            failed_writes: AtomicU64::new(0),
        });
        let (commands, received) = mpsc::channel();
        let writer = Writer::new(Arc::clone(&mailbox), Arc::clone(&emitter.pause));
        let named = thread::Builder::new().name("gcscope-emit".to_owned());
        let spawned = os::with_signals_blocked(|| named.spawn(move || writer.run(&received)));
        let writer = spawned.map_err(Error::Thread)?.thread().clone();
        Ok(Self { mailbox, commands, writer, process: process::id() })
    }

    pub(crate) fn send(&self, event: &Event) {
        let Mailbox { queue, dropped_packets, dropped_others, .. } = &*self.mailbox;
        // A flood of packets must not crowd out the end of their pause.
        let (reserve, dropped) = match event.kind {
            EventKind::Packet { .. } => (queue.capacity() / 4, dropped_packets),
            _ => (0, dropped_others),
        };
        match queue.push((*event, self.mailbox.dropped()), reserve) {
            Some(waiting) if waiting >= queue.capacity() / 4 => self.writer.unpark(),
            Some(_) => {}
            None => drop(dropped.fetch_add(1, Relaxed)),
        }
    }

    /// Has the writer carry out `command` after the events that were reported before it.
    fn command(&self, command: Command) -> Result<(), Error> {
        if self.process != process::id() {
            return Err(Error::Forked);
        }
        self.commands.send((self.mailbox.queue.pushed(), command)).map_err(|_| Error::Write)?;
        self.writer.unpark();
        Ok(())
    }
}

impl Emitter {
    /// Gives `output` every event from now on. The first output starts a thread.
    pub fn attach(&self, output: impl Output) -> Result<OutputId, Error> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let mut attached = lock(&self.attached);
        let outputs = match self.outputs.get() {
            Some(outputs) => outputs,
            None => Outputs::start(self).map(|started| self.outputs.get_or_init(|| started))?,
        };
        let id = OutputId(NEXT_ID.fetch_add(1, Relaxed));
        let first = Event { time: self.now(), cycle: 0, kind: EventKind::Attached(self.identity) };
        outputs.command(Command::Attach(id, Box::new(output), Box::new(first)))?;
        attached.push(id);
        self.has_outputs.store(true, Relaxed);
        Ok(id)
    }

    /// Stops giving events to an output, which then finishes its record in the background.
    /// Returns false if it is not attached.
    pub fn detach(&self, id: OutputId) -> bool {
        let mut attached = lock(&self.attached);
        let Some(index) = attached.iter().position(|&found| found == id) else { return false };
        attached.remove(index);
        self.has_outputs.store(!attached.is_empty(), Relaxed);
        let time = self.now();
        self.outputs.get().is_some_and(|outputs| outputs.command(Command::Detach(id, time)).is_ok())
    }

    /// Waits until outputs have written what was reported so far, which they do not in a pause.
    pub fn flush(&self, timeout: Duration) -> Result<(), Error> {
        let Some(outputs) = self.outputs.get() else { return Ok(()) };
        let failures = self.losses().failed_writes;
        let (done, wait) = mpsc::channel();
        outputs.command(Command::Flush(done))?;
        match wait.recv_timeout(timeout).map_err(|_| Error::TimedOut)? {
            true if failures == self.losses().failed_writes => Ok(()),
            _ => Err(Error::Write),
        }
    }

    /// Switches the probes off, detaches every output and waits up to five seconds for them to
    /// finish. Call it before exiting if the emitter is never dropped.
    pub fn close(&self) -> Result<(), Error> {
        self.probes.switch(false, self.now(), true)?;
        self.report(0, || EventKind::Closed);
        let attached = lock(&self.attached).clone();
        for id in attached {
            self.detach(id);
        }
        self.flush(CLOSING_TIME)
    }

    /// What outputs have lost so far.
    pub fn losses(&self) -> Losses {
        self.outputs.get().map_or_else(Losses::default, |Outputs { mailbox, .. }| {
            let Dropped { packets, others } = mailbox.dropped();
            let failed_writes = mailbox.failed_writes.load(Relaxed);
            Losses { dropped_events: packets + others, failed_writes }
        })
    }
}
