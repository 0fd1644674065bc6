//! The probes that add to what is known of a cycle. JFR carries them too, with the same arguments.

use gcscope_model::{Cycle, GcId, IncidentKind, Percolation, Record, Signal, Tenuring};

use super::codes;
use super::heap::{Meters, Readings};
use super::marking::OpenMarking;
use crate::common::run::Writer;

const SCAVENGE: u64 = 5;
const REMEMBERED_SET_SCAN: u64 = 6;
const CARD_CLEANING: u64 = 7;
const TRACING: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    PhaseWork,
    HeapSpace,
    MarkingTax,
    MarkingRoom,
    MarkingBegin,
    MarkingWork,
    MarkingEnd,
    Percolate,
}

impl Detail {
    pub(crate) fn of_probe(name: &str) -> Option<Self> {
        Some(match name {
            "phase_work" => Self::PhaseWork,
            "heap_space" => Self::HeapSpace,
            "marking_tax" => Self::MarkingTax,
            "marking_room" => Self::MarkingRoom,
            "marking_begin" => Self::MarkingBegin,
            "marking_work" => Self::MarkingWork,
            "marking_end" => Self::MarkingEnd,
            "percolate" => Self::Percolate,
            _ => return None,
        })
    }

    /// How many arguments follow the cycle.
    pub(crate) fn arguments(self) -> usize {
        match self {
            Self::Percolate => 2,
            Self::HeapSpace => 4,
            _ => 5,
        }
    }

    /// The signal that it shows its collector to report.
    pub(crate) fn signal(self, values: [u64; 5]) -> Option<Signal> {
        match self {
            Self::PhaseWork => (values[0] == SCAVENGE).then_some(Signal::Tenuring),
            Self::HeapSpace => Some(Signal::Spaces),
            _ => Some(Signal::Marking),
        }
    }
}

/// What has been said of one cycle.
#[derive(Debug, Default)]
pub(crate) struct Details {
    marking: OpenMarking,
    pub(crate) readings: Readings,
}

impl Details {
    /// Takes one of the cycle `id`, at the writer's time. `None` if its `values` make no sense.
    pub(crate) fn take(
        &mut self,
        id: GcId,
        detail: Detail,
        values: [u64; 5],
        out: &mut Writer<'_>,
    ) -> Option<()> {
        match (detail, values) {
            (Detail::PhaseWork, [SCAVENGE, age, _, promoted, failed]) => {
                out.push(Record::Tenuring(Tenuring::new(out.time, Some(id), age.try_into().ok()?)));
                if failed > 0 {
                    out.incident(IncidentKind::PromotionFailure, Some(id));
                }
                self.readings.promote(codes::size(promoted)?);
            }
            (
                Detail::PhaseWork,
                [work @ (REMEMBERED_SET_SCAN | CARD_CLEANING | TRACING), cards, _, overflows, _],
            ) => {
                self.marking.take_final_work((work == CARD_CLEANING).then_some(cards), overflows);
            }
            (Detail::PhaseWork, _) => {}
            (Detail::HeapSpace, [_, space, used, capacity, _]) => {
                self.readings
                    .add_space(codes::space(space), codes::size(used).zip(codes::size(capacity))?);
            }
            (Detail::Percolate, [reason, ..]) => {
                let reason = codes::percolation(reason, out);
                out.push(Record::Percolation(Percolation::new(out.time, reason, out.position)));
            }
            _ => self.marking.take(detail, values, out)?,
        }
        Some(())
    }

    /// Writes the records that follow from all of it, once `cycle` is over.
    pub(crate) fn write(self, cycle: &Cycle, meters: &mut Meters, out: &mut Writer<'_>) {
        self.marking.write(cycle, out);
        meters.write(cycle, self.readings, out);
    }
}
