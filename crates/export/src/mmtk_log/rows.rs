//! Spells a script as rows of `name,phase,thread,time,arguments...`, as MMTk 0.33 does.

use std::borrow::Cow;
use std::io::{self, Write};

use gcscope_model::{Attribute, DamageKind, Mark, Name, Nanos, PauseKind, Signal, Trace, Value};
use rustc_hash::FxHashMap;

use super::script::{Cue, Script};
use crate::json::push_integer;

/// The visualizer keeps threads 0 and 1 for pauses and for requests.
const FIRST_THREAD: u32 = 2;
/// The start and the end of one pause: the least that can be missing where pauses are.
const LOST_IN_A_GAP: u64 = 2;
const WRAP_UP: &str = "plan_end_of_gc";
/// Rows of these names would be taken for pauses, packets or their flags.
const RESERVED: [&str; 6] = [
    "GC",
    "WORK",
    "BUCKET_OPEN",
    "gen_full_heap",
    "concurrent_pause_determined",
    "add_schedule_collection_packet",
];

/// Each probe with the constant that selects it, if any, and the attributes that follow. The
/// first few are required; later ones came and went between versions.
const PROBES: [(&str, &str, usize, &str); 14] = [
    ("roots", ",0", 1, "roots"),
    ("roots", ",1", 1, "pinning_roots"),
    ("roots", ",2", 1, "transitively_pinning_roots"),
    ("process_root_nodes", "", 2, "root_objects root_objects_queued"),
    ("process_slots", "", 1, "slots slots_are_roots"),
    ("process_nodes", "", 2, "objects objects_traced_in_scan"),
    ("concurrent_trace_objects", "", 2, "initial_objects queued_objects iterations"),
    ("sweep_chunk_ms", "", 1, "allocated_blocks"),
    ("sweep_chunk_immix", "", 3, "swept_blocks reused_blocks unreused_blocks"),
    ("reference_scanned", ",0", 3, "soft_before soft_after soft_enqueued"),
    ("reference_scanned", ",1", 3, "weak_before weak_after weak_enqueued"),
    ("reference_scanned", ",2", 3, "phantom_before phantom_after phantom_enqueued"),
    ("reference_retained", "", 3, "references references_live references_retained"),
    ("finalization", "", 4, "candidates_before candidates_after ready_before ready_after"),
];

pub(super) fn is_mmtk_attribute(key: &str) -> bool {
    PROBES.iter().any(|(.., keys)| keys.split(' ').any(|own| own == key))
}

fn integer(trace: &Trace, attributes: &[Attribute], key: &str) -> Option<i64> {
    match attributes.iter().find(|attribute| trace.text(attribute.key()) == key)?.value() {
        Value::Integer(integer) => Some(integer),
        _ => None,
    }
}

/// How long the plan took to tidy up, if `mark` is the end of that.
pub(crate) fn wrap_up_duration(trace: &Trace, mark: &Mark, of: &[Attribute]) -> Option<Nanos> {
    integer(trace, of, "duration_ns").filter(|_| trace.text(mark.name) == WRAP_UP)
}

/// `text` with nothing that could end a field or a line, or begin a map.
fn field(text: &str) -> Cow<'_, str> {
    let is_special = |character: char| character.is_control() || matches!(character, ',' | '@');
    if text.contains(is_special) { text.replace(is_special, "_").into() } else { text.into() }
}

pub(super) struct Speller<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
    /// Types are numbered through all runs, since the visualizer keeps one table of them.
    types_before: usize,
    types: FxHashMap<Name, (usize, usize)>,
    time: Nanos,
    thread_shift: u32,
}

impl<'a> Speller<'a> {
    pub(super) fn new(out: &'a mut dyn Write) -> Self {
        let (line, types) = Default::default();
        Self { out, line, types_before: 0, types, time: 0, thread_shift: 0 }
    }

