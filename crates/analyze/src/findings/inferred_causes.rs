//! Tells why a full collection ran from the state of the heap, where the input names no cause.

use std::collections::{HashMap, HashSet};

use gcscope_model::figures::MINUTE;
use gcscope_model::{
    Cause, CauseKind, GcId, HeapSample, IncidentKind, Nanos, Pause, PauseKind, Rows, Space,
    SpaceUse, Trait,
};

use crate::Report;
use crate::range::View;

#[derive(Default)]
pub(super) struct InferredCauses(HashMap<GcId, CauseKind>);

impl InferredCauses {
    pub(super) fn new(view: &View<'_>, report: &Report<'_>, traits: &[Trait]) -> Self {
        if traits.contains(&Trait::CountsObjects) {
            return Self::out_of_turn(view);
        }
        let mut kinds = report.pauses.iter().flat_map(|pauses| &pauses.by_kind);
        if !traits.contains(&Trait::ClassMetadata) || !kinds.any(|it| it.key == PauseKind::Full) {
            return Self::default();
        }
        let unnamed = view.trace.pauses.rows().iter();
        let unnamed =
            unnamed.filter(|pause| pause.kind == PauseKind::Full && pause.cause.is_none());
        let mut unnamed: HashMap<GcId, Pause> =
            unnamed.filter_map(|pause| Some((pause.cycle?, pause))).collect();
        let failures = view.trace.incidents.iter().filter_map(|it| Some((it.cycle?, it.kind)));
        let failed: HashSet<GcId> = failures.clone().map(|(id, _)| id).collect();
        // A full space for classes interrupts a concurrent cycle too, but fails no promotion.
        let unpromoted = failures.filter(|&(_, kind)| kind == IncidentKind::PromotionFailure);
        let unpromoted: HashSet<GcId> = unpromoted.map(|(id, _)| id).collect();

        let (mut causes, mut with_room, mut all) = (HashMap::new(), Vec::new(), Vec::new());
        let mut sizes = Sizes::default();
        for (sample, spaces) in view.heap().take(if unnamed.is_empty() { 0 } else { usize::MAX }) {
            let Fullness { old, metadata } = sizes.before(sample, spaces);
            let Some((id, pause)) = sample.cycle.and_then(|id| unnamed.remove_entry(&id)) else {
                continue;
            };
            if metadata >= 0.98 && old < 0.9 && !unpromoted.contains(&id) {
                causes.insert(id, CauseKind::Metaspace);
            } else if old < 0.9 && !failed.contains(&id) {
                all.push(pause);
                // A space for classes that has just grown no longer shows that it was full.
                let may_have_grown = sample.start.is_some_and(|start| start < MINUTE);
                with_room.extend((old < 0.5 && !may_have_grown).then_some(id));
            }
        }
        // A collector that compacts only in a full collection can need one with room to spare.
        let requested = match period(&all) {
            Some(_) => all.iter().filter_map(|pause| pause.cycle).collect(),
            None if traits.contains(&Trait::FlexibleGenerations) => Vec::new(),
            None => with_room,
        };
        causes.extend(requested.into_iter().map(|id| (id, CauseKind::Explicit)));
        Self(causes)
    }

    /// A collector that counts objects goes through a hundred young collections or more before it
    /// takes the oldest generation. So a full collection soon after another was asked for.
    fn out_of_turn(view: &View<'_>) -> Self {
        const MIN_YOUNG_BETWEEN: usize = 10;
        /// The runtime itself collects a few times as it exits.
        const MAX_AT_EXIT: usize = 4;
        let pauses = view.trace.pauses.rows().iter().enumerate();
        let full = pauses.filter(|(_, pause)| pause.kind == PauseKind::Full);
        let turns = full.clone().zip(full.skip(1));
        let early = turns.filter(|((last, _), (next, _))| next - last <= MIN_YOUNG_BETWEEN);
        let ids: Vec<GcId> = early.filter_map(|(_, (_, pause))| pause.cycle).collect();
        let asked = ids.iter().filter(|_| ids.len() > MAX_AT_EXIT);
        Self(asked.map(|&id| (id, CauseKind::Explicit)).collect())
    }

    pub(super) fn or_stated(&self, stated: Option<Cause>, id: Option<GcId>) -> Option<CauseKind> {
        stated.map(|cause| cause.kind).or_else(|| self.0.get(&id?).copied())
    }

    pub(super) fn kinds(&self) -> impl Iterator<Item = CauseKind> {
        self.0.values().copied()
    }
}

/// The whole minutes that a timer waits between most of these pauses, if one does.
pub(super) fn period(pauses: &[Pause]) -> Option<Nanos> {
    let wait = |pair: &[Pause]| Some(pair[1].extent.start? - pair[0].extent.end()?);
    let mut waits: Vec<Nanos> = pauses.windows(2).filter_map(wait).collect();
    waits.sort_unstable();
    let median = waits.get(waits.len() / 2).filter(|_| waits.len() >= 2)?;
    let period = (median + MINUTE / 2) / MINUTE * MINUTE;
    let on_time = waits.iter().filter(|&&wait| (wait - period).abs() <= period / 100 + MINUTE / 60);
    (period > 0 && on_time.count() * 3 >= waits.len() * 2).then_some(period)
}

/// How full two spaces were as a collection began, from 0 to 1.
struct Fullness {
    old: f64,
    metadata: f64,
}

/// The sizes that the last collections left. A sample gives only the size after it.
#[derive(Default)]
struct Sizes {
    heap: Option<u64>,
    old: Option<u64>,
    metadata: Option<u64>,
}

impl Sizes {
    fn before(&mut self, sample: HeapSample, spaces: Rows<'_, SpaceUse>) -> Fullness {
        let share = |last: &mut Option<u64>, used: u64, size: Option<std::num::NonZeroU64>| {
            let size = size?.get();
            Some(used as f64 / last.replace(size).map_or(size, |last| last.min(size)) as f64)
        };
        let find = |space| spaces.clone().find(|found| found.space == space);
        let heap = share(&mut self.heap, sample.before, sample.committed);
        let old = find(Space::Old).and_then(|old| share(&mut self.old, old.before, old.capacity));
        let metadata = find(Space::Metaspace)
            .and_then(|space| share(&mut self.metadata, space.before, space.capacity));
        // Without its sizes, the old generation is taken to be two thirds of the heap.
        let old = old.or(heap.map(|heap| heap * 1.5)).unwrap_or(1.0);
        Fullness { old, metadata: metadata.unwrap_or(0.0) }
    }
}
