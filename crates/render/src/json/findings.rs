//! The verdict, the findings and the checks that found nothing.

use gcscope_analyze::{Check, Diagnosis, Evidence, Finding, NotAssessable, Verdict};
use gcscope_model::Trace;
use serde_json::{Value, json};

use super::{merge, ms, position};

pub(super) fn verdict(verdict: &Verdict) -> Value {
    json!({
        "answer": verdict.answer.name(),
        "summary": verdict.summary,
        "cause": verdict.cause.map(Check::name),
        "doubts": verdict.doubts,
    })
}

pub(super) fn findings(trace: &Trace, diagnosis: &Diagnosis) -> Value {
    let evidence = |evidence: &Evidence| {
        let when = json!({
            "start_ms": evidence.interval.map(|interval| ms(interval.start)),
            "end_ms": evidence.interval.map(|interval| ms(interval.end)),
            "text": evidence.text,
        });
        merge(position(trace, evidence.position), when)
    };
    let finding = |finding: &Finding| {
        json!({
            "id": finding.id.name(),
            "title": finding.id.title(),
            "severity": finding.severity.name(),
            "cost_ms": finding.cost.map(ms),
            "cause": finding.cause.map(Check::name),
            "summary": finding.summary,
            "evidence": finding.evidence.iter().map(evidence).collect::<Value>(),
            "advice": finding.advice,
            "options": finding.options,
            "remove_options": finding.remove_options,
        })
    };
    diagnosis.findings.iter().map(finding).collect()
}

pub(super) fn checks(diagnosis: &Diagnosis) -> Value {
    let names = |checks: &[Check]| checks.iter().map(|check| check.name()).collect::<Value>();
    let lacking = |check: &NotAssessable| json!({"id": check.id.name(), "missing": check.missing, "remedy": check.remedy});
    json!({
        "passed": names(&diagnosis.passed),
        "not_assessable": diagnosis.not_assessable.iter().map(lacking).collect::<Value>(),
        "not_applicable": names(&diagnosis.not_applicable),
    })
}