    /// Writes one capture, with its times later by `shift`.
    pub(super) fn capture(&mut self, script: &Script<'_>, shift: Nanos) -> io::Result<()> {
        let trace = script.trace;
        let clashes = script.packets.iter().any(|(packet, _)| packet.worker < FIRST_THREAD);
        self.thread_shift = if clashes { FIRST_THREAD } else { 0 };
        let losses = trace.damage.iter().filter(|damage| damage.kind == DamageKind::LostEvents);
        let mut lost = losses.fold(0, |sum: u64, damage| sum.saturating_add(damage.count));

        writeln!(self.out, "====MMTK:CUT_HERE====")?;
        for row in &script.rows {
            self.time = row.time.saturating_add(shift);
            if let Cue::Gap = row.cue {
                lost = lost.saturating_sub(LOST_IN_A_GAP);
                writeln!(self.out, "Lost {LOST_IN_A_GAP} events")?;
            }
            self.cue(script, row.cue)?;
        }
        if lost > 0 {
            writeln!(self.out, "Lost {lost} events")?;
        }
        let mut types: Vec<_> = self.types.drain().map(|(name, (id, _))| (id, name)).collect();
        types.sort_unstable();
        self.types_before += types.len();
        for (id, name) in types {
            // A name that was cut stays shorter than its stated length, and so stays cut.
            let text = trace.text(name);
            let text = text.strip_suffix('…').unwrap_or(text).replace(char::is_control, " ");
            writeln!(self.out, "@type_name[{id}]: {text}")?;
        }
        Ok(())
    }

    fn cue(&mut self, script: &Script<'_>, cue: Cue) -> io::Result<()> {
        let trace = script.trace;
        match cue {
            Cue::RunStart => self.open("run_start", "i", None).close(),
            // Two rows, since a reader doubts a last row that follows a long silence.
            Cue::RunEnd => {
                self.open("run_end", "B", None).close()?;
                self.open("run_end", "E", None).close()
            }
            Cue::PauseStart(kind) => {
                self.open("GC", "B", None).close()?;
                let concurrent = script.is_mmtk && trace.info.coverage.has(Signal::Concurrent);
                let (flag, value) = match kind {
                    PauseKind::Full if concurrent => ("concurrent_pause_determined", 1),
                    PauseKind::InitialMark if concurrent => ("concurrent_pause_determined", 2),
                    PauseKind::FinalMark if concurrent => ("concurrent_pause_determined", 3),
                    PauseKind::Young => ("gen_full_heap", 0),
                    PauseKind::Full => ("gen_full_heap", 1),
                    _ => return Ok(()),
                };
                self.open(flag, "meta", None).argument(value).close()
            }
            Cue::PauseEnd => self.open("GC", "E", None).close(),
            Cue::PacketStart(index) => {
                let (packet, attributes) = script.packets[index as usize];
                let (id, length) = self.packet_type(trace, packet.name);
                self.open("WORK", "B", Some(packet.worker))
                    .argument(id)
                    .argument(length)
                    .close()?;
                self.probes(trace, attributes, Some(packet.worker)).map(drop)
            }
            Cue::PacketEnd(index) => {
                let (packet, _) = script.packets[index as usize];
                let (id, _) = self.packet_type(trace, packet.name);
                self.open("WORK", "E", Some(packet.worker)).argument(id).close()
            }
            Cue::WrapUpStart(index) => {
                self.open(WRAP_UP, "B", script.marks[index as usize].0.thread).close()
            }
            Cue::Mark(index) => self.mark(script, script.marks[index as usize]),
            Cue::SpanStart(index) => {
                let (span, of) = script.spans[index as usize];
                self.extension(trace, (span.name, "B"), Some(span.thread), of.iter())
            }
            Cue::SpanEnd(index) => {
                let (span, _) = script.spans[index as usize];
                self.extension(trace, (span.name, "E"), Some(span.thread), [].iter())
            }
            Cue::Gap => Ok(()),
        }
    }

