//! Finds the run of a record that names no process, by its number and its time.

use gcscope_model::{DamageKind, Interval, Nanos, Record, RunInfo};

use super::heaps::{Heap, HeapState};
use super::rows::Input;
use super::run::Writer;

/// What tells where a collection belongs.
#[derive(Clone, Copy)]
pub(crate) struct Numbered {
    pub(crate) number: u32,
    /// A process gives this number to its first collection.
    pub(crate) is_first: bool,
    /// When it began. It may seem to be this much before the end of the one before it.
    pub(crate) start: Option<Nanos>,
    pub(crate) rounding: Nanos,
    pub(crate) fingerprint: u64,
}

impl Numbered {
    /// How many collections lie between the run's last and this one, if it can be of that run.
    #[inline]
    fn skipped(self, info: &RunInfo) -> Option<u64> {
        let Some(numbers) = &info.sequence else { return Some(0) };
        let is_later = |(span, start): (Interval, Nanos)| start >= span.end - self.rounding;
        let skipped = u64::from(self.number).checked_sub(numbers.end() + 1)?;
        (!info.exited && info.span.zip(self.start).is_none_or(is_later)).then_some(skipped)
    }

    /// Makes its run the latest, and reports what is missing before it. `torn` records were seen
    /// since the last whole one. Returns false for a repeat, which must not be counted.
    #[inline]
    pub(crate) fn place<State: HeapState>(self, torn: u64, input: &mut Input<'_, State>) -> bool {
        let is_next = |heap: &Heap<State>| self.skipped(&heap.run.info) == Some(0);
        if !input.heaps.latest().is_some_and(|heap| is_next(heap)) && !self.search(torn, input) {
            return false;
        }
        let heap = input.heaps.latest_or_begin(input.sink);
        heap.remember(self.fingerprint);
        let out = &mut heap.at(input.position, self.start, input.sink).0;
        out.run.info.started |= self.is_first;
        count(self.number, out);
        true
    }

    #[cold]
    fn search<State: HeapState>(self, torn: u64, input: &mut Input<'_, State>) -> bool {
        let Input { heaps, position, sink } = input;
        let skipped = heaps.latest().and_then(|heap| self.skipped(&heap.run.info));
        if skipped.is_some_and(|skipped| skipped <= torn) {
            return true;
        }
        let is_restart = |heap: &Heap<State>| self.is_first && heap.began_with(self.fingerprint);
        if heaps.latest().is_some_and(|it| it.remembers(self.fingerprint) && !is_restart(it)) {
            heaps.damage(DamageKind::DuplicatePause, *position, *sink);
            return false;
        }
        let others_since = heaps
            .select(|heap| self.skipped(&heap.run.info) == Some(0))
            .or(skipped.map(|_| 0))
            // A run that is not the latest may have lost a line too, but only to one that was torn.
            .or_else(|| heaps.select(|it| self.skipped(&it.run.info).is_some_and(|n| n <= torn)));
        match others_since {
            Some(0) => {}
            Some(_) => heaps.damage(DamageKind::InterleavedProcesses, *position, *sink),
            None => _ = heaps.begin(*sink),
        }
        true
    }
}

/// Notes collection `number`, which begins now, and reports any that the numbering skips.
#[inline]
pub(crate) fn count(number: u32, out: &mut Writer<'_>) {
    let (number, info) = (u64::from(number), &mut out.run.info);
    let (first, last) = info.sequence.take().map_or((number, number), |ids| ids.into_inner());
    info.sequence = Some(first..=number.max(last));
    if let skipped @ 1.. = number.saturating_sub(last + 1) {
        let lost = info.span.zip(out.time).map(|(span, time)| Interval::new(span.end, time));
        out.damage(DamageKind::SkippedGcIds, skipped);
        lost.into_iter().for_each(|lost| out.push(Record::Gap(lost)));
    }
}
