//! Young collections come so often that even short ones add up.

use gcscope_model::figures::{byte_rate, bytes, duration, percent, setting};
use gcscope_model::{MILLISECOND, Nanos, Remedy, SECOND, Trait};

use crate::findings::blame::{blame, is_young};
use crate::findings::context::{Context, has_other_reason};
use crate::findings::draft::{
    Assessment, DraftFinding, applies, capitalized, paragraph, warning_if,
};
use crate::findings::growth::{Floor, Growth};
use crate::findings::longest::by_duration;
use crate::findings::occupancy::Reading;
use crate::findings::overhead::Overhead;
use crate::findings::{Check, cite};

/// With fewer, the time goes on what survives, and rarer collections would copy as much.
const MIN_COUNT: u64 = 20;
/// Collections that are rarer than this cost what they do by being long.
const MAX_INTERVAL: Nanos = 3 * SECOND;
/// The share of the time that advice aims to bring young collections down to.
const AIM: f64 = 0.015;
/// A budget for new objects of this size is too small, once it costs this share of the time.
const TINY_BUDGET: u64 = 2 << 20;
const TINY_BUDGET_SHARE: f64 = 0.05;
/// A goal under this is stricter than any collector's default.
const STRICT_GOAL: Nanos = 100 * MILLISECOND;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has_young_pauses())?;
    let overhead = Overhead::of(run)?;
    // A budget that is far too small costs time that one option gives back.
    let min_share = (overhead.tolerated / 2.0).min(if run.has(Trait::YoungBudget) {
        TINY_BUDGET_SHARE
    } else {
        1.0
    });
    if overhead.share(overhead.paused) < min_share {
        return Ok(None);
    }
    let pauses = overhead.pauses(run);
    let pauses =
        pauses.filter(|it| is_young(it) && !run.cause_of(it).is_some_and(has_other_reason));
    let all = by_duration(pauses.clone());
    let share = overhead.share(all.total.min(overhead.paused));
    let mean = all.total / all.count.max(1) as Nanos;
    let interval = overhead.window.length() / all.count.max(1) as Nanos;
    if all.count < MIN_COUNT || share < min_share || interval > MAX_INTERVAL {
        return Ok(None);
    }

    let young = run.young();
    let goal = run.info.pause_goal.map(|goal| goal.max).filter(|&goal| {
        run.has(Trait::FlexibleGenerations) && goal < STRICT_GOAL && mean >= goal / 2
    });
    // One that is tiny for its heap goes back to about the usual quarter or third of it.
    let heap = run.heap_max().filter(|_| !run.has(Trait::YoungBudget));
    let parts = young.zip(heap).map_or(0, |(young, max)| max / young.size.max(1));
    let is_tiny = parts > 16;
    let factor = (share / AIM).max(if is_tiny { parts as f64 / 4.0 } else { 0.0 }).clamp(2.0, 32.0);
    let (mut remedies, reached) = run.more_young(factor);
    let is_pinned = young.is_some_and(|young| young.is_pinned);
    let looser =
        goal.filter(|_| !is_pinned).map(|goal| (goal * 10).clamp(STRICT_GOAL, 2 * STRICT_GOAL));
    remedies.splice(..0, looser.map(Remedy::LooserPauseGoal));
    remedies.push(Remedy::FindAllocations);
    // A setting that wastes the heap that there is should go, even where the run can bear it.
    let has_tiny_budget = run.has(Trait::YoungBudget)
        && young.is_some_and(|young| young.size <= TINY_BUDGET)
        && share >= TINY_BUDGET_SHARE;
    let is_misconfigured =
        looser.is_some() || has_tiny_budget || is_tiny && (is_pinned || reached >= Some(3.0));
    if !is_misconfigured && !overhead.is_notable() {
        return Ok(None);
    }

    let allocation = run.report.heap.as_ref().and_then(|heap| heap.allocation);
    let summary = paragraph([
        Some(format!(
            "{}s came every {} and took {} of {}.",
            capitalized(run.terms.young_collection),
            duration(interval),
            percent(share),
            overhead.describe(run)
        )),
        young.zip(allocation).map(|(young, rate)| {
            let (rate, size) = (byte_rate(rate.bytes_per_second), bytes(young.size));
            format!("The program allocates {rate} into a {} of {size}.", run.terms.young_space)
        }),
        growth(run).map(|growth| {
            format!(
                "The heap grew {} meanwhile, so much survives. If it should not, look for a leak.",
                growth.describe()
            )
        }),
        is_pinned.then(|| "An option has fixed that size.".to_owned()),
        looser.and(goal).map(|goal| format!("The pause goal of {} keeps it small.", setting(goal))),
    ]);
    // What explains them better than their number does comes before this check in the list.
    let blamed = if is_misconfigured { Vec::new() } else { blame(run, pauses) };
    let better = blamed.iter().position(|&check| check == Check::FrequentYoung).unwrap_or(0);
    let gain = match reached {
        Some(factor) => {
            format!("Young collections should come about {factor:.0} times less often.")
        }
        None => format!("{}s should come less often.", capitalized(run.terms.young_collection)),
    };
    Ok(Some(DraftFinding {
        cost: Some(all.total),
        remedies,
        gain: Some(gain),
        blamed: blamed[..better].to_vec(),
        ..DraftFinding::new(
            warning_if(is_misconfigured),
            summary,
            cite::pauses(run, &all.examples().collect::<Vec<_>>()),
        )
    }))
}

/// The rise of a heap that grows on demand, if the program kept a tenth of what it allocated.
fn growth<'a>(run: &Context<'a>) -> Option<Growth> {
    let allocated = run.report.heap.as_ref()?.allocation?.bytes;
    let last = run.last_sample().filter(|_| run.has(Trait::GrowsOnDemand))?;
    // Where an old collection freed much, the rise since may be garbage too.
    let freed_much = |it: &Reading| it.bytes < it.high / 4 * 3;
    run.occupancy.readings.last().is_none_or(|it| !freed_much(it)).then_some(())?;
    let growth = Floor::up_to(run, last, true)?.steady_rise(1)?;
    (growth.bytes() >= (allocated / 10).max(16 << 20)).then_some(growth)
}
