//! A comparison for programs. No field is ever removed or renamed.

use gcscope_analyze::compare::{
    Aspect, CONFIDENCE, Comparison, Figures, FindingRow, Metric, Reason, Row, Side, Tally,
};
use gcscope_model::MILLISECOND;
use serde_json::{Value, json};

use super::wording;
use crate::json::{identity, ms};
use crate::units::percentile;

pub(super) fn comparison(comparison: &Comparison<'_>) -> Value {
    json!({
        "outcome": comparison.outcome.name(),
        "gate_on": comparison.gate_on.map(Aspect::name),
        "trade_off": comparison.trade_off.map(Aspect::name),
        "threshold": comparison.threshold,
        "confidence": CONFIDENCE,
        "metrics": comparison.rows.iter().map(row).collect::<Value>(),
        "findings": comparison.findings.iter().map(finding).collect::<Value>(),
        "base": side(&comparison.base),
        "new": side(&comparison.new),
        "limits": wording::limits(comparison),
        "unchecked": comparison.unchecked,
    })
}

fn side(side: &Side<'_>) -> Value {
    side.runs.iter().map(|run| identity(run)).collect()
}

fn row(row: &Row) -> Value {
    let (name, unit) = match row.metric {
        Metric::Percentile(share) => (percentile(share).replace('.', ""), "ms"),
        Metric::MaxPause => ("max-pause".to_owned(), "ms"),
        Metric::Overhead => ("overhead".to_owned(), "share"),
        Metric::Mmu(_) => ("mmu".to_owned(), "share"),
        Metric::Stalled => ("stalled".to_owned(), "share"),
        Metric::AllocationRate => ("allocation-rate".to_owned(), "bytes/s"),
        Metric::LiveSet => ("live-set".to_owned(), "bytes"),
        Metric::PauseCpu => ("pause-cpu".to_owned(), "cores"),
        Metric::RunTime => ("run-time".to_owned(), "ms"),
        _ => ("other".to_owned(), ""),
    };
    let in_unit = |value: &f64| if unit == "ms" { value / MILLISECOND as f64 } else { *value };
    let figures = |figures: &Figures| json!({"value": figures.typical.as_ref().map(in_unit), "runs": figures.runs.iter().map(in_unit).collect::<Value>()});
    json!({
        "metric": name,
        "window_ms": if let Metric::Mmu(window) = row.metric { Some(ms(window)) } else { None },
        "aspect": row.aspect.map(Aspect::name),
        "unit": unit,
        "base": figures(&row.base),
        "new": figures(&row.new),
        "change": row.change,
        "interval": row.interval.map(|(low, high)| json!({"low": low, "high": high, "within_runs": row.within_runs})),
        "verdict": row.verdict.name(),
        "reason": row.reason.map(Reason::name),
    })
}

fn finding(row: &FindingRow) -> Value {
    let tally = |tally: Tally| json!({"runs": tally.runs, "found": tally.found, "critical": tally.critical});
    json!({"id": row.id.name(), "base": tally(row.base), "new": tally(row.new), "verdict": row.verdict.name()})
}
