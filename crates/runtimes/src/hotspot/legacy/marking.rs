//! The concurrent cycles of CMS and G1, of which one runs at a time.

use gcscope_model::{
    ConcurrentPhase, Cycle, DamageKind, Extent, GcId, IncidentKind, Outcome, Pause, PauseKind,
    Record, Scope,
};

use super::draft::Draft;
use super::token::{Concurrent, Event, Family, Note};
use crate::common::run::Writer;

/// G1's mixed collections begin after the first young one that follows a cycle, or little later.
const MAX_YOUNG_BEFORE_MIXED: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Marking,
    Remarked,
    /// The garbage is freed, and only tidying is left.
    Tidying,
    /// Done, unless G1 goes on to free regions concurrently.
    CleanedUp,
    /// G1 goes on logging the cycle until its thread notices.
    Aborted,
}

#[derive(Debug)]
struct OpenCycle {
    cycle: Cycle,
    family: Family,
    progress: Progress,
    /// The log holds its beginning, and so should hold all its pauses.
    is_whole: bool,
}

#[derive(Debug, Default)]
pub(super) struct MarkingCycles {
    open: Option<OpenCycle>,
    any_seen: bool,
    /// The last cycle ran to its end, so the next must begin with a pause.
    last_completed: bool,
    /// Without details CMS logs only a cycle's pauses, which do not tell how it ended.
    ends_unlogged: bool,
    /// How many young collections have come since the last sign of a cycle.
    young_since: u8,
}

impl MarkingCycles {
    pub(super) fn begin_cms(&mut self, pause: &Pause, detailed: bool, out: &mut Writer<'_>) {
        if let Some(open) = self.open.as_ref().filter(|open| open.progress == Progress::Marking) {
            open.lack_pause(out);
        }
        self.begin(Family::Cms, pause.cycle, out).start = pause.extent.start;
        self.ends_unlogged = !detailed;
    }

    pub(super) fn begin_g1(&mut self, id: GcId, pause: &Pause, out: &mut Writer<'_>) {
        if let Some(open) = self.open.as_ref().filter(|open| open.has_pause_to_come()) {
            open.lack_pause(out);
        }
        let cycle = self.begin(Family::G1, Some(id), out);
        (cycle.start, cycle.cause) = (pause.extent.end(), pause.cause);
    }

    pub(super) fn awaits_cms_remark(&self) -> bool {
        let is_marking =
            |open: &OpenCycle| (open.family, open.progress) == (Family::Cms, Progress::Marking);
        self.open.as_ref().is_some_and(is_marking)
    }

    /// Makes a remark or a cleanup part of the open cycle.
    pub(super) fn claim(&mut self, pause: &mut Pause, out: &mut Writer<'_>) {
        self.young_since = 0;
        let Some(open) = &mut self.open else { return self.lack_beginning(out) };
        let is_out_of_turn = match open.progress {
            Progress::Marking => pause.kind == PauseKind::Cleanup,
            // G1 marks again if its stack overflows.
            Progress::Remarked => open.family == Family::Cms,
            Progress::Tidying | Progress::CleanedUp => true,
            Progress::Aborted => false,
        };
        // Only a log that begins later than its JVM may begin in the middle of a cycle.
        let lacks_beginning = !open.is_whole && out.run.info.started;
        open.is_whole |= lacks_beginning;
        if is_out_of_turn || lacks_beginning {
            open.lack_pause(out);
        }
        pause.cycle = open.cycle.id.or(pause.cycle);
        if open.progress == Progress::Aborted {
            return;
        }
        open.progress = Progress::Remarked;
        if pause.kind == PauseKind::Cleanup {
            (open.progress, open.cycle.end) = (Progress::CleanedUp, pause.extent.end());
        }
    }

    pub(super) fn full_collection(&mut self, draft: &Draft, pause: &Pause, out: &mut Writer<'_>) {
        self.last_completed = false;
        let Some(open) = &mut self.open else { return };
        let cut_short =
            draft.has(Note::ConcurrentModeFailure) || draft.has(Note::ConcurrentModeInterrupted);
        if cut_short || open.has_pause_to_come() {
            (open.progress, open.cycle.end) = (Progress::Aborted, pause.extent.end());
        }
        if open.family == Family::Cms {
            self.close(out);
        }
    }

    /// Takes a pause that is no step of a cycle.
    pub(super) fn other_pause(&mut self, kind: PauseKind, out: &mut Writer<'_>) {
        let young = std::mem::take(&mut self.young_since);
        if kind != PauseKind::Mixed {
            self.young_since = young.saturating_add(1);
        } else if young > MAX_YOUNG_BEFORE_MIXED {
            out.damage(DamageKind::MissingPause, 1);
        }
        if self.open.as_ref().is_some_and(|open| open.progress == Progress::CleanedUp) {
            self.close(out);
        }
    }

