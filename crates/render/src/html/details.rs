//! What the input says of each pause beyond its length. Pauses that have the same fields share
//! columns, which compress well, and which the script unpacks only when one of them is opened.

use std::collections::HashMap;

use gcscope_analyze::series::{PlacedPause, Readings};
use gcscope_analyze::{PauseWork, Report, Scheduling};
use gcscope_model::{CounterSample, GcId, Name, Nanos, Objects, Space, Trace, Unit, Value};
use serde::Serialize;

use super::columns::{Column, signed};
use super::text::Shown;
use crate::summary::words;

const MAX_PHASES: usize = 300;
const MAX_COUNTERS: usize = 60;

#[derive(Serialize)]
pub(super) struct Details {
    /// For each pause of the ledger, counted from 1, with 0 where there is no room.
    shape: Column,
    shapes: Vec<Shape>,
}

#[derive(Serialize)]
struct Shape {
    count: usize,
    fields: Vec<Field>,
}

#[derive(Serialize)]
struct Field {
    subject: &'static str,
    name: Shown,
    depth: u8,
    columns: Vec<Column>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Id,
    Cpu,
    /// What threads did, by its name.
    Activity(&'static str),
    Phase(Name, u8),
    Heap {
        is_own: bool,
    },
    Space(Space),
    Figure(&'static str, Unit),
    /// The name of a counter, and that of the phase that it is of.
    Counter(Name, Option<Name>, Unit),
    /// Likewise for one whose value is words.
    State(Name, Option<Name>, Name),
}

/// Finds what a run's other tables say of a pause.
pub(super) struct Index<'a> {
    readings: Readings<'a>,
    objects: HashMap<GcId, Objects>,
    work: HashMap<Option<Nanos>, &'a PauseWork>,
    scheduling: Option<&'a Scheduling>,
    counters: HashMap<GcId, Vec<CounterSample>>,
}

impl<'a> Index<'a> {
    pub(super) fn of(report: &'a Report<'a>) -> Self {
        let trace = report.trace;
        let work =
            report.work.iter().flat_map(|work| &work.parallelism).flat_map(|all| &all.pauses);
        let work = work.map(|work| (work.pause.extent.start, work)).collect();
        let objects = trace.cycles.iter().filter_map(|cycle| cycle.id.zip(cycle.objects)).collect();
        let mut counters: HashMap<_, Vec<_>> = HashMap::new();
        for sample in &trace.counters {
            if let Some(id) = sample.owner.cycle() {
                counters.entry(id).or_default().push(sample);
            }
        }
        Self {
            readings: Readings::of(trace),
            objects,
            work,
            scheduling: report.scheduling.as_ref(),
            counters,
        }
    }
}

/// The subjects of a pause, and all of their values in a row.
fn row(placed: &PlacedPause<'_>, index: &Index<'_>) -> (Vec<Subject>, Vec<i64>) {
    let (mut subjects, mut values) = (Vec::new(), Vec::new());
    let mut add = |subject, own: &[i64]| {
        subjects.push(subject);
        values.extend_from_slice(own);
    };
    let pause = placed.pause();
    if let Some(id) = pause.cycle {
        add(Subject::Id, &[id.0.into()]);
        if let Some(objects) = index.objects.get(&id) {
            let examined = objects.examined().map(|count| ("objects examined", count));
            for (name, count) in
                examined.into_iter().chain([("unreachable", objects.unreachable())])
            {
                add(Subject::Figure(name, Unit::Count), &[signed(count)]);
            }
        }
        for sample in index.counters.get(&id).into_iter().flatten().take(MAX_COUNTERS) {
            let (name, phase) = (sample.counter.name, sample.owner.label());
            match sample.value {
                Value::Integer(value) => {
                    add(Subject::Counter(name, phase, sample.counter.unit), &[value])
                }
                Value::Text(words) => add(Subject::State(name, phase, words), &[]),
                _ => {}
            }
        }
    }
    if let Some(work) = index.work.get(&pause.extent.start) {
        add(Subject::Figure("workers", Unit::Count), &[signed(work.workers)]);
        add(Subject::Figure("work packets", Unit::Count), &[signed(work.packets)]);
        add(Subject::Figure("busy, over all workers", Unit::Nanoseconds), &[work.time.busy]);
        add(Subject::Figure("one worker ran alone", Unit::Nanoseconds), &[work.time.serial]);
    }
    if let Some(cpu) = pause.cpu {
        add(Subject::Cpu, &[cpu.user, cpu.system, cpu.real]);
    }
    if let Some(split) = index.scheduling.and_then(|it| it.of(&pause)) {
        let both = [split.elapsed, split.threads];
        add(Subject::Activity("running"), &both.map(|it| it.running));
        add(Subject::Activity("waiting for a CPU"), &both.map(|it| it.waiting));
        if index.scheduling.is_some_and(|it| it.quota.is_some()) {
            add(Subject::Activity("throttled"), &both.map(|it| it.throttled));
        }
        add(Subject::Activity("blocked"), &both.map(|it| it.blocked));
        if let Some(faults) = split.major_faults.filter(|&faults| faults > 0) {
            add(Subject::Figure("major page faults", Unit::Count), &[signed(faults)]);
        }
    }
    let is_crowded = placed.phases().len() > MAX_PHASES;
    let phases = placed.phases().filter(|phase| phase.depth == 0 || !is_crowded);
    for phase in phases.take(MAX_PHASES) {
        add(Subject::Phase(phase.name, phase.depth), &[phase.extent.duration]);
    }
    if let Some(reading) = index.readings.at(&pause) {
        let sample = reading.sample;
        let sizes = [sample.before, sample.after, sample.committed.map_or(0, u64::from)];
        add(Subject::Heap { is_own: reading.is_own }, &sizes.map(signed));
        let mut spaces = Vec::from_iter(reading.spaces);
        spaces.sort_by_key(|used| used.space);
        for used in spaces {
            let sizes = [used.before, used.after, used.capacity.map_or(0, u64::from)];
            add(Subject::Space(used.space), &sizes.map(signed));
        }
    }
    (subjects, values)
}

impl Details {
    /// `pauses` has an entry for each pause of the ledger, and `None` for those to go without.
    pub(super) fn of<'a>(
        trace: &Trace,
        pauses: impl Iterator<Item = Option<&'a PlacedPause<'a>>>,
        index: &Index<'_>,
    ) -> Self {
        let mut numbers = HashMap::new();
        let mut tables: Vec<(Vec<Subject>, usize, Vec<Vec<i64>>)> = Vec::new();
        let mut add = |placed| {
            let (subjects, values) = row(placed, index);
            let number = *numbers.entry(subjects).or_insert_with_key(|subjects| {
                tables.push((subjects.clone(), 0, vec![Vec::new(); values.len()]));
                tables.len() - 1
            });
            let (_, count, columns) = &mut tables[number];
            *count += 1;
            columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
            number as i64 + 1
        };
        let shape = pauses.map(|placed| placed.map_or(0, &mut add)).collect();
        let shapes = tables.into_iter().map(|(subjects, count, columns)| {
            let mut columns = columns.into_iter().map(Column::from_iter);
            let fields = subjects.into_iter().map(|subject| field(trace, subject, &mut columns));
            Shape { count, fields: fields.collect() }
        });
        Self { shape, shapes: shapes.collect() }
    }
}

