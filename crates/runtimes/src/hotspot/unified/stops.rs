//! Safepoint and stall lines, which carry no GC id.

use gcscope_model::{DamageKind, Signal, StallKind};

use super::facts::{Facts, Family};
use super::pauses::PauseTracker;
use crate::common::run::Writer;
use crate::hotspot::safepoint::Stopped;
use gcscope_input::text::cursor::{Cursor, after, find};

pub(super) const SAFEPOINT_PREFIX: &[u8] = b"Safepoint \"";

#[derive(Debug, Default)]
pub(super) struct Stops {
    /// Up to JDK 12 a safepoint's operation is named on an earlier line than its times.
    operation: Vec<u8>,
}

impl Stops {
    /// Takes `text` if it is about a safepoint. Returns whether it was whole.
    pub(super) fn safepoint(
        &mut self,
        text: &[u8],
        pauses: &mut PauseTracker,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) -> Option<bool> {
        let parsed = if let Some(rest) = text.strip_prefix(SAFEPOINT_PREFIX) {
            labelled_safepoint(rest)
        } else if text.starts_with(Stopped::PREFIX) {
            Stopped::parse(text).map(|stopped| (stopped, self.operation.as_slice()))
        } else {
            text.strip_prefix(b"Entering safepoint region: ")?.clone_into(&mut self.operation);
            return Some(true);
        };
        if let Some((stopped, operation)) = parsed {
            pauses.release(facts, out);
            let operation = Some(operation).filter(|name| !name.is_empty());
            if pauses.safepoints.record(stopped, operation, out) {
                pauses.unlogged.safepoint(stopped, out);
            }
            facts.seen.insert(Signal::Safepoints);
        }
        let whole = parsed.is_some();
        self.operation.clear();
        Some(whole)
    }
}

/// Takes `text` if it is the end of one of ZGC's stalls. Returns whether it was whole.
pub(super) fn stall(text: &[u8], facts: &mut Facts, out: &mut Writer<'_>) -> Option<bool> {
    let (kind, rest) = match text.strip_prefix(b"Allocation Stall (") {
        Some(rest) => (StallKind::Allocation, rest),
        None => (StallKind::Relocation, text.strip_prefix(b"Relocation Stall (")?),
    };
    facts.suggest(Family::Zgc);
    // Thread names may hold parentheses of their own.
    let timed = memchr::memrchr_iter(b')', rest)
        .find_map(|close| Some((&rest[..close], after(&rest[close..], b") ")?.duration()?)));
    let Some((thread, duration)) = timed else {
        // At debug level a line also announces the stall.
        return Some(rest.ends_with(b")"));
    };
    facts.seen.insert(Signal::Stalls);
    // The collector's own threads wait too, which does not hold up the program.
    if !matches!(thread, [b'Z' | b'X', b'W', b'o', b'r', b'k', b'e', b'r', ..]) {
        out.stall(kind, duration, thread);
    }
    Some(true)
}

/// Takes `text` if it is the notice that asynchronous logging fell behind.
pub(super) fn dropped_messages(text: &[u8], out: &mut Writer<'_>) -> Option<()> {
    let count = text.strip_suffix(b" messages dropped due to async logging")?;
    out.damage(DamageKind::DroppedMessages, Cursor(count.trim_ascii_start()).integer()?);
    Some(())
}

/// The one-line form of JDK 13 on. Its fields differ between releases, so they are read by label.
fn labelled_safepoint(text: &[u8]) -> Option<(Stopped, &[u8])> {
    let field = |label: &[u8]| {
        let mut cursor = Cursor(text);
        cursor.skip_past(label)?;
        let value = cursor.decimal(1)?;
        cursor.eat(b" ns").map(|()| value)
    };
    let stopped =
        Stopped { total: field(b"Total: ")?, time_to_safepoint: field(b"Reaching safepoint: ") };
    Some((stopped, &text[..find(text, b"\"")?]))
}
