//! A JVM that exists only as a formula, on a clock of its own.

use std::convert::Infallible;

use gcscope::analysis::tune::{
    Bench, Conclusion, Ending, Failure, Goal, Observed, Settings, Trial, Tuning, tune,
};
use gcscope::model::sizing::CommandLine;
use gcscope::model::{Change, Nanos, SECOND};
use gcscope::{Document, Format, Options, Style};

use crate::support::sample_path;

const MIB: u64 = 1 << 20;
const LIVE: u64 = 100;

struct Fake {
    given: Observed,
    /// The seconds that a collector takes in a heap of so many MiB.
    seconds: fn(&str, u64) -> Result<f64, Failure>,
    /// Each run is longer or shorter by up to this share.
    noise: f64,
    seed: u64,
    now: Nanos,
    runs: usize,
    stops_after: usize,
}

impl Fake {
    fn new(flags: &str, seconds: fn(&str, u64) -> Result<f64, Failure>) -> Self {
        let loaded = gcscope::open([sample_path("g1.log")]).load();
        let mut given = Observed::of(&gcscope::analyze(&loaded, &Options::default()).runs).unwrap();
        given.info.flags = flags.split(' ').map(str::to_owned).collect();
        (given.live, given.advice, given.is_exhausted) = (Some(LIVE * MIB), Vec::new(), false);
        (given.pause_total, given.gc_cpu) = (Some(SECOND / 10), None);
        Self { given, seconds, noise: 0.02, seed: 1, now: 0, runs: 0, stops_after: usize::MAX }
    }

    /// The collector and the heap that the command has after `change`.
    fn settings(&self, change: &Change) -> (String, u64) {
        let words = ["java"].into_iter().chain(self.given.info.flags.iter().map(String::as_str));
        let mut line =
            CommandLine::new(words.chain(["Main"]).map(Into::into).collect(), Default::default());
        self.given.info.vm.sizer().unwrap().apply(change, &mut line).unwrap();
        let values = |prefix| {
            Vec::from_iter(line.words.iter().filter_map(|it| it.to_str()?.strip_prefix(prefix)))
        };
        let ([collector], [heap]) = (&values("-XX:+Use")[..], &values("-Xmx")[..]) else {
            panic!("{line:?}")
        };
        let (number, unit) = heap.split_at(heap.len() - 1);
        (collector.to_string(), number.parse::<u64>().unwrap() * if unit == "g" { 1024 } else { 1 })
    }

    fn tune(&mut self, change: impl FnOnce(&mut Settings)) -> Tuning {
        let mut settings = Settings::default();
        change(&mut settings);
        let Ok(tuning) = tune(self, &settings);
        assert!(self.runs <= settings.max_runs() && self.now <= settings.time_limit);
        tuning
    }
}

impl Bench for Fake {
    type Error = Infallible;

    fn run(&mut self, change: &Change, limit: Nanos) -> Result<Option<Trial>, Infallible> {
        if self.runs == self.stops_after {
            return Ok(None);
        }
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let noise = 1.0 + self.noise * ((self.seed >> 40) as f64 / f64::from(1 << 23) - 1.0);
        let (collector, heap) = self.settings(change);
        let (wall, failure) =
            match (self.seconds)(&collector, heap).map(|it| (it * noise * 1e9) as Nanos) {
                Ok(wall) if wall > limit => (limit, Some(Failure::TimedOut)),
                Ok(wall) => (wall, None),
                Err(failure) => (limit.min(SECOND), Some(failure)),
            };
        (self.now, self.runs) = (self.now + wall, self.runs + 1);
        let (observed, peak_resident) = (Some(self.given.clone()), Some((heap + 50) * MIB));
        Ok(Some(Trial { wall, cpu: Some(wall), peak_resident, failure, observed }))
    }

    fn can_apply(&self, _: &Change, _: &Observed) -> bool {
        true
    }

    fn elapsed(&self) -> Nanos {
        self.now
    }
}

/// Parallel is the fastest, and G1 crashes in the largest heaps.
fn usual(collector: &str, heap: u64) -> Result<f64, Failure> {
    let tax = match collector {
        _ if heap < 120 => return Err(Failure::OutOfMemory),
        "G1GC" if heap > 2000 => {
            return Err(Failure::Crashed {
                status: "status 1".to_owned(),
                last_line: String::new(),
            });
        }
        "ParallelGC" => 1.0,
        _ => 1.3,
    };
    Ok(4.0 * tax + 200.0 / (heap - LIVE) as f64)
}

const BAD: &str = "-XX:+UseSerialGC -Xmx128m -Xmn4m -Xss1m";

