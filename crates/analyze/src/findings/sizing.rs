//! Chooses the remedies that give a collector more room, and their sizes.

use std::sync::OnceLock;

use gcscope_model::sizing::scaled;
use gcscope_model::{HeapSample, PauseKind, Remedy, Rows, Space, SpaceUse, Trait};

use super::ceiling::Ceiling;
use super::context::Context;
use super::heap_goal::Pacing;
use super::occupancy::{Reading, gained, held};

/// Beside less than this, memory is cheap and the collector's own needs count for more.
const SMALL_LIVE_SET: u64 = 256 << 20;

/// The value below which `share` of `values` lie.
pub(super) fn quantile(values: &mut [u64], share: f64) -> Option<u64> {
    let rank = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable(rank).1)
}

/// The young generation as young collections found it.
#[derive(Clone, Copy)]
pub(super) struct Young {
    /// The median, in bytes.
    pub(super) size: u64,
    /// An option has fixed it, under a collector that would otherwise choose.
    pub(super) is_pinned: bool,
}

/// What takes a pass over every sample, and is needed only once something is wrong.
#[derive(Default)]
pub(super) struct Measured {
    young: OnceLock<Option<Young>>,
    fullness_at_cycles: OnceLock<Option<f64>>,
}

impl Context<'_> {
    pub(super) fn heap_max(&self) -> Option<u64> {
        self.occupancy.ceiling.map(|ceiling| ceiling.bytes).or(self.info.heap_max)
    }

    fn committed(&self) -> Option<u64> {
        self.report.heap.as_ref()?.committed_peak
    }

    /// What the program needs to keep. Readings that may hold garbage count only without others.
    fn live(&self) -> Option<u64> {
        let readings = &self.occupancy.readings;
        // Under a goal, what is allocated during marking counts as live, so the highest overstates it.
        let is_exact = |reading: &&Reading| reading.is_exact && !self.has(Trait::HeapGoal);
        let exact = readings.iter().filter(is_exact).map(|reading| reading.bytes);
        let mut all: Vec<u64> = readings.iter().map(|reading| reading.bytes).collect();
        exact.max().or_else(|| quantile(&mut all, 0.5))
    }

    pub(super) fn young(&self) -> Option<Young> {
        *self.measured.young.get_or_init(|| self.measure_young())
    }

    fn measure_young(&self) -> Option<Young> {
        if self.has(Trait::YoungBudget) {
            return Some(Young { size: self.allocated_between_young()?, is_pinned: false });
        }
        let is_flexible = self.has(Trait::FlexibleGenerations);
        let size = |(sample, spaces): (HeapSample, Rows<'_, SpaceUse>)| {
            let (mut young, mut eden, mut survivor) = (None, None, None);
            for found in spaces.rev() {
                match found.space {
                    Space::Young => young = Some(found),
                    Space::Eden => eden = Some(found),
                    Space::Survivor => survivor = Some(found),
                    _ => {}
                }
            }
            match (young, eden) {
                (Some(young), _) => Some(young.capacity.map_or(young.before, |size| size.get())),
                (None, Some(eden)) => Some(eden.before + survivor.map_or(0, |it| it.before))
                    .filter(|_| eden.after < eden.before),
                _ => sample.before.checked_sub(sample.after).filter(|&freed| freed > 0),
            }
        };
        let steady = self.view.heap().filter(|(sample, _)| self.is_steady(sample.start));
        let mut sizes: Vec<u64> = steady.filter_map(size).collect();
        let [low, size, high] = [0.1, 0.5, 0.9].map(|share| quantile(&mut sizes, share));
        // Left alone, it keeps between 5% and 60% of the heap, and stays level only at those limits.
        let share = size? as f64 / self.committed().unwrap_or(u64::MAX) as f64;
        let is_level = self.info.region_size >= Some(high? - low?) && sizes.len() >= 10;
        let has_room = !self.occupancy.is_short_of_room();
        let looks_pinned = is_level && (share < 0.04 || (0.075..0.5).contains(&share)) && has_room
            || self.space(Space::Eden).is_some() && share > 0.66;
        let is_pinned = self.has(Trait::PinnedYoung) || is_flexible && looks_pinned;
        Some(Young { size: size?, is_pinned })
    }

    /// The median of what the program allocated before each young collection.
    fn allocated_between_young(&self) -> Option<u64> {
        let all = self.view.samples();
        let young = all.clone().zip(all.skip(1)).filter(|(_, it)| !it.follows_old_collection);
        let mut sizes: Vec<u64> = young.map(|(last, next)| gained(last, next)).collect();
        // The first collection of a run shows it too.
        let first = self.view.samples().next();
        let first = first
            .filter(|it| !it.follows_old_collection)
            .map(|it| it.before.saturating_sub(it.after));
        quantile(&mut sizes, 0.5).or(first)
    }

    fn more_growth(&self, factor: f64) -> Option<Remedy> {
        let Pacing { live, goal } = Pacing::lately(self.view)?;
        Some(Remedy::MoreHeapGrowth { factor: factor.ceil() as u32, live, goal })
    }

    /// What would give the collector `factor` times the room, if anything would.
    pub(super) fn larger_heap_by(&self, factor: f64) -> Option<Remedy> {
        let is_at_limit = self.occupancy.is_short_of_room()
            || self.occupancy.ceiling.is_some_and(Ceiling::is_pressed_against);
        match self.has(Trait::HeapGoal) {
            // Its limit is soft, so what ran out is the machine's memory.
            true if self.occupancy.has_error => Some(Remedy::MoreMemory),
            _ if is_at_limit || !self.has(Trait::GrowsOnDemand) => Some(self.larger_heap()),
            true => self.more_growth(factor),
            false => None,
        }
    }

    /// A larger heap or, where the heap never came near its limit, one that starts larger.
    fn larger_heap(&self) -> Remedy {
        let (max, live) = (self.heap_max(), self.live().unwrap_or(0));
        match self.committed().zip(max) {
            Some((committed, max)) if committed < max / 2 && !self.occupancy.exhausted => {
                Remedy::LargerInitialHeap(committed.saturating_mul(3))
            }
            _ => {
                // The program goes on allocating while such a collector works.
                let is_racing = self.has(Trait::MostlyConcurrent);
                // A heap that ran out shows only the least that the program needs.
                let growth = if self.occupancy.exhausted || is_racing { 2.0 } else { 1.5 };
                let for_live =
                    scaled(live, if is_racing || live < SMALL_LIVE_SET { 3.0 } else { 2.5 });
                Remedy::LargerHeap(max.map(|max| scaled(max, growth).max(for_live)))
            }
        }
    }

    /// The remedies for an old generation that is short of room.
    pub(super) fn more_room(&self) -> Vec<Remedy> {
        let oversized = self.young().zip(self.heap_max()).and_then(|(young, max)| {
            let is_large = young.size > max / 2 && self.space(Space::Old).is_some();
            match young.is_pinned {
                true => (young.size > max / 3).then_some(Remedy::UnpinYoung),
                false => {
                    (is_large && self.has(Trait::FixedGenerations) && self.live() < Some(max / 2))
                        .then_some(Remedy::SmallerYoung(max / 3))
                }
            }
        });
        oversized.into_iter().chain(self.larger_heap_by(2.0)).collect()
    }

    /// The remedies that make young collections about `factor` times rarer, and the factor reached.
    pub(super) fn more_young(&self, factor: f64) -> (Vec<Remedy>, Option<f64>) {
        let young = self.young();
        if let Some(young) = young.filter(|_| self.has(Trait::YoungBudget)) {
            let remedy =
                Remedy::LargerYoungBudget { now: young.size, factor: factor.ceil() as u32 };
            return (vec![remedy], None);
        }
        let Some(young) = young.filter(|_| !self.has(Trait::FlexibleGenerations)) else {
            let unpin = young.filter(|young| young.is_pinned).map(|_| Remedy::UnpinYoung);
            return (vec![unpin.unwrap_or_else(|| self.larger_heap())], None);
        };
        let kept = self.live().or_else(|| self.last_sample().map(held));
        let max = self.heap_max().or(self.committed()).unwrap_or(0);
        let room = (max / 2).min(max.saturating_sub(kept.unwrap_or(0).saturating_mul(2)));
        let (size, heap) = match self.heap_max() {
            _ if room >= scaled(young.size, 1.5) => (scaled(young.size, factor).min(room), None),
            Some(max) => {
                let size = scaled(young.size, factor.min(3.0));
                (size, Some(max.saturating_add(size)))
            }
            None => return (vec![Remedy::LargerHeap(None)], None),
        };
        let remedies = [Remedy::LargerYoung { young: size, heap }];
        let remedies = remedies.into_iter().chain(heap.map(|_| self.larger_heap()));
        (remedies.collect(), Some(size as f64 / young.size as f64))
    }

    /// The size of the room that old objects can fill.
    pub(super) fn old_capacity(&self) -> Option<u64> {
        let fixed = self.space(Space::Old).filter(|_| self.has(Trait::FixedGenerations));
        fixed.and_then(|old| old.capacity).or(self.heap_max()).or(self.committed())
    }

    /// The share of that room that is usually in use when a concurrent cycle begins.
    pub(super) fn fullness_at_cycles(&self) -> Option<f64> {
        *self.measured.fullness_at_cycles.get_or_init(|| self.measure_fullness_at_cycles())
    }

    fn measure_fullness_at_cycles(&self) -> Option<f64> {
        let cycles = self.cycles().filter(|cycle| cycle.concurrent);
        let mut starts: Vec<_> = cycles.filter_map(|cycle| cycle.start).collect();
        starts.sort_unstable();
        let (mut starts, mut used, mut last) = (starts.into_iter().peekable(), Vec::new(), None);
        for (sample, spaces) in self.view.heap() {
            while starts.next_if(|&start| Some(start) < sample.start).is_some() {
                used.extend(last);
            }
            let old = spaces.clone().find(|found| found.space == Space::Old);
            let old = old.filter(|_| self.has(Trait::FixedGenerations));
            last = Some(old.map_or(sample.after, |old| old.after));
        }
        Some(quantile(&mut used, 0.5)? as f64 / self.old_capacity()? as f64)
    }

    /// The remedies for a concurrent collector that does not finish before the heap is full.
    pub(super) fn keep_up(&self) -> Vec<Remedy> {
        let live =
            self.live().zip(self.old_capacity()).map(|(live, room)| live as f64 / room as f64);
        let has_failed = self.total_of(&[PauseKind::Full]).0 > 0;
        let start = self.fullness_at_cycles().or(has_failed.then_some(1.0));
        // Half-way between what stays alive and where cycles begin now.
        let earlier = live.zip(start).filter(|(live, start)| start - live >= 0.2);
        let earlier = earlier.map(|(live, start)| ((live + start) * 10.0) as u8 * 5);
        let earlier = earlier.map(|percent| Remedy::EarlierCycles(percent.clamp(15, 70)));
        let threads = self.info.concurrent_workers.zip(self.info.cpus).and_then(|(now, cpus)| {
            let most = (cpus / 2).min(self.info.parallel_workers.unwrap_or(u32::MAX));
            Some(now.saturating_mul(2).min(most)).filter(|&more| more > now)
        });
        let others =
            [Some(Remedy::GenerationalCollector), threads.map(Remedy::MoreConcurrentThreads)];
        let (mut remedies, others) = (self.more_room(), others.into_iter().flatten());
        // With the heap mostly garbage, a larger one would only fill later.
        let is_late =
            live.zip(start).is_some_and(|(live, start)| start >= 0.6 && start - live >= 0.25);
        let has_room = is_late && !self.has(Trait::MostlyConcurrent);
        let place = remedies.len() - usize::from(has_room);
        remedies.splice(place..place, earlier);
        remedies.insert(0, Remedy::FullSpeedCycles);
        remedies.extend(others);
        remedies
    }
}
