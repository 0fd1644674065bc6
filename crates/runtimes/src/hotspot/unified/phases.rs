//! Gathers the phases logged inside one pause, and works out which lie inside which.

use gcscope_model::{Extent, MILLISECOND, Name, Nanos, Phase};

use super::decorators::{Entry, Tags};
use super::timed::Timed;
use crate::common::plausible::MAX_PHASES;
use crate::common::run::Writer;
use crate::hotspot;
use gcscope_input::text::cursor::Cursor;

const MAX_OPEN: usize = 64;

#[derive(Debug, Default)]
pub(super) struct PhaseList {
    pub(super) phases: Vec<Phase>,
    /// Phases announced and not yet ended, each with how many phases preceded it.
    open: Vec<(Name, usize)>,
    /// Which of `phases` were logged at debug level.
    verbose: Vec<bool>,
}

impl PhaseList {
    pub(super) fn clear(&mut self) {
        self.phases.clear();
        self.open.clear();
        self.verbose.clear();
    }

    /// Takes `entry` if it announces or ends a phase.
    #[inline]
    pub(super) fn read(&mut self, entry: &Entry<'_>, out: &mut Writer<'_>) -> Option<()> {
        let text = entry.text.trim_ascii_start();
        let Some((name, duration)) = split_duration(text) else {
            let announces = entry.may_be(Tags::PhasesStart) && is_phase_name(text);
            return (announces && self.open.len() < MAX_OPEN)
                .then(|| self.open.push((out.intern(text), self.phases.len())));
        };
        let (extent, name, depth) = match (name.strip_suffix(b":"), entry.text.len() - text.len()) {
            (None, 0) => (Extent::ending_at(out.time, duration), name, 0),
            // G1 prints these, indented, once the pause is over.
            (Some(name), indent @ 2..) => {
                (Extent::starting_at(None, duration), name, indent / 2 - 1)
            }
            _ => return None,
        };
        if self.phases.len() > MAX_PHASES || entry.tags.is_none() && !is_phase_name(name) {
            return None;
        }
        let (text, name) = (name, out.intern(name));
        if let Some(index) = self.open.iter().rposition(|&(open, _)| open == name && depth == 0) {
            for inner in &mut self.phases[self.open[index].1..] {
                inner.depth = inner.depth.saturating_add(1);
            }
            self.open.truncate(index);
        }
        self.phases.push(hotspot::phase(extent, (text, name), depth.try_into().unwrap_or(u8::MAX)));
        self.verbose.push(entry.verbose == Some(true));
        Some(())
    }

    /// Makes sure that the phases of depth 0 fit in a pause of `duration`. They do not when
    /// nested phases were logged without the lines that announce them.
    pub(super) fn fit(&mut self, duration: Nanos) {
        let limit = duration.saturating_add(duration / 100 + MILLISECOND / 2);
        let has_summary_level = self.verbose.contains(&false);
        for (phase, &verbose) in self.phases.iter_mut().zip(&self.verbose) {
            phase.depth = phase.depth.max(u8::from(verbose && has_summary_level));
        }
        let top = self.phases.iter().filter(|phase| phase.depth == 0);
        if top.fold(0, |sum: Nanos, phase| sum.saturating_add(phase.extent.duration)) > limit {
            for phase in &mut self.phases {
                phase.depth = phase.depth.saturating_add(1);
            }
        }
    }

    /// Puts the phases of a pause nested in this one before this one's own.
    pub(super) fn prepend(&mut self, inner: &mut Self) {
        inner.phases.append(&mut self.phases);
        std::mem::swap(&mut self.phases, &mut inner.phases);
    }
}

#[inline]
fn split_duration(text: &[u8]) -> Option<(&[u8], Nanos)> {
    // Most of a G1 log's phases are this short.
    if let [name @ .., b' ', ones @ b'0'..=b'9', b'.', tenths @ b'0'..=b'9', b'm', b's'] = text {
        let tenths = Nanos::from(ones - b'0') * 10 + Nanos::from(tenths - b'0');
        return Some((name.trim_ascii_end(), tenths * (MILLISECOND / 10)));
    }
    let space = text.strip_suffix(b"ms")?.iter().rposition(|&byte| byte == b' ')?;
    Some((text[..space].trim_ascii_end(), Cursor(&text[space + 1..]).duration()?))
}

/// Without tags, phases are told from other messages by holding no figures or fields.
fn is_phase_name(name: &[u8]) -> bool {
    let name = match name {
        [b'P', b'h', b'a', b's', b'e', b' ', b'0'..=b'9', b':', rest @ ..] => rest,
        _ => name,
    };
    Timed::parse(name).is_bare && !name.iter().any(|byte| matches!(byte, b':' | b'=' | b'0'..=b'9'))
}
