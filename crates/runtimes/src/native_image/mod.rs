//! GraalVM native images: what their Serial GC prints with `-XX:+PrintGC` and `-XX:+VerboseGC`.
//!
//! An image that is built with G1 logs as HotSpot does, and is read as HotSpot.

mod advice;
mod image;
mod sizing;
mod syntax;

use gcscope_input::formats::LineFormat;
use gcscope_input::reader::Line;
use gcscope_input::text::cursor::contains;
use gcscope_model::{
    Clock, DamageKind, Extent, IncidentKind, MILLISECOND, Position, Sink, SpaceUse,
};

use self::image::Image;
use self::syntax::{Collection, Reason, Row, Stamp};
use crate::common::heaps::{Heaps, fingerprint};
use crate::common::numbered::Numbered;
use crate::common::rows::{Input, RowFormat, line_format};
use crate::support::Support;

pub(crate) const SUPPORT: Support = Support {
    lines: &[FORMAT],
    switches: &[("Native image", "-XX:+PrintGC, and keep standard error")],
    ..Support::NONE
};

const FORMAT: LineFormat = LineFormat {
    opens: |text| syntax::parse(text).is_some_and(|row| row.is_telling()),
    words: "gc pause incremental full collect on allocation collectonallocation sometimes java \
            lang system hint hinted eden survivor old free s ms secs msec k m before after epoch \
            cause collection time nanoseconds",
    ..line_format::<PrintGc>(|text| syntax::find(text).is_some())
};

/// Stamps are rounded, and taken a little after the pause has been timed.
const ROUNDING: i64 = 50 * MILLISECOND;

/// Holds what `-XX:+VerboseGC` prints before the line that times a collection.
#[derive(Default)]
struct PrintGc {
    spaces: Vec<SpaceUse>,
    begun: Option<(u32, Stamp, Position)>,
    ended: Option<(bool, Option<&'static Reason>)>,
}

impl RowFormat for PrintGc {
    type State = Image;
    type Row = Row;

    fn parse(text: &[u8]) -> Option<Row> {
        syntax::parse(text)
    }

    fn row(&mut self, row: &Row, input: &mut Input<'_, Image>) {
        match *row {
            Row::Header => {
                self.finish(input.heaps, input.sink);
                input.heaps.begin(input.sink);
                input.heaps.after_latest(input.position, input.sink).run.info.started = true;
            }
            Row::HeapMax(bytes) => {
                input.heaps.after_latest(input.position, input.sink).run.info.heap_max = Some(bytes)
            }
            Row::Memory(bytes) => {
                let out = input.heaps.after_latest(input.position, input.sink);
                out.run.info.memory_limit = Some(bytes);
            }
            Row::Space(space, before, after) => {
                self.spaces.retain(|earlier| earlier.space != space);
                self.spaces.push(SpaceUse::new(space, before, after, None));
            }
            Row::Collection(collection) => self.collection(collection, input),
            Row::Before { number, time } => {
                self.finish(input.heaps, input.sink);
                self.begun = Some((number, time, input.position));
            }
            // With -XX:+PrintGC too, the collection has been counted by now.
            Row::After { is_full, reason } => self.ended = self.begun.map(|_| (is_full, reason)),
            Row::CollectionTime(duration) => {
                if let Some((is_full, reason)) = self.ended.take() {
                    let (number, end, used) = (None, None, None);
                    self.collection(
                        Collection { number, end, is_full, reason, used, duration },
                        input,
                    );
                }
            }
            Row::Other { .. } => {}
        }
    }

    fn other(&mut self, line: Line<'_>, input: &mut Input<'_, Image>) -> bool {
        let text = line.text;
        let is_whole = |row: &Row| {
            line.terminated || matches!(row, Row::Collection(_) | Row::CollectionTime(_))
        };
        if let Some(row) = syntax::parse(text).or_else(|| syntax::find(text)).filter(is_whole) {
            self.row(&row, input);
        } else if syntax::is_piece(text) {
            self.begun = None;
            let kind = match line.terminated {
                true => DamageKind::UnreadablePause,
                false => DamageKind::CutRecord,
            };
            input.heaps.damage(kind, line.position, input.sink);
        } else if text.starts_with(b"Exception in thread ")
            && contains(text, b"OutOfMemoryError: Garbage-collected heap size exceeded")
        {
            let out = &mut input.heaps.after_latest(line.position, input.sink);
            out.incident(IncidentKind::OutOfMemory, None);
        } else {
            return false;
        }
        true
    }

    fn finish(&mut self, heaps: &mut Heaps<Image>, sink: &mut dyn Sink) {
        self.ended = None;
        if let Some((.., position)) = self.begun.take() {
            heaps.damage(DamageKind::UnfinishedPause, position, sink);
        }
    }
}

impl PrintGc {
    fn collection(&mut self, mut collection: Collection, input: &mut Input<'_, Image>) {
        let Collection { duration, end, used, .. } = collection;
        let is_first = collection.number == Some(0) || matches!(self.begun, Some((1, ..)));
        let (mut extent, mut clock) = (Extent::ending_at(end, duration), Clock::Uptime);
        if let Some((number, stamp, _)) = self.begun.take() {
            collection.number = Some(number);
            (extent.start, clock) = match stamp {
                Stamp::Uptime(start) => (extent.start.or(Some(start)), Clock::Uptime),
                Stamp::Monotonic(start) => (Some(start), Clock::Monotonic),
            };
        }
        let (before, after) = used.unwrap_or_default();
        let start = extent.start.unwrap_or(0).cast_unsigned();
        let fingerprint = fingerprint([start, duration.cast_unsigned(), before, after]);
        let is_new = match collection.number {
            Some(number) => {
                let (start, rounding) = (extent.start, ROUNDING);
                Numbered { number, is_first, start, rounding, fingerprint }.place(0, input)
            }
            None => {
                input.heaps.by_time(end, input.sink);
                true
            }
        };
        if is_new {
            let heap = input.heaps.latest_or_begin(input.sink);
            let (mut out, image) = heap.at(input.position, extent.end(), input.sink);
            image.collection(&collection, extent, clock, &self.spaces, &mut out);
        }
        self.spaces.clear();
    }
}
