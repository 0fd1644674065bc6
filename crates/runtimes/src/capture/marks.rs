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
/// A span whose begin has such a field is a wait for a lock. The last of them names it.
const LOCK_KEYS: [&str; 2] = ["lock", "lock_class"];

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
            Some(Reading::Unsigned(value)) => Value::Integer(value.cast_signed()),
            Some(Reading::Address(value)) => Value::Address(value),
            Some(other) => Value::Text(out.intern(other.to_string().as_bytes())),
        };
        attributes.push(Attribute::new(out.intern(field.key.as_bytes()), value));
    }
}

fn push_mark(name: Name, time: Nanos, thread: u32, fields: &[Attribute], out: &mut Writer<'_>) {
    let mut mark = Mark::new(time, name, Some(thread), None);
    mark.is_hit = true;
    out.push(Record::Mark(mark, fields));
}

/// Pushes the hits that no interpreter makes anything of.
#[derive(Debug, Default)]
pub(crate) struct Marks {
    attributes: Vec<Attribute>,
    pub(super) spans: Spans,
}

impl Marks {
    pub(crate) fn push(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) {
        let (name, half) = (out.intern(hit.defined.shown.name.as_bytes()), hit.half());
        let closed = match half.map(|half| (out.intern(half.stem.as_bytes()), half.edge)) {
            Some((stem, Edge::Begin)) => return self.spans.begin(stem, Some(name), hit, out),
            Some((stem, Edge::End)) => self.spans.end(stem, hit, out),
            None => None,
        };
        self.attributes.clear();
        add_fields(hit, &mut self.attributes, out);
        let Some((mut closed, half)) = closed.zip(half) else {
            return push_mark(name, hit.time, hit.thread, &self.attributes, out);
        };
        let readable = hit.fields().filter(|(_, reading)| reading.is_some());
        for ((field, _), attribute) in readable.zip(&self.attributes) {
            if !closed.attributes.contains(attribute) {
                let key = out.intern(format!("end_{}", field.key).as_bytes());
                closed.attributes.push(Attribute::new(key, attribute.value()));
            }
        }
        closed.push(&half.stem, out);
    }
}

#[derive(Debug)]
struct Open {
    name: Name,
    /// If only its name suggests that an end will come, it is otherwise a mark with this name.
    as_mark: Option<Name>,
    start: Nanos,
    thread: u32,
    lock: Option<Name>,
    position: Position,
    attributes: Vec<Attribute>,
}

/// A span that has just ended.
pub(crate) struct Closed {
    pub(crate) interval: Interval,
    thread: u32,
    depth: u8,
    lock: Option<Name>,
    attributes: Vec<Attribute>,
}

impl Closed {
    pub(crate) fn push(self, name: &str, out: &mut Writer<'_>) {
        let name: Name = out.intern(name.as_bytes());
        let mut span = Span::new(self.interval, name, self.thread, self.depth);
        span.lock = self.lock;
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
    /// Takes one of two probes that are known to come in pairs, so one alone is damage.
    pub(crate) fn hit(
        &mut self,
        name: &str,
        edge: Edge,
        hit: &Hit<'_>,
        out: &mut Writer<'_>,
    ) -> Option<Closed> {
        let name = out.intern(name.as_bytes());
        if edge == Edge::Begin {
            self.begin(name, None, hit, out);
            return None;
        }
        self.end(name, hit, out).or_else(|| {
            out.damage(DamageKind::UnfinishedSpan, 1);
            None
        })
    }

    fn begin(&mut self, name: Name, as_mark: Option<Name>, hit: &Hit<'_>, out: &mut Writer<'_>) {
        if self.open.len() == MAX_THREADS {
            self.abandon(out);
        }
        let stack = self.open.entry(hit.thread).or_default();
        if stack.len() == DEEPEST {
            abandon(stack.drain(..), out);
        }
        let mut attributes = Vec::new();
        add_fields(hit, &mut attributes, out);
        let locks = hit.fields().filter(|(field, _)| LOCK_KEYS.contains(&field.key.as_str()));
        let lock = locks.filter_map(|(_, reading)| reading).last();
        let lock = lock.map(|lock| out.intern(lock.to_string().as_bytes()));
        let (start, thread, position) = (hit.time, hit.thread, out.position);
        stack.push(Open { name, as_mark, start, thread, lock, position, attributes });
    }

    fn end(&mut self, name: Name, hit: &Hit<'_>, out: &mut Writer<'_>) -> Option<Closed> {
        let mut stack = self.open.remove(&hit.thread).unwrap_or_default();
        let begun = stack.iter().rposition(|open| open.name == name).and_then(|depth| {
            abandon(stack.drain(depth + 1..), out);
            stack.pop()
        });
        let depth = stack.len() as u8;
        if !stack.is_empty() {
            self.open.insert(hit.thread, stack);
        }
        let begun = begun?;
        if Some(begun.start) <= self.lossy_until {
            abandon(begun.as_mark.is_some().then_some(begun).into_iter(), out);
            return None;
        }
        let Open { start, thread, lock, attributes, .. } = begun;
        Some(Closed { interval: Interval::new(start, hit.time), thread, depth, lock, attributes })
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
    for Open { as_mark, start, thread, position, attributes, .. } in spans {
        let damage = Damage::new(DamageKind::UnfinishedSpan, 1, Some(start), position);
        match as_mark {
            Some(name) => push_mark(name, start, thread, &attributes, out),
            None => out.earlier_damage(damage),
        }
    }
}
