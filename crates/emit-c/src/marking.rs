//! The statistics of concurrent marking.

use std::mem::MaybeUninit;

use gcscope_emit::{
    AbortReason, CardCleaningReason, Counter, Ending, Figure, KickoffReason, MarkingStats, Mode,
};

use crate::arguments::{answer, gcscope_space_usage, given, heap, known};
use crate::span::{self, gcscope_span};
use crate::status::{Outcome, gcscope_status, guard};

/// The state and statistics of concurrent marking. All uses are lock-free, from any thread.
pub struct gcscope_stats(MarkingStats);

/// The state of a `gcscope_stats`, apart from its counters and figures.
#[repr(C)]
pub struct gcscope_stats_state {
    pub size: usize,
    pub mode: u32,
    pub mode_at_gc: u32,
    /// Bit `1 << mode` is set for each mode that is complete.
    pub completed_modes: u32,
    /// This and the next are 0 for none.
    pub kickoff_reason: u32,
    pub cleaning_reason: u32,
    pub overflowed: bool,
    /// Bytes traced while the program ran, from the work stack and from cards.
    pub mutators_traced: u64,
    pub helpers_traced: u64,
    pub total_traced: u64,
    /// Allocations that paid none of their tax, up to 25%, 50% and 75% of it, and more.
    pub tax: [u64; 5],
}

#[inline]
fn with(
    stats: Option<&gcscope_stats>,
    call: impl FnOnce(&MarkingStats) -> Outcome,
) -> gcscope_status {
    guard(|| call(&given(stats)?.0))
}

/// Calls `change` with what a constant stands for, if it is known.
#[inline]
fn apply<T>(
    stats: Option<&gcscope_stats>,
    decoded: Option<T>,
    change: impl FnOnce(&MarkingStats, T),
) -> gcscope_status {
    with(stats, |stats| known(decoded).map(|decoded| change(stats, decoded)))
}

#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_new(
    stats: Option<&mut MaybeUninit<*mut gcscope_stats>>,
) -> gcscope_status {
    guard(|| {
        given(stats)
            .map(|it| _ = it.write(Box::into_raw(Box::new(gcscope_stats(MarkingStats::new())))))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_stats_free(stats: *mut gcscope_stats) -> gcscope_status {
    // SAFETY: the caller passes what `gcscope_stats_new` made, and uses it no more.
    guard(|| given((!stats.is_null()).then(|| drop(unsafe { Box::from_raw(stats) }))))
}

/// Fills in all of `state` but its size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_stats_read(
    stats: Option<&gcscope_stats>,
    state: *mut gcscope_stats_state,
) -> gcscope_status {
    with(stats, |stats| {
        let completed =
            (1..32).filter_map(Mode::from_code).filter(|&it| stats.is_mode_complete(it));
        let filled = gcscope_stats_state {
            // SAFETY: the caller passes the struct or null.
            size: unsafe { crate::arguments::sized(state) }?.size,
            mode: stats.mode().code(),
            mode_at_gc: stats.mode_at_gc().code(),
            completed_modes: completed.map(|mode| 1 << mode.code()).sum(),
            kickoff_reason: stats.kickoff_reason().map_or(0, KickoffReason::code),
            cleaning_reason: stats.card_cleaning_reason().map_or(0, CardCleaningReason::code),
            overflowed: stats.has_overflowed(),
            mutators_traced: stats.mutators_traced(),
            helpers_traced: stats.helpers_traced(),
            total_traced: stats.total_traced(),
            tax: stats.tax_report().buckets,
        };
        // SAFETY: its size has shown that there is room.
        unsafe { state.write(filled) };
        Ok(())
    })
}

/// Gives the `gcscope_mode` alone, for an allocation path.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_mode(
    stats: Option<&gcscope_stats>,
    mode: Option<&mut MaybeUninit<u32>>,
) -> gcscope_status {
    with(stats, |stats| answer(mode, stats.mode().code()))
}

/// Switches the mode if it is `from`, and gives whether it was. Of threads that race, one wins.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_switch_mode(
    stats: Option<&gcscope_stats>,
    from: u32,
    to: u32,
    switched: Option<&mut MaybeUninit<bool>>,
) -> gcscope_status {
    with(stats, |stats| {
        let (from, to) = known(Mode::from_code(from).zip(Mode::from_code(to)))?;
        given(switched)?.write(stats.switch_mode(from, to));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_set_mode_at_gc(
    stats: Option<&gcscope_stats>,
    mode: u32,
) -> gcscope_status {
    apply(stats, Mode::from_code(mode), MarkingStats::set_mode_at_gc)
}

#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_complete_mode(
    stats: Option<&gcscope_stats>,
    mode: u32,
) -> gcscope_status {
    apply(stats, Mode::from_code(mode), MarkingStats::complete_mode)
}

/// Sets the `gcscope_kickoff` reason unless one is set.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_set_kickoff_reason(
    stats: Option<&gcscope_stats>,
    reason: u32,
) -> gcscope_status {
    apply(stats, KickoffReason::from_code(reason), |stats, it| _ = stats.set_kickoff_reason(it))
}

#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_clear_kickoff_reason(
    stats: Option<&gcscope_stats>,
) -> gcscope_status {
    guard(|| given(stats).map(|stats| stats.0.clear_kickoff_reason()))
}

