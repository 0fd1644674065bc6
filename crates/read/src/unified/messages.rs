//! Sends each message of one run to the part of the reader that understands it.

use gcscope_model::{
    ConcurrentPhase, DamageKind, Extent, GcId, IncidentKind, Pause, PauseKind, Record, Scope,
    Signal,
};

use super::decorators::{Entry, Tags};
use super::facts::{Facts, Family};
use super::marking::MarkingCycles;
use super::pause_name::{PauseName, has_fresh_id};
use super::pauses::{PauseTracker, Summary};
use super::shenandoah::{ShenandoahCycles, Step};
use super::stops::{self, Stops};
use super::timed::Timed;
use super::zgc::{self, Context, ZgcCycles};
use super::{goal, header};
use crate::cursor::{Cursor, after, contains, starts_with_any};
use crate::hotspot::{cause, tenuring};
use crate::run::Writer;
use crate::sequence::IdSequence;

/// What became of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// Understood from its first word to its last.
    Read,
    Ignored,
    /// Recognised, but its figures could not be read.
    Unreadable(DamageKind),
}

/// The state of one run's collections.
#[derive(Debug, Default)]
pub(super) struct Messages {
    pub(super) facts: Facts,
    pub(super) ids: IdSequence,
    pauses: PauseTracker,
    marking: MarkingCycles,
    shenandoah: ShenandoahCycles,
    zgc: ZgcCycles,
    stops: Stops,
}

impl Messages {
    #[inline]
    pub(super) fn read(&mut self, entry: &Entry<'_>, out: &mut Writer<'_>) -> Fate {
        let Some(id) = entry.id else { return self.without_id(entry, out) };
        if !self.ids.has_begun() && has_fresh_id(entry.text) {
            self.ids.begin_at(id, out.time);
        }
        self.ids.see(id, out);
        self.facts.collected = true;
        self.with_id(id, entry, out)
    }

    /// Keeps a wrong timestamp on the last line from making the next pause look out of order.
    pub(super) fn forget_order(&mut self, out: &mut Writer<'_>) {
        self.pauses.release(&mut self.facts, out);
        self.pauses.last = None;
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        self.pauses.finish(&mut self.facts, out);
        self.marking.finish(out);
        self.shenandoah.finish(&mut self.pauses.heap, out);
        self.zgc.finish(out);
        self.ids.finish(out);
    }

    #[inline]
    fn with_id(&mut self, id: GcId, entry: &Entry<'_>, out: &mut Writer<'_>) -> Fate {
        let text = match zgc::strip_generation(entry.text) {
            Some(text) => {
                self.facts.suggest(Family::Zgc);
                self.facts.generational = Some(true);
                text
            }
            None => entry.text,
        };
        let names_event = matches!(
            entry.tags,
            None | Some(Tags::Gc | Tags::Start | Tags::Phases | Tags::Marking)
        );
        if names_event {
            if text.starts_with(b"Pause ") {
                return self.pause(id, entry, text, out);
            }
            if text.starts_with(b"Concurrent ") || text.starts_with(b"Coalescing and filling") {
                return self.concurrent(id, entry, text, out);
            }
        }
        let zgc = self.facts.is(Family::Zgc);
        let mut read = None;
        if entry.may_be(Tags::Heap) {
            read = if zgc { self.zgc_heap(id, text, out) } else { self.space(id, text) };
        }
        if entry.may_be(Tags::Cpu) {
            read = read.or_else(|| self.pauses.cpu(id, text, &mut self.facts, out));
        }
        if entry.may_be(Tags::Mmu) {
            read = read.or_else(|| goal::read(id, text, &mut self.facts, out));
        }
        if entry.may_be(Tags::Age) {
            read = read.or_else(|| {
                tenuring::read(text, Some(id), out).map(|()| self.facts.see(Signal::Tenuring))
            });
        }
        if entry.may_be(Tags::Stats) {
            read = read.or_else(|| self.stops.pacing(text, &mut self.facts, out));
        }
        if entry.may_be(Tags::Gc) || entry.may_be(Tags::Start) || entry.may_be(Tags::OtherGc) {
            read = read
                .or_else(|| self.zgc_cycle(id, text, out))
                .or_else(|| incident(Some(id), text, out));
        }
        if entry.may_be(Tags::Phases) || entry.may_be(Tags::PhasesStart) {
            read = read.or_else(|| self.phase(id, entry, text, out));
        }
        if read.is_some() { Fate::Read } else { Fate::Ignored }
    }

