//! G1's per-worker phases as packets, with the stage of the pause that each belongs to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{Mark, Name, Nanos, Packet, Record, Sink};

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
    stage_of: Vec<(Name, Name)>,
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
        let mut stage_of = Vec::new();
        for (stage, phases) in STAGES {
            let stage = sink.intern(stage.as_bytes());
            stage_of.extend(phases.iter().map(|phase| (sink.intern(phase.as_bytes()), stage)));
        }
        Self { packets, of_g1, waits, stage_of, ..Self::default() }
    }

    pub(super) fn are_many(&self) -> bool {
        self.packets.len() >= WORTH_A_THREAD
    }

    /// Works out their order, depths and stages.
    pub(super) fn arrange(&mut self) {
        self.order = in_order(&self.packets);
        if !self.of_g1 {
            return;
        }
        let (mut workers, mut open) = (BTreeMap::<u32, Nesting>::new(), None);
        for &index in &self.order {
            let packet = &mut self.packets[index];
            // G1 times some steps inside others, such as each kind of root inside `ExtRootScan`.
            packet.depth = workers.entry(packet.worker).or_default().enter(packet.interval);
            packet.waiting = self.waits.contains(&packet.name);
            if let Some(&(_, stage)) = self.stage_of.iter().find(|(phase, _)| *phase == packet.name)
                && open.replace((packet.cycle, stage)) != Some((packet.cycle, stage))
            {
                self.openings.push((index, stage));
            }
        }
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

/// Indices by start, the longer first. Sorting words that hold a packet's index below the high bits of its
/// start takes a third of the time that sorting the packets would.
fn in_order(packets: &[Packet]) -> Vec<usize> {
    let starts = || packets.iter().map(|packet| packet.interval.start);
    let (first, last) = starts().min().zip(starts().max()).unwrap_or_default();
    let index_bits = usize::BITS - packets.len().leading_zeros();
    let dropped_bits = index_bits.saturating_sub(last.abs_diff(first).leading_zeros());
    let word =
        |(start, index): (Nanos, u64)| start.abs_diff(first) >> dropped_bits << index_bits | index;
    let mut words: Vec<u64> = starts().zip(0..).map(word).collect();
    words.sort_unstable();
    let index_in = |word: u64| (word & ((1 << index_bits) - 1)) as usize;
    for tied in words.chunk_by_mut(|one, next| one >> index_bits == next >> index_bits) {
        tied.sort_unstable_by_key(|&word| {
            let Packet { interval, worker, name, .. } = packets[index_in(word)];
            (interval.start, Reverse(interval.end), worker, name)
        });
    }
    words.into_iter().map(index_in).collect()
}

#[cfg(test)]
mod tests {
    use gcscope_model::{Interval, Names};

    use super::*;

    #[test]
    fn starts_too_far_apart_for_a_word_are_still_put_in_order() {
        let (name, far) = (Names::default().intern(b"scan"), Nanos::MAX / 2);
        let expected = [(-far, 0), (0, 1), (1, 9), (1, 2), (2, 3), (far, far)]
            .map(|(start, end)| Packet::new(Interval::new(start, end), 0, name, None));
        let shuffled = [4, 3, 5, 2, 0, 1].map(|index| expected[index]);
        assert!(in_order(&shuffled).into_iter().map(|index| shuffled[index]).eq(expected));
    }
}
