//! G1's per-worker phases as packets, with the stage of the pause that each belongs to.

use std::cmp::Reverse;
use std::ops::Range;

use gcscope_model::{Interval, Mark, Name, Nanos, Packet, Record, Sink};

use super::HashMap;
use super::pauses::Nesting;
use crate::common::run::Writer;

/// A worker has run out of work, and spins until it can steal some or all are done.
const WAITS: [&str; 2] = ["Termination", "OptTermination"];

/// The steps that G1's log divides a pause into, each with the phases that can begin it.
const STAGES: [(&str, &[&str]); 4] = [
    ("Pre Evacuate", &["RetireTLABsAndFlushLogs", "RetireTLABs", "NonJavaThreadFlushLogs"]),
    ("Merge Heap Roots", &["MergeER", "MergeRS", "MergeHCC", "MergeLB", "OptMergeRS"]),
    ("Evacuate", &["ExtRootScan", "OptScanHR"]),
    (
        "Post Evacuate",
        &[
            "MergePSS",
            "RecalculateUsed",
            "ClearLoggedCards",
            "RedirtyCards",
            "FreeCSet",
            "YoungFreeCSet",
        ],
    ),
];

/// Arranging this many takes longer than starting a thread.
const WORTH_A_THREAD: usize = 1000;

/// Packets on their way to the sink.
#[derive(Default)]
pub(super) struct Packets {
    packets: Vec<Packet>,
    of_g1: bool,
    waits: Vec<Name>,
    /// Each phase that can begin a stage, with that stage.
    stage_of: HashMap<Name, Name>,
    /// Indices of `packets`, once they are arranged.
    order: Vec<usize>,
    /// Each stage, after the index of the packet that opens it.
    openings: Vec<(usize, Name)>,
}

impl Packets {
    /// Only those `of_g1` have steps inside them, and names that mean something.
    pub(super) fn new(packets: Vec<Packet>, of_g1: bool, sink: &mut dyn Sink) -> Self {
        if packets.is_empty() || !of_g1 {
            return Self { packets, ..Self::default() };
        }
        let waits = WAITS.map(|name| sink.intern(name.as_bytes())).into();
        let mut stage_of = HashMap::default();
        for (stage, phases) in STAGES {
            let stage = sink.intern(stage.as_bytes());
            stage_of.extend(phases.iter().map(|phase| (sink.intern(phase.as_bytes()), stage)));
        }
        Self { packets, of_g1, waits, stage_of, ..Self::default() }
    }

    pub(super) fn are_many(&self) -> bool {
        self.packets.len() >= WORTH_A_THREAD
    }

    /// Works out their order, depths and stages, for one pause after another while its packets are
    /// in the cache.
    pub(super) fn arrange(&mut self) {
        let mut order = Vec::with_capacity(self.packets.len());
        let (mut workers, mut open) = (HashMap::<u32, Nesting>::default(), None);
        let (mut stretches, mut keys) =
            (stretches(&self.packets).into_iter().peekable(), Vec::new());
        while let Some((mut starts, indices)) = stretches.next() {
            let key = |index: usize| (self.packets[index].interval.start, index);
            keys.extend(indices.map(key));
            while let Some((more, indices)) = stretches.next_if(|it| it.0.start <= starts.end) {
                starts = starts.hull(more);
                keys.extend(indices.map(key));
            }
            sort(&mut keys, &self.packets);
            order.extend(keys.iter().map(|&(_, index)| index));
            for (_, index) in keys.drain(..).filter(|_| self.of_g1) {
                let packet = &mut self.packets[index];
                // G1 times some steps inside others, such as each kind of root inside `ExtRootScan`.
                packet.depth = workers.entry(packet.worker).or_default().enter(packet.interval);
                packet.waiting = self.waits.contains(&packet.name);
                if let Some(&stage) = self.stage_of.get(&packet.name)
                    && open.replace((packet.cycle, stage)) != Some((packet.cycle, stage))
                {
                    self.openings.push((index, stage));
                }
            }
        }
        self.order = order;
    }

    /// Writes those that have been arranged.
    pub(super) fn write(&self, out: &mut Writer<'_>) {
        let mut openings = self.openings.iter().peekable();
        for &index in &self.order {
            let packet = self.packets[index];
            if let Some(&(_, stage)) = openings.next_if(|(opener, _)| *opener == index) {
                let mut mark = Mark::new(packet.interval.start, stage, None, packet.cycle);
                mark.opens_stage = true;
                out.push(Record::Mark(mark, &[]));
            }
            out.push(Record::Packet(packet, &[]));
        }
    }
}

/// The indices of each row of packets that are of one collection, after the time in which they
/// start, and in order of that. A worker stores those of one pause together.
fn stretches(packets: &[Packet]) -> Vec<(Interval, Range<usize>)> {
    let mut end = 0;
    let rows = packets.chunk_by(|one, next| one.cycle == next.cycle).filter_map(|row| {
        end += row.len();
        let starts = row.iter().map(|it| Interval::new(it.interval.start, it.interval.start));
        Some((starts.reduce(Interval::hull)?, end - row.len()..end))
    });
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|(starts, _)| starts.start);
    rows
}

/// Sorts the starts and indices of some `packets`, the longer first where two start at once.
fn sort(keys: &mut [(Nanos, usize)], packets: &[Packet]) {
    keys.sort_unstable_by_key(|&(start, _)| start);
    for tied in keys.chunk_by_mut(|one, next| one.0 == next.0).filter(|tied| tied.len() > 1) {
        tied.sort_unstable_by_key(|&(_, index)| {
            let Packet { interval, worker, name, .. } = packets[index];
            (Reverse(interval.end), worker, name, index)
        });
    }
}

#[cfg(test)]
mod tests {
    use gcscope_model::{GcId, Names};

    use super::*;

    #[test]
    fn packets_are_put_in_order_even_where_collections_overlap() {
        let name = Names::default().intern(b"scan");
        let expected = [(0, 1, 1), (1, 9, 2), (1, 2, 1), (2, 3, 3), (5, 6, 2), (7, 8, 4)].map(
            |(start, end, id)| Packet::new(Interval::new(start, end), 0, name, Some(GcId(id))),
        );
        let packets = [5, 3, 2, 0, 4, 1].map(|index| expected[index]).into();
        let mut packets = Packets { packets, ..Packets::default() };
        packets.arrange();
        assert!(packets.order.iter().map(|&index| packets.packets[index]).eq(expected));
    }
}
