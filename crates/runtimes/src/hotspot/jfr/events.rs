//! Decodes the events that tell of something happening, and keeps them until their run is whole.

use std::collections::{BTreeMap, BTreeSet};

use gcscope_input::text::cursor::MAX_SIZE;
use gcscope_model::{
    AgeBucket, CpuTime, Damage, DamageKind, GcId, GoalReport, Incident, IncidentKind, Interval,
    MILLISECOND, Nanos, PauseGoal, Place, Scope, Space, Tenuring,
};

use super::bytes::Bytes;
use super::chunk::Event;
use super::collection::{
    Collection, Collections, HeapState, PauseEvent, Stamp, Stated, Summary, Use,
};
use super::configuration::millis;
use super::constants::LONGEST_NAME;
use super::fields::Fields;
use super::header::TickRate;
use super::kind::Kind;
use super::metadata::Type;
use super::named::{ChunkSummary, Named};
use super::safepoints::SafepointEvents;
use super::samples::Samples;
use super::texts::Texts;
use crate::common::signal_set::SignalSet;
use crate::emitted::Detail;

/// Processors' counters can disagree by this much, which makes a short duration negative.
const SKEW: Nanos = MILLISECOND;

/// Puts a chunk's ticks on its run's clock.
#[derive(Clone, Copy)]
pub(super) struct ChunkClock {
    pub(super) rate: TickRate,
    pub(super) shift: Nanos,
    /// An event that lies outside this has a corrupt time.
    pub(super) plausible: Interval,
}

impl ChunkClock {
    #[inline(always)]
    pub(super) fn interval_of(self, fields: &Fields<'_>) -> Option<Interval> {
        let has_duration = fields.of.fields.get(1).is_some_and(|field| field.name == "duration");
        let duration = if has_duration { fields.integer("duration")? } else { 0 };
        self.interval(fields.integer("startTime")?, duration)
    }

    /// From a start and a duration in ticks.
    #[inline(always)]
    pub(super) fn interval(self, start: i64, duration: i64) -> Option<Interval> {
        let (start, duration) = (self.rate.nanos(start)? + self.shift, self.rate.nanos(duration)?);
        let interval = Interval::new(start, start + duration);
        (duration >= -SKEW && self.plausible.hull(interval) == self.plausible).then_some(interval)
    }
}

/// In the order stored, which is not that of time.
#[derive(Debug, Default)]
pub(super) struct Events {
    pub(super) collections: Collections,
    pub(super) named: Named,
    pub(super) safepoints: BTreeMap<i64, SafepointEvents>,
    pub(super) tenuring: Vec<Tenuring>,
    pub(super) ages: Vec<AgeBucket>,
    pub(super) goal_reports: Vec<GoalReport>,
    pub(super) incidents: Vec<Incident>,
    pub(super) allocated: Samples,
    pub(super) damage: Vec<Damage>,
    pub(super) seen: BTreeSet<Kind>,
    /// The signals that `gcscope-emit`'s details have shown.
    pub(super) detailed: SignalSet,
    last_seen: Option<Kind>,
    texts: Texts,
}

impl Events {
    /// Adds what the named events of a chunk showed. The chunk's damage begins at `first_damage`.
    pub(super) fn merge(
        &mut self,
        ChunkSummary { seen, damage, .. }: ChunkSummary,
        first_damage: usize,
    ) {
        self.seen.extend(seen);
        self.damage.extend(damage);
        self.damage[first_damage..].sort_by_key(|damage| {
            let (Place::Byte(offset) | Place::Line(offset)) = damage.position.place();
            offset
        });
    }

    /// A concurrent phase, which [`Named`] keeps, is also a sign of its collection.
    pub(super) fn note_phase(&mut self, event: &Event<'_>, clock: ChunkClock) {
        let Event { fields, position, .. } = event;
        if let Some(interval) = clock.interval_of(fields).filter(|_| fields.text("name").is_some())
        {
            collection(&mut self.collections, fields, Stamp { interval, position: *position });
        }
    }

    /// Reads an event of a type that [`is_usual_age`]. Half of G1's other events are these, fifteen
    /// for each collection, so they are read without looking fields up. `None` leaves an odd one to
    /// [`add`](Self::add).
    #[inline]
    pub(super) fn add_age(&mut self, mut content: Bytes<'_>, clock: ChunkClock) -> Option<Nanos> {
        let time = clock.interval(content.integer()?, 0)?.end;
        let (id, age) = (content.integer()?, content.integer()?.try_into().ok()?);
        let bytes = u64::try_from(content.integer()?).ok().filter(|&it| it < MAX_SIZE)?;
        self.ages.extend((bytes > 0).then(|| AgeBucket::new(Some(time), gc_id(id), age, bytes)));
        self.note_seen(Kind::Ages);
        Some(time)
    }

