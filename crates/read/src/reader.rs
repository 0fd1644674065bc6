//! What the input layer asks of the reader of each format. Readers do no I/O.

use gcscope_model::{DamageKind, Name, Position, Sink};

use crate::decode::Outlook;
use crate::scans::{Scans, Stop};

/// One line of text, without its line ending or any container's wrapping.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) position: Position,
    /// False for a last line that has no line ending, and so may have been cut short.
    pub(crate) terminated: bool,
}

/// Consecutive lines that each had a line ending.
pub(crate) struct WholeLines<'a> {
    pub(crate) texts: &'a [&'a [u8]],
    pub(crate) scans: &'a Scans<'a>,
    pub(crate) source: Name,
    pub(crate) first_number: u64,
}

impl WholeLines<'_> {
    #[inline]
    pub(crate) fn position(&self, index: usize) -> Position {
        Position::line(self.source, self.first_number + index as u64)
    }

    #[inline]
    pub(crate) fn line(&self, index: usize) -> Line<'_> {
        Line { text: self.texts[index], position: self.position(index), terminated: true }
    }
}

/// The memory of `items`, for items that differ only in what they borrow from.
pub(crate) fn emptied<T, U>(mut items: Vec<T>) -> Vec<U> {
    items.clear();
    items.into_iter().map_while(|_| None).collect()
}

/// A [`Line`] kept for later.
#[derive(Debug)]
pub(crate) struct KeptLine {
    text: Vec<u8>,
    position: Position,
    terminated: bool,
}

impl KeptLine {
    pub(crate) fn new(line: Line<'_>) -> Self {
        Self { text: line.text.to_vec(), position: line.position, terminated: line.terminated }
    }

    pub(crate) fn line(&self) -> Line<'_> {
        Line { text: &self.text, position: self.position, terminated: self.terminated }
    }
}

/// What every reader does. One reader takes all the parts of a rotation, in order.
pub(crate) trait Reader: Send {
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
pub(crate) trait LineReader: Reader {
    /// Reads one line. Returns false for a line that is not of this format, such as a program's
    /// own output; other formats may then claim it.
    fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) -> bool;

    /// Names the scan that it can use.
    fn outlook(&self) -> Outlook;

    /// Reads `lines` from `start` for as long as that scan knows them.
    fn scanned(&mut self, lines: &WholeLines<'_>, start: usize, sink: &mut dyn Sink) -> Stop;
}

/// The reader of a binary format.
pub(crate) trait ByteReader: Reader {
    /// The bytes that follow begin at `offset` in the file `source`. A nonzero offset means that
    /// they carry on from the previous file's last byte.
    fn begin_source(&mut self, source: Name, offset: u64, sink: &mut dyn Sink);

    /// Reads the next bytes, which may be cut anywhere.
    fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink);

    /// From now on it may keep a second thread busy while it is called.
    fn allow_second_thread(&mut self) {}
}

/// How to recognise a text format and begin reading it.
pub(crate) struct LineFormat {
    /// Whether a line can only be of this format. The few lines before the first such line are
    /// given to the reader too.
    pub(crate) claims: fn(&[u8]) -> bool,
    /// Takes the label for [`Run::begin`](crate::run::Run::begin).
    pub(crate) reader: fn(Option<&str>) -> Box<dyn LineReader>,
}

/// How to recognise a binary format and begin reading it.
pub(crate) struct ByteFormat {
    /// The first bytes of every file, at most 8.
    pub(crate) magic: &'static [u8],
    pub(crate) reader: fn() -> Box<dyn ByteReader>,
}
