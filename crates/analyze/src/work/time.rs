//! Where the workers' time in pauses went.

use gcscope_model::{Name, Nanos};

/// An account of some time in pauses. A worker is busy while it runs a packet and is not waiting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkerTime {
    /// The time that is accounted for.
    pub elapsed: Nanos,
    /// `elapsed` times the number of workers.
    pub capacity: Nanos,
    /// Summed over workers.
    pub busy: Nanos,
    /// The part of the idle time that the input shows as waiting for work, summed over workers.
    pub waiting: Nanos,
    /// Elapsed time with exactly one worker busy.
    pub serial: Nanos,
    /// Elapsed time with no worker busy.
    pub unattended: Nanos,
}

impl WorkerTime {
    /// Summed over workers.
    pub fn idle(&self) -> Nanos {
        self.capacity - self.busy
    }

    /// The share of the capacity that was busy, from 0 to 1.
    pub fn efficiency(&self) -> f64 {
        self.busy as f64 / self.capacity.max(1) as f64
    }

    /// How many workers were busy on average.
    pub fn busy_workers(&self) -> f64 {
        self.busy as f64 / self.elapsed.max(1) as f64
    }

    /// The share of the elapsed time with exactly one worker busy, from 0 to 1.
    pub fn serial_share(&self) -> f64 {
        self.serial as f64 / self.elapsed.max(1) as f64
    }

    #[inline]
    pub(super) fn add(&mut self, other: &Self) {
        self.elapsed = self.elapsed.saturating_add(other.elapsed);
        self.capacity = self.capacity.saturating_add(other.capacity);
        self.busy = self.busy.saturating_add(other.busy);
        self.waiting = self.waiting.saturating_add(other.waiting);
        self.serial = self.serial.saturating_add(other.serial);
        self.unattended = self.unattended.saturating_add(other.unattended);
    }
}

/// The time from the opening of a stage to that of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageTime {
    /// `None` for time outside any named stage, such as before the first.
    pub stage: Option<Name>,
    /// Summed over every opening of this stage.
    pub time: WorkerTime,
}
