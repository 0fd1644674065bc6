//! V8, and so Node.js: what `--trace-gc` and `--trace-gc-nvp` print among the program's own output.
//!
//! Each isolate has a heap and a clock of its own, and so is a run.

mod advice;
mod isolate;
mod launch;
mod pairs;
mod sizing;
mod syntax;
mod words;

use gcscope_input::formats::LineFormat;
use gcscope_input::reader::Line;
use gcscope_input::text::cursor::contains;
use gcscope_model::{DamageKind, IncidentKind, MILLISECOND, Nanos, SECOND};

use self::isolate::Isolate;
use self::syntax::{Prefix, Row};
use crate::common::heaps::{Heap, fingerprint};
use crate::common::rows::{Input, RowFormat, line_format};
use crate::support::Support;

pub(crate) const SUPPORT: Support = Support {
    lines: &[FORMAT],
    switches: &[("Node.js", "--trace-gc, and keep standard output")],
    recipe: Some(launch::RECIPE),
    ..Support::NONE
};

const FORMAT: LineFormat = LineFormat {
    opens: |text| syntax::prefix(text).is_some(),
    signs: &[" ms: "],
    words: words::WORDS,
    ..line_format::<TraceGc>(|text| syntax::entries(text).any(syntax::opens))
};

/// An isolate collects for the first time within this long.
const START_UP: Nanos = 10 * SECOND;

#[derive(Default)]
struct TraceGc {
    /// V8 is repeating its last collections, as it does before it dies.
    is_recalling: bool,
    /// The last collection had been read before.
    was_repeat: bool,
    /// A broken record has been reported, and the rest of it may follow.
    is_torn: bool,
}

impl RowFormat for TraceGc {
    type State = Isolate;
    type Row = Row;

    fn parse(text: &[u8]) -> Option<Row> {
        syntax::parse(text)
    }

    #[inline]
    fn row(&mut self, row: &Row, input: &mut Input<'_, Isolate>) {
        let (time, (before, after)) = (row.prefix.time, row.used.unwrap_or_default());
        let mark = fingerprint([time.cast_unsigned(), row.pause.cast_unsigned(), before, after]);
        self.is_torn = false;
        let mut heap = heap_of(row.prefix, input);
        // Only two short pauses can have the same stamp, and then only rounded sizes agree.
        let is_distinctive = row.pause > MILLISECOND || row.details.is_some();
        let is_suspect = time < heap.state.time
            || time == heap.state.time && (is_distinctive || self.is_recalling || self.was_repeat);
        let is_restart = || time < START_UP && !self.is_recalling && heap.began_with(mark);
        self.was_repeat = is_suspect && heap.remembers(mark) && !is_restart();
        if self.was_repeat {
            if !self.is_recalling {
                input.heaps.damage(DamageKind::DuplicatePause, input.position, input.sink);
            }
            return;
        }
        // A new process or worker has got the same address.
        if time < heap.state.time {
            self.is_recalling = false;
            heap = begin(row.prefix, input);
            heap.run.info.started = true;
        }
        heap.remember(mark);
        let heap = input.heaps.latest_or_begin(input.sink);
        let (mut out, isolate) = heap.at(input.position, Some(time), input.sink);
        isolate.collection(row, &mut out);
    }

    fn other(&mut self, line: Line<'_>, input: &mut Input<'_, Isolate>) -> bool {
        let mut is_own = false;
        let mut follows_bare_prefix = false;
        for entry in syntax::entries(line.text) {
            is_own = true;
            let Some((prefix, body)) = syntax::prefix(entry) else { continue };
            // Some prefixes are written apart from their text, so two threads can mix them up.
            let is_doubtful = std::mem::replace(&mut follows_bare_prefix, body.is_empty());
            let has_end = line.terminated && !self.is_recalling;
            match syntax::parse(entry).filter(|row| (row.is_whole || has_end) && !is_doubtful) {
                Some(row) => self.row(&row, input),
                None if self.is_recalling => {}
                None if !line.terminated || syntax::is_collection(body) => {
                    self.is_torn = true;
                    heap_of(prefix, input);
                    let kind = match line.terminated {
                        true => DamageKind::UnreadablePause,
                        false => DamageKind::CutRecord,
                    };
                    input.heaps.damage(kind, line.position, input.sink);
                }
                None => {}
            }
        }
        is_own || self.without_prefix(line.text, input)
    }
}

impl TraceGc {
    fn without_prefix(&mut self, text: &[u8], input: &mut Input<'_, Isolate>) -> bool {
        if text == b"<--- Last few GCs --->" {
            self.is_recalling = true;
        } else if is_out_of_memory(text) {
            self.is_recalling = false;
            let out = &mut input.heaps.after_latest(input.position, input.sink);
            // Node.js 24 says it twice.
            if !std::mem::replace(&mut out.run.info.exited, true) {
                out.incident(IncidentKind::OutOfMemory, None);
            }
        } else if pairs::begin(text) && contains(text, b"mutator")
            || !self.is_recalling && is_rest_of_record(text) && !std::mem::take(&mut self.is_torn)
        {
            input.heaps.damage(DamageKind::UnreadablePause, input.position, input.sink);
        } else {
            return false;
        }
        true
    }
}

/// Whether `text` is what is left of a collection's line that was cut in its prefix.
fn is_rest_of_record(text: &[u8]) -> bool {
    [&b"(average mu = "[..], b" mutator=", b"\"mutator\":"].iter().any(|sign| contains(text, sign))
}

fn is_out_of_memory(text: &[u8]) -> bool {
    text.starts_with(b"FATAL ERROR: ") && text.ends_with(b"JavaScript heap out of memory")
        || text.starts_with(b"# Fatal JavaScript out of memory")
        || text.starts_with(b"# Fatal javascript OOM")
}

/// Makes the run of the isolate that `prefix` names the latest.
#[inline]
fn heap_of<'a>(prefix: Prefix, input: &'a mut Input<'_, Isolate>) -> &'a mut Heap<Isolate> {
    let is_own = |heap: &Heap<Isolate>| {
        (heap.run.info.pid, heap.run.info.process_tag) == (Some(prefix.pid), Some(prefix.isolate))
    };
    match input.heaps.select(is_own) {
        Some(_) => input.heaps.latest_or_begin(input.sink),
        None => begin(prefix, input),
    }
}

#[cold]
fn begin<'a>(prefix: Prefix, input: &'a mut Input<'_, Isolate>) -> &'a mut Heap<Isolate> {
    let Prefix { pid, isolate, .. } = prefix;
    let has_others = input.heaps.iter_mut().any(|heap| {
        let info = &heap.run.info;
        info.pid == Some(pid) && info.process_tag != Some(isolate) && !info.exited
    });
    let heap = input.heaps.begin(input.sink);
    let info = &mut heap.run.info;
    (info.pid, info.process_tag) = (Some(pid), Some(isolate));
    if has_others {
        let process = info.label.take().unwrap_or_else(|| format!("pid {pid}"));
        info.label = Some(format!("{process}, isolate {isolate:#x}"));
    }
    heap
}
