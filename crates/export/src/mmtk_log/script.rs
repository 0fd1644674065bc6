//! Puts one run's events in an order in which MMTk could have had them.

use gcscope_model::{Attribute, Interval, Mark, Nanos, Packet, PauseKind, Span, Trace};
use rustc_hash::FxHashMap;

use super::rows::is_mmtk_attribute;

/// What a row says. Packets and marks are given by their places in the script's lists.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cue {
    RunStart,
    PauseStart(PauseKind),
    PacketStart(u32),
    PacketEnd(u32),
    /// The start of the time that a mark says it took.
    WrapUpStart(u32),
    Mark(u32),
    SpanStart(u32),
    SpanEnd(u32),
    PauseEnd,
    /// Pauses may be missing here.
    Gap,
    RunEnd,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// `2n + 1` in the nth pause and `2n` before it, which orders rows that have the same time.
    stretch: u32,
    pub(super) time: Nanos,
    pub(super) cue: Cue,
}

#[derive(Debug)]
pub(super) struct Script<'a> {
    pub(super) trace: &'a Trace,
    pub(super) is_mmtk: bool,
    pub(super) rows: Vec<Row>,
    pub(super) packets: Vec<(Packet, &'a [Attribute])>,
    pub(super) marks: Vec<(&'a Mark, &'a [Attribute])>,
    pub(super) spans: Vec<(&'a Span, &'a [Attribute])>,
    /// From the first row to the last.
    pub(super) span: Interval,
    pub(super) pauses_moved: usize,
    pub(super) packets_left_out: usize,
    pub(super) loses_attributes: bool,
    /// In order and apart.
    pauses: Vec<Interval>,
}

impl<'a> Script<'a> {
    pub(super) fn new(trace: &'a Trace) -> Self {
        let mut script = Self {
            trace,
            is_mmtk: trace.info.runtime.as_deref().is_some_and(|name| name.starts_with("MMTk")),
            rows: Vec::new(),
            packets: trace.packets.iter().collect(),
            marks: trace.marks.iter().collect(),
            spans: trace.spans.iter().collect(),
            span: Interval::new(0, 0),
            pauses_moved: 0,
            packets_left_out: 0,
            loses_attributes: false,
            pauses: Vec::new(),
        };
        script.start_pauses();
        script.add_packets();
        script.add_marks();
        script.add_spans();
        script.end_pauses();
        // Stable, so that what happens at one instant stays in the order added.
        script.rows.sort_by_key(|row| (row.stretch, row.time));
        script.mark_span();
        script
    }

    fn push(&mut self, stretch: u32, time: Nanos, cue: Cue) {
        self.rows.push(Row { stretch, time, cue });
    }

    fn start_pauses(&mut self) {
        let pauses = self.trace.pauses.rows().iter();
        let mut pauses: Vec<_> =
            pauses.filter_map(|pause| Some((pause.extent.interval()?, pause.kind))).collect();
        pauses.sort_by_key(|(at, _)| *at);
        for (stretch, (at, kind)) in (1..).step_by(2).zip(pauses) {
            let start = self.pauses.last().map_or(at.start, |last| at.start.max(last.end));
            self.pauses_moved += usize::from(start != at.start);
            self.pauses.push(Interval::new(start, start.saturating_add(at.length())));
            self.push(stretch, start, Cue::PauseStart(kind));
        }
    }

    fn end_pauses(&mut self) {
        for (stretch, at) in (1..).step_by(2).zip(&self.pauses) {
            self.rows.push(Row { stretch, time: at.end, cue: Cue::PauseEnd });
        }
        for gap in &self.trace.gaps {
            let ended = self.pauses.partition_point(|pause| pause.start < gap.start);
            let time = self.pauses.get(ended).map_or(gap.end, |next| next.start);
            let before_pause = self.pauses[..ended].last().map_or(gap.start, |last| last.end);
            self.push(2 * ended as u32, gap.start.max(before_pause).min(time), Cue::Gap);
        }
    }

    /// The stretch that holds all of `at`, if one does.
    fn stretch_of(&self, at: Interval) -> Option<u32> {
        let begun = self.pauses.partition_point(|pause| pause.start <= at.start);
        let last_end = self.pauses[..begun].last().map(|pause| pause.end);
        if last_end.is_some_and(|end| at.end <= end) {
            return Some(2 * begun as u32 - 1);
        }
        let is_between = last_end.is_none_or(|end| end <= at.start)
            && self.pauses.get(begun).is_none_or(|next| at.end <= next.start);
        is_between.then_some(2 * begun as u32)
    }

    fn add_packets(&mut self) {
        self.packets.sort_by_key(|(packet, _)| packet.interval);
        let mut busy_until = FxHashMap::default();
        let mut keys = FxHashMap::default();
        for index in 0..self.packets.len() {
            let (packet, attributes) = self.packets[index];
            let (at, free_from) = (packet.interval, busy_until.entry(packet.worker));
            let free_from = free_from.or_insert(Nanos::MIN);
            let fits = packet.depth == 0 && *free_from <= at.start;
            let Some(stretch) = self.stretch_of(at).filter(|_| fits) else {
                self.packets_left_out += 1;
                continue;
            };
            *free_from = at.end;
            self.push(stretch, at.start, Cue::PacketStart(index as u32));
            self.push(stretch, at.end, Cue::PacketEnd(index as u32));
            for key in attributes.iter().map(|attribute| attribute.key()) {
                keys.entry(key).or_insert_with(|| is_mmtk_attribute(self.trace.text(key)));
            }
        }
        self.loses_attributes = keys.values().any(|known| !known);
    }

    fn add_marks(&mut self) {
        for index in 0..self.marks.len() {
            let (mark, attributes) = self.marks[index];
            let wrap_up = super::rows::wrap_up_duration(self.trace, mark, attributes);
            let at = Interval::new(mark.time.saturating_sub(wrap_up.unwrap_or(0)), mark.time);
            let Some(stretch) = self.stretch_of(at) else { continue };
            if wrap_up.is_some() {
                self.push(stretch, at.start, Cue::WrapUpStart(index as u32));
            }
            self.push(stretch, mark.time, Cue::Mark(index as u32));
        }
    }

    fn add_spans(&mut self) {
        for index in 0..self.spans.len() as u32 {
            let at = self.spans[index as usize].0.interval;
            for (time, cue) in [(at.start, Cue::SpanStart(index)), (at.end, Cue::SpanEnd(index))] {
                if let Some(stretch) = self.stretch_of(Interval::new(time, time)) {
                    self.push(stretch, time, cue);
                }
            }
        }
    }

    /// Without the quiet time at either end, throughput would read back wrong.
    fn mark_span(&mut self) {
        let mut written = self.rows.iter().filter(|row| !matches!(row.cue, Cue::Gap));
        let first = written.next().map(|row| row.time);
        let last = written.next_back().map(|row| row.time).or(first);
        let rows = first.zip(last).map(|(first, last)| Interval::new(first, last));
        let span = self.trace.info.span;
        self.span = rows.into_iter().chain(span).reduce(Interval::hull).unwrap_or(self.span);
        if first != Some(self.span.start) {
            self.rows.insert(0, Row { stretch: 0, time: self.span.start, cue: Cue::RunStart });
        }
        if last != Some(self.span.end)
            || matches!(self.rows.last(), Some(Row { cue: Cue::Gap, .. }))
        {
            self.push(u32::MAX, self.span.end, Cue::RunEnd);
        }
    }
}
