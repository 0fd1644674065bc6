//! The stages of a concurrent cycle of CMS, ZGC or Shenandoah. A pause separates each stage from
//! the next, so two stages in a row show that the line of that pause is missing.

use gcscope_input::text::cursor::{contains, starts_with_any};

const UPDATING_REFERENCES: u8 = 3;

/// How far one cycle has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stages {
    /// `None` if the cycle began before the input does.
    stage: Option<u8>,
    has_paused: bool,
}

impl Stages {
    /// For a cycle that is only now beginning.
    pub(crate) fn from_start() -> Self {
        Self { stage: Some(0), has_paused: false }
    }

    pub(crate) fn pause(&mut self) {
        self.has_paused = true;
    }

    /// Takes a concurrent phase that has ended. Returns whether the pause before it is missing.
    pub(crate) fn lacks_pause_before(&mut self, phase: &[u8]) -> bool {
        // From JDK 25 this phase can stand in for the pause of the same name.
        self.has_paused |= phase.starts_with(b"Concurrent Init Update Refs");
        let Some(stage) = self.stage_of(phase) else { return false };
        let last = self.stage.replace(stage);
        if last == Some(stage) {
            return false;
        }
        !std::mem::take(&mut self.has_paused) && last.is_some_and(|last| last + 1 == stage)
    }

    fn stage_of(&self, phase: &[u8]) -> Option<u8> {
        let name = phase.strip_prefix(b"Concurrent ")?;
        Some(match name {
            // Shenandoah resumes the marking of its old generation without a pause.
            _ if contains(name, b"(Old") || contains(name, b"(OLD") => return None,
            b"reset" => 0,
            b"Mark" => 1,
            b"Sweep" | b"Select Relocation Set" => 2,
            b"Relocate" => 3,
            _ if name.starts_with(b"marking") => 1,
            _ if name.starts_with(b"update references") => UPDATING_REFERENCES,
            _ if !starts_with_any(name, &["cleanup", "evacuation"]) => return None,
            _ if self.stage >= Some(UPDATING_REFERENCES) => 4,
            _ => 2,
        })
    }
}
