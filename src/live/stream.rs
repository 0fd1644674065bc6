//! Input that arrives through a pipe, or from another thread.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use gcscope_input::{Decoder, InputError, Problem};
use gcscope_model::Sink;

use super::Error;
use super::feed::Step;

const BLOCK: usize = 1 << 16;
/// How many blocks may wait to be read. Past this the writer waits.
const BACKLOG: usize = 16;

/// What can be sent to [`Live::receive`](super::Live::receive).
pub enum Message {
    /// The next bytes of the record, cut anywhere.
    Bytes(Vec<u8>),
    /// Something that the user should know.
    Note(String),
    /// Ends following with an error.
    Failure(Error),
}

/// Ends when every sender has been dropped.
pub(super) struct Stream {
    messages: Receiver<Message>,
    /// One that came while waiting.
    next: Option<Message>,
    decoder: Decoder,
    last_settled: Instant,
}

impl Stream {
    pub(super) fn new(name: &str, sink: &mut dyn Sink) -> (SyncSender<Message>, Self) {
        let (sender, messages) = sync_channel(BACKLOG);
        let decoder = Decoder::new(crate::formats(), name, sink);
        (sender, Self { messages, next: None, decoder, last_settled: Instant::now() })
    }

    /// Opens and reads on a thread of its own, since either can wait for ever.
    pub(super) fn reading<Input: Read>(
        name: &str,
        open: impl FnOnce() -> io::Result<Input> + Send + 'static,
        sink: &mut dyn Sink,
    ) -> Self {
        let ((sender, stream), name) = (Self::new(name, sink), name.to_owned());
        std::thread::spawn(move || {
            let outcome = open().and_then(|input| pump(input, &sender));
            if let Err(error) = outcome {
                let error = InputError::new(name, Problem::Unreadable(error));
                let _ = sender.send(Message::Failure(error.into()));
            }
        });
        stream
    }

    pub(super) fn step(&mut self, sink: &mut dyn Sink) -> Result<Step, Error> {
        let message =
            self.next.take().map_or_else(|| self.messages.recv_timeout(Duration::ZERO), Ok);
        let step = match message {
            Ok(Message::Bytes(bytes)) => {
                self.decoder.feed(&bytes, sink);
                self.decoder.release(sink);
                Step::Read
            }
            Ok(Message::Note(note)) => Step::Note(note),
            Ok(Message::Failure(error)) => return Err(error),
            Err(RecvTimeoutError::Timeout) => Step::Idle,
            Err(RecvTimeoutError::Disconnected) => Step::Ended,
        };
        if self.last_settled.elapsed() >= Decoder::SETTLE_INTERVAL && matches!(step, Step::Idle) {
            self.decoder.settle(sink);
            self.last_settled = Instant::now();
        }
        Ok(step)
    }

    pub(super) fn publish(&mut self, sink: &mut dyn Sink) {
        self.decoder.feed(&[], sink);
    }

    pub(super) fn wait(&mut self, longest: Duration) {
        self.next = self.next.take().or_else(|| self.messages.recv_timeout(longest).ok());
    }

    pub(super) fn finish(self, sink: &mut dyn Sink) {
        self.decoder.finish(sink);
    }
}

fn pump(mut input: impl Read, sender: &SyncSender<Message>) -> io::Result<()> {
    let mut block = vec![0; BLOCK];
    loop {
        match input.read(&mut block) {
            Ok(0) => return Ok(()),
            Ok(length) if sender.send(Message::Bytes(block[..length].to_vec())).is_ok() => {}
            Ok(_) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