    #[inline]
    fn note_seen(&mut self, kind: Kind) {
        if self.last_seen.replace(kind) != Some(kind) {
            self.seen.insert(kind);
        }
    }

    /// Keeps `event`, which is not named, or else notes it as damage. Returns when it ended.
    #[inline]
    pub(super) fn add(&mut self, event: &Event<'_>, clock: ChunkClock) -> Option<Nanos> {
        let end = clock.interval_of(&event.fields).and_then(|interval| {
            let stamp = Stamp { interval, position: event.position };
            self.read(event, stamp, clock.rate).map(|()| interval.end)
        });
        let lost = match event.kind {
            _ if end.is_some() => {
                self.note_seen(event.kind);
                return end;
            }
            Kind::Pause => DamageKind::UnreadablePause,
            _ => DamageKind::UnreadableRecord,
        };
        self.damage.push(Damage::new(lost, 1, None, event.position));
        None
    }

    fn read(&mut self, event: &Event<'_>, stamp: Stamp, rate: TickRate) -> Option<()> {
        let (fields, Stamp { interval, position }) = (&event.fields, stamp);
        let time = Some(interval.end);
        match event.kind {
            Kind::Operation if fields.integer("safepoint")? == 0 => {}
            Kind::Operation | Kind::SafepointBegin | Kind::SafepointWait | Kind::SafepointEnd => {
                let safepoint = self.safepoints.entry(fields.integer("safepointId")?);
                safepoint.or_insert_with(|| SafepointEvents::new(stamp)).add(
                    event,
                    stamp,
                    &mut self.texts,
                );
            }
            Kind::Ages => {
                let (age, bytes) = (fields.narrow("age")?, fields.size("size")?);
                self.ages.extend((bytes > 0).then(|| AgeBucket::new(time, id(fields), age, bytes)));
            }
            Kind::Mmu => self.goal_reports.push(goal_report(fields, stamp)?),
            Kind::MetaspaceExhausted => {
                let mut incident = Incident::new(IncidentKind::OutOfMemory, time, None, position);
                let of_classes = fields.text("metadataType").as_deref() == Some("Class");
                incident.space =
                    Some(if of_classes { Space::ClassSpace } else { Space::Metaspace });
                self.incidents.push(incident);
            }
            Kind::DataLoss => {
                let bytes = fields.size("amount")?;
                self.damage.push(Damage::new(DamageKind::LostBytes, bytes, time, position));
            }
            Kind::Closed => {}
            // A later library may write others.
            Kind::Detail => {
                let Some(detail) = Detail::of_probe(&fields.text("probe")?) else {
                    return Some(());
                };
                let mut values = [0; 5];
                for (value, name) in values.iter_mut().zip(["arg1", "arg2", "arg3", "arg4", "arg5"])
                {
                    *value = fields.integer(name)?.cast_unsigned();
                }
                detail.signal(values).into_iter().for_each(|signal| self.detailed.insert(signal));
                collection(&mut self.collections, fields, stamp)?
                    .details
                    .push((detail, values, stamp));
            }
            Kind::YoungCollection => {
                let threshold = fields.narrow("tenuringThreshold")?;
                self.tenuring.push(Tenuring::new(Some(interval.start), id(fields), threshold));
                collection(&mut self.collections, fields, stamp)?
                    .generation
                    .get_or_insert(Scope::Young);
            }
            _ => {
                let found = collection(&mut self.collections, fields, stamp)?;
                read_into(found, event, stamp, rate, &mut self.texts)?;
            }
        }
        Some(())
    }
}

/// Whether `of` is laid out as [`Events::add_age`] expects.
pub(super) fn is_usual_age(of: &Type) -> bool {
    const FIELDS: [&str; 4] = ["startTime", "gcId", "age", "size"];
    of.kind == Some(Kind::Ages)
        && of.leading_integers == FIELDS.len()
        && of.fields.iter().map(|it| (!it.pooled).then_some(it.name.as_str())).eq(FIELDS.map(Some))
}

fn collection<'a>(
    all: &'a mut Collections,
    fields: &Fields<'_>,
    stamp: Stamp,
) -> Option<&'a mut Collection> {
    let id = id(fields)?;
    // Most events belong to the newest, which is found without comparing ids on the way.
    let found = if all.last_key_value().is_some_and(|(&last, _)| last == id) {
        all.last_entry()?.into_mut()
    } else {
        all.entry(id).or_insert_with(|| Box::new(Collection::new(stamp)))
    };
    found.seen.interval = found.seen.interval.hull(stamp.interval);
    Some(found)
}

#[inline(always)]
pub(super) fn id(fields: &Fields<'_>) -> Option<GcId> {
    gc_id(fields.integer("gcId")?)
}

