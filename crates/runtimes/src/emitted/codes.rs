//! The numbers that stand for kinds and reasons. One that a later library adds reads as "other".

use gcscope_model::{
    AbortKind, Cause, CauseKind, KickoffKind, Name, PauseKind, PercolationKind, Reason, Scope,
    Space,
};

use crate::common::run::Writer;
use gcscope_input::text::cursor::MAX_SIZE;

/// Codes count from 1.
fn find<T: Copy>(table: &[T], code: u64) -> Option<T> {
    table.get(usize::try_from(code.checked_sub(1)?).ok()?).copied()
}

fn reason<Kind: Copy>(
    table: &[(Kind, &str)],
    code: u64,
    other: Kind,
    out: &mut Writer<'_>,
) -> Reason<Kind> {
    let (kind, label) = find(table, code).unwrap_or((other, "unknown"));
    Reason::new(kind, out.intern(label.as_bytes()))
}

/// `None` for all ones, which stands for unknown.
pub(crate) fn size(bytes: u64) -> Option<u64> {
    (bytes < MAX_SIZE).then_some(bytes)
}

pub(crate) fn scope(code: u64) -> Scope {
    find(&[Scope::Young, Scope::Mixed, Scope::Old, Scope::Whole], code).unwrap_or(Scope::Unknown)
}

pub(crate) fn cause(code: u64, out: &mut Writer<'_>) -> Cause {
    use CauseKind::{Allocation, Explicit, Heuristic, Other, Periodic, Tooling};
    let kind = find(&[Allocation, Heuristic, Periodic, Explicit, Tooling], code).unwrap_or(Other);
    Cause::new(kind, out.intern(kind.name().as_bytes()))
}

pub(crate) fn pause(code: u64) -> PauseKind {
    use PauseKind::*;
    let table =
        [Young, Mixed, Full, Degenerated, InitialMark, FinalMark, Cleanup, Relocate, Increment];
    find(&table, code).unwrap_or(Other)
}

pub(crate) fn space(code: u64) -> Option<Space> {
    find(&[Space::Young, Space::Eden, Space::Survivor, Space::Old, Space::LargeObjectArea], code)
}

pub(crate) fn kickoff(code: u64, out: &mut Writer<'_>) -> Reason<KickoffKind> {
    use KickoffKind::{ClassUnloading, OldSpaceLow, Other, Threshold};
    let table = [
        (Threshold, "threshold reached"),
        (OldSpaceLow, "next scavenge will percolate"),
        (ClassUnloading, "unloading classes requested"),
        (Other, "language defined reason"),
    ];
    reason(&table, code, Other, out)
}

pub(crate) fn card_cleaning(code: u64, out: &mut Writer<'_>) -> Option<Name> {
    let label = find(&["tracing completed", "card cleaning threshold reached"], code)?;
    Some(out.intern(label.as_bytes()))
}

/// How far marking had come.
pub(crate) fn mode(code: u64, out: &mut Writer<'_>) -> Option<Name> {
    let label = match code {
        ..=4 => find(&["off", "init running", "init complete", "root tracing"], code)?.to_owned(),
        5..=27 => format!("root tracing + {}", code - 4),
        _ => find(&["trace only", "clean trace", "exhausted", "final collection"], code - 27)?
            .to_owned(),
    };
    Some(out.intern(label.as_bytes()))
}

pub(crate) fn abort(code: u64, out: &mut Writer<'_>) -> Reason<AbortKind> {
    use AbortKind::{InsufficientProgress, Other, RememberedSetOverflow, Restart, Tooling};
    let table = [
        (InsufficientProgress, "insufficient progress made"),
        (RememberedSetOverflow, "remembered set overflow"),
        (RememberedSetOverflow, "scavenge remembered set overflow"),
        (Tooling, "prepare heap for walk"),
        (Restart, "restart cycle"),
    ];
    reason(&table, code, Other, out)
}

pub(crate) fn percolation(code: u64, out: &mut Writer<'_>) -> Reason<PercolationKind> {
    use PercolationKind::*;
    let table = [
        (OldSpaceLow, "insufficient remaining tenure space"),
        (OldSpaceLow, "failed tenure threshold reached"),
        (OldSpaceLow, "Previous scavenge failed to expand"),
        (OldSpaceLow, "previous scavenge aborted"),
        (MarkingFinished, "concurrent mark exhausted"),
        (CriticalRegion, "Active JNI critical regions"),
        (RememberedSetOverflow, "RSO and heap walk unsafe"),
        (Policy, "Unloading of classes requested"),
        (Policy, "maximum number of scavenges before global reached"),
    ];
    reason(&table, code, Other, out)
}
