//! Splits work packets by what their workers' threads were doing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{MICROSECOND, Nanos, Packet, ThreadState, Trace};

use super::{States, precision_in};
use crate::range::View;
use crate::short_type;

/// States that are this precise are good for a packet of any length.
const EXACT: Nanos = 50 * MICROSECOND;

/// The states of each worker that has packets.
#[derive(Debug)]
pub struct WorkerStates<'a> {
    trace: &'a Trace,
    by_worker: BTreeMap<u32, Vec<ThreadState>>,
}

impl<'a> WorkerStates<'a> {
    /// Indexes those of `trace`.
    pub fn of(trace: &'a Trace) -> Self {
        let mut by_worker = BTreeMap::<u32, Vec<ThreadState>>::new();
        if !trace.thread_states.is_empty() {
            trace
                .packets
                .workers()
                .iter()
                .for_each(|&worker| _ = by_worker.entry(worker).or_default());
        }
        for state in &trace.thread_states {
            state
                .worker
                .and_then(|it| by_worker.get_mut(&it))
                .into_iter()
                .for_each(|own| own.push(state));
        }
        by_worker.retain(|_, own| !own.is_empty());
        by_worker.values_mut().for_each(|own| own.sort_by_key(|state| state.interval));
        Self { trace, by_worker }
    }

    /// What the worker's thread did during `packet`, if that is known.
    pub fn during(&self, packet: Packet) -> Option<States> {
        let (own, interval) = (self.by_worker.get(&packet.worker)?, packet.interval);
        precision_in(self.trace, interval).filter(|&it| it <= EXACT.max(interval.length() / 2))?;
        let later = &own[own.partition_point(|state| state.interval.end <= interval.start)..];
        let mut states = States::default();
        for state in later.iter().take_while(|state| state.interval.start < interval.end) {
            states.add(
                state.activity,
                state.interval.intersection(interval).map_or(0, |it| it.length()),
            );
        }
        // A packet is begun by a running thread, so without any state its thread was not followed.
        (states.ready() > 0).then(|| states.filling(interval.length()))
    }
}

pub(super) fn by_type(view: &View<'_>) -> Vec<(String, States)> {
    let (workers, mut sums) = (WorkerStates::of(view.trace), BTreeMap::<&str, States>::new());
    for (packet, _) in view.trace.packets.iter() {
        let counts =
            packet.depth == 0 && !packet.waiting && view.holds(Some(packet.interval.start));
        if let Some(states) = counts.then(|| workers.during(packet)).flatten() {
            let sum = sums.entry(short_type(view.trace.text(packet.name))).or_default();
            *sum = sum.plus(states);
        }
    }
    let mut sums = Vec::from_iter(sums.into_iter().map(|(name, it)| (name.to_owned(), it)));
    sums.sort_by_key(|(_, it)| Reverse(it.total() - it.running));
    sums
}
