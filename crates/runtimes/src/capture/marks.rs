//! Keeps hits as they are: one alone as a mark, a begin with its end as a span.

use std::collections::BTreeMap;

use gcscope_model::{
    Attribute, Damage, DamageKind, Interval, Mark, Name, Nanos, Position, Record, Span, Value,
};

use super::fields::Reading;
use super::hit::Hit;
use crate::common::run::Writer;

const DEEPEST: usize = 64;
const MAX_THREADS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Begin,
    End,
}

/// Appends the fields of `hit` that could be read.
fn add_fields(hit: &Hit<'_>, attributes: &mut Vec<Attribute>, out: &mut Writer<'_>) {
    for (field, reading) in hit.fields() {
        let value = match reading {
            None => continue,
            Some(Reading::Signed(value)) => Value::Integer(value),
            Some(Reading::Unsigned(value) | Reading::Address(value)) => {
                Value::Integer(value.cast_signed())
            }
            Some(other) => Value::Text(out.intern(other.to_string().as_bytes())),
        };
        attributes.push(Attribute::new(out.intern(field.key.as_bytes()), value));
    }
}

/// Pushes the hits that no interpreter makes anything of.
#[derive(Debug, Default)]
pub(crate) struct Marks {
    attributes: Vec<Attribute>,
}

impl Marks {
    pub(crate) fn push(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) {
        self.attributes.clear();
        add_fields(hit, &mut self.attributes, out);
        let name = out.intern(hit.defined.signature.name.as_bytes());
        let mut mark = Mark::new(hit.time, name, Some(hit.thread), None);
        mark.is_hit = true;
        out.push(Record::Mark(mark, &self.attributes));
    }
}

#[derive(Debug)]
struct Open {
    name: &'static str,
    start: Nanos,
    position: Position,
    attributes: Vec<Attribute>,
}

/// A span that has just ended.
pub(crate) struct Closed {
    pub(crate) interval: Interval,
    thread: u32,
    depth: u8,
    attributes: Vec<Attribute>,
}

impl Closed {
    pub(crate) fn push(self, name: &str, out: &mut Writer<'_>) {
        let name: Name = out.intern(name.as_bytes());
        let span = Span::new(self.interval, name, self.thread, self.depth);
        out.push(Record::Span(span, &self.attributes));
    }
}

/// Pairs begins with ends on each thread. A span has the fields of its begin.
#[derive(Debug, Default)]
pub(crate) struct Spans {
    /// The outermost first.
    open: BTreeMap<u32, Vec<Open>>,
    /// A span that began by this time may have lost its end, and be taken for a later one's begin.
    lossy_until: Option<Nanos>,
}

impl Spans {
    pub(crate) fn hit(
        &mut self,
        name: &'static str,
        edge: Edge,
        hit: &Hit<'_>,
        out: &mut Writer<'_>,
    ) -> Option<Closed> {
        if edge == Edge::End {
            return self.end(name, hit, out);
        }
        if self.open.len() == MAX_THREADS {
            self.abandon(out);
        }
        let stack = self.open.entry(hit.thread).or_default();
        if stack.len() == DEEPEST {
            abandon(stack.drain(..), out);
        }
        let mut attributes = Vec::new();
        add_fields(hit, &mut attributes, out);
        stack.push(Open { name, start: hit.time, position: out.position, attributes });
        None
    }

    fn end(&mut self, name: &str, hit: &Hit<'_>, out: &mut Writer<'_>) -> Option<Closed> {
        let mut stack = self.open.remove(&hit.thread).unwrap_or_default();
        let begun = stack.iter().rposition(|open| open.name == name).and_then(|depth| {
            abandon(stack.drain(depth + 1..), out);
            stack.pop()
        });
        let depth = stack.len() as u8;
        if !stack.is_empty() {
            self.open.insert(hit.thread, stack);
        }
        let Some(Open { start, attributes, .. }) =
            begun.filter(|open| Some(open.start) > self.lossy_until)
        else {
            out.damage(DamageKind::UnfinishedSpan, 1);
            return None;
        };
        let interval = Interval::new(start, hit.time);
        Some(Closed { interval, thread: hit.thread, depth, attributes })
    }

    pub(crate) fn lose_until(&mut self, time: Nanos) {
        self.lossy_until = self.lossy_until.max(Some(time));
    }

    /// Reports the spans that are still open.
    pub(crate) fn abandon(&mut self, out: &mut Writer<'_>) {
        abandon(std::mem::take(&mut self.open).into_values().flatten(), out);
    }
}

fn abandon(spans: impl Iterator<Item = Open>, out: &mut Writer<'_>) {
    for Open { start, position, .. } in spans {
        out.earlier_damage(Damage::new(DamageKind::UnfinishedSpan, 1, Some(start), position));
    }
}
