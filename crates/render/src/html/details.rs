//! What the input says of each pause beyond its length. Pauses that have the same fields share
//! columns, which compress well, and which the script unpacks only when one of them is opened.

use std::collections::HashMap;

use gcscope_analyze::series::{PlacedPause, Readings};
use gcscope_model::{Name, Space, Trace};
use serde::Serialize;

use super::columns::{Column, signed};
use super::text::Shown;
use crate::summary::words;

const MAX_PHASES: usize = 300;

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
    Phase(Name, u8),
    Heap { is_own: bool },
    Space(Space),
}

/// The subjects of a pause, and all of their values in a row.
fn row(placed: &PlacedPause<'_>, readings: &Readings<'_>) -> (Vec<Subject>, Vec<i64>) {
    let (mut subjects, mut values) = (Vec::new(), Vec::new());
    let mut add = |subject, own: &[i64]| {
        subjects.push(subject);
        values.extend_from_slice(own);
    };
    if let Some(id) = placed.pause.cycle {
        add(Subject::Id, &[id.0.into()]);
    }
    if let Some(cpu) = placed.pause.cpu {
        add(Subject::Cpu, &[cpu.user, cpu.system, cpu.real]);
    }
    let is_crowded = placed.phases.len() > MAX_PHASES;
    let phases = placed.phases.iter().filter(|phase| phase.depth == 0 || !is_crowded);
    for phase in phases.take(MAX_PHASES) {
        add(Subject::Phase(phase.name, phase.depth), &[phase.extent.duration]);
    }
    if let Some(reading) = readings.at(placed.pause) {
        let sample = reading.sample;
        let sizes = [sample.before, sample.after, sample.committed.map_or(0, u64::from)];
        add(Subject::Heap { is_own: reading.is_own }, &sizes.map(signed));
        let mut spaces = reading.spaces.to_vec();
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
        readings: &Readings<'_>,
    ) -> Self {
        let mut numbers = HashMap::new();
        let mut tables: Vec<(Vec<Subject>, usize, Vec<Vec<i64>>)> = Vec::new();
        let mut add = |placed| {
            let (subjects, values) = row(placed, readings);
            let index = *numbers.entry(subjects).or_insert_with_key(|subjects| {
                tables.push((subjects.clone(), 0, vec![Vec::new(); values.len()]));
                tables.len() - 1
            });
            let (_, count, columns) = &mut tables[index];
            *count += 1;
            columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
            index as i64 + 1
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
    let (subject, name, depth, values) = match subject {
        Subject::Id => ("id", Shown::default(), 0, 1),
        Subject::Cpu => ("cpu", Shown::default(), 0, 3),
        Subject::Phase(name, depth) => ("phase", Shown::cut(trace.text(name), 120), depth, 1),
        Subject::Heap { is_own: true } => ("heap", Shown::new("Memory in this pause"), 0, 3),
        Subject::Heap { .. } => ("heap", Shown::new("Memory over its whole collection"), 0, 3),
        Subject::Space(space) => ("space", Shown::new(words(space.name())), 0, 3),
    };
    Field { subject, name, depth, columns: columns.take(values).collect() }
}
