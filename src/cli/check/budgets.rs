//! Budgets as they are typed.

use clap::Args;
use gcscope::analysis::Severity;
use gcscope::analysis::check::Budget;
use gcscope::model::{Nanos, PauseGoal};

use crate::values;

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Budgets")]
pub(super) struct Budgets {
    /// The longest that a pause may take, such as 200ms
    #[arg(long, value_name = "D", value_parser = values::length)]
    max_pause: Option<Nanos>,

    /// The longest that the median pause may take
    #[arg(long, value_name = "D", value_parser = values::length)]
    max_p50: Option<Nanos>,

    /// The same for the 90th percentile
    #[arg(long, value_name = "D", value_parser = values::length)]
    max_p90: Option<Nanos>,

    /// The same for the 95th
    #[arg(long, value_name = "D", value_parser = values::length)]
    max_p95: Option<Nanos>,

    /// The same for the 99th
    #[arg(long, value_name = "D", value_parser = values::length)]
    max_p99: Option<Nanos>,

    /// The same for the 99.9th
    #[arg(long, value_name = "D", value_parser = values::length)]
    max_p999: Option<Nanos>,

    /// The most of the run that may be pause, as 5% or 0.05
    #[arg(long, value_name = "SHARE", value_parser = overhead)]
    max_overhead: Option<f64>,

    /// The least of any window that the program must run, as in 0.8@100ms; may be repeated
    #[arg(long, value_name = "SHARE@WINDOW", value_parser = mmu, value_delimiter = ',')]
    min_mmu: Vec<(f64, Nanos)>,

    /// Allow MAX of pause in any SLICE, as in 20ms/100ms; may be repeated
    #[arg(long, value_name = "MAX/SLICE", value_parser = pause_goal, value_delimiter = ',')]
    pause_goal: Vec<PauseGoal>,

    /// The longest that a thread may stall waiting for the collector
    #[arg(long, value_name = "D", value_parser = values::length)]
    max_stall: Option<Nanos>,

    /// The most stalls that there may be
    #[arg(long, value_name = "N", value_parser = count)]
    max_stalls: Option<u64>,

    /// The most of the process's CPU time that GC may use, as 25% or 0.25
    #[arg(long, value_name = "SHARE", value_parser = overhead)]
    max_gc_cpu: Option<f64>,

    /// How many processors GC may keep busy on average, such as 0.5
    #[arg(long, value_name = "N", value_parser = cores)]
    max_gc_cores: Option<f64>,

    /// Fail on a finding of this severity or worse: note, warning or critical
    #[arg(long, value_name = "SEVERITY", value_parser = severity)]
    fail_on: Option<Severity>,
}

impl Budgets {
    /// The names of the options, and of the keys of a file.
    pub(super) const NAMES: &str = "max-pause, max-p50, max-p90, max-p95, max-p99, max-p999, \
        max-overhead, min-mmu, pause-goal, max-stall, max-stalls, max-gc-cpu, max-gc-cores, fail-on";

    /// Takes `text` as the option called `name` would. `None` if there is no such option.
    pub(super) fn set(&mut self, name: &str, text: &str) -> Option<Result<(), String>> {
        let length = |limit: &mut _| values::length(text).map(|length| *limit = Some(length));
        Some(match name {
            "max-pause" => length(&mut self.max_pause),
            "max-p50" => length(&mut self.max_p50),
            "max-p90" => length(&mut self.max_p90),
            "max-p95" => length(&mut self.max_p95),
            "max-p99" => length(&mut self.max_p99),
            "max-p999" => length(&mut self.max_p999),
            "max-overhead" => overhead(text).map(|share| self.max_overhead = Some(share)),
            "min-mmu" => mmu(text).map(|mmu| self.min_mmu.push(mmu)),
            "pause-goal" => pause_goal(text).map(|goal| self.pause_goal.push(goal)),
            "max-stall" => length(&mut self.max_stall),
            "max-stalls" => count(text).map(|count| self.max_stalls = Some(count)),
            "max-gc-cpu" => overhead(text).map(|share| self.max_gc_cpu = Some(share)),
            "max-gc-cores" => cores(text).map(|cores| self.max_gc_cores = Some(cores)),
            "fail-on" => severity(text).map(|severity| self.fail_on = Some(severity)),
            _ => return None,
        })
    }

