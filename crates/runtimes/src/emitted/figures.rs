//! The work figures that Eclipse OMR defines and `gcscope-emit` shares, as general counters.

use gcscope_model::{
    Counter, CounterKind, CounterSample, Marking, MarkingEnd, Name, Owner, Record, Unit,
};

use crate::common::run::Writer;

/// The name, unit and kind of a counter.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Figure(&'static str, Unit, CounterKind);

const fn count(name: &'static str) -> Figure {
    Figure(name, Unit::Count, CounterKind::Total)
}

const fn bytes(name: &'static str) -> Figure {
    Figure(name, Unit::Bytes, CounterKind::Total)
}

const fn level(name: &'static str) -> Figure {
    Figure(name, Unit::Bytes, CounterKind::Gauge)
}

pub(crate) const OBJECTS_MARKED: &Figure = &count("objects-marked");
pub(crate) const OBJECTS_SCANNED: &Figure = &count("objects-scanned");
pub(crate) const OBJECTS_FOUND: &Figure = &count("objects-found");
pub(crate) const OBJECTS_COPIED: &Figure = &count("objects-copied");
pub(crate) const OBJECTS_NOT_COPIED: &Figure = &count("objects-not-copied");
pub(crate) const OBJECTS_ON_CARDS: &Figure = &count("objects-on-cards");
pub(crate) const OBJECTS_MOVED: &Figure = &count("objects-moved");
pub(crate) const CARDS_CLEANED: &Figure = &count("cards-cleaned");
pub(crate) const CLASSES_UNLOADED: &Figure = &count("classes-unloaded");
pub(crate) const REFERENCES_CHECKED: &Figure = &count("references-checked");
pub(crate) const REFERENCES_CLEARED: &Figure = &count("references-cleared");
pub(crate) const FINALIZERS_QUEUED: &Figure = &count("finalizers-queued");
pub(crate) const BYTES_SCANNED: &Figure = &bytes("bytes-scanned");
pub(crate) const BYTES_TRACED: &Figure = &bytes("bytes-traced");
pub(crate) const BYTES_COPIED: &Figure = &bytes("bytes-copied");
pub(crate) const BYTES_NOT_COPIED: &Figure = &bytes("bytes-not-copied");
pub(crate) const BYTES_DISCARDED: &Figure = &bytes("bytes-discarded");
pub(crate) const BYTES_ON_CARDS: &Figure = &bytes("bytes-on-cards");
pub(crate) const BYTES_MOVED: &Figure = &bytes("bytes-moved");
pub(crate) const INITIAL_WORK: &Figure = &level("initial-work");
pub(crate) const CARD_CLEANING_THRESHOLD: &Figure = &level("card-cleaning-threshold");
/// Of the probe `marking_final`, in the order of its arguments.
pub(crate) static OF_FINAL_PAUSE: [Figure; 5] = [
    bytes("complete-traced"),
    bytes("final-traced"),
    bytes("final-card-cleaned"),
    bytes("remembered-set-traced"),
    count("remembered-set-objects"),
];
/// Likewise of `marking_threads`.
pub(crate) static OF_THREADS: [Figure; 2] = [count("threads-scanned"), count("threads-to-scan")];

pub(crate) const CARD_CLEANING_REASON: &str = "card-cleaning-reason";
pub(crate) const HALT_STATUS: &str = "halt-status";

impl Figure {
    /// One of those that only `gcscope-emit` reports.
    pub(crate) fn named(name: &[u8]) -> Option<&'static Self> {
        OF_FINAL_PAUSE.iter().chain(&OF_THREADS).find(|figure| figure.0.as_bytes() == name)
    }

    /// Records `value`, if it is known, at the writer's time.
    pub(crate) fn push(&self, owner: Owner, value: Option<u64>, out: &mut Writer<'_>) {
        let Some(value) = value else { return };
        let mut counter = Counter::total(out.intern(self.0.as_bytes()), self.1);
        counter.kind = self.2;
        out.push(Record::Counter(counter.sample(owner, out.time, value)));
    }
}

pub(crate) fn push_words(name: &str, owner: Owner, words: Option<Name>, out: &mut Writer<'_>) {
    let Some(words) = words else { return };
    let name = out.intern(name.as_bytes());
    out.push(Record::Counter(CounterSample::text(name, owner, out.time, words)));
}

/// Records `marking`, and its figures as counters too, which puts them in tables and timelines.
pub(crate) fn push_marking(marking: Marking, out: &mut Writer<'_>) {
    let Marking { tracing, kickoff, .. } = marking;
    let figures = [
        (level("kickoff-threshold"), kickoff.and_then(|kickoff| kickoff.threshold)),
        (level("free-at-kickoff"), kickoff.and_then(|kickoff| kickoff.free)),
        (level("old-free-at-kickoff"), kickoff.and_then(|kickoff| kickoff.old_free)),
        (level("young-free-at-kickoff"), kickoff.and_then(|kickoff| kickoff.young_free)),
        (level("trace-target"), tracing.target),
        (bytes("traced-concurrently"), tracing.traced),
        (bytes("traced-by-mutators"), tracing.by_mutators),
        (bytes("traced-by-helpers"), tracing.by_helpers),
        (count("cards-cleaned-concurrently"), tracing.cards_cleaned),
        (count("work-stack-overflows"), marking.overflows),
    ];
    let time = std::mem::replace(&mut out.time, marking.end);
    for (figure, value) in figures {
        figure.push(Owner::Cycle(marking.cycle), value, out);
    }
    if let Some(MarkingEnd::Halted(state)) = marking.ending {
        push_words("halt-state", Owner::Cycle(marking.cycle), Some(state.label), out);
    }
    out.time = time;
    out.push(Record::Marking(marking));
}
