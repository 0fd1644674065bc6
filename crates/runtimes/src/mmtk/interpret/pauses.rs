//! Pairs the start of each pause with its end, and reports the time in which that fails.

use gcscope_model::{Damage, DamageKind, Interval, Nanos, Record};

use super::cycles::{Cycles, Ending};
use super::evidence::Evidence;
use super::plan::Plan;
use crate::common::run::Writer;
use crate::mmtk::event::{Event, Hit};

/// A whole pause is two events or more.
const MIN_TO_HIDE_A_PAUSE: u64 = 2;

#[derive(Default)]
pub(super) struct Pauses {
    pub(super) cycles: Cycles,
    /// The recorder reports every loss in its place, so there is no other.
    pub(super) is_told_of_losses: bool,
    /// A pause without a loss has had its events in another order than MMTk's own plans do.
    has_own_order: bool,
    open: Option<Evidence>,
    /// Every pause up to this time is accounted for.
    settled: Option<Nanos>,
    /// Events lost between pauses since then.
    lost: u64,
    /// Part of a pause has been seen since then.
    broken: bool,
    longest_intact: Option<Nanos>,
}

impl Pauses {
    /// Takes every hit. Returns what was seen of a pause that this one closes.
    pub(super) fn hit(
        &mut self,
        hit: &Hit,
        plan: Option<Plan>,
        out: &mut Writer<'_>,
    ) -> Option<Evidence> {
        self.settled.get_or_insert(hit.time);
        let is_over = self.is_over_by(hit);
        let abandoned = self.open.take_if(|_| is_over);
        if let Some(evidence) = &abandoned {
            self.give_up(evidence, Ending::Lost, plan, out);
        }
        if self.open.is_none() && shows_a_pause(&hit.event, is_over || self.lost > 0) {
            self.begin(hit, out);
        }
        if let Event::Lost(count) = hit.event {
            self.lose(count);
        }
        if let Some(open) = &mut self.open {
            open.note(hit);
            self.cycles.revise(&open.flags, out);
        }
        let Some(ended) = self.open.take_if(|_| matches!(hit.event, Event::PauseEnd)) else {
            return abandoned;
        };
        self.end(&ended, hit.time, plan, out);
        Some(ended)
    }

    /// Whether `hit` shows that the open pause has lost its end.
    fn is_over_by(&mut self, hit: &Hit) -> bool {
        let Some(open) = &self.open else { return false };
        let may_have_lost = open.has_lost() || !self.is_told_of_losses;
        if hit.event == Event::PauseStart || may_have_lost && open.repeats(&hit.event) {
            return true;
        }
        if !open.is_out_of_order(&hit.event) {
            return false;
        }
        // Lines can be cut from a text without notice. That leaves a silence where they were.
        let follows_cut = may_have_lost
            && !self.has_own_order
            && self.longest_intact.is_some_and(|longest| open.silence_before(hit) > longest);
        let is_over = open.has_lost() || follows_cut;
        self.has_own_order |= !is_over;
        is_over
    }

    pub(super) fn lose(&mut self, count: u64) {
        match &mut self.open {
            Some(open) => open.lose(count),
            None => self.lost = self.lost.saturating_add(count),
        }
    }

    pub(super) fn suspect_loss(&mut self) {
        if let Some(open) = &mut self.open {
            open.has_unreported_loss = true;
        }
    }

    pub(super) fn finish(&mut self, end: Nanos, plan: Option<Plan>, out: &mut Writer<'_>) {
        if let Some(open) = self.open.take() {
            self.give_up(&open, Ending::InputEnded(end), plan, out);
        }
        self.settle(end, out);
        self.cycles.finish(end, plan, out);
    }

    fn begin(&mut self, hit: &Hit, out: &mut Writer<'_>) {
        let evidence = Evidence::new(hit);
        match evidence.start {
            Some(start) => self.settle(start, out),
            None => self.cycles.lose_track(),
        }
        self.cycles.begin_pause();
        self.open = Some(evidence);
    }

    fn end(&mut self, evidence: &Evidence, end: Nanos, plan: Option<Plan>, out: &mut Writer<'_>) {
        let has_room_for_another =
            self.longest_intact.is_some_and(|longest| evidence.silence > longest);
        match evidence.start {
            None => self.give_up(evidence, Ending::At(end), plan, out),
            Some(_) if evidence.may_be_two() && has_room_for_another => {
                self.give_up(evidence, Ending::Lost, plan, out);
            }
            Some(start) => {
                if evidence.may_be_two() {
                    report(DamageKind::DoubtfulPause, evidence, out);
                } else {
                    self.longest_intact = self.longest_intact.max(Some(end - start));
                }
                self.cycles.end_pause(evidence, Ending::At(end), plan, out);
            }
        }
        self.settle(end, out);
    }

    fn give_up(
        &mut self,
        evidence: &Evidence,
        ending: Ending,
        plan: Option<Plan>,
        out: &mut Writer<'_>,
    ) {
        report(DamageKind::UnfinishedPause, evidence, out);
        self.broken = true;
        self.cycles.end_pause(evidence, ending, plan, out);
    }

    /// Accounts for the time up to `until`: as a gap, if it may hold pauses that are not counted.
    fn settle(&mut self, until: Nanos, out: &mut Writer<'_>) {
        let since = self.settled.replace(until).unwrap_or(until);
        if self.broken || self.lost >= MIN_TO_HIDE_A_PAUSE {
            out.push(Record::Gap(Interval::new(since, until)));
            self.cycles.lose_track();
        }
        (self.broken, self.lost) = (false, 0);
    }
}

fn report(kind: DamageKind, evidence: &Evidence, out: &mut Writer<'_>) {
    out.earlier_damage(Damage::new(kind, 1, evidence.start.or(out.time), evidence.position));
}

/// A plan may state its flags and open its stages while the program runs, so those show a pause
/// only `after_loss`.
fn shows_a_pause(event: &Event, after_loss: bool) -> bool {
    match event {
        Event::PauseStart
        | Event::Scheduled
        | Event::WrapUpStart
        | Event::WrapUpEnd
        | Event::PauseEnd => true,
        Event::FullHeap(_)
        | Event::Defrag { .. }
        | Event::ConcurrentPause(_)
        | Event::StageOpened(_) => after_loss,
        _ => false,
    }
}