    /// These, with `other`'s in the place of each option that is not given.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            max_pause: self.max_pause.or(other.max_pause),
            max_p50: self.max_p50.or(other.max_p50),
            max_p90: self.max_p90.or(other.max_p90),
            max_p95: self.max_p95.or(other.max_p95),
            max_p99: self.max_p99.or(other.max_p99),
            max_p999: self.max_p999.or(other.max_p999),
            max_overhead: self.max_overhead.or(other.max_overhead),
            min_mmu: replace_by(self.min_mmu, other.min_mmu, |&(_, window)| window),
            pause_goal: replace_by(self.pause_goal, other.pause_goal, |goal| goal.slice),
            max_stall: self.max_stall.or(other.max_stall),
            max_stalls: self.max_stalls.or(other.max_stalls),
            max_gc_cpu: self.max_gc_cpu.or(other.max_gc_cpu),
            max_gc_cores: self.max_gc_cores.or(other.max_gc_cores),
            fail_on: self.fail_on.or(other.fail_on),
        }
    }

    pub(super) fn list(&self) -> Vec<Budget> {
        let percentiles = [
            (500, self.max_p50),
            (900, self.max_p90),
            (950, self.max_p95),
            (990, self.max_p99),
            (999, self.max_p999),
        ];
        let percentiles =
            percentiles.map(|(share, limit)| Some(Budget::MaxPercentile(share, limit?)));
        (self.max_pause.map(Budget::MaxPause).into_iter())
            .chain(percentiles.into_iter().flatten())
            .chain(self.max_overhead.map(Budget::MaxOverhead))
            .chain(self.min_mmu.iter().map(|&(least, window)| Budget::MinMmu(least, window)))
            .chain(self.pause_goal.iter().copied().map(Budget::PauseGoal))
            .chain(self.max_stall.map(Budget::MaxStall))
            .chain(self.max_stalls.map(Budget::MaxStalls))
            .chain(self.max_gc_cpu.map(Budget::MaxGcCpu))
            .chain(self.max_gc_cores.map(Budget::MaxGcCores))
            .chain(self.fail_on.map(Budget::FailOn))
            .collect()
    }
}

/// A flag replaces only the file's budget for the same window, so that none is dropped unawares.
fn replace_by<T>(flags: Vec<T>, mut file: Vec<T>, window: impl Fn(&T) -> Nanos) -> Vec<T> {
    file.retain(|kept| flags.iter().all(|flag| window(flag) != window(kept)));
    file.extend(flags);
    file
}

/// A bare `1` is more likely meant as one percent than as a budget that nothing can break.
fn overhead(text: &str) -> Result<f64, String> {
    match values::share(text)? {
        1.0.. if !text.contains('%') => {
            Err("that allows any overhead; one percent is 1%".to_owned())
        }
        share => Ok(share),
    }
}

fn pause_goal(text: &str) -> Result<PauseGoal, String> {
    Some(values::pause_goal(text)?).filter(|goal| goal.max < goal.slice).ok_or_else(|| {
        "that allows any pause, however long; MAX must be shorter than SLICE".to_owned()
    })
}

fn mmu(text: &str) -> Result<(f64, Nanos), String> {
    let (share, window) = text.split_once('@').ok_or("expected SHARE@WINDOW, such as 0.8@100ms")?;
    Ok((values::share(share)?, values::length(window)?))
}

fn count(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| "expected a whole number, such as 0".to_owned())
}

fn cores(text: &str) -> Result<f64, String> {
    let cores = text.parse().ok().filter(|cores| (0.0..f64::INFINITY).contains(cores));
    cores.ok_or_else(|| "expected a number of processors, such as 0.5".to_owned())
}

fn severity(text: &str) -> Result<Severity, String> {
    let found = Severity::ALL.iter().find(|severity| severity.name() == text);
    found.copied().ok_or_else(|| "expected note, warning or critical".to_owned())
}
