//! Assembles each pause of Serial, Parallel, CMS and G1 from its tokens.

use gcscope_model::{
    CpuTime, Damage, DamageKind, Extent, GcId, MILLISECOND, Nanos, Pause, PauseKind, Record,
    Signal, Space,
};

use super::collections::Collections;
use super::draft::{Draft, StepName, Steps};
use super::facts::Facts;
use super::scan::Scanner;
use super::sizes::{G1Heap, Sizes};
use super::token::{Family, Generation, Note, Opener, Token};
use crate::common::run::Writer;
use crate::hotspot::cause;
use gcscope_input::reader::Line;
use gcscope_input::text::cursor::Cursor;

/// Steps outside a pause nest no deeper.
const MAX_OUTSIDE: u8 = 4;

#[derive(Debug, Default)]
pub(super) struct PauseTracker {
    open: Option<Draft>,
    /// The remark that encloses the open pause.
    outer: Option<Draft>,
    /// The young collection that has ended inside the open remark.
    inner: Option<(Draft, Nanos)>,
    /// Has ended, and waits for its CPU times and G1's table.
    held: Option<(Draft, Pause)>,
    /// The same pause was held when the reader was last asked to settle.
    has_waited: bool,
    last: Option<(Opener, Extent, Option<Sizes>)>,
    steps: Steps,
    /// Steps open outside any pause, such as Parallel's class histograms.
    outside: u8,
    /// The end of a pause with no beginning has been reported, and more of it may follow.
    headless: bool,
    /// A young pause has named its cause, so every pause should.
    names_causes: bool,
    /// The length of a phase of CMS whose CPU times have not come yet.
    pub(super) concurrent_times_due: Option<Nanos>,
    pub(super) collections: Collections,
}

impl PauseTracker {
    /// The pause whose record is being read.
    pub(super) fn current(&self) -> Option<&Draft> {
        self.open.as_ref()
    }

    /// Whether a pause has ended, and rows of its details may follow.
    pub(super) fn awaits_details(&self) -> bool {
        self.held.is_some()
    }

    pub(super) fn begin(
        &mut self,
        opener: Opener,
        cause: Option<&[u8]>,
        id: Option<GcId>,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) {
        if self.may_enclose() && matches!(opener, Opener::Gc | Opener::FullGc) {
            self.outer = self.open.take();
        } else {
            self.finish(facts, out);
            self.steps.clear();
        }
        let id = self.collections.number(id);
        let mut draft = Draft::new(opener, id, out.time, out.position);
        draft.cause = cause.map(|label| cause::logged(label, out));
        match cause {
            Some(b"CMS Initial Mark") => draft.note(Note::InitialMark),
            Some(b"CMS Final Remark") => draft.note(Note::Remark),
            Some(b"Ergonomics") => facts.suggest(Family::Parallel),
            _ => {}
        }
        (self.open, self.headless) = (Some(draft), false);
    }

    /// Only a remark holds another pause. Without details, JDK 7 does not name it.
    fn may_enclose(&self) -> bool {
        let is_remark = |draft: &Draft| {
            let unnamed = draft.cause.is_none() && self.steps.phases.is_empty();
            draft.opener == Opener::Gc
                && draft.heap.total.is_none()
                && (draft.has(Note::Remark) || unnamed && draft.heap.young.is_none())
        };
        self.outer.is_none()
            && self.inner.is_none()
            && self.steps.are_closed()
            && self.open.as_ref().is_some_and(is_remark)
    }

    /// Takes a token from inside a pause's record. The writer's time is that of its own stamp.
    pub(super) fn read(&mut self, token: Token<'_>, facts: &mut Facts, out: &mut Writer<'_>) {
        match token {
            Token::Generation(generation) => self.open_generation(generation, facts, out),
            Token::Step(name) if self.open.is_some() => {
                self.steps.open(StepName::new(name, out), out.time, None);
            }
            Token::Step(_) => self.outside = MAX_OUTSIDE.min(self.outside + 1),
            Token::WholeStep(name, duration) if self.open.is_some() => {
                self.steps.add(
                    StepName::new(name, out),
                    Extent::starting_at(out.time, duration),
                    0,
                );
            }
            Token::Close => self.steps.close_untimed(),
            Token::Seconds(duration) => self.close(duration, facts, out),
            // Only a pause has sizes, so what seemed to be a step outside any was one.
            Token::Sizes(_) if self.open.is_none() && self.outside > 0 => self.outside = 0,
            Token::Sizes(sizes) => self.take_sizes(sizes, false),
            Token::Occupancy(sizes) => self.take_sizes(sizes, true),
            Token::Note(note) => self.open.iter_mut().for_each(|draft| draft.note(note)),
            Token::Times(times) => self.take_times(times, facts, out),
            Token::G1Phase { name, duration, depth } if self.held_g1_pause().is_some() => {
                self.steps.add(
                    StepName::new(name, out),
                    Extent::starting_at(None, duration),
                    depth,
                );
            }
            Token::G1Heap(row) => {
                let Some(G1Heap { young, total }) = G1Heap::parse(&mut Cursor(row)) else { return };
                if let Some(draft) = self.held_g1_pause() {
                    (draft.heap.total, draft.heap.eden_and_survivors) = (Some(total), young);
                    facts.detailed = true;
                    facts.suggest(Family::G1);
                } else if young.is_some() && self.open.is_none() {
                    self.lack_beginning(out);
                }
            }
            _ => {}
        }
    }

