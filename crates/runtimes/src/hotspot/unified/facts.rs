//! What the lines so far show about the collector and about which logging is switched on.

use gcscope_model::{Collector, Coverage, RunInfo, Signal};

use crate::common::signal_set::SignalSet;
use crate::hotspot;

const ALL_GC: &str = "-Xlog:gc*";

/// A collector, generational or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Serial,
    Parallel,
    Cms,
    G1,
    Zgc,
    Shenandoah,
    Epsilon,
}

#[derive(Debug, Default)]
pub(super) struct Facts {
    pub(super) family: Option<Family>,
    pub(super) generational: Option<bool>,
    /// The JDK's major version.
    pub(super) release: Option<u64>,
    /// The line that names the collector was seen.
    pub(super) named: bool,
    /// A line with a GC id was seen.
    pub(super) collected: bool,
    /// A line with the bare `gc` tag was seen, so collections would be logged if there were any.
    pub(super) summaries: bool,
    /// A line that only `gc*` enables was seen.
    pub(super) detailed: bool,
    /// G1 reported a slice that met its goal, so it reports them all.
    pub(super) goal_met: bool,
    pub(super) seen: SignalSet,
}

impl Facts {
    /// Takes `family` for the collector, unless that is already known.
    #[inline]
    pub(super) fn suggest(&mut self, family: Family) {
        self.family.get_or_insert(family);
    }

    #[inline]
    pub(super) fn is(&self, family: Family) -> bool {
        self.family == Some(family)
    }

    pub(super) fn is_mostly_concurrent(&self) -> bool {
        matches!(self.family, Some(Family::Zgc | Family::Shenandoah))
    }

    /// Brings the collector and the coverage in `info` up to date.
    pub(super) fn describe(&self, info: &mut RunInfo) {
        info.collector = self.collector();
        hotspot::identify(9..=u32::MAX, info);
        for &signal in Signal::ALL {
            info.coverage.set(signal, self.coverage(signal));
        }
    }

    fn collector(&self) -> Collector {
        match (self.family, self.generational) {
            (Some(Family::Serial), _) => Collector::Serial,
            (Some(Family::Parallel), _) => Collector::Parallel,
            (Some(Family::Cms), _) => Collector::Cms,
            (Some(Family::G1), _) => Collector::G1,
            (Some(Family::Zgc), Some(false)) => Collector::Zgc,
            (Some(Family::Zgc), Some(true)) => Collector::ZgcGenerational,
            (Some(Family::Shenandoah), Some(false)) => Collector::Shenandoah,
            (Some(Family::Shenandoah), Some(true)) => Collector::ShenandoahGenerational,
            (Some(Family::Epsilon), _) => Collector::Named("epsilon".to_owned()),
            (Some(Family::Zgc | Family::Shenandoah), None) | (None, _) => Collector::Unknown,
        }
    }

    fn coverage(&self, signal: Signal) -> Coverage {
        let seen = self.seen.contains(signal);
        let zgc = self.is(Family::Zgc);
        let never_concurrent =
            matches!(self.family, Some(Family::Serial | Family::Parallel | Family::Epsilon));
        let idle = self.named && !self.collected;
        match signal {
            Signal::Timestamps => {
                Coverage::complete_if(seen, "-Xlog:gc*:file=gc.log:time,uptime,level,tags")
            }
            Signal::Pauses if zgc => Coverage::complete_if(seen || idle && self.detailed, ALL_GC),
            Signal::Pauses | Signal::Heap => Coverage::complete_if(seen || self.summaries, ALL_GC),
            Signal::GoalReports if seen && !self.goal_met => Coverage::Sampled("violations only"),
            Signal::Safepoints => Coverage::complete_if(seen, "-Xlog:safepoint"),
            _ if seen => Coverage::Complete,
            Signal::Concurrent if never_concurrent || self.family.is_none() => {
                Coverage::Unavailable
            }
            Signal::Concurrent => Coverage::complete_if(self.summaries, ALL_GC),
            Signal::Stalls if zgc => Coverage::complete_if(self.summaries, ALL_GC),
            _ if idle => Coverage::Unavailable,
            Signal::Spaces if zgc && self.generational == Some(true) => Coverage::Absent(ALL_GC),
            _ if self.is_mostly_concurrent() => Coverage::Unavailable,
            Signal::Phases if self.detailed => Coverage::Absent("-Xlog:gc+phases=debug"),
            Signal::Phases | Signal::Spaces | Signal::Cpu => Coverage::Absent(ALL_GC),
            Signal::Tenuring => Coverage::Absent("-Xlog:gc+age=trace"),
            // JDK 11 logs only misses, at any level.
            Signal::GoalReports if self.is(Family::G1) && self.release != Some(11) => {
                Coverage::Absent("-Xlog:gc+mmu=debug")
            }
            _ => Coverage::Unavailable,
        }
    }
}
