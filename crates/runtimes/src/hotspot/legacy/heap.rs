//! What the sizes in a pause's record say about the heap.

use gcscope_model::{Pause, PauseKind, Scope, Signal, Space, SpaceUse};

use super::continuity::Continuity;
use super::draft::HeapFigures;
use super::facts::Facts;
use super::sizes::Sizes;
use super::token::Family;
use crate::common::run::Writer;
use crate::hotspot::heap::{HeapTracker, PauseHeap};

#[derive(Debug, Default)]
pub(super) struct Heap {
    pub(super) tracker: HeapTracker,
    pub(super) continuity: Continuity,
    /// How much the old generation has seemed to shrink in young collections.
    shortfall: u64,
    spaces: Vec<SpaceUse>,
}

impl Heap {
    /// `scavenged` says that a remark began with a young collection, which `figures` describe.
    pub(super) fn record(
        &mut self,
        pause: &Pause,
        figures: &HeapFigures,
        scavenged: bool,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) {
        let is_cleanup = pause.kind == PauseKind::Cleanup;
        let is_whole = matches!(pause.kind, PauseKind::Full | PauseKind::Degenerated);
        let is_young = pause.kind == PauseKind::Young || scavenged;
        let collects = is_whole || is_young || pause.kind == PauseKind::Mixed;
        // A cleanup gives whole gibibytes, which would not compare with the tenths around it.
        let usable = |total: &Sizes| !(is_cleanup && total.coarse && facts.detailed);
        let generations = figures.total.and_then(|total| generations(total, figures));
        self.continuity.pause(pause, figures, generations.map(|[_, old]| old), facts, out);
        let Some(total) = figures.total.filter(usable) else {
            if collects || figures.total.is_some() {
                self.tracker.old_collected |= is_cleanup;
                self.tracker.allocation.interrupt();
            }
            return;
        };
        self.list_spaces(generations, figures);

        facts.seen.insert(Signal::Heap);
        if generations.is_some() {
            facts.seen.insert(Signal::Spaces);
        }
        let old = generations.filter(|_| is_young && !total.coarse).map(|[_, old]| old);
        let region = out.run.info.region_size.unwrap_or_else(|| likely_region(total));
        let promoted = if collects { self.growth_of(old, region) } else { None };
        let heap = PauseHeap {
            before: total.before,
            after: total.after,
            capacity: total.capacity,
            spaces: &self.spaces,
            generations: generations.filter(|_| !facts.is(Family::G1)),
            scope: collects.then_some(if is_whole { Scope::Whole } else { Scope::Young }),
            promoted,
            losses: out.run.damage_seen,
        };
        self.tracker.record(pause, heap, out);
        if facts.is(Family::Cms) && !facts.detailed {
            self.follow_unlogged_sweep(pause.kind);
        }
    }

    /// G1 counts survivors in whole regions, so the old generation can seem to shrink by one and
    /// make up for it later. If it shrinks by more, freed humongous objects hide what was promoted.
    fn growth_of(&mut self, old: Option<SpaceUse>, region: u64) -> Option<u64> {
        let shortfall = std::mem::take(&mut self.shortfall);
        let (before, after) = old.map(|old| (old.before + shortfall, old.after))?;
        if before > after + region {
            return None;
        }
        self.shortfall = before.saturating_sub(after);
        Some(after.saturating_sub(before))
    }

    /// A sweep begins at the remark, and is only known to be over when the next cycle begins.
    fn follow_unlogged_sweep(&mut self, kind: PauseKind) {
        match kind {
            PauseKind::FinalMark => {
                (self.tracker.sweeping, self.tracker.old_collected) = (true, true)
            }
            PauseKind::Other => self.tracker.sweeping = true,
            PauseKind::InitialMark | PauseKind::Full => self.tracker.sweeping = false,
            _ => {}
        }
    }

    fn list_spaces(&mut self, generations: Option<[SpaceUse; 2]>, figures: &HeapFigures) {
        let of =
            |space, sizes: Sizes| SpaceUse::new(space, sizes.before, sizes.after, sizes.capacity);
        self.spaces.clear();
        match (figures.eden_and_survivors, generations) {
            (Some([eden, survivors]), Some([_, old])) => {
                self.spaces.extend([of(Space::Eden, eden), of(Space::Survivor, survivors), old]);
            }
            _ => self.spaces.extend(generations.into_iter().flatten()),
        }
        self.spaces.extend(figures.metaspace.map(|sizes| of(Space::Metaspace, sizes)));
    }
}

/// At least the size of G1's regions, unless a flag sets it.
fn likely_region(total: Sizes) -> u64 {
    (total.capacity.unwrap_or(0) / 1024).clamp(1 << 20, 32 << 20)
}

/// The young and the old generation. A record may give only one, and where a young collection
/// turns into a full one, each gives only the moment that it is first or last to see.
fn generations(total: Sizes, figures: &HeapFigures) -> Option<[SpaceUse; 2]> {
    let g1_young = figures.eden_and_survivors.map(|[eden, survivors]| Sizes {
        before: eden.before + survivors.before,
        after: eden.after + survivors.after,
        capacity: None,
        coarse: false,
    });
    let (young, old) = (figures.young.or(g1_young), figures.old);
    let rest = |whole: u64, part: u64| whole.saturating_sub(part);
    let young_before =
        young.map(|young| young.before).or(old.map(|old| rest(total.before, old.before)))?;
    let old_after =
        old.map(|old| old.after).or(young.map(|young| rest(total.after, young.after)))?;
    let capacity = |own: Option<Sizes>, other: Option<Sizes>| match own {
        Some(own) => own.capacity,
        None => total.capacity?.checked_sub(other?.capacity?),
    };
    Some([
        SpaceUse::new(
            Space::Young,
            young_before,
            rest(total.after, old_after),
            capacity(young, old),
        ),
        SpaceUse::new(
            Space::Old,
            rest(total.before, young_before),
            old_after,
            capacity(old, young),
        ),
    ])
}
