//! Toy: the example in docs/architecture.md. It is compiled only for tests.

use gcscope_input::formats::LineFormat;
use gcscope_input::reader::Line;
use gcscope_input::text::cursor::after;
use gcscope_model::*;

use crate::common::heaps::{HeapState, cover};
use crate::common::rows::{Input, RowFormat, line_format};
use crate::support::Support;

pub(crate) const SUPPORT: Support = Support { lines: &[FORMAT], ..Support::NONE };

const FORMAT: LineFormat =
    LineFormat { words: "toy gc end pause heap m", ..line_format::<Toy>(is_own_line) };

fn is_own_line(text: &[u8]) -> bool {
    text.starts_with(b"toy-gc ")
}

#[derive(Debug, Default)]
struct Toy;

// Reading: `parse` takes a line apart, and `row` turns that into records.
impl RowFormat for Toy {
    type State = Self;
    type Row = (Extent, [u64; 3]);

    fn parse(text: &[u8]) -> Option<Self::Row> {
        let mut line = after(text, b"toy-gc end=")?;
        let end = line.decimal(SECOND)?;
        let pause = line.eat(b" pause=").and_then(|()| line.duration())?;
        let before = line.eat(b" heap=").and_then(|()| line.size())?;
        let after = line.eat(b"->").and_then(|()| line.size())?;
        let limit = line.eat(b"/").and_then(|()| line.size())?;
        Some((Extent::ending_at(Some(end), pause), [before, after, limit]))
    }

    fn row(&mut self, &(extent, [before, after, limit]): &Self::Row, input: &mut Input<'_, Self>) {
        let heap = input.heaps.by_time(extent.end(), input.sink);
        let (mut out, _) = heap.at(input.position, extent.end(), input.sink);
        out.run.info.heap_max = Some(limit);
        // This widens the run's span.
        extent.interval().into_iter().for_each(|interval| out.observe_pause(interval));
        let pause = Pause::new(extent, PauseKind::Full, out.intern(b"Collection"), out.position);
        out.push(Record::Pause(pause, &[]));
        let mut sample = HeapSample::new(before, after, out.position);
        (sample.start, sample.end) = (extent.start, extent.end());
        sample.follows_old_collection = true;
        out.push(Record::Heap(sample, &[]));
    }

    // Every other line is the program's own, unless it is a broken record.
    fn other(&mut self, line: Line<'_>, input: &mut Input<'_, Self>) -> bool {
        if is_own_line(line.text) {
            input.heaps.damage(DamageKind::UnreadablePause, line.position, input.sink);
        }
        is_own_line(line.text)
    }
}

// What holds for every run. Signals that it does not cover are reported as unknown.
impl HeapState for Toy {
    const FORMAT: Format = Format::log("toy");

    fn describe(info: &mut RunInfo) {
        (info.runtime, info.collector) = (Some("Toy".into()), Collector::Named("toy".into()));
        (info.vm, info.clock) = (&Toy, Some(Clock::Uptime));
        cover(info, &[Signal::Timestamps, Signal::Pauses, Signal::Heap]);
    }
}

// Judging: its traits decide which checks apply, and it words their remedies.
impl Runtime for Toy {
    fn name(&self) -> &'static str {
        "toy"
    }

    fn traits(&self, _: &RunInfo) -> Vec<Trait> {
        vec![Trait::RoutineFullPauses]
    }

    fn advise(&self, remedy: Remedy, _: &RunInfo) -> Option<Change> {
        match remedy {
            Remedy::LargerHeap(Some(bytes)) => {
                Some(Change::of(remedy).adding(format!("TOY_HEAP_MIB={}", bytes >> 20)))
            }
            _ => remedy.suits_any_runtime().then(|| Change::of(remedy)),
        }
    }
}
