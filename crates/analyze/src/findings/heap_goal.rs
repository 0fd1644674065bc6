//! Reads the goals of a collector that lets the heap grow by a share of what stays alive.
//!
//! A low share and a soft limit both leave little room, and their cures differ. Under a share, the
//! goal follows the live data. Under a limit it stays where it is, and the room shrinks.

use gcscope_model::HeapSample;

use super::occupancy::held;
use super::sizing::quantile;
use crate::range::View;

/// Inputs may cut sizes down to whole mebibytes.
const ROUNDING: u64 = 1 << 20;
/// With less alive than this, the goal may be the collector's smallest heap.
const MIN_LIVE: u64 = 4 * ROUNDING;
const MIN_CYCLES: usize = 4;

/// What one collection left alive, and the goal that it set for the next.
#[derive(Clone, Copy)]
pub(super) struct Pacing {
    pub(super) live: u64,
    pub(super) goal: u64,
}

impl Pacing {
    /// The medians of the later half of the collections.
    pub(super) fn lately(view: &View<'_>) -> Option<Self> {
        Self::at_quantile(&later_half(view), 0.5)
    }

    fn at_quantile(all: &[Self], share: f64) -> Option<Self> {
        let of =
            |part: fn(&Self) -> u64| quantile(&mut Vec::from_iter(all.iter().map(part)), share);
        Some(Self { live: of(|it| it.live)?, goal: of(|it| it.goal)? })
    }

    /// The most room that the heap can have had, as a share of the live data.
    pub(super) fn max_room(self) -> f64 {
        self.goal.saturating_add(ROUNDING) as f64 / self.live.max(1) as f64 - 1.0
    }

    fn min_room(self) -> f64 {
        self.goal as f64 / self.live.saturating_add(ROUNDING) as f64 - 1.0
    }
}

fn all<'a>(view: &'a View<'a>) -> impl Iterator<Item = Pacing> + use<'a> {
    let samples = view.samples();
    let pairs = samples.clone().zip(samples.skip(1));
    let pacing = |(last, next): (HeapSample, HeapSample)| {
        // Without a goal, it was either rounded down to nothing or turned off.
        let goal = next.goal.map(u64::from).or((next.before < ROUNDING).then_some(0))?;
        Some(Pacing { live: held(last), goal })
    };
    pairs.filter_map(pacing)
}

/// Of very many, an even sample.
fn later_half(view: &View<'_>) -> Vec<Pacing> {
    const ENOUGH: usize = 10_000;
    let half = all(view).count() / 2;
    all(view).skip(half).step_by(1 + half / ENOUGH).collect()
}

/// The goal that a soft limit held the later half of the collections to, if one did.
pub(super) fn soft_limit(view: &View<'_>) -> Option<u64> {
    let late = Some(later_half(view)).filter(|late| late.len() >= MIN_CYCLES)?;
    let [low, usual, high] = [0.1, 0.5, 0.9].map(|share| Pacing::at_quantile(&late, share));
    let (low, usual, high) = (low?, usual.filter(|usual| usual.live >= MIN_LIVE)?, high?);

    let (live_spread, goal_spread) = (high.live - low.live, high.goal - low.goal);
    let is_level = goal_spread <= (usual.goal / 8).max(2 * ROUNDING);
    // Under a share, the goal would move further than the live data does.
    let ignores_live = live_spread >= 3 * ROUNDING && goal_spread <= live_spread / 3;
    // Stacks and globals add to the goal, which overstates the room of a much smaller heap.
    let comparable = all(view).filter(|it| it.live >= MIN_LIVE.max(usual.live / 16));
    let earlier_room = comparable.map(Pacing::min_room).fold(0.0, f64::max);
    let has_shrunk = usual.max_room() < 0.6 * earlier_room.min(1.0);
    // Live data beyond the limit is its own goal.
    let has_no_room = usual.max_room() < if has_shrunk { 0.15 } else { 0.01 };
    let is_stated = view.trace.info.heap_max.is_some_and(|max| usual.goal >= max / 20 * 17);
    (is_level && (ignores_live || has_shrunk) || has_no_room || is_stated).then_some(if is_level {
        usual.goal
    } else {
        low.goal
    })
}
