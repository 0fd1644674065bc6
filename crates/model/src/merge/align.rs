//! Decides from their pauses whether two records are of one process, and how their clocks differ.
//!
//! Replicas of one program collect at much the same times for much the same lengths. Two records of
//! one process agree to the millisecond in the first, and to about a percent in the second.

use std::collections::BTreeSet;

use super::identity::{DRIFT_RATIO, Identity, Offset};
use crate::{
    Coverage, Interval, IntervalSet, MICROSECOND, MILLISECOND, Nanos, PauseKind, Signal, Trace,
};

/// Logs round their times to the millisecond, and stamp a line when they write it.
pub(super) const JITTER: Nanos = 3 * MILLISECOND;
/// On a busy machine, a log's line can be written this long after its pause.
const MAX_DELAY: Nanos = 1000 * MILLISECOND;
/// Without a pid, this many pauses must agree, and two in three of the rest.
const MIN_AGREEING: usize = 4;
/// Shorter pauses are all much alike, so twice as many must agree.
const MIN_TELLING_LENGTH: Nanos = 100 * MICROSECOND;
/// How many pauses are tried as the first match.
const SEEDS: usize = 16;

pub(super) enum Verdict {
    Same(Alignment),
    Different,
    /// With the reason, as a clause.
    Unsure(&'static str),
}

/// One pause that both records hold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Match {
    /// Its rows in the base and in the other.
    pub(super) rows: [usize; 2],
    /// On the other's clock.
    interval: Interval,
    /// What puts it on the base's clock, if its two lengths agree.
    offset: Option<Nanos>,
}

/// How another record lies against a base.
pub(super) struct Alignment {
    pub(super) matches: Vec<Match>,
    /// The pauses that tie the clocks together, in order.
    ties: Vec<(Interval, Nanos)>,
    /// For records that share no pause.
    fallback: Nanos,
    /// From the first match to the last, on the clock of each.
    pub(super) shared: [Option<Interval>; 2],
}

impl Alignment {
    fn new(mut matches: Vec<Match>, fallback: Nanos) -> Self {
        matches.sort_by_key(|found| found.interval);
        let ties: Vec<_> =
            matches.iter().filter_map(|it| Some((it.interval, it.offset?))).collect();
        let shared = [1, 0].map(|on_base| {
            let moved = ties.iter().map(|&(interval, offset)| shift(interval, offset * on_base));
            moved.reduce(Interval::hull)
        });
        Self { matches, ties, fallback, shared }
    }

    /// Where each record seems to lack a pause of the other's at about one time, that is one pause.
    fn match_delayed(&mut self, base: &Side, other: &Side) {
        let [mut taken, matched] =
            [0, 1].map(|side| BTreeSet::from_iter(self.matches.iter().map(|it| it.rows[side])));
        for pause in other.pauses.iter().filter(|pause| !matched.contains(&pause.row)) {
            let offset = self.offset_at(pause.interval.start);
            let moved = shift(pause.interval, offset);
            if !base.is_complete || base.observed.length_in(widen(moved, JITTER)) == 0 {
                continue;
            }
            let is_left = |it: &&Timed| {
                !taken.contains(&it.row)
                    && (other.must_hold(shift(it.interval, -offset)) || tie(it, pause).is_some())
            };
            let left = base.beginning_in(widen(moved, MAX_DELAY)).iter().filter(is_left);
            if let Some(found) = left.min_by_key(|it| unlikeness(it, pause, moved)) {
                taken.insert(found.row);
                let rows = [found.row, pause.row];
                self.matches.push(Match { rows, interval: pause.interval, offset: None });
            }
        }
    }

    /// What to add to a `time` of the other's. It goes by the nearest shared pause, so the clocks
    /// may drift, and what happened inside a pause stays inside it.
    pub(super) fn offset_at(&self, time: Nanos) -> Nanos {
        let next = self.ties.partition_point(|(interval, _)| interval.start <= time);
        let nearby = &self.ties[next.saturating_sub(1)..self.ties.len().min(next + 1)];
        let distance =
            |at: Interval| at.start.saturating_sub(time).max(time.saturating_sub(at.end));
        nearby.iter().min_by_key(|tie| distance(tie.0)).map_or(self.fallback, |tie| tie.1)
    }
}

pub(super) fn shift(interval: Interval, offset: Nanos) -> Interval {
    Interval::new(interval.start.saturating_add(offset), interval.end.saturating_add(offset))
}

pub(super) fn widen(interval: Interval, by: Nanos) -> Interval {
    Interval::new(interval.start.saturating_sub(by), interval.end.saturating_add(by))
}

/// The time in which a record has lost no collection.
pub(super) fn observed(trace: &Trace) -> IntervalSet {
    IntervalSet::from_iter(trace.info.span).without(&trace.gaps.iter().copied().collect())
}

