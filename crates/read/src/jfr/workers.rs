//! G1's per-worker phases as packets, with the stage of the pause that each belongs to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{Mark, Packet, Record};

use super::pauses::Nesting;
use crate::run::Writer;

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

pub(super) fn write(mut packets: Vec<Packet>, out: &mut Writer<'_>) {
    if packets.is_empty() {
        return;
    }
    packets.sort_unstable_by_key(|Packet { interval, worker, name, .. }| {
        (interval.start, Reverse(interval.end), *worker, *name)
    });
    let waits = WAITS.map(|name| out.intern(name.as_bytes()));
    let mut stage_of = BTreeMap::new();
    for (stage, phases) in STAGES {
        let stage = out.intern(stage.as_bytes());
        stage_of.extend(phases.iter().map(|phase| (out.intern(phase.as_bytes()), stage)));
    }

    let (mut workers, mut open) = (BTreeMap::<u32, Nesting>::new(), None);
    for mut packet in packets {
        // G1 times some steps inside others, such as each kind of root inside `ExtRootScan`.
        packet.depth = workers.entry(packet.worker).or_default().enter(packet.interval);
        packet.waiting = waits.contains(&packet.name);
        if let Some(&stage) = stage_of.get(&packet.name)
            && open.replace((packet.cycle, stage)) != Some((packet.cycle, stage))
        {
            let mut mark = Mark::new(packet.interval.start, stage, None, packet.cycle);
            mark.opens_stage = true;
            out.push(Record::Mark(mark, &[]));
        }
        out.push(Record::Packet(packet, &[]));
    }
}
