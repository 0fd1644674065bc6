//! What follows from each finished pause: its cycle, its incidents and its heap sample.

use gcscope_model::{GcId, Incident, IncidentKind, Pause, PauseKind, Record, Scope, Signal};

use super::draft::Draft;
use super::facts::Facts;
use super::heap::Heap;
use super::marking::MarkingCycles;
use super::token::{Concurrent, Event, Family, Note};
use crate::common::run::Writer;
use crate::hotspot::cause::is_requested;
use crate::hotspot::safepoint::SafepointLog;

#[derive(Debug, Default)]
pub(super) struct Collections {
    next_id: u32,
    marking: MarkingCycles,
    pub(super) heap: Heap,
    pub(super) safepoints: SafepointLog,
}

impl Collections {
    /// The id of a collection that begins now: the one `logged` by `PrintGCID`, or a count.
    pub(super) fn number(&mut self, logged: Option<GcId>) -> GcId {
        let id = logged.unwrap_or(GcId(self.next_id));
        self.next_id = id.0.wrapping_add(1);
        id
    }

    /// Takes a pause as its duration is read, which keeps it in order with concurrent records.
    pub(super) fn pause_ended(
        &mut self,
        draft: &Draft,
        pause: &mut Pause,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) {
        self.report_incidents(draft, pause, facts, out);
        match pause.kind {
            PauseKind::InitialMark => self.marking.begin_cms(pause, facts.detailed, out),
            PauseKind::Full => self.marking.full_collection(draft, pause, out),
            PauseKind::FinalMark | PauseKind::Cleanup => self.marking.claim(pause, out),
            _ if draft.is_g1() && draft.has(Note::InitialMark) => {
                // G1 gives the cycle the id after its first pause's.
                let id = self.number(None);
                self.marking.begin_g1(id, pause, out);
            }
            kind => self.marking.other_pause(kind, out),
        }
        self.note_pause(pause, facts, out);
    }

    pub(super) fn note_pause(&mut self, pause: &Pause, facts: &mut Facts, out: &mut Writer<'_>) {
        facts.seen.insert(Signal::Pauses);
        self.safepoints.note_pause(pause.extent);
        if let Some(interval) = pause.extent.interval() {
            out.observe_pause(interval);
        }
        let scope = match pause.kind {
            PauseKind::Young => Scope::Young,
            PauseKind::Mixed => Scope::Mixed,
            PauseKind::Full | PauseKind::Degenerated => Scope::Whole,
            _ => return,
        };
        out.cycle_of(pause, scope);
    }

    /// Takes a pause once nothing more can be said about it.
    pub(super) fn pause_pushed(
        &mut self,
        draft: &Draft,
        pause: &Pause,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) {
        self.heap.record(pause, &draft.heap, draft.scavenged, facts, out);
    }

    pub(super) fn concurrent(
        &mut self,
        record: Concurrent<'_>,
        id: Option<GcId>,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) {
        facts.suggest(record.family);
        facts.seen.insert(Signal::Concurrent);
        facts.detailed |= record.family == Family::Cms;
        if record.phase == b"concurrent-sweep" {
            let has_ended = matches!(record.event, Event::End(_));
            self.heap.tracker.old_collected |= has_ended;
            self.heap.continuity.note_sweep(has_ended);
        }
        self.marking.read(record, id, out);
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        self.marking.finish(out);
        self.heap.continuity.finish(out);
    }

    fn report_incidents(&self, draft: &Draft, pause: &Pause, facts: &Facts, out: &mut Writer<'_>) {
        let requested = pause.cause.is_some_and(is_requested);
        // Without details the failure has no words, only a full collection where a remark was due.
        let overtaken = pause.kind == PauseKind::Full
            && !facts.detailed
            && pause.cause.is_some()
            && !requested
            && self.marking.awaits_cms_remark();
        let copying_failed = draft.has(Note::CopyingFailed);
        let incidents = [
            (
                IncidentKind::EvacuationFailure,
                draft.has(Note::ToSpaceExhausted) || copying_failed && draft.is_g1(),
            ),
            (
                IncidentKind::PromotionFailure,
                draft.has(Note::PromotionFailed) || copying_failed && !draft.is_g1(),
            ),
            (
                IncidentKind::ConcurrentModeFailure,
                draft.has(Note::ConcurrentModeFailure) || overtaken,
            ),
        ];
        for (kind, _) in incidents.into_iter().filter(|(_, happened)| *happened) {
            let incident = Incident::new(kind, draft.start, pause.cycle, pause.position);
            out.push(Record::Incident(incident));
        }
    }
}