    fn without_id(&mut self, entry: &Entry<'_>, out: &mut Writer<'_>) -> Fate {
        let text = entry.text;
        let mut whole = None;
        if entry.may_be(Tags::Safepoint) {
            whole = self.stops.safepoint(text, &mut self.pauses, &mut self.facts, out);
        }
        if entry.may_be(Tags::Gc) {
            whole = whole.or_else(|| stops::stall(text, &mut self.facts, out));
            // The GC id is part of every pause line.
            if entry.tags.is_some()
                && contains(text, b"Pause ")
                && text.ends_with(b"ms")
                && whole.is_none()
            {
                return Fate::Unreadable(DamageKind::UnreadablePause);
            }
        }
        let read = match whole {
            Some(true) => Some(()),
            Some(false) => return Fate::Unreadable(DamageKind::UnreadableRecord),
            None => self
                .about_jvm(entry, out)
                .or_else(|| self.trigger(text, out))
                .or_else(|| incident(None, text, out))
                .or_else(|| self.stops.pacing(text, &mut self.facts, out))
                .or_else(|| stops::dropped_messages(text, out)),
        };
        if read.is_some() { Fate::Read } else { Fate::Ignored }
    }

    fn about_jvm(&mut self, entry: &Entry<'_>, out: &mut Writer<'_>) -> Option<()> {
        let info = &mut out.run.info;
        if let Some(family) = header::collector_named(entry.text) {
            (self.facts.family, self.facts.named, self.facts.summaries) =
                (Some(family), true, true);
            info.started = true;
            self.ids.begin_at(GcId(0), out.time);
        } else if entry.may_be(Tags::Exit) && (entry.text == b"Heap" || info.exited) {
            info.exited = true;
            info.heap_max = info.heap_max.or_else(|| header::heap_max_at_exit(entry.text));
        } else if !self.facts.collected && (entry.may_be(Tags::Init) || entry.may_be(Tags::Heap)) {
            header::read(entry.text, &mut self.facts, info)?;
        } else {
            return None;
        }
        Some(())
    }

    fn trigger(&mut self, text: &[u8], out: &mut Writer<'_>) -> Option<()> {
        let mut cursor = after(text, b"Trigger")
            .filter(|cursor| matches!(cursor.0, [b':', ..] | [b' ', b'(', ..]))?;
        cursor.skip_past(b": ")?;
        self.shenandoah.trigger = Some(cause::shenandoah_trigger(cursor.0, out));
        Some(())
    }

    fn pause(&mut self, id: GcId, entry: &Entry<'_>, text: &[u8], out: &mut Writer<'_>) -> Fate {
        let line = Timed::parse(text);
        let name = PauseName::parse(line.name);
        if self.is_not_a_pause(entry, &line, &name) {
            return Fate::Ignored;
        }
        // A bracket in the name is the start of another line, written over this one.
        let Some(duration) = line.duration.filter(|_| !line.name.contains(&b'[')) else {
            let zgc = name.family == Some(Family::Zgc);
            if !(line.is_bare && entry.may_be(Tags::Start)) {
                self.pauses.lose(id, &self.facts, out);
                return Fate::Unreadable(DamageKind::UnreadablePause);
            } else if !zgc {
                self.facts.detailed = true;
                self.pauses.start(id, name.kind, &self.facts, out);
            }
            return Fate::Read;
        };
        if let Some(family) = name.family {
            self.facts.suggest(family);
        }
        let generation_prefix = entry.text.len() - text.len();
        let label = out.intern(&entry.text[..generation_prefix + name.label.len()]);
        let mut pause =
            Pause::new(Extent::ending_at(out.time, duration), name.kind, label, out.position);
        pause.cycle = Some(id);
        self.end_pause(id, pause, &line, &name, out);
        Fate::Read
    }

