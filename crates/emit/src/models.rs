//! Every interleaving of the lock-free parts, explored by loom.

use loom::sync::Arc;
use loom::thread;

use crate::queue::Queue;
use crate::{Counter, Figure, KickoffReason, MarkingStats, Mode};

/// Runs `first` and `second` at once on what `make` returns, and gives `check` their results.
fn race<S: Send + Sync + 'static, A: Send + 'static, B: 'static>(
    make: fn() -> S,
    first: fn(&S) -> A,
    second: fn(&S) -> B,
    check: fn(&S, A, B),
) {
    loom::model(move || {
        let shared = Arc::new(make());
        let other = Arc::clone(&shared);
        let spawned = thread::spawn(move || first(&other));
        let own = second(&shared);
        check(&shared, spawned.join().unwrap(), own);
    });
}

#[test]
fn one_of_two_threads_switches_the_mode() {
    race(
        MarkingStats::new,
        |stats| stats.switch_mode(Mode::Off, Mode::InitRunning),
        |stats| stats.switch_mode(Mode::Off, Mode::FinalCollection),
        |stats, first, second| {
            assert_ne!(first, second);
            assert_eq!(stats.mode(), if first { Mode::InitRunning } else { Mode::FinalCollection });
        },
    );
}

#[test]
fn whoever_sees_a_mode_sees_what_was_set_before_it() {
    race(
        MarkingStats::new,
        |stats| {
            stats.set(Figure::TraceTarget, 7);
            assert!(stats.switch_mode(Mode::Off, Mode::RootTracing));
            stats.add(Counter::ThreadsScanned, 1);
            stats.complete_mode(Mode::RootTracing);
        },
        |stats| {
            assert!(!stats.is_in_progress() || stats.figure(Figure::TraceTarget) == 7);
            let is_complete = stats.is_mode_complete(Mode::RootTracing);
            assert!(!is_complete || stats.count(Counter::ThreadsScanned) == 1);
        },
        |_, (), ()| {},
    );
}

#[test]
fn the_first_kickoff_reason_wins() {
    race(
        MarkingStats::new,
        |stats| (stats.set_kickoff_reason(KickoffReason::Threshold), stats.kickoff_reason()),
        |stats| (stats.set_kickoff_reason(KickoffReason::Language), stats.kickoff_reason()),
        |stats, (first, first_saw), (second, second_saw)| {
            assert_ne!(first, second);
            let winner = if first { KickoffReason::Threshold } else { KickoffReason::Language };
            assert_eq!([first_saw, second_saw, stats.kickoff_reason()], [Some(winner); 3]);
        },
    );
}

#[test]
fn no_update_is_lost() {
    fn work(stats: &MarkingStats, mode: Mode) {
        stats.add(Counter::MutatorTraced, 8);
        stats.record_tax(8, 8);
        stats.complete_mode(mode);
    }
    race(
        MarkingStats::new,
        |stats| work(stats, Mode::RootTracing),
        |stats| work(stats, Mode::FinalCollection),
        |stats, (), ()| {
            assert_eq!((stats.total_traced(), stats.tax_report().total()), (16, 2));
            assert!(stats.is_mode_complete(Mode::RootTracing));
            assert!(stats.is_mode_complete(Mode::FinalCollection));
        },
    );
}

#[test]
fn a_tax_report_is_never_negative_while_it_is_cleared() {
    race(
        MarkingStats::new,
        |stats| {
            stats.record_tax(8, 0);
            stats.clear_tax();
        },
        |stats| stats.tax_report().total(),
        |stats, (), seen| assert!(seen <= 1 && stats.tax_report().total() == 0),
    );
}

#[test]
fn a_reset_spares_an_overflow_that_races_with_it() {
    race(
        MarkingStats::new,
        |stats| stats.add(Counter::Overflows, 1),
        MarkingStats::reset,
        |stats, (), ()| assert_eq!(stats.count(Counter::Overflows), 1),
    );
}

#[test]
fn the_queue_delivers_what_it_accepts_once_and_in_order() {
    race(
        || Queue::new(2),
        |queue| {
            [1, 2].into_iter().filter(|&item| queue.push(item, 0).is_some()).collect::<Vec<_>>()
        },
        |queue| (queue.push(9, 0).is_some(), queue.pop()),
        |queue, accepted, (pushed, early)| {
            let all: Vec<_> = early.into_iter().chain(std::iter::from_fn(|| queue.pop())).collect();
            let (own, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|&item| item == 9);
            assert_eq!((own.len(), others), (usize::from(pushed), accepted));
        },
    );
}
