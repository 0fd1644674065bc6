//! What each GC worker did: packets of work, and instants that a runtime marks.

use crate::{Fields, GcId, Interval, Name, Nanos};

/// One unit of work that one worker ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packet {
    /// When it ran.
    pub interval: Interval,
    /// The worker's number or thread id.
    pub worker: u32,
    /// The packet's type, in full.
    pub name: Name,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// 0 for a packet of its own, more for a step inside another on the same worker.
    pub depth: u8,
    /// The worker spent it looking or waiting for work, as in a termination protocol.
    pub waiting: bool,
}

impl Packet {
    /// A packet of depth 0 that did work.
    pub fn new(interval: Interval, worker: u32, name: Name, cycle: Option<GcId>) -> Self {
        Self { interval, worker, name, cycle, depth: 0, waiting: false }
    }
}

/// The value of an [`Attribute`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// A count, a size or a code.
    Integer(i64),
    /// An interned string.
    Text(Name),
    /// A place in memory, which is shown in hexadecimal.
    Address(u64),
}

impl Fields for Value {
    const COUNT: usize = 2;

    #[inline(always)]
    fn split(self, put: &mut impl FnMut(i64)) {
        match self {
            Self::Integer(integer) => (put(0), integer.split(put)),
            Self::Text(text) => (put(1), text.split(put)),
            Self::Address(address) => (put(2), address.split(put)),
        };
    }

    #[inline(always)]
    fn join(next: &mut impl FnMut() -> i64) -> Self {
        match next() {
            0 => Self::Integer(Fields::join(next)),
            1 => Self::Text(Fields::join(next)),
            _ => Self::Address(Fields::join(next)),
        }
    }
}

/// A named detail of a packet or a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute(Keyed);

/// With the key inside, an attribute takes 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Keyed {
    Integer(Name, i64),
    Text(Name, Name),
    Address(Name, u64),
}

impl Attribute {
    /// The attribute called `key`.
    pub fn new(key: Name, value: Value) -> Self {
        Self(match value {
            Value::Integer(integer) => Keyed::Integer(key, integer),
            Value::Text(text) => Keyed::Text(key, text),
            Value::Address(address) => Keyed::Address(key, address),
        })
    }

    /// What it is called.
    #[inline]
    pub fn key(self) -> Name {
        let (Keyed::Integer(key, _) | Keyed::Text(key, _) | Keyed::Address(key, _)) = self.0;
        key
    }

    /// What it holds.
    #[inline]
    pub fn value(self) -> Value {
        match self.0 {
            Keyed::Integer(_, integer) => Value::Integer(integer),
            Keyed::Text(_, text) => Value::Text(text),
            Keyed::Address(_, address) => Value::Address(address),
        }
    }
}

/// A named instant: a stage opening, a harness boundary, or an event that gcscope does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mark {
    /// When it happened.
    pub time: Nanos,
    /// What happened.
    pub name: Name,
    /// The thread that it happened on.
    pub thread: Option<u32>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// The stage of a collection called `name` opens here.
    pub opens_stage: bool,
    /// A pause was requested here, and began this much later.
    pub pause_delay: Option<Nanos>,
    /// It is a probe's hit as it was recorded, which no other record accounts for.
    pub is_hit: bool,
}

impl Mark {
    /// A mark with no special meaning.
    pub fn new(time: Nanos, name: Name, thread: Option<u32>, cycle: Option<GcId>) -> Self {
        Self { time, name, thread, cycle, opens_stage: false, pause_delay: None, is_hit: false }
    }
}

/// The time on one thread from a probe to its counterpart, where that is neither a pause nor a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// From the first probe to the second.
    pub interval: Interval,
    /// What the probes enclose.
    pub name: Name,
    /// The id of the thread.
    pub thread: u32,
    /// How many spans of the same thread it lies inside.
    pub depth: u8,
    /// The thread waited for the lock that has this address or class.
    pub lock: Option<Name>,
}

impl Span {
    /// A span inside `depth` others.
    pub fn new(interval: Interval, name: Name, thread: u32, depth: u8) -> Self {
        Self { interval, name, thread, depth, lock: None }
    }
}