    /// ZGC's sub-phases at debug level and the rows of Shenandoah's statistics also begin with
    /// `Pause`.
    fn is_not_a_pause(&self, entry: &Entry<'_>, line: &Timed<'_>, name: &PauseName<'_>) -> bool {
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
        name: &PauseName<'_>,
        out: &mut Writer<'_>,
    ) {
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
            _ => name.cause.map(|label| cause::named(label, out)),
        };
        let may_be_nested = matches!(self.facts.family, None | Some(Family::Serial | Family::Cms))
            && (name.kind == PauseKind::Full || name.cause == Some(b"CMS Final Remark"));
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

    fn concurrent(
        &mut self,
        id: GcId,
        entry: &Entry<'_>,
        text: &[u8],
        out: &mut Writer<'_>,
    ) -> Fate {
        let line = Timed::parse(text);
        if entry.verbose == Some(true) || line.name.contains(&b':') || is_zgc_sub_phase(line.name) {
            return Fate::Ignored;
        }
        match line.name {
            b"Concurrent Cycle" | b"Concurrent Mark Cycle" | b"Concurrent Undo Cycle" => {
                self.facts.suggest(Family::G1);
                self.facts.see(Signal::Concurrent);
                self.marking.g1_cycle(id, &line, out);
                return Fate::Read;
            }
            b"Concurrent Mark Abort" => self.marking.abort(),
            b"Concurrent Mark reset for overflow" => {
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
        self.facts.see(Signal::Concurrent);
        out.push(Record::ConcurrentPhase(phase));
        Fate::Read
    }

    fn phase(
        &mut self,
        id: GcId,
        entry: &Entry<'_>,
        text: &[u8],
        out: &mut Writer<'_>,
    ) -> Option<()> {
        if self.facts.is(Family::Zgc) {
            let line = text.starts_with(b"Young Generation").then(|| Timed::parse(text))?;
            let context = Context {
                losses: self.losses(out),
                heap: &mut self.pauses.heap,
                facts: &mut self.facts,
            };
            self.zgc.young_ended(id, &line, context, out);
            return Some(());
        }
        self.pauses
            .may_be_running(id)
            .then(|| self.pauses.details_of(id).phases.read(entry, out))?
    }

    fn space(&mut self, id: GcId, text: &[u8]) -> Option<()> {
        // CMS logs the old generation once more when its cycle ends, perhaps during another pause.
        if !self.pauses.may_be_running(id) || text.starts_with(b"Old: ") {
            return None;
        }
        self.pauses.details_of(id).spaces.read(text, &mut self.facts)
    }

    fn zgc_heap(&mut self, id: GcId, text: &[u8], out: &mut Writer<'_>) -> Option<()> {
        match text.strip_prefix(b"Max Capacity: ") {
            Some(size) => Cursor(size).size().map(|size| out.run.info.heap_max = Some(size)),
            None => self.zgc.table_line(id, text, out),
        }
    }

    fn zgc_cycle(&mut self, id: GcId, text: &[u8], out: &mut Writer<'_>) -> Option<()> {
        let scope = zgc::cycle_scope(text)?;
        let context = Context {
            losses: self.losses(out),
            heap: &mut self.pauses.heap,
            facts: &mut self.facts,
        };
        if self.zgc.cycle_line(id, scope, text, context, out) == Some(false) {
            self.pauses.unlogged.sign(true, out);
        }
        Some(())
    }

    fn losses(&self, out: &Writer<'_>) -> u64 {
        self.ids.missing() + out.run.damage_seen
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

fn incident(id: Option<GcId>, text: &[u8], out: &mut Writer<'_>) -> Option<()> {
    let kind = match text {
        b"To-space exhausted" => IncidentKind::EvacuationFailure,
        b"Promotion failed" => IncidentKind::PromotionFailure,
        b"Cancelling GC: Upgrade To Full GC" => IncidentKind::UpgradeToFull,
        _ if text.starts_with(b"Out Of Memory (") => IncidentKind::OutOfMemory,
        _ => return None,
    };
    out.incident(kind, id);
    Some(())
}
