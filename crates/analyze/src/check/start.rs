//! Whether an input holds the first collections of its run.

use gcscope_model::{Clock, LostStart, Nanos, Pause, PauseKind, SECOND, Space, Trace};

/// Most programs collect for the first time within this long, unless they seldom collect at all.
const START_UP: Nanos = 10 * SECOND;
/// Among this many collections, one is likely to have found eden full.
const TELLING_COLLECTIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    Held,
    /// Nothing tells, or the input is a recording, which covers the stretch that its maker chose.
    Unseen,
    /// The log shows that collections came before its first.
    Lost,
}

impl Start {
    pub(super) fn of(trace: &Trace) -> Self {
        let info = &trace.info;
        let first_id = info.sequence.as_ref().map(|ids| *ids.start());
        if info.started || first_id == Some(0) {
            return Self::Held;
        }
        let uptime = info.span.filter(|_| info.clock == Some(Clock::Uptime)).map(|span| span.start);
        let least_id = trace.cycles.iter().filter_map(|cycle| cycle.id).min();
        let begins_at_once =
            uptime.is_some_and(|at| at < SECOND) && least_id.is_none_or(|id| id.0 <= 1);
        let shown = match info.format.lost_start {
            LostStart::ByHeap => by_heap(trace, uptime),
            LostStart::ByNumber => {
                (first_id.or(least_id.map(|id| id.0.into())) > Some(0)).then_some(Self::Lost)
            }
            LostStart::Unseen => None,
        };
        shown.unwrap_or(if begins_at_once { Self::Held } else { Self::Unseen })
    }
}

/// For a log without GC ids or the JVM's first header, which begins at `uptime`.
fn by_heap(trace: &Trace, uptime: Option<Nanos>) -> Option<Start> {
    // The header is one that a later part of a rotation repeats.
    if trace.info.version.is_some() {
        return Some(Start::Lost);
    }
    if begins_in_cycle(trace) {
        return Some(Start::Lost);
    }
    let starts = trace.pauses.rows().iter().filter_map(|pause| pause.extent.start);
    let longest_silence = starts.clone().zip(starts.skip(1)).map(|(one, next)| next - one).max();
    let is_late = uptime.map(|at| at / 2 > longest_silence.unwrap_or(0));
    let spaces = trace.heap.iter().take(1).flat_map(|(_, spaces)| spaces);
    let used = |space| spaces.clone().find(|it| it.space == space).map(|it| it.before > 0);
    // Only a collection fills the survivor space. Large arrays can also go straight to the old one.
    match (used(Space::Survivor), used(Space::Old)) {
        (Some(false), _) | (None, Some(false)) => Some(Start::Held),
        (Some(true), _) => Some(Start::Lost),
        (None, Some(true)) => (is_late != Some(false)).then_some(Start::Lost),
        (None, None) => (is_late == Some(true) && uptime > Some(START_UP) || begins_full(trace))
            .then_some(Start::Lost),
    }
}

/// Whether a later pause of a concurrent cycle comes before any that begins one.
fn begins_in_cycle(trace: &Trace) -> bool {
    let is_later = |pause: Pause| match pause.kind {
        PauseKind::InitialMark | PauseKind::Other => Some(false),
        PauseKind::FinalMark | PauseKind::Cleanup | PauseKind::Mixed => Some(true),
        _ => trace.text(pause.label).contains("initial-mark").then_some(false),
    };
    trace.pauses.rows().iter().find_map(is_later) == Some(true)
}

/// A run's first collection finds one eden's worth in the heap, which is about what the program
/// allocates between any two later ones.
fn begins_full(trace: &Trace) -> bool {
    let samples = || trace.heap.iter().map(|(sample, _)| sample);
    let gains =
        samples().zip(samples().skip(1)).map(|(one, next)| next.before.saturating_sub(one.after));
    samples().nth(TELLING_COLLECTIONS).is_some()
        && samples().next().map(|first| first.before / 2) > gains.max()
}
