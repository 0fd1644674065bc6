//! Go: the line for each cycle that `GODEBUG=gctrace=1` prints among the program's own output.

mod advice;
mod cycle;
mod launch;
mod sieve;
mod sizing;
mod syntax;

use gcscope_input::formats::LineFormat;
use gcscope_input::reader::Line;
use gcscope_model::{DamageKind, IncidentKind, MILLISECOND, Position, Sink};

use self::cycle::Process;
use self::syntax::Row;
use crate::common::heaps::{Heaps, fingerprint};
use crate::common::numbered::Numbered;
use crate::common::rows::{Input, RowFormat, line_format};
use crate::support::Support;

pub(crate) const SUPPORT: Support = Support {
    lines: &[FORMAT],
    switches: &[("Go", "GODEBUG=gctrace=1, and keep standard error")],
    recipe: Some(launch::RECIPE),
    ..Support::NONE
};

const FORMAT: LineFormat = LineFormat {
    opens: syntax::opens,
    words: "gc s ms clock cpu mb goal stacks globals p forced checking for goroutine leaks",
    ..line_format::<Gctrace>(|text| syntax::find(text).is_some())
};

#[derive(Default)]
struct Gctrace {
    /// The timer has begun the next cycle.
    is_timed: bool,
    /// The first piece of a torn record since the last whole one, and how many pieces there are.
    torn: Option<(Position, u64)>,
}

impl RowFormat for Gctrace {
    type State = Process;
    type Row = Row;

    fn parse(text: &[u8]) -> Option<Row> {
        syntax::parse(text)
    }

    #[inline]
    fn row(&mut self, row: &Row, input: &mut Input<'_, Process>) {
        let ([first, marking, second], [_, assists, background, idle, _]) = (row.clock, row.cpu);
        let times = [row.start, first, marking, second, assists, background, idle];
        let numbered = Numbered {
            number: row.number,
            is_first: row.number == 1,
            start: Some(row.start),
            rounding: MILLISECOND,
            fingerprint: fingerprint(times.map(i64::cast_unsigned)),
        };
        let (torn, is_timed) = (self.torn.take(), std::mem::take(&mut self.is_timed));
        let seen_before = input.heaps.latest().map_or(0, |heap| heap.run.damage_seen);
        if !numbered.place(torn.map_or(0, |(_, pieces)| pieces), input) {
            return;
        }
        let heap = input.heaps.latest_or_begin(input.sink);
        // Mostly the numbering has shown it.
        if let Some((position, _)) = torn.filter(|_| heap.run.damage_seen <= seen_before) {
            heap.at(position, Some(row.start), input.sink).0.damage(DamageKind::UnreadablePause, 1);
        }
        let (mut out, process) = heap.at(input.position, Some(row.start), input.sink);
        process.cycle(row, is_timed && torn.is_none(), &mut out);
    }

    fn other(&mut self, line: Line<'_>, input: &mut Input<'_, Process>) -> bool {
        let text = line.text;
        if let Some(row) = syntax::find(text) {
            self.row(&row, input);
        } else if text == b"GC forced" {
            self.is_timed = true;
        } else if !line.terminated && text.starts_with(b"gc ") {
            input.heaps.damage(DamageKind::CutRecord, line.position, input.sink);
        } else if syntax::is_piece(text) {
            self.torn.get_or_insert((line.position, 0)).1 += 1;
        } else if is_out_of_memory(text) {
            let out = &mut input.heaps.after_latest(line.position, input.sink);
            out.incident(IncidentKind::OutOfMemory, None);
            out.run.info.exited = true;
        } else {
            return false;
        }
        true
    }

    fn finish(&mut self, heaps: &mut Heaps<Process>, sink: &mut dyn Sink) {
        if let Some((position, _)) = self.torn.take() {
            heaps.damage(DamageKind::UnreadablePause, position, sink);
        }
        for heap in heaps.iter_mut() {
            if let Some((_, position)) = heap.state.stretch {
                let (mut out, process) = heap.at(position, None, sink);
                process.flush(&mut out);
            }
        }
    }
}

fn is_out_of_memory(text: &[u8]) -> bool {
    let Some(error) = text.strip_prefix(b"fatal error: ") else { return false };
    let error = error.strip_prefix(b"runtime: ").unwrap_or(error);
    error.starts_with(b"out of memory") || error.starts_with(b"cannot allocate memory")
}
