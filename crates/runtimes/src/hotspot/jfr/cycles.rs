//! What each collection collected and how it ended, which no event says outright.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{
    Collector, ConcurrentPhase, Coverage, Cycle, GcId, IncidentKind, Interval, Nanos, Outcome,
    PauseKind, Record, Scope, Signal,
};

use super::collection::{Collection, Collections, PauseEvent};
use super::losses::Stretches;
use super::pauses::Nesting;
use crate::common::run::Writer;

/// A collection with what has been worked out about it.
#[derive(Clone, Copy)]
pub(super) struct Judged<'a> {
    pub(super) events: &'a Collection,
    pub(super) cycle: Cycle,
}

impl Judged<'_> {
    /// The heap summaries of such a cycle enclose young collections, and say nothing of the cycle.
    pub(super) fn is_marking(&self, collector: &Collector) -> bool {
        self.cycle.concurrent && matches!(collector, Collector::G1 | Collector::Cms)
    }
}

struct Context<'a> {
    collections: &'a Collections,
    collector: Collector,
    full_collections: Stretches,
    /// A pause that is missing did not happen.
    all_pauses: bool,
    /// A collection without a summary had not ended.
    all_summaries: bool,
    /// The id of the last concurrent cycle of each scope that was seen to end.
    last_ended: BTreeMap<Scope, GcId>,
    end: Option<Nanos>,
}

/// The collections in order of their ids.
pub(super) fn judge<'a>(
    collections: &'a Collections,
    all_summaries: bool,
    out: &mut Writer<'_>,
) -> Vec<Judged<'a>> {
    let info = &out.run.info;
    let mut context = Context {
        collections,
        collector: info.collector.clone(),
        full_collections: Stretches::default(),
        all_pauses: info.coverage.get(Signal::Pauses) == Coverage::Complete,
        all_summaries,
        last_ended: BTreeMap::new(),
        end: info.span.map(|span| span.end),
    };
    let mut full = Vec::new();
    for (&id, found) in collections {
        match found.is_concurrent() {
            Some(false) if found.stopped_scope() == Scope::Whole => full.push(found.seen.interval),
            Some(true) if found.summary.is_some() => {
                context.last_ended.insert(context.scope_of_concurrent(found), id);
            }
            _ => {}
        }
    }
    context.full_collections = Stretches::new(full);
    collections
        .iter()
        .map(|(&id, events)| Judged { events, cycle: context.cycle(id, events, out) })
        .collect()
}

