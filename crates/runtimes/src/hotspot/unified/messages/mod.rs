//! Sends each message of one run to the part of the reader that understands it.

mod concurrent;
mod pause;

use gcscope_model::{Damage, DamageKind, GcId, IncidentKind, Signal, Space};

use super::decorators::{Entry, Tags};
use super::facts::{Facts, Family};
use super::marking::MarkingCycles;
use super::missing::MissingPauses;
use super::pause_name::has_fresh_id;
use super::pauses::PauseTracker;
use super::shenandoah::ShenandoahCycles;
use super::stops::{self, Stops};
use super::timed::{Timed, Transition};
use super::zgc::{self, Context, ZgcCycles};
use super::{goal, header};
use crate::common::run::Writer;
use crate::common::sequence::IdSequence;
use crate::hotspot::pacing::PacingTable;
use crate::hotspot::{cause, tenuring};
use gcscope_input::text::cursor::{Cursor, after, contains, starts_with_any};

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
    pub(super) missing: MissingPauses,
    /// A notice of dropped messages. It is damage unless a later GC id shows what was lost.
    pub(super) rate_limit: Option<Damage>,
    marking: MarkingCycles,
    shenandoah: ShenandoahCycles,
    zgc: ZgcCycles,
    stops: Stops,
    pacing: PacingTable,
    /// The pause that is running has been reported as turning into a full collection.
    upgraded: bool,
}

impl Messages {
    #[inline]
    pub(super) fn read(&mut self, entry: &Entry<'_>, out: &mut Writer<'_>) -> Fate {
        let Some(id) = entry.id else { return self.without_id(entry, out) };
        if self.ids.is_next(id) {
            self.missing.begin(id, &self.facts, out);
            self.rate_limit = None;
        } else if !self.ids.has_begun() && has_fresh_id(entry.text) {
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

    pub(super) fn stop_waiting(&mut self, out: &mut Writer<'_>) {
        self.pauses.stop_waiting(&mut self.facts, out);
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        self.pauses.finish(&mut self.facts, out);
        self.marking.finish(out);
        self.shenandoah.finish(&mut self.pauses.heap, out);
        self.zgc.finish(out);
        self.ids.finish(out);
        self.missing.finish(&self.facts, out);
        self.rate_limit.take().into_iter().for_each(|notice| out.earlier_damage(notice));
    }

    #[inline(always)]
    pub(super) fn with_id(&mut self, id: GcId, entry: &Entry<'_>, out: &mut Writer<'_>) -> Fate {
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
        let read = match entry.tags {
            Some(tags) => self.detail(tags, id, entry, text, out),
            None => self.untagged_detail(id, entry, text, out),
        };
        if read.is_some() { Fate::Read } else { Fate::Ignored }
    }

    /// Takes `text` if it is one of the details of a collection that are logged with `tags`.
    #[inline(always)]
    fn detail(
        &mut self,
        tags: Tags,
        id: GcId,
        entry: &Entry<'_>,
        text: &[u8],
        out: &mut Writer<'_>,
    ) -> Option<()> {
        match tags {
            Tags::Heap if self.facts.is(Family::Zgc) => self.zgc_heap(id, text, out),
            Tags::Heap => self.space(id, text),
            Tags::Cpu => (self.pauses.cpu(id, text, &mut self.facts, out))
                .map(|()| self.missing.cpu(id, &self.facts, out)),
            Tags::Mmu => goal::read(id, text, &mut self.facts, out),
            Tags::Age => tenuring::read(text, Some(id), out)
                .map(|()| self.facts.seen.insert(Signal::Tenuring)),
            Tags::Stats => self.pacing.read(text, &mut self.facts.seen, out),
            // Shenandoah can cancel a cycle before its first phase, and so before any pause.
            Tags::Gc if text == b"Cancelled" => {
                self.missing.name(id);
                Some(())
            }
            Tags::Gc | Tags::Start | Tags::OtherGc => {
                self.zgc_cycle(id, text, out).or_else(|| self.incident(Some(id), text, out))
            }
            Tags::Phases | Tags::PhasesStart => self.phase(id, entry, text, out),
            _ => None,
        }
    }

    #[inline(never)]
    fn untagged_detail(
        &mut self,
        id: GcId,
        entry: &Entry<'_>,
        text: &[u8],
        out: &mut Writer<'_>,
    ) -> Option<()> {
        // A phase's line is the least distinctive, so it is tried last.
        [Tags::Heap, Tags::Cpu, Tags::Mmu, Tags::Age, Tags::Stats, Tags::Gc, Tags::Phases]
            .into_iter()
            .find_map(|tags| self.detail(tags, id, entry, text, out))
    }

    #[inline(never)]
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
                .or_else(|| self.incident(None, text, out))
                .or_else(|| self.pacing.read(text, &mut self.facts.seen, out))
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
        let spaces = &mut self.pauses.details_of(id).spaces;
        match text.strip_prefix(b"Metaspace: ") {
            Some(sizes) => {
                let sizes = Transition::parse(&mut Cursor(sizes));
                sizes.map(|sizes| spaces.add_sizes(Space::Metaspace, sizes))
            }
            None => spaces.read(text, &mut self.facts),
        }
    }

    fn zgc_heap(&mut self, id: GcId, text: &[u8], out: &mut Writer<'_>) -> Option<()> {
        match text.strip_prefix(b"Max Capacity: ") {
            Some(size) => Cursor(size).size().map(|size| out.run.info.heap_max = Some(size)),
            None => self.zgc.table_line(id, text, out),
        }
    }

    fn zgc_cycle(&mut self, id: GcId, text: &[u8], out: &mut Writer<'_>) -> Option<()> {
        let scope = zgc::cycle_scope(text)?;
        self.missing.cycle(id);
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

    fn incident(&mut self, id: Option<GcId>, text: &[u8], out: &mut Writer<'_>) -> Option<()> {
        let kind = match text {
            _ if text.starts_with(b"To-space exhausted") => IncidentKind::EvacuationFailure,
            _ if text.starts_with(b"Promotion failed") => IncidentKind::PromotionFailure,
            b"Degenerated GC upgrading to Full GC" | b"Cancelling GC: Upgrade To Full GC" => {
                // Recent releases may log both for one pause.
                if std::mem::replace(&mut self.upgraded, true) {
                    return Some(());
                }
                IncidentKind::UpgradeToFull
            }
            _ if starts_with_any(text, &["Out Of Memory (", "GC Overhead Limit exceeded too"]) => {
                IncidentKind::OutOfMemory
            }
            [.., b's']
                if id.is_none() && contains(text, b": Retried waiting for GCLocker too often") =>
            {
                IncidentKind::GcLockerGaveUp
            }
            _ => return None,
        };
        out.incident(kind, id);
        Some(())
    }

    fn losses(&self, out: &Writer<'_>) -> u64 {
        self.ids.missing() + out.run.damage_seen
    }
}
