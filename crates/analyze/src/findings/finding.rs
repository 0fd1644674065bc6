//! What a check found, or why it could not look.
//!
//! Sentences are plain text and may quote the input, so a renderer must escape them.

use gcscope_model::{Interval, Nanos, Position};

use super::Check;

/// How much a finding matters. Greater is worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Worth knowing, but no reason to call the run unhealthy.
    Note,
    /// It cost the program time, or is about to.
    Warning,
    /// The program failed, or stood still for long.
    Critical,
}

impl Severity {
    /// From the mildest to the worst.
    pub const ALL: &[Self] = &[Self::Note, Self::Warning, Self::Critical];

    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Critical => "critical",
        }
    }
}

/// Something that one check found. A check yields at most one for a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The check that found it.
    pub id: Check,
    /// Its own, or that of its worst consequence.
    pub severity: Severity,
    /// Time for which the program stood still because of it; `None` if the input does not tell.
    /// Findings can share pauses, so costs do not add up.
    pub cost: Option<Nanos>,
    /// What happened, in a sentence or two.
    pub summary: String,
    /// What to change, what that should gain and what it costs. A consequence points to its cause.
    pub advice: String,
    /// The change to try first, in a few words or as its options.
    pub first_step: Option<String>,
    /// The runtime's options to add, for the change that `advice` says to try first.
    pub options: Vec<String>,
    /// The options to take off before that, each whole or up to its value.
    pub remove_options: Vec<String>,
    /// A few examples, the most telling first. Never empty.
    pub evidence: Vec<Evidence>,
    /// The finding that this one is a consequence of, which itself has no cause.
    pub cause: Option<Check>,
}

/// One record that supports a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// What the record shows, as a phrase without its time or place.
    pub text: String,
    /// Where the input records it.
    pub position: Position,
    /// When it happened, on the run's clock. An instant has no length.
    pub interval: Option<Interval>,
}

/// A check that applies to the run, but whose evidence the input lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NotAssessable {
    /// Which check.
    pub id: Check,
    /// What is lacking, such as `CPU times`.
    pub missing: &'static str,
    /// The option that records it, or what else to do. `None` if this format cannot hold it.
    pub remedy: Option<&'static str>,
}
