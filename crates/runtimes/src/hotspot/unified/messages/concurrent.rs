//! Lines that begin or end a concurrent phase.

use gcscope_model::{ConcurrentPhase, DamageKind, Extent, GcId, IncidentKind, Record, Signal};

use crate::common::run::Writer;
use crate::hotspot::unified::decorators::Entry;
use crate::hotspot::unified::facts::Family;
use crate::hotspot::unified::shenandoah::Step;
use crate::hotspot::unified::timed::Timed;
use gcscope_input::text::cursor::{find_near, starts_with_any};

use super::{Fate, Messages};

impl Messages {
    #[inline(never)]
    pub(super) fn concurrent(
        &mut self,
        id: GcId,
        entry: &Entry<'_>,
        text: &[u8],
        out: &mut Writer<'_>,
    ) -> Fate {
        let line = Timed::parse(text);
        let stages = self.missing.cycle(id);
        if entry.verbose == Some(true)
            || find_near(line.name, b':').is_some()
            || is_zgc_sub_phase(line.name)
        {
            return Fate::Ignored;
        }
        let has_stages = self.facts.is_mostly_concurrent() || self.facts.is(Family::Cms);
        if line.duration.is_some()
            && stages.lacks_pause_before(line.name)
            && has_stages
            && self.facts.summaries
        {
            out.damage(DamageKind::MissingPause, 1);
        }
        match line.name {
            b"Concurrent Cycle" | b"Concurrent Mark Cycle" | b"Concurrent Undo Cycle" => {
                self.facts.suggest(Family::G1);
                self.facts.seen.insert(Signal::Concurrent);
                self.marking.g1_cycle(id, &line, out);
                if !line.name.ends_with(b"Undo Cycle") {
                    self.missing.g1_cycle(id, line.duration.is_some(), out);
                }
                return Fate::Read;
            }
            b"Concurrent Mark Abort" => self.marking.abort(),
            b"Concurrent Mark reset for overflow" | b"Concurrent Mark Reset For Overflow" => {
                out.incident(IncidentKind::MarkStackOverflow, Some(id))
            }
            b"Concurrent Sweep" | b"Concurrent Abortable Preclean" | b"Concurrent Reset" => {
                self.facts.suggest(Family::Cms)
            }
            _ if line.duration.is_some()
                && line.name.get(11).is_some_and(u8::is_ascii_lowercase) =>
            {
                self.facts.suggest(Family::Shenandoah);
            }
            _ => {}
        }
        if self.facts.is(Family::Cms) {
            // CMS logs CPU times for its phases too, under the id of their cycle's pauses.
            self.pauses.settle(&mut self.facts, out);
            if line.name == b"Concurrent Sweep" {
                self.pauses.heap.set_sweeping(line.is_bare);
            }
        }
        let Some(duration) = line.duration else { return Fate::Ignored };
        let extent = Extent::ending_at(out.time, duration);
        let name = out.intern(&entry.text[..entry.text.len() - text.len() + line.name.len()]);
        let mut phase = ConcurrentPhase::new(extent, name, Some(id), out.position);
        match self.facts.family {
            Some(Family::Cms) => self.marking.cms_phase_ended(id, line.name, out),
            Some(Family::Shenandoah) => {
                let step = Step { id, line: &line, extent, pause: None, losses: self.losses(out) };
                self.shenandoah.step(&step, &mut self.pauses.heap, &mut self.facts, out);
            }
            // G1's `Concurrent Mark` encloses these.
            _ => {
                phase.depth = u8::from(matches!(
                    line.name,
                    b"Concurrent Mark From Roots" | b"Concurrent Preclean"
                ))
            }
        }
        self.facts.seen.insert(Signal::Concurrent);
        out.push(Record::ConcurrentPhase(phase));
        Fate::Read
    }
}

/// These are logged at debug level, which only the `level` decorator shows.
fn is_zgc_sub_phase(name: &[u8]) -> bool {
    const SUB_PHASES: &[&str] = &[
        "Roots",
        "Weak Roots",
        "References",
        "Classes",
        "Mark Try",
        "Mark Idle",
        "Mark Root",
        "Mark Follow",
        "Relocate Remset",
        "Remap Roots ",
        "Remap Remembered",
    ];
    name.strip_prefix(b"Concurrent ").is_some_and(|rest| starts_with_any(rest, SUB_PHASES))
}
