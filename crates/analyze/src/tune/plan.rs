//! The settings that are worth a try.

use gcscope_model::sizing::{MEBIBYTE, round_down, round_up};
use gcscope_model::{Change, RunInfo};

use super::{Goal, Observed, Settings};

/// The largest heap of a sweep is this many times the live data, and at least the second.
const MAX_FACTOR: u64 = 24;
const MIN_TOP: u64 = 512 * MEBIBYTE;
const MAX_SIZES: usize = 5;

/// One point of a sweep.
pub(super) struct Point {
    pub(super) family: &'static str,
    pub(super) change: Change,
    /// Its size is the first to try for each family.
    pub(super) is_opening: bool,
}

/// Every family of settings at several sizes, the likeliest size first.
pub(super) fn sweep(given: &Observed, settings: &Settings) -> Vec<Point> {
    let Some(sizer) = given.info.vm.sizer() else { return Vec::new() };
    let needs = sizer.needs(&given.info);
    let seen = given.live.unwrap_or(0).max(4 * MEBIBYTE);
    // A heap that ran out shows only the least that the program needs.
    let live =
        if given.ran_out { seen.max(given.heap.unwrap_or(0)).saturating_mul(2) } else { seen };
    let room = settings.max_memory.saturating_sub(needs.outside.min(settings.max_memory / 4));
    let room = (room as f64 / (1.0 + needs.outside_share)) as u64;
    let least = ((live as f64 * needs.headroom) as u64).saturating_add(needs.slack);
    let most = live.saturating_mul(MAX_FACTOR).max(MIN_TOP);
    let most = most.min(room).min(needs.max_useful.unwrap_or(u64::MAX)).max(MEBIBYTE);

    let mut sizes: Vec<u64> = match settings.goal {
        Goal::Memory => {
            let next = |&size: &u64| Some(round_up(size.saturating_add(size / 3)));
            let all = std::iter::successors(Some(round_up(least).min(round_down(most))), next);
            all.take_while(|&size| size <= most).take(MAX_SIZES).collect()
        }
        _ => {
            let next = |&size: &u64| Some(size / 2).filter(|&half| half >= least).map(round_down);
            std::iter::successors(Some(round_down(most)), next).take(MAX_SIZES).collect()
        }
    };
    if sizes.len() > 1 {
        sizes.swap(0, 1);
    }
    let points = sizes.iter().enumerate().flat_map(|(rank, &size)| {
        let all = sizer.variants(size, live, &given.info).into_iter();
        all.map(move |(family, change)| Point { family, change, is_opening: rank == 0 })
    });
    points.collect()
}

/// `first` and then `second`, as one change to the options of `given`.
///
/// It takes off exactly those of them that either names or replaces, so that the order in which
/// the user then writes the options does not matter.
pub(super) fn combine(first: &Change, second: &Change, given: &RunInfo) -> Change {
    let kept = first.options.iter().filter(|option| !second.replaces(option));
    let options = kept.chain(&second.options).cloned().collect();
    let replaced = given.flags.iter().filter(|flag| first.replaces(flag) || second.replaces(flag));
    let mut remove: Vec<String> = replaced.cloned().collect();
    remove.sort();
    remove.dedup();
    Change { options, remove, ..Change::default() }
}

/// Whether `change` only takes options off and puts the same back.
pub(super) fn is_idle(change: &Change) -> bool {
    change.options.len() == change.remove.len()
        && change.options.iter().all(|option| change.remove.contains(option))
}
