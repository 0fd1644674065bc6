//! How often `compare` is right, over seeded logs that go through the reader and the analysis.

use std::fmt::Write;

use gcscope_analyze::check::Outcome;
use gcscope_analyze::compare::{Comparison, Metric, Settings, Verdict, compare};
use gcscope_analyze::{Options, Report, analyze};
use gcscope_model::Trace;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::*;

const TRIALS: usize = 200;
/// Each trial draws its runs from this many, which keeps the test quick.
const POOL: usize = 60;

pub(crate) struct Dice(TestRng);

impl Dice {
    pub(crate) fn new(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    /// A factor around 1 whose logarithm is normal with this deviation.
    fn factor(&mut self, deviation: f64) -> f64 {
        let (radius, turn): (f64, f64) = (1.0 - self.0.random::<f64>(), self.0.random());
        (deviation * (-2.0 * radius.ln()).sqrt() * (std::f64::consts::TAU * turn).cos()).exp()
    }
}

/// A program under the serial collector.
#[derive(Clone, Copy)]
pub(crate) struct Program {
    pub(crate) pauses: u32,
    pub(crate) pause_ms: f64,
    /// How much whole runs differ in pause length, pace and live set, each on its own.
    pub(crate) between_runs: f64,
    /// How much each pause differs from the one before.
    pub(crate) within_run: f64,
    /// How much of that difference the next pause keeps.
    pub(crate) memory: f64,
}

pub(crate) const PROGRAM: Program =
    Program { pauses: 120, pause_ms: 10.0, between_runs: 0.03, within_run: 0.03, memory: 0.5 };

impl Program {
    pub(crate) fn log(self, dice: &mut Dice) -> String {
        let [length, pace, live] = [(); 3].map(|()| dice.factor(self.between_runs));
        let (mut log, mut now, mut mood) =
            ("[0.000s][info][gc] Using Serial\n".to_owned(), 0.0, 1.0_f64);
        for id in 0..self.pauses {
            mood = mood.powf(self.memory) * dice.factor(self.within_run);
            let (kind, scale) = if id % 20 == 19 { ("Full", 3.0) } else { ("Young", 1.0) };
            let (ms, after) = (self.pause_ms * length * mood * scale, (400.0 * live) as u32);
            now += 0.5 * pace * dice.factor(0.05) + ms / 1000.0;
            let (before, seconds) = (after + 500, ms / 1000.0);
            writeln!(
                log,
                "[{now:.3}s][info][gc] GC({id}) Pause {kind} (Allocation Failure) {before}M->{after}M(4000M) {ms:.3}ms\n\
                 [{now:.3}s][info][gc,cpu] GC({id}) User={seconds:.3}s Sys=0.00s Real={seconds:.3}s"
            )
            .unwrap();
        }
        log
    }

    fn pool(self, dice: &mut Dice) -> Vec<Trace> {
        (0..POOL).map(|_| only(decode(self.log(dice)))).collect()
    }
}

/// For each of `questions`, the share of trials with `runs` on the two sides in which it holds.
fn rates<const N: usize>(
    [base, new]: [Program; 2],
    runs: [usize; 2],
    questions: [fn(&Comparison<'_>) -> bool; N],
) -> [f64; N] {
    let mut dice = Dice::new(1);
    let traces = [base.pool(&mut dice), new.pool(&mut dice)];
    let mut pools = traces.each_ref().map(|pool| -> Vec<Report<'_>> {
        pool.iter().map(|trace| analyze(trace, &Options::default()).unwrap()).collect()
    });
    let mut hits = [0; N];
    for _ in 0..TRIALS {
        for (pool, count) in pools.iter_mut().zip(runs) {
            (0..count).for_each(|drawn| pool.swap(drawn, dice.0.random_range(drawn..POOL)));
        }
        let found =
            compare(&pools[0][..runs[0]], &pools[1][..runs[1]], &Settings::default(), Vec::new());
        hits.iter_mut()
            .zip(questions)
            .for_each(|(hits, holds)| *hits += usize::from(holds(&found)));
    }
    let rates = hits.map(|hits| hits as f64 / TRIALS as f64);
    println!("{runs:?} runs: {rates:?}");
    rates
}

fn fails(found: &Comparison<'_>) -> bool {
    found.outcome == Outcome::Fail
}

fn passes(found: &Comparison<'_>) -> bool {
    found.outcome == Outcome::Pass
}

fn longer_by(share: f64) -> Program {
    Program { pause_ms: PROGRAM.pause_ms * (1.0 + share), ..PROGRAM }
}

#[test]
fn five_runs_with_3_percent_noise_seldom_raise_a_false_alarm() {
    let has_every_metric = |found: &Comparison<'_>| {
        found.rows.iter().filter(|row| row.interval.is_some()).count() == 11
    };
    let [alarms, passed, whole] =
        rates([Program { pauses: 500, ..PROGRAM }; 2], [5, 5], [fails, passes, has_every_metric]);
    assert!(alarms <= 0.05 && passed >= 0.95 && whole == 1.0);
}

#[test]
fn five_runs_catch_pauses_that_are_40_percent_longer() {
    let holds_the_truth = |found: &Comparison<'_>| {
        let median = found.rows.iter().find(|row| row.metric == Metric::Percentile(500)).unwrap();
        median.interval.is_some_and(|(low, high)| (low..=high).contains(&0.4))
    };
    let [caught, covered] = rates([PROGRAM, longer_by(0.4)], [5, 5], [fails, holds_the_truth]);
    assert!(caught >= 0.99 && covered >= 0.9);
}

/// The threshold no longer hides the noise, so only the correction across metrics does.
#[test]
fn false_alarms_stay_rare_on_a_noisy_machine() {
    let noisy = Program { between_runs: 0.25, within_run: 0.2, ..PROGRAM };
    for runs in [[5, 5], [8, 1]] {
        assert!(rates([noisy; 2], runs, [fails])[0] <= 0.05);
    }
}

#[test]
fn a_longer_run_is_not_worse_for_its_length() {
    let short = Program { pauses: 60, within_run: 0.3, ..PROGRAM };
    assert!(rates([short, Program { pauses: 300, ..short }], [8, 8], [fails])[0] <= 0.05);
}

#[test]
fn single_runs_show_a_gross_regression_but_do_not_take_a_mood_for_one() {
    assert!(rates([PROGRAM, longer_by(0.4)], [1, 1], [fails])[0] >= 0.9);
    let moody = Program { within_run: 0.1, memory: 0.95, ..PROGRAM };
    let any_change = |found: &Comparison<'_>| {
        found.rows.iter().any(|row| matches!(row.verdict, Verdict::Worse | Verdict::Better))
    };
    assert!(rates([moody; 2], [1, 1], [any_change])[0] <= 0.05);
}
