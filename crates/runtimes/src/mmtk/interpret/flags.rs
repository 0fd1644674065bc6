//! What a plan says about the kind of a pause.

use gcscope_model::{CauseKind, PauseKind};

use crate::mmtk::event::Event;

/// The values of MMTk's `Pause`.
const FULL: i64 = 1;
const INITIAL_MARK: i64 = 2;
const FINAL_MARK: i64 = 3;

/// Bits of the word behind Immix's decision to defragment.
const EMERGENCY: i64 = 1 << 1;
const USER_TRIGGERED: i64 = 1 << 3;

/// What each of those bits says, from the lowest.
const DECISION_BITS: [&str; 7] = [
    "defragmentation enabled",
    "emergency",
    "whole heap",
    "user request",
    "reusable space exhausted",
    "full-heap system GC",
    "stress",
];

pub(super) fn decision_in_words(decision: i64) -> String {
    let set = DECISION_BITS.iter().zip(0..).filter(|(_, bit)| decision >> bit & 1 == 1);
    set.map(|(words, _)| *words).collect::<Vec<_>>().join(", ")
}

pub(super) const FULL_HEAP: (PauseKind, &str) = (PauseKind::Full, "Full heap");

/// Each is stated at most once in a pause.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Flags {
    full_heap: Option<bool>,
    defragments: Option<bool>,
    decision: i64,
    concurrent_pause: Option<i64>,
}

impl Flags {
    pub(super) fn note(&mut self, event: &Event) {
        match *event {
            Event::FullHeap(flag) => self.full_heap = Some(flag),
            Event::ConcurrentPause(kind) => self.concurrent_pause = Some(kind),
            Event::Defrag { defragments, reasons } => {
                self.defragments = Some(defragments);
                self.decision = reasons.map_or(0, |(_, decision)| decision);
            }
            _ => {}
        }
    }

    /// Whether `event` is a flag that cannot follow these in one pause.
    pub(super) fn exclude(&self, event: &Event) -> bool {
        match event {
            Event::FullHeap(_) | Event::ConcurrentPause(_) => !self.is_empty(),
            Event::Defrag { .. } => {
                self.defragments.is_some()
                    || self.kind().is_some_and(|(kind, _)| kind != PauseKind::Full)
            }
            _ => false,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn is_concurrent_plan(&self) -> bool {
        self.concurrent_pause.is_some()
    }

    /// The kind of the pause and its label, if they are stated.
    pub(super) fn kind(&self) -> Option<(PauseKind, &'static str)> {
        Some(match (self.concurrent_pause, self.full_heap, self.defragments) {
            (Some(INITIAL_MARK), ..) => (PauseKind::InitialMark, "Initial mark"),
            (Some(FINAL_MARK), ..) => (PauseKind::FinalMark, "Final mark"),
            (_, Some(false), _) => (PauseKind::Young, "Nursery"),
            (.., Some(true)) => (PauseKind::Full, "Full heap, defragmenting"),
            // Immix weighs defragmentation only when it collects the whole heap.
            (Some(FULL), ..) | (_, Some(true), _) | (.., Some(false)) => FULL_HEAP,
            _ => return None,
        })
    }

    pub(super) fn cause(&self) -> Option<(CauseKind, &'static str)> {
        if self.decision & EMERGENCY != 0 {
            Some((CauseKind::Allocation, "Emergency"))
        } else {
            (self.decision & USER_TRIGGERED != 0).then_some((CauseKind::Explicit, "User request"))
        }
    }
}
