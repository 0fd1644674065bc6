//! What `gcscope-emit` adds to the format. Its times count from the last `exclusive-start`, or else
//! from the start of the log.

use gcscope_model::{
    Damage, DamageKind, Extent, GcId, GoalReport, Interval, Mark, Name, Nanos, Owner, Packet,
    PauseGoal, Record, Signal, Sink, Stall, StallKind,
};

use super::element::Aside;
use super::events::seen;
use super::stanza::Stanza;
use super::tag::Tag;
use crate::common::run::Writer;
use crate::emitted::figures::Figure;

#[derive(Clone, Copy, Debug)]
pub(super) struct Said {
    after: Nanos,
    what: What,
}

#[derive(Clone, Copy, Debug)]
enum What {
    Packet { name: Name, worker: u32, duration: Nanos },
    Stall { thread: Name, duration: Nanos },
    Mmu { goal: PauseGoal, paused: Nanos },
    Mark(Name),
    Counter(&'static Figure, u64),
    LostPackets(u64),
    Closed,
}

impl Said {
    pub(super) fn read(aside: Aside, tag: &Tag<'_>, sink: &mut dyn Sink) -> Option<Self> {
        let nanos = |key| Nanos::try_from(tag.number(key)?).ok();
        let mut name = || Some(sink.intern(&tag.unescaped("name")?));
        let what = match aside {
            Aside::Packet => What::Packet {
                name: name()?,
                worker: tag.number("worker")?.try_into().ok()?,
                duration: nanos("durationns")?,
            },
            Aside::Stall => What::Stall { thread: name()?, duration: nanos("durationns")? },
            Aside::Mmu => What::Mmu {
                goal: PauseGoal::new(nanos("maxns")?, nanos("slicens")?)?,
                paused: nanos("pausedns")?,
            },
            Aside::Mark => What::Mark(name()?),
            Aside::Counter => {
                What::Counter(Figure::named(tag.value("name")?)?, tag.number("value")?)
            }
            Aside::LostPackets => What::LostPackets(tag.number("count")?),
            Aside::Closed => What::Closed,
        };
        Some(Self { after: nanos("afterns")?, what })
    }
}

#[derive(Debug, Default)]
pub(super) struct Asides {
    /// What times count from, with the count of holes then.
    origin: Option<(Nanos, u64)>,
    /// How long the pause that began there took, and its cycle.
    pub(super) pause: Option<(Nanos, Option<GcId>)>,
}

impl Asides {
    pub(super) fn count_from(&mut self, stanza: &Stanza) {
        *self = Self { origin: stanza.time.map(|time| (time, stanza.holes)), pause: None };
    }

    /// `running` is the cycle that has any work between pauses.
    pub(super) fn write(
        &self,
        said: Said,
        running: Option<GcId>,
        at: &Stanza,
        out: &mut Writer<'_>,
    ) {
        out.run.info.exited |= matches!(said.what, What::Closed);
        // The stanza that it counts from is not in the input.
        let Some((origin, _)) = self.origin.filter(|&(_, holes)| holes == at.holes) else { return };
        let time = origin + said.after;
        match said.what {
            What::Packet { name, worker, duration } => {
                let own = self
                    .pause
                    .filter(|&(length, _)| (0..length).contains(&(said.after - duration)));
                let cycle = own.map_or(running, |(_, cycle)| cycle);
                let packet = Packet::new(Interval::new(time - duration, time), worker, name, cycle);
                out.push(Record::Packet(packet, &[]));
                seen(Signal::Work, out);
            }
            What::Stall { thread, duration } => {
                let extent = Extent::ending_at(Some(time), duration);
                let stall = Stall::new(extent, StallKind::Allocation, Some(thread), at.position);
                out.push(Record::Stall(stall));
                seen(Signal::Stalls, out);
            }
            What::Mmu { goal, paused } => {
                let mut report = GoalReport::new(Some(time), goal, paused, at.position);
                report.cycle = self.pause.and_then(|(_, cycle)| cycle);
                out.push(Record::GoalReport(report));
                out.run.info.pause_goal = Some(goal);
                seen(Signal::GoalReports, out);
            }
            What::Mark(name) => out.push(Record::Mark(Mark::new(time, name, None, None), &[])),
            What::Counter(figure, value) => {
                out.time = Some(time);
                figure.push(Owner::Cycle(running), Some(value), out);
            }
            What::LostPackets(count) => {
                out.earlier_damage(Damage::new(
                    DamageKind::UnfinishedPacket,
                    count,
                    Some(time),
                    at.position,
                ));
            }
            What::Closed => {}
        }
    }
}
