//! Heap samples, allocation and promotion, from the pools around each collection.

use std::num::NonZeroU64;

use gcscope_model::{Collector, GcId, HeapSample, Record, Scope, Space, SpaceUse};

use super::pools::{Area, Group, Pool};
use super::remarks::Remarks;
use crate::common::flow::{AllocationMeter, PromotionMeter, Reading};
use crate::common::run::Writer;

/// The collection that a [`Group`] lies around.
#[derive(Clone, Copy, Debug)]
pub(super) struct Collection {
    pub(super) id: Option<GcId>,
    /// What it finished collecting.
    pub(super) scope: Scope,
    pub(super) concurrent: bool,
}

#[derive(Debug, Default)]
pub(super) struct Heap {
    pub(super) max: Option<u64>,
    allocation: AllocationMeter,
    promotion: PromotionMeter,
    pub(super) remarks: Remarks,
    /// A concurrent cycle has dealt with the old generation, and no young collection has followed.
    pub(super) old_collected: bool,
}

impl Heap {
    pub(super) fn record(&mut self, group: &Group, of: Collection, out: &mut Writer<'_>) {
        if !group.is_whole() {
            (self.allocation, self.promotion) = Default::default();
            return;
        }
        let total = |pools: &[Pool], size: fn(&Pool) -> u64| -> u64 {
            pools.iter().filter(|pool| pool.is_in_heap()).map(size).sum()
        };
        let used = |pools| total(pools, |pool| pool.used);
        let mut sample = HeapSample::new(used(&group.before), used(&group.after), group.position);
        (sample.start, sample.end, sample.cycle) = (group.start, group.end, of.id);
        sample.committed = NonZeroU64::new(total(&group.after, |pool| pool.committed));
        sample.follows_old_collection =
            std::mem::take(&mut self.old_collected) || of.scope == Scope::Whole;
        let spaces = spaces(group);
        out.push(Record::Heap(sample, &spaces));
        self.max = self.max.max(heap_max(&group.after));

        let find = |space| spaces.iter().find(|found| found.space == space);
        let HeapSample { start, end, before, after, .. } = sample;
        let (allocated_during, losses) = (Some(0), out.run.damage_seen);
        let whole = Reading { start, end, before, after, allocated_during, losses };
        let reading = match (&out.run.info.collector, find(Space::Young), find(Space::Old)) {
            (Collector::Serial | Collector::Parallel, ..) => Some(whole),
            // CMS sweeps the old generation while the program runs.
            (Collector::Cms, Some(young), _) => {
                Some(Reading { before: young.before, after: young.after, ..whole })
            }
            (Collector::G1, Some(young), Some(old)) => {
                let freed = self.remarks.freed_before(young, old);
                if freed.is_none() {
                    self.allocation.interrupt();
                }
                Some(Reading { before: before + freed.unwrap_or(0), ..whole })
            }
            // The pools miss what is allocated during a cycle, and the rate between cycles can be
            // several times too high or too low.
            _ => None,
        };
        if let Some(reading) = reading {
            self.allocation.measure(reading, out);
        }
        // An old generation that shrank was collected in part, as in G1's mixed pauses.
        let old = find(Space::Old).filter(|_| of.scope == Scope::Young && !of.concurrent);
        self.promotion.measure(whole, old.and_then(|old| old.after.checked_sub(old.before)), out);
    }
}

fn spaces(group: &Group) -> Vec<SpaceUse> {
    let pairs = group.before.iter().zip(&group.after);
    let mut spaces: Vec<SpaceUse> = pairs
        .filter_map(|(before, after)| match after.area {
            Area::Space(space) => {
                Some(SpaceUse::new(space, before.used, after.used, Some(after.committed)))
            }
            _ => None,
        })
        .collect();
    let find = |space| spaces.iter().find(|found| found.space == space);
    if let Some((eden, survivor)) = find(Space::Eden).zip(find(Space::Survivor)) {
        let capacity =
            [eden, survivor].iter().filter_map(|part| part.capacity).map(u64::from).sum();
        let (before, after) = (eden.before + survivor.before, eden.after + survivor.after);
        spaces.push(SpaceUse::new(Space::Young, before, after, Some(capacity)));
    }
    spaces
}

/// Fixed spaces each have a share of the heap. Where generations share regions, each that states a
/// limit states the heap's.
fn heap_max(pools: &[Pool]) -> Option<u64> {
    let limits = pools.iter().filter(|pool| pool.is_in_heap()).filter_map(|pool| pool.max);
    let has_fixed_eden = |pool: &Pool| pool.area == Area::Space(Space::Eden) && pool.max.is_some();
    if pools.iter().any(has_fixed_eden) { Some(limits.sum()) } else { limits.max() }
}
