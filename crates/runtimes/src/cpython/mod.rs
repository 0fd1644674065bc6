//! CPython: what `gc.set_debug(gc.DEBUG_STATS)` prints, and what the hook of `gcscope record` does.
//!
//! A pause is one run of the cycle collector. Reference counting leaves no record.

mod advice;
mod launch;
mod probes;
mod process;
mod syntax;

use gcscope_input::formats::LineFormat;
use gcscope_input::reader::Line;
use gcscope_input::text::cursor::contains;
use gcscope_model::{Coverage, Damage, DamageKind, Extent, Objects, Position, Signal, Sink};

use self::process::{Process, collection, note_frozen};
use self::syntax::{Done, Hooked, Row, Stats};
use crate::common::heaps::{Heap, Heaps};
use crate::common::rows::{Input, RowFormat, line_format};
use crate::support::Support;

pub(crate) const SUPPORT: Support = Support {
    lines: &[FORMAT],
    recipe: Some(launch::RECIPE),
    provider: Some(probes::PROVIDER),
    ..Support::NONE
};

const FORMAT: LineFormat = LineFormat {
    opens: |text| syntax::parse(text).is_some(),
    words: "gc collecting generation objects in each permanent done unreachable uncollectable s \
            elapsed gcscope python pid",
    ..line_format::<GcStats>(|text| syntax::all(text).next().is_some())
};

const UNTIMED: &str = "gcscope record, since gc.DEBUG_STATS of Python 3.14.0 prints no times";

/// The lines of `gc.DEBUG_STATS` name no process, so they are all one run.
#[derive(Default)]
struct GcStats {
    open: Option<Open>,
    /// Collections that another began in the middle of: the first's place, and how many.
    displaced: Option<(Position, u64)>,
    has_times: bool,
}

struct Open {
    generation: u8,
    examined: Option<u64>,
    position: Position,
}

impl RowFormat for GcStats {
    type State = Process;
    type Row = Row;

    fn parse(text: &[u8]) -> Option<Row> {
        syntax::parse(text).filter(|(_, rest)| rest.is_empty()).map(|(row, _)| row)
    }

    #[inline]
    fn row(&mut self, row: &Row, input: &mut Input<'_, Process>) {
        match *row {
            Row::Stats(stats) => self.stats(stats, input),
            Row::Hook { pid, time, event } => {
                let is_new = matches!(event, Hooked::Start { .. });
                select(Some(pid), is_new, input);
                let heap = input.heaps.latest_or_begin(input.sink);
                let (mut out, process) = heap.at(input.position, Some(time), input.sink);
                process.hooked(event, time, &mut out);
            }
        }
    }

    fn other(&mut self, line: Line<'_>, input: &mut Input<'_, Process>) -> bool {
        let rows = syntax::all(line.text).map(|row| self.row(&row, input)).count();
        let is_broken = rows == 0
            && (line.text.starts_with(syntax::HOOK)
                || line.text.starts_with(syntax::STATS) && contains(line.text, b"done"));
        if is_broken {
            self.open = None;
            let kind = match line.terminated {
                true => DamageKind::UnreadablePause,
                false => DamageKind::CutRecord,
            };
            input.heaps.damage(kind, line.position, input.sink);
        }
        rows > 0 || is_broken
    }

    fn finish(&mut self, heaps: &mut Heaps<Process>, sink: &mut dyn Sink) {
        let open = self.open.take().map(|open| (open.position, 1));
        heaps.select(|heap| heap.run.info.pid.is_none());
        for (position, count) in self.displaced.take().into_iter().chain(open) {
            let damage = Damage::new(DamageKind::UnfinishedPause, count, None, position);
            heaps.after_latest(position, sink).earlier_damage(damage);
        }
    }
}

impl GcStats {
    #[inline]
    fn stats(&mut self, stats: Stats, input: &mut Input<'_, Process>) {
        select(None, false, input);
        let heap = input.heaps.latest_or_begin(input.sink);
        let (mut out, process) = heap.at(input.position, None, input.sink);
        match stats {
            Stats::Collecting { generation } => {
                let open = Open { generation, examined: None, position: out.position };
                if let Some(earlier) = self.open.replace(open) {
                    self.displaced.get_or_insert((earlier.position, 0)).1 += 1;
                    let coverage = Coverage::complete_if(self.has_times, UNTIMED);
                    out.run.info.coverage.set(Signal::Pauses, coverage);
                }
            }
            Stats::Tracked(objects) => match &mut self.open {
                Some(open) => {
                    let collected = objects.into_iter().take(usize::from(open.generation) + 1);
                    open.examined = collected.reduce(u64::saturating_add);
                }
                // Its first line is lost, or the lines are out of order.
                None if self.has_times => out.damage(DamageKind::UnreadableRecord, 1),
                None => {}
            },
            Stats::Frozen(objects) => note_frozen(objects, &mut out.run.info),
            Stats::Done(Done { unreachable, elapsed }) => {
                self.has_times = true;
                out.run.info.coverage.set(Signal::Pauses, Coverage::Complete);
                let open = self.open.take();
                // Two processes collected at once, and nothing tells which of them this is.
                if let Some((_, count)) = self.displaced.as_mut().filter(|_| open.is_none()) {
                    *count -= 1;
                    self.displaced.take_if(|(_, count)| *count == 0);
                    out.damage(DamageKind::InterleavedProcesses, 1);
                }
                let objects = Objects::new(open.as_ref().and_then(|it| it.examined), unreachable);
                let (generation, extent) =
                    (open.map(|open| open.generation), Extent::starting_at(None, elapsed));
                collection(&mut out, process.next_id(), generation, extent, Some(objects));
            }
        }
    }
}

/// Makes the run of process `pid` the latest.
#[inline]
fn select(pid: Option<u64>, is_new: bool, input: &mut Input<'_, Process>) {
    if is_new || input.heaps.select(|heap: &Heap<Process>| heap.run.info.pid == pid).is_none() {
        input.heaps.begin(input.sink).run.info.pid = pid;
    }
}