/// The id is all ones on a thread that works for no collection.
#[inline]
pub(super) fn gc_id(stored: i64) -> Option<GcId> {
    u32::try_from(stored).ok().filter(|&id| id != u32::MAX).map(GcId)
}

fn goal_report(fields: &Fields<'_>, stamp: Stamp) -> Option<GoalReport> {
    // `gcscope-emit` adds the figures before rounding.
    if let Some(paused) = fields.integer("exactGcTime") {
        let goal =
            PauseGoal::new(fields.integer("exactPauseTarget")?, fields.integer("exactTimeSlice")?)?;
        let mut report = GoalReport::new(Some(stamp.interval.end), goal, paused, stamp.position);
        report.cycle = id(fields);
        return Some(report);
    }
    let goal = PauseGoal::new(millis(fields, "pauseTarget")?, millis(fields, "timeSlice")?)?;
    let paused = millis(fields, "gcTime")?;
    let mut report = GoalReport::new(Some(stamp.interval.end), goal, paused, stamp.position);
    // The figure is rounded down, so one equal to the goal was over it.
    (report.cycle, report.violated) = (id(fields), paused >= goal.max);
    Some(report)
}

fn read_into(
    collection: &mut Collection,
    Event { kind, fields, .. }: &Event<'_>,
    stamp: Stamp,
    rate: TickRate,
    texts: &mut Texts,
) -> Option<()> {
    let mut text = |name| {
        fields.text(name).filter(|text| text.len() <= LONGEST_NAME).map(|text| texts.share(&text))
    };
    let mut fail = |kind| {
        if collection.failures.iter().all(|&(known, _)| known != kind) {
            collection.failures.push((kind, stamp));
        }
    };
    match kind {
        Kind::EvacuationFailed => fail(IncidentKind::EvacuationFailure),
        Kind::PromotionFailed => fail(IncidentKind::PromotionFailure),
        Kind::ConcurrentModeFailure => fail(IncidentKind::ConcurrentModeFailure),
        Kind::Collection => {
            let nanos = |name| fields.integer(name).and_then(|ticks| rate.nanos(ticks));
            collection.summary = Some(Summary {
                stamp,
                name: text("name"),
                cause: text("cause"),
                paused: nanos("sumOfPauses"),
                longest_pause: nanos("longestPause"),
                stated: Stated::read(fields),
            });
        }
        Kind::OldCollection => collection.generation = Some(Scope::Old),
        Kind::G1Collection => collection.g1_type = text("type"),
        Kind::Pause => {
            push_sparingly(&mut collection.pauses, PauseEvent::new(stamp, text("name")?))
        }
        Kind::CpuTime => {
            let nanos = |name| fields.integer(name).filter(|&nanos| nanos >= 0);
            let cpu = CpuTime::new(nanos("userTime")?, nanos("systemTime")?, nanos("realTime")?);
            push_sparingly(&mut collection.cpu_times, (stamp.interval.end, cpu));
        }
        Kind::Evacuation => {
            collection.survived = Some(fields.size("bytesCopied")? + fields.size("cSetUsedAfter")?);
        }
        _ => match &*fields.text("when")? {
            "Before GC" => read_heap(&mut collection.before, *kind, fields, stamp)?,
            "After GC" => read_heap(&mut collection.after, *kind, fields, stamp)?,
            _ => return None,
        },
    }
    Some(())
}

/// Most collections have one pause, and a first push would make room for four.
fn push_sparingly<T>(items: &mut Vec<T>, item: T) {
    items.reserve_exact(usize::from(items.is_empty()));
    items.push(item);
}

fn read_heap(state: &mut HeapState, kind: Kind, fields: &Fields<'_>, stamp: Stamp) -> Option<()> {
    let read = |fields: &Fields<'_>, used, capacity| {
        Some(Use { used: fields.size(used)?, capacity: fields.size(capacity) })
    };
    let space = |name| read(&fields.part(name)?, "used", "size");
    match kind {
        Kind::Heap => {
            let capacity = fields.part("heapSpace").and_then(|space| space.size("committedSize"));
            state.whole = Some((stamp, Use { used: fields.size("heapUsed")?, capacity }));
        }
        Kind::G1Heap => {
            state.eden = Some(read(fields, "edenUsedSize", "edenTotalSize")?);
            state.survivor = Some(Use { used: fields.size("survivorUsedSize")?, capacity: None });
        }
        Kind::ParallelHeap => {
            let (eden, from) = (space("edenSpace")?, space("fromSpace")?);
            let capacity = eden.capacity.zip(from.capacity).map(|(eden, from)| eden + from);
            state.young = Some(Use { used: eden.used + from.used, capacity });
            (state.eden, state.survivor) = (Some(eden), Some(from));
            state.old = Some(space("oldObjectSpace")?);
        }
        _ => state.metaspace = Some(read(&fields.part("metaspace")?, "used", "committed")?),
    }
    Some(())
}
