//! Figures that need no table of their own. JSON, tables and timelines show whatever is here.

use crate::table::fields;
use crate::{Fields, GcId, Name, Nanos, Value};

named_enum! {
    /// What a [`Counter`] is measured in.
    Unit {
        /// Objects, cards, threads or events.
        Count = "count",
        /// Bytes.
        Bytes = "bytes",
        /// Nanoseconds.
        Nanoseconds = "ns",
        /// None: its values are words, such as a state or a reason.
        Text = "text",
    }
}

named_enum! {
    /// How the samples of a [`Counter`] combine.
    CounterKind {
        /// A level or a state at one instant, such as resident memory. Its samples are never added.
        Gauge = "gauge",
        /// An amount, such as bytes traced. Each sample holds only what no earlier one did, so
        /// that any range of them adds up.
        Total = "total",
    }
}

/// What is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Counter {
    /// In lower case with hyphens, such as `objects-marked`.
    pub name: Name,
    /// What it is measured in.
    pub unit: Unit,
    /// How its samples combine.
    pub kind: CounterKind,
}

fields!(Counter { name, unit, kind });

impl Counter {
    /// A level or a state.
    pub fn gauge(name: Name, unit: Unit) -> Self {
        Self { name, unit, kind: CounterKind::Gauge }
    }

    /// An amount that adds up.
    pub fn total(name: Name, unit: Unit) -> Self {
        Self { name, unit, kind: CounterKind::Total }
    }

    /// Its `value` for `owner` at `time`. One that is too large is held at the limit.
    pub fn sample(self, owner: Owner, time: Option<Nanos>, value: u64) -> CounterSample {
        let value = Value::Integer(i64::try_from(value).unwrap_or(i64::MAX));
        CounterSample { counter: self, owner, time, value }
    }
}

/// What a [`CounterSample`] describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    /// The whole process.
    Run,
    /// One collection.
    Cycle(Option<GcId>),
    /// The phase of this name, in one collection.
    Phase(Option<GcId>, Name),
    /// The thread of this name.
    Thread(Name),
}

impl Fields for Owner {
    const COUNT: usize = 1 + <Option<GcId>>::COUNT + <Option<Name>>::COUNT;

    #[inline(always)]
    fn split(self, put: &mut impl FnMut(i64)) {
        matches!(self, Self::Cycle(_) | Self::Phase(..)).split(put);
        self.cycle().split(put);
        self.label().split(put);
    }

    #[inline(always)]
    fn join(next: &mut impl FnMut() -> i64) -> Self {
        match (bool::join(next), Fields::join(next), Fields::join(next)) {
            (false, _, None) => Self::Run,
            (false, _, Some(name)) => Self::Thread(name),
            (true, id, None) => Self::Cycle(id),
            (true, id, Some(name)) => Self::Phase(id, name),
        }
    }
}

impl Owner {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Cycle(_) => "cycle",
            Self::Phase(..) => "phase",
            Self::Thread(_) => "thread",
        }
    }

    /// The collection that it belongs to.
    pub fn cycle(self) -> Option<GcId> {
        if let Self::Cycle(id) | Self::Phase(id, _) = self { id } else { None }
    }

    /// The name of the phase or the thread.
    pub fn label(self) -> Option<Name> {
        if let Self::Phase(_, name) | Self::Thread(name) = self { Some(name) } else { None }
    }

    /// The same owner in the collection `id`.
    pub fn in_cycle(self, id: Option<GcId>) -> Self {
        match self {
            Self::Cycle(_) => Self::Cycle(id),
            Self::Phase(_, name) => Self::Phase(id, name),
            Self::Run | Self::Thread(_) => self,
        }
    }
}

/// One value of a [`Counter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CounterSample {
    /// What is counted.
    pub counter: Counter,
    /// What it describes.
    pub owner: Owner,
    /// When it was measured.
    pub time: Option<Nanos>,
    /// Words if the unit is [`Unit::Text`], else a number.
    pub value: Value,
}

fields!(CounterSample { counter, owner, time, value });

impl CounterSample {
    /// A state or a reason, in the runtime's `words`.
    pub fn text(name: Name, owner: Owner, time: Option<Nanos>, words: Name) -> Self {
        Self { counter: Counter::gauge(name, Unit::Text), owner, time, value: Value::Text(words) }
    }
}