/// Sets the `gcscope_cleaning` reason, over any earlier one.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_set_cleaning_reason(
    stats: Option<&gcscope_stats>,
    reason: u32,
) -> gcscope_status {
    apply(stats, CardCleaningReason::from_code(reason), MarkingStats::set_card_cleaning_reason)
}

#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_add(
    stats: Option<&gcscope_stats>,
    counter: u32,
    amount: u64,
) -> gcscope_status {
    apply(stats, Counter::from_code(counter), |stats, counter| stats.add(counter, amount))
}

#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_count(
    stats: Option<&gcscope_stats>,
    counter: u32,
    count: Option<&mut MaybeUninit<u64>>,
) -> gcscope_status {
    with(stats, |stats| answer(count, stats.count(known(Counter::from_code(counter))?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_set(
    stats: Option<&gcscope_stats>,
    figure: u32,
    value: u64,
) -> gcscope_status {
    apply(stats, Figure::from_code(figure), |stats, figure| stats.set(figure, value))
}

#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_figure(
    stats: Option<&gcscope_stats>,
    figure: u32,
    value: Option<&mut MaybeUninit<u64>>,
) -> gcscope_status {
    with(stats, |stats| answer(value, stats.figure(known(Figure::from_code(figure))?)))
}

/// Says whether an overflow of the work stack has yet to be dealt with. They are counted apart.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_set_overflowed(
    stats: Option<&gcscope_stats>,
    overflowed: bool,
) -> gcscope_status {
    guard(|| given(stats).map(|stats| stats.0.set_overflowed(overflowed)))
}

/// Counts one allocation that owed `due` bytes of tracing and did `paid`.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_record_tax(
    stats: Option<&gcscope_stats>,
    due: u64,
    paid: u64,
) -> gcscope_status {
    guard(|| given(stats).map(|stats| stats.0.record_tax(due, paid)))
}

#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_clear_tax(stats: Option<&gcscope_stats>) -> gcscope_status {
    guard(|| given(stats).map(|stats| stats.0.clear_tax()))
}

/// Clears what belongs to one cycle: the completed modes, the cleaning reason, the threads to scan
/// and every counter but that of overflows.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_stats_reset(stats: Option<&gcscope_stats>) -> gcscope_status {
    guard(|| given(stats).map(|stats| stats.0.reset()))
}

/// Reports the decision to begin marking, with the reason, target and thresholds in `stats`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_marking_begin(
    cycle: *const gcscope_span,
    stats: Option<&gcscope_stats>,
    used: u64,
    capacity: u64,
    spaces: *const gcscope_space_usage,
    count: usize,
) -> gcscope_status {
    with(stats, |stats| {
        // SAFETY: the caller passes a span and an array of `count` spaces, or null.
        unsafe { span::cycle(cycle)?.kickoff(stats, &heap(used, capacity, spaces, count)?) };
        Ok(())
    })
}

/// Reports the `gcscope_ending` of marking, before the phases of the final pause and before
/// `stats` is reset. `abort_reason` is a `gcscope_abort`, and is read only for aborted marking.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_marking_end(
    cycle: *mut gcscope_span,
    stats: Option<&gcscope_stats>,
    ending: u32,
    abort_reason: u32,
) -> gcscope_status {
    let aborted = AbortReason::from_code(abort_reason).map(Ending::Aborted);
    let mut endings = [Ending::Completed, Ending::Halted].into_iter().chain(aborted);
    with(stats, |stats| {
        let ending = known(endings.find(|found| found.code() == ending))?;
        // SAFETY: the caller passes a span or null.
        unsafe { span::cycle_mut(cycle) }?.end_marking(stats, ending);
        Ok(())
    })
}