#[derive(Clone, Copy)]
struct Timed {
    row: usize,
    interval: Interval,
    kind: PauseKind,
}

/// A record's pauses, in order.
struct Side {
    pauses: Vec<Timed>,
    observed: IntervalSet,
    is_complete: bool,
}

impl Side {
    fn new(trace: &Trace) -> Self {
        let timed = trace.pauses.rows().iter().enumerate().filter_map(|(row, pause)| {
            Some(Timed { row, interval: pause.extent.interval()?, kind: pause.kind })
        });
        let mut pauses: Vec<_> = timed.collect();
        pauses.sort_by_key(|pause| pause.interval.start);
        let is_complete = trace.info.coverage.get(Signal::Pauses) == Coverage::Complete;
        Self { pauses, observed: observed(trace), is_complete }
    }

    fn beginning_in(&self, interval: Interval) -> &[Timed] {
        let until = |time| self.pauses.partition_point(|pause| pause.interval.start < time);
        &self.pauses[until(interval.start)..until(interval.end + 1)]
    }

    /// Those that `other` must hold too, once `offset` is added to their times.
    fn due_in<'a>(&'a self, other: &'a Self, offset: Nanos) -> impl Iterator<Item = &'a Timed> {
        self.pauses.iter().filter(move |pause| other.must_hold(shift(pause.interval, offset)))
    }

    fn must_hold(&self, interval: Interval) -> bool {
        let wider = widen(interval, JITTER);
        self.is_complete && self.observed.length_in(wider) == wider.length()
    }
}

pub(super) fn align(base: &Trace, other: &Trace) -> Verdict {
    let (own, its) = (Identity::of(base), Identity::of(other));
    let offset = own.offset(&its);
    let sides = [Side::new(base), Side::new(other)];
    let [base, other] = &sides;
    let shares_pid = own.shares_pid(&its) == Some(true) && offset.is_some();
    let min_agreeing = match offset {
        _ if shares_pid && own.is_distinctive() => 1,
        _ if shares_pid => 2,
        Some(_) => MIN_AGREEING,
        None => 2 * MIN_AGREEING,
    };
    let due = offset.map(|offset| other.due_in(base, offset.expected).count());
    let mut tries = first_matches(base, other, offset).into_iter();
    let found = tries.find_map(|(seed, offset)| {
        let walk = Walk::from(seed, offset, base, other)?;
        // A few pauses at the very ends of two records can agree by chance.
        (walk.is_proof(min_agreeing, base, other) && due <= Some(2 * walk.count()))
            .then(|| Alignment::new(walk.matches, offset))
    });
    if let Some(mut alignment) = found {
        alignment.match_delayed(base, other);
        return Verdict::Same(alignment);
    }
    let Some(offset) = own.by_date(&its).or(offset) else { return Verdict::Different };
    let due = base.due_in(other, -offset.expected).count().max(due.unwrap_or(0));
    match due {
        0 if own.shares_start(&its) && own.is_distinctive() => {
            Verdict::Same(Alignment::new(Vec::new(), offset.expected))
        }
        _ if due >= 2 * min_agreeing => Verdict::Different,
        _ if own.shares_pid(&its) == Some(false) => Verdict::Different,
        _ if shares_pid => Verdict::Unsure("containers reuse pids, and too few pauses are in both"),
        _ if !own.ran_beside(&its, offset.expected) => Verdict::Different,
        _ => Verdict::Unsure("one of them has no pid, and too few pauses are in both"),
    }
}

/// Pauses of `other` by their places, each with an offset that could match it. The likeliest first.
fn first_matches(base: &Side, other: &Side, offset: Option<Offset>) -> Vec<(usize, Nanos)> {
    let reach = |interval, Offset { expected, slack }| widen(shift(interval, expected), slack);
    let candidates = |seed: usize| match offset {
        Some(offset) => base.beginning_in(reach(other.pauses[seed].interval, offset)),
        None => &base.pauses,
    };
    let seeds: Vec<_> = (0..other.pauses.len()).filter(|&it| !candidates(it).is_empty()).collect();
    let spread = seeds.iter().step_by(seeds.len().div_ceil(SEEDS).max(1));
    let mut found = Vec::new();
    for &seed in spread.chain(seeds.last()) {
        let offsets = candidates(seed).iter().filter_map(|it| tie(it, &other.pauses[seed]));
        found.extend(offsets.map(|offset| (seed, offset)));
    }
    if let Some(Offset { expected, .. }) = offset {
        found.sort_by_key(|&(_, offset)| offset.abs_diff(expected));
    }
    found
}