#[test]
fn it_comes_near_the_best_settings_and_takes_off_the_bad_ones() {
    let mut fake = Fake::new(BAD, usual);
    let tuning = fake.tune(|_| {});
    let best = &tuning.recommended().unwrap().change;
    let (collector, heap) = fake.settings(best);
    assert!(usual(&collector, heap).unwrap() < 4.4, "{best:?}");
    assert_eq!(best.remove, ["-XX:+UseSerialGC", "-Xmn4m", "-Xmx128m"]);
    assert!(tuning.candidates[0].lower_bound.wall.unwrap() > 1.5);
    for format in [Format::Text, Format::Json, Format::Markdown, Format::Html] {
        let mut text = Vec::new();
        tuning.write(format, Style::default(), &mut text).unwrap();
        assert!(String::from_utf8(text).unwrap().contains("UseParallelGC"));
    }
}

#[test]
fn noise_is_hardly_ever_taken_for_a_gain() {
    let mut fake = Fake::new(BAD, |_, _| Ok(2.0));
    let mut claims_gain = |seed| {
        (fake.noise, fake.seed, fake.now, fake.runs) = (0.2, seed, 0, 0);
        fake.tune(|_| {}).recommended().is_some()
    };
    let claims = (0..200).filter(|&seed| claims_gain(seed)).count();
    assert!(claims <= 8, "{claims}");
}

#[test]
fn a_command_that_runs_out_of_memory_or_hangs_gets_settings_that_work() {
    let hangs = |collector: &str, heap| if heap < 200 { Ok(1e6) } else { usual(collector, heap) };
    for mut fake in [Fake::new("-XX:+UseG1GC -Xmx64m", usual), Fake::new(BAD, hangs)] {
        let tuning = fake.tune(|_| {});
        assert!(matches!(tuning.conclusion, Conclusion::Works(_)));
        assert_eq!(tuning.recommended().unwrap().failure(), None);
    }
}

#[test]
fn a_command_that_always_crashes_is_soon_left_alone() {
    let mut fake = Fake::new(BAD, |_, _| {
        Err(Failure::Crashed { status: "status 1".to_owned(), last_line: String::new() })
    });
    assert_eq!((fake.tune(|_| {}).conclusion, fake.runs), (Conclusion::AllFailed, 3));
}

#[test]
fn it_keeps_to_the_time_and_the_memory_that_it_is_given() {
    for seconds in [1, 20, 45, 100] {
        let tuning = Fake::new(BAD, usual).tune(|it| it.time_limit = seconds * SECOND);
        assert!(seconds == 1 || tuning.ending == Ending::TimeLimit);
        assert!(seconds < 100 || tuning.recommended().is_some());
    }
    let tuning = Fake::new(BAD, usual).tune(|it| it.max_memory = 600 * MIB);
    assert!(tuning.candidates.iter().all(|it| it.peak_resident() < Some(600 * MIB)));
    assert!(tuning.recommended().is_some());
}

#[test]
fn an_interruption_keeps_what_was_measured_and_claims_nothing() {
    let mut fake = Fake { stops_after: 4, ..Fake::new(BAD, usual) };
    let tuning = fake.tune(|_| {});
    assert_eq!((tuning.ending, tuning.candidates.len()), (Ending::Interrupted, 4));
    assert!(matches!(tuning.conclusion, Conclusion::Unsure(_)));
}

#[test]
fn memory_is_saved_only_at_about_the_same_speed() {
    let mut fake = Fake::new("-XX:+UseParallelGC -Xmx4g", usual);
    let tuning = fake.tune(|it| it.goal = Goal::Memory);
    let (collector, heap) = fake.settings(&tuning.recommended().unwrap().change);
    assert!(heap <= 1024 && usual(&collector, heap).unwrap() < 4.6, "{collector} {heap}");
}

#[test]
fn the_minimum_heap_is_found_and_not_recommended() {
    let mut fake = Fake::new("-XX:+UseG1GC -Xmx200m", usual);
    let tuning = fake.tune(|it| (it.finds_min_heap, it.time_limit) = (true, 900 * SECOND));
    let found = tuning.min_heap.unwrap();
    assert!((120 * MIB..=128 * MIB).contains(&found.finished) && found.failed < Some(120 * MIB));
    assert!(fake.settings(&tuning.recommended().unwrap().change).1 > 200);
}

#[test]
fn a_script_gets_its_options_through_a_variable() {
    let fake = Fake::new(BAD, usual);
    let mut line = CommandLine::new(vec!["./start.sh".into()], Default::default());
    let change = Change::setting("-XX:+UseG1GC -Xmx1g").removing(["-XX:+UseSerialGC", "-Xmx128m"]);
    fake.given.info.vm.sizer().unwrap().apply(&change, &mut line).unwrap();
    assert_eq!(line.variable("_JAVA_OPTIONS"), "-XX:-UseSerialGC -XX:+UseG1GC -Xmx1g");
}
