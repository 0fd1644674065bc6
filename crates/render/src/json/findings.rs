//! The verdict, the findings and the checks that found nothing.

use gcscope_analyze::{self as analyze, Check};

use super::object::{Position, Resolve, Word, ms, objects};

objects! {
    pub(super) struct Verdict(verdict: analyze::Verdict) {
        answer: Word = verdict.answer.name(),
        summary: String = verdict.summary.clone(),
        cause: Option<Word> = verdict.cause.map(Check::name),
        doubts: Vec<String> = verdict.doubts.clone(),
    }

    pub(super) struct Finding(finding: analyze::Finding, trace) {
        id: Word = finding.id.name(),
        title: Word = finding.id.title(),
        severity: Word = finding.severity.name(),
        cost_ms: Option<f64> = finding.cost.map(ms),
        cause: Option<Word> = finding.cause.map(Check::name),
        summary: String = finding.summary.clone(),
        evidence: Vec<Evidence> = finding.evidence.resolve(trace),
        advice: String = finding.advice.clone(),
        options: Vec<String> = finding.options.clone(),
        remove_options: Vec<String> = finding.remove_options.clone(),
    }

    struct Evidence(evidence: analyze::Evidence, trace) {
        #[serde(flatten)] position: Position = evidence.position.resolve(trace),
        start_ms: Option<f64> = evidence.interval.map(|interval| ms(interval.start)),
        end_ms: Option<f64> = evidence.interval.map(|interval| ms(interval.end)),
        text: String = evidence.text.clone(),
    }

    pub(super) struct Checks(diagnosis: analyze::Diagnosis, trace) {
        passed: Vec<Word> = diagnosis.passed.iter().map(|id| id.name()).collect(),
        not_assessable: Vec<NotAssessable> = diagnosis.not_assessable.resolve(trace),
        not_applicable: Vec<Word> = diagnosis.not_applicable.iter().map(|id| id.name()).collect(),
    }

    struct NotAssessable(check: analyze::NotAssessable) {
        id: Word = check.id.name(),
        missing: Word = check.missing,
        remedy: Option<Word> = check.remedy,
    }
}