/// The offset that puts the middle of `other` on that of `base`, if their lengths agree. A log's
/// pause also holds the writing of its lines.
fn tie(base: &Timed, other: &Timed) -> Option<Nanos> {
    let (length, excess) =
        (base.interval.length(), base.interval.length() - other.interval.length());
    let tolerance = 15 * MICROSECOND + (length / 20).min(150 * MICROSECOND) + length / 200;
    (excess.abs() <= tolerance).then(|| base.interval.start - other.interval.start + excess / 2)
}

/// The pauses that match if one given pause does.
#[derive(Default)]
struct Walk {
    matches: Vec<Match>,
    /// The pauses that the base must hold, and does not.
    misses: usize,
}

impl Walk {
    /// Goes forwards and backwards from `seed`. Gives up as soon as too many pauses are missing.
    fn from(seed: usize, offset: Nanos, base: &Side, other: &Side) -> Option<Self> {
        let mut walk = Self::default();
        let (earlier, later) = other.pauses.split_at(seed);
        let mut taken = BTreeSet::new();
        let ways: [&mut dyn Iterator<Item = &Timed>; 2] =
            [&mut later.iter(), &mut earlier.iter().rev()];
        for way in ways {
            let (mut offset, mut tied_at) = (offset, later[0].interval.start);
            for pause in way {
                let drift = (pause.interval.start - tied_at).abs() / DRIFT_RATIO;
                let moved = shift(pause.interval, offset);
                let found = nearest(base, pause, moved, JITTER + drift, |row| taken.contains(&row));
                let Some(found) = found else {
                    walk.misses += usize::from(base.must_hold(moved));
                    (walk.misses <= 3 + walk.matches.len() / 10).then_some(())?;
                    continue;
                };
                let tied = tie(found, pause);
                if let Some(tied) = tied {
                    (offset, tied_at) =
                        (tied.clamp(offset - drift, offset + drift), pause.interval.start);
                }
                taken.insert(found.row);
                walk.matches.push(Match {
                    rows: [found.row, pause.row],
                    interval: pause.interval,
                    offset: tied,
                });
            }
        }
        Some(walk)
    }

    fn count(&self) -> usize {
        self.matches.len() + self.misses
    }

    fn is_proof(&self, min_agreeing: usize, base: &Side, other: &Side) -> bool {
        let agreeing = self.matches.iter().filter(|found| found.offset.is_some());
        let telling =
            agreeing.clone().filter(|found| found.interval.length() >= MIN_TELLING_LENGTH);
        let on_base = self.matches.iter().filter_map(|it| Some(shift(it.interval, it.offset?)));
        // The base must not be full of pauses that the other should hold too.
        let offset = self.matches.iter().find_map(|found| found.offset).unwrap_or(0);
        let between = on_base.reduce(Interval::hull).map_or(&[][..], |all| base.beginning_in(all));
        let due = between.iter().filter(|it| other.must_hold(shift(it.interval, -offset))).count();
        let (agreeing, rest) = (agreeing.count(), self.count().saturating_sub(min_agreeing));
        let share = if min_agreeing < MIN_AGREEING { rest / 2 } else { rest * 2 / 3 };
        agreeing + telling.count() >= 2 * min_agreeing
            && agreeing >= min_agreeing + share
            && self.misses <= self.count().div_ceil(10)
            && due <= 2 * self.matches.len()
    }
}

/// The pause of `base` that is most likely `pause`, which lies at `moved` on the base's clock.
fn nearest<'a>(
    base: &'a Side,
    pause: &Timed,
    moved: Interval,
    slack: Nanos,
    is_taken: impl Fn(usize) -> bool,
) -> Option<&'a Timed> {
    /// Bounds the work where a damaged record puts many pauses at one time.
    const MAX_CANDIDATES: usize = 64;
    let reach = widen(moved, slack);
    // One record can count as one pause what another splits, so the one before may reach in.
    let begun = base.pauses.partition_point(|it| it.interval.start < reach.start);
    let candidates = base.pauses[begun.saturating_sub(1)..].iter().take(MAX_CANDIDATES);
    let is_near = |it: &&Timed| {
        it.interval.start.abs_diff(moved.start).min(it.interval.end.abs_diff(moved.end))
            <= slack.unsigned_abs()
    };
    let candidates = candidates.take_while(|it| it.interval.start <= reach.end).filter(is_near);
    candidates.filter(|it| !is_taken(it.row)).min_by_key(|it| unlikeness(it, pause, moved))
}

/// The less, the more likely `found` is `pause`.
fn unlikeness(found: &Timed, pause: &Timed, moved: Interval) -> impl Ord + use<> {
    let distance = found.interval.start.abs_diff(moved.start);
    (tie(found, pause).is_none(), found.kind != pause.kind, distance)
}
