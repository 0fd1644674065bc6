//! Classifies a pause by its name, such as `Pause Young (Mixed) (G1 Evacuation Pause)`.

use gcscope_model::{PauseKind, Scope};

use super::facts::Family;
use super::timed::groups;
use crate::hotspot::cause;
use gcscope_input::text::cursor::{contains, find_near, starts_with_any};

/// What the name of a pause says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PauseName {
    pub(super) kind: PauseKind,
    /// Of the name up to the cause.
    pub(super) label_length: usize,
    /// Where the cause begins and ends.
    cause: Option<(usize, usize)>,
    /// The one collector that writes this name, if only one does.
    pub(super) family: Option<Family>,
    /// The generation that Shenandoah says the pause works on.
    pub(super) generation: Option<Scope>,
    pub(super) evacuation_failed: bool,
    pub(super) pinned: bool,
}

impl PauseName {
    /// `name` begins with `Pause `.
    pub(super) fn parse(name: &[u8]) -> Self {
        let base_end = find_near(name, b'(').unwrap_or(name.len());
        let has_groups = base_end < name.len();
        let (kind, family) = match name[..base_end].trim_ascii_end() {
            b"Pause Young" => (PauseKind::Young, None),
            b"Pause Full" if has_groups => (PauseKind::Full, None),
            b"Pause Full" => (PauseKind::Full, Some(Family::Shenandoah)),
            // JDK 9 and 10 name G1's young pauses by what else they do.
            b"Pause Mixed" => (PauseKind::Mixed, Some(Family::G1)),
            b"Pause Initial Mark" if has_groups => (PauseKind::Young, Some(Family::G1)),
            b"Pause Initial Mark" => (PauseKind::InitialMark, Some(Family::Cms)),
            b"Pause Remark" => (PauseKind::FinalMark, None),
            b"Pause Cleanup" => (PauseKind::Cleanup, Some(Family::G1)),
            b"Pause Mark Start" => (PauseKind::InitialMark, Some(Family::Zgc)),
            b"Pause Mark End" => (PauseKind::FinalMark, Some(Family::Zgc)),
            b"Pause Relocate Start" => (PauseKind::Relocate, Some(Family::Zgc)),
            b"Pause Init Mark" => (PauseKind::InitialMark, Some(Family::Shenandoah)),
            b"Pause Final Mark" => (PauseKind::FinalMark, Some(Family::Shenandoah)),
            b"Pause Final Roots" => (PauseKind::Cleanup, Some(Family::Shenandoah)),
            b"Pause Init Update Refs" | b"Pause Final Update Refs" | b"Pause Final Evac" => {
                (PauseKind::Relocate, Some(Family::Shenandoah))
            }
            b"Pause Degenerated GC" => (PauseKind::Degenerated, Some(Family::Shenandoah)),
            _ => (PauseKind::Other, None),
        };
        let mut parsed = Self {
            kind,
            label_length: name.len(),
            cause: None,
            family,
            generation: None,
            evacuation_failed: false,
            pinned: false,
        };
        match family {
            Some(Family::Shenandoah) => parsed.generation = generation_in(name),
            Some(Family::Zgc) => {}
            _ => parsed.read_groups(name),
        }
        parsed
    }

    fn read_groups(&mut self, name: &[u8]) {
        let mut first_unknown = None;
        for (at, group) in groups(name) {
            match group {
                b"Normal" | b"Concurrent Start" | b"Prepare Mixed" | b"Mixed"
                    if self.cause.is_none() =>
                {
                    self.family = Some(Family::G1);
                    self.kind = if group == b"Mixed" { PauseKind::Mixed } else { self.kind };
                }
                _ if group.starts_with(b"Evacuation Failure") => {
                    self.pinned = contains(group, b"Pinned");
                    self.evacuation_failed = !self.pinned || contains(group, b"Allocation");
                }
                _ if self.cause.is_some() => {}
                _ if cause::kind(group).is_some() => self.take_cause(name, at, group),
                _ => first_unknown = first_unknown.or(Some((at, group))),
            }
        }
        if let (None, Some((at, group))) = (self.cause, first_unknown)
            && self.is_whole_collection()
        {
            self.take_cause(name, at, group);
        }
    }

    fn take_cause(&mut self, name: &[u8], at: usize, group: &[u8]) {
        self.label_length = name[..at].trim_ascii_end().len();
        self.cause = Some((at + 1, at + 1 + group.len()));
        if group.starts_with(b"G1 ") {
            self.family = Some(Family::G1);
        }
    }

    /// The cause in `name`, which this was parsed from.
    pub(super) fn cause<'a>(&self, name: &'a [u8]) -> Option<&'a [u8]> {
        self.cause.map(|(start, end)| &name[start..end])
    }

    /// Whether the pause is a collection of its own rather than a step of a concurrent cycle.
    pub(super) fn is_whole_collection(&self) -> bool {
        matches!(
            self.kind,
            PauseKind::Young | PauseKind::Mixed | PauseKind::Full | PauseKind::Degenerated
        )
    }
}

/// The generation that a Shenandoah pause or phase names.
pub(super) fn generation_in(name: &[u8]) -> Option<Scope> {
    groups(name).find_map(|(_, group)| match group {
        b"Young" | b"YOUNG" => Some(Scope::Young),
        b"Old" | b"OLD" => Some(Scope::Old),
        b"Global" | b"GLOBAL" => Some(Scope::Whole),
        _ => None,
    })
}

/// Whether `text` belongs to a collection that took its GC id just now. Other lines may carry the
/// id of a cycle that began long ago.
pub(super) fn has_fresh_id(text: &[u8]) -> bool {
    const FRESH: &[&str] = &[
        "Pause Young",
        "Pause Full",
        "Pause Mixed",
        "Pause Initial Mark (",
        "Pause Init Mark",
        "Pause Degenerated",
        "Pause Mark Start",
        "Concurrent reset",
        "Garbage Collection (",
        "Minor Collection (",
        "y: ",
    ];
    starts_with_any(text, FRESH)
        || text.starts_with(b"Major Collection (") && text.ends_with(b")") && !text.ends_with(b"%)")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label_and_cause(name: &str) -> (&str, Option<&str>) {
        let parsed = PauseName::parse(name.as_bytes());
        let text = |bytes| std::str::from_utf8(bytes).unwrap();
        (&name[..parsed.label_length], parsed.cause(name.as_bytes()).map(text))
    }

    #[test]
    fn the_cause_is_found_among_unknown_groups() {
        let name = "Pause Young (New Kind) (G1 Evacuation Pause) (New Suffix)";
        assert_eq!(label_and_cause(name), ("Pause Young (New Kind)", Some("G1 Evacuation Pause")));
        let name = "Pause Young (Normal) (New Cause) (New Suffix)";
        assert_eq!(label_and_cause(name), ("Pause Young (Normal)", Some("New Cause")));
        assert_eq!(label_and_cause("Pause Remark (New)"), ("Pause Remark (New)", None));
    }

    #[test]
    fn pinning_alone_is_not_a_lack_of_room() {
        let flags = |suffix: &str| {
            let name =
                format!("Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure{suffix})");
            let parsed = PauseName::parse(name.as_bytes());
            (parsed.evacuation_failed, parsed.pinned)
        };
        assert_eq!(flags(""), (true, false));
        assert_eq!(flags(": Pinned"), (false, true));
        assert_eq!(flags(": Allocation / Pinned"), (true, true));
    }
}
