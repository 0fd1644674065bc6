//! The MMU tracker against gcscope's analysis, and against counting.

use std::time::Duration;

use gcscope_analyze::{Options, analyze};
use gcscope_emit::MmuTracker;
use gcscope_model::{
    Coverage, Extent, Format, Interval, Pause, PauseGoal, PauseKind, Position, Record, RunInfo,
    Signal, Sink, TraceBuilder,
};
use proptest::prelude::*;

use crate::support::{only, seeded};

fn pauses() -> impl Strategy<Value = Vec<(u64, u64)>> {
    prop::collection::vec((0..30_u64, 1..20_u64), 1..30).prop_map(|steps| {
        let place = |now: &mut u64, (wait, length)| {
            *now += wait + length;
            Some((*now - length, *now))
        };
        steps.into_iter().scan(0, place).collect()
    })
}

fn tracker(max: u64, slice: u64, capacity: usize) -> MmuTracker {
    MmuTracker::with_capacity(Duration::from_nanos(max), Duration::from_nanos(slice), capacity)
        .unwrap()
}

fn counted(pauses: &[(u64, u64)], now: u64, slice: u64) -> u64 {
    let is_paused = |time: &u64| pauses.iter().any(|&(start, end)| (start..end).contains(time));
    (now.saturating_sub(slice)..now).filter(is_paused).count() as u64
}

/// How many slices gcscope finds over the goal, and the most pause in one.
fn analysed(pauses: &[(u64, u64)], max: u64, slice: u64) -> (u64, u64) {
    let (mut builder, mut info) = (TraceBuilder::default(), RunInfo::new(Format::CAPTURE));
    info.span = Some(Interval::new(0, 2000));
    info.pause_goal = PauseGoal::new(max as i64, slice as i64);
    info.coverage.set(Signal::Pauses, Coverage::Complete);
    info.coverage.set(Signal::Timestamps, Coverage::Complete);
    let (run, name) = (builder.begin_run(&info), builder.intern(b"pause"));
    for &(start, end) in pauses {
        let extent = Extent::starting_at(Some(start as i64), (end - start) as i64);
        builder.push(
            run,
            Record::Pause(Pause::new(extent, PauseKind::Young, name, Position::line(name, 1)), &[]),
        );
    }
    let trace = only(builder.finish());
    let used = analyze(&trace, &Options::default()).unwrap().goal.unwrap().all_pauses.unwrap();
    (used.violations, used.worst as u64)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn its_reports_agree_with_the_analysis(pauses in pauses(), max in 1..40_u64, spare in 0..80_u64) {
        let mut tracker = tracker(max, max + spare, 64);
        let paused: Vec<_> = pauses.iter().map(|&(start, end)| tracker.add_pause(start, end).paused).collect();
        let misses = paused.iter().filter(|&&paused| paused > max).count() as u64;
        prop_assert_eq!((misses, *paused.iter().max().unwrap()), analysed(&pauses, max, max + spare));
    }

    #[test]
    fn a_full_ring_errs_toward_more(pauses in pauses(), capacity in 1..4_usize, slice in 20..200_u64) {
        let (mut small, mut large) = (tracker(20, slice, capacity), tracker(20, slice, 64));
        for &(start, end) in &pauses {
            let truth = counted(&pauses, end, slice);
            prop_assert_eq!(large.add_pause(start, end).paused, truth);
            prop_assert!((truth..=slice).contains(&small.add_pause(start, end).paused));
            let length = Duration::from_nanos(5);
            prop_assert!(small.paused_in_slice(end + 9) >= large.paused_in_slice(end + 9));
            prop_assert!(small.delay(end, length) >= large.delay(end, length));
        }
    }

    #[test]
    fn the_delay_is_the_least_that_meets_the_goal(
        pauses in pauses(),
        (max, spare) in (1..40_u64, 0..80_u64),
        (idle, length) in (0..20_u64, 0..60_u64),
    ) {
        let (slice, now) = (max + spare, pauses.last().unwrap().1 + idle);
        let mut tracker = tracker(max, slice, 64);
        pauses.iter().for_each(|&(start, end)| _ = tracker.add_pause(start, end));
        let fits = |delay: &u64| {
            let next = (now + delay, now + delay + length.min(max));
            counted(&[&pauses[..], &[next]].concat(), next.1, slice) <= max
        };
        let least = Duration::from_nanos((0..).find(fits).unwrap());
        prop_assert_eq!(tracker.delay(now, Duration::from_nanos(length)), least);
    }
}
