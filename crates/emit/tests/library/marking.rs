//! The statistics mean what OMR's do.

use gcscope_emit::{CardCleaningReason, Counter, Figure, KickoffReason, MarkingStats, Mode};

fn modes() -> impl Iterator<Item = Mode> {
    (0..40).filter_map(Mode::from_code)
}

#[test]
fn modes_have_omrs_numbers_names_and_order() {
    assert!(modes().map(Mode::code).eq(1..=31));
    assert!(modes().is_sorted());
    assert_eq!(Mode::language(23).unwrap().code(), 27);
    assert_eq!((Mode::language(0), Mode::language(24)), (None, None));
    assert_eq!(Mode::language(2).unwrap().to_string(), "root tracing + 2");
}

#[test]
fn a_switch_needs_the_right_mode_and_no_particular_order() {
    let stats = MarkingStats::new();
    assert!(!stats.switch_mode(Mode::TraceOnly, Mode::Exhausted) && !stats.is_in_progress());
    assert!(stats.switch_mode(Mode::Off, Mode::Exhausted) && stats.is_in_progress());
    assert!(stats.switch_mode(Mode::Exhausted, Mode::InitRunning));
    assert_eq!((stats.mode(), stats.mode_at_gc()), (Mode::InitRunning, Mode::Off));
}

#[test]
fn completing_a_mode_completes_that_mode_alone() {
    for mode in modes() {
        let stats = MarkingStats::new();
        stats.complete_mode(mode);
        assert!(modes().filter(|&other| stats.is_mode_complete(other)).eq([mode]));
    }
}

#[test]
fn the_first_kickoff_reason_wins_and_the_last_for_cleaning_cards() {
    let stats = MarkingStats::new();
    assert!(stats.set_kickoff_reason(KickoffReason::OldSpaceLow));
    assert!(!stats.set_kickoff_reason(KickoffReason::Threshold));
    assert_eq!(stats.kickoff_reason(), Some(KickoffReason::OldSpaceLow));
    stats.clear_kickoff_reason();
    assert!(stats.set_kickoff_reason(KickoffReason::Threshold));
    stats.set_card_cleaning_reason(CardCleaningReason::Threshold);
    stats.set_card_cleaning_reason(CardCleaningReason::TracingCompleted);
    assert_eq!(stats.card_cleaning_reason(), Some(CardCleaningReason::TracingCompleted));
}

#[test]
fn tax_falls_into_buckets_by_quarters_rounded_down() {
    let cases = [
        (100, 0, 0),
        (0, 0, 0),
        (100, 1, 1),
        (100, 25, 1),
        (100, 26, 2),
        (100, 50, 2),
        (100, 75, 3),
        (100, 76, 4),
        (100, 900, 4),
        (0, 1, 4),
        (3, 1, 2),
        (7, 5, 3),
        (7, 6, 4),
        (u64::MAX, u64::MAX / 2, 2),
    ];
    let stats = MarkingStats::new();
    for (due, paid, bucket) in cases {
        stats.clear_tax();
        stats.record_tax(due, paid);
        let expected: [u64; 5] = std::array::from_fn(|index| u64::from(index == bucket));
        assert_eq!(stats.tax_report().buckets, expected, "{paid} of {due}");
    }
    let report = "1 taxed allocations; paid 0%: 0, 25%: 0, 50%: 1, 75%: 0, 100%+: 0";
    assert_eq!(stats.tax_report().to_string(), report);
}

#[test]
fn totals_leave_out_the_final_pause_and_a_reset_clears_one_cycle() {
    let stats = MarkingStats::new();
    let (counters, figures) =
        ((1..).map_while(Counter::from_code), (1..).map_while(Figure::from_code));
    counters.clone().for_each(|counter| stats.add(counter, 1 << counter.code()));
    figures.clone().for_each(|figure| stats.set(figure, 7));
    assert!(stats.switch_mode(Mode::Off, Mode::TraceOnly));
    stats.set_mode_at_gc(Mode::CleanTrace);
    stats.complete_mode(Mode::RootTracing);
    stats.set_kickoff_reason(KickoffReason::Language);
    stats.set_card_cleaning_reason(CardCleaningReason::Threshold);
    stats.set_overflowed(true);
    stats.record_tax(1, 1);
    assert_eq!(
        [stats.mutators_traced(), stats.helpers_traced(), stats.total_traced()],
        [6, 24, 30]
    );

    stats.reset();
    assert!(counters.filter(|&counter| stats.count(counter) > 0).eq([Counter::Overflows]));
    assert!(figures.filter(|&figure| stats.figure(figure) != 7).eq([Figure::ThreadsToScan]));
    assert!(!stats.is_mode_complete(Mode::RootTracing) && stats.card_cleaning_reason().is_none());
    assert_eq!((stats.mode(), stats.mode_at_gc()), (Mode::TraceOnly, Mode::CleanTrace));
    assert_eq!(stats.kickoff_reason(), Some(KickoffReason::Language));
    assert!(stats.has_overflowed() && stats.tax_report().total() == 1);
}
