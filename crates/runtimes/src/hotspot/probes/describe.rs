//! What HotSpot's probes can and cannot tell about a run.

use gcscope_model::{Collector, Coverage, RunInfo, Signal};

/// Only the JVM's log has it.
const VIA_LOG: &str = "gcscope record --via log";

/// The kinds of probe that are recorded.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Recorded {
    pub(super) pairs: bool,
    pub(super) pools: bool,
    pub(super) safepoints: bool,
}

impl Recorded {
    pub(super) fn add(&mut self, probe: &str) {
        match probe {
            "gc__begin" | "gc__end" => self.pairs = true,
            "mem__pool__gc__begin" | "mem__pool__gc__end" => self.pools = true,
            "safepoint__begin" | "safepoint__end" => self.safepoints = true,
            _ => {}
        }
    }

    pub(super) fn describe(self, collector: &Collector, info: &mut RunInfo) {
        let mut set = |signal, coverage| info.coverage.set(signal, coverage);
        let with_pools = Coverage::complete_if(self.pools, VIA_LOG);
        set(Signal::Pauses, Coverage::complete_if(self.pairs, VIA_LOG));
        set(Signal::Safepoints, Coverage::complete_if(self.safepoints, VIA_LOG));
        set(Signal::Heap, with_pools);
        set(Signal::Phases, Coverage::Absent(VIA_LOG));
        match collector {
            Collector::Serial | Collector::Parallel | Collector::Cms | Collector::G1 => {
                set(Signal::Spaces, with_pools);
                set(Signal::Cpu, Coverage::Absent(VIA_LOG));
                set(Signal::Tenuring, Coverage::Absent(VIA_LOG));
            }
            Collector::Unknown => {}
            _ => set(Signal::Stalls, Coverage::Absent(VIA_LOG)),
        }
        match collector {
            Collector::Serial | Collector::Parallel | Collector::Unknown => {}
            Collector::G1 => {
                set(Signal::Concurrent, Coverage::Sampled("only those that reach their remark"));
            }
            _ => set(Signal::Concurrent, with_pools),
        }
        info.causes_omitted = (*collector != Collector::Unknown).then_some(VIA_LOG);
    }
}
