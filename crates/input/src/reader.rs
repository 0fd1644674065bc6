//! What the input layer asks of the reader of each format. Readers do no I/O.

use std::any::Any;

use gcscope_model::{DamageKind, Name, Position, Sink};

/// One line of text, without its line ending or any container's wrapping.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// What the runtime or the program wrote.
    pub text: &'a [u8],
    /// Where it is in the input.
    pub position: Position,
    /// False for a last line that has no line ending, and so may have been cut short.
    pub terminated: bool,
}

/// Consecutive lines that each had a line ending.
pub struct WholeLines<'a> {
    pub(crate) texts: &'a [&'a [u8]],
    pub(crate) source: Name,
    pub(crate) first_number: u64,
}

impl WholeLines<'_> {
    /// Where the line at `index` is in the input.
    #[inline]
    pub fn position(&self, index: usize) -> Position {
        Position::line(self.source, self.first_number + index as u64)
    }

    /// The line at `index`.
    #[inline]
    pub fn line(&self, index: usize) -> Line<'_> {
        Line { text: self.texts[index], position: self.position(index), terminated: true }
    }
}

/// A [`Line`] kept for later.
#[derive(Debug)]
pub struct KeptLine {
    text: Vec<u8>,
    position: Position,
    terminated: bool,
}

impl KeptLine {
    /// Copies `line`.
    pub fn new(line: Line<'_>) -> Self {
        Self { text: line.text.to_vec(), position: line.position, terminated: line.terminated }
    }

    /// The line as it was.
    pub fn line(&self) -> Line<'_> {
        Line { text: &self.text, position: self.position, terminated: self.terminated }
    }
}

/// What every reader does. One reader takes all the parts of a rotation, in order.
pub trait Reader: Send {
    /// Pushes what is known about each open run. May be called at any time, and changes nothing.
    fn publish(&mut self, sink: &mut dyn Sink);

    /// Reports a loss that the input layer found, against the current run.
    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink);

    /// Pushes the records that are final, in a reader that otherwise waits for the end of the input.
    fn release(&mut self, _sink: &mut dyn Sink) {}

    /// Called every [`SETTLE_INTERVAL`](crate::Decoder::SETTLE_INTERVAL) while an input is followed.
    /// Pushes the records that have been held since the last call only in case more about them
    /// follows. More input may still come, and must not bring them again.
    fn settle(&mut self, _sink: &mut dyn Sink) {}

    /// Pushes all that is held back, and publishes. Nothing follows.
    fn finish(&mut self, sink: &mut dyn Sink);
}

/// The reader of a text format.
pub trait LineReader: Reader + Any {
    /// Reads one line. Returns false for a line that is not of this format, such as a program's
    /// own output; other formats may then claim it.
    fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) -> bool;
}

/// The reader of a binary format.
pub trait ByteReader: Reader {
    /// The bytes that follow begin at `offset` in the file `source`. A nonzero offset means that
    /// they carry on from the previous file's last byte.
    fn begin_source(&mut self, source: Name, offset: u64, sink: &mut dyn Sink);

    /// Reads the next bytes, which may be cut anywhere.
    fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink);

    /// The bytes so far end with a chunk or a flush, in a format that has
    /// [`Chunks`](crate::formats::Chunks).
    fn end_source(&mut self, _sink: &mut dyn Sink) {}

    /// From now on it may keep a second thread busy while it is called.
    fn allow_second_thread(&mut self) {}
}
