//! What a rule hands back.

use gcscope_model::{Nanos, Remedy};

use super::{Check, Evidence, Severity};

/// What a rule found, before it is related to what the others found.
pub(super) struct DraftFinding {
    pub(super) severity: Severity,
    pub(super) cost: Option<Nanos>,
    pub(super) summary: String,
    pub(super) evidence: Vec<Evidence>,
    /// The one to try first comes first. They are used only if this turns out to be a cause.
    pub(super) remedies: Vec<Remedy>,
    /// What the first remedy should gain, where that is not simply the cost.
    pub(super) gain: Option<String>,
    /// The checks that account for much of it by measurement, the likeliest first.
    pub(super) blamed: Vec<Check>,
    /// The checks whose findings it accounts for, by measurement.
    pub(super) explains: Vec<Check>,
    /// The machine may be short of memory, so no advice may take more.
    pub(super) forbids_more_memory: bool,
}

impl DraftFinding {
    pub(super) fn new(severity: Severity, summary: String, evidence: Vec<Evidence>) -> Self {
        Self {
            severity,
            cost: None,
            summary,
            evidence,
            remedies: Vec::new(),
            gain: None,
            blamed: Vec::new(),
            explains: Vec::new(),
            forbids_more_memory: false,
        }
    }
}

/// Why a rule could not look.
pub(super) enum Skip {
    NotApplicable,
    /// What is missing, and how to get it.
    Lacks(&'static str, Option<&'static str>),
}

pub(super) type Assessment = Result<Option<DraftFinding>, Skip>;

pub(super) fn applies(condition: bool) -> Result<(), Skip> {
    if condition { Ok(()) } else { Err(Skip::NotApplicable) }
}

pub(super) fn warning_if(condition: bool) -> Severity {
    if condition { Severity::Warning } else { Severity::Note }
}

/// The sentences that there are, as one paragraph.
pub(super) fn paragraph(sentences: impl IntoIterator<Item = Option<String>>) -> String {
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub(super) fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