    pub(super) fn read(&mut self, record: Concurrent<'_>, id: Option<GcId>, out: &mut Writer<'_>) {
        let in_cycle = record.phase != b"concurrent-string-deduplication";
        // A file can begin in the middle of a cycle.
        if in_cycle && !self.any_seen && record.event != Event::Start {
            self.begin(record.family, id, out);
            self.open.iter_mut().for_each(|open| open.is_whole = false);
        }
        if in_cycle {
            self.young_since = 0;
        }
        // Only the end of a phase is sure to be logged after the pause before it.
        if matches!(record.event, Event::End(_)) {
            self.check_turn(record.phase, out);
        }
        let open = self.open.as_mut().filter(|_| in_cycle);
        let cycle = open.as_ref().and_then(|open| open.cycle.id);
        match record.event {
            Event::End(elapsed) => {
                let (extent, name) =
                    (Extent::ending_at(out.time, elapsed), out.intern(record.phase));
                let phase = ConcurrentPhase::new(extent, name, cycle, out.position);
                out.push(Record::ConcurrentPhase(phase));
            }
            Event::Overflow => out.incident(IncidentKind::MarkStackOverflow, cycle),
            Event::Start | Event::Abort => {}
        }
        if open.is_some_and(|open| open.advance(record, out)) {
            self.close(out);
        }
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        let is_running = |open: &&mut OpenCycle| {
            !matches!(open.progress, Progress::CleanedUp | Progress::Aborted)
        };
        if let Some(open) = self.open.as_mut().filter(is_running) {
            (open.progress, open.cycle.end) = (Progress::Marking, out.time);
        }
        self.close(out);
    }

    fn check_turn(&mut self, phase: &[u8], out: &mut Writer<'_>) {
        let (is_marking, is_sweep) = (
            phase == b"concurrent-mark" || phase.ends_with(b"-preclean"),
            phase == b"concurrent-sweep",
        );
        match &self.open {
            None if is_marking || is_sweep => self.lack_beginning(out),
            None => {}
            Some(open) => {
                let is_out_of_turn = match open.progress {
                    Progress::Marking => is_sweep || phase == b"concurrent-reset",
                    Progress::Remarked => is_marking && open.family == Family::Cms,
                    Progress::Tidying | Progress::CleanedUp => is_marking,
                    Progress::Aborted => false,
                };
                if is_out_of_turn {
                    open.lack_pause(out);
                }
            }
        }
    }

    /// For a step that comes while no cycle is open.
    fn lack_beginning(&mut self, out: &mut Writer<'_>) {
        if std::mem::take(&mut self.last_completed) || !self.any_seen && out.run.info.started {
            out.damage(DamageKind::MissingPause, 1);
        }
    }

    fn begin(&mut self, family: Family, id: Option<GcId>, out: &mut Writer<'_>) -> &mut Cycle {
        self.close(out);
        self.any_seen = true;
        let label =
            if family == Family::Cms { "Concurrent Mark Sweep" } else { "Concurrent Cycle" };
        let mut cycle = Cycle::new(id, Scope::Old, out.intern(label.as_bytes()), out.position);
        cycle.concurrent = true;
        let open = OpenCycle { cycle, family, progress: Progress::Marking, is_whole: true };
        &mut self.open.insert(open).cycle
    }

    fn close(&mut self, out: &mut Writer<'_>) {
        let Some(OpenCycle { mut cycle, progress, .. }) = self.open.take() else { return };
        cycle.outcome = match progress {
            Progress::Marking | Progress::Remarked => Outcome::Unfinished,
            Progress::Tidying | Progress::CleanedUp => Outcome::Completed,
            Progress::Aborted => Outcome::Aborted,
        };
        self.last_completed = cycle.outcome == Outcome::Completed;
        if !self.ends_unlogged {
            out.push(Record::Cycle(cycle));
        }
    }
}

impl OpenCycle {
    fn has_pause_to_come(&self) -> bool {
        matches!(self.progress, Progress::Marking | Progress::Remarked)
    }

    fn lack_pause(&self, out: &mut Writer<'_>) {
        if self.is_whole {
            out.damage(DamageKind::MissingPause, 1);
        }
    }

    /// Returns whether `record` is the cycle's last.
    fn advance(&mut self, record: Concurrent<'_>, out: &Writer<'_>) -> bool {
        let freed = matches!(self.progress, Progress::Tidying | Progress::CleanedUp);
        let (progress, is_last) = match (record.phase, record.event) {
            _ if self.progress == Progress::Aborted => return record.event == Event::Abort,
            (_, Event::Abort) if freed => return true,
            (_, Event::Abort) => (Progress::Aborted, true),
            (b"concurrent-cleanup", Event::Start) | (b"concurrent-sweep", Event::End(_)) => {
                (Progress::Tidying, false)
            }
            (b"concurrent-cleanup" | b"concurrent-reset", Event::End(_)) => {
                (Progress::Tidying, true)
            }
            _ => return false,
        };
        (self.progress, self.cycle.end) = (progress, out.time);
        is_last
    }
}
