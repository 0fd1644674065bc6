//! What the machine did to a process: who had its CPUs, and what its GC threads were doing.

use crate::table::fields;
use crate::{Interval, Nanos};

named_enum! {
    /// What a thread that is not blocked is doing.
    Activity {
        /// It is on a CPU.
        Running = "running",
        /// It is ready, and its CPUs are busy.
        Waiting = "waiting-for-cpu",
        /// It is ready, and its container has used up its CPU quota.
        Throttled = "throttled",
    }
}

/// A time in which a thread that collects was not blocked. Those of one thread come in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThreadState {
    /// How long it lasted.
    pub interval: Interval,
    /// The id of the thread.
    pub thread: u32,
    /// The [`Packet::worker`](crate::Packet::worker) that the thread's packets would have.
    pub worker: Option<u32>,
    /// What it was doing.
    pub activity: Activity,
}

fields!(ThreadState { interval, thread, worker, activity });

impl ThreadState {
    /// The state of a thread that runs no packets.
    pub fn new(interval: Interval, thread: u32, activity: Activity) -> Self {
        Self { interval, thread, worker: None, activity }
    }
}

/// The kernel's figures for one stretch of a run. Stretches are in order, and `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MachineUse {
    /// The time that was measured.
    pub interval: Interval,
    /// How many CPUs the process could run on.
    pub cpus: Option<u32>,
    /// Its CPU time.
    pub process: Option<Nanos>,
    /// The time that those CPUs spent on other processes.
    pub others: Option<Nanos>,
    /// The CPU quota of its container, if it has one.
    pub quota: Option<Quota>,
    /// Its page faults that had to wait for a disk or for swap.
    pub major_faults: Option<u64>,
    /// How much of its memory was in swap at the end, in bytes.
    pub swapped: Option<u64>,
    /// What the threads that collect did.
    pub threads: Option<ThreadUse>,
}

impl MachineUse {
    /// A stretch of which nothing is known yet.
    pub fn new(interval: Interval) -> Self {
        let (cpus, process, others, quota, major_faults, swapped, threads) = Default::default();
        Self { interval, cpus, process, others, quota, major_faults, swapped, threads }
    }
}

/// A container may use so much CPU time in each period, and is then stopped until the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    /// In thousandths of a CPU.
    pub millicpus: u64,
    /// The periods in which it had work.
    pub periods: u64,
    /// Those in which it was stopped.
    pub throttled_periods: u64,
}

/// Sums over the threads that collect, in one [`MachineUse`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThreadUse {
    /// They are the collector's own. If not, it works on the program's, and these are all of those.
    pub are_dedicated: bool,
    /// Their time on a CPU.
    pub running: Nanos,
    /// Their time waiting for one.
    pub waiting: Nanos,
    /// The part of `waiting` that was throttling.
    pub throttled: Nanos,
    /// The CPU time of the collector's other threads, which do not work in pauses.
    pub helpers: Nanos,
    /// The part of the stretch in which a thread without a [`ThreadState`] was blocked.
    pub watched: Option<Interval>,
    /// How far those states may lie from their true places on the run's clock.
    pub precision: Nanos,
}
