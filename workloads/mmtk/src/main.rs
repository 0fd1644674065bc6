//! A tiny virtual machine on MMTk. It builds binary trees, then prints what it counted itself, for
//! tests to compare a recording with.
//!
//! Usage: `mmtk-trees [WARM_UP_TREES [HARNESS_TREES [LATER_TREES]]]`. MMTk reads its own options
//! from the environment: `MMTK_PLAN=GenImmix MMTK_THREADS=2 MMTK_GC_TRIGGER=FixedHeapSize:8m`.

mod machine;
mod node;
mod roots;
mod world;

use mmtk::vm::VMBinding;
use mmtk::vm::slot::{SimpleSlot, UnimplementedMemorySlice};

use crate::machine::Machine;
use crate::world::WORLD;

const KEPT_DEPTH: u32 = 13;
const GARBAGE_DEPTH: u32 = 10;
const DEFAULT_TREES: u32 = 200;

#[derive(Default)]
struct Trees;

impl VMBinding for Trees {
    type VMObjectModel = Self;
    type VMScanning = Self;
    type VMCollection = Self;
    type VMActivePlan = Self;
    type VMReferenceGlue = Self;
    type VMSlot = SimpleSlot;
    type VMMemorySlice = UnimplementedMemorySlice;

    const MIN_ALIGNMENT: usize = node::ALIGNMENT;
    const MAX_ALIGNMENT: usize = node::ALIGNMENT;
}

/// Grafts each new tree onto the kept one, so that old nodes point to young ones.
fn churn(machine: &mut Machine, trees: u32) {
    for _ in 0..trees {
        machine.push_tree(GARBAGE_DEPTH);
        machine.graft();
    }
}

fn main() {
    let mut counts = std::env::args().skip(1).map(|count| count.parse().expect("a count of trees"));
    let [warm_up, measured, later] = [(); 3].map(|()| counts.next().unwrap_or(DEFAULT_TREES));

    let mut machine = Machine::start();
    machine.push_tree(KEPT_DEPTH);
    machine.push_tree(GARBAGE_DEPTH);
    machine.push_parent();
    let nodes = machine.count_nodes();

    churn(&mut machine, warm_up);
    let before_harness = WORLD.pauses();
    machine.harness(|machine| churn(machine, measured));
    let in_harness = WORLD.pauses() - before_harness;
    churn(&mut machine, later);
    // Any concurrent marking ends here, so that the exit cuts no packet short.
    machine.collect();
    machine.stop();
    assert_eq!(machine.count_nodes(), nodes, "the collector lost part of the kept tree");

    println!("pauses {}", WORLD.pauses());
    println!("pauses-before-harness {before_harness}");
    println!("pauses-in-harness {in_harness}");
    println!("blocked-ns {}", WORLD.blocked().as_nanos());
}
