//! Judges whether the run that one file begins with carries on the run that another ends with.

use std::ops::RangeInclusive;

use gcscope_model::{Clock, Collector, Extent, MILLISECOND, Nanos, SECOND};

use super::rotation_name::RotationName;
use super::run_ends::RunEnds;

/// Lines on either side of a rotation can be out of order by this much.
const DISORDER: Nanos = 50 * MILLISECOND;
/// Two files of one process agree on when it started to within this, whatever the clocks did.
pub(super) const DRIFT: Nanos = 5 * SECOND;
/// Runtimes may log a collection's first line a little out of turn.
pub(super) const ID_SLACK: u64 = 2;
/// With no GC ids to show a missing part, the silence between two files may be this many times the
/// longest inside them: more if their numbers are consecutive, less if nothing vouches for them.
const SILENCE_BETWEEN_NUMBERED: Nanos = 100;
const SILENCE_BETWEEN_OTHERS: Nanos = 3;

/// How well one file follows another; the least is best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Overlapping(std::cmp::Reverse<u64>),
    /// Some of the same collections in other bytes, which the reader counts once.
    Repeating,
    /// Parts of one rotation by their names, with the time between them and the step in numbering.
    Consecutive(Nanos, u64),
    /// Likewise, but parts are missing in between, which the reader will report.
    Later(Nanos, u64),
    /// Consecutive, under names that do not say so. Replicas can rotate at the same GC id by chance.
    Renamed(Nanos, u64),
    /// It cannot be read without the other.
    Dependent,
}

pub(super) fn fit(
    last: &RunEnds,
    next: &RunEnds,
    last_name: &RotationName,
    next_name: &RotationName,
) -> Option<Fit> {
    if std::ptr::eq(last, next) || !may_be_same_process(last, next) {
        return None;
    }
    let gap = last.info.span.zip(first_stamp(next)).map(|(span, stamp)| stamp - span.end);
    let in_order = gap.is_none_or(|gap| gap >= -DISORDER)
        && last.info.span.map(|span| span.end) <= next.info.span.map(|span| span.end);
    let siblings = last_name.is_sibling_of(next_name);
    let same_date = start_difference(last, next).is_some_and(|difference| difference <= DISORDER);
    let same_start = same_date && last.info.pid.is_some() && last.info.pid == next.info.pid;
    let seam =
        Seam { last, next, last_name, next_name, gap, in_order, siblings, same_date, same_start };
    match last.info.sequence.as_ref().zip(next.info.sequence.as_ref()) {
        Some((before, after)) => seam.by_ids(before, after),
        None => seam.by_time(),
    }
}

/// Where one file ends and another begins.
struct Seam<'a> {
    last: &'a RunEnds,
    next: &'a RunEnds,
    last_name: &'a RotationName,
    next_name: &'a RotationName,
    gap: Option<Nanos>,
    in_order: bool,
    siblings: bool,
    /// Both give the same date for the start of their process.
    same_date: bool,
    /// They give the same pid too.
    same_start: bool,
}

impl Seam<'_> {
    fn by_ids(&self, before: &RangeInclusive<u64>, after: &RangeInclusive<u64>) -> Option<Fit> {
        if after.end() < before.end() || after.start() < before.start() {
            return None;
        }
        let (distance, step) =
            (self.gap.map_or(0, Nanos::abs), after.start().abs_diff(*before.end()));
        let goes_on = after.start() > before.end();
        if step > ID_SLACK {
            // What follows the live file in a rotation was left by an earlier process.
            let related = self.siblings && !self.last_name.is_live() || self.same_start;
            (self.in_order && goes_on && related).then_some(Fit::Later(distance, step))
        } else if self.siblings || self.same_start {
            // Numbering that runs straight on outweighs a clock that was set back.
            (self.in_order || goes_on).then_some(Fit::Consecutive(distance, step))
        } else {
            let soon = self.gap? <= self.last.info.span?.length().max(60 * SECOND);
            (self.in_order && soon && self.last_name.shares_directory_with(self.next_name))
                .then_some(Fit::Renamed(distance, step))
        }
    }

    fn by_time(&self) -> Option<Fit> {
        let Self { last, next, last_name, next_name, siblings, .. } = *self;
        let distance = self.gap.filter(|_| self.in_order)?.abs();
        let is_within =
            |times: Nanos| distance / times <= last.longest_silence.max(next.longest_silence);
        let consecutive = Fit::Consecutive(distance, 0);
        if siblings && !last_name.is_live() && last.info.sequence != next.info.sequence {
            // One of the two is too short to show an id, but the reader will see any that are missing.
            is_within(SILENCE_BETWEEN_NUMBERED).then_some(consecutive)
        } else if self.same_start {
            Some(consecutive)
        } else if siblings {
            let numbered = last_name.is_numbered_next_to(next_name);
            let times = if numbered { SILENCE_BETWEEN_NUMBERED } else { SILENCE_BETWEEN_OTHERS };
            (last_name.may_be_followed_by(next_name) && is_within(times)).then_some(consecutive)
        } else {
            let related = self.same_date && last_name.shares_directory_with(next_name);
            (related && is_within(SILENCE_BETWEEN_OTHERS)).then_some(Fit::Renamed(distance, 0))
        }
    }
}

/// Whether both name the same heap. A thread's id will not do: containers repeat thread ids.
pub(super) fn is_same_heap(last: &RunEnds, next: &RunEnds) -> bool {
    let heap = |RunEnds { info, .. }: &RunEnds| (info.format, info.pid, info.process_tag);
    last.info.format.tags_heaps
        && matches!(heap(last), (_, Some(_), Some(_)))
        && heap(last) == heap(next)
}

fn may_be_same_process(last: &RunEnds, next: &RunEnds) -> bool {
    fn agree<T: PartialEq>(first: Option<T>, second: Option<T>) -> bool {
        first.zip(second).is_none_or(|(first, second)| first == second)
    }
    let known = |collector| Some(collector).filter(|&collector| collector != &Collector::Unknown);
    let (old, new) = (&last.info, &next.info);
    old.format == new.format
        && (old.label == new.label || is_same_heap(last, next))
        && (!old.exited || new.sequence.is_none() && next.first_pause.is_none())
        && old.clock.is_some() == new.clock.is_some()
        && agree(known(&old.collector), known(&new.collector))
        && agree(old.pid, new.pid) && agree(old.process_tag, new.process_tag)
        // JDK 8 states the size before rounding it in the first part, and after in the others.
        && old.heap_max.zip(new.heap_max).is_none_or(|(old, new)| old.abs_diff(new) <= old / 16)
        && start_difference(last, next).is_none_or(|difference| difference <= DRIFT)
}

/// How far two files disagree on the date at which their clock read zero.
fn start_difference(last: &RunEnds, next: &RunEnds) -> Option<Nanos> {
    let (old, new) = (last.last_anchor?, next.first_anchor?);
    // A wall clock has no zero of its own; its anchors differ only by steps that were made up for.
    (last.info.clock != Some(Clock::Wall))
        .then(|| old.unix_at(0).saturating_sub(new.unix_at(0)).saturating_abs())
}

/// A span reaches back to the start of its first pause, which may lie in the file before.
fn first_stamp(run: &RunEnds) -> Option<Nanos> {
    let start = run.info.span?.start;
    let begins_span = |pause: &Extent| pause.start.is_some_and(|own| own <= start);
    Some(run.first_pause.filter(begins_span).and_then(Extent::end).unwrap_or(start))
}
