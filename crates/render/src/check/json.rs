//! The outcome for programs. No field is ever removed or renamed.

use gcscope_analyze::check::{Budget, CheckedRun, Figure, Gate, Judgement};
use gcscope_model::Trace;
use serde_json::{Value, json};

use super::wording;
use crate::json::{identity, merge, ms, position};
use crate::units::percentile;

pub(super) fn gate(gate: &Gate<'_>) -> Value {
    let runs: Value = gate.runs.iter().map(run).collect();
    json!({"outcome": gate.outcome.name(), "runs": runs, "unchecked": gate.unchecked})
}

fn run(run: &CheckedRun<'_>) -> Value {
    let budgets: Value = run.judgements.iter().map(|each| judgement(run, each)).collect();
    merge(
        identity(run.report),
        json!({"outcome": run.outcome.name(), "budgets": budgets, "lacks_start": run.lacks_start}),
    )
}

fn judgement(run: &CheckedRun<'_>, judgement: &Judgement) -> Value {
    let trace: &Trace = run.report.trace;
    let (name, details) = match judgement.budget {
        Budget::MaxPause(_) => ("max-pause".to_owned(), Value::Null),
        Budget::MaxPercentile(share, _) => {
            (format!("max-{}", percentile(share).replace('.', "")), Value::Null)
        }
        Budget::MaxOverhead(_) => ("max-overhead".to_owned(), Value::Null),
        Budget::MinMmu(_, window) => ("min-mmu".to_owned(), json!({"window_ms": ms(window)})),
        Budget::PauseGoal(goal) => ("pause-goal".to_owned(), json!({"window_ms": ms(goal.slice)})),
        Budget::MaxStall(_) => ("max-stall".to_owned(), Value::Null),
        Budget::MaxStalls(_) => ("max-stalls".to_owned(), Value::Null),
        Budget::FailOn(severity) => {
            let severe =
                run.report.diagnosis.findings.iter().filter(|found| found.severity >= severity);
            let ids: Value = severe.map(|found| found.id.name()).collect();
            ("fail-on".to_owned(), json!({"severity": severity.name(), "findings": ids}))
        }
        _ => ("other".to_owned(), Value::Null),
    };
    let (unit, limit) = figure(judgement.budget.limit());
    let fields = json!({
        "budget": name,
        "outcome": judgement.outcome.name(),
        "unit": unit,
        "limit": limit,
        "measured": judgement.measured.map(|measured| figure(measured).1),
        "approximate": judgement.approximate,
        "start_ms": judgement.time.map(ms),
        "position": judgement.position.map(|at| position(trace, at)),
        "reason": judgement.doubt.as_ref().map(|doubt| wording::doubt(trace, doubt)),
    });
    merge(fields, details)
}

fn figure(figure: Figure) -> (&'static str, Value) {
    match figure {
        Figure::Duration(nanos) => ("ms", ms(nanos).into()),
        Figure::Share(share) => ("share", share.into()),
        Figure::Count(count) => ("count", count.into()),
    }
}