    /// Reports a `line` that breaks off, or goes on, in the middle of a word or figure of a pause.
    #[inline]
    pub(super) fn end_line(&mut self, line: Line<'_>, out: &mut Writer<'_>) {
        // HotSpot writes a space before sizes.
        let begins_in_sizes = || {
            let is_in_sizes = |byte: &&u8| byte.is_ascii_digit() || b"KMG->(".contains(byte);
            let length = line.text.iter().take_while(is_in_sizes).count();
            matches!(
                line.text.split_at(length),
                ([.., b'0'..=b'9', b'K' | b'M' | b'G'], [b')', ..])
            )
        };
        let ends_in_note = || {
            let last = memchr::memrchr2(b'(', b')', line.text).map(|at| &line.text[at..]);
            matches!(last, Some([b'(', ..]))
                && line.terminated
                && (line.text.starts_with(b" (") || Scanner::new(line.text).next().is_some())
        };
        if self.open.is_some() && ends_in_note() || begins_in_sizes() {
            out.damage(DamageKind::SplitLine, 1);
        }
    }

    /// The pause that G1's table can belong to.
    fn held_g1_pause(&mut self) -> Option<&mut Draft> {
        let (draft, _) = self.held.as_mut()?;
        let has_table = matches!(draft.opener, Opener::G1Pause | Opener::FullGc);
        (has_table && draft.heap.eden_and_survivors.is_none()).then_some(draft)
    }

    fn open_generation(
        &mut self,
        generation: &'static Generation,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) {
        if let Some(draft) = &mut self.open {
            generation.note.into_iter().for_each(|note| draft.note(note));
            generation.family.into_iter().for_each(|family| facts.suggest(family));
            facts.detailed = true;
            facts.has_permanent_generation |= generation.name.contains("Perm");
        } else if generation.timed {
            return self.outside = MAX_OUTSIDE.min(self.outside + 1);
        }
        self.steps.open(StepName::new(generation.name.as_bytes(), out), out.time, Some(generation));
    }

    fn take_sizes(&mut self, sizes: Sizes, only_marks: bool) {
        match (self.steps.space(), &mut self.open, &mut self.held) {
            (Some(space), Some(draft), _) => draft.set_space(space, sizes),
            // G1 gives the metaspace after the pause has ended.
            (Some(space @ Space::Metaspace), None, Some((draft, _))) => {
                draft.set_space(space, sizes);
            }
            (None, Some(draft), _) if draft.heap.total.is_none() => {
                (draft.heap.total, draft.only_marks) = (Some(sizes), only_marks);
            }
            _ => {}
        }
    }

    fn take_times(&mut self, times: CpuTime, facts: &mut Facts, out: &mut Writer<'_>) {
        let error = |duration: Nanos| times.real.abs_diff(duration);
        let due = self.concurrent_times_due;
        match &mut self.held {
            Some((draft, pause))
                if due.is_none_or(|due| error(pause.extent.duration) <= error(due)) =>
            {
                (draft.cpu, facts.detailed) = (Some(times), true);
                facts.seen.insert(Signal::Cpu);
                self.release(facts, out);
            }
            _ => self.concurrent_times_due = None,
        }
    }

