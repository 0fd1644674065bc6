//! What is compared.

use gcscope_model::{MICROSECOND, Nanos};

/// A figure of one run that does not grow merely because the run is longer, or is kept from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// A percentile of pauses, in thousandths. Nanoseconds.
    Percentile(u16),
    /// Nanoseconds.
    MaxPause,
    /// The share of time in pauses.
    Overhead,
    /// The minimum mutator utilization for a window. Changes are those of the rest, which is pause.
    Mmu(Nanos),
    /// The share of time with a thread stalled.
    Stalled,
    /// Bytes for each second that the program ran, so that shorter pauses do not raise it.
    AllocationRate,
    /// The mean of the readings, in bytes.
    LiveSet,
    /// CPU time in pauses over elapsed time, which is a number of cores.
    PauseCpu,
    /// The same for all of the collector's CPU time, in and out of pauses.
    GcCpu,
    /// Nanoseconds from the start of the process, where every run did the same work.
    RunTime,
    /// Nanoseconds for each pause in one stage or type of packet. Its [`PartRow`](super::PartRow)
    /// says which; the number only tells them apart.
    Part(usize),
}

/// What a user may care about. A change often buys one with the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// How much of its time the program gets for its work.
    Throughput,
    /// How long the program is held up at a time.
    Pauses,
}

impl Aspect {
    /// Whether what bears on `aspect` counts for a gate on `chosen`. What bears on neither always does.
    pub fn counts(aspect: Option<Self>, chosen: Option<Self>) -> bool {
        aspect.zip(chosen).is_none_or(|(aspect, chosen)| aspect == chosen)
    }

    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Throughput => "throughput",
            Self::Pauses => "pauses",
        }
    }
}

impl Metric {
    /// A cost below this is too small to matter, and counts as this. That also gives zero a logarithm.
    pub fn floor(self) -> f64 {
        const PAUSE: f64 = (100 * MICROSECOND) as f64;
        const SHARE: f64 = 0.0001;
        match self {
            Self::Percentile(_) | Self::MaxPause | Self::RunTime => PAUSE,
            Self::Part(_) => PAUSE / 10.0,
            Self::Overhead | Self::Stalled => SHARE,
            Self::Mmu(window) => (PAUSE / window as f64).clamp(SHARE, 0.1),
            Self::AllocationRate => 64.0 * 1024.0,
            Self::LiveSet => 1024.0 * 1024.0,
            Self::PauseCpu | Self::GcCpu => 0.001,
        }
    }

    pub(super) fn logarithm(self, cost: f64) -> f64 {
        // Many parts lie near their floor, which would then bend the change that is shown.
        let least = if matches!(self, Self::Part(_)) { self.floor() / 100.0 } else { self.floor() };
        cost.max(least).ln()
    }

    /// The figure for a cost, where more is worse.
    pub(super) fn figure(self, cost: f64) -> f64 {
        if matches!(self, Self::Mmu(_)) { 1.0 - cost } else { cost }
    }

    /// It tells how long the program stood still.
    pub(super) fn is_of_pauses(self) -> bool {
        matches!(self, Self::Percentile(_) | Self::MaxPause | Self::Overhead | Self::Mmu(_))
    }

    pub(super) fn aspect(self) -> Option<Aspect> {
        match self {
            Self::Percentile(_) | Self::MaxPause | Self::Mmu(_) | Self::Stalled => {
                Some(Aspect::Pauses)
            }
            Self::Overhead
            | Self::PauseCpu
            | Self::GcCpu
            | Self::RunTime
            | Self::AllocationRate => Some(Aspect::Throughput),
            Self::LiveSet | Self::Part(_) => None,
        }
    }

    /// One bad moment decides it, and a longer run has more moments.
    pub(super) fn is_extreme(self) -> bool {
        matches!(self, Self::MaxPause | Self::Mmu(_))
    }

    /// A percentile needs some pauses beyond it. With fewer it reads low, and by more in the
    /// shorter of two runs.
    pub fn fewest_pauses(self) -> u64 {
        5 * self.pauses_for_one_beyond()
    }

    /// With fewer pauses than this, a percentile is only the longest pause again.
    pub(super) fn pauses_for_one_beyond(self) -> u64 {
        match self {
            Self::Percentile(thousandths) => {
                1000_u64.div_ceil(1000_u64.saturating_sub(thousandths.into()).max(1))
            }
            _ => 0,
        }
    }
}