impl Context<'_> {
    fn cycle(&self, id: GcId, events: &Collection, out: &mut Writer<'_>) -> Cycle {
        let stamp = events.summary.as_ref().map_or(events.seen, |summary| summary.stamp);
        let concurrent = events.is_concurrent().unwrap_or_else(|| self.seems_concurrent(events));
        let label = Some(events.label()).filter(|label| !label.is_empty());
        let label = out.intern(label.as_deref().unwrap_or("Collection").as_bytes());
        let mut cycle = Cycle::new(Some(id), events.stopped_scope(), label, stamp.position);
        (cycle.start, cycle.end) = (Some(stamp.interval.start), Some(stamp.interval.end));
        (cycle.cause, cycle.concurrent) = (events.cause(out), concurrent);
        if let Some(stated) = events.stated() {
            cycle.scope = stated.scope;
            cycle.outcome = if stated.aborted { Outcome::Aborted } else { Outcome::Completed };
        } else if concurrent {
            cycle.scope = self.scope_of_concurrent(events);
            cycle.outcome = self.outcome(id, events, stamp.interval);
        }
        if cycle.outcome == Outcome::Unfinished {
            // If a later one ended, this one's end was lost rather than yet to come.
            let overtaken = self.last_ended.get(&cycle.scope).is_some_and(|&last| last > id)
                || cycle.scope == Scope::Unknown && self.last_ended.values().any(|&last| last > id);
            cycle.end = self.end.filter(|_| !overtaken);
        }
        // G1's undo cycle only clears marks that turned out not to be needed.
        let undone = self.collector == Collector::G1 && self.all_pauses && events.pauses.is_empty();
        if concurrent && undone && cycle.outcome == Outcome::Completed {
            cycle.scope = Scope::Unknown;
        }
        cycle
    }

    /// For a collection with neither summary nor pause. The young collections of G1 and CMS are
    /// written all at once, so one that outlasts the start of the next is a marking cycle.
    fn seems_concurrent(&self, events: &Collection) -> bool {
        match self.collector {
            Collector::G1 | Collector::Cms => {
                let began_only = events.before.whole.is_some() && events.after.whole.is_none();
                let is_young = events.generation == Some(Scope::Young) || events.survived.is_some();
                !is_young && (began_only || self.all_pauses)
            }
            Collector::Serial | Collector::Parallel | Collector::Unknown => false,
            _ => true,
        }
    }

    fn scope_of_concurrent(&self, events: &Collection) -> Scope {
        match (&self.collector, events.name()) {
            (Collector::G1 | Collector::Cms, _) => Scope::Old,
            (Collector::Zgc | Collector::Shenandoah, _) | (_, "ZGC Major") => Scope::Whole,
            (_, "ZGC Minor") => Scope::Young,
            _ if events.pauses.iter().any(|pause| pause.name.ends_with("(Major)")) => Scope::Whole,
            _ => events.pauses.iter().find_map(PauseEvent::generation).unwrap_or(Scope::Unknown),
        }
    }

    fn outcome(&self, id: GcId, events: &Collection, interval: Interval) -> Outcome {
        if events.summary.is_none() && (self.all_summaries || events.after.whole.is_none()) {
            return Outcome::Unfinished;
        }
        let failed = |&(kind, _): &_| kind == IncidentKind::ConcurrentModeFailure;
        let aborted = match self.collector {
            Collector::G1 | Collector::Cms => {
                events.failures.iter().any(failed) || self.full_collections.touch(interval)
            }
            Collector::Zgc | Collector::ZgcGenerational => {
                let last = events.pauses.iter().max_by_key(|pause| pause.stamp.interval);
                self.all_pauses
                    && last.is_some_and(|last| events.kind_of(last) != PauseKind::Relocate)
            }
            _ => self.was_taken_over(id, events),
        };
        if aborted { Outcome::Aborted } else { Outcome::Completed }
    }

    /// Whether Shenandoah went on to finish this cycle's work in a pause.
    fn was_taken_over(&self, id: GcId, events: &Collection) -> bool {
        const LAST_STEPS: [&str; 3] = ["Final Update Refs", "Final Roots", "Final Evac"];
        let is_last = |pause: &PauseEvent| LAST_STEPS.iter().any(|step| pause.name.contains(step));
        let next = id.0.checked_add(1).and_then(|next| self.collections.get(&GcId(next)));
        next.is_some_and(|next| {
            next.is_concurrent() == Some(false)
                && !next.pauses.iter().any(|pause| pause.name.contains("Outside of Cycle"))
        }) && !events.pauses.iter().any(is_last)
    }
}

pub(super) fn write_phases(
    mut phases: Vec<ConcurrentPhase>,
    collections: &Collections,
    all_summaries: bool,
    out: &mut Writer<'_>,
) {
    // Shenandoah's workers report their shares of a phase, or of a pause, as phases of their own.
    // They do so at once, while the phases that hold them are written when the cycle ends.
    let has_worker_phases =
        matches!(out.run.info.collector, Collector::Shenandoah | Collector::ShenandoahGenerational);
    let is_workers = |cycle: Option<GcId>| {
        cycle.and_then(|id| collections.get(&id)).is_none_or(|found| {
            found.summary.is_none() && all_summaries || found.is_concurrent() == Some(false)
        })
    };
    phases.sort_by_key(|phase| (phase.extent.start, Reverse(phase.extent.duration), phase.depth));
    let mut nestings = BTreeMap::<_, (Nesting, u8)>::new();
    for mut phase in phases {
        let (nesting, least) = nestings.entry(phase.cycle).or_insert_with(|| {
            (Nesting::default(), u8::from(has_worker_phases && is_workers(phase.cycle)))
        });
        let depth = phase.extent.interval().map_or(0, |interval| nesting.enter(interval));
        phase.depth = phase.depth.max(depth).max(*least);
        out.push(Record::ConcurrentPhase(phase));
    }
}
