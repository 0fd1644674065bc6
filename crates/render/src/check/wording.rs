//! Budgets, measured values and doubts in words.

use gcscope_analyze::check::{Budget, Doubt, Figure, Judgement};
use gcscope_model::{Coverage, Signal, Trace};

use crate::summary::words;
use crate::units::{
    self, chosen_percent, cores, count, counted, duration, percent, percentile, setting,
};

/// What `budget` limits, and its limit.
pub(super) fn budget(budget: Budget) -> (String, String) {
    let at_most = |limit: String| format!("at most {limit}");
    match budget {
        Budget::MaxPause(limit) => ("longest pause".into(), at_most(setting(limit))),
        Budget::MaxPercentile(share, limit) => {
            (format!("{} pause", percentile(share)), at_most(setting(limit)))
        }
        Budget::MaxOverhead(limit) => ("overhead".into(), at_most(chosen_percent(limit))),
        Budget::MinMmu(least, window) => {
            (format!("MMU at {}", setting(window)), format!("at least {}", chosen_percent(least)))
        }
        Budget::PauseGoal(goal) => {
            (format!("pause in any {}", setting(goal.slice)), at_most(setting(goal.max)))
        }
        Budget::MaxStall(limit) => ("longest stall".into(), at_most(setting(limit))),
        Budget::MaxStalls(limit) => ("stalls".into(), at_most(count(limit))),
        Budget::MaxGcCpu(limit) => ("GC's share of CPU".into(), at_most(chosen_percent(limit))),
        Budget::MaxGcCores(limit) => ("GC CPU".into(), at_most(format!("{limit} cores"))),
        Budget::FailOn(severity) => {
            (format!("findings from {} up", severity.name()), "none".into())
        }
        _ => ("budget".into(), String::new()),
    }
}

/// With more digits where rounding would make it look like its limit.
pub(super) fn measured(judgement: &Judgement) -> String {
    let rounded = |figure| match figure {
        Figure::Duration(nanos) => duration(nanos),
        Figure::Share(share) => percent(share),
        Figure::Cores(number) => cores(number),
        Figure::Count(number) => count(number),
    };
    let Some(figure) = judgement.measured else { return "unknown".to_owned() };
    let is_close =
        judgement.budget.limit() != figure && rounded(judgement.budget.limit()) == rounded(figure);
    let text = match figure {
        Figure::Duration(nanos) if is_close => setting(nanos),
        Figure::Share(share) if is_close => chosen_percent(share),
        Figure::Cores(number) if is_close => format!("{number:.6} cores"),
        _ => rounded(figure),
    };
    match judgement.budget {
        _ if !judgement.approximate => text,
        Budget::MinMmu(..) => format!("{text} or less"),
        Budget::PauseGoal(_) | Budget::MaxGcCores(_) => format!("{text} or more"),
        _ => format!("about {text}"),
    }
}

pub(super) fn doubt(trace: &Trace, doubt: &Doubt) -> String {
    match doubt {
        Doubt::Incomplete(signal) => incomplete(trace, *signal),
        Doubt::Batched => {
            "the log gives most pauses only in sums, which leave this open".to_owned()
        }
        Doubt::Damage(kind, position) => {
            format!(
                "damage could hide a breach, or account for one ({} at {})",
                kind.name(),
                units::position(trace, *position)
            )
        }
        Doubt::Gap(gap) => {
            format!(
                "the input has lost {} from {} on",
                duration(gap.length()),
                units::instant(trace, gap.start)
            )
        }
        Doubt::LostStart => "the start of the run is not in the input; rotation may have \
                             overwritten it, or logging began later"
            .to_owned(),
        Doubt::ShortRun(length) => format!("the run is too short: it lasts {}", duration(*length)),
        Doubt::NothingSeen => {
            "there is no pause, and too little time for that to show anything".to_owned()
        }
        Doubt::GcCpu => "the input does not hold all of the collector's CPU time; for a JVM, add \
                         a JFR recording with jdk.CPULoad and jdk.ThreadCPULoad every second"
            .to_owned(),
        Doubt::ProgramCpu => {
            "the input does not hold the program's CPU time; --max-gc-cores does not need it"
                .to_owned()
        }
        Doubt::Diagnosis(doubt) => doubt.clone(),
        _ => "the input cannot tell".to_owned(),
    }
}

fn incomplete(trace: &Trace, signal: Signal) -> String {
    let name = words(signal.name());
    match trace.info.coverage.get(signal) {
        Coverage::Absent(remedy) => format!("the input does not record {name}; run with {remedy}"),
        Coverage::Sampled(which) => format!("the input holds only some {name} ({which})"),
        Coverage::Complete => format!("some records lack {name}"),
        _ => format!("this input has no record of {name} for this collector"),
    }
}

/// `2 of 5 budgets`
pub(super) fn some_of(some: usize, all: usize, noun: &str) -> String {
    format!("{} of {}", count(some as u64), counted(all as u64, noun))
}
