//! The findings, each cause with what it led to, and the checks that could not be made.

use gcscope_analyze::{Answer, Check, Diagnosis, Evidence, Finding, Report, Severity};

use crate::page::{Block, Section};
use crate::units::{count, duration, instant, position};

/// A diagnosis before it is laid out. Its strings are not yet escaped.
pub(crate) struct DiagnosisText {
    pub(crate) answer: Answer,
    pub(crate) verdict: String,
    /// The change to try first.
    pub(crate) first_change: Option<String>,
    pub(crate) entries: Vec<Entry>,
    /// What a short report says of the notes and checks that it leaves out.
    pub(crate) closing: Vec<Section>,
}

/// One cause.
pub(crate) struct Entry {
    pub(crate) severity: Severity,
    pub(crate) heading: String,
    pub(crate) summary: String,
    pub(crate) evidence: Vec<String>,
    pub(crate) consequences: Vec<Consequence>,
    pub(crate) advice: String,
}

pub(crate) struct Consequence {
    /// Its title and cost.
    pub(crate) brief: String,
    /// What happened, and the first place that shows it.
    pub(crate) summary: String,
}

impl DiagnosisText {
    pub(crate) fn of(report: &Report<'_>, full: bool) -> Self {
        let (diagnosis, verdict) = (&report.diagnosis, &report.diagnosis.verdict);
        // Beside a problem, a note would only be in the way.
        let is_aside = |finding: &&Finding| {
            !full && verdict.answer == Answer::Problem && finding.severity == Severity::Note
        };
        let (asides, shown): (Vec<_>, Vec<_>) = diagnosis.causes().partition(is_aside);
        let titles: Vec<_> = asides.iter().map(|finding| finding.id.title()).collect();
        let asides = (!titles.is_empty()).then(|| Block::Line(titles.join("; ")));
        let closing = [Section::new("Also noted", asides), Some(checks(diagnosis, full))];
        Self {
            answer: verdict.answer,
            verdict: verdict.summary.clone(),
            first_change: first_change(diagnosis),
            entries: entries(report, &shown),
            closing: closing.into_iter().flatten().collect(),
        }
    }
}

pub(crate) fn first_change(diagnosis: &Diagnosis) -> Option<String> {
    let first = diagnosis.verdict.cause.and(diagnosis.findings.first())?;
    first.first_step.as_ref().map(|step| format!("Try first: {step}"))
}

fn entries(report: &Report<'_>, causes: &[&Finding]) -> Vec<Entry> {
    let diagnosis = &report.diagnosis;
    let entry = |finding: &Finding| {
        let cost = finding.cost.map(|cost| format!(" ({} lost)", duration(cost)));
        Entry {
            severity: finding.severity,
            heading: format!("{}{}", finding.id.title(), cost.unwrap_or_default()),
            summary: finding.summary.clone(),
            evidence: finding.evidence.iter().map(|found| evidence(report, found)).collect(),
            consequences: diagnosis
                .consequences(finding.id)
                .map(|found| consequence(report, found))
                .collect(),
            advice: finding.advice.clone(),
        }
    };
    causes.iter().copied().map(entry).collect()
}

fn evidence(report: &Report<'_>, evidence: &Evidence) -> String {
    let time =
        evidence.interval.map(|interval| format!("{}, ", instant(report.trace, interval.start)));
    format!(
        "{} ({}{})",
        evidence.text,
        time.unwrap_or_default(),
        position(report.trace, evidence.position)
    )
}

fn consequence(report: &Report<'_>, finding: &Finding) -> Consequence {
    let cost = finding.cost.map(|cost| format!(" ({})", duration(cost)));
    let place = finding
        .evidence
        .first()
        .map(|first| format!(" See {}.", position(report.trace, first.position)));
    Consequence {
        brief: format!("{}{}", finding.id.title(), cost.unwrap_or_default()),
        summary: format!("{}{}", finding.summary, place.unwrap_or_default()),
    }
}

/// How many checks found nothing, and what the others lacked.
fn checks(diagnosis: &Diagnosis, full: bool) -> Section {
    if !full {
        let lacking = match diagnosis.not_assessable.len() as u64 {
            0 => String::new(),
            lacking => format!(", and {} had too little to go on", count(lacking)),
        };
        let passed = count(diagnosis.passed.len() as u64);
        let line = format!("{passed} found nothing{lacking}. Add --full for the details.");
        return Section { label: "Checks", blocks: vec![Block::Line(line)] };
    }
    let mut by_lack: Vec<(String, Vec<Check>)> = Vec::new();
    for check in &diagnosis.not_assessable {
        let lack = match check.remedy {
            Some(remedy) => format!("needs {remedy}"),
            None => format!("the input lacks {}", check.missing),
        };
        match by_lack.iter_mut().find(|(known, _)| *known == lack) {
            Some((_, checks)) => checks.push(check.id),
            None => by_lack.push((lack, vec![check.id])),
        }
    }
    let describe = |(lack, checks): &(String, Vec<Check>)| {
        let names: Vec<_> = checks.iter().map(|check| check.name()).collect();

        format!("{} ({lack})", names.join(", "))
    };
    let [passed, others] =
        [&diagnosis.passed, &diagnosis.not_applicable].map(|checks| count(checks.len() as u64));
    let mut line = format!("{passed} passed, {others} do not apply");
    if !by_lack.is_empty() {
        line += &format!(
            "; not assessable: {}",
            by_lack.iter().map(describe).collect::<Vec<_>>().join("; ")
        );
    }
    Section { label: "Checks", blocks: vec![Block::Line(line)] }
}