/// Packets in columns, at 29 bytes each and 16 for an attribute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packets {
    intervals: Vec<Interval>,
    workers: Vec<u32>,
    names: Vec<Name>,
    depths: Vec<u8>,
    /// One bit a row, up to the last that is set.
    waiting: Vec<u64>,

    attribute_counts: Vec<u32>,
    attributes: Vec<Attribute>,
    /// Each stretch of packets that share a cycle, with its length.
    cycles: Vec<(Option<GcId>, usize)>,
}

impl Packets {
    /// Appends a packet with its attributes.
    pub fn push(&mut self, packet: Packet, attributes: &[Attribute]) {
        if packet.waiting {
            let row = self.len();
            self.waiting.resize(row / 64 + 1, 0);
            self.waiting[row / 64] |= 1 << (row % 64);
        }
        self.intervals.push(packet.interval);
        self.workers.push(packet.worker);
        self.names.push(packet.name);
        self.depths.push(packet.depth);
        self.attribute_counts.push(attributes.len() as u32);
        self.attributes.extend_from_slice(attributes);
        match self.cycles.last_mut() {
            Some((cycle, length)) if *cycle == packet.cycle => *length += 1,
            _ => self.cycles.push((packet.cycle, 1)),
        }
    }

    /// How many packets there are.
    pub fn len(&self) -> usize {
        self.intervals.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.intervals.is_empty()
    }

    /// Whether any packet has an attribute.
    pub fn has_attributes(&self) -> bool {
        !self.attributes.is_empty()
    }

    /// This and the next two are columns, for reading rows in another order than that pushed.
    pub fn intervals(&self) -> &[Interval] {
        &self.intervals
    }

    /// The column of [`Packet::worker`].
    pub fn workers(&self) -> &[u32] {
        &self.workers
    }

    /// The column of [`Packet::name`].
    pub fn names(&self) -> &[Name] {
        &self.names
    }

    /// [`Packet::depth`] of the packet in `row`.
    #[inline]
    pub fn depth(&self, row: usize) -> u8 {
        self.depths[row]
    }

    /// [`Packet::waiting`] of the packet in `row`.
    #[inline]
    pub fn is_waiting(&self, row: usize) -> bool {
        self.waiting.get(row / 64).is_some_and(|bits| bits >> (row % 64) & 1 == 1)
    }

    /// Each packet with its attributes, in the order pushed.
    pub fn iter(&self) -> impl Iterator<Item = (Packet, &[Attribute])> {
        let cycles =
            self.cycles.iter().flat_map(|&(cycle, length)| std::iter::repeat_n(cycle, length));
        let mut rest = self.attributes.as_slice();
        cycles.enumerate().map(move |(row, cycle)| {
            let attributes;
            (attributes, rest) = rest.split_at(self.attribute_counts[row] as usize);
            let packet =
                Packet::new(self.intervals[row], self.workers[row], self.names[row], cycle);
            (Packet { depth: self.depth(row), waiting: self.is_waiting(row), ..packet }, attributes)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Names;

    #[test]
    fn packets_come_back_with_their_own_cycle_and_attributes() {
        let name = Names::default().intern(b"scan");
        let values = [Value::Integer(-7), Value::Text(name), Value::Address(u64::MAX)];
        let attributes = values.map(|value| Attribute::new(name, value));
        let rows: Vec<_> = [(Some(1), 2), (Some(1), 0), (None, 1), (Some(1), 0)]
            .into_iter()
            .zip(0..)
            .map(|((cycle, count), worker)| {
                (
                    Packet::new(Interval::new(5, 9), worker, name, cycle.map(GcId)),
                    &attributes[..count],
                )
            })
            .collect();
        let mut packets = Packets::default();
        for (packet, attributes) in &rows {
            packets.push(*packet, attributes);
        }
        assert_eq!(packets.iter().collect::<Vec<_>>(), rows);
        assert_eq!(attributes.map(Attribute::value), values);
        assert_eq!(size_of::<Attribute>(), 16);
    }
}