/// Takes as many of `columns` as `subject` has values.
fn field(trace: &Trace, subject: Subject, columns: impl Iterator<Item = Column>) -> Field {
    let counter = |name, phase: Option<Name>| {
        let phase = phase.map(|phase| format!("{}: ", trace.text(phase)));
        phase.unwrap_or_default() + &words(trace.text(name))
    };
    let (subject, name, depth, values) = match subject {
        Subject::Figure(name, unit) => (unit.name(), Shown::new(name), 0, 1),
        Subject::Counter(name, phase, unit) => {
            (unit.name(), Shown::cut(&counter(name, phase), 120), 0, 1)
        }
        Subject::State(name, phase, state) => {
            let text = format!("{}: {}", counter(name, phase), trace.text(state));
            (Unit::Text.name(), Shown::cut(&text, 200), 0, 0)
        }
        Subject::Id => ("id", Shown::default(), 0, 1),
        Subject::Cpu => ("cpu", Shown::default(), 0, 3),
        Subject::Activity(name) => ("activity", Shown::new(name), 0, 2),
        Subject::Phase(name, depth) => ("phase", Shown::cut(trace.text(name), 120), depth, 1),
        Subject::Heap { is_own: true } => ("heap", Shown::new("Memory in this pause"), 0, 3),
        Subject::Heap { .. } => ("heap", Shown::new("Memory over its whole collection"), 0, 3),
        Subject::Space(space) => ("space", Shown::new(words(space.name())), 0, 3),
    };
    Field { subject, name, depth, columns: columns.take(values).collect() }
}
