//! One collection.

use crate::{
    Collection, Emitter, Ending, EventKind, Heap, MarkingStats, MmuTracker, Name, Pause, PauseKind,
    PercolateReason, Phase, PhaseInfo,
};

/// A collection that is under way. It ends when it is dropped.
#[derive(Debug)]
#[must_use = "a cycle ends when it is dropped"]
pub struct Cycle<'a> {
    emitter: &'a Emitter,
    id: u32,
    collection: Collection,
    start: Option<u64>,
    aborted: bool,
}

impl<'a> Cycle<'a> {
    #[inline]
    pub(crate) fn begin(emitter: &'a Emitter, collection: Collection) -> Self {
        let id = emitter.next_cycle();
        let start = emitter.report(id, move || EventKind::CycleBegin(collection));
        Self { emitter, id, collection, start, aborted: false }
    }

    /// Its GC id. An emitter counts its cycles from 1.
    #[inline]
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Begins a pause: call it as the program is stopped.
    ///
    /// A pause begun inside another is part of that one, and if it is [`PauseKind::Full`], so is
    /// the other from then on.
    #[inline]
    pub fn pause(&self, kind: PauseKind) -> Pause<'a> {
        Pause::begin(self.emitter, self.id, self.collection, kind, None)
    }

    /// Begins a pause that is added to `tracker` as it ends, even if nothing is listening, and is
    /// followed by the tracker's report.
    #[inline]
    pub fn tracked_pause<'t>(&self, kind: PauseKind, tracker: &'t mut MmuTracker) -> Pause<'t>
    where
        'a: 't,
    {
        Pause::begin(self.emitter, self.id, self.collection, kind, Some(tracker))
    }

    /// Begins a step that runs beside the program.
    #[inline]
    pub fn concurrent_phase(&self, name: Name) -> Phase<'a> {
        Phase::begin(self.emitter, self.id, PhaseInfo { name, depth: 0, concurrent: true })
    }

    /// Reports the heap just before this cycle frees anything. Growth since the last
    /// [`heap_after`](Self::heap_after) counts as allocation.
    #[inline]
    pub fn heap_before(&self, heap: &Heap) {
        self.emitter.report(self.id, move || EventKind::HeapBefore(*heap));
    }

    /// Reports the heap once this cycle has freed all that it will.
    #[inline]
    pub fn heap_after(&self, heap: &Heap) {
        self.emitter.report(self.id, move || EventKind::HeapAfter(*heap));
    }

    /// Reports the decision to begin concurrent marking, with the reason, target and thresholds
    /// that `stats` holds.
    #[inline]
    pub fn kickoff(&self, stats: &MarkingStats, heap: &Heap) {
        let kind = move || EventKind::Kickoff { stats: stats.snapshot(), heap: *heap };
        self.emitter.report(self.id, kind);
    }

    /// Reports how concurrent marking ended and what it got done. Call it before the phases of the
    /// final pause, and before `stats` is reset. Aborted marking makes the cycle an aborted one.
    #[inline]
    pub fn end_marking(&mut self, stats: &MarkingStats, ending: Ending) {
        self.aborted |= matches!(ending, Ending::Aborted(_));
        let kind = move || EventKind::MarkingEnd { stats: stats.snapshot(), ending };
        self.emitter.report(self.id, kind);
    }

    /// Reports that a young collection has to become a global one.
    #[inline]
    pub fn percolate(&self, reason: PercolateReason) {
        self.emitter.report(self.id, move || EventKind::Percolate(reason));
    }

    /// Ends it, inside its last pause or after it.
    #[inline]
    pub fn end(self) {}

    /// Ends it as given up.
    #[inline]
    pub fn abort(mut self) {
        self.aborted = true;
    }
}

impl Drop for Cycle<'_> {
    #[inline]
    fn drop(&mut self) {
        let Self { collection, start, aborted, .. } = *self;
        self.emitter.report(self.id, move || EventKind::CycleEnd { collection, start, aborted });
    }
}
