//! Budgets on how much of some length of time is pause.

use std::cmp::Reverse;

use gcscope_model::{Interval, IntervalSet, Nanos, PauseGoal, Position};

use super::evidence::Evidence;
use super::lengths::MEAN_ROUNDING;
use super::{Budget, Doubt, Figure, Judgement};
use crate::batches::{times_count, unlisted_time};
use crate::utilization::share_left;
use crate::{durations, mmu};

pub(super) fn overhead(evidence: &Evidence<'_>, budget: Budget, limit: f64) -> Judgement {
    let doubt = evidence.doubt_of_times();
    let Some(span) = evidence.report.span.filter(|span| span.length() > 0) else {
        return Judgement::new(budget, None, false, doubt.or(Some(Doubt::ShortRun(0))));
    };
    let share = |paused: Nanos| (paused as f64 / span.length() as f64).min(1.0);
    let (paused, error) = total(evidence);
    // Lost time counts as the program's here, so that a breach holds whatever it hid.
    let breach = share(paused - error) > limit && !evidence.losses.may_misplace_pauses();
    let doubt = doubt.or((share(paused.saturating_add(error)) > limit).then_some(Doubt::Batched));
    let reported = evidence.report.pauses.as_ref().map(|pauses| match pauses.throughput {
        Some(throughput) if evidence.losses.may_hide_pauses() => 1.0 - throughput,
        _ => share(paused),
    });
    Judgement {
        approximate: error > 0,
        ..Judgement::new(budget, reported.map(Figure::Share), breach, doubt)
    }
}

pub(super) fn mmu(evidence: &Evidence<'_>, budget: Budget, least: f64, window: Nanos) -> Judgement {
    if let Some(doubt) = too_short(evidence, window) {
        return Judgement::new(budget, None, false, Some(doubt));
    }
    let figure = |paused| Figure::Share(share_left(paused, window));
    judge_window(evidence, budget, window, figure, |paused| share_left(paused, window) < least)
}

pub(super) fn goal(evidence: &Evidence<'_>, budget: Budget, goal: PauseGoal) -> Judgement {
    judge_window(evidence, budget, goal.slice, Figure::Duration, |paused| paused > goal.max)
}

fn too_short(evidence: &Evidence<'_>, window: Nanos) -> Option<Doubt> {
    let length = evidence.report.span?.length();
    (window > length || window <= 0).then_some(Doubt::ShortRun(length))
}

fn judge_window(
    evidence: &Evidence<'_>,
    budget: Budget,
    window: Nanos,
    figure: impl Fn(Nanos) -> Figure,
    breaks: impl Fn(Nanos) -> bool,
) -> Judgement {
    let doubt = (evidence.doubt_of_times())
        .or(evidence.is_batched().then_some(Doubt::Batched))
        .or(too_short(evidence, window));
    let Worst { paused, time, position } = worst(evidence, window);
    let (breach, is_bound) = (breaks(paused), evidence.is_batched());
    // A bound that breaks nothing would read as a good result.
    let is_telling = breach || evidence.report.utilization.is_some();
    let measured = is_telling.then(|| figure(paused));
    Judgement {
        approximate: is_bound,
        time: time.filter(|_| is_telling),
        position: position.filter(|_| is_telling),
        ..Judgement::new(budget, measured, breach, doubt)
    }
}

#[derive(Default)]
struct Worst {
    paused: Nanos,
    time: Option<Nanos>,
    position: Option<Position>,
}

/// The most pause that some `window` is certain to hold. For an intact run it is exact.
fn worst(evidence: &Evidence<'_>, window: Nanos) -> Worst {
    let Some(span) = evidence.report.span.filter(|span| span.length() > 0 && window > 0) else {
        return longest_alone(evidence, window);
    };
    if evidence.losses.may_misplace_pauses() {
        return longest_alone(evidence, window);
    }
    if evidence.is_batched() {
        // Some window holds at least the average.
        let (paused, error) = total(evidence);
        let windows = span.length().unsigned_abs().div_ceil(window.unsigned_abs()) as Nanos;
        let average =
            Worst { paused: ((paused - error) / windows).min(window), ..Worst::default() };
        return std::cmp::max_by_key(average, longest_alone(evidence, window), |found| {
            found.paused
        });
    }
    let load = mmu::worst_of_length(&paused(evidence), span, window.min(span.length()));
    let overlap = |interval: Interval| Some(interval.intersection(load.window)?.length());
    let inside = evidence
        .certain
        .iter()
        .filter_map(|pause| Some((overlap(pause.extent.interval()?)?, pause)));
    let position =
        inside.min_by_key(|&(length, _)| Reverse(length)).map(|(_, pause)| pause.position);
    Worst { paused: load.paused, time: position.map(|_| load.window.start), position }
}

/// A single pause needs no place in time to fill a window.
fn longest_alone(evidence: &Evidence<'_>, window: Nanos) -> Worst {
    let alone = evidence.pauses().map(|pause| {
        let inside =
            evidence.view.clip(pause.extent).map_or(pause.extent.duration, Interval::length);
        Worst {
            paused: inside.min(window),
            time: pause.extent.start,
            position: Some(pause.position),
        }
    });
    alone.min_by_key(|found| Reverse(found.paused)).unwrap_or_default()
}

fn paused(evidence: &Evidence<'_>) -> IntervalSet {
    evidence.view.paused(evidence.certain.iter())
}

/// The time in certain pauses and in batches, and by how much rounding may have moved that.
fn total(evidence: &Evidence<'_>) -> (Nanos, Nanos) {
    let unlisted = durations::total(evidence.batches().map(unlisted_time));
    let error = durations::total(evidence.batches().map(|batch| times_count(batch, MEAN_ROUNDING)));
    (paused(evidence).length().saturating_add(unlisted), error)
}
