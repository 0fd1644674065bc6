//! What the records so far show about the collector and about which flags are on.

use gcscope_model::{Collector, Coverage, RunInfo, Signal};

use super::token::Family;
use crate::common::signal_set::SignalSet;
use crate::hotspot;

const DETAILS: &str = "-XX:+PrintGCDetails";

#[derive(Debug, Default)]
pub(super) struct Facts {
    families: u8,
    pub(super) seen: SignalSet,
    /// `PrintGCDetails` is on.
    pub(super) detailed: bool,
    /// That dates the log to JDK 7 or earlier.
    pub(super) has_permanent_generation: bool,
    /// Collections would be logged if there were any.
    pub(super) logs_collections: bool,
}

impl Facts {
    pub(super) fn suggest(&mut self, family: Family) {
        self.families |= 1 << family as u8;
    }

    pub(super) fn is(&self, family: Family) -> bool {
        self.families & 1 << family as u8 != 0
    }

    /// Brings the collector and the coverage in `info` up to date.
    pub(super) fn describe(&self, info: &mut RunInfo) {
        info.collector = self.collector();
        hotspot::identify(0..=if self.has_permanent_generation { 7 } else { 8 }, info);
        for &signal in Signal::ALL {
            info.coverage.set(signal, self.coverage(signal, info));
        }
    }

    /// DefNew and ParNew each work with either old generation, so alone they name no collector.
    fn collector(&self) -> Collector {
        let candidates = [
            (self.is(Family::Tenured) && !self.is(Family::ParNew), Collector::Serial),
            (self.is(Family::Parallel), Collector::Parallel),
            (self.is(Family::Cms), Collector::Cms),
            (self.is(Family::G1), Collector::G1),
            (self.is(Family::Shenandoah), Collector::Shenandoah),
        ];
        let mut shown = candidates.into_iter().filter(|(shown, _)| *shown);
        match (shown.next(), shown.next()) {
            (Some((_, collector)), None) => collector,
            _ => Collector::Unknown,
        }
    }

    fn coverage(&self, signal: Signal, info: &RunInfo) -> Coverage {
        let collected = self.seen.contains(Signal::Pauses);
        let shenandoah = self.is(Family::Shenandoah);
        match signal {
            _ if self.seen.contains(signal) => Coverage::Complete,
            Signal::Timestamps if info.clock.is_some() => Coverage::Complete,
            Signal::Pauses | Signal::Heap => {
                Coverage::complete_if(collected || self.logs_collections, DETAILS)
            }
            Signal::Safepoints => Coverage::Absent("-XX:+PrintGCApplicationStoppedTime"),
            Signal::Concurrent if self.is(Family::Cms) => {
                Coverage::complete_if(self.detailed, DETAILS)
            }
            Signal::Concurrent if self.is(Family::G1) || shenandoah => {
                Coverage::complete_if(collected || self.logs_collections, DETAILS)
            }
            _ if !collected => Coverage::Unavailable,
            Signal::Timestamps => Coverage::Absent("-XX:+PrintGCTimeStamps -XX:+PrintGCDateStamps"),
            _ if shenandoah => Coverage::Unavailable,
            Signal::Tenuring => Coverage::Absent("-XX:+PrintTenuringDistribution"),
            Signal::Phases | Signal::Spaces | Signal::Cpu if !self.detailed => {
                Coverage::Absent(DETAILS)
            }
            Signal::Phases => Coverage::Absent("-XX:+PrintReferenceGC"),
            _ => Coverage::Unavailable,
        }
    }
}
