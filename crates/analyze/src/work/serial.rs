//! The stretches of a pause in which one worker ran alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{GcId, Interval, Name, Nanos, Packets, Pause, Position};

/// A part of one stage in which no two workers were busy at once. It runs on through the moments
/// between packets, so that a chain of packets that each make the next is one stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SerialStretch {
    /// When it lasted.
    pub interval: Interval,
    /// The part of the interval in which a packet ran.
    pub busy: Nanos,
    /// How many ran in it.
    pub packets: u64,
    /// The type of packet that ran for most of it.
    pub packet_type: Name,
    /// `None` if several took turns.
    pub worker: Option<u32>,
    /// `None` outside any named stage.
    pub stage: Option<Name>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// Where the input records the pause.
    pub position: Position,
}

/// All the time that packets of one type ran alone in one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SerialWork {
    /// `None` outside any named stage.
    pub stage: Option<Name>,
    /// The packets' type.
    pub packet_type: Name,
    /// How long they ran alone.
    pub time: Nanos,
}

/// What is kept of any number of stretches.
#[derive(Default)]
pub(super) struct SerialTotals {
    by_type: BTreeMap<(Option<Name>, Name), Nanos>,
    /// Those with the most busy time first.
    pub(super) longest: Vec<SerialStretch>,
}

/// What is kept of one pause's stretches.
#[derive(Default)]
pub(super) struct SerialInPause {
    /// By stage and type, once for each stretch.
    times: Vec<((Option<Name>, Name), Nanos)>,
    /// Those with the most busy time first.
    pub(super) longest: Vec<SerialStretch>,
}

fn keep_if_long(longest: &mut Vec<SerialStretch>, stretch: &SerialStretch) {
    crate::durations::keep_if_long(longest, stretch, |stretch| stretch.busy);
}

impl SerialTotals {
    fn add_time(&mut self, key: (Option<Name>, Name), time: Nanos) {
        let sum = self.by_type.entry(key).or_default();
        *sum = sum.saturating_add(time);
    }

    pub(super) fn add_pause(&mut self, pause: &SerialInPause) {
        pause.times.iter().for_each(|&(key, time)| self.add_time(key, time));
        pause.longest.iter().for_each(|stretch| keep_if_long(&mut self.longest, stretch));
    }

    pub(super) fn add(&mut self, other: &Self) {
        other.by_type.iter().for_each(|(&key, &time)| self.add_time(key, time));
        other.longest.iter().for_each(|stretch| keep_if_long(&mut self.longest, stretch));
    }

    /// The greatest time first.
    pub(super) fn work(&self) -> Vec<SerialWork> {
        let describe = |(&(stage, packet_type), &time)| SerialWork { stage, packet_type, time };
        let mut work: Vec<_> = self.by_type.iter().map(describe).collect();
        work.sort_by_key(|work| Reverse(work.time));
        work
    }
}

/// Joins the moments in which a packet ran alone into stretches.
pub(super) struct Stretches<'a> {
    packets: &'a Packets,
    pause: Pause,
    /// The stretch so far, and the row of its latest packet.
    open: Option<(SerialStretch, usize)>,
    /// Its moments, by the type of packet that ran.
    moments: Vec<(Name, Nanos)>,
    closed: SerialInPause,
}

impl<'a> Stretches<'a> {
    pub(super) fn new(packets: &'a Packets, pause: Pause) -> Self {
        Self { packets, pause, open: None, moments: Vec::new(), closed: SerialInPause::default() }
    }

    /// The packet in `row` ran alone for `interval`.
    pub(super) fn extend(&mut self, interval: Interval, row: usize, stage: Option<Name>) {
        let (packet_type, worker) = (self.packets.names()[row], Some(self.packets.workers()[row]));
        let Pause { cycle, position, .. } = self.pause;
        let begun = SerialStretch {
            interval,
            busy: 0,
            packets: 1,
            packet_type,
            worker,
            stage,
            cycle,
            position,
        };
        let (stretch, latest) = self.open.get_or_insert((begun, row));
        stretch.interval = stretch.interval.hull(interval);
        stretch.busy += interval.length();
        stretch.packets += u64::from(std::mem::replace(latest, row) != row);
        stretch.worker.take_if(|known| Some(*known) != worker);
        self.moments.push((packet_type, interval.length()));
    }

    /// A second worker became busy, or the stage ended.
    pub(super) fn close(&mut self) {
        let Some((mut stretch, _)) = self.open.take() else { return };
        let mut most = 0;
        self.moments.sort_unstable_by_key(|&(packet_type, _)| packet_type);
        for moments in self.moments.chunk_by(|one, next| one.0 == next.0) {
            let (packet_type, time) = (moments[0].0, moments.iter().map(|&(_, time)| time).sum());
            self.closed.times.push(((stretch.stage, packet_type), time));
            if time > most {
                (stretch.packet_type, most) = (packet_type, time);
            }
        }
        self.moments.clear();
        keep_if_long(&mut self.closed.longest, &stretch);
    }

    pub(super) fn finish(mut self) -> SerialInPause {
        self.close();
        self.closed
    }
}
