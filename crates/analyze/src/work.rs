//! What the collector's workers did.

use std::collections::BTreeSet;

use gcscope_model::{Name, Nanos, Signal};

use crate::durations::{self, Group, Grouping};
use crate::range::View;

/// The work packets that begin within the bounds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    pub packets: u64,
    pub workers: u64,
    /// How many collections have packets.
    pub cycles: u64,
    /// Summed over workers.
    pub total: Nanos,
    /// The greatest total first.
    pub by_type: Vec<Group<Name>>,
}

pub(crate) fn summarize(view: &View<'_>) -> Option<Work> {
    view.require(Signal::Work)?;
    let (mut workers, mut cycles, mut by_type) =
        (BTreeSet::new(), BTreeSet::new(), Grouping::new());
    for (packet, _) in
        view.trace.packets.iter().filter(|(packet, _)| view.holds(Some(packet.interval.start)))
    {
        workers.insert(packet.worker);
        cycles.extend(packet.cycle);
        by_type.add(packet.name, packet.interval.length());
    }
    let by_type = by_type.finish();
    Some(Work {
        packets: by_type.iter().map(|group| group.count).sum(),
        workers: workers.len() as u64,
        cycles: cycles.len() as u64,
        total: durations::total(by_type.iter().map(|group| group.total)),
        by_type,
    })
}
