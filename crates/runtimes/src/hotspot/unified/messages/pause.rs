//! Lines that begin with `Pause`.

use gcscope_model::{DamageKind, Extent, GcId, IncidentKind, Pause, PauseKind, Scope};

use crate::common::run::Writer;
use crate::hotspot::cause;
use crate::hotspot::unified::decorators::{Entry, Tags};
use crate::hotspot::unified::facts::Family;
use crate::hotspot::unified::pause_name::PauseName;
use crate::hotspot::unified::pauses::Summary;
use crate::hotspot::unified::shenandoah::Step;
use crate::hotspot::unified::timed::Timed;
use gcscope_input::text::cursor::{contains, find_near, starts_with_any};

use super::{Fate, Messages};

/// A GraalVM native image can carry on in the file that a JVM began.
const OF_NATIVE_IMAGE: &[&str] = &["Pause Incremental GC", "Pause Full GC"];

impl Messages {
    #[inline(never)]
    pub(super) fn pause(
        &mut self,
        id: GcId,
        entry: &Entry<'_>,
        text: &[u8],
        out: &mut Writer<'_>,
    ) -> Fate {
        if entry.tags == Some(Tags::Start) && text.starts_with(b"Pause Young (") {
            // By far the commonest start line, and nothing more on it is needed.
            self.missing.pause(id, PauseKind::Young);
            self.start_pause(id, PauseKind::Young, out);
            return Fate::Read;
        }
        let line = Timed::parse(text);
        let name = PauseName::parse(line.name);
        if self.is_not_a_pause(entry, &line, &name) {
            return Fate::Ignored;
        }
        self.missing.pause(id, name.kind);
        // A bracket in the name is the start of another line, written over this one.
        let is_own = find_near(line.name, b'[').is_none()
            && (name.kind != PauseKind::Other || !starts_with_any(text, OF_NATIVE_IMAGE));
        let Some(duration) = line.duration.filter(|_| is_own) else {
            let zgc = name.family == Some(Family::Zgc);
            if !(line.is_bare && entry.may_be(Tags::Start)) {
                self.pauses.lose(id, &self.facts, out);
                self.missing.pause_ended(id, out);
                return Fate::Unreadable(DamageKind::UnreadablePause);
            } else if !zgc {
                self.start_pause(id, name.kind, out);
            }
            return Fate::Read;
        };
        if let Some(family) = name.family {
            self.facts.suggest(family);
        }
        let generation_prefix = entry.text.len() - text.len();
        let label = out.intern(&entry.text[..generation_prefix + name.label_length]);
        let mut pause =
            Pause::new(Extent::ending_at(out.time, duration), name.kind, label, out.position);
        pause.cycle = Some(id);
        self.end_pause(id, pause, &line, &name, out);
        Fate::Read
    }

    fn start_pause(&mut self, id: GcId, kind: PauseKind, out: &mut Writer<'_>) {
        self.facts.detailed = true;
        self.pauses.start(id, kind, &self.facts, out);
    }

    /// ZGC's sub-phases at debug level and the rows of Shenandoah's statistics also begin with
    /// `Pause`.
    fn is_not_a_pause(&self, entry: &Entry<'_>, line: &Timed<'_>, name: &PauseName) -> bool {
        let unknown_name = name.kind == PauseKind::Other;
        match entry.tags {
            _ if entry.verbose == Some(true) => true,
            Some(Tags::Gc | Tags::Start) => false,
            Some(_) => unknown_name && entry.verbose.is_none(),
            None => {
                let of_zgc_thread =
                    line.name.ends_with(b"(VM Thread)") || contains(line.name, b"(ZWorker");
                let statistic = contains(line.name, b" (G)") || contains(line.name, b" (N)");
                statistic
                    || unknown_name
                        && entry.verbose.is_none()
                        && (of_zgc_thread || self.facts.is(Family::Zgc))
            }
        }
    }

    fn end_pause(
        &mut self,
        id: GcId,
        mut pause: Pause,
        line: &Timed<'_>,
        name: &PauseName,
        out: &mut Writer<'_>,
    ) {
        self.upgraded = false;
        self.missing.pause_ended(id, out);
        let losses = self.losses(out);
        let mut heap = line.heap;
        let scope = name.is_whole_collection().then_some(match name.kind {
            PauseKind::Young => Scope::Young,
            PauseKind::Mixed => Scope::Mixed,
            _ => name.generation.unwrap_or(Scope::Whole),
        });
        pause.cause = match self.facts.family {
            Some(Family::Zgc) => self.zgc.pause(
                id,
                pause.extent.start.filter(|_| name.kind == PauseKind::InitialMark),
                out,
            ),
            Some(Family::Shenandoah) => {
                heap = heap.filter(|_| scope.is_some());
                let step = Step { id, line, extent: pause.extent, pause: Some(name), losses };
                self.shenandoah.step(&step, &mut self.pauses.heap, &mut self.facts, out)
            }
            _ => name.cause(line.name).map(|label| cause::logged(label, out)),
        };
        let may_be_nested = matches!(self.facts.family, None | Some(Family::Serial | Family::Cms))
            && (name.kind == PauseKind::Full || name.cause(line.name) == Some(b"CMS Final Remark"));
        self.facts.summaries |= !self.facts.is(Family::Zgc);
        if !self.pauses.end(
            Summary { pause, heap, scope, may_be_nested, losses },
            &mut self.facts,
            out,
        ) {
            return;
        }
        if !self.facts.is_mostly_concurrent() {
            self.marking.note_pause(&pause, &self.facts, out);
        }
        self.pauses.heap.sweeping &= name.kind != PauseKind::Full;
        for (happened, kind) in [
            (name.evacuation_failed, IncidentKind::EvacuationFailure),
            (name.pinned, IncidentKind::PinnedEvacuation),
        ] {
            if happened {
                out.incident(kind, Some(id));
            }
        }
    }
}
