//! Pauses that the runtime reports only in sum.

use crate::{GcId, Name, Nanos, Position};

/// Many short pauses. The longest is also recorded as a [`Pause`](crate::Pause); the rest are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PauseBatch {
    /// When the last of them ended.
    pub time: Option<Nanos>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// The runtime's words for what they did.
    pub label: Name,
    /// How many pauses, with the longest.
    pub count: u64,
    /// Rounded by the runtime, so a total made from it is approximate.
    pub mean: Nanos,
    /// The longest of them.
    pub max: Nanos,
    /// Where the input records it.
    pub position: Position,
}

impl PauseBatch {
    /// A batch of unknown time and cycle.
    pub fn new(label: Name, count: u64, mean: Nanos, max: Nanos, position: Position) -> Self {
        Self { time: None, cycle: None, label, count, mean, max, position }
    }
}