    fn close(&mut self, duration: Nanos, facts: &mut Facts, out: &mut Writer<'_>) {
        let Some(draft) = &self.open else {
            match self.outside.checked_sub(1) {
                Some(fewer) => self.outside = fewer,
                None => self.lack_beginning(out),
            }
            return;
        };
        // Sizes precede a pause's own duration, so one without them ends a step that went unseen.
        if self.steps.close(duration) || draft.heap.total.is_none() && !draft.is_g1() {
            return;
        }
        let Some(mut draft) = self.open.take() else { return };
        if let Some(outer) = self.outer.take() {
            (self.open, self.inner) = (Some(outer), Some((draft, duration)));
            return;
        }
        if let Some((inner, _)) = self.inner.take() {
            draft.note(Note::Remark);
            (draft.heap, draft.scavenged) = (inner.heap, true);
            if inner.has(Note::PromotionFailed) {
                draft.note(Note::PromotionFailed);
            }
        }
        if draft.opener == Opener::G1Pause {
            // The table that follows covers the whole pause, these steps included.
            self.steps.phases.iter_mut().for_each(|phase| phase.depth += 1);
        }
        self.hold(draft, duration, facts, out);
    }

    fn hold(&mut self, draft: Draft, duration: Nanos, facts: &mut Facts, out: &mut Writer<'_>) {
        let extent = Extent::starting_at(draft.start, duration);
        let identity = (draft.opener, extent, draft.heap.total);
        // Two pauses that do nothing can begin in one millisecond and take equally long.
        let did_work = draft.heap.total.is_some_and(|total| total.before != total.after);
        let is_unique = draft.start.is_some() && (did_work || duration >= MILLISECOND);
        if self.last.replace(identity) == Some(identity) && is_unique {
            self.headless = true;
            return out.damage(DamageKind::DuplicatePause, 1);
        }
        let (kind, label) = draft.kind_and_label();
        let collects = matches!(kind, PauseKind::Young | PauseKind::Mixed | PauseKind::Full);
        if self.names_causes && collects && draft.cause.is_none() {
            out.earlier_damage(Damage::new(DamageKind::SplitLine, 1, draft.start, draft.position));
        }
        if kind == PauseKind::Young && draft.opener != Opener::FullGc {
            self.names_causes = draft.cause.is_some();
        }
        let mut pause = Pause::new(extent, kind, out.intern(label.as_bytes()), draft.position);
        (pause.cause, pause.cycle) = (draft.cause, Some(draft.id));
        if draft.is_g1() {
            facts.suggest(Family::G1);
        } else if draft.only_marks {
            facts.suggest(Family::Cms);
        }
        self.collections.pause_ended(&draft, &mut pause, facts, out);
        (self.held, self.has_waited) = (Some((draft, pause)), false);
    }

    /// Pushes the held pause if the flags rule out more about it, so that someone following the
    /// log need not wait for the next.
    #[inline]
    pub(super) fn settle(&mut self, facts: &mut Facts, out: &mut Writer<'_>) {
        let is_whole = |(draft, pause): &(Draft, Pause)| {
            pause.kind == PauseKind::Young && draft.heap.total.is_some()
        };
        if !facts.detailed && self.held.as_ref().is_some_and(is_whole) {
            self.release(facts, out);
        }
    }

    /// Pushes a pause that has waited. Its details, if they still come, are not damage.
    pub(super) fn stop_waiting(&mut self, facts: &mut Facts, out: &mut Writer<'_>) {
        if std::mem::replace(&mut self.has_waited, true) && self.held.is_some() {
            self.headless = true;
            self.release(facts, out);
        }
    }

    /// Pushes the held pause, with its cycle and heap sample.
    pub(super) fn release(&mut self, facts: &mut Facts, out: &mut Writer<'_>) {
        let Some((draft, pause)) = &mut self.held else { return };
        pause.cpu = draft.cpu;
        let phases = &self.steps.phases;
        if phases.iter().any(|phase| phase.depth == 0) {
            facts.seen.insert(Signal::Phases);
        }
        out.push(Record::Pause(*pause, phases));
        self.collections.pause_pushed(draft, pause, facts, out);
        self.held = None;
    }

    /// Ends whatever record is being read.
    pub(super) fn finish(&mut self, facts: &mut Facts, out: &mut Writer<'_>) {
        self.release(facts, out);
        for draft in self.outer.iter().chain(&self.open) {
            let kind = DamageKind::UnfinishedPause;
            out.earlier_damage(Damage::new(kind, 1, draft.start, draft.position));
        }
        (self.outer, self.open) = (None, None);
        if let Some((inner, duration)) = self.inner.take() {
            self.steps.clear();
            self.hold(inner, duration, facts, out);
            self.release(facts, out);
        }
    }

    fn lack_beginning(&mut self, out: &mut Writer<'_>) {
        if !std::mem::replace(&mut self.headless, true) {
            out.damage(DamageKind::UnfinishedPause, 1);
        }
    }
}
