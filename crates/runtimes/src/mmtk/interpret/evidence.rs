//! Tells one pause from two whose end and start were lost. MMTk does not number its pauses.

use gcscope_model::{Nanos, Position};

use super::flags::Flags;
use crate::mmtk::event::{Event, Hit};

/// To join two pauses unseen, a loss must take one's end and the other's start. Where packets are
/// printed it must also take the 16 stages, the wrap-up, and the four packets that end any pause.
const MIN_TO_JOIN: u64 = 2;
const MIN_TO_JOIN_WITH_PACKETS: u64 = 28;
/// An initial mark opens only five stages, and may run no packet in them.
const MIN_TO_JOIN_CONCURRENT: u64 = 9;

/// What has been seen of the pause that is open.
#[derive(Debug)]
pub(super) struct Evidence {
    /// `None` if the start was lost.
    pub(super) start: Option<Nanos>,
    pub(super) position: Position,
    pub(super) flags: Flags,
    /// The longest time without an event.
    pub(super) silence: Nanos,
    latest: Nanos,
    ended: bool,
    lost: u64,
    /// A packet lacks its start or end though the tracer has reported no loss.
    pub(super) has_unreported_loss: bool,
    scheduled: bool,
    has_packets: bool,
    /// A packet came before any stage or loss, so this pause was sampled from its start.
    began_with_packets: bool,
    stage: Option<i64>,
    wrapping_up: bool,
    wrapped_up: bool,
}

impl Evidence {
    pub(super) fn new(hit: &Hit) -> Self {
        Self {
            start: matches!(hit.event, Event::PauseStart).then_some(hit.time),
            position: hit.position,
            flags: Flags::default(),
            silence: 0,
            latest: hit.time,
            ended: false,
            lost: 0,
            has_unreported_loss: false,
            scheduled: false,
            has_packets: false,
            began_with_packets: false,
            stage: None,
            wrapping_up: false,
            wrapped_up: false,
        }
    }

    pub(super) fn lose(&mut self, count: u64) {
        self.lost = self.lost.saturating_add(count);
    }

    pub(super) fn note(&mut self, hit: &Hit) {
        self.silence = self.silence.max(self.silence_before(hit));
        self.latest = hit.time;
        self.flags.note(&hit.event);
        match hit.event {
            Event::Scheduled => self.scheduled = true,
            Event::PacketStart { .. } => {
                self.has_packets = true;
                self.began_with_packets |= self.stage.is_none() && self.lost == 0;
            }
            Event::StageOpened(stage) => self.stage = Some(stage),
            Event::WrapUpStart => self.wrapping_up = true,
            Event::WrapUpEnd => (self.wrapping_up, self.wrapped_up) = (true, true),
            Event::PauseEnd => self.ended = true,
            _ => {}
        }
    }

    /// Whether `event` is one that MMTk's scheduler has only once in a pause, whatever the plan.
    pub(super) fn repeats(&self, event: &Event) -> bool {
        match event {
            Event::PauseStart => true,
            Event::Scheduled => self.scheduled,
            Event::WrapUpStart => self.wrapping_up,
            Event::WrapUpEnd => self.wrapped_up,
            _ => false,
        }
    }

    /// Whether MMTk's own plans would have `event` only after this pause's end. Other plans go
    /// their own ways, so this alone shows no loss.
    pub(super) fn is_out_of_order(&self, event: &Event) -> bool {
        let is_well_begun = self.stage.is_some() || self.wrapping_up;
        match *event {
            Event::Scheduled => self.has_packets || is_well_begun || !self.flags.is_empty(),
            Event::FullHeap(_) | Event::Defrag { .. } | Event::ConcurrentPause(_) => {
                is_well_begun || self.flags.exclude(event)
            }
            Event::StageOpened(next) => {
                self.wrapping_up || self.stage.is_some_and(|last| next <= last)
            }
            Event::Requested => self.wrapping_up || self.lost > 0,
            Event::PacketStart { .. } | Event::PacketEnd(_) => self.wrapping_up,
            _ => false,
        }
    }

    pub(super) fn has_lost(&self) -> bool {
        self.start.is_none() || self.lost > 0 || self.has_unreported_loss
    }

    /// The time from its last event to `hit`.
    pub(super) fn silence_before(&self, hit: &Hit) -> Nanos {
        hit.time - self.latest
    }

    /// Whether enough events were lost to hide this pause's end and another's start.
    pub(super) fn may_be_two(&self) -> bool {
        let fewest = match self.began_with_packets && self.wrapping_up {
            true if self.flags.is_concurrent_plan() => MIN_TO_JOIN_CONCURRENT,
            true => MIN_TO_JOIN_WITH_PACKETS,
            false => MIN_TO_JOIN,
        };
        self.lost >= fewest || self.has_unreported_loss
    }

    pub(super) fn is_intact(&self) -> bool {
        self.start.is_some() && self.ended && self.lost == 0
    }

    pub(super) fn has_packets(&self) -> bool {
        self.has_packets
    }

    pub(super) fn has_stages(&self) -> bool {
        self.stage.is_some()
    }
}
