//! The outcome for programs. No field is ever removed or renamed.

use gcscope_analyze::Report;
use gcscope_analyze::check::{self, Budget, CheckedRun, Figure};
use serde::Serialize;

use super::wording;
use crate::json::Identity;
use crate::json::object::{Position, Resolve, Word, ms, objects};
use crate::units::percentile;

objects! {
    pub(super) struct Gate(gate: check::Gate<'_>) {
        outcome: Word = gate.outcome.name(),
        runs: Vec<Run> = gate.runs.iter().map(Run::new).collect(),
        unchecked: Vec<String> = gate.unchecked.clone(),
    }

    struct Run(run: CheckedRun<'_>) {
        #[serde(flatten)] identity: Identity = Identity::new(run.report),
        outcome: Word = run.outcome.name(),
        budgets: Vec<Judgement> =
            run.judgements.iter().map(|it| (it, run.report).resolve(run.report.trace)).collect(),
        lacks_start: bool = run.lacks_start,
    }

    struct Judgement(both: (&check::Judgement, &Report<'_>), trace) {
        budget: String = name(both.0.budget),
        outcome: Word = both.0.outcome.name(),
        unit: Word = figure(both.0.budget.limit()).0,
        limit: Number = figure(both.0.budget.limit()).1,
        measured: Option<Number> = both.0.measured.map(|measured| figure(measured).1),
        approximate: bool = both.0.approximate,
        start_ms: Option<f64> = both.0.time.map(ms),
        position: Option<Position> = both.0.position.resolve(trace),
        reason: Option<String> = both.0.doubt.as_ref().map(|doubt| wording::doubt(trace, doubt)),
        #[serde(flatten)] details: Option<Details> = details(both.0.budget, both.1),
    }
}

fn name(budget: Budget) -> String {
    match budget {
        Budget::MaxPause(_) => "max-pause",
        Budget::MaxPercentile(share, _) => {
            return format!("max-{}", percentile(share).replace('.', ""));
        }
        Budget::MaxOverhead(_) => "max-overhead",
        Budget::MinMmu(..) => "min-mmu",
        Budget::PauseGoal(_) => "pause-goal",
        Budget::MaxStall(_) => "max-stall",
        Budget::MaxStalls(_) => "max-stalls",
        Budget::MaxGcCpu(_) => "max-gc-cpu",
        Budget::MaxGcCores(_) => "max-gc-cores",
        Budget::FailOn(_) => "fail-on",
        _ => "other",
    }
    .to_owned()
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details {
    Window { window_ms: f64 },
    Findings { severity: Word, findings: Vec<Word> },
}

fn details(budget: Budget, report: &Report<'_>) -> Option<Details> {
    Some(match budget {
        Budget::MinMmu(_, window) => Details::Window { window_ms: ms(window) },
        Budget::PauseGoal(goal) => Details::Window { window_ms: ms(goal.slice) },
        Budget::FailOn(least) => {
            let severe = report.diagnosis.findings.iter().filter(|found| found.severity >= least);
            let findings = severe.map(|found| found.id.name()).collect();
            Details::Findings { severity: least.name(), findings }
        }
        _ => return None,
    })
}

#[derive(Serialize)]
#[serde(untagged)]
enum Number {
    Real(f64),
    Whole(u64),
}

fn figure(figure: Figure) -> (Word, Number) {
    match figure {
        Figure::Duration(nanos) => ("ms", Number::Real(ms(nanos))),
        Figure::Share(share) => ("share", Number::Real(share)),
        Figure::Cores(cores) => ("cores", Number::Real(cores)),
        Figure::Count(count) => ("count", Number::Whole(count)),
    }
}
