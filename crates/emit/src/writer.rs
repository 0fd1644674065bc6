//! The thread that takes events off the queue and serves outputs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use crate::pause::PauseFlag;
use crate::queue::Queue;
use crate::{Event, EventKind, Output, OutputId};

const FLUSH_INTERVAL: Duration = Duration::from_millis(500);
/// How soon to look again while waiting for a pause to end or for a producer to finish.
const RETRY_INTERVAL: Duration = Duration::from_millis(5);

/// How many events have been dropped so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dropped {
    pub(crate) packets: u64,
    pub(crate) others: u64,
}

/// What the emitter and the writer share.
pub(crate) struct Mailbox {
    /// Each event with the count of drops before it, which places them.
    pub(crate) queue: Queue<(Event, Dropped)>,
    pub(crate) dropped_packets: AtomicU64,
    pub(crate) dropped_others: AtomicU64,
    pub(crate) failed_writes: AtomicU64,
}

impl Mailbox {
    pub(crate) fn dropped(&self) -> Dropped {
        Dropped {
            packets: self.dropped_packets.load(Relaxed),
            others: self.dropped_others.load(Relaxed),
        }
    }
}

pub(crate) enum Command {
    /// With the output's first event.
    Attach(OutputId, Box<dyn Output>, Box<Event>),
    /// With the time.
    Detach(OutputId, u64),
    /// Answers whether every output wrote.
    Flush(Sender<bool>),
}

struct Served {
    id: OutputId,
    output: Box<dyn Output>,
    /// It has had its last event, and is dropped after its next flush.
    detached: bool,
    panicked: bool,
}

impl Served {
    fn give(&mut self, event: &Event) {
        if !self.detached {
            self.panicked = catch_unwind(AssertUnwindSafe(|| self.output.event(event))).is_err();
            self.detached = self.panicked || matches!(event.kind, EventKind::Detached);
        }
    }

    fn flush(&mut self) -> bool {
        let flushed =
            (!self.panicked).then(|| catch_unwind(AssertUnwindSafe(|| self.output.flush())));
        self.detached |= matches!(flushed, Some(Err(_)));
        matches!(flushed, Some(Ok(Ok(()))))
    }
}

pub(crate) struct Writer {
    mailbox: Arc<Mailbox>,
    pause: Arc<PauseFlag>,
    outputs: Vec<Served>,
    reported: Dropped,
    flush_due: Instant,
    /// How many outputs the flush under way has been through, and whether they all wrote.
    flushed: (usize, bool),
    waiting: Vec<Sender<bool>>,
}

impl Writer {
    pub(crate) fn new(mailbox: Arc<Mailbox>, pause: Arc<PauseFlag>) -> Self {
        let (outputs, waiting) = (Vec::new(), Vec::new());
        let (reported, flush_due) = (Dropped::default(), Instant::now());
        Self { mailbox, pause, outputs, reported, flush_due, flushed: (0, true), waiting }
    }

    /// Serves outputs until the emitter is gone. Each command comes with its place in the queue.
    pub(crate) fn run(mut self, commands: &Receiver<(u64, Command)>) {
        loop {
            // Read first, so that no event is taken ahead of a command that was sent before it.
            let pushed = self.mailbox.queue.pushed();
            match commands.try_recv() {
                Ok((position, command)) => {
                    while !self.deliver_up_to(position) {
                        thread::park_timeout(RETRY_INTERVAL);
                    }
                    self.obey(command);
                    continue;
                }
                Err(TryRecvError::Disconnected) => break,
                Err(TryRecvError::Empty) => self.deliver_up_to(pushed),
            };
            if self.flush_due <= Instant::now() && !self.flush() {
                self.pause.wake_me();
                thread::park_timeout(RETRY_INTERVAL);
            } else {
                thread::park_timeout(self.flush_due.saturating_duration_since(Instant::now()));
            }
        }
        self.flush();
    }

    /// Returns false if a producer has yet to finish an event before `position`.
    fn deliver_up_to(&mut self, position: u64) -> bool {
        while self.mailbox.queue.popped() < position {
            let Some((event, dropped)) = self.mailbox.queue.pop() else { return false };
            self.report_drops(dropped, event.time);
            self.outputs.iter_mut().for_each(|served| served.give(&event));
        }
        true
    }

    fn report_drops(&mut self, dropped: Dropped, time: u64) {
        let packets = dropped.packets.saturating_sub(self.reported.packets);
        let others = dropped.others.saturating_sub(self.reported.others);
        if packets + others > 0 {
            self.reported.packets += packets;
            self.reported.others += others;
            let lost = Event { time, cycle: 0, kind: EventKind::Lost { packets, others } };
            self.outputs.iter_mut().for_each(|served| served.give(&lost));
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Attach(id, output, first) => {
                let mut served = Served { id, output, detached: false, panicked: false };
                served.give(&first);
                self.outputs.push(served);
            }
            Command::Detach(id, time) => {
                self.report_drops(self.mailbox.dropped(), time);
                if let Some(served) = self.outputs.iter_mut().find(|served| served.id == id) {
                    served.give(&Event { time, cycle: 0, kind: EventKind::Detached });
                }
            }
            Command::Flush(done) => self.waiting.push(done),
        }
        (self.flush_due, self.flushed) = (Instant::now(), (0, true));
    }

    /// Returns false if a pause is in the way. The next call then goes on where this one stopped.
    fn flush(&mut self) -> bool {
        let (next, all_wrote) = &mut self.flushed;
        while let Some(served) = self.outputs.get_mut(*next) {
            if self.pause.kind().is_some() {
                return false;
            }
            if !served.flush() {
                self.mailbox.failed_writes.fetch_add(1, Relaxed);
                *all_wrote = false;
            }
            if served.detached {
                let finished = self.outputs.remove(*next);
                let _ = catch_unwind(AssertUnwindSafe(|| drop(finished)));
            } else {
                *next += 1;
            }
        }
        for done in self.waiting.drain(..) {
            // Whoever asked may have given up waiting.
            let _ = done.send(*all_wrote);
        }
        (self.flush_due, self.flushed) = (Instant::now() + FLUSH_INTERVAL, (0, true));
        true
    }
}
