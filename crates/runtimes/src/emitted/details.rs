//! The probes that add to what is known of a cycle. JFR carries them too, with the same arguments.

use gcscope_model::{Cycle, GcId, IncidentKind, Owner, Percolation, Record, Signal, Tenuring};

use super::heap::{Meters, Readings};
use super::marking::{COMPLETED, HALTED, OpenMarking};
use super::{codes, figures};
use crate::common::run::Writer;

const MARK: u64 = 1;
pub(super) const COMPACT: u64 = 3;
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
    MarkingFinal,
    MarkingThreads,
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
            "marking_final" => Self::MarkingFinal,
            "marking_threads" => Self::MarkingThreads,
            "marking_end" => Self::MarkingEnd,
            "percolate" => Self::Percolate,
            _ => return None,
        })
    }

    /// How many arguments follow the cycle.
    pub(crate) fn arguments(self) -> usize {
        match self {
            Self::Percolate | Self::MarkingThreads => 2,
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
        count(id, detail, values, out);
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
            (Detail::PhaseWork | Detail::MarkingFinal | Detail::MarkingThreads, _) => {}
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

/// Records the figures that are general counters, under the names that verbose XML gives them.
fn count(id: GcId, detail: Detail, values: [u64; 5], out: &mut Writer<'_>) {
    use figures::*;
    let cycle = Owner::Cycle(Some(id));
    let mut of_phase = |name: &str, stated: &[(&Figure, u64)]| {
        let owner = Owner::Phase(Some(id), out.intern(name.as_bytes()));
        stated.iter().for_each(|&(figure, value)| figure.push(owner, codes::size(value), out));
    };
    match (detail, values) {
        (Detail::PhaseWork, [MARK, objects, bytes, scanned, _]) => {
            of_phase(
                "mark",
                &[(OBJECTS_MARKED, objects), (OBJECTS_SCANNED, scanned), (BYTES_SCANNED, bytes)],
            );
        }
        (Detail::PhaseWork, [COMPACT, objects, bytes, ..]) => {
            of_phase("compact", &[(OBJECTS_MOVED, objects), (BYTES_MOVED, bytes)]);
        }
        (Detail::PhaseWork, [SCAVENGE, _, young, old, _]) => {
            of_phase("scavenge", &[(BYTES_COPIED, young.saturating_add(old))]);
        }
        (Detail::PhaseWork, [REMEMBERED_SET_SCAN, objects, bytes, ..]) => {
            of_phase("rs-scan", &[(OBJECTS_FOUND, objects), (BYTES_TRACED, bytes)]);
        }
        (Detail::PhaseWork, [CARD_CLEANING, cards, bytes, ..]) => {
            of_phase("card-cleaning", &[(CARDS_CLEANED, cards), (BYTES_TRACED, bytes)]);
        }
        (Detail::PhaseWork, [TRACING, _, bytes, ..]) => {
            of_phase("tracing", &[(BYTES_TRACED, bytes)])
        }
        (Detail::MarkingRoom, [_, _, threshold, work, _]) => {
            CARD_CLEANING_THRESHOLD.push(cycle, codes::size(threshold), out);
            INITIAL_WORK.push(cycle, codes::size(work), out);
        }
        (Detail::MarkingFinal | Detail::MarkingThreads, _) => {
            let figures: &[_] =
                if detail == Detail::MarkingFinal { &OF_FINAL_PAUSE } else { &OF_THREADS };
            // A collector that does not keep a counter leaves it at zero.
            for (figure, value) in figures.iter().zip(values).filter(|&(_, value)| value > 0) {
                figure.push(cycle, codes::size(value), out);
            }
        }
        (Detail::MarkingEnd, [COMPLETED, reason, ..]) => {
            push_words(CARD_CLEANING_REASON, cycle, codes::card_cleaning(reason, out), out);
        }
        (Detail::MarkingEnd, [HALTED, _, mode, ..]) => {
            push_words(HALT_STATUS, cycle, codes::mode(mode, out), out);
        }
        _ => {}
    }
}
