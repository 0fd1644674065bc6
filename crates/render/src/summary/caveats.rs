//! What went wrong for the collector, what the input lost, and what it never held.

use gcscope_analyze::{Occurrences, Report};
use gcscope_model::{Coverage, DamageKind, IncidentKind, Signal};

use super::words;
use crate::page::{Block, Section};
use crate::units::{self, counted, duration};

pub(super) fn incidents(report: &Report<'_>) -> Option<Block> {
    let noun = |kind| match kind {
        IncidentKind::OutOfMemory => "out-of-memory error".to_owned(),
        IncidentKind::UpgradeToFull => "forced full collection".to_owned(),
        other => words(other.name()),
    };
    // A collector may report many overflows as one, and their finding has the true count.
    let incidents = report.incidents.iter().filter(|it| it.kind != IncidentKind::MarkStackOverflow);
    let found = located(report, incidents, noun)?;
    Some(Block::Warning(format!("The run had {found}.")))
}

pub(crate) fn damage(report: &Report<'_>) -> Option<Block> {
    let noun = |kind| match kind {
        DamageKind::SkippedGcIds => "missing collection".to_owned(),
        DamageKind::UnloggedPauses => "unlogged collection".to_owned(),
        DamageKind::InterleavedProcesses => "mix-up with another process's lines".to_owned(),
        DamageKind::RateLimited => "rate-limit notice".to_owned(),
        DamageKind::TimeBackwards => "backward time jump".to_owned(),
        DamageKind::UnreadableInput => "unreadable file ending".to_owned(),
        DamageKind::LineTooLong => "overlong line".to_owned(),
        DamageKind::RecordTooLarge => "oversized record".to_owned(),
        DamageKind::TooManyNames => "name table overflow".to_owned(),
        DamageKind::TooManyProcesses => "process table overflow".to_owned(),
        other => words(other.name().trim_end_matches('s')),
    };
    // The section on work tells of the rest.
    let harmful = report.damage.iter().filter(|found| found.kind.affects_figures());
    let found = located(report, harmful, noun)?;
    let unobserved = match report.unobserved {
        0 => String::new(),
        lost => format!(" Throughput leaves out the {} that is missing.", duration(lost)),
    };
    let advice: String = report.damage.iter().filter_map(|found| advice(found.kind)).collect();
    Some(Block::Warning(format!(
        "The input is damaged, and the figures cover only what could be read: \
         {found}.{unobserved}{advice}"
    )))
}

fn advice(kind: DamageKind) -> Option<&'static str> {
    Some(match kind {
        DamageKind::SplitLine => {
            " Lines were wrapped, or other output cut into them. Send the GC log to a file of its own, \
             or use \"gcscope record\"."
        }
        DamageKind::MissingPause => {
            " Other lines show pauses that the log does not hold. If it was filtered, give all of it."
        }
        DamageKind::RateLimited => {
            " The system's log dropped messages. Send the GC log to a file of its own."
        }
        _ => return None,
    })
}

/// `3 things (first at gc.log:7), 1 other thing (gc.log:9)`
fn located<'a, Kind: Copy + 'a>(
    report: &Report<'_>,
    all: impl Iterator<Item = &'a Occurrences<Kind>>,
    noun: impl Fn(Kind) -> String,
) -> Option<String> {
    let describe = |found: &Occurrences<Kind>| {
        let first = if found.places > 1 { "first at " } else { "" };
        let position = units::position(report.trace, found.positions[0]);
        format!("{} ({first}{position})", counted(found.count, &noun(found.kind)))
    };
    let described: Vec<String> = all.map(describe).collect();
    (!described.is_empty()).then(|| described.join(", "))
}

/// Signals that the input lacks, grouped by the option that records them.
pub(super) fn not_recorded(report: &Report<'_>) -> Option<Section> {
    let mut by_remedy: Vec<(&str, Vec<String>)> = Vec::new();
    for (signal, coverage) in report.trace.info.coverage.iter() {
        let name = match signal {
            // The lead has said so.
            Signal::Timestamps | Signal::Pauses => continue,
            Signal::Phases => "pause phases".to_owned(),
            Signal::Concurrent => "concurrent cycles".to_owned(),
            Signal::Spaces => "promotion".to_owned(),
            Signal::Cpu => "CPU times".to_owned(),
            Signal::GoalReports => "G1's MMU".to_owned(),
            Signal::Work => "work packets".to_owned(),
            other => words(other.name()),
        };
        let Coverage::Absent(remedy) = coverage else { continue };
        match by_remedy.iter_mut().find(|(known, _)| *known == remedy) {
            Some((_, names)) => names.push(name),
            None => by_remedy.push((remedy, vec![name])),
        }
    }
    let groups: Vec<String> = by_remedy
        .iter()
        .map(|(remedy, names)| format!("{} ({remedy})", names.join(", ")))
        .collect();
    Section::new("Not logged", (!groups.is_empty()).then(|| Block::Line(groups.join("; "))))
}
