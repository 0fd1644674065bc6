//! Finds the collections that a runtime numbered and the input does not hold.

use std::collections::VecDeque;
use std::ops::Range;

use gcscope_model::{Damage, DamageKind, GcId, Interval, Nanos, Position, Record};

use crate::common::run::Writer;

/// An id may first appear after this many later ones, as when one pause encloses another.
const PATIENCE: u64 = 16;
const MAX_RECENT: usize = 1 << 14;

#[derive(Debug)]
struct Hole {
    ids: Range<u64>,
    /// From the first record of the id before the hole to the first of the id after it.
    between: Option<Interval>,
    position: Position,
}

/// Watches the GC ids of one run.
#[derive(Debug, Default)]
pub(crate) struct IdSequence {
    /// `None` until the input shows where the numbering stands.
    next: Option<u64>,
    /// When the newest id first appeared.
    newest_at: Option<Nanos>,
    /// Each of the last ids, with when it first appeared.
    recent: VecDeque<(u64, Nanos)>,
    holes: Vec<Hole>,
    missing: u64,
}

impl IdSequence {
    /// Expects `first` next, from `time` on, unless the numbering is already known.
    pub(crate) fn begin_at(&mut self, first: GcId, time: Option<Nanos>) {
        if self.next.is_none() {
            (self.next, self.newest_at) = (Some(u64::from(first.0)), time);
        }
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.next.is_some()
    }

    /// Whether `id` is too far behind to be a collection that is only now beginning.
    #[inline]
    pub(crate) fn is_long_past(&self, id: GcId) -> bool {
        self.next.is_some_and(|next| u64::from(id.0) + 3 < next)
    }

    /// Whether `id` is too far ahead to be the next collection's.
    #[inline]
    pub(crate) fn is_ahead(&self, id: GcId) -> bool {
        self.next.is_some_and(|next| u64::from(id.0) > next + 1)
    }

    /// Whether `id` is the very next, and so has not been seen.
    #[inline]
    pub(crate) fn is_next(&self, id: GcId) -> bool {
        self.next == Some(u64::from(id.0))
    }

    /// Whether `id` is the newest, or one of the two that may come next.
    pub(crate) fn is_current(&self, id: GcId) -> bool {
        self.next.is_some_and(|next| u64::from(id.0).abs_diff(next) <= 1)
    }

    /// When `id` first appeared, if a later one has since and it was not long ago.
    pub(crate) fn first_seen(&self, id: GcId) -> Option<Nanos> {
        let index = self.recent.binary_search_by_key(&u64::from(id.0), |&(id, _)| id).ok()?;
        (index + 1 < self.recent.len()).then(|| self.recent[index].1)
    }

    /// How many ids are missing so far, including those that may still turn up.
    pub(crate) fn missing(&self) -> u64 {
        self.missing
    }

    /// Notes a record of collection `id`.
    #[inline]
    pub(crate) fn see(&mut self, id: GcId, out: &mut Writer<'_>) {
        let (id, Some(next)) = (u64::from(id.0), self.next) else { return };
        if id < next {
            if !self.holes.is_empty() {
                self.fill(id);
            }
            return;
        }
        if id > next {
            let between = self.newest_at.zip(out.time).map(|(from, to)| Interval::new(from, to));
            self.holes.push(Hole { ids: next..id, between, position: out.position });
            self.missing += id - next;
        }
        (self.next, self.newest_at) = (Some(id + 1), out.time);
        if self.recent.len() == MAX_RECENT {
            self.recent.pop_front();
        }
        self.recent.extend(out.time.map(|time| (id, time)));
        let first = out.run.info.sequence.as_ref().map_or(id, |ids| *ids.start());
        out.run.info.sequence = Some(first..=id);
        self.report_holes_before(id.saturating_sub(PATIENCE), out);
    }

    pub(crate) fn finish(&mut self, out: &mut Writer<'_>) {
        self.report_holes_before(u64::MAX, out);
    }

    fn fill(&mut self, id: u64) {
        let Some(index) = self.holes.iter().position(|hole| hole.ids.contains(&id)) else { return };
        self.missing -= 1;
        let hole = self.holes.remove(index);
        let mut between = hole.between;
        for ids in [id + 1..hole.ids.end, hole.ids.start..id] {
            if !ids.is_empty() {
                self.holes.insert(index, Hole { ids, between: between.take(), ..hole });
            }
        }
    }

    fn report_holes_before(&mut self, limit: u64, out: &mut Writer<'_>) {
        while self.holes.first().is_some_and(|hole| hole.ids.end < limit) {
            let Hole { ids, between, position } = self.holes.remove(0);
            let time = between.map(|between| between.end);
            let count = ids.end - ids.start;
            out.push(Record::Damage(Damage::new(DamageKind::SkippedGcIds, count, time, position)));
            if let Some(between) = between {
                out.push(Record::Gap(between));
            }
        }
    }
}
