//! What each worker ran during the slowest pauses.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{Interval, Name, Nanos, Pause};

use super::{Point, thin};
use crate::Report;
use crate::range::View;

/// The packets that reach into one pause, cut to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lanes {
    /// The pause that is shown.
    pub pause: Pause,
    /// Its start and end.
    pub interval: Interval,
    /// Those that had a packet, in order of their numbers.
    pub workers: Vec<Lane>,
    /// When each stage opened, in order.
    pub stages: Vec<(Nanos, Name)>,
}

/// One worker's packets, labelled with their types. Short ones that were joined have no label.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lane {
    /// The worker's number or thread id.
    pub worker: u32,
    /// In order of time.
    pub packets: Vec<Point>,
    /// When it looked for work, which may be within a packet.
    pub waits: Vec<Point>,
}

/// The `count` longest pauses in which a packet begins, in about `most` points in all.
pub fn slowest_lanes(report: &Report<'_>, count: usize, most: usize) -> Vec<Lanes> {
    let (trace, view) = (report.trace, View::of(report));
    let timed = trace.pauses.rows().iter().filter(|pause| view.holds(pause.extent.start));
    let mut pauses: Vec<(Interval, Pause, bool)> =
        timed.filter_map(|pause| Some((pause.extent.interval()?, pause, false))).collect();
    pauses.sort_by_key(|&(interval, ..)| interval);
    for packet in trace.packets.intervals() {
        let begun = pauses.partition_point(|(interval, ..)| interval.start <= packet.start);
        if let Some((interval, _, has_packets)) = pauses[..begun].last_mut() {
            *has_packets |= packet.start < interval.end;
        }
    }
    pauses.retain(|&(.., has_packets)| has_packets);
    pauses.sort_by_key(|(interval, ..)| Reverse(interval.length()));

    let lanes = |&(interval, pause, _): &(Interval, Pause, bool)| {
        let marks = trace.marks.rows().iter().filter(|mark| mark.opens_stage);
        let within = marks.filter(|mark| (interval.start..interval.end).contains(&mark.time));
        let mut stages: Vec<_> = within.map(|mark| (mark.time, mark.name)).collect();
        stages.sort_by_key(|&(time, _)| time);
        Lanes { pause, interval, workers: workers(&view, interval, most / count), stages }
    };
    pauses.iter().take(count).map(lanes).collect()
}

fn workers(view: &View<'_>, pause: Interval, most: usize) -> Vec<Lane> {
    let packets = &view.trace.packets;
    let mut lanes = BTreeMap::new();
    for (row, interval) in packets.intervals().iter().enumerate() {
        let waits = || packets.is_waiting(row);
        let inside = interval.intersection(pause).filter(|_| packets.depth(row) == 0 || waits());
        let Some(inside) = inside else { continue };
        let worker = packets.workers()[row];
        let empty = || Lane { worker, packets: Vec::new(), waits: Vec::new() };
        let lane = lanes.entry(worker).or_insert_with(empty);
        let label = Some(packets.names()[row]);
        let point = Point { end: inside.end, label, ..Point::new(inside.start, 0) };
        if waits() { &mut lane.waits } else { &mut lane.packets }.push(point);
    }
    let share = most / lanes.len().max(1);
    for points in lanes.values_mut().flat_map(|lane| [&mut lane.packets, &mut lane.waits]) {
        points.sort_by_key(|point| point.start);
        *points = thin::join_short(std::mem::take(points), share);
    }
    lanes.into_values().collect()
}