    /// The number of a type, and the length of its name.
    fn packet_type(&mut self, trace: &Trace, name: Name) -> (usize, usize) {
        let next = self.types_before + self.types.len() + 1;
        *self
            .types
            .entry(name)
            .or_insert_with(|| (next, trace.text(name).replace(char::is_control, " ").len()))
    }

    /// Writes a row for each probe that `attributes` came from. False if there is none.
    fn probes(&mut self, trace: &Trace, of: &[Attribute], thread: Option<u32>) -> io::Result<bool> {
        let mut found = false;
        for first in of.iter().map(|attribute| trace.text(attribute.key())) {
            let begins = |keys: &str| {
                keys.strip_prefix(first)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            };
            let Some(&(probe, selector, required, keys)) = PROBES.iter().find(|p| begins(p.3))
            else {
                continue;
            };
            let values = keys.split(' ').map_while(|key| integer(trace, of, key));
            if values.clone().count() >= required {
                self.open(probe, "meta", thread).line.extend(selector.bytes());
                values.fold(&mut *self, |row, value| row.argument(value)).close()?;
                found = true;
            }
        }
        Ok(found)
    }

    fn mark(&mut self, script: &Script<'_>, (mark, of): (&Mark, &[Attribute])) -> io::Result<()> {
        let (trace, thread) = (script.trace, mark.thread);
        let (name, figure) = (trace.text(mark.name), |key| integer(trace, of, key));
        if let Some(stage) = figure("stage").filter(|_| mark.opens_stage) {
            return self.open("BUCKET_OPEN", "i", thread).argument(stage).close();
        }
        if let Some(defragments) = figure("defragments").filter(|_| name == "immix_defrag") {
            // Captures before 0.33 lack the last two, without which the visualizer fails.
            let [attempts, decision] = ["attempts", "decision"].map(|key| figure(key).unwrap_or(0));
            self.open(name, "meta", thread).argument(defragments);
            return self.argument(attempts).argument(decision).close();
        }
        if name == WRAP_UP {
            return self.open(WRAP_UP, "E", thread).close();
        }
        if script.is_mmtk && self.probes(trace, of, thread)? {
            return Ok(());
        }
        // A binding's own event keeps its phase as an attribute.
        let is_phase = |attribute: &&Attribute| trace.text(attribute.key()) == "phase";
        let phase = match of.iter().find(is_phase).map(|phase| phase.value()) {
            Some(Value::Text(phase)) if script.is_mmtk => trace.text(phase),
            _ => "i",
        };
        let arguments = of.iter().filter(|attribute| !(script.is_mmtk && is_phase(attribute)));
        self.extension(trace, (mark.name, phase), thread, arguments)
    }

    /// Writes an event that is not MMTk's own.
    fn extension<'t>(
        &mut self,
        trace: &Trace,
        (name, phase): (Name, &str),
        thread: Option<u32>,
        arguments: impl Iterator<Item = &'t Attribute>,
    ) -> io::Result<()> {
        let name = trace.text(name);
        let name = if RESERVED.contains(&name) { format!("{name}_").into() } else { field(name) };
        self.open(&name, phase, thread);
        for attribute in arguments {
            match attribute.value() {
                Value::Integer(integer) => drop(self.argument(integer)),
                Value::Text(text) => write!(self.line, ",{}", field(trace.text(text)))?,
                Value::Address(address) => write!(self.line, ",{address:#x}")?,
                _ => self.line.push(b','),
            }
        }
        self.close()
    }

    fn open(&mut self, name: &str, phase: &str, thread: Option<u32>) -> &mut Self {
        self.line.clear();
        for text in [name, ",", phase] {
            self.line.extend_from_slice(text.as_bytes());
        }
        let (thread, time) = (thread.map(|own| own.saturating_add(self.thread_shift)), self.time);
        self.argument(thread.unwrap_or(0)).argument(time)
    }

    fn argument(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.line.push(b',');
        push_integer(&mut self.line, value);
        self
    }

    fn close(&mut self) -> io::Result<()> {
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }
}
