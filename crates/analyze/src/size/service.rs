//! Several runs of one program, which get the same limits.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Obstacle, Recommendation, Sizing};

/// One program, sized by its most demanding run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Service {
    /// What its runs have in common.
    pub name: String,
    /// Where they are in the list of all runs.
    pub runs: Vec<usize>,
    /// The one that needs most, or that stands in the way of a recommendation.
    pub deciding: usize,
    /// The largest heap that any of them has now.
    pub heap: Option<u64>,
    /// The limits for all of them.
    pub recommended: Result<Recommendation, Obstacle>,
}

impl Service {
    /// The heap that each of its processes would save. It is negative if they need more.
    pub fn saving(&self) -> Option<i64> {
        let signed = |bytes| i64::try_from(bytes).ok();
        Some(signed(self.heap?)? - signed(self.recommended.as_ref().ok()?.heap)?)
    }
}

/// Groups `runs` by their runtime and the name that `name_of` gives them. The most to save comes first.
pub(super) fn all(runs: &[Sizing], name_of: impl Fn(&Sizing) -> String) -> Vec<Service> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (index, run) in runs.iter().enumerate() {
        groups.entry((name_of(run), run.info.vm.name())).or_default().push(index);
    }
    let groups = groups.into_iter();
    let mut all: Vec<_> = groups.filter_map(|((name, _), own)| of(name, own, runs)).collect();
    all.sort_by_key(|service| Reverse(service.saving()));
    all
}

fn of(name: String, own: Vec<usize>, runs: &[Sizing]) -> Option<Service> {
    let sized = own.iter().filter_map(|&at| Some((at, runs[at].recommended.as_ref().ok()?)));
    let most = sized.clone().max_by_key(|(_, limits)| limits.heap);
    let longest = sized.clone().filter_map(|(at, _)| runs[at].span).max();
    // A run that tells little is passed over, unless even that little is more than the others show.
    let objects = |&&at: &&usize| match runs[at].recommended {
        Ok(_) | Err(Obstacle::NoLimit | Obstacle::NoSizes) => false,
        Err(Obstacle::Leak | Obstacle::RanOut | Obstacle::OtherProblem) => true,
        // One that is much shorter than the others is only warming up.
        Err(Obstacle::StillGrowing) if runs[at].span >= longest.map(|span| span / 2) => true,
        Err(Obstacle::TooShort | Obstacle::StillGrowing) => {
            runs[at].floor > most.map(|(_, limits)| limits.heap)
        }
    };
    let deciding = own.iter().find(objects).copied().or(most.map(|(at, _)| at));
    let deciding = deciding.or(own.first().copied())?;
    let mut recommended = runs[deciding].recommended.clone();
    if let Ok(limits) = &mut recommended {
        let mut outside = sized.map(|(_, it)| it.outside).max_by_key(|outside| outside.bytes)?;
        let mut by_process = BTreeMap::<_, u64>::new();
        for run in own.iter().map(|&at| &runs[at]).filter(|run| run.shares_process()) {
            let sum = by_process.entry((&run.sources, run.info.pid)).or_default();
            *sum = sum.saturating_add(run.heap.unwrap_or(0));
        }
        let other_heaps = by_process.into_values().max().unwrap_or(0);
        outside.bytes = outside.bytes.saturating_add(other_heaps);
        outside.recorded = outside.recorded.saturating_add(other_heaps);
        *limits =
            Recommendation::new(limits.heap, outside, limits.meets_goal, &runs[deciding].info);
    }
    let heap = own.iter().filter_map(|&at| runs[at].heap).max();
    Some(Service { name, runs: own, deciding, heap, recommended })
}
