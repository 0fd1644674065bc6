//! The reader for formats in which a line stands alone, and the program's output lies in between.

use gcscope_input::formats::LineFormat;
use gcscope_input::reader::{Line, LineReader, Reader, WholeLines};
use gcscope_input::scan::{Scan, Stop};
use gcscope_model::{DamageKind, Position, Sink};

use super::heaps::{HeapState, Heaps};

/// What is particular to one such format.
pub(crate) trait RowFormat: Default + Send + 'static {
    /// What it keeps for each run.
    type State: HeapState;
    /// What a line says.
    type Row;

    /// Takes apart a line that begins with a whole record. It may run on any thread.
    fn parse(text: &[u8]) -> Option<Self::Row>;

    /// Reads what [`parse`](Self::parse) made of a line.
    fn row(&mut self, row: &Self::Row, input: &mut Input<'_, Self::State>);

    /// Reads any other line, and any without an ending. False if it is the program's own.
    fn other(&mut self, line: Line<'_>, input: &mut Input<'_, Self::State>) -> bool;

    /// Reports what the end of the input leaves unfinished.
    fn finish(&mut self, _heaps: &mut Heaps<Self::State>, _sink: &mut dyn Sink) {}
}

/// One place in the input, and where its records go.
pub(crate) struct Input<'a, State> {
    pub(crate) heaps: &'a mut Heaps<State>,
    pub(crate) position: Position,
    pub(crate) sink: &'a mut dyn Sink,
}

/// Describes `F` to the input layer.
pub(crate) const fn line_format<F: RowFormat>(claims: fn(&[u8]) -> bool) -> LineFormat {
    LineFormat {
        shares_streams: true,
        // A line that begins with a record has no prefix.
        scanner: Some(|lines| Box::new(Rows::<F>(lines.iter().map(|it| F::parse(it)).collect()))),
        ..LineFormat::new(claims, |label| {
            Box::new(RowReader { format: F::default(), heaps: Heaps::new(label) })
        })
    }
}

struct RowReader<F: RowFormat> {
    format: F,
    heaps: Heaps<F::State>,
}

impl<F: RowFormat> LineReader for RowReader<F> {
    fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) -> bool {
        let input = &mut Input { heaps: &mut self.heaps, position: line.position, sink };
        match F::parse(line.text).filter(|_| line.terminated) {
            Some(row) => self.format.row(&row, input),
            None => return self.format.other(line, input),
        }
        true
    }
}

impl<F: RowFormat> Reader for RowReader<F> {
    fn publish(&mut self, sink: &mut dyn Sink) {
        self.heaps.publish(sink);
    }

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.heaps.damage(kind, position, sink);
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        self.format.finish(&mut self.heaps, sink);
        self.heaps.publish(sink);
    }
}

struct Rows<F: RowFormat>(Vec<Option<F::Row>>);

impl<F: RowFormat> Scan for Rows<F> {
    type Reader = RowReader<F>;

    fn give(
        &self,
        reader: &mut RowReader<F>,
        lines: &WholeLines<'_>,
        mut index: usize,
        sink: &mut dyn Sink,
    ) -> Stop {
        while let Some(Some(row)) = self.0.get(index) {
            let position = lines.position(index);
            reader.format.row(row, &mut Input { heaps: &mut reader.heaps, position, sink });
            index += 1;
        }
        Stop::Before(index)
    }
}
